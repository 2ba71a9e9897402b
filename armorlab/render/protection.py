"""Protection by location: a family of stats as shades and numbers on the body figure."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from armorlab.core import body
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.names import Names
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.system import Stat
from armorlab.render import figure
from armorlab.render.templating import plain

MATERIALS = "materials"
LIGHTEST, DARKEST = (255, 255, 255), (58, 154, 217)  # black numbers stay legible on the darkest
NO_VALUE = "#DDDDDD"
FONT_SIZE = 10
ROOM, ROOM_ON_TORSO = 38, 70
"""How much text fits on a limb and on the torso, as its font size times its length."""
MOST_EXAMPLES = 30
Scale = tuple[int, str]
"""Families that are ranked the same way and have the same unit share their shades."""
HIPS_RAISED = 7
"""The middle of the hips' outline is in the groin, so their number moves up to the belt."""


@per_ruleset
def families(rules: Ruleset) -> dict[str, dict[int, Stat]]:
    """For each family of stats, the stat that holds at each cell of the body."""
    found: dict[str, dict[int, Stat]] = {}
    for stat in rules.system.stats:
        if stat.family and stat.where:
            found.setdefault(stat.family, {}).update(dict.fromkeys(sorted(body.cells(stat.where)), stat))
    return found


def choose(rules: Ruleset, asked: str | None) -> str | None:
    """The family asked for, or else the first; None stands for the materials."""
    if asked is None:
        return next(iter(families(rules)), None)
    name = Names(dict.fromkeys([*families(rules), MATERIALS])).find(asked, "stat by location", rules.label)
    return name if name in families(rules) else None


def title(family: str) -> str:
    """A family's name as a heading."""
    return family[:1].upper() + family[1:].replace("_", " ")


def key(rules: Ruleset, family: str) -> str:
    """What a family's shades mean."""
    is_ranked = any(stat.better for stat in families(rules)[family].values())
    return "Darker is better" if is_ranked else "Darker is more"


def _merit(kit: Kit, stat: Stat) -> float:
    """A stat's value, turned so that more is better."""
    value = kit.values[stat.name]
    if not isinstance(value, int | float) or not math.isfinite(value):
        return math.nan
    return -value if stat.better < 0 else value


def _merits_by_scale(kit: Kit) -> dict[Scale, set[float]]:
    found: dict[Scale, set[float]] = {}
    for stats in families(kit.rules).values():
        for stat in stats.values():
            if not math.isnan(merit := _merit(kit, stat)):
                found.setdefault((stat.better, stat.unit), set()).add(merit)
    return found


@per_ruleset
def _usual_merits(rules: Ruleset) -> dict[Scale, set[float]]:
    """The values with no armor and in the example kits, so that a shade means the same from kit to kit."""
    found: dict[Scale, set[float]] = {}
    for text in ["", *list(rules.kits())[:MOST_EXAMPLES]]:
        with suppress(ArmorError):  # a fault in another kit must not hide this one
            for scale, merits in _merits_by_scale(rules.wear(text)).items():
                found.setdefault(scale, set()).update(merits)
    return found


def _shades(kit: Kit, family: str, beside: Sequence[Kit]) -> dict[Stat, str]:
    merits = {stat: _merit(kit, stat) for stat in families(kit.rules)[family].values()}
    first = next(iter(merits))
    scale = first.better, first.unit
    known = [*_merits_by_scale(kit).get(scale, ()), *_usual_merits(kit.rules).get(scale, ())]
    known += [merit for each in beside if each.rules == kit.rules for merit in _merits_by_scale(each).get(scale, ())]
    low, high = min(known, default=0), max(known, default=0)
    shades = dict.fromkeys(merits, NO_VALUE)
    for stat, merit in merits.items():
        if not math.isnan(merit):
            share = (merit - low) / (high - low) if high > low else 0
            red, green, blue = (round(a + (b - a) * share) for a, b in zip(LIGHTEST, DARKEST, strict=True))
            shades[stat] = f"#{red:02X}{green:02X}{blue:02X}"
    return shades


