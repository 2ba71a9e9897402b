"""Many fights at once: every kit in every situation, at every bonus, against every damage roll."""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from armorlab.analysis.combat import fights, rounds
from armorlab.analysis.combat.fights import Round
from armorlab.analysis.combat.table import Table
from armorlab.core import dice, progress, ruleset
from armorlab.core.dice import Roll
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field, several
from armorlab.core.kit import Kit, labelled
from armorlab.core.names import Names, listed
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import HIT_POINTS, Batch, Columns, Values

MOST_CELLS = 5_000_000
MOST_KITS = 100_000
MOST_SITUATIONS = 10_000
MOST_WORK = 2e10
MOST_DEGREES = 3
USUAL_WIDTH = 32  # room for the harm of a system that rolls no damage dice
Cost = Callable[[int], tuple[int, float]]
"""From how many amounts of damage a round can do: the rows that each fight gives, and the steps that it takes."""


class Group(NamedTuple):
    """Kits that share a ruleset, a situation and damage rolls: their places in the grid, and their options.

    A kit comes once for each variant that only overrides its options. A system with its own bonus meets all the
    values of that at once, so each of `kits` has a row of `variants`.
    """

    rules: Ruleset
    variants: list[list[int]]
    bonus: Array
    situation: Values
    rolls: list[Roll]
    kits: list[int]
    options: list[Values]

    def part(self, rows: slice) -> "Group":
        """Some of its kits."""
        return self._replace(variants=self.variants[rows], kits=self.kits[rows], options=self.options[rows])


class Bout(NamedTuple):
    """A group, or part of a large one, and its round for each damage roll."""

    group: Group
    where: tuple[Array, Array]
    wearers: fights.Wearers
    rounds: list[Round]

    @property
    def batch(self) -> Batch:
        """The kits."""
        return self.wearers.batch

    def put(self, grid: Array, roll: int, values: Array) -> None:
        """Put results by kit and bonus into an array shaped like the grid. Any further axes are its own."""
        values = np.reshape(values, (len(self.group.kits), len(self.group.bonus), *grid.shape[4:]))
        if fights.combat(self.group.rules).own_bonus:
            grid[self.where] = values[:, :, None, None]
        else:
            grid[*self.where, :, roll] = values[:, None]


def _words(values: Iterable[Any]) -> Array:
    return np.fromiter(values, dtype=object)


def _fields(rules: Ruleset) -> Mapping[str, Field]:
    return {**rules.options, **fights.situation_fields(rules)}


