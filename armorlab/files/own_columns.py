"""The values in a user's own columns, which armorlab carries and never interprets."""

import re
from contextlib import suppress
from typing import Any

import pandas as pd

from armorlab.core.errors import ArmorError
from armorlab.core.fields import is_blank
from armorlab.core.numerals import LocalText, number
from armorlab.files.edits import Padded

# No leading zero or plus sign, and no more digits than a float keeps: 007, +45 and long serial numbers stay text.
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})([.,]\d{1,20}(e[-+]\d+)?)?|-?\de[-+]\d\d+")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([.,\s])\d{3}(\1\d{3}){0,3}(?!\1)[.,]\d+")
_PADDED = re.compile(r"-?\d+\.\d+0")


def parsed(cell: str) -> Any:
    """The number, or true or false, that text plainly is; otherwise None."""
    text = cell.strip().lower()
    if text in ("true", "false"):
        return text == "true"
    if _GROUPED.fullmatch(text) or (_NUMBER.fullmatch(text) and ("," not in text or isinstance(cell, LocalText))):
        with suppress(ArmorError):
            return int(text) if text.lstrip("-").isdigit() else number(cell)
    return None


def _as_typed(value: Any, cell: str) -> Any:
    if not _PADDED.fullmatch(cell.strip()):
        return value
    padded = Padded(value)
    padded.text = cell.strip()
    return padded


def column(cells: list[Any]) -> Any:
    """A column for a DataFrame. Text becomes numbers, or true and false, only where all of it plainly is."""
    filled = {i: cell for i, cell in enumerate(cells) if not is_blank(cell)}
    found = {i: parsed(cell) if isinstance(cell, str) else None for i, cell in filled.items()}
    if set(map(type, found.values())) in ({int}, {float}, {int, float}, {bool}):
        filled = {i: _as_typed(value, cells[i]) for i, value in found.items()}
    values: list[Any] = [
        str(cell).strip() if isinstance(cell := filled.get(i), str) else cell for i in range(len(cells))
    ]
    kinds = set(map(type, filled.values()))
    if Padded in kinds:
        return pd.Series(values, dtype=object)
    return pd.array(values, "Int64") if kinds == {int} and len(filled) < len(cells) else values
