"""A party's member in the app's wardrobe: says who is being dressed, and gives the kit back to them."""

from collections.abc import Callable
from typing import NamedTuple

import ipywidgets as widgets

from armorlab.panels import controls
from armorlab.panels.panel import Controlled
from armorlab.render import html


class Fitting(NamedTuple):
    """Who is being dressed. `give_back` puts the current kit on them, or refuses."""

    who: str
    party: str
    give_back: Callable[[], None]


class FittingBar:
    """`row` shows while a member is being dressed. `go_to` turns to one of the app's pages."""

    def __init__(self, panel: Controlled, go_to: Callable[[str], None]) -> None:
        self._go_to = go_to
        self._fitting: Fitting | None = None
        self._words = widgets.HTML()
        self._give = panel.on(controls.button("Give the kit back", "check"), lambda _: self._give_back())
        self._give.button_style = "primary"
        cancel = panel.on(controls.button("Leave them as they were", "times"), lambda _: self._end())
        self.row = controls.grid([self._words, self._give, cancel], "minmax(0, 1fr) auto auto")
        self.row.add_class("armorlab-fitting")
        self.row.layout.display, self.row.layout.align_items, self.row.layout.padding = "none", "center", "8px 12px"
        self.row.layout.border = "2px solid var(--armorlab-accent)"

    def begin(self, fitting: Fitting) -> None:
        """Go to the wardrobe with a member, whose kit is now the current one."""
        self._fitting, self.row.layout.display = fitting, None
        rest = f"{fitting.party} changes only when you give the kit back."
        self._words.value = html.block(html.news(f"You are dressing {fitting.who}.", rest))
        self._go_to("Dress")

    def _give_back(self) -> None:
        if self._fitting:
            self._fitting.give_back()
            self._end()

    def _end(self) -> None:
        self._fitting, self.row.layout.display = None, "none"
        self._go_to("Party")
