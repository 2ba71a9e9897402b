"""Exact combat odds, for any kits against any attackers."""

from typing import Any

import numpy as np
import pandas as pd

from armorlab.analysis.combat import fights
from armorlab.analysis.combat.fights import HP, Grid
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.rulebooks.loading import load

_ROUNDS = Field("rounds", "whole", low=1, high=1000)


def odds(kits: Any, bonus: Any = 0, damage: Any = None, hp: Any = HP.default, **situation: Any) -> pd.DataFrame:
    """A row for each kit and attacker: `hit` per attack, `mean_damage` per round, `stopped` and `mean_rounds`.

    `kits` is a kit, several, or a mapping from name to kit. Every other argument takes one value or several.
    `damage` is notation or an `icepool.Die`: the named weapon's or 1d8 unless given. Keywords are the situation,
    such as `attacks` or `mode`, or options that override the kits' own, such as `direction`.

    >>> wearer = load("impact").wear("heavy segmented")
    >>> row = odds(wearer, bonus=10, damage="1d6").iloc[0]
    >>> print(row.hit, round(row.mean_damage * 6, 9))
    1.0 1.0
    """
    grid, points = Grid.read(kits, bonus, damage, situation), np.array(HP.read_each(hp, 10_000))
    top = int(points.max())
    grid.refuse_past(len(points), top * min(top, grid.width))
    hit, mean, bare = (np.empty((*grid.shape, 1)) for _ in range(3))
    lasts = np.empty((*grid.shape, len(points)))
    for rules, batch, rolls, given, at, variant in grid.bouts():
        each = fights.attack(rules, batch, grid.bonus, rolls, given)
        naked = fights.attack(rules, fights.unarmored(rules, batch), grid.bonus, rolls, given)
        for i, (one, other) in enumerate(zip(each, naked, strict=True)):
            where = at, variant, slice(None), i
            hit[*where, 0], mean[*where, 0], bare[*where, 0] = one.hits / given["attacks"], one.mean, other.mean
            lasts[where] = one.lasts(points).reshape(len(at), -1, len(points))
    stopped = fights.share_stopped(mean, bare)
    return grid.frame({"hp": points}, {"hit": hit, "mean_damage": mean, "stopped": stopped, "mean_rounds": lasts})


def damage_odds(kits: Any, bonus: Any = 0, damage: Any = None, **situation: Any) -> pd.DataFrame:
    """The `chance` of each amount `taken` in one round, misses included. Arguments are as for `odds`."""
    grid = Grid.read(kits, bonus, damage, situation)
    grid.refuse_past(grid.width, 0)
    chance = np.zeros((*grid.shape, grid.width))
    for rules, batch, rolls, given, at, variant in grid.bouts():
        for i, one in enumerate(fights.attack(rules, batch, grid.bonus, rolls, given)):
            chance[at, variant, :, i, : one.width] = one.damage(one.width).reshape(len(at), -1, one.width)
    frame = grid.frame({"taken": np.arange(grid.width)}, {"chance": chance})
    return frame[frame["chance"] > 0].reset_index(drop=True)


def survival(
    kits: Any, bonus: Any = 0, damage: Any = None, hp: Any = HP.default, rounds: int = 20, **situation: Any
) -> pd.DataFrame:
    """The chance of still `standing` after each `round` from 0 to `rounds`. Other arguments are as for `odds`."""
    grid, points = Grid.read(kits, bonus, damage, situation), np.array(HP.read_each(hp, 10_000))
    last, top = _ROUNDS.read(rounds), int(points.max())
    grid.refuse_past(len(points) * (last + 1), 3 * last * top * min(top, grid.width))
    standing = np.empty((*grid.shape, len(points), last + 1))
    for rules, batch, rolls, given, at, variant in grid.bouts():
        for i, one in enumerate(fights.attack(rules, batch, grid.bonus, rolls, given)):
            standing[at, variant, :, i] = one.standing(points, last).reshape(len(at), -1, len(points), last + 1)
    return grid.frame({"hp": points, "round": np.arange(last + 1)}, {"standing": standing})


def break_even(bonus: Any = 0, damage: Any = None, most_soak: int = 10, rules: Ruleset | None = None) -> pd.DataFrame:
    """For each `soak`, the points of `armor_class` that stop the same share of an attacker's damage.

    The impact rules, the book's unless given, measure both against the same armor. Between whole points of AC the
    share is a straight line.
    """
    rules = load("impact") if rules is None else as_rules(rules)
    if "natural_armor" not in rules.options:
        raise ArmorError(f"break_even needs rules that have both soak and AC, like impact; {rules.name} has not.")
    soaks = np.arange(Field("most_soak", "whole", low=1, high=100).read(most_soak) + 1)
    top = int(min(max(fights.BONUS.read_each(bonus, 2001)) + 22, 100))
    points = np.arange(max(top, soaks[-1]) + 1)
    wearers = [rules.wear(natural_armor=n) for n in points]
    found = odds(wearers, bonus, damage, hp=1, mode=["impact", "piercing"])
    soaked, turned = found["stopped"].to_numpy().reshape(len(points), 2, -1).transpose(1, 2, 0).round(12)
    worth = np.empty((len(soaked), len(soaks)))
    for i, (shares, curve) in enumerate(zip(soaked[:, soaks], turned, strict=True)):
        above = np.minimum(np.searchsorted(curve, shares), points[-1])  # the least AC that stops as much
        rise = curve[above] - curve[np.maximum(above - 1, 0)]
        least = above - (curve[above] - shares) / np.where(rise > 0, rise, 1)
        worth[i] = np.where(curve[above] >= shares, least, np.nan)
    attackers = found.iloc[np.arange(len(soaked)).repeat(len(soaks))].reset_index(drop=True)
    results = {
        "soak": np.tile(soaks, len(soaked)),
        "armor_class": worth.ravel().round(9),
        "stopped": soaked[:, soaks].ravel(),
    }
    return attackers[["bonus", "damage"]].assign(**results, origin=attackers["origin"])
