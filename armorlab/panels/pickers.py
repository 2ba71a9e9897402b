"""Lists to dress a kit from: one for each slot, on a page for each part of the body, and a page for magic."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import ipywidgets as widgets

from armorlab.core import body, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls
from armorlab.panels.desk import Desk

FEW_SLOTS = 9
PARTS = ("head", "torso", "arms", "legs")
MOST_MAGIC = 30


def _page(rules: Ruleset, pieces: tuple[str, ...]) -> str:
    """The page for a slot. Where there are many slots, it is the part of the body that this one mostly covers."""
    cells = [body.CELLS[cell] for piece in pieces for cell in rules.covers[piece]]
    if len(rules.slots) <= FEW_SLOTS or not cells:
        return "pieces"
    shares = {part: sum(cell.body_share for cell in cells if cell.part == part) for part in ("torso", *PARTS)}
    return max(shares, key=lambda part: shares[part])


class Wearing(Protocol):
    """A panel with a kit on show."""

    desk: Desk

    @property
    def kit(self) -> Kit:
        """The kit on show."""

    def on(self, control: Any, act: Callable[[Any], object] = ...) -> Any:
        """Call `act` with a control's new value."""


class Pickers:
    """The lists for the rules of a panel's kit."""

    def __init__(self, panel: Wearing, take: Callable[[Kit], None] | None = None) -> None:
        self._panel, self._take, rules = panel, take or panel.desk.change, panel.kit.rules
        self._slots: dict[tuple[str, ...], Any] = {}
        pages: dict[str, list[Any]] = {part.title(): [] for part in (*PARTS, "pieces")}
        for slot, pieces in rules.slots.items():
            entries = [controls.NONE, *((piece.removesuffix(f" {slot}"), piece) for piece in pieces)]
            control = controls.choice(slot[:1].upper() + slot[1:], entries)
            self._slots[pieces] = panel.on(control, partial(self._swap, pieces))
            pages[_page(rules, pieces).title()].append(control)
        if rules.max_magic.any():
            most = min(int(rules.max_magic.max()), MOST_MAGIC)
            self._enchanted = panel.on(controls.choice("Piece", []))
            self._magic = panel.on(controls.slider("Magic bonus", 0, 0, most), self._enchant)
            pages["Magic"] = [self._enchanted, self._magic]
        self._pages = {title: page for title, page in pages.items() if page}

    def add_shield(self, control: Any) -> None:
        """Put the list for a shield that is an option among those for the arms."""
        self._pages.setdefault("Arms", []).append(control)

    def tabs(self, more: dict[str, Any]) -> Any:
        """The pages as tabs, with `more` after them, open where most is worn."""
        pages = {title: controls.grid(page) for title, page in self._pages.items()} | more
        counts = [sum(map(self._worn, page)) for page in self._pages.values()] or [0]
        return widgets.Tab(list(pages.values()), titles=list(pages), selected_index=counts.index(max(counts)))

    def _worn(self, control: Any) -> bool:
        """Whether a control is that of a slot in which something is worn."""
        worn = self._panel.kit.pieces
        return control in self._slots.values() and any(piece in worn for _, piece in control.options)

    def _swap(self, slot: tuple[str, ...], piece: str) -> None:
        kit = self._panel.kit
        try:
            self._take(kit.changed([name for name in kit.pieces if name in slot], piece))
        except ArmorError:
            self.follow()  # put the control back; a change that is taken is followed on refresh
            raise

    def _enchant(self, magic: int) -> None:
        kit, chosen = self._panel.kit, self._enchanted.value
        most = int(kit.rules.max_magic[kit.rules.positions[chosen]]) if chosen else 0
        worn = [each._replace(magic=min(magic, most)) if each.piece == chosen else each for each in kit.worn]
        self._take(kit.edited(kit_text.write(worn, kit.given)))

    def follow(self) -> None:
        """Set the lists from the kit."""
        kit = self._panel.kit
        for pieces, control in self._slots.items():
            if control.value != (worn := next((piece for piece in pieces if piece in kit.pieces), "")):
                control.value = worn
        if kit.rules.max_magic.any():
            magic = {w.piece: w.magic for w in kit.worn if kit.rules.max_magic[kit.rules.positions[w.piece]]}
            chosen = self._enchanted.value if self._enchanted.value in magic else next(iter(magic), None)
            controls.offer(self._enchanted, magic, chosen)
            controls.put(self._magic, magic.get(chosen or "", 0))
