"""The kits in a duel, and the controls that add and remove them."""

from functools import partial
from textwrap import shorten
from typing import Any

import ipywidgets as widgets

from armorlab.analysis.conversion import carry_over
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.names import numbered
from armorlab.files import line_ups
from armorlab.files.line_ups import BARE, CURRENT, EXAMPLE, SAVED, TEXT, Place, Places
from armorlab.panels import bars, controls
from armorlab.panels.desk_panel import DeskPanel
from armorlab.panels.fight import NO_ARMOR, no_attacks, titles
from armorlab.panels.wearable_part import wearable_part
from armorlab.render import html

MOST_KITS = 8
USUAL_EXAMPLES = 3


def _short(text: str) -> str:
    return shorten(text, 48, placeholder="…")


class LineUp:
    """`kits` are those that can fight, by name, and `remarks` say what became of the rest.

    Until the reader changes it, the line-up is the one `given` or, in the app, one that suits the current kit.
    """

    def __init__(self, panel: DeskPanel, given: Places) -> None:
        self._desk, self._given = panel.desk, given
        self._page = "; ".join(f"{each.name} = {each.system}: {each.text}" for each in given) or "armory"
        self._chosen: Places | None = None
        self._stored: Places | None = None
        self._earlier: list[Places | None] = []
        self._followed: object = None
        self._places: Places = ()
        self._trouble = ""
        self.kits: dict[str, Kit] = {}
        self.remarks: list[str] = []
        self._offer = panel.controls["Kit to add"] = controls.choice("Kit to add", [])
        self._add = panel.on(controls.button("Add", "plus"), lambda _: self._add_offered())
        self._back = panel.on(controls.button("Take back", "undo"), lambda _: self._take_back())
        self._again = panel.on(controls.button("Start again"), lambda _: self._change(None))
        self._back.tooltip = "Take back the last change to this line-up"
        # The same buttons serve every line-up, so that the keyboard's focus stays where it is.
        self._removers = [
            panel.on(controls.button(f"Remove kit {i + 1}", "times"), partial(self._remove, i))
            for i in range(MOST_KITS)
        ]
        wrapping = widgets.Layout(flex_flow="row wrap", grid_gap="4px", overflow="visible")
        self.rows = [
            controls.grid([self._offer, self._add, self._back, self._again], "minmax(0, 1fr) repeat(3, auto)"),
            widgets.Box(self._removers, layout=wrapping),
        ]

    def _in_folder(self) -> Places | None:
        return line_ups.read(self._desk.campaign).get(self._page) if self._desk.is_shown else None

    def is_outdated(self) -> bool:
        """Whether the folder has another line-up, from before a restart or from another page."""
        return self._in_folder() != self._stored

    def _usual(self) -> Places:
        """The current kit, no armor, and the user's saved kits of that system or else a spread of its examples."""
        desk, now = self._desk, self._desk.now
        entries = desk.named.get(now.kit.rules.name, [])
        others = [Place(SAVED, now.system, name) for name, kit, _ in entries if kit and name != now.name]
        if not others:
            names = [name for name, kit in now.kit.rules.kits().items() if kit.worn not in ((), now.kit.worn)]
            spread = (names[len(names) * (2 * i + 1) // (2 * USUAL_EXAMPLES)] for i in range(USUAL_EXAMPLES) if names)
            others = [Place(EXAMPLE, now.system, name) for name in dict.fromkeys(spread)]
        return (Place(CURRENT), Place(BARE), *others) if now.kit.rules.system.combat else (Place(CURRENT),)

    def _change(self, places: Places | None) -> None:
        self._earlier.append(self._chosen)
        self._keep(places)

    def _take_back(self) -> None:
        if self._earlier:
            self._keep(self._earlier.pop())

    def _keep(self, places: Places | None) -> None:
        self._chosen, self._trouble = places, ""
        if self._desk.is_shown:
            try:
                line_ups.keep(self._desk.campaign, self._page, places)
                self._stored = places
            except ArmorError as error:
                self._trouble = f"This line-up will not outlast a restart. {error}"

    def _add_offered(self) -> None:
        if len(self._places) >= MOST_KITS:
            raise ArmorError(f"A duel holds up to {MOST_KITS} kits. Remove one first.")
        if self._offer.value:
            self._change((*self._places, self._offer.value))

    def _remove(self, at: int, _: Any) -> None:
        self._change(self._places[:at] + self._places[at + 1 :])

    def _name(self, place: Place) -> str:
        if place.kind == CURRENT:
            return f"{self._desk.now.name} (current)" if self._desk.now.name else "current kit"
        if place.kind == BARE:
            return f"{NO_ARMOR} or shield" if carry_over.shields(self._desk.kit) else NO_ARMOR
        if place.name or place.system not in self._desk.shelf.given:
            return place.name or _short(place.text)
        return _short(html.stored_words(self._desk.rules(place.system), place.text))

    def _kit(self, place: Place) -> Kit:
        """A place's kit under the rules in use. In the app, the current kit's wearer puts on that system's examples."""
        desk, current = self._desk, self._desk.kit
        if place.kind in (CURRENT, BARE):
            return current if place.kind == CURRENT else current.rules.wear(**current.wearer)
        if place.system not in desk.shelf.given:
            raise ArmorError("Its system is not open here.")
        rules = desk.rules(place.system)
        if place.kind == TEXT:
            kit, remark = wearable_part(rules, place.text)
            if remark:
                self.remarks.append(f"{self._name(place)}: {remark}")
            return kit
        if place.kind == SAVED:
            entry = next((each for each in desk.named.get(rules.name, []) if each.name == place.name), None)
            if entry is None or entry.kit is None:
                raise ArmorError(entry.why if entry else "It is no longer among the saved kits.")
            return rules.wear(str(entry.kit))
        example = rules.kits().get(place.name) if place.name else rules.wear()
        if example is None:
            raise ArmorError("These rules have no such example.")
        is_ours = desk.is_shared and place.system == desk.now.system
        return example.using(**current.wearer | dict(example.given)) if is_ours else example

    def _offers(self) -> list[tuple[str, Place]]:
        """Every kit that could join: the user's own, and then the examples, the current system's first."""
        desk, found = self._desk, [(each.name, each) for each in self._given]
        if desk.is_shared:
            found += [("The current kit", Place(CURRENT)), ("No armor, on the current kit's wearer", Place(BARE))]
        for words, (system, name, text) in bars.own_kits(desk):
            if (label := desk.label_for(system)) and desk.rules(label).system.combat:
                found.append((words, Place(SAVED if name else TEXT, label, name, text)))
        for label in sorted(desk.shelf.given, key=lambda each: each != desk.now.system):
            if desk.rules(label).system.combat:
                title = desk.shelf.title(label)
                found += [(f"{title}: {name}", Place(EXAMPLE, label, name)) for name in desk.rules(label).kits()]
                found.append((f"{title}: {NO_ARMOR}", Place(TEXT, label, NO_ARMOR, bars.NOTHING)))
        return found

    def follow(self) -> None:
        """Take up the folder and the desk as they now are."""
        desk = self._desk
        if (stored := self._in_folder()) != self._stored:
            self._chosen = self._stored = stored
        rulesets = [desk.shelf[label] for label in desk.shelf.given]
        state = self._chosen, len(self._earlier), desk.now, desk.named, desk.drafts, rulesets
        if state != self._followed:
            self._places = ((self._given or self._usual()) if self._chosen is None else self._chosen)[:MOST_KITS]
            self._show(self._muster())
            self._followed = state

    def _muster(self) -> list[str]:
        """Find the kits, and give a distinct name for each place."""
        self.remarks, kits = [self._trouble] if self._trouble else [], dict[int, Kit]()
        names = [self._name(place) for place in self._places]
        for i, place in enumerate(self._places):
            try:
                kit = self._kit(place)
                if not kit.rules.system.combat:
                    raise ArmorError(no_attacks(kit.rules))
                kits[i] = kit
            except ArmorError as error:
                self.remarks.append(f"Left out: {names[i]}. {error}")
        systems = dict(zip(kits, titles(kit.rules for kit in kits.values()), strict=True))
        names = [f"{n} ({systems[i]})" if names.count(n) > 1 and i in kits else n for i, n in enumerate(names)]
        names = numbered(names)
        self.kits = {names[i]: kit for i, kit in kits.items()}
        return names

    def _show(self, names: list[str]) -> None:
        for i, button in enumerate(self._removers):
            button.layout.display = None if i < len(names) else "none"
            if i < len(names):
                button.description, button.tooltip = _short(names[i]), f"Remove {names[i]}"
        offers = [(words, place) for words, place in self._offers() if place not in self._places]
        at = min(self._offer.index or 0, len(offers) - 1)
        following = offers[at][1] if offers else None
        is_offered = any(place == self._offer.value for _, place in offers)
        controls.offer(self._offer, offers, self._offer.value if is_offered else following)
        is_full = len(names) >= MOST_KITS
        self._offer.description = f"Kit to add (remove one first: {MOST_KITS} is the most)" if is_full else "Kit to add"
        self._add.disabled = is_full or not offers
        self._back.disabled, self._again.disabled = not self._earlier, self._chosen is None
