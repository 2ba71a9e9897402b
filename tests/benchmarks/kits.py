import random

import pandas as pd

import armorlab as al
from tests import generate
from tests.benchmarks import plain_loop
from tests.benchmarks.measure import each, peak, python, timed, typical, versus


def texts(rules, count, seed):
    """Distinct kits of about ten pieces, some with magic, wear or skill."""
    rng, found = random.Random(seed), {}
    while len(found) < count:
        parts = generate.pieces(rules, rng, rng.uniform(0.1, 0.55)) or ["cloth cap"]
        parts[0] += rng.choice(["", "", "", " +5", " +10"])
        parts += [f"{name}={rng.randrange(60)}" for name in ("wear", "skill", "quickness_bonus") if rng.random() < 0.2]
        found["; ".join(parts)] = None
    return list(found)


def run(seed):
    yield "Work", "armorlab", "Peer", "Times faster", "Peak memory"
    first = "import armorlab as al; al.load('piecemeal').wear('mail hauberk').stats()"
    yield (
        "Import and a first result; peer: `import pandas` alone",
        *versus(*typical(lambda: python(first), lambda: python("import pandas"), repeat=11)[0]),
    )
    for rules in map(al.load, al.systems().index):
        worn = [str(kit) for kit in generate.kits(rules, 300, seed)]
        yield f"One kit's `wear` and `stats`, {rules.name}", each(lambda text, r=rules: r.wear(text).stats(), worn)
    rules = al.load("piecemeal")
    for name, work in (("explain", al.Kit.explain), ("card", al.Kit._repr_html_)):
        yield f"One piecemeal kit's {name}", each(work, generate.kits(rules, 100, seed))
    for count in (100, 100_000, 1_000_000):
        lines = texts(rules, count, seed)
        frame = pd.DataFrame({"pieces": lines})
        times, (ours, theirs) = typical(
            lambda f=frame: rules.evaluate(f), lambda t=lines: plain_loop.evaluate(rules, t), repeat=3
        )
        pd.testing.assert_frame_equal(ours[theirs.columns], theirs, check_dtype=False, check_exact=True)
        code = (
            f"from tests.benchmarks.kits import texts; r = al.load('piecemeal'); r.evaluate(texts(r, {count}, {seed}))"
        )
        yield f"`evaluate`, {count:,} kits; peer: a loop over dicts", *versus(*times), peak(code)
    kit = rules.wear("Topo's mail")
    for skills in (1, 100, 1000):
        yield f"`sweep`, {skills * 1000:,} rows", timed(lambda n=skills: kit.sweep(wear=range(1000), skill=range(n)))
