"""What a search is asked: limits on stats, and pieces to keep, leave out, reuse or cover."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from armorlab.core import batches, body, wearable
from armorlab.core.fields import DECIMALS, Array, show
from armorlab.core.kit import Kit
from armorlab.core.kit_text import Worn
from armorlab.core.names import squash
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Batch, Columns, Need, Stat, Values

Pieces = tuple[int, ...]
"""A kit, as positions in a query's stock."""
COSTS = ("price", "weight")
COUNT = Stat("piece_count", "Pieces worn", -1)
MOST_LEVELS = 60  # a frontier takes each value of a stat that has no more than this
STEPS = 40  # and otherwise climbs it in this many even steps


def numbers(values: Array) -> Array:
    """A stat's values as floats, with NaN for any that is not a number."""
    return np.asarray(pd.to_numeric(values, errors="coerce") if values.dtype == object else values, dtype=float)


class Goal(NamedTuple):
    """A stat to make least (`sign` 1) or greatest (`sign` -1)."""

    stat: str
    sign: int = 1


class Limit(NamedTuple):
    """A bound on a stat: `kind` is `at least`, `at most` or `exactly`."""

    stat: str
    kind: str
    value: Any

    def __str__(self) -> str:
        return f"{self.stat} {self.kind} {show(self.value)}"

    def holds(self, values: Array) -> Array:
        """Which of a stat's values are within the limit."""
        if isinstance(self.value, str):
            return np.array([squash(value) == squash(self.value) for value in values], dtype=bool)
        amounts = numbers(values).round(DECIMALS)
        return (amounts >= self.low) & (amounts <= self.high)

    @property
    def low(self) -> float:
        """The least value allowed."""
        return -math.inf if self.kind == "at most" else self.value

    @property
    def high(self) -> float:
        """The greatest value allowed."""
        return math.inf if self.kind == "at least" else self.value


class Foe(Protocol):
    """An attacker, whose odds against a kit a search treats as more stats."""

    @property
    def stats(self) -> tuple[Stat, ...]:
        """The results of the odds."""

    @property
    def protection(self) -> str:
        """The result that ranks armor."""

    @property
    def situation(self) -> Values:
        """The keywords that describe the attack."""

    def results(self, batch: Batch, columns: Columns) -> Columns:
        """The results for each kit of a batch, whose stats are `columns`."""


def made_of(rules: Ruleset, piece: str) -> list[str]:
    """A piece's materials, where they are known."""
    return [layer.material for layer in rules.layers[piece]]


class Copy(NamedTuple):
    """One piece that an answer may wear, and what it costs to get. It is `on` if it is in the kit being changed."""

    worn: Worn
    price: float
    owned: bool = False
    on: bool = False


def _merit(copy: Copy) -> tuple[Any, ...]:
    """A sort key that puts the best copy of a piece first."""
    return -copy.worn.magic, copy.worn.wear + copy.worn.lost, copy.worn.lost, not copy.owned, not copy.on


