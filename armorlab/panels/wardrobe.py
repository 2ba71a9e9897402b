"""The wardrobe: one panel for building a kit in any system."""

from collections.abc import Callable
from functools import partial
from inspect import signature, unwrap
from typing import Any

import armorlab.charts
from armorlab.analysis.combat import fights
from armorlab.analysis.search.swaps import swaps
from armorlab.charts import bodies, changes, duels
from armorlab.charts.plots import Plot
from armorlab.core import kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls, kit_odds
from armorlab.panels.desk_panel import desk_for
from armorlab.panels.kit_panel import KitPanel
from armorlab.panels.live import View
from armorlab.panels.pickers import Pickers
from armorlab.render import figure, html, protection

MOST_EXAMPLES = 10
MOST_CHART_WIDTH = 480
USUAL_ATTACKER = {"bonus": 3, "damage": "1d8+1"}


def _among_examples(kit: Kit) -> Plot:
    """A kit's headline stat, beside that of no armor and of some of the system's examples."""
    examples = dict(list(kit.rules.kits().items())[:MOST_EXAMPLES])
    kits = {"this kit": kit, "no armor": kit.rules.wear(**kit.wearer)} | examples
    return changes.headlines(kits, "How does this kit compare?", 360)


def _chart_for(rules: Ruleset) -> tuple[Callable[..., Plot], dict[str, Any]]:
    """The chart beside the figure, and a control for each thing that it asks about the attacker."""
    display, fields = rules.system.display, dict[str, Field]()
    if rules.system.combat:
        fields = {"bonus": fights.BONUS, "damage": fights.DAMAGE, **fights.situation_fields(rules)}
    if display.chart:
        chart = unwrap(
            getattr(armorlab.charts, display.chart)
        )  # the function that gives a `Plot`, not a finished chart
        width = min(signature(chart).parameters["width"].default, MOST_CHART_WIDTH)
        return partial(chart, width=width), controls.for_fields((fields[name] for name in display.chart_asks), {})
    if fields:
        fields["damage"] = Field("damage", "text", "Damage")  # no list of dice suits every game
        return duels.harm, controls.for_fields(fields.values(), USUAL_ATTACKER)
    return _among_examples, {}


class Wardrobe(KitPanel):
    """Pieces by part of the body, the wearer's details, and the results with their working."""

    def shape(self) -> object:
        """A change of setting needs other controls only if it regroups the slots."""
        system = self.desk.now.system
        return system, self.desk.shelf[system], dict(self.kit.rules.slots)

    def lay_out(self) -> list[Any]:
        """The lists and the other pages, over the wearer's details."""
        rules, system = self.kit.rules, self.kit.rules.system
        self._chart, self._attacker = _chart_for(rules)
        self._pickers = Pickers(self)
        options = self.options()
        if kit_text.SHIELD in rules.options and rules.options[kit_text.SHIELD].is_armor:
            options.remove(self._options[kit_text.SHIELD])
            self._pickers.add_shield(self._options[kit_text.SHIELD])
        self._foe = self.watch(kit_odds.attacker(rules)) if system.display.criticals else []
        self._loot = self.on(
            controls.text("Would it help?", "Pieces found, such as " + "; ".join(list(rules.positions)[-2:]))
        )
        pages = {"Loot": [self._loot]}
        # A system's own chart needs little of the attacker; the general one means nothing without it in view.
        attacker = self.watch(self._attacker.values())
        beneath = [] if system.display.chart else attacker
        if attacker and not beneath:
            pages["Attacker"] = attacker
        self._settings = controls.for_fields(system.settings, rules.settings)
        if self._settings:
            pages["Settings"] = [self.on(each, partial(self._rule, name)) for name, each in self._settings.items()]
        tabs = self._pickers.tabs(
            {title: controls.grid(page, 1 if self._loot in page else 3) for title, page in pages.items()}
        )
        return [tabs, controls.grid([*options, *self._foe, *beneath, *self._figure_controls(rules)])]

    def _figure_controls(self, rules: Ruleset) -> list[Any]:
        """The choice of what the figure shows, if there is any choice."""
        shows = list(protection.families(rules))
        if figure.says_anything(rules):
            shows.append(protection.MATERIALS)
        self._shows = controls.choice("Figure shows", [(name.replace("_", " "), name) for name in shows])
        return [self.on(self._shows)] if len(shows) > 1 else []

    def _rule(self, setting: str, value: Any) -> None:
        try:
            self.desk.change(self.kit.rules.amend(**{setting: value}).wear(str(self.kit)))
        finally:
            controls.put(self._settings[setting], self.kit.rules.settings[setting])

    def follow(self) -> None:
        """Set the controls from the kit."""
        super().follow()
        self._pickers.follow()
        for setting, control in self._settings.items():
            controls.put(control, self.kit.rules.settings[setting])

    def view(self) -> View:
        """The figure and the system's chart, under the numbers and over their working."""
        kit, attacker = self.kit, {name: control.value for name, control in self._attacker.items()}
        plots = [self._chart(kit, **attacker)]
        if self._shows.value:
            plots.insert(0, bodies.body(kit, stat=self._shows.value))
        numbers = html.stats(kit, size=17)
        if self._foe:
            numbers += html.block(kit_odds.beside_unarmored(kit, *(control.value for control in self._foe)))
        return View([plots], self._verdict() + numbers, html.working(kit))

    def _verdict(self) -> str:
        """What each piece of loot would do to the kit. A slip there must not stop the rest of the panel."""
        if not self._loot.value.strip():
            return ""
        try:
            against = dict(zip(("weapon", "ob"), (control.value for control in self._foe), strict=False)) or None
            found = swaps(self.kit, self._loot.value, against=against)
            found.loc[found["together"], "piece"] = "All together: " + found["piece"]
            return html.frame(
                found[["piece", "replaces", "better", "worse", "also"]].replace("", None).dropna(axis=1, how="all")
            )
        except ArmorError as error:
            return html.problem(str(error))


def wardrobe(subject: Kit | Ruleset) -> Wardrobe:
    """What do I get if I wear this? Build a kit in any system; `panel.kit` gives it as it stands.

    Parameters
    ----------
    subject
        The kit to start from, or rules to start from one of their examples.
    """
    return Wardrobe(desk_for("wardrobe", subject)).begin()
