"""A `Plot` is a drawing and its rows, kept apart so that a panel can draw once and send only rows after that."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, NamedTuple, ParamSpec

import altair as alt
import pandas as pd

from armorlab.charts import outputs
from armorlab.charts.outputs import APART, ours

P = ParamSpec("P")
Rows = pd.DataFrame | list[dict[str, Any]]
Data = pd.DataFrame | alt.NamedData
Chart = Any
"""Any of Altair's chart classes, which share no useful base."""

# Okabe and Ito's colours, which stay distinct under colour blindness.
ORANGE, SKY, GREEN, YELLOW = "#E69F00", "#56B4E9", "#009E73", "#F0E442"
BLUE, RED, PINK, INK, GREY = "#0072B2", "#D55E00", "#CC79A7", outputs.INK, "#8A8A8A"
SERIES = (BLUE, ORANGE, GREEN, RED, SKY, PINK, "#8C6D31", GREY)  # brown for their black, which a dark page would hide
WIDTH, HEIGHT = "item.mark.group.width", "item.mark.group.height"
"""A plot's size in a mark's expression. Beside another chart, `width` and `height` would not be its own."""
GAP_BESIDE, GAP_BENEATH = 24, 18


class Plot(NamedTuple):
    """`draw` takes each entry of `data` and of `fixed` as a keyword; only a change in `fixed` needs a new drawing."""

    draw: Callable[..., Chart]
    data: Mapping[str, Rows]
    fixed: Mapping[str, Any]

    @property
    def stretches(self) -> bool:
        """Whether it can be drawn at any width. A figure or a grid of tiles has a size of its own."""
        return "width" in self.fixed or "size" in self.fixed

    def chart(self) -> Chart:
        """The drawing with its rows in it."""
        return self.draw(**{name: pd.DataFrame(rows) for name, rows in self.data.items()}, **self.fixed)


Layout = Sequence[Sequence[Plot]]


def alone(layout: Layout) -> Plot | Layout:
    """A layout of one plot as that plot, which a user can then resize or lay another chart over."""
    return layout[0][0] if len(layout) == len(layout[0]) == 1 else layout


def _apart() -> alt.Resolve:
    return alt.Resolve(scale=alt.ScaleResolveMap(**APART))


def arrange(charts: Sequence[Sequence[Chart]]) -> Chart:
    """Rows of charts as one, each with its own scales and legends."""
    rows = (alt.hconcat(*row, spacing=GAP_BESIDE, resolve=_apart()) for row in charts)
    return alt.vconcat(*rows, spacing=GAP_BENEATH, resolve=_apart())


def drawn(function: Callable[P, Plot | Layout]) -> Callable[P, Chart]:
    """A public chart function from one that gives plots."""

    @wraps(function)
    def chart(*args: P.args, **kwargs: P.kwargs) -> Chart:
        found = function(*args, **kwargs)
        return ours(found.chart() if isinstance(found, Plot) else arrange([[p.chart() for p in row] for row in found]))

    return chart
