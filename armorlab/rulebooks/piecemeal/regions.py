"""Piecemeal's step rules, cut into regions within which every rule is linear.

More armor can lower the armor type, so no search may assume that a higher AV is better. Instead each region says
exactly which totals give one armor type. The system's own functions decide every region.
"""

from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from armorlab.core.fields import Array
from armorlab.core.query import Query
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.totals import Span
from armorlab.rulebooks.piecemeal import judging, wear

FAR = 10**9


class Region(NamedTuple):
    """Kits whose `base` qualifies while no base in `rivals` does, with undamaged and worn AV within two spans."""

    base: int
    rivals: tuple[int, ...]
    fresh: Span
    worn: Span
    row: int


def _spans(starts: Array, values: list[Any]) -> list[tuple[Span, Any]]:
    """Runs of equal values, each value holding from its start to the next."""
    runs = [(int(next(group)[0]), value) for value, group in groupby(zip(starts, values, strict=True), lambda p: p[1])]
    ends = [start - 1 for start, _ in runs[1:]] + [FAR]
    return [((start, end), value) for (start, value), end in zip(runs, ends, strict=True)]


@per_ruleset
def bases(rules: Ruleset) -> list[tuple[int, tuple[int, ...], Span]]:
    """Each way for a base to govern: the base, the rivals that must not qualify, and a span of undamaged AV."""
    found = judging.lookup(rules)
    ranks, ways = judging.precedence(rules, found.steps), []
    for base in range(len(found.bases) - 1):
        rivals = [tuple(np.flatnonzero(rank < rank[base]).tolist()) for rank in ranks]
        ways += [(base, ahead, fresh) for fresh, ahead in _spans(found.steps, rivals)]
    return [way for way in ways if all(found.minimum[rival] > 0 for rival in way[1])]


@per_ruleset
def _regions(rules: Ruleset) -> list[Region]:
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


def types(query: Query) -> list[tuple[Region, dict[str, Any]]]:
    """The regions within a query's limits, each with the stats that it fixes."""
    rules, regions = query.rules, _regions(query.rules)
    rows = np.array([region.row for region in regions])
    stats = judging.penalties(rules, rows, query.wearer["skill"]) | {"base": rules.column("armor_types", "base")[rows]}
    least = query.wearer["wear"] + query.wearer["lost"]
    most = least + int(query.damage.sum()) + (wear.total(query.kit) if query.kit else 0)
    return [
        (region, fixed)
        for region, fixed in zip(regions, _within(query, stats), strict=True)
        if fixed and region.fresh[0] - most <= region.worn[1] and region.fresh[1] - least >= region.worn[0]
    ]


def arm_bands(query: Query) -> list[tuple[Span, dict[str, Any]]]:
    """The spans of arm covering within a query's limits, each with the stats that it fixes."""
    starts = np.unique(np.append(query.rules.column("missile_bands", "min_covering"), 0))
    spans = [span for span, _ in _spans(starts, starts.tolist())]
    fixed = _within(query, judging.missile_modifiers(query.rules, starts))
    return [(span, stats) for span, stats in zip(spans, fixed, strict=True) if stats]
