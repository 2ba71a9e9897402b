"""A user's table as headings and rows, found in a grid of cells whatever stands around it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import pandas as pd

from armorlab.core.errors import ArmorError
from armorlab.core.fields import is_blank
from armorlab.core.headings import Header
from armorlab.core.names import quote

MOST_ROWS = 100_000
MOST_COLUMNS = 500
MOST_CELLS = 3_000_000
SHEET_ROWS = 2**20  # empty ones included: all that a spreadsheet holds
HEADER_WITHIN = 50

Source = str | os.PathLike[str] | pd.DataFrame
Grid = list[Sequence[Any]]
"""Rows of cells. Rows are numbered from 1, as their owner sees them, and columns from 0."""
Merges = Mapping[tuple[int, int], int]
"""For the top cell of each merged block, by row and column, the block's last row."""


@dataclass(frozen=True)
class Sheet:
    """Headings, and the rows under them, each with the number or label that its owner sees.

    `at` says where each of our columns is, `top` is the header's row, and `above` holds the rows over it.
    `separated` means a text file.
    """

    place: str
    headings: list[str]
    rows: Sequence[tuple[Any, Sequence[Any]]]
    at: Mapping[str, int] = field(default_factory=dict)
    top: int = 1
    above: Grid = field(default_factory=list)
    separated: bool = False

    @property
    def headed(self) -> list[int]:
        """The columns that have a heading. Any others are the margin."""
        return [i for i, heading in enumerate(self.headings) if heading]

    def where(self, row: object, column: int) -> str:
        """Where a cell is, to begin a message."""
        return f"{self.place}, row {row}, column {quote(self.headings[column])}"

    def column(self, position: int) -> list[Any]:
        """The cells under one heading."""
        return [cells[position] for _, cells in self.rows]

    def overflows(self) -> list[str]:
        """In a text file, a value past the last heading is usually a cell split by its own separator."""
        if not self.separated:
            return []
        first = min(self.at.values())
        unheaded = [i for i, heading in enumerate(self.headings) if not heading and i > first]
        return [
            f"{self.place}, row {row}, column {i + 1} has a value but no heading. "
            "Add a heading, or put quotation marks around a cell that holds the separator."
            for i in unheaded
            for row, cells in self.rows
            if not is_blank(cells[i])
        ]


def bounded(rows: Iterable[Sequence[Any]], place: str) -> Grid:
    """Rows without their empty ends, refusing too many before they are all read."""
    grid: Grid = []
    filled = size = 0
    for row in rows:
        width = len(row)
        while width and is_blank(row[width - 1]):
            width -= 1
        grid.append(row[:width])
        filled, size = filled + bool(width), size + width
        if filled > MOST_ROWS + HEADER_WITHIN or len(grid) > SHEET_ROWS or width > MOST_COLUMNS or size > MOST_CELLS:
            raise ArmorError(
                f"{place} is past the limit of {MOST_ROWS:,} rows, {MOST_COLUMNS} columns or {MOST_CELLS:,} cells."
            )
    while grid and not grid[-1]:
        grid.pop()
    return grid


def likeliest_header(grid: Iterable[Sequence[Any]], header: Header) -> tuple[tuple[int, int], int]:
    """The score and the number of the row that looks most like the header."""
    scores = [header.score(row[:MOST_COLUMNS]) for row in islice(grid, HEADER_WITHIN)] or [(0, 0)]
    return max(scores), scores.index(max(scores)) + 1


def from_grid(grid: Grid, header: Header, place: str, merges: Merges | None = None) -> Sheet:
    """The table in a grid. A row with nothing in any of our columns, such as a note or a sum, is no part of it."""
    (known, _), top = likeliest_header(grid, header)
    if not known:
        first = next((row for row in grid if row), None)
        found = f"It begins {quote(', '.join(str(cell) for cell in first))}." if first else "It is empty."
        raise ArmorError(
            f"{place} has no column {quote(header.key)}. {found} "
            f"Rename your heading to that, or in Python pass columns={{'your heading': {header.key!r}}}."
        )
    width = max(map(len, grid[top - 1 :]))
    headings = ["" if is_blank(cell) else str(cell).strip() for cell in _padded(grid[top - 1], width)]
    at = header.positions(headings, place)
    rows = {
        number: _padded(row, width)
        for number, row in enumerate(grid[top:], top + 1)
        if row and row != grid[top - 1]  # a header that is repeated exactly, as for printing, is passed over
    }
    _share_merged_cells(rows, merges or {}, at[header.key], place)
    ours = [i for name, i in at.items() if name not in header.remarks]
    filled = [(number, cells) for number, cells in rows.items() if not all(is_blank(cells[i]) for i in ours)]
    sheet = Sheet(place, headings, filled, at, top, grid[: top - 1])
    _refuse_a_second_header(sheet, header)
    return sheet


def _padded(row: Sequence[Any], width: int) -> list[Any]:
    return [*row, *[None] * (width - len(row))]


def _share_merged_cells(rows: Mapping[int, list[Any]], merges: Merges, key: int, place: str) -> None:
    """A cell that is merged down over several rows speaks for each of them."""
    for (first, column), last in merges.items():
        if first not in rows or column >= len(rows[first]):
            continue
        for number in range(first + 1, min(last, first + len(rows)) + 1):
            if number in rows and column == key:
                raise ArmorError(
                    f"{place}: {quote(rows[first][key])} is merged over rows {first} to {last}, which differ. "
                    "Put all that belongs to it on one row."
                )
            if number in rows:
                rows[number][column] = rows[first][column]


def _refuse_a_second_header(sheet: Sheet, header: Header) -> None:
    """Two tables on one sheet cannot be read as one: the rows of either would be lost or misread."""
    key = sheet.at[header.key]
    # A title block may use our words too. It is a table only if something stands between it and the header.
    last_filled = max((number for number, row in enumerate(sheet.above, 1) if row), default=0)
    suspects = [(number, row) for number, row in enumerate(sheet.above, 1) if number < last_filled]
    suspects += [(number, row) for number, row in sheet.rows if is_blank(row[key]) or header.name(row[key])]
    for number, row in suspects:
        if header.score(row)[0] > 1:
            first, second = sorted([number, sheet.top])
            raise ArmorError(
                f"{sheet.place} has two header rows, {first} and {second}. "
                "Keep one header over all the rows, or move the second table to a sheet of its own."
            )


def from_frame(frame: pd.DataFrame, header: Header, place: str) -> Sheet:
    """The table in a DataFrame, whose index may be its key."""
    labels = list(frame.index)
    plain_index = frame.index.name is None and isinstance(frame.index, pd.RangeIndex)
    if not header.score(list(frame.columns))[0] and not plain_index and frame.index.nlevels == 1:
        frame = frame.reset_index(names=str(frame.index.name or header.key), allow_duplicates=True)
    values = frame.astype(object).itertuples(index=False, name=None)
    return from_rows([tuple(map(str, frame.columns)), *values], labels, header, place)


def from_rows(rows: Iterable[Sequence[Any]], labels: Sequence[Any], header: Header, place: str) -> Sheet:
    """The table in a row of headings and the rows under it, which messages call by their `labels`."""
    sheet = from_grid(bounded(rows, place), header, place)
    return replace(sheet, rows=[(labels[number - 2], row) for number, row in sheet.rows])
