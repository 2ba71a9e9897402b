"""The audit's checks of the pieces table: slips, gaps, and pieces that nobody would choose."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from statistics import median
from typing import Any

import numpy as np

from armorlab.analysis.design.findings import Finding, not_checked
from armorlab.core import batches, body
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, show
from armorlab.core.names import Names, listed
from armorlab.core.query import Query, numbers
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Columns

ROUNDING = {"weight": 0.051, "price": 0.51}
TOLERANCE = 0.02
FEWEST_PEERS = 3


def _alone(rules: Ruleset, options: dict[str, Any]) -> Columns:
    """The results of each piece, worn alone."""
    return rules.compute(batches.of_choices(rules, np.arange(len(rules.positions))[:, None], (), options))


def _other_wearers(rules: Ruleset) -> Iterator[dict[str, Any]]:
    """Each option of the wearer at its extremes, one at a time."""
    for name, field in rules.options.items():
        if field.is_armor:
            continue
        if field.kind == "flag":
            yield {name: not field.default}
        elif field.choices or field.slider:
            yield from ({name: value} for value in field.choices or field.slider or ())
        elif field.kind in ("whole", "amount") and field.default is not None:
            yield from ({name: value} for value in (0, 2 * field.default + 1) if field.low <= value <= field.high)


def _merits(rules: Ruleset, columns: Columns) -> Array:
    """A row for each piece and a column for each ranked stat. More is better, and unknown is worst."""
    ranked = [stat.better * numbers(columns[stat.name]) for stat in rules.system.stats if stat.better]
    return np.nan_to_num(np.column_stack(ranked), nan=-np.inf)


def _codes(values: Iterable[Hashable]) -> Array:
    """A number for each value, the same for equal ones."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(value, len(seen)) for value in values])


def _families(rules: Ruleset) -> Array:
    """For each piece, the group of bands that its material counts toward. Pieces of two groups are no rivals."""
    materials = rules.rows("materials") if "materials" in rules.tables else {}
    columns = [table.within for table in rules.system.tables if table.within]
    made_of = (materials.get(row.get("material"), {}) for row in rules.rows("pieces").values())
    return _codes(tuple(material.get(column) for column in columns) for material in made_of)


def dominated(rules: Ruleset) -> Iterator[Finding]:
    """Pieces that another, for the same place, beats on a ranked stat and matches on the rest. Needs costs."""
    if not Query(rules).costs:
        return
    names, rows = list(rules.positions), list(rules.rows("pieces").values())
    alone = _alone(rules, {})
    usual = _merits(rules, alone)
    every = [usual]
    for options in _other_wearers(rules):  # light armor may lose to heavy for most wearers, and win for a nimble one
        with suppress(ArmorError):
            every.append(_merits(rules, _alone(rules, options)))
    distinct = {column.tobytes(): column for merits in every for column in merits.T}
    merit = np.column_stack(list(distinct.values()))
    covers = np.array([sum(1 << cell for cell in rules.covers[name]) for name in names])
    family, special = _families(rules), _codes(row.get("special") for row in rows)
    material = _codes(row.get("material") for row in rows)
    ranked = [stat.name for stat in rules.system.stats if stat.better]

    @cache
    def rivals_for(slot: int, cover: int, group: int) -> tuple[Array, Array]:
        """The pieces that could stand in for one, and their merits."""
        same_place = (rules.slot_of == slot) | ((covers == cover) & (cover != 0))
        fits = np.flatnonzero(same_place & (covers & cover == cover) & (family == group))
        return fits, merit[fits]

    for i, name in enumerate(names):
        rivals, merits = rivals_for(rules.slot_of[i], covers[i], family[i])
        rivals = rivals[(merits >= merit[i]).all(axis=1) & (rules.max_magic[rivals] >= rules.max_magic[i])]
        if rows[i].get("special") is not None:
            rivals = rivals[special[rivals] == special[i]]
        rivals = rivals[(usual[rivals] > usual[i]).any(axis=1)]
        if len(rivals):
            j = rivals[np.argmax(material[rivals] == material[i])]  # the first of the same material, if there is one
            better = np.flatnonzero(usual[j] > usual[i]).tolist()
            gaps = [f"{ranked[k]} {show(alone[ranked[k]][j])} against {show(alone[ranked[k]][i])}" for k in better]
            gaps = gaps if len(gaps) <= 8 else [*gaps[:7], f"{len(gaps) - 7} more"]
            yield Finding("dominated piece", name, f"{names[j]} dominates {name}", f"{listed(gaps)}; no stat is worse")


