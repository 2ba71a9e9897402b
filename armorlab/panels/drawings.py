"""A panel's plots as Vega-Lite without their rows. Altair is slow to write a plot, so each is written only once."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import altair as alt

from armorlab.charts import outputs
from armorlab.charts.plots import GAP_BENEATH, GAP_BESIDE, Chart, Plot

MOST_REMEMBERED = 32


class Drawing(NamedTuple):
    """All of a plot but its rows. `names` holds what each set of rows is called on the page."""

    draw: Callable[..., Chart]
    fixed: Mapping[str, Any]
    names: Mapping[str, str]
    stretches: bool

    @classmethod
    def of(cls, plot: Plot, place: str) -> "Drawing":
        """The drawing of a plot, at some place in its panel."""
        return cls(plot.draw, plot.fixed, {key: f"{key}_{place}" for key in plot.data}, plot.stretches)


class Drawings:
    """Writes drawings, and remembers the latest."""

    def __init__(self) -> None:
        self._written: deque[tuple[Drawing, dict[str, Any]]] = deque(maxlen=MOST_REMEMBERED)

    def _spec(self, drawing: Drawing) -> dict[str, Any]:
        for known, spec in self._written:
            if known == drawing:
                return spec
        rows = {key: alt.NamedData(name) for key, name in drawing.names.items()}
        spec = outputs.styled(drawing.draw(**rows, **drawing.fixed))
        self._written.append((drawing, spec))
        return spec

    def arranged(self, drawings: Sequence[Sequence[Drawing]]) -> dict[str, Any]:
        """Rows of drawings as one chart, laid out as `plots.arrange` would."""
        apart = {"scale": outputs.APART}
        whole: dict[str, Any] = {"datasets": {}, "vconcat": [], "spacing": GAP_BENEATH, "resolve": apart}
        for row in drawings:
            plots = [dict(self._spec(drawing)) for drawing in row]
            for plot in plots:
                whole["datasets"] |= plot.pop("datasets", {})
                whole |= {key: plot.pop(key) for key in ("$schema", "config")}  # every plot has the same
            whole["vconcat"].append({"hconcat": plots, "spacing": GAP_BESIDE, "resolve": apart})
        return whole
