"""Showing Altair charts with no network and no global setting.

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


def styled(chart: Any) -> dict[str, Any]:
    """A chart's Vega-Lite, in armorlab's style where the chart sets none of its own."""
    with alt.data_transformers.enable("default", max_rows=None):
        spec: dict[str, Any] = chart.to_dict(validate=False)
    return spec | {"config": alt.utils.update_nested(STYLE, spec.get("config", {}), copy=True)}


def themed(spec: dict[str, Any]) -> dict[str, Any]:
    """Vega or Vega-Lite that follows the page's theme, unless it has a background of its own."""

    def follow(part: Any) -> Any:
        if isinstance(part, list):
            return [follow(each) for each in part]
        if isinstance(part, dict):
            # Rows are the user's, and a scale cannot blend a colour that only the browser knows.
            return {k: v if k in ("datasets", "values", "range") else follow(v) for k, v in part.items()}
        return "currentColor" if part in (INK, SOFT_INK) else part

    if spec.get("background", STYLE["background"]) != STYLE["background"]:
        return spec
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
    png, width = picture(spec)
    options = {"actions": False, "renderer": "svg"}  # a canvas would keep its colours when the theme changes
    outputs = {VEGA: themed(vega), "image/png": png, "text/plain": label}
    return outputs, {"image/png": {"width": width}, VEGA: {"embed_options": options}}


class _Offline:
    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        return bundle(styled(self), repr(self))

    def __repr__(self) -> str:
        return f"<chart {digest(styled(self))}>"

    def __or__(self, other: Any) -> Any:
        return offline(alt.hconcat(self, other))  # type: ignore[arg-type]

    def __and__(self, other: Any) -> Any:
        return offline(alt.vconcat(self, other))  # type: ignore[arg-type]

    def __add__(self, other: Any) -> Any:
        return offline(alt.layer(self, other))  # type: ignore[arg-type]

    def facet(self, *args: Any, **kwargs: Any) -> Any:
        return offline(super().facet(*args, **kwargs))  # type: ignore[misc]


@cache
def _class_for(kind: type) -> type:
    return kind if issubclass(kind, _Offline) else type(kind.__name__, (_Offline, kind), {})


def offline(chart: AnyChart) -> AnyChart:
    """Your own Altair chart, made to draw with no network as armorlab's charts do.

    Parameters
    ----------
    chart
        Any Altair chart. It is copied, not changed.
    """
    copy = chart.copy(deep=False)
    kind: type = chart.__class__
    object.__setattr__(copy, "__class__", _class_for(kind))
    return copy


def everywhere() -> None:
    """Make every Altair chart show as ours do. Only the kernels of `export` and `refresh` call this."""
    alt.renderers.register("armorlab", lambda spec, **_: bundle(spec, f"<chart {digest(spec)}>"))
    alt.renderers.enable("armorlab")
