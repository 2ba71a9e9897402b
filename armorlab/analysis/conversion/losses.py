"""What a conversion changes: what a player would feel, what did not carry over, and the body place by place."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from armorlab.analysis.conversion import carry_over
from armorlab.analysis.conversion.fitting import CHEST
from armorlab.analysis.conversion.protection import Attacker
from armorlab.analysis.conversion.traits import CONSTANTS
from armorlab.core import body
from armorlab.core.errors import ArmorError
from armorlab.core.fields import show
from armorlab.core.kit import Kit
from armorlab.core.kit_text import SHIELD, Worn
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.system import Stat

NO_COUNTERPART = "no counterpart"


class Loss(NamedTuple):
    """One difference between a kit and its conversion."""

    what: str
    change: str
    before: str
    after: str

    def __str__(self) -> str:
        return f"{self.what}: {self.change} ({' to '.join(filter(None, [self.before, self.after]))})"


def _change_of_cover(old: list[str], new: list[str]) -> str:
    if not old:
        return "gained cover"
    if not new:
        return "lost cover"
    return "changed material" if old[0] != new[0] else "changed layers"


def on_the_body(source: Kit, result: Kit) -> Iterator[Loss]:
    """Each location that gained or lost cover, or changed its layers."""
    before, after = ([[layer.like for layer in stack] for stack in body.stacks(kit.layers)] for kit in (source, result))
    for cells in body.LOCATIONS.values():
        changes: dict[tuple[str, str, str], list[int]] = {}
        for cell in (cell for cell in sorted(cells) if before[cell] != after[cell]):
            old, new = (" over ".join(stack[cell]) or "bare" for stack in (before, after))
            changes.setdefault((_change_of_cover(before[cell], after[cell]), old, new), []).append(cell)
        for row, where in changes.items():
            yield Loss(body.describe(where), *row)


def _magic(label: str, source: Kit, before: list[Worn], result: Kit, after: list[Worn]) -> Iterator[Loss]:
    """Magic that is lost or changed, or that is no longer on some piece that had it."""
    old, new = ([each for each in worn if each.magic] for worn in (before, after))
    was, now = (listed(each._replace(wear=0, lost=0) for each in worn) if worn else "" for worn in (old, new))
    places = [result.rules.covers[each.piece] for each in new]
    moved = any(not any(carry_over.stands_for(place, source.rules.covers[x.piece]) for place in places) for x in old)
    outer = [next((layer.piece for layer in body.stacks(kit.layers)[CHEST]), "") for kit in (source, result)]
    moved |= outer[1] in {each.piece for each in new} and outer[0] not in {each.piece for each in old}
    if not math.isclose(carry_over.pluses(source.rules, old), carry_over.pluses(result.rules, new)):
        yield Loss(label, "changed" if new else NO_COUNTERPART, was, now)
    elif moved:
        yield Loss(label, "moved", was, now)


def _shields(source: Kit, result: Kit) -> Iterator[Loss]:
    for i, held in enumerate(carry_over.shields(source)):
        now = carry_over.shields(result)[i : i + 1]
        if not now:
            yield Loss("shield", NO_COUNTERPART, held.piece, "")
        elif source.rules.shields[held.piece] != result.rules.shields[now[0].piece]:
            yield Loss("shield", "changed size", held.piece, now[0].piece)
        yield from _magic("shield's magic", source, [held], result, now)


def _options(source: Kit, result: Kit) -> Iterator[Loss]:
    carried, natural = carry_over.options_for(source, result.rules), source.rules.system.natural
    covered = body.covered(result.layers)
    for name, value in source.given.items():
        bared = body.cells(source.rules.options[name].uncovers)
        if name == SHIELD and carry_over.shields(source):
            continue
        if natural and name == natural.option:
            was, now = carry_over.natural_points(source), carry_over.natural_points(result)
            if was != now:
                change = "changed" if now else NO_COUNTERPART
                yield Loss("natural armor", change, f"{was} points", f"{now} points" if now else "")
        elif bared & covered if bared else name not in carried:
            yield Loss(name, NO_COUNTERPART, show(value), "")
        elif not bared and result.options[name] != value:
            yield Loss(name, "changed", show(value), show(result.options[name]))


def left_behind(source: Kit, result: Kit) -> Iterator[Loss]:
    """Each thing besides cover and material that the result does not have as the source had it."""
    yield from _shields(source, result)
    yield from _magic("magic", source, carry_over.armor(source), result, carry_over.armor(result))
    for each in source.worn:
        if each not in source.intact:
            yield Loss(each.piece, "destroyed by wear", str(each), "")
        elif (each.wear or each.lost) and each not in result.worn:
            yield Loss("wear", NO_COUNTERPART, str(each), "")
    for each in (each for each in carry_over.armor(source) if each.piece not in result.pieces):
        if not source.rules.covers[each.piece]:
            yield Loss(each.piece, NO_COUNTERPART, "has no place on the neutral body", "")
        elif not any(layer.cells for layer in source.layers if layer.piece == each.piece):
            yield Loss(each.piece, NO_COUNTERPART, "is worn open", "")
    yield from _options(source, result)


@per_ruleset
def _scales(rules: Ruleset) -> dict[str, tuple[Stat, float, float]]:
    """For each way that armor hinders: its stat, the value with nothing on, and how far from that the worst kit is."""
    found, bare = {}, rules.wear().values
    for stat in (stat for stat in rules.system.stats if stat.felt):
        worst = max((abs(kit.values[stat.name] - bare[stat.name]) for kit in rules.kits().values()), default=0)
        found[stat.felt] = stat, bare[stat.name], worst or 1
    return found


def _hindrance(kit: Kit, way: str) -> tuple[float, str]:
    """How much a kit hinders in some way, from 0 for not at all to about 1 for its system's worst; and in words."""
    if way not in _scales(kit.rules):
        return 0, "no penalty"
    stat, bare, worst = _scales(kit.rules)[way]
    value = kit.values[stat.name]
    return max((bare - value) * stat.better, 0) / worst, f"{stat.title.lower()} {show(value)}"


def _weights(source: Kit, result: Kit) -> Iterator[Loss]:
    kits = (source, result)
    units = {kit.rules.system.stat("weight").unit if "weight" in kit.rules.stat_names else None for kit in kits}
    if len(units) == 1 and (unit := units.pop()) is not None:
        was, now = (kit.values["weight"] for kit in kits)
        if abs(now - was) > CONSTANTS["felt_weight"] * max(was, now):
            yield Loss("weight", "heavier" if now > was else "lighter", f"{was:g} {unit}", f"{now:g} {unit}")


def felt(source: Kit, result: Kit, attacker: Attacker | None) -> Iterator[Loss]:
    """What a player would notice: weight, movement, maneuver and the like, and the share of damage stopped."""
    yield from _weights(source, result)
    for way in _scales(source.rules) | _scales(result.rules):
        (was, before), (now, after) = _hindrance(source, way), _hindrance(result, way)
        if bool(was) != bool(now) or abs(now - was) > CONSTANTS["felt_penalty"]:
            yield Loss(way, "worse" if now > was else "better", before, after)
    with suppress(ArmorError):  # without an attack in both systems there is no share to compare
        foe = attacker or Attacker({}, source.rules, result.rules)
        was, now = (float(foe.stopped([kit])[0]) for kit in (source, result))
        if abs(now - was) >= CONSTANTS["felt_share"]:
            yield Loss("protection", "better" if now > was else "worse", f"stops {was:.0%}", f"stops {now:.0%}")
