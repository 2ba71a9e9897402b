"""The fewest changes that make a table on a sheet hold new rows. Every save of every kind of table comes here."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

from armorlab.core.errors import ArmorError
from armorlab.core.sheets import Sheet
from armorlab.files import own_columns
from armorlab.files.edits import Document, Edit, Uncomputed, plain

Rows = Sequence[Sequence[Any]]


def _meaning(cell: Any) -> Hashable:
    """What a cell says, however it is spelt: `1,5` in a text file says what the number 1.5 does."""
    value = plain(cell)
    if isinstance(value, str):
        found = own_columns.parsed(value)
        value = value.strip() if found is None else found
    return str(value) if isinstance(value, bool) else value


def same(cell: Any, value: Any) -> bool:
    """Whether a cell already holds a value. A formula with no saved result might, and is left alone."""
    if isinstance(cell, Uncomputed):
        return True
    if isinstance(value, str) and isinstance(cell, str):
        return cell.strip() == value.strip()
    if isinstance(value, float) and type(cell) is int:
        return float(cell) == value  # pandas makes a float of a long whole number that shares a column with floats
    return _meaning(cell) == _meaning(value)


def homes(old: Rows, new: Rows, key: int, hints: Sequence[Any], renames: bool) -> list[int | None]:
    """For each new row, which old row it is, if any.

    Rows are known by their `key` column. Among rows of one key, those that are unchanged pair off first, and a row's
    hint, its label in a DataFrame's index, says where it probably stood. With `renames`, a row that kept its place and
    some other value is the same row under a new key.
    """
    found: list[int | None] = [None] * len(new)
    free = dict.fromkeys(range(len(old)))

    def pair(identity: Callable[[Sequence[Any], Any], Hashable]) -> None:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for i in free if None in found else ():
            waiting[identity(old[i], i)].append(i)
        for j, row in enumerate(new) if waiting else ():
            if found[j] is None and (queue := waiting.get(identity(row, hints[j]))):
                found[j] = home = queue.popleft()
                del free[home]

    def name(row: Sequence[Any]) -> Hashable:
        return _meaning(row[key])

    if len({*map(name, old)}) < len(old) or len({*map(name, new)}) < len(new):
        pair(lambda row, place: (place, *map(_meaning, row)))
        pair(lambda row, _: tuple(map(_meaning, row)))
        pair(lambda row, place: (place, name(row)))
    pair(lambda row, _: name(row))
    for j, row in enumerate(new) if renames else ():
        if found[j] is None and type(place := hints[j]) is int and place in free:
            kept = (plain(cell) is not None and same(cell, value) for cell, value in zip(old[place], row, strict=True))
            if any(kept):
                found[j] = place
                del free[place]
    return found


@dataclass
class Update:
    """New rows for the table on a sheet.

    Each of `headings` is at a column of the sheet, or at None if it is new. `old` has the sheet's rows as armorlab
    reads them, under those headings, and `homes` says which of them each of the `new` rows is. Any other column of the
    sheet is left alone, but those in `owned` are emptied along with their row.
    """

    sheet: Sheet
    headings: Sequence[str]
    places: Sequence[int | None]
    old: Rows
    new: Rows
    homes: Sequence[int | None]
    owned: Sequence[int]

    def edit(self) -> Edit:
        """The cells that differ, the rows to add and the rows to drop."""
        edit, columns, width = Edit(), [], len(self.sheet.headings)
        for heading, place in zip(self.headings, self.places, strict=True):
            if place is None:
                edit.cells[self.sheet.top, width] = heading
                width += 1
            columns.append(width - 1 if place is None else place)
        for row, home in zip(self.new, self.homes, strict=True):
            if home is None:
                by_column = dict(zip(columns, row, strict=True))
                edit.added.append([by_column.get(column) for column in range(width)])
                continue
            number = self.sheet.rows[home][0]
            for column, place, was, value in zip(columns, self.places, self.old[home], row, strict=True):
                if place is None or not same(was, value):
                    edit.cells[number, column] = value
        for gone in sorted(set(range(len(self.old))) - set(self.homes)):
            number = self.sheet.rows[gone][0]
            edit.dropped.add(number)
            edit.cells.update({(number, column): None for column in self.owned})
        return edit

    def ordered_edit(self, document: Document, title: str, close_gaps: bool = False) -> Edit:
        """The edit, with the rows put in their new order."""
        edit, last = self.edit(), len(document.grids[title])
        added = iter(range(last + 1, last + 1 + len(edit.added)))
        order = [next(added) if home is None else self.sheet.rows[home][0] for home in self.homes]
        moved = order != sorted(order)
        if close_gaps:
            order += sorted(edit.dropped)
        if order != sorted(order) and document.can_move(title, order):
            edit.order = order
        elif moved:
            raise ArmorError(
                f"{self.sheet.place} was not saved: its rows cannot move, because formulas, merged cells, links or "
                "comments are tied to them. Keep the rows in the file's order, with new ones last."
            )
        return edit
