"""The audit's checks of how armor climbs: bands that no kit reaches, cliffs, free steps and harmful pieces."""

from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from statistics import median
from typing import Any

import numpy as np
import pandas as pd

from armorlab.analysis.design.findings import Finding, not_checked
from armorlab.analysis.search import answers, foes
from armorlab.core import batches, body, progress
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, show
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.query import MOST_LEVELS, Limit, Query, numbers
from armorlab.core.ruleset import Ruleset
from armorlab.core.tables import Table

CLIFF = 3
SMALL_SHARE = 5  # percent of the body
TRIED_SHARE = 0.25  # of a system's `most_kits`: the most additions that an audit tries
Band = tuple[Any, Mapping[str, Any]]


def _bands(rules: Ruleset) -> Iterator[tuple[Table, list[list[Band]]]]:
    """Each table of bands that a stat selects from, with its rows in order, by group."""
    for table in (table for table in rules.system.tables if table.stat):
        groups: dict[Any, list[Band]] = {}
        for key, row in sorted(rules.rows(table.name).items()):
            groups.setdefault(row.get(table.within), []).append((key, row))
        yield table, list(groups.values())


def unreachable(rules: Ruleset, known: pd.DataFrame) -> Iterator[Finding]:
    """Bands that no undamaged legal kit falls in. Those with one of the `known` kits need no search."""
    for table, groups in _bands(rules):
        if not answers.can_search(Query(rules), table.stat):
            yield not_checked(f"that kits reach each of {table.name}", answers.why_not(Query(rules), table.stat))
            continue
        values = known[table.stat].to_numpy() if table.stat in known else np.empty(0)
        for rows in groups:
            for (key, row), after in zip(rows, [*rows[1:], None], strict=True):
                limits = [Limit(table.stat, "exactly", key)]
                if table.stat != table.key.name:
                    limits = [Limit(table.stat, "at least", row[table.bound])]
                    limits += [Limit(table.stat, "at most", after[1][table.bound] - 1)] if after else []
                reached = np.all([limit.holds(values) for limit in limits], axis=0).any()
                if not reached and answers.best(Query(rules, tuple(limits)), None).empty:
                    subject = f"{table.key.name} {key}"
                    evidence = f"an exact search finds no kit with {listed(limits)}"
                    yield Finding("unreachable band", subject, f"no kit reaches {subject} of {table.name}", evidence)


def cliffs(rules: Ruleset) -> Iterator[Finding]:
    """Steps between bands at which a penalty jumps by at least twice its usual step."""
    for table, groups in _bands(rules):
        columns = [field.name for field in table.fields]
        for stat in (stat.name for stat in rules.system.stats if stat.penalty and stat.name in columns):
            steps = [
                (f"{table.key.name} {lower} to {upper}", below[stat], above[stat])
                for rows in groups
                for (lower, below), (upper, above) in pairwise(rows)
                if below[stat] != above[stat]
            ]
            usual = median([abs(after - before) for _, before, after in steps] or [0])
            for subject, before, after in steps:
                if abs(after - before) >= 2 * usual:
                    evidence = f"{before} to {after}; the usual step is {usual:g}"
                    yield Finding("cliff", subject, f"{stat} jumps from {subject}", evidence)


def free_steps(rules: Ruleset, name: str, ladder: pd.DataFrame) -> Iterator[Finding]:
    """Levels of the stat `name` whose cheapest kit has no penalty worse than the level below."""
    penalties = [stat for stat in rules.system.stats if stat.penalty]
    # Where a table gives each level its own penalties, the others come from the kit and say nothing of the level.
    tabled = {field.name for table in rules.system.tables if table.key.name == name for field in table.fields}
    penalties = [stat for stat in penalties if stat.name in tabled] or penalties
    if not penalties:
        return

    def free(step: tuple[Any, Any]) -> bool:
        low, high = step
        return all(stat.better * (float(high[stat.name]) - float(low[stat.name])) >= 0 for stat in penalties)

    for is_free, steps in groupby(pairwise(ladder.to_dict("records")), free):
        if is_free:
            run = list(steps)
            low, high = run[0][0], run[-1][1]
            subject = f"{name} {show(low[name])} to {show(high[name])}"
            evidence = listed(f"{stat.name} {show(low[stat.name])} to {show(high[stat.name])}" for stat in penalties)
            yield Finding("no penalty", subject, f"going from {subject} costs no penalty", evidence)


