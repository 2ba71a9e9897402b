"""Auditing a ruleset: findings worked out from its tables and results, each with its evidence."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from armorlab.analysis.search import best_kits
from armorlab.core import body
from armorlab.core.fields import show
from armorlab.core.kit import Kit
from armorlab.core.names import Names, listed
from armorlab.core.query import COSTS, Limit, Query
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.core.system import Stat

ROUNDING = {"weight": 0.051, "price": 0.51}
TOLERANCE = 0.02
FEWEST_PEERS = 3
CLIFF = 3


class Finding(NamedTuple):
    """One thing that a designer should look at."""

    check: str
    subject: str
    finding: str
    evidence: str


def _ranked(rules: Ruleset) -> list[Stat]:
    return [stat for stat in rules.system.stats if stat.better]


def _main_material(kit: Kit) -> str:
    """The material that gives a kit's hardest layer over the most of the body."""
    shares: dict[str, float] = {}
    for cell, stack in zip(body.CELLS, body.stacks(kit.layers), strict=True):
        for layer in stack[:1]:
            shares[layer.material] = shares.get(layer.material, 0) + cell.body_share
    return max(shares, key=lambda name: shares[name], default="nothing")


def dominated(rules: Ruleset) -> Iterator[Finding]:
    """Pieces that another, for the same place, matches or beats on every ranked stat. Needs weights or prices."""
    if not set(COSTS) & set(rules.stat_names):
        return
    names, stats = list(rules.positions), _ranked(rules)
    alone = rules.evaluate(names)
    merit = np.nan_to_num(alone[[s.name for s in stats]].to_numpy(float) * [s.better for s in stats], nan=-np.inf)
    specials = [row.get("special") for row in rules.rows("pieces").values()]
    materials = rules.rows("materials") if "materials" in rules.tables else {}
    family = [materials.get(row.get("material"), {}).get("base") for row in rules.rows("pieces").values()]
    for i, name in enumerate(names):
        rivals = [
            j
            for j in np.flatnonzero((merit >= merit[i]).all(axis=1) & (merit > merit[i]).any(axis=1))
            if rules.covers[names[j]] >= rules.covers[name]
            and (rules.slot_of[i] == rules.slot_of[j] or rules.covers[names[j]] == rules.covers[name])
            and family[j] == family[i]
            and rules.max_magic[j] >= rules.max_magic[i]
            and (specials[i] is None or specials[i] == specials[j])
        ]
        if rivals:
            material = rules.rows("pieces")[name].get("material")
            j = min(rivals, key=lambda j: rules.rows("pieces")[names[j]].get("material") != material)
            gaps = [
                f"{s.name} {show(alone[s.name].iloc[j])} against {show(alone[s.name].iloc[i])}"
                for s, ours, theirs in zip(stats, merit[i], merit[j], strict=True)
                if theirs > ours
            ]
            yield Finding("dominated piece", name, f"{names[j]} dominates {name}", f"{listed(gaps)}; no stat is worse")


def out_of_line(rules: Ruleset) -> Iterator[Finding]:
    """Weights and prices that stray from their material's usual rate for the share of the body covered."""
    groups: dict[str, list[str]] = {}
    for name in rules.positions:
        if len(rules.layers[name]) == 1:
            groups.setdefault(rules.layers[name][0].material, []).append(name)
    for stat in (stat for stat in rules.system.stats if stat.name in COSTS):
        for material, names in groups.items():
            amounts = {name: value for name in names if (value := rules.rows("pieces")[name][stat.name]) is not None}
            shares = {name: body.share(rules.covers[name]) for name in amounts}
            rate = median(amounts[name] / shares[name] for name in amounts) if len(amounts) >= FEWEST_PEERS else None
            for name, amount in amounts.items() if rate is not None else ():
                usual = (rate or 0) * shares[name]
                if abs(amount - usual) > max(ROUNDING[stat.name], TOLERANCE * usual):
                    finding = f"the {stat.name} of {name} is {'high' if amount > usual else 'low'} for {material}"
                    evidence = (
                        f"{show(amount)} {stat.unit}; {shares[name]:g}% of the body at {rate:.3g} each is {usual:.4g}"
                    )
                    yield Finding("out of line", name, finding, evidence)


