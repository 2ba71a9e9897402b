"""One kit in every other system."""

import math
import re
from contextlib import suppress

import ipywidgets as widgets

from armorlab.analysis.conversion.choices import read_pins
from armorlab.analysis.conversion.convert import BY, Conversion, convert
from armorlab.analysis.conversion.surveys import as_table
from armorlab.charts import bodies
from armorlab.core import kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset, as_rules, labels
from armorlab.files import frames
from armorlab.panels import controls
from armorlab.panels.kit_panel import KitPanel, first_kit
from armorlab.panels.live import View
from armorlab.panels.pickers import Pickers
from armorlab.render import html, protection
from armorlab.render.templating import plain
from armorlab.rulebooks.loading import load, system_names

MOST_IN_A_ROW = 5


def _is_same(one: Ruleset, other: Ruleset) -> bool:
    return one == other and one.label == other.label


def _side_by_side(given: tuple[Ruleset, ...]) -> dict[str, Ruleset]:
    """By label: the books, each giving way to any variants of it that were given, and then the other rules given."""
    every: list[Ruleset] = []
    for name in system_names():
        every += [rules for rules in given if rules.name == name] or [load(name)]
    every += [rules for rules in given if rules.name not in system_names()]
    return dict(zip(labels(every), every, strict=True))


def _known_items(rules: Ruleset, text: str) -> int:
    """How many of the items in some kit text these rules can read."""
    known = 0
    for item in re.split("[;,]", text):
        with suppress(ArmorError):
            known += any(kit_text.read_all(rules, [item]))
    return known


class Converter(KitPanel):
    """A kit beside its conversions. `conversions` holds them by the label of their rules, with the user's choices."""

    def __init__(self, kit: Kit, rulesets: tuple[Ruleset, ...]) -> None:
        super().__init__(kit)
        self._rules = _side_by_side((kit.rules, *rulesets))
        self.conversions: dict[str, Conversion] = {}
        self._made: dict[str, Kit] = {}
        """The user's own kit in each system that they have left."""
        self._converted: Kit | None = None
        """The kit that a change of system gave, which is not the user's own until they change it."""
        self._pins: dict[str, str] = {}
        self._picks: dict[tuple[str, Kit, str, str], str] = {}
        self._offered: list[Conversion] = []
        self._remark = ""
        self._system = self.on(controls.choice("System", self._rules, self._own, label_width=70), self._switch)
        self._by = self.on(controls.for_field(BY, BY.default))
        self._target = self.on(controls.choice("Choices in", [], label_width=70))
        self._pick = self.on(controls.choice("Use", [], label_width=40), self._picked)
        self._pin = self.on(controls.text("Must have", "Pieces to keep", label_width=76), self._pinned)
        self._lists = widgets.VBox()
        self._dressing: Ruleset | None = None
        self.start(
            controls.grid([self._system, self._by], "240px 300px"),
            self._lists,
            controls.grid([self._target, self._pick, self._pin], "240px minmax(0, 3fr) minmax(0, 2fr)"),
        )

    @property
    def _own(self) -> str:
        """The label of the rules that the kit is in."""
        return next(label for label, rules in self._rules.items() if _is_same(rules, self._kit.rules))

    def _leave_for(self, kit: Kit) -> None:
        if self._kit != self._converted:
            self._made[self._own] = self._kit
        self._take(kit)

    def _switch(self, label: str) -> None:
        """Go back to the user's kit in that system, or else take this kit there."""
        kit, converted = self._made.get(label), None
        if kit is None:
            done = self.conversions.get(label)
            kit = converted = done.kit if done else self._rules[label].wear()
        self._leave_for(kit)
        self._converted = converted

    def _typed(self, text: str) -> None:
        """Read the text in the present system if it can be, or else in the one that knows most of it."""
        known = {label: _known_items(rules, text) for label, rules in self._rules.items()}
        likeliest = [label for label in known if known[label] == max(known.values())]
        if self._own in likeliest:
            return super()._typed(text)
        first, *others = likeliest
        self._leave_for(self._rules[first].wear(text))
        self._remark = f"That is a kit of {first}."
        if others:
            self._remark += f" If you meant {listed(others, 'or')}, choose that system and paste it again."

    def _key(self, label: str) -> tuple[str, Kit, str, str]:
        """All that a pick rests on. When any of it changes, the first choice comes back."""
        return label, self._kit, self._by.value, self._pins.get(label, "")

    def _picked(self, text: str) -> None:
        self._picks[self._key(self._target.value)] = text

    def _pinned(self, text: str) -> None:
        read_pins(self._rules[self._target.value], text)
        self._pins[self._target.value] = text

    def _convert(self, label: str) -> Conversion:
        """The conversion with the user's pins and pick. That of the system under `Choices in` is offered."""
        done = convert(self._kit, self._rules[label], self._by.value, pin=self._pins.get(label))
        if label == self._target.value:
            self._offered = [done, *done.runners_up]
        picked = self._picks.get(self._key(label))
        return done if picked is None else done.pick(picked)

    def refresh(self) -> None:
        """Bring the lists into line with the kit's system, and then show the view."""
        if self._dressing is None or not _is_same(self._dressing, self._kit.rules):
            self._dressing, self._pickers = self._kit.rules, Pickers(self, self._change)
            self._lists.children = [self._pickers.tabs({})]
            others = [label for label in self._rules if label != self._own]
            controls.offer(self._target, others, self._target.value if self._target.value in others else others[0])
        super().refresh()

    def follow(self) -> None:
        """Set the controls from the kit and the choices."""
        super().follow()
        self._pickers.follow()
        self._system.value = self._own
        self._pin.value = self._pins.get(self._target.value, "")
        texts, done = [str(each.kit) for each in self._offered], self.conversions.get(self._target.value)
        entries = [(f"{i}. {text}" if i else f"First choice: {text}", text) for i, text in enumerate(texts)]
        controls.offer(self._pick, entries, str(done.kit) if done else None)

    def view(self) -> View:
        """A figure for each system, over what each conversion gives and loses."""
        plots, rows, details = [], [], []
        self.conversions, self._offered = {}, []
        for label in self._rules:
            kit, fidelity = self._kit, "original"
            if label != self._own:
                try:
                    done = self.conversions[label] = self._convert(label)
                except ArmorError as error:
                    rows.append((label, str(error), "", ""))
                    continue
                kit, fidelity = done.kit, f"{done.fidelity:.2f}"
                details.append(html.folded(f"What {label} changes or loses ({len(done.summary)})", html.losses(done)))
            stat = kit.rules.system.stat(kit.rules.system.headline)
            plots.append(bodies.body(kit, label, 0.7, protection.MATERIALS))
            rows.append((label, str(kit), f"{stat.label} {plain(kit.values[stat.name])}", fidelity))
        below = html.table(["System", "Kit", "Result", "Fidelity"], rows)
        if self._offered:
            below += html.runners_up(self._offered[0], f"Runners-up in {self._target.value}")
        below += "".join(details)
        if self.conversions:
            table = as_table([(str(self._kit), done) for done in self.conversions.values()])
            below += html.download("conversions.csv", frames.as_csv(table.assign(to=list(self.conversions))))
        above, self._remark = html.note(self._remark) if self._remark else "", ""
        in_a_row = math.ceil(len(plots) / math.ceil(len(plots) / MOST_IN_A_ROW))  # rows of even length
        return View([plots[i : i + in_a_row] for i in range(0, len(plots), in_a_row)], above, below)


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
    return Converter(first_kit(subject), tuple(map(as_rules, others)))
