"""One kit in every other system."""

import math
import re
from contextlib import suppress
from typing import Any

from armorlab.analysis.conversion.choices import read_pins
from armorlab.analysis.conversion.convert import BY, Conversion, convert
from armorlab.analysis.conversion.surveys import as_table
from armorlab.charts import bodies
from armorlab.core import kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset
from armorlab.files import frames
from armorlab.panels import controls
from armorlab.panels.desk import Desk
from armorlab.panels.desk_panel import desk_for
from armorlab.panels.kit_panel import KitPanel
from armorlab.panels.live import View
from armorlab.panels.pickers import Pickers
from armorlab.render import html, protection
from armorlab.render.templating import plain

MOST_IN_A_ROW = 5


def _known_items(rules: Ruleset, text: str) -> int:
    """How many of the items in some kit text these rules can read."""
    known = 0
    for item in re.split("[;,]", text):
        with suppress(ArmorError):
            known += any(kit_text.read_all(rules, [item]))
    return known


class Converter(KitPanel):
    """A kit beside its conversions. `conversions` holds them by the label of their rules, with the user's choices."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.conversions: dict[str, Conversion] = {}
        self._pins: dict[str, str] = {}
        self._picks: dict[tuple[str, Kit, str, str], str] = {}
        self._offered: list[Conversion] = []
        self._by = self.on(controls.for_field(BY, BY.default))
        self._target = self.on(controls.choice("Choices in", []))
        self._pick = self.on(controls.choice("Use", []), self._picked)
        self._pin = self.on(controls.text("Must have", "Pieces to keep"), self._pinned)
        self._wear = self.on(controls.button("Wear this", "check"), lambda _: self._wear_target())

    def lay_out(self) -> list[Any]:
        """The lists for the kit's system, over the choices in one of the others."""
        self._pickers = Pickers(self)
        others = [label for label in self.desk.shelf.given if label != self.desk.now.system]
        chosen = self._target.value if self._target.value in others else others[0]
        controls.offer(self._target, [(self.desk.shelf.title(label), label) for label in others], chosen)
        choices = [self._pick, self._wear]
        return [
            *([] if self.desk.is_shared else [self._pickers.tabs({})]),  # the app has a page for dressing
            controls.grid([self._by, self._target, self._pin]),
            controls.grid(choices, "minmax(0, 1fr) auto"),
        ]

    def switch(self, system: str) -> None:
        """Turn to another system, with the user's choices there."""
        done = self.conversions.get(system)
        self.desk.switch(system, done.kit if done else None)

    def _wear_target(self) -> None:
        done = self._convert(self._target.value)
        self.desk.take(done.kit, f"Converted from {self.kit.rules.title}.", self._target.value)

    def typed(self, text: str) -> None:
        """Read the text in the present system if it can be, or else in the one that knows most of it."""
        desk = self.desk
        known = {label: _known_items(desk.rules(label), text) for label in desk.shelf.given}
        likeliest = [label for label in known if known[label] == max(known.values())]
        if desk.now.system in likeliest:
            return super().typed(text)
        first, *others = likeliest
        remark = f"That is a kit of {desk.shelf.title(first)}."
        if others:
            remark += f" If you meant {listed(map(desk.shelf.title, others), 'or')}, choose it and paste again."
        desk.take(desk.rules(first).wear(text), remark, first)

    def _key(self, label: str) -> tuple[str, Kit, str, str]:
        """All that a pick rests on. When any of it changes, the first choice comes back."""
        return label, self.kit, self._by.value, self._pins.get(label, "")

    def _picked(self, text: str) -> None:
        self._picks[self._key(self._target.value)] = text

    def _pinned(self, text: str) -> None:
        read_pins(self.desk.rules(self._target.value), text)
        self._pins[self._target.value] = text

    def _convert(self, label: str) -> Conversion:
        """The conversion with the user's pins and pick. That of the system under `Choices in` is offered."""
        done = convert(self.kit, self.desk.rules(label), self._by.value, pin=self._pins.get(label))
        if label == self._target.value:
            self._offered = [done, *done.runners_up]
        picked = self._picks.get(self._key(label))
        return done if picked is None else done.pick(picked)

    def follow(self) -> None:
        """Set the controls from the kit and the choices."""
        self._pickers.follow()
        self._pin.value = self._pins.get(self._target.value, "")
        kits, done = [each.kit for each in self._offered], self.conversions.get(self._target.value)
        entries = [((f"{i}. " if i else "First choice: ") + html.kit_words(k), str(k)) for i, k in enumerate(kits)]
        controls.offer(self._pick, entries, str(done.kit) if done else None)

    def view(self) -> View:
        """A figure for each system, over what each conversion gives and loses."""
        plots, rows, details, shelf = [], [], [], self.desk.shelf
        self.conversions, self._offered = {}, []
        for label in shelf.given:
            kit, fidelity, title = self.kit, "original", shelf.title(label)
            if label != self.desk.now.system:
                try:
                    done = self.conversions[label] = self._convert(label)
                except ArmorError as error:
                    rows.append((title, str(error), "", ""))
                    continue
                kit, fidelity = done.kit, f"{done.fidelity:.2f}"
                details.append(html.folded(f"What {title} changes or loses ({len(done.summary)})", html.losses(done)))
            stat = kit.rules.system.stat(kit.rules.system.headline)
            plots.append(bodies.body(kit, title, 0.65, protection.MATERIALS))
            rows.append(
                (kit.rules.title, html.kit_words(kit), f"{stat.label} {plain(kit.values[stat.name])}", fidelity)
            )
        below = html.table(["System", "Kit", "Result", "Fidelity"], rows)
        below += html.note("Fidelity runs from 0, for nothing alike, to 1, for nothing changed.")
        if self._offered:
            below += html.runners_up(self._offered[0], f"Runners-up in {shelf.title(self._target.value)}")
        below += "".join(details)
        if self.conversions:
            table = as_table([(str(self.kit), done) for done in self.conversions.values()])
            below += html.download("conversions.csv", frames.as_csv(table.assign(to=list(self.conversions))))
        in_a_row = math.ceil(len(plots) / math.ceil(len(plots) / MOST_IN_A_ROW))  # rows of even length
        return View([plots[i : i + in_a_row] for i in range(0, len(plots), in_a_row)], below=below)


def converter(subject: Kit | Ruleset, *others: Ruleset) -> Converter:
    """What is this kit in the other systems?

    Parameters
    ----------
    subject
        The kit to start from, or rules to start from one of their examples.
    *others
        More rules to show: systems of your own, or house rules, which stand in for their system's book. Several
        variants of one system show side by side, each under its label.
    """
    return Converter(desk_for("converter", subject, *others)).begin()
