"""Stats for a whole DataFrame of kits."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from armorlab import batches, tables
from armorlab.errors import ArmorError, refuse_all
from armorlab.fields import Field, is_blank
from armorlab.kit_text import Item
from armorlab.names import Names, listed, quote

if TYPE_CHECKING:
    from armorlab.ruleset import Ruleset

MOST_ROWS = 10_000_000
CHUNK = 8192  # rows whose arrays fit the processor's cache


def misspelt_option(rules: Ruleset, heading: str, values: Iterable[Any], present: Sequence[str]) -> str | None:
    """The option that a column both looks like and holds values for."""
    near = tables.misspelt(heading, [name for name in rules.options if name not in present])
    try:
        read = [rules.options[near].read(value) for value in values if not is_blank(value)] if near else []
    except ArmorError:
        return None
    return near if read else None


def _columns(rules: Ruleset, frame: pd.DataFrame) -> dict[str, Any]:
    """The frame's own heading for `pieces` and for each option that it gives."""
    names, found = Names(["pieces", *rules.options]), dict[str, Any]()
    mine = frame.attrs.get("own", ())  # set by read_roster
    for heading in (heading for heading in frame.columns if heading not in mine):
        if (name := names.get(heading)) in found:
            raise ArmorError(f"The frame has two columns for {name!r}. Keep one.")
        if name:
            found[name] = heading
    if "pieces" not in found:
        raise ArmorError(f"The frame needs a 'pieces' column of kit text; it has {listed(map(quote, frame.columns))}.")
    for i, heading in enumerate(frame.columns):
        own = heading not in (*found.values(), *rules.stat_names, *mine)
        if own and (near := misspelt_option(rules, str(heading), frame.iloc[:, i], list(found))):
            raise ArmorError(f"No option {quote(heading)} in {rules.name}. Did you mean {near!r}? Rename the column.")
    return found


def _series(kits: Iterable[Any]) -> pd.Series[Any]:
    return pd.Series(kits if isinstance(kits, Mapping | pd.Series) else list(kits)).astype("str")


def evaluate(rules: Ruleset, given: pd.DataFrame | Iterable[str]) -> pd.DataFrame:
    """The frame with its stats; see `Ruleset.evaluate`."""
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ArmorError(
            "evaluate takes a DataFrame or a list of kit texts. For one kit, use rules.wear(text).stats()."
        )
    frame = given if isinstance(given, pd.DataFrame) else pd.DataFrame({"pieces": _series(given)})
    if len(frame) > MOST_ROWS:
        raise ArmorError(f"The frame has {len(frame):,} rows; the limit is {MOST_ROWS:,}. Evaluate it in parts.")
    found = _columns(rules, frame)
    texts = frame[found.pop("pieces")]
    fields: list[tuple[Field, pd.Series[Any]]] = [(rules.options[name], frame[at]) for name, at in found.items()]
    seen: dict[str, Item] = {}
    parts, messages = [], []
    for start in range(0, max(len(frame), 1), CHUNK):
        rows = slice(start, start + CHUNK)
        problems: batches.Problems = []
        batch = batches.of_text(rules, texts.iloc[rows], seen, problems)
        batch = batches.with_columns(batch, [(field, column.iloc[rows]) for field, column in fields], problems)
        for row, column, message in sorted(problems + batches.illegal(rules, batch)):
            messages.append(f"Row {frame.index[start + row]}, column {column!r}: {message}")
        if not messages:
            columns = rules.compute(batch)
            parts.append([columns[name] for name in rules.stat_names])
    refuse_all(messages)
    stats = {name: np.concatenate(each) for name, *each in zip(rules.stat_names, *parts, strict=True)}
    return frame.assign(**stats)