def missing(rules: Ruleset) -> Iterator[Finding]:
    """Values that a result needs and the tables lack."""
    for piece, evidence in rules.system.gaps(rules) if rules.system.gaps else ():
        yield Finding("missing value", piece, f"a value that {piece} needs is missing", evidence)
    for piece, row in rules.rows("pieces").items():
        if row.get("price", 0) is None:
            yield Finding("missing value", piece, f"{piece} has no price", "it is never bought or converted into")
        if "construction" in rules.tables and piece not in rules.rows("construction"):
            yield Finding(
                "missing value", piece, f"{piece} has no row in construction", "it cannot be drawn or converted"
            )
    for name in (name for name in rules.rows("kits") if name not in rules.kits()):
        yield Finding("missing value", name, f"the named kit {name} cannot be worn", rules.rows("kits")[name]["pieces"])


def outliers(rules: Ruleset) -> Iterator[Finding]:
    """House values far outside all that the book has for that column and slot: often a column of another meaning."""
    book = rules.book.rows("pieces")
    table = next(table for table in rules.system.tables if table.name == "pieces")
    numeric = [field.name for field in table.fields if field.kind == "whole"]
    for piece, row in rules.rows("pieces").items():
        peers = [other for other in book.values() if other["slot"] == row["slot"]] if piece in rules.suits else []
        for column in numeric if row["origin"] == "house" else ():
            usual = [other[column] for other in peers or book.values() if other[column] is not None]
            if row[column] is None or not usual:
                continue
            low, high, value = min(usual), max(usual), row[column]
            if value < 0 <= low or not low - (high - low) <= value <= high + max(high - low, abs(high)):
                evidence = f"{value}; the book's run from {low} to {high}. Was a modifier given for a value?"
                yield Finding("out of range", piece, f"the {column} of {piece} is unlike any in the book", evidence)


def lookalikes(rules: Ruleset) -> Iterator[Finding]:
    """New pieces that were probably meant to change one of the book's, whose name they shorten or misspell."""
    old = [piece for piece in rules.book.positions if piece in rules.positions]
    names, words = Names(old, rules.aliases), {piece: set(piece.lower().split()) for piece in old}
    for piece in (piece for piece in rules.positions if piece not in rules.book.positions):
        longer = [other for other in old if set(piece.lower().split()) < words[other]]
        like = names.get(piece) or (longer[0] if len(longer) == 1 else names.nearest(piece, 0.92))
        if like and not re.search(r"\d", piece):
            evidence = f"{piece} is a new piece, and {like} is still there. To change {like}, use that very name"
            yield Finding("lookalike", piece, f"{piece} may be meant for {like}", evidence)


def _bands(rules: Ruleset) -> Iterator[tuple[Any, list[list[tuple[Any, Any]]]]]:
    """Each table of bands that a stat selects from, with its rows in order, by group."""
    for table in (table for table in rules.system.tables if table.stat):
        groups: dict[Any, list[tuple[Any, Any]]] = {}
        for key, row in sorted(rules.rows(table.name).items()):
            groups.setdefault(row.get(table.within), []).append((key, row))
        yield table, list(groups.values())


def unreachable(rules: Ruleset) -> Iterator[Finding]:
    """Bands that no undamaged legal kit falls in."""
    for table, groups in _bands(rules):
        for rows in groups:
            for (key, row), after in zip(rows, [*rows[1:], None], strict=True):
                limits = [Limit(table.stat, "exactly", key)]
                if table.stat != table.key.name:
                    limits = [Limit(table.stat, "at least", row[table.bound])]
                    limits += [Limit(table.stat, "at most", after[1][table.bound] - 1)] if after else []
                if best_kits.best(Query(rules, tuple(limits)), None).empty:
                    subject = f"{table.key.name} {key}"
                    evidence = f"an exact search finds no kit with {listed(limits)}"
                    yield Finding("unreachable band", subject, f"no kit reaches {subject} of {table.name}", evidence)