def _read_keywords(rulesets: list[Ruleset], keywords: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The values of each keyword. Every system that has it, in its situation or as an option, must accept them."""
    names = Names(name for rules in rulesets for name in _fields(rules))
    where, values = f"odds for {listed(dict.fromkeys(rules.label for rules in rulesets))}", {}
    for typed, value in keywords.items():
        name = names.find(typed, "keyword", where)
        given = several(value, name, MOST_SITUATIONS)
        for rules in (rules for rules in rulesets if name in _fields(rules)):
            try:
                values[name] = list(map(_fields(rules)[name].read, given))
            except ArmorError as error:
                raise ArmorError(f"In {rules.label}: {error}" if rulesets[1:] else str(error)) from None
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
    _extras: dict[str, Array] = field(default_factory=dict)
    _remarks: list[tuple[Any, Group, tuple[Any, ...]]] = field(default_factory=list)
    _kept: list[Bout] = field(default_factory=list)

    @classmethod
    def read(cls, kits: object, /, bonus: object = 0, damage: object = None, **keywords: Any) -> "Grid":
        """Check a user's arguments."""
        labels, found = labelled(kits, MOST_KITS)
        rulesets = list(dict.fromkeys(kit.rules for kit in found))
        values = _read_keywords(rulesets, keywords)
        if isinstance(damage, Mapping):  # an icepool.Die is a mapping, and is one roll
            damage = [damage]
        rolls = None if damage is None else [dice.read(each) for each in several(damage, "damage", 1000)]
        grid = cls(labels, found, np.array(fights.BONUS.read_each(bonus, 2001)), rolls, values)
        grid._refuse_rows(1)
        if all(fights.combat(rules).own_bonus for rules in rulesets) and (grid.bonus.any() or rolls):
            own = fights.combat(rulesets[0]).own_bonus
            raise ArmorError(f"{rulesets[0].label} takes no bonus or damage dice. Give {own}= and weapon= instead.")
        return grid

    @cached_property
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
        situations = [
            dict(zip(self.keywords, each, strict=True)) for each in itertools.product(*self.keywords.values())
        ]
        return [group for rules, kits in places.items() for group in self._grouped(rules, kits, situations)]

    def _grouped(self, rules: Ruleset, kits: list[int], situations: list[dict[str, Any]]) -> Iterable[Group]:
        """The groups of one ruleset's kits. A weapon may do other damage to some of them, such as large ones."""
        own, alike = fights.combat(rules).own_bonus, dict[Any, list[int]]()
        for variant, given in enumerate(situations):
            rest = tuple(value for name, value in given.items() if name != own)
            alike.setdefault(rest if own else variant, []).append(variant)
        groups: dict[tuple[Any, ...], Group] = {}
        for variants in alike.values():
            given, bonus = situations[variants[0]], self.bonus
            if own:
                bonus = np.array([situations[i].get(own, _fields(rules)[own].default) for i in variants])
            situation = fights.read_situation(rules, given)
            overriding = given.keys() & rules.options.keys() - situation.keys()
            overrides = {name: rules.options[name].read(given[name]) for name in overriding}
            for i in kits:
                options = fights.facing(rules, situation, {**self.kits[i].options, **overrides})
                usual = options.get("damage", fights.USUAL_DAMAGE)
                if (key := (usual, len(variants), *situation.values())) not in groups:
                    groups[key] = Group(rules, [], bonus, situation, self._rolls(rules, usual), [], [])
                groups[key].variants.append(variants)
                groups[key].kits.append(i)
                groups[key].options.append(options)
        return groups.values()

    def _rolls(self, rules: Ruleset, usual: str) -> list[Roll]:
        if fights.combat(rules).own_bonus:
            return [Roll("by its table", np.ones(1), "0")]
        roll = dice.read(usual)
        return self.damage or [roll if fights.combat(rules).unit == HIT_POINTS else roll._replace(label="not used")]

    def bouts(self, cost: Cost) -> Iterator[Bout]:
        """The grid in parts that one call can work out. One that is too large is refused before any is."""
        highest_roll = max(len(roll.chances) - 1 for group in self._groups for roll in group.rolls)
        width = max(highest_roll, MOST_DEGREES) * self._attacks + 1
        self._refuse_past(cost, width)
        return self._bouts(cost, max(width, USUAL_WIDTH))

    def _bouts(self, cost: Cost, width: int) -> Iterator[Bout]:
        """A small grid keeps its bouts, since a panel asks it several questions."""
        kept = []
        for bout in self._kept or self._worked_out(width):
            self._refuse_past(cost, max(each.width for each in bout.rounds))  # harm may exceed the damage roll
            if math.prod(self.shape) <= fights.FEW:
                kept.append(bout)
            yield bout
        self._kept = kept

    def _worked_out(self, width: int) -> Iterator[Bout]:
        with progress.bar("Working out the odds", len(self.kits) * self.shape[1]) as bar:
            for whole in self._groups:
                step = max(rounds.BLOCK // (len(whole.bonus) * width), 1)
                for start in range(0, len(whole.kits), step):
                    group = whole.part(slice(start, start + step))
                    wearers = fights.wearers(group.rules, [self.kits[i].worn for i in group.kits], group.options)
                    found = wearers.attacked(group.bonus, group.rolls, group.situation)
                    bout = Bout(group, (np.array(group.kits)[:, None], np.array(group.variants)), wearers, found)
                    self._keep_remarks(bout)
                    yield bout
                    bar.update(len(group.kits) * len(group.variants[0]))

    def _keep_remarks(self, bout: Bout) -> None:
        """Keep what a system says beside the harm: other chances, and what its figures rest on."""
        for roll, each in enumerate(bout.rounds):
            for name, chances in each.blow.extras.items():
                bout.put(self._extras.setdefault(name, np.full(self.shape, np.nan)), roll, chances)
        self._remarks.append((bout.where, bout.group, bout.rounds[0].blow[-2:]))

    @cached_property
    def _said(self) -> Columns:
        """By kit and variant: the `origin` and any `note`; and the weapon that each was really attacked with."""
        said = {name: np.full(self.shape[:2], None, dtype=object) for name in ("weapon", "origin", "note")}
        for where, group, (origin, note) in self._remarks:
            said["origin"][where] = "house" if group.rules.amended else origin or fights.combat(group.rules).origin
            said["note"][where] = note or None
            said["weapon"][where] = group.situation.get("weapon")
        return said

    def _bonuses(self) -> dict[str, Array]:
        """By kit, variant and bonus: `bonus` and any system's own. Each is empty for a kit that does not use it."""
        found = {"bonus": np.broadcast_to(self.bonus, self.shape[:3]).astype(float)}
        for where, group, _ in self._remarks:
            if own := fights.combat(group.rules).own_bonus:
                found.setdefault(own, np.full(self.shape[:3], np.nan))[where] = group.bonus[:, None]
                found["bonus"][where] = np.nan
        return {name: values if np.isnan(values).any() else values.astype(np.int64) for name, values in found.items()}

    @cached_property
    def _asked(self) -> Columns:
        """The columns that say which fight a row is about."""
        kits, variants, _, rolls = self.shape
        columns = {"kit": _words(self.labels)}
        situations = list(itertools.product(*self.keywords.values()))
        for i, name in enumerate(self.keywords):
            columns[name] = _words(values[i] for values in situations).reshape(1, variants)
        if self._said["weapon"].any():
            columns["weapon"] = self._said["weapon"]
        columns |= reversed(self._bonuses().items())
        rolled = np.empty((kits, variants, rolls), dtype=object)
        for where, group, _ in self._remarks:
            rolled[where] = [roll.label for roll in group.rolls]
        return columns | {"damage": rolled[:, :, None]}

    @cached_property
    def _remarked(self) -> Columns:
        """The columns that follow the results: a system's other chances, and what its figures rest on."""
        columns, rulesets = {}, [kit.rules for kit in self.kits]
        if self._extras:
            # A table with no such severity gives it no chance; a system with no criticals leaves them all empty.
            has_any = ~np.isnan(list(self._extras.values())).all(axis=0)
            for name, values in sorted(self._extras.items()):
                columns[name] = np.where(has_any, np.nan_to_num(values), np.nan)
        columns["system"] = _words(ruleset.labels(rulesets))
        columns["unit"] = _words(fights.combat(rules).unit for rules in rulesets)
        columns["origin"] = self._said["origin"]
        if self._said["note"].any():
            columns["note"] = self._said["note"]
        return columns

    def table(self, inner: Columns, results: Columns) -> Table:
        """Once the bouts are done: results that are shaped like the grid and then its `inner` axes."""
        axes = {name: axis.reshape(*[1] * i, -1) for i, (name, axis) in enumerate(inner.items(), len(self.shape))}
        return Table((*self.shape, *map(len, inner.values())), self._asked | axes | results | self._remarked)
