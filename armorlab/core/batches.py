"""Turning kits, sweeps and columns of kit text into a `Batch`, and checking that each kit is legal."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from armorlab.core import kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array
from armorlab.core.kit_text import Item, Worn
from armorlab.core.system import Batch, Columns

if TYPE_CHECKING:
    from armorlab.core.ruleset import Ruleset

Problems = list[tuple[Any, str, str]]
"""Each is a row's position, the column at fault and a message."""


def _entries(rules: Ruleset, groups: Sequence[Sequence[Worn]]) -> tuple[Array, Array]:
    """How many pieces each group has, and rows of their positions, magic and wear."""
    flat = [(rules.positions[w.piece], w.magic, w.wear + w.lost) for group in groups for w in group]
    return np.array([len(group) for group in groups], dtype=np.int64), np.array(flat, dtype=np.int64).reshape(-1, 3).T


def _options(rules: Ruleset, each: Sequence[Mapping[str, Any]]) -> Columns:
    return {name: f.array(given.get(name, f.default) for given in each) for name, f in rules.options.items()}


def of_kits(rules: Ruleset, worn: Sequence[Sequence[Worn]], options: Sequence[Mapping[str, Any]]) -> Batch:
    """A row for each list of pieces."""
    counts, (piece, magic, wear) = _entries(rules, worn)
    return Batch(len(worn), np.repeat(np.arange(len(worn)), counts), piece, magic, wear, _options(rules, options))


def of_choices(rules: Ruleset, choices: Array, extra: Iterable[Worn], options: Mapping[str, Any]) -> Batch:
    """A row for each row of piece positions, where -1 is none. A piece takes its state from `extra`."""
    row, slot = np.nonzero(choices >= 0)
    state = np.zeros((2, len(rules.positions)), dtype=np.int64)
    for worn in extra:
        state[:, rules.positions[worn.piece]] = worn.magic, worn.wear + worn.lost
    piece = choices[row, slot].astype(np.int64)
    columns = {name: np.repeat(one, len(choices)) for name, one in _options(rules, [options]).items()}
    return Batch(len(choices), row, piece, state[0, piece], state[1, piece], columns)


def distinct(rules: Ruleset, batch: Batch) -> tuple[list[tuple[tuple[Worn, ...], dict[str, Any]]], Array]:
    """The different kits of a batch, as pieces and options; and for each row, which of them it is."""
    names, worn = list(rules.positions), [list[Worn]() for _ in range(batch.size)]
    order = np.argsort(batch.piece, kind="stable")
    for row, piece, magic, wear in zip(
        *(c[order].tolist() for c in (batch.row, batch.piece, batch.magic, batch.wear)), strict=True
    ):
        worn[row].append(Worn(names[piece], magic, wear))
    options = [field.values(batch.options[name]) for name, field in rules.options.items()]
    seen: dict[tuple[Any, ...], int] = {}
    which = [seen.setdefault(kit, len(seen)) for kit in zip(map(tuple, worn), *options, strict=True)]
    kits = [(pieces, dict(zip(rules.options, values, strict=True))) for pieces, *values in seen]
    return kits, np.array(which, dtype=np.int64)


def repeated(one: Batch, grid: Columns) -> Batch:
    """One kit on as many rows as the option columns in `grid` have."""
    size = max(map(len, grid.values()), default=1)
    piece, magic, wear = (np.tile(column, size) for column in (one.piece, one.magic, one.wear))
    options = {name: np.repeat(value, size) for name, value in one.options.items()}
    return Batch(size, np.repeat(np.arange(size), len(one.piece)), piece, magic, wear, options | grid)


def product(axes: Mapping[str, Array]) -> Columns:
    """Every combination of the axes, the first outermost."""
    shape = [len(axis) for axis in axes.values()]
    return {
        name: np.tile(np.repeat(axis, math.prod(shape[i + 1 :])), math.prod(shape[:i]))
        for i, (name, axis) in enumerate(axes.items())
    }


