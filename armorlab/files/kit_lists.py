"""A roster of named kits in which one row that cannot be worn does not hide, or hold up, the others."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.names import numbered
from armorlab.files import saving
from armorlab.files.edits import Document
from armorlab.files.roster_sheet import RosterSheet
from armorlab.files.rosters import Roster


class Entry(NamedTuple):
    """One row: its kit or, if the rules refuse it, why."""

    name: str
    kit: Kit | None
    why: str = ""


def _row_by_row(place: RosterSheet) -> Iterator[Entry]:
    assert place.rules is not None
    sheet = place.sheet
    names = numbered([str(cell or "").strip() for cell in sheet.column(sheet.at["name"])])
    for name, row in zip(names, sheet.rows, strict=True):
        try:
            yield Entry(name, Roster(replace(sheet, rows=[row]), place.rules, place.header).kit(0))
        except ArmorError as error:
            yield Entry(name, None, str(error))


def entries(place: RosterSheet) -> list[Entry]:
    """Every row, in order."""
    if not place.document.grids.get(place.title):
        return []
    with suppress(ArmorError):
        roster = place.roster
        rows = enumerate(roster.labels)
        return [Entry(n, None, roster.refused[i]) if i in roster.refused else Entry(n, roster.kit(i)) for i, n in rows]
    return list(_row_by_row(place))


def with_kit(place: RosterSheet, name: str, kit: Kit | None) -> Document:
    """The file with this kit under this name, or with no row of that name."""
    if not place.document.grids.get(place.title):
        return place.with_frame(pd.DataFrame({"name": [name], "pieces": [str(kit)]})).document
    if "pieces" not in place.sheet.at:
        place.check()
    found = entries(place)
    rows = [row for row, entry in enumerate(found) if entry.name == name]
    if kit and rows:
        edit = place.edit_of_kits({rows[0]: kit})
    else:
        edit = place.edit_of_kits({}, joining=[(name, kit)] if kit else [], leaving=rows)
    after = replace(place, document=saving.edited(place.document, {place.title: edit}))
    after.document.check_size()
    read_back = next((entry for entry in entries(after) if entry.name == name), Entry(name, None))
    if kit and read_back.kit != kit:
        raise ArmorError(f"{place.document.name} was not saved, since the kit would not read back. {read_back.why}")
    return after.document
