"""The widget that shows a panel's results: a chart between two blocks of HTML."""

import json
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import anywidget
import pandas as pd
import traitlets

from armorlab.charts import outputs
from armorlab.charts.plots import Layout, Rows
from armorlab.charts.vega_script import vega_script
from armorlab.panels.chart_first import hold_back
from armorlab.panels.drawings import Drawing, Drawings
from armorlab.render import html

_SCRIPTS = ("keys.js", "connection.js", "copy.js", "tables.js", "patch.js", "live_plot.js", "live.js")
_STYLES = ("live.css", "wardrobe.css", "copy.css")


def sources(*names: str) -> str:
    """Some of the panels' scripts or style sheets, as one."""
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


STYLES = sources(*_STYLES)


class View(NamedTuple):
    """All that a panel shows for one position of its controls."""

    plots: Layout
    above: str = ""
    below: str = ""
    beside: str = ""
    """HTML that follows the first plot."""


@cache
def script() -> str:
    """Our scripts with Vega built in, so that nothing is fetched."""
    return "\n".join([vega_script(), sources(*_SCRIPTS)])


def _json(rows: Rows) -> str:
    if isinstance(rows, pd.DataFrame):
        return rows.to_json(orient="records")
    try:
        return json.dumps(rows, default=lambda value: value.item(), allow_nan=False)
    except ValueError:  # JSON has no NaN; pandas is slower, but writes it as null
        return _json(pd.DataFrame(rows))


class Live(anywidget.AnyWidget):
    """Holds a chart's drawing in `spec`, and its rows and words in `frame`. An export adds other `positions`."""

    _css = STYLES
    spec = traitlets.Unicode("").tag(sync=True)
    frame: Any = traitlets.Dict().tag(sync=True)
    positions: Any = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        self._esm = script()
        self._drawings = Drawings()
        self._drawn: list[list[Drawing]] | None = None
        self._on_paper: dict[str, Any] = {}
        self._above = self.refusal = ""
        self._view, self._is_foreshown = View([]), False
        super().__init__(frame={"rows": {}, "above": "", "below": "", "count": 0})

    def show(self, view: View) -> None:
        """Send a view in one message, with a new drawing only if the old one will not do."""
        drawings = [[Drawing.of(plot, f"{i}_{j}") for j, plot in enumerate(row)] for i, row in enumerate(view.plots)]
        pairs = zip(chain(*view.plots), chain(*drawings), strict=True)
        rows = {name: _json(plot.data[key]) for plot, drawing in pairs for key, name in drawing.names.items()}
        with self.hold_sync():
            if drawings != self._drawn:
                self._on_paper, self._drawn = self._drawings.arranged(drawings), drawings
                about = [[{"stretches": d.stretches, "rows": list(d.names.values())} for d in row] for row in drawings]
                self.spec = json.dumps(outputs.themed(self._on_paper) | {"usermeta": {"plots": about}})
            self._view, self._is_foreshown = view, False
            self._above, self.refusal = html.to_copy(view.above), ""
            self._post(rows=rows, above=self._above, below=html.to_copy(view.below), beside=view.beside)

    def foreshow(self, view: View) -> None:
        """Show what a change will give, ahead of the slow work that makes it. A refusal takes it back."""
        good = self._view
        self.show(view)
        self._view, self._is_foreshown = good, True
        hold_back([self], work_follows=True)

    def refuse(self, message: str, stale: bool = False) -> None:
        """Show what went wrong over the last good view, which is dimmed if it is `stale` for the controls."""
        if self._is_foreshown:
            self.show(self._view)
        numbers, self.refusal = "" if stale else self._above, message
        self._post(above=html.problem(message) + numbers, stale=stale)

    def wait(self) -> None:
        """Dim the view until the next one comes."""
        self._post(working=True)

    def _post(self, **changed: Any) -> None:
        self.frame = self.frame | {"working": False, "stale": False, "count": self.frame["count"] + 1} | changed

    def still(self, label: str) -> tuple[dict[str, Any], dict[str, Any]]:
        """The view as a picture and a digest, for a notebook that is read without running."""
        rows = {name: json.loads(rows) for name, rows in self.frame["rows"].items()}
        spec = self._on_paper | {"datasets": self._on_paper["datasets"] | rows}
        return outputs.bundle(spec, f"<{label} {outputs.digest(spec, self.frame['above'], self.frame['below'])}>")
