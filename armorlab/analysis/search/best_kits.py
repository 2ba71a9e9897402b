"""The questions that users ask: the best kit, the frontier, and the ways on from a kit."""

import importlib
from collections import Counter
from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from armorlab.analysis.search import conflicts, exhaustive
from armorlab.core import batches, kit_text
from armorlab.core import query as queries
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, show
from armorlab.core.kit import Kit, as_kit
from armorlab.core.names import Names
from armorlab.core.query import Goal, Pieces, Query
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Columns

_TOP = Field("top", "whole", low=1, high=200)


def _search(rules: Ruleset) -> ModuleType:
    return importlib.import_module("armorlab.analysis.search.solver") if rules.name == "piecemeal" else exhaustive


def _frame(query: Query, found: list[Pieces]) -> pd.DataFrame:
    """A row for each kit: its text, its `cost` if some pieces are free, and its stats."""
    rules, answers = query.rules, [query.answer(pieces) for pieces in found]
    columns = rules.compute(batches.of_kits(rules, [worn for worn, _ in answers], [given for _, given in answers]))
    frame: dict[str, Any] = {"pieces": [kit_text.write(*answer) for answer in answers]}
    if query.thrifty:
        changes = [query.changes(pieces) for pieces in found]
        frame["buy"] = ["; ".join(map(str, on)) for _, on in changes]
        frame["drop"] = ["; ".join(each.piece for each in off) for off, _ in changes]
    if "price" in query.costs and (query.owned or query.thrifty or np.isnan(columns["price"]).any()):
        frame["cost"] = np.array([query.prices[list(pieces)].sum() for pieces in found]).round(6)
    return pd.DataFrame(frame | {name: columns[name] for name in rules.stat_names})


def best(query: Query, goal: Goal | None, top: int = 1) -> pd.DataFrame:
    """The best kits for a query; the frame is empty if none fits."""
    return _frame(query, _search(query.rules).best(query, goal, top))


def levels(query: Query, whole: bool) -> pd.DataFrame:
    """The cheapest kit for each value of the headline stat, or the `whole` frontier; worst armor first."""
    frame, stat = _frame(query, _search(query.rules).levels(query, whole)), query.rules.system.headline
    rising = query.rules.system.stat(stat).better > 0
    return frame.sort_values(stat, ascending=rising, kind="stable", ignore_index=True)


def _or_refuse(query: Query, frame: pd.DataFrame) -> pd.DataFrame:
    if frame.empty:
        raise ArmorError(conflicts.explain(query, best))
    return frame


def optimize(
    rules: Ruleset, minimize: str | None = None, maximize: str | None = None, *, top: int = 1, **limits: Any
) -> pd.DataFrame:
    """The `top` kits by one stat, provably best first; ties go to the cheaper, then the lighter.

    `exactly`, `at_least` and `at_most` map stats to values. `keep` pieces must be worn and `exclude` pieces must not.
    `owned` pieces are optional and free: a limit or goal on price then means the `cost` column. `cover` lists
    locations that need some piece over them. Other keywords are the wearer's options.

    >>> import armorlab as al
    >>> optimize(al.load("piecemeal"), minimize="price", exactly={"armor_type": 13})[["pieces", "price"]]
           pieces  price
    0  scale vest  280.0
    """
    query = queries.read(rules, **limits)
    if (minimize is None) == (maximize is None):
        raise ArmorError(f"Give one of minimize and maximize, like maximize={rules.system.headline!r}.")
    goal = Goal(
        queries.ranked(rules, maximize if minimize is None else minimize, "A goal"), 1 if maximize is None else -1
    )
    return _or_refuse(query, best(query, goal, _TOP.read(top)))


def frontier(rules: Ruleset, **limits: Any) -> pd.DataFrame:
    """For every armor type, a kit at each price and weight that no other beats on both. Limits are as for `optimize`.

    Other systems use their own headline stat; those with no prices give the kit of fewest pieces for each value.
    """
    return frontier_of(queries.read(rules, **limits))


def frontier_of(query: Query) -> pd.DataFrame:
    """The frontier for a query, or an error that says why there is none."""
    return _or_refuse(query, levels(query, whole=True))


def upgrades(kit: Kit, **limits: Any) -> pd.DataFrame:
    """The cheapest way from a kit to each other armor type: what to `buy`, what to `drop`, and the `cost`.

    The kit's pieces are free, as are any others `owned`, and it keeps as many as it can. Limits are as for `optimize`.
    """
    rules = as_kit(kit).rules
    options = {name: limits.pop(name) for name in list(limits) if Names(rules.options).get(name)}
    kit = kit.using(**options).settled()
    wearer = {name: value for name, value in kit.options.items() if name not in rules.system.wear_options}
    asked = queries.read(rules, **wearer, **limits)
    if asked.kit and not set(asked.kit.worn) <= set(kit.worn):
        raise ArmorError(queries.TWO_KITS)
    spare = Counter(asked.owned) - Counter(asked.kit.worn if asked.kit else ())
    query = replace(asked, owned=(*kit.worn, *spare.elements()), kit=kit, thrifty=True)
    frame, headline = _or_refuse(query, levels(query, whole=False)), rules.system.headline
    return frame[frame[headline] != kit.values[headline]].reset_index(drop=True)


def _moved(kit: Kit, columns: Columns, row: int, sign: int) -> str:
    """In words, the stats on a card that a row makes better (`sign` 1) or worse (-1) than the kit's."""
    pairs = ((s, kit.values[s.name], columns[s.name][row]) for s in kit.rules.system.stats if s.better and s.on_card)
    moved = ((s, old, new) for s, old, new in pairs if s.name != "price" and sign * s.better * (float(new) - old) > 0)
    return "; ".join(f"{stat.title} {show(old)} to {show(new)}" for stat, old, new in moved)


def swaps(kit: Kit, pieces: Any = None) -> pd.DataFrame:
    """What each single piece would change if it were added, or swapped for the one in its slot.

    `pieces` names the candidates, with any magic or wear; unless given, they are all that the kit lacks. `better` and
    `worse` give the verdict in words, and each number has its new value and a `_change` column.
    """
    kit = as_kit(kit).settled()
    rules, rows = kit.rules, []
    offered = [name for name in rules.positions if name not in kit.pieces] if pieces is None else pieces
    for new in kit_text.read_all(rules, [offered]).worn:
        slot = rules.slot_of[rules.positions[new.piece]]
        old = [name for name in kit.pieces if rules.slot_of[rules.positions[name]] == slot]
        try:
            rows.append((str(new), "; ".join(old), kit.changed(old, new)))
        except ArmorError:
            if pieces is not None:
                raise
    after = [row[2] for row in rows]
    batch = batches.of_kits(rules, [each.worn for each in after], [each.given for each in after])
    columns = rules.compute(batch)
    frame: dict[str, Any] = {"piece": [row[0] for row in rows], "replaces": [row[1] for row in rows]}
    for verdict, sign in (("better", 1), ("worse", -1)):
        frame[verdict] = [_moved(kit, columns, row, sign) for row in range(batch.size)]
    for name in rules.stat_names:
        frame[name] = columns[name]
        if columns[name].dtype.kind in "if":
            frame[f"{name}_change"] = (columns[name] - kit.values[name]).round(6)
    return pd.DataFrame(frame | {"pieces": [str(each) for each in after]})
