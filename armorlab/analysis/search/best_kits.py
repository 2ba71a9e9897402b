"""The questions that users ask: the best kit, the frontier, and the ways on from a kit."""

from typing import Any

import pandas as pd

from armorlab.analysis.search import answers, arguments, conflicts
from armorlab.analysis.search.arguments import Amounts, Exact, Gear, Places
from armorlab.analysis.search.foes import Against
from armorlab.core import batches
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, Field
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
    materials: Places | None = None,
    wearable: bool = False,
    against: Against | None = None,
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
        Stats and their values, such as `{"weight": 45}`. `pieces` is their number. `exactly` also takes text.
    keep
        Pieces, or a kit, that must be worn. They are paid for unless also `owned`.
    exclude
        Pieces, or materials, that must not be worn.
    owned
        Pieces, or a kit, that are free and optional. Goals and limits on price then mean the `cost` column.
    cover
        Locations that need some piece over them, such as `["skull", "torso"]`.
    materials
        The only materials to wear, besides what is kept.
    wearable
        Whether to give only kits that people would wear; `al.why_not_wearable` explains the rules.
    against
        One attacker, as keywords of `al.odds`; `{}` is the usual one. Its results are then stats like any other.
    **options
        The wearer's options, as for `rules.wear`.

    Examples
    --------
    >>> import armorlab as al
    >>> optimize(al.load("piecemeal"), minimize="price", exactly={"armor_type": 13})[["pieces", "price"]]
           pieces  price
    0  scale vest  280.0
    """
    typed, sign = (minimize, 1) if maximize is None else (maximize, -1)
    query = arguments.read(
        rules, options, exactly, at_least, at_most, keep, exclude, owned, cover, materials, wearable, against, typed
    )
    if (minimize is None) == (maximize is None):
        raise ArmorError(f"Give one of minimize and maximize, like maximize={rules.system.headline!r}.")
    goal = Goal(arguments.measure(query, typed, "A goal"), sign)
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
    materials: Places | None = None,
    wearable: bool = False,
    against: Against | None = None,
    **options: Any,
) -> pd.DataFrame:
    """For every level of armor, a kit at each price and weight that no other of that level beats on both.

    A stat with more than 60 values is climbed in 40 even steps instead: each row is then a kit that no other beats on
    both that stat and price. Where there are no prices or weights, the kit of fewest pieces is the cheapest.
    By a result of odds, a kit is left out if a safer one is as cheap and as light.

    Parameters
    ----------
    rules
        The rules to search.
    by
        The stat that ranks armor. Unless given it is the system's headline, such as the armor type; or, against an
        attacker, `critical` where there is one and otherwise `stopped`.
    exactly, at_least, at_most
        Stats and their values, such as `{"weight": 45}`. `pieces` is their number. `exactly` also takes text.
    keep
        Pieces, or a kit, that must be worn. They are paid for unless also `owned`.
    exclude
        Pieces, or materials, that must not be worn.
    owned
        Pieces, or a kit, that are free and optional. Goals and limits on price then mean the `cost` column.
    cover
        Locations that need some piece over them, such as `["skull", "torso"]`.
    materials
        The only materials to wear, besides what is kept.
    wearable
        Whether to give only kits that people would wear; `al.why_not_wearable` explains the rules.
    against
        One attacker, as keywords of `al.odds`; `{}` is the usual one. Its results are then stats like any other.
    **options
        The wearer's options, as for `rules.wear`.
    """
    query = arguments.read(
        rules, options, exactly, at_least, at_most, keep, exclude, owned, cover, materials, wearable, against, by
    )
    return or_refuse(query, answers.levels(query, arguments.ranking(query, by), whole=True))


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
    materials: Places | None = None,
    wearable: bool = False,
    against: Against | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The cheapest way from a kit to each other level of armor: what to `buy`, what to `drop`, and the `cost`.

    A stat with more than 60 values is climbed in 40 even steps, from the best that costs nothing. By a result of
    odds, each row is safer than the kit and than every cheaper row. `already_owned` says what in `buy` is free.

    Parameters
    ----------
    kit
        The kit as it is now. Its pieces are free, and each answer keeps as many as it can.
    by
        The stat that ranks armor. Unless given it is the system's headline, such as the armor type; or, against an
        attacker, `critical` where there is one and otherwise `stopped`.
    exactly, at_least, at_most
        Stats and their values, such as `{"weight": 45}`. `pieces` is their number. `exactly` also takes text.
    keep
        Pieces, or a kit, that must be worn. They are paid for unless also `owned`.
    exclude
        Pieces, or materials, that must not be worn.
    owned
        Pieces, or a kit, that are free and optional. Goals and limits on price then mean the `cost` column.
    cover
        Locations that need some piece over them, such as `["skull", "torso"]`.
    materials
        The only materials to wear, besides what is kept.
    wearable
        Whether to give only kits that people would wear; `al.why_not_wearable` explains the rules.
    against
        One attacker, as keywords of `al.odds`; `{}` is the usual one. Its results are then stats like any other.
    **options
        The wearer's options, as for `rules.wear`.
    """
    limits = {"exactly": exactly, "at_least": at_least, "at_most": at_most, "cover": cover, "materials": materials}
    gear = {"keep": keep, "exclude": exclude, "owned": owned}
    query = arguments.starting_from(as_kit(kit), options, wearable=wearable, against=against, goal=by, **limits, **gear)
    stat, now = arguments.ranking(query, by), as_kit(query.kit)
    found = or_refuse(query, answers.levels(query, stat, whole=False))
    if query.foe and stat in query.odds:
        batch = batches.of_kits(now.rules, [now.worn], [now.given])
        level = query.foe.results(batch, query.compute(batch))[stat][0]
        return found[query.stat(stat).better * (found[stat] - level).round(DECIMALS) > 0].reset_index(drop=True)
    return found[found[stat] != now.values[stat]].reset_index(drop=True)
