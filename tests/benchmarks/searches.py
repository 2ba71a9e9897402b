import random

import armorlab as al
from armorlab.core import body
from tests import defined, generate
from tests.benchmarks.measure import each, once, peak, timed, versus
from tests.benchmarks.plain_cp_sat import Plain


def limits(rng, everywhere=False):
    offered = {"price": rng.randint(700, 2000), "weight": rng.randint(40, 90), "bow": rng.choice([0, -5, -10, -20])}
    found = {name: value for name, value in offered.items() if rng.random() < 0.6}
    return found | {"cover": list(body.LOCATIONS) if everywhere else rng.sample(list(body.LOCATIONS), rng.randrange(3))}


def keywords(price=None, weight=None, bow=None, cover=(), wearable=False):
    at_most = {name: value for name, value in {"price": price, "weight": weight}.items() if value}
    return {
        "at_most": at_most,
        "at_least": {"armor_type": 5, "bow_modifier": -99 if bow is None else bow},
        "cover": cover,
        "wearable": wearable,
    }


def frontiers(rules, asked):
    plain, ours, theirs = Plain(rules), 0, 0
    for one in asked:
        fresh = rules.amend()  # a new ruleset remembers no answer
        took, found = once(lambda r=fresh, o=one: al.frontier(r, **keywords(**o)))
        also, expected = once(lambda o=one: plain.frontier(**o))
        assert list(zip(found.armor_type, found.price, found.weight, strict=True)) == expected
        ours, theirs = ours + took / len(asked), theirs + also / len(asked)
    return versus(ours, theirs)


def questions(rules, rng):
    """By kind, 32 questions: the goal, the limits, and the armor types that meet the goal best, level by level."""
    types = range(20, 4, -1)
    kits = {row.armor_type: rules.wear(row.pieces) for row in al.frontier(rules).itertuples()}

    def purse(**more):
        return {"price": rng.randint(500, 2500), "weight": rng.randint(30, 90), **more}

    def cheapest(armor_type):
        goal = {"minimize": "price", "exactly": {"armor_type": armor_type}}
        return goal, limits(rng) | {"price": None, "weight": None}, [[armor_type]]

    def covered():
        return purse(cover=["skull", "thorax", *rng.sample(list(body.LOCATIONS), 3)])

    def safest(ob):
        """The peer is told the odds for nothing."""
        risks = al.odds([kits[armor_type] for armor_type in types], ob=ob).critical.round(9)
        levels = [[each for each, risk in zip(types, risks, strict=True) if risk == r] for r in sorted(set(risks))]
        return {"minimize": "critical", "against": {"ob": ob}}, purse(), levels

    best, downward = {"maximize": "armor_type"}, [[armor_type] for armor_type in types]
    return {
        "cheapest of a type": [cheapest(armor_type) for armor_type in [*types, *types]],
        "best within a purse and a weight": [(best, purse(), downward) for _ in range(32)],
        "the same with cover": [(best, covered(), downward) for _ in range(32)],
        "the same, wearable": [(best, purse(wearable=True), downward) for _ in range(32)],
        "safest against an attacker": [safest(rng.randint(30, 120)) for _ in range(32)],
    }


def optima(rules, asked, anew=True):
    """The peer has read its tables already. Ours may have to read the pieces `anew`, as after an edit."""
    plain, ours, theirs = Plain(rules), 0, 0
    for goal, one, levels in asked:
        fresh = rules.rebuilt(rules._rows | {"pieces": rules.plain_rows()["pieces"]}, rules.settings) if anew else rules
        took, found = once(lambda r=fresh, g=goal, o=one: al.optimize(r, **g, **keywords(**o)))
        also, expected = once(lambda each=levels, o=one: plain.best(each, **o))
        assert (found.price[0], found.weight[0]) == expected
        ours, theirs = ours + took / len(asked), theirs + also / len(asked)
    return versus(ours, theirs)


def run(seed):
    yield "Work", "armorlab", "Peer", "Times faster", "Peak memory"
    rng, rules = random.Random(seed), al.load("piecemeal")
    al.frontier(rules.amend())
    yield "Frontier, no limits; peer: plain CP-SAT", *frontiers(rules, [{}] * 3)
    yield "Frontier, mean of 10 sets of limits", *frontiers(rules, [limits(rng) for _ in range(10)])
    yield "Frontier, every location covered", *frontiers(rules, [limits(rng, True) | {"price": 2500} for _ in range(3)])
    yield "Wearable frontier, no limits", *frontiers(rules, [{"wearable": True}] * 3)
    asked = [limits(rng) | {"wearable": True} for _ in range(10)]
    yield "Wearable frontier, mean of 10 sets of limits", *frontiers(rules, asked)
    one = limits(rng)
    code = f"from tests import generate; rules = generate.bigger(al.load('piecemeal'), 750, {seed})\n"
    code += f"al.frontier(rules, **{keywords(**one)})"
    yield "Frontier, 750 pieces", *frontiers(generate.bigger(rules, 750, seed), [one]), peak(code)
    for table in (rules, generate.bigger(rules, 750, seed)):
        kinds, size = questions(rules, rng), f"{len(table.positions)} pieces"
        for what, asked in kinds.items():
            yield f"`optimize`, {what}, {size}", *optima(table, asked)
        asked = kinds["cheapest of a type"]
        yield f"`optimize`, cheapest of a type, {size}, tables already read", *optima(table, asked, anew=False)
    yield (
        "`optimize`, top 5 by armor type within a purse",
        each(
            lambda p: al.optimize(rules, maximize="armor_type", at_most={"price": p}, top=5),
            rng.sample(range(200, 2000), 9),
        ),
    )
    yield "`upgrades`", each(al.upgrades, [rules.wear(*generate.pieces(rules, rng)) for _ in range(9)])
    yield "`swaps`", each(al.swaps, generate.kits(rules, 9, seed))
    for small in (al.load("adnd"), al.load("dicerank", method="coverage")):
        yield f"Frontier, {small.name}", timed(lambda s=small: al.frontier(s))
    yield (
        "`optimize`, best HârnMaster protection for a purse",
        each(
            lambda p: al.optimize(defined.harn().amend(), maximize="protection", at_most={"price": p}),
            rng.sample(range(200, 5000), 9),
        ),
    )
    yield "Frontier, HârnMaster", timed(lambda: al.frontier(defined.harn().amend()))
    adnd = generate.bigger_adnd(al.load("adnd"), 750, seed)
    yield (
        "`optimize`, best AD&D armor class for a purse, 750 pieces",
        each(lambda p: al.optimize(adnd, "armor_class", at_most={"price": p}), rng.sample(range(10, 2000), 9)),
    )
    yield "Frontier, adnd, 750 pieces", each(al.frontier, [adnd.amend() for _ in range(3)])
