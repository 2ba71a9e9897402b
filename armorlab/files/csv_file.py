"""A CSV file, read as people save it and edited cell by cell."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Mapping
from datetime import datetime, time
from functools import cached_property
from typing import Any

from armorlab.core import sheets
from armorlab.core.errors import ArmorError
from armorlab.core.headings import Header
from armorlab.core.names import quote
from armorlab.core.numerals import LocalText
from armorlab.files.edits import FORMULA, Document, Edit, plain

WINDOWS_ENCODINGS = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp932": "Japanese",
}
SEPARATORS = ",;\t|"
_HARMLESS = re.compile(r"\s*[-+]?[\d.,]*\s*")  # a signed number, or a dash, is no formula


def guess_encoding(data: bytes) -> str:
    """The likeliest encoding. Only the cells with accents are shown to chardet: our English words would mislead it."""
    import chardet

    accented = b"".join(cell + b" " for cell in re.split(rb"[,;\r\n]", data) if not cell.isascii())
    candidates = ["utf-8", "utf-8-sig", "utf-16", *WINDOWS_ENCODINGS]
    return chardet.detect(accented, include_encodings=candidates, max_bytes=len(accented) + 1)["encoding"] or "utf-8"


class CsvFile(Document):
    """One table as text. `header` is how its separator is told from the punctuation in its cells."""

    def __init__(self, name: str, data: bytes, header: Header, encoding: str | None = None) -> None:
        super().__init__(name, data)
        self._header = header
        try:
            self.encoding: str = codecs.lookup(encoding or guess_encoding(data)).name
            self._text = data.decode(self.encoding).removeprefix("\ufeff")
        except (LookupError, TypeError):
            raise ArmorError(f"No encoding {quote(encoding)}. Give one such as 'utf-8' or 'cp1250'.") from None
        except UnicodeError:
            raise ArmorError(
                f"{name} is not text in {self.encoding}. Save it as CSV in UTF-8 or as .xlsx, or pass its encoding=."
            ) from None

    @cached_property
    def separator(self) -> str:
        """The separator under which the header is clearest."""

        def clarity(separator: str) -> tuple[int, int]:
            return sheets.likeliest_header(_reader(self._text, separator, strict=False), self._header)[0]

        return max(SEPARATORS, key=clarity)

    @cached_property
    def _parsed(self) -> tuple[sheets.Grid, list[int]]:
        """The cells, and for each row the number of lines up to its end."""
        ends: list[int] = []

        def rows() -> Iterable[list[str]]:
            text, kind = self._text, str if self.separator == "," else LocalText
            if '" ' in text and '"" ' not in text:  # Python's reader refuses spaces after a closing quote
                text = re.sub(rf'" +(?=[{self.separator}\r\n]|\Z)', '"', text)
            reader = _reader(text, self.separator, strict=True)
            for row in reader:
                ends.append(reader.line_num)
                yield [kind(cell[1:] if cell[:1] == "'" and FORMULA.match(cell) else cell) for cell in row]

        try:
            return sheets.bounded(rows(), self.name), ends
        except csv.Error as error:
            raise ArmorError(
                f"{self.name} is not a readable CSV file ({error}). Look for a stray quotation mark."
            ) from None

    @property
    def grids(self) -> Mapping[str, sheets.Grid]:
        """The cells, as the one sheet, which has no title."""
        return {"": self._parsed[0]}

    def edited(self, edits: Mapping[str, Edit]) -> "CsvFile":
        """The file after an edit. Every other cell keeps its very characters."""
        (edit,) = edits.values()
        grid, ends = self._parsed
        lines = list(io.StringIO(self._text, newline=""))
        rows = ["".join(lines[start:end]) for start, end in zip([0, *ends], ends, strict=False)]
        newline = next((line[len(line.rstrip("\r\n")) :] for line in lines if line[-1] in "\r\n"), "\r\n")
        unfinished = bool(rows) and rows[-1][-1] not in "\r\n"
        if unfinished:
            rows[-1] += newline
        for number, cells in edit.by_row().items():
            rows[number - 1] = self._with_cells(rows[number - 1], cells)
        rows[len(grid) : len(grid)] = [self.separator.join(map(self._written, row)) + newline for row in edit.added]
        for number in edit.dropped:
            rows[number - 1] = ""
        for place, row in zip(sorted(edit.order), [rows[number - 1] for number in edit.order], strict=True):
            rows[place - 1] = row
        text = "".join(rows).removesuffix(newline if unfinished else "")
        return CsvFile(self.name, self._encoded(text), self._header, self.encoding)

    def _with_cells(self, row: str, changed: Mapping[int, Any]) -> str:
        text, separator = row.rstrip("\r\n"), re.escape(self.separator)
        cells = re.findall(rf'((?: *"(?:[^"]|"")*")?[^{separator}]*){separator}', text + self.separator)
        cells += [""] * (max(changed) + 1 - len(cells))
        for column, value in changed.items():
            cells[column] = self._written(value)
        return self.separator.join(cells) + row[len(text) :]

    @cached_property
    def _decimal_mark(self) -> str:
        has_points = re.search(r"(?m)(^|;)\s*-?\d+\.\d\d?\s*(;|$)", self._text)
        return "," if self.separator == ";" and not has_points else "."

    def _written(self, value: Any) -> str:
        """A value as a cell. An apostrophe goes before text that a spreadsheet would run as a formula."""
        value = plain(value)
        text = "" if value is None else str(value)
        if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
            text = str(value.date())
        elif isinstance(value, float):
            if self.separator != "," and re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text):
                text += "0"  # or it could be read as thousands
            text = text.replace(".", self._decimal_mark)
        elif isinstance(value, str) and FORMULA.match(text) and not _HARMLESS.fullmatch(text):
            text = "'" + text
        if self.separator in text or '"' in text or "\n" in text or "\r" in text:
            return '"' + text.replace('"', '""') + '"'
        return text

    def _encoded(self, text: str) -> bytes:
        """Text in the file's own encoding, after its own byte-order mark."""
        marks = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
        unmarked = b"", self.encoding.removesuffix("-sig")
        mark, encoding = next((pair for pair in marks.items() if self.data.startswith(pair[0])), unmarked)
        remedy = "Save it as CSV in UTF-8, or as .xlsx, and try again."
        if mark + self._text.encode(encoding, "replace") != self.data:
            raise ArmorError(f"{self.name} cannot be saved in {encoding} without changing other cells. {remedy}")
        try:
            return mark + text.encode(encoding)
        except UnicodeEncodeError as error:
            lacking = error.object[error.start : error.end]
            raise ArmorError(f"{self.name} is in {encoding}, which has no {quote(lacking)}. {remedy}") from None


def _reader(text: str, separator: str, strict: bool) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)


def blank(name: str, header: Header, encoding: str | None = None) -> CsvFile:
    """An empty file. Unless an encoding is given, it has the mark by which spreadsheets know UTF-8."""
    if encoding:
        checked = CsvFile(name, b"", header, encoding).encoding
        return CsvFile(name, "".encode(checked), header, checked)
    return CsvFile(name, codecs.BOM_UTF8, header, "utf-8-sig")
