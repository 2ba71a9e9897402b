"""What if a rule were different? The rows of `al.what_if`, under sliders."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Self

import pandas as pd

from armorlab.analysis.design.variations import Variations
from armorlab.analysis.design.what_if import REFUSED
from armorlab.charts import outputs
from armorlab.charts.variations import Drawing
from armorlab.core.errors import ArmorError
from armorlab.core.fields import several, show
from armorlab.panels import controls, positions
from armorlab.panels.live import View
from armorlab.panels.panel import Panel
from armorlab.render import html

MOST_FIGURES = 8


class WhatIf(Panel):
    """A slider for the marker on the axis, and one for each other cause that is not in the legend."""

    def __init__(self, found: Variations) -> None:
        super().__init__()
        self._found, self._drawing = found, Drawing(found, 720)
        labels = found.labels([found.x, *found.others])
        self._sliders = {name: self.on(self._slider(name, label)) for name, label in labels.items()}
        self._figures = found.figures()[:MOST_FIGURES]
        self.children = (controls.grid(self._sliders.values(), 2), self.live)
        self.refresh()

    def keep_all_live(self) -> Self:
        """Keep every slider live. The marker's gives way if it must, since the chart still shows the whole axis."""
        counts = {slider.description: len(slider.options) for slider in self._sliders.values() if slider.options[1:]}
        if math.prod(counts.values()) > positions.MOST_POSITIONS and len(counts) > 1:
            counts.pop(self._sliders[self._found.x].description, None)
        try:
            positions.check_count(counts)
        except ArmorError as error:
            raise ArmorError(f"{error} Give your choice to al.panels.what_if as live=.") from None
        return self.keep_live(*counts)

    def _slider(self, name: str, label: str) -> Any:
        """It starts nearest to where the rules stand, if its values reach there, and else in the middle."""
        values, now = self._found.causes[name], self._found.now(name)
        words = [self._found.worded(name, value) for value in values]
        if all(isinstance(each, int | float) for each in (now, *values)) and min(values) < now < max(values):
            now = min(values, key=lambda value: abs(value - now))
        return controls.steps(label, words, words[values.index(now) if now in values else (len(values) - 1) // 2])

    @property
    def position(self) -> dict[str, Any]:
        """The value at which each slider stands, by its column."""
        return {name: self._found.causes[name][slider.index] for name, slider in self._sliders.items()}

    def _figure(self, name: str, value: Any) -> str:
        if value is not None and name in self._found.shares:
            return f"{value:.1%}"
        return show(round(value, 3) if isinstance(value, float) else value)

    def _numbers(self, rows: list[dict[Any, Any]]) -> tuple[str, str]:
        """The figures at the marker: tiles above the chart, or else a table below it with a row for each line."""
        found, by = self._found, self._found.by
        reasons = dict.fromkeys(row[REFUSED] for row in rows if row.get(REFUSED))
        refusals = "".join(html.problem(f"No result: {reason}", "status") for reason in reasons)
        titles = [found.title(name) for name in self._figures]
        figures = [[self._figure(name, row[name]) for name in self._figures] for row in rows]
        if not rows:
            return "", html.note("There is no row for these values.")
        if by is None:
            return html.tiles(zip(titles, figures[0], strict=True)), refusals
        lines = [[found.worded(by, row[by]), *each] for row, each in zip(rows, figures, strict=True)]
        return "", html.table([found.title(by), *titles], lines) + refusals

    def view(self) -> View:
        """The chart with its marker, and the figures there."""
        found, others = self._found, self.position
        above, below = self._numbers(found.where(others))
        marked = others.pop(found.x)
        if left_out := [found.title(name) for name in found.moving if name not in self._figures]:
            below += html.note(f"Not shown: {'; '.join(left_out)}.")
        below += "".join(html.note(f"{found.title(name)} = {value}") for name, value in found.held.items())
        return View([[self._drawing.plot(others, self._drawing.question(), [marked])]], above, below)


def what_if(
    rows: pd.DataFrame,
    y: str | None = None,
    x: str | None = None,
    by: str | None = None,
    at: Mapping[str, Any] | None = None,
    live: positions.Wanted | Iterable[positions.Wanted] | None = None,
) -> WhatIf:
    """What if the rules were different? The chart of some variations, with sliders that work in an exported page too.

    Parameters
    ----------
    rows
        Rows from `al.what_if`.
    y, x, by, at
        As for `al.charts.what_if`. One slider moves a marker along `x`, and each other thing that varies has its own.
    live
        The sliders that readers can move in an exported page, as for `keep_live`. Unless given, they all are.
    """
    panel = WhatIf(Variations(rows, y, x, by, at))
    if live is not None:
        return panel.keep_live(*([live] if isinstance(live, str | Mapping) else several(live, "live", 100, least=0)))
    return panel.keep_all_live() if outputs.is_for_export() else panel
