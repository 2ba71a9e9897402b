import itertools
import random
from fractions import Fraction
from types import SimpleNamespace

import icepool
import numpy as np

import armorlab as al
from tests import defined, generate
from tests.benchmarks.measure import peak, timed, typical, versus

DICE = {"1d8+1": icepool.d8 + 1, "2d6": 2 @ icepool.d6, "1d12+2": icepool.d12 + 2}
BONUSES, HP = range(11), [10, 20, 30, 45, 60]


def in_icepool(targets):
    """Each kit as the roll needed and its soak. `mean_time_to_sum` keeps its own cache across the hit points."""
    rows = []
    for (needed, soak), bonus, roll in itertools.product(targets, BONUSES, DICE.values()):
        hit = icepool.d20 + bonus >= needed
        taken = hit.if_else((roll - soak).clip(0, None), 0).simplify()
        for hp in HP:
            rounds = float(taken.mean_time_to_sum(hp)) if taken.max_outcome() else np.inf
            rows.append((float(hit.probability(True)), float(taken.mean()), rounds))
    return rows


def fifth_in_icepool(kits):
    """The designer's own attack function, then icepool's exact means."""
    rows = []
    for kit, bonus, roll in itertools.product(kits, BONUSES, DICE):
        damage = icepool.Die(dict(DICE[roll].items()))
        damage.dice = DICE[roll] - int(roll.partition("+")[2] or 0)
        taken = defined.fifth_attack(SimpleNamespace(armor_class=kit.stats().armor_class), bonus, damage).simplify()
        rows += [(1 - float(taken.probability(0)), float(taken.mean()), float(taken.mean_time_to_sum(hp))) for hp in HP]
    return rows


def rolemaster_in_icepool(rules, obs):
    """The summaries as dice. icepool cannot reroll without end, but two rerolls pass the top of the table."""
    again = icepool.d100.explode(range(96, 101), depth=1)
    rows = []
    for armor_type, (weapon, details) in itertools.product(range(1, 21), rules.rows("weapons").items()):
        cell = rules.rows("attack_summaries")[f"{weapon}: {armor_type}"]
        roll = icepool.d100.map(lambda n, f=details["fumble"]: -999 if n <= f else n + again if n >= 96 else n)

        def hits(total, c=cell):
            slope = Fraction(c["top_hits"] - c["first_hits"], 150 - c["first_total"])
            return (
                int(c["first_hits"] + slope * (total - c["first_total"]) + Fraction(1, 2))
                if total >= c["first_total"]
                else 0
            )

        table = {total: hits(total) for total in range(151)}
        for ob in obs:
            total = (roll + ob).clip(0, 150)
            rows.append((float(total.map(table).mean()), float(total.probability(">=", cell["a"]))))
    return rows


def one_of_each_type():
    """Rules in which a slab of each AV is one of the twenty armor types."""
    book = al.load("piecemeal")
    types = {n: {"base": "soft", "min_av": n - 2} for n in range(2, 21)}
    slab = {"material": "cloth", "weight": 1, "price": 1, "coverage": "Tx", "slot": "slab"}
    materials = dict.fromkeys(book.rows("materials"), {"base": "soft"})  # noqa: RUF024
    rules = book.amend(
        armor_types=types, materials=materials, pieces={f"slab {n}": slab | {"av": n - 2} for n in types}
    )
    return [rules.wear(), *(rules.wear(f"slab {n}") for n in types)]


def run(seed):
    yield "Work", "armorlab", "Peer", "Times faster", "Peak memory"
    rng, adnd, impact = random.Random(seed), al.load("adnd"), al.load("impact")
    classes, soaks = rng.sample(range(11), 4), rng.sample(range(8), 4)
    kits = [*(adnd.wear(monster_ac=n) for n in classes), *(impact.wear(natural_armor=n) for n in soaks)]
    targets = [*((20 - n, 0) for n in classes), *((11, n) for n in soaks)]
    times, (ours, theirs) = typical(lambda: al.odds(kits, BONUSES, list(DICE), HP), lambda: in_icepool(targets))
    np.testing.assert_allclose(ours[["hit", "mean_damage", "mean_rounds"]], theirs, rtol=1e-9)
    yield "8 kits x 11 bonuses x 3 dice x 5 hit points; peer: icepool", *versus(*times)
    texts = [f"{suit}; dexterity={rng.randint(8, 20)}" for suit in rng.sample(defined.fifth().suits, 8)]

    def afresh():  # new rules remember no attack
        return list(map(defined.fifth().amend().wear, texts))

    times, (ours, theirs) = typical(
        lambda: al.odds(afresh(), BONUSES, list(DICE), HP), lambda: fifth_in_icepool(afresh()), repeat=3
    )
    np.testing.assert_allclose(ours[["hit", "mean_damage", "mean_rounds"]], theirs, rtol=1e-9)
    yield "The same grid in a defined system (fifth edition)", *versus(*times)
    slabs, obs = one_of_each_type(), range(151)
    weapons = list(slabs[0].rules.rows("weapons"))
    times, (ours, theirs) = typical(
        lambda: al.odds(slabs, weapon=weapons, ob=obs), lambda: rolemaster_in_icepool(slabs[0].rules, obs), repeat=3
    )
    np.testing.assert_allclose(ours[["mean_damage", "critical"]], theirs, rtol=1e-9)
    yield "Rolemaster: 20 armor types x 151 OBs x 3 weapons", *versus(*times)
    yield "One kit and one attacker", timed(lambda: al.odds(kits[0], 3, "2d6", 30), 21)
    for count in (10, 100):
        many, axes = (
            generate.kits(adnd, count, seed),
            "range(20), [f'{n}d6' for n in range(1, 6)], range(1, 101), attacks=2",
        )
        grid = range(20), [f"{n}d6" for n in range(1, 6)], range(1, 101)
        code = f"from tests import defined, generate; al.odds(generate.kits(al.load('adnd'), {count}, {seed}), {axes})"
        yield f"{count * 10_000:,} cells", timed(lambda k=many, g=grid: al.odds(k, *g, attacks=2)), "", "", peak(code)
        yield (
            f"`survival`, {count} kits x 20 bonuses x 50 rounds",
            timed(lambda k=many: al.survival(k, range(20), hp=60, rounds=50)),
        )
