"""The body figure as a chart."""

from typing import Any

import altair as alt

from armorlab.charts.plots import Chart, Data, Plot
from armorlab.core.kit import Kit, as_kit
from armorlab.render import figure


def _draw(rows: Data, title: str, zoom: float, key_columns: int) -> Chart:
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, figure.WIDTH], nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[figure.HEIGHT, -2], nice=False))
    base, bare = alt.Chart(rows).encode(x, y), alt.when(alt.datum.material == figure.BARE)
    key: dict[str, Any] = {"symbolType": "square", "symbolSize": 110, "symbolStrokeColor": figure.BARE_OUTLINE}
    legend = alt.Legend(title=None, orient="bottom", columns=key_columns, offset=6, **key)
    shapes = base.mark_point(size=(2 * zoom) ** 2, opacity=1, strokeWidth=0.8, strokeJoin="round").encode(
        alt.Shape("path:N", scale=None),
        alt.Fill("material:N", scale=alt.Scale(range={"field": "colour"}), legend=legend),
        stroke=bare.then(alt.value(figure.BARE_OUTLINE)).otherwise(alt.value(figure.OUTLINE)),
        strokeDash=bare.then(alt.value([2, 2])).otherwise(alt.value([1, 0])),
        tooltip=[alt.Tooltip("location:N", title="Location"), alt.Tooltip("layers:N", title="Layers")],
    )
    badges = base.transform_filter("datum.badge")
    discs = badges.mark_point(size=250 * zoom**2, fill="white", stroke=figure.INK, strokeWidth=0.8, opacity=1)
    numbers = badges.mark_text(fontWeight="bold", fontSize=max(10 * zoom, 8)).encode(text="badge:N")
    sides = [{"x": centre, "y": figure.HEIGHT - 4, "view": view} for view, centre in figure.CENTRES.items()]
    captions = alt.Chart(alt.InlineData(sides)).mark_text(color="#555555").encode(x, y, text="view:N")
    return alt.layer(shapes, discs, numbers, captions).properties(
        title=title, width=figure.WIDTH * zoom, height=figure.HEIGHT * zoom
    )


def body(kit: Kit, title: str = "What is covered?", zoom: float = 1.1) -> Plot:
    """What does a kit cover? The body front and back, coloured by the hardest material, with layers in the tooltip."""
    fixed = {"title": title, "zoom": zoom, "key_columns": 4 if zoom > 1 else 2}
    return Plot(_draw, {"rows": figure.patches(as_kit(kit))}, fixed)
