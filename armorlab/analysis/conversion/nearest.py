"""The legal kit whose build is nearest to a given one, found exactly by branch and bound."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from armorlab.analysis.conversion import likeness
from armorlab.analysis.conversion.likeness import BARE, SKULL, THORAX, WEIGHTS, Stack
from armorlab.core import body
from armorlab.core.fields import Array
from armorlab.core.ruleset import Ruleset, per_ruleset

CROWD = 1000
WIDTHS = (24, 500, 10_000, 200_000)
FAR = 100
TINY = 1e-9


def on_sale(rules: Ruleset, piece: str) -> bool:
    """Whether a piece can be had at all."""
    return rules.rows("pieces")[piece].get("price", 0) is not None


class Wardrobe:
    """A ruleset's body pieces, as moves from one stack to the next. Cells in `bared` stay bare.

    Cells that every piece treats alike, such as two knees, make one patch. Stack `i` is patch `i` left bare.
    """

    def __init__(self, rules: Ruleset, bared: frozenset[int], suits: bool) -> None:
        undescribed = set(rules.undescribed)  # never nearest in build, but they may be nearest in protection

        def usable(piece: str) -> bool:
            shows = 2 * body.share(rules.covers[piece] - bared) > body.share(rules.covers[piece])
            return (
                (shows or piece in undescribed)
                and on_sale(rules, piece)
                and piece not in rules.shields
                and (suits or piece not in rules.suits)
            )

        self.layers = {
            piece: [layer._replace(cells=layer.cells - bared) for layer in layers]
            for piece, layers in rules.layers.items()
            if usable(piece)
        }
        slots = [[piece for piece in slot if piece in self.layers] for slot in rules.slots.values()]
        self.slots = sorted(filter(None, slots), key=lambda slot: -max(body.share(rules.covers[p]) for p in slot))
        patches: dict[tuple[bool, ...], list[int]] = {}
        for cell in range(len(body.CELLS)):
            patches.setdefault(tuple(cell in x.cells for each in self.layers.values() for x in each), []).append(cell)
        members = {cells[0]: cells for cells in patches.values()}
        self._bare = np.arange(len(members))
        self._ids: dict[tuple[int, Stack], int] = {(cell, BARE): i for i, cell in enumerate(members)}
        moves = [self._moves(slot) for slot in self.slots]
        on_cells = [(i, cell, stack) for (first, stack), i in self._ids.items() for cell in members[first]]
        self._id, self._cell, self._stack = map(np.array, zip(*on_cells, strict=True))
        self._unarmored = np.isin(self._cell, THORAX) & ~likeness.armored(self._stack)
        self._skull = np.flatnonzero(self._cell == SKULL)
        self._next = []
        for slot in moves:
            table = np.tile(np.arange(len(self._ids), dtype=np.int32), (len(slot) + 1, 1))
            for row, move in zip(table[1:], slot, strict=True):
                row[list(move)] = list(move.values())
            self._next.append(table)
        self._picks = np.zeros(len(rules.positions) + 1, dtype=np.int64)  # by piece: its row of its slot's table
        self._alone = np.tile(self._bare, (len(rules.positions), 1))
        for pieces, table in zip(self.slots, self._next, strict=True):
            at = [rules.positions[piece] for piece in pieces]
            self._picks[at], self._alone[at] = np.arange(1, len(table)), table[1:, self._bare]
        self._unlike = [
            sorted({table[i].tobytes(): i for i in reversed(range(len(table)))}.values()) for table in self._next
        ]
        self._tables = [table[rows] for table, rows in zip(self._next, self._unlike, strict=True)]
        touched = [(table[:, self._bare] != self._bare).any(axis=0) for table in self._tables]
        self._open = [np.any([*touched[i + 1 :], self._bare == 0], axis=0) for i in range(len(touched))]
        self.nearest = lru_cache(maxsize=4096)(self._nearest)

    def _moves(self, slot: Sequence[str]) -> list[dict[int, int]]:
        """For each piece, what it makes of each stack that earlier slots can leave."""
        before, found = list(self._ids.items()), []
        for piece in slot:
            over, move = body.stacks(self.layers[piece]), {}
            for (cell, stack), start in before:
                for layer in over[cell]:
                    stack = likeness.covered(stack, layer.like)
                if over[cell]:
                    move[start] = self._ids.setdefault((cell, stack), len(self._ids))
            found.append(move)
        return found

    def _costs(self, wanted: Array) -> Array:
        """How far each stack is from the one wanted on its patch.

        Any helmet is nearer to a helmet than none is, and armor over the thorax stays armor if it can.
        """
        costs = np.abs(self._stack - wanted[self._cell]).sum(axis=1) * WEIGHTS[self._cell]
        if likeness.armored(wanted[SKULL]):
            costs[self._skull[0]] = costs[self._skull].max() + 1000 * TINY
        if likeness.armored(wanted[THORAX]).all():
            costs[self._unarmored] += FAR
        return np.bincount(self._id, costs)

    def alone(self, wanted: Array) -> Array:
        """For each piece of the ruleset, how much further from `wanted` it takes a bare body."""
        costs = self._costs(wanted)
        return costs[self._alone].sum(axis=1) - costs[self._bare].sum()

    def distances(self, kits: Array, wanted: Array) -> Array:
        """How far from `wanted` each kit is, given as a piece's position (or -1) for each slot."""
        stacks = np.tile(self._bare, (len(kits), 1))
        for table, pieces in zip(self._next, kits.T, strict=True):
            stacks = table[self._picks[pieces][:, None], stacks]
        return self._costs(wanted)[stacks].sum(axis=1).round(10)

    def _nearest(self, wanted: bytes) -> tuple[str, ...]:
        # bounds[i] is the least cost that each stack can still reach from slot i on, if its patch could choose alone.
        bounds = [self._costs(np.frombuffer(wanted).reshape(len(body.CELLS), -1))]
        for table in self._tables[::-1]:
            bounds.insert(0, bounds[0].take(table).min(axis=0))
        best, picks = np.inf, list[int]()
        for width in WIDTHS:  # each pass gives the next a better kit to beat
            cost, found, sure = self._descend(bounds, width, best - TINY)
            best, picks = min((best, picks), (cost, found), key=lambda each: each[0])
            if sure:
                break
        return tuple(slot[rows[i] - 1] for slot, rows, i in zip(self.slots, self._unlike, picks, strict=True) if i)

    def _descend(self, bounds: list[Array], width: int, below: float) -> tuple[float, list[int], bool]:
        """The best of the kits that cost under `below`, following `width` at a time; and whether none cut could win."""
        stacks: Array = self._bare[None]
        trail, cut = [], np.inf
        cost = bounds[0][stacks].sum(axis=1)
        for table, bound, still_open in zip(self._tables, bounds[1:], self._open, strict=True):
            count, stacks = len(stacks), table.take(stacks, axis=1).reshape(-1, len(self._bare))
            cost = bound.take(stacks).sum(axis=1).round(10)
            keep = np.flatnonzero(cost < below)
            if not len(keep):
                return np.inf, [], cut == np.inf
            if len(keep) > min(width, CROWD):
                keep = keep[np.argsort(cost[keep], kind="stable")]
            if len(keep) > CROWD:  # of kits alike on every patch that can still change, only the nearest can win
                keep = keep[~pd.DataFrame(stacks[keep][:, still_open]).duplicated().to_numpy()]
            if len(keep) > width:
                cut, keep = min(cut, cost[keep[width]]), keep[:width]
            stacks, cost = stacks[keep], cost[keep]
            trail.append((keep, count))
        at, picks = int(cost.argmin()), list[int]()
        for keep, count in trail[::-1]:
            pick, at = divmod(int(keep[at]), count)
            picks.insert(0, pick)
        return float(cost.min()), picks, bool(cut >= cost.min() - TINY)


@per_ruleset
def _wardrobes(rules: Ruleset) -> dict[tuple[frozenset[int], bool], Wardrobe]:
    return {}


def wardrobe(rules: Ruleset, bared: frozenset[int], suits: bool) -> Wardrobe:
    """The wardrobe of a ruleset, made once."""
    made, key = _wardrobes(rules), (bared, suits or not rules.suits)
    if key not in made:
        made[key] = Wardrobe(rules, *key)
    return made[key]
