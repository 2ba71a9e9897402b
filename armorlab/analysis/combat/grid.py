"""Many fights at once: every kit in every situation, at every bonus, against every damage roll."""

import itertools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from armorlab.analysis.combat import fights, rounds
from armorlab.analysis.combat.fights import Round
from armorlab.core import batches, dice, progress, ruleset
from armorlab.core.dice import Roll
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field, several
from armorlab.core.kit import Kit, labelled
from armorlab.core.names import Names, listed
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import HIT_POINTS, Batch, Values

MOST_CELLS = 5_000_000
MOST_KITS = 100_000
MOST_SITUATIONS = 2000
MOST_WORK = 2e10
MOST_DEGREES = 3
Cost = Callable[[int], tuple[int, float]]
"""From how many amounts of damage a round can do: the rows that each fight gives, and the steps that it takes."""


class Group(NamedTuple):
    """Kits that share a ruleset, a situation and damage rolls: their places in the grid, and their options."""

    rules: Ruleset
    variant: int
    situation: Values
    rolls: list[Roll]
    kits: list[int]
    options: list[Values]


class Bout(NamedTuple):
    """Part of a group: its round for each damage roll, and where that belongs in an array shaped like the grid."""

    group: Group
    batch: Batch
    rounds: list[tuple[Round, tuple[Any, ...]]]


