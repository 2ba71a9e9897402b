"""The plain kinds of chart that many questions share. Each takes rows with fixed column names."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import altair as alt
import pandas as pd

from armorlab.charts.plots import BLUE, GREY, INK, SERIES, Chart, Data, Plot
from armorlab.core.errors import ArmorError
from armorlab.core.system import Columns
from armorlab.render import figure

SHARE = ".0%"
_WHOLE = "datum.value % 1 ? '' : datum.label"
_DASHES = [[1, 0], [8, 4], [4, 8], [2, 10]]


class Axis(NamedTuple):
    """An axis's title, number format and range."""

    title: str
    format: str = ",~f"
    domain: tuple[float, float] | None = None

    def on(self, channel: Any, field: str) -> Any:
        """A quantitative position channel with this axis."""
        scale = alt.Scale(domain=list(self.domain), nice=False) if self.domain else alt.Scale()
        ticks: dict[str, Any] = {"tickMinStep": 1, "labelExpr": _WHOLE} if self.format == "d" else {}
        return channel(
            f"{field}:Q", title=self.title, scale=scale, axis=alt.Axis(format=self.format, labelSeparation=8, **ticks)
        )

    def tip(self, field: str) -> Any:
        """A tooltip line for this axis."""
        return alt.Tooltip(f"{field}:Q", title=self.title, format={SHARE: ".1%", "d": "d"}.get(self.format, ".3~f"))


def number_axis(title: str, values: Iterable[Any]) -> Axis:
    """An axis of whole numbers, unless some of these values have fractions."""
    has_fractions = any(isinstance(value, float) and value % 1 > 0 for value in values)
    return Axis(title, ",.2~f" if has_fractions else "d")


def columns(frame: pd.DataFrame, source: str, **names: str) -> pd.DataFrame:
    """Some columns of a frame from the function `source`, under the names that a drawing uses."""
    if not isinstance(frame, pd.DataFrame) or not set(names.values()) <= set(frame.columns):
        raise ArmorError(f"This chart draws the rows that {source} gives. Pass those, with their columns.")
    return pd.DataFrame({ours: frame[theirs].array for ours, theirs in names.items()}, frame.index)


def records(found: pd.DataFrame | Columns, **names: str) -> list[dict[str, Any]]:
    """Some columns as plain rows, under the names that a drawing uses. It checks nothing, so panels stay quick."""
    each = zip(*(found[name].tolist() for name in names.values()), strict=True)
    return [dict(zip(names, values, strict=True)) for values in each]


def lying_over(paths: Mapping[Any, Iterable[tuple[Any, Any]]]) -> dict[Any, int]:
    """For each line of (x, y) points, in the order of drawing, how many earlier ones it would hide or be lost on."""
    drawn = [{(x, round(y, 9)) for x, y in path if pd.notna(y)} for path in paths.values()]
    counts = (sum(bool(a and b) and (a <= b or b <= a) for b in drawn[:i]) for i, a in enumerate(drawn))
    return {name: min(count, len(_DASHES) - 1) for name, count in zip(paths, counts, strict=True)}


def dashes() -> Any:
    """Gaps in each line whose `over`, from `lying_over`, is above 0. The lines beneath show through them."""
    return alt.StrokeDash("over:O", scale=alt.Scale(domain=list(range(len(_DASHES))), range=_DASHES), legend=None)


def _legend(title: str, count: int = 4) -> Any:
    return alt.Legend(title=title or None, orient="bottom", columns=count, titleOrient="left")


def _series(field: str, legend: Any) -> Any:
    return alt.Color(f"{field}:N", sort=None, scale=alt.Scale(range=list(SERIES)), legend=legend)