@dataclass(frozen=True)
class Query:
    """One question for a search. With `thrifty`, kits of equal cost are ranked by how much of the `kit` they keep.

    If there is a `kit`, each answer is that kit changed, and wear on the whole kit is its own. Otherwise any such
    wear is among the `options`, and lies on every answer. No piece is of a `barred` material, unless it is kept.
    """

    rules: Ruleset
    limits: tuple[Limit, ...] = ()
    keep: tuple[Worn, ...] = ()
    exclude: tuple[str, ...] = ()
    owned: tuple[Worn, ...] = ()
    cover: tuple[str, ...] = ()
    options: tuple[tuple[str, Any], ...] = ()
    kit: Kit | None = None
    thrifty: bool = False
    foe: Foe | None = None
    wearable: bool = False
    barred: tuple[str, ...] = ()

    def limited(self, *limits: Limit) -> Query:
        """The same question with more limits."""
        return replace(self, limits=self.limits + limits)

    def without(self, *limits: Limit) -> Query:
        """The same question with fewer limits."""
        return replace(self, limits=tuple(limit for limit in self.limits if limit not in limits))

    @cached_property
    def costs(self) -> tuple[str, ...]:
        """Those of price and weight that this system has."""
        columns = next(table for table in self.rules.system.tables if table.name == "pieces").fields
        both = {stat.name for stat in self.rules.system.stats} & {column.name for column in columns}
        return tuple(name for name in COSTS if name in both)

    @cached_property
    def totals(self) -> tuple[str, ...]:
        """The stats that add up over the pieces, for this wearer."""
        return tuple(self.rules.system.totals(self.rules, self.wearer))

    @cached_property
    def wearer(self) -> dict[str, Any]:
        """Every option and its value."""
        return {name: field.default for name, field in self.rules.options.items()} | dict(self.options)

    @cached_property
    def odds(self) -> tuple[str, ...]:
        """The names of the foe's results."""
        return tuple(stat.name for stat in self.foe.stats) if self.foe else ()

    @cached_property
    def stats_known(self) -> tuple[Stat, ...]:
        """The stats of the system, the results of the odds, and the number of pieces."""
        return (*self.rules.system.stats, *(self.foe.stats if self.foe else ()), COUNT)

    def stat(self, name: str) -> Stat:
        """The known stat of this name."""
        return next(stat for stat in self.stats_known if stat.name == name)

    def compute(self, batch: Batch) -> Columns:
        """The system's results for a batch, and how many pieces each kit has."""
        return {COUNT.name: np.bincount(batch.row, minlength=batch.size)} | self.rules.compute(batch)

    @cached_property
    def needs(self) -> list[Need]:
        """The rules of wearable kits, if they are asked for."""
        return wearable.needs(self.rules) if self.wearable else []

    def stats(self, *goals: str) -> list[str]:
        """Every stat that a search for these goals must follow."""
        return list(dict.fromkeys([*goals, *(limit.stat for limit in self.limits), *self.costs]))

    def _copies(self, piece: str, price: float) -> list[Copy]:
        """Every way to wear one piece, best first: the one that is on, those owned, and a new one."""
        spare = Counter(each for each in self.owned if each.piece == piece)
        wanted = next((each for each in self.keep if each.piece == piece), None)
        on = next((each for each in (self.kit.worn if self.kit else ()) if each.piece == piece), None)
        # What must be kept, but is neither owned nor sold, has no price to pay.
        to_keep = 0 if spare or math.isnan(price) else price
        found = [Copy(on, to_keep, bool(spare), on=True)] if on else []
        found += [Copy(each, 0, owned=True) for each in spare - Counter([on] if on else [])]
        if wanted and wanted != Worn(piece):  # one very copy must be kept, with its magic or wear
            return [next((copy for copy in found if copy.worn == wanted), Copy(wanted, to_keep, bool(spare)))]
        if wanted and on:
            return found[:1]
        if wanted and not found:
            return [Copy(wanted, to_keep)]
        shares_wear = self.kit is not None and bool(self.kit.wear)
        as_new = any(copy.worn == Worn(piece) and not (copy.on and shares_wear) for copy in found)
        if not as_new and not math.isnan(price):
            found.append(Copy(Worn(piece), price))
        return sorted(found, key=_merit)

    @cached_property
    def _list_prices(self) -> Array:
        """Each piece's price, which is NaN if it is not sold."""
        return self.rules.column("pieces", "price") if "price" in self.costs else np.zeros(len(self.rules.positions))

    @cached_property
    def _ways(self) -> dict[int, list[Copy]]:
        """By position, the ways to wear each piece that is held, or is left out. Any other can only be bought."""
        rules, at = self.rules, self.rules.positions
        held = {each.piece for each in (*self.owned, *self.keep, *(self.kit.worn if self.kit else ()))}
        barred = [piece for piece in at if set(self.barred) & set(made_of(rules, piece))] if self.barred else []
        excluded = {*self.exclude, *barred} - {each.piece for each in self.keep}
        ways = {at[piece]: self._copies(piece, self._list_prices[at[piece]].item()) for piece in held}
        return ways | {at[piece]: [] for piece in excluded}

    @cached_property
    def positions(self) -> Array:
        """The stock, which is every copy that an answer may wear: for each, its piece's position in the table."""
        counts = np.where(np.isnan(self._list_prices), 0, 1)
        counts[list(self._ways)] = [len(copies) for copies in self._ways.values()]
        return np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def held(self) -> dict[int, Copy]:
        """By their places in the stock, the copies of pieces that are owned, kept or on."""
        firsts = np.searchsorted(self.positions, list(self._ways)).tolist()
        return {
            i: c for first, ways in zip(firsts, self._ways.values(), strict=True) for i, c in enumerate(ways, first)
        }

    def copies(self, pieces: Pieces) -> list[Copy]:
        """An answer's copies, in the order of the pieces table."""
        places = sorted(pieces)
        names, prices = list(self.rules.positions), self.prices[places].tolist()
        bought = (
            Copy(Worn(names[at]), price) for at, price in zip(self.positions[places].tolist(), prices, strict=True)
        )
        return [self.held.get(place, copy) for place, copy in zip(places, bought, strict=True)]

    def _each(self, read: Callable[[Copy], float], dtype: type) -> Array:
        """A value for each copy in stock. It is 0 for those that can only be bought."""
        values: Array = np.zeros(len(self.positions), dtype=dtype)
        values[list(self.held)] = [read(copy) for copy in self.held.values()]
        return values

    @cached_property
    def prices(self) -> Array:
        """What each copy costs to get."""
        prices = self._list_prices[self.positions].astype(float)
        prices[list(self.held)] = [copy.price for copy in self.held.values()]
        return prices

    @cached_property
    def is_on(self) -> Array:
        """Which copies are in the `kit`."""
        return self._each(lambda copy: copy.on, bool)

    @cached_property
    def is_owned(self) -> Array:
        """Which copies are owned."""
        return self._each(lambda copy: copy.owned, bool)

    @cached_property
    def is_familiar(self) -> Array:
        """Which copies are owned, and of a piece that the `kit` has."""
        pieces = self.kit.pieces if self.kit else ()
        return self._each(lambda copy: copy.owned and copy.worn.piece in pieces, bool)

    @cached_property
    def magic(self) -> Array:
        """Each copy's magic."""
        return self._each(lambda copy: copy.worn.magic, np.int64)

    @cached_property
    def damage(self) -> Array:
        """Each copy's own wear."""
        return self._each(lambda copy: copy.worn.wear + copy.worn.lost, np.int64)

    @cached_property
    def inferiority(self) -> Array:
        """For each copy, how many copies of its piece are better."""
        return np.arange(len(self.positions)) - np.searchsorted(self.positions, self.positions)

    @cached_property
    def bother(self) -> Array:
        """For each copy, the trouble of wearing it: an owned one is next to none, and a `thrifty` kit's own a gain."""
        return np.where(self.is_familiar & self.thrifty, -1000, np.where(self.is_owned, 1, 1000))

    @cached_property
    def ties(self) -> list[Goal | Array]:
        """What decides between equal kits, in turn: each is a goal, or an amount by copy whose sum should be least."""
        price = [Goal("price")] if "price" in self.costs else []
        weight = [Goal("weight")] if "weight" in self.costs else []
        if self.thrifty and price:
            return [*price, self.bother, *weight, self.inferiority]
        return [*price, *weight, self.bother, self.inferiority]

    @cached_property
    def slots(self) -> list[list[int]]:
        """For each slot, the copies that may fill it, with -1 if it may stay empty."""
        pieces = {each.piece for each in self.keep}
        slots: list[list[int]] = [[] for _ in self.rules.slots]
        kept = {place for place, copy in self.held.items() if copy.worn.piece in pieces}
        for copy, slot in enumerate(self.rules.slot_of[self.positions].tolist()):
            slots[slot].append(copy)
        musts = [[copy for copy in slot if copy in kept] for slot in slots]
        return [must if must else [-1, *slot] for must, slot in zip(musts, slots, strict=True)]

    @cached_property
    def cells(self) -> frozenset[int]:
        """The cells of the body that must be under some piece."""
        return body.cells(" ".join(self.cover))

    @cached_property
    def coverable(self) -> bool:
        """Whether the options leave every cell to cover coverable; a raised visor bares the face."""
        given = [name for name, value in self.options if value != self.rules.options[name].default]
        return not self.cells & body.cells(" ".join(self.rules.options[name].uncovers for name in given))

    def batch(self, choices: Array) -> Batch:
        """A row for each row of copies, where -1 is none. Wear on the `kit` is left out: `answer` shares it."""
        entries = choices[choices >= 0]
        pieces = np.append(self.positions, -1)[choices]
        plain = batches.of_choices(self.rules, pieces, (), self.wearer)
        return replace(plain, magic=self.magic[entries], wear=self.damage[entries])

    def changes(self, pieces: Pieces) -> tuple[list[Worn], list[Worn]]:
        """What an answer takes off the `kit`, and what it puts on."""
        copies = self.copies(pieces)
        staying = [copy.worn for copy in copies if copy.on]
        off = [each for each in (self.kit.worn if self.kit else ()) if each not in staying]
        return off, [copy.worn for copy in copies if not copy.on]

    def answer(self, pieces: Pieces) -> tuple[Sequence[Worn], Mapping[str, Any]]:
        """An answer's pieces and options."""
        off, on = self.changes(pieces)
        if self.kit is None:
            return on, dict(self.options)
        after = self.kit.changed(off, on)
        return after.worn, after.given
