"""Charts of how a result follows the rules: as they are varied, and as each guess is moved."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any

import altair as alt
import pandas as pd

from armorlab.analysis.design.cells import spoken
from armorlab.analysis.design.variations import MOST_LINES, Variations, is_share
from armorlab.analysis.design.what_if import REFUSED
from armorlab.charts.marks import SHARE, Axis, columns, dashes, lying_over, number_axis
from armorlab.charts.plots import BLUE, GREY, INK, ORANGE, RED, SERIES, SKY, Chart, Data, Layout, Plot
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, show
from armorlab.core.names import listed, quote

MOST_PLOTS = 12
MOST_BARS = 200
MOST_DOTTED = 60
_WIDTH = Field("width", "whole", low=100, high=5000)
_TOP = Field("top", "whole", low=1, high=MOST_BARS)


def _colour(legend: str, series: tuple[str, ...]) -> Any:
    """Colours for a few named lines, or shades for many numbered ones."""
    if not legend:
        return alt.value(BLUE)
    if len(series) > MOST_LINES:
        shades = alt.Scale(range=[ORANGE, SKY, BLUE, "#5B2A86"], interpolate="rgb", zero=False)
        key = alt.Legend(title=legend, orient="bottom", titleLimit=300, type="gradient", gradientLength=160)
        return alt.Color("shade:Q", scale=shades, legend=key)
    key = alt.Legend(title=legend, orient="bottom", columns=4, titleLimit=300, symbolOpacity=1)
    return alt.Color("series:N", scale=alt.Scale(domain=list(series), range=list(SERIES)), legend=key)


def _exactly(axis: Axis) -> str:
    """The format of a figure that is written out."""
    return ".1%" if axis.format.endswith("%") else ",.3~f"


def _tips(x: str, y: Axis, legend: str) -> list[Any]:
    series = [alt.Tooltip("series:N", title=legend)] if legend else []
    return [alt.Tooltip("label:N", title=x), *series, alt.Tooltip("y:Q", title=y.title, format=_exactly(y))]


def _draw_lines(
    rows: Data, mark: Data, title: Any, x: Axis, y: Axis, legend: str, series: tuple[str, ...], dots: bool, width: int
) -> Chart:
    across = x.on(alt.X, "x")
    up = y.on(alt.Y, "y").scale(domain=list(y.domain or ()), padding=12, nice=False, zero=False)
    base = alt.Chart(rows).encode(across, up, color=_colour(legend, series), detail="series:N")
    lines = base.mark_line(strokeWidth=2, invalid="break-paths-show-domains").encode(dashes())
    points = base.mark_circle(size=30, opacity=int(dots)).encode(tooltip=_tips(x.title, y, legend))
    if 1 < len(series) <= MOST_LINES:  # each line's dots are smaller than the last's, so that one cannot hide another
        sizes = [round((4 + 7 * i / (len(series) - 1)) ** 2) for i in reversed(range(len(series)))]
        points = points.encode(alt.Size("series:N", scale=alt.Scale(domain=list(series), range=sizes), legend=None))
    marked = alt.Chart(mark).encode(across)
    rule = marked.mark_rule(color=GREY, strokeDash=[4, 3])
    words = marked.mark_text(y=-6, color=INK, fontSize=10).encode(text="words:N")
    rings = marked.mark_point(size=230, stroke=RED, strokeWidth=2, opacity=1).encode(up)
    return alt.layer(rule, lines, points, rings, words).properties(title=title, width=width, height=240)


def _draw_bars(
    rows: Data, mark: Data, title: Any, x: str, y: Axis, legend: str, series: tuple[str, ...], width: int
) -> Chart:
    down = alt.Y("label:N", sort=None, title=None, axis=alt.Axis(labelLimit=220, ticks=False, labelPadding=6))
    offset = [alt.YOffset("series:N", scale=alt.Scale(domain=list(series)))] if legend else []
    base = alt.Chart(rows).encode(down, *offset, tooltip=_tips(x, y, legend))
    length = y.on(alt.X, "y").stack(None)
    bars = base.mark_bar().encode(length, color=_colour(legend, series))
    text = f"isValid(datum.y) ? format(datum.y, '{_exactly(y)}') : 'no result'"
    ends = base.transform_calculate(end="max(datum.y, 0)", text=text).mark_text(align="left", dx=4, color=INK)
    marked = alt.Chart(mark).mark_bar(fill=None, stroke=RED, strokeWidth=2).encode(down, *offset, length)
    layers = alt.layer(bars, marked, ends.encode(y.on(alt.X, "end"), text="text:N"))
    return layers.properties(title=title, width=width, height=alt.Step(18 if legend else 26))


def _axis(title: str, values: list[float], share: bool, from_zero: bool = False) -> Axis:
    """An axis that holds all these values, so that it stays still from one plot or move to the next."""
    low, high = (end([*values, *[0] * from_zero], default=0) for end in (min, max))
    if low == high:
        room = 0.05 if share else 1
        low, high = low - room * (not from_zero), high + room
    if share:
        return Axis(title, SHARE if high - low > 0.2 else ".3~%", (low, high))
    return Axis(title, "d" if number_axis(title, values).format == "d" else ",.4~f", (low, high))


def _finite(value: Any) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def _stacked(points: list[dict[str, Any]], series: tuple[str, ...]) -> list[dict[str, Any]]:
    """The points in the legend's order, so that smaller dots and dashed lines are drawn on top."""
    order = {name: i for i, name in enumerate(series)}
    points = sorted(points, key=lambda point: order.get(point["series"], 0))
    paths: dict[str, list[tuple[Any, Any]]] = {}
    for point in points:
        paths.setdefault(point["series"], []).append((point["x"], point["y"]))
    over = lying_over(paths)
    return [point | {"over": over[point["series"]]} for point in points]


