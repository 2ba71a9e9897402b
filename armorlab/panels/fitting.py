"""A party's member in the app's wardrobe: says who is being dressed, and gives the kit back to them."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import ipywidgets as widgets

from armorlab.core.kit import Kit
from armorlab.files import page_store
from armorlab.files.unsaved import Position
from armorlab.panels import controls
from armorlab.panels.desk import Desk
from armorlab.panels.panel import Controlled
from armorlab.render import html

MEMBER, SET_ASIDE = "member being dressed", "kit set aside"
"""Their names in the desk's memory."""


class Fitting(NamedTuple):
    """Who is being dressed: the shelf's label for their system, their party's file, and their kit as that had it."""

    who: str
    system: str
    file: str
    was: str


class FittingBar:
    """`row` shows while a member is being dressed, which outlasts a restart.

    `go_to` turns to one of the app's pages. `give_back` puts the current kit on the member, or refuses.
    """

    def __init__(
        self, panel: Controlled, desk: Desk, go_to: Callable[[str], None], give_back: Callable[[Fitting], None]
    ) -> None:
        self._desk, self._go_to, self._put_on = desk, go_to, give_back
        self._words = widgets.HTML()
        self._give = panel.on(controls.button("Give the kit back", "check"), lambda _: self._give_back())
        self._give.button_style = "primary"
        cancel = panel.on(controls.button("Leave them as they were", "times"), lambda _: self._end())
        self.row = controls.grid([self._words, self._give, cancel], "minmax(0, 1fr) auto auto")
        self.row.add_class("armorlab-fitting")
        self.row.layout.display, self.row.layout.align_items, self.row.layout.padding = "none", "center", "8px 12px"
        self.row.layout.border = "2px solid var(--armorlab-accent)"

    @property
    def _fitting(self) -> Fitting | None:
        with suppress(*page_store.DAMAGED):
            fitting = Fitting(*map(str, self._desk.memory.get(MEMBER)))
            return fitting if fitting.system in self._desk.shelf.given else None
        return None

    def begin(self, fitting: Fitting, kit: Kit, remark: str) -> None:
        """Set the current kit aside, and go to the wardrobe with a member's."""
        if self._fitting is None:  # or else the current kit is another member's
            self._desk.memory.set(SET_ASIDE, list(self._desk.position))
        self._desk.memory.set(MEMBER, list(fitting))
        self._desk.take(kit, remark, own=False)
        self._go_to("Dress")

    def follow(self) -> None:
        """Say who is being dressed, if anyone is."""
        fitting = self._fitting
        self.row.layout.display = None if fitting else "none"
        if fitting:
            rest = f"{fitting.file.rpartition('.')[0]} changes only when you give the kit back."
            self._words.value = html.block(html.news(f"You are dressing {fitting.who}.", rest))

    def _give_back(self) -> None:
        if fitting := self._fitting:
            self._put_on(fitting)
            self._end()

    def _end(self) -> None:
        memory = self._desk.memory
        with suppress(*page_store.DAMAGED):
            self._desk.return_to(Position(*memory.get(SET_ASIDE)))
        memory.set(MEMBER, None)
        memory.set(SET_ASIDE, None)
        self._go_to("Party")
