import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import pandas as pd

import armorlab as al
from tests import generate
from tests.benchmarks.kits import texts
from tests.benchmarks.measure import each, timed


def house_rules(rules, folder):
    book, table = al.load("piecemeal"), folder / "pieces.csv"
    rules["pieces"].to_csv(table)
    yield "`amend` from CSV", lambda: book.amend(pieces=table)
    yield "`save`", lambda: rules.save(folder / f"{uuid4()}.xlsx")
    rules.save(folder / f"{rules.digest}.xlsx")
    yield "`load`", lambda: al.load(shutil.copy(folder / f"{rules.digest}.xlsx", folder / f"{uuid4()}.xlsx"))
    yield "`compare`", lambda: al.compare(book, rules)
    yield "`audit`", lambda: al.audit(rules)


def first_click(wardrobe):
    wardrobe._picked("place:front thorax")


def largest(book, seed):
    """The first use of rules that nothing has read yet."""
    tables = [generate.bigger(book, 5000, seed + i) for i in range(3)]
    works = {
        "`compare`": lambda rules: al.compare(book, rules),
        "`audit`": al.audit,
        "The first wardrobe": lambda rules: al.panels.wardrobe(rules)._repr_mimebundle_(),
    }
    for what, work in works.items():
        yield f"{what}, 5,000 pieces", each(work, [rules.amend() for rules in tables])
    yield "A first click on its body", each(first_click, [al.panels.wardrobe(rules) for rules in tables])


def run(seed):
    yield "Work", "armorlab"
    book = al.load("piecemeal")
    with TemporaryDirectory() as name:
        for rules in (book, generate.bigger(book, 750, seed)):
            for what, work in house_rules(rules, Path(name)):
                yield f"{what}, {len(rules.positions)} pieces", timed(work)
        yield from largest(book, seed)
        for count in (4, 5000, 50_000):
            roster = pd.DataFrame(
                {"name": [f"Guard {i}" for i in range(count)], "pieces": texts(book, count, seed), "post": "gate"}
            )
            for suffix in ("csv", "xlsx"):
                path = Path(name, f"{count}.{suffix}")
                wrote = timed(lambda r=roster, p=path: al.write_roster(r, p), 1)
                read = timed(lambda p=path: al.read_roster(p, book), 1)
                roster.loc[0, "post"] = suffix
                changed = timed(lambda r=roster, p=path: al.write_roster(r, p), 1)
                yield (
                    f"Roster of {count:,}, {suffix.upper()}: write, read, change a cell",
                    f"{wrote}, {read}, {changed}",
                )
        for count in (4, 200, 2000):
            yield f"{count:,} cards", timed(lambda n=count: al.cards(roster[:n], book).page, 1)
