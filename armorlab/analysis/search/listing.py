"""Listing a small system's legal kits, so that a search can look at them all."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Values


class TooManyKits(ArmorError):
    """There are more kits than the system's `most_kits`."""


def count(slots: Iterable[Sequence[int]]) -> int:
    """How many kits there are, with one choice from each slot."""
    return math.prod(len(slot) for slot in slots)


def _check(rules: Ruleset, kits: int) -> None:
    if kits > (most := rules.system.most_kits):
        raise TooManyKits(f"These rules allow more than the {most:,} kits that can be listed. Exclude some pieces.")


def bits(cells: Iterable[int]) -> int:
    """Cells of the body as a bit mask."""
    return sum(1 << cell for cell in cells)


def kits(
    rules: Ruleset,
    options: Values,
    slots: Sequence[Sequence[int]],
    cost: Array,
    cover: int = 0,
    most: int = 1,
    stock: Array | None = None,
    pairs: Array | None = None,
    by_count: bool = False,
) -> Array:
    """Rows of piece positions, one from each of `slots` (-1 is none), that cover the cells in the mask `cover`.

    Where a system has a `summary`, kits with equal totals have equal stats, so only the `most` of them with the
    least summed `cost` are listed. That is how dicerank's 8^17 kits become a few thousand.

    Given a `stock` of piece positions, in which a piece may come twice, `slots`, `cost` and the rows refer to that.
    Each column of `pairs` must sum to 0 over a kit. With `by_count`, kits of different numbers of pieces are not equal.
    """
    if rules.system.summary is None:
        _check(rules, count(slots))
    pieces = slice(None) if stock is None else stock
    masks = np.append(np.array([bits(cells) & cover for cells in rules.covers.values()])[pieces], 0)
    summary = rules.system.summary(rules, options)[pieces] if rules.system.summary else None
    codes = np.zeros(len(masks), dtype=np.int64)
    if summary is not None and by_count:
        summary = np.column_stack([summary, np.ones(len(summary), dtype=np.int64)])
    if summary is not None:  # pack the totals into one number, so that equal kits have equal codes
        sizes = 1 + sum(summary[[p for p in slot if p >= 0]].max(axis=0, initial=0) for slot in slots)
        codes[:-1] = np.ravel_multi_index(tuple(np.minimum(summary, sizes - 1).T), sizes)
    cost = np.append(cost, 0)
    by_slot = [np.bitwise_or.reduce(masks[list(slot)]) for slot in slots]
    later = [np.bitwise_or.reduce([0, *by_slot[i + 1 :]]) for i in range(len(slots))]  # what later slots can cover
    chosen = np.empty((1, 0), dtype=np.int32)
    code, covered, spent = np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(1)
    tips = np.zeros((len(masks), 0), np.int8) if pairs is None else np.pad(pairs, ((0, 1), (0, 0))).astype(np.int8)
    balance = tips[-1:]
    for done, (slot, to_come) in enumerate(zip(slots, later, strict=True), 1):
        _check(rules, len(chosen) * len(slot))
        parent, piece = np.arange(len(chosen)).repeat(len(slot)), np.tile(np.array(slot, np.int32), len(chosen))
        code, covered, spent = code[parent] + codes[piece], covered[parent] | masks[piece], spent[parent] + cost[piece]
        balance = balance[parent] + tips[piece]
        unfilled = [each for rest in slots[done:] for each in rest] if tips.size else []
        settled = np.count_nonzero(tips[unfilled], axis=0) == 0  # the pairs that no later slot can even up
        keep = np.flatnonzero(((covered | to_come) == cover) & ~balance[:, settled].any(axis=1))
        if summary is not None:  # in order of cost within each group of equal kits, all but the first few are surplus
            keys = [code, covered, *balance.T[balance[keep].any(axis=0)]]
            keep = keep[np.lexsort([key[keep] for key in (spent, *keys[::-1])])]
            surplus = np.zeros(len(keep), dtype=bool)
            surplus[most:] = np.all([key[keep[most:]] == key[keep[:-most]] for key in keys], axis=0)
            keep = keep[~surplus]
        chosen = np.column_stack([chosen[parent[keep]], piece[keep]])
        code, covered, spent, balance = code[keep], covered[keep], spent[keep], balance[keep]
    return chosen
