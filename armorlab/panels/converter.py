"""One kit in every other system."""

from armorlab.analysis.conversion.convert import BY, Conversion, convert
from armorlab.analysis.conversion.surveys import as_table
from armorlab.charts import bodies
from armorlab.core.errors import ArmorError
from armorlab.core.fields import show
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.files import frames
from armorlab.panels import controls
from armorlab.panels.kit_panel import KitPanel, first_kit
from armorlab.panels.live import View
from armorlab.render import html
from armorlab.rulebooks.loading import load, system_names


class Converter(KitPanel):
    """A kit beside its conversions. `conversions` holds them by system."""

    def __init__(self, kit: Kit, rulesets: tuple[Ruleset, ...]) -> None:
        super().__init__(kit)
        self._rules = {name: load(name) for name in system_names()} | {r.name: r for r in (*rulesets, kit.rules)}
        self.conversions: dict[str, Conversion] = {}
        system = self.on(controls.choice("System", self._rules, kit.rules.name, label_width=70), self._switch)
        self._by = self.on(controls.for_field(BY, BY.default))
        self.start(controls.grid([system, self._by], "240px 300px"))

    def _switch(self, name: str) -> None:
        self._take(first_kit(self._rules[name]))

    def view(self) -> View:
        """A figure for each system, over what each conversion gives and loses."""
        kit, plots, rows, details = self.kit, [], [], []
        self.conversions = {}
        for name, rules in self._rules.items():
            try:
                done = convert(kit, rules, BY.default if rules is kit.rules else self._by.value)
            except ArmorError as error:
                rows.append((name, str(error), "", ""))
                plots.append(bodies.body(rules.wear(), name, 0.7))
                continue
            stat = rules.system.stat(rules.system.headline)
            plots.append(bodies.body(done.kit, name, 0.7))
            level = f"{stat.label} {show(done.kit.values[stat.name])}"
            rows.append((name, str(done.kit), level, "original" if done.kit is kit else f"{done.fidelity:.2f}"))
            if done.kit is not kit:
                self.conversions[name] = done
                details.append(
                    html.folded(f"What {name} changes or loses ({len(done.differences)})", html.losses(done))
                )
        table = frames.as_csv(as_table([(str(kit), done) for done in self.conversions.values()]))
        link = controls.download("conversions.csv", table)
        return View([plots], below=html.table(["System", "Kit", "Result", "Fidelity"], rows) + "".join(details) + link)


def converter(subject: Kit | Ruleset, *house_rules: Ruleset) -> Converter:
    """What is this kit in the other systems? Any `house_rules` stand in for their systems' books."""
    return Converter(first_kit(subject, "sergeant"), tuple(map(as_rules, house_rules)))
