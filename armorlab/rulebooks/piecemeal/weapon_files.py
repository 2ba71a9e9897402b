"""Reading a user's own attack table: a column for each armor type, MERP's five columns, or Foundry's JSON."""

import json
import re
from collections.abc import Sequence
from datetime import date, time, timedelta
from pathlib import PurePath
from typing import Any

import pandas as pd

from armorlab.core import house_rules, sheets, tables
from armorlab.core.errors import ArmorError, refuse_all
from armorlab.core.fields import Field, is_blank, show
from armorlab.core.headings import Header
from armorlab.core.names import Names, listed, quote, squash
from armorlab.core.ruleset import Ruleset
from armorlab.core.sheets import Grid, Sheet
from armorlab.files import disk, documents
from armorlab.rulebooks.piecemeal import attack_tables
from armorlab.rulebooks.piecemeal.attack_tables import ARMOR_TYPES, FULL, WEAPONS

MERP = {
    range(1, 5): ("none", "no armor", "no armour", "no", "na"),
    range(5, 9): ("soft leather", "soft", "sl"),
    range(9, 13): ("rigid leather", "rigid", "rl"),
    range(13, 17): ("chain", "chain mail", "mail", "ch"),
    range(17, 21): ("plate", "plate armor", "plate armour", "pl"),
}
UNIFIED_TYPES = set(range(1, 11))
_MERP_WORDS = {squash(word): types for types, words in MERP.items() for word in words}
Line = tuple[int, int, list[Any]]
"""A row's lowest and highest total, and its cell for each armor type."""
LAYOUT = (
    "Type the weapon's attack table into a spreadsheet: a row for each attack total, such as 150 or 148-150, and a "
    "column for each armor type from 20 to 1. A cell holds the hits and any critical, such as 12 or 12B. Leave a miss "
    "empty, and mark a fumble F. MERP's five columns and Foundry's JSON are read too."
)


def blank_table() -> bytes:
    """A CSV to fill in. It has a row for each total, since a spreadsheet would take a range such as 1-2 for a date."""
    rows = (f"{total}{',' * len(ARMOR_TYPES)}" for total in range(150, 0, -1))
    return "\n".join([",".join(["Total", *(f"AT {n}" for n in reversed(ARMOR_TYPES))]), *rows, ""]).encode()


def _types(heading: object) -> Sequence[int]:
    """The armor types that a heading stands for."""
    if numbered := re.fullmatch(r"(?:at|armou?rtype)?(\d{1,2})", squash(show(heading))):
        return [int(numbered[1])] if int(numbered[1]) in ARMOR_TYPES else []
    return _MERP_WORDS.get(squash(re.sub(r"\(.*", "", show(heading))), [])


class _Header(Header):
    """The header is the first row that names armor types, and rises or falls through them."""

    def __init__(self) -> None:
        super().__init__([Field("totals", "text")])

    def score(self, row: Sequence[Any]) -> tuple[int, int]:
        named = [types for types in map(_types, row) if types]
        numbers = {types[0] for types in named if len(types) == 1}
        if len(numbers) >= len(MERP) and len(numbers) >= len(named) - 1:
            return len(numbers), 0
        return (len(MERP) if len({types for types in named if isinstance(types, range)}) > 2 else 0), 0


def _from_json(name: str, data: bytes) -> Grid:
    try:
        rows = json.loads(data)
        rows = rows["rows"] if isinstance(rows, dict) else rows
        headings = sorted(dict.fromkeys(key for row in rows for key in row), key=lambda key: key.lower() != "result")
        return sheets.bounded([headings, *([row.get(key) for key in headings] for row in rows)], name)
    except json.JSONDecodeError as error:
        raise ArmorError(f"{name}, line {error.lineno}, is not valid JSON: {error.msg}.") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ArmorError(
            f'{name} is not an attack table in JSON, like {{"rows": [{{"Result": "45-49", "1": "-", ...}}]}}.'
        ) from None


def _grid(source: object, encoding: str | None, sheet: str | None, weapon: str) -> tuple[str, Grid]:
    """Where the table is, to begin a message, and its cells."""
    if isinstance(source, pd.DataFrame):
        has_totals = any(not _types(heading) for heading in source.columns)
        frame = source if has_totals else source.reset_index(names="totals")
        return "The DataFrame", sheets.bounded([list(frame.columns), *frame.astype(object).to_numpy().tolist()], "It")
    path = disk.as_path(source)
    if PurePath(path).suffix.lower() == ".json":
        return path.name, _from_json(path.name, disk.read(path))
    document = documents.opened(path, _Header(), encoding)
    title = documents.title_for(document, _Header(), weapon, sheet)
    return document.place(title), document.grids[title]


