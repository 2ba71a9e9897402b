"""Exact combat odds, for any kits against any attackers."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from armorlab.analysis.combat import fights, outcomes
from armorlab.analysis.combat.fights import HP
from armorlab.analysis.combat.grid import Grid
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.kit import Kit, Kits
from armorlab.core.ruleset import Ruleset, as_rules, per_ruleset
from armorlab.rulebooks.loading import load

if TYPE_CHECKING:
    from icepool import Die

Numbers: TypeAlias = int | Iterable[int]
Damage: TypeAlias = "str | int | Die | Iterable[str | int | Die] | None"


def odds(
    kits: Kits, bonus: Numbers = 0, damage: Damage = None, hp: Numbers = HP.default, **situation: Any
) -> pd.DataFrame:
    """A row for each kit and attacker: `hit` per attack, `mean_damage` per round, `stopped` and `mean_rounds`.

    Parameters
    ----------
    kits
        A kit, several, or a mapping from name to kit. Every other argument takes one value or several.
    bonus
        The attacker's bonus to hit.
    damage
        Notation such as "2d6+1", or an `icepool.Die`. Unless given, it is the named weapon's or 1d8.
    hp
        The wearer's hit points.
    **situation
        The situation, such as `attacks` or `mode`, or options that override the kits' own, such as `direction`.
        A piecemeal kit meets a `weapon` at an `ob`, and takes no `bonus` or `damage`; its rows add the chance of a
        `critical` from one attack, and of each severity.

    Examples
    --------
    >>> wearer = load("impact").wear("heavy segmented")
    >>> row = odds(wearer, bonus=10, damage="1d6").iloc[0]
    >>> print(row.hit, round(row.mean_damage * 6, 9))
    1.0 1.0
    """
    return outcomes.summary(Grid.read(kits, bonus, damage, **situation), hp).frame()


def damage_odds(kits: Kits, bonus: Numbers = 0, damage: Damage = None, **situation: Any) -> pd.DataFrame:
    """The `chance` of each amount `taken` in one round, misses included.

    Parameters
    ----------
    kits, bonus, damage, **situation
        As for `odds`.
    """
    return outcomes.damage(Grid.read(kits, bonus, damage, **situation)).frame()


def survival(
    kits: Kits, bonus: Numbers = 0, damage: Damage = None, hp: Numbers = HP.default, rounds: int = 20, **situation: Any
) -> pd.DataFrame:
    """The chance of still `standing` after each `round`.

    Parameters
    ----------
    kits, bonus, damage, hp, **situation
        As for `odds`.
    rounds
        The last round; the first is 0.
    """
    return outcomes.survival(Grid.read(kits, bonus, damage, **situation), hp, rounds).frame()


@per_ruleset
def _by_natural_armor(rules: Ruleset) -> Callable[[int], Kit]:
    return cache(lambda points: rules.wear(natural_armor=points))


def break_even(
    bonus: Numbers = 0, damage: Damage = None, most_soak: int = 10, rules: Ruleset | None = None
) -> pd.DataFrame:
    """For each `soak`, the points of `armor_class` that stop the same share of an attacker's damage.

    Between whole points of AC the share is a straight line.

    Parameters
    ----------
    bonus, damage
        As for `odds`.
    most_soak
        The most soak to ask about.
    rules
        The impact rules, which measure both against the same armor. Unless given, they are the book's.
    """
    rules = load("impact") if rules is None else as_rules(rules)
    if "natural_armor" not in rules.options:
        raise ArmorError(f"break_even needs rules that have both soak and AC, like impact; {rules.name} has not.")
    soaks = np.arange(Field("most_soak", "whole", low=1, high=100).read(most_soak) + 1)
    top = int(min(max(fights.BONUS.read_each(bonus, 2001)) + 22, 100))
    points = np.arange(max(top, soaks[-1]) + 1)
    grid = Grid.read(list(map(_by_natural_armor(rules), points.tolist())), bonus, damage, mode=["impact", "piercing"])
    found = outcomes.summary(grid, hp=1).columns("stopped", "bonus", "damage", "origin")
    soaked, turned = found["stopped"].reshape(len(points), 2, -1).transpose(1, 2, 0).round(12)
    worth = np.empty((len(soaked), len(soaks)))
    for i, (shares, curve) in enumerate(zip(soaked[:, soaks], turned, strict=True)):
        above = np.minimum(np.searchsorted(curve, shares), points[-1])  # the least AC that stops as much
        rise = curve[above] - curve[np.maximum(above - 1, 0)]
        least = above - (curve[above] - shares) / np.where(rise > 0, rise, 1)
        worth[i] = np.where(curve[above] >= shares, least, np.nan)
    attackers = np.arange(len(soaked)).repeat(len(soaks))
    said = {name: found[name][attackers] for name in ("bonus", "damage", "origin")}
    results = {
        "soak": np.tile(soaks, len(soaked)),
        "armor_class": worth.ravel().round(9),
        "stopped": soaked[:, soaks].ravel(),
    }
    return pd.DataFrame({"bonus": said["bonus"], "damage": said["damage"], **results, "origin": said["origin"]})
