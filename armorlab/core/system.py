"""What a module in `armorlab.rulebooks` provides: one `System`."""

from __future__ import annotations

import math
import pickle
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from armorlab.core import body
from armorlab.core.dice import Roll
from armorlab.core.fields import Array, Field, show
from armorlab.core.names import listed
from armorlab.core.tables import Table

if TYPE_CHECKING:
    from armorlab.core.kit import Kit
    from armorlab.core.kit_text import Worn
    from armorlab.core.query import Query
    from armorlab.core.ruleset import Ruleset
    from armorlab.core.search_model import Problem

HIT_POINTS = "hit points"
Columns = dict[str, Array]
Values = Mapping[str, Any]


@dataclass(frozen=True)
class Batch:
    """N kits as arrays. Each piece worn is one entry of `row`, `piece`, `magic` and `wear`; options have N values."""

    size: int
    row: Array
    piece: Array
    magic: Array
    wear: Array
    options: Columns

    def sum(self, per_entry: Array) -> Array:
        """For each kit, the sum of a value that each entry has; whole numbers stay whole."""
        sums = np.bincount(self.row, per_entry, self.size)
        return sums.round(6).astype(float) if per_entry.dtype.kind == "f" else sums.astype(np.int64)

    def total(self, per_piece: Array) -> Array:
        """For each kit, the sum of a column of the pieces table."""
        return self.sum(per_piece[self.piece])

    def only(self, entries: Array) -> Batch:
        """The same kits with only the entries in a mask."""
        at = np.flatnonzero(entries)
        return Batch(self.size, self.row[at], self.piece[at], self.magic[at], self.wear[at], self.options)

    def kits(self, rows: Array) -> Batch:
        """Only the kits in some rows, which must rise."""
        place = np.full(self.size, -1)
        place[rows] = np.arange(len(rows))
        own = self.only(place[self.row] >= 0)
        options = {name: column[rows] for name, column in self.options.items()}
        return Batch(len(rows), place[own.row], own.piece, own.magic, own.wear, options)

    def pick(self, among: Array) -> tuple[Array, Array]:
        """For each kit, the one piece worn from a mask of the pieces table (or -1), and its magic."""
        chosen = among[self.piece]
        return self.sum(chosen * (self.piece + 1)) - 1, self.sum(chosen * self.magic)


class Stat(NamedTuple):
    """One result. `better` is +1 if more is better for the wearer, -1 if less is, and 0 if it is not ranked.

    A `penalty` is a drawback of armor in play. `where` puts the number on those locations of the body figure.
    Stats of one `family`, such as protection against edges at each location, are shown there together.
    `felt` names the way in which a penalty hinders, such as movement, so that conversions can compare two systems'.
    If the number is the mean of a roll, `dice` names the stat that says what to roll. `words` are as for a `Field`.
    A `proxy` only stands for protection: it orders armor, but the odds say whether more of it is better.
    """

    name: str
    label: str
    better: int = 0
    unit: str = ""
    penalty: bool = False
    where: str = ""
    on_card: bool = True
    searchable: bool = True
    family: str = ""
    felt: str = ""
    dice: str = ""
    proxy: bool = False
    words: tuple[tuple[Any, str], ...] = ()

    def worded(self, value: Any) -> Any:
        """A value as players say it."""
        return dict(self.words).get(value, value)

    @property
    def title(self) -> str:
        """The label with its unit."""
        return f"{self.label} ({self.unit})" if self.unit else self.label


class Step(NamedTuple):
    """One line of a kit's working."""

    step: str
    value: Any
    rule: str
    origin: str


class Need(NamedTuple):
    """A rule of wearable kits: the sum of `counted` over the pieces worn must be from `least` to `most`.

    It holds for kits that have one of the `calling` pieces, if any are given, and whose stat has the value in `case`,
    if one is given. `words` say what is counted.
    """

    rule: str
    words: str
    counted: Array
    least: int
    most: float
    calling: Array | None = None
    case: tuple[str, str] | None = None


class Guard(NamedTuple):
    """A defense with some `uses` a round. While it lasts, every hit spends a use, and so do some misses."""

    uses: Array
    hit: Array
    miss_spends: Array


class Attack(NamedTuple):
    """One attacker, at each of several bonuses, against the N kits of a batch."""

    batch: Batch
    bonus: Array
    roll: Roll
    situation: Values


