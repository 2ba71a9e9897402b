"""The cells of one worksheet, as XML."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from typing import Any

from lxml import etree
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.formula.translate import Translator
from openpyxl.utils import coordinate_to_tuple, get_column_letter
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

from armorlab.core import sheets
from armorlab.core.errors import ArmorError
from armorlab.core.names import quote
from armorlab.files import formulas
from armorlab.files.edits import FORMULA, Edit, Padded, plain

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
MOST_CHARACTERS = 32_767
MOST_EXACT = 10**15  # a spreadsheet keeps 15 digits
_KEEP_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}
_TIMES = (date, time, timedelta)
# The numbers of the formats that every spreadsheet has built in.
_DATE, _DATE_AND_TIME, _TIME, _DURATION, _TWO_DECIMALS = "14", "22", "21", "46", "2"


class Styles:
    """A workbook's cell styles, to which new ones are only ever added."""

    def __init__(self, tree: Callable[[], Any], mac_dates: bool) -> None:
        self._tree, self.epoch = tree, MAC_EPOCH if mac_dates else WINDOWS_EPOCH
        self._made: dict[tuple[str, ...], str] = {}

    def _added(self, listing: str, like: str, change: Callable[[Any], None]) -> str:
        entries = self._tree().find(f"{MAIN}{listing}")
        entries.append(copy.deepcopy(entries[int(like)]))
        entries.set("count", str(len(entries)))
        change(entries[-1])
        return str(len(entries) - 1)

    def varied(self, style: str, **changes: str) -> str:
        """The number of a style that is like another, but for some attributes."""
        key = (style, *changes, *changes.values())
        if key not in self._made:
            self._made[key] = self._added("cellXfs", style, lambda new: new.attrib.update(changes))
        return self._made[key]

    def bold(self) -> str:
        """The number of a style for headings."""
        font = self._added("fonts", "0", lambda new: new.insert(0, etree.Element(f"{MAIN}b")))
        return self.varied("0", fontId=font, applyFont="1")


