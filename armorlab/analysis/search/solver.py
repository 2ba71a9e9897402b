"""The search for piecemeal: CP-SAT models, solved on threads so that the caller can show progress and interrupt."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import groupby
from typing import Any

from armorlab.core import kit_text, progress
from armorlab.core.query import COSTS, Goal, Pieces, Query
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.rulebooks.piecemeal.regions import Span
from armorlab.rulebooks.piecemeal.search import Model, Problem

POLL_SECONDS = 0.05
MOST_KNOWN = 256
MOST_SETTLED = 150
Search = Callable[[Model], Iterator[Pieces]]


def _run(problem: Problem, groups: Sequence[Any], search: Search, steps: int) -> list[list[Pieces]]:
    """Search a model for each group of regions."""
    stop, models, found = threading.Event(), list[Model](), [list[Pieces]() for _ in groups]

    def work(i: int) -> None:
        if stop.is_set():
            return
        models.append(model := Model(problem, groups[i]))
        for pieces in search(model):
            found[i].append(pieces)
            if stop.is_set():
                return

    with ThreadPoolExecutor(os.cpu_count()) as pool, progress.bar("Searching", steps) as bar:
        jobs = [pool.submit(work, i) for i in range(len(groups))]
        try:
            while wait(jobs, POLL_SECONDS).not_done:
                progress.check()
                bar.update((sum(job.done() for job in jobs) if len(jobs) > 1 else len(found[0])) - bar.n)
        finally:
            stop.set()
            while not all(job.done() for job in jobs):
                for model in models:
                    model.solver.stop_search()
                wait(jobs, POLL_SECONDS)
    for job in jobs:
        job.result()
    return found


@per_ruleset
def _known(rules: Ruleset) -> dict[Query, tuple[dict[str, Span], list[Pieces]]]:
    return {}


def _ties(query: Query, settled: bool = True) -> list[Goal]:
    """The cheaper, then the lighter, then the better copies, then the earlier in the table.

    The last makes every machine pick the same kit. It doubles the work, so long searches go without it.
    """
    settled = settled and len(query.rules.positions) <= MOST_SETTLED
    copies = [Goal("copy")] if query.inferiority.any() else []
    return [Goal("price"), *[Goal("owned")] * query.thrifty, Goal("weight"), *copies, *[Goal("order")] * settled]


def best(query: Query, goal: Goal | None, top: int) -> list[Pieces]:
    """The `top` kits, best first."""

    def search(model: Model) -> Iterator[Pieces]:
        objectives = model.objectives([*filter(None, [goal]), *_ties(query)])
        seen = set[str]()  # a new copy in place of a worn one may leave the same kit, at a higher cost
        while len(seen) < top and (pieces := model.solve(objectives)) is not None:
            if (text := kit_text.write(*query.answer(pieces))) not in seen:
                seen.add(text)
                yield pieces
            model.forbid(pieces)

    problem = Problem(query)
    if top == 1 and goal not in [Goal(stat, -1) for stat in COSTS]:
        problem.drop_outclassed()
    return _run(problem, [problem.types], search, top)[0]


def levels(query: Query, whole: bool) -> list[Pieces]:
    """For each armor type, the cheapest kit or, if `whole`, each lighter one in turn until none is left."""
    problem = Problem(query)
    problem.drop_outclassed()
    weights = problem.sums["weight"].each

    def search(model: Model) -> Iterator[Pieces]:
        objectives = model.objectives(_ties(query, settled=not whole))
        while (pieces := model.solve(objectives)) is not None:
            yield pieces
            if not whole:
                return
            model.bound(weights, (-1, int(weights[list(pieces)].sum()) - 1))

    # A lower purse or weight limit only cuts points off a frontier, so a wider one found earlier still holds.
    known, spans = _known(query.rules) if whole else {}, {stat: problem.span(stat) for stat in COSTS}
    rest = query.without(*(limit for limit in query.limits if limit.stat in COSTS and limit.kind == "at most"))
    groups = [list(group) for _, group in groupby(problem.types, lambda case: case[0].row)]
    wider, found = known.get(rest, (None, []))
    if wider is None or any(spans[stat][1] > wider[stat][1] for stat in COSTS):
        found = [pieces for each in _run(problem, groups, search, len(groups)) for pieces in each]
        if len(known) >= MOST_KNOWN:
            known.clear()
        known[rest] = spans, found
    return [pieces for pieces in found if problem.within(pieces, spans)]
