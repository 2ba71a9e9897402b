"""Reading and writing roster files."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from armorlab.core import hooks, sheets
from armorlab.core.errors import ArmorError
from armorlab.core.fields import is_blank
from armorlab.core.headings import Columns
from armorlab.core.kit import Kit, labelled
from armorlab.core.names import Names, listed, quote
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.core.sheets import Source
from armorlab.files import disk, documents, frames, rosters, saving
from armorlab.files.edits import Document
from armorlab.files.roster_sheet import SHEET, RosterSheet
from armorlab.files.rosters import Roster

MOST_REMEMBERED = 64


class Reading(NamedTuple):
    """How a sheet was last read, and a fingerprint of what it held."""

    rules: Ruleset | None
    columns: Columns | None
    encoding: str | None
    fingerprint: int


_readings: dict[str, dict[str, Reading]] = {}
"""By file and sheet. A DataFrame cannot be trusted to carry this from `read_roster` to `write_roster`, since pandas
drops `attrs` in a merge. It decides where a save goes and what is left as typed, never what a kit is."""


def _fingerprint(document: Document, title: str) -> int:
    return hash(tuple(map(tuple, document.grids.get(title, ()))))


def remember(path: Path, place: RosterSheet) -> None:
    """Note how the roster in a file is read, so that a save can read it the same way."""
    known = _readings.pop(os.path.realpath(path), {})
    fingerprint = _fingerprint(place.document, place.title)
    known[place.title] = Reading(place.rules, place.columns, place.document.encoding, fingerprint)
    _readings[os.path.realpath(path)] = known
    if len(_readings) > MOST_REMEMBERED:
        del _readings[next(iter(_readings))]


def open_roster(
    source: Source,
    rules: Ruleset,
    columns: Columns | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    lenient: bool = False,
) -> Roster:
    """The roster in a DataFrame or a file."""
    if isinstance(source, pd.DataFrame):
        return Roster.of_frame(source, as_rules(rules), columns, lenient)
    path = disk.as_path(source)
    place = RosterSheet.open(path.name, disk.read(path), as_rules(rules), columns, encoding, sheet, lenient)
    roster = place.roster
    remember(path, place)
    return roster


def read_roster(
    path: Source, rules: Ruleset, columns: Columns | None = None, encoding: str | None = None, sheet: str | None = None
) -> pd.DataFrame:
    """A roster, checked against the rules: `name`, `pieces`, any option columns, and your own.

    Parameters
    ----------
    path
        A .csv or .xlsx file, or a DataFrame. An empty option cell takes the kit text's value, or else the default.
    rules
        The rules that its kits are worn under.
    columns
        Your headings, each with our name for it, or with None if it is your own and only looks like ours.
    encoding
        A text file's encoding, such as "cp1250". It is guessed unless given.
    sheet
        The title of a workbook's sheet. Unless given, it is `roster`, or the one with most of our columns.
    """
    return open_roster(path, rules, columns, encoding, sheet).frame()


def roster_kits(
    roster: Source,
    rules: Ruleset,
    columns: Columns | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> dict[str, Kit]:
    """Each wearer's kit by name. A repeated name is numbered: `Guard`, `Guard (2)`.

    Parameters
    ----------
    roster, rules, columns, encoding, sheet
        As for `read_roster`.
    """
    return open_roster(roster, rules, columns, encoding, sheet).kits()


def as_frame(given: object) -> pd.DataFrame:
    """A roster's frame as a file would hold it, or one made from a mapping from name to kit."""
    if not isinstance(given, pd.DataFrame):
        names, kits = labelled(given, sheets.MOST_ROWS)
        given = pd.DataFrame({"name": names, "pieces": map(str, kits)})
    header = rosters.header(None)
    named = header.score(frames.titles(given))[0]
    frame = given if named and given.index.name is None else frames.flat(given)
    at = header.positions(frames.titles(frame), "The roster")
    if len(at) < 2 or frame.empty:
        raise ArmorError("A roster needs a 'name' column, a 'pieces' column of kit text, and at least one row.")
    if unnamed := [label for label, name in frame.iloc[:, at["name"]].items() if is_blank(name)]:
        raise ArmorError(f"Row {unnamed[0]} of the roster has no name, so it would not read back. Give it one.")
    if len(frame) > sheets.MOST_ROWS or frame.shape[1] > sheets.MOST_COLUMNS or frame.size > sheets.MOST_CELLS:
        raise ArmorError(
            f"That roster has {len(frame):,} rows of {frame.shape[1]} columns; a file holds at most "
            f"{sheets.MOST_ROWS:,} rows, {sheets.MOST_COLUMNS} columns and {sheets.MOST_CELLS:,} cells."
        )
    return frame


