"""Choosing one option from each slot, within limits on sums, by listing only the choices that are nearly the best.

A choice that is within a limit gains nothing by paying a fine on its excess. So for any rates of fine, its cost plus
its fines is no more than its cost; and that sum is least when each slot takes its own least. A linear program gives
rates at which very few choices stay under a target. Any rates are sound, so no answer rests on that program's rounding.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

import numpy as np
from ortools.linear_solver.python import model_builder_helper as lp

from armorlab.core.fields import Array

FIRST_MARGIN = 0.015  # how far the first target is above the least possible cost, as a share of it
GROWTH, BOLD_GROWTH = 1.5, 2.5
FEW = 20  # with fewer options than this to spare, a target that is too high costs little
MOST_WORK = 8_000_000  # comparisons for one slot
WORK_EACH = 10_000  # and for each option there is, since a solver is quick with few
ROUNDING = 1e-9
EXACT = 2**52  # floats add whole numbers exactly below this


class NeedsSolver(Exception):
    """So many choices are nearly the best, or their sums so large, that it takes a solver."""


@lru_cache(maxsize=64)
def _one_from_each(slots: tuple[int, ...]) -> lp.ModelBuilderHelper:
    """A program in which each slot's options share a whole. It is quicker to copy than to build."""
    program = lp.ModelBuilderHelper()
    program.add_var_array([len(slots)], 0, np.inf, False, "")
    for _ in range(slots[-1] + 1):
        row = program.add_linear_constraint()
        program.set_constraint_lower_bound(row, 1)
        program.set_constraint_upper_bound(row, 1)
    for option, row in enumerate(slots):
        program.add_term_to_constraint(row, option, 1)
    return program


def _rates(slots: Array, amounts: Array, limits: Array, cost: Array) -> Array:
    """The fine for each limit, if options could be mixed. A limit may be broken at great cost, so each has one."""
    program, count = lp.ModelBuilderHelper(), len(limits)
    program.overwrite_model(_one_from_each(tuple(slots.tolist())))
    excesses = program.add_var_array([count], 0, np.inf, False, "").tolist()
    costs = [*cost.tolist(), *[1000 * (np.abs(cost).sum() + 1)] * count]
    program.set_objective_coefficients(list(range(len(costs))), costs)
    for terms, excess, limit in zip(amounts.tolist(), excesses, limits.tolist(), strict=True):
        row = program.add_linear_constraint()
        program.set_constraint_upper_bound(row, limit)
        program.add_term_to_constraint(row, excess, -1)
        for option, amount in enumerate(terms):
            if amount:
                program.add_term_to_constraint(row, option, amount)
    solver = lp.ModelSolverHelper("glop")
    solver.set_solver_specific_parameters("use_preprocessing: false use_dual_simplex: true")
    solver.solve(program)
    return np.maximum(-solver.dual_values()[slots[-1] + 1 :], 0) if solver.has_solution() else np.zeros(count)


def _above_least(slots: Array, sums: Array, room: Array) -> tuple[Array, Array, Array]:
    """Where each slot's options start, what each adds beyond its slot's least, and the room that is left for that."""
    starts = np.searchsorted(slots, np.arange(slots[-1] + 1))
    least = np.minimum.reduceat(sums, starts)
    return starts, sums - least[slots], room - least.sum(axis=0)


