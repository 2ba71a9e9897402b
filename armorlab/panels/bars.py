"""The controls at the head of a panel: its system and rules, and its kit."""

from collections.abc import Callable
from textwrap import shorten
from typing import Any, NamedTuple

import ipywidgets as widgets

from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.panels import controls
from armorlab.panels.desk import Desk
from armorlab.panels.panel import Controlled
from armorlab.panels.presence import Presence
from armorlab.panels.wearable_part import wearable_part
from armorlab.render import html

OWN, NOTHING = "your own", "nothing"
MOST_DRAFTS_LISTED = 12


class Source(NamedTuple):
    """An entry in a list of kits: a saved kit's `name`, or else the `text` of one that is not saved."""

    system: str
    name: str = ""
    text: str = ""


def own_kits(desk: Desk) -> list[tuple[str, Source]]:
    """The campaign's saved kits, the current system's first, and then its newest drafts."""
    ours, found = desk.kit.rules.name, []
    for system in sorted(desk.named, key=lambda each: each != ours):
        where = "" if system == ours else f", {desk.campaign.books[system].title}"
        for name, kit, _ in desk.named[system]:
            found.append((f"{name} ({'saved' if kit else 'cannot be worn'}{where})", Source(system, name)))
    drafts = [draft for draft in desk.drafts if draft != desk.now.draft and desk.label_for(draft.system)]
    for system, text in sorted(drafts, key=lambda draft: draft.system != ours)[:MOST_DRAFTS_LISTED]:
        where = "" if system == ours else f", {desk.campaign.books[system].title}"
        words = shorten(html.stored_words(desk.campaign.books[system], text), 90, placeholder="…")
        found.append((f"Unsaved{where}: {words}", Source(system, text=text)))
    return found


class RulesBar:
    """Says which system and rules are in use, and changes them."""

    def __init__(self, panel: Controlled, desk: Desk, switch: Callable[[str], None]) -> None:
        self._desk, self._panel = desk, panel
        self._system = panel.on(controls.choice("System", []), switch)
        self._rules = panel.on(controls.choice("Rules", []).add_class("armorlab-rules"), desk.use)
        self._rules.tooltip = "The book, or any workbook of house rules in this folder"
        self._status = widgets.HTML()
        self.choices = [self._system, self._rules] if len(desk.shelf.given) > 1 else [self._rules]
        self.foot = widgets.VBox([self._status, Presence(self._look)])

    def _look(self) -> None:
        with self._panel.quietly():
            has_changed = self._desk.look()
        if has_changed or self._panel.is_outdated():
            with self._panel.handling():
                pass

    def follow(self) -> None:
        """Set the controls from the desk."""
        desk, shelf, now = self._desk, self._desk.shelf, self._desk.now
        controls.offer(self._system, [(shelf.title(label), label) for label in shelf.given], now.system)
        controls.offer(self._rules, shelf.choices(now.system), now.choice)
        usual, settings = shelf[now.system].settings, now.kit.rules.settings
        changed = [field.label for field in now.kit.rules.system.settings if settings[field.name] != usual[field.name]]
        said = " ".join([desk.remark, *(f"\u201c{label}\u201d is changed on this page." for label in changed)]).strip()
        status = "".join(html.problem(desk.worded(each), "status") for each in desk.problems) + (
            html.note(said) if said else ""
        )
        self._status.value = html.block(status) if status else ""
        self._status.layout.display = None if status else "none"


class KitBar:
    """Picks, types, names and saves the current kit, with undo."""

    def __init__(
        self, panel: Controlled, desk: Desk, typed: Callable[[str], None], try_example: Callable[[Kit], None]
    ) -> None:
        self._desk, self._try_example = desk, try_example
        self._source = panel.on(controls.choice("Start from", [OWN]), self._picked)
        self._text = panel.on(controls.text("Kit text", hint="Paste a kit and press Enter"), typed)
        self._name = controls.text("Name", "To save it by")
        self._name.continuous_update = True
        panel.controls["Name"], self._named = self._name, (desk.now.system, "")
        self._save = panel.on(controls.button("Save kit", "save"), lambda _: desk.save(self._name.value))
        self._delete = panel.on(controls.button("Delete", "trash"), lambda _: desk.delete())
        self._undo = panel.on(controls.button("Undo", "undo"), lambda _: desk.undo())
        self._redo = panel.on(controls.button("Redo", "repeat"), lambda _: desk.redo())
        self.picking = [self._source, self._text]
        self.keeping = [self._name, self._save, self._delete, self._undo, self._redo]

    def _picked(self, source: str | Source) -> None:
        desk, rules = self._desk, self._desk.kit.rules
        if isinstance(source, str):
            if source != OWN:
                self._try_example(rules.kits().get(source) or rules.wear())
        elif source.name:
            try:
                desk.open(source.system, source.name)
            except ArmorError:
                self.follow()
                raise
        else:
            system = desk.label_for(source.system) or desk.now.system
            desk.take(*wearable_part(desk.rules(system), source.text), system)

    def follow(self) -> None:
        """Set the controls from the desk."""
        desk, now, first = self._desk, self._desk.now, self._desk.first
        examples, entries = now.kit.rules.kits(), own_kits(desk)
        if first not in first.rules.kits().values() and first.worn and first != now.kit:
            entries.append(("The notebook's own kit", Source(first.rules.name, text=str(first))))
        same = [name for name, kit in examples.items() if kit.worn == now.kit.worn] + [NOTHING] * (not now.kit.worn)
        chosen = self._source.value if self._source.value in same else next(iter(same), OWN)
        is_saved, saved = bool(now.name) and str(now.saved) == str(now.kit), Source(now.kit.rules.name, now.name)
        if is_saved and any(source == saved for _, source in entries):
            chosen = saved
        own = f"{now.name}, changed" if now.name else OWN
        named = ((name, name) for name in examples if name != NOTHING)
        controls.offer(self._source, [(own, OWN), (NOTHING, NOTHING), *entries, *named], chosen)
        self._text.value = str(now.kit)
        if self._named != (now.system, now.name):  # a name that is being typed stays
            self._name.value, self._named = now.name, (now.system, now.name)
        self._save.button_style = "primary" if now.name and not is_saved else ""
        self._delete.disabled = not now.name
        self._undo.disabled, self._redo.disabled = not desk.can_undo, not desk.can_redo


def rows(rules: RulesBar, kit: KitBar | None) -> list[Any]:
    """The bars, laid out."""
    if kit is None:
        return [controls.grid(rules.choices, 3), rules.foot]
    lists = "minmax(0, 2fr) " * (len(rules.choices) - 1) + "minmax(0, 3fr) minmax(0, 2fr) "
    return [
        controls.grid([*rules.choices, *kit.keeping], f"{lists}repeat(4, auto)"),
        controls.grid(kit.picking, "280px minmax(0, 1fr)"),
        rules.foot,
    ]
