"""Places on the body at which to dress, and the pieces that fit at each."""

import numpy as np

from armorlab.core import batches, body, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.query import numbers
from armorlab.core.ruleset import Ruleset, per_ruleset

SHIELD_PLACES = ("forearms", "hands")
ELSEWHERE = "elsewhere"
OF_CELL = tuple(f"{c.side} {c.location}" if c.side in ("front", "back") else c.location for c in body.CELLS)
"""Each cell's place. Limbs are dressed in pairs, but a breastplate is no backplate."""


def cells(place: str) -> frozenset[int]:
    """The cells of the body at a place."""
    return frozenset(cell for cell, name in enumerate(OF_CELL) if name == place)


@per_ruleset
def fitting(rules: Ruleset) -> dict[str, tuple[str, ...]]:
    """For each place, the pieces and shields that go there. Those that the rules put nowhere are `ELSEWHERE`."""
    found: dict[str, list[str]] = {place: [] for place in OF_CELL}
    for piece in dict.fromkeys([*rules.positions, *rules.shields]):
        covered = {OF_CELL[cell] for cell in rules.covers.get(piece, ())}
        for place in covered or (SHIELD_PLACES if piece in rules.shields else [ELSEWHERE]):
            found.setdefault(place, []).append(piece)
    return {place: tuple(pieces) for place, pieces in found.items()}


def worn(kit: Kit) -> dict[str, str]:
    """The name of each thing worn, with its kit text. A shield that is an option counts too."""
    shield = f"{kit.options.get(kit_text.SHIELD)} {kit_text.SHIELD}"
    held = {shield: shield} if shield in kit.rules.shields else {}
    return {each.piece: str(each) for each in kit.intact} | held


def replaced(kit: Kit, piece: str) -> list[str]:
    """What must come off for a piece to go on."""
    rules = kit.rules

    def slot(name: str) -> int | None:
        return rules.slot_of[rules.positions[name]] if name in rules.positions else None

    return [name for name in worn(kit) if slot(name) == slot(piece)]


def put_on(kit: Kit, piece: str) -> Kit:
    """The kit with a piece in place of whatever has its slot, and of any bareness that forbids it, as of the head."""
    rules, old = kit.rules, replaced(kit, piece)
    try:
        return kit.changed(old, piece)
    except ArmorError:
        covered = rules.covers.get(piece, frozenset())
        baring = (option for option in rules.options.values() if body.cells(option.uncovers) & covered)
        return kit.using(**{option.name: option.default for option in baring}).changed(old, piece)


def best_first(kit: Kit, place: str) -> list[str]:
    """What fits at a place and is not worn, by what it does to the headline and then by price.

    All are judged in one batch, as if undamaged: that is enough to order thousands of pieces quickly.
    """
    rules, on = kit.rules, worn(kit)
    names = [name for name in fitting(rules)[place] if name not in on]
    pieces = [name for name in names if name in rules.positions]
    if not pieces:
        return names
    new = np.array([rules.positions[name] for name in pieces])[:, None]
    old = np.array([rules.positions[each.piece] for each in kit.intact], dtype=np.int64)
    choices = np.hstack([np.where(rules.slot_of[old] == rules.slot_of[new], -1, old), new])
    undamaged = [each._replace(wear=0, lost=0) for each in kit.intact]
    options = {name: value for name, value in kit.given.items() if name not in kit.wear}
    columns = rules.compute(batches.of_choices(rules, choices, undamaged, options))
    headline = rules.system.stat(rules.system.headline)
    merit = headline.better * numbers(columns[headline.name]) if headline.better else np.zeros(len(pieces))
    price = numbers(columns["price"]) if "price" in rules.stat_names else np.zeros(len(pieces))
    return [name for name in names if name not in rules.positions] + [pieces[i] for i in np.lexsort((price, -merit))]