def _columns(headings: Sequence[Any], place: str) -> dict[int, int]:
    """The column of each armor type."""
    found: dict[int, int] = {}
    for column, heading in enumerate(headings):
        for armor_type in _types(heading):
            if found.setdefault(armor_type, column) != column:
                raise ArmorError(f"{place} has two columns for armor type {armor_type}. Keep one.")
    if set(found) == UNIFIED_TYPES:
        raise ArmorError(
            f"{place} has ten armor types, as Rolemaster Unified does. Those are not the twenty that these rules "
            "give, so its tables cannot be used."
        )
    if missing := [armor_type for armor_type in ARMOR_TYPES if armor_type not in found]:
        raise ArmorError(f"{place} has no column for armor type {listed(missing)}. Add what is missing.")
    return found


def _text(cell: object) -> str:
    if isinstance(cell, date | time | timedelta):
        raise ArmorError(
            f"a spreadsheet has turned this into the date or time {cell}. Format the cell as text, and type it again."
        )
    return show(cell)


def _lines(grid: Grid, place: str) -> tuple[list[Line], int]:
    """The rows of a table, and the highest total of any that is marked F for a fumble."""
    (named, _), top = sheets.likeliest_header(grid, _Header())
    if not named:
        raise ArmorError(f"{place} has no row of armor types, such as 20, 19, ... 1, or plate, chain, ... none.")
    headings, problems, lines, fumble = grid[top - 1], list[str](), list[Line](), 0
    columns = _columns(headings, place)
    body = [(number, row) for number, row in enumerate(grid[top:], top + 1) if row and row != headings]
    filled = {column for _, row in body for column, cell in enumerate(row) if not is_blank(cell)}
    if not filled:
        raise ArmorError(f"{place} has no rows under its armor types.")
    if empty := sorted(set(columns.values()) - filled):  # as misses, they would make that armor proof against all
        raise ArmorError(
            f"{place} has nothing in column {listed([show(headings[column]) for column in empty])}. "
            "Fill it in, with 0 if every attack does miss."
        )
    if (rolls := min(filled - set(columns.values()), default=None)) is None:
        raise ArmorError(f"{place} has no column of totals, such as 150 or 148-150. Put it first.")
    for number, row in body:
        read = {}
        for column in dict.fromkeys([rolls, *columns.values()]):
            cell = row[column] if column < len(row) else None
            try:
                read[column] = (attack_tables.totals if column == rolls else attack_tables.tidy_cell)(_text(cell))
            except ArmorError as error:
                heading = show(headings[column]) if column < len(headings) and column != rolls else "of totals"
                problems.append(f"{place}, row {number}, column {heading}: {error}")
        if not problems:
            low, high = attack_tables.totals(_text(row[rolls]))
            lines.append((low, high, [read[columns[armor_type]] for armor_type in ARMOR_TYPES]))
            fumble = max(fumble, high) if any(str(cell).strip().upper() == "F" for cell in row) else fumble
    refuse_all(problems or [f"In {place}, {fault}." for fault in attack_tables.breaks(line[:2] for line in lines)])
    return sorted(lines, reverse=True), fumble


def _sheet(table: tables.Table, rows: list[list[Any]]) -> house_rules.Change:
    headings = [field.name for field in table.fields]
    at = {heading: column for column, heading in enumerate(headings)}
    return table.name, Sheet(f"The new {table.name}", headings, list(enumerate(rows, 1)), at)


def add_weapon(
    rules: Ruleset,
    name: str,
    source: object,
    fumble: int | None,
    missile: bool | None,
    encoding: str | None,
    sheet: str | None,
) -> Ruleset:
    """The rules with a weapon's table; see `Ruleset.add_weapon`."""
    if not isinstance(name, str):
        raise ArmorError(f"Give the weapon's name first, as text, and then its table; not {quote(name)}.")
    known = Names(rules.rows("weapons")).get(name)
    weapon, was = known or WEAPONS.key.read(name), rules.rows("weapons").get(known, {})
    place, grid = _grid(source, encoding, sheet, weapon)
    lines, marked = _lines(grid, place)
    fumble = WEAPONS.fields[1].read(was.get("fumble", marked) if fumble is None else fumble)
    missile = WEAPONS.fields[2].read(was.get("missile", False) if missile is None else missile)
    rows = [[attack_tables.key(weapon, low, high), *cells] for low, high, cells in lines]
    old = {key for key in rules.rows(FULL.name) if squash(attack_tables.parts(key)[0]) == squash(weapon)}
    changes = [_sheet(WEAPONS, [[weapon, fumble, missile]]), _sheet(FULL, rows)]
    return house_rules.build(rules, changes, {}, {FULL.name: old}, [])
