import random

import armorlab as al
from tests import generate
from tests.benchmarks.measure import timed, typical, versus

CELLS = {
    "a constant": ("constants", "hits_per_wear", "value"),
    "a piece's AV": ("pieces", "mail cowl", "av"),
}


def measure(rules):
    return rules.wear("Topo's mail").values["av"]


def run(seed):
    yield "Work", "armorlab", "A loop of `amend`", "Times as fast"
    book, rng = al.load("piecemeal"), random.Random(seed)
    for rules in (book, generate.bigger(book, 750, seed)):
        for what, (table, key, column) in CELLS.items():
            values = rng.sample(range(1, 1000), 100)

            def ours(rules=rules, path=f"{table}.{key}.{column}", values=values):
                return al.what_if(rules, measure, {path: values}).result.tolist()

            def loop(rules=rules, cell=(table, key, column), values=values):
                return [measure(rules.amend(**{cell[0]: {cell[1]: {cell[2]: value}}})) for value in values]

            times, (found, expected) = typical(ours, loop)
            assert found == expected
            yield f"`what_if`, 100 values of {what}, {len(rules.positions)} pieces", *versus(*times)
    impact = al.load("impact")
    yield (
        "`guesswork`, impact's odds",
        timed(lambda: al.guesswork(impact, lambda r: al.odds(r.wear("soldier")).stopped)),
    )
    for name, change in [("piecemeal", {"constants": {"hits_per_wear": 5}}), ("adnd", {"shield_use": "book"})]:
        rules = al.load(name)
        yield f"`compare`, {name}, {next(iter(change))}", timed(lambda r=rules, c=change: al.compare(r, r.amend(**c)))
    most = generate.bigger(book, 5000, seed)
    faster = most.amend(constants={"hits_per_wear": 5})
    yield "`compare`, the book against 5,000 pieces", timed(lambda: al.compare(book, most.labelled(None)), 1)
    yield "`compare`, 5,000 pieces on both sides", timed(lambda: al.compare(most, faster), 1)
