"""What a text file and a workbook have in common: sheets of cells, and edits that both can carry out."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta
from typing import Any

import numpy as np

from armorlab.core.fields import is_blank
from armorlab.core.sheets import Grid, Merges
from armorlab.files import disk

FORMULA = re.compile(r"'*\s*[=+\-@]")
"""How text begins if a spreadsheet would run it."""


class Uncomputed(str):
    """A formula that has no saved result, and so reads as its own text."""


class Padded(float):
    """A number that was typed with zeros at its end, such as 1.10, and is written that way again."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass
class Edit:
    """Changes to one sheet. Rows are numbered from 1 and columns from 0.

    `cells` gives new values by row and column, where None empties a cell. `added` rows go under the last filled row.
    `dropped` rows are gone: a text file closes the gap. The rows in `order` share out their own places in that order.
    """

    cells: dict[tuple[int, int], Any] = field(default_factory=dict)
    added: list[Sequence[Any]] = field(default_factory=list)
    dropped: set[int] = field(default_factory=set)
    order: list[int] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.cells or self.added or self.dropped or self.order)

    def by_row(self) -> dict[int, dict[int, Any]]:
        """The changed cells, by row and then column."""
        rows: dict[int, dict[int, Any]] = {}
        for (row, column), value in self.cells.items():
            rows.setdefault(row, {})[column] = value
        return rows


class Document(ABC):
    """A spreadsheet file, which never changes: an edit gives another.

    `stale` says by sheet which formulas lost their saved results in the edit that made this one.
    """

    encoding: str | None = None

    def __init__(self, name: str, data: bytes) -> None:
        self.name, self.data = name, data
        self.stale: Mapping[str, set[tuple[int, int]]] = {}

    @property
    @abstractmethod
    def grids(self) -> Mapping[str, Grid]:
        """Every sheet's cells, by its title."""

    @abstractmethod
    def edited(self, edits: Mapping[str, Edit]) -> Document:
        """The file after edits to some sheets."""

    def place(self, title: str) -> str:
        """A sheet, to begin a message."""
        return self.name

    def merges(self, title: str) -> Merges:
        """A sheet's merged cells."""
        return {}

    def can_move(self, title: str, rows: Iterable[int]) -> bool:
        """Whether these rows could change places with nothing else in the file going wrong."""
        return True

    def check_size(self) -> None:
        """Refuse a file that is larger than armorlab reads."""
        disk.check_size(self.name, len(self.data))


def plain(value: Any) -> Any:
    """A value as a cell can hold it: nothing, a number, true or false, a time or text."""
    if isinstance(value, np.generic):
        value = value.item()
    if is_blank(value):
        return None
    return value if isinstance(value, str | int | float | date | time | timedelta) else str(value)
