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


def _in_rows(spec: dict[str, Any]) -> dict[str, Any]:
    """A chart as rows of plots. Only those that share no legend and no control can be parted, to wrap on a phone."""
    parts = [spec, *spec.get("vconcat", [])]
    are_apart = all(part.get("resolve", {}).get("scale", {}).get("color") == "independent" for part in parts)
    in_rows = parts[1:] and all("hconcat" in row and "title" not in row for row in parts[1:])
    if are_apart and in_rows and not {"params", "title", "transform"} & set(spec):
        return spec
    return {"vconcat": [{"hconcat": [spec]}]}


def of_chart(spec: dict[str, Any]) -> Screens:
    """From Vega-Lite."""
    rows = _in_rows(outputs.themed(spec))
    about = [[{"stretches": _stretches(plot), "rows": []} for plot in row["hconcat"]] for row in rows["vconcat"]]
    screen = {"spec": json.dumps(rows | {"usermeta": {"plots": about}}), "rows": {}, "above": "", "below": ""}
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
