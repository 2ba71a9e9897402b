"""The attacker that a search is `against`, and the results of `odds` as stats of a kit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from armorlab.analysis.combat import fights
from armorlab.analysis.combat.grid import Grid, Group
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.names import Names, quote, squash
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Batch, Columns, Stat, Values

Against = Mapping[str, Any]
PLACES = 12  # so that equal odds are equal floats, whatever order their sums were taken in
CHANCE = "chance"
USUAL = (
    Stat("hit", "Hit", -1, CHANCE),
    Stat("mean_damage", "Damage a round", -1),
    Stat("stopped", "Damage stopped", 1, "share"),
    Stat("mean_rounds", "Rounds standing", 1),
)
_USUAL_NAMES = Names(each.name for each in USUAL)


def stat(name: str) -> Stat:
    """A result of odds as a stat. Any but the usual four is the chance of some harm, such as a critical."""
    result = name.removeprefix("odds_")
    other = Stat(result, " ".join(word.capitalize() for word in result.split("_")), -1, CHANCE)
    return next((each for each in USUAL if each.name == result), other)._replace(name=name)


def is_result(rules: Ruleset, typed: object) -> bool:
    """Whether a name is that of a result of odds, and of no stat of these rules."""
    name = squash(typed).removeprefix("odds")
    known = name.startswith("critical") or _USUAL_NAMES.get(name) is not None
    return known and Names(stat.name for stat in rules.system.stats).get(typed) is None


def _column(rules: Ruleset, result: str) -> str:
    """A result's own name, unless the system has a stat of that name."""
    return f"odds_{result}" if any(stat.name == result for stat in rules.system.stats) else result


@dataclass(frozen=True)
class Attacker:
    """One attacker against one wearer. Those with equal `key`s give equal results."""

    key: tuple[Any, ...]
    group: Group = field(compare=False)
    implied: Values = field(compare=False)
    hp: int = field(compare=False)
    bare: float = field(compare=False)
    stats: tuple[Stat, ...] = field(compare=False)
    protection: str = field(compare=False)

    @property
    def situation(self) -> Values:
        """The keywords that describe the attack."""
        return self.group.situation

    def results(self, batch: Batch, columns: Columns) -> Columns:
        """What `odds` gives for each kit of a batch, whose stats are `columns`."""
        rules, group = self.group.rules, self.group
        if not batch.size:
            return {each.name: np.empty(0) for each in self.stats}
        if self.implied:
            implied = {name: rules.options[name].array([v]).repeat(batch.size) for name, v in self.implied.items()}
            batch = replace(batch, options=batch.options | implied)
            columns = rules.compute(batch)
        (fought,) = fights.attack(rules, batch, group.bonus, group.rolls, group.situation, columns)
        found = {
            "hit": fought.hits / group.situation["attacks"],
            "mean_damage": fought.mean,
            "stopped": fights.share_stopped(fought.mean, np.array(self.bare)),
            "mean_rounds": fought.lasts(np.array([self.hp])),
            **fought.blow.extras,
        }
        return {_column(rules, name): np.ravel(values).round(PLACES) + 0.0 for name, values in found.items()}


def split(rules: Ruleset, against: Against | None) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords of `against` that describe the attacker, and those that are the wearer's options."""
    if against is None:
        return {}, {}
    if not isinstance(against, Mapping):
        raise ArmorError(f"Give against as keywords of odds, like {{'attacks': 2}}, or {{}}, not {quote(against)}.")
    attacking = ["bonus", "damage", "hp", *fights.situation_fields(rules)]
    names = Names([*rules.options, *attacking])
    given = {names.find(typed, "keyword", f"odds for {rules.label}"): value for typed, value in against.items()}
    return {k: v for k, v in given.items() if k in attacking}, {k: v for k, v in given.items() if k not in attacking}


def read(wearer: Kit, keywords: Against) -> Attacker:
    """The attacker that some keywords of `odds` describe."""
    rules, situation = wearer.rules, dict(keywords)
    fights.combat(rules)
    hp = fights.HP.read(situation.pop("hp", fights.HP.default))
    grid = Grid.read(wearer, **situation)
    if max(grid.shape) > 1:
        raise ArmorError("A search is against one attacker. Give each keyword in against one value.")
    (bout,) = grid.bouts(lambda width: (1, hp * min(hp, width)))
    group, extras = bout.group, bout.rounds[0].blow.extras
    (naked,) = bout.rounds
    armor = [field for field in rules.options.values() if field.is_armor]
    if wearer.worn or any(group.options[0][field.name] != field.default for field in armor):
        (naked,) = fights.attack(rules, fights.unarmored(rules, bout.batch), group.bonus, group.rolls, group.situation)
    implied = {name: group.options[0][name] for name, was in wearer.options.items() if group.options[0][name] != was}
    names = [_column(rules, name) for name in (*(each.name for each in USUAL), *extras)]
    protection = _column(rules, "critical" if "critical" in extras else "stopped")
    key = (*group.situation.items(), *group.bonus.tolist(), group.rolls[0].label, *group.rolls[0].chances.tolist(), hp)
    return Attacker(key, group, implied, hp, naked.mean.item(), tuple(map(stat, names)), protection)
