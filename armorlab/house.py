"""House rules: amending a ruleset, and listing how it differs from the book."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from armorlab import sheets, tables
from armorlab.errors import ArmorError, refuse_all
from armorlab.fields import Field, is_blank, read_keywords, several
from armorlab.names import Names, listed, quote
from armorlab.sheets import Sheet
from armorlab.tables import Table

if TYPE_CHECKING:
    from armorlab.ruleset import Ruleset

_DESCRIPTION = ("piece", "material", "coverage")


def _editable(rules: Ruleset, name: str) -> Table:
    table = next(table for table in rules.system.tables if table.name == name)
    if table.derive:
        others = [table.name for table in rules.system.tables if not table.derive]
        raise ArmorError(f"In {rules.name}, {name} is made from other tables. Amend {listed(others, 'or')}.")
    return table


def _frame(table: Table, rows: Mapping[Any, Any]) -> pd.DataFrame:
    """`{key: {column: value}}` as a DataFrame, in which None empties a cell."""
    if not all(isinstance(row, Mapping) for row in rows.values()):
        raise ArmorError(f"Give {table.name} as {{{table.key.name}: {{column: value}}}}, a DataFrame or a path.")
    names = Names([*(field.name for field in table.fields), *_DESCRIPTION * (table.name == "pieces"), "origin"])
    records = [
        {table.key.name: key} | {names.find(k, "column", table.name): "-" if v is None else v for k, v in row.items()}
        for key, row in rows.items()
    ]
    return pd.DataFrame(records, index=list(rows), dtype=object)


def _workbook(rules: Ruleset, path: object, columns: Mapping[str, str | None]) -> dict[str, Sheet]:
    """The sheets of a workbook that are named for tables."""
    file, found = sheets.as_path(path), {}
    if not sheets.is_workbook(file):
        raise ArmorError(f"Say which table {file.name} changes, like rules.amend(pieces={str(path)!r}).")
    names = Names(rules.tables)
    for title, grid in sheets.workbook(file).items():
        place = f"{file.name}, sheet {quote(title)}"
        if name := names.get(title):
            found[name] = sheets.from_grid(grid, tables.table_header(_editable(rules, name), columns), place)
        elif title.strip().lower() == "settings":
            raise ArmorError(f"{file.name} has a settings sheet, so it is a whole ruleset. Open it with al.load.")
        elif near := names.nearest(title, 0.8):
            raise ArmorError(f"{place}: did you mean {near!r}? Rename the sheet.")
    if not found:
        raise ArmorError(f"{file.name} has no sheet named for a table. Name each one {listed(rules.tables, 'or')}.")
    return found


def _described(pieces: Sheet, columns: Mapping[str, str | None]) -> dict[str, Sheet]:
    """Rows for the construction table, from `material` and `coverage` columns beside the pieces."""
    fields = [Field(name, "text") for name in _DESCRIPTION]
    at = tables.positions(pieces, tables.header(fields, "piece", columns, {}), [])
    if len(at) < len(fields):
        return {}
    rows = [(n, *("" if is_blank(row[at[name]]) else row[at[name]] for name in _DESCRIPTION)) for n, row in pieces.rows]
    layers = [(n, [piece, f"{material}: {coverage}"]) for n, piece, material, coverage in rows if material or coverage]
    return {"construction": Sheet(pieces.place, ["piece", "layers"], layers)} if layers else {}


def amend(
    rules: Ruleset,
    path: object,
    remove: Mapping[str, Any],
    columns: Mapping[str, str | None],
    changes: Mapping[str, Any],
) -> Ruleset:
    """A ruleset with changes; see `Ruleset.amend`."""
    if not isinstance(remove, Mapping) or not isinstance(columns, Mapping):
        raise ArmorError("Give remove as {table: keys}, and columns as {your heading: ours}.")
    ours = Names(["remove", *_DESCRIPTION, *(field.name for table in rules.system.tables for field in table.fields)])
    for name in filter(None, columns.values()):
        ours.find(name, "column", rules.name)
    given = {} if path is None else _workbook(rules, path, columns)
    names, settings = Names([*rules.tables, *rules.settings]), {}
    for typed, value in changes.items():
        name = names.find(typed, "table or setting", rules.name)
        if name in rules.settings:
            settings[name] = value
        elif name in given:
            raise ArmorError(f"The table {name} is given twice. Amend it in two steps.")
        else:
            table = _editable(rules, name)
            source = _frame(table, value) if isinstance(value, Mapping) else value
            given[name] = sheets.read(source, tables.table_header(table, columns), name)
            given[name] = given[name] if source is value else replace(given[name], place=f"The changes to {name}")
    if "pieces" in given and "construction" in rules.tables and "construction" not in given:
        given |= _described(given["pieces"], columns)
    gone = {}
    for typed, keys in remove.items():
        table = _editable(rules, Names(rules.tables).find(typed, "table", rules.name))
        known = Names(rules.rows(table.name))
        gone[table.name] = [
            known.find(key, table.key.name, table.name) for key in several(keys, "remove", tables.MOST_ROWS, least=0)
        ]
    return build(rules, given, settings, columns, gone)


def build(
    rules: Ruleset,
    given: Mapping[str, Sheet],
    settings: Mapping[str, Any],
    columns: Mapping[str, str | None],
    gone: Mapping[str, Iterable[Any]],
    whole: bool = False,
) -> Ruleset:
    """Merge sheets into a ruleset and check the result, listing every problem at once."""
    fields = {field.name: field for field in rules.system.settings}
    chosen = dict(rules.settings) | read_keywords(fields, settings, "setting", rules.name)
    rows, book, problems = rules.plain_rows(), rules.book.plain_rows(), list[str]()
    for table in rules.system.tables:
        now = rows[table.name]
        if table.derive:
            now = table.derive(rows) if not problems else now
        elif table.name in given:
            now = tables.merge(table, now, given[table.name], rows, columns, problems, whole)
        dropped = set(gone.get(table.name, ())) | (now.keys() - rows[table.follows] if table.follows else set())
        rows[table.name] = tables.with_origins({k: row for k, row in now.items() if k not in dropped}, book[table.name])
    refuse_all(problems)
    refuse_all([fault for table in rules.system.tables for fault in tables.faults(table, rows, book[table.name])])
    result = rules.rebuilt(rows, chosen)
    refuse_all(list(result.system.faults(result)) if result.system.faults else [])
    for name, row in result.rows("kits").items():
        try:
            if result.piece_names.get(name):
                raise ArmorError("a piece and a named kit cannot share a name. Rename or remove one.")
            if not whole and row["origin"] == "house" and row != rules.rows("kits").get(name):
                result.wear(name)
        except ArmorError as error:
            problems.append(f"In kits, {quote(name)}: {error}")
    refuse_all(problems)
    return result


def changes(rules: Ruleset) -> pd.DataFrame:
    """Each difference from the book; see `Ruleset.changes`."""
    book = rules.book
    found = [("settings", k, "value", "changed", book.settings[k], v) for k, v in rules.settings.items()]
    found = [change for change in found if change[-2] != change[-1]]
    for table in (table for table in rules.system.tables if not table.derive):
        before, after = book.rows(table.name), rules.rows(table.name)
        for key in {**before, **after}:
            if key not in after:
                found.append((table.name, key, None, "removed", None, None))  # type: ignore[arg-type]
            for field in table.fields[1:] if key in after else ():
                old, new = before[key][field.name] if key in before else None, after[key][field.name]
                if old != new:
                    found.append((table.name, key, field.name, "changed" if key in before else "added", old, new))
    return pd.DataFrame(found, columns=["table", "key", "column", "change", "book", "house"], dtype=object)
