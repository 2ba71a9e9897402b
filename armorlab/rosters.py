"""Rosters: a party or a garrison, a row each, in CSV or XLSX."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from armorlab import kit_text, saving, sheets, tables
from armorlab.errors import ArmorError, refuse_all
from armorlab.evaluation import misspelt_option
from armorlab.fields import CommaText, Field, is_blank, number, show
from armorlab.kit import Kit, labelled
from armorlab.names import listed, quote
from armorlab.ruleset import Ruleset, as_rules
from armorlab.sheets import Header, Sheet

SHEET = "roster"
_NAME, _PIECES = Field("name", "text"), Field("pieces", "text")
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d+(e[-+]\d+)?)?|-?\de[-+]\d\d+")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,\s])\d{3}(\1\d{3}){0,3}(?!\1)[.,]\d+")
_FOOTER = re.compile(r"\W*((grand |sub)?totals?|sum|average)?\W*", re.IGNORECASE)
_SHORT = {score[:3]: score for score in ("strength", "constitution", "dexterity", "intelligence", "wisdom", "charisma")}
Columns = Mapping[str, str | None]


def _header(options: Sequence[Field] = (), columns: Columns | None = None) -> Header:
    return tables.header([_NAME, _PIECES, *options], "name", columns or {}, _SHORT)


def _parsed(cell: str) -> Any:
    """The number, or true or false, that text plainly is; otherwise None."""
    text = cell.strip().lower()
    if text in ("true", "false"):
        return text == "true"
    if _GROUPED.fullmatch(text) or (_NUMBER.fullmatch(text) and ("," not in text or isinstance(cell, CommaText))):
        with suppress(ArmorError):
            return int(text) if text.lstrip("-").isdigit() else number(cell)
    return None


def _own(cells: list[Any]) -> Any:
    """A user's own column. Text becomes numbers, or true and false, only where all of it plainly is."""
    filled = {i: cell for i, cell in enumerate(cells) if not is_blank(cell)}
    parsed = {i: _parsed(cell) if isinstance(cell, str) else None for i, cell in filled.items()}
    kinds = set(map(type, parsed.values()))
    if kinds <= {int, float} or kinds == {bool}:
        filled = parsed
    values: list[Any] = [
        str(cell).strip() if isinstance(cell := filled.get(i), str) else cell for i in range(len(cells))
    ]
    gappy = len(filled) < len(cells) and set(map(type, filled.values())) == {int}
    return pd.array(values, "Int64") if gappy else values


def _members(sheet: Sheet, rules: Ruleset, columns: Columns) -> tuple[dict[str, int], list[tuple[str, str, Kit]]]:
    """Where the wanted columns are, and each row's name, text and kit. Every bad cell is reported at once."""
    problems: list[str] = []
    at = tables.positions(sheet, _header(list(rules.options.values()), columns), problems)
    if "pieces" not in at:
        problems.append(
            f"{sheet.place} has no column 'pieces', only {listed(map(quote, filter(None, sheet.headings)))}. "
            "Add one with each kit's text, or map yours with columns={'your heading': 'pieces'}."
        )
    if not sheet.rows:
        problems.append(f"{sheet.place} has headings but no rows. Add a row for each wearer.")
    for i, heading in enumerate(sheet.headings):
        if heading and heading in sheet.headings[:i] and i not in at.values():
            problems.append(f"{sheet.place} has two columns headed {quote(heading)}. Rename one.")
        own = i not in at.values() and heading not in columns and heading not in rules.stat_names
        if own and (near := misspelt_option(rules, heading, (row[i] for _, row in sheet.rows), list(at))):
            problems.append(
                f"{sheet.place}, column {quote(heading)}: did you mean {near!r}? Rename it, or keep it as your own "
                f"with columns={{{heading!r}: None}}."
            )

    respell = kit_text.respeller(rules)

    @cache
    def worn(text: str) -> tuple[str, Kit]:
        kit = rules.wear(text)
        return respell(text), kit

    @cache
    def using(text: str, options: tuple[tuple[str, Any], ...]) -> Kit:
        return worn(text)[1].using(**dict(options))

    members = []
    for row, cells in sheet.rows if "pieces" in at else ():
        read, count = dict[str, Any](), len(problems)
        text = "" if is_blank(cells[at["pieces"]]) else str(cells[at["pieces"]])
        for name in ("name", "pieces", *(name for name in at if name in rules.options)):
            cell = cells[at[name]]
            try:
                if name == "name":
                    if _FOOTER.fullmatch(_NAME.read(cell)) and not text:
                        raise ArmorError(f"{quote(cell)} looks like no wearer. Delete the row, or give it a kit.")
                elif name == "pieces":
                    read["written"] = worn(text)[1].given
                elif not is_blank(cell):
                    read[name] = rules.options[name].read(cell)
                    if read.get("written", {}).get(name, read[name]) != read[name]:
                        raise ArmorError(
                            f"the kit text says {name}={show(read['written'][name])}. Keep one of the two."
                        )
            except ArmorError as error:
                problems.append(f"{sheet.at(row, sheet.headings[at[name]])}: {error}")
        try:
            if len(problems) == count:
                kit = using(text, tuple(pair for pair in read.items() if pair[0] != "written"))
                members.append((str(cells[at["name"]]).strip(), worn(text)[0], kit))
        except ArmorError as error:
            problems.append(f"{sheet.at(row, sheet.headings[at['pieces']])}: {error}")
    refuse_all(problems)
    return at, members


