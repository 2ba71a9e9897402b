"""Merging a user's rows into a table of rules."""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from armorlab.core import tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import is_blank
from armorlab.core.headings import OWN, Header
from armorlab.core.names import Names, listed, quote, squash
from armorlab.core.numerals import is_dash, number
from armorlab.core.sheets import Sheet
from armorlab.core.tables import Row, Rows, Table

BOOKKEEPING = Names(["#", "id", "no", "no.", "number", "row", "page", "year", "qty", "quantity", "count", "unnamed: 0"])
"""Headings of numbers that no rule could mean."""


def _is_number(cell: object) -> bool:
    try:
        return not math.isnan(number(cell.split()[0] if isinstance(cell, str) else cell))
    except ArmorError:  # a number still, though it is not clear which
        return True


def unclear_columns(sheet: Sheet, table: Table, header: Header) -> Iterable[str]:
    """Why some columns of a sheet of changes cannot safely be passed over."""
    absent = [field for field in table.fields if field.name not in sheet.at]
    numeric = [field.name for field in absent if field.kind in ("whole", "amount") and field.since == 1]
    unclear = False
    for i, heading in enumerate(sheet.headings):
        if not heading or header.is_settled(heading) or BOOKKEEPING.get(heading):
            continue
        filled = [cell for cell in sheet.column(i) if not is_blank(cell) and not is_dash(cell)]
        if near := header.resembled(heading, [field.name for field in absent]):
            question, use = f"did you mean {near!r}? Rename it, or", near
        elif numeric and filled and all(map(_is_number, filled)):
            question, use = f"are these numbers the {listed(numeric, 'or')}? Rename it so, or", numeric[0]
        else:
            continue
        unclear = True
        yield (
            f"{sheet.place}, column {quote(heading)}: {question} pass columns={{{heading!r}: {use!r}}} to use it. "
            f"To ignore it, rename it {quote(heading + OWN)} or pass columns={{{heading!r}: None}}."
        )
    if len(sheet.at) == 1 and not unclear:
        names = listed(field.name for field in absent)
        yield f"{sheet.place} has no column to change. The columns of {table.name} are {names}."


def _read_row(sheet: Sheet, row: Any, cells: Any, fields: Mapping[str, Any], key: str, problems: list[str]) -> Row:
    """The values that a row gives. An empty cell gives none."""
    given = {}
    for name, i in sheet.at.items():
        try:
            if name == key or not is_blank(cells[i]):
                given[name] = fields[name].read(cells[i])
        except ArmorError as error:
            problems.append(f"{sheet.where(row, i)}: {error}")
    return given


def merge(table: Table, old: Rows, sheet: Sheet, others: Mapping[str, Rows], problems: list[str], whole: bool) -> Rows:
    """`old` with the sheet's rows merged in, or replaced by them if the sheet is the `whole` table."""
    if len(sheet.rows) > tables.MOST_ROWS:
        raise ArmorError(
            f"{sheet.place} has {len(sheet.rows):,} rows; a rules table holds at most {tables.MOST_ROWS:,}."
        )
    # A workbook from before a column was added lacks it, and means it to be empty.
    if whole and (absent := [f.name for f in table.fields if f.name not in sheet.at and f.since == 1]):
        problems.append(f"{sheet.place} has lost its column {listed(map(quote, absent))}. Put it back.")
        return old
    if old and not sheet.rows and not whole:
        problems.append(f"{sheet.place} has headings but no rows. Add the rows to change.")
    problems += sheet.overflows()
    fields = {field.name: tables.bind(field, others) for field in (*table.fields, tables.REMOVE)}
    keys = others[table.follows] if table.follows else old
    names = cache(lambda: Names(keys))  # most changes spell their keys exactly, and need neither of these
    aliased = cache(lambda: Names(old, tables.aliases(others))) if table.name == "pieces" and not whole else names
    rows, seen, key_name = {} if whole else dict(old), dict[str, Any](), table.key.name
    for row, cells in sheet.rows:
        problems_before = len(problems)
        given = _read_row(sheet, row, cells, fields, key_name, problems)
        if key_name not in given:
            continue
        typed = given.pop(key_name)
        lacking = [field.name for field in table.fields[1:] if not field.optional and field.name not in given]
        # A few changed cells may name their row by an alias. A whole row under that name is a new piece.
        known = typed if typed in keys else (aliased if lacking else names)().get(typed)
        if known is None and whole and table.follows and Names(old).get(typed):
            continue  # the row of a piece that was deleted
        key = typed if known is None else known
        here = f"{sheet.where(row, sheet.at[key_name])}:"
        unknown = f"{here} no {key_name} {quote(typed)} in {table.follows or table.name}. "
        if squash(key) in seen:
            problems.append(f"{here} {quote(typed)} is also on row {seen[squash(key)]}. Keep one.")
        elif known is None and (table.closed or table.follows or given.get("remove")):
            problems.append(unknown + names().hint(typed))
        elif given.pop("remove", False):
            rows.pop(key, None)
        elif key in rows:
            rows[key] = rows[key] | given
        elif lacking and len(problems) == problems_before:
            fill = f"also needs {listed(lacking)}."
            problems.append(
                f"{unknown}{names().hint(typed)} A new row {fill}" if known is None else f"{here} it {fill}"
            )
        else:
            rows[key] = {field.name: given.get(field.name) for field in table.fields[1:]}
        seen[squash(key)] = row
    return rows
