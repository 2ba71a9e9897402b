"""Charts and panels as the page's script draws them. A chart is a panel with no controls and one position."""

import base64
import gzip
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from armorlab.charts import outputs
from armorlab.core.errors import ArmorError
from armorlab.panels import positions


class Screens(NamedTuple):
    """`packed` is every position, as gzipped JSON. A reader with no scripts gets `above`, the `picture` and `below`."""

    packed: str
    picture: str
    width: int
    above: str = ""
    below: str = ""
    is_panel: bool = False


def _packed(recorded: Mapping[str, Any]) -> str:
    return base64.b64encode(gzip.compress(json.dumps(recorded).encode(), 6, mtime=0)).decode()


def _picture(spec: dict[str, Any]) -> tuple[str, int]:
    try:
        return outputs.picture(spec, may_fetch=False)
    except ValueError as error:
        raise ArmorError(
            "A chart cannot be drawn, so nothing was written. If it takes its rows from a file or an address, read "
            f"them into a DataFrame first. Vega says: {str(error).splitlines()[1:2] or error}"
        ) from None


def _stretches(plot: Mapping[str, Any]) -> bool:
    is_faceted = {"facet", "row", "column"} & set(plot.get("encoding", {}))
    shapes = (layer.get("encoding", {}).get("shape", {}) for layer in plot.get("layer", []))
    is_figure = any(shape.get("scale", {}) is None for shape in shapes)  # its outlines would come apart
    return isinstance(plot.get("width"), int | float) and not is_faceted and not is_figure


def _has_a_legend(part: Any) -> bool:
    if isinstance(part, list):
        return any(map(_has_a_legend, part))
    if not isinstance(part, dict):
        return False
    channels = part.get("encoding", {})
    is_keyed = any(
        "value" not in channels[name] or "condition" in channels[name] for name in outputs.APART if name in channels
    )
    return is_keyed or any(_has_a_legend(part.get(key)) for key in outputs.HOLDERS)


def _parts(spec: dict[str, Any], key: str) -> list[dict[str, Any]]:
    """The charts that a concatenation holds, if they share no legend, axis, title or control; else the whole."""
    scales, parts = spec.get("resolve", {}).get("scale", {}), spec.get(key, [])
    are_apart = scales.get("color") == "independent" or sum(map(_has_a_legend, parts)) < 2
    if not parts or not are_apart or "shared" in scales.values() or {"params", "title", "transform"} & set(spec):
        return [spec]
    shared = {name: spec[name] for name in ("data", "background") if name in spec}
    return [each for part in parts for each in _parts(shared | part, key)]


def _side_by_side(spec: dict[str, Any]) -> list[dict[str, Any]]:
    parts = next((_parts(spec, key) for key in outputs.CONCATS if key in spec), [spec])
    return parts if parts == [spec] else [plot for part in parts for plot in _side_by_side(part)]


def of_chart(spec: dict[str, Any]) -> Screens:
    """From Vega-Lite. It is parted into rows of plots, which can wrap on a phone."""
    themed = outputs.themed(spec)
    shared = {name: themed.pop(name) for name in ("$schema", "config", "datasets") if name in themed}
    rows = [_side_by_side(row) for row in _parts(themed, "vconcat")]
    about = [[{"stretches": _stretches(plot), "rows": []} for plot in row] for row in rows]
    laid_out = shared | {"vconcat": [{"hconcat": row} for row in rows], "usermeta": {"plots": about}}
    screen = {"spec": json.dumps(laid_out), "rows": {}, "above": "", "below": ""}
    return Screens(_packed(positions.packed([], [screen])), *_picture(spec))


def of_panel(state: Mapping[str, Any]) -> Screens:
    """From the state of a panel's `Live` widget."""
    frame, spec = state["frame"], json.loads(state["spec"])
    screen = positions.screen(state["spec"], frame)
    rows = {name: json.loads(each) for name, each in frame["rows"].items()}
    on_paper = spec | {"datasets": spec.get("datasets", {}) | rows, "background": outputs.STYLE["background"]}
    picture = _picture(on_paper) if spec["vconcat"] else ("", 0)
    recorded = state.get("positions") or positions.packed([], [screen])
    return Screens(_packed(recorded), *picture, screen["above"], screen["below"], is_panel=True)
