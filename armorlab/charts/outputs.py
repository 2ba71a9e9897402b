"""Showing Altair charts with no network. A chart that holds none of ours is left to Altair.

A chart shows as three things: Vega, which JupyterLab draws itself; a picture, which stays in a saved notebook; and a
digest, by which a test or a reader can tell that the chart has changed.
"""

import base64
import hashlib
import io
import json
import os
import re
from functools import cache
from typing import Any, TypeVar

import altair as alt

AnyChart = TypeVar("AnyChart", bound=alt.TopLevelMixin)
VEGA = "application/vnd.vega.v5+json"
"""JupyterLab draws only Vega 5. Ours is made for Vega 6, and a browser test holds that both draw each chart alike."""
VEGA_LITE = "application/vnd.vegalite.v6+json"
EXPORT = "ARMORLAB_EXPORT"
"""The environment variable that is set in the kernel of an export."""
SCALE = 1.5
INK, SOFT_INK = "#222222", "#555555"
"""Whatever is drawn in these takes the page's text colour, so that it shows in a light theme and in a dark one."""
APART: dict[str, Any] = dict.fromkeys(("color", "fill", "strokeDash", "shape", "size", "opacity"), "independent")
CONCATS = ("hconcat", "vconcat", "concat")
HOLDERS = (*CONCATS, "layer", "spec")
"""The keys under which a chart holds others."""
_TEXT = {"labelFontSize": 11, "titleFontSize": 11, "titleFontWeight": "normal", "labelColor": INK, "titleColor": INK}
STYLE = {
    "background": "#FFFFFF",
    "padding": 8,
    "font": "Helvetica, Arial, 'Liberation Sans', sans-serif",
    "view": {"stroke": None},
    "title": {
        "anchor": "start",
        "fontSize": 13,
        "color": INK,
        "subtitleColor": SOFT_INK,
        "frame": "bounds",
        "offset": 8,
    },
    "axis": _TEXT | {"gridColor": "#888888", "gridOpacity": 0.18},
    "legend": _TEXT | {"labelLimit": 260},
    "header": {"labelColor": INK, "titleColor": INK},
    "text": {"color": INK},
    "rule": {"color": INK},
}


def _in_style(spec: dict[str, Any]) -> dict[str, Any]:
    if "datasets" in spec:  # Altair leaves NaN among text, and on its way to an exported page that becomes "nan"
        spec["datasets"] = json.loads(json.dumps(spec["datasets"]), parse_constant=lambda _: None)
    return spec | {"config": alt.utils.update_nested(STYLE, spec.get("config", {}), copy=True)}


def styled(chart: Any) -> dict[str, Any]:
    """A chart's Vega-Lite, in armorlab's style where the chart sets none of its own."""
    with alt.data_transformers.enable("default", max_rows=None):
        return _in_style(chart.to_dict(validate=False))


def themed(spec: dict[str, Any]) -> dict[str, Any]:
    """Vega or Vega-Lite that follows the page's theme, unless it has a background of its own."""

    def follow(part: Any) -> Any:
        if isinstance(part, list):
            return [follow(each) for each in part]
        if isinstance(part, dict):
            # Rows are the user's, and a scale cannot blend a colour that only the browser knows.
            return {k: v if k in ("datasets", "values", "range") else follow(v) for k, v in part.items()}
        return "currentColor" if part in (INK, SOFT_INK) else part

    background = spec.get("background") or spec.get("config", {}).get("background", STYLE["background"])
    if background != STYLE["background"]:
        return spec | {"background": background}
    return {**follow(spec), "background": "transparent"}


def digest(*parts: Any) -> str:
    """A fingerprint of JSON values that ignores the last digits of floats, and names made from them."""
    rounded = json.loads(json.dumps(parts), parse_float=lambda text: round(float(text), 7) + 0.0)
    lasting = re.sub(r"data-[0-9a-f]{32}|vega-lite/v[\d.]+", "", json.dumps(rounded))
    return hashlib.sha256(lasting.encode()).hexdigest()[:12]


def is_for_export() -> bool:
    """Whether outputs go to an exported page, which draws its own pictures."""
    return EXPORT in os.environ


