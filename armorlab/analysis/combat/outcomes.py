"""The questions that a grid of fights can answer. `odds.py` says what their columns mean."""

import numpy as np

from armorlab.analysis.combat import fights
from armorlab.analysis.combat.grid import Grid
from armorlab.analysis.combat.table import Table
from armorlab.core.fields import Array, Field

_ROUNDS = Field("rounds", "whole", low=1, high=1000)


def _hit_points(hp: object) -> Array:
    return np.array(fights.HP.read_each(hp, 10_000))


def summary(grid: Grid, hp: object) -> Table:
    """The chance to be hit, the mean damage, the share stopped and the mean rounds to fall."""
    points = _hit_points(hp)
    top = int(points.max())
    bouts = grid.bouts(lambda width: (len(points), top * min(top, width)))
    hit, mean, bare = (np.empty(grid.shape) for _ in range(3))
    lasts = np.empty((*grid.shape, len(points)))
    for bout in bouts:
        _, _, bonuses, given, rolls, *_ = bout.group
        naked = bout.wearers.naked.attacked(bonuses, rolls, given)
        for roll, (armored, unarmored) in enumerate(zip(bout.rounds, naked, strict=True)):
            bout.put(hit, roll, armored.hits / given["attacks"])
            bout.put(mean, roll, armored.mean)
            bout.put(bare, roll, unarmored.mean)
            bout.put(lasts, roll, armored.lasts(points))
    stopped = fights.share_stopped(mean, bare)
    return grid.table({"hp": points}, {"hit": hit, "mean_damage": mean, "stopped": stopped, "mean_rounds": lasts})


def hits(grid: Grid) -> Table:
    """The chance to be hit alone, in half the time of a `summary`."""
    hit = np.empty(grid.shape)
    for bout in grid.bouts(lambda _: (1, 0)):
        for roll, each in enumerate(bout.rounds):
            bout.put(hit, roll, each.hits / bout.group.situation["attacks"])
    return grid.table({}, {"hit": hit})


def damage(grid: Grid) -> Table:
    """The chance of each amount of damage that a round can do."""
    bouts = list(grid.bouts(lambda width: (width, 0)))
    taken = np.arange(max(each.width for bout in bouts for each in bout.rounds))
    chance = np.zeros((*grid.shape, len(taken)))
    for bout in bouts:
        for roll, each in enumerate(bout.rounds):
            bout.put(chance[..., : each.width], roll, each.damage(each.width))
    return grid.table({"taken": taken}, {"chance": chance})._replace(only=chance > 0)


def survival(grid: Grid, hp: object, rounds: int) -> Table:
    """The chance of still standing after each round."""
    points, last = _hit_points(hp), _ROUNDS.read(rounds)
    top = int(points.max())
    bouts = grid.bouts(lambda width: (len(points) * (last + 1), 3 * last * top * min(top, width)))
    standing = np.empty((*grid.shape, len(points), last + 1))
    for bout in bouts:
        for roll, each in enumerate(bout.rounds):
            bout.put(standing, roll, each.standing(points, last))
    return grid.table({"hp": points, "round": np.arange(last + 1)}, {"standing": standing})
