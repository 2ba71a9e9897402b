"""The wardrobe: one panel for building a kit in any system."""

from collections.abc import Callable
from functools import partial
from inspect import signature, unwrap
from typing import Any

import ipywidgets as widgets

import armorlab.charts
from armorlab.analysis.combat import fights
from armorlab.analysis.search.swaps import swaps
from armorlab.charts import bodies, changes, duels
from armorlab.charts.plots import Plot
from armorlab.core import body, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls, kit_odds
from armorlab.panels.kit_panel import KitPanel, first_kit
from armorlab.panels.live import View
from armorlab.render import figure, html, protection

FEW_SLOTS = 9
PARTS = ("head", "torso", "arms", "legs")
SLOT_LABEL = 100
MOST_EXAMPLES = 10
MOST_CHART_WIDTH = 480
USUAL_ATTACKER = {"bonus": 3, "damage": "1d8+1"}


def _page(rules: Ruleset, pieces: tuple[str, ...]) -> str:
    """The page for a slot. Where there are many slots, it is the part of the body that this one mostly covers."""
    cells = [body.CELLS[cell] for piece in pieces for cell in rules.covers[piece]]
    if len(rules.slots) <= FEW_SLOTS or not cells:
        return "pieces"
    shares = {part: sum(cell.body_share for cell in cells if cell.part == part) for part in ("torso", *PARTS)}
    return max(shares, key=lambda part: shares[part])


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

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        rules, system = kit.rules, kit.rules.system
        self._chart, self._attacker = _chart_for(rules)
        self._slots: dict[tuple[str, ...], Any] = {}
        pages, options = self._piece_pages(rules), self.options()
        if kit_text.SHIELD in rules.options and rules.options[kit_text.SHIELD].is_armor and pages:
            shield = self._options[kit_text.SHIELD]
            shield.style.description_width = f"{SLOT_LABEL}px"
            options.remove(shield)
            pages.get("Arms", next(iter(pages.values()))).append(shield)
        self._foe = self.watch(kit_odds.attacker(rules)) if system.display.criticals else []
        if rules.max_magic.any():
            self._enchanted = self.on(controls.choice("Piece", []))
            self._magic = self.on(
                controls.slider("Magic bonus", 0, 0, min(int(rules.max_magic.max()), 30)), self._enchant
            )
            pages["Magic"] = [self._enchanted, self._magic]
        self._loot = self.on(
            controls.text("Would it help?", "Pieces found, such as " + "; ".join(list(rules.positions)[-2:]))
        )
        pages["Loot"] = [self._loot]
        # A system's own chart needs little of the attacker; the general one means nothing without it in view.
        attacker = self.watch(self._attacker.values())
        beneath = [] if system.display.chart else attacker
        if attacker and not beneath:
            pages["Attacker"] = attacker
        # A setting that regroups the slots would need other controls, so it is chosen in `al.load`.
        fixed = system.slot_setting[0] if system.slot_setting else None
        settings = controls.for_fields((f for f in system.settings if f.name != fixed), rules.settings)
        if settings:
            pages["Rules"] = [self.on(control, partial(self._rule, name)) for name, control in settings.items()]
        tabs = widgets.Tab(
            [controls.grid(page, 1 if self._loot in page else 3) for page in pages.values()], titles=list(pages)
        )
        counts = [sum(map(self._worn, page)) for page in pages.values()]
        tabs.selected_index = counts.index(max(counts))
        self.start(tabs, controls.grid(options), controls.grid([*self._foe, *beneath, *self._figure_controls(rules)]))

    def _figure_controls(self, rules: Ruleset) -> list[Any]:
        """The choice of what the figure shows, if there is any choice."""
        shows = list(protection.families(rules))
        if figure.says_anything(rules):
            shows.append(protection.MATERIALS)
        self._shows = controls.choice("Figure shows", [(name.replace("_", " "), name) for name in shows])
        return [self.on(self._shows)] if len(shows) > 1 else []

    def _piece_pages(self, rules: Ruleset) -> dict[str, list[Any]]:
        pages: dict[str, list[Any]] = {part.title(): [] for part in (*PARTS, "pieces")}
        for slot, pieces in rules.slots.items():
            entries = [controls.NONE, *((piece.removesuffix(f" {slot}"), piece) for piece in pieces)]
            control = controls.choice(slot[:1].upper() + slot[1:], entries, label_width=SLOT_LABEL)
            self._slots[pieces] = self.on(control, partial(self._swap, pieces))
            pages[_page(rules, pieces).title()].append(control)
        return {title: page for title, page in pages.items() if page}

    def _worn(self, control: Any) -> bool:
        """Whether a control is that of a slot in which something is worn."""
        return control in self._slots.values() and any(piece in self._kit.pieces for _, piece in control.options)

    def _swap(self, slot: tuple[str, ...], piece: str) -> None:
        try:
            self._kit = self._kit.changed([name for name in self._kit.pieces if name in slot], piece)
        except ArmorError:
            self.follow()  # put the control back; a change that is taken is followed on refresh
            raise

    def _enchant(self, magic: int) -> None:
        kit, chosen = self._kit, self._enchanted.value
        most = int(kit.rules.max_magic[kit.rules.positions[chosen]]) if chosen else 0
        worn = [each._replace(magic=min(magic, most)) if each.piece == chosen else each for each in kit.worn]
        self._kit = kit.edited(kit_text.write(worn, kit.given))

    def _rule(self, setting: str, value: Any) -> None:
        self._kit = self._kit.rules.amend(**{setting: value}).wear(str(self._kit))

    def follow(self) -> None:
        """Set the controls from the kit."""
        super().follow()
        kit = self._kit
        for pieces, control in self._slots.items():
            if control.value != (worn := next((piece for piece in pieces if piece in kit.pieces), "")):
                control.value = worn
        if kit.rules.max_magic.any():
            magic = {w.piece: w.magic for w in kit.worn if kit.rules.max_magic[kit.rules.positions[w.piece]]}
            chosen = self._enchanted.value if self._enchanted.value in magic else next(iter(magic), None)
            controls.offer(self._enchanted, magic, chosen)
            controls.put(self._magic, magic.get(chosen or "", 0))

    def view(self) -> View:
        """The figure and the system's chart, under the numbers and over their working."""
        kit, attacker = self._kit, {name: control.value for name, control in self._attacker.items()}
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
            return html.frame(swaps(self._kit, self._loot.value)[["piece", "replaces", "better", "worse"]])
        except ArmorError as error:
            return html.problem(str(error))


def wardrobe(subject: Kit | Ruleset) -> Wardrobe:
    """What do I get if I wear this? Build a kit in any system; `panel.kit` gives it as it stands.

    Parameters
    ----------
    subject
        The kit to start from, or rules to start from one of their examples.
    """
    return Wardrobe(first_kit(subject))
