"""A designer's table of pieces, and its rows as the designer's functions see them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import icepool
import numpy as np
import pandas as pd

from armorlab.core import body, dice, headings, merging, tables
from armorlab.core.errors import ArmorError, refuse_all
from armorlab.core.fields import Array, Field, is_blank
from armorlab.core.headings import Columns, Header
from armorlab.core.names import Names, quote, squash
from armorlab.core.numerals import UNITS, is_dash, number
from armorlab.core.ruleset import Ruleset
from armorlab.core.sheets import Sheet
from armorlab.core.tables import Rows, Table
from armorlab.files import documents

LARGEST = 1_000_000
MAGIC_PER_PLUS = "Bonus that equals a +1 elsewhere when converting"
_UNDERSTOOD = (
    tables.PIECE,
    Field("slot", "text", tidy=str.lower),
    Field("weight", "amount", unit="lb"),
    Field("price", "amount", unit="gp", optional=True),
    Field("material", "text", optional=True),
    Field("coverage", "text", optional=True, tidy=body.tidy_coverage),
    Field("max_magic", "whole", high=1000, optional=True),
    Field("shield_size", "whole", low=1, high=100, optional=True),
)
_ORIGIN = Field("origin", "choice", choices=tables.ORIGINS, optional=True)
_RESERVED = Names(["magic", "covers", "remove"])
_YES_OR_NO = ("yes", "no", "true", "false", "y", "n")
_WITH_UNIT = re.compile(r"(?P<name>.+?)\s*(?:[(\[]|\sin\s|\s(?=kgs?$))\s*(?P<unit>[^()\[\]]+?)\s*[)\]]?", re.IGNORECASE)


class Row:
    """One piece as it is worn. Each column is an attribute, and so is `magic`; an empty cell is None."""

    def __init__(self, cells: Mapping[str, Any], magic: int = 0) -> None:
        vars(self).update(cells, magic=magic)

    def __getattr__(self, name: str) -> Any:
        columns = Names(vars(self))
        if name.startswith("_") or columns.get(name) is None:
            raise AttributeError(f"the table has no column {name!r}. {columns.hint(name)}")
        return vars(self)[columns.find(name, "column")]

    def __getitem__(self, column: str) -> Any:
        return getattr(self, column)

    def __repr__(self) -> str:
        return f"<{self.piece}>"

    def covers(self, place: str) -> float:
        """How much of a hit location the piece covers: 1 for all of it, and 0 for none."""
        return _share_under(body.cells(place), body.cells(self.coverage))


@lru_cache(maxsize=4096)
def _share_under(place: frozenset[int], cover: frozenset[int]) -> float:
    return body.share(place & cover) / body.share(place)


@dataclass(frozen=True)
class Catalogue:
    """The table of pieces. `totals` has the column that each total adds up, and `dice` the columns of dice."""

    spec: Table
    rows: Rows
    totals: Mapping[str, str]
    dice: frozenset[str]

    def cells(self, piece: str, row: Mapping[str, Any]) -> dict[str, Any]:
        """A row as the designer's functions see it."""
        cells = {"piece": piece}
        for field in self.spec.fields[1:]:
            value = row[field.name]
            if value is not None and field.name in self.dice:
                value = dice.die(value)
            elif isinstance(value, str) and field not in _UNDERSTOOD:
                value = _number_or_text(value)
            cells[field.name] = value
        return {theirs: cells[ours] for theirs, ours in self.spec.headings} | cells


class _AnyUnit(Header):
    """A designer's weight and price may be in any unit."""

    def name(self, heading: object) -> str | None:
        if not isinstance(heading, str) or len(heading) >= headings.LONGEST:
            return None
        if self._is_plain(heading) or not (parts := _WITH_UNIT.fullmatch(heading.strip())):
            return super().name(heading)
        name = super().name(parts["name"])
        return name if name in ("weight", "price") else None

    def _is_plain(self, heading: str) -> bool:
        return bool(super().name(heading)) or self.is_mapped(heading) or headings.is_own(heading)

    def positions(self, headings: Sequence[str], place: str) -> dict[str, int]:
        """Beside `price`, a column such as `price (used)` is the designer's own."""
        taken = {self.name(heading) for heading in headings if self._is_plain(heading)}
        wanted = [heading if self._is_plain(heading) or self.name(heading) not in taken else "" for heading in headings]
        return super().positions(wanted, place)


def _attribute(heading: str) -> str:
    """A heading as Python can spell it.

    >>> _attribute("Noisy?"), _attribute("Max. Dex (bonus)")
    ('noisy', 'max_dex')
    """
    return "_".join(re.findall(r"\w+", re.sub(r"[(\[].*", "", heading).lower()))


