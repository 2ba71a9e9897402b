from statistics import median

import armorlab as al
from tests import generate
from tests.benchmarks.measure import each, once, shown, timed


def run(seed):
    yield "Work", "armorlab"
    systems = list(map(al.load, al.systems().index))
    for rules in systems:
        others = [other for other in systems if other is not rules]
        kits = generate.kits(rules, 61, seed)
        first, *times = (once(lambda k=kit, o=others: [al.convert(k, to).losses for to in o])[0] for kit in kits)
        yield f"One {rules.name} kit into the other four, with losses", shown(median(times))
        yield f"The slowest of 60 {rules.name} kits", shown(max(times))
        yield f"The first {rules.name} kit", shown(first)
    adnd, dicerank = systems[1:3]
    took = each(
        lambda kit: [al.convert(kit, to, "protection") for to in systems if to is not adnd],
        generate.kits(adnd, 30, seed),
    )
    yield "One adnd kit into the other four, by protection", took
    for count in (1000, 10_000):
        kits, others = generate.kits(dicerank, count, seed + count), [s for s in systems if s is not dicerank]
        yield (
            f"{count:,} dicerank kits into the other four",
            timed(lambda k=kits, o=others: al.conversion_table(k, o), 1),
        )