def _numbered(stats: dict[int, Stat]) -> set[int]:
    """The cells that bear a number: for each stat, those of its largest location."""
    cells_of: dict[Stat, list[int]] = {}
    for cell, stat in stats.items():
        cells_of.setdefault(stat, []).append(cell)
    found: set[int] = set()
    for cells in cells_of.values():
        found |= max((whole.intersection(cells) for whole in body.LOCATIONS.values()), key=body.share)
    return found


def _written(kit: Kit, stat: Stat) -> str:
    """A stat as the figure shows it. Dice that no notation fits show as their mean, as in `~4.5`."""
    number = plain(kit.values[stat.name])
    if not stat.dice:
        return number
    roll = kit.values[stat.dice]
    return f"~{number}" if " " in roll else re.sub(r"\b1d", "d", roll)


def by_place(kit: Kit) -> list[list[str]]:
    """The numbers of the figures as a table under its headings. Sides that are alike share a row."""
    found = families(kit.rules)
    by_stats: dict[tuple[Stat | None, ...], set[int]] = {}
    for cell in sorted({cell for stats in found.values() for cell in stats}):
        by_stats.setdefault(tuple(stats.get(cell) for stats in found.values()), set()).add(cell)
    rows: dict[tuple[str, ...], set[int]] = {}
    for stats, cells in by_stats.items():
        numbers = (_written(kit, stat) if stat else "-" for stat in stats)
        rows.setdefault((body.CELLS[min(cells)].location, *numbers), set()).update(cells)
    return [["Place", *map(title, found)], *([_place(cells), *key[1:]] for key, cells in rows.items())]


def _place(cells: set[int]) -> str:
    """Cells in words. A side is named only where the other is not among them."""
    each = (body.CELLS[cell] for cell in sorted(cells))
    names = (c.location if body.LOCATIONS[c.location] <= cells else f"{c.side} {c.location}" for c in each)
    return ", ".join(dict.fromkeys(names))


def patches(kit: Kit, family: str, beside: Sequence[Kit] = ()) -> list[dict[str, Any]]:
    """The rows of `figure.patches`, shaded by a family of stats as the kits `beside` it are, with a `number` each."""
    stats, shades = families(kit.rules)[family], _shades(kit, family, beside)
    numbered, rows = _numbered(stats), figure.patches(kit)
    for shape, row in zip(figure.shapes(), rows, strict=True):
        stat, cell = stats.get(shape.cell), body.CELLS[shape.cell]
        value = _written(kit, stat) if stat else "-"
        is_first_sight = shape.view == "front" or cell.side == "back"
        row["colour"] = shades[stat] if stat else NO_VALUE
        row["value"] = value
        row["badge"] = ""
        row["number"] = value if is_first_sight and shape.cell in numbered else ""
        row["number_y"] = shape.y - HIPS_RAISED if cell.location == "hips" else shape.y
        row["size"] = _size(value, ROOM_ON_TORSO if cell.side in ("front", "back") else ROOM)
    return rows


def _size(number: str, room: int) -> float:
    return round(min(FONT_SIZE, room / max(len(number), 1)), 1)


def from_the_front(kit: Kit, family: str) -> list[dict[str, Any]]:
    """The front view alone. Where the back has another number, it follows the front's, as in `11/17`."""
    rows = list(zip(figure.shapes(), patches(kit, family), strict=True))
    behind = {body.CELLS[shape.cell].location: row for shape, row in rows if body.CELLS[shape.cell].side == "back"}
    for shape, row in rows:
        back = behind.get(body.CELLS[shape.cell].location)
        if shape.view == "front" and back and back["value"] != row["value"]:
            row["number"] = f"{row['value']}/{back['value']}"
            row["size"] = _size(row["number"], ROOM_ON_TORSO)
    return [row for shape, row in rows if shape.view == "front"]
