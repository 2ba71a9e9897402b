"""Searching with CP-SAT, on threads so that the caller can show progress and interrupt."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from armorlab.core import kit_text, progress
from armorlab.core.query import STEPS, Goal, Pieces, Query
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.totals import SAFE, Span

if TYPE_CHECKING:
    from armorlab.core.search_model import Aim, Model, Problem

T = TypeVar("T")
POLL_SECONDS = 0.05
MOST_KNOWN = 256
MOST_SETTLED = 150


def _problem(query: Query, *goals: str) -> Problem:
    from armorlab.core.search_model import Problem  # here, since it loads OR-Tools

    return (query.rules.system.search or Problem)(query, query.stats(*goals))


@contextmanager
def _progress(steps: int) -> Iterator[Callable[[int], None]]:
    """A function to call now and then with the steps done. Most searches never do, and so need no bar."""
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(progress.bar("Searching", steps)))

        def show(done: int) -> None:
            progress.check()
            bar().update(done - bar().n)

        yield show


def _on_threads(problem: Problem, jobs: Sequence[Callable[[], T]], show: Callable[[int], None]) -> list[T]:
    """What each job gives. Meanwhile `show` is told how many are done, and may raise an error to stop them all."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        running = [pool.submit(job) for job in jobs]
        try:
            while waiting := wait(running, POLL_SECONDS).not_done:
                show(len(running) - len(waiting))
        finally:
            while not all(job.done() for job in running):
                problem.stop()
                wait(running, POLL_SECONDS)
    return [job.result() for job in running]


def _run(problem: Problem, jobs: Sequence[Iterator[Pieces]]) -> list[Pieces]:
    """All the kits of several searches, which are made side by side."""
    with _progress(len(jobs)) as show:
        return list(chain.from_iterable(_on_threads(problem, [partial(list, job) for job in jobs], show)))


def _settled_ties(problem: Problem) -> list[Aim]:
    """The ties, down to the order of the table, so that every machine picks the same kit.

    That doubles the work, so large tables and whole frontiers go without it.
    """
    if len(problem.query.rules.positions) > MOST_SETTLED:
        return problem.ties()
    return [*problem.ties(), *problem.table_order()]


def best(query: Query, goal: Goal | None, top: int) -> list[Pieces]:
    """The `top` kits, best first."""
    goals = [goal] if goal else []
    problem = _problem(query, *(goal.stat for goal in goals))
    if goal not in [Goal(stat, -1) for stat in query.costs]:
        problem.drop_outclassed(top)

    found: dict[str, Pieces] = {}  # a new copy in place of a worn one may leave the same kit, at a higher cost
    with _progress(top) as show:
        problem.attend = lambda solve: _on_threads(problem, [solve], lambda _: show(len(found)))[0]
        for pieces in problem.in_order(goals, _settled_ties(problem)):
            found.setdefault(kit_text.write(*query.answer(pieces)), pieces)
            if len(found) == top:
                break
            show(len(found))
    return list(found.values())


def levels(query: Query, stat: str, whole: bool) -> list[Pieces]:
    """For each level of a stat, the cheapest kit or, if `whole`, each lighter one in turn until none is left."""
    problem = _problem(query, stat)
    if stat in problem.sums:
        problem.usable &= ~problem.sums[stat].unknown
    if stat not in query.costs:
        problem.drop_outclassed()
    values = problem.levels(stat)
    if values is None:
        return _even_steps(problem, stat)
    makers = [partial(problem.model_at, stat, value) for value in values]
    if whole:
        return _frontier(problem, stat, makers)
    return _firsts(problem, makers, _settled_ties(problem))


def _firsts(problem: Problem, makers: Sequence[Callable[[], Model]], aims: Sequence[Aim]) -> list[Pieces]:
    """Each model's best kit, if it has any. Only CP-SAT gains by threads, which would slow the listing of kits."""

    def solved(model: Model) -> Iterator[Pieces]:
        if (pieces := model.solve(aims)) is not None:
            yield pieces

    found, jobs = list[Pieces](), []
    for make in makers:
        model = make()
        if (listed := model.first_listed(aims)) is None:
            jobs.append(solved(model))
        else:
            found += listed
    return found + _run(problem, jobs)


def _even_steps(problem: Problem, stat: str) -> list[Pieces]:
    """From the cheapest kit to the best by a stat, the cheapest kit that reaches each step."""
    better = problem.query.stat(stat).better
    cost, *ties = problem.ties()
    goal, ends = Goal(stat, -better), list[int]()

    def find_ends() -> Iterator[Pieces]:
        model = problem.model()
        for aims in ([cost, goal], [goal]):
            if (pieces := model.solve(aims)) is not None:
                ends.append(better * model.solver.value(model.value(stat)))
                yield pieces

    if not _run(problem, [find_ends()]):
        return []

    def reaching(merit: int) -> Model:
        model = problem.model()
        model.hold(stat, (merit, SAFE) if better > 0 else (-SAFE, -merit))
        return model

    low, high = ends
    steps = sorted({high - (high - low) * step // STEPS for step in range(STEPS + 1)})
    found = _firsts(problem, [partial(reaching, merit) for merit in steps], [cost, goal, *ties])
    return _distinct(problem, found)


def _distinct(problem: Problem, found: list[Pieces]) -> list[Pieces]:
    """One kit for each price. Several steps may lead to the same kit, or to its equal."""
    cost = problem.ties()[0]
    each = problem.cost(cost.stat) if isinstance(cost, Goal) else cost
    return list({int(each[list(pieces)].sum()): pieces for pieces in found}.values())


@per_ruleset
def _known(rules: Ruleset) -> dict[tuple[Query, str], tuple[dict[str, Span], list[Pieces]]]:
    return {}


def _frontier(problem: Problem, stat: str, makers: Sequence[Callable[[], Model]]) -> list[Pieces]:
    """In each model, the cheapest kit and then each lighter one."""
    query, weights = problem.query, problem.cost("weight")

    def search(make: Callable[[], Model]) -> Iterator[Pieces]:
        model = make()
        while (pieces := model.solve(problem.ties())) is not None:
            yield pieces
            if not weights.any():
                return
            model.bound(weights, (-SAFE, int(weights[list(pieces)].sum()) - 1))

    # A lower purse or weight limit only cuts points off a frontier, so a wider one found earlier still holds.
    # A limit also rules out pieces of unknown weight, which `within` would miss.
    costs = [name for name in query.costs if not problem.sums[name].unknown.any()]
    known, spans = _known(query.rules), {name: problem.span(name) for name in costs}
    rest = query.without(*(limit for limit in query.limits if limit.stat in costs and limit.kind == "at most"))
    wider, found = known.get((rest, stat), (None, []))
    if wider is None or any(spans[name][1] > wider[name][1] for name in costs):
        found = _run(problem, [search(make) for make in makers])
        if len(known) >= MOST_KNOWN:
            known.clear()
        known[rest, stat] = spans, found
    return [pieces for pieces in found if problem.within(pieces, spans)]
