"""What a rules table must hold, and how rows from a user are checked and merged into it."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from armorlab import body, bundled
from armorlab.errors import ArmorError
from armorlab.fields import Field, is_blank
from armorlab.names import Names, listed, quote, squash
from armorlab.sheets import Header, Sheet

MOST_ROWS = 5000
ORIGINS = ("source", "supplied", "inferred", "house")
NOTHING = "nothing"
BARE = ("", NOTHING, "none", "noarmor", "unarmored")
Row = dict[str, Any]
Rows = dict[Any, Row]
_REMOVE = Field("remove", "flag")


@dataclass(frozen=True)
class Table:
    """One table of a system; its first field is the key.

    `closed` tables take no new rows and lose none. In a table of bands, the lower `bound` must rise with the key
    among rows that agree on `within`, and `stat` is the stat that tells the bands apart. A table that `follows`
    another has rows only for that one's keys. `derive` makes the rows from other tables instead of a file.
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


def header(fields: Iterable[Field], key: str, columns: Mapping[str, str | None], also: Mapping[str, str]) -> Header:
    """Headings for these fields: their names, with or without the unit, other words in `also`, and the user's own."""
    known: dict[str, str | None] = {}
    for field in fields:
        known |= {squash(form): field.name for form in (field.name, f"{field.name} ({field.unit})")}
    names = Names(name for name in known.values())
    known = {squash(word): name for word, name in also.items() if names.get(name)} | known
    known |= {
        squash(theirs): ours and names.get(ours) for theirs, ours in columns.items() if not ours or names.get(ours)
    }
    return Header(key, lambda heading: known.get(squash(heading)))


def table_header(table: Table, columns: Mapping[str, str | None]) -> Header:
    """Headings for a rules table."""
    return header(
        [*table.fields, _REMOVE], table.key.name, columns, {"wt": "weight", "pr": "price", "ac": "armor_class"}
    )


def positions(sheet: Sheet, heads: Header, problems: list[str]) -> dict[str, int]:
    """Where each wanted column is in a sheet."""
    found: dict[str, int] = {}
    for i, heading in enumerate(sheet.headings):
        name = heads.name(heading)
        if name in found:
            problems.append(f"{sheet.place} has two columns for {quote(name)}. Keep one.")
        elif name:
            found[name] = i
        elif not heading and sheet.separated and any(sheet.headings[:i]):
            rows = [n for n, row in sheet.rows if not is_blank(row[i])]
            problems += [
                f"{sheet.place}, row {row}, column {i + 1} has a value but no heading. "
                "Add a heading, or put quotation marks around a cell that holds the separator."
                for row in rows
            ]
    return found


def misspelt(heading: str, absent: Iterable[str]) -> str | None:
    """The absent column that a heading was probably meant to be."""
    word, names = squash(re.sub(r"[(\[].*", "", heading)).replace("cost", "price"), list(absent)
    begun = (name for name in names if len(word) > 2 and squash(name).startswith(word))
    return Names(names).nearest(word, cutoff=0.8) or next(begun, None)


def _columns(sheet: Sheet, table: Table, columns: Mapping[str, str | None], problems: list[str]) -> dict[str, int]:
    heads = table_header(table, columns)
    found = positions(sheet, heads, problems)
    absent = [field.name for field in table.fields if field.name not in found]
    for heading in sheet.headings:
        if not heads.name(heading) and not Names(columns).get(heading) and (near := misspelt(heading, absent)):
            problems.append(
                f"{sheet.place}, column {quote(heading)}: did you mean {near!r}? Rename it, or pass "
                f"columns={{{heading!r}: {near!r}}} to use it, or columns={{{heading!r}: None}} to ignore it."
            )
    if len(found) == 1 and not problems:
        problems.append(f"{sheet.place} has no column to change. The columns of {table.name} are {listed(absent)}.")
    return found


def merge(
    table: Table,
    old: Rows,
    sheet: Sheet,
    tables: Mapping[str, Rows],
    columns: Mapping[str, str | None],
    problems: list[str],
    whole: bool = False,
) -> Rows:
    """`old` with the sheet's rows merged in, or replaced by them if the sheet is the `whole` table."""
    if len(sheet.rows) > MOST_ROWS:
        raise ArmorError(f"{sheet.place} has {len(sheet.rows):,} rows; a rules table holds at most {MOST_ROWS:,}.")
    if not sheet.rows and not whole:
        problems.append(f"{sheet.place} has headings but no rows. Add the rows to change.")
    found = positions(sheet, table_header(table, {}), problems) if whole else _columns(sheet, table, columns, problems)
    fields = {field.name: bind(field, tables) for field in (*table.fields, _REMOVE)}
    if whole and (absent := [field.name for field in table.fields if field.name not in found]):
        problems.append(f"{sheet.place} has lost its column {listed(map(quote, absent))}. Put it back.")
        return old
    names = Names(tables[table.follows] if table.follows else old)
    aliased = Names(old, aliases(tables)) if table.name == "pieces" and not whole else names
    rows, seen = {} if whole else dict(old), dict[str, Any]()
    for number, cells in sheet.rows:
        given, count = {}, len(problems)
        for name, i in found.items():
            try:
                if name == table.key.name or not is_blank(cells[i]):
                    given[name] = fields[name].read(cells[i])
            except ArmorError as error:
                problems.append(f"{sheet.at(number, sheet.headings[i])}: {error}")
        if table.key.name not in given:
            continue
        typed = given.pop(table.key.name)
        lacking = [f.name for f in table.fields[1:] if not f.optional and f.name not in given]
        known = aliased.get(typed) if lacking else names.get(typed)
        if known is None and whole and table.follows and Names(old).get(typed):
            continue  # the row of a piece that was deleted
        key = typed if known is None else known
        here = f"{sheet.at(number, sheet.headings[found[table.key.name]])}:"
        unknown = f"{here} no {table.key.name} {quote(typed)} in {table.follows or table.name}. "
        if squash(key) in seen:
            problems.append(f"{here} {quote(typed)} is also on row {seen[squash(key)]}. Keep one.")
        elif known is None and (table.closed or table.follows or given.get("remove")):
            problems.append(unknown + names.hint(typed))
        elif given.pop("remove", False):
            rows.pop(key, None)
        elif key in rows:
            rows[key] = rows[key] | given
        elif lacking and len(problems) == count:
            fill = f"also needs {listed(lacking)}."
            problems.append(f"{unknown}{names.hint(typed)} A new row {fill}" if known is None else f"{here} it {fill}")
        else:
            rows[key] = {field.name: given.get(field.name) for field in table.fields[1:]}
        seen[squash(key)] = number
    return rows


def with_origins(rows: Rows, book: Rows) -> Rows:
    """Rows in the book's order and then the user's, each marked `house` unless it is as the book has it."""
    marked = {}
    for key in [*(key for key in book if key in rows), *(key for key in rows if key not in book)]:
        same = key in book and rows[key] | {"origin": book[key]["origin"]} == book[key]
        marked[key] = book[key] if same else rows[key] | {"origin": "house"}
    return marked


def faults(table: Table, tables: Mapping[str, Rows], book: Rows) -> Iterable[str]:
    """What is wrong with a table as a whole."""
    rows = tables[table.name]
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
