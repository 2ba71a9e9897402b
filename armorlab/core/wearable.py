"""Whether people would wear a kit: a system's own needs and, in any system with sides, that left matches right."""

from collections.abc import Iterator

import numpy as np

from armorlab.core import batches, body
from armorlab.core.fields import Array
from armorlab.core.kit import Kit, as_kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.system import Batch, Columns, Need

SIDES = "left matches right"
_OTHER = {"left": "right", "right": "left"}
_MIRROR = [body.CELLS.index(cell._replace(side=_OTHER.get(cell.side, cell.side))) for cell in body.CELLS]
Build = frozenset[tuple[str, frozenset[int]]]


@per_ruleset
def pairs(rules: Ruleset) -> list[Need]:
    """For each piece that has a mirror image, that both are worn or neither. One with none, like a shield, is free."""
    alike: dict[Build, list[int]] = {}
    for piece, position in rules.positions.items():
        alike.setdefault(frozenset((layer.material, layer.cells) for layer in rules.layers[piece]), []).append(position)
    found, names = [], list(rules.positions)
    for build, these in alike.items():
        those = alike.get(frozenset((material, frozenset(_MIRROR[i] for i in cells)) for material, cells in build))
        if those and these < those and len(set(rules.slot_of[these + those])) > 1:
            counted = np.zeros(len(names), dtype=np.int64)
            counted[these], counted[those] = 1, -1
            found.append(Need(SIDES, f"{names[these[0]]} and {names[those[0]]}", counted, 0, 0))
    return found


@per_ruleset
def needs(rules: Ruleset) -> list[Need]:
    """All that a wearable kit must meet."""
    return [*(rules.system.wearable(rules) if rules.system.wearable else ()), *pairs(rules)]


def broken(need: Need, batch: Batch, columns: Columns) -> Array:
    """Which kits fail a need. No armor at all fails none."""
    applies = batch.total(np.ones_like(need.counted) if need.calling is None else need.calling) > 0
    if need.case:
        applies &= columns[need.case[0]] == need.case[1]
    count = batch.total(need.counted)
    return applies & ((count < need.least) | (count > need.most))


def _reasons(kit: Kit) -> Iterator[str]:
    rules = kit.rules
    batch = batches.of_kits(rules, [kit.worn], [kit.given])
    columns = rules.compute(batch)

    def worn(mask: Array) -> list[str]:
        return [piece for piece in kit.pieces if mask[rules.positions[piece]]]

    for need in (need for need in needs(rules) if broken(need, batch, columns)[0]):
        if need.rule == SIDES:
            yield f"Left must match right: wear both {need.words}, or neither."
            continue
        counted, subject = worn(need.counted), f"A kit of {need.case[1]} {need.case[0]}" if need.case else "A kit"
        subject += "" if need.calling is None else f" with {listed(worn(need.calling))}"
        verb, count = ("needs", need.least) if len(counted) < need.least else ("may have at most", need.most)
        amount = f"{verb} {count:g} piece{'' if count == 1 else 's'}" if count else "may have no piece"
        has = listed(counted) if counted else "none"
        yield f"{subject} {amount} {need.words}".rstrip() + f"; this has {has} (the rule {need.rule!r})."


def why_not_wearable(kit: Kit) -> list[str]:
    """Why a search with `wearable=True` would not give this kit: a sentence for each rule that it breaks, if any.

    Parameters
    ----------
    kit
        The kit to judge.
    """
    return list(_reasons(as_kit(kit).settled()))
