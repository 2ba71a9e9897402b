"""What a search is asked: limits on stats, and pieces to keep, leave out, reuse or cover."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from armorlab.core import batches, body, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field, read_keywords, several, show
from armorlab.core.kit import Kit
from armorlab.core.kit_text import Item, Worn
from armorlab.core.names import Names, listed, quote, squash
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.core.system import Batch

Pieces = tuple[int, ...]
"""A kit, as positions in a query's `stock`."""
COSTS = ("price", "weight")
TWO_KITS = (
    "A search can change only one kit that has wear on the whole of it. "
    "Give any other wear piece by piece, like 'mail cowl (wear 3)'."
)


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
    """One question for a search. With `thrifty`, kits of equal cost are ranked by how many owned pieces they keep.

    If there is a `kit`, each answer is that kit changed, and wear on the whole kit is its own. Otherwise any such
    wear is among the `options`, and lies on every answer.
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

    def limited(self, *limits: Limit) -> Query:
        """The same question with more limits."""
        return replace(self, limits=self.limits + limits)

    def without(self, *limits: Limit) -> Query:
        """The same question with fewer limits."""
        return replace(self, limits=tuple(limit for limit in self.limits if limit not in limits))

    @cached_property
    def costs(self) -> tuple[str, ...]:
        """Those of price and weight that this system has."""
        return tuple(name for name in COSTS if name in self.rules.stat_names)

    @cached_property
    def wearer(self) -> dict[str, Any]:
        """Every option and its value."""
        return {name: field.default for name, field in self.rules.options.items()} | dict(self.options)

    def _copies(self, piece: str, price: float) -> list[Copy]:
        """Every way to wear one piece, best first: the one that is on, those owned, and a new one."""
        spare = Counter(each for each in self.owned if each.piece == piece)
        wanted = next((each for each in self.keep if each.piece == piece), None)
        on = next((each for each in (self.kit.worn if self.kit else ()) if each.piece == piece), None)
        # What must be kept, but is neither owned nor sold, has no price to pay.
        free = bool(spare) or math.isnan(price)
        found = [Copy(on, 0 if free else price, bool(spare), on=True)] if on else []
        found += [Copy(each, 0, owned=True) for each in spare - Counter([on] if on else [])]
        if wanted and wanted != Worn(piece):
            return [copy for copy in found if copy.worn == wanted][:1] or [
                Copy(wanted, 0 if free else price, bool(spare))
            ]
        if wanted and (on or (not found and free)):
            return found[:1] or [Copy(wanted, 0)]
        shares_wear = self.kit is not None and bool(self.kit.wear)
        as_new = any(copy.worn == Worn(piece) and not (copy.on and shares_wear) for copy in found)
        if not as_new and not math.isnan(price):
            found.append(Copy(Worn(piece), price))
        return sorted(found, key=_merit)

    @cached_property
    def stock(self) -> list[Copy]:
        """All that an answer may wear, in the order of the pieces table."""
        names = self.rules.positions
        prices = self.rules.column("pieces", "price").tolist() if "price" in self.costs else [0] * len(names)
        held = {each.piece for each in (*self.owned, *self.keep, *(self.kit.worn if self.kit else ()))}
        found, excluded = [], set(self.exclude)
        for piece, price in zip(names, prices, strict=True):
            if piece in held and piece not in excluded:
                found += self._copies(piece, price)
            elif piece not in excluded and not math.isnan(price):
                found.append(Copy(Worn(piece), price))
        return found

    @cached_property
    def positions(self) -> Array:
        """For each copy in stock, its piece's position in the pieces table."""
        return np.array([self.rules.positions[copy.worn.piece] for copy in self.stock], dtype=np.int64)

    @cached_property
    def prices(self) -> Array:
        """What each copy costs to get."""
        return np.array([copy.price for copy in self.stock], dtype=float)

    @cached_property
    def is_owned(self) -> Array:
        """Which copies are owned."""
        return np.array([copy.owned for copy in self.stock], dtype=bool)

    @cached_property
    def damage(self) -> Array:
        """Each copy's own wear."""
        return np.array([copy.worn.wear + copy.worn.lost for copy in self.stock], dtype=np.int64)

    @cached_property
    def inferiority(self) -> Array:
        """For each copy, how many copies of its piece are better."""
        return np.arange(len(self.stock)) - np.searchsorted(self.positions, self.positions)

    @cached_property
    def slots(self) -> list[list[int]]:
        """For each slot, the copies that may fill it, with -1 if it may stay empty."""
        kept, slots = {each.piece for each in self.keep}, [list[int]() for _ in self.rules.slots]
        for copy, slot in enumerate(self.rules.slot_of[self.positions].tolist()):
            slots[slot].append(copy)
        return [[copy for copy in slot if self.stock[copy].worn.piece in kept] or [-1, *slot] for slot in slots]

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
        magic = np.array([copy.worn.magic for copy in self.stock], dtype=np.int64)
        plain = batches.of_choices(self.rules, pieces, (), self.wearer)
        return replace(plain, magic=magic[entries], wear=self.damage[entries])

    def changes(self, pieces: Pieces) -> tuple[list[Worn], list[Worn]]:
        """What an answer takes off the `kit`, and what it puts on."""
        copies = [self.stock[copy] for copy in sorted(pieces)]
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


