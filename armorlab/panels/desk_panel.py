"""A panel that works at a desk: it says which rules it uses, and is laid out anew when they change."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from armorlab.charts import outputs
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.files.campaign import Campaign
from armorlab.panels import bars, positions
from armorlab.panels.chart_first import hold_back
from armorlab.panels.desk import Desk
from armorlab.panels.memory import KeptControls
from armorlab.panels.panel import Panel
from armorlab.panels.shelf import Shelf

ANY_SYSTEM = ("bonus", "damage", "attacks")
"""The keywords of an attacker that mean the same in every system."""


def first_kit(subject: Kit | Ruleset) -> Kit:
    """The kit given, or else an example from the rules given: the system's choice, or the middle of its list."""
    if isinstance(subject, Kit):
        return subject
    kits = as_rules(subject, "The subject of a panel").kits()
    if subject.system.display.example in kits:
        return kits[subject.system.display.example]
    named = [kit for label, kit in kits.items() if label not in subject.suits]
    examples = named or list(kits.values()) or [subject.wear()]
    return examples[len(examples) // 2]


def desk_for(page: str, subject: Kit | Ruleset, *others: Ruleset, one_system: bool = False) -> Desk:
    """A desk of its own for a notebook's panel, in the notebook's folder. The same call resumes the same work."""
    kit = first_kit(subject)
    given = (kit.rules, *map(as_rules, others))
    return Desk(Shelf(Campaign(Path(), given), given, one_system), kit, f"{page}, {kit.rules.label}: {kit}")


class DeskPanel(Panel):
    """A subclass makes in `__init__` what outlasts a change of rules, and the rest in `lay_out`. `begin` shows it."""

    picks_kit = True
    """Whether the panel's head has the controls for the current kit, and not only those for the rules."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.desk, self.kept = desk, KeptControls(desk.memory)
        self._bars: list[Any] = []
        self._head: list[Any] = []
        if not desk.is_shared:  # the app has one head for all its pages
            rules = bars.RulesBar(self, desk, self.switch)
            kit = bars.KitBar(self, desk, self.typed, self.try_example) if self.picks_kit else None
            self._bars, self._head = [rules, *filter(None, [kit])], bars.rows(rules, kit)
        self._lasting: dict[str, Any] = {}
        self._laid_out_for: object = None

    def begin(self) -> Self:
        """Show the view, as at first. A refusal here is raised, as from any other call."""
        self._lasting = self._lasting if self._laid_out_for else dict(self.controls)
        with self.quietly():
            self.refresh()
        return self

    def lay_out(self) -> list[Any]:
        """Make the controls for the desk's rules, and give their rows."""
        raise NotImplementedError

    def shape(self) -> object:
        """All that the controls depend on."""
        return self.desk.now.system, self.desk.kit.rules

    def keep_attacker(self, rules: Ruleset, asked: dict[str, Any]) -> list[Any]:
        """Make controls, by the keyword of `odds` that each sets, those of the one attacker that all pages meet."""
        for name, control in asked.items():
            self.kept.add(name if name in ANY_SYSTEM else f"{name} in {rules.name}", control)
        return list(asked.values())

    def switch(self, system: str) -> None:
        """Turn to another system."""
        self.desk.switch(system)

    def typed(self, text: str) -> None:
        """Take kit text."""
        self.desk.edit(text)

    def try_example(self, example: Kit) -> None:
        """Put on an example."""
        self.desk.try_example(example)

    def live_control(self, label: str, values: Iterable[Any] | None) -> positions.LiveControl:
        """One of the controls, as a page has it. A reader there has no kit of their own to start from."""
        live = super().live_control(label, values)
        if live.stops.get(bars.OWN) != bars.OWN:
            return live
        others = {words: value for words, value in live.stops.items() if words != bars.OWN}
        if self.controls[label].value == bars.OWN:
            return live._replace(stops={"the author's kit": bars.OWN} | others, start=0)
        return super().live_control(label, list(others))

    def bookmark(self) -> Callable[[], None]:
        """A function that brings the desk and the panel back to where they now stand."""
        desk_back, sliders_back = self.desk.bookmark(), super().bookmark()

        def go_back() -> None:
            desk_back()
            self.refresh()  # another system has other sliders
            sliders_back()

        return go_back

    def refuse(self, why: str) -> None:
        """Show what went wrong, over the last good view."""
        super().refuse(self.desk.worded(why))

    def refresh(self) -> None:
        """Show the view, then bring every control into line with the desk."""
        try:
            if (shape := self.shape()) != self._laid_out_for:
                self.controls = dict(self._lasting)
                self.children = [*self._head, self.live]
                rows = self.lay_out()
                last = [] if self.live in rows else [self.live]
                self.children, self._laid_out_for = [*self._head, *rows, *last], shape
            self.kept.recall()
            super().refresh()
            self.kept.note()  # only now, so that a value that was refused does not come back at each start
            hold_back(self.controls.values())
            self.follow()
        finally:
            self.desk.settle()
            for bar in self._bars:
                bar.follow()
            if outputs.is_for_export():
                self.live.frame = self.live.frame | {"settings": positions.settings(self.controls)}

    def follow(self) -> None:
        """Set the panel's own controls from the desk."""
