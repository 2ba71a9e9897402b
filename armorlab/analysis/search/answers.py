"""Answering a query, by the solver or by listing the kits, as a DataFrame."""

from typing import Any

import numpy as np
import pandas as pd

from armorlab.analysis.search import exhaustive, listing, solver
from armorlab.core import batches, kit_text
from armorlab.core.fields import DECIMALS
from armorlab.core.names import listed
from armorlab.core.query import COUNT, Goal, Pieces, Query

QUICK_SHARE = 0.01  # of a system's `most_kits`: so few are listed sooner than the solver starts


def _not_totals(query: Query, *stats: str) -> list[str]:
    """The stats in a search that the solver cannot follow."""
    if query.rules.system.search:
        return []
    return [stat for stat in query.stats(*stats) if stat not in (*query.totals, COUNT.name)]


def _most_kits(query: Query, *stats: str) -> float:
    """The most kits that can be listed, which is fewer if each must meet a slow attack."""
    system = query.rules.system
    attacked = system.combat if set(query.stats(*stats)) & set(query.odds) else None
    return min(system.most_kits, attacked.most) if attacked else system.most_kits


def _can_list(query: Query, *stats: str) -> bool:
    return query.rules.system.summary is not None or listing.count(query.slots) <= _most_kits(query, *stats)


def can_search(query: Query, *stats: str) -> bool:
    """Whether a query can be answered with these stats among its goals or limits."""
    return not _not_totals(query, *stats) or _can_list(query, *stats)


def ladder_stat(query: Query) -> str | None:
    """The stat to rank armor by: the headline if it can be searched, or else the first ranked total, if any."""
    system = query.rules.system
    others = [stat.name for stat in system.stats if stat.better and stat.name not in query.costs]
    return next((name for name in (system.headline, *others) if can_search(query, name)), None)


def why_not(query: Query, *stats: str) -> str:
    """Why a search that `can_search` denies is out of reach."""
    rules, kits = query.rules, listing.count(query.slots)
    many = f"{kits:,}" if kits < 10**12 else f"at least 10^{len(str(kits)) - 1}"
    return (
        f"A search by {listed(_not_totals(query, *stats))} must list every kit, since it is no sum over the pieces. "
        f"{rules.label} allows {many} kits here, and the limit is {_most_kits(query, *stats):,}."
    )


def _uses_solver(query: Query, *stats: str) -> bool:
    """Whether to solve rather than list. If neither can be done, an error says what would work."""
    system = query.rules.system
    if not can_search(query, *stats):
        remedy = "Leave fewer with exclude or keep"
        if query.totals:
            named = query.totals if len(query.totals) <= 12 else (*query.totals[:11], "another total")
            remedy += f", or search only by {listed(named, 'or')}, which works at any size"
        raise listing.TooManyKits(f"{why_not(query, *stats)} {remedy}.")
    if system.search:
        return True
    return not _not_totals(query, *stats) and listing.count(query.slots) > QUICK_SHARE * system.most_kits


def _frame(query: Query, found: list[Pieces], *goals: str) -> pd.DataFrame:
    """A row for each kit: its text, its `cost` if some pieces are free, its stats and any odds."""
    rules, answers = query.rules, [query.answer(pieces) for pieces in found]
    batch = batches.of_kits(rules, [worn for worn, _ in answers], [given for _, given in answers])
    columns = query.compute(batch)
    frame: dict[str, Any] = {"pieces": [kit_text.write(*answer) for answer in answers]}
    if query.thrifty:
        changes = [query.changes(pieces) for pieces in found]
        frame["buy"] = ["; ".join(map(str, on)) for _, on in changes]
        frame["drop"] = ["; ".join(each.piece for each in off) for off, _ in changes]
        if (query.is_owned & ~query.is_on).any():
            copies = map(query.copies, found)
            frame["already_owned"] = ["; ".join(str(c.worn) for c in each if c.owned and not c.on) for each in copies]
    if "price" in query.costs and (query.owned or query.thrifty or np.isnan(columns["price"]).any()):
        frame["cost"] = np.array([query.prices[list(pieces)].sum() for pieces in found]).round(DECIMALS)
    names = [stat.name for stat in rules.system.stats] + [COUNT.name] * (COUNT.name in query.stats(*goals))
    odds = query.foe.results(batch, columns) if query.foe else {}
    return pd.DataFrame(frame | {name: columns[name] for name in names} | odds)


def best(query: Query, goal: Goal | None, top: int = 1) -> pd.DataFrame:
    """The best kits for a query; the frame is empty if none fits."""
    stats = [goal.stat] if goal else []
    search = solver.best if _uses_solver(query, *stats) else exhaustive.best
    return _frame(query, search(query, goal, top), *stats)


def _unbeaten(query: Query, frame: pd.DataFrame, stat: str, whole: bool) -> pd.DataFrame:
    """The kits for which no safer one is as cheap and, on a `whole` frontier, as light."""
    paid = ["cost" if name == "price" and "cost" in frame else name for name in query.costs][: 2 if whole else 1]
    costs = frame[paid].fillna(np.inf).to_numpy()
    merit = query.stat(stat).better * frame[stat].to_numpy().round(DECIMALS)
    beaten = [(costs[merit > level] <= cost).all(axis=1).any() for level, cost in zip(merit, costs, strict=True)]
    return frame[~np.array(beaten, dtype=bool)]


def levels(query: Query, stat: str, whole: bool) -> pd.DataFrame:
    """The cheapest kit for each level of a stat, or the `whole` frontier; worst armor first."""
    search = solver.levels if _uses_solver(query, stat) else exhaustive.levels
    frame, rising = _frame(query, search(query, stat, whole), stat), query.stat(stat).better > 0
    if stat in query.odds and query.costs:
        frame = _unbeaten(query, frame, stat, whole)
    frame = frame.sort_values(stat, ascending=rising, kind="stable", ignore_index=True)
    frame.attrs["by"] = stat  # for the chart
    return frame
