"""The armory: every panel as one page, around one current kit. `armorlab app` serves it."""

import os
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.files.campaign import campaign
from armorlab.panels import bars
from armorlab.panels.best_kit import Shop
from armorlab.panels.chart_first import hold_back
from armorlab.panels.converter import Converter
from armorlab.panels.curves import ArmorTypes, Penalties, Wear
from armorlab.panels.desk import Desk
from armorlab.panels.desk_panel import DeskPanel, first_kit
from armorlab.panels.duel import Duel
from armorlab.panels.fitting import Fitting, FittingBar
from armorlab.panels.house_rules import HouseRules
from armorlab.panels.panel import Controlled, message
from armorlab.panels.party import Party
from armorlab.panels.protect import Protect
from armorlab.panels.shelf import Shelf
from armorlab.panels.wardrobe import Wardrobe
from armorlab.panels.worth_wearing import WorthWearing
from armorlab.render import html
from armorlab.render.templating import part
from armorlab.rulebooks.piecemeal import curves

Maker = Callable[[Desk], DeskPanel]
PAGES: dict[str, Maker] = {
    "Dress": Wardrobe,
    "Protect": Protect,
    "Shop": Shop,
    "Compare": Duel,
    "Convert": Converter,
    "Party": Party,
    "Rules": HouseRules,
}
BY_ARMOR_TYPE: dict[str, Maker] = {
    "Is it worth wearing?": WorthWearing,
    "Armor type": ArmorTypes,
    "Penalties": Penalties,
    "Wear": Wear,
}
"""What Protect offers in a system that has armor types."""


def _buttons(options: list[str], label: str, style: str) -> Any:
    made = widgets.ToggleButtons(options=options, description=label)
    made.add_class(style)
    return made


class Armory(Controlled):
    """The pages, of which `page` is on show. `kit` is the current kit."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.add_class("armorlab-armory")
        self.desk, desk.is_shared, desk.on_change = desk, True, self._follow
        self._built: dict[str, DeskPanel] = {}
        self.page: DeskPanel | None = None
        self._tabs = self.on(_buttons(list(PAGES), "Page", "armorlab-pages"))
        self._question = self.on(_buttons(list(BY_ARMOR_TYPE), "Question", "armorlab-questions"))
        self._bars = bars.RulesBar(self, desk, self._switch), bars.KitBar(self, desk, self._typed, self._try_example)
        self._with_kit, self._without_kit = bars.rows(*self._bars), bars.rows(self._bars[0], None)
        self._title, self._trouble = widgets.HTML(part("masthead")), widgets.HTML()
        self._head, self._body = widgets.VBox(), widgets.VBox()
        self._head.add_class("armorlab-head")
        self._fitting = FittingBar(self, desk, self._go_to, self._give_back)
        self.children = [
            self._title,
            self._tabs,
            self._fitting.row,
            self._head,
            self._question,
            self._trouble,
            self._body,
        ]
        with self.handling():
            pass

    @property
    def kit(self) -> Kit:
        """The current kit."""
        return self.desk.kit

    def _go_to(self, page: str) -> None:
        self._tabs.value = page

    def _page(self, name: str) -> DeskPanel:
        """A page, which is built when it is first needed."""
        if name not in self._built:
            page = self._built[name] = (PAGES | BY_ARMOR_TYPE)[name](self.desk)
            if isinstance(page, Party):
                page.to_wardrobe = self._fitting.begin
        return self._built[name]

    def _give_back(self, fitting: Fitting) -> None:
        party = self._page("Party")
        assert isinstance(party, Party)
        party.take_back(fitting)

    def _switch(self, system: str) -> None:
        (self.page or self.desk).switch(system)

    def _typed(self, text: str) -> None:
        (self.page.typed if self.page else self.desk.edit)(text)

    def _try_example(self, example: Kit) -> None:
        (self.page or self.desk).try_example(example)

    def _follow(self) -> None:
        hold_back(self.controls.values())
        with self.quietly():
            for bar in self._bars:
                bar.follow()
            self._fitting.follow()

    def is_outdated(self) -> bool:
        """Whether the page on show is."""
        return self.page is not None and self.page.is_outdated()

    def refuse(self, why: str) -> None:
        """Show what went wrong, over the page."""
        self._trouble.value = html.block(html.problem(self.desk.worded(why)))
        self._trouble.layout.display = None

    def refresh(self) -> None:
        """Show the chosen page, building it if this is its first showing."""
        has_questions = self._tabs.value == "Protect" and curves.has_armor_types(self.kit.rules)
        name = self._question.value if has_questions else self._tabs.value
        self._question.layout.display = None if has_questions else "none"
        self._trouble.value, self.page = "", self._built.get(name)
        try:
            self.page = self._page(name)
            self.page.begin()
        except Exception as error:
            self.page = None  # what it still shows is of another kit
            self.refuse(message(error))
        self._body.children = [self.page] if self.page else []
        self._head.children = self._without_kit if self.page and not self.page.picks_kit else self._with_kit
        self._trouble.layout.display = None if self._trouble.value else "none"
        self.desk.settle()


def armory(folder: str | os.PathLike[str] = ".", *systems: Ruleset) -> Armory:
    """Everything in one page: dress, protect, shop, compare, convert, party and rules, around one current kit.

    Parameters
    ----------
    folder
        The campaign folder. Unless given, it is the notebook's own.
    *systems
        Any systems of your own, or other rules to stand in for a book. It opens on the first.
    """
    given = tuple(map(as_rules, systems))
    shelf = Shelf(campaign(folder, *given), given)
    return Armory(Desk(shelf, first_kit(given[0] if given else shelf[next(iter(shelf.given))]), "armory"))
