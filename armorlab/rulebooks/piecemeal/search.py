"""A piecemeal query as a CP-SAT model: a yes or no for each piece, with every amount in whole units."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from ortools.sat.python import cp_model

from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, Array
from armorlab.core.query import COSTS, Goal, Pieces, Query
from armorlab.rulebooks.piecemeal import judging, regions, wear
from armorlab.rulebooks.piecemeal.regions import FAR, Region, Span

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
        self.query, self.tables, at = query, judging.lookup(rules), query.positions
        self.fresh, self.base = rules.column("pieces", "av")[at], self.tables.piece_base[at]
        self.usable = (query.damage == 0) | (query.damage < self.fresh)
        self.shared = wear.total(query.kit) if query.kit else 0
        self.on = np.array([copy.on for copy in query.stock], dtype=bool)
        self.sums = {
            "price": _exact(query.prices),
            "weight": _exact(rules.column("pieces", "weight")[at]),
            "av": Sum(self.fresh - query.damage, offset=-query.wearer["wear"] - query.wearer["lost"]),
            "arm_covering": Sum(self.tables.piece_arm[at]),
        }
        self.types, self.arm_bands = regions.types(query), regions.arm_bands(query)
        covers = [rules.covers[copy.worn.piece] for copy in query.stock]
        over = {tuple(cell in cells for cells in covers) for cell in query.cells}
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
        traits = [self.base, self.fresh, self.sums["av"].each, self.sums["arm_covering"].each, *self.covering]
        kinds = np.column_stack([query.rules.slot_of[query.positions], query.is_owned, self.on, *traits]).tolist()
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
        self._fixed: list[tuple[Any, dict[str, Any]]] = []
        cases = list(zip(self._one_of(types), (region for region, _ in types), strict=True))
        self._av = self._av_after_change(cases) if problem.shared else None
        for stat, total in problem.sums.items():
            if stat != "av":
                self.bound(total.each, problem.span(stat))
        self._bound_av(problem.span("av"))
        offset = problem.sums["av"].offset
        for when, region in cases:
            self._bound_av((region.worn[0] - offset, region.worn[1] - offset), when)
            self._base(region.base, region.rivals, region.fresh, when)
            self._dressed(region.base, when)
        self._arms()

    def _useful(self, among: list[Region]) -> Array:
        problem, found = self.problem, self.problem.tables
        arm_top = max((span[1] for span, _ in problem.arm_bands), default=-1)
        possible = problem.usable & (problem.sums["arm_covering"].each <= arm_top)
        for stat, total in problem.sums.items():
            possible &= total.each <= problem.span(stat)[1] + (problem.shared if stat == "av" else 0)
        least_av = problem.sums["av"].each + problem.sums["av"].offset - problem.shared
        anywhere = np.zeros_like(possible)
        for region in among:
            spoils = np.isin(problem.base, region.rivals) & (problem.fresh >= found.minimum[problem.base])
            anywhere |= ~spoils & (least_av <= region.worn[1])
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

    def _base(self, base: int, rivals: Sequence[int], span: Span, when: Any, among: Array | bool = True) -> None:
        """Make `base` govern the pieces worn, or those `among` them, with their undamaged AV within a span."""
        fresh, minimum = self.problem.fresh * among, self.problem.tables.minimum.tolist()
        self.bound(fresh, span, when)
        self.bound(fresh * (self.problem.base == base), (minimum[base], FAR), when)
        for rival in rivals:
            self.bound(fresh * (self.problem.base == rival), (0, minimum[rival] - 1), when)

    def _dressed(self, base: int, when: Any) -> None:
        """Tell nothing worn from soft armor, which their AV cannot."""
        found = self.problem.tables
        naked = found.bases[base] == judging.NONE
        if naked or not found.minimum[base]:
            self.bound(np.ones_like(self.problem.fresh), (0, 0) if naked else (1, FAR), when)

    def _bound_av(self, span: Span, when: Any = None) -> None:
        """Keep the AV, without its offset, within a span."""
        if self._av is None:
            self.bound(self.problem.sums["av"].each, span, when)
        else:
            self.model.add_linear_constraint(self._av, *span).only_enforce_if([] if when is None else [when])

    def _av_after_change(self, cases: Sequence[tuple[Any, Region]]) -> Any:
        """The AV once the query's worn kit is changed to the pieces worn: `wear.change`, as constraints."""
        problem, model, rules = self.problem, self.model, self.problem.query.rules
        each, brink = problem.sums["av"].each, judging.brink(rules).tolist()
        assert problem.query.kit is not None
        part, whole = self.total(each * problem.on), wear.av(rules, problem.query.kit.worn)
        share, bearable, left = (model.new_int_var(0, whole, "") for _ in range(3))
        model.add_linear_constraint(share * whole - part * problem.shared, 0, whole - 1)  # rounded up

        stripped = [(model.new_bool_var(""), *case) for case in regions.bases(rules)]
        model.add_exactly_one(when for when, *_ in stripped)
        for when, base, rivals, span in stripped:
            self._base(base, rivals, span, when, problem.on)
        model.add_max_equality(bearable, [0, part - sum(when * brink[base] for when, base, *_ in stripped)])
        model.add_min_equality(left, [share, bearable])

        least = sum(brink[region.base] * (1 if when is None else when) for when, region in cases)
        av = model.new_int_var(0, int(each[self.pieces].sum()), "")
        model.add_max_equality(av, [self.total(each) - left, least])
        model.add(av <= self.total(each))  # a piece's own wear is never eased
        return av

    def _arms(self) -> None:
        allowed = cp_model.Domain.from_intervals([list(span) for span, _ in self.problem.arm_bands])
        if allowed.flattened_intervals() != [0, FAR]:
            self.model.add_linear_expression_in_domain(self.total(self.problem.sums["arm_covering"].each), allowed)

    def _aim(self, goal: Goal) -> tuple[Any, int]:
        """An expression to make least, and how far apart its values can be."""
        if goal.stat == "owned":
            each = -self.problem.query.is_owned.astype(np.int64)
        elif goal.stat == "copy":
            each = self.problem.query.inferiority
        elif goal.stat == "av" and self._av is not None:
            return goal.sign * self._av, int(self.problem.fresh[self.pieces].sum())
        elif goal.stat == "order":
            each = self.problem.query.positions + 1
        elif goal.stat in self.problem.sums:
            each = goal.sign * self.problem.sums[goal.stat].each
        else:
            bands = self.problem.arm_bands
            if bands and goal.stat in bands[0][1] and not any(goal.stat in stats for _, stats in self._fixed):
                for when, (span, _) in zip(self._one_of(bands), bands, strict=True):
                    self.bound(self.problem.sums["arm_covering"].each, span, when)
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
        """The best kit, or None if there is proved to be none."""
        model = self.model.clone() if len(objectives) > 1 else self.model
        for later, objective in zip(reversed(range(len(objectives))), objectives, strict=True):
            model.minimize(objective)
            status = self.solver.solve(model)
            if status == cp_model.MODEL_INVALID:
                raise RuntimeError(self.solver.solution_info())
            if status == cp_model.INFEASIBLE:
                return None
            if status != cp_model.OPTIMAL:
                raise ArmorError(
                    "The search stopped before it could prove its answer, perhaps for lack of memory. "
                    "Try again, with more limits or with some pieces excluded."
                )
            if later:
                model.add(objective == self.solver.value(objective))
        chosen = np.array(self.solver.response_proto.solution, dtype=bool)[: len(self.pieces)]
        return tuple(self.pieces[chosen].tolist())

    def forbid(self, pieces: Pieces) -> None:
        """Rule out exactly this kit."""
        self.model.add_bool_or([~x if piece in pieces else x for piece, x in zip(self.pieces, self.worn, strict=True)])
