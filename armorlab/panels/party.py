"""A party's members: who wears what, through battles and repairs."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from armorlab.analysis.conversion.convert import convert
from armorlab.core import kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, show
from armorlab.core.headings import Columns
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.files import disk, roster_files
from armorlab.panels import bars, controls
from armorlab.panels.desk import Desk
from armorlab.panels.desk_panel import desk_for
from armorlab.panels.fitting import Fitting
from armorlab.panels.live import View
from armorlab.panels.party_overview import overview
from armorlab.panels.pickers import Pickers
from armorlab.panels.roster_panel import OwnFile, RosterPanel, Start
from armorlab.panels.wearable_part import wearable_part
from armorlab.render import html

WHOLE_KIT, CURRENT = "the whole kit", "the current kit"
UNWORN = " (cannot be worn)"
NOBODY = ("choose a member", "")
MOST_SHOWN = 30
_HITS = Field("Hits taken", "whole")


class Party(RosterPanel):
    """Dresses members, records hits and repairs, and saves each change, with undo."""

    def __init__(self, desk: Desk, own: OwnFile | None = None) -> None:
        super().__init__(desk, own)
        self.to_wardrobe: Callable[[Fitting, Kit, str], None] = lambda *_: None
        """How the app takes a member to its Dress page, with their kit and a remark on it."""
        self._shown: Path | None = None
        self._who = self.on(controls.choice("Who", []))
        self._piece = self.on(controls.choice("Where", [WHOLE_KIT]))
        self._text = controls.text("Kit text")
        if desk.is_shared:
            edit = self.on(controls.button("Dress in the wardrobe", "user"), lambda _: self._send_to_wardrobe())
            edit.button_style, columns = "primary", "minmax(0, 1fr) auto auto"
        else:
            edit, columns = self.on(self._text, self._typed), "240px minmax(0, 1fr) auto"
        remove = self.on(controls.button("Remove", "minus"), self._remove)
        self._member = controls.grid([self._who, edit, remove], columns)
        self._newcomer = self.on(controls.text("Add a member with this kit", "A name, then Enter"), self._add)
        self._source = self.on(controls.choice("Kit to hand out", []))
        self._give = self.on(controls.button("Give it to them", "check"), lambda _: self._hand_out())
        self._handing = controls.grid([self._source, self._give, self._newcomer], "minmax(0, 1fr) auto minmax(0, 1fr)")

    def lay_out(self) -> list[Any]:
        """The party, the chosen member, and what can be done to them."""
        for_member, pages = [self._member], {}
        if not self.desk.is_shared:
            self._pickers, self._options = (
                Pickers(self, self._dress),
                controls.for_fields(self._rules.options.values(), {}),
            )
            details = [self.on(control, partial(self._set, name)) for name, control in self._options.items()]
            for_member.append(self._pickers.tabs({"Wearer": controls.grid(details)} if details else {}))
        if wear := self._rules.system.wear:
            self._stat, self._unit = wear.stat, wear.unit
            self._restored = Field(f"{wear.unit} restored", "whole")
            self._hits, self._points = controls.number(_HITS.name), controls.number(self._restored.name)
            self.controls |= {control.description: control for control in (self._hits, self._points)}
            battle = self.on(controls.button("Record battle", "plus"), self._battle)
            whole = self.on(controls.button("Repair fully", "wrench"), lambda _: self._repair(None))
            part = self.on(controls.button("Repair in part", "wrench"), self._repair_in_part)
            part.tooltip = f"Restore only this much {wear.unit}; the rest of the wear is lost for good"
            cells = [self._piece, self._hits, battle, self._points, part, whole]
            pages["Battle and repair"] = controls.grid(cells, "minmax(0, 1fr) 110px auto 110px auto auto")
        pages |= {"New members and kits": self._handing, "Cards and conversions": self._converting}
        self._tasks = widgets.Tab(list(pages.values()), titles=list(pages))
        self._needing_members = [*for_member, *(page for page in pages.values() if page is not self._handing)]
        top = controls.grid(self._parties.controls, 2), controls.grid(self._file_buttons, "repeat(5, auto)")
        return [*top, self._newer, *for_member, self._tasks, self._readings, self._downloader]

    @property
    def kit(self) -> Kit:
        """The chosen member's kit, or as much of it as the rules allow."""
        return self._allowed()[0] if self._who.value else self._rules.wear()

    def _allowed(self) -> tuple[Kit, str]:
        """As much of the chosen member's kit as the rules allow, and a remark if that is not all."""
        roster, row, rules = self._roster, self._row(), self._rules
        if row not in roster.refused:
            return roster.kit(row), ""
        parts = []
        for part in kit_text.parts(roster.as_typed(row)):
            named = None if rules.piece_names.get(part) else rules.kit_names.get(part)
            parts += kit_text.parts(rules.rows("kits")[named]["pieces"]) if named else [part]
        return wearable_part(rules, ";".join(parts))

    def _row(self) -> int:
        if not self._who.value:
            raise ArmorError("Choose a member under Who first.")
        return self._roster.labels.index(self._who.value)

    def _chosen(self) -> tuple[Kit, str | None]:
        return self._roster.kit(self._row()), None if self._piece.value == WHOLE_KIT else self._piece.value

    def _wear(self, kit: Kit, what: str, remark: str = "") -> None:
        """Show the member in a kit, and then change the file, which takes seconds if it is a large one."""
        news, changed = f"{self._who.value} {what}.", {self._row(): kit}
        self._foreshow(lambda status: self._members(status, changed), f"{news} {remark}".strip())
        self._keep(self._place.with_kits(changed), news)
        self._news = f"{self._news} {remark}".strip()  # it would be untrue of an undo, which repeats the news

    def _in_columns(self, kit: Kit) -> dict[str, Any]:
        """The wearer's details that the roster keeps in columns, and that a change of armor must leave alone."""
        return {name: value for name, value in kit.wearer.items() if name in self._roster.option_columns}

    def _typed(self, text: str) -> None:
        kit, typed = self._allowed()[0], dict(kit_text.read(self._rules, text).options)
        unspoken = [f"{name}={show(value)}" for name, value in self._in_columns(kit).items() if name not in typed]
        self._wear(kit.edited("; ".join([text, *unspoken])), "changed kit")

    def _dress(self, kit: Kit) -> None:
        self._wear(kit, "changed kit", self._allowed()[1])

    def _set(self, option: str, value: Any) -> None:
        try:
            self._dress(self.kit.using(**{option: value}))
        finally:
            controls.put(self._options[option], self.kit.options[option])

    def _send_to_wardrobe(self) -> None:
        was = self._roster.as_typed(self._row())
        self.to_wardrobe(Fitting(self._who.value, self.desk.now.system, self._file.path.name, was), *self._allowed())

    def take_back(self, fitting: Fitting) -> None:
        """Put the current kit on a member who left for the wardrobe."""
        who, system, file, was = fitting
        if system != self.desk.now.system:
            raise ArmorError(f"{who} plays {self.desk.shelf.title(system)}. Choose that under System first.")
        path = self.desk.campaign.party_path(self._rules.name, "any").with_name(file)
        self._turn_to(path)
        labels = [] if self._is_unreadable() else self._roster.labels
        if who not in labels or self._roster.as_typed(labels.index(who)) != was:
            raise ArmorError(
                f"{who} has changed since you began, so nothing was overwritten. "
                "To dress them in this kit all the same, hand it out on the Party page."
            )
        self._parties.choose(path)
        with self.quietly():
            controls.offer(self._who, labels, who)
        self._shown = path
        self._dress(self.desk.kit)

    def _picked_kit(self) -> tuple[Kit, str]:
        """The kit to hand out, under the party's rules, and a remark if it had to be converted."""
        desk, source = self.desk, self._source.value
        if source == CURRENT:
            return desk.kit, ""
        if isinstance(source, str):
            return self._rules.kits().get(source) or self._rules.wear(), ""
        rules = desk.rules(desk.label_for(source.system) or desk.now.system)
        if source.name:
            entries = (entry for entry in desk.campaign.entries(rules) if entry.name == source.name)
            _, kit, why = next(entries, (source.name, None, f"{source.name} is no longer among the saved kits."))
            if kit is None:
                raise ArmorError(why)
        else:
            kit = rules.wear(source.text)
        if rules.name == self._rules.name:
            return kit, ""
        return convert(kit, self._rules).kit, f", in a kit converted from {rules.title}"

    def _hand_out(self) -> None:
        """The armor changes hands. The member's own details, such as their skill, stay theirs."""
        member, (kit, remark) = self._allowed()[0], self._picked_kit()
        own = {name: value for name, value in member.options.items() if not self._rules.options[name].is_armor}
        self._wear(kit.using(**own), f"was given another kit{remark}")

    def _battle(self, _: Any) -> None:
        (kit, piece), hits = self._chosen(), _HITS.read(self._hits.value or 0)
        if not hits:
            raise ArmorError("Enter the hits taken in the battle first.")
        after = kit.after_battle(hits, piece)
        gone = "".join(f", and lost the {name}" for name in kit.pieces if name not in after.pieces)
        change = f"{self._unit} {kit.values[self._stat]} to {after.values[self._stat]}"
        self._wear(after, f"took {hits} hits on {piece or WHOLE_KIT} ({change}){gone}")
        self._hits.value = ""

    def _repair_in_part(self, _: Any) -> None:
        if not (points := self._restored.read(self._points.value or 0)):
            raise ArmorError(
                f"Enter the {self._unit} that the repair restores. The rest of the wear will be lost for good."
            )
        self._repair(points)

    def _repair(self, points: int | None) -> None:
        kit, piece = self._chosen()
        after, whole = kit.repaired(points, piece), kit.repaired(None, piece)
        if whole == kit:
            raise ArmorError(f"{self._who.value} has no wear to repair on {piece or WHOLE_KIT}.")
        restored = after.values[self._stat] - kit.values[self._stat]
        lost = whole.values[self._stat] - after.values[self._stat]
        rest = f", and {lost} is lost for good" if lost else ""
        self._wear(after, f"had {restored} {self._unit} restored to {piece or WHOLE_KIT}{rest}")
        self._points.value = ""

    def _add(self, typed: str) -> None:
        if not (name := typed.strip()):
            return
        kit, remark = self._picked_kit()
        if self._file.version is None:
            place = self._place.with_frame(roster_files.as_frame({name: kit}))
        else:
            place = self._place.with_kits({}, joining=[(name, kit)])
        self._keep(place, f"Added {name}{remark}.")
        self._newcomer.value = ""
        controls.offer(self._who, self._roster.labels, self._roster.labels[-1])

    def _remove(self, _: Any) -> None:
        row = self._row()
        if len(self._roster.labels) == 1:
            raise ArmorError("A roster needs at least one member. Add another first.")
        self._keep(self._place.with_kits({}, leaving={row}), f"Removed {self._who.value}.")
        controls.offer(self._who, [NOBODY], "")  # so that the second click of a double click removes nobody

    def refresh(self) -> None:
        """Take up the chosen party as it now is, then show it."""
        self._turn_to(self._parties.path)
        labels, who = [] if self._is_unreadable() else self._roster.labels, self._who.value
        entries = [(label + UNWORN * (row in self._roster.refused), label) for row, label in enumerate(labels)]
        if who == "" and self._shown == self._file.path:
            controls.offer(self._who, [NOBODY, *entries], "")
        else:
            controls.offer(self._who, entries, who if who in labels else next(iter(labels), None))
        self._shown = self._file.path
        super().refresh()

    def follow(self) -> None:
        """Set the controls from the chosen member."""
        super().follow()
        kit, who = self.kit, self._who.value
        for row in self._needing_members:
            row.layout.display = "none" if self._is_unreadable() else None
        if self._file.version is None:
            self._tasks.selected_index = self._tasks.children.index(self._handing)
        self._give.layout.display = None if who else "none"
        self._give.description = f"Give it to {who}"
        pieces = [WHOLE_KIT, *kit.pieces]
        controls.offer(self._piece, pieces, self._piece.value if self._piece.value in pieces else WHOLE_KIT)
        first = [CURRENT, bars.NOTHING] if self.desk.is_shared else [bars.NOTHING]
        examples = [name for name in self._rules.kits() if name not in first]
        sources = [*zip(first, first, strict=True), *bars.own_kits(self.desk), *zip(examples, examples, strict=True)]
        is_listed = any(source == self._source.value for _, source in sources)
        controls.offer(self._source, sources, self._source.value if is_listed else first[0])
        if not self.desk.is_shared:
            in_text = {name: value for name, value in kit.given.items() if name not in self._in_columns(kit)}
            self._text.value = kit_text.write(kit.worn, in_text) if who else ""
            if who and self._row() in self._roster.refused:
                self._text.value = self._roster.texts[self._row()]
            self._pickers.follow()
            for option, control in self._options.items():
                controls.put(control, kit.options[option])

    def _unworn(self, refused: dict[int, str]) -> str:
        """Whose kit the rules refuse, why, and what to do about it."""
        if not refused:
            return ""
        how = "press Dress in the wardrobe" if self.desk.is_shared else "change their kit"
        advice = f"Nothing is lost: the file keeps such a kit whole. To mend it, choose the member under Who and {how}."
        rows = [(self._roster.labels[row], self.desk.worded(why)) for row, why in refused.items()]
        return html.table(["Kit cannot be worn", "Why"], rows) + html.note(advice)

    def view(self) -> View:
        """The last change and whether it is saved, the wear on each member, and their numbers."""
        if self._file.version is None:
            advice = "Add its first member above, or upload a roster. It is saved from then on."
            return View([], html.news(f"Nobody is in {self._file.path.stem} yet.", advice))
        try:
            self._place.check()
        except ArmorError as error:
            advice = f"Nothing is lost: put {self._file.path.name} right in a spreadsheet, and come back."
            return View([], html.problem(f"{self.desk.worded(str(error))} {advice}") + self._links)
        try:
            return self._members(self.status(), {})
        except ArmorError as error:  # a user's own function failed; the controls must still show the kit to mend
            return View([], self.status() + html.problem(self.desk.worded(str(error))))

    def _members(self, status: str, changed: dict[int, Kit]) -> View:
        """The members near the chosen one, with `changed` kits in some rows."""
        roster, who, below = self._roster, self._who.value, ""
        first = self._row() // MOST_SHOWN * MOST_SHOWN if who else 0
        shown = dict(enumerate(roster.labels[first : first + MOST_SHOWN], first))
        refused = {row: why for row, why in roster.refused.items() if row not in changed}
        kits = {label: changed.get(row) or roster.kit(row) for row, label in shown.items() if row not in refused}
        above = status + self._unworn(refused)
        if self.desk.is_shared and who in kits:  # a notebook has the kit in its controls
            above += html.note(f"{who} wears {html.kit_words(kits[who])}.")
        if len(shown) < len(roster.labels):
            below = html.note(f"Showing {len(shown)} of {len(roster.labels):,}; choose another under Who.")
        return overview(kits, above, below)


def party(
    rules: Ruleset,
    path: str | os.PathLike[str],
    start: Start = None,
    columns: Columns | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Party:
    """How is the party's armor holding up? Opens a roster, and saves each change to it.

    Parameters
    ----------
    rules
        The rules that the kits are worn under.
    path
        The roster's .csv or .xlsx file.
    start
        A roster, or a mapping from name to kit, to begin with if there is no such file yet.
    columns, encoding, sheet
        As for `al.read_roster`.
    """
    file = disk.as_path(path)
    if file.suffix.lower() not in (".csv", ".xlsx"):
        raise ArmorError(f"A party is kept in a .csv or .xlsx file, not {file.name!r}.")
    reading = {name: value for name, value in (("encoding", encoding), ("sheet", sheet)) if value is not None}
    desk = desk_for(f"party {file.name}", as_rules(rules))
    return Party(desk, OwnFile(file.absolute(), start, columns, reading)).begin()
