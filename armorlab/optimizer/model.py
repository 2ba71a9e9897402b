"""A piecemeal query as a CP-SAT model: a yes or no for each piece, with every amount in whole units."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from ortools.sat.python import cp_model

from armorlab.fields import DECIMALS, Array
from armorlab.optimizer import regions
from armorlab.optimizer.query import COSTS, Goal, Pieces, Query
from armorlab.optimizer.regions import FAR, Region, Span
from armorlab.rulebooks.piecemeal import judging

SAFE = 2**50  # the solver reports its bounds as floats, which are exact below this
TUNING = {
    "num_workers": 1,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "cut_level": 0,
    "linearization_level": 2,
    "catch_sigint_signal": False,
}


class Sum(NamedTuple):
    """A stat as a sum over the pieces: `(each @ worn + offset) * unit`."""

    each: Array
    unit: Fraction = Fraction(1)
    offset: int = 0


def _exact(amounts: Array) -> Sum:
    whole = np.rint(np.nan_to_num(amounts) * 10**DECIMALS).astype(np.int64)
    unit = int(np.gcd.reduce(whole)) or 1
    return Sum(whole // unit, Fraction(unit, 10**DECIMALS))


class Problem:
    """The parts of a query that all of its models share."""

    def __init__(self, query: Query) -> None:
        rules = query.rules
        self.query, self.tables = query, judging.lookup(rules)
        self.fresh = rules.column("pieces", "av")
        damage = np.zeros_like(self.fresh)
        for each in query.states.values():
            damage[rules.positions[each.piece]] = each.wear + each.lost
        self.usable = (damage == 0) | (damage < self.fresh)
        self.sums = {
            "price": _exact(query.prices),
            "weight": _exact(rules.column("pieces", "weight")),
            "av": Sum(self.fresh - damage, offset=-query.wearer["wear"] - query.wearer["lost"]),
            "arm_covering": Sum(self.tables.piece_arm),
        }
        self.types, self.arm_bands = regions.types(query), regions.arm_bands(query)
        over = {tuple(cell in cells for cells in rules.covers.values()) for cell in query.cells}
        self.covering = np.array(sorted(over), dtype=bool).reshape(len(over), len(self.fresh))

    def span(self, stat: str) -> Span:
        """The limits on a sum, in its whole units and without its offset."""
        _, unit, offset = self.sums[stat]
        low, high = -SAFE, SAFE
        for limit in (limit for limit in self.query.limits if limit.stat == stat):
            units = Fraction(round(limit.value * 10**DECIMALS), 10**DECIMALS) / unit - offset
            low = low if limit.kind == "at most" else max(low, math.ceil(units))
            high = high if limit.kind == "at least" else min(high, math.floor(units))
        return low, high

    def drop_outclassed(self) -> None:
        """Leave out each piece that a twin beats: one for the same slot, alike in all but costing and weighing no more.

        Swapping in the twin changes no other stat, so this is safe when only the best kit is wanted and nothing asks
        for a higher price or weight.
        """
        query, price, weight = self.query, self.sums["price"].each, self.sums["weight"].each
        if any(limit.stat in COSTS and limit.kind != "at most" for limit in query.limits):
            return
        traits = [self.tables.piece_base, self.fresh, self.sums["av"].each, self.tables.piece_arm, *self.covering]
        kinds = np.column_stack([query.rules.slot_of, query.among(query.owned), *traits]).tolist()
        allowed, lightest = {piece for slot in query.slots for piece in slot}, dict[tuple[int, ...], int]()
        for piece in (p for p in np.lexsort((weight, price)).tolist() if p in allowed and self.usable[p]):
            kind = tuple(kinds[piece])
            if weight[piece] < lightest.get(kind, SAFE):
                lightest[kind] = weight[piece]
            else:
                self.usable[piece] = False

    def within(self, pieces: Pieces, spans: dict[str, Span]) -> bool:
        """Whether a kit's sums are within these spans."""
        return all(low <= self.sums[stat].each[list(pieces)].sum() <= high for stat, (low, high) in spans.items())


