"""Stats for a whole DataFrame of kits."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from armorlab.core import batches, kit_rows
from armorlab.core.errors import ArmorError, refuse_all
from armorlab.core.headings import Columns
from armorlab.core.kit_text import Item
from armorlab.core.names import listed, quote
from armorlab.core.system import Columns as Results

if TYPE_CHECKING:
    from armorlab.core.ruleset import Ruleset

MOST_ROWS = 10_000_000
CHUNK = 8192  # rows whose arrays fit the processor's cache


def _frame(kits: object) -> pd.DataFrame:
    if isinstance(kits, pd.DataFrame):
        return kits
    if isinstance(kits, str) or not isinstance(kits, Iterable):
        raise ArmorError(
            "evaluate takes a DataFrame or a list of kit texts. For one kit, use rules.wear(text).stats()."
        )
    if isinstance(kits, Mapping):
        return pd.DataFrame({"pieces": pd.Series(kits, dtype=object).astype("str")}).rename_axis("name")
    return pd.DataFrame({"pieces": pd.Series(kits if isinstance(kits, pd.Series) else list(kits)).astype("str")})


def _positions(rules: Ruleset, frame: pd.DataFrame, columns: Columns | None) -> dict[str, int]:
    """Where `pieces` and each option that the frame gives are."""
    heads, titles = kit_rows.header(rules, columns), [str(title) for title in frame.columns]
    at = heads.positions(titles, "The frame")
    if "pieces" not in at:
        raise ArmorError(f"The frame needs a 'pieces' column of kit text; it has {listed(map(quote, titles))}.")
    at = kit_rows.without_older_columns(rules, at, lambda i: frame.iloc[:, i])
    slips = kit_rows.misspellings(rules, heads, titles, at, lambda i: frame.iloc[:, i])
    refuse_all([f"The frame's {slip}" for slip in slips])
    return at


def _with_stats(frame: pd.DataFrame, stats: Results) -> pd.DataFrame:
    """Add the stats without overwriting a column of the user's own, such as a character's `weight`.

    A frame that has every stat is an earlier result, and is brought up to date.
    """
    earlier_result = all(name in frame for name in stats)
    updated: Results = {}
    added: Results = {}
    for name, values in stats.items():
        own = f"kit_{name}" in frame if earlier_result else name in frame
        heading = f"kit_{name}" if own else name
        (updated if heading in frame else added)[heading] = values
    joined = pd.concat([frame.assign(**updated), pd.DataFrame(added, frame.index, copy=False)], axis=1)
    joined.columns.name = frame.columns.name
    return joined


def evaluate(rules: Ruleset, kits: object, columns: Columns | None) -> pd.DataFrame:
    """The frame with its stats; see `Ruleset.evaluate`."""
    frame = _frame(kits)
    if len(frame) > MOST_ROWS:
        raise ArmorError(f"The frame has {len(frame):,} rows; the limit is {MOST_ROWS:,}. Evaluate it in parts.")
    at = _positions(rules, frame, columns)
    given = {name: frame.iloc[:, i] for name, i in at.items()}
    seen: dict[str, Item] = {}
    parts, messages = [], []
    for start in range(0, max(len(frame), 1), CHUNK):
        cells = {name: column.iloc[start : start + CHUNK] for name, column in given.items()}
        problems: batches.Problems = []
        written = batches.of_text(rules, cells.pop("pieces").astype("str").fillna(""), seen, problems)
        batch = kit_rows.with_options(rules, written, cells, problems, column_wins=True)
        for row, name, message in sorted(problems):
            messages.append(f"Row {frame.index[start + row]}, column {quote(frame.columns[at[name]])}: {message}")
        if not messages:
            results = rules.compute(batch)
            parts.append([results[name] for name in rules.stat_names])
    refuse_all(messages)
    return _with_stats(
        frame, {name: np.concatenate(each) for name, *each in zip(rules.stat_names, *parts, strict=True)}
    )
