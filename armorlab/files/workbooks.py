"""A whole ruleset as one workbook."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from armorlab.core import house_rules, tables
from armorlab.core.errors import ArmorError, refuse_all
from armorlab.core.fields import Field
from armorlab.core.names import Names, listed, of_systems, quote, squash
from armorlab.core.numerals import number
from armorlab.core.ruleset import LABEL, Ruleset
from armorlab.core.sheets import Sheet
from armorlab.core.system import System
from armorlab.core.tables import SETTINGS, Table
from armorlab.files import differences, disk, documents, frames, saving
from armorlab.files.edits import Document, Edit

NEWEST_FORMAT = 2
"""Format 2 adds piecemeal's weapons, shields and wearable rules, and its pieces' `encumbers_as`."""


def _stored_tables(rules: Ruleset) -> list[Table]:
    return [table for table in rules.system.tables if not table.derive]


def _as_of(table: Table, version: int) -> Table:
    """A table with only the columns that it has in some format."""
    return replace(table, fields=tuple(field for field in table.fields if field.since <= version))


def _sheet(workbook: Document, table: Table, system: System | None = None) -> Sheet:
    title = Names(workbook.grids).get(table.name)
    if title is None:
        raise ArmorError(
            f"{workbook.name} has no sheet {table.name!r}, only {listed(map(quote, workbook.grids))}. "
            "al.load opens what rules.save wrote; for a few changed rows, use rules.amend."
        )
    return documents.table(workbook, title, tables.header(table, system))


def _settings(workbook: Document) -> dict[str, tuple[str, Any, Any]]:
    """The rows of the settings sheet by squashed name: where the value is, the name as typed, and the value."""
    sheet, found = _sheet(workbook, SETTINGS), dict[str, tuple[str, Any, Any]]()
    for row, cells in sheet.rows if "value" in sheet.at else ():
        name = cells[sheet.at["setting"]]
        if squash(name) in found:
            raise ArmorError(f"{sheet.where(row, sheet.at['setting'])}: {quote(name)} is given twice. Keep one.")
        found[squash(name)] = sheet.where(row, sheet.at["value"]), name, cells[sheet.at["value"]]
    if not {"format", "system"} <= found.keys():
        raise ArmorError(f"{sheet.place} needs its rows 'format' and 'system', with their values. Put them back.")
    return found


def holds_rules(workbook: Document) -> bool:
    """Whether a workbook is one that `rules.save` wrote."""
    grid = workbook.grids.get(Names(workbook.grids).get(SETTINGS.name) or "", [])
    return {"setting", "format", "system"} <= {squash(cell) for row in grid for cell in row}


def system_of(workbook: Document) -> str:
    """The system whose rules a workbook holds, as it is typed there; nothing if it holds none."""
    return str(_settings(workbook)["system"][2]) if holds_rules(workbook) else ""


def _format(workbook: Document) -> int:
    """The format that a workbook of rules is in."""
    version = _settings(workbook)["format"][2]
    if number(version) not in range(1, NEWEST_FORMAT + 1):
        raise ArmorError(
            f"{workbook.name} is in format {quote(version)}; this armorlab reads up to {NEWEST_FORMAT}. "
            "Upgrade armorlab."
        )
    return int(number(version))


def _format_for(workbook: Document, rules: Ruleset) -> int:
    """The format to save in. An older workbook keeps its own until the rules use something that it lacks."""
    stored = _stored_tables(rules)
    newest = max(max(table.since, *(field.since for field in table.fields)) for table in stored)
    if not holds_rules(workbook):
        return newest
    used = [table.since for table in stored if rules.rows(table.name) != rules.book.rows(table.name)]
    for table in stored:
        later = (field for field in table.fields if field.since > 1)
        used += [f.since for f in later if any(row[f.name] is not None for row in rules.rows(table.name).values())]
    return max([_format(workbook), *used])


def read(workbook: Document, book: Callable[[str], Ruleset]) -> Ruleset:
    """The ruleset in a workbook; `book` gives a system's own rules by name."""
    cells, problems = _settings(workbook), list[str]()
    version = _format(workbook)
    del cells["format"]
    rules = book(str(cells.pop("system")[2]))
    rules = rules.labelled(cells.pop("label")[2]) if "label" in cells else rules
    fields, settings = {field.name: field for field in rules.system.settings}, {}
    for where, typed, value in cells.values():
        try:
            name = Names(fields).find(typed, "setting", rules.name)
            settings[name] = fields[name].read(value)
        except ArmorError as error:
            problems.append(f"{where}: {error}")
    # A table that came with a later format is as the book has it, even if the user has a sheet of that name.
    stored = [table for table in _stored_tables(rules) if table.since <= version]
    given = [(table.name, _sheet(workbook, _as_of(table, version), rules.system)) for table in stored]
    refuse_all(problems)
    return house_rules.build(rules, given, settings, {}, problems, whole=True)


def _as_read(field: Field, cell: Any) -> Any:
    """What a cell means. One that cannot be read differs from any value, and so is written anew."""
    with suppress(ArmorError):
        return field.read(cell)
    return object()


def _edit(sheet: Sheet, headings: Sequence[str], old: list[list[Any]], new: Mapping[Any, list[Any]]) -> Edit:
    """Change a table's rows from `old` to `new`. The last heading is a remark, which is never read."""
    *read, remark = headings
    places = [*(sheet.at.get(name) for name in read), frames.places(sheet, [remark])[0]]
    rows_by_key = {squash(row[0]): i for i, row in enumerate(old)}
    homes = [rows_by_key.get(squash(key)) for key in new]
    old = [[*row, None] for row in old]
    for home, row in zip(homes, new.values(), strict=True):
        if home is not None:
            old[home][0] = row[0]
            if all(map(differences.same, old[home][:-1], row)):
                old[home][-1] = row[-1]
    width = len(headings) - (places[-1] is None)  # a remark column that the user deleted stays deleted
    owned = [i for i in [*places, sheet.at.get("remove")] if i is not None]
    old, rows = [row[:width] for row in old], [row[:width] for row in new.values()]
    return differences.Update(sheet, headings[:width], places[:width], old, rows, homes, owned).edit()