class Blow(NamedTuple):
    """What one attack does to N kits.

    `hit` is its chance by kit and bonus once any `guard` is used up. `harm` has the chance of each loss from a hit, by
    kit and bonus; either axis may be 1 long if it makes no difference. Without it, a hit does its whole damage roll.
    `extras` are other chances to report, by kit and bonus. `origin` and `note` say what this attack's figures rest on.
    """

    hit: Array
    harm: Array | None = None
    guard: Guard | None = None
    extras: Mapping[str, Array] = MappingProxyType({})
    origin: str = ""
    note: str = ""


class Combat(NamedTuple):
    """How a system resolves attacks.

    `blow` takes the computed columns and the attack, and one call of `odds` may ask it for `most` attacks. From the
    situation and a kit's options, `implied` may give the `damage` to use when the caller gives none, and options to
    override. A system with its `own_bonus`, a field of its situation, uses that and neither `bonus` nor `damage`.
    If `blow` reads nothing of a kit but some `stats`, and nothing of the rules but some `tables`, it may say so.
    """

    blow: Callable[[Ruleset, Columns, Attack], Blow]
    situation: tuple[Field, ...]
    origin: str
    unit: str = HIT_POINTS
    implied: Callable[[Ruleset, Values, Values], Values] | None = None
    most: float = math.inf
    own_bonus: str = ""
    stats: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()


class Natural(NamedTuple):
    """A system's natural armor. `option` gives it, and is `bare` for skin; `better` is 1 if more is better, else -1.

    `also` are other options that mean nothing without it. It `adds` to worn armor, or else the better counts.
    """

    option: str
    bare: Callable[[Ruleset], int]
    better: int
    also: tuple[str, ...] = ()
    adds: bool = False

    @property
    def options(self) -> tuple[str, ...]:
        """All the options that describe natural armor."""
        return self.option, *self.also


class Wear(NamedTuple):
    """How a system's armor wears out. `options` are those that hold the wear on a whole kit.

    `settle` drops what is destroyed. `change` strips a settled kit to some of its pieces, and then puts on others.
    `battle` takes hits and `repair` points, each with the name of one piece or None. Wear lowers `stat`, whose
    points are called `unit`, by one for each `hits_a_point`. `danger` says in words what more wear would do to a kit.
    """

    options: tuple[str, ...]
    settle: Callable[[Kit], Kit]
    change: Callable[[Kit, Sequence[Worn], Sequence[Worn]], Kit]
    battle: Callable[[Kit, int, str | None], Kit]
    repair: Callable[[Kit, int | None, str | None], Kit]
    hits_a_point: Callable[[Ruleset], int]
    stat: str
    unit: str
    danger: Callable[[Kit], str]


class Display(NamedTuple):
    """What cards and panels show of a system. The defaults suit any system.

    Panels start from the named kit `example`. The wardrobe draws `chart`, a name in `al.charts`, with controls for
    the keywords `chart_asks`. The duel offers the parts of the situation in `duel_asks`, each with its first value,
    or else all of them; a duel with no kits given has `duel_kit`, a label and kit text. A card repeats the steps of
    the working that are named in `card_steps`, and adds the first stat of each pair in `card_if_unlike` where it
    differs from the second. The steps in `tile_steps` stand beside the headline. With `criticals`, the wardrobe shows
    the chance of a Rolemaster critical. From a kit and the answers to `chart_asks`, `idle` gives each option, setting
    or part of the situation that changes nothing in the wardrobe just now, with the reason.
    """

    example: str = ""
    chart: str = ""
    chart_asks: tuple[str, ...] = ()
    duel_asks: tuple[tuple[str, Any], ...] | None = None
    duel_kit: tuple[str, str] | None = None
    card_steps: tuple[str, ...] = ("Special",)
    card_if_unlike: tuple[tuple[str, str], ...] = ()
    criticals: bool = False
    tile_steps: tuple[str, ...] = ()
    idle: Callable[[Kit, Values], Iterable[tuple[str, str]]] | None = None


def constructed(rules: Ruleset) -> dict[str, tuple[body.Layer, ...]]:
    """Each piece's layers, from a `construction` table."""
    return {piece: body.layers(piece, row["layers"]) for piece, row in rules.rows("construction").items()}


