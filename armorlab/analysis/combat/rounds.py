"""The arithmetic of rounds, for any system: from the chances of one attack to those of a whole fight.

A distribution is an array whose last axis is the chance of 0, 1, 2 and so on.
"""

import numpy as np

from armorlab.core.fields import Array
from armorlab.core.system import Blow

BLOCK = 2_000_000  # numbers held at once in the largest working array


def hits(blow: Blow, attacks: int) -> Array:
    """By kit and bonus, the distribution of the number of hits in a round."""
    guard = blow.guard
    most = min(int(guard.uses.max()), attacks) if guard else 0
    state = np.zeros((most + 1, *blow.hit.shape, attacks + 1))  # by uses left, kit, bonus and hits so far
    state[np.minimum(guard.uses, most) if guard else 0, np.arange(len(blow.hit)), :, 0] = 1
    hit = blow.hit[..., None]
    for _ in range(attacks):
        after = np.zeros_like(state)
        after[0] = state[0] * (1 - hit)
        after[0, ..., 1:] += state[0, ..., :-1] * hit
        if guard:
            landed, spent = guard.hit[..., None], guard.miss_spends[..., None]
            after[1:] += state[1:] * np.maximum(1 - landed - spent, 0)
            after[:-1] += state[1:] * spent
            after[:-1, ..., 1:] += state[1:, ..., :-1] * landed
        state = after
    return state.sum(axis=0)


def add(first: Array, second: Array, width: int) -> Array:
    """Row for row, the distribution of a sum, up to but not including `width`."""
    total = np.zeros((max(len(first), len(second)), width))
    for shift in np.flatnonzero(second[:, :width].any(axis=0)):
        part = first[:, : width - shift]
        total[:, shift : shift + part.shape[1]] += part * second[:, shift, None]
    return total


def damage(count: Array, harm: Array, width: int) -> Array:
    """By kit and bonus, the distribution of a round's damage up to `width`, from those of its hits and of one hit."""
    sums = [np.eye(1, width).repeat(len(harm), axis=0)]
    for _ in range(count.shape[-1] - 1):
        sums.append(add(sums[-1], harm, width))
    return count @ np.stack(sums, axis=1)


def any_damage(count: Array, harm: Array) -> Array:
    """By kit and bonus, the chance that a round does damage, summed so that a tiny chance keeps its precision."""
    nothing = harm[:, :1] ** np.arange(count.shape[-1] - 1)
    within = harm[:, 1:].sum(axis=1, keepdims=True) * nothing.cumsum(axis=1)
    return (count[..., 1:] * within[:, None]).sum(axis=-1)


def mean_rounds(per_round: Array, hurts: Array, hp: Array) -> Array:
    """For each row's round and each `hp`, the mean number of rounds to lose that much.

    The mean for h is one round, plus the means for what a round can leave; rounds that do nothing divide out.
    """
    top, reach = int(hp.max()), per_round.shape[1] - 1
    found = np.full((len(hurts), len(hp)), np.inf)
    live = np.flatnonzero(hurts > 0)
    for rows in np.array_split(live, len(live) * top // BLOCK + 1):
        wait = 1 / hurts[rows]
        steps = np.ascontiguousarray(per_round[rows, :0:-1].T) * wait
        means = np.zeros((top + 1, len(rows)))
        for h in range(1, top + 1):
            back = min(h - 1, reach)
            means[h] = wait + np.einsum("ij,ij->j", steps[reach - back :], means[h - back : h])
        found[rows] = means[hp].T
    return found


def standing(per_round: Array, hp: Array, rounds: int) -> Array:
    """For each row's round and each `hp`, the chance of having lost less than that after 0 to `rounds` rounds."""
    top, reach, found = int(hp.max()), per_round.shape[1] - 1, np.ones((len(per_round), len(hp), rounds + 1))
    for rows in np.array_split(np.arange(len(per_round)), len(per_round) * top // BLOCK + 1):
        # `before` shows, for each total, the chances of the totals that one round can lead to it from.
        backwards, padded = per_round[rows, ::-1].copy(), np.zeros((len(rows), reach + top))
        lost, before = padded[:, reach:], np.lib.stride_tricks.sliding_window_view(padded, reach + 1, axis=1)
        lost[:, 0] = 1
        for done in range(1, rounds + 1):
            lost[:] = np.einsum("ijk,ik->ij", before, backwards)
            found[rows, :, done] = lost.cumsum(axis=1)[:, hp - 1]
    return np.minimum.accumulate(found, axis=-1)
