"""What one more piece would do for a kit."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from armorlab.core import batches, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, Array, show
from armorlab.core.kit import Kit, as_kit
from armorlab.core.query import numbers
from armorlab.core.system import Columns


def _change(kit: Kit, columns: Columns, stat: str) -> Array:
    """By how much each row differs from the kit; whole numbers stay whole."""
    before, after = np.array([kit.values[stat]]), columns[stat]
    if before.dtype.kind == after.dtype.kind == "i":
        return after - before
    return (numbers(after) - numbers(before.astype(object))).round(DECIMALS)


def _verdicts(kit: Kit, columns: Columns, rows: int, sign: int) -> list[str]:
    """For each row, in words, the stats on a card that it makes better (`sign` 1) or worse (-1) than the kit's."""
    words: list[list[str]] = [[] for _ in range(rows)]
    for stat in kit.rules.system.stats:
        if stat.better and stat.on_card and stat.name != "price":
            for row in np.flatnonzero(sign * stat.better * _change(kit, columns, stat.name) > 0):
                words[row].append(f"{stat.title} {show(kit.values[stat.name])} to {show(columns[stat.name][row])}")
    return ["; ".join(each) for each in words]


def swaps(kit: Kit, pieces: str | Iterable[str] | None = None) -> pd.DataFrame:
    """What each single piece would change if it were added, or swapped for the one in its slot.

    Parameters
    ----------
    kit
        The kit as it is now.
    pieces
        The candidates as kit text, with any magic or wear. Unless given, they are all that the kit lacks.

    Returns
    -------
    DataFrame
        A row for each `piece`, with what it `replaces`. `better` and `worse` give the verdict in words, and each
        number has its new value and a `_change` column.
    """
    kit = as_kit(kit).settled()
    rules, rows = kit.rules, []
    offered = [name for name in rules.positions if name not in kit.pieces] if pieces is None else pieces
    for new in kit_text.read_all(rules, [offered]).worn:
        slot = rules.slot_of[rules.positions[new.piece]]
        old = [name for name in kit.pieces if rules.slot_of[rules.positions[name]] == slot]
        try:
            rows.append((str(new), "; ".join(old), kit.changed(old, new)))
        except ArmorError:
            if pieces is not None:
                raise
    after = [row[2] for row in rows]
    batch = batches.of_kits(rules, [each.worn for each in after], [each.given for each in after])
    columns = rules.compute(batch)
    frame: dict[str, Any] = {"piece": [row[0] for row in rows], "replaces": [row[1] for row in rows]}
    for verdict, sign in (("better", 1), ("worse", -1)):
        frame[verdict] = _verdicts(kit, columns, batch.size, sign)
    for name in rules.stat_names:
        frame[name] = columns[name]
        if columns[name].dtype.kind in "if":
            frame[f"{name}_change"] = _change(kit, columns, name)
    return pd.DataFrame(frame | {"pieces": [str(each) for each in after]})
