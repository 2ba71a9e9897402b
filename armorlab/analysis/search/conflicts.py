"""Saying why nothing fits: the conditions in conflict, and the nearest limits that would work."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd

from armorlab.analysis.search.listing import TooManyKits
from armorlab.core.fields import show
from armorlab.core.names import listed
from armorlab.core.query import Goal, Limit, Query

Best = Callable[[Query, Goal | None], pd.DataFrame]
Condition = tuple[str, Any]
_WORDS = {
    "limits": "{}",
    "keep": "keeping {}",
    "exclude": "leaving out {}",
    "barred": "leaving out {}",
    "cover": "covering the {}",
}
WEARABLE = ("wearable", "being wearable")


def _without(query: Query, condition: Condition) -> Query:
    if condition == WEARABLE:
        return replace(query, wearable=False)
    part, value = condition
    changed: dict[str, Any] = {part: tuple(each for each in getattr(query, part) if each != value)}
    return replace(query, **changed)


def _nearest(query: Query, limit: Limit, best: Best) -> list[str]:
    """The closest values on either side of a limit that some kit has, given the query's other conditions."""
    rest, found = _without(query, ("limits", limit)), []
    sides = {"at most": Goal(limit.stat, -1), "at least": Goal(limit.stat, 1)}
    for kind, goal in sides.items():
        if kind == limit.kind:
            continue
        kits = best(rest.limited(limit._replace(kind=kind)), goal)
        column = "cost" if limit.stat == "price" and "cost" in kits else limit.stat
        found += [show(value) for value in kits[column]]
    return found


def _still_impossible(query: Query, best: Best) -> bool:
    try:
        return best(query, None).empty
    except TooManyKits:  # the condition left out is what made the search possible, so it stays among the suspects
        return False


def explain(query: Query, best: Best) -> str:
    """A message for a query that no kit fits. `best` gives the best kit for a query, or an empty frame."""
    core, conflict = query, list[Condition]()
    conditions = [(part, value) for part in _WORDS for value in getattr(query, part)] + [WEARABLE] * query.wearable
    for condition in conditions[::-1]:
        if _still_impossible(_without(core, condition), best):
            core = _without(core, condition)
        else:
            conflict.insert(0, condition)
    if not conflict:
        return "No kit can be worn with these options." + (" Try less wear." if query.rules.system.wears else "")
    named = listed(_WORDS.get(part, "{}").format(value) for part, value in conflict)
    message = [f"No kit fits {named} together." if len(conflict) > 1 else f"No kit fits {named}."]
    for limit in (value for part, value in conflict if part == "limits" and not isinstance(value.value, str)):
        if nearest := _nearest(query, limit, best):
            message.append(f"The nearest {limit.stat} that works is {listed(nearest, 'or')}.")
        elif nearest := _nearest(core, limit, best):
            message.append(f"The nearest {limit.stat} is {listed(nearest, 'or')}, and other limits must give too.")
    if len(message) == 1:
        message.append("Change or drop what is named here.")
    return " ".join(message)
