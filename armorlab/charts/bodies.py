"""The body figure as a chart."""

from typing import Any, cast

import altair as alt

from armorlab.analysis.search import places
from armorlab.charts.plots import RED, Chart, Data, Plot
from armorlab.core.kit import Kit, as_kit
from armorlab.render import figure, protection

_X = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, figure.WIDTH], nice=False))
_Y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[figure.HEIGHT, -2], nice=False))
_TIPS = [alt.Tooltip("location:N", title="Location"), alt.Tooltip("layers:N", title="Layers")]


def _shapes(rows: Data, zoom: float) -> Chart:
    bare = alt.when(alt.datum.material == figure.BARE)
    marks = alt.Chart(rows).mark_point(size=(2 * zoom) ** 2, opacity=1, strokeWidth=0.8, strokeJoin="round")
    return marks.encode(
        _X,
        _Y,
        alt.Shape("path:N", scale=None),
        stroke=bare.then(alt.value(figure.BARE_OUTLINE)).otherwise(alt.value(figure.OUTLINE)),
        strokeDash=bare.then(alt.value([2, 2])).otherwise(alt.value([1, 0])),
    )


def _framed(rows: Data, layers: list[Chart], title: str | list[str] | alt.Title, zoom: float) -> Chart:
    chosen = alt.Chart(rows).transform_filter("datum.chosen").encode(_X, _Y, alt.Shape("path:N", scale=None))
    rim: dict[str, Any] = {"stroke": RED, "strokeWidth": 3, "strokeJoin": "round", "opacity": 1, "aria": False}
    layers = [layers[0], chosen.mark_point(size=(2 * zoom) ** 2, **rim), *layers[1:]]
    sides = [{"x": centre, "y": figure.HEIGHT - 4, "view": view} for view, centre in figure.CENTRES.items()]
    captions = alt.Chart(alt.InlineData(sides)).mark_text().encode(_X, _Y, text="view:N")
    return alt.layer(*layers, captions).properties(title=title, width=figure.WIDTH * zoom, height=figure.HEIGHT * zoom)


def _draw_materials(rows: Data, title: str | list[str], zoom: float) -> Chart:
    key: dict[str, Any] = {"symbolType": "square", "symbolSize": 110, "symbolStrokeColor": figure.BARE_OUTLINE}
    legend = alt.Legend(title=None, orient="bottom", columns=4 if zoom > 1 else 2, offset=6, **key)
    fill = alt.Fill("material:N", scale=alt.Scale(range={"field": "colour"}), legend=legend)
    badges = alt.Chart(rows).encode(_X, _Y).transform_filter("datum.badge")
    discs = badges.mark_point(size=250 * zoom**2, fill="white", stroke=figure.INK, strokeWidth=0.8, opacity=1)
    numbers = badges.mark_text(color=figure.INK, fontWeight="bold", fontSize=max(10 * zoom, 8)).encode(text="badge:N")
    return _framed(rows, [_shapes(rows, zoom).encode(fill, tooltip=_TIPS), discs, numbers], title, zoom)


def _draw_protection(rows: Data, title: str | list[str], family: str, key: str, zoom: float) -> Chart:
    tips = [*_TIPS, alt.Tooltip("value:N", title=family)]
    shapes = _shapes(rows, zoom).encode(alt.Fill("colour:N", scale=None), tooltip=tips)
    spots = alt.Chart(rows).transform_filter("datum.number !== ''").transform_calculate(y="datum.number_y")
    spots = spots.encode(_X, _Y, text="number:N", tooltip=tips)
    font: dict[str, Any] = {"fontWeight": "bold", "fontSize": alt.expr(f"datum.size * {zoom}")}
    # A rim in the place's own shade keeps outlines from running through a number.
    rims = spots.mark_text(strokeWidth=2 * zoom, strokeJoin="round", stroke=alt.expr("datum.colour"), **font)
    numbers = spots.mark_text(color=figure.INK, **font)
    return _framed(rows, [shapes, rims, numbers], alt.Title(title, subtitle=key), zoom)


def body(kit: Kit, title: str | None = None, zoom: float | None = None, stat: str | None = None) -> Plot:
    """The figure of one kit."""
    family = protection.choose(as_kit(kit).rules, stat)
    if family is None:
        fixed = {"title": title or "What is covered?", "zoom": zoom or 1.1}
        return Plot(_draw_materials, {"rows": figure.patches(kit)}, fixed)
    name = protection.title(family)
    fixed = {"title": title or f"{name}, place by place", "family": name, "zoom": zoom or 1.25}
    return Plot(
        _draw_protection, {"rows": protection.patches(kit, family)}, fixed | {"key": protection.key(kit.rules, family)}
    )


def one_of_several(kit: Kit, title: list[str], zoom: float, stat: str | None, kits: list[Kit]) -> Plot:
    """The figure under a kit's name, shaded on one scale with the other `kits`."""
    family = protection.choose(kit.rules, stat)
    if family is None:
        return Plot(_draw_materials, {"rows": figure.patches(kit)}, {"title": title, "zoom": zoom})
    name = protection.title(family)
    fixed = {
        "title": title,
        "family": name,
        "zoom": zoom,
        "key": f"{name}: {protection.key(kit.rules, family).lower()}",
    }
    return Plot(_draw_protection, {"rows": protection.patches(kit, family, kits)}, fixed)


def to_dress(kit: Kit, stat: str, chosen: str) -> Plot:
    """The figure on which a click picks a place, with the `chosen` place marked."""
    plot = body(kit, zoom=1.4, stat=stat)
    shapes = zip(
        cast("list[dict[str, Any]]", plot.data["rows"]),
        (places.OF_CELL[shape.cell] for shape in figure.shapes()),
        strict=True,
    )
    rows = [dict(row, pick=f"place:{place}", chosen=place == chosen) for row, place in shapes]
    return plot._replace(data={"rows": rows})
