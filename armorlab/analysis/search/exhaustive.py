"""The search for small systems: look at every legal kit."""

import numpy as np

from armorlab.analysis.search import listing
from armorlab.core import batches
from armorlab.core.fields import Array
from armorlab.core.query import Goal, Pieces, Query
from armorlab.core.system import Columns


def _fitting(query: Query, most: int) -> tuple[Array, Columns, list[Array]]:
    """The kits within the limits, their stats with `price` as the cost to get them, and the keys that break ties."""
    rules = query.rules
    bother = np.where(query.is_owned, -1 if query.thrifty else 0.001, 1)  # a late tie goes to fewer new pieces
    chosen = listing.kits(rules, query.wearer, query.slots, bother, listing.bits(query.cells), most, query.positions)
    batch, entries = query.batch(chosen), chosen[chosen >= 0]
    columns = rules.compute(batch) | {"price": batch.sum(query.prices[entries])}
    fits = np.full(batch.size, query.coverable)
    fits[[row for row, _, _ in batches.illegal(rules, batch)]] = False
    for limit in query.limits:
        fits &= limit.holds(columns[limit.stat])
    ties = [columns[name] for name in query.costs]
    ties.insert(1 if query.thrifty else len(ties), batch.sum(bother[entries]))
    ties.append(batch.sum(query.inferiority[entries]))
    return chosen[fits], {name: columns[name][fits] for name in rules.stat_names}, [tie[fits] for tie in ties]


def _pieces(rows: Array) -> list[Pieces]:
    return [tuple(row[row >= 0].tolist()) for row in rows]


def best(query: Query, goal: Goal | None, top: int) -> list[Pieces]:
    """The `top` kits, best first."""
    chosen, columns, keys = _fitting(query, top)
    if goal:
        keys.insert(0, goal.sign * columns[goal.stat].astype(float))
    return _pieces(chosen[np.lexsort(keys[::-1])[:top]])


def levels(query: Query, whole: bool) -> list[Pieces]:
    """For each value of the headline stat, the cheapest kit or, if `whole`, all that no cheaper one is as light as."""
    chosen, columns, keys = _fitting(query, 1)
    level, weight = columns[query.rules.system.headline], columns.get("weight", np.zeros(len(chosen)))
    lightest: dict[int, float] = {}
    found = []
    for row in np.lexsort(keys[::-1]):
        if weight[row] < lightest.get(level[row], np.inf):
            lightest[level[row]] = weight[row] if whole else -np.inf
            found.append(row)
    return _pieces(chosen[found])
