"""What differs for the same kits under two rulesets: their stats, their odds, and how they wear out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from armorlab.analysis.combat import fights
from armorlab.core import batches, dice, progress
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field, show
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Batch, Columns, Values, Wear

MOST_TRIED = 30
"""The most values of one keyword that are all tried. Of a longer run, a few are."""
BONUSES = (0, 5, 10, -5)
MOST_SWEPT = 100_000
ALIKE = 1e-9
ODDS = ("hit", "mean_damage", "critical")
"""The odds that are listed whenever they differ. Any others are listed only where none of these does."""
SPREAD, WEAKEN, RUIN = "damage_spread", "hits_to_weaken", "hits_to_ruin"


class Change(NamedTuple):
    """A result that differs, `when` the attack or the wear is so."""

    name: str
    before: Any
    after: Any
    when: tuple[tuple[str, Any], ...] = ()

    @property
    def heading(self) -> str:
        """Such as `hit (attacks=2)`."""
        when = "; ".join(f"{name}={show(value)}" for name, value in self.when)
        return f"{self.name} ({when})" if when else self.name


Changes = dict[int, list[Change]]
"""By a kit's place."""


@dataclass
class Side:
    """Some kits under one of the rulesets."""

    rules: Ruleset
    batch: Batch
    _faced: dict[Any, tuple[Batch, Columns]] = field(default_factory=dict)

    @cached_property
    def columns(self) -> Columns:
        """Their stats."""
        return self.rules.compute(self.batch)

    def only(self, places: Sequence[int]) -> "Side":
        """Some of the kits."""
        return self if len(places) == self.batch.size else Side(self.rules, self.batch.kits(np.array(places, int)))

    @cached_property
    def _wearers(self) -> tuple[list[Values], Array]:
        """The different sets of options, and which of them each kit has."""
        kits, which = batches.distinct(self.rules, self.batch.only(np.zeros(len(self.batch.row), dtype=bool)))
        return [options for _, options in kits], which

    def facing(self, situation: Values) -> tuple[Batch, Columns, Array]:
        """The kits with the options that a situation implies, their stats, and the damage roll that each meets."""
        if fights.combat(self.rules).implied is None:
            return self.batch, self.columns, np.full(self.batch.size, fights.USUAL_DAMAGE)
        wearers, which = self._wearers
        faced = [fights.facing(self.rules, situation, options) for options in wearers]
        damage = np.array([options.get("damage", fights.USUAL_DAMAGE) for options in faced])[which]
        key = tuple(tuple(options[name] for options in faced) for name in self.rules.options)
        if key not in self._faced:
            options = {
                name: f.array(each)[which] for (name, f), each in zip(self.rules.options.items(), key, strict=True)
            }
            own = self.batch
            batch = Batch(own.size, own.row, own.piece, own.magic, own.wear, options)
            self._faced[key] = batch, self.rules.compute(batch)
        return *self._faced[key], damage


def of_stats(before: Side, after: Side) -> Changes:
    """The stats that both have, and that would be shown differently."""
    found: Changes = {}
    for name in (name for name in before.rules.stat_names if name in after.rules.stat_names):
        old, new = before.columns[name], after.columns[name]
        at = np.flatnonzero(old.astype(object) != new if old.dtype != new.dtype else old != new)
        for i, was, now in zip(at.tolist(), old[at].tolist(), new[at].tolist(), strict=True):
            if show(was) != show(now):
                found.setdefault(i, []).append(Change(name, was, now))
    return found


