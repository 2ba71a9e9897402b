"""Reading the changes that a user gives to `amend`: files, DataFrames and mappings."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from armorlab.core import headings, house_rules, merging, sheets, tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, is_blank, several
from armorlab.core.headings import Columns, Header
from armorlab.core.names import Names, listed, quote
from armorlab.core.ruleset import Ruleset
from armorlab.core.sheets import Sheet
from armorlab.core.tables import Table
from armorlab.files import disk, documents, published

_DESCRIPTION = ("piece", "material", "coverage")
"""Columns beside a piece that stand for its row in the construction table."""


def editable(rules: Ruleset, name: str) -> Table:
    """The table of that name, if a house rule can change it."""
    table = next(table for table in rules.system.tables if table.name == name)
    if table.derive:
        others = [table.name for table in rules.system.tables if not table.derive]
        raise ArmorError(f"In {rules.name}, {name} is made from other tables. Amend {listed(others, 'or')}.")
    return table


def single_column(table: Table) -> str | None:
    """In a table with one thing to say of each key, such as the constants, the column that says it."""
    names = [field.name for field in table.fields[1:]]
    return "value" if "value" in names else names[0] if len(names) == 1 else None


def _from_mapping(table: Table, rows: Mapping[Any, Any], header: Header) -> Sheet:
    """The sheet for `{key: {column: value}}`, in which None empties a cell.

    In a table with one thing to say of each key, such as the constants, `{key: value}` is enough.
    """
    names = Names(
        [*(field.name for field in table.fields), *(_DESCRIPTION if table.name == "pieces" else ()), "origin"]
    )
    single = single_column(table)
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
    columns = list(dict.fromkeys([table.key.name, *(name for record in records for name in record)]))
    cells = [[record.get(name) for name in columns] for record in records]
    return sheets.from_rows([columns, *cells], list(rows), header, f"The changes to {table.name}")


def sheet_of(
    table: Table, changes: object, header: Header, encoding: str | None = None, title: str | None = None
) -> Sheet:
    """The rows to change in one table, from a mapping, a DataFrame or a file."""
    if isinstance(changes, Mapping):
        return _from_mapping(table, changes, header)
    return documents.read_table(changes, header, table.name, encoding, title)


def _from_workbook(rules: Ruleset, source: object, columns: Columns) -> dict[str, Sheet]:
    """The sheets of a workbook that are named for tables."""
    workbook, names, found = documents.opened(source, tables.header(tables.SETTINGS)), Names(rules.tables), {}
    if not documents.is_workbook(workbook.name):
        raise ArmorError(f"Say which table {workbook.name} changes, like rules.amend(pieces={str(source)!r}).")
    for title in workbook.grids:
        if name := names.get(title):
            found[name] = documents.table(workbook, title, tables.header(editable(rules, name), rules.system, columns))
        elif title.strip().lower() == "settings":
            raise ArmorError(f"{workbook.name} has a settings sheet, so it is a whole ruleset. Open it with al.load.")
        elif near := names.nearest(title, 0.8):
            raise ArmorError(f"{workbook.place(title)}: did you mean {near!r}? Rename the sheet.")
    if not found:
        raise ArmorError(f"{workbook.name} has no sheet named for a table. Name each one {listed(rules.tables, 'or')}.")
    if source is not workbook:
        read = found.copy()
        if pieces := found.get("pieces"):
            read["pieces"] = replace(pieces, at={**_description_columns(rules, pieces, columns), **pieces.at})
        published.announce(disk.as_path(source), rules, read)
    return found


def _description_columns(rules: Ruleset, pieces: Sheet, columns: Columns) -> dict[str, int]:
    """Where the columns that describe a piece are, if all are there and the rules have a use for them."""
    if "construction" not in rules.tables:
        return {}
    at = Header([Field(name, "text") for name in _DESCRIPTION], columns).positions(pieces.headings, pieces.place)
    return at if len(at) == len(_DESCRIPTION) else {}


def _described(rules: Ruleset, pieces: Sheet, columns: Columns) -> Sheet | None:
    """Rows for the construction table, from `material` and `coverage` columns beside the pieces."""
    at, rows = _description_columns(rules, pieces, columns), []
    for number, cells in pieces.rows if at else ():
        piece, material, coverage = (cells[at[name]] for name in _DESCRIPTION)
        if not (is_blank(material) and is_blank(coverage)):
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
        table = editable(rules, Names(rules.tables).find(typed, "table", rules.name))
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
    title: str | None = None,
) -> Ruleset:
    """A ruleset with changes; see `Ruleset.amend`."""
    ours = ["remove", *_DESCRIPTION, *(field.name for table in rules.system.tables for field in table.fields)]
    columns, gone = headings.checked(mapped, ours, rules.name), _removed(rules, remove)
    given = {} if workbook is None else _from_workbook(rules, workbook, columns)
    if title is not None and workbook is not None:
        raise ArmorError(f"With sheet=, say which table it changes, like rules.amend(pieces=path, sheet={title!r}).")
    names, settings = Names([*rules.tables, *rules.settings]), {}
    for typed, value in changes.items():
        name = names.find(typed, "table or setting", rules.name)
        if name in rules.settings:
            settings[name] = value
            continue
        if name in given:
            raise ArmorError(f"The table {name} is given twice. Amend it in two steps.")
        table = editable(rules, name)
        header = tables.header(table, rules.system, columns)
        given[name] = sheet_of(table, value, header, encoding, title)
    described = _described(rules, given["pieces"], columns) if "pieces" in given else None
    problems: list[str] = []
    for name, sheet in given.items():
        table = editable(rules, name)
        if not (described and name == "pieces" and len(sheet.at) == 1):
            problems += merging.unclear_columns(sheet, table, tables.header(table, rules.system, columns))
    # The construction table's own rows come last, so that they win over a description beside a piece.
    sheets_in_order = [*([("construction", described)] if described else []), *given.items()]
    return house_rules.build(rules, sheets_in_order, settings, gone, problems)
