"""How much a result rests on guesses: each inferred number moved in turn, down and up."""

import math
from collections.abc import Iterable, Iterator
from numbers import Real
from typing import Any

import pandas as pd

from armorlab.analysis.design import what_if
from armorlab.analysis.design.cells import Cell
from armorlab.analysis.design.what_if import Measure, Records
from armorlab.core import tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, Field, several, show
from armorlab.core.names import Names, listed, quote
from armorlab.core.numerals import number
from armorlab.core.ruleset import Ruleset, as_rules

USUAL_SHARE = 0.1
COLUMNS = ["cell", "rule", "value", "down", "up", "result", "result_down", "result_up", "swing"]
_ORIGIN = Field("origin", "choice", choices=tables.ORIGINS)


def _numbers(rules: Ruleset, origins: list[str]) -> Iterator[Cell]:
    """Each number in a row of these origins."""
    for table in (table for table in rules.system.tables if not table.derive):
        fields = [field for field in table.fields[1:] if field.kind in ("whole", "amount")]
        for key, row in rules.rows(table.name).items():
            # A house rule makes its whole row `house`, but the cells that it left alone are as sure as they were.
            book = rules.book.rows(table.name).get(key, {})
            for field in (field for field in fields if row[field.name] is not None):
                if (book if book.get(field.name) == row[field.name] else row)["origin"] in origins:
                    yield Cell(table, key, field)


def _read_step(step: object) -> tuple[float, float]:
    """A step as an amount and a share, of which one at most is not 0."""
    if step is None:
        return 0, 0
    is_share = isinstance(step, str) and step.strip().endswith("%")
    size = number(str(step).strip().removesuffix("%"))
    if not 0 < size < math.inf:
        raise ArmorError(f"step must be a number above 0, or a share like '20%', not {quote(step)}.")
    return (0, size / 100) if is_share else (size, 0)


def _moved(field: Field, value: float, amount: float, share: float) -> tuple[float, float]:
    """A value after a step down and a step up, within what its column holds."""
    if field.kind == "whole":
        size: float = max(math.floor(amount + share * abs(value) + 0.5), 1)
    else:
        size = amount or (share or USUAL_SHARE) * abs(value)
    down, up = max(value - size, field.low), min(value + size, field.high)
    return field.read(round(down, DECIMALS)), field.read(round(up, DECIMALS))


def _step_words(moved: Iterable[Cell], amount: float, share: float) -> str:
    if amount or share:
        return show(amount) if amount else f"{show(share * 100)}%"
    has_amounts = any(cell.field.kind == "amount" for cell in moved)
    return f"1, or by {USUAL_SHARE:.0%} if it can have a fraction" if has_amounts else "1"


def _result_name(found: Records, asked: str | None) -> str:
    """Which of a measure's results to follow."""
    if len(found) > 1:
        raise ArmorError(f"The measure gives {len(found):,} rows. Have it give one, or one number such as their mean.")
    names = [name for name, value in found[0].items() if isinstance(value, Real) and not math.isnan(value)]
    if not names:
        raise ArmorError("The measure gives no number under the rules as they stand. Have it give one.")
    if asked is None and len(names) > 1:
        raise ArmorError(f"The measure gives several numbers. Choose one with result=: {listed(names, 'or')}.")
    return names[0] if asked is None else Names(names).find(asked, "result", "the measure")


def _figure(found: Records | Exception, name: str) -> tuple[float, str]:
    """The result, or why there is none."""
    if isinstance(found, Exception):
        return math.nan, what_if.reason(found)
    if len(found) > 1 or not isinstance(value := found[0].get(name), Real) or math.isnan(value):
        return math.nan, f"The measure gave no single {name}."
    return float(value), ""


def guesswork(
    rules: Ruleset,
    measure: Measure,
    result: str | None = None,
    step: float | str | None = None,
    origin: str | list[str] = "inferred",
) -> pd.DataFrame:
    """A row for each inferred number, moved `down` and `up` with the others held; the greatest `swing` comes first.

    Parameters
    ----------
    rules
        The rules as they stand.
    measure
        A function from a ruleset to a number, or to one row of results; as for `what_if`.
    result
        Which result to follow, if the measure gives several.
    step
        How far to move each number: an amount such as 2, or a share such as "20%". A whole number moves by at least
        1. Unless given, whole numbers move by 1, and those that can have fractions, such as weights, by 10%.
    origin
        Which numbers to move: any of "inferred", "supplied", "source" and "house".
    """
    rules, measure, sizes = as_rules(rules), what_if.checked_measure(measure), _read_step(step)
    origins = [_ORIGIN.read(each) for each in several(origin, "origin", len(tables.ORIGINS))]
    moves = {cell: _moved(cell.field, cell.value(rules), *sizes) for cell in _numbers(rules, origins)}
    if len(moves) > (most := what_if.MOST_COMBINATIONS // 2):
        raise ArmorError(f"That is {len(moves):,} numbers to move; the limit is {most:,}. Vary some with al.what_if.")
    (standing,) = what_if.outcomes(rules, measure, [{}])
    if isinstance(standing, Exception):
        raise standing
    name = _result_name(standing, result)
    now, changes = float(standing[0][name]), [{cell: value} for cell, pair in moves.items() for value in pair]
    figures = [_figure(found, name) for found in what_if.outcomes(rules, measure, changes)]
    records: list[list[Any]] = []
    for (cell, pair), down, up in zip(moves.items(), figures[::2], figures[1::2], strict=True):
        reached = [now, *(figure for figure, why in (down, up) if not why)]
        swing = round(max(reached) - min(reached), 12) if reached[1:] else math.nan
        refused = " ".join(f"At {show(at)}: {why}" for at, (_, why) in zip(pair, (down, up), strict=True) if why)
        place = [cell.path, cell.title(rules), cell.value(rules), *pair]
        records.append([*place, now, down[0], up[0], swing, refused or None])
    rows = pd.DataFrame(records, columns=[*COLUMNS, what_if.REFUSED])
    rows = rows.sort_values("swing", ascending=False, kind="stable", ignore_index=True)
    rows = rows if rows[what_if.REFUSED].notna().any() else rows[COLUMNS]
    rows.attrs["guesswork"] = {
        "name": name,
        "result": now,
        "title": what_if.titles(rules).get(name),
        "step": _step_words(moves, *sizes),
        "origin": listed(origins, "or"),
    }
    return rows
