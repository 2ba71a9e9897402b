"""The questions that users ask: the best kit, the frontier, and the ways on from a kit."""

from typing import Any

import pandas as pd

from armorlab.analysis.search import answers, arguments, conflicts
from armorlab.analysis.search.arguments import Amounts, Exact, Gear, Places
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.kit import Kit, as_kit
from armorlab.core.query import Goal, Query
from armorlab.core.ruleset import Ruleset

_TOP = Field("top", "whole", low=1, high=200)


def or_refuse(query: Query, found: pd.DataFrame) -> pd.DataFrame:
    """The kits found for a query, or an error that says why there are none."""
    if found.empty:
        raise ArmorError(conflicts.explain(query, answers.best))
    return found


def optimize(
    rules: Ruleset,
    minimize: str | None = None,
    maximize: str | None = None,
    *,
    top: int = 1,
    exactly: Exact | None = None,
    at_least: Amounts | None = None,
    at_most: Amounts | None = None,
    keep: Gear | None = None,
    exclude: Gear | None = None,
    owned: Gear | None = None,
    cover: Places | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The best kits by one stat, provably best first. Ties go to the cheaper, then the lighter.

    Parameters
    ----------
    rules
        The rules to search.
    minimize, maximize
        The stat to make least, or greatest. Give one of the two.
    top
        How many kits to give, up to 200.
    exactly, at_least, at_most
        Stats and their values, such as `{"weight": 45}`. `exactly` also takes text.
    keep
        Pieces, or a kit, that must be worn. They are paid for unless also `owned`.
    exclude
        Pieces that must not be worn.
    owned
        Pieces, or a kit, that are free and optional. Goals and limits on price then mean the `cost` column.
    cover
        Locations that need some piece over them, such as `["skull", "torso"]`.
    **options
        The wearer's options, as for `rules.wear`.

    Examples
    --------
    >>> import armorlab as al
    >>> optimize(al.load("piecemeal"), minimize="price", exactly={"armor_type": 13})[["pieces", "price"]]
           pieces  price
    0  scale vest  280.0
    """
    query = arguments.read(rules, options, exactly, at_least, at_most, keep, exclude, owned, cover)
    if (minimize is None) == (maximize is None):
        raise ArmorError(f"Give one of minimize and maximize, like maximize={rules.system.headline!r}.")
    typed, sign = (minimize, 1) if maximize is None else (maximize, -1)
    goal = Goal(arguments.measure(rules, typed, "A goal"), sign)
    return or_refuse(query, answers.best(query, goal, _TOP.read(top)))


def frontier(
    rules: Ruleset,
    *,
    by: str | None = None,
    exactly: Exact | None = None,
    at_least: Amounts | None = None,
    at_most: Amounts | None = None,
    keep: Gear | None = None,
    exclude: Gear | None = None,
    owned: Gear | None = None,
    cover: Places | None = None,
    **options: Any,
) -> pd.DataFrame:
    """For every level of armor, a kit at each price and weight that no other of that level beats on both.

    A stat with more than 60 values is climbed in 40 even steps instead: each row is then a kit that no other beats on
    both that stat and price. Where there are no prices or weights, the kit of fewest pieces is the cheapest.

    Parameters
    ----------
    rules
        The rules to search.
    by
        The stat that ranks armor: the system's headline, such as the armor type, unless given.
    exactly, at_least, at_most
        Stats and their values, such as `{"weight": 45}`. `exactly` also takes text.
    keep
        Pieces, or a kit, that must be worn. They are paid for unless also `owned`.
    exclude
        Pieces that must not be worn.
    owned
        Pieces, or a kit, that are free and optional. Goals and limits on price then mean the `cost` column.
    cover
        Locations that need some piece over them, such as `["skull", "torso"]`.
    **options
        The wearer's options, as for `rules.wear`.
    """
    query = arguments.read(rules, options, exactly, at_least, at_most, keep, exclude, owned, cover)
    return or_refuse(query, answers.levels(query, arguments.ranking(rules, by), whole=True))


def upgrades(
    kit: Kit,
    *,
    by: str | None = None,
    exactly: Exact | None = None,
    at_least: Amounts | None = None,
    at_most: Amounts | None = None,
    keep: Gear | None = None,
    exclude: Gear | None = None,
    owned: Gear | None = None,
    cover: Places | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The cheapest way from a kit to each other level of armor: what to `buy`, what to `drop`, and the `cost`.

    A stat with more than 60 values is climbed in 40 even steps, from the best that costs nothing.

    Parameters
    ----------
    kit
        The kit as it is now. Its pieces are free, and each answer keeps as many as it can.
    by
        The stat that ranks armor: the system's headline, such as the armor type, unless given.
    exactly, at_least, at_most
        Stats and their values, such as `{"weight": 45}`. `exactly` also takes text.
    keep
        Pieces, or a kit, that must be worn. They are paid for unless also `owned`.
    exclude
        Pieces that must not be worn.
    owned
        Pieces, or a kit, that are free and optional. Goals and limits on price then mean the `cost` column.
    cover
        Locations that need some piece over them, such as `["skull", "torso"]`.
    **options
        The wearer's options, as for `rules.wear`.
    """
    limits = {"exactly": exactly, "at_least": at_least, "at_most": at_most}
    query = arguments.starting_from(
        as_kit(kit), options, keep=keep, exclude=exclude, owned=owned, cover=cover, **limits
    )
    stat, now = arguments.ranking(kit.rules, by), as_kit(query.kit)
    found = or_refuse(query, answers.levels(query, stat, whole=False))
    return found[found[stat] != now.values[stat]].reset_index(drop=True)