class Model:
    """The kits in some regions. Pieces that break a limit on their own are left out."""

    def __init__(self, problem: Problem, types: Sequence[tuple[Region, dict[str, Any]]]) -> None:
        self.problem, self.model, self.solver = problem, cp_model.CpModel(), cp_model.CpSolver()
        for name, value in TUNING.items():
            setattr(self.solver.parameters, name, value)
        useful = self._useful([region for region, _ in types])
        slots = [([p for p in slot if p >= 0 and useful[p]], -1 not in slot) for slot in problem.query.slots]
        self.pieces = np.array([piece for slot, _ in slots for piece in slot], dtype=np.int64)
        self.worn = [self.model.new_bool_var("") for _ in self.pieces]
        start = 0
        for slot, kept in slots:
            if kept or len(slot) > 1:
                (self.model.add_exactly_one if kept else self.model.add_at_most_one)(
                    self.worn[start : start + len(slot)]
                )
            start += len(slot)
        for over in problem.covering[:, self.pieces]:
            self.model.add_bool_or([self.worn[i] for i in np.flatnonzero(over)])
        for stat, total in problem.sums.items():
            self.bound(total.each, problem.span(stat))
        self._fixed: list[tuple[Any, dict[str, Any]]] = []
        for when, (region, _) in zip(self._one_of(types), types, strict=True):
            self._region(region, when)
        self._arms()

    def _useful(self, among: list[Region]) -> Array:
        problem, found = self.problem, self.problem.tables
        arm_top = max((span[1] for span, _ in problem.arm_bands), default=-1)
        possible = problem.usable & (found.piece_arm <= arm_top)
        for stat, total in problem.sums.items():
            possible &= total.each <= problem.span(stat)[1]
        anywhere = np.zeros_like(possible)
        for region in among:
            spoils = np.isin(found.piece_base, region.rivals) & (problem.fresh >= found.minimum[found.piece_base])
            anywhere |= ~spoils & (problem.sums["av"].each + problem.sums["av"].offset <= region.worn[1])
        return possible & anywhere

    def total(self, each: Array) -> Any:
        """The sum of a column of the pieces table over the pieces worn."""
        return cp_model.LinearExpr.weighted_sum(self.worn, each[self.pieces].tolist())

    def bound(self, each: Array, span: Span, when: Any = None) -> None:
        """Keep a sum of amounts within a span, unless it cannot leave it."""
        if span[0] > 0 or span[1] < each[self.pieces].sum():
            constraint = self.model.add_linear_constraint(self.total(each), *span)
            if when is not None:
                constraint.only_enforce_if(when)

    def _one_of(self, cases: Sequence[tuple[Any, dict[str, Any]]]) -> list[Any]:
        """A literal for each case, of which exactly one holds; None stands for a lone case."""
        literals: list[Any] = [None] if len(cases) == 1 else [self.model.new_bool_var("") for _ in cases]
        if len(cases) != 1:
            self.model.add_exactly_one(literals)
        self._fixed += [(literal, stats) for literal, (_, stats) in zip(literals, cases, strict=True)]
        return literals

    def _region(self, region: Region, when: Any) -> None:
        problem, found = self.problem, self.problem.tables
        av, naked = problem.sums["av"], found.bases[region.base] == judging.NONE
        if naked or not found.minimum[region.base]:
            self.bound(np.ones_like(av.each), (0, 0) if naked else (1, FAR), when)
        self.bound(av.each, (max(region.worn[0], 0) - av.offset, region.worn[1] - av.offset), when)
        self.bound(problem.fresh, region.fresh, when)
        self.bound(problem.fresh * (found.piece_base == region.base), (int(found.minimum[region.base]), FAR), when)
        for rival in region.rivals:
            self.bound(problem.fresh * (found.piece_base == rival), (0, int(found.minimum[rival]) - 1), when)

    def _arms(self) -> None:
        allowed = cp_model.Domain.from_intervals([list(span) for span, _ in self.problem.arm_bands])
        if allowed.flattened_intervals() != [0, FAR]:
            self.model.add_linear_expression_in_domain(self.total(self.problem.tables.piece_arm), allowed)

    def _aim(self, goal: Goal) -> tuple[Any, int]:
        """An expression to make least, and how far apart its values can be."""
        if goal.stat == "owned":
            each = -self.problem.query.among(self.problem.query.owned).astype(np.int64)
        elif goal.stat == "order":
            each = np.arange(1, len(self.problem.fresh) + 1)
        elif goal.stat in self.problem.sums:
            each = goal.sign * self.problem.sums[goal.stat].each
        else:
            bands = self.problem.arm_bands
            if bands and goal.stat in bands[0][1] and not any(goal.stat in stats for _, stats in self._fixed):
                for when, (span, _) in zip(self._one_of(bands), bands, strict=True):
                    self.bound(self.problem.tables.piece_arm, span, when)
            cases = [(when, goal.sign * s[goal.stat]) for when, s in self._fixed if when is not None and goal.stat in s]
            values = [value for _, value in cases] or [0]
            return sum(when * value for when, value in cases), max(values) - min(values)
        return self.total(each), int(np.abs(each[self.pieces]).sum())

    def objectives(self, goals: Sequence[Goal]) -> list[Any]:
        """Goals in order of importance, packed into as few objectives as stay exact."""
        packed: list[tuple[Any, int]] = []
        for goal in dict.fromkeys(goals):
            aim, spread = self._aim(goal)
            if packed and (packed[-1][1] + 1) * (spread + 1) < SAFE:
                first, size = packed.pop()
                aim, spread = first * (spread + 1) + aim, size * (spread + 1) + spread
            packed.append((aim, spread))
        return [aim for aim, _ in packed]

    def solve(self, objectives: list[Any]) -> Pieces | None:
        """The best kit, or None if there is none or the search was stopped."""
        model = self.model.clone() if len(objectives) > 1 else self.model
        for later, objective in zip(reversed(range(len(objectives))), objectives, strict=True):
            model.minimize(objective)
            status = self.solver.solve(model)
            if status == cp_model.MODEL_INVALID:
                raise RuntimeError(self.solver.solution_info())
            if status != cp_model.OPTIMAL:
                return None
            if later:
                model.add(objective == self.solver.value(objective))
        chosen = np.array(self.solver.response_proto.solution, dtype=bool)[: len(self.pieces)]
        return tuple(self.pieces[chosen].tolist())

    def forbid(self, pieces: Pieces) -> None:
        """Rule out exactly this kit."""
        self.model.add_bool_or([~x if piece in pieces else x for piece, x in zip(self.pieces, self.worn, strict=True)])
