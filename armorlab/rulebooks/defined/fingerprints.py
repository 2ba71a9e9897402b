"""A fingerprint of what a function computes: its code, and every value and function that it uses."""

import functools
import hashlib
import inspect
import sysconfig
from collections.abc import Iterator, Mapping, Set
from types import CodeType, FunctionType, ModuleType
from typing import Any

import icepool
import numpy as np
import pandas as pd

from armorlab.core import pickling
from armorlab.core.ruleset import Ruleset

_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range)


def fingerprint(value: object) -> str:
    """Equal for the same code in any notebook, whatever its comments. Another version of Python may give another."""
    return hashlib.sha256(repr(_described(value, [])).encode()).hexdigest()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner)


def _is_library(value: Any) -> bool:
    """Whether something is part of Python or of an installed package, and so is known by its name."""
    module = value if isinstance(value, ModuleType) else inspect.getmodule(value)
    if module is None or module.__name__ == "__main__":
        return False
    return module.__name__.split(".")[0] == "armorlab" or str(
        getattr(module, "__file__", None) or _LIBRARIES[0]
    ).startswith(_LIBRARIES)


def _used(function: FunctionType) -> dict[str, Any]:
    """The outside values that a function names. Of a module of the user's own, that is the attributes that it names."""
    names = list(dict.fromkeys(_names(function.__code__)))
    used = {name: function.__globals__[name] for name in names if name in function.__globals__}
    cells = (cell.cell_contents for cell in function.__closure__ or ())
    used |= dict(zip(function.__code__.co_freevars, cells, strict=True))
    for name, value in list(used.items()):
        if isinstance(value, ModuleType) and not _is_library(value):
            used[name] = {attribute: vars(value)[attribute] for attribute in names if attribute in vars(value)}
    return used


def _described(value: Any, within: list[int]) -> Any:
    """A value as plain nested lists, with no address in memory and no order that could vary."""
    if type(value) in _PLAIN:
        return value
    if id(value) in within:
        return "again", within.index(id(value))
    inside = functools.partial(_described, within=[*within, id(value)])
    if isinstance(value, Ruleset):
        return value.digest
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.to_csv()
    if isinstance(value, np.ndarray | np.generic):
        return inside(value.tolist())
    if isinstance(value, icepool.Die | Mapping):
        return type(value).__name__, [inside(list(pair)) for pair in value.items()]
    if isinstance(value, Set):
        return "set", sorted(repr(inside(each)) for each in value)
    if isinstance(value, list | tuple):
        return [inside(each) for each in value]
    if isinstance(value, CodeType):
        return value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames, inside(value.co_consts)
    if isinstance(value, functools.partial):
        return inside([value.func, value.args, value.keywords])
    if inspect.ismethod(value):
        return inside([value.__func__, value.__self__])
    if isinstance(value, property):
        return inside(value.fget)
    if hasattr(value, "__wrapped__") and not isinstance(value, FunctionType):
        return inside(value.__wrapped__)
    if isinstance(value, FunctionType) and (value.__closure__ or not _is_library(value)):
        return inside([value.__code__, value.__defaults__, value.__kwdefaults__, _used(value)])
    if isinstance(value, type) and not _is_library(value):
        own = {name: each for name, each in vars(value).items() if not name.startswith("_") or inspect.isfunction(each)}
        return inside([own, value.__bases__])
    if isinstance(value, FunctionType | type | ModuleType):
        return getattr(value, "__module__", ""), getattr(value, "__qualname__", value.__name__)
    if hasattr(value, "__dict__") and not _is_library(type(value)):
        return inside([type(value), vars(value)])
    try:
        return pickling.dumps(value)
    except (TypeError, AttributeError):  # such as a file or a lock, which no formula is made of
        return type(value).__qualname__
