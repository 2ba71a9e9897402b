"""Setting up a grid of fights: reading the attacker and the situation, and asking each system for its chances."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from armorlab.analysis.combat import rounds
from armorlab.core import batches, dice
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field, several
from armorlab.core.kit import Kit, labelled
from armorlab.core.names import Names, listed
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.system import HIT_POINTS, Batch, Combat, Values

MOST_CELLS = 5_000_000
MOST_KITS = 100_000
MOST_SITUATIONS = 2000
MOST_WORK = 2e10
MOST_DEGREES = 3
USUAL_DAMAGE = "1d8"
BONUS = Field("bonus", "whole", "Attack bonus", 0, low=-1000, high=1000, slider=(-5, 15))
DAMAGE = Field(
    "damage", "choice", "Damage", USUAL_DAMAGE, choices=("1d4", "1d6", "1d8", "1d8+1", "1d10", "2d6", "2d6+3", "3d6+3")
)
HP = Field("hp", "whole", "Hit points", 20, low=1, high=10_000, slider=(1, 100))
ATTACKS = Field("attacks", "whole", "Attacks a round", 1, low=1, high=20, slider=(1, 6))


def combat(rules: Ruleset) -> Combat:
    """A system's attack rules, if it has any."""
    if rules.system.combat is None:
        raise ArmorError(
            f"The {rules.name} page has no attack tables, so there are no odds to give, and armorlab invents none. "
            "To fight in this kit, convert it first: al.convert(kit, to=al.load('adnd')).kit."
        )
    return rules.system.combat


@per_ruleset
def situation_fields(rules: Ruleset) -> Mapping[str, Field]:
    """The keywords that describe an attack under these rules."""
    return rules.bound([ATTACKS, *combat(rules).situation])


def read_situation(rules: Ruleset, given: Values) -> Values:
    """The whole situation under these rules, from those of the keywords that they know."""
    return {name: field.read(given.get(name, field.default)) for name, field in situation_fields(rules).items()}


def facing(rules: Ruleset, situation: Values, options: Values) -> Values:
    """A kit's options, with whatever the situation implies."""
    implied = combat(rules).implied
    return {**options, **(implied(rules, situation, options) if implied else {})}


class Round(NamedTuple):
    """One round against N kits: the number of hits by kit and bonus, and one hit's harm by kit."""

    counts: Array
    harm: Array

    @property
    def hits(self) -> Array:
        """The mean number of hits."""
        return self.counts @ np.arange(self.counts.shape[-1])

    @property
    def mean(self) -> Array:
        """The mean damage."""
        return self.hits * (self.harm @ np.arange(self.harm.shape[-1]))[:, None]

    @property
    def width(self) -> int:
        """One more than the most damage that the round can do."""
        return int((self.counts.shape[-1] - 1) * (self.harm.shape[-1] - 1) + 1)

    def damage(self, width: int) -> Array:
        """The distribution of damage below `width`, a row for each kit and bonus."""
        width = min(width, self.width)
        return rounds.damage(self.counts, self.harm, width).reshape(-1, width)

    def lasts(self, hp: Array) -> Array:
        """The mean rounds to lose each `hp`, a row for each kit and bonus."""
        return rounds.mean_rounds(self.damage(int(hp.max())), rounds.any_damage(self.counts, self.harm).ravel(), hp)

    def standing(self, hp: Array, last: int) -> Array:
        """The chance of standing by `hp` and round, a row for each kit and bonus."""
        return rounds.standing(self.damage(int(hp.max())), hp, last)


def attack(rules: Ruleset, batch: Batch, bonus: Array, rolls: list[Array], situation: Values) -> list[Round]:
    """A round against each kit in a batch, for each damage roll."""
    blow = combat(rules).blow(rules, rules.compute(batch), bonus, situation)
    count = rounds.hits(blow, situation["attacks"])
    return [Round(count, blow.harm(roll) if blow.harm else roll[None]) for roll in rolls]


def unarmored(rules: Ruleset, batch: Batch) -> Batch:
    """The same wearers with nothing on."""
    bare = {name: f.array([f.default]).repeat(batch.size) for name, f in rules.options.items() if f.is_armor}
    return replace(batch.only(np.zeros(len(batch.row), dtype=bool)), options=batch.options | bare)


def share_stopped(taken: Array, bare: Array) -> Array:
    """The share of an unarmored wearer's damage that is prevented; NaN where that wearer takes none."""
    return 1 - taken / np.where(bare > 0, bare, np.nan)


class Bout(NamedTuple):
    """Kits of one ruleset in one situation, with where they belong in the grid."""

    rules: Ruleset
    batch: Batch
    rolls: list[Array]
    situation: Values
    kits: Array
    variant: int


Group = tuple[int, Ruleset, Values, list[tuple[str, Array]], list[tuple[int, Values]]]