def _number_or_text(text: str) -> Any:
    """In a column that mixes numbers and words, such as `2` and `all`, the numbers are numbers."""
    if text.lstrip("-") == "inf":
        return float(text)
    if not re.fullmatch(r"[-+]?(0|[1-9]\d{0,8})(\.\d+)?", text):
        return text
    return int(float(text)) if float(text).is_integer() else float(text)


def _is_yes_or_no(cell: object) -> bool:
    return str(cell).strip().lower() in _YES_OR_NO


def _is_roll(cell: object) -> bool:
    """Whether a cell holds dice or a plain number."""
    try:
        return bool(dice.tidy(cell))
    except ArmorError:
        return False


def _kind(cells: Sequence[Any]) -> str:
    """Whether these filled cells hold whole numbers, amounts or text."""
    try:
        numbers = [number(cell) for cell in cells]
    except ArmorError:
        return "amount"  # an unclear number, which is refused with its place when the rows are read
    if not numbers or not all(map(math.isfinite, numbers)):
        return "text"
    return "whole" if all(value.is_integer() for value in numbers) else "amount"


def _filled(cells: Iterable[Any]) -> list[Any]:
    return [cell for cell in cells if not is_blank(cell) and not is_dash(cell)]


def _own_field(heading: str, cells: Sequence[Any], unit: str, may_mix: bool) -> Field:
    """A column that is at least half yes or no, or half dice, is of that kind, so that a slip in it is refused."""
    filled = _filled(cells)
    enough = max(1, len(filled) if may_mix else len(filled) / 2)
    if sum(map(_is_yes_or_no, filled)) >= enough:
        return Field(heading, "flag")
    rolls = [cell for cell in filled if _is_roll(cell)]
    if len(rolls) >= enough and any("d" in dice.tidy(cell) for cell in rolls):
        return Field(heading, "text", optional=True, tidy=dice.tidy)
    kind: Any = _kind(filled)
    optional = len(filled) < len(cells)
    return Field(heading, kind, low=-LARGEST, high=LARGEST, optional=optional, unit=unit, remark=kind == "text")


def _unit(heading: str, cells: Sequence[Any]) -> str:
    """A weight's or a price's unit, as its heading or else its cells show it."""
    usual = {spelling: unit for unit, spellings in UNITS.items() for spelling in spellings}
    if parts := _WITH_UNIT.fullmatch(heading):
        return usual.get(parts["unit"].lower().rstrip("."), parts["unit"])
    beside_numbers = (re.sub(r"^[\d\s.,/]+", "", cell) for cell in cells if isinstance(cell, str))
    words = (word.lower().rstrip(".") for word in [*re.split(r"[\s_]", heading), *beside_numbers])
    return next((usual[word] for word in words if word in usual), "")


def _with_dice_as_text(pieces: object) -> tuple[object, frozenset[str]]:
    """A table holds dice in notation, so that a workbook can. Functions get them back as dice."""
    if not isinstance(pieces, pd.DataFrame):
        return pieces, frozenset()
    rolled = [name for name, column in pieces.items() if any(isinstance(cell, icepool.Die) for cell in column)]
    table = pieces.copy()
    for name in rolled:
        table[name] = [_notation(name, cell) for cell in pieces[name]]
    return table, frozenset(str(name).strip() for name in rolled)


def _notation(column: object, cell: Any) -> Any:
    if isinstance(cell, icepool.Die) and dice.notation(cell) is None:
        raise ArmorError(
            f"In pieces, a die in the column {quote(column)} cannot be written like '2d6+1', so no workbook could "
            "hold it. Put its numbers in the table, and make the die in your function."
        )
    return dice.notation(cell) if isinstance(cell, icepool.Die) else cell


def _fields(sheet: Sheet, rolled: frozenset[str], units: Mapping[str, str], header: Header) -> dict[int, Field]:
    """A field for each column, by its place."""
    understood = {field.name: field for field in _UNDERSTOOD}
    fields = {i: understood[name] for name, i in sheet.at.items() if name in understood}
    for i, heading in enumerate(sheet.headings):
        cells = sheet.column(i)
        if i in fields and fields[i].unit:
            fields[i] = replace(fields[i], unit=str(units.get(fields[i].name) or _unit(heading, cells)))
        elif heading in rolled:
            fields[i] = Field(heading, "text", optional=True, tidy=dice.tidy)
        elif heading and i not in sheet.at.values():
            unit = units.get(heading) or units.get(_attribute(heading), "")
            fields[i] = _own_field(heading, cells, unit, may_mix=header.is_settled(heading))
    key = sheet.at["piece"]
    return {key: fields[key]} | dict(sorted(fields.items()))


