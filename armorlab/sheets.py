"""Reading CSV files, workbooks and DataFrames as people save them."""

import csv
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from armorlab.errors import ArmorError
from armorlab.fields import CommaText, is_blank
from armorlab.names import quote

MOST_BYTES = 20_000_000
MOST_UNPACKED = 100_000_000
MOST_ROWS = 100_000
MOST_COLUMNS = 500
MOST_CELLS = 3_000_000
SHEET_ROWS = 2**20  # empty ones included: all that a spreadsheet holds
HEADER_WITHIN = 50
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251"]
FORMULA = re.compile(r"'*\s*[=+\-@]")

Source = str | os.PathLike[str] | pd.DataFrame
Grid = list[Sequence[Any]]


@dataclass(frozen=True)
class Sheet:
    """Headings, and the rows under them with the numbers that their owner sees. `separated` means a text file."""

    place: str
    headings: list[str]
    rows: Sequence[tuple[Any, Sequence[Any]]]
    separated: bool = False

    def at(self, row: object, heading: str) -> str:
        """Where a cell is, to begin a message."""
        return f"{self.place}, row {row}, column {quote(heading)}"


@dataclass(frozen=True)
class Header:
    """How to know the header row: `name` says which wanted column a heading is, and `key` must be among them."""

    key: str
    name: Callable[[str], str | None]

    def score(self, row: Sequence[Any]) -> tuple[int, int]:
        """How many wanted columns a row names, then how many cells it fills; (0, 0) without the key."""
        names = [self.name(cell) for cell in row[:MOST_COLUMNS] if isinstance(cell, str) and cell.strip()]
        return (len(set(names) - {None}), len(names)) if self.key in names else (0, 0)

    def best(self, grid: Iterable[Sequence[Any]]) -> tuple[tuple[int, int], int]:
        """The score and position of the likeliest header row."""
        scores = [self.score(row) for row in islice(grid, HEADER_WITHIN)] or [(0, 0)]
        return max(scores), scores.index(max(scores))


def as_path(source: object) -> Path:
    """A path from what the user gave."""
    if not isinstance(source, str | os.PathLike):
        raise ArmorError(f"Expected the path of a .csv or .xlsx file, not {quote(source)}.")
    return Path(source).expanduser()


def is_workbook(path: Path) -> bool:
    """Whether a path names an XLSX workbook. Other spreadsheet formats are refused."""
    if path.suffix.lower() in (".xls", ".xlsm", ".ods", ".numbers"):
        raise ArmorError(f"Cannot read {path.suffix} files. Save {path.name} as .xlsx or .csv.")
    return path.suffix.lower() == ".xlsx"


def _contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise ArmorError(f"Cannot open {path}: {error.strerror}. Check the name and the folder.") from None
    if len(data) > MOST_BYTES:
        raise ArmorError(f"{path.name} is past the limit of {MOST_BYTES // 10**6} MB. Split it into smaller files.")
    return data


def _bounded(rows: Iterable[Sequence[Any]], place: str) -> Grid:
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
    return grid


def workbook(path: Path) -> dict[str, Grid]:
    """Every sheet of an XLSX file. A formula gives its saved result, or its own text if it has none."""
    import openpyxl

    data = _contents(path)
    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MOST_UNPACKED:
            raise ArmorError(f"{path.name} unpacks to more than the limit of {MOST_UNPACKED // 10**6} MB.")
        results, typed = (openpyxl.load_workbook(io.BytesIO(data), True, data_only=only) for only in (True, False))
        return {sheet.title: _bounded(_values(sheet, results[sheet.title]), path.name) for sheet in typed.worksheets}
    except ArmorError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise ArmorError(f"{path.name} is not a readable .xlsx workbook. Save it again as .xlsx or .csv.") from error