def _read(source: sheets.Source, rules: Ruleset, columns: Columns) -> tuple[Sheet, dict[str, int], list[Any]]:
    columns = {**_mine(source), **columns}
    sheet = sheets.read(source, _header(list(as_rules(rules).options.values()), columns), SHEET)
    return sheet, *_members(sheet, rules, columns)


def read_roster(path: sheets.Source, rules: Ruleset, columns: Columns | None = None) -> pd.DataFrame:
    """A roster from CSV or XLSX, checked against the rules: `name`, `pieces`, any option columns, and your own.

    `columns` maps your headings to ours. An empty option cell takes the kit text's value, or else the default.
    """
    return open_roster(path, rules, columns)[0]


def open_roster(
    path: sheets.Source, rules: Ruleset, columns: Columns | None = None
) -> tuple[pd.DataFrame, dict[str, Kit]]:
    """What `read_roster` and `roster_kits` give, from one reading."""
    sheet, at, members = _read(path, rules, columns or {})
    found: dict[str, Any] = {}
    names = {i: name for name, i in at.items()}
    for i, heading in enumerate(sheet.headings):
        cells = [row[i] for _, row in sheet.rows]
        if (name := names.get(i)) in ("name", "pieces"):
            found[str(name)] = [member[name == "pieces"] for member in members]
        elif name:
            default = rules.options[name].default
            found[name] = rules.options[name].array(kit.given.get(name, default) for *_, kit in members)
        elif heading or not all(map(is_blank, cells)):
            found[heading or f"column {i + 1}"] = _own(cells)
    roster = pd.DataFrame(found)
    roster.attrs["own"] = [heading for heading, ours in (columns or {}).items() if ours is None] or list(_mine(path))
    return roster, _by_name(members)


def roster_kits(roster: sheets.Source, rules: Ruleset) -> dict[str, Kit]:
    """Each wearer's kit by name, from a roster or its path. A repeated name is numbered: `Guard`, `Guard (2)`."""
    return _by_name(_read(roster, rules, {})[2])


def _by_name(members: list[tuple[str, str, Kit]]) -> dict[str, Kit]:
    found: dict[str, Kit] = {}
    taken, counts = {name for name, *_ in members}, Counter[str]()
    for name, _, kit in members:
        label = name
        while label in found or (label != name and label in taken):
            counts[name] += 1
            label = f"{name} ({counts[name] + 1})"
        found[label] = kit
    return found


def as_roster(given: Any) -> pd.DataFrame:
    """A roster as it is, or one made from a mapping from name to kit."""
    if isinstance(given, pd.DataFrame):
        return given
    names, kits = labelled(given, sheets.MOST_ROWS)
    return pd.DataFrame({"name": names, "pieces": map(str, kits)})


def option_columns(roster: pd.DataFrame, rules: Ruleset) -> list[str]:
    """The columns of a roster that hold options."""
    return [name for name in rules.options if name in roster and name not in _mine(roster)]


def with_kit(roster: pd.DataFrame, row: int, kit: Kit) -> pd.DataFrame:
    """A roster in which one row wears another kit. Options go in their columns where it has them."""
    cells = {name: kit.options[name] for name in option_columns(roster, kit.rules)}
    text = kit_text.write(kit.worn, {name: value for name, value in kit.given.items() if name not in cells})
    changed = roster.copy()
    for name, value in (cells | {"pieces": text}).items():
        changed.loc[row, name] = value
    return changed


def with_member(roster: pd.DataFrame, name: str, rules: Ruleset) -> pd.DataFrame:
    """A roster with one more row, wearing nothing."""
    return read_roster(
        pd.concat([roster.astype(object), pd.DataFrame({"name": [name]})], ignore_index=True), rules, _mine(roster)
    )


def _mine(source: sheets.Source) -> Columns:
    """The columns that were kept as the user's own, though they look like options, when a roster was first read."""
    return dict.fromkeys(source.attrs.get("own", ())) if isinstance(source, pd.DataFrame) else {}


def as_bytes(frame: pd.DataFrame, file: Path, keep: bool = True) -> bytes:
    """A roster in the format that `file` names, with the other sheets of a workbook that is already there."""

    def title(path: Path) -> str:
        grids = sheets.workbook(path) if keep and path.exists() else {}
        found = sheets.sheet_for(grids, _header(), SHEET, path.name) if grids else SHEET
        return found if grids and _header().best(grids[found])[0][0] == 2 else SHEET

    return saving.table_bytes(frame, file, title, keep)


def write_roster(roster: pd.DataFrame | Mapping[str, Kit], path: str | os.PathLike[str]) -> None:
    """Save a roster, or a mapping from name to kit, as .csv or .xlsx. A failed save leaves the old file whole."""
    frame = as_roster(roster)
    headings = [_header().name(str(heading)) for heading in [*frame.columns, *frame.index.names]]
    if not {"name", "pieces"} <= set(headings) or frame.empty:
        raise ArmorError("A roster needs a 'name' column, a 'pieces' column of kit text, and at least one row.")
    if "name" in frame and (unnamed := [label for label, name in frame["name"].items() if is_blank(name)]):
        raise ArmorError(f"Row {unnamed[0]} of the roster has no name, so it would not read back. Give it one.")
    if len(frame) > sheets.MOST_ROWS:
        raise ArmorError(f"That roster has {len(frame):,} rows; a file holds at most {sheets.MOST_ROWS:,}.")
    file = sheets.as_path(path)
    data = as_bytes(frame, file)
    if len(data) > sheets.MOST_BYTES:
        raise ArmorError(f"That roster is past the limit of {sheets.MOST_BYTES // 10**6} MB. Split it into several.")
    saving.replace_file(file, data)
