"""Any rule as a variable: a result, worked out again under each combination of some values."""

import dis
import inspect
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from armorlab.analysis.design import cells
from armorlab.analysis.design.cells import Cell
from armorlab.core import progress
from armorlab.core.errors import ArmorError
from armorlab.core.fields import several, show
from armorlab.core.kit import Kit
from armorlab.core.names import numbered, quote
from armorlab.core.ruleset import Ruleset, as_rules

MOST_COMBINATIONS = 10_000
MOST_ROWS = 1_000_000
RESULT, REFUSED = "result", "refused"
ABOUT = "what_if"
"""The entry of a frame's `attrs` that tells charts what was varied, and what players call each column."""
Measure = Callable[[Ruleset], Any]
Records = list[dict[str, Any]]
_EXAMPLE = "lambda rules: rules.wear('...').stats()"


def checked_measure(measure: object) -> Measure:
    """The measure, unless it cannot be one, or would give the same old figure under every ruleset."""
    if not callable(measure):
        raise ArmorError(f"measure must be a function of the rules, like {_EXAMPLE}, not {quote(measure)}.")
    if not inspect.isfunction(measure) or not measure.__code__.co_argcount:
        return measure
    argument = measure.__code__.co_varnames[0]
    operands = [step.argval for step in dis.get_instructions(measure)]
    if any(argument in (each if isinstance(each, tuple) else [each]) for each in operands):
        return measure
    outer = inspect.getclosurevars(measure)
    for name, value in {**outer.globals, **outer.nonlocals}.items():
        held = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else [value]
        if any(isinstance(each, Kit | Ruleset) for each in held):
            raise ArmorError(
                f"measure never uses {argument!r}, and {name!r} keeps the rules that it was made under, so nothing "
                f"would vary. Wear each kit inside the measure, like {argument}.wear(str(kit))."
            )
    return measure


def _names(labels: Iterable[Any]) -> list[str]:
    return numbered([" ".join(map(str, each)).strip() if isinstance(each, tuple) else str(each) for each in labels])


def _records(result: object) -> Records:
    """What a measure gave, as rows."""
    if isinstance(result, pd.Series):
        if result.index.is_unique and not pd.api.types.is_numeric_dtype(result.index):
            return [dict(zip(_names(result.index.tolist()), result.tolist(), strict=True))] * bool(len(result))
        result = result.to_frame(RESULT if result.name is None else result.name)  # a column of some table
    if isinstance(result, pd.DataFrame):
        if any(result.index.names) or not pd.api.types.is_integer_dtype(result.index):
            result = result.reset_index(allow_duplicates=True)
        names = _names(result.columns.tolist())
        return [dict(zip(names, row, strict=True)) for row in result.to_numpy(dtype=object).tolist()]
    if isinstance(result, Mapping) and not hasattr(result, "outcomes"):  # a die is a mapping too
        return [dict(zip(_names(result), result.values(), strict=True))] * bool(result)
    if isinstance(result, np.ndarray | np.generic) and result.size == 1:
        result = result.item()
    if isinstance(result, Real | str):
        return [{RESULT: result if isinstance(result, int | str) else float(result)}]
    if result is None:
        return []
    raise ArmorError(
        f"measure gave a {type(result).__name__}. Have it give a number, a Series or a DataFrame, like {_EXAMPLE}."
    )


def outcomes(rules: Ruleset, measure: Measure, changes: list[dict[Cell, Any]]) -> Iterator[Records | Exception]:
    """For each set of changes, the rows that the measure gives, or what stopped it."""
    with progress.bar("Trying each change", len(changes)) as bar:
        for values in changes:
            progress.check()
            try:
                result = measure(cells.changed(rules, values) if values else rules)
            except progress.Superseded:
                raise
            except Exception as error:  # one bad point must not lose the run
                yield error.with_traceback(None) if values is not changes[0] else error
            else:
                yield _records(result) or ArmorError("The measure gave nothing.")
            bar.update()


def reason(error: Exception) -> str:
    """Why there is no result, on one line."""
    return " ".join((str(error) if isinstance(error, ArmorError) else f"{type(error).__name__}: {error}").split())


