"""Which formulas of a workbook depend on which cells. armorlab never works a formula out."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from openpyxl.formula import Tokenizer
from openpyxl.formula.tokenizer import Token, TokenizerError
from openpyxl.utils import range_boundaries

Cells = set[tuple[int, int]]
LAST = 2**20
_REFERENCE = re.compile(r"(?:(?:'((?:[^']|'')+)'|([^'!:\[]+))!)?([$A-Za-z]{0,5}\$?\d*(?::[$A-Za-z]{0,5}\$?\d*)?)")
_CELL_OR_RANGE = re.compile(r"[A-Za-z]{1,3}\d+|.+:.+")
_ROAMING = ("INDIRECT(", "OFFSET(")


class Area(NamedTuple):
    """A block of cells on one sheet, or on any if `sheet` is None. Rows are numbered from 1 and columns from 0."""

    sheet: str | None
    top: int = 1
    bottom: int = LAST
    left: int = 0
    right: int = LAST

    def is_on(self, title: str) -> bool:
        """Whether the block is on this sheet."""
        return self.sheet in (None, title.casefold())

    def holds(self, row: int, column: int) -> bool:
        """Whether a cell of its sheet is in the block."""
        return self.top <= row <= self.bottom and self.left <= column <= self.right

    def spans_rows(self, title: str, top: int, bottom: int) -> bool:
        """Whether the block lies on any of these rows of a sheet."""
        return self.is_on(title) and self.top <= bottom and top <= self.bottom

    def meets(self, title: str, cells: Cells) -> bool:
        """Whether any of these cells of a sheet is in the block."""
        if not self.is_on(title):
            return False
        if (self.top, self.left) == (self.bottom, self.right):
            return (self.top, self.left) in cells
        return any(self.holds(*cell) for cell in cells)


ANYWHERE = Area(None)


class Formula(NamedTuple):
    """Where a formula is, and what it reads."""

    sheet: str
    row: int
    column: int
    areas: Sequence[Area]


def area(reference: str, sheet: str) -> Area:
    """The block that text such as `B2:C9` or `B:B` names."""
    left, top, right, bottom = range_boundaries(reference)
    return Area(sheet.casefold(), top or 1, bottom or LAST, (left or 1) - 1, (right or LAST) - 1)


def areas(formula: str, sheet: str, names: Mapping[str, str]) -> list[Area]:
    """The blocks that a formula reads. `names` are the workbook's named ranges. What is unclear may be anywhere."""
    try:
        tokens = Tokenizer("=" + formula).items
    except TokenizerError:
        return [ANYWHERE]
    found = [ANYWHERE for token in tokens if token.type == Token.FUNC and token.value.upper().endswith(_ROAMING)]
    for text in (token.value for token in tokens if token.subtype == Token.RANGE):
        reference = _REFERENCE.fullmatch(text)
        if text.casefold() in names:
            found += areas(names[text.casefold()] or "", sheet, {})
        elif reference and _CELL_OR_RANGE.fullmatch(cells := reference[3].replace("$", "")):
            found.append(area(cells, (reference[1] or reference[2] or sheet).replace("''", "'")))
        else:
            found.append(ANYWHERE)
    return found


def affected(formulas: Iterable[Formula], changed: Mapping[str, Cells]) -> dict[str, Cells]:
    """By sheet, the formulas that read a changed cell, or read such a formula."""
    found: dict[str, Cells] = {}
    moved = {title: set(cells) for title, cells in changed.items()}
    waiting, before = list(formulas), None
    while len(waiting) != before:
        before, unmoved = len(waiting), []
        for formula in waiting:
            if any(block.meets(title, cells) for block in formula.areas for title, cells in moved.items()):
                for record in (found, moved):
                    record.setdefault(formula.sheet, set()).add((formula.row, formula.column))
            else:
                unmoved.append(formula)
        waiting = unmoved
    return found
