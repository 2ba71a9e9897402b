"""The results that `compare` lists, in players' words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from armorlab.analysis.combat import fights
from armorlab.analysis.design import effects
from armorlab.analysis.design.cells import in_sentence
from armorlab.analysis.design.compare import Difference
from armorlab.core.fields import DECIMALS, show
from armorlab.core.names import Names, listed
from armorlab.core.ruleset import Ruleset, per_ruleset, per_tables
from armorlab.core.system import HIT_POINTS, Stat

PERCENT = "per cent"
SEVERITY = "critical_"
_FINER_ODDS = (SEVERITY, effects.SPREAD)
_HEADING = re.compile(r"(\w+) \((\w+=.*)\)")


def is_chance(stat: Stat) -> bool:
    """Whether a result is one of the odds that are told in per cent. A designer's own stat is told as it is."""
    return stat.unit == PERCENT and not stat.on_card


@per_tables()
def others(rules: Ruleset) -> list[Stat]:
    """The results beside the stats that these rules can give."""
    found = []
    if combat := rules.system.combat:
        unit = "" if combat.unit == HIT_POINTS else combat.unit
        found += [
            Stat("hit", "Chance to be hit", -1, PERCENT, on_card=False),
            Stat("mean_damage", "Damage a round", -1, unit),
        ]
        found += [Stat("critical", "Chance of a critical", -1, PERCENT, on_card=False)] * rules.system.display.criticals
    if rules.system.wears:
        found += [Stat(effects.WEAKEN, "Hits until weakened", 1), Stat(effects.RUIN, "Hits until ruined", 1)]
    return [stat for stat in found if stat.name not in rules.stat_names]


class Result(NamedTuple):
    """What a row of `compare` is about, and `when`, such as `attacks a round: 2`."""

    stat: Stat
    when: str = ""

    def number(self, value: Any) -> Any:
        """A value in the stat's unit."""
        return value * 100 if is_chance(self.stat) else value

    def _figures(self, before: Any, after: Any) -> list[str]:
        """Both values, with as many decimals as tell them apart."""
        values = [self.stat.worded(self.number(value)) for value in (before, after)]
        for places in range(1 if is_chance(self.stat) else 2, DECIMALS + 1):
            said = [show(round(value, places) if isinstance(value, float) else value) for value in values]
            if said[0] != said[1]:
                break
        is_count = self.stat.name in (effects.WEAKEN, effects.RUIN)
        return ["never" if is_count and each == "-" else each for each in said]

    def said(self, before: Any, after: Any) -> str:
        """Such as `Chance to be hit 30% to 35%`."""
        was, now = self._figures(before, after)
        return f"{self.stat.label} {was}% to {now}%" if is_chance(self.stat) else f"{self.stat.title} {was} to {now}"


def in_words(rules: Ruleset, changes: Sequence[Difference]) -> dict[str, str]:
    """All that changes in each kit. What holds only under some attack or wear is followed by that, in brackets."""
    results, said = _results(rules, changes), dict[str, dict[str, list[str]]]()
    for kit, heading, before, after, _ in changes:
        result = results[heading]
        said.setdefault(kit, {}).setdefault(result.when, []).append(result.said(before, after))
    return {
        kit: "; ".join(f"{listed(each)} ({when})" if when else "; ".join(each) for when, each in parts.items())
        for kit, parts in said.items()
    }


def _when(rules: Ruleset, keywords: str) -> str:
    situation = fights.situation_fields(rules) if rules.system.combat else {}
    fields, said = {**rules.options, **situation, "bonus": fights.BONUS}, []
    for name, _, value in (each.partition("=") for each in re.split(r"; (?=\w+=)", keywords)):
        label = in_sentence(fields[name].label or name.replace("_", " "))
        said.append(
            label if fields[name].kind == "flag" and value == show(True) else f"{label}: {fields[name].worded(value)}"
        )
    return ", ".join(said)


def read(rules: Ruleset, heading: str) -> Result:
    """The result in the `stat` column of `compare`."""
    stats = {stat.name: stat for stat in (*rules.system.stats, *others(rules))}
    found = None if heading in stats else _HEADING.fullmatch(heading)
    name, when = (found[1], _when(rules, found[2])) if found else (heading, "")
    if name not in stats and name.startswith(SEVERITY):
        return Result(
            Stat(name, f"Chance of critical {name.removeprefix(SEVERITY).upper()}", -1, PERCENT, on_card=False), when
        )
    label = "Spread of the damage from a hit" if name == effects.SPREAD else name.replace("_", " ").capitalize()
    return Result(stats.get(name, Stat(name, label)), when)


def _results(rules: Ruleset, changes: Sequence[Difference]) -> dict[str, Result]:
    """What these changes are about, by heading."""
    return {heading: read(rules, heading) for heading in dict.fromkeys(change.stat for change in changes)}


def explained(rules: Ruleset, changes: Sequence[Difference]) -> Iterator[str]:
    """What a reader needs to know of any odds and wear among these results."""
    names = {result.stat.name for result in _results(rules, changes).values()} - set(rules.stat_names)
    if any(name in effects.ODDS or name.startswith(_FINER_ODDS) for name in names):
        fields = fights.situation_fields(rules).values()
        usual = [f"{f.name}={show(f.default)}" for f in fields if f.default is not None and f.kind != "flag"]
        yield f"Odds are for the first attack that shows a change. The usual one has {_when(rules, '; '.join(usual))}."
    if names & {effects.WEAKEN, effects.RUIN}:
        yield (
            "Hits are those taken in one battle. A kit is weakened when wear first makes another of its numbers worse, "
            "and ruined when wear destroys a piece or leaves no armor."
        )


@per_ruleset
def chartable(rules: Ruleset) -> list[Stat]:
    """The results that are numbers."""
    values = rules.wear().values
    return [stat for stat in rules.system.stats if not isinstance(values[stat.name], str | bool)] + others(rules)


def _telling(rules: Ruleset, results: Iterable[Result]) -> Stat:
    """The headline, else the first number that changed. One that changes only as a kit wears comes last."""
    order = [rules.system.headline, *(stat.name for stat in chartable(rules.book))]

    def rank(result: Result) -> tuple[bool, int]:
        name = result.stat.name
        return bool(result.when) and name in rules.stat_names, order.index(name) if name in order else len(order)

    numbers = [each for each in results if each.stat.name in order or each.stat.name.startswith(_FINER_ODDS)]
    return min(numbers, key=rank).stat if numbers else rules.system.stat(rules.system.headline)


def charted(rules: Ruleset, changes: Sequence[Difference], asked: str | None) -> tuple[Stat, list[dict[str, Any]]]:
    """The result that is asked for, or else the most telling; and a row for each change in it."""
    results, stats = _results(rules, changes), {stat.name: stat for stat in chartable(rules.book)}
    if asked is None:
        stat = _telling(rules, results.values())
    else:
        stat = stats[Names(stats).find(asked, "numeric stat", rules.name)]
    wanted = {heading: each for heading, each in results.items() if each.stat.name == stat.name}
    if stat.name in wanted and stat.name in rules.stat_names:  # kits as they stand are not mixed with worn ones
        wanted = {stat.name: wanted[stat.name]}
    rows = []
    for kit, heading, before, after, _ in changes:
        if result := wanted.get(heading):
            label = f"{kit} ({result.when})" if result.when else kit
            rows.append({"label": label, "before": result.number(before), "after": result.number(after)})
    return stat, rows
