"""What is not on the body: shields, magic, natural armor and the wearer's details, carried over where they can be."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from armorlab.analysis.conversion.fitting import CHEST, on_sale, weight
from armorlab.core import body, kit_text
from armorlab.core.kit import Kit
from armorlab.core.kit_text import SHIELD, Worn
from armorlab.core.ruleset import Ruleset


def shields(kit: Kit) -> list[Worn]:
    """The kit's shields, be they pieces or an option of the wearer."""
    held = [each for each in kit.intact if each.piece in kit.rules.shields]
    as_option = f"{kit.given.get(SHIELD)} {SHIELD}"
    return [*held, Worn(as_option)] if as_option in kit.rules.shields else held


def armor(kit: Kit) -> list[Worn]:
    """The kit's other pieces."""
    return [each for each in kit.intact if each.piece not in kit.rules.shields]


def pluses(rules: Ruleset, worn: Iterable[Worn]) -> float:
    """The mean magic of the magical pieces, where an AD&D +1 is 1."""
    magic = [each.magic for each in worn if each.magic]
    return sum(magic) / len(magic) / rules.constant("magic_per_plus") if magic else 0


def _enchanted(rules: Ruleset, piece: str, plus: float) -> Worn:
    """A piece with as near that much magic as it can bear."""
    most = int(rules.max_magic[rules.positions[piece]]) if piece in rules.positions else 0
    return Worn(piece, min(math.floor(plus * rules.constant("magic_per_plus") + 0.5), most) if most else 0)


def stands_for(new: frozenset[int], old: frozenset[int]) -> bool:
    """Whether a piece over the cells `new` takes the place of one over `old`. A torso piece goes by the chest."""
    if not new or not old:
        return True  # nothing says where one of them is, so it may be anywhere
    return CHEST in old if CHEST in new else 2 * weight(new & old) >= weight(new)


def with_magic(kit: Kit, to: Ruleset, pieces: Iterable[str]) -> list[Worn]:
    """The target's pieces, each with the best magic of those that it stands for. Magic stays where it was."""
    magical = [each for each in armor(kit) if each.magic]
    found = []
    for piece in pieces:
        there = [each for each in magical if stands_for(to.covers[piece], kit.rules.covers[each.piece])]
        found.append(_enchanted(to, piece, max((pluses(kit.rules, [each]) for each in there), default=0)))
    return found


def shield_for(kit: Kit, to: Ruleset) -> kit_text.Item:
    """The target's shield that is nearest in size to the kit's, if both have one."""
    sizes = {name: size for name, size in to.shields.items() if name not in to.positions or on_sale(to, name)}
    for held in shields(kit) if sizes else ():
        nearest = min(sizes, key=lambda name: abs(sizes[name] - kit.rules.shields[held.piece]))
        return kit_text.read(to, str(_enchanted(to, nearest, pluses(kit.rules, [held]))))
    return kit_text.Item()


def natural_points(kit: Kit) -> int:
    """The wearer's natural armor, as points better than bare skin."""
    natural = kit.rules.system.natural
    if natural is None or natural.option not in kit.given:
        return 0
    return int((kit.given[natural.option] - natural.bare(kit.rules)) * natural.better)


def without_natural(kit: Kit) -> Kit:
    """The kit on a wearer who has no natural armor."""
    natural = kit.rules.system.natural
    if natural is None or kit.given.keys().isdisjoint(natural.options):
        return kit
    return Kit(kit.rules, kit.worn, {name: value for name, value in kit.given.items() if name not in natural.options})


def natural_points_counted(kit: Kit) -> int:
    """The points of natural armor that count under the kit's armor. In AD&D, only the better of the two does."""
    system = kit.rules.system
    if system.natural is None or system.natural.adds:
        return natural_points(kit)
    gain = kit.values[system.headline] - without_natural(kit).values[system.headline]
    return min(int(gain * system.stat(system.headline).better), natural_points(kit))


def natural_armor(to: Ruleset, points: int) -> dict[str, int]:
    """The option that gives a wearer this many points of natural armor, if the system has one."""
    natural = to.system.natural
    if natural is None or points <= 0:
        return {}
    field = to.options[natural.option]
    return {field.name: int(min(max(natural.bare(to) + points * natural.better, field.low), field.high))}


def options_for(kit: Kit, to: Ruleset) -> dict[str, Any]:
    """The kit's options that the target has too; a number out of the target's range takes the nearest within it."""
    found = {}
    for name, value in kit.given.items():
        theirs, ours = to.options.get(name), kit.rules.options[name]
        if theirs and theirs.kind == ours.kind and (theirs.kind != "choice" or value in theirs.choices):
            is_number = theirs.kind in ("whole", "amount")
            found[name] = type(value)(min(max(value, theirs.low), theirs.high)) if is_number else value
    return found


def baring(to: Ruleset, armored: frozenset[int]) -> Mapping[str, bool]:
    """The target's switches, such as `bareheaded`, that uncover only what the source leaves unarmored."""
    switches = (field for field in to.options.values() if field.uncovers and field.kind == "flag")
    return {field.name: True for field in switches if not armored & body.cells(field.uncovers)}
