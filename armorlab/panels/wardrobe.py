"""The wardrobe: one panel for building a kit in any system."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets

from armorlab.analysis.combat import fights
from armorlab.analysis.search.swaps import swaps
from armorlab.charts import bands, bodies, duels
from armorlab.charts.plots import Plot
from armorlab.core import body, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls
from armorlab.panels.kit_panel import KitPanel, first_kit
from armorlab.panels.live import View
from armorlab.render import html

FEW_SLOTS = 9
PARTS = ("head", "torso", "arms", "legs")
_CHARTS: dict[str, tuple[Callable[..., Plot], tuple[str | Field, ...]]] = {
    "piecemeal": (partial(bands.av_to_at, width=480), ()),
    "adnd": (duels.shield_use, ("level", "weapon", "intelligent")),
    "dicerank": (duels.armor_check, ("aim",)),
    "zones": (duels.weak_zones, (fights.BONUS,)),
    "impact": (duels.attack_modes, (fights.DAMAGE, "bow")),
}
"""The chart beside the figure, and what it asks about the attacker. Any other system gets the chance to hit."""


def _part(rules: Ruleset, pieces: tuple[str, ...]) -> str:
    """The part of the body that a slot mostly covers."""
    cells = [body.CELLS[cell] for piece in pieces for cell in rules.covers[piece]]
    return max(("torso", *PARTS), key=lambda part: sum(cell.body_share for cell in cells if cell.part == part))


class Wardrobe(KitPanel):
    """Pieces by part of the body, the wearer's details, and the results with their working."""

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        rules, system = kit.rules, kit.rules.system
        self._chart: Callable[..., Plot] | None
        self._chart, asked = _CHARTS.get(rules.name, (duels.chance_to_hit if system.combat else None, ()))
        situation = fights.situation_fields(rules) if system.combat else {}
        self._attacker = controls.for_fields((situation[f] if isinstance(f, str) else f for f in asked), {})
        self._slots: dict[tuple[str, ...], Any] = {}
        pages = self._piece_pages(rules)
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
        if self._attacker:
            pages["Attacker"] = self.watch(self._attacker.values())
        # A setting that regroups the slots would need other controls, so it is chosen in `al.load`.
        fixed = system.slot_setting[0] if system.slot_setting else None
        settings = controls.for_fields((f for f in system.settings if f.name != fixed), rules.settings)
        if settings:
            pages["Rules"] = [self.on(control, partial(self._rule, name)) for name, control in settings.items()]
        tabs = widgets.Tab(
            [controls.grid(page, 1 if self._loot in page else 3) for page in pages.values()], titles=list(pages)
        )
        worn = [i for i, page in enumerate(pages.values()) for c in page if c in self._slots.values() and self._worn(c)]
        tabs.selected_index = max(worn or [0], key=worn.count)
        self.start(tabs, controls.grid(self.options()))

    def _piece_pages(self, rules: Ruleset) -> dict[str, list[Any]]:
        pages: dict[str, list[Any]] = {part.title(): [] for part in (*PARTS, "pieces")}
        for slot, pieces in rules.slots.items():
            entries = [controls.NONE, *((piece.removesuffix(f" {slot}"), piece) for piece in pieces)]
            control = controls.choice(slot[:1].upper() + slot[1:], entries, label_width=100)
            self._slots[pieces] = self.on(control, partial(self._swap, pieces))
            pages[_part(rules, pieces).title() if len(rules.slots) > FEW_SLOTS else "Pieces"].append(control)
        return {title: page for title, page in pages.items() if page}

    def _worn(self, control: Any) -> bool:
        return any(piece in self._kit.pieces for _, piece in control.options)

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
        plots = [bodies.body(kit), *([self._chart(kit, **attacker)] if self._chart else [])]
        return View([plots], self._verdict() + html.stats(kit, size=17), html.working(kit))

    def _verdict(self) -> str:
        """What each piece of loot would do to the kit. A slip there must not stop the rest of the panel."""
        if not self._loot.value.strip():
            return ""
        try:
            return html.frame(swaps(self._kit, self._loot.value)[["piece", "replaces", "better", "worse"]])
        except ArmorError as error:
            return html.problem(str(error))


def wardrobe(subject: Kit | Ruleset) -> Wardrobe:
    """What do I get if I wear this? Build a kit in any system, starting from a kit or from a ruleset's example.

    `panel.kit` gives the kit as it stands.
    """
    return Wardrobe(first_kit(subject, "Topo's mail"))
