"""Listing a small system's legal kits, so that a search can look at them all."""

from collections.abc import Iterable, Sequence

import numpy as np

from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Values

MOST_KITS = 2_000_000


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
) -> Array:
    """Rows of piece positions, one from each of `slots` (-1 is none), that cover the cells in the mask `cover`.

    Where a system has a `summary`, kits with equal totals have equal stats, so only the `most` of them with the
    least summed `cost` are listed. That is how dicerank's 8^17 kits become a few thousand.

    Given a `stock` of piece positions, in which a piece may come twice, `slots`, `cost` and the rows refer to that.
    """
    pieces = slice(None) if stock is None else stock
    masks = np.append(np.array([bits(cells) & cover for cells in rules.covers.values()])[pieces], 0)
    summary = rules.system.summary(rules, options)[pieces] if rules.system.summary else None
    codes = np.zeros(len(masks), dtype=np.int64)
    if summary is not None:
        sizes = 1 + sum(summary[[p for p in slot if p >= 0]].max(axis=0, initial=0) for slot in slots)
        codes[:-1] = np.ravel_multi_index(tuple(np.minimum(summary, sizes - 1).T), sizes)
    cost = np.append(cost, 0)
    later = np.bitwise_or.accumulate([0, *(np.bitwise_or.reduce(masks[list(slot)]) for slot in slots[:0:-1])])[::-1]
    chosen = np.empty((1, 0), dtype=np.int32)
    code, covered, spent = np.zeros(1, np.int64), np.zeros(1, np.int64), np.zeros(1)
    for slot, to_come in zip(slots, later, strict=True):
        if len(chosen) * len(slot) > MOST_KITS:
            raise ArmorError(f"These rules allow more than the {MOST_KITS:,} kits that can be listed. Exclude some.")
        parent, piece = np.arange(len(chosen)).repeat(len(slot)), np.tile(np.array(slot, np.int32), len(chosen))
        code, covered, spent = code[parent] + codes[piece], covered[parent] | masks[piece], spent[parent] + cost[piece]
        keep = np.flatnonzero((covered | to_come) == cover)
        if summary is not None:
            keep = keep[np.lexsort((spent[keep], covered[keep], code[keep]))]
            surplus = np.zeros(len(keep), dtype=bool)
            surplus[most:] = (code[keep[most:]] == code[keep[:-most]]) & (covered[keep[most:]] == covered[keep[:-most]])
            keep = keep[~surplus]
        chosen = np.column_stack([chosen[parent[keep]], piece[keep]])
        code, covered, spent = code[keep], covered[keep], spent[keep]
    return chosen
