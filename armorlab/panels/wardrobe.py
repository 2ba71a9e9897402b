"""The wardrobe: one panel for building a kit in any system."""

from collections.abc import Callable
from functools import partial
from inspect import signature, unwrap
from typing import Any

import ipywidgets as widgets

import armorlab.charts
from armorlab.analysis.combat import fights
from armorlab.analysis.search import places
from armorlab.charts import bodies, changes, duels
from armorlab.charts.plots import Plot
from armorlab.core import kit_text
from armorlab.core.fields import Field
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls, kit_odds, offer
from armorlab.panels.desk import Desk
from armorlab.panels.desk_panel import desk_for
from armorlab.panels.kit_panel import KitPanel
from armorlab.panels.live import View
from armorlab.panels.loot import Loot
from armorlab.panels.pickers import Pickers
from armorlab.render import figure, html, protection

MOST_EXAMPLES = 10
MOST_CHART_WIDTH = 480
MOST_REASONS_SHOWN = 2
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
    """A figure to dress, lists of pieces, the wearer's details, and the results with their working."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.add_class("armorlab-wardrobe")
        self._offered = offer.PAGE
        self.live.on_msg(lambda _, content, __: self._picked(content["pick"]))

    def shape(self) -> object:
        """A change of setting needs other controls only if it regroups the slots."""
        system = self.desk.now.system
        return system, self.desk.shelf[system], dict(self.kit.rules.slots)

    def lay_out(self) -> list[Any]:
        """The figure and its offer, then the wearer's details, the lists and the other pages."""
        rules, system = self.kit.rules, self.kit.rules.system
        self._chart, self._attacker = _chart_for(rules)
        self._pickers = Pickers(self)
        options = self.options()
        if kit_text.SHIELD in rules.options and rules.options[kit_text.SHIELD].is_armor:
            options.remove(self._options[kit_text.SHIELD])
            self._pickers.add_shield(self._options[kit_text.SHIELD])
        self._foe = self.watch(self.keep_attacker(rules, kit_odds.attacker(rules) if system.display.criticals else {}))
        self._loot = Loot(self)
        pages = {"Loot": self._loot.page}
        # A system's own chart needs little of the attacker; the general one means nothing without it in view.
        attacker = self.watch(self.keep_attacker(rules, self._attacker))
        beneath = [] if system.display.chart else attacker
        if attacker and not beneath:
            pages["Attacker"] = attacker
        self._settings = controls.for_fields(system.settings, rules.settings)
        if self._settings:
            pages["Settings"] = [self.on(each, partial(self._rule, name)) for name, each in self._settings.items()]
        self._reasons: list[tuple[list[Any], Any]] = []
        tabs = self._pickers.tabs(
            {title: self._explained(page, 1 if title == "Loot" else 3) for title, page in pages.items()}
        )
        over_figure = controls.grid([*self._figure_controls(rules), *self._foe]).add_class("armorlab-place")
        return [over_figure, self.live, self._explained([*options, *beneath], 3), tabs]

    def _explained(self, group: list[Any], columns: int) -> Any:
        """Controls over a place for the reasons why any of them does nothing."""
        reasons = widgets.HTML().add_class("armorlab-why")
        self._reasons.append((group, reasons))
        return widgets.VBox([controls.grid(group, columns), reasons])

    def _situation(self) -> dict[str, Any]:
        return {name: control.value for name, control in self._attacker.items()}

    def _under_attack(self) -> Kit:
        """The kit as the chart's attacker meets it: a bow, for one, makes the attack a missile."""
        kit, rules = self.kit, self.kit.rules
        if rules.system.combat is None or rules.system.combat.implied is None:
            return kit
        options = fights.facing(rules, fights.read_situation(rules, self._situation()), kit.options)
        return kit.using(**{name: options[name] for name, value in kit.options.items() if options[name] != value})

    def _explain_idle(self) -> None:
        """Dim each control that changes nothing just now, and say why. It can still be set."""
        rules, named = self.kit.rules, self._options | self._settings | self._attacker
        if (idle := rules.system.display.idle) is None:
            return
        fields = fights.situation_fields(rules) if rules.system.combat else {}
        situation = {name: fields[name].read(value) for name, value in self._situation().items() if name in fields}
        why = {named[name]: reason for name, reason in idle(self._under_attack(), situation) if name in named}
        for group, reasons in self._reasons:
            labels: dict[str, list[str]] = {}
            for control in group:
                (control.add_class if control in why else control.remove_class)("armorlab-idle")
                if control in why:
                    labels.setdefault(why[control], []).append(f"\u201c{control.description}\u201d")
            notes = [
                html.note(f"No effect now from {listed(each, 'or')}: {reason}.") for reason, each in labels.items()
            ]
            said = "".join(notes)
            if len(notes) > MOST_REASONS_SHOWN:
                said = html.folded("Why some of these are dimmed", said)
            reasons.value, reasons.layout.display = html.block(said), None if notes else "none"

    def _figure_controls(self, rules: Ruleset) -> list[Any]:
        """If there is a figure, the place chosen on it, and what it shows if there is any choice."""
        shows = list(protection.families(rules))
        if figure.says_anything(rules):
            shows.append(protection.MATERIALS)
        self._shows = controls.choice("Figure shows", [(name.replace("_", " "), name) for name in shows])
        entries = [(place.capitalize(), place) for place in places.fitting(rules)]
        self._place = controls.choice("Place", [("All that is worn", ""), *entries])
        if not shows:
            return []
        return [self.on(self._place, self._go_to), *self.watch([self._shows] if len(shows) > 1 else [])]

    def _go_to(self, place: str) -> None:
        self._place.value, self._offered = place, offer.PAGE

    def _picked(self, pick: str) -> None:
        """Answer a click on the figure or on the offer."""
        act, _, name = pick.partition(":")
        with self.handling():
            if act == "place":
                self._go_to(name)
            elif act == "more":
                self._offered += offer.PAGE
            else:
                self.desk.change(offer.changed(self.kit, act, name))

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
        self._explain_idle()

    def view(self) -> View:
        """The figure and the system's chart, under the numbers and over their working."""
        kit, attacker = self._under_attack(), self._situation()
        plots, foe, offered = [self._chart(kit, **attacker)], [control.value for control in self._foe], ""
        if self._shows.value:
            plots.insert(0, bodies.to_dress(kit, self._shows.value, self._place.value))
            risk = partial(kit_odds.criticals, *foe) if foe else None
            offered = offer.at(kit, self._place.value, self._offered, risk)
        numbers = html.stats(kit, size=17)
        if self._foe:
            numbers += html.block(kit_odds.beside_unarmored(kit, *foe))
        against = dict(zip(("weapon", "ob"), foe, strict=False)) or None
        return View([plots], numbers, self._loot.verdict(kit, against) + html.working(kit), offered)


def wardrobe(subject: Kit | Ruleset) -> Wardrobe:
    """What do I get if I wear this? Build a kit in any system; `panel.kit` gives it as it stands.

    Parameters
    ----------
    subject
        The kit to start from, or rules to start from one of their examples.
    """
    return Wardrobe(desk_for("wardrobe", subject)).begin()
