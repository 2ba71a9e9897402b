"""What panels work on: the current kit, with undo, in a campaign folder. The app's pages all share one desk."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from armorlab.analysis.conversion.convert import convert
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.core.undo import Steps
from armorlab.files import page_store, unsaved
from armorlab.files.kit_lists import Entry
from armorlab.files.unsaved import Draft, Position
from armorlab.panels.desk_steps import MOST_STEPS, Filing, Step, changed, moved_options
from armorlab.panels.memory import Memory
from armorlab.panels.shelf import Shelf
from armorlab.panels.wearable_part import wearable_part

_PYTHON = re.compile(r"\bal\.[a-z]|\brules\.(amend|save)\b|\b(columns|sheet|encoding)=")


class Desk:
    """The current kit and how it came about. `page` names the place that it is kept under over a restart.

    The folder's unsaved work is neither read nor written until a browser shows the desk, so a program, or an export,
    always gets just the kit and the rules that it asked for.
    """

    def __init__(self, shelf: Shelf, kit: Kit, page: str) -> None:
        self.shelf, self.campaign, self._page = shelf, shelf.campaign, page
        system = shelf.label_of(kit.rules)
        self.first, self.memory = kit, Memory(shelf.campaign, page)
        self._steps = Steps((Step(system, shelf.chosen[system], kit, own=kit not in kit.rules.kits().values()),))
        self._displaced = self._defaults_for(kit)
        """For each detail of the wearer that came with an example: the reader's own value, which it displaced."""
        self.named: dict[str, list[Entry]] = {}
        self.drafts: list[Draft] = []
        self.remark, self.problems = "", list[str]()
        self._unwritten: list[tuple[Position, list[Draft | None], Draft | None]] = []
        self.is_shown, self.is_shared = False, False
        self.on_change: Callable[[], None] = lambda: None

    @property
    def now(self) -> Step:
        """The desk as it stands."""
        return self._steps.done[-1]

    @property
    def kit(self) -> Kit:
        """The current kit."""
        return self.now.kit

    @property
    def position(self) -> Position:
        """The desk as it stands, as it is written down."""
        return self._position_of(self.now)

    def _position_of(self, step: Step) -> Position:
        usual = self.shelf[step.system].settings
        settings = {name: value for name, value in step.kit.rules.settings.items() if value != usual[name]}
        return Position(step.system, str(step.kit), step.name, str(step.saved or ""), step.own, settings)

    @property
    def can_undo(self) -> bool:
        """Whether there is an earlier step."""
        return len(self._steps.done) > 1

    @property
    def can_redo(self) -> bool:
        """Whether a step was undone."""
        return bool(self._steps.undone)

    def worded(self, why: str) -> str:
        """A refusal for the reader. The app has no cells, so there it loses any advice in Python."""
        sentences = re.split(r"(?<=\.)(?=\s)", why)
        plain = "".join(sentence for sentence in sentences if not _PYTHON.search(sentence))
        return plain if plain and self.is_shared else why

    def bookmark(self) -> Callable[[], None]:
        """A function that takes back every change of kit from now on."""
        steps, displaced, remark = self._steps, dict(self._displaced), self.remark

        def go_back() -> None:
            self._steps, self._displaced, self.remark = steps, dict(displaced), remark

        return go_back

    def rules(self, system: str) -> Ruleset:
        """The rules in use for one of the shelf's systems."""
        return self.kit.rules if system == self.now.system else self.shelf[system]

    def _go(self, step: Step, remark: str = "", carries_on: bool = False) -> None:
        """Take a step. If it `carries_on` with the same kit, the last draft of that kit is outdated."""
        left, self.remark = self.now, remark
        if step != left:
            self._steps = self._steps.then(step, MOST_STEPS)
            self._keep(left, carries_on)

    def _keep(self, left: Step, carries_on: bool) -> None:
        if self.is_shown:
            newest = [self.now.draft] if carries_on else [self.now.draft, left.draft]
            self._unwritten.append((self.position, newest, left.draft))
            if left.system != self.now.system:
                self.memory.set(f"kit in {left.system}", self._position_of(left) if left.own or left.name else None)

    def write_down(self) -> None:
        """Write down the work in progress."""
        try:
            while self._unwritten:
                self.drafts = unsaved.keep(self.campaign, self._page, *self._unwritten.pop(0))
            self.memory.write()
        except ArmorError as error:
            warning = f" This work will not outlast a restart. {error}"
            self.remark = self.remark.replace(warning, "") + warning

    def settle(self) -> None:
        """Finish a change. Panels call this after they have shown it, so that no move waits for the disk."""
        self.write_down()
        self.on_change()

    def change(self, kit: Kit) -> None:
        """Alter the current kit."""
        if kit == self.kit:
            return
        for name in moved_options(self.kit, kit):
            self._displaced.pop(name, None)
        left, self._steps, self.remark = self.now, changed(self._steps, kit), ""
        self._keep(left, carries_on=True)

    def edit(self, text: str) -> None:
        """Alter the current kit by its text. Other text altogether may be a pasted kit, so the old one is kept too."""
        kit = self.kit.edited(text)
        untouched = {name: own for name, own in self._displaced.items() if kit.options[name] == self.kit.options[name]}
        if 2 * len(set(kit.pieces) & set(self.kit.pieces)) >= len(self.kit.pieces):
            self.change(kit)
        else:
            self.take(kit)
        self._displaced = self._defaults_for(kit) | untouched

    def _defaults_for(self, kit: Kit) -> dict[str, Any]:
        """If a kit is one of the examples, its wearer is the example's and not the reader's own."""
        is_example = kit in kit.rules.kits().values()
        return {name: kit.rules.options[name].default for name in kit.wearer if is_example}

    def take(self, kit: Kit, remark: str = "", system: str | None = None, own: bool = True) -> None:
        """Turn to another kit, in any of the shelf's systems. The one that is left stays among the drafts."""
        system = system or (self.now.system if kit.rules == self.kit.rules else self.shelf.label_of(kit.rules))
        self._displaced = self._defaults_for(kit)
        self._go(Step(system, self.shelf.chosen[system], kit, own=own), remark)

    def try_example(self, example: Kit) -> None:
        """Put an example, or nothing, on the reader's own wearer."""
        own, fields = self.kit.wearer | self._displaced, example.rules.options
        self.take(example.using(**own | dict(example.given)), own=False)
        self._displaced = {option: own.get(option, fields[option].default) for option in example.wearer}

    def open(self, system: str, name: str) -> None:
        """Turn to a named kit. If this desk lacks its system, it is converted."""
        label = self.label_for(system)
        entries = self.campaign.entries(self.rules(label) if label else self.campaign.rules(system))
        _, kit, why = next((entry for entry in entries if entry.name == name), (name, None, f"{name} is gone."))
        if kit is None:
            raise ArmorError(why)
        if label is None:
            return self.take(
                convert(kit, self.kit.rules).kit, f"{name} is converted from {kit.rules.title}.", own=False
            )
        self._displaced = {}
        self._go(Step(label, self.shelf.chosen[label], kit, name, kit))

    def label_for(self, system: str) -> str | None:
        """The shelf's label for a system, if it has that system."""
        labels = (self.now.system, *self.shelf.given)
        return next((label for label in labels if self.shelf[label].name == system), None)

    def switch(self, system: str, converted: Kit | None = None) -> None:
        """Go back to the user's kit in another system, or else take this kit there."""
        rules = self.shelf[system]
        earlier = [step for step in self._steps.done[:-1] if step.system == system][-1:]
        for step in (step for step in earlier if step.own or step.name):
            self._displaced = {}
            kit, remark = wearable_part(rules, str(step.kit))
            return self._go(step._replace(choice=self.shelf.chosen[system], kit=kit, filing=None), remark)
        if not earlier and (left := self._left_in(system)):
            return self.return_to(left)
        try:
            kit, remark = converted or convert(self.kit, rules).kit, f"Converted from {self.kit.rules.title}."
        except ArmorError:
            kit, remark = rules.wear(), f"Your kit has no counterpart here. It is still in {self.kit.rules.title}."
        self.take(kit, remark, system, own=False)

    def _left_in(self, system: str) -> Position | None:
        """The user's kit in a system, from before the page was opened."""
        with suppress(*page_store.DAMAGED):
            return Position(*self.memory.get(f"kit in {system}"))
        return None

    def use(self, choice: str) -> None:
        """Wear the current kit under other rules of its system."""
        self.shelf.choose(self.now.system, choice)
        self.shelf.share(self.now.system)
        self._rewear()
        self._list()

    def _rewear(self, remark: str = "") -> None:
        system = self.now.system
        kit, left_off = wearable_part(self.shelf[system], str(self.kit))
        self._go(self.now._replace(choice=self.shelf.chosen[system], kit=kit, filing=None), left_off or remark)

    def save(self, typed: str) -> None:
        """Keep the current kit under a name. Only the kit that was opened under that name is replaced."""
        now, name = self.now, " ".join(typed.split())
        before = now.saved if name.lower() == now.name.lower() else None
        if before is None and any(e.name == name and str(e.kit) == str(now.kit) for e in self._entries_now()):
            before = now.kit  # so that an undo does not delete what was there already
        self.campaign.swap_kit(name, before, now.kit)
        self._list()
        step = now._replace(name=name, saved=now.kit, filing=Filing(name, before, now.kit))
        self._go(step, f"Saved as {name}.", carries_on=True)

    def _entries_now(self) -> list[Entry]:
        return self.campaign.entries(self.kit.rules)

    def delete(self) -> None:
        """Take the current kit's name out of the folder. The kit stays on show."""
        now = self.now
        if not now.name:
            raise ArmorError("This kit is not saved under a name, so there is nothing to delete.")
        self.campaign.swap_kit(now.name, now.saved, None)
        self._list()
        step = now._replace(name="", saved=None, own=True, filing=Filing(now.name, now.saved, None))
        self._go(step, f"Deleted {now.name}. Undo brings it back.")

    def undo(self) -> None:
        """Go back one step."""
        steps = self._steps.back()
        if filing := self.now.filing:
            self.campaign.swap_kit(filing.name, filing.after, filing.before)
        self._move_to(steps, "Undone.")

    def redo(self) -> None:
        """Go forward again."""
        steps = self._steps.forward()
        if filing := steps.done[-1].filing:
            self.campaign.swap_kit(*filing)
        self._move_to(steps, "Redone.")

    def _move_to(self, steps: Steps[Step], remark: str) -> None:
        left, step = self.now, steps.done[-1]
        if step.choice != self.shelf.chosen[step.system]:
            self.shelf.choose(step.system, step.choice)
            self.shelf.share(step.system)
        if step.kit.rules.plain_rows() != self.shelf[step.system].plain_rows():  # the workbook was edited since
            kit, left_off = wearable_part(self.shelf[step.system], str(step.kit))
            steps, remark = steps.instead(step._replace(kit=kit)), f"{remark} {left_off}"
        self._steps, self.remark, self._displaced = steps, remark, self._defaults_for(step.kit)
        self._list()
        self._keep(left, carries_on=False)

    def _list(self) -> None:
        """Read the named kits of every system."""
        self.named = {}
        for system, book in self.campaign.books.items():
            label = self.label_for(system)
            try:
                self.named[system] = self.campaign.entries(self.rules(label) if label else book)
            except ArmorError as error:
                self.problems = list(dict.fromkeys([*self.problems, str(error)]))

    def look(self) -> bool:
        """Take up the folder as it now is, and say whether that changed anything. The first look resumes the work."""
        system, was_shown = self.now.system, self.is_shown
        before = self._seen()
        rules, self.problems = self.shelf[system], self.shelf.reread()
        self.drafts, positions = unsaved.read(self.campaign)
        if self.shelf[system] != rules or self.shelf.chosen[system] != self.now.choice:
            self._rewear("The campaign's rules have changed." * was_shown)
        remembers = not was_shown and self.memory.resume()
        if not was_shown:
            if position := positions.get(self._page):
                self._resume(position)
            self._steps, self.is_shown = Steps((self.now,)), True
        self._list()
        self._follow_saved_kit()
        return remembers or self._seen() != before

    def _follow_saved_kit(self) -> None:
        """Take up what another page or a spreadsheet has done to the saved kit on show, unless it is changed here."""
        now = self.now
        stored = next((entry.kit for entry in self.named.get(now.kit.rules.name, ()) if entry.name == now.name), None)
        if stored and str(now.kit) == str(now.saved) != str(stored):
            self._go(now._replace(kit=stored, saved=stored, filing=None), f"{now.name} was changed elsewhere.")

    def _seen(self) -> list[Any]:
        workbooks = {system: names for system, names in self.shelf.workbooks.items() if names}
        named = {system: entries for system, entries in self.named.items() if entries}
        return [self.now, named, self.drafts, self.problems, workbooks, [self.shelf[x] for x in self.shelf.given]]

    def _kit_at(self, position: Position) -> tuple[Kit, str]:
        """As much of a kit that was written down as the rules now allow, and a remark if that is not all."""
        rules = self.shelf[position.system]
        with suppress(ArmorError):
            rules = rules.amend(**position.settings) if position.settings else rules
        return wearable_part(rules, position.text)

    def return_to(self, position: Position) -> None:
        """Make a kit current again, under its name if it is still saved."""
        kit, remark = self._kit_at(position)
        if position.name and not remark:
            with suppress(ArmorError):
                self.open(kit.rules.name, position.name)
                if position.text != position.saved or position.settings:
                    self.change(kit)
                return
        self.take(kit, remark, position.system, position.own)

    def _resume(self, position: Position) -> None:
        if position.system not in self.shelf.given:
            return
        kit, remark = self._kit_at(position)
        saved = wearable_part(kit.rules, position.saved)[0] if position.name else None
        self._displaced = self._defaults_for(kit)
        step = Step(position.system, self.shelf.chosen[position.system], kit, position.name, saved, position.own)
        self._go(step, remark or "This is where you left off." * (kit != self.kit))