class Worksheet:
    """One sheet. Rows are numbered from 1 and columns from 0; `changed` collects the cells that edits touch."""

    def __init__(self, root: Any) -> None:
        self._root, self._data = root, root.find(f"{MAIN}sheetData")
        self._rows: dict[int, Any] = {}
        self.changed: formulas.Cells = set()
        self.lost_a_formula = False
        number = 0
        for row in self._data.iterfind(f"{MAIN}row"):
            number = int(row.get("r", number + 1))
            row.set("r", str(number))
            self._rows[number] = row

    def _cells(self, number: int) -> dict[int, Any]:
        """A row's cells by column. A cell without an address follows the one before, and is given one."""
        cells, column = {}, -1
        for cell in self._rows[number].iterfind(f"{MAIN}c") if number in self._rows else ():
            column = coordinate_to_tuple(cell.get("r"))[1] - 1 if cell.get("r") else column + 1
            cell.set("r", _address(number, column))
            cells[column] = cell
        return cells

    @property
    def has_anchors(self) -> bool:
        """Whether merges or links are tied to places on the sheet."""
        return any(self._root.find(f"{MAIN}{tag}") is not None for tag in ("mergeCells", "hyperlinks"))

    def formula_texts(self) -> dict[tuple[int, int], str]:
        """Each formula by its cell. One that was filled down is stored once, and is worked out here for each cell."""
        found, shared = {}, {}
        for number in (number for number, row in self._rows.items() if row.find(f"*/{MAIN}f") is not None):
            for column, cell in self._cells(number).items():
                if (formula := cell.find(f"{MAIN}f")) is None:
                    continue
                found[number, column] = formula.text or ""
                if formula.get("t") == "shared" and formula.text:
                    shared[formula.get("si")] = Translator("=" + formula.text, cell.get("r"))
                elif formula.get("si") in shared:
                    found[number, column] = shared[formula.get("si")].translate_formula(cell.get("r"))[1:]
        return found

    def forget_results(self, cells: formulas.Cells) -> None:
        """Drop the saved results of these formulas."""
        for number, column in cells:
            cell = self._cells(number)[column]
            cell.attrib.pop("t", None)
            for result in cell.findall(f"{MAIN}v"):
                cell.remove(result)

    def edit(self, edit: Edit, grid: sheets.Grid, styles: Styles) -> None:
        """Carry out an edit on the sheet, whose cells now read as `grid`. Dropped rows leave a gap."""
        if len(grid) + len(edit.added) > sheets.SHEET_ROWS:
            raise ArmorError(f"A sheet holds at most {sheets.SHEET_ROWS:,} rows. Save this as .csv.")
        rows = edit.by_row()
        for number, values in enumerate(edit.added, len(grid) + 1):
            rows[number] = {column: value for column, value in enumerate(values) if plain(value) is not None}
        self._unmerge(rows, grid)
        self._free_formulas(rows)
        for number, cells in rows.items():
            self._set(number, cells, styles, grid[number - 1] if number <= len(grid) else ())
        if not grid and edit.added:
            self._lay_out(edit.added, styles)
        self._reorder(edit.order)
        if list(self._rows) != sorted(self._rows) or edit.order:
            self._data[:] = [self._rows[number] for number in sorted(self._rows)]
        if (size := self._root.find(f"{MAIN}dimension")) is not None and self.changed:
            old = formulas.area(size.get("ref"), "")
            right = max(old.right, *(column for _, column in self.changed))
            size.set("ref", f"A1:{_address(max(self._rows), right)}")

    def _unmerge(self, rows: dict[int, dict[int, Any]], grid: sheets.Grid) -> None:
        """Split each merged block in which a cell changes. The other rows keep the value that they shared."""
        merges = self._root.find(f"{MAIN}mergeCells")
        for merge in list(merges) if merges is not None else ():
            block = formulas.area(merge.get("ref"), "")
            spanned = range(block.top, min(block.bottom, max(rows, default=0) + len(grid)) + 1)
            if not any(block.holds(number, column) for number in spanned for column in rows.get(number, ())):
                continue
            first = grid[block.top - 1] if block.top <= len(grid) else ()
            for number in spanned[1:] if block.left < len(first) else ():
                if number <= len(grid) and grid[number - 1]:
                    rows.setdefault(number, {}).setdefault(block.left, first[block.left])
            merges.remove(merge)
            merges.set("count", str(len(merges)))
        if merges is not None and not len(merges):
            self._root.remove(merges)

    def _free_formulas(self, rows: Mapping[int, Mapping[int, Any]]) -> None:
        """Before a cell is overwritten, give each cell that leans on its formula a formula of its own."""
        for formula in self._data.iterfind(f"*/*/{MAIN}f[@ref]"):
            block = formulas.area(formula.get("ref"), "")
            if formula.get("t") != "shared":
                if any(block.holds(number, column) for number, cells in rows.items() for column in cells):
                    raise ArmorError(f"{formula.get('ref')} is one array formula. Change it in your spreadsheet.")
            elif block.left in rows.get(block.top, ()):
                group = formula.get("si")
                for (number, column), text in self.formula_texts().items():
                    if (each := self._cells(number)[column].find(f"{MAIN}f")).get("si") == group:
                        each.attrib.clear()
                        each.text = text

    def _set(self, number: int, values: Mapping[int, Any], styles: Styles, was: Sequence[Any]) -> None:
        cells = self._cells(number)
        if number not in self._rows:
            self._rows[number] = etree.SubElement(self._data, f"{MAIN}row", r=str(number))
        row = self._rows[number]
        row.attrib.pop("spans", None)
        for column, value in values.items():
            if column not in cells:
                cells[column] = etree.SubElement(row, f"{MAIN}c", r=_address(number, column))
            elif len(cells[column]):
                self.lost_a_formula |= cells[column].find(f"{MAIN}f") is not None
                cells[column][:] = []
                cells[column].attrib.pop("t", None)
            _put(cells[column], plain(value), styles, column < len(was) and isinstance(was[column], _TIMES))
            self.changed.add((number, column))
        if list(cells) != sorted(cells):
            row[:] = [cells[column] for column in sorted(cells)]

    def _reorder(self, order: Sequence[int]) -> None:
        moving = [(self._rows[number], self._cells(number)) for number in order]
        for place, (row, cells) in zip(sorted(order), moving, strict=True):
            self._rows[place] = row
            row.set("r", str(place))
            for column, cell in cells.items():
                cell.set("r", _address(place, column))

    def _lay_out(self, rows: Sequence[Sequence[Any]], styles: Styles) -> None:
        """Make a sheet that was empty easy to read: bold headings that stay in view, over columns wide enough."""
        bold = styles.bold()
        for cell in self._cells(1).values():
            cell.set("s", styles.varied(bold, quotePrefix="1") if cell.get("s") else bold)
        for tag in ("sheetViews", "sheetFormatPr", "cols"):
            etree.strip_elements(self._root, f"{MAIN}{tag}")
        views, widths = etree.Element(f"{MAIN}sheetViews"), etree.Element(f"{MAIN}cols")
        frozen = {"xSplit": "1", "ySplit": "1", "topLeftCell": "B2", "activePane": "bottomRight", "state": "frozen"}
        etree.SubElement(etree.SubElement(views, f"{MAIN}sheetView", workbookViewId="0"), f"{MAIN}pane", frozen)
        for column in range(len(rows[0])):
            longest = max(len(str(row[column])) for row in rows[:1000] if column < len(row))
            place = {"min": str(column + 1), "max": str(column + 1)}
            etree.SubElement(widths, f"{MAIN}col", place, width=str(min(longest + 3, 70)), customWidth="1")
        self._data.addprevious(views)
        self._data.addprevious(widths)


