"""What is not on the body: shields, magic and the wearer's details, carried over where the target has them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from armorlab.analysis.conversion.nearest import on_sale
from armorlab.core import body
from armorlab.core.fields import show
from armorlab.core.kit import Kit
from armorlab.core.kit_text import Worn
from armorlab.core.ruleset import Ruleset

NO_COUNTERPART = "no counterpart"


class Loss(NamedTuple):
    """One difference between a kit and its conversion."""

    what: str
    change: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.what}: {self.change} ({' to '.join(filter(None, [self.before, self.after]))})"


def shields(kit: Kit) -> list[Worn]:
    """The kit's shields."""
    return [each for each in kit.intact if kit.rules.shields.get(each.piece)]


def armor(kit: Kit) -> list[Worn]:
    """The kit's other pieces."""
    return [each for each in kit.intact if not kit.rules.shields.get(each.piece)]


def pluses(rules: Ruleset, worn: Iterable[Worn]) -> float:
    """The mean magic of the magical pieces, where an AD&D +1 is 1."""
    magic = [each.magic for each in worn if each.magic]
    return sum(magic) / len(magic) / rules.constant("magic_per_plus") if magic else 0


def enchanted(rules: Ruleset, pieces: Sequence[str], plus: float) -> list[Worn]:
    """Pieces with as near that much magic as each can bear."""
    most = [int(rules.max_magic[rules.positions[piece]]) for piece in pieces]
    magic = math.floor(plus * rules.constant("magic_per_plus") + 0.5) if any(most) else 0
    return [Worn(piece, min(magic, limit)) for piece, limit in zip(pieces, most, strict=True)]


def shield_for(kit: Kit, to: Ruleset) -> list[Worn]:
    """The target's shield that is nearest in size to the kit's, if both have one."""
    sizes = {piece: size for piece in to.positions if (size := to.shields.get(piece)) and on_sale(to, piece)}
    for held in shields(kit) if sizes else ():
        size = kit.rules.shields.get(held.piece) or 0
        return enchanted(to, [min(sizes, key=lambda piece: abs(sizes[piece] - size))], pluses(kit.rules, [held]))
    return []


def options_for(kit: Kit, to: Ruleset) -> dict[str, Any]:
    """The kit's options that the target has too; a number out of the target's range takes the nearest within it."""
    found = {}
    for name, value in kit.given.items():
        theirs, ours = to.options.get(name), kit.rules.options[name]
        if theirs and theirs.kind == ours.kind and (theirs.kind != "choice" or value in theirs.choices):
            found[name] = int(min(max(value, theirs.low), theirs.high)) if theirs.kind == "whole" else value
    return found


def _magic(label: str, kit: Kit, before: list[Worn], result: Kit, after: list[Worn]) -> Iterator[Loss]:
    had, has = pluses(kit.rules, before), pluses(result.rules, after)
    if not math.isclose(had, has):
        shown = [
            f"+{show(plus * k.rules.constant('magic_per_plus'))}" if plus else ""
            for k, plus in ((kit, had), (result, has))
        ]
        yield Loss(label, "changed" if has else NO_COUNTERPART, *shown)


def left_behind(kit: Kit, result: Kit) -> Iterator[Loss]:
    """Each thing besides cover and material that the result does not have as the kit had it."""
    for i, held in enumerate(shields(kit)):
        now = shields(result)[i : i + 1]
        if not now:
            yield Loss("shield", NO_COUNTERPART, held.piece, "")
        elif kit.rules.shields.get(held.piece) != result.rules.shields.get(now[0].piece):
            yield Loss("shield", "changed size", held.piece, now[0].piece)
        yield from _magic("shield's magic", kit, [held], result, now)
    yield from _magic("magic", kit, armor(kit), result, armor(result))
    for each in kit.worn:
        if each not in kit.intact:
            yield Loss(each.piece, "destroyed by wear", str(each), "")
        elif each.wear or each.lost:
            yield Loss("wear", NO_COUNTERPART, str(each), "")
    for each in armor(kit):
        if not kit.rules.covers[each.piece]:
            yield Loss(each.piece, NO_COUNTERPART, "has no place on the neutral body", "")
        elif not any(layer.cells for layer in kit.layers if layer.piece == each.piece):
            yield Loss(each.piece, NO_COUNTERPART, "is worn open", "")
    carried = options_for(kit, result.rules)
    over = {cell for layer in result.layers for cell in layer.cells}
    for name, value in kit.given.items():
        bared = body.cells(kit.rules.options[name].uncovers)
        if bared & over if bared else name not in carried:
            yield Loss(name, NO_COUNTERPART, show(value), "")
        elif not bared and result.options[name] != value:
            yield Loss(name, "changed", show(value), show(result.options[name]))
