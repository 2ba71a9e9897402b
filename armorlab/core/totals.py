"""Stats that add up over the pieces, as whole numbers that a solver can use."""

import math
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from armorlab.core.fields import DECIMALS, Array
from armorlab.core.query import Limit, Query, numbers

SAFE = 2**50  # the solver reports its bounds as floats, which are exact below this
Span = tuple[int, int]


class Sum(NamedTuple):
    """A stat as a sum over the copies worn: `(each @ worn + offset) * unit`.

    `unknown` marks the copies for which the tables give no amount, and so leave a kit's total unknown too.
    """

    each: Array
    unknown: Array
    unit: Fraction
    offset: Fraction

    def span(self, limits: Iterable[Limit]) -> Span:
        """What limits on the stat allow `each @ worn` to be."""
        low, high = -SAFE, SAFE
        for limit in limits:
            units = _fraction(limit.value) / self.unit - self.offset
            if limit.kind != "at most":
                low = max(low, math.ceil(units))
            if limit.kind != "at least":
                high = min(high, math.floor(units))
        return low, high

    def ranking(self, sign: int = 1) -> Array:
        """Amounts whose sum is least for the least total (`sign` 1) or the greatest (-1). An unknown one comes last."""
        return sign * self.each + self.unknown * (np.abs(self.each).sum() + 1)


def _fraction(amount: float) -> Fraction:
    return Fraction(round(amount * 10**DECIMALS), 10**DECIMALS)


def counted(each: Array, bare: int = 0) -> Sum:
    """The sum of whole numbers, on top of what a `bare` wearer has."""
    return Sum(each, np.zeros(len(each), dtype=bool), Fraction(1), Fraction(bare))


def measured(amounts: Array, bare: float = 0) -> Sum:
    """The sum of amounts, in the largest unit that keeps them all whole."""
    unknown = ~np.isfinite(amounts)
    whole = np.rint(np.where(unknown, 0, amounts) * 10**DECIMALS).astype(np.int64)
    divisor = int(np.gcd.reduce(whole)) or 1
    unit = Fraction(divisor, 10**DECIMALS)
    return Sum(whole // divisor, unknown, unit, _fraction(bare) / unit)


def of_stats(query: Query, stats: Iterable[str]) -> dict[str, Sum]:
    """Each of these totals, read off the system's own results for a bare wearer and for each copy worn alone."""
    columns = query.compute(query.batch(np.arange(-1, len(query.positions))[:, None]))
    found = {}
    for stat in stats:
        if stat == "price" and stat in query.costs:
            found[stat] = measured(query.prices)  # what there is to pay, which is less if some pieces are owned
        else:
            values = numbers(columns[stat])
            found[stat] = measured(values[1:] - values[0], values[0])
    return found


def values(query: Query, total: Sum, most: int) -> list[int] | None:
    """Every value that `each @ worn` can take, whatever the limits; or None if there are more than `most`."""
    amounts, found = np.append(total.each, 0), np.zeros(1, dtype=np.int64)
    for slot in query.slots:
        found = np.unique(np.add.outer(found, np.unique(amounts[slot])))
        if len(found) > most:
            return None
    return found.tolist()
