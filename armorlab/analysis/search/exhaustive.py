"""Searching by looking at every legal kit."""

from typing import NamedTuple

import numpy as np

from armorlab.analysis.search import listing
from armorlab.core import batches, progress, totals, wearable
from armorlab.core.fields import DECIMALS, Array
from armorlab.core.query import COUNT, MOST_LEVELS, STEPS, Goal, Pieces, Query, numbers
from armorlab.core.system import Columns

PARTS = 50  # a system's `most_kits` are judged in this many parts, between which a search can be stopped


class _Kits(NamedTuple):
    """Rows of copies, the stats asked for (with `price` as the cost to get them), and the keys that break ties."""

    chosen: Array
    stats: Columns
    ties: list[Array]

    def pieces(self, rows: Array | list[int]) -> list[Pieces]:
        return [tuple(row[row >= 0].tolist()) for row in self.chosen[rows]]


def _judged(query: Query, chosen: Array, goals: list[str]) -> _Kits:
    """Those of these kits that are legal and within the limits."""
    batch, entries = query.batch(chosen), chosen[chosen >= 0]
    columns = query.compute(batch)
    if "price" in query.costs:
        columns["price"] = batch.sum(query.prices[entries])
    fits = np.full(batch.size, query.coverable)
    fits[[row for row, _, _ in batches.illegal(query.rules, batch)]] = False
    for need in query.needs:
        fits &= ~wearable.broken(need, batch, columns)
    for limit in (limit for limit in query.limits if limit.stat not in query.odds):
        fits &= limit.holds(columns[limit.stat])
    if query.foe and set(query.stats(*goals)) & set(query.odds):  # last, since odds cost the most
        left = query.batch(chosen[fits])
        for name, values in query.foe.results(left, query.compute(left)).items():
            columns[name] = np.full(batch.size, np.nan)
            columns[name][fits] = values
        for limit in (limit for limit in query.limits if limit.stat in query.odds):
            fits &= limit.holds(columns[limit.stat])
    stats = {name: numbers(columns[name][fits]).round(DECIMALS) for name in (*goals, *query.costs)}
    ties = [stats[tie.stat] if isinstance(tie, Goal) else batch.sum(tie[entries])[fits] for tie in query.ties]
    return _Kits(chosen[fits], stats, ties)


def _fitting(query: Query, goals: list[str], most: int) -> _Kits:
    """Every kit within the limits, or at least the `most` best of each group of equal ones."""
    rules, cover = query.rules, listing.bits(query.cells)
    details = {**query.wearer, **(query.foe.situation if query.foe else {})}
    sides = [need.counted[query.positions] for need in wearable.pairs(rules)] if query.wearable else []
    pairs, by_count = np.column_stack(sides) if sides else None, COUNT.name in query.stats(*goals)
    chosen = listing.kits(rules, details, query.slots, query.bother, cover, most, query.positions, pairs, by_count)
    size = max(rules.system.most_kits // PARTS, 1)
    if len(chosen) <= size:
        return _judged(query, chosen, goals)
    parts = []
    with progress.bar("Listing kits", len(chosen)) as bar:
        for rows in np.split(chosen, range(size, len(chosen), size)):
            progress.check()
            parts.append(_judged(query, rows, goals))
            bar.update(len(rows))
    stats = {name: np.concatenate([part.stats[name] for part in parts]) for name in parts[0].stats}
    ties = [np.concatenate(each) for each in zip(*(part.ties for part in parts), strict=True)]
    return _Kits(np.concatenate([part.chosen for part in parts]), stats, ties)


def _in_order(*keys: Array) -> Array:
    """Row numbers, sorted by the first key and then by the next. NaN comes last."""
    return np.lexsort(keys[::-1])


def best(query: Query, goal: Goal | None, top: int) -> list[Pieces]:
    """The `top` kits, best first."""
    kits = _fitting(query, [goal.stat] if goal else [], top)
    first = [goal.sign * kits.stats[goal.stat]] if goal else []
    return kits.pieces(_in_order(*first, *kits.ties)[:top])


def _has_many_values(query: Query, stat: str, found: Array) -> bool:
    if stat in query.totals:  # judged as the solver judges it, so that both give the same rows
        return totals.values(query, totals.of_stats(query, [stat])[stat], MOST_LEVELS) is None
    return len(np.unique(found)) > MOST_LEVELS


def _even_steps(kits: _Kits, merit: Array) -> list[Pieces]:
    """From the cheapest kit to the one of most merit, the cheapest kit that reaches each step."""
    cost, *ties = kits.ties
    order = _in_order(cost, -merit, *ties)
    order = order[~np.isnan(merit[order])]
    if not len(order):
        return []
    best_so_far = np.maximum.accumulate(merit[order])
    steps = np.linspace(best_so_far[0], best_so_far[-1], STEPS + 1).round(DECIMALS + 3)
    return kits.pieces(order[np.unique(np.searchsorted(best_so_far[:-1], steps))])


def levels(query: Query, stat: str, whole: bool) -> list[Pieces]:
    """For each level of a stat, the cheapest kit or, if `whole`, all that no cheaper one is as light as."""
    kits = _fitting(query, [stat], 1)
    level = kits.stats[stat]
    if stat in query.odds:
        level = np.nan_to_num(level)  # an attacker who cannot hurt even a bare wearer leaves nothing to stop
    elif _has_many_values(query, stat, level):
        return _even_steps(kits, query.stat(stat).better * level)
    weight = np.nan_to_num(kits.stats.get("weight", np.zeros(len(level))), nan=np.inf)
    order = _in_order(*kits.ties)
    lightest: dict[float, float] = {}
    found = []
    for row in order[~np.isnan(level[order])].tolist():
        if level[row] not in lightest or (whole and weight[row] < lightest[level[row]]):
            lightest[level[row]] = weight[row]
            found.append(row)
    return kits.pieces(found)
