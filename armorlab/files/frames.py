"""Saving any DataFrame."""

import os
from collections import defaultdict, deque
from collections.abc import Sequence
from typing import Any

import pandas as pd

from armorlab.core import sheets
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.headings import Header
from armorlab.core.names import Names, quote, squash
from armorlab.core.sheets import Sheet
from armorlab.files import differences, disk, documents, saving
from armorlab.files.edits import Document, Edit

SHEET = "table"


def flat(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame whose index, unless it is only row numbers, has become its first columns."""
    index = frame.index
    if index.nlevels == 1 and index.name is None and (index.dtype.kind in "iu" or index.empty):
        return frame
    unnamed = "name" if "name" not in frame and index.nlevels == 1 else "index"
    levels = {name or unnamed: index.get_level_values(i) for i, name in enumerate(index.names) if name not in frame}
    return pd.concat([pd.DataFrame(levels), frame.reset_index(drop=True)], axis=1)


def titles(frame: pd.DataFrame) -> list[str]:
    """A frame's headings, as text."""
    return [" ".join(map(str, each)).strip() if isinstance(each, tuple) else str(each) for each in frame.columns]


def rows(frame: pd.DataFrame) -> list[tuple[Any, ...]]:
    """A frame's rows, as plain values."""
    return list(frame.astype(object).itertuples(index=False, name=None))


def whole(frame: pd.DataFrame) -> Edit:
    """The edit that puts a frame on an empty sheet."""
    return Edit(added=[titles(frame), *rows(frame)])


def places(sheet: Sheet, headings: Sequence[str]) -> list[int | None]:
    """The sheet's column for each heading: one spelt the very same, or else the same but for case and spacing."""
    found: list[int | None] = [None] * len(headings)
    for spelling in (str.strip, squash):
        free: dict[str, deque[int]] = defaultdict(deque)
        for i, title in enumerate(sheet.headings):
            if i not in found:
                free[spelling(title or f"column {i + 1}")].append(i)
        for j, heading in enumerate(headings):
            if found[j] is None and free[spelling(heading)]:
                found[j] = free[spelling(heading)].popleft()
    return found


def cells_at(sheet: Sheet, columns: Sequence[int | None]) -> list[list[Any]]:
    """A sheet's rows, with only these columns."""
    return [[None if i is None else cells[i] for i in columns] for _, cells in sheet.rows]


def _header(frame: pd.DataFrame) -> Header:
    return Header([Field(title, "text") for title in {squash(title): title for title in titles(frame)}.values()])


def _update(document: Document, title: str, frame: pd.DataFrame, replace: bool) -> Edit:
    grid, header, headings = document.grids.get(title), _header(frame), titles(frame)
    if not grid:
        return whole(frame)
    if replace:
        lines = whole(frame).added
        emptied = {(r, c): None for r, row in enumerate(grid, 1) for c in range(len(row))}
        written = {(r, c): value for r, row in enumerate(lines[: len(grid)], 1) for c, value in enumerate(row)}
        return Edit(emptied | written, lines[len(grid) :])
    if 2 * sheets.likeliest_header(grid, header)[0][0] <= min(len(header.fields), len(max(grid, key=len))):
        raise ArmorError(
            f"{document.place(title)} holds some other table, so it was not overwritten. "
            "Save under another name, or pass replace=True."
        )
    sheet = documents.table(document, title, header)
    columns = places(sheet, headings)
    old, new = cells_at(sheet, columns), rows(frame)
    homes = differences.homes(old, new, 0, range(len(new)), renames=False)
    update = differences.Update(sheet, headings, columns, old, new, homes, sheet.headed)
    return update.ordered_edit(document, title, close_gaps=True)


def as_csv(frame: pd.DataFrame) -> bytes:
    """A frame as a new CSV file."""
    return documents.blank("table.csv", Header([Field(SHEET, "text")]), SHEET).edited({"": whole(frame)}).data


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str], replace: bool = False) -> None:
    """Save any DataFrame as .csv or .xlsx, in such a way that no text in it can run as a formula.

    Parameters
    ----------
    frame
        The table. An index of names is saved as its first column.
    path
        The file. In a workbook the table is the sheet `table`, and other sheets stay. If the table is there already,
        only the cells that differ change; rows are known by their first column.
    replace
        Overwrite whatever the CSV file, or that sheet, holds.
    """
    if not isinstance(frame, pd.DataFrame) or frame.columns.empty:
        raise ArmorError(f"write_table takes a DataFrame with at least one column, not {quote(frame)}.")
    file, frame = disk.as_path(path), flat(frame)
    if replace and file.suffix.lower() == ".csv":
        return disk.replace_file(file, as_csv(frame))
    was = disk.read_if_there(file)
    document = documents.to_save_in(file.name, was, _header(frame), SHEET)
    title = Names(document.grids).get(SHEET) or SHEET if documents.is_workbook(file) else ""
    after = saving.edited(document, {title: _update(document, title, frame, replace)})
    if was and len(document.grids) > 1:
        after.grids  # noqa: B018 (refuses a sheet so large that the workbook's other sheets could not be read)
    saving.store(file, was, after)