def _address(row: int, column: int) -> str:
    return f"{get_column_letter(column + 1)}{row}"


def _needs_text(value: Any) -> bool:
    """Whether a spreadsheet would change a value if it were stored as a number or a time."""
    if isinstance(value, float):
        return math.isinf(value)
    if isinstance(value, int):
        return abs(value) >= MOST_EXACT
    return getattr(value, "tzinfo", None) is not None


def _time_format(value: Any) -> str:
    if isinstance(value, date):
        return _DATE_AND_TIME if isinstance(value, datetime) and value.time() != time() else _DATE
    return _TIME if isinstance(value, time) else _DURATION


def _put(cell: Any, value: Any, styles: Styles, held_a_time: bool) -> None:
    """Fill an empty cell, which keeps its style."""
    if value is None:
        return
    if isinstance(value, str) or _needs_text(value):
        text = str(value)
        if len(text) > MOST_CHARACTERS or ILLEGAL_CHARACTERS_RE.search(text):
            raise ArmorError(
                f"A workbook cannot hold {quote(text)}: it has a control character or over {MOST_CHARACTERS:,} letters."
            )
        cell.set("t", "inlineStr")
        spaces = _KEEP_SPACES if text != text.strip() or "\n" in text else {}
        etree.SubElement(etree.SubElement(cell, f"{MAIN}is"), f"{MAIN}t", spaces).text = text
        if FORMULA.match(text):  # so that it stays text when its owner edits it
            cell.set("s", styles.varied(cell.get("s", "0"), quotePrefix="1"))
        return
    shown_as = _TWO_DECIMALS if isinstance(value, Padded) and value.text[-3] == "." else None
    if isinstance(value, _TIMES):
        shown_as = None if held_a_time else _time_format(value)
        value = to_excel(value, styles.epoch)
    if shown_as:
        cell.set("s", styles.varied(cell.get("s", "0"), numFmtId=shown_as, applyNumberFormat="1"))
    if isinstance(value, bool):
        cell.set("t", "b")
    etree.SubElement(cell, f"{MAIN}v").text = repr(value + 0)  # adding 0 makes a plain int or float of it