def picture(spec: dict[str, Any], may_fetch: bool = True) -> tuple[str, int]:
    """Vega-Lite as a small PNG in base64, and the width to show it at."""
    import vl_convert
    from PIL import Image

    drawn = vl_convert.vegalite_to_png(spec, scale=SCALE, allowed_base_urls=None if may_fetch else [])
    whole, small = Image.open(io.BytesIO(drawn)).convert("RGB"), io.BytesIO()
    whole.quantize(128, Image.Quantize.FASTOCTREE).save(small, "PNG")
    return base64.b64encode(small.getvalue()).decode(), round(whole.width / SCALE)


def bundle(spec: dict[str, Any], label: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The outputs for a Vega-Lite spec, and their metadata."""
    if is_for_export():
        return {VEGA_LITE: spec, "text/plain": label}, {}
    import vl_convert

    vega = vl_convert.vegalite_to_vega(spec) | {"$schema": "https://vega.github.io/schema/vega/v5.json"}
    options = {"actions": False, "renderer": "svg"}  # a canvas would keep its colours when the theme changes
    outputs = {VEGA: themed(vega), "text/plain": label}
    metadata: dict[str, Any] = {VEGA: {"embed_options": options | alt.renderers.options.get("embed_options", {})}}
    try:
        outputs["image/png"], width = picture(spec)
    except ValueError:
        if '"url"' not in json.dumps(vega):
            raise
        return outputs, metadata  # its rows are at an address that only the browser can read
    return outputs, metadata | {"image/png": {"width": width}}


class _Offline:
    """Marks a chart, and so whatever holds it, as one to draw with no network."""

    def __repr__(self) -> str:
        return f"<chart {digest(styled(self))}>"


class _Ours(_Offline):
    """Marks a chart whose colours mean nothing in the chart next to it."""


@cache
def _class_for(mark: type, kind: type) -> type:
    return kind if issubclass(kind, mark) else type(kind.__name__, (mark, kind), {})


def _marked(chart: AnyChart, mark: type) -> AnyChart:
    copy = chart.copy(deep=False)
    kind: type = chart.__class__
    object.__setattr__(copy, "__class__", _class_for(mark, kind))
    return copy


def ours(chart: AnyChart) -> AnyChart:
    """One of armorlab's own charts, ready to show."""
    return _marked(chart, _Ours)


def offline(chart: AnyChart) -> AnyChart:
    """Your own Altair chart, made to draw with no network as armorlab's charts do.

    Parameters
    ----------
    chart
        Any Altair chart. It is copied, not changed.
    """
    return _marked(chart, _Offline)


def _inner(chart: Any, keys: tuple[str, ...] = HOLDERS) -> list[Any]:
    found = [chart._get(key, []) for key in keys] if isinstance(chart, alt.SchemaBase) else []
    return [each for part in found for each in (part if isinstance(part, list | tuple) else [part])]


def _holds(chart: Any, mark: type) -> bool:
    return isinstance(chart, mark) or any(_holds(each, mark) for each in _inner(chart))


def _keep_apart(chart: Any, spec: dict[str, Any]) -> None:
    """Give charts that stand beside ours their own colours and legends, unless the user has said otherwise."""
    for key in CONCATS:
        if key in spec and any(_holds(each, _Ours) for each in _inner(chart, (key,))):
            if not {"scale", "legend"} & set(spec.get("resolve", {})):
                spec["resolve"] = spec.get("resolve", {}) | {"scale": dict(APART)}
            for each, its_spec in zip(_inner(chart, (key,)), spec[key], strict=True):
                _keep_apart(each, its_spec)


_as_altair_shows = alt.TopLevelMixin._repr_mimebundle_


def _show(chart: Any, *args: Any, **kwargs: Any) -> Any:
    if not _holds(chart, _Offline):
        return _as_altair_shows(chart, *args, **kwargs)
    spec = styled(chart)
    _keep_apart(chart, spec)
    chosen = alt.renderers.get()
    if chosen and alt.renderers.active != "default" and not is_for_export():
        return chosen(spec)
    return bundle(spec, f"<chart {digest(spec)}>")


# `alt.hconcat` and its like give Altair's own classes, so only the method that they all share can see what they hold.
alt.TopLevelMixin._repr_mimebundle_ = _show  # type: ignore[method-assign, assignment]


def everywhere() -> None:
    """Make every Altair chart show as ours do. Only the kernels of `export` and `refresh` call this."""
    alt.renderers.register("armorlab", lambda spec, **_: bundle(_in_style(spec), f"<chart {digest(spec)}>"))
    alt.renderers.enable("armorlab")