def _items(rules: Ruleset, given: Any, name: str) -> list[Item]:
    """Each kit or line of kit text in an argument. A kit counts as its text."""
    lines = [] if given is None else kit_text.lines([given])
    if any(isinstance(line, Kit) and line.rules.name != rules.name for line in lines):
        raise ArmorError(f"{name} has a kit of another system. Convert it to {rules.name} first, with al.convert.")
    return [kit_text.read(rules, str(line) if isinstance(line, Kit) else line) for line in lines]


class _Holding(NamedTuple):
    """What `keep` or `owned` says: its pieces and options, and the kit among them that has wear on the whole."""

    pieces: tuple[Worn, ...]
    options: dict[str, Any]
    kit: Kit | None


def _holding(rules: Ruleset, given: Any, name: str, keywords: Mapping[str, Any]) -> _Holding:
    """Read `keep` or `owned`. Wear that is not written with some pieces belongs to all of them, worn together."""
    items, wearing = _items(rules, given, name), rules.system.wear_options
    battered = [item for item in items if item.worn and any(value for key, value in item.options if key in wearing)]
    if len(battered) > 1:
        raise ArmorError(TWO_KITS)
    options = kit_text.options_of(pair for item in items for pair in item.options if pair[0] not in keywords)
    wear = {key: value for key, value in {**options, **keywords}.items() if key in wearing and value}
    together = [each for item in battered or items for each in item.worn] if wear else []
    loose = [each for item in items if not wear or (battered and item is not battered[0]) for each in item.worn]
    try:
        kit = Kit(rules, together, wear).settled() if together else None
    except ArmorError as error:
        raise ArmorError(f"With wear on the whole kit, {name} must be a kit that can be worn. {error}") from None
    return _Holding((*(kit.worn if kit else ()), *loose), options, kit)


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
    /,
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
    keywords = read_keywords(rules.options, options, "option", rules.name)
    details = {key: value for key, value in keywords.items() if key not in rules.system.wear_options}
    mine = _holding(rules, owned, "owned", keywords)
    musts = _holding(rules, keep, "keep", details)
    if musts.kit and not mine.kit:
        musts = _holding(rules, keep, "keep", keywords)  # a keyword overrides the kit's own wear
    if mine.kit and musts.kit and not set(musts.kit.worn) <= set(mine.kit.worn):
        raise ArmorError(TWO_KITS)
    wearer, kit = mine.options | musts.options | keywords, mine.kit or musts.kit
    if kit:
        wearer = {key: value for key, value in wearer.items() if key not in rules.system.wear_options}
        kit = kit.using(**wearer)
    kept = Kit(rules, dict.fromkeys(musts.pieces), wearer)
    excluded = tuple(each.piece for item in _items(rules, exclude, "exclude") for each in item.worn)
    if both := [quote(name) for name in kept.pieces if name in excluded]:
        raise ArmorError(f"keep and exclude both name {listed(both)}. Take it out of one.")
    places = [] if cover is None else several(cover, "cover", 100, least=0)
    covered = tuple(
        dict.fromkeys(
            body.describe(body.cells(str(place))).replace(" and ", ", ") for place in places if str(place).strip()
        )
    )
    return Query(rules, limits, kept.worn, excluded, mine.pieces, covered, tuple(kept.given.items()), kit)