def _tokens(texts: pd.Series[str] | list[str]) -> tuple[Array, Array, list[str]]:
    """Split a column of kit text: for each part its row and its place in the list of distinct parts."""
    import pyarrow as pa
    import pyarrow.compute as pc

    column = pa.array(texts, pa.large_string())
    column = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    first, *others = list(kit_text.SEPARATORS)
    raw = pc.binary_join(pa.LargeListArray.from_arrays([0, len(column)], column), pa.scalar("", column.type))[0].as_py()
    for other in others:
        column = pc.replace_substring(column, other, first) if other in raw else column
    lists = pc.split_pattern(column, first)
    parts = lists.flatten().dictionary_encode()
    rows = np.repeat(np.arange(len(texts)), np.diff(lists.offsets.to_numpy()))
    return rows, parts.indices.to_numpy().astype(np.int64), parts.dictionary.to_pylist()


def of_text(rules: Ruleset, texts: pd.Series[str] | list[str], seen: dict[str, Item], problems: Problems) -> Batch:
    """A row for each kit text. Each distinct part is read once, and kept in `seen` for the next call."""
    rows, codes, parts = _tokens(texts)
    items, errors = [], {}
    for code, part in enumerate(parts):
        try:
            items.append(seen[part] if part in seen else seen.setdefault(part, kit_text.read(rules, part)))
        except ArmorError as error:
            items.append(Item())
            errors[code] = str(error)
    if errors:
        bad = np.isin(codes, list(errors))
        problems += [(row, "pieces", errors[code]) for row, code in zip(rows[bad], codes[bad], strict=True)]
    counts, entries = _entries(rules, [each.worn for each in items])
    row, entry = rows, codes
    if (counts != 1).any():
        each = counts[codes]
        row = np.repeat(rows, each)
        entry = np.repeat((counts.cumsum() - counts)[codes] - (each.cumsum() - each), each) + np.arange(len(row))
    piece, magic, wear = (column[entry] if column.any() else np.zeros(len(row), np.int64) for column in entries)
    options = {name: np.repeat(one, len(texts)) for name, one in _options(rules, [{}]).items()}
    given = [dict(each.options) for each in items]
    for name in {name for each in given for name in each}:
        at = np.array([name in each for each in given])[codes]
        field = rules.options[name]
        values = field.array(each.get(name, field.default) for each in given)[codes[at]]
        options[name][rows[at]] = values
        twice = rows[at][(options[name][rows[at]] != values) & pd.notna(values)]
        problems += [(row, "pieces", f"{name} is given twice. Keep one.") for row in twice]
    return Batch(len(texts), row, piece, magic, wear, options)


def illegal(rules: Ruleset, batch: Batch) -> Problems:
    """Why each kit that cannot be worn cannot."""
    problems: Problems = []
    keys = batch.row * len(rules.slots) + rules.slot_of[batch.piece]
    ordered = np.sort(keys.astype(np.int32 if batch.size * len(rules.slots) < 2**31 else np.int64))
    if (ordered[1:] == ordered[:-1]).any():
        order = np.argsort(keys, kind="stable")
        names = list(rules.positions)
        for i in np.flatnonzero(ordered[1:] == ordered[:-1]):
            first, second = (names[batch.piece[entry]] for entry in order[i : i + 2])
            problems.append((batch.row[order[i]], "pieces", _clash(rules, first, second)))
    for refused, message in rules.system.refusals(rules, batch) if rules.system.refusals else ():
        problems += [(row, "pieces", message) for row in np.flatnonzero(refused)]
    return problems


def _clash(rules: Ruleset, first: str, second: str) -> str:
    if first == second:
        return f"{first!r} is worn twice. Name it once."
    setting = rules.system.slot_setting
    labels = {field.name: field.label for field in rules.system.settings}
    remedy = f", or change the setting {labels[setting[0]]} to {setting[1]!r}" if setting else ""
    return f"{first!r} and {second!r} both take the {rules.rows('pieces')[first]['slot']} slot. Wear one{remedy}."


def legal(rules: Ruleset, batch: Batch) -> Batch:
    """The batch, or the first reason why a kit in it cannot be worn."""
    for _, _, message in illegal(rules, batch):
        raise ArmorError(message)
    return batch
