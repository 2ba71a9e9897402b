"""A designer's table of pieces, and its rows as the designer's functions see them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import icepool
import numpy as np
import pandas as pd

from armorlab.core import body, dice, headings, merging, tables
from armorlab.core.errors import ArmorError, refuse_all
from armorlab.core.fields import Array, Field, is_blank
from armorlab.core.headings import Header
from armorlab.core.names import Names, listed, quote, squash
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
_YES_OR_NO = ("yes", "no", "true", "false")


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
        cells = body.cells(place)
        return body.share(cells & body.cells(self.coverage)) / body.share(cells)


@dataclass(frozen=True)
class Catalogue:
    """The table of pieces. `dice` are the columns that were given as dice, and `headings` the user's own for ours."""

    spec: Table
    rows: Rows
    totals: tuple[str, ...]
    dice: frozenset[str]
    headings: Mapping[str, str]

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
        return {theirs: cells[ours] for ours, theirs in self.headings.items()} | cells


def _number_or_text(text: str) -> Any:
    """In a column that mixes numbers and words, such as `2` and `all`, the numbers are numbers."""
    if text.lstrip("-") == "inf":
        return float(text)
    if not re.fullmatch(r"[-+]?(0|[1-9]\d{0,8})(\.\d+)?", text):
        return text
    return int(float(text)) if float(text).is_integer() else float(text)


def _kind(cells: Sequence[Any]) -> str:
    """The kind of value that these filled cells hold."""
    if cells and all(str(cell).strip().lower() in _YES_OR_NO for cell in cells):
        return "flag"
    try:
        numbers = [number(cell) for cell in cells]
    except ArmorError:
        return "amount"  # an unclear number, which is refused with its place when the rows are read
    if not all(map(math.isfinite, numbers)):
        return "text"
    return "whole" if all(value.is_integer() for value in numbers) else "amount"


def _own_field(heading: str, cells: Sequence[Any], unit: str) -> Field:
    filled = [cell for cell in cells if not is_blank(cell) and not is_dash(cell)]
    kind: Any = _kind(filled) if filled else "text"
    optional = len(filled) < len(cells) and kind != "flag"
    return Field(heading, kind, low=-LARGEST, high=LARGEST, optional=optional, unit=unit)


def _unit(name: str, heading: str, cells: Sequence[Any], given: Mapping[str, str]) -> str:
    """A weight's or a price's unit: as given, or as its heading or its first cell shows it."""
    if bracketed := re.search(r"\((.+)\)", heading):
        heading = bracketed[1]
    words = re.findall(r"[a-z]+", f"{heading} {cells[0]}".lower())
    shown = (unit for unit, spellings in UNITS.items() if set(words) & set(spellings))
    return str(given.get(name) or next(shown, heading if bracketed else ""))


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


def _fields(sheet: Sheet, rolled: frozenset[str], units: Mapping[str, str]) -> dict[int, Field]:
    """A field for each column, by its place."""
    understood = {field.name: field for field in _UNDERSTOOD}
    fields = {i: understood[name] for name, i in sheet.at.items() if name in understood}
    for i, heading in enumerate(sheet.headings):
        cells = sheet.column(i)
        if i in fields and fields[i].unit:
            fields[i] = replace(fields[i], unit=_unit(fields[i].name, heading, cells, units))
        elif heading in rolled:
            fields[i] = Field(heading, "text", optional=True, tidy=dice.tidy)
        elif heading and i not in sheet.at.values():
            fields[i] = _own_field(heading, cells, units.get(heading, ""))
    key = sheet.at["piece"]
    return {key: fields[key]} | dict(sorted(fields.items()))


def _faults(sheet: Sheet, fields: Iterable[Field], totals: Sequence[str]) -> Iterable[str]:
    if "slot" not in sheet.at:
        yield f"{sheet.place} has no column 'slot'. Add one: a kit wears at most one piece of each slot."
    if not sheet.rows:
        yield f"{sheet.place} has headings but no rows. Add a row for each piece."
    names = [field.name for field in fields]
    for field in fields:
        if _RESERVED.get(field.name):
            yield f"{sheet.place} has a column {quote(field.name)}, a word that armorlab needs. Rename it."
        if sum(squash(name) == squash(field.name) for name in names) > 1:
            yield f"{sheet.place} has two columns headed {quote(field.name)}. Rename one."
        if field.name in totals and field.kind not in ("whole", "amount"):
            cells = sheet.column(sheet.headings.index(field.name)) if field.name in sheet.headings else []
            words = [quote(cell) for cell in cells if not is_blank(cell) and _kind([cell]) not in ("whole", "amount")]
            yield f"totals adds up {quote(field.name)}, but that column holds {listed(words[:3])}. Give it numbers."


def read(
    pieces: object, totals: Sequence[object], units: Mapping[str, str], columns: object, encoding: str | None
) -> Catalogue:
    """Read a designer's table. The kind of each column is taken from its cells."""
    source, rolled = _with_dice_as_text(pieces)
    header = Header([*_UNDERSTOOD, _ORIGIN], headings.checked(columns, (f.name for f in _UNDERSTOOD), "pieces"))
    sheet = documents.read_table(source, header, "pieces", encoding)
    fields = _fields(sheet, rolled, units) if sheet.rows else {}
    names = Names(field.name for field in fields.values())
    added = [names.find(name, "column", "pieces, for totals") for name in totals if sheet.rows]
    refuse_all(list(dict.fromkeys(_faults(sheet, list(fields.values()), added))))

    flags = [i for i, field in fields.items() if field.kind == "flag"]
    filled = [(n, ["no" if i in flags and is_blank(c) else c for i, c in enumerate(row)]) for n, row in sheet.rows]
    spec, problems = Table("pieces", tuple(fields.values())), list[str]()
    whole = replace(sheet, rows=filled, at={field.name: i for i, field in fields.items()})
    rows = merging.merge(spec, {}, whole, {}, problems, whole=True)
    refuse_all(problems)
    origins = sheet.column(sheet.at["origin"]) if "origin" in sheet.at else [None] * len(rows)
    for row, origin in zip(rows.values(), origins, strict=True):
        row["origin"] = _ORIGIN.read(origin) or "source"
    costs = [name for name in ("weight", "price") if name in sheet.at]
    theirs = {field.name: sheet.headings[i] for i, field in fields.items()}
    return Catalogue(spec, rows, tuple(dict.fromkeys([*added, *costs])), rolled, theirs)


def max_magic(rules: Ruleset) -> Array:
    """For each piece, the most magic that it can bear."""
    return np.array([row.get("max_magic") or 0 for row in rules.rows("pieces").values()])