def tried(keyword: Field) -> list[Any]:
    """The values of an option, or of a part of the situation, that are worth trying beside its default."""
    values: Sequence[Any] = (True, False) if keyword.kind == "flag" else keyword.choices
    if keyword.kind in ("whole", "amount"):
        usual = round(keyword.default or 0)
        low, high = keyword.slider or (int(max(keyword.low, usual - 6)), int(min(keyword.high, usual + 6)))
        values = range(low, high + 1)
        if len(values) > (MOST_TRIED if keyword.slider else MOST_TRIED // 4):
            values = list(dict.fromkeys(np.linspace(low, high, 4).round().astype(int).tolist()))
    return [value for value in values if value != keyword.default]


def is_slow(rules: Ruleset) -> bool:
    """Whether each attack is worked out on its own, as those of a designer's function are."""
    return rules.system.combat is not None and rules.system.combat.most < np.inf


def _attacks(rules: Ruleset) -> Iterator[tuple[dict[str, Any], str, list[int]]]:
    """The usual attack, and then others that each differ from it in one way; each with the bonuses to try."""
    fields, own = fights.situation_fields(rules), fights.combat(rules).own_bonus
    name, bonuses = (own, [fields[own].default, *tried(fields[own])]) if own else ("bonus", list(BONUSES))
    yield {}, name, bonuses[:2] if is_slow(rules) else bonuses
    others = [keyword for keyword in fields.values() if keyword.name != own]
    altered = [{keyword.name: value} for keyword in others for value in tried(keyword)]
    yield from ((given, name, bonuses[:1] if is_slow(rules) else bonuses) for given in altered)
    # Against very good armor, nothing may matter but to the best attacker, such as one of the highest level.
    best = {keyword.name: keyword.slider[1] for keyword in others if keyword.slider and keyword.name != "attacks"}
    if best and not is_slow(rules):
        yield from ((given | best, name, bonuses) for given in altered if not given.keys() & best.keys())


def _odds(side: Side, given: Values, bonuses: list[int]) -> Columns:
    """Each of the odds, by kit and bonus."""
    situation, found = fights.read_situation(side.rules, given), dict[str, Array]()
    batch, columns, damage = side.facing(situation)
    for notation in np.unique(damage).tolist():
        (each,) = fights.attack(side.rules, batch, np.array(bonuses), [dice.read(notation)], situation, columns)
        amounts, hits = np.arange(each.harm.shape[-1]), each.hits
        mean = each.harm @ amounts
        spread = np.sqrt(np.maximum(each.harm @ amounts**2 - mean**2, 0).round(12)) * (hits > 0)
        odds = {"hit": hits / situation["attacks"], "mean_damage": hits * mean, **each.blow.extras, SPREAD: spread}
        for name, values in odds.items():
            found[name] = np.where((damage == notation)[:, None], values, found.get(name, np.zeros_like(hits)))
    return found


def _under_attack(before: Side, after: Side, given: Values, bonus: str, bonuses: list[int], done: Changes) -> Changes:
    """For each kit that is not `done`, the odds that differ at the first bonus at which any do."""
    old, new = _odds(before, given, bonuses), _odds(after, given, bonuses)
    nothing = np.zeros_like(old["hit"])
    pairs = {name: (old.get(name, nothing), new.get(name, nothing)) for name in old | new}
    differ = {name: abs(was - now) > ALIKE for name, (was, now) in pairs.items()}
    somehow, found = np.any(list(differ.values()), axis=0), {}
    for i in (i for i in np.flatnonzero(somehow.any(axis=1)).tolist() if i not in done):
        j = int(somehow[i].argmax())
        names = [name for name in differ if differ[name][i, j]]
        when = (*given.items(), *([(bonus, bonuses[j])] if j else []))
        listed = [name for name in names if name in ODDS] or names
        figures = {name: [round(each.item(i, j), 12) for each in pairs[name]] for name in listed}
        found[i] = [Change(name, was, now, when) for name, (was, now) in figures.items()]
    return found


def _by_headline(side: Side) -> list[list[int]]:
    groups: dict[Any, list[int]] = {}
    for i, value in enumerate(side.columns[side.rules.system.headline].tolist()):
        groups.setdefault(value, []).append(i)
    return list(groups.values())


def exposed(before: Side, after: Side) -> Array:
    """Which kits may meet other odds: all of them, unless the system says what its attacks read."""
    old, new = before.rules, after.rules
    combat = old.system.combat
    if combat is None or not combat.stats or any(old.rows(name) != new.rows(name) for name in combat.tables):
        return np.ones(before.batch.size, dtype=bool)
    return np.any([before.columns[name] != after.columns[name] for name in combat.stats], axis=0)


def of_odds(before: Side, after: Side) -> Changes:
    """For each kit, the odds that differ under the first attack that tells the rulesets apart."""
    found: Changes = {}
    if not (before.batch.size and before.rules.system.combat and after.rules.system.combat):
        return found
    known = fights.situation_fields(after.rules)
    for given, bonus, bonuses in (attack for attack in _attacks(before.rules) if attack[0].keys() <= known.keys()):
        progress.check()
        try:
            found |= _under_attack(before, after, given, bonus, bonuses, found)
        except ArmorError:  # an attack that is refused cannot be compared, but it may be refused for only some armor
            for places in _by_headline(after):
                with suppress(ArmorError):
                    some = _under_attack(before.only(places), after.only(places), given, bonus, bonuses, {})
                    found = {places[i]: changes for i, changes in some.items()} | found
        if len(found) == before.batch.size:
            break
    return found


def _wear(rules: Ruleset) -> Wear:
    assert rules.system.wear is not None
    return rules.system.wear


def _settled(side: Side) -> Side:
    """The kits as a battle finds them: without what wear has already destroyed."""
    if side.columns["kept"].all():
        return side
    different, which = batches.distinct(side.rules, side.batch)
    settled = [Kit(side.rules, *each).settled() for each in different]
    kits = [settled[i] for i in which.tolist()]
    return Side(side.rules, batches.of_kits(side.rules, [kit.worn for kit in kits], [kit.given for kit in kits]))


class _Decay:
    """Kits at each further point of wear. Kit `i` has `counts[i]` rows, from `starts[i]`."""

    def __init__(self, side: Side, counts: Array) -> None:
        rules, own, wear = side.rules, side.batch, _wear(side.rules)
        self.starts, self._counts, self._rate = counts.cumsum() - counts, counts, wear.hits_a_point(rules)
        self._points = np.arange(counts.sum()) - self.starts.repeat(counts)
        times = counts[own.row]
        row = np.arange(times.sum()) + (self.starts[own.row] - (times.cumsum() - times)).repeat(times)
        options = {name: column.repeat(counts) for name, column in own.options.items()}
        options[wear.options[0]] = options[wear.options[0]] + self._points
        piece, magic, worn = (column.repeat(times) for column in (own.piece, own.magic, own.wear))
        batch = Batch(len(self._points), row, piece, magic, worn, options)
        self.columns = rules.compute(batch)
        ranked = (stat for stat in rules.system.stats if stat.better and stat.name != wear.stat)
        weaker = np.any([stat.better * self._change(self.columns[stat.name]) < 0 for stat in ranked], axis=0)
        left, whole = self.columns[wear.stat], batch.sum(self.columns["kept"])
        ruined = (self._change(whole) < 0) | ((left == 0) & (self._change(left) < 0))
        self.ends = {WEAKEN: self.first(weaker), RUIN: self.first(ruined)}

    def hits(self, end: str, kit: int) -> int | None:
        """The hits in one battle that bring a kit to one of its `ends`."""
        points = self.ends[end][kit]
        return None if points is None else points * self._rate

    def _change(self, column: Array) -> Array:
        return column - column[self.starts].repeat(self._counts)

    def first(self, holds: Array) -> list[int | None]:
        """For each kit, the fewest points at which something holds, if it ever does."""
        never = len(self._points)
        least = np.minimum.reduceat(np.where(holds, self._points, never), self.starts)
        return [None if points == never else points for points in least.tolist()]


def _wearing_out(before: Side, after: Side, counts: Array) -> Iterator[list[Change]]:
    old, new, rules = _Decay(before, counts), _Decay(after, counts), before.rules
    option = _wear(rules).options[0]
    differ = {name: old.columns[name] != new.columns[name] for name in rules.stat_names}
    for i, parting in enumerate(old.first(np.any(list(differ.values()), axis=0))):
        changes = []
        for name in old.ends:
            was, now = old.hits(name, i), new.hits(name, i)
            changes += [Change(name, was, now)] * (was != now)
        if parting and all(old.ends[name][i] == new.ends[name][i] for name in old.ends):
            row = old.starts[i] + parting
            names = [name for name in differ if differ[name][row]]
            when = ((option, old.columns[option].item(row)),)
            for name in [rules.system.headline] if rules.system.headline in names else names:
                changes.append(Change(name, old.columns[name].item(row), new.columns[name].item(row), when))
        yield changes


def of_wear(before: Side, after: Side) -> Changes:
    """The hits that weaken each kit and that ruin it; or, if it lasts alike, how it first differs as it wears."""
    found: Changes = {}
    if not (before.batch.size and before.rules.system.wears and after.rules.system.wears):
        return found
    before, after, stat = _settled(before), _settled(after), _wear(before.rules).stat
    counts = np.maximum(before.columns[stat], after.columns[stat]) + 1
    parts = counts.cumsum() // MOST_SWEPT
    for places in (np.flatnonzero(parts == part).tolist() for part in np.unique(parts)):
        progress.check()
        each = _wearing_out(before.only(places), after.only(places), counts[places])
        found |= {i: changes for i, changes in zip(places, each, strict=True) if changes}
    return found
