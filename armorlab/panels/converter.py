"""One kit in every other system."""

import math

from armorlab.analysis.conversion.convert import BY, Conversion, convert
from armorlab.analysis.conversion.surveys import as_table
from armorlab.charts import bodies
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules, labels
from armorlab.files import frames
from armorlab.panels import controls
from armorlab.panels.kit_panel import KitPanel, first_kit
from armorlab.panels.live import View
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


class Converter(KitPanel):
    """A kit beside its conversions. `conversions` holds them by the label of their rules."""

    def __init__(self, kit: Kit, rulesets: tuple[Ruleset, ...]) -> None:
        super().__init__(kit)
        self._rules = _side_by_side((kit.rules, *rulesets))
        own = next(label for label, rules in self._rules.items() if _is_same(rules, kit.rules))
        self.conversions: dict[str, Conversion] = {}
        system = self.on(controls.choice("System", self._rules, own, label_width=70), self._switch)
        self._by = self.on(controls.for_field(BY, BY.default))
        self.start(controls.grid([system, self._by], "240px 300px"))

    def _switch(self, name: str) -> None:
        self._take(first_kit(self._rules[name]))

    def view(self) -> View:
        """A figure for each system, over what each conversion gives and loses."""
        kit, plots, rows, details = self.kit, [], [], []
        self.conversions = {}
        for label, rules in self._rules.items():
            is_own = _is_same(rules, kit.rules)
            try:
                done = convert(kit, rules, BY.default if is_own else self._by.value)
            except ArmorError as error:
                rows.append((label, str(error), "", ""))
                continue
            stat = rules.system.stat(rules.system.headline)
            plots.append(bodies.body(done.kit, label, 0.7, protection.MATERIALS))
            level = f"{stat.label} {plain(done.kit.values[stat.name])}"
            rows.append((label, str(done.kit), level, "original" if is_own else f"{done.fidelity:.2f}"))
            if not is_own:
                self.conversions[label] = done
                summary = f"What {label} changes or loses ({len(done.summary)})"
                details.append(html.folded(summary, html.losses(done)))
        below = html.table(["System", "Kit", "Result", "Fidelity"], rows) + "".join(details)
        if self.conversions:
            table = as_table([(str(kit), done) for done in self.conversions.values()])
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
    return Converter(first_kit(subject), tuple(map(as_rules, others)))