def _axes(rules: Ruleset, vary: object) -> tuple[dict[str, Cell], list[list[Any]]]:
    """Each thing to vary under the name that it was given, and its values."""
    if not isinstance(vary, Mapping) or not vary:
        raise ArmorError(f"Say what to vary as {{'table.row.column': values, 'setting': values}}, not {quote(vary)}.")
    found, axes = dict[str, Cell](), []
    for path, given in vary.items():
        cell, name = cells.find(rules, path), ".".join(map(show, path)) if isinstance(path, tuple) else path
        if name in found or cell in found.values():
            raise ArmorError(f"{quote(cell.path)} is varied twice. List all its values in one place.")
        found[name] = cell
        axes.append(several(given, quote(name), MOST_COMBINATIONS))
        if isinstance(given, set | frozenset):
            axes[-1].sort(key=lambda value: (0, value) if isinstance(value, Real) else (1, str(value)))
    if (count := math.prod(map(len, axes))) > MOST_COMBINATIONS:
        sizes = " by ".join(f"{len(axis):,}" for axis in axes)
        raise ArmorError(
            f"That makes {count:,} combinations ({sizes}); the limit is {MOST_COMBINATIONS:,}. Give fewer values."
        )
    for (name, cell), axis in zip(found.items(), axes, strict=True):
        try:
            axis[:] = map(cell.field.read, axis)
        except ArmorError as error:
            raise ArmorError(f"Cannot vary {quote(name)} so: {error}") from None
    return found, axes


def _apart(results: Iterable[str], taken: Iterable[str]) -> dict[str, str]:
    """A heading for each result, which is its own name unless that is taken."""
    headings, taken = {name: name for name in results}, set(taken)
    for name in [name for name in headings if name in taken]:
        heading = name
        while heading in taken or heading in headings.values():
            heading = f"{RESULT}_{heading}"
        headings[name] = heading
    return headings


def titles(rules: Ruleset) -> dict[str, str]:
    """What players call the results that a measure is likely to give."""
    odds = {"hit": "Chance to be hit", "stopped": "Share of damage stopped", "critical": "Chance of a critical"}
    return odds | {stat.name: stat.title for stat in rules.system.stats}


def what_if(rules: Ruleset, measure: Measure, vary: Mapping[Any, Any]) -> pd.DataFrame:
    """A row for each combination of some values of the rules, with a column for each thing varied and each result.

    Where the rules or the measure refuse a combination, its results are empty and a column `refused` says why.

    Parameters
    ----------
    rules
        The rules to start from.
    measure
        A function from a ruleset to a number, a Series or a DataFrame. A number is the column `result`, a Series
        gives a column for each entry, and a DataFrame gives all its rows for each combination.
    vary
        For each thing to vary, its values; up to 10,000 combinations. Name a cell as `table.row.column`, a constant
        as `constants.name`, and a setting by its bare name.

    Examples
    --------
    >>> import armorlab as al
    >>> def left(rules):
    ...     return rules.wear("mail hauberk").after_battle(40).stats().av
    >>> what_if(al.load("piecemeal"), left, {"constants.hits_per_wear": [5, 10]})
       constants.hits_per_wear  result
    0                        5      72
    1                       10      76
    """
    rules, measure = as_rules(rules), checked_measure(measure)
    varied, axes = _axes(rules, vary)
    combinations = list(itertools.product(*axes))
    changes = [dict(zip(varied.values(), values, strict=True)) for values in combinations]
    places: list[tuple[Any, ...]] = []
    records: Records = []
    errors: dict[int, Exception] = {}
    for values, found in zip(combinations, outcomes(rules, measure, changes), strict=True):
        if isinstance(found, Exception):
            errors[len(records)], found = found, [{}]
        elif max(len(found) * len(combinations), len(records)) > MOST_ROWS:
            raise ArmorError(
                f"The measure gives {len(found):,} rows, so {len(combinations):,} combinations would pass the limit of "
                f"{MOST_ROWS:,} rows. Have it give fewer, or give fewer values."
            )
        places += [values] * len(found)
        records += found
    if len(errors) == len(combinations):
        if isinstance(errors[0], ArmorError):
            raise ArmorError(f"No combination gives a result. For the first: {errors[0]}")
        raise errors[0]
    headings = _apart(dict.fromkeys(itertools.chain.from_iterable(records)), [*varied, REFUSED])
    columns = dict(zip(varied, map(list, zip(*places, strict=True)), strict=True))
    columns |= {heading: [row.get(name) for row in records] for name, heading in headings.items()}
    if errors:
        columns[REFUSED] = [reason(errors[i]) if i in errors else None for i in range(len(records))]
    rows = pd.DataFrame(columns)
    rows.attrs[ABOUT] = {
        "now": {name: cell.value(rules) for name, cell in varied.items()},
        "titles": titles(rules) | {name: cell.title(rules) for name, cell in varied.items()},
        "words": {name: cell.field.words for name, cell in varied.items()},
        "headline": rules.system.headline,
        "minor": [stat.name for stat in rules.system.stats if not stat.on_card],
    }
    return rows