def out_of_line(rules: Ruleset) -> Iterator[Finding]:
    """Weights and prices that stray from their material's usual rate for the share of the body covered."""
    groups: dict[str, list[str]] = {}
    for name in rules.positions:
        if len(rules.layers[name]) == 1 and rules.covers[name]:
            groups.setdefault(rules.layers[name][0].material, []).append(name)
    costs, pieces = Query(rules).costs, rules.rows("pieces")
    if costs and not any(rules.covers.values()):
        yield not_checked("for weights and prices out of line", "no piece has both a material and a coverage")
    for stat in (stat for stat in rules.system.stats if stat.name in costs):
        for material, names in groups.items():
            amounts = {name: pieces[name][stat.name] for name in names if pieces[name][stat.name] is not None}
            if len(amounts) < FEWEST_PEERS:
                continue
            shares = {name: body.share(rules.covers[name]) for name in amounts}
            rate = median(amounts[name] / shares[name] for name in amounts)
            for name, amount in amounts.items():
                usual = rate * shares[name]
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
    if "construction" not in rules.tables and any(rules.covers.values()):
        for piece in rules.undescribed:
            finding = f"{piece} has no known material or no coverage"
            yield Finding("missing value", piece, finding, "it cannot be drawn or converted")
    wearable = rules.kits()
    for name in (name for name in rules.rows("kits") if name not in wearable):
        yield Finding("missing value", name, f"the named kit {name} cannot be worn", rules.rows("kits")[name]["pieces"])


def outliers(rules: Ruleset) -> Iterator[Finding]:
    """House values far outside all that the book has for that column and slot: often a column of another meaning."""
    book = rules.book.rows("pieces")
    table = next(table for table in rules.system.tables if table.name == "pieces")
    numeric = [field.name for field in table.fields if field.kind == "whole"]
    for piece, row in rules.rows("pieces").items():
        if row["origin"] != "house":
            continue
        is_suit = row["slot"] == rules.system.suit_slot  # a suit is judged against suits alone
        peers = [other for other in book.values() if is_suit and other["slot"] == row["slot"]]
        for column in numeric:
            usual = [other[column] for other in peers or book.values() if other[column] is not None]
            if row[column] is None or not usual:
                continue
            low, high, value = min(usual), max(usual), row[column]
            wrong_sign, spread = value < 0 <= low, high - low
            if wrong_sign or value < low - spread or value > high + max(spread, abs(high)):
                evidence = f"{value}; the book's run from {low} to {high}. Was a modifier given for a value?"
                yield Finding("out of range", piece, f"the {column} of {piece} is unlike any in the book", evidence)


def _one_slip_apart(one: str, other: str) -> bool:
    """Whether two words differ by one letter, or by two that changed places. Numbers, and L for R, are no slip."""
    while one and one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    while one and one[-1:] == other[-1:]:
        one, other = one[:-1], other[:-1]
    is_slip = max(len(one), len(other)) == 1 or (len(one) == 2 and one == other[::-1])
    return is_slip and {one, other} != {"l", "r"} and not re.search(r"\d", one + other)


def stray_slots(rules: Ruleset) -> Iterator[Finding]:
    """Slots that one piece has to itself, and that are a slip of the pen away from another."""
    slots = Counter(row["slot"] for row in rules.rows("pieces").values())
    for piece, row in rules.rows("pieces").items():
        slot = row["slot"]
        if slots[slot] == 1 and (like := next((other for other in slots if _one_slip_apart(slot, other)), None)):
            evidence = f"no other piece has the slot {slot}, so {piece} can be worn with those for {like}"
            yield Finding("lookalike", piece, f"the slot {slot} may be meant for {like}", evidence)


def lookalikes(rules: Ruleset) -> Iterator[Finding]:
    """New pieces that were probably meant to change one of the book's, whose name they shorten or misspell."""
    old = [piece for piece in rules.book.positions if piece in rules.positions]
    names, words = Names(old, rules.aliases), {piece: set(piece.lower().split()) for piece in old}
    for piece in (piece for piece in rules.positions if piece not in rules.book.positions):
        if re.search(r"\d", piece):  # a number marks a variant that was meant
            continue
        longer = [other for other in old if set(piece.lower().split()) < words[other]]
        like = names.get(piece) or (longer[0] if len(longer) == 1 else names.nearest(piece, 0.92))
        if like:
            evidence = f"{piece} is a new piece, and {like} is still there. To change {like}, use that very name"
            yield Finding("lookalike", piece, f"{piece} may be meant for {like}", evidence)