def _other_headings(sheet: Sheet, fields: Mapping[int, Field]) -> dict[str, str]:
    """The designer's headings, and their spellings in Python where those are clear, each with its column."""
    found = {sheet.headings[i]: field.name for i, field in fields.items()}
    own = [field.name for field in fields.values()]
    taken = Names([*found, *own, *(field.name for field in (*_UNDERSTOOD, _ORIGIN))])
    spellings = Counter(map(_attribute, own))
    for name in own:
        short = _attribute(name)
        if short and spellings[short] == 1 and taken.get(short) in (None, name) and not _RESERVED.get(short):
            found[short] = name
    return found


def _slips(sheet: Sheet, fields: Mapping[int, Field]) -> Iterable[str]:
    """The cells that do not fit a column of yes or no, or of dice."""
    for i, field in fields.items():
        for row, cells in sheet.rows if field.kind == "flag" or field.tidy is dice.tidy else ():
            try:
                field.read("-" if is_blank(cells[i]) else cells[i])
            except ArmorError as error:
                mixed = f"If the column is meant to hold other words too, pass columns={{{field.name!r}: None}}."
                yield f"{sheet.where(row, i)}: {error} {mixed}"


def _faults(sheet: Sheet, fields: Mapping[int, Field], totals: Sequence[str]) -> Iterable[str]:
    if "slot" not in sheet.at:
        yield f"{sheet.place} has no column 'slot'. Add one: a kit wears at most one piece of each slot."
    if not sheet.rows:
        yield f"{sheet.place} has headings but no rows. Add a row for each piece."
    yield from _slips(sheet, fields)
    names = [field.name for field in fields.values()]
    for i, field in fields.items():
        if _RESERVED.get(field.name):
            yield f"{sheet.place} has a column {quote(field.name)}, a word that armorlab needs. Rename it."
        if sum(squash(name) == squash(field.name) for name in names) > 1:
            yield f"{sheet.place} has two columns headed {quote(field.name)}. Rename one."
        if field.name in totals and field.kind not in ("whole", "amount"):
            words = [
                (row, cells[i]) for row, cells in sheet.rows if _filled([cells[i]]) and _kind([cells[i]]) == "text"
            ]
            for row, cell in words[:3] or [(sheet.rows[0][0], "")]:
                yield f"{sheet.where(row, i)}: totals adds up this column, but it holds {quote(cell)}. Give it numbers."


def read(
    pieces: object,
    totals: Sequence[object],
    units: Mapping[str, str],
    columns: Columns | None,
    encoding: str | None,
    title: str | None,
) -> Catalogue:
    """Read a designer's table. The kind of each column is taken from its cells."""
    source, rolled = _with_dice_as_text(pieces)
    header = _AnyUnit([*_UNDERSTOOD, _ORIGIN], headings.checked(columns, (f.name for f in _UNDERSTOOD), "pieces"))
    sheet = documents.read_table(source, header, "pieces", encoding, title)
    fields = _fields(sheet, rolled, units, header) if sheet.rows else {}
    theirs = _other_headings(sheet, fields)
    column_of = theirs | {field.name: field.name for field in fields.values()}
    costs = {name: name for name in ("weight", "price") if name in sheet.at}
    added = {}
    for typed in totals if sheet.rows else ():
        column = column_of[Names(column_of).find(typed, "column", "pieces, for totals")]
        added[costs.get(column, str(typed))] = column
    refuse_all(list(dict.fromkeys(_faults(sheet, fields, list(added.values())))))

    flags = [i for i, field in fields.items() if field.kind == "flag"]
    filled = [(n, ["no" if i in flags and is_blank(c) else c for i, c in enumerate(row)]) for n, row in sheet.rows]
    spec, problems = Table("pieces", tuple(fields.values()), headings=tuple(theirs.items())), list[str]()
    whole = replace(sheet, rows=filled, at={field.name: i for i, field in fields.items()})
    rows = merging.merge(spec, {}, whole, {}, problems, whole=True)
    refuse_all(problems)
    origins = sheet.column(sheet.at["origin"]) if "origin" in sheet.at else [None] * len(rows)
    for row, origin in zip(rows.values(), origins, strict=True):
        row["origin"] = _ORIGIN.read(origin) or "source"
    of_dice = frozenset(field.name for field in fields.values() if field.tidy is dice.tidy)
    return Catalogue(spec, rows, added | costs, of_dice)


def max_magic(rules: Ruleset) -> Array:
    """For each piece, the most magic that it can bear."""
    return np.array([row.get("max_magic") or 0 for row in rules.rows("pieces").values()])