def clusters(rows: Data, title: str, x: str, y: Axis, width: int) -> Chart:
    """At each `x`, a bar of height `y` for each `series`."""
    channels = alt.X("x:O", title=x, axis=alt.Axis(labelAngle=0, labelOverlap=True)), alt.XOffset("series:N", sort=None)
    tips = [alt.Tooltip("series:N", title="Kit"), alt.Tooltip("x:O", title=x), y.tip("y")]
    chart = (
        alt.Chart(rows).mark_bar().encode(*channels, y.on(alt.Y, "y"), _series("series", _legend("", 3)), tooltip=tips)
    )
    return chart.properties(title=title, width=width, height=190)


def with_overlaps(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Points of `x`, `y` and `series`, with the `over` that `dashes` needs."""
    paths: dict[Any, list[tuple[Any, Any]]] = {}
    for row in rows:
        paths.setdefault(row["series"], []).append((row["x"], row["y"]))
    over = lying_over(paths)
    return [row | {"over": over[row["series"]]} for row in rows]


def lines(rows: list[dict[str, Any]], **fixed: Any) -> Plot:
    """Lines through `x` and `y`, one for each `series`. The keywords are those of `_draw_lines`."""
    return Plot(_draw_lines, {"rows": with_overlaps(rows)}, fixed)


def _draw_lines(
    rows: Data,
    title: str,
    x: Axis,
    y: Axis,
    series: str,
    size: tuple[int, int],
    key_columns: int = 4,
    notes: tuple[str, ...] = (),
) -> Chart:
    colour = _series("series", _legend(series, key_columns))
    tips = [alt.Tooltip("series:N", title=series or "Line"), x.tip("x"), y.tip("y")]
    chart = alt.Chart(rows).mark_line(point=alt.OverlayMarkDef(size=16), strokeWidth=2, clip=False)
    return chart.encode(x.on(alt.X, "x"), y.on(alt.Y, "y"), colour, dashes(), tooltip=tips).properties(
        title=alt.Title(title, subtitle=list(notes)) if notes else title, width=size[0], height=size[1]
    )


def bars(rows: Data, title: str, x: Axis, width: int, coloured: bool = False, step: int = 24) -> Chart:
    """A bar of length `x` for each `label`, in the rows' order, with its value written beside it."""
    base = alt.Chart(rows).encode(
        x.on(alt.X, "x"),
        alt.Y(
            "label:N", sort=None, title=None, axis=alt.Axis(labelLimit=170, ticks=False, domain=False, labelPadding=6)
        ),
        tooltip=[alt.Tooltip("label:N", title="Name"), x.tip("x")],
    )
    colour = _series("label", None) if coloured else alt.value(BLUE)
    values = base.transform_calculate(end="max(datum.x, 0)").mark_text(align="left", dx=4, color=INK)
    values = values.encode(x.on(alt.X, "end"), text=alt.Text("x:Q", format=x.format))
    return (base.mark_bar(clip=True).encode(color=colour) + values).properties(
        title=title, width=width, height=alt.Step(step)
    )


def grouped_bars(rows: Data, title: str, x: Axis, width: int) -> Chart:
    """For each `label`, a bar of length `x` for each of a few `series`."""
    chart = bars(rows, title, x, width).encode(alt.YOffset("series:N", sort=None))
    tips = [alt.Tooltip("label:N", title="Kit"), alt.Tooltip("series:N", title="Against"), x.tip("x")]
    chart.layer[0] = chart.layer[0].encode(_series("series", _legend("", 3)), tooltip=tips)
    return chart.properties(height=alt.Step(14))


def stacks(
    rows: Data, title: str, y: str, series: str, order: tuple[str, ...], colours: tuple[str, ...], width: int
) -> Chart:
    """For each `label`, the chance `x` of each `series`, stacked in the order of `rank`."""
    scale = alt.Scale(domain=list(order), range=list(colours))
    chance = Axis("Chance", SHARE, (0, 1))
    return (
        alt.Chart(rows)
        .mark_bar(stroke="white", clip=True)
        .encode(
            chance.on(alt.X, "x"),
            alt.Y("label:N", sort=None, title=y),
            alt.Color("series:N", scale=scale, legend=_legend(series)),
            alt.Order("rank:Q"),
            tooltip=[alt.Tooltip("series:N", title=series), chance.tip("x")],
        )
        .properties(title=title, width=width, height=alt.Step(56))
    )


def tiles(rows: Data, title: Any, x: str | None, y: str | None, colour: Any, step: tuple[int, int], dark: str) -> Chart:
    """A grid of `x` by `y` in the rows' order, with `text` on each tile and `tip` over it.

    `dark` is a Vega expression for the tiles that need white text.
    """
    base = alt.Chart(rows).encode(
        alt.X(
            "x:O",
            sort=None,
            title=x,
            axis=alt.Axis(labelAngle=0, orient="bottom" if x else "top", ticks=False, labelFontSize=11 if x else 10),
        ),
        alt.Y("y:O", sort=None, title=y, axis=alt.Axis(ticks=False, labelLimit=170)),
        tooltip=alt.Tooltip("tip:N"),
    )
    ink = alt.when(dark).then(alt.value("white")).otherwise(alt.value(figure.INK))
    grid = base.mark_rect(stroke="white").encode(color=colour) + base.mark_text(fontSize=11).encode(
        text="text:N", color=ink
    )
    return grid.properties(title=title, width=alt.Step(step[0]), height=alt.Step(step[1]))


def _draw_shifts(rows: Data, words: Data, ends: tuple[str, str], width: int) -> Chart:
    def at(field: str) -> Any:
        axis = alt.Axis(format=",d", tickCount=8, tickMinStep=1, labelExpr=_WHOLE, labelSeparation=8)
        return alt.X(f"{field}:Q", title=None, axis=axis, scale=alt.Scale(zero=False, padding=24, nice=False))

    y = alt.Y("label:N", sort=None, title=None, axis=alt.Axis(labelLimit=260, ticks=False, grid=True))
    tips = [alt.Tooltip(f"{end}:Q", title=name) for end, name in zip(("before", "after"), ends, strict=True)]
    base = alt.Chart(rows).encode(y, tooltip=[alt.Tooltip("label:N", title="Kit"), *tips])
    line = base.mark_rule(color=GREY, strokeWidth=2).encode(at("before"), x2="after:Q")
    names = alt.Scale(domain=["before", "after"], range=[GREY, BLUE])
    naming = f"datum.value == 'before' ? {json.dumps(ends[0])} : {json.dumps(ends[1])}"
    legend = alt.Legend(title=None, orient="bottom", offset=24, labelExpr=naming)
    size = alt.when("datum.when == 'before'").then(alt.value(170)).otherwise(alt.value(80))
    dots = base.transform_fold(["before", "after"], ["when", "value"]).mark_circle(opacity=1)
    dots = dots.encode(at("value"), alt.Color("when:N", scale=names, legend=legend), size=size)
    reach = alt.Chart(words).mark_rule(opacity=0).encode(at("low"), x2="high:Q")
    axis = alt.Chart(words).mark_text(x="width", y="height", dy=30, align="right").encode(text="axis:N")
    title: Any = words["title"][0] if isinstance(words, pd.DataFrame) else alt.expr(f"data('{words.name}')[0].title")
    return alt.layer(reach, line, dots, axis).properties(title=alt.Title(title), width=width, height=alt.Step(22))


def shifts(rows: list[dict[Any, Any]], title: str, axis: str, ends: tuple[str, str], width: int) -> Plot:
    """For each `label`, a line from `before` to `after`. Titles are rows too, so a new one needs no redrawing."""
    values = [row[end] for row in rows for end in ("before", "after") if pd.notna(row[end])] or [0]
    words = [{"title": title, "axis": axis, "low": math.floor(min(values)), "high": math.ceil(max(values))}]
    return Plot(_draw_shifts, {"rows": rows, "words": words}, {"ends": ends, "width": width})
