"""Typed values: a `Field` reads a table cell, an option or a setting, however it was typed."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Any, Literal

import numpy as np
import numpy.typing as npt
import pandas as pd

from armorlab.core.errors import ArmorError
from armorlab.core.names import Names, listed, quote, squash
from armorlab.core.numerals import is_dash, number

Array = npt.NDArray[Any]
DECIMALS = 6
ENDLESS = 1e12
"""A bound so far off that messages leave it out."""
_FLAGS = dict.fromkeys(["yes", "y", "true", "on", "x", "1", "1.0"], True)
_FLAGS |= dict.fromkeys(["no", "n", "false", "off", "0", "0.0"], False)


def is_blank(value: object) -> bool:
    """Whether a cell holds nothing."""
    if isinstance(value, str):
        return not value.strip()
    return value is None or value is pd.NA or value is pd.NaT or (isinstance(value, float) and math.isnan(value))


@dataclass(frozen=True)
class Field:
    """A named value and what it may hold.

    `refers` names a table whose keys are the choices, `tidy` checks and respells text, and `slider` is the range
    that a panel offers. As an option, a field may bare the locations `uncovers` whenever it is not at its default,
    and `is_armor` says that an unarmored wearer lacks it. `since` is the first format of stored files to have it.
    A row of a sheet that holds nothing but a `remark` is a note, and no part of the table.
    `words` pairs a choice with what players call it, where that is not its name.
    """

    name: str
    kind: Literal["whole", "amount", "text", "choice", "flag"]
    label: str = ""
    default: Any = None
    low: float = 0
    high: float = 1_000_000
    choices: tuple[Any, ...] = ()
    optional: bool = False
    unit: str = ""
    refers: str = ""
    tidy: Callable[[str], str] | None = None
    slider: tuple[int, int] | None = None
    uncovers: str = ""
    is_armor: bool = False
    since: int = 1
    remark: bool = False
    aliases: tuple[tuple[str, str], ...] = ()
    words: tuple[tuple[Any, str], ...] = ()

    def worded(self, value: Any) -> str:
        """A value as players say it."""
        return dict(self.words).get(value) or show(value)

    @cached_property
    def _choices(self) -> Names[Any]:
        return Names(self.choices, dict(self.aliases))

    def read(self, value: object) -> Any:
        """The value in its own type, or an error that says what it must be."""
        if self.optional and (is_blank(value) or is_dash(value)):
            return None
        if is_blank(value):
            raise ArmorError(f"{self.name} is missing. It must be {self.expected}.")
        if is_dash(value) and self.kind in ("whole", "amount", "flag") and self.low <= 0:
            value = 0
        if self.kind == "text":
            text = " ".join(str(value).split())
            return self.tidy(text) if self.tidy else text
        if self.kind == "choice":
            return self._choice(value)
        if self.kind == "flag":
            if str(value).strip().lower() in _FLAGS:
                return _FLAGS[str(value).strip().lower()]
        elif self.low <= (found := number(value, self.unit)) <= self.high:
            if self.kind == "amount":
                return round(found, DECIMALS) + 0.0
            if found.is_integer():
                return int(found)
        hint = " A spreadsheet may have turned what you typed into a date." if isinstance(value, date) else ""
        if self.kind == "amount" and isinstance(value, str) and re.match(r"\d*d\d", value):
            hint = " For dice, give their mean, such as 3.5 for a d6."
        raise ArmorError(f"{self.name} must be {self.expected}, not {quote(value)}.{hint}")

    def _choice(self, value: object) -> Any:
        if "on" in self.choices and isinstance(value, bool):
            value = "on" if value else "off"
        if isinstance(value, float) and value.is_integer():
            value = int(value)
        short = str(value).lower().removesuffix(f" {self.name}")  # a `normal shield` is the shield `normal`
        if self.optional and self._choices.get(value) is None and squash(short) in ("none", "no"):
            return None
        return self._choices.find(
            short if self._choices.get(value) is None and self._choices.get(short) else value, self.name
        )

    @property
    def expected(self) -> str:
        """What the field takes, in words."""
        span = f"number from {self.low:,.0f} to {self.high:,.0f}"
        if self.high >= ENDLESS:
            span = "number" if self.low <= -ENDLESS else f"number, {self.low:,.0f} or more"
        span += f" ({self.unit})" if self.unit else ""
        words = {"whole": f"a whole {span}", "amount": f"a {span}", "flag": "yes or no", "text": "some text"}
        return words.get(self.kind) or listed(map(quote, self.choices), "or")

    def array(self, values: Iterable[Any]) -> Array:
        """Values that `read` gave, as an array; a missing number is NaN."""
        if self.kind in ("text", "choice"):
            return np.array(list(values), dtype=object)
        whole = self.kind == "whole" and not self.optional
        return np.array(list(values), dtype=bool if self.kind == "flag" else np.int64 if whole else float)

    def values(self, array: Array) -> list[Any]:
        """The opposite of `array`. An optional number that is whole comes back as an int."""
        if array.dtype.kind != "f" or not self.optional:
            return array.tolist()
        return [None if math.isnan(each) else int(each) if each.is_integer() else each for each in array.tolist()]

    def read_each(self, values: object, most: int) -> list[Any]:
        """One value or several, as a list."""
        return [self.read(value) for value in several(values, self.name, most)]


def several(values: Any, name: str, most: int, least: int = 1) -> list[Any]:
    """A list from one value or an iterable of them, refusing too many before they are all made."""
    one = isinstance(values, str | bytes) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0
    found = [values] if one else list(islice(values, most + 1))
    if not least <= len(found) <= most:
        span = f"at least one value and at most {most:,}" if least else f"at most {most:,} values"
        raise ArmorError(f"Give {name} {span}.")
    return found


def read_keywords(fields: Mapping[str, Field], given: Mapping[str, object], what: str, where: str) -> dict[str, Any]:
    """Keywords under their proper names and in their own types."""
    names = [name if name in fields else Names(fields).find(name, what, where) for name in given]
    return {name: fields[name].read(value) for name, value in zip(names, given.values(), strict=True)}


def show(value: object) -> str:
    """A value as kit text, cards and messages write it."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if is_blank(value):
        return "-"
    return f"{value:.{DECIMALS}f}".rstrip("0").rstrip(".") if isinstance(value, float) else str(value)