def _read_keywords(rulesets: list[Ruleset], keywords: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values of each keyword, which is part of some system's situation or one of its options."""
    fields: dict[str, Field] = {name: field for rules in rulesets for name, field in rules.options.items()}
    for rules in rulesets:
        fields |= fights.situation_fields(rules)
    where, values = f"odds for {listed(dict.fromkeys(rules.label for rules in rulesets))}", {}
    for typed, value in keywords.items():
        name = Names(fields).find(typed, "keyword", where)
        values[name] = fields[name].read_each(value, MOST_SITUATIONS)
    if math.prod(map(len, values.values())) > MOST_SITUATIONS:
        raise ArmorError(f"The keywords combine into more than the limit of {MOST_SITUATIONS:,} situations.")
    return values


@dataclass
class Grid:
    """Kits by situation by bonus by damage. `damage` is None if each kit meets its system's usual roll."""

    labels: list[str]
    kits: list[Kit]
    bonus: Array
    damage: list[Roll] | None
    keywords: dict[str, list[Any]]

    @classmethod
    def read(cls, kits: object, bonus: object, damage: object, keywords: Mapping[str, Any]) -> "Grid":
        """Check a user's arguments."""
        labels, found = labelled(kits, MOST_KITS)
        values = _read_keywords(list(dict.fromkeys(kit.rules for kit in found)), keywords)
        if isinstance(damage, Mapping):  # an icepool.Die is a mapping, and is one roll
            damage = [damage]
        rolls = None if damage is None else [dice.read(each) for each in several(damage, "damage", 1000)]
        grid = cls(labels, found, np.array(fights.BONUS.read_each(bonus, 2001)), rolls, values)
        grid._refuse_rows(1)
        return grid

    @property
    def shape(self) -> tuple[int, int, int, int]:
        """The number of kits, situations, bonuses and damage rolls."""
        rolls = 1 if self.damage is None else len(self.damage)
        return len(self.kits), math.prod(map(len, self.keywords.values())), len(self.bonus), rolls

    @property
    def _attacks(self) -> int:
        return max(self.keywords.get("attacks", [1]))

    def _refuse_rows(self, each: int) -> None:
        if (rows := math.prod(self.shape) * each) > MOST_CELLS:
            raise ArmorError(f"That grid has {rows:,} rows or more; the limit is {MOST_CELLS:,}. Ask for fewer.")

    def _refuse_past(self, cost: Cost, width: int) -> None:
        rows_each, steps_each = cost(width)
        self._refuse_rows(rows_each)
        size = math.prod(self.shape)
        if size * (steps_each + self._attacks * width) + size / len(self.bonus) * width**2 > MOST_WORK:
            raise ArmorError(
                "That grid is past the limit on work (about 20 billion steps). "
                "Use fewer rows, smaller dice, or fewer hit points, attacks or rounds."
            )

    @cached_property
    def _groups(self) -> list[Group]:
        places: dict[Ruleset, list[int]] = {}
        for i, kit in enumerate(self.kits):
            places.setdefault(kit.rules, []).append(i)
        for rules, kits in places.items():
            if (asked := len(kits) * math.prod(self.shape[1:])) > (most := fights.combat(rules).most):
                raise ArmorError(f"That is {asked:,} attacks in {rules.label}; the limit is {most:,}. Ask for fewer.")
        found = []
        for variant, values in enumerate(itertools.product(*self.keywords.values())):
            for rules, kits in places.items():
                found += self._grouped(rules, kits, variant, dict(zip(self.keywords, values, strict=True)))
        return found

    def _grouped(self, rules: Ruleset, kits: list[int], variant: int, given: Values) -> list[Group]:
        """Kits of one ruleset in one situation. A weapon may do other damage to some of them, such as large ones."""
        situation = fights.read_situation(rules, given)
        overriding = given.keys() & rules.options.keys() - situation.keys()
        overrides = {name: rules.options[name].read(given[name]) for name in overriding}
        groups: dict[str, Group] = {}
        for i in kits:
            options = fights.facing(rules, situation, {**self.kits[i].options, **overrides})
            usual = options.get("damage", fights.USUAL_DAMAGE)
            if usual not in groups:
                roll = dice.read(usual)
                roll = roll if fights.combat(rules).unit == HIT_POINTS else roll._replace(label="not used")
                groups[usual] = Group(rules, variant, situation, self.damage or [roll], [], [])
            groups[usual].kits.append(i)
            groups[usual].options.append(options)
        return list(groups.values())

    def bouts(self, cost: Cost) -> Iterator[Bout]:
        """The grid in parts that one call can work out. One that is too large is refused before any is."""
        highest_roll = max(len(roll.chances) - 1 for group in self._groups for roll in group.rolls)
        width = max(highest_roll, MOST_DEGREES) * self._attacks + 1
        self._refuse_past(cost, width)
        step = max(rounds.BLOCK // (len(self.bonus) * width), 1)
        return self._bouts(cost, step)

    def _bouts(self, cost: Cost, step: int) -> Iterator[Bout]:
        with progress.bar("Working out the odds", len(self.kits) * self.shape[1]) as bar:
            for group in self._groups:
                for start in range(0, len(group.kits), step):
                    at, options = group.kits[start : start + step], group.options[start : start + step]
                    batch = batches.of_kits(group.rules, [self.kits[i].worn for i in at], options)
                    found = fights.attack(
                        group.rules, batches.legal(group.rules, batch), self.bonus, group.rolls, group.situation
                    )
                    self._refuse_past(cost, max(each.width for each in found))  # harm may exceed the damage roll
                    places = [(at, group.variant, slice(None), i) for i in range(len(found))]
                    yield Bout(group, batch, list(zip(found, places, strict=True)))
                    bar.update(len(at))

    def frame(self, inner: Mapping[str, Array], results: Mapping[str, Array]) -> pd.DataFrame:
        """Results shaped like the grid and then its `inner` axes, as a row for each combination."""
        kits, variants, bonuses, rolls = self.shape
        within = math.prod(map(len, inner.values()))
        per_kit = variants * bonuses * rolls * within

        def spread(values: Any, repeat: int = per_kit, tile: int = 1) -> Any:
            return pd.Series(values).array.take(np.tile(np.arange(len(values)).repeat(repeat), tile))

        columns = {"kit": spread(self.labels)}
        situations = list(itertools.product(*self.keywords.values()))
        for i, name in enumerate(self.keywords):
            columns[name] = spread([values[i] for values in situations], per_kit // variants, kits)
        columns["bonus"] = np.tile(self.bonus.repeat(rolls * within), kits * variants)
        rolled = np.empty((kits, variants, rolls), dtype=object)
        for group in self._groups:
            rolled[group.kits, group.variant] = [roll.label for roll in group.rolls]
        which = np.arange(rolled.size).reshape(kits, variants, 1, rolls, 1)
        columns["damage"] = pd.array(rolled.ravel(), "str").take(np.broadcast_to(which, (*self.shape, within)).ravel())
        columns |= {name: np.tile(axis, math.prod(self.shape)) for name, axis in batches.product(inner).items()}
        full = (*self.shape, *map(len, inner.values()))
        columns |= {name: np.broadcast_to(values, full).flatten() for name, values in results.items()}
        rulesets = [kit.rules for kit in self.kits]
        columns["system"] = spread(ruleset.labels(rulesets))
        columns["unit"] = spread([fights.combat(rules).unit for rules in rulesets])
        columns["origin"] = spread(["house" if rules.amended else fights.combat(rules).origin for rules in rulesets])
        return pd.DataFrame(columns, copy=False)
