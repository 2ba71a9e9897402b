"""What the neutral materials are like. The figures are calibration, and a user may amend them."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from armorlab.core import body, bundled, merging, tables
from armorlab.core.errors import refuse_all
from armorlab.core.fields import Array, Field
from armorlab.core.sheets import Source
from armorlab.core.tables import Rows, Table
from armorlab.files import amendments

CONSTANTS = {row["constant"]: float(row["value"]) for row in bundled.records("body", "constants")}
GREATEST = ("cover", "hardness", "metal", "stiffness", "mesh", "padding")
"""Over one spot, each of these takes its greatest value among the layers. Heft adds up."""
FAMILIES = tuple(dict.fromkeys(row["family"] for row in body.MATERIALS.values()))
TABLE = Table(
    "traits",
    (
        Field("material", "text"),
        Field("family", "choice", choices=FAMILIES),
        *(Field(name, "amount", high=100) for name in (*GREATEST, "heft")),
    ),
    closed=True,
)
WEIGHTS = np.array([(cell.body_share + cell.blow_share) / 200 for cell in body.CELLS])
"""How much each cell of the body counts: the mean of its share of the body and its share of blows."""
Changes = Source | Mapping[str, Mapping[str, object]] | None


@lru_cache(maxsize=4096)
def _mask(cells: frozenset[int]) -> Array:
    return np.bincount(list(cells), minlength=len(body.CELLS))


class Traits:
    """The traits of every neutral material."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        self._vectors = {name: np.array([row[t] for t in (*GREATEST, "heft")]) for name, row in rows.items()}

    def family(self, material: str) -> str:
        """The kind of armor that a game master would call it, such as mail."""
        return str(self.rows[material]["family"])

    def hardness(self, material: str) -> float:
        """How well it guards."""
        return float(self.rows[material]["hardness"])

    def is_armor(self, material: str) -> bool:
        """Whether it is more than clothing."""
        return self.hardness(material) >= CONSTANTS["armor_hardness"]

    def is_hard(self, material: str) -> bool:
        """Whether it would do for a helmet."""
        return self.hardness(material) >= CONSTANTS["hard"]

    def is_rigid(self, material: str) -> bool:
        """Whether it would do for a greave."""
        return bool(self.rows[material]["stiffness"] >= CONSTANTS["rigid"])

    def is_metal(self, material: str) -> bool:
        """Whether it is metal all over, and not just studded with it."""
        return bool(self.rows[material]["metal"] >= CONSTANTS["metal"])

    def apart(self, first: str, second: str) -> float:
        """How unlike two materials are."""
        return float(np.abs(self._vectors[first] - self._vectors[second]).sum())

    def nearest(self, material: str, among: Iterable[str]) -> str | None:
        """The most alike: one of its family if there is any. Armor stays armor, metal metal, and clothing clothing."""
        fitting = [other for other in among if self.is_armor(other) == self.is_armor(material)]

        def unlikeness(other: str) -> tuple[bool, bool, float]:
            kin = self.family(other) == self.family(material)
            return not kin, self.is_metal(material) and not self.is_metal(other), self.apart(material, other)

        return min(fitting, key=unlikeness, default=None)

    def build(self, layers: Iterable[body.Layer]) -> Array:
        """For each cell of the body, the traits of all that is over it."""
        layers = list(layers)
        masks = np.array([_mask(layer.cells) for layer in layers]).reshape(-1, len(body.CELLS), 1)
        each = masks * np.array([self._vectors[layer.like] for layer in layers]).reshape(-1, 1, len(GREATEST) + 1)
        stacks: Array = each.max(axis=0, initial=0)
        stacks[:, -1] = np.minimum(each[..., -1].sum(axis=0), CONSTANTS["most_heft"])
        return stacks

    def likeness(self, first: Iterable[body.Layer], second: Iterable[body.Layer]) -> float:
        """1 for equal builds and 0 for builds that share nothing (the Bray-Curtis similarity)."""
        one, other = self.build(first), self.build(second)
        both = float(WEIGHTS @ (one + other).sum(axis=1))
        return round(1 - float(WEIGHTS @ np.abs(one - other).sum(axis=1)) / both, 9) if both else 1.0


@cache
def _book() -> Traits:
    return Traits(_rows())


def _rows() -> Rows:
    return {
        name: {field.name: field.read(row[field.name]) for field in TABLE.fields[1:]} | {"origin": row["origin"]}
        for name, row in body.MATERIALS.items()
    }


def read(changes: Changes | Traits) -> Traits:
    """The traits, with any changes."""
    if changes is None or isinstance(changes, Traits):
        return changes or _book()
    header = tables.header(TABLE)
    sheet = amendments.sheet_of(TABLE, changes, header)
    problems = list(merging.unclear_columns(sheet, TABLE, header))
    rows = tables.with_origins(merging.merge(TABLE, _rows(), sheet, {}, problems, whole=False), _rows())
    refuse_all(problems or list(tables.faults(TABLE, {TABLE.name: rows}, _rows())))
    return Traits(rows)


def material_traits(changes: Changes = None) -> pd.DataFrame:
    """The family and the traits of each neutral material, as conversions use them.

    Parameters
    ----------
    changes
        Rows to change, as for a table in `amend`. Conversions take the same, or this frame, as `traits=`.
    """
    return pd.DataFrame.from_dict(read(changes).rows, orient="index").rename_axis("material")
