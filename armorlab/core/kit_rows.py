"""The one reader of rows of kit text with option columns beside it. Rosters and `evaluate` both use it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from armorlab.core import batches, headings
from armorlab.core.batches import Problems
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field, is_blank, show
from armorlab.core.headings import OWN, Header
from armorlab.core.names import Names, quote
from armorlab.core.numerals import is_dash
from armorlab.core.system import Batch

if TYPE_CHECKING:
    from armorlab.core.ruleset import Ruleset

PIECES = Field("pieces", "text")


def header(rules: Ruleset | None, columns: object, *first: Field) -> Header:
    """The headings wanted: any `first` ones, `pieces` and the options. `columns` is the user's own mapping."""
    fields = [*first, PIECES, *(rules.options.values() if rules else ())]
    if rules is None and isinstance(columns, Mapping):  # without rules, any name may be an option's
        fields += [Field(name, "text") for name in columns.values() if name not in (None, *(f.name for f in fields))]
    return Header(fields, headings.checked(columns, (field.name for field in fields), rules.name if rules else ""))


def says_nothing(cell: object) -> bool:
    """Whether an option's cell leaves the choice to the kit text, or else to the default."""
    return is_blank(cell) or is_dash(cell)


def mistaken_for(rules: Ruleset, heads: Header, heading: str, cells: Iterable[Any], read: Iterable[str]) -> str | None:
    """The option, other than those `read`, that a column both looks like and holds values for."""
    # Any number fits a later option, so stored rosters would stop opening if those were looked for too.
    likely = [name for name, field in rules.options.items() if field.since == 1 or field.choices]
    near = heads.resembled(heading, [name for name in likely if name not in read])
    if near is None or heading in rules.stat_names:
        return None
    try:
        values = [rules.options[near].read(cell) for cell in cells if not says_nothing(cell)]
    except ArmorError:
        return None
    return near if values else None


def without_older_columns(
    rules: Ruleset, at: Mapping[str, int], cells: Callable[[int], Iterable[Any]]
) -> dict[str, int]:
    """Our columns, less any that has the name of a later option and none of its values.

    A roster from before shields were an option may have its own column of them, such as `kite` or `yes`.
    """

    def is_older(field: Field, column: int) -> bool:
        said = {str(cell) for cell in cells(column) if not says_nothing(cell)} if field.since > 1 else ()
        return bool(said) and not any(_gives(field, cell) for cell in said)

    return {name: i for name, i in at.items() if name not in rules.options or not is_older(rules.options[name], i)}


def _gives(field: Field, cell: str) -> bool:
    """Whether a cell holds a value of the field, or a near miss for one."""
    try:
        return field.read(cell) is not None
    except ArmorError:
        return Names(field.choices).nearest(cell, 0.8) is not None


def misspellings(
    rules: Ruleset, heads: Header, titles: Sequence[str], at: Mapping[str, int], cells: Callable[[int], Iterable[Any]]
) -> list[str]:
    """A message for each column that is probably an option under a wrong heading."""
    return [
        f"column {quote(title)} is no option of {rules.name}. Did you mean {near!r}? Rename it so, or to keep it as "
        f"your own, rename it {quote(title + OWN)} or pass columns={{{title!r}: None}}."
        for i, title in enumerate(titles)
        if not heads.is_settled(title) and (near := mistaken_for(rules, heads, title, cells(i), at))
    ]


def _read_column(field: Field, column: pd.Series[Any] | Array, problems: Problems) -> tuple[Array, Array]:
    """A column's values, and which rows give one. Each distinct cell is read once."""
    # As objects, 1, 1.0 and True would count as one value.
    cells = np.fromiter(map(repr, column), dtype=object) if column.dtype == object else column
    codes = pd.factorize(cells, use_na_sentinel=False)[0]
    values, given = [], []
    for code, cell in enumerate(column.take(np.unique(codes, return_index=True)[1]).tolist()):
        try:
            values.append(field.default if says_nothing(cell) else field.read(cell))
            given.append(not says_nothing(cell))
        except ArmorError as error:
            values.append(field.default)
            given.append(False)
            message = f"{error} If the column is your own, end its heading with{OWN}."
            problems += [(row, field.name, message) for row in np.flatnonzero(codes == code)]
    return field.array(values)[codes], np.array(given, dtype=bool)[codes]


def differ(first: Array, second: Array) -> Array:
    """Where two columns of one option differ."""
    return (first != second) & ~(pd.isna(first) & pd.isna(second))


def with_options(
    rules: Ruleset, written: Batch, columns: Mapping[str, pd.Series[Any] | Array], problems: Problems, column_wins: bool
) -> Batch:
    """Kits as their text has them, with options from columns. Unless the `column_wins`, the two must agree."""
    options = dict(written.options)
    for name, column in columns.items():
        field, in_text = rules.options[name], written.options[name]
        values, given = _read_column(field, column, problems)
        options[name] = np.where(given, values, in_text)
        if not column_wins:
            clash = given & differ(in_text, field.array([field.default])) & differ(in_text, values)
            problems += [
                (row, name, f"the kit text says {name}={show(in_text[row])}. Keep one of the two.")
                for row in np.flatnonzero(clash)
            ]
    batch = replace(written, options=options)
    problems += batches.illegal(rules, batch)
    return batch
