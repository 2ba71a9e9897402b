"""House rules: amending a ruleset, and listing how it differs from the book."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from armorlab import headings, merging, sheets, tables
from armorlab.errors import ArmorError, refuse_all
from armorlab.fields import Field, is_blank, read_keywords, several
from armorlab.files import documents
from armorlab.headings import Columns, Header
from armorlab.names import Names, listed, quote
from armorlab.sheets import Sheet
from armorlab.tables import Table

if TYPE_CHECKING:
    from armorlab.ruleset import Ruleset

_DESCRIPTION = ("piece", "material", "coverage")
"""Columns beside a piece that stand for its row in the construction table."""
Change = tuple[str, Sheet]
"""A table's name, and rows for it."""


def _editable(rules: Ruleset, name: str) -> Table:
    table = next(table for table in rules.system.tables if table.name == name)
    if table.derive:
        others = [table.name for table in rules.system.tables if not table.derive]
        raise ArmorError(f"In {rules.name}, {name} is made from other tables. Amend {listed(others, 'or')}.")
    return table


def _from_mapping(table: Table, rows: Mapping[Any, Any], header: Header) -> Sheet:
    """The sheet for `{key: {column: value}}`, in which None empties a cell.

    In a table with one thing to say of each key, such as the constants, `{key: value}` is enough.
    """
    names = Names(
        [*(field.name for field in table.fields), *(_DESCRIPTION if table.name == "pieces" else ()), "origin"]
    )
    single = "value" if "value" in header.fields else table.fields[1].name if len(table.fields) == 2 else None
    records = []
    for key, row in rows.items():
        if not isinstance(row, Mapping | pd.Series) and single is None:
            raise ArmorError(f"Give {table.name} as {{{table.key.name}: {{column: value}}}}, a DataFrame or a path.")
        record = {table.key.name: key}
        for typed, value in row.items() if isinstance(row, Mapping | pd.Series) else [(single, row)]:
            name = header.name(typed) or names.find(typed, "column", table.name)
            if value is None and name in header.fields and not header.fields[name].optional:
                raise ArmorError(f"In {table.name}, the {name} of {quote(key)} cannot be empty. Give it a value.")
            record[name] = "-" if value is None else value
        records.append(record)
    frame = pd.DataFrame(records, index=list(rows), dtype=object)
    return sheets.from_frame(frame, header, f"The changes to {table.name}")


def _from_workbook(rules: Ruleset, source: object, columns: Columns) -> dict[str, Sheet]:
    """The sheets of a workbook that are named for tables."""
    workbook, names, found = documents.opened(source, tables.header(tables.SETTINGS)), Names(rules.tables), {}
    if not documents.is_workbook(workbook.name):
        raise ArmorError(f"Say which table {workbook.name} changes, like rules.amend(pieces={str(source)!r}).")
    for title in workbook.grids:
        if name := names.get(title):
            found[name] = documents.table(workbook, title, tables.header(_editable(rules, name), rules.system, columns))
        elif title.strip().lower() == "settings":
            raise ArmorError(f"{workbook.name} has a settings sheet, so it is a whole ruleset. Open it with al.load.")
        elif near := names.nearest(title, 0.8):
            raise ArmorError(f"{workbook.place(title)}: did you mean {near!r}? Rename the sheet.")
    if not found:
        raise ArmorError(f"{workbook.name} has no sheet named for a table. Name each one {listed(rules.tables, 'or')}.")
    return found


def _described(pieces: Sheet, columns: Columns) -> Sheet | None:
    """Rows for the construction table, from `material` and `coverage` columns beside the pieces."""
    at = Header([Field(name, "text") for name in _DESCRIPTION], columns).positions(pieces.headings, pieces.place)
    rows = []
    for number, cells in pieces.rows:
        piece, material, coverage = (cells[at[name]] if name in at else None for name in _DESCRIPTION)
        if len(at) == len(_DESCRIPTION) and not (is_blank(material) and is_blank(coverage)):
            layers = ": ".join("" if is_blank(cell) else str(cell) for cell in (material, coverage))
            rows.append((number, [piece, layers]))
    return Sheet(pieces.place, ["piece", "layers"], rows, {"piece": 0, "layers": 1}) if rows else None


def _removed(rules: Ruleset, remove: object) -> dict[str, set[Any]]:
    """The keys to remove, by table."""
    if remove is None:
        return {}
    if not isinstance(remove, Mapping):
        raise ArmorError(f"Give remove as {{table: keys}}, like {{'pieces': [{next(iter(rules.positions))!r}]}}.")
    gone = {}
    for typed, keys in remove.items():
        table = _editable(rules, Names(rules.tables).find(typed, "table", rules.name))
        known = rules.piece_names if table.name == "pieces" else Names(rules.rows(table.name))
        each = several(keys, "remove", tables.MOST_ROWS, least=0)
        gone[table.name] = {known.find(key, table.key.name, table.name) for key in each}
    return gone


def amend(
    rules: Ruleset,
    workbook: object,
    changes: Mapping[str, Any],
    remove: object = None,
    mapped: object = None,
    encoding: str | None = None,
) -> Ruleset:
    """A ruleset with changes; see `Ruleset.amend`."""
    ours = ["remove", *_DESCRIPTION, *(field.name for table in rules.system.tables for field in table.fields)]
    columns, gone = headings.checked(mapped, ours, rules.name), _removed(rules, remove)
    given = {} if workbook is None else _from_workbook(rules, workbook, columns)
    names, settings = Names([*rules.tables, *rules.settings]), {}
    for typed, value in changes.items():
        name = names.find(typed, "table or setting", rules.name)
        if name in rules.settings:
            settings[name] = value
            continue
        if name in given:
            raise ArmorError(f"The table {name} is given twice. Amend it in two steps.")
        table = _editable(rules, name)
        header = tables.header(table, rules.system, columns)
        if isinstance(value, Mapping):
            given[name] = _from_mapping(table, value, header)
        else:
            given[name] = documents.read_table(value, header, name, encoding)
    described = _described(given["pieces"], columns) if "pieces" in given and "construction" in rules.tables else None
    problems: list[str] = []
    for name, sheet in given.items():
        table = _editable(rules, name)
        if not (described and name == "pieces" and len(sheet.at) == 1):
            problems += merging.unclear_columns(sheet, table, tables.header(table, rules.system, columns))
    # The construction table's own rows come last, so that they win over a description beside a piece.
    sheets_in_order = [*([("construction", described)] if described else []), *given.items()]
    return build(rules, sheets_in_order, settings, gone, problems)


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
    rows, book = rules.plain_rows(), rules.book.plain_rows()
    for table in rules.system.tables:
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
        rows[table.name] = tables.with_origins(now, book[table.name])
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
