"""House rules: a ruleset with a user's rows merged in, and how it differs from the book."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from armorlab.core import merging, tables
from armorlab.core.errors import ArmorError, refuse_all
from armorlab.core.fields import read_keywords
from armorlab.core.names import Names, quote
from armorlab.core.sheets import Sheet

if TYPE_CHECKING:
    from armorlab.core.ruleset import Ruleset

Change = tuple[str, Sheet]
"""A table's name, and rows for it."""


def _reads(table: tables.Table, others: set[str]) -> bool:
    """Whether a table's rows depend on any of these other tables."""
    if table.derive:
        return bool(others)
    return not others.isdisjoint([table.follows, table.part_of, *(field.refers for field in table.fields)])


def _unchecked(table: tables.Table, old: Mapping[Any, Any], new: tables.Rows, touched: set[str]) -> tables.Rows:
    """The rows that could hold a fault. Where only cells change and rows stand alone, the rest have passed already."""
    if table.closed or table.bound or _reads(table, touched) or old.keys() != new.keys():
        return new
    return {key: row for key, row in new.items() if row is not old[key] and row != old[key]} or new


def build(
    rules: Ruleset,
    given: Sequence[Change],
    settings: Mapping[str, Any],
    gone: Mapping[str, set[Any]],
    problems: list[str],
    whole: bool = False,
) -> Ruleset:
    """Remove rows, merge sheets into what is left, and check the result, listing every problem at once."""
    fields = {field.name: field for field in rules.system.settings}
    chosen = dict(rules.settings) | read_keywords(fields, settings, "setting", rules.name)
    before, book = rules._rows, rules.book._rows  # no row is ever changed in place, so the result can share them
    rows = dict(before)
    touched = set(rows) if whole else {*gone, *(name for name, _ in given)}
    for table in rules.system.tables:
        if table.name not in touched and not _reads(table, touched):
            continue
        touched.add(table.name)
        # Rows go before others come, so that a row can replace one whose name differs only in spelling.
        now = {key: row for key, row in rows[table.name].items() if key not in gone.get(table.name, ())}
        if table.derive and not problems:
            now = table.derive(rows)
        if table.follows and not whole:
            now = {key: row for key, row in now.items() if key not in gone.get(table.follows, ())}
        for sheet in (sheet for name, sheet in given if name == table.name):
            now = merging.merge(table, now, sheet, rows, problems, whole)
        if table.follows:
            now = {key: row for key, row in now.items() if key in rows[table.follows]}
        if table.part_of:
            # Rows go with an owner that was removed. Any other owner must be there, or a slip would lose them.
            owners, former = Names(rows[table.part_of]), Names(rules.rows(table.part_of))
            orphans = dict.fromkeys(tables.owner(key) for key in now if not owners.get(tables.owner(key)))
            problems += [
                f"In {table.name}, {quote(name)} is not in {table.part_of}. {owners.hint(name)}"
                for name in orphans
                if not former.get(name)
            ]
            now = {key: row for key, row in now.items() if tables.owner(key) not in orphans}
        rows[table.name] = tables.with_origins(now, book[table.name])
    refuse_all(problems)
    for table in (table for table in rules.system.tables if table.name in touched):
        suspects = _unchecked(table, before[table.name], rows[table.name], touched)
        problems += tables.faults(table, rows | {table.name: suspects}, book[table.name])
    refuse_all(problems)
    result = rules.rebuilt(rows, chosen)
    refuse_all(list(result.system.faults(result)) if result.system.faults else [])
    for name, row in result.rows("kits").items() if touched & {"pieces", "kits", "aliases"} else ():
        try:
            if result.piece_names.get(name):
                raise ArmorError("a piece and a named kit cannot share a name. Rename or remove one.")
            if not whole and row["origin"] == "house" and row != rules.rows("kits").get(name):
                result.wear(name)
        except ArmorError as error:
            problems.append(f"In kits, {quote(name)}: {error}")
    refuse_all(problems)
    return result


def changes(rules: Ruleset) -> list[tuple[Any, ...]]:
    """The rows of `Ruleset.changes`."""
    book = rules.book
    found: list[tuple[Any, ...]] = [
        ("settings", name, "value", "changed", book.settings[name], value)
        for name, value in rules.settings.items()
        if value != book.settings[name]
    ]
    for table in (table for table in rules.system.tables if not table.derive):
        before, after = book._rows[table.name], rules._rows[table.name]
        # A whole table of attacks is one change, and not thousands.
        added = Counter(tables.owner(key) for key in after if table.part_of and key not in before)
        found += [(table.name, owner, None, "added", None, f"{count} rows") for owner, count in added.items()]
        for key in before if table.part_of else {**before, **after}:
            if key not in after:
                found.append((table.name, key, None, "removed", None, None))
                continue
            if after[key] == before.get(key):
                continue
            change = "changed" if key in before else "added"
            for field in table.fields[1:]:
                old, new = before.get(key, {}).get(field.name), after[key][field.name]
                if old != new:
                    found.append((table.name, key, field.name, change, old, new))
    return found
