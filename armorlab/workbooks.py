"""A whole ruleset as one workbook."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from armorlab import house, saving, sheets, tables
from armorlab.errors import ArmorError, refuse_all
from armorlab.fields import Field, number
from armorlab.names import Names, listed, quote, squash

if TYPE_CHECKING:
    from armorlab.ruleset import Ruleset

FORMAT = 1
_SETTINGS = tables.Table("settings", (Field("setting", "text"), Field("value", "text")))


def as_bytes(rules: Ruleset, over: Path | None = None) -> bytes:
    """The workbook for a ruleset, with any other sheets of the workbook `over`."""
    settings = [(f.name, rules.settings[f.name], " | ".join(map(str, f.choices))) for f in rules.system.settings]
    found: dict[str, saving.Lines] = {
        "settings": [("setting", "value", "choices"), ("format", FORMAT), ("system", rules.name), *settings]
    }
    for table in (table for table in rules.system.tables if not table.derive):
        headings = [*(field.name for field in table.fields), "origin"]
        rows = [[key, *(row[name] for name in headings[1:])] for key, row in rules.rows(table.name).items()]
        found[table.name] = [headings, *rows]
    return saving.xlsx_bytes(found, over)


def save(rules: Ruleset, path: object) -> None:
    """Write a ruleset; see `Ruleset.save`."""
    file = sheets.as_path(path)
    if file.suffix.lower() != ".xlsx":
        raise ArmorError(f"Rules are saved as a workbook. End the name with .xlsx, not {quote(file.name)}.")
    grids = sheets.workbook(file) if file.exists() else {}
    for row in grids.get(Names(grids).get("settings") or "", []):
        if [squash(cell) for cell in row[:1]] == ["system"] and [squash(cell) for cell in row[1:2]] != [rules.name]:
            raise ArmorError(f"{file.name} holds another system's rules. Save {rules.name} under another name.")
    saving.replace_file(file, as_bytes(rules, file if file.exists() else None))


def load(file: Path, book: Callable[[str], Ruleset]) -> Ruleset:
    """Read a saved ruleset; `book` gives a system's own rules by name."""
    grids = sheets.workbook(file)
    titles = Names(grids)

    def sheet(table: tables.Table) -> sheets.Sheet:
        title = titles.get(table.name)
        if title is None:
            raise ArmorError(
                f"{file.name} has no sheet {table.name!r}, only {listed(map(quote, grids))}. "
                "al.load opens what rules.save wrote; for a few changed rows, use rules.amend."
            )
        return sheets.from_grid(grids[title], tables.table_header(table, {}), f"{file.name}, sheet {quote(title)}")

    listing, problems = sheet(_SETTINGS), list[str]()
    at = tables.positions(listing, tables.table_header(_SETTINGS, {}), problems)
    cells: dict[str, tuple[str, Any, Any]] = {}
    for row, values in listing.rows if "value" in at else ():
        name = values[at["setting"]]
        if squash(name) in cells:
            problems.append(f"{listing.at(row, 'setting')}: {quote(name)} is given twice. Keep one.")
        cells[squash(name)] = listing.at(row, "value"), name, values[at["value"]]
    if not {"format", "system"} <= cells.keys():
        raise ArmorError(f"{listing.place} needs its rows 'format' and 'system', with their values. Put them back.")
    if number(version := cells.pop("format")[2]) != FORMAT:
        raise ArmorError(f"{file.name} is in format {quote(version)}; this armorlab reads {FORMAT}. Upgrade armorlab.")
    rules = book(str(cells.pop("system")[2]))
    fields, settings = {field.name: field for field in rules.system.settings}, {}
    for where, typed, value in cells.values():
        try:
            name = Names(fields).find(typed, "setting", rules.name)
            settings[name] = fields[name].read(value)
        except ArmorError as error:
            problems.append(f"{where}: {error}")
    given = {table.name: sheet(table) for table in rules.system.tables if not table.derive}
    refuse_all(problems)
    return house.build(rules, given, settings, {}, {}, whole=True)
