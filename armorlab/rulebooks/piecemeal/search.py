"""Piecemeal's armor types, arm bands and wear, as constraints on top of the generic search model."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from ortools.sat.python import cp_model

from armorlab.core import body, search_model, totals
from armorlab.core.fields import Array
from armorlab.core.query import COUNT, Goal, Pieces, Query
from armorlab.core.search_model import Aim, Expression, When
from armorlab.core.totals import Span, Sum
from armorlab.rulebooks.piecemeal import judging, regions, wear
from armorlab.rulebooks.piecemeal.regions import FAR, ORDINARY, Case, Region

Types = Sequence[tuple[Case, dict[str, Any]]]
T = TypeVar("T")
MOST_APART = 4


class Problem(search_model.Problem):
    """A query, with the armor types and the bands of arm covering that its limits leave."""

    def __init__(self, query: Query, stats: Sequence[str]) -> None:
        rules, at = query.rules, query.positions
        self.tables = judging.lookup(rules)
        self.fresh, self.base = rules.column("pieces", "av")[at], judging.piece_base(rules)[at]
        self.burden = judging.piece_burden(rules)[at]
        self.shared = wear.total(query.kit) if query.kit else 0
        self.wear_on_all = query.wearer["wear"] + query.wearer["lost"]
        self.types, self.arm_bands = regions.cases(query, stats), regions.arm_bands(query)
        super().__init__(query, stats)

    def _sums(self, stats: Sequence[str]) -> dict[str, Sum]:
        """Wear can destroy a piece that is worn alone, so these come from the tables and not from single pieces."""
        query = self.query
        count = {COUNT.name: totals.counted(np.ones_like(self.fresh))} if COUNT.name in stats else {}
        return count | {
            "price": totals.measured(query.prices),
            "weight": totals.measured(query.rules.column("pieces", "weight")[query.positions]),
            "av": totals.counted(self.fresh - query.damage, -self.wear_on_all),
            "arm_covering": totals.counted(judging.piece_arm(query.rules)[query.positions]),
        }

    def _wearable(self) -> Array:
        return (self.query.damage == 0) | (self.query.damage < self.fresh)

    def _covers(self) -> Iterable[frozenset[int]]:
        return map(body.cells, self.query.rules.column("pieces", "coverage").tolist())

    def _traits(self) -> list[Array]:
        return [self.base, self.fresh, self.burden, self.query.magic, *super()._traits()]

    def ties(self) -> list[Aim]:
        """The cheaper, then the lighter, then the better copies. A thrifty search keeps what it can before weight."""
        query = self.query
        kept = [-query.is_familiar.astype(np.int64)] if query.thrifty else []
        return [Goal("price"), *kept, Goal("weight"), query.inferiority]

    def table_order(self) -> list[Aim]:
        """The last tie: the pieces that come earlier in the table."""
        return [self.query.positions + 1]

    def levels(self, stat: str) -> list[int] | None:
        """The values that a stat may take."""
        if stat in self.sums:
            return None if stat == "av" and self.shared else super().levels(stat)
        return sorted({fixed[stat] for _, fixed in [*self.types, *self.arm_bands] if stat in fixed})

    def model(self) -> "Model":
        """Every kit that the query allows."""
        return Model(self, self.types)

    def in_order(self, goals: Sequence[Goal], ties: Sequence[Aim]) -> Iterator[Pieces]:
        """Every kit, best first. If the armor type decides the goal, its levels are searched one at a time."""
        if not (goals and self.types and goals[0].stat in self.types[0][1]):
            yield from self._among(self.types, [*goals, *ties])
            return
        stat, sign = goals[0]
        for level in sorted({fixed[stat] for _, fixed in self.types}, reverse=sign < 0):
            yield from self._among([each for each in self.types if each[1][stat] == level], [*goals[1:], *ties])

    def _among(self, types: Types, aims: Sequence[Aim]) -> Iterator[Pieces]:
        """The kits of some cases, best first. One case has only plain limits, so a few are quickest searched apart."""
        are_sums = all(aim.stat in self.sums for aim in aims if isinstance(aim, Goal))
        if len(types) > MOST_APART or self.shared or not are_sums:
            return Model(self, types).in_order(aims)
        rankings = np.array([self.ranking(aim) for aim in aims])
        each = [Model(self, [case]).in_order(aims) for case in types]
        return heapq.merge(*each, key=lambda pieces: rankings[:, list(pieces)].sum(axis=1).tolist())

    def model_at(self, stat: str, level: int) -> search_model.Model:
        """The kits at one level. If the armor type decides it, the model holds only the regions of those types."""
        types = [(case, fixed) for case, fixed in self.types if fixed.get(stat) == level]
        return Model(self, types) if types else super().model_at(stat, level)

    @cached_property
    def _possible(self) -> Array:
        """The copies that do not on their own break a limit."""
        possible = self.sums["arm_covering"].each <= max((span[1] for span, _ in self.arm_bands), default=-1)
        for stat, total in self.sums.items():
            possible &= total.each <= self.span(stat)[1] + (self.shared if stat == "av" else 0)
        return possible

    def useful(self, among: Sequence[Region]) -> Array:
        """The copies that do not on their own break a limit, or put a kit outside all these regions."""
        least_av = self.sums["av"].each - self.wear_on_all - self.shared
        anywhere, qualifies = np.zeros_like(self.usable), self.fresh >= self.tables.minimum[self.base]
        for region in dict.fromkeys(among):
            spoils = np.array([base in region.rivals for base in range(len(self.tables.bases))])[self.base] & qualifies
            for need in self.query.needs:
                if need.case == ("base", self.tables.bases[region.base]) and need.calling is None:
                    spoils |= need.counted[self.query.positions] > need.most
            # A piece of another base must leave room for enough of the base that governs.
            beside = max(self.tables.minimum[region.base] - self.query.damage.sum(), 0) * (self.base != region.base)
            anywhere |= ~spoils & (least_av + beside <= region.worn[1])
        return self.usable & self._possible & anywhere


class Model(search_model.Model):
    """The kits in some regions."""

    problem: Problem

    def __init__(self, problem: Problem, types: Types) -> None:
        self._types = types
        self._fixed: list[tuple[When, dict[str, Any]]] = []
        super().__init__(problem, problem.useful([case.region for case, _ in types]))

    def _constrain(self) -> None:
        problem = self.problem
        self._whens = self._one_of(self._types)
        cases = self._by([case.region for case, _ in self._types])
        self._av = self._av_after_change(cases) if problem.shared else None
        for stat, total in problem.sums.items():
            if stat != "av":
                self.bound(total.each, problem.span(stat))
        self._bound_av(problem.span("av"))
        for when, region in cases:
            low, high = region.worn
            self._bound_av((low + problem.wear_on_all, high + problem.wear_on_all), when)
            self._base(region.base, region.rivals, region.fresh, when)
            self._dressed(region.base, when)
        self._arms()
        self._burden(self._by([case.burden for case, _ in self._types]))
        self._magic(self._by([case.magic for case, _ in self._types]))

    def _by(self, values: Sequence[T]) -> list[tuple[When, T]]:
        """From a value for each case, each distinct one with a variable that says that the kit has it."""
        groups: dict[T, list[Any]] = {}
        for when, value in zip(self._whens, values, strict=True):
            groups.setdefault(value, []).append(when)
        if len(groups) == 1:
            return [(None, values[0])]
        found: list[tuple[When, T]] = []
        for value, whens in groups.items():
            either = whens[0]
            if len(whens) > 1:
                either = self.model.new_bool_var("")
                self.model.add(either == sum(whens))
            found.append((either, value))
        return found

    def _require_all(self) -> None:
        """Add the rules of wearable kits, each under the bases that it is for."""
        if not self.problem.query.needs:
            return
        bases = self._by([self.problem.tables.bases[case.region.base] for case, _ in self._types])
        for when, base in bases:
            for need in self.problem.query.needs:
                if base != judging.NONE and need.case in (None, ("base", base)):
                    self.require(need, when, dressed=True)

    def _magic(self, means: Sequence[tuple[When, int | None]]) -> None:
        """A mean rounds to m if it is at least m - 1/2 and under m + 1/2. Both are sums over the magical pieces."""
        magic = self.problem.query.magic
        for when, mean in means:
            if mean == 0:
                self.bound(magic, (0, 0), when)
            elif mean is not None:
                self.bound((2 * (magic - mean) + 1) * (magic > 0), (0, FAR), when)
                self.bound((2 * (magic - mean) - 1) * (magic > 0), (-FAR, -1), when)

    def _burden(self, places: Sequence[tuple[When, int | None]]) -> None:
        """The type that a kit encumbers as: `judging._burden_row`, as constraints."""
        if all(place is None for _, place in places):
            return
        problem, model, rules = self.problem, self.model, self.problem.query.rules
        ordinary, place_of = problem.burden < 0, np.argsort(judging.clumsiest_last(rules)).tolist()
        alone = [(model.new_bool_var(""), region) for region in regions.every(rules)]
        model.add_exactly_one(holds for holds, _ in alone)
        for holds, region in alone:
            self._base(region.base, region.rivals, region.fresh, holds, ordinary)
            self.bound(problem.fresh * ordinary, region.worn, holds)
            self._dressed(region.base, holds, ordinary)
        rest = sum(holds * place_of[region.row] for holds, region in alone)
        own = [x * place for x, place in zip(self.worn, problem.burden[self.pieces].tolist(), strict=True) if place > 0]
        clumsiest = model.new_int_var(0, len(place_of), "")
        model.add_max_equality(clumsiest, [rest, *own])
        for when, place in places:
            self.bound((~ordinary).astype(np.int64), (0, 0) if place == ORDINARY else (1, FAR), when)
            if place != ORDINARY:
                model.add(clumsiest == place).only_enforce_if([] if when is None else [when])

    def _one_of(self, cases: Sequence[tuple[object, dict[str, Any]]]) -> list[When]:
        """A variable for each case, of which exactly one holds."""
        whens: list[When] = [None]
        if len(cases) != 1:
            variables = [self.model.new_bool_var("") for _ in cases]
            self.model.add_exactly_one(variables)
            whens = list(variables)
        self._fixed += [(when, stats) for when, (_, stats) in zip(whens, cases, strict=True)]
        return whens

    def _base(self, base: int, rivals: Sequence[int], span: Span, when: When, among: Array | bool = True) -> None:
        """Make `base` govern the pieces worn, or those `among` them, with their undamaged AV within a span."""
        fresh, minimum = self.problem.fresh * among, self.problem.tables.minimum.tolist()
        self.bound(fresh, span, when)
        self.bound(fresh * (self.problem.base == base), (minimum[base], FAR), when)
        for rival in rivals:
            self.bound(fresh * (self.problem.base == rival), (0, minimum[rival] - 1), when)

    def _dressed(self, base: int, when: When, among: Array | bool = True) -> None:
        """Tell nothing worn from soft armor, which their AV cannot."""
        found = self.problem.tables
        naked = found.bases[base] == judging.NONE
        if naked or not found.minimum[base]:
            self.bound(np.ones_like(self.problem.fresh) * among, (0, 0) if naked else (1, FAR), when)

    def _bound_av(self, span: Span, when: When = None) -> None:
        """Keep the AV, without its offset, within a span."""
        if self._av is None:
            self.bound(self.problem.sums["av"].each, span, when)
        else:
            self.model.add_linear_constraint(self._av, *span).only_enforce_if([] if when is None else [when])

    def _av_after_change(self, cases: Sequence[tuple[When, Region]]) -> Expression:
        """The AV once the query's worn kit is changed to the pieces worn: `wear.change`, as constraints."""
        problem, model, rules = self.problem, self.model, self.problem.query.rules
        each, brink = problem.sums["av"].each, judging.brink(rules).tolist()
        assert problem.query.kit is not None
        part, whole = self.total(each * problem.query.is_on), wear.av(rules, problem.query.kit.worn)
        share, bearable, left = (model.new_int_var(0, whole, "") for _ in range(3))
        model.add_linear_constraint(share * whole - part * problem.shared, 0, whole - 1)  # rounded up

        stripped = [(model.new_bool_var(""), *case) for case in regions.bases(rules)]
        model.add_exactly_one(when for when, *_ in stripped)
        for when, base, rivals, span in stripped:
            self._base(base, rivals, span, when, problem.query.is_on)
        model.add_max_equality(bearable, [0, part - sum(when * brink[base] for when, base, *_ in stripped)])
        model.add_min_equality(left, [share, bearable])

        least = sum(brink[region.base] * (1 if when is None else when) for when, region in cases)
        av = model.new_int_var(0, int(each[self.pieces].sum()), "")
        model.add_max_equality(av, [self.total(each) - left, least])
        model.add(av <= self.total(each))  # a piece's own wear is never eased

        # The rest follows from the above, but the solver cannot bound a min or a max well until it knows which side
        # holds. Given that choice to branch on, it meets only plain sums.
        keeps_share, at_brink = model.new_bool_var(""), model.new_bool_var("")
        model.add(left == share).only_enforce_if(keeps_share)
        model.add(left < share).only_enforce_if(~keeps_share)
        model.add(left == bearable).only_enforce_if(~keeps_share)
        model.add(av == self.total(each) - left).only_enforce_if(~at_brink)
        model.add(av > self.total(each) - left).only_enforce_if(at_brink)
        model.add(av == least).only_enforce_if(at_brink)
        choices = [keeps_share, at_brink, *(when for when, *_ in stripped)]
        model.add_decision_strategy(choices, cp_model.CHOOSE_FIRST, cp_model.SELECT_MAX_VALUE)
        return av

    def _arms(self) -> None:
        allowed = cp_model.Domain.from_intervals([list(span) for span, _ in self.problem.arm_bands])
        ends, each = allowed.flattened_intervals(), self.problem.sums["arm_covering"].each
        if len(ends) == 2:
            self.bound(each, (ends[0], ends[1]))
        else:
            self.model.add_linear_expression_in_domain(self.total(each), allowed)

    def _cases(self, stat: str) -> list[tuple[When, int]]:
        """Each case that fixes a stat, with its value there. Arm bands get variables only once a stat needs them."""
        bands = self.problem.arm_bands
        if bands and stat in bands[0][1] and not any(stat in stats for _, stats in self._fixed):
            for when, (span, _) in zip(self._one_of(bands), bands, strict=True):
                self.bound(self.problem.sums["arm_covering"].each, span, when)
        return [(when, stats[stat]) for when, stats in self._fixed if stat in stats]

    def value(self, stat: str) -> Expression:
        """A stat in whole units, give or take a constant."""
        if stat == "av" and self._av is not None:
            return self._av
        if stat in self.problem.sums:
            return super().value(stat)
        return sum(value if when is None else when * value for when, value in self._cases(stat))

    def _aim(self, aim: Aim) -> tuple[Expression, int]:
        if isinstance(aim, Goal) and aim.stat == "av" and self._av is not None:
            return aim.sign * self._av, int(self.problem.fresh[self.pieces].sum())
        if isinstance(aim, Goal) and aim.stat not in self.problem.sums:
            values = [value for _, value in self._cases(aim.stat)]
            return aim.sign * self.value(aim.stat), max(values, default=0) - min(values, default=0)
        return super()._aim(aim)
