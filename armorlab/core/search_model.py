"""A query as a CP-SAT model: a yes or no for each copy in stock, with every amount in whole units.

These classes search by any stats that add up over the pieces. A system that can state other rules as constraints
extends both, and offers its `Problem` as `System.search`. OR-Tools is slow to load, so import this only to search.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from armorlab.core import batches, near_best, progress, totals
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array
from armorlab.core.query import MOST_LEVELS, Goal, Pieces, Query
from armorlab.core.system import Need
from armorlab.core.totals import SAFE, Span, Sum

Expression = Any
"""A linear expression in a model's variables, or a plain number."""
Aim = Goal | Array
"""Something to make least: a goal, or the sum of an amount that each copy in stock has."""
When = cp_model.IntVar | None
"""The variable that says a case holds, or None for what always does."""
TUNING = {
    "num_workers": 1,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "cut_level": 0,
    "linearization_level": 2,
    "catch_sigint_signal": False,
}


class Problem:
    """The parts of a query that all of its models share. `stats` are all that its goals, limits and ties name."""

    def __init__(self, query: Query, stats: Sequence[str]) -> None:
        self.query, self.stopped, self.solvers = query, False, list[cp_model.CpSolver]()
        self.attend: Callable[[Callable[[], Any]], Any] = lambda solve: solve()  # a caller may watch each solve
        self.sums = self._sums(stats)
        self.options = np.array([copy for slot in query.slots for copy in slot])  # -1 leaves a slot empty
        self.slots = np.repeat(np.arange(len(query.slots)), [len(slot) for slot in query.slots])
        allowed = np.zeros(len(query.positions) + 1, dtype=bool)
        allowed[self.options] = True
        self.usable = allowed[:-1] & self._wearable()
        for limit in query.limits:
            if limit.stat in self.sums:
                self.usable &= ~self.sums[limit.stat].unknown
        self.covering = self._covering() if query.cells else np.zeros((0, len(query.positions)), dtype=bool)

    def _covers(self) -> Iterable[frozenset[int]]:
        """The cells of the body under each piece of the table."""
        return self.query.rules.covers.values()

    def _covering(self) -> Array:
        """A row for each different cell that must be covered, which says what copies are over it."""
        shapes: dict[frozenset[int], int] = {}
        shape_of = np.array([shapes.setdefault(cells, len(shapes)) for cells in self._covers()])
        over = {tuple(cell in cells for cells in shapes) for cell in self.query.cells}
        return np.array(sorted(over), dtype=bool)[:, shape_of[self.query.positions]]

    def _sums(self, stats: Sequence[str]) -> dict[str, Sum]:
        return totals.of_stats(self.query, stats)

    def _wearable(self) -> Array:
        """Which copies this wearer can wear at all."""
        alone = self.query.batch(np.arange(len(self.query.positions))[:, None])
        wearable = np.ones(alone.size, dtype=bool)
        wearable[[row for row, _, _ in batches.illegal(self.query.rules, alone)]] = False
        return wearable

    def _traits(self) -> list[Array]:
        """All that the search can tell of each copy, besides its place and its costs."""
        others = [total for stat, total in self.sums.items() if stat not in self.query.costs]
        return [total.ranking() for total in others]

    def ties(self) -> list[Aim]:
        """What decides between kits that meet a goal equally."""
        return list(self.query.ties)

    def table_order(self) -> list[Aim]:
        """The last tie: slot by slot, an empty one and then the earlier piece. That is how kits are listed, too."""
        aims: list[Aim] = []
        for slot in self.query.slots:
            copies = [copy for copy in slot if copy >= 0]
            places = np.zeros(len(self.query.positions), dtype=np.int64)
            places[copies] = np.arange(1, len(copies) + 1)
            aims.append(places)
        return aims

    def span(self, stat: str) -> Span:
        """The limits on a sum, in its whole units and without its offset."""
        return self.sums[stat].span(limit for limit in self.query.limits if limit.stat == stat)

    def within(self, pieces: Pieces, spans: dict[str, Span]) -> bool:
        """Whether a kit's sums are within these spans."""
        return all(low <= self.sums[stat].each[list(pieces)].sum() <= high for stat, (low, high) in spans.items())

    def ranking(self, aim: Aim) -> Array:
        """For an aim that is a sum, what each copy adds to it."""
        return self.sums[aim.stat].ranking(aim.sign) if isinstance(aim, Goal) else aim

    def cost(self, stat: str) -> Array:
        """Each copy's price or weight in whole units, which is 0 in a system that has none."""
        return self.sums[stat].ranking() if stat in self.query.costs else np.zeros(len(self.usable), dtype=np.int64)

    def drop_outclassed(self, top: int = 1) -> None:
        """Leave out each piece that `top` twins beat: pieces for its slot that differ only in being as cheap and light.

        Swapping in a twin changes no other stat, so this is safe when only the `top` kits are wanted and nothing asks
        for a higher price or weight.
        """
        query, price, weight = self.query, self.cost("price"), self.cost("weight")
        if any(limit.stat in query.costs and limit.kind != "at most" for limit in query.limits):
            return
        place = [query.rules.slot_of[query.positions], *self.covering]
        masks = (mask for need in query.needs for mask in (need.counted, need.calling) if mask is not None)
        place += [mask[query.positions] for mask in masks]
        traits = [*place, query.is_owned, query.is_familiar, query.is_on, *self._traits()]
        kinds = np.array([place[0], *(trait for trait in traits[1:] if trait.any())])
        order = np.lexsort((query.inferiority, weight, price, *kinds))
        kind = np.zeros(len(order), dtype=np.int64)
        kind[1:] = (kinds[:, order[1:]] != kinds[:, order[:-1]]).any(axis=0).cumsum()
        # Each kind counts as lighter than all before it, so one running minimum finds the unbeaten of every kind.
        heft = np.sort(weight).searchsorted(weight[order]) - kind * len(order)
        left = np.flatnonzero(self.usable[order])
        for _ in range(top):
            left = left[1:][heft[left[1:]] >= np.minimum.accumulate(heft[left])[:-1]]
        self.usable[order[left]] = False

    def levels(self, stat: str) -> list[int] | None:
        """The values that a stat may take, as `Model.value` counts them; or None if they are too many to take each."""
        return totals.values(self.query, self.sums[stat], MOST_LEVELS)

    def stop(self) -> None:
        """End the work on all of the models, from another thread."""
        self.stopped = True
        for solver in self.solvers:
            solver.stop_search()

    def in_order(self, goals: Sequence[Goal], ties: Sequence[Aim]) -> Iterator[Pieces]:
        """Every kit, best first."""
        yield from self.model().in_order([*goals, *ties])

    def model(self) -> Model:
        """Every kit that the query allows."""
        return Model(self, self.usable)

    def model_at(self, stat: str, level: int) -> Model:
        """The kits at one of a stat's `levels`."""
        model = self.model()
        model.hold(stat, (level, level))
        return model


