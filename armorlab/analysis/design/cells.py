"""One cell of the rules, or one setting, as a path such as `armor_types.14.min_av` names it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from armorlab.core import house_rules, tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, show
from armorlab.core.names import Names, listed, quote, squash
from armorlab.core.ruleset import Ruleset
from armorlab.core.sheets import Sheet
from armorlab.core.tables import Table
from armorlab.files import amendments

MOST_DOTS = 100


class Cell(NamedTuple):
    """A setting has no `table`, and its name is its `key`."""

    table: Table | None
    key: Any
    field: Field

    @property
    def path(self) -> str:
        """Its shortest path."""
        if self.table is None:
            return self.field.name
        column = [] if self.field.name == amendments.single_column(self.table) else [self.field.name]
        return ".".join([self.table.name, str(self.key), *column])

    def value(self, rules: Ruleset) -> Any:
        """What it holds under these rules."""
        if self.table is None:
            return rules.settings[self.key]
        return rules.rows(self.table.name).get(self.key, {}).get(self.field.name)

    def title(self, rules: Ruleset) -> str:
        """What players call it, such as `Hits per wear` or `Armor type 14: min AV`."""
        if self.table is None:
            return self.field.label or spoken(self.key)
        if self.field.name == "value" and self.table.key.name == "constant":
            return spoken(self.key)
        row = str(self.key)
        if self.table.key.name == "band":
            row = f"{self.table.name} band {row}"
        elif not isinstance(self.key, str):
            row = f"{self.table.key.name} {row}"
        column = tables.header(self.table, rules.system).fields[self.field.name].label or spoken(self.field.name)
        if self.table.follows and self.field.name == amendments.single_column(self.table):
            column = f"{spoken(self.table.name)} {self.field.name}"
        return f"{spoken(row)}: {in_sentence(column)}"


def spoken(name: str) -> str:
    """A name as words to begin a line.

    >>> spoken("min_av"), spoken("Topo's mail")
    ('Min AV', "Topo's mail")
    """
    words = " ".join(w.upper() if w in ("av", "ac", "db", "hp", "ob") else w for w in name.replace("_", " ").split())
    return words[:1].upper() + words[1:]


def in_sentence(title: str) -> str:
    """A title without its first capital, unless it begins with an abbreviation."""
    return title if title[:2].isupper() else title[:1].lower() + title[1:]


def _of_setting(rules: Ruleset, typed: object) -> Cell:
    name = Names(rules.settings).find(typed, "setting", rules.label)
    return Cell(None, name, next(field for field in rules.system.settings if field.name == name))


def _keys(rules: Ruleset, table: Table) -> Names[Any]:
    owner = table.follows or table.name
    return rules.piece_names if owner == "pieces" else Names(rules.rows(owner))


def _in_table(rules: Ruleset, table: Table, key: object, column: object) -> Cell:
    fields = {field.name: field for field in table.fields[1:]}
    found = _keys(rules, table).find(key, table.key.name, table.name)
    if column is None and (column := amendments.single_column(table)) is None:
        raise ArmorError(f"Add a dot and the column to vary: {listed(fields, 'or')}.")
    name = tables.header(table, rules.system).name(column)
    field = fields[name if name in fields else Names(fields).find(column, "column to vary", table.name)]
    return Cell(table, found, rules.bound([field])[field.name] if field.refers else field)


def _key_and_column(rules: Ruleset, table: Table, parts: list[str]) -> tuple[str, str | None]:
    """Keys and columns may have dots of their own, so take the reading in which most is known."""
    keys, header, single = _keys(rules, table), tables.header(table, rules.system), amendments.single_column(table)
    splits: list[tuple[str, str | None]] = [(".".join(parts[:i]), ".".join(parts[i:])) for i in range(1, len(parts))]

    def known(reading: tuple[str, str | None]) -> tuple[bool, bool, bool]:
        has_key = keys.get(reading[0]) is not None
        has_column = bool(single) if reading[1] is None else bool(header.name(reading[1]))
        return has_key and has_column, has_key, has_column

    return max([*reversed(splits), (".".join(parts), None)], key=known)


def _short_paths(rules: Ruleset) -> Iterator[tuple[str, str]]:
    """Names that might be typed alone, each with a whole path."""
    yield from ((name, name) for name in rules.settings)
    for table in (table for table in rules.system.tables if not table.derive):
        numbers = [field for field in table.fields[1:] if field.kind in ("whole", "amount")]
        for key in rules.rows(table.name) if numbers else ():
            yield from ((name, Cell(table, key, numbers[0]).path) for name in (str(key), table.name))


def _no_table(rules: Ruleset, typed: object) -> ArmorError:
    paths = dict(reversed(list(_short_paths(rules))))
    near = Names([*paths, *rules.tables]).nearest(typed)
    if near is None:
        hint = f"The tables are {listed(rules.tables)}, and the settings {listed(rules.settings or ['none'])}."
    else:
        hint = f"Did you mean {quote(near if near in rules.tables else paths[near])}?"
    return ArmorError(f"No table or setting {quote(typed)} in {rules.label}. {hint}")


def _find(rules: Ruleset, path: object) -> Cell:
    if isinstance(path, str) and path.count(".") <= MOST_DOTS:
        first, *rest = path.split(".")
    elif isinstance(path, tuple) and 1 <= len(path) <= 3:
        first, *rest = map(show, path)
    else:
        raise ArmorError("Name a setting, or a cell as 'table.row.column'.")
    if squash(first) == "settings" and rest:
        return _of_setting(rules, rest[0])
    if not rest and Names(rules.settings).get(first):
        return _of_setting(rules, first)
    if (name := Names(rules.tables).get(first)) is None:
        raise _no_table(rules, first)
    table = amendments.editable(rules, name)
    if not rest:
        example = Cell(table, next(iter(rules.rows(name)), "ROW"), table.fields[1]).path
        raise ArmorError(f"That is a whole table. Name one cell of it, like {example!r}.")
    if isinstance(path, tuple):
        return _in_table(rules, table, rest[0], rest[1] if rest[1:] else None)
    return _in_table(rules, table, *_key_and_column(rules, table, rest))


def find(rules: Ruleset, path: object) -> Cell:
    """The cell at a path, or an error that suggests one."""
    try:
        return _find(rules, path)
    except ArmorError as error:
        raise ArmorError(f"Cannot vary {quote(path)}. {error}") from None


def changed(rules: Ruleset, values: Mapping[Cell, Any]) -> Ruleset:
    """The rules with these values in these cells, checked as `amend` checks them."""
    settings, sheets = {}, []
    for (table, key, field), value in values.items():
        if table is None:
            settings[key] = value
            continue
        headings = [table.key.name, field.name]
        row = key, [key, "-" if value is None else value]
        sheets.append((table.name, Sheet(table.name, headings, [row], {name: i for i, name in enumerate(headings)})))
    return house_rules.build(rules, sheets, settings, {}, [])
