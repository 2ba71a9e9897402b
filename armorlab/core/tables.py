"""What a rules table must hold, and how rows from a user are checked and merged into it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from armorlab.core import body, bundled
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.headings import Columns, Header
from armorlab.core.names import Names, listed, quote, squash

if TYPE_CHECKING:
    from armorlab.core.system import System

MOST_ROWS = 5000
ORIGINS = ("source", "supplied", "inferred", "house")
NOTHING = "nothing"
BARE = ("", NOTHING, "none", "noarmor", "unarmored")
Row = dict[str, Any]
Rows = dict[Any, Row]
REMOVE = Field("remove", "flag")


@dataclass(frozen=True)
class Table:
    """One table of a system; its first field is the key.

    `closed` tables take no new rows and lose none. In a table of bands, the lower `bound` must rise with the key
    among rows that agree on `within`, and `stat` is the stat that tells the bands apart. A table that `follows`
    another has rows only for that one's keys. `derive` makes the rows from other tables instead of a file.
    In a table that is `part_of` another, each key begins with a key of that one and a colon. `since` is the first
    format of workbook to have the table. `headings` pairs other headings that it answers to with their columns.
    A table that is `copied` is filled from the user's own rulebooks, so an export does not publish it unasked.
    """

    name: str
    fields: tuple[Field, ...]
    closed: bool = False
    bound: str = ""
    within: str = ""
    stat: str = ""
    follows: str = ""
    positive: tuple[str, ...] = ()
    derive: Callable[[Mapping[str, Rows]], Rows] | None = None
    part_of: str = ""
    since: int = 1
    headings: tuple[tuple[str, str], ...] = ()
    copied: bool = False

    @property
    def key(self) -> Field:
        """The field that names a row."""
        return self.fields[0]


def piece_name(name: str) -> str:
    """Refuse a name that kit text could not hold."""
    reserved = re.search(r"[;,\x00-\x1f]|\+\s*\d+$|^\+\s*\d|\((wear|lost)\b|/\s*2$|^\w[\w ]*=", name, re.IGNORECASE)
    if reserved or len(name) > 100 or squash(name) in BARE:
        raise ArmorError(
            f"{quote(name)} would not read back from kit text. Keep to 100 characters, with no comma or semicolon, "
            "and nothing that looks like a bonus (+1), wear or an option (name=value)."
        )
    return name


PIECE = Field("piece", "text", tidy=piece_name)
LIKE = Field("like", "choice", choices=tuple(body.MATERIALS), optional=True)
SPECIAL = Field("special", "text", optional=True)
SETTINGS = Table("settings", (Field("setting", "text"), Field("value", "text")))
KITS = Table("kits", (Field("kit", "text", tidy=piece_name), Field("pieces", "text")))
ALIASES = Table("aliases", (Field("alias", "text"), Field("means", "text", optional=True)))
CONSTRUCTION = Table(
    "construction",
    (
        Field("piece", "text"),
        Field("layers", "text", optional=True, tidy=body.tidy_layers),
        Field("shield_size", "whole", low=1, high=100, optional=True),
    ),
    follows="pieces",
)


def constants(*positive: str) -> Table:
    """A system's table of single numbers, of which those named must be at least 1."""
    fields = (Field("constant", "text"), Field("value", "whole", low=-1000, high=1000), Field("meaning", "text"))
    return Table("constants", fields, closed=True, positive=positive)


def owner(key: str) -> str:
    """In a table that is part of another, the row of that one which a key belongs to."""
    return key.rpartition(":")[0].strip()


def weakest(origins: Iterable[str]) -> str:
    """The origin of a result that rests on all of these."""
    return max(origins, key=ORIGINS.index, default=ORIGINS[0])


def aliases(tables: Mapping[str, Rows]) -> dict[str, str]:
    """The aliases table, if there is one, as a mapping."""
    return {alias: row["means"] or "" for alias, row in tables.get("aliases", {}).items()}


def bind(field: Field, tables: Mapping[str, Rows]) -> Field:
    """A field with its choices filled in from the table that it refers to."""
    return replace(field, choices=tuple(tables[field.refers])) if field.refers else field


def book_rows(system: str, table: Table, tables: Mapping[str, Rows]) -> Rows:
    """A table as it ships."""
    key, *fields = (bind(field, tables) for field in table.fields)
    return {
        key.read(record[key.name]): {f.name: f.read(record[f.name]) for f in fields} | {"origin": record["origin"]}
        for record in bundled.records(system, table.name)
    }


def header(table: Table, system: System | None = None, columns: Columns | None = None) -> Header:
    """Headings for a rules table. A column that is also a stat answers to that stat's label."""
    labels = {stat.name: stat.label for stat in system.stats} if system else {}
    fields = [replace(field, label=field.label or labels.get(field.name, "")) for field in table.fields]
    given = dict(columns or {})
    known = {theirs: ours for theirs, ours in table.headings if ours not in given.values()}
    return Header([*fields, REMOVE], {**known, **given})


def with_origins(rows: Rows, book: Rows) -> Rows:
    """Rows in the book's order and then the user's, each marked `house` unless it is as the book has it."""
    marked = {}
    for key in [*(key for key in book if key in rows), *(key for key in rows if key not in book)]:
        same = key in book and rows[key] | {"origin": book[key]["origin"]} == book[key]
        marked[key] = book[key] if same else rows[key] | {"origin": "house"}
    return book if marked == book else marked  # `per_tables` knows the book's own table at a glance


def faults(table: Table, tables: Mapping[str, Rows], book: Rows) -> Iterable[str]:
    """What is wrong with a table as a whole."""
    rows = tables[table.name]
    if len(rows) > MOST_ROWS and not table.derive:
        yield f"The table {table.name} would have {len(rows):,} rows; a rules table holds at most {MOST_ROWS:,}."
        return
    if table.closed and (gone := [key for key in book if key not in rows]):
        yield f"The table {table.name} needs its row {listed(map(quote, gone))}. Change its values instead."
    for key in table.positive:
        if key in rows and rows[key]["value"] < 1:
            yield f"In {table.name}, {key} must be at least 1."
    if not rows and (table.bound or table.name == "pieces"):
        yield f"The table {table.name} needs at least one row."
    for field in table.fields[1:]:
        for key, row in rows.items() if field.refers else ():
            if row[field.name] is not None and row[field.name] not in tables[field.refers]:
                yield (
                    f"In {table.name}, {quote(key)} uses {quote(row[field.name])}, which is no longer in "
                    f"{field.refers}. Change or remove that row too."
                )
    slots = Names(row["slot"] for row in book.values() if "slot" in row)
    for key, row in rows.items() if table.name == "pieces" and not table.derive else ():
        near = slots.nearest(row["slot"], 0.85) if row["origin"] == "house" else None
        if near not in (None, row["slot"]) and not re.search(r"\d", row["slot"]):
            slot = quote(row["slot"])
            yield f"In pieces, {quote(key)} has the new slot {slot}. Did you mean {near!r}? If not, number it."
    last: dict[Any, Any] = {}
    for key in sorted(key for key, row in rows.items() if table.bound and row[table.bound] is not None):
        group = rows[key].get(table.within)
        if group in last and rows[key][table.bound] <= rows[last[group]][table.bound]:
            yield (
                f"In {table.name}, {table.key.name} {key} has {table.bound} {rows[key][table.bound]}. It must be more "
                f"than the {rows[last[group]][table.bound]} of {table.key.name} {last[group]}."
            )
        last[group] = key