class Model:
    """The kits that can be made of the `useful` copies, within the query's slots, cover and limits on sums.

    While it has nothing but such limits, `near_best` can mostly solve it before CP-SAT would have loaded it.
    So CP-SAT's `model` is made only when something asks for it.
    """

    def __init__(self, problem: Problem, useful: Array) -> None:
        if problem.stopped:
            raise progress.Superseded
        progress.check()
        self.problem = problem
        self._options = np.flatnonzero(np.append(useful, True)[problem.options])
        copies = problem.options[self._options]
        self.pieces, self._slots = copies[copies >= 0], problem.slots[self._options][copies >= 0]
        self._model: cp_model.CpModel | None = None
        self._worn: list[cp_model.IntVar] = []
        self._bounds: list[tuple[Array, Span]] = []  # these and the forbidden kits are not yet in CP-SAT's model
        self._forbidden: list[Pieces] = []
        for over in problem.covering:
            self.bound(over.astype(np.int64), (1, SAFE))
        if not problem.query.coverable:
            self.bound(np.zeros(len(useful), dtype=np.int64), (1, SAFE))
        self._constrain()
        self._require_all()

    @cached_property
    def solver(self) -> cp_model.CpSolver:
        """CP-SAT itself, which the problem can stop."""
        solver = cp_model.CpSolver()
        for name, value in TUNING.items():
            setattr(solver.parameters, name, value)
        self.problem.solvers.append(solver)
        return solver

    @property
    def model(self) -> cp_model.CpModel:
        """CP-SAT's model. Its first variables are those of `worn`."""
        if self._model is None:
            self._model = model = cp_model.CpModel()
            for slot, size in zip(self.problem.query.slots, self._sizes().tolist(), strict=True):
                choices = [model.new_bool_var("") for _ in range(size)]
                if -1 not in slot:
                    model.add_exactly_one(choices)
                elif size > 1:
                    model.add_at_most_one(choices)
                self._worn += choices
        return self._model

    @property
    def worn(self) -> list[cp_model.IntVar]:
        """A variable for each of the `pieces`."""
        _ = self.model
        return self._worn

    def _sizes(self) -> Array:
        return np.bincount(self._slots, minlength=len(self.problem.query.slots))

    def _constrain(self) -> None:
        """Add the limits on stats."""
        for stat, total in self.problem.sums.items():
            self.bound(total.each, self.problem.span(stat))

    def _require_all(self) -> None:
        """Add the rules of wearable kits."""
        for need in self.problem.query.needs:
            self.require(need)

    def require(self, need: Need, when: When = None, dressed: bool = False) -> None:
        """Meet a need, always or only `when` a variable is true. It may be known that the wearer is `dressed` then."""
        query = self.problem.query
        counted, most = need.counted[query.positions], int(min(need.most, SAFE))
        if need.calling is None and (dressed or need.least <= 0):
            self.bound(counted, (need.least, most), when)
            return
        slots = query.rules.slot_of[query.positions]
        calling = np.ones(len(slots), dtype=bool) if need.calling is None else need.calling[query.positions]
        low, high = int(np.minimum(counted, 0).sum()), int(np.maximum(counted, 0).sum())
        for slot in set(slots[calling].tolist()):  # one copy at most is worn of a slot's, and it narrows the span
            called = calling & (slots == slot)
            if need.least > low:
                self.bound(counted - called * (need.least - low), (low, SAFE), when)
            if most < high:
                self.bound(counted + called * (high - most), (-SAFE, high), when)

    def total(self, each: Array) -> Expression:
        """The sum over the copies worn of an amount that each copy in stock has."""
        return cp_model.LinearExpr.weighted_sum(self.worn, each[self.pieces].tolist())

    def bound(self, each: Array, span: Span, when: When = None) -> None:
        """Keep a sum of amounts within a span, always or only `when` a variable is true."""
        if when is None:
            self._bounds.append((each, span))
        else:
            self._state(each, span, [when])

    def _state(self, each: Array, span: Span, given: list[cp_model.IntVar]) -> None:
        amounts = each[self.pieces]
        if span[0] > np.minimum(amounts, 0).sum() or span[1] < np.maximum(amounts, 0).sum():
            self.model.add_linear_constraint(self.total(each), *span).only_enforce_if(given)

    def value(self, stat: str) -> Expression:
        """A stat in whole units, give or take a constant."""
        return self.total(self.problem.sums[stat].each)

    def hold(self, stat: str, span: Span) -> None:
        """Keep a stat's `value` within a span."""
        self.model.add_linear_constraint(self.value(stat), *span)

    def _aim(self, aim: Aim) -> tuple[Expression, int]:
        """An expression to make least, and how far apart its values can be."""
        each = self.problem.ranking(aim)
        return self.total(each), int(np.abs(each[self.pieces]).sum())

    def _objectives(self, aims: Iterable[Aim]) -> list[Expression]:
        """Aims in order of importance, packed into as few objectives as stay exact."""
        packed: list[tuple[Expression, int]] = []
        decided = set[str]()
        for aim in aims:
            if isinstance(aim, Goal):
                if aim.stat in decided:
                    continue
                decided.add(aim.stat)
            expression, spread = self._aim(aim)
            if packed and not spread:
                continue
            if packed and (packed[-1][1] + 1) * (spread + 1) < SAFE:
                first, size = packed.pop()
                expression, spread = first * (spread + 1) + expression, size * (spread + 1) + spread
            packed.append((expression, spread))
        return [expression for expression, _ in packed]

    def in_order(self, aims: Sequence[Aim]) -> Iterator[Pieces]:
        """Every kit, best first."""
        with suppress(near_best.NeedsSolver):
            for listed in self._listed(aims, near_best.choices):
                yield listed
                self._forbidden.append(listed)
            return
        while (pieces := self.solve(aims)) is not None:
            yield pieces
            self._forbidden.append(pieces)

    def first_listed(self, aims: Sequence[Aim]) -> list[Pieces] | None:
        """The best kit, if there is any; or None if it takes CP-SAT to tell."""
        with suppress(near_best.NeedsSolver):
            return list(self._listed(aims, near_best.first))
        return None

    def solve(self, aims: Sequence[Aim]) -> Pieces | None:
        """The best kit by CP-SAT, or None if there is proved to be none."""
        if self.problem.stopped:
            raise progress.Superseded
        objectives = self._objectives(aims)
        for each, span in self._bounds:
            self._state(each, span, [])
        for pieces in self._forbidden:
            self.model.add_bool_or([~x if i in pieces else x for i, x in zip(self.pieces, self.worn, strict=True)])
        self._bounds, self._forbidden = [], []
        return self._solved(objectives)

    def _listed(self, aims: Sequence[Aim], choose: Callable[..., Iterable[Array]]) -> Iterator[Pieces]:
        """The kits within the bounds that a function of `near_best` chooses, best first."""
        if self._model is not None or any(isinstance(aim, Goal) and aim.stat not in self.problem.sums for aim in aims):
            raise near_best.NeedsSolver
        copies, slots = self.problem.options[self._options], self.problem.slots[self._options]
        if not np.bincount(slots, minlength=len(self.problem.query.slots)).all():
            return
        rows = [each for each, _ in self._bounds] + [self.problem.ranking(aim) for aim in aims]
        table = np.zeros((len(rows), len(copies)), dtype=np.int64)
        table[:, copies >= 0] = np.array(rows)[:, self.pieces]
        amounts, ranks = table[: len(self._bounds)], table[len(self._bounds) :]
        low, high = np.array([span for _, span in self._bounds], dtype=np.int64).reshape(-1, 2).T
        amounts, limits = np.vstack([amounts, -amounts]), np.append(high, -low)
        binding = np.maximum(amounts, 0).sum(axis=1) > limits
        for chosen in choose(slots, amounts[binding], limits[binding], ranks):
            yield tuple(copy for copy in copies[chosen].tolist() if copy >= 0)

    def _solved(self, objectives: Sequence[Expression]) -> Pieces | None:
        model = self.model.clone() if len(objectives) > 1 else self.model
        for number, objective in enumerate(objectives, 1):
            model.minimize(objective)
            status = self.problem.attend(partial(self.solver.solve, model))
            if status == cp_model.MODEL_INVALID:
                raise RuntimeError(self.solver.solution_info())
            if status == cp_model.INFEASIBLE:
                return None
            if status != cp_model.OPTIMAL:
                raise ArmorError(
                    "The search stopped before it could prove its answer, perhaps for lack of memory. "
                    "Try again, with more limits or with some pieces excluded."
                )
            if number < len(objectives):
                model.add(objective == self.solver.value(objective))
        chosen = np.array(self.solver.response_proto.solution, dtype=bool)[: len(self.pieces)]
        return tuple(self.pieces[chosen].tolist())
