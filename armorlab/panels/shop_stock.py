"""What the shop is asked for, and how far each of its limits can usefully go."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from armorlab.analysis.search import answers, arguments, best_kits
from armorlab.core import kit_text
from armorlab.core.kit import Kit
from armorlab.core.query import Goal, Query
from armorlab.core.ruleset import Ruleset

MOST_PENALTIES = 3


def _slider_labels(query: Query, by: str | None) -> dict[str, str]:
    """The stats that get a slider: the costs, and then those that the system offers or else its drawbacks."""
    system, bare = query.rules.system, query.rules.wear().values
    labels = {}
    for name in query.costs:
        words, unit = "Purse" if name == "price" else "Most weight", system.stat(name).unit
        labels[name] = f"{words} ({unit})" if unit else words
    if system.search_sliders:
        return labels | dict(system.search_sliders)
    drawbacks = [stat for stat in system.stats if stat.penalty]
    drawbacks = drawbacks or [stat for stat in system.stats if stat.better < 0 and not stat.family]
    usable = [
        stat
        for stat in drawbacks
        if stat.name not in (by, *labels)
        and type(bare[stat.name]) in (int, float)
        and answers.can_search(query, stat.name)
    ]
    return labels | {stat.name: stat.label for stat in usable[:MOST_PENALTIES]}


def _extreme(query: Query, stat: str, sign: int) -> float:
    """The least (`sign` 1) or greatest (-1) value that any kit has."""
    value = float(answers.best(query, Goal(stat, sign))[stat].iloc[0])
    return value if math.isfinite(value) else 0


class Request(NamedTuple):
    """What to shop for, before any control is moved. `options` and `limits` are those of `al.frontier`."""

    rules: Ruleset
    by: str | None
    options: dict[str, Any]
    limits: dict[str, Any]


class Span(NamedTuple):
    """What a slider offers, and where it starts."""

    label: str
    first: float
    low: int
    high: int


class Stock(NamedTuple):
    """The stat that ranks a request's armor, its sliders by stat and kind, and the query with no limit of theirs."""

    by: str | None
    spans: dict[tuple[str, str], Span]
    query: Query


def kits_for(query: Query, by: str | None) -> pd.DataFrame:
    """The frontier or, if no stat that ranks armor can be searched, the one cheapest kit."""
    return best_kits.or_refuse(query, answers.levels(query, by, whole=True) if by else answers.best(query, None))


def survey(request: Request) -> Stock:
    """Search for how far each limit can usefully go. A slider takes over a limit of its kind that was given."""
    query = arguments.read(request.rules, request.options, **request.limits)
    by = arguments.ranking(query, request.by) if request.by is not None or query.foe else answers.ladder_stat(query)
    spans, unlimited = {}, replace(query, limits=())
    every = kits_for(unlimited, by)
    for name, label in _slider_labels(unlimited, by).items():
        stat = query.stat(name)
        kind = "at most" if stat.better < 0 else "at least"
        if name in unlimited.costs:
            most = every[name].fillna(0).max() * 1.3 if by else _extreme(unlimited, name, -1)
            round_to = 10 if most > 650 else 1
            low, high = 0, math.ceil(most / round_to) * round_to
        else:
            low, high = math.floor(_extreme(unlimited, name, 1)), math.ceil(_extreme(unlimited, name, -1))
        given = [limit for limit in query.limits if (limit.stat, limit.kind) == (name, kind)]
        if low != high or given:
            query, loosest = query.without(*given), high if stat.better < 0 else low
            spans[name, kind] = Span(label, given[0].value if given else loosest, low, high)
    return Stock(by, spans, query)


def personal(kit: Kit) -> dict[str, Any]:
    """The options that a kit's wearer takes to the shop: their details, their hide, and a shield that is no piece."""
    system, fields = kit.rules.system, kit.rules.options
    brought = {kit_text.SHIELD, *(system.natural.options if system.natural else ())}
    brought |= {name for name, field in fields.items() if not field.is_armor} - set(system.wear_options)
    return {name: value for name, value in kit.options.items() if name in brought}