def poor_buys(rules: Ruleset, name: str, ladder: pd.DataFrame) -> Iterator[Finding]:
    """Where the stat `name` only stands for protection: each level that protects worse than a cheaper one."""
    if not rules.system.stat(name).proxy:
        return
    kits = [rules.wear(text) for text in ladder.sort_values("price", kind="stable")["pieces"]]
    batch = batches.of_kits(rules, [kit.worn for kit in kits], [kit.given for kit in kits])
    try:
        foe = foes.read(rules.wear(), {})
        results = foe.results(batch, rules.compute(batch))
    except ArmorError as error:
        yield not_checked(f"how well each {name} protects", str(error))
        return
    risk = foes.stat(foe.protection)
    merits, prices = risk.better * results[risk.name], np.array([kit.values["price"] for kit in kits])

    def figures(row: int) -> str:
        odds = f"{risk.label.lower()} {results[risk.name][row]:.0%}, mean damage {results['mean_damage'][row]:.1f}"
        return f"{name} {show(kits[row].values[name])} costs {show(prices[row])} at least: {odds}"

    for row in sorted(range(len(kits)), key=lambda row: kits[row].values[name]):
        best = int(np.where(prices < prices[row], merits, -np.inf).argmax())
        if prices[best] < prices[row] and merits[best] > merits[row]:
            subject, other = (f"{name} {show(kits[i].values[name])}" for i in (row, best))
            evidence = f"against the usual attacker of odds, {figures(row)}; {figures(best)}"
            yield Finding("protects worse", subject, f"{subject} protects worse than the cheaper {other}", evidence)


def _main_material(kit: Kit) -> str:
    """The material that gives a kit's hardest layer over the most of the body."""
    shares: dict[str, float] = {}
    for cell, stack in zip(body.CELLS, body.stacks(kit.layers), strict=True):
        for layer in stack[:1]:
            shares[layer.material] = shares.get(layer.material, 0) + cell.body_share
    return max(shares, key=lambda name: shares[name], default=kit.pieces[0] if kit.pieces else "nothing")


def _with_one_more(kit: Kit) -> tuple[Array, Array]:
    """The positions of the pieces that could be added to a kit, and its headline stat with each."""
    rules = kit.rules
    worn = np.array([rules.positions[piece] for piece in kit.pieces], dtype=np.int64)
    added = np.flatnonzero(~np.isin(rules.slot_of, rules.slot_of[worn]))
    choices = np.column_stack([np.tile(worn, (len(added), 1)), added])
    batch = batches.of_choices(rules, choices, kit.worn, kit.options)
    legal = np.ones(batch.size, dtype=bool)
    legal[[row for row, _, _ in batches.illegal(rules, batch)]] = False
    return added[legal], numbers(rules.compute(batch)[rules.system.headline])[legal]


def additions(rules: Ruleset, probes: list[Kit]) -> Iterator[Finding]:
    """For each pair of materials, the simplest kit that one added piece makes worse; and the largest leap upward."""
    stat, names = rules.system.stat(rules.system.headline), list(rules.positions)
    most = max(int(TRIED_SHARE * rules.system.most_kits) // len(names), 1)
    if len(probes) > most:
        why = f"{most:,} of the {len(probes):,} named and cheapest kits were tried, evenly spread"
        yield not_checked("every kit for armor that makes it worse", why)
        probes = [probes[i * len(probes) // most] for i in range(most)]
    is_small = np.array([0 < body.share(rules.covers[name]) <= SMALL_SHARE for name in names])
    drops: dict[tuple[str, str], str] = {}
    leap, leaper, leap_evidence = 0.0, "", ""
    levels = set[float]()

    def evidence(kit: Kit, piece: str, level: float) -> str:
        return f"{kit} has {stat.name} {show(kit.values[stat.name])}; with {piece}, {show(level)}"

    for kit in sorted((kit.settled() for kit in probes), key=lambda kit: len(kit.pieces)):
        progress.check()
        added, after = _with_one_more(kit)
        gains = np.nan_to_num(stat.better * (after - np.array(kit.values[stat.name], dtype=float))).round(9)
        levels.update(np.unique(np.nan_to_num(after)).tolist())
        worn = _main_material(kit) if (gains < 0).any() else ""
        for i in np.flatnonzero(gains < 0):
            piece = names[added[i]]
            layers = rules.layers[piece]
            drops.setdefault((layers[-1].material if layers else piece, worn), evidence(kit, piece, after[i]))
        leaps = gains * is_small[added]
        if kit.pieces and leaps.max(initial=0) > leap:
            i = leaps.argmax()
            leap, leaper = leaps[i], names[added[i]]
            leap_evidence = evidence(kit, leaper, after[i])
    worsens, label = "lowers" if stat.better > 0 else "raises", stat.label.lower()
    for (material, worn), proof in drops.items():
        finding = f"adding {material} to {worn} {worsens} the {label}"
        yield Finding("more armor is worse", f"{material} on {worn}", finding, proof)
    if leap >= CLIFF and len(levels) <= MOST_LEVELS:  # on a fine scale, 3 is no leap
        yield Finding("cliff", leaper, f"one small piece moves the {label} by {leap:g}", leap_evidence)