def _title(document: Document, names: set[str], columns: Columns | None, read: Iterable[str]) -> str:
    """The sheet that a roster of these names belongs on: one that was `read`, or else one with a roster's header."""
    header = rosters.header(None, columns)
    texts = {title: {str(cell).strip() for row in grid for cell in row} for title, grid in document.grids.items()}
    headed = [title for title, grid in document.grids.items() if sheets.likeliest_header(grid, header)[0][0] > 1]
    fitting = [title for title in read if title in texts] or headed
    named = Names(texts).get(SHEET)
    if not fitting:
        return named or SHEET
    whole = [title for title in fitting if names <= texts[title]]
    partly = [title for title in fitting if names & texts[title]]
    elsewhere = [title for title in texts if names & texts[title]]
    for likely in (whole, partly, [] if elsewhere else fitting):
        if len(likely) == 1:
            return likely[0]
        if named in likely:
            return str(named)
    raise ArmorError(
        f"{document.name} was not saved: this roster could belong on {listed(map(quote, {*fitting, *elsewhere}), 'or')}"
        ". Say which with sheet=, and pass columns= if that sheet has headings of your own."
    )


def _rules_for(
    frame: pd.DataFrame, document: Document, title: str, columns: Columns | None, known: list[Ruleset]
) -> Ruleset | None:
    """The first of the rulesets that reads the frame. If none does, the file must not be one that they can read."""
    refusals = {}
    for rules in known:
        try:
            return Roster.of_frame(frame, rules).rules
        except ArmorError as error:
            refusals[rules] = error
    for rules, refusal in refusals.items():
        if RosterSheet(document, title, rules, columns).readable:
            hint = " For house rules, pass rules=." if "No piece" in str(refusal) else ""
            raise ArmorError(f"{document.name} was not saved, since it would not read back. {refusal}{hint}")
    return None


def _place(
    path: Path,
    data: bytes,
    frame: pd.DataFrame,
    rules: Ruleset | None,
    columns: Columns | None,
    encoding: str | None,
    sheet: str | None,
) -> RosterSheet:
    """Where a roster goes in a file that is already there. What is not given is as when the file was last read."""
    readings = _readings.get(os.path.realpath(path), {})
    last = readings.get("", Reading(None, None, None, 0))
    document = documents.parse(
        path.name, data, rosters.header(None, columns or last.columns), encoding or last.encoding
    )
    if not documents.is_workbook(path):
        title = ""
    elif sheet is None:
        names = frame.iloc[:, rosters.header(None).positions(frames.titles(frame), "")["name"]]
        title = _title(document, {str(name).strip() for name in names}, columns, readings)
    else:
        title = Names(document.grids).get(sheet) or documents.new_title(sheet)
    known = hooks.call("books")
    if reading := readings.get(title):
        if document.grids.get(title) and encoding is None and reading.fingerprint != _fingerprint(document, title):
            raise ArmorError(
                f"{document.place(title)} has changed since it was read, so it was not overwritten. "
                "Read it again and make your changes to that roster, or save under another name."
            )
        columns = columns or reading.columns
        known = [reading.rules, *known] if reading.rules else known
    if document.grids.get(title):
        try:
            is_roster = "pieces" in RosterSheet(document, title, None, columns).sheet.at
        except ArmorError as error:
            raise ArmorError(f"{path.name} was not overwritten. {error}") from None
        if not is_roster:
            raise ArmorError(
                f"{document.place(title)} has no column 'pieces', so it was not overwritten. "
                "Save under another name, or say which heading is meant with columns=."
            )
    rules = rules or _rules_for(frame, document, title, columns, known)
    return RosterSheet(document, title, rules, columns)


def write_roster(
    roster: pd.DataFrame | Mapping[str, Kit],
    path: str | os.PathLike[str],
    columns: Columns | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rules: Ruleset | None = None,
) -> None:
    """Save a roster. In a file that is already there, only the cells that differ change.

    Parameters
    ----------
    roster
        A DataFrame with `name` and `pieces`, or a mapping from name to kit.
    path
        A .csv or .xlsx file. A failed or refused save leaves it as it was.
    columns, encoding, sheet, rules
        How the file is read. They are as in the last `read_roster` of it, unless given.
    """
    file, frame = disk.as_path(path), as_frame(roster)
    members = {} if isinstance(roster, pd.DataFrame) else dict(zip(*labelled(roster, sheets.MOST_ROWS), strict=True))
    if rules is not None:
        Roster.of_frame(frame, as_rules(rules))
    elif len(worn_under := {kit.rules for kit in members.values()}) == 1:
        (rules,) = worn_under
    if was := disk.read_if_there(file):
        place = _place(file, was, frame, rules, columns, encoding, sheet)
    else:
        _readings.pop(os.path.realpath(file), None)
        place = RosterSheet.blank(file.name, rules, encoding, sheet)
    if len(members) == len(frame) and place.readable:
        after = place.with_members(members)
    else:
        after = place.with_frame(frame, whole=bool(members))
    saving.store(file, was, after.document)
    if os.path.realpath(file) in _readings:
        remember(file, after)
