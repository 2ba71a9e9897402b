from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import armorlab as al
from tests import generate
from tests.benchmarks.kits import texts
from tests.benchmarks.measure import timed


def house_rules(rules, folder):
    book, table = al.load("piecemeal"), folder / "pieces.csv"
    rules["pieces"].to_csv(table)
    yield "`amend` from CSV", lambda: book.amend(pieces=table)
    yield "`save`", lambda: rules.save(folder / f"{rules.digest}.xlsx")
    yield "`load`", lambda: al.load(folder / f"{rules.digest}.xlsx")
    yield "`compare`", lambda: al.compare(book, rules)
    yield "`audit`", lambda: al.audit(rules)


def run(seed):
    yield "Work", "armorlab"
    book = al.load("piecemeal")
    with TemporaryDirectory() as name:
        for rules in (book, generate.bigger(book, 750, seed)):
            for what, work in house_rules(rules, Path(name)):
                yield f"{what}, {len(rules.positions)} pieces", timed(work)
        for count in (4, 5000, 50_000):
            roster = pd.DataFrame(
                {"name": [f"Guard {i}" for i in range(count)], "pieces": texts(book, count, seed), "post": "gate"}
            )
            for suffix in ("csv", "xlsx"):
                path, repeat = Path(name, f"{count}.{suffix}"), 3 if count < 100 else 1
                wrote = timed(lambda r=roster, p=path: al.write_roster(r, p), repeat)
                read = timed(lambda p=path: al.read_roster(p, book), repeat)
                yield f"Roster of {count:,}, {suffix.upper()}: write, read", f"{wrote}, {read}"
        for count in (4, 200, 2000):
            yield f"{count:,} cards", timed(lambda n=count: al.cards(roster[:n], book).page, 1)
