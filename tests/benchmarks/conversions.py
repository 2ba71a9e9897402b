import armorlab as al
from tests import generate
from tests.benchmarks.measure import each, timed


def run(seed):
    yield "Work", "armorlab"
    systems = list(map(al.load, al.systems().index))
    for rules in systems:
        others = [other for other in systems if other is not rules]
        took = each(lambda kit, o=others: [al.convert(kit, to).losses for to in o], generate.kits(rules, 60, seed))
        yield f"One {rules.name} kit into the other four, with losses", took
    adnd, dicerank, zones, impact = systems[1:]
    took = each(
        lambda kit: [al.convert(kit, to, "protection") for to in (dicerank, zones, impact)],
        generate.kits(adnd, 30, seed),
    )
    yield "One adnd kit into three, by protection", took
    for count in (1000, 10_000):
        kits, others = generate.kits(dicerank, count, seed + count), [s for s in systems if s is not dicerank]
        yield (
            f"{count:,} dicerank kits into the other four",
            timed(lambda k=kits, o=others: al.conversion_table(k, o), 1),
        )