def cliffs(rules: Ruleset) -> Iterator[Finding]:
    """Steps between bands at which a penalty jumps by at least twice its usual step."""
    for table, groups in _bands(rules):
        for stat in (s for s in rules.system.stats if s.penalty and s.name in [f.name for f in table.fields]):
            steps = [(a, b, x[stat.name], y[stat.name]) for rows in groups for (a, x), (b, y) in pairwise(rows)]
            usual = median([abs(y - x) for *_, x, y in steps if x != y] or [0])
            for a, b, x, y in (step for step in steps if usual and abs(step[3] - step[2]) >= 2 * usual):
                subject = f"{table.key.name} {a} to {b}"
                yield Finding(
                    "cliff", subject, f"{stat.name} jumps from {subject}", f"{x} to {y}; the usual step is {usual:g}"
                )


def _free_steps(rules: Ruleset, ladder: pd.DataFrame) -> Iterator[Finding]:
    """Levels of armor whose cheapest kit has no penalty worse than the level below."""
    name = rules.system.headline
    owned = {f.name for table in rules.system.tables if table.key.name == name for f in table.fields}
    stats = [s for s in rules.system.stats if s.penalty]
    stats = [s for s in stats if s.name in owned] or stats

    def free(step: tuple[Any, Any]) -> bool:
        return bool(stats) and all(s.better * (float(step[1][s.name]) - float(step[0][s.name])) >= 0 for s in stats)

    for run in (list(run) for is_free, run in groupby(pairwise(ladder.to_dict("records")), free) if is_free):
        low, high = run[0][0], run[-1][1]
        subject = f"{name} {low[name]} to {high[name]}"
        evidence = listed(f"{s.name} {show(low[s.name])} to {show(high[s.name])}" for s in stats)
        yield Finding("no penalty", subject, f"going from {subject} costs no penalty", evidence)


def _additions(rules: Ruleset, probes: list[Kit]) -> Iterator[Finding]:
    """For each pair of materials, the simplest kit that one added piece makes worse; and the largest leap upward."""
    stat = rules.system.stat(rules.system.headline)
    drops: dict[tuple[str, str], str] = {}
    worsens = "lowers" if stat.better > 0 else "raises"
    leap = (0.0, "", "")
    for kit in sorted(probes, key=lambda kit: len(kit.pieces)):
        added, worn = best_kits.swaps(kit).query("replaces == ''"), _main_material(kit)
        for piece, now, change in zip(added["piece"], added[stat.name], added[f"{stat.name}_change"], strict=True):
            gain = change * stat.better
            evidence = f"{kit} has {stat.name} {kit.values[stat.name]}; with {piece}, {now}"
            if gain < 0:
                pair = next((layer.material for layer in rules.layers[piece][::-1]), piece), worn
                drops.setdefault(pair, evidence)
            elif kit.pieces and rules.covers[piece] and body.share(rules.covers[piece]) <= 5 and gain > leap[0]:
                leap = gain, piece, evidence
    for (added_material, worn), evidence in drops.items():
        subject = f"{added_material} on {worn}"
        yield Finding(
            "more armor is worse",
            subject,
            f"adding {added_material} to {worn} {worsens} the {stat.label.lower()}",
            evidence,
        )
    if leap[0] >= CLIFF:
        yield Finding("cliff", leap[1], f"one small piece moves the {stat.label.lower()} by {leap[0]:g}", leap[2])


def audit(rules: Ruleset) -> pd.DataFrame:
    """What a designer should look at: a row for each finding, with its `check`, `subject` and `evidence`.

    The checks are lookalike names, values out of range, dominated pieces, weights and prices out of line, missing
    values, unreachable bands, cliffs, armor that costs no penalty, and armor that makes a kit worse.
    """
    ladder = best_kits.levels(Query(as_rules(rules)), whole=False)
    probes = list(dict.fromkeys([*rules.kits().values(), *map(rules.wear, ladder["pieces"])]))
    of_tables = (lookalikes, outliers, dominated, out_of_line, missing, unreachable, cliffs)
    found = [finding for check in of_tables for finding in check(rules)]
    found += [*_free_steps(rules, ladder), *_additions(rules, probes)]
    checks = list(dict.fromkeys(finding.check for finding in found))
    return pd.DataFrame(sorted(found, key=lambda f: checks.index(f.check)), columns=list(Finding._fields), dtype="str")
