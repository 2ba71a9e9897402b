"""Piecemeal's step rules, cut into regions within which every rule is linear.

More armor can lower the armor type, so no search may assume that a higher AV is better. Instead each region says
exactly which totals give one armor type. The system's own functions decide every region.
"""

from collections.abc import Sequence
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np

from armorlab.core import batches
from armorlab.core.fields import DECIMALS, Array
from armorlab.core.query import Query
from armorlab.core.ruleset import Ruleset, per_tables
from armorlab.core.totals import Span
from armorlab.rulebooks.piecemeal import judging, wear

FAR = 10**9
ORDINARY = -1
BURDENS = (*judging.PENALTIES, "maneuver", "encumbers_as")


class Region(NamedTuple):
    """Kits whose `base` qualifies while no base in `rivals` does, with undamaged and worn AV within two spans."""

    base: int
    rivals: tuple[int, ...]
    fresh: Span
    worn: Span
    row: int


class Case(NamedTuple):
    """Kits of one region that agree on all else that the search asks about; None is for what it does not.

    `burden` is the place in `clumsiest_last` of the type that they encumber as, or `ORDINARY` if no piece has a type
    of its own. `magic` is the mean bonus, rounded as an attack rounds it.
    """

    region: Region
    burden: int | None
    magic: int | None


def _spans(starts: Array, values: list[Any]) -> list[tuple[Span, Any]]:
    """Runs of equal values, each value holding from its start to the next."""
    runs = [
        (next(group)[0], value) for value, group in groupby(zip(starts.tolist(), values, strict=True), lambda p: p[1])
    ]
    ends = [start - 1 for start, _ in runs[1:]] + [FAR]
    return [((start, end), value) for (start, value), end in zip(runs, ends, strict=True)]


@per_tables("armor_types")
def bases(rules: Ruleset) -> list[tuple[int, tuple[int, ...], Span]]:
    """Each way for a base to govern: the base, the rivals that must not qualify, and a span of undamaged AV."""
    found = judging.lookup(rules)
    ranks, ways = judging.precedence(rules, found.steps).tolist(), []
    for base in range(len(found.bases) - 1):
        rivals = [tuple(rival for rival, own in enumerate(rank) if own < rank[base]) for rank in ranks]
        ways += [(base, ahead, fresh) for fresh, ahead in _spans(found.steps, rivals)]
    return [way for way in ways if all(found.minimum[rival] > 0 for rival in way[1])]


@per_tables("armor_types", "constants")
def every(rules: Ruleset) -> list[Region]:
    """The regions that all kits fall in."""
    found = judging.lookup(rules)
    none = len(found.bases) - 1
    regions = [Region(none, (), (0, 0), (0, 0), int(found.type_at[none, 0]))]
    for base, brink in enumerate(judging.brink(rules)[:none].tolist()):
        for (low, high), row in _spans(found.steps, found.type_at[base].tolist()):
            worn = (max(low, brink), high)
            regions += [Region(base, rivals, fresh, worn, row) for each, rivals, fresh in bases(rules) if each == base]
    return regions


def _within(query: Query, stats: dict[str, Array]) -> list[dict[str, Any] | None]:
    """Each row of `stats`, or None if a limit rules it out."""
    fits = np.ones(len(next(iter(stats.values()))), dtype=bool)
    for limit in (limit for limit in query.limits if limit.stat in stats):
        fits &= limit.holds(stats[limit.stat])
    rows = zip(*(column.tolist() for column in stats.values()), strict=True)
    return [dict(zip(stats, row, strict=True)) if fit else None for row, fit in zip(rows, fits, strict=True)]


