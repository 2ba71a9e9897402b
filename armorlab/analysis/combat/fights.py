"""One fight: reading the attacker and the situation, and asking a system for the chances of a round."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from armorlab.analysis.combat import rounds
from armorlab.core import batches
from armorlab.core.dice import Roll
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field
from armorlab.core.kit_text import Worn
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.system import Attack, Batch, Blow, Columns, Combat, Values

USUAL_DAMAGE = "1d8"
FEW = 256  # kits or words that are worth remembering from one call to the next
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
            f"{rules.label} has no attack tables or attack function, so there are no odds to give, and armorlab "
            "invents none. To fight in this kit, convert it first: al.convert(kit, to=al.load('adnd')).kit."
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
    """One round against N kits: by kit and bonus, the chance of each number of hits, and of each harm from one."""

    counts: Array
    harm: Array
    blow: Blow

    @property
    def hits(self) -> Array:
        """The mean number of hits."""
        return self.counts @ np.arange(self.counts.shape[-1])

    @property
    def mean(self) -> Array:
        """The mean damage."""
        return self.hits * (self.harm @ np.arange(self.harm.shape[-1]))

    @property
    def width(self) -> int:
        """One more than the most damage that the round can do."""
        return int((self.counts.shape[-1] - 1) * (self.harm.shape[-1] - 1) + 1)

    def _by_harm(self) -> tuple[Array, Array]:
        """The counts in groups that share one row of harm, and those rows."""
        if self.harm.shape[1] == 1:
            return self.counts, self.harm[:, 0]
        return self.counts.reshape(-1, 1, self.counts.shape[-1]), self.harm.reshape(-1, self.harm.shape[-1])

    def damage(self, width: int) -> Array:
        """The distribution of damage below `width`, a row for each kit and bonus."""
        width = min(width, self.width)
        return rounds.damage(*self._by_harm(), width).reshape(-1, width)

    def lasts(self, hp: Array) -> Array:
        """The mean rounds to lose each `hp`, a row for each kit and bonus."""
        return rounds.mean_rounds(self.damage(int(hp.max())), rounds.any_damage(*self._by_harm()).ravel(), hp)

    def standing(self, hp: Array, last: int) -> Array:
        """The chance of standing by `hp` and round, a row for each kit and bonus."""
        return rounds.standing(self.damage(int(hp.max())), hp, last)


def attack(
    rules: Ruleset, batch: Batch, bonus: Array, rolls: list[Roll], situation: Values, columns: Columns | None = None
) -> list[Round]:
    """A round against each kit in a batch, for each damage roll. `columns` are the kits' stats, if already known."""
    columns, found = rules.compute(batch) if columns is None else columns, []
    for roll in rolls:
        blow = combat(rules).blow(rules, columns, Attack(batch, bonus, roll, situation))
        harm = roll.chances[None, None] if blow.harm is None else blow.harm
        found.append(Round(rounds.hits(blow, situation["attacks"]), harm, blow))
    return found


def unarmored(rules: Ruleset, batch: Batch) -> Batch:
    """The same wearers with nothing on."""
    bare = {name: f.array([f.default]).repeat(batch.size) for name, f in rules.options.items() if f.is_armor}
    return replace(batch.only(np.zeros(len(batch.row), dtype=bool)), options=batch.options | bare)


@dataclass(frozen=True)
class Wearers:
    """A batch that meets many attacks, and whose stats are worked out only once."""

    rules: Ruleset
    batch: Batch

    @cached_property
    def _columns(self) -> Columns:
        return self.rules.compute(self.batch)

    @cached_property
    def naked(self) -> "Wearers":
        """The same wearers with nothing on."""
        return Wearers(self.rules, unarmored(self.rules, self.batch))

    def attacked(self, bonus: Array, rolls: list[Roll], situation: Values) -> list[Round]:
        """A round against each, for each damage roll."""
        return attack(self.rules, self.batch, bonus, rolls, situation, self._columns)


def _wearers(rules: Ruleset, worn: Sequence[Sequence[Worn]], options: Sequence[Values]) -> Wearers:
    return Wearers(rules, batches.legal(rules, batches.of_kits(rules, worn, options)))


@per_ruleset
def _remembered(rules: Ruleset) -> Callable[[Any, Any], Wearers]:
    return lru_cache(maxsize=32)(lambda worn, options: _wearers(rules, worn, list(map(dict, options))))


def wearers(rules: Ruleset, worn: Sequence[tuple[Worn, ...]], options: Sequence[Values]) -> Wearers:
    """Kits ready to fight. A few are remembered, since they mostly meet one attacker after another."""
    if len(worn) > FEW:
        return _wearers(rules, worn, options)
    return _remembered(rules)(tuple(worn), tuple(tuple(each.items()) for each in options))


def share_stopped(taken: Array, bare: Array) -> Array:
    """The share of an unarmored wearer's damage that is prevented; NaN where that wearer takes none."""
    return 1 - taken / np.where(bare > 0, bare, np.nan)