@dataclass
class Grid:
    """Kits by situation by bonus by damage."""

    labels: list[str]
    kits: list[Kit]
    bonus: Array
    damage: list[tuple[str, Array]] | None
    keywords: dict[str, list[Any]]

    @classmethod
    def read(cls, kits: object, bonus: object, damage: object, keywords: Mapping[str, Any]) -> "Grid":
        """Check a user's arguments."""
        labels, found = labelled(kits, MOST_KITS)
        rulesets = list(dict.fromkeys(kit.rules for kit in found))
        fields = {name: field for rules in rulesets for name, field in rules.options.items()}
        for rules in rulesets:
            fields |= situation_fields(rules)
        where, values = f"odds for {listed(dict.fromkeys(rules.name for rules in rulesets))}", {}
        for typed, value in keywords.items():
            name = Names(fields).find(typed, "keyword", where)
            values[name] = fields[name].read_each(value, MOST_SITUATIONS)
        if math.prod(map(len, values.values())) > MOST_SITUATIONS:
            raise ArmorError(f"The keywords combine into more than the limit of {MOST_SITUATIONS:,} situations.")
        one = isinstance(damage, Mapping)  # an icepool.Die is a mapping
        rolls = (
            None if damage is None else [dice.read(d) for d in ([damage] if one else several(damage, "damage", 1000))]
        )
        grid = cls(labels, found, np.array(BONUS.read_each(bonus, 2001)), rolls, values)
        grid.refuse_rows(1)
        return grid

    @property
    def shape(self) -> tuple[int, int, int, int]:
        """The number of kits, situations, bonuses and damage rolls."""
        return len(self.kits), math.prod(map(len, self.keywords.values())), len(self.bonus), len(self.damage or "x")

    @cached_property
    def width(self) -> int:
        """One more than the most damage that any round could do."""
        most = max(len(roll) - 1 for *_, rolls, _ in self._groups for _, roll in rolls)
        return int(max(most, MOST_DEGREES) * max(self.keywords.get("attacks", [1])) + 1)

    def refuse_rows(self, each: int) -> None:
        """Refuse a result with too many rows, given how many each fight has."""
        if (rows := math.prod(self.shape) * each) > MOST_CELLS:
            raise ArmorError(f"That grid has {rows:,} rows or more; the limit is {MOST_CELLS:,}. Ask for fewer.")

    def refuse_past(self, rows_each: int, work_each: float) -> None:
        """Refuse a grid that is too large, before any of it is worked out."""
        self.refuse_rows(rows_each)
        size, attacks = math.prod(self.shape), max(self.keywords.get("attacks", [1]))
        if size * (work_each + attacks * self.width) + size / len(self.bonus) * self.width**2 > MOST_WORK:
            raise ArmorError(
                "That grid is past the limit on work (about 20 billion steps). "
                "Use fewer rows, smaller dice, or fewer hit points, attacks or rounds."
            )

    @cached_property
    def _groups(self) -> list[Group]:
        """Kits that share a situation, a ruleset and damage rolls, each with its place and its options."""
        rulesets = dict.fromkeys(kit.rules for kit in self.kits)
        found: list[Group] = []
        for variant, values in enumerate(itertools.product(*self.keywords.values())):
            given = dict(zip(self.keywords, values, strict=True))
            for rules in rulesets:
                situation = read_situation(rules, given)
                mine = {
                    name: rules.options[name].read(given[name])
                    for name in given.keys() & rules.options.keys() - situation.keys()
                }
                by_damage: dict[str, list[tuple[int, Values]]] = {}
                for i, kit in ((i, kit) for i, kit in enumerate(self.kits) if kit.rules == rules):
                    options = facing(rules, situation, {**kit.options, **mine})
                    by_damage.setdefault(options.get("damage", USUAL_DAMAGE), []).append((i, options))
                for usual, members in by_damage.items():
                    label, roll = dice.read(usual)
                    rolls = self.damage or [(label if combat(rules).unit == HIT_POINTS else "not used", roll)]
                    found.append((variant, rules, situation, rolls, members))
        return found

    def bouts(self) -> Iterator[Bout]:
        """The grid in parts that one call can work out."""
        step = max(rounds.BLOCK // (len(self.bonus) * self.width), 1)
        for variant, rules, situation, rolls, members in self._groups:
            for start in range(0, len(members), step):
                at, options = zip(*members[start : start + step], strict=True)
                batch = batches.legal(rules, batches.of_kits(rules, [self.kits[i].worn for i in at], options))
                yield Bout(rules, batch, [roll for _, roll in rolls], situation, np.array(at), variant)

    def frame(self, inner: Mapping[str, Array], results: Mapping[str, Array]) -> pd.DataFrame:
        """Results shaped like the grid and then its `inner` axes, as a row for each combination."""
        kits, variants, bonuses, rolls = self.shape
        within = math.prod(map(len, inner.values()))

        def spread(values: Any, repeat: int, tile: int = 1) -> Any:
            return pd.Series(values).array.take(np.tile(np.arange(len(values)).repeat(repeat), tile))

        per_kit = variants * bonuses * rolls * within
        columns = {"kit": spread(self.labels, per_kit)}
        for name, values in zip(
            self.keywords, zip(*itertools.product(*self.keywords.values()), strict=True), strict=True
        ):
            columns[name] = spread(list(values), per_kit // variants, kits)
        columns["bonus"] = np.tile(self.bonus.repeat(rolls * within), kits * variants)
        rolled = np.empty((kits, variants, rolls), dtype=object)
        for variant, _, _, each, members in self._groups:
            rolled[[i for i, _ in members], variant] = [label for label, _ in each]
        which = np.arange(rolled.size).reshape(kits, variants, 1, rolls, 1)
        columns["damage"] = pd.array(rolled.ravel(), "str").take(np.broadcast_to(which, (*self.shape, within)).ravel())
        columns |= {name: np.tile(axis, math.prod(self.shape)) for name, axis in batches.product(inner).items()}
        full = (*self.shape, *map(len, inner.values()))
        columns |= {name: np.broadcast_to(values, full).flatten() for name, values in results.items()}
        columns["system"] = spread([kit.rules.name for kit in self.kits], per_kit)
        columns["unit"] = spread([combat(kit.rules).unit for kit in self.kits], per_kit)
        columns["origin"] = spread(["house" if k.rules.amended else combat(k.rules).origin for k in self.kits], per_kit)
        return pd.DataFrame(columns, copy=False)
