"""The body figure, front and back: shapes to colour, for charts and cards alike."""

from functools import cache
from typing import Any, NamedTuple

from armorlab.core import body, bundled
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.render.templating import plain, render

WIDTH, HEIGHT = 208, 234
CENTRES = {"front": 52, "back": 156}
BARE, BARE_COLOUR = "bare", "#FFFFFF"
UNKNOWN, UNKNOWN_COLOUR = "not described", "#DDDDDD"
INK, OUTLINE, BARE_OUTLINE = "#111111", "#666666", "#8A8A8A"
"""This ink lies on a fill, so it stays dark in any theme."""


class Shape(NamedTuple):
    """One cell of the body as seen from one side: an SVG path around its centre."""

    cell: int
    view: str
    x: float
    y: float
    path: str


@cache
def shapes() -> tuple[Shape, ...]:
    """Every shape of both views. From the front, the wearer's left is on the viewer's right."""
    found = []
    for view, centre in CENTRES.items():
        for row in bundled.records("body", "outline"):
            numbers = [float(n) for n in row["points"].split()]
            half = list(zip(numbers[::2], numbers[1::2], strict=True))
            mirrored = [(-x, y) for x, y in reversed(half)]
            for cell in sorted(body.LOCATIONS[row["location" if view == "front" else "from_behind"]]):
                side = body.CELLS[cell].side
                if side in ("left", "right"):
                    points = half if (side == "left") == (view == "front") else mirrored
                elif side in ("", view):
                    points = _joined(half)
                else:
                    continue
                x, y = (round((min(axis) + max(axis)) / 2) for axis in zip(*points, strict=True))
                path = "M" + "L".join(f"{px - x:g},{py - y:g}" for px, py in points) + "Z"
                found.append(Shape(cell, view, centre + x, y + 2, path))
    return tuple(found)


def _joined(half: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """A whole outline from its right half, which begins and ends on the centre line."""
    return half + [(-x, y) for x, y in reversed(half[1:-1])]


def says_anything(rules: Ruleset) -> bool:
    """Whether the rules put any piece, or any lone number, on the body."""
    return any(rules.covers.values()) or any(stat.where and not stat.family for stat in rules.system.stats)


def _badges(kit: Kit) -> tuple[dict[int, str], dict[int, str]]:
    """For stats that have a place but no family: the words for each cell, and the number on the first place named."""
    words: dict[int, str] = {}
    badges: dict[int, str] = {}
    for stat in kit.rules.system.stats:
        if stat.where and not stat.family:
            value = plain(kit.values[stat.name])
            words |= dict.fromkeys(body.cells(stat.where), f"{stat.label}: {value}")
            badges |= dict.fromkeys(body.cells(stat.where.split()[0]), value)
    return words, badges


def patches(kit: Kit) -> list[dict[str, Any]]:
    """A row for each shape: its hardest material and colour, its layers, and any number that the system shows there."""
    layers, (words, badges) = kit.layers, _badges(kit)
    stacks = body.stacks(layers)
    # Armor that the rules place nowhere must not look like no armor.
    is_unknown = not layers and any(piece in kit.rules.undescribed for piece in kit.pieces)
    rows = []
    for shape in shapes():
        stack, cell = stacks[shape.cell], body.CELLS[shape.cell]
        location = f"{cell.side} {cell.location}".strip()
        if stack:
            material, colour = stack[0].material, body.MATERIALS[stack[0].like]["colour"]
            worn = ", ".join(dict.fromkeys(_layer(kit, layer) for layer in stack))
        elif is_unknown:
            material, colour, worn = UNKNOWN, UNKNOWN_COLOUR, UNKNOWN
        else:
            material, colour, worn = BARE, BARE_COLOUR, "nothing"
        rows.append(
            {
                "x": shape.x,
                "y": shape.y,
                "path": shape.path,
                "location": f"{location} ({words[shape.cell]})" if shape.cell in words else location,
                "material": material,
                "colour": colour,
                "layers": worn,
                "badge": badges.get(shape.cell, "") if shape.view == "front" else "",
            }
        )
    return _told_apart(rows)


def _told_apart(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Materials that would share a colour, as iron and steel do, each get a darker shade than the one before."""
    for colour in {row["colour"] for row in rows}:
        sharing = [row for row in rows if row["colour"] == colour]
        materials = sorted({row["material"] for row in sharing})
        for row in sharing:
            light = 1 - 0.8 * materials.index(row["material"]) / len(materials)
            row["colour"] = "#" + bytes(round(part * light) for part in bytes.fromhex(colour[1:])).hex().upper()
    return rows


def _layer(kit: Kit, layer: body.Layer) -> str:
    return layer.piece if len(kit.rules.layers[layer.piece]) == 1 else f"{layer.material} ({layer.piece})"


def svg(rows: list[dict[str, Any]], with_back: bool = True) -> str:
    """The figure as a standalone SVG picture. Bare spots have a dashed edge."""
    return render(
        "figure.svg",
        width=WIDTH if with_back else WIDTH // 2,
        height=HEIGHT if with_back else HEIGHT - 10,
        bare=[row for row in rows if row["material"] == BARE],
        covered=[row for row in rows if row["material"] != BARE],
        badges=[row for row in rows if row["badge"]],
        numbers=[row for row in rows if row.get("number")],
        views=CENTRES.items() if with_back else (),
        ink=INK,
        outline=OUTLINE,
        bare_outline=BARE_OUTLINE,
    )
