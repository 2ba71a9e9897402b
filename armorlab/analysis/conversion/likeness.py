"""How physically alike two sets of layers are."""

from collections.abc import Iterable

import numpy as np

from armorlab.core import body, bundled
from armorlab.core.fields import Array

TRAITS = ("cover", "hardness", "metal", "stiffness", "mesh", "padding")
CONSTANTS = {row["constant"]: float(row["value"]) for row in bundled.records("body", "constants")}
WEIGHTS = np.array([(cell.body_share + cell.blow_share) / 200 for cell in body.CELLS])
THORAX = sorted(body.LOCATIONS["thorax"])
SKULL = min(body.LOCATIONS["skull"])
Stack = tuple[float, ...]
"""The layers over one cell: the greatest of each trait, then the sum of their heft."""
BARE: Stack = (0.0,) * (len(TRAITS) + 1)
_TRAITS = {name: [float(row[trait]) for trait in TRAITS] for name, row in body.MATERIALS.items()}
_HEFT = {name: float(row["heft"]) for name, row in body.MATERIALS.items()}


def covered(stack: Stack, material: str) -> Stack:
    """A stack with one more layer."""
    heft = min(round(stack[-1] + _HEFT[material], 6), CONSTANTS["most_heft"])
    return (*map(max, stack, _TRAITS[material]), heft)


def build(layers: Iterable[body.Layer]) -> Array:
    """A row for each cell of the body, holding its stack."""
    stacks = [BARE] * len(body.CELLS)
    for layer in layers:
        for cell in layer.cells:
            stacks[cell] = covered(stacks[cell], layer.like)
    return np.array(stacks)


def armored(stacks: Array) -> Array:
    """Which stacks are more than clothing."""
    return stacks[..., TRAITS.index("hardness")] >= CONSTANTS["armor_hardness"]


def distance(first: Array, second: Array) -> float:
    """The differences between two builds, summed over the traits and weighted over the body."""
    return float(WEIGHTS @ np.abs(first - second).sum(axis=1))


def likeness(first: Array, second: Array) -> float:
    """1 for equal builds and 0 for builds that share nothing (the Bray-Curtis similarity)."""
    both = float(WEIGHTS @ (first + second).sum(axis=1))
    return max(1 - distance(first, second) / both, 0.0) if both else 1.0
