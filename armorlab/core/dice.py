"""Dice notation, and the exact chances of a roll."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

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
def _die(tidied: str) -> icepool.Die:
    import icepool

    dice, constant = _terms(tidied)
    return sum((count @ icepool.d(sides) for count, sides in dice), icepool.Die([constant]))


def die(roll: str | int | icepool.Die) -> icepool.Die:
    """The `icepool.Die` for notation such as `2d6+1`.

    Parameters
    ----------
    roll
        Notation, a plain number, or a Die, which is given back as it is.

    Examples
    --------
    >>> float(die("2d6+1").mean())
    8.0
    """
    import icepool

    return roll if isinstance(roll, icepool.Die) else _die(tidy(roll))


def notation(rolled: icepool.Die) -> str | None:
    """How to write a die, if it is a sum of plain dice and a modifier.

    >>> notation(die("d8 + 1 + d4 + d4"))
    '2d4+1d8+1'
    """
    if rolled.is_empty() or not all(isinstance(outcome, Integral) for outcome in rolled.outcomes()):
        return None
    return _notation(tuple(map(int, rolled.outcomes())), tuple(rolled.quantities()))


@lru_cache(maxsize=4096)
def _notation(outcomes: tuple[int, ...], ways: tuple[int, ...]) -> str | None:
    low, high = outcomes[0], outcomes[-1]
    if low == high:
        return str(low)
    if len(outcomes) != high - low + 1 or not ways[0] or any(each % ways[0] for each in ways):
        return None
    sides = _sides([each // ways[0] for each in ways])
    if not sides or max(high, sum(sides)) > MOST_DAMAGE:
        return None
    return tidy("+".join(f"{count}d{each}" for each, count in Counter(sides).items()) + f"{low - len(sides):+}")


def _sides(ways: list[int]) -> list[int] | None:
    """The dice whose sum has these ways to roll each total, smallest first.

    As a polynomial, a die of s sides is (1 - x^s) / (1 - x), and a sum of dice is their product. With every (1 - x)
    multiplied out, the lowest power that is left is the smallest die.
    """
    count = ways[1]  # any one die may show a 2
    if count > MOST_DICE:
        return None
    terms, sides = [*ways, *[0] * count], list[int]()
    for _ in range(count):
        terms = [term - before for term, before in zip(terms, [0, *terms], strict=False)]
    for power in range(2, len(terms)):
        while terms[power] < 0 and len(sides) < count:
            sides.append(power)
            for i in range(power, len(terms)):  # divide by (1 - x^power)
                terms[i] += terms[i - power]
    is_whole = len(sides) == count and sum(sides) == len(terms) - 1 and not any(terms[1:])
    return sides if is_whole else None


def label(rolled: icepool.Die) -> str:
    """A die in a few characters."""
    return notation(rolled) or _range_and_mean(rolled)


def _range_and_mean(rolled: icepool.Die) -> str:
    return f"{rolled.min_outcome()} to {rolled.max_outcome()}, mean {float(rolled.mean()):.4g}"


class Roll(NamedTuple):
    """A damage roll: its label, the chance of 0, 1, 2 and so on, and the notation or Die that it was `given` as."""

    label: str
    chances: Array
    given: Any

    def die(self) -> icepool.Die:
        """The roll as a Die of its own, with its `dice` and its `modifier` apart too, as a critical hit needs."""
        import icepool

        whole = icepool.Die(dict(die(self.given).items()))
        written = self.given if isinstance(self.given, str) else notation(whole)
        whole.modifier = _terms(written)[1] if written else 0
        whole.dice = whole - whole.modifier
        return whole


def read(roll: Any) -> Roll:
    """Notation or an `icepool.Die` as a damage roll. Less than 0 counts as 0."""
    import icepool

    if isinstance(roll, icepool.Die):
        if roll.is_empty() or not all(isinstance(outcome, Integral) for outcome in roll.outcomes()):
            raise ArmorError("A die for damage must roll whole numbers.")
        if roll.max_outcome() > MOST_DAMAGE:
            raise ArmorError(f"A die that rolls {roll.max_outcome():,} is past the limit of {MOST_DAMAGE:,}.")
        return _roll(_range_and_mean(roll), roll)
    return _written_roll(roll if isinstance(roll, str) else tidy(roll))


@lru_cache(maxsize=256)
def _written_roll(notation: str) -> Roll:
    return _roll(tidy(notation), tidy(notation))


def _roll(name: str, roll: Any) -> Roll:
    rolled = die(roll)
    shares = [ways / rolled.denominator() for ways in rolled.quantities()]
    return Roll(name, np.bincount([max(outcome, 0) for outcome in rolled.outcomes()], shares), roll)


def d20_at_least(needed: Array) -> Array:
    """The chance that a d20 rolls `needed` or more."""
    return np.minimum(np.maximum(21 - needed, 0), 20) / 20


def reduced(chances: Array, by: Array) -> Array:
    """For each number in `by`, the chances of a roll less that number, stopping at 0."""
    width = len(chances)
    left = np.clip(np.arange(width) - by[:, None], 0, width - 1) + width * np.arange(len(by))[:, None]
    return np.bincount(left.ravel(), np.tile(chances, len(by)), len(by) * width).reshape(len(by), width)
