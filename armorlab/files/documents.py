"""A spreadsheet of either kind, and finding a table in it."""

import re
from dataclasses import replace
from pathlib import PurePath

import pandas as pd

from armorlab.core import sheets
from armorlab.core.errors import ArmorError
from armorlab.core.headings import Header
from armorlab.core.names import Names, listed, quote
from armorlab.core.sheets import Sheet
from armorlab.files import csv_file, disk
from armorlab.files.edits import Document


def is_workbook(name: str | PurePath) -> bool:
    """Whether a name is that of an XLSX workbook. Other spreadsheet formats are refused."""
    path = PurePath(name)
    if path.suffix.lower() in (".xls", ".xlsm", ".ods", ".numbers"):
        raise ArmorError(f"Cannot read {path.suffix} files. Save {path.name} as .xlsx or .csv.")
    return path.suffix.lower() == ".xlsx"


def workbook(name: str, data: bytes) -> Document:
    """A workbook from its bytes."""
    from armorlab.files.xlsx_file import XlsxFile  # openpyxl is slow to load, and text files do without it

    return XlsxFile(name, data)


def parse(name: str, data: bytes, header: Header, encoding: str | None = None) -> Document:
    """A file from its name and its bytes."""
    return workbook(name, data) if is_workbook(name) else csv_file.CsvFile(name, data, header, encoding)


def new_title(title: object) -> str:
    """The title, if a spreadsheet allows it for a sheet."""
    if not isinstance(title, str) or not re.fullmatch(r"(?!')[^][:*?/\\\x00-\x1f]{1,31}(?<!')", title):
        raise ArmorError(f"A sheet cannot be called {quote(title)}. Keep to 31 letters, digits and spaces.")
    return title


def blank(name: str, header: Header, title: str, encoding: str | None = None) -> Document:
    """A new file in the format that its name gives. A workbook has one empty sheet."""
    if PurePath(name).suffix.lower() == ".csv":
        return csv_file.blank(name, header, encoding)
    if PurePath(name).suffix.lower() != ".xlsx":
        raise ArmorError(f"Cannot tell the format of {name}. End the name with .csv or .xlsx.")
    from armorlab.files import xlsx_file

    return xlsx_file.blank(name, title)


def to_save_in(name: str, data: bytes | None, header: Header, title: str, encoding: str | None = None) -> Document:
    """The file that a save starts from: the one that is there, or a new one."""
    return parse(name, data, header, encoding) if data else blank(name, header, title)


def table(document: Document, title: str, header: Header) -> Sheet:
    """The table on one sheet."""
    found = sheets.from_grid(document.grids[title], header, document.place(title), document.merges(title))
    return replace(found, separated=isinstance(document, csv_file.CsvFile))


def fitting_titles(document: Document, header: Header) -> list[str]:
    """The sheets that have the most of the wanted columns."""
    scores = {title: sheets.likeliest_header(grid, header)[0][0] for title, grid in document.grids.items()}
    return [title for title, score in scores.items() if score == max(scores.values()) > 0]


def title_for(document: Document, header: Header, name: str, asked: str | None = None) -> str:
    """The sheet that was `asked` for, or the one called `name`, or else the one with most of the wanted columns."""
    titles = Names(document.grids)
    if asked is not None and is_workbook(document.name):
        return titles.find(asked, "sheet", document.name)
    fitting = [named] if (named := titles.get(name)) else fitting_titles(document, header) or list(document.grids)[:1]
    if len(fitting) != 1:
        raise ArmorError(
            f"{document.name} has several sheets that could be meant: {listed(map(quote, fitting))}. "
            f"Name one of them {name!r}."
        )
    return fitting[0]


def opened(source: object, header: Header, encoding: str | None = None) -> Document:
    """The file at a path, or a document as it is."""
    if isinstance(source, Document):
        return source
    path = disk.as_path(source)
    return parse(path.name, disk.read(path), header, encoding)


def _refuse_a_saved_copy(document: Document, header: Header, title: str) -> None:
    """Rules saved into their author's own workbook leave the table there twice, and either may be the one edited."""
    if not Names(document.grids).get("settings"):
        return
    scores = {each: sheets.likeliest_header(grid, header)[0][0] for each, grid in document.grids.items()}
    if rivals := [each for each, score in scores.items() if each != title and score > max(1, scores[title] / 2)]:
        raise ArmorError(
            f"{document.name} has that table both on {quote(title)}, which rules.save wrote, and on "
            f"{listed(map(quote, rivals))}. Say which to read, like sheet={rivals[0]!r}."
        )


def read_table(
    source: object, header: Header, name: str, encoding: str | None = None, sheet: str | None = None
) -> Sheet:
    """The table called `name` from a DataFrame, a CSV file or a workbook."""
    if isinstance(source, pd.DataFrame):
        return sheets.from_frame(source, header, f"The {name} DataFrame")
    document = opened(source, header, encoding)
    title = title_for(document, header, name, sheet)
    if sheet is None and Names([name]).get(title):
        _refuse_a_saved_copy(document, header, title)
    return table(document, title, header)
