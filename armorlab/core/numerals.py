"""The one parser of numbers, for cells, kit text, keywords and boxes in panels."""

import math
import re
import unicodedata
from numbers import Real

import numpy as np

from armorlab.core.errors import ArmorError
from armorlab.core.names import quote

UNITS = {
    "lb": ("lb", "lbs", "pound", "pounds"),
    "pence": ("pence", "penny", "pennies", "d", "p"),
    "gp": ("gp", "g.p", "gold"),
    "kg": ("kg", "kgs", "kilos", "kilograms"),
}
"""The ways to write each unit."""
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"))
_PLAIN = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d{1,3})?")
_GROUPED = re.compile(r"([-+]?[1-9]\d{0,2}([.,\s'\u2019])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_FRACTION = re.compile(r"([-+]?) ?(?:(\d{1,9}) +)?(\d{1,9}) ?[/\u2044] ?([1-9]\d{0,8})")
_ONE_SIGN_FRACTION = re.compile("[\u00bc-\u00be\u2150-\u215e]")


class LocalText(str):
    """Text from a place where numbers may have decimal commas, so that a dot may mark thousands."""


def plain_dashes(text: str) -> str:
    """Text with a hyphen for each long dash or minus sign."""
    return text.translate(_DASHES)


def is_dash(value: object) -> bool:
    """Whether a cell holds only a dash, as printed tables write for nothing."""
    return isinstance(value, str) and set(plain_dashes(value.strip())) == {"-"}


def number(value: object, unit: str = "") -> float:
    """The number in a cell, or NaN if it holds none. A separator that could mean two things is refused.

    >>> number("0,8"), number("1.234,5"), number("2.5 lbs", "lb"), number("1\u00bd")
    (0.8, 1234.5, 2.5, 1.5)
    """
    if isinstance(value, np.floating):
        return float(str(value))  # by way of text, so that a float32's 0.8 stays 0.8
    if not isinstance(value, str):
        usable = isinstance(value, Real) and not isinstance(value, bool) and abs(value) < 1e300  # type: ignore[operator]
        return float(value) if usable else math.nan  # type: ignore[arg-type]
    text = _without_unit(plain_dashes(value.strip().lower()), unit)
    if grouped := _GROUPED.fullmatch(text):
        if not _PLAIN.fullmatch(text):
            return float(grouped[1].replace(grouped[2], "") + "." + (grouped[3] or "0"))
        if "," in text or isinstance(value, LocalText):
            raise ArmorError(f"{quote(value)} could be thousands or a decimal. Write {_both_readings(text)}.")
    if _PLAIN.fullmatch(text):
        return float(text.replace(",", "."))
    return _fraction(text)


def _without_unit(text: str, unit: str) -> str:
    for spelling in UNITS.get(unit, (unit.lower(),)) if unit else ():
        if not spelling.isalnum() and text.startswith(spelling):  # a sign such as $ comes first
            return text.removeprefix(spelling).strip()
        if text.rstrip(".").endswith(spelling):
            return text.rstrip(".").removesuffix(spelling).strip()
    return text


def _both_readings(text: str) -> str:
    """`1,200` as `1200 or 1.2`. A decimal of three places gets a fourth, or it would be as unclear as before."""
    decimal = text.replace(",", ".")
    decimal = decimal.rstrip("0").rstrip(".") if decimal.endswith("0") else decimal + "0"
    return f"{re.sub('[.,]', '', text)} or {decimal}"


def _fraction(text: str) -> float:
    spelt_out = _ONE_SIGN_FRACTION.sub(lambda sign: " " + unicodedata.normalize("NFKC", sign[0]), text)
    found = _FRACTION.fullmatch(spelt_out.strip())
    if not found:
        return math.nan
    sign, whole, over, under = found.groups()
    size = int(whole or 0) + int(over) / int(under)
    return -size if sign == "-" else size