def _possible(query: Query, by_wear: bool) -> list[Region]:
    """The regions that the query's wear allows. `by_wear` gives each AV under a base's minimum a region of its own."""
    minimum = judging.lookup(query.rules).minimum.tolist()
    least = query.wearer["wear"] + query.wearer["lost"]
    most = least + int(query.damage.sum()) + (wear.total(query.kit) if query.kit else 0)
    found = []
    for region in every(query.rules):
        (low, high), floor = region.worn, minimum[region.base]
        if by_wear and low < floor:
            spans = [(av, av) for av in range(max(low, floor - most), floor)] + [(floor, high)]
            found += [region._replace(worn=span) for span in spans]
        else:
            found.append(region)
    return [each for each in found if each.fresh[0] - most <= each.worn[1] and each.fresh[1] - least >= each.worn[0]]


def _burdens(query: Query) -> Sequence[int | None]:
    own = judging.piece_burden(query.rules)[query.positions]
    if (own < 0).all():
        return [None]
    return [ORDINARY, *range(own[own >= 0].min(), len(judging.clumsiest_last(query.rules)))]


def _magics(query: Query) -> Sequence[int | None]:
    """Each mean that the magic in stock can have, with halves rounded up."""
    if not query.magic.any():
        return [None]
    bonuses, sums = [*query.magic.tolist(), 0], {(0, 0)}
    for slot in query.slots:
        choices = {bonuses[copy] for copy in slot}
        sums = {(total + bonus, count + (bonus > 0)) for total, count in sums for bonus in choices}
    return sorted({(2 * total + count) // (2 * count) if count else 0 for total, count in sums})


def _odds(query: Query, cases: Sequence[Case], stats: dict[str, Array]) -> dict[str, Array]:
    """The foe's results in each case. An attack reads only the armor type and the DB, so no piece need be named."""
    assert query.foe is not None
    rules, minimum = query.rules, judging.lookup(query.rules).minimum
    batch = batches.of_choices(rules, np.full((len(cases), 1), -1), (), query.wearer)
    under = np.array([max(minimum[case.region.base] - case.region.worn[0], 0) for case in cases])
    magic, worn = np.array([case.magic or 0 for case in cases]), under * rules.constant("db_per_point")
    defenses = judging.defenses(rules, batch.options, stats["quickness_penalty"], magic, worn)
    return query.foe.results(batch, stats | defenses)


def cases(query: Query, asked: Sequence[str]) -> list[tuple[Case, dict[str, Any]]]:
    """The cases within a query's limits, each with the stats that it fixes. Odds are given as their ranks."""
    rules, order = query.rules, judging.clumsiest_last(query.rules)
    by_odds = any(stat in query.odds for stat in asked)
    by_burden = any(stat in BURDENS for stat in asked) or (by_odds and query.wearer["quickness_bonus"] > 0)
    ways = _possible(query, by_odds), _burdens(query) if by_burden else [None], _magics(query) if by_odds else [None]
    found = [Case(*way) for way in product(*ways)]
    if not found:
        return []
    rows = np.array([case.region.row for case in found])
    burdens = np.array([region.row if own is None or own == ORDINARY else order[own] for region, own, _ in found])
    stats = judging.penalties(rules, rows, query.wearer["skill"], burdens)
    stats["base"] = rules.column("armor_types", "base")[rows]
    odds = _odds(query, found, stats) if by_odds else {}
    ranks = {name: np.unique(values.round(DECIMALS), return_inverse=True)[1].tolist() for name, values in odds.items()}
    return [
        (case, fixed | {name: rank[i] for name, rank in ranks.items()})
        for i, (case, fixed) in enumerate(zip(found, _within(query, stats | odds), strict=True))
        if fixed
    ]


@per_tables("missile_bands")
def _every_arm_band(rules: Ruleset) -> tuple[list[Span], dict[str, Array]]:
    starts = np.array(sorted({0, *rules.column("missile_bands", "min_covering").tolist()}))
    return [span for span, _ in _spans(starts, starts.tolist())], judging.missile_modifiers(rules, starts)


def arm_bands(query: Query) -> list[tuple[Span, dict[str, Any]]]:
    """The spans of arm covering within a query's limits, each with the stats that it fixes."""
    spans, modifiers = _every_arm_band(query.rules)
    return [(span, stats) for span, stats in zip(spans, _within(query, modifiers), strict=True) if stats]
