"""The parts inside an XLSX file.

A save edits the XML of the cells that change and copies every other part as it is. Loading and saving with openpyxl
would drop each formula's saved result, and the charts, pictures and other things that it does not model.
"""

import copy
import io
import posixpath
import re
import zipfile
from itertools import count
from typing import Any

from lxml import etree

from armorlab.core import sheets
from armorlab.core.errors import ArmorError
from armorlab.files import formulas
from armorlab.files.edits import Edit
from armorlab.files.xlsx_sheet import MAIN, Styles, Worksheet

_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_SHEET_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"
_EMPTY_SHEET = f'<worksheet xmlns="{MAIN[1:-1]}"><sheetData/></worksheet>'.encode()
_TYPES = "[Content_Types].xml"
_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")


class Package:
    """A workbook's parts, each parsed when it is first needed."""

    def __init__(self, name: str, data: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            self._parts = {part: packed.read(part) for part in packed.namelist()}
        self._name = name
        self._trees: dict[str, Any] = {}
        self._changed: set[str] = set()
        self._sheets: dict[str, Worksheet] = {}
        (self._book,) = self._related("", "officeDocument").values()
        worksheets = self._related(self._book, "worksheet")
        self._paths = {
            sheet.get("name"): worksheets[sheet.get(f"{{{_RELATION}}}id")]
            for sheet in self._tree(self._book).iter(f"{MAIN}sheet")
            if sheet.get(f"{{{_RELATION}}}id") in worksheets
        }

    def _tree(self, part: str, to_change: bool = False) -> Any:
        if part not in self._trees:
            self._trees[part] = etree.fromstring(self._parts[part], etree.XMLParser(resolve_entities=False))
        if to_change:
            self._changed.add(part)
        return self._trees[part]

    def _related(self, part: str, kind: str) -> dict[str, str]:
        """By id, the parts of one kind that a part refers to."""
        if _relations(part) not in self._parts:
            return {}
        return {
            link.get("Id"): posixpath.normpath(posixpath.join(posixpath.dirname(part), link.get("Target"))).lstrip("/")
            for link in self._tree(_relations(part))
            if link.get("Type", "").endswith(f"/{kind}")
        }

    def sheet_bytes(self, title: str) -> bytes:
        """A sheet's XML, as the file has it."""
        return self._parts[self._paths[title]]

    @property
    def has_formulas(self) -> bool:
        """Whether any cell holds a formula."""
        return any(_FORMULA.search(self.sheet_bytes(title)) for title in self._paths)

    def _sheet(self, title: str) -> Worksheet:
        if title not in self._sheets:
            self._sheets[title] = Worksheet(self._tree(self._paths[title]))
        return self._sheets[title]

    def _formulas(self) -> list[formulas.Formula]:
        names = {each.get("name").casefold(): each.text for each in self._tree(self._book).iter(f"{MAIN}definedName")}
        return [
            formulas.Formula(title, row, column, formulas.areas(text, title, names))
            for title in self._paths
            if _FORMULA.search(self.sheet_bytes(title))
            for (row, column), text in self._sheet(title).formula_texts().items()
        ]

    def can_move(self, title: str, rows: set[int]) -> bool:
        """Whether no formula, merge, link or comment is on these rows or points at them."""
        if self._sheet(title).has_anchors or self._related(self._paths[title], "comments"):
            return False
        top, bottom = min(rows), max(rows)
        return not any(
            (formula.sheet == title and formula.row in rows)
            or any(area.spans_rows(title, top, bottom) for area in formula.areas)
            for formula in self._formulas()
        )

    def edit(self, title: str, edit: Edit, grid: sheets.Grid) -> None:
        """Change one sheet, whose cells now read as `grid`."""
        if title not in self._paths:
            self._add_sheet(title)
        self._refuse_table_headings(title, edit)
        properties = self._tree(self._book).find(f"{MAIN}workbookPr")
        mac_dates = properties is not None and properties.get("date1904") in ("1", "true")
        (styles,) = self._related(self._book, "styles").values()
        self._sheet(title).edit(edit, grid, Styles(lambda: self._tree(styles, to_change=True), mac_dates))
        self._changed.add(self._paths[title])

    def _refuse_table_headings(self, title: str, edit: Edit) -> None:
        """Excel keeps a copy of a formatted table's headings, and calls the file damaged if they differ."""
        for part in self._related(self._paths[title], "table").values():
            area = formulas.area(self._tree(part).get("ref"), title)
            if any(row == area.top and area.holds(row, column) for row, column in edit.cells):
                raise ArmorError(
                    f"In {self._name}, that heading is part of a formatted table. Change it in your spreadsheet."
                )

    def _add_sheet(self, title: str) -> None:
        links, listing = self._tree(_relations(self._book), True), self._tree(self._book, True).find(f"{MAIN}sheets")
        folder = posixpath.dirname(self._book)
        file = next(f for n in count(1) if posixpath.join(folder, f := f"worksheets/sheet{n}.xml") not in self._parts)
        link = next(f"rId{n}" for n in count(1) if all(each.get("Id") != f"rId{n}" for each in links))
        number = 1 + max(int(sheet.get("sheetId")) for sheet in listing)
        self._paths[title] = part = posixpath.join(folder, file)
        self._parts[part] = _EMPTY_SHEET
        types = self._tree(_TYPES, to_change=True)
        _add(types, "Override", {"PartName": f"/{part}", "ContentType": _SHEET_TYPE})
        _add(links, "Relationship", {"Id": link, "Type": f"{_RELATION}/worksheet", "Target": file})
        _add(listing, "sheet", {"name": title, "sheetId": str(number), f"{{{_RELATION}}}id": link})

    def forget_stale_results(self) -> dict[str, set[tuple[int, int]]]:
        """Drop the saved result of each formula that the edits bear on, so that a spreadsheet works it out anew."""
        changed = {title: sheet.changed for title, sheet in self._sheets.items()}
        stale = formulas.affected(self._formulas(), changed)
        for title, cells in stale.items():
            self._sheet(title).forget_results(cells)
            self._changed.add(self._paths[title])
        if stale and (calculation := self._tree(self._book, to_change=True).find(f"{MAIN}calcPr")) is not None:
            calculation.set("fullCalcOnLoad", "1")
        if any(sheet.lost_a_formula for sheet in self._sheets.values()):
            self._drop_calculation_order()
        return stale

    def _drop_calculation_order(self) -> None:
        """Excel's list of formulas must not name a cell that has none. It makes a new list when there is no old one."""
        for link, part in self._related(self._book, "calcChain").items():
            self._parts.pop(part, None)
            for listing, attribute, value in ((_relations(self._book), "Id", link), (_TYPES, "PartName", f"/{part}")):
                tree = self._tree(listing, to_change=True)
                tree[:] = [copy.copy(each) for each in tree if each.get(attribute) != value]

    def to_bytes(self) -> bytes:
        """The whole file."""
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as packed:
            for part, content in self._parts.items():
                if part in self._changed:
                    content = etree.tostring(self._trees[part], xml_declaration=True, encoding="UTF-8", standalone=True)
                packed.writestr(zipfile.ZipInfo(part), content, zipfile.ZIP_DEFLATED)
        return data.getvalue()


def _relations(part: str) -> str:
    folder, file = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{file}.rels")


def _add(parent: Any, tag: str, attributes: dict[str, str]) -> None:
    etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, tag), attributes)
