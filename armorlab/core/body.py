"""The neutral body that coverage, the figure and conversions share.

Sixteen locations are split into cells: limbs into left and right, the thorax and abdomen into front and back.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from armorlab.core import bundled
from armorlab.core.errors import ArmorError
from armorlab.core.names import Names, listed, quote, squash


class Cell(NamedTuple):
    """The smallest patch of the body that a piece can cover."""

    location: str
    code: str
    side: str
    part: str
    body_share: float
    blow_share: float


class Layer(NamedTuple):
    """One material over some cells: `material` as its system calls it, `like` as the neutral body does."""

    piece: str
    material: str
    like: str
    cells: frozenset[int]


_SIDES = {"": ("",), "sides": ("left", "right"), "halves": ("front", "back")}
CELLS = tuple(
    Cell(row["location"], row["code"], side, row["part"], int(row["body_share"]) / n, int(row["blow_share"]) / n)
    for row in bundled.records("body", "locations")
    for n in [len(_SIDES[row["split"]])]
    for side in _SIDES[row["split"]]
)
MATERIALS = {row["material"]: row for row in bundled.records("body", "materials")}


def _where(**wanted: str) -> frozenset[int]:
    return frozenset(i for i, cell in enumerate(CELLS) if all(getattr(cell, k) == v for k, v in wanted.items()))


def _singular(name: str) -> str:
    return name.replace("feet", "foot").replace("calves", "calf").removesuffix("s")


LOCATIONS = {cell.location: _where(location=cell.location) for cell in CELLS}
_CODES = {cell.code: LOCATIONS[cell.location] for cell in CELLS}
_CODES |= {"Ch": _where(side="front"), "Bk": _where(side="back")}
_CODES |= {f"{c.side[0].upper()}-{c.code}": frozenset([i]) for i, c in enumerate(CELLS) if c.side}
_WORDS = LOCATIONS | {cell.part: _where(part=cell.part) for cell in CELLS}
_WORDS |= {f"{c.side} {c.location}": frozenset([i]) for i, c in enumerate(CELLS) if c.side}
_WORDS |= {"chest": _CODES["Ch"], "back": _CODES["Bk"]}
_LIMBS = {f"{side} {part}": _where(part=part, side=side) for part in ("arms", "legs") for side in _SIDES["sides"]}
_PLACES = {squash(name): cells for name, cells in (_CODES | _WORDS | _LIMBS).items()}
_PLACES = {_singular(name): cells for name, cells in _PLACES.items()} | _PLACES


def locations(sides: bool = False) -> pd.DataFrame:
    """The hit locations, each with its percentage of the body (inferred) and of blows (HârnMaster 3, middle aim).

    Parameters
    ----------
    sides
        Split limbs into left and right, and the thorax and abdomen into front and back.
    """
    rows = pd.DataFrame(CELLS)
    if sides:
        rows["location"] = (rows["side"] + " " + rows["location"]).str.strip()
    ways = {"part": "first", "body_share": "sum", "blow_share": "sum"}
    return rows.groupby("location", sort=False).agg(ways)


@lru_cache(maxsize=4096)
def cells(coverage: str | None) -> frozenset[int]:
    """The cells that text such as `Sk Nk` or `skull, upper arms` names."""
    found: set[int] = set()
    for words in (phrase.split() for phrase in re.split(r"(?i)[,;&]|\band\b|\bboth\b", coverage or "")):
        while words:
            # The longest name wins: `back thorax` is one place, and not the back and then the thorax.
            length = next((n for n in (3, 2, 1) if squash("".join(words[:n])) in _PLACES), 0)
            if not length:
                raise ArmorError(f"No location {quote(words[0])} on the body. {Names(_WORDS).hint(words[0])}")
            found |= _PLACES[squash("".join(words[:length]))]
            del words[:length]
    return frozenset(found)


def _fewest(chosen: Iterable[int], vocabulary: dict[str, frozenset[int]]) -> list[str]:
    left, words = set(chosen), []
    for word, group in vocabulary.items():
        if group <= left:
            words.append(word)
            left -= group
    return words


def tidy_coverage(coverage: str) -> str:
    """Coverage in its standard spelling.

    >>> tidy_coverage("upper arms, SK, left hands")
    'Sk Ua L-Ha'
    """
    return " ".join(_fewest(cells(coverage), _CODES))


def describe(chosen: Iterable[int]) -> str:
    """Cells in words."""
    return listed(_fewest(chosen, _WORDS))


def share(chosen: Iterable[int]) -> float:
    """The percentage of the body in these cells."""
    return sum(CELLS[i].body_share for i in chosen)


def layers(piece: str, text: str | None) -> tuple[Layer, ...]:
    """The layers in text such as `quilt: Tx Ab; mail: Tx`."""
    found = []
    for part in filter(str.strip, (text or "").split(";")):
        typed, colon, coverage = part.partition(":")
        if not colon or not cells(coverage):
            raise ArmorError(
                f"Write each layer as a material and its locations, like 'mail: Tx Ab', not {quote(part)}."
            )
        material = Names(MATERIALS).find(typed.strip(), "material", "the neutral body")
        found.append(Layer(piece, material, material, cells(coverage)))
    return tuple(found)


def tidy_layers(text: str) -> str:
    """Layers in their standard spelling."""
    return "; ".join(f"{layer.like}: {' '.join(_fewest(layer.cells, _CODES))}" for layer in layers("", text))


def covered(worn: Iterable[Layer]) -> frozenset[int]:
    """The cells under any of these layers."""
    return frozenset().union(*(layer.cells for layer in worn))


def stacks(worn: Iterable[Layer]) -> list[list[Layer]]:
    """For each cell, the layers over it, hardest first."""
    ordered = sorted(worn, key=lambda layer: -float(MATERIALS[layer.like]["hardness"]))
    return [[layer for layer in ordered if i in layer.cells] for i in range(len(CELLS))]
