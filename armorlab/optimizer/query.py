"""What a search is asked: limits on stats, and pieces to keep, leave out, reuse or cover."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from armorlab import body, kit_text
from armorlab.errors import ArmorError
from armorlab.fields import Array, Field, read_keywords, several, show
from armorlab.kit import Kit
from armorlab.kit_text import Worn
from armorlab.names import Names, listed, quote, squash
from armorlab.ruleset import Ruleset, as_rules

Pieces = tuple[int, ...]
"""A kit, as positions in the pieces table."""
COSTS = ("price", "weight")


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
        return (values >= self.low) & (values <= self.high)

    @property
    def low(self) -> float:
        """The least value allowed."""
        return -math.inf if self.kind == "at most" else self.value

    @property
    def high(self) -> float:
        """The greatest value allowed."""
        return math.inf if self.kind == "at least" else self.value


@dataclass(frozen=True)
class Query:
    """One question for a search. With `thrifty`, kits of equal cost are ranked by how many owned pieces they keep."""

    rules: Ruleset
    limits: tuple[Limit, ...] = ()
    keep: tuple[Worn, ...] = ()
    exclude: tuple[str, ...] = ()
    owned: tuple[Worn, ...] = ()
    cover: tuple[str, ...] = ()
    options: tuple[tuple[str, Any], ...] = ()
    thrifty: bool = False

    def limited(self, *limits: Limit) -> Query:
        """The same question with more limits."""
        return replace(self, limits=self.limits + limits)

    def without(self, *limits: Limit) -> Query:
        """The same question with fewer limits."""
        return replace(self, limits=tuple(limit for limit in self.limits if limit not in limits))

    def wanting(self, other: Query) -> Query:
        """The same question, also keeping and covering what another does."""
        kept = Kit(self.rules, dict.fromkeys(self.keep + other.keep), dict(self.options))
        return replace(self, keep=kept.worn, cover=self.cover + other.cover)

    @cached_property
    def costs(self) -> tuple[str, ...]:
        """Those of price and weight that this system has."""
        return tuple(name for name in COSTS if name in self.rules.stat_names)

    @cached_property
    def states(self) -> dict[str, Worn]:
        """The magic and wear of the pieces kept or owned."""
        plain_first = sorted(self.owned + self.keep, key=lambda each: any(each[1:]))
        return {each.piece: each for each in plain_first}

    @cached_property
    def wearer(self) -> dict[str, Any]:
        """Every option and its value."""
        return {name: field.default for name, field in self.rules.options.items()} | dict(self.options)

    def among(self, pieces: Iterable[Worn]) -> Array:
        """A mask of the pieces table."""
        mask = np.zeros(len(self.rules.positions), dtype=bool)
        mask[[self.rules.positions[each.piece] for each in pieces]] = True
        return mask

    @cached_property
    def prices(self) -> Array:
        """What each piece costs to get: 0 if it is owned, NaN if it cannot be had."""
        listed_at = (
            self.rules.column("pieces", "price") if "price" in self.costs else np.zeros(len(self.rules.positions))
        )
        return np.where(self.among(self.owned) | (self.among(self.keep) & np.isnan(listed_at)), 0, listed_at)

    @cached_property
    def slots(self) -> list[list[int]]:
        """For each slot, the positions of the pieces that may fill it, with -1 if it may stay empty."""
        allowed = ~np.isnan(self.prices) & ~self.among(map(Worn, self.exclude))
        kept, found = self.among(self.keep), []
        for names in self.rules.slots.values():
            slot = [self.rules.positions[name] for name in names]
            found.append([p for p in slot if kept[p]] or [-1, *(p for p in slot if allowed[p])])
        return found

    @cached_property
    def cells(self) -> frozenset[int]:
        """The cells of the body that must be under some piece."""
        return body.cells(" ".join(self.cover))

    @cached_property
    def coverable(self) -> bool:
        """Whether the options leave every cell to cover coverable; a raised visor bares the face."""
        given = [name for name, value in self.options if value != self.rules.options[name].default]
        return not self.cells & body.cells(" ".join(self.rules.options[name].uncovers for name in given))

    def worn(self, pieces: Pieces) -> list[Worn]:
        """A search's answer, with magic and wear."""
        names = self.rules.column("pieces", "piece")
        return [self.states.get(name) or Worn(name) for name in names[sorted(pieces)]]


def _pieces(rules: Ruleset, given: Any, name: str) -> tuple[Worn, ...]:
    each = [] if given is None else several(given, name, 5000, least=0)
    found = [w for one in each for w in kit_text.read(rules, str(one.settled()) if isinstance(one, Kit) else one).worn]
    return tuple(dict.fromkeys(found))


def ranked(rules: Ruleset, name: object, what: str) -> str:
    """The name of a stat that can be made least or greatest."""
    stat = rules.system.stat(Names(rules.stat_names).find(name, "stat", rules.name))
    if not (stat.better and stat.searchable):
        choices = listed((stat.name for stat in rules.system.stats if stat.better and stat.searchable), "or")
        raise ArmorError(f"{what} cannot use {stat.name!r}. Choose {choices}.")
    return stat.name


def _limits(rules: Ruleset, kind: str, given: Any) -> Iterable[Limit]:
    keyword = kind.replace(" ", "_")
    if not isinstance(given, Mapping):
        raise ArmorError(
            f"Give {keyword} as stats and values, like {{{rules.system.headline!r}: 5}}, not {quote(given)}."
        )
    for typed, value in given.items():
        name = Names(rules.stat_names).find(typed, "stat", rules.name)
        if kind == "exactly" and isinstance(rules.wear().values[name], str):
            yield Limit(name, kind, Field(name, "text").read(value))
        else:
            field = Field(ranked(rules, name, keyword), "amount", low=0 if name in COSTS else -1e12, high=1e12)
            yield Limit(name, kind, field.read(int(value) if isinstance(value, bool) else value))


def read(
    rules: Ruleset,
    exactly: Any = None,
    at_least: Any = None,
    at_most: Any = None,
    keep: Any = None,
    exclude: Any = None,
    owned: Any = None,
    cover: Any = None,
    **options: Any,
) -> Query:
    """Check a user's arguments."""
    as_rules(rules)
    kinds = {"exactly": exactly, "at least": at_least, "at most": at_most}
    limits = tuple(limit for kind, given in kinds.items() if given is not None for limit in _limits(rules, kind, given))
    for name in options:
        Names([*rules.options, "exactly", "at_least", "at_most", "keep", "exclude", "owned", "cover"]).find(
            name, "keyword"
        )
    wearer = {k: v for each in (owned, keep) if isinstance(each, Kit) for k, v in each.settled().given.items()}
    wearer |= read_keywords(rules.options, options, "option", rules.name)
    kept = Kit(rules, _pieces(rules, keep, "keep"), wearer)
    excluded = tuple(each.piece for each in _pieces(rules, exclude, "exclude"))
    if both := [quote(name) for name in kept.pieces if name in excluded]:
        raise ArmorError(f"keep and exclude both name {listed(both)}. Take it out of one.")
    places = [] if cover is None else several(cover, "cover", 100, least=0)
    covered = tuple(
        dict.fromkeys(
            body.describe(body.cells(str(place))).replace(" and ", ", ") for place in places if str(place).strip()
        )
    )
    return Query(rules, limits, kept.worn, excluded, _pieces(rules, owned, "owned"), covered, tuple(kept.given.items()))
