"""Dice notation, and the exact chances of a roll."""

from __future__ import annotations

import re
from functools import lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array
from armorlab.core.names import quote
from armorlab.core.numerals import number, plain_dashes

if TYPE_CHECKING:
    import icepool

MOST_DICE = 100
MOST_DAMAGE = 1000
_TERM = r"(\d{0,9})d(\d{1,9})|(\d{1,9})"
Terms = tuple[tuple[tuple[int, int], ...], int]


def _terms(notation: object) -> Terms:
    """Signed (count, sides) pairs, and the constant."""
    if (flat := number(notation)).is_integer():
        notation = int(flat)
    text = plain_dashes(str(notation).strip().lower())
    text = re.sub(r"\s*([-+d])\s*", r"\1", text).replace("+-", "-")
    if len(text) > 200 or not re.fullmatch(rf"[-+]?(?:{_TERM})(?:[-+](?:{_TERM}))*", text):
        raise ArmorError(f"Cannot read the dice {quote(notation)}. Write a count, 'd' and the sides, like '2d6+1'.")
    if re.fullmatch(r"\d+-\d+", text):
        raise ArmorError(f"{quote(notation)} looks like a range, which does not say the dice. Write 2-8 as '2d4'.")
    dice, constant = [], 0
    for sign, count, sides, plain in re.findall(rf"([-+]?)(?:{_TERM})", text):
        if plain:
            constant += int(sign + plain)
        elif int(sides) and int(count or 1):
            dice.append((int(sign + (count or "1")), int(sides)))
        else:
            raise ArmorError(f"The dice {quote(notation)} need at least one die with at least one side, like '1d6'.")
    spread = sum(abs(count) * sides for count, sides in dice)
    if sum(abs(count) for count, _ in dice) > MOST_DICE or max(spread, spread + constant) > MOST_DAMAGE:
        raise ArmorError(
            f"The dice {quote(notation)} are past the limit of {MOST_DICE} dice and a roll of {MOST_DAMAGE:,}."
        )
    return tuple(dice), constant


def tidy(notation: object) -> str:
    """Notation in its standard spelling.

    >>> {tidy(text) for text in ["1d4-1", "d4 - 1", "1D4+-1"]}
    {'1d4-1'}
    """
    dice, constant = _terms(notation)
    text = "".join(f"{count:+}d{sides}" for count, sides in dice) + (f"{constant:+}" if constant or not dice else "")
    return text.removeprefix("+")


@lru_cache(maxsize=256)
def _die(notation: str) -> icepool.Die:
    import icepool

    dice, constant = _terms(notation)
    return sum((count @ icepool.d(sides) for count, sides in dice), icepool.Die([constant]))


def read(roll: Any) -> tuple[str, Array]:
    """A label for notation or an `icepool.Die`, and the chance of 0, 1, 2 and so on. Less than 0 counts as 0."""
    import icepool

    if isinstance(roll, icepool.Die):
        if roll.is_empty() or not all(isinstance(outcome, Integral) for outcome in roll.outcomes()):
            raise ArmorError("A die for damage must roll whole numbers.")
        if roll.max_outcome() > MOST_DAMAGE:
            raise ArmorError(f"A die that rolls {roll.max_outcome():,} is past the limit of {MOST_DAMAGE:,}.")
        label, die = f"{roll.min_outcome()} to {roll.max_outcome()}, mean {float(roll.mean()):.4g}", roll
    else:
        label = tidy(roll)
        die = _die(label)
    total = die.denominator()
    return label, np.bincount([max(o, 0) for o in die.outcomes()], [ways / total for ways in die.quantities()])


def d20_at_least(needed: Array) -> Array:
    """The chance that a d20 rolls `needed` or more."""
    return np.clip(21 - needed, 0, 20) / 20


def reduced(chances: Array, by: Array) -> Array:
    """For each number in `by`, the chances of a roll less that number, stopping at 0."""
    width = len(chances)
    left = np.clip(np.arange(width) - by[:, None], 0, width - 1) + width * np.arange(len(by))[:, None]
    return np.bincount(left.ravel(), np.tile(chances, len(by)), len(by) * width).reshape(len(by), width)
