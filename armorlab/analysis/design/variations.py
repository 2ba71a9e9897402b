"""The rows of `what_if` as a chart or a panel reads them: which columns are causes, and which are results."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from armorlab.analysis.design.cells import spoken
from armorlab.analysis.design.what_if import ABOUT, REFUSED
from armorlab.core.errors import ArmorError
from armorlab.core.fields import is_blank, show
from armorlab.core.names import Names, listed, numbered, quote

MOST_LINES = 8
"""As many as there are colours. Past that, only numbers can be told apart, by shade."""
SHARES = ("hit", "stopped", "standing", "chance", "critical")
_LABELS = ("kit", "pieces", "origin", "system", "unit")
_LONGEST_WORDS = 20


def is_share(name: str, values: Iterable[float]) -> bool:
    """Whether a result is one of the chances and shares that the odds give."""
    return name.partition("_")[0] in SHARES and all(abs(value) <= 1 + 1e-9 for value in values)


def _numeric(column: "pd.Series[Any]") -> bool:
    return column.dropna().infer_objects().dtype.kind in "iufb" and bool(column.notna().any())


def _is_label(name: str, column: "pd.Series[Any]") -> bool:
    """Whether a column holds kit text, or other words that are no figure."""
    words = (value for value in column if isinstance(value, str))
    return any(name in _LABELS or ";" in each or len(each) > _LONGEST_WORDS for each in words)


def _movement(column: "pd.Series[Any]", lines: list["pd.Series[str]"]) -> float:
    """How much a result moves within a line: how often it changes and, for a number, how far. Each counts up to 1."""
    texts = column.map(show, na_action="ignore").groupby(lines)
    often = float(((texts.nunique() - 1).clip(lower=0) / texts.size()).max())
    if not often or not _numeric(column):
        return often
    values = column.astype(float).replace([math.inf, -math.inf], math.nan)
    within = values.groupby(lines)
    return often + float((within.max() - within.min()).max() / (values.abs().max() or 1) if values.count() else 0)


class Variations:
    """`causes` are the things varied, and then what tells a measure's own rows apart, such as `kit`.

    Each has its values, by their words. One cause is along the axis `x`, one may be in the legend `by`, and `others`
    are the rest. `records` holds the rows with each cause in words. `y` is the result to draw.
    """

    def __init__(self, rows: object, y: str | None, x: str | None, by: str | None, at: object) -> None:
        if not isinstance(rows, pd.DataFrame) or rows.empty or not rows.columns.is_unique:
            raise ArmorError("This draws the rows that al.what_if gives. Pass those, with their columns.")
        self._about, rows = rows.attrs.get(ABOUT, {}), rows.rename(columns=str).reset_index(drop=True)
        rows.attrs = {}
        if at is not None and not isinstance(at, Mapping):
            raise ArmorError(f"Give at as {{'column': value}}, not {quote(at)}.")
        self._columns = list(rows.columns)
        x, by, y = (None if typed is None else self._column(typed) for typed in (x, by, y))
        held = {self._column(typed): value for typed, value in (at or {}).items()}
        # A table that has been through a file has lost its `attrs`.
        varied = [name for name in self._columns if name in self._about["now"]] if self._about else self._paths()
        if not (varied := list(dict.fromkeys([*varied, *filter(None, [x, by])]))):
            raise ArmorError("These rows do not say what was varied. Name that column, like x='shield_use'.")
        for name, value in held.items():
            typed = Names(dict.fromkeys(shown := rows[name].map(show))).find(show(value), "value", quote(name))
            held[name] = rows[name][shown == typed].iloc[0]
            is_blanked = rows[name].isna() & (name not in varied) & (REFUSED in rows)  # by a refusal
            rows = rows[(shown == typed) | is_blanked]
        self.held = {name: self.worded(name, value) for name, value in held.items()}
        own = self._telling_apart(rows, varied, y)
        self.results = [name for name in self._columns if name not in (*varied, *own, *held, REFUSED)]
        self.y = self._result(rows, y, own)
        if rows[[*varied, *own, self.y]].astype(str).drop_duplicates().duplicated([*varied, *own]).any():
            raise ArmorError("The measure gives several rows, and no column tells them apart. Keep one, such as kit.")
        self.causes = {name: self._values(rows, name, name in varied) for name in (*varied, *own)}
        self.x, self.by = self._roles(x, by, varied)
        self.others = [name for name, values in self.causes.items() if name not in (self.x, self.by) and values[1:]]
        self.records = rows.astype(object).where(rows.notna(), None).to_dict("records")
        self.shares = {name for name in self.results if _numeric(rows[name]) and is_share(name, rows[name].dropna())}
        self.moving = [name for name in self.results if rows[name].dropna().map(str).nunique() > 1]
        self._rows, self._names = rows, [name for name in own if name != self.x and not self.is_number(name)]

    def figures(self) -> list[str]:
        """The results worth writing out: `y`, the headline stat, and then the rest by how much they move.

        Kit text is left out, and so is what only differs from kit to kit. Of results that are always equal, the one
        with the shortest name stands for the others. Those come last, with the stats that no card shows.
        """
        rows, first = self._rows, (self.y, self._about.get("headline"))
        lines = [rows[name].astype(str) for name in self._names] or [pd.Series("", rows.index)]
        moves = {name: _movement(rows[name], lines) for name in self.moving if not _is_label(name, rows[name])}
        names = list(dict.fromkeys([self.y, *(name for name in moves if moves[name])]))
        alike: dict[tuple[Any, ...], str] = {}
        for name in sorted(names, key=lambda name: (name not in first, len(name))):
            alike.setdefault(tuple(show(row[name]) for row in self.records), name)
        minor = {*self._about.get("minor", ()), *(set(names) - set(alike.values()))}
        rest = sorted(names[1:], key=lambda name: (name not in first, name in minor, -moves[name]))
        return [self.y, *rest]

    def _paths(self) -> list[str]:
        """The columns up to the last that is named for a cell, since the things varied come first."""
        return self._columns[: max((i + 1 for i, name in enumerate(self._columns) if "." in name), default=0)]

    def _column(self, typed: object) -> str:
        """The column meant by its name, its title, or the last part of its path."""
        if typed in self._columns:
            return str(typed)
        ends = [name.rpartition(".")[2] for name in self._columns]
        short = {end: name for end, name in zip(ends, self._columns, strict=True) if ends.count(end) == 1}
        short |= {self.title(name): name for name in self._columns}
        known = Names(self._columns).get(typed) or short.get(Names(short).get(typed) or "")
        return known or Names(self._columns).find(typed, "column", "these rows")

    @staticmethod
    def _telling_apart(rows: pd.DataFrame, varied: list[str], y: str | None) -> list[str]:
        """The first columns by which the rows of one combination differ."""
        own, distinct = list[str](), len(rows[varied].drop_duplicates())
        for name in (name for name in rows.columns if name not in (*varied, y, REFUSED)):
            if distinct == len(rows):
                break
            if (more := len(rows[[*varied, *own, name]].astype(str).drop_duplicates())) > distinct:
                own, distinct = [*own, name], more
        return own

    def _result(self, rows: pd.DataFrame, asked: str | None, own: list[str]) -> str:
        """The result asked for, else the headline stat or the first result that the changes move."""
        numbers = [name for name in self.results if _numeric(rows[name])]
        if not numbers:
            raise ArmorError("These rows have no number to draw. Have the measure give one, or name it with y=.")
        if asked is not None and asked not in numbers:
            raise ArmorError(f"{quote(asked)} is no number that the measure gave. Choose {listed(numbers, 'or')}.")
        alike = rows.groupby([rows[name].astype(str) for name in own] or [pd.Series("", rows.index)])
        first = [name for name in (self._about.get("headline"), "stopped") if name in numbers]
        moved = (name for name in (*first, *numbers) if alike[name].nunique().max() > 1)
        return asked or next(moved, (first or numbers)[0])

    @staticmethod
    def _values(rows: pd.DataFrame, name: str, may_be_empty: bool) -> list[Any]:
        values = list(dict.fromkeys(None if is_blank(value) else value for value in rows[name].tolist()))
        filled = [value for value in values if value is not None]
        ordered = sorted(filled) if _numeric(rows[name]) else filled
        return [None] * (may_be_empty and None in values) + ordered

    def is_number(self, name: str) -> bool:
        """Whether a cause can lie along a scale."""
        values = self.causes[name]
        return not self._about.get("words", {}).get(name) and all(type(value) in (int, float) for value in values)

    def _roles(self, x: str | None, by: str | None, varied: list[str]) -> tuple[str, str | None]:
        """Unless they are named: the longest run of numbers on the axis, and the fewest values in the legend."""
        if x is not None and x == by:
            raise ArmorError(f"{quote(x)} cannot be both on the axis and in the legend. Name another for one.")
        count = {name: len(values) for name, values in self.causes.items()}
        free = [name for name in count if name != by] or list(count)
        runs = {name: count[name] * (self.is_number(name) and count[name] > 2) for name in free}
        x = x or max(free, key=lambda name: (count[name] > 1, runs[name], name in varied, count[name]))
        legible = [n for n in count if n != x and (count[n] <= MOST_LINES or (self.is_number(n) and self.is_number(x)))]
        if by is not None and by not in (x, *legible):
            raise ArmorError(f"{quote(by)} has {count[by]:,} values; a legend holds {MOST_LINES}. Make it x instead.")
        ranks = {n: (count[n] > MOST_LINES, n in varied, self.is_number(n), count[n]) for n in legible if count[n] > 1}
        by = by or min(ranks, key=ranks.__getitem__, default=None)
        return x, None if by == x else by

    def title(self, name: str) -> str:
        """What players call a column."""
        return str(self._about.get("titles", {}).get(name) or spoken(name.removeprefix("constants.")))

    def labels(self, names: list[str]) -> dict[str, str]:
        """Titles that differ from each other."""
        return dict(zip(names, numbered([self.title(name) for name in names]), strict=True))

    def worded(self, name: str, value: Any) -> str:
        """A value of a cause as players say it."""
        return "empty" if is_blank(value) else dict(self._about.get("words", {}).get(name, ())).get(value, show(value))

    def now(self, name: str) -> Any:
        """A cause's value in the rules as they stand, if that is known."""
        return self._about.get("now", {}).get(name)

    def where(self, position: Mapping[str, Any]) -> list[dict[Any, Any]]:
        """The rows at these values of some causes. A refused combination stands for all its measure's rows."""
        rows = self.records
        for name, value in position.items():
            values = self.causes[name]
            rows = [row for row in rows if row[name] == value or (row.get(REFUSED) and row[name] not in values)]
        return rows