def _settings_edit(workbook: Document, rules: Ruleset, version: int) -> Edit:
    fields = {field.name: field for field in rules.system.settings}
    new: dict[str, list[Any]] = {"format": ["format", version, None], "system": ["system", rules.name, None]}
    new |= {name: [name, rules.settings[name], " | ".join(map(str, f.choices))] for name, f in fields.items()}
    if rules.label != rules.book.label:
        new["label"], fields["label"] = ["label", rules.label, None], LABEL
    headings = ["setting", "value", "choices"]
    if not holds_rules(workbook):
        return Edit(added=[headings, *new.values()])
    cells = _settings(workbook)
    if of_systems([rules.name]).get(cells["system"][2]) is None:
        raise ArmorError(f"{workbook.name} holds another system's rules. Save {rules.name} under another name.")
    old = []
    for _, typed, value in cells.values():
        name = Names(new).get(typed)
        as_read = {"format": number(value), "system": rules.name}.get(name or "") if name not in fields else None
        old.append([typed, _as_read(fields[name], value) if name in fields else as_read])
    for name, value in rules.settings.items():
        if squash(name) not in cells and value == fields[name].default:
            del new[name]
    return _edit(_sheet(workbook, SETTINGS), headings, old, new)


def _table_edit(workbook: Document, rules: Ruleset, table: Table) -> Edit:
    headings = [*(field.name for field in table.fields), "origin"]
    new = {key: [key, *(row[name] for name in headings[1:])] for key, row in rules.rows(table.name).items()}
    if not workbook.grids.get(Names(workbook.grids).get(table.name) or ""):
        return Edit(added=[headings, *new.values()])
    sheet, keys = _sheet(workbook, table, rules.system), Names(new)
    fields = [
        replace(field, choices=tuple(rules.rows(field.refers))) if field.refers else field for field in table.fields
    ]
    in_book, followed = Names(rules.book.rows(table.name)), Names(rules.rows(table.follows or table.name))
    rows, old, unflagged = [], [], dict[tuple[int, int], None]()
    for row, cells in sheet.rows:
        values = [_as_read(field, cells[sheet.at[field.name]] if field.name in sheet.at else None) for field in fields]
        flagged = "remove" in sheet.at and _as_read(tables.REMOVE, cells[sheet.at["remove"]]) is True
        orphan = table.follows and in_book.get(values[0]) and not followed.get(values[0])
        if keys.get(values[0]) is None and (flagged or orphan):
            continue  # loading passes over this row, so it may stay
        if flagged:
            unflagged[row, sheet.at["remove"]] = None
        rows.append((row, cells))
        old.append(values)
    edit = _edit(replace(sheet, rows=rows), headings, old, new)
    edit.cells |= unflagged
    return edit


def written(rules: Ruleset, name: str, data: bytes | None) -> Document:
    """The workbook `data`, or a new one, holding these rules."""
    workbook = documents.to_save_in(name, data, tables.header(SETTINGS), SETTINGS.name)
    version, had = _format_for(workbook, rules), _format(workbook) if holds_rules(workbook) else 0
    stored = [_as_of(table, version) for table in _stored_tables(rules) if table.since <= version]
    titles = {table.name: Names(workbook.grids).get(table.name) for table in (SETTINGS, *stored)}
    new = [titles[table.name] for table in (SETTINGS, *stored) if table.since > had]
    if taken := [title for title in new if title and workbook.grids[title]]:
        raise ArmorError(
            f"{name} has its own {listed(map(quote, taken))}, and saving rules would replace "
            f"{'those sheets' if taken[1:] else 'that sheet'}. Rename what is yours, or save under another name."
        )
    edits = {SETTINGS.name: _settings_edit(workbook, rules, version)}
    edits |= {table.name: _table_edit(workbook, rules, table) for table in stored}
    after = saving.edited(workbook, {titles[table] or table: edit for table, edit in edits.items()})
    after.check_size()
    if data:
        try:
            back = read(after, lambda _: rules.book)
        except ArmorError as error:
            raise ArmorError(f"{name} was not saved, since it would not load again. {error}") from None
        if (back.plain_rows(), back.settings) != (rules.plain_rows(), rules.settings):
            raise ArmorError(f"{name} was not saved, since it would load as other rules. Save under another name.")
    return after


def _digest(workbook: Document, like: Ruleset) -> str | None:
    with suppress(ArmorError):
        return read(workbook, lambda _: like.book).digest
    return None


def save(rules: Ruleset, path: object) -> None:
    """Write a ruleset; see `Ruleset.save`."""
    file = disk.as_path(path)
    if file.suffix.lower() != ".xlsx":
        raise ArmorError(f"Rules are saved as a workbook. End the name with .xlsx, not {quote(file.name)}.")
    was = disk.read_if_there(file)
    loaded = rules.loaded if was and rules.loaded and rules.loaded.path == file.resolve() else None
    if was and loaded and _digest(documents.workbook(file.name, was), rules) not in (loaded.digest, rules.digest):
        raise ArmorError(
            f"The rules in {file.name} have been edited since they were loaded, so it was not overwritten. "
            "Load it again and amend those rules, or save under another name."
        )
    saving.store(file, was, written(rules, file.name, was))
    if loaded:
        loaded.digest = rules.digest
