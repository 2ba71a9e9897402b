"""Pickling a user's functions, which pickle itself cannot do for a lambda or a function from a notebook."""

import functools
import io
from typing import Any

import cloudpickle
import icepool


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, icepool.Die):
            return icepool.Die, (dict(value.items()),)
        if hasattr(value, "cache_info") and value.__module__ == "__main__":
            return functools.cache, (value.__wrapped__,)
        return super().reducer_override(value)


def dumps(value: object) -> bytes:
    """A pickle that holds a notebook's functions whole, with the values that they use."""
    data = io.BytesIO()
    _Pickler(data).dump(value)
    return data.getvalue()