def _values(typed: Any, results: Any) -> Iterator[list[Any]]:
    """Rows of `typed`; `results` is read only as far as the last row that has a formula."""
    typed.reset_dimensions()
    results.reset_dimensions()
    saved = enumerate(results.iter_rows())
    for number, row in enumerate(typed.iter_rows()):
        values = [cell.value for cell in row]
        if any(cell.data_type == "f" for cell in row):
            cells = next(cells for at, cells in saved if at == number)
            values = [
                v if c.value is None and c.data_type == "n" else c.value for v, c in zip(values, cells, strict=True)
            ]
        yield values


def _text_grid(path: Path, header: Header) -> Grid:
    import chardet

    data = _contents(path)
    try:
        text = data.decode(chardet.detect(data, include_encodings=ENCODINGS, max_bytes=MOST_BYTES)["encoding"] or "")
    except (UnicodeError, LookupError):
        raise ArmorError(f"{path.name} is not text. Save it as CSV in UTF-8, or as .xlsx.") from None

    def rows(separator: str, strict: bool) -> Any:
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)

    try:
        separator = max(",;\t|", key=lambda each: header.best(rows(each, False))[0])
        text = re.sub(rf'" +(?=[{separator}\r\n]|\Z)', '"', text) if '" ' in text and '"" ' not in text else text
        kind = str if separator == "," else CommaText
        return _bounded(([kind(_unescaped(cell)) for cell in row] for row in rows(separator, True)), path.name)
    except csv.Error as error:
        raise ArmorError(
            f"{path.name} is not a readable CSV file ({error}). Look for a stray quotation mark."
        ) from None


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def from_grid(grid: Grid, header: Header, place: str) -> Sheet:
    """The table in a grid, without the title above it or its empty rows."""
    score, top = header.best(grid)
    if not score[0]:
        first = next((row for row in grid if row), None)
        found = f"It begins {quote(', '.join(str(cell) for cell in first))}." if first else "It is empty."
        raise ArmorError(
            f"{place} has no column {quote(header.key)}. {found} "
            f"Rename your heading to that, or in Python pass columns={{'your heading': {header.key!r}}}."
        )
    headings = ["" if is_blank(cell) else str(cell).strip() for cell in grid[top]]
    width = max(map(len, grid[top:]))
    rows = [(n, [*row, *[None] * (width - len(row))]) for n, row in enumerate(grid[top + 1 :], top + 2) if row]
    return Sheet(place, headings + [""] * (width - len(headings)), rows)


def read(source: Source, header: Header, name: str) -> Sheet:
    """The table called `name` from a DataFrame, a CSV file or a workbook."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, header, f"The {name} DataFrame")
    path = as_path(source)
    if not is_workbook(path):
        return replace(from_grid(_text_grid(path, header), header, path.name), separated=True)
    grids = workbook(path)
    title = sheet_for(grids, header, name, path.name)
    return from_grid(grids[title], header, f"{path.name}, sheet {quote(title)}")


def sheet_for(grids: dict[str, Grid], header: Header, name: str, place: str) -> str:
    """The title of the sheet called `name`, or else of the one with most of the wanted columns."""
    named = [title for title in grids if title.strip().lower().replace(" ", "_") == name]
    scores = {} if named else {title: header.best(grid)[0][0] for title, grid in grids.items()}
    fitting = (
        named or [title for title, score in scores.items() if score == max(scores.values()) > 0] or list(grids)[:1]
    )
    if len(fitting) != 1:
        raise ArmorError(f"{place} has several sheets that could be meant: {fitting}. Name one of them {name!r}.")
    return fitting[0]


def _from_frame(frame: pd.DataFrame, header: Header, place: str) -> Sheet:
    labels = list(frame.index)
    if not header.score(list(frame.columns))[0] and (frame.index.name or not isinstance(frame.index, pd.RangeIndex)):
        frame = frame.reset_index(names=str(frame.index.name or header.key), allow_duplicates=True)
    values = frame.astype(object).itertuples(index=False, name=None)
    sheet = from_grid(_bounded([[str(column) for column in frame.columns], *values], place), header, place)
    return Sheet(place, sheet.headings, [(labels[number - 2], row) for number, row in sheet.rows])
