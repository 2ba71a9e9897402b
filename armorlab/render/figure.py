"""The body figure, front and back: shapes to colour, for charts and cards alike."""

from functools import cache
from html import escape
from typing import Any, NamedTuple

from armorlab.core import body, bundled
from armorlab.core.fields import show
from armorlab.core.kit import Kit

WIDTH, HEIGHT = 208, 234
CENTRES = {"front": 52, "back": 156}
BARE, BARE_COLOUR = "bare", "#FFFFFF"
INK, OUTLINE, BARE_OUTLINE = "#222222", "#333333", "#8A8A8A"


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


def patches(kit: Kit) -> list[dict[str, Any]]:
    """A row for each shape: its hardest material and colour, its layers, and any number that the system shows there."""
    stacks = body.stacks(kit.layers)
    zones: dict[int, tuple[str, str]] = {}
    for stat in (stat for stat in kit.rules.system.stats if stat.where):
        value, first = show(kit.values[stat.name]), body.cells(stat.where.split()[0])
        zones |= {cell: (f"{stat.label}: {value}", value if cell in first else "") for cell in body.cells(stat.where)}
    rows = []
    for shape in shapes():
        stack, cell = stacks[shape.cell], body.CELLS[shape.cell]
        zone, badge = zones.get(shape.cell, ("", ""))
        rows.append(
            {
                "x": shape.x,
                "y": shape.y,
                "path": shape.path,
                "location": f"{cell.side} {cell.location}".strip() + f" ({zone})" * bool(zone),
                "material": stack[0].material if stack else BARE,
                "colour": body.MATERIALS[stack[0].like]["colour"] if stack else BARE_COLOUR,
                "layers": ", ".join(dict.fromkeys(_layer(kit, layer) for layer in stack)) or "nothing",
                "badge": badge if shape.view == "front" else "",
            }
        )
    return rows


def _layer(kit: Kit, layer: body.Layer) -> str:
    return layer.piece if len(kit.rules.layers[layer.piece]) == 1 else f"{layer.material} ({layer.piece})"


def svg(rows: list[dict[str, Any]]) -> str:
    """The figure as a standalone SVG picture. Bare spots are white with a dashed edge."""
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" ',
        f'font-size="10" text-anchor="middle"><rect width="{WIDTH}" height="{HEIGHT}" rx="6" fill="#fff"/>',
    ]
    for bare, style in ((True, f'stroke="{BARE_OUTLINE}" stroke-dasharray="2 2"'), (False, f'stroke="{OUTLINE}"')):
        parts.append(f'<g {style} stroke-width=".7" stroke-linejoin="round">')
        for row in (row for row in rows if (row["material"] == BARE) == bare):
            parts.append(
                f'<path transform="translate({row["x"]} {row["y"]})" d="{row["path"]}" fill="{row["colour"]}"/>'
            )
        parts.append("</g>")
    for row in (row for row in rows if row["badge"]):
        parts.append(f'<circle cx="{row["x"]}" cy="{row["y"]}" r="8" fill="#fff" stroke="{INK}" stroke-width=".7"/>')
        parts.append(f'<text x="{row["x"]}" y="{row["y"] + 3.5}" font-weight="bold">{escape(row["badge"])}</text>')
    parts += [f'<text x="{x}" y="{HEIGHT - 3}" fill="#555">{view}</text>' for view, x in CENTRES.items()]
    return "".join([*parts, "</svg>"])
