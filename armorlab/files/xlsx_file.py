"""An XLSX workbook, read with openpyxl and edited cell by cell."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from armorlab.core import sheets
from armorlab.core.errors import ArmorError
from armorlab.core.names import quote
from armorlab.core.numerals import LocalText
from armorlab.files.edits import Document, Edit, Uncomputed
from armorlab.files.xlsx_package import Package

MOST_UNPACKED = 100_000_000
MOST_BYTES_REMEMBERED = 200_000
_MERGE = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")


class XlsxFile(Document):
    """A workbook."""

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):  # openpyxl warns of parts that it would not save
                yield
        except ArmorError:
            raise
        except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
            raise ArmorError(
                f"{self.name} is not a readable .xlsx workbook. Save it again as .xlsx or .csv."
            ) from error

    def check_size(self) -> None:
        """Refuse a workbook that is, or unpacks to, more than armorlab reads."""
        super().check_size()
        with self._reading():
            unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(self.data)).infolist())
        if unpacked > MOST_UNPACKED:
            raise ArmorError(f"{self.name} unpacks to more than the limit of {MOST_UNPACKED // 10**6} MB.")

    @cached_property
    def _package(self) -> Package:
        self.check_size()
        with self._reading():
            return Package(self.name, self.data)

    @cached_property
    def grids(self) -> Mapping[str, sheets.Grid]:
        """Every sheet by its title. A formula gives its saved result, or its own text if it has none."""
        is_small = len(self.data) <= MOST_BYTES_REMEMBERED
        return _remembered_grids(self.name, self.data) if is_small else self._read_grids()

    def _read_grids(self) -> Mapping[str, sheets.Grid]:
        self.check_size()
        with self._reading():
            typed = openpyxl.load_workbook(io.BytesIO(self.data), read_only=True)
            results = typed
            if self._package.has_formulas:
                results = openpyxl.load_workbook(io.BytesIO(self.data), read_only=True, data_only=True)
            return {
                sheet.title: sheets.bounded(_values(sheet, results[sheet.title]), self.name)
                for sheet in typed.worksheets
            }

    def place(self, title: str) -> str:
        """A sheet, to begin a message."""
        return f"{self.name}, sheet {quote(title)}"

    def merges(self, title: str) -> sheets.Merges:
        """A sheet's merged cells."""
        blocks: list[Any] = [range_boundaries(ref.decode()) for ref in _MERGE.findall(self._package.sheet_bytes(title))]
        return {(top, left - 1): bottom for left, top, _, bottom in blocks}

    def can_move(self, title: str, rows: Iterable[int]) -> bool:
        """Whether these rows could change places with nothing else in the workbook going wrong."""
        return title not in self.grids or self._package.can_move(title, set(rows))

    def edited(self, edits: Mapping[str, Edit]) -> "XlsxFile":
        """The workbook after edits to some sheets, which are added if they are new."""
        with self._reading():
            package = Package(self.name, self.data)
            for title, edit in edits.items():
                package.edit(title, edit, self.grids.get(title, []))
            stale = package.forget_stale_results()
            after = XlsxFile(self.name, package.to_bytes())
        after.stale = stale
        return after


@lru_cache(maxsize=4)
def _remembered_grids(name: str, data: bytes) -> Mapping[str, sheets.Grid]:
    """One change of rules reads the same small workbook several times."""
    return XlsxFile(name, data)._read_grids()


def _values(typed: Any, results: Any) -> Iterator[list[Any]]:
    """Rows of `typed`; `results` is read only as far as the last row that has a formula."""
    typed.reset_dimensions()
    results.reset_dimensions()
    saved = enumerate(results.iter_rows())
    for number, row in enumerate(typed.iter_rows()):
        if any(cell.data_type == "f" for cell in row):
            computed = next(cells for at, cells in saved if at == number)
            yield [_result(cell, result) for cell, result in zip(row, computed, strict=True)]
        else:
            yield [_local(cell.value) for cell in row]


def _result(cell: Any, result: Any) -> Any:
    if cell.data_type == "f" and result.value is None and result.data_type == "n":
        return Uncomputed(getattr(cell.value, "text", cell.value))
    return _local(result.value)


def _local(value: Any) -> Any:
    """A number that a workbook holds as text was typed in some other country's way, or it would not be text."""
    return LocalText(value) if isinstance(value, str) else value


def blank(name: str, title: str) -> XlsxFile:
    """A workbook of one empty sheet."""
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.worksheets[0].title = title
    book.save(data)
    return XlsxFile(name, data.getvalue())