class Drawing:
    """Draws some variations, at any values of the causes that are not on the axis or in the legend."""

    def __init__(self, found: Variations, width: int) -> None:
        self._found, x, by = found, found.x, found.by
        values = [value for row in found.records if (value := _finite(row[found.y])) is not None]
        self._series = series = tuple(found.worded(by, value) for value in found.causes[by]) if by else ()
        self._is_lines = found.is_number(x) and len(found.causes[x]) > 1
        y = _axis(found.title(found.y), values, found.y in found.shares, from_zero=not self._is_lines)
        self._fixed = {"y": y, "legend": found.title(by) if by else "", "series": series, "width": _WIDTH.read(width)}
        if self._is_lines:
            self._fixed |= {"x": _axis(found.title(x), found.causes[x], False)}
            self._fixed |= {"dots": len(found.causes[x]) <= MOST_DOTTED}
        elif (bars := len(found.causes[x]) * max(len(series), 1)) > MOST_BARS:
            raise ArmorError(f"That is {bars:,} bars; a chart holds {MOST_BARS}. Draw fewer values of {quote(x)}.")
        else:
            self._fixed |= {"x": found.title(x)}

    def _points(self, rows: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
        found, points = self._found, []
        x, by = found.x, found.by
        for row in rows:
            # A refused combination has none of the measure's own columns, and leaves a gap in each of its lines.
            spans = [found.causes[n] if n and row[n] not in found.causes[n] else [row.get(n or "")] for n in (x, by)]
            for along, line in itertools.product(*spans):
                point = {"x": along if self._is_lines else None, "label": found.worded(x, along)}
                series = {"series": found.worded(by, line), "shade": line} if by else {"series": ""}
                points.append(point | series | {"y": _finite(row[found.y])})
        return points

    def plot(self, position: Mapping[str, Any], title: Any, marked: Iterable[Any] | None = None) -> Plot:
        """The plot at one position. The `marked` values of `x` are ringed; without them, the rules' own is shown."""
        found, x = self._found, self._found.x
        mark = [point for value in marked or () for point in self._points(found.where({**position, x: value}))]
        mark = [point | {"words": ""} for point in mark]
        if marked is None and self._is_lines and (now := found.now(x)) is not None:
            is_within = found.causes[x][0] <= now <= found.causes[x][-1]
            mark = [{"x": now, "y": None, "words": "now"}] * is_within
        points = self._points(found.where(position))
        data = {"rows": _stacked(points, self._series) if self._is_lines else points, "mark": mark}
        return Plot(_draw_lines if self._is_lines else _draw_bars, data, self._fixed | {"title": title})

    def question(self) -> str:
        """What the chart answers."""
        return f"{self._found.title(self._found.y)} as “{self._found.title(self._found.x)}” varies"


def _said(found: Variations, position: Mapping[str, Any]) -> list[str]:
    """Where some causes stand, and how many combinations there have no result."""
    values = {name: found.worded(name, value) for name, value in position.items()}
    said = [f"{found.title(name)} = {value}" for name, value in (found.held | values).items()]
    if refused := sum(bool(row.get(REFUSED)) for row in found.where(position)):
        said.append(f"No result for {refused:,} refused combination{'s' * (refused > 1)}")
    return said


def what_if(
    rows: pd.DataFrame,
    y: str | None = None,
    x: str | None = None,
    by: str | None = None,
    at: Mapping[str, Any] | None = None,
    width: int = 640,
) -> Plot | Layout:
    """How does a result follow the rules that were varied? Numbers give lines, and choices give bars.

    Parameters
    ----------
    rows
        Rows from `al.what_if`.
    y
        The result to draw. Unless given, it is one that the changes move.
    x, by
        The columns along the axis and in the legend. Any other thing that varies gets a plot for each of its values.
    at
        Columns to hold at one value each, as `{column: value}`.
    width
        In pixels.
    """
    found = Variations(rows, y, x, by, at)
    if (count := math.prod(len(found.causes[name]) for name in found.others)) > MOST_PLOTS:
        name = max(found.others, key=lambda name: len(found.causes[name]))
        raise ArmorError(
            f"{listed(map(quote, found.others))} would take {count:,} plots, and a chart holds {MOST_PLOTS}. Hold one "
            f"still, like at={{{name!r}: {found.causes[name][0]!r}}}, or use al.panels.what_if, which has sliders."
        )
    drawing, plots = Drawing(found, width if count == 1 else max(_WIDTH.read(width) // 2, 100)), []
    for values in itertools.product(*(found.causes[name] for name in found.others)):
        position = dict(zip(found.others, values, strict=True))
        plots.append(drawing.plot(position, alt.Title(drawing.question(), subtitle=_said(found, position))))
    return plots[0] if count == 1 else [plots[i : i + 2] for i in range(0, count, 2)]


def _draw_tornado(rows: Data, title: Any, x: Axis, width: int) -> Chart:
    def at(field: str) -> Any:
        return x.on(alt.X, field).scale(domain=list(x.domain or ()), padding=20, nice=False, zero=False)

    down = alt.Y("label:N", sort=None, title=None, axis=alt.Axis(labelLimit=260, ticks=False, labelPadding=6))
    ways = alt.Scale(domain=["moved down", "moved up"], range=[ORANGE, BLUE])
    tips = [alt.Tooltip("label:N", title="Rule"), alt.Tooltip("value:N", title="Moved to")]
    tips.append(alt.Tooltip("to:Q", title=x.title, format=_exactly(x)))
    base = alt.Chart(rows).encode(down, alt.YOffset("lane:O"), tooltip=tips)
    colour = alt.Color("way:N", scale=ways, legend=alt.Legend(title=None, orient="bottom"))
    bars = base.mark_bar().encode(at("to"), colour, x2="now:Q")
    side = {
        "align": alt.expr("datum.to < datum.now ? 'right' : 'left'"),
        "dx": alt.expr("datum.to < datum.now ? -3 : 3"),
    }
    values = base.mark_text(color=INK, fontSize=10, **side).encode(at("to"), text="value:N")  # type: ignore[arg-type]
    now = alt.Chart(rows).mark_rule(color=INK).encode(at("now"))
    return alt.layer(bars, values, now).properties(title=title, width=width, height=alt.Step(12))


def _draw_unmoved(rows: Data, title: Any, x: Axis, width: int) -> Chart:
    down = alt.Y("label:N", title=None, axis=alt.Axis(ticks=False, labelPadding=10))
    base = alt.Chart(rows).encode(x.on(alt.X, "now"), down)
    layers = base.mark_circle(size=90, color=BLUE, opacity=1), base.mark_text(align="left", dx=9).encode(text="words:N")
    return alt.layer(*layers).properties(title=title, width=width, height=alt.Step(30))


def _written(values: list[float], share: bool) -> list[str]:
    """Figures with no more decimals than it takes to tell them apart, and a near thing from a certainty."""
    apart = {round(value, 9) for value in (*values, 0, *[1] * share)}
    forms = [f".{places}%" if share else f",.{places + 2}f" for places in range(8)]
    form = next((form for form in forms if len({format(value, form) for value in apart}) == len(apart)), forms[-1])
    return [format(value, form) if share else format(value, form).rstrip("0").rstrip(".") for value in values]


def guesswork(rows: pd.DataFrame, top: int = 12, width: int = 460) -> Plot:
    """How much does a result rest on guesses? Each bar ends where the result goes when one number is moved.

    Parameters
    ----------
    rows
        Rows from `al.guesswork`.
    top
        The most rules to show, of those that move the result.
    width
        In pixels.
    """
    ends = {"down": "down", "up": "up", "to_down": "result_down", "to_up": "result_up"}
    found = columns(rows, "al.guesswork", rule="rule", value="value", now="result", swing="swing", **ends)
    moving, about = found[found["swing"] > 0], rows.attrs.get("guesswork", {})
    bars: list[dict[str, Any]] = [
        {"label": f"{row['rule']} ({show(row['value'])})", "way": f"moved {way}", "lane": way, "now": row["now"]}
        | {"to": row[f"to_{way}"], "value": show(row[way])}
        for row in moving[: _TOP.read(top)].to_dict("records")
        for way in ("down", "up")
        if _finite(row[f"to_{way}"]) not in (None, row["now"])
    ]
    now = about.get("result") if found.empty else found["now"].iloc[0]
    if now is None:
        raise ArmorError("There are no rows to draw. Pass those that al.guesswork gives.")
    values, name = [now, *moving["to_down"].dropna(), *moving["to_up"].dropna()], about.get("name", "result")
    share, origin, width = is_share(name, values), about.get("origin", "inferred"), _WIDTH.read(width)
    stands, low, high = _written([now, min(values), max(values)], share)
    notes = [
        f"It is {stands}, and goes from {low} to {high}" if bars else f"It is {stands}, and stays there",
        f"{len(moving):,} of {len(found):,} {origin} numbers move it"
        + (f"; these are the first {top}" * (len(moving) > top)),
    ]
    if "step" in about and len(found):
        notes.append(f"Each is moved in turn by {about['step']}")
    if REFUSED in rows and (refused := rows[REFUSED].notna().sum()):
        notes.append(f"For {refused:,} of the {len(found):,}, the rules refuse a move, and it is left out")
    notes.append("Rulings and settings are not moved, and it may rest on those too")
    title = alt.Title(f"How much does this rest on {origin} numbers?", subtitle=[f"{note}." for note in notes])
    axis = _axis(about.get("title") or spoken(name), values if bars else [now, *[1] * share], share, not bars)
    fixed = {"title": title, "x": axis, "width": width}
    if not bars:
        return Plot(_draw_unmoved, {"rows": [{"label": "As it stands", "now": now, "words": stands}]}, fixed)
    return Plot(_draw_tornado, {"rows": bars}, fixed)
