"""What some loot would do for a kit."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from armorlab.analysis.search import foes
from armorlab.analysis.search.foes import Against, Attacker
from armorlab.core import batches, body, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, Array, show
from armorlab.core.kit import Kit, as_kit
from armorlab.core.kit_text import SHIELD, Worn
from armorlab.core.query import numbers
from armorlab.core.system import Columns, Stat


class Swap(NamedTuple):
    """Some loot, what comes off for it, and the kit then."""

    piece: str
    replaces: str
    kit: Kit


def _loot(kit: Kit, pieces: Kit | str | Iterable[str] | None) -> list[Worn | str]:
    """The pieces on offer, and the text of a shield that is an option."""
    rules = kit.rules
    if pieces is None:
        pieces = [name for name in rules.positions if name not in kit.pieces]
    offered = kit_text.read_all(rules, [str(pieces) if isinstance(pieces, Kit) else pieces])
    return [*offered.worn, *(f"{value} {SHIELD}" for name, value in offered.options if name == SHIELD and value)]


def _slot(kit: Kit, loot: Worn | str) -> int | str:
    return int(kit.rules.slot_of[kit.rules.positions[loot.piece]]) if isinstance(loot, Worn) else SHIELD


def _swap(kit: Kit, loot: Sequence[Worn | str]) -> Swap:
    slots = {_slot(kit, each) for each in loot}
    off = [each.piece for each in kit.worn if _slot(kit, each) in slots]
    off += [f"{kit.options[SHIELD]} {SHIELD}"] if SHIELD in slots and kit.options[SHIELD] else []
    return Swap("; ".join(map(str, loot)), "; ".join(off), kit.changed(off, loot))


def finds(kit: Kit, text: str) -> list[str]:
    """Each piece in some loot that the kit lacks, as kit text. One that the rules forbid it is refused."""
    worn = _loot(kit, kit)
    return [_swap(kit, [each]).piece for each in _loot(kit, text) if each not in worn]


def put_on(kit: Kit, text: str) -> Kit:
    """The kit with some loot in place of what is in its slots."""
    return _swap(kit, _loot(kit, text)).kit


def _attacker(kit: Kit, against: Against | None) -> Attacker | None:
    """The attacker that was stated, or else the usual one where the headline does not itself measure protection."""
    system = kit.rules.system
    if against is not None:
        return foes.read(kit, foes.split(kit.rules, against)[0])
    with suppress(ArmorError):  # house rules may have removed the usual weapon
        return foes.read(kit, {}) if system.stat(system.headline).proxy else None
    return None


def _results(kits: Sequence[Kit], foe: Attacker | None) -> Columns:
    rules = kits[0].rules
    batch = batches.of_kits(rules, [each.worn for each in kits], [each.given for each in kits])
    columns = rules.compute(batch)
    return {name: columns[name] for name in rules.stat_names} | dict(foe.results(batch, columns) if foe else {})


def _change(values: Array) -> Array:
    """By how much each value after the first differs from it; whole numbers stay whole."""
    if values.dtype.kind == "i":
        return values[1:] - values[0]
    with np.errstate(invalid="ignore"):  # a wearer who never falls, before and after
        return (numbers(values[1:]) - numbers(values[:1])).round(DECIMALS)


def _words(stat: Stat, before: Any, after: Any) -> str:
    if stat.unit in (foes.CHANCE, "share"):
        return f"{stat.label} {before:.0%} to {after:.0%}"
    if isinstance(before, float):
        before, after = round(before, 2), round(after, 2)
    return f"{stat.title} {show(before)} to {show(after)}"


def _verdicts(kits: Sequence[Kit], columns: Columns, foe: Attacker | None) -> dict[str, list[str]]:
    """For each kit after the first, in words: what is `better`, what is `worse`, and what `also` changes."""
    system = kits[0].rules.system
    words: dict[str, list[list[str]]] = {name: [[] for _ in kits[1:]] for name in ("better", "worse", "also")}
    odds = [stat for stat in foe.stats if stat.name in (foe.protection, "mean_damage")] if foe else []
    for stat in [*odds[::-1], *(each for each in system.stats if each.better and each.on_card)]:
        values = columns[stat.name]
        gains = stat.better * _change(values) * (stat.name != "price")
        for row in np.flatnonzero(np.nan_to_num(gains)):
            verdict = "also" if stat.proxy else "better" if gains[row] > 0 else "worse"
            words[verdict][row].append(_words(stat, values[0], values[row + 1]))
    before, *afters = (body.covered(kit.layers) for kit in kits)
    for better, worse, after in zip(words["better"], words["worse"], afters, strict=True):
        better += [f"Covers {body.describe(after - before)}"] if after - before else []
        worse += [f"Bares {body.describe(before - after)}"] if before - after else []
    return {name: ["; ".join(each) for each in rows] for name, rows in words.items()}


def _together(kit: Kit, loot: list[Worn | str], alone: list[Swap], foe: Attacker | None) -> Iterator[Swap]:
    """All the loot at once. Of several pieces for one slot, the one that alone protects and covers best goes on."""
    system, columns = kit.rules.system, _results([swap.kit for swap in alone], foe)
    stat = foes.stat(foe.protection) if foe else system.stat(system.headline)
    best: dict[int | str, int] = {}
    covered = np.array([-len(body.covered(swap.kit.layers)) for swap in alone])
    for row in np.lexsort((covered, -stat.better * numbers(columns[stat.name]))).tolist():
        best.setdefault(_slot(kit, loot[row]), row)
    if len(best) > 1:
        with suppress(ArmorError):  # the rules may forbid them together
            yield _swap(kit, [loot[row] for row in sorted(best.values())])


def swaps(kit: Kit, pieces: Kit | str | Iterable[str] | None = None, *, against: Against | None = None) -> pd.DataFrame:
    """What each piece would change if it were added, or swapped for the one in its slot; and what all of them would.

    Parameters
    ----------
    kit
        The kit as it is now.
    pieces
        The loot as kit text, with any magic or wear, or as a kit. Unless given, it is all that the kit lacks.
    against
        The attacker to judge protection by, as for `optimize`. For piecemeal it is a broadsword at OB 60 unless given.

    Returns
    -------
    DataFrame
        A row for each `piece`, with what it `replaces`. Where you name pieces for several slots, a last row has them
        `together`. `better`, `worse` and `also` give the verdict in words, and each number has its new value and a
        `_change` column.
    """
    kit = as_kit(kit).settled().using(**foes.split(kit.rules, against)[1])
    foe, loot, rows = _attacker(kit, against), _loot(kit, pieces), []
    for each in loot:
        try:
            rows.append(_swap(kit, [each]))
        except ArmorError:
            if pieces is not None:
                raise
    singles = len(rows)
    if pieces is not None and singles > 1:
        rows += list(_together(kit, loot, rows, foe))
    kits = [kit, *(row.kit for row in rows)]
    columns = _results(kits, foe)
    frame: dict[str, Any] = {"piece": [row.piece for row in rows], "replaces": [row.replaces for row in rows]}
    frame |= _verdicts(kits, columns, foe) | {"together": np.arange(len(rows)) >= singles}
    for name, values in columns.items():
        frame[name] = values[1:]
        if values.dtype.kind in "if":
            frame[f"{name}_change"] = _change(values)
    return pd.DataFrame(frame | {"pieces": [str(row.kit) for row in rows]})
