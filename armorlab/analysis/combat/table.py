"""The answer for a grid of fights, as a DataFrame for users or as plain columns for a panel that must be quick."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from armorlab.analysis.combat import fights
from armorlab.core.fields import Array
from armorlab.core.system import Columns


@lru_cache(maxsize=256, typed=True)
def _remembered_array(*values: Any) -> Any:
    return pd.Series(values).array


def _pandas_array(*values: Any) -> Any:
    """Values as pandas holds them. That is much of the work on a small grid, and its words seldom change."""
    return _remembered_array(*values) if len(values) <= fights.FEW else pd.Series(values).array


class Table(NamedTuple):
    """A row for each cell of an array of some `shape`, or `only` for some cells.

    Each of the `arrays` spans the first few axes, and is the same along the rest.
    """

    shape: tuple[int, ...]
    arrays: Columns
    only: Array | None = None

    def _spread(self, values: Array) -> Array:
        spread = np.empty(self.shape, values.dtype)
        spread[...] = values.reshape(values.shape + (1,) * (len(self.shape) - values.ndim))
        return spread.ravel() if self.only is None else spread[self.only]

    def columns(self, *names: str) -> Columns:
        """Some columns; unless named, all."""
        return {name: self._spread(self.arrays[name]) for name in names or self.arrays}

    def _for_pandas(self, values: Array) -> Any:
        if values.dtype != object:
            return self._spread(values)
        places = np.arange(values.size).reshape(values.shape)
        return _pandas_array(*values.ravel().tolist()).take(self._spread(places))

    def frame(self) -> pd.DataFrame:
        """All the columns, each with the type that suits its values."""
        return pd.DataFrame({name: self._for_pandas(values) for name, values in self.arrays.items()}, copy=False)