def constructed_shields(rules: Ruleset) -> dict[str, int]:
    """Each shield's size, from a `construction` table if there is one."""
    rows = rules.rows("construction") if "construction" in rules.tables else {}
    return {piece: row["shield_size"] for piece, row in rows.items() if row["shield_size"]}


def costs(rules: Ruleset, wearer: Values) -> Iterable[str]:
    """Weight and price, which add up over the pieces in any system that has them."""
    return [name for name in ("weight", "price") if name in rules.stat_names]


@dataclass(frozen=True)
class System:
    """One game's armor rules. `docs/code.md` explains each part."""

    name: str
    title: str
    credit: str
    idea: str
    tables: tuple[Table, ...]
    options: tuple[Field, ...]
    stats: tuple[Stat, ...]
    headline: str
    compute: Callable[[Ruleset, Batch], Columns]
    steps: Callable[[Kit, Values], Iterable[Step]]
    short_title: str = ""
    settings: tuple[Field, ...] = ()
    combat: Combat | None = None
    layers: Callable[[Ruleset], dict[str, tuple[body.Layer, ...]]] = constructed
    shields: Callable[[Ruleset], dict[str, int]] = constructed_shields
    suit_slot: str = "suit"
    totals: Callable[[Ruleset, Values], Iterable[str]] = costs
    search: Callable[[Query, Sequence[str]], Problem] | None = None
    wearable: Callable[[Ruleset], Iterable[Need]] | None = None
    search_sliders: tuple[tuple[str, str], ...] = ()
    most_kits: int = 2_000_000
    fingerprint: str = ""
    max_magic: Callable[[Ruleset], Array] | None = None
    wear: Wear | None = None
    display: Display = Display()  # noqa: RUF009 (a tuple never changes)
    slot_setting: tuple[str, str] | None = None
    faults: Callable[[Ruleset], Iterable[str]] | None = None
    refusals: Callable[[Ruleset, Batch], Iterable[tuple[Array, str]]] | None = None
    summary: Callable[[Ruleset, Values], Array] | None = None
    natural: Natural | None = None
    add_weapon: Callable[..., Ruleset] | None = None
    gaps: Callable[[Ruleset], Iterable[tuple[str, str]]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        from armorlab.core import pickling  # slow to load

        return _unpickled, (pickling.dumps(vars(self)),)

    @property
    def wears(self) -> bool:
        """Whether the system has rules for wear."""
        return self.wear is not None

    @property
    def wear_options(self) -> tuple[str, ...]:
        """The options that hold the wear on a whole kit."""
        return self.wear.options if self.wear else ()

    def stat(self, name: str) -> Stat:
        """The stat of that name."""
        return next(stat for stat in self.stats if stat.name == name)


def _unpickled(parts: bytes) -> System:
    return System(**pickle.loads(parts))


def sum_text(values: Iterable[Any]) -> str:
    """Numbers as a sum to read.

    >>> sum_text([10, -1, 0.5])
    '10 - 1 + 0.5'
    """
    return " + ".join(f"{value:g}" for value in values).replace("+ -", "- ") or "0"


def named_sum(parts: Iterable[tuple[str, float]]) -> str:
    """A sum to read, with what each number comes from.

    >>> named_sum([("hauberk", 80), ("cowl", 15)])
    'hauberk 80 + cowl 15'
    """
    return " + ".join(f"{name} {show(value)}" for name, value in parts) or "nothing adds to it"


def cost_steps(kit: Kit, values: Values, names: Sequence[str]) -> Iterable[Step]:
    """The working of plain sums over the pieces, such as weight and price."""
    rows = [kit.rules.rows("pieces")[name] for name in names]
    for stat in map(kit.rules.system.stat, ("weight", "price")):
        parts = [row[stat.name] for row in rows]
        unsold = [name for name, part in zip(names, parts, strict=True) if part is None]
        rule = f"not sold: {listed(unsold)}" if unsold else named_sum(zip(names, parts, strict=True))
        yield Step(stat.title, values[stat.name], rule, kit.rules.origin(pieces=names))


def specials(kit: Kit) -> Iterable[Step]:
    """What the `special` column says of each piece worn."""
    for name in kit.pieces:
        if (row := kit.rules.rows("pieces")[name])["special"]:
            yield Step("Special", row["special"], name, row["origin"])
