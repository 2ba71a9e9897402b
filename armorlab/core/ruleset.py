"""A ruleset: a system, its tables and its settings."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial, wraps
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from armorlab.core import body, evaluation, hooks, house_rules, kit_text, tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field, read_keywords
from armorlab.core.kit import Kit
from armorlab.core.names import Names, numbered, quote
from armorlab.core.sheets import Source
from armorlab.core.system import Batch, Columns, System
from armorlab.core.tables import Row, Rows

T = TypeVar("T")
LABEL = Field("label", "text", optional=True)


def per_ruleset(function: Callable[[Ruleset], T]) -> Callable[[Ruleset], T]:
    """Work a function out once for each ruleset, and keep the answer as long as the ruleset lives."""

    @wraps(function)
    def remembered(rules: Ruleset) -> T:
        if function not in rules._memo:
            rules._memo[function] = function(rules)
        return rules._memo[function]

    return remembered


def per_tables(*names: str) -> Callable[[Callable[[Ruleset], T]], Callable[[Ruleset], T]]:
    """Like `per_ruleset`, for a function that is shown only some tables. A change to any other keeps its answer."""

    def decorate(function: Callable[[Ruleset], T]) -> Callable[[Ruleset], T]:
        remembered = per_ruleset(function)
        return per_ruleset(wraps(function)(lambda rules: remembered(rules._part(names))))

    return decorate


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array


@dataclass
class Loaded:
    """The workbook that some rules came from, and the digest of what it held then, or after their last save."""

    path: Path
    digest: str


class Ruleset:
    """One system's tables and settings. Get one from `al.load`; `amend` gives a changed copy."""

    def __init__(
        self,
        system: System,
        rows: Mapping[str, Rows],
        settings: Mapping[str, Any] = MappingProxyType({}),
        book: Ruleset | None = None,
        label: str | None = None,
        loaded: Loaded | None = None,
    ) -> None:
        self._system, self._rows, self._label, self._loaded = system, dict(rows), label, loaded
        self._book = book
        """None for the book itself. All of its house rules share it, and so all that it has worked out."""
        self._settings = {field.name: settings.get(field.name, field.default) for field in system.settings}
        self._specs = {table.name: table for table in system.tables}
        self._memo: dict[Any, Any] = {}
        self._latest_parts: dict[tuple[str, ...], Ruleset] = {}

    def _part(self, names: tuple[str, ...]) -> Ruleset:
        """The settings and some of the tables. It is the book's latest such part again, if that holds the very same."""
        latest, rows = self.book._latest_parts, {name: self._rows[name] for name in names}
        part = latest.get(names)
        if part is None or part._settings != self._settings or any(part._rows[n] is not rows[n] for n in names):
            part = latest[names] = Ruleset(self._system, rows, self._settings, self.book)
        return part

    @property
    def label(self) -> str:
        """What tables and charts call these rules: the system's name, unless they were given a label."""
        return self._label or self.name

    @property
    def title(self) -> str:
        """What players call these rules, such as `AD&D` or `AD&D (our house rules)`."""
        system = self._system.short_title or self._system.title
        return system if self.label in (self.name, system) else f"{system} ({self.label})"

    def labelled(self, label: str | None) -> Ruleset:
        """The same rules under another label, or under none."""
        return Ruleset(self._system, self._rows, self._settings, self.book, LABEL.read(label), self._loaded)

    @property
    def loaded(self) -> Loaded | None:
        """The workbook that `al.load` read these rules from, or those that they amend."""
        return self._loaded

    @property
    def source(self) -> Path | None:
        """The workbook that holds these very rules, if they were loaded from one."""
        return self._loaded.path if self._loaded and self._loaded.digest == self.digest else None

    def loaded_from(self, path: Path) -> Ruleset:
        """The same rules, knowing their workbook."""
        loaded = Loaded(path.resolve(), self.digest)
        return Ruleset(self._system, self._rows, self._settings, self.book, self._label, loaded)

    @property
    def system(self) -> System:
        """The description of the system: its options, stats and functions."""
        return self._system

    @property
    def name(self) -> str:
        """The name of the system."""
        return self._system.name

    @property
    def settings(self) -> Mapping[str, Any]:
        """Every setting and its value."""
        return MappingProxyType(self._settings)

    @property
    def tables(self) -> tuple[str, ...]:
        """The names of the tables; `rules[name]` gives one."""
        return tuple(self._rows)

    @property
    def book(self) -> Ruleset:
        """The system as it ships, with no house rule and every setting at its default."""
        return self if self._book is None else self._book

    @cached_property
    def amended(self) -> bool:
        """Whether any table differs from the book."""
        return self._rows != self.book._rows

    @cached_property
    def digest(self) -> str:
        """A short fingerprint of every table and setting: equal digests give equal results."""
        contents = repr((self.name, self._settings, self._rows)) + self._system.fingerprint
        return hashlib.sha256(contents.encode()).hexdigest()[:16]

    def __getitem__(self, table: str) -> pd.DataFrame:
        name = Names(self._rows).find(table, "table", self.name)
        key, *fields = self._specs[name].fields
        columns = {field.name: self.column(name, field.name) for field in fields}
        columns["origin"] = np.array([row["origin"] for row in self._rows[name].values()], dtype=object)
        return pd.DataFrame(columns, pd.Index(list(self._rows[name]), name=key.name), copy=True)

    def _ipython_key_completions_(self) -> tuple[str, ...]:
        return self.tables

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Ruleset) and self.digest == other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ruleset, (self._system, self._rows, self._settings, self._book, self._label)

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value!r}" for name, value in self._settings.items())
        return f"<{self.label} rules{settings}; changes from the book: {len(self.changes())}; digest {self.digest}>"

    def _repr_html_(self) -> str:
        return hooks.call("html", self)

    def to_markdown(self) -> str:
        """The settings, the changes from the book and the digest, as Markdown for a forum post."""
        return hooks.call("markdown", self)

    def wear(self, *pieces: str, **options: Any) -> Kit:
        """A kit.

        Parameters
        ----------
        *pieces
            Pieces, named kits or kit text, such as "mail hauberk +10; leather cap".
        **options
            The wearer's details; `rules.options` lists them.
        """
        worn, written = kit_text.read_all(self, pieces)
        return Kit(self, worn, kit_text.options_of(written) | read_keywords(self.options, options, "option", self.name))

    def kits(self) -> dict[str, Kit]:
        """Each suit on its own, then the named kits that can be worn under these rules."""
        return dict(self._named)

    @cached_property
    def _named(self) -> dict[str, Kit]:
        found = {}
        for name in [*self.suits, *self._rows["kits"]]:
            with suppress(ArmorError):
                found[name] = self.wear(name)
        return found

    def evaluate(
        self, frame: pd.DataFrame | Iterable[str], columns: Mapping[str, str | None] | None = None
    ) -> pd.DataFrame:
        """The frame with stats added row for row.

        Parameters
        ----------
        frame
            A DataFrame with a `pieces` column of kit text and any option columns, which override the text. A list or
            a mapping of texts or kits also serves. If a column of yours has a stat's name, that stat is `kit_NAME`.
        columns
            Your headings, each with our name for it, or with None if it is your own.
        """
        return evaluation.evaluate(self, frame, columns)

    def amend(
        self,
        workbook: str | os.PathLike[str] | None = None,
        /,
        *,
        remove: Mapping[str, Any] | None = None,
        columns: Mapping[str, str | None] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        label: str | None = None,
        **changes: Source | Mapping[Any, Any] | int,
    ) -> Ruleset:
        """A copy with house rules.

        Parameters
        ----------
        workbook
            An .xlsx file with a sheet for each table to change.
        remove
            Rows to remove, as `{table: keys}`.
        columns
            Your headings, each with our name for it, or with None if it is your own.
        encoding
            The encoding of the text files. It is guessed unless given.
        sheet
            For a table that is given as a workbook, the title of its sheet.
        label
            What tables and charts call the result.
        **changes
            Each is a setting and its value, or a table and the rows to change: a path, a DataFrame or
            `{key: {column: value}}`.
        """
        rules: Ruleset = hooks.call("amend", self, workbook, changes, remove, columns, encoding, sheet)
        return rules if label is None else rules.labelled(label)

    def add_weapon(
        self,
        name: str,
        table: Source,
        fumble: int | None = None,
        missile: bool | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
    ) -> Ruleset:
        """A copy with your own Rolemaster attack table, against which the odds are exact.

        Parameters
        ----------
        name
            The weapon. A table of that name, or its summary, gives way to this one.
        table
            A CSV, XLSX or JSON file, or a DataFrame, with a row for each total and a column for each armor type.
        fumble
            The highest unmodified roll that fumbles. Unless given, it is the known weapon's, or the top of the rows
            marked F; with neither, nothing fumbles.
        missile
            Whether shields give their DB against missiles. Unless given, only a known missile weapon is one.
        encoding, sheet
            How to read the file, as for `al.read_roster`.
        """
        if self._system.add_weapon is None:
            raise ArmorError(f"{self.label} reads no attack tables. If it has a table of weapons, amend that.")
        return self._system.add_weapon(self, name, table, fumble, missile, encoding, sheet)

    def changes(self) -> pd.DataFrame:
        """Each difference from the book: table, key, column, the book's value and this one."""
        columns = ["table", "key", "column", "change", "book", "house"]
        return pd.DataFrame(house_rules.changes(self), columns=columns, dtype=object)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write every table and setting to one .xlsx workbook, which `al.load` reads back.

        In a workbook that is already there, only the cells that differ change.

        Parameters
        ----------
        path
            The workbook. If these rules were loaded from it and it has been edited since, the save is refused.
        """
        hooks.call("save", self, path)

    def rebuilt(self, rows: Mapping[str, Rows], settings: Mapping[str, Any]) -> Ruleset:
        """The same system with other rows and settings, unchecked: `amend` is the checked way."""
        return Ruleset(self._system, rows, settings, self.book, self._label, self._loaded)

    def rows(self, table: str) -> Mapping[Any, Mapping[str, Any]]:
        """A table as a read-only mapping from key to row."""
        if table not in self._memo:
            self._memo[table] = MappingProxyType({k: MappingProxyType(row) for k, row in self._rows[table].items()})
        return self._memo[table]

    def plain_rows(self) -> dict[str, dict[Any, Row]]:
        """A copy of every table, as dictionaries."""
        return {name: {key: dict(row) for key, row in rows.items()} for name, rows in self._rows.items()}

    def column(self, table: str, column: str) -> Array:
        """One column of a table, the key included, as a read-only array."""
        if (table, column) not in self._memo:
            shared = self._part((table,))._memo
            if (table, column) not in shared:
                field = next(field for field in self._specs[table].fields if field.name == column)
                values = [row.get(column, key) for key, row in self._rows[table].items()]
                shared[table, column] = _frozen(field.array(values))
            self._memo[table, column] = shared[table, column]
        return self._memo[table, column]

    def band(self, table: str, bound: str, values: Array) -> Array:
        """For each value, the position of the row with the highest `bound` that it reaches, or else the lowest."""
        bounds = self.column(table, bound)
        order = np.argsort(bounds)
        return order[np.searchsorted(bounds[order][1:], values, side="right")]

    def constant(self, name: str) -> int:
        """A value from the constants table."""
        return self._rows["constants"][name]["value"]

    def origin(self, **keys: Iterable[Any]) -> str:
        """The least certain origin among these rows, given as `table=keys`."""
        return tables.weakest(self._rows[table][key]["origin"] for table, each in keys.items() for key in each)

    def compute(self, batch: Batch) -> Columns:
        """Options, stats and the figures between them, for a batch of kits."""
        return batch.options | self._system.compute(self, batch)

    def bound(self, fields: Iterable[Field]) -> Mapping[str, Field]:
        """Fields by name, with their choices and aliases taken from these tables."""
        aliases = tuple(self.aliases.items())
        return MappingProxyType({f.name: replace(tables.bind(f, self._rows), aliases=aliases) for f in fields})

    @cached_property
    def aliases(self) -> Mapping[str, str]:
        """Other words for parts of names."""
        return MappingProxyType(tables.aliases(self._rows))

    @cached_property
    def options(self) -> Mapping[str, Field]:
        """The options that a kit takes."""
        return self.bound(self._system.options)

    @cached_property
    @per_tables()
    def stat_names(self) -> pd.Index[str]:
        """The names of the stats."""
        return pd.Index([stat.name for stat in self._system.stats])

    @cached_property
    @per_tables("pieces")
    def positions(self) -> Mapping[str, int]:
        """Each piece's place in the pieces table."""
        return MappingProxyType({name: i for i, name in enumerate(self._rows["pieces"])})

    @cached_property
    def piece_names(self) -> Names[str]:
        """The pieces, for looking up as typed."""
        return Names(self.positions, self.aliases)

    @cached_property
    def read_part(self) -> Callable[[str, bool], kit_text.Item]:
        """Reads one part of kit text, and remembers the commonest."""
        return lru_cache(maxsize=4096)(partial(kit_text.item, self))

    @cached_property
    def kit_names(self) -> Names[str]:
        """The named kits, for looking up as typed."""
        return Names(self._rows["kits"], self.aliases)

    @cached_property
    @per_tables("pieces")
    def slots(self) -> Mapping[str, tuple[str, ...]]:
        """Groups of pieces of which one at most can be worn."""
        setting = self._system.slot_setting
        free = setting is not None and self._settings[setting[0]] == setting[1]
        groups: dict[str, list[str]] = {}
        for name, row in self._rows["pieces"].items():
            groups.setdefault(name if free else row["slot"], []).append(name)
        return MappingProxyType({slot: tuple(names) for slot, names in groups.items()})

    @property
    def suits(self) -> tuple[str, ...]:
        """The pieces that are whole suits."""
        return self.slots.get(self._system.suit_slot, ())

    @cached_property
    @per_tables("pieces")
    def slot_of(self) -> Array:
        """For each piece, the position of its slot."""
        slot = {name: i for i, names in enumerate(self.slots.values()) for name in names}
        return _frozen(np.array([slot[name] for name in self.positions]))

    @cached_property
    def max_magic(self) -> Array:
        """For each piece, the most magic that it can bear."""
        most = self._system.max_magic
        return _frozen(most(self) if most else np.zeros(len(self.positions), dtype=np.int64))

    @cached_property
    def layers(self) -> Mapping[str, tuple[body.Layer, ...]]:
        """What each piece puts on the neutral body."""
        return MappingProxyType(dict.fromkeys(self.positions, ()) | self._system.layers(self))

    @cached_property
    def shields(self) -> Mapping[str, int]:
        """The shields, each with the percentage of the body that it hides."""
        return MappingProxyType(self._system.shields(self))

    @cached_property
    def undescribed(self) -> tuple[str, ...]:
        """The pieces of which nothing says what they are made of, or where they go."""
        built = self._system.layers(self)
        return tuple(piece for piece in self.positions if piece not in built and piece not in self.shields)

    @cached_property
    def covers(self) -> Mapping[str, frozenset[int]]:
        """The cells of the neutral body under each piece."""
        empty = frozenset[int]()
        return MappingProxyType({p: empty.union(*(x.cells for x in each)) for p, each in self.layers.items()})


def as_rules(value: object, name: str = "rules") -> Ruleset:
    """The value, if it is a ruleset."""
    if not isinstance(value, Ruleset):
        raise ArmorError(f"{name} must be a ruleset, such as al.load('piecemeal'), not {quote(value)}.")
    return value


def labels(rulesets: Iterable[Ruleset]) -> list[str]:
    """Each ruleset's label, numbered where different rules would otherwise share one."""
    every = [(rules, rules.label) for rules in rulesets]
    distinct = list(dict.fromkeys(every))
    names = dict(zip(distinct, numbered([label for _, label in distinct]), strict=True))
    return [names[each] for each in every]