def _within(slots: Array, sums: Array, room: Array, sway: Array, most_work: int) -> Array:
    """A column for every choice whose sums are within the room. Slots whose sums have most `sway` are filled first."""
    starts, sums, room = _above_least(slots, sums, room)
    if room.min() < 0:
        return np.empty((len(starts), 0), dtype=np.int64)
    spans, sizes = np.maximum.reduceat(sums, starts), np.bincount(slots)
    binding = spans.sum(axis=0) > room
    adds, left = sums[:, binding].T.copy(), room[binding, None]
    order, steps = np.argsort(-(spans @ sway)), []
    for slot in order[sizes[order] > 1].tolist():
        options = adds[:, starts[slot] : starts[slot] + sizes[slot]]
        if (len(left) + len(starts)) * left.shape[1] * options.shape[1] > most_work:
            raise NeedsSolver
        option, parent = np.nonzero((left[:, None, :] >= options[:, :, None]).all(axis=0))
        left = left.take(parent, axis=1) - options.take(option, axis=1)
        steps.append((slot, option, parent))
        if not len(parent):
            return np.empty((len(starts), 0), dtype=np.int64)
    chosen, line = starts[:, None].repeat(left.shape[1], axis=1), np.arange(left.shape[1])
    for slot, option, parent in reversed(steps):
        chosen[slot] += option[line]
        line = parent[line]
    return chosen


def choices(slots: Array, amounts: Array, limits: Array, aims: Array) -> Iterator[Array]:
    """Every choice of one option a slot with `amounts @ chosen <= limits`, best first, or until it `NeedsSolver`.

    `slots` numbers each option's slot, rising from 0. `amounts` and `aims` have a column of whole numbers for each
    option. The best has the least sum of the first aim, which is its cost, then of the second, and so on.
    """
    cost, amounts = aims[0].astype(float), amounts.astype(float)
    if max(np.abs(cost).sum(), np.abs(amounts).sum(axis=1).max(initial=0)) >= EXACT:
        raise NeedsSolver
    on_cost = (amounts == cost).all(axis=1)  # such a limit only caps the target
    cap, amounts, limits = limits[on_cost], amounts[~on_cost], limits[~on_cost]
    best = _rates(slots, amounts, limits, cost)
    nudges = np.diag(best)[best > 0]  # each rate is also tried at nothing and at double, which rules out other choices
    rates = np.concatenate([[0 * best, best], best - nudges, best + nudges])
    slack = ROUNDING * rates @ (np.abs(amounts).sum(axis=1) + np.abs(limits)) + ROUNDING * np.abs(cost).sum()
    fined = len(rates)
    sums, room = np.vstack([cost + rates @ amounts, amounts]).T, np.append(rates @ limits + slack, limits)
    starts, sums, room = _above_least(slots, sums, room)
    floors = (sums[:, :fined] - room[:fined]).max(axis=1)  # no choice with this option costs less
    least = np.minimum.reduceat(floors, starts).max()
    most = cap.min(initial=np.maximum.reduceat(cost, starts).sum())
    is_fined, sway = np.arange(len(room)) < fined, np.append(np.zeros(fined), best)
    most_work = min(MOST_WORK, WORK_EACH * len(slots))
    done, margin = least - 1, max(FIRST_MARGIN * abs(least), FIRST_MARGIN**2 * (most - least), 1)
    while least <= most and done < most:
        target = min(least + margin, most)
        hopeful = np.flatnonzero(floors <= target)
        chosen = hopeful[_within(slots[hopeful], sums[hopeful], room + target * is_fined, sway, most_work)]
        if chosen.size:
            totals = [aim[chosen].sum(axis=0) for aim in aims]
            order = np.lexsort([*chosen[::-1], *totals[::-1]])
            yield from chosen.T[order[(done < totals[0][order]) & (totals[0][order] <= target)]]
        done, margin = target, margin * (BOLD_GROWTH if len(hopeful) - len(starts) < FEW else GROWTH)


def first(*arrays: Array) -> tuple[Array, ...]:
    """The first of the `choices`, if any. The latest are kept, since a house rule leaves many searches as they were."""
    return _first(*((each.shape, each.dtype, each.tobytes()) for each in arrays))


@lru_cache(maxsize=64)
def _first(*packed: tuple[tuple[int, ...], np.dtype, bytes]) -> tuple[Array, ...]:
    return tuple(islice(choices(*(np.frombuffer(data, kind).reshape(shape) for shape, kind, data in packed)), 1))
