"""A roster through battles and repairs."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from armorlab.charts import changes
from armorlab.core import kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, show
from armorlab.core.headings import OWN, Columns, is_own
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.files import disk, documents, roster_files, rosters
from armorlab.files.edits import Document
from armorlab.files.history import Upload, Version
from armorlab.files.roster_sheet import RosterSheet
from armorlab.files.rosters import Roster
from armorlab.panels import controls
from armorlab.panels.file_panel import KeepingPanel
from armorlab.panels.live import View
from armorlab.render import cards, html

WHOLE_KIT = "the whole kit"
NOBODY = ("choose a member", "")
MOST_SHOWN = 30
MOST_COLUMNS = 8
_HITS = Field("Hits taken", "whole")
Start = pd.DataFrame | Mapping[str, Kit] | str | os.PathLike[str] | None


class Party(KeepingPanel):
    """Records hits and repairs, with undo, and saves each change. `roster` and `kits` give the party as it stands."""

    def __init__(
        self, rules: Ruleset, path: Path, start: Start, columns: Columns | None, reading: dict[str, str]
    ) -> None:
        super().__init__(path)
        self._rules, self._columns = rules, columns
        self._opened: tuple[Version, RosterSheet] | None = None
        self._begin(start, reading)
        if self._file.on_disk:
            self._news = f"Opened {self._roster.sheet.place}."
        self._who = self.on(controls.choice("Who", self._roster.labels, label_width=70))
        self._text = self.on(controls.text("Kit text", label_width=76), self._typed)
        self._piece = self.on(controls.choice("Where", [WHOLE_KIT], label_width=70))
        remove = self.on(controls.button("Remove", "minus"), self._remove)
        rows = [controls.grid([self._who, remove, self._text], "240px 110px minmax(0, 1fr)")]
        if wear := rules.system.wear:
            self._stat, self._unit = wear.stat, wear.unit
            self._restored = Field(f"{wear.unit} restored", "whole")
            self._hits, self._points = controls.number(_HITS.name), controls.number(self._restored.name)
            self.controls |= {control.description: control for control in (self._hits, self._points)}
            battle = self.on(controls.button("Record battle", "plus"), self._battle)
            whole = self.on(controls.button("Repair fully", "wrench"), lambda _: self._repair(None))
            part = self.on(controls.button("Repair in part", "wrench"), self._repair_in_part)
            part.tooltip = f"Restore only this much {wear.unit}; the rest of the wear is lost for good"
            cells = [self._piece, self._hits, battle, controls.gap(), controls.gap(), self._points, part, whole]
            rows.append(controls.grid(cells, "240px 160px 150px 150px"))
        self._newcomer = self.on(controls.text("Add", "A name, then Enter", label_width=70), self._add)
        rows.append(controls.grid([self._newcomer, *self._file_buttons], "240px repeat(5, auto)"))
        self._readings, self._switches = controls.grid([], 2), dict[tuple[int, str], Any]()
        self.start(*rows, self._readings)

    def _begin(self, start: Start, reading: dict[str, str]) -> None:
        """Open the file, or make one from `start` if there is none."""
        path, recalled = self._file.path, self._file.version
        if recalled and reading.items() <= recalled.reading.items():
            return
        if self._file.on_disk or start is None:
            data = self._file.on_disk or disk.read(path)
            place = RosterSheet.open(path.name, data, self._rules, self._columns, **reading)
        else:
            source = roster_files.as_frame(start) if not isinstance(start, pd.DataFrame) else start
            frame = Roster.of_frame(source, self._rules, self._columns).frame()
            place = RosterSheet.blank(path.name, self._rules, **reading).with_frame(frame)
        self._file.change(self._version_of(place, f"Opened {path.name}.", None))

    def _version_of(self, place: RosterSheet, what: str, upload: Upload | None) -> Version:
        """A version for a sheet, which must read as a roster."""
        document = place.document
        # Plain English text reads alike in every encoding, so there is no choice to remember.
        reading = {"sheet": place.title, "encoding": None if document.data.isascii() else document.encoding}
        version = Version(what, document.data, reading, upload)
        place.check()
        self._opened = version, place
        return version

    @property
    def _place(self) -> RosterSheet:
        version = self._version
        if self._opened is None or self._opened[0] is not version:
            name = self._file.path.name
            self._opened = version, RosterSheet.open(name, version.data, self._rules, self._columns, **version.reading)
        return self._opened[1]

    @property
    def _roster(self) -> Roster:
        return self._place.roster

    @property
    def roster(self) -> pd.DataFrame:
        """The roster as it stands."""
        return self._roster.frame()

    @property
    def kits(self) -> dict[str, Kit]:
        """Each member's kit as it stands."""
        return self._roster.kits()

    def _keep(self, place: RosterSheet, what: str) -> None:
        self._change(self._version_of(place, what, self._version.upload))

    def _row(self) -> int:
        if not self._who.value:
            raise ArmorError("Choose a member under Who first.")
        return self._roster.labels.index(self._who.value)

    def _chosen(self) -> tuple[Kit, str | None]:
        return self._roster.kit(self._row()), None if self._piece.value == WHOLE_KIT else self._piece.value

    def _wear(self, kit: Kit, what: str) -> None:
        self._keep(self._place.with_kits({self._row(): kit}), f"{self._who.value} {what}.")

    def _in_columns(self, kit: Kit) -> dict[str, Any]:
        """The wearer's details that the roster keeps in columns, and that a change of armor must leave alone."""
        return {name: value for name, value in kit.wearer.items() if name in self._roster.option_columns}

    def _typed(self, text: str) -> None:
        kit, typed = self._chosen()[0], dict(kit_text.read(self._rules, text).options)
        unspoken = [f"{name}={show(value)}" for name, value in self._in_columns(kit).items() if name not in typed]
        self._wear(kit.edited("; ".join([text, *unspoken])), "changed kit")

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

    def _add(self, name: str) -> None:
        if name := name.strip():
            self._keep(self._place.with_kits({}, joining=[(name, self._rules.wear())]), f"Added {name}.")
            self._newcomer.value = ""
            controls.offer(self._who, self._roster.labels, self._roster.labels[-1])

    def _remove(self, _: Any) -> None:
        row = self._row()
        if len(self._roster.labels) == 1:
            raise ArmorError("A roster needs at least one member. Add another first.")
        self._keep(self._place.with_kits({}, leaving={row}), f"Removed {self._who.value}.")
        controls.offer(self._who, [NOBODY], "")  # so that the second click of a double click removes nobody

    def _reread(self, column: int, is_option: bool) -> None:
        """Change how a column is read by marking its heading, so that it reads alike by every route."""
        heading = self._roster.sheet.headings[column]
        marked = heading[: -len(OWN)].strip() if is_option else heading + OWN
        try:
            self._keep(self._place.with_heading(column, marked), f"The column {heading} is now headed {marked}.")
        finally:
            self._show_readings()

    def take(self, name: str, data: bytes, encoding: str | None) -> Document:
        """Take an uploaded roster in place of this one."""
        try:
            upload = RosterSheet.open(name, data, self._rules, self._columns, encoding)
            frame = upload.roster.frame()
        except ArmorError as error:
            raise ArmorError(f"This panel takes a {self._rules.label} roster. {error}") from None
        own, path = self._place, self._file.path
        what = f"Uploaded {upload.sheet.place}."
        if self._can_become(upload.document, own.document):
            own = RosterSheet.open(path.name, data, self._rules, self._columns, upload.document.encoding)
            version = self._version_of(own, what, None)
        else:
            if len(own.document.grids) == 1:  # it holds the old party and nothing else
                own = RosterSheet.blank(path.name, self._rules)
            kept = Upload(name, data, upload.document.encoding)
            version = self._version_of(own.with_frame(frame, whole=True), what, kept)
        self._change(version, replaces_all=True)
        return upload.document

    def guessed(self) -> Document:
        """The file whose encoding the user may want to correct."""
        return super().guessed() or self._place.document

    def recoded(self, encoding: str) -> Version:
        """The panel's own file, read in another encoding."""
        place = RosterSheet.open(self._file.path.name, self._version.data, self._rules, self._columns, encoding)
        return self._version_of(place, f"Now read as {encoding}.", self._version.upload)

    def downloads(self) -> dict[str, bytes]:
        """The roster in both formats, each within the file that the user gave in it, and the cards."""
        path, frame, files = self._file.path, self.roster, {}
        for name in (path.with_suffix(suffix).name for suffix in (".csv", ".xlsx")):
            upload = self._version.upload
            if upload and documents.is_workbook(upload.name) == documents.is_workbook(name):
                base = RosterSheet.open(upload.name, upload.data, self._rules, self._columns, upload.encoding)
                names = dict(zip(self._roster.labels, self._roster.names, strict=True))
                files[name] = base.with_members(self.kits, names).document.data
            elif name.lower() == path.name.lower():
                files[name] = self._version.data
            else:
                files[name] = RosterSheet.blank(name, self._rules).with_frame(frame).document.data
        if len(frame) <= cards.MOST_CARDS:
            files[f"{path.stem}-cards.html"] = cards.of_roster(self._roster).page.encode()
        return files

    def _show_readings(self) -> None:
        """A switch for each column that is read as an option, or would be but for its heading."""
        sheet, usual, switches = self._roster.sheet, rosters.header(self._rules), {}
        options = {i: name for name, i in sheet.at.items() if name in self._rules.options}
        for i, heading in enumerate(sheet.headings):
            name = options.get(i) or (usual.name(heading[: -len(OWN)]) if is_own(heading) else None)
            if name is not None and name in self._rules.options:
                words = f"Column \u201c{heading}\u201d is read as an option: {self._rules.options[name].label}"
                switch = self._switches.get((i, words)) or self.on(controls.switch(words), partial(self._reread, i))
                switch.value = i in options
                switches[i, words] = switch
        for key in self._switches.keys() - switches.keys():
            self.controls.pop(key[1], None)
        self._switches = switches
        self._readings.children = [*switches.values(), self._encoding]

    def refresh(self) -> None:
        """Set the controls from the roster, then show it."""
        labels, who = self._roster.labels, self._who.value
        if who:
            controls.offer(self._who, labels, who if who in labels else labels[0])
        else:
            controls.offer(self._who, [NOBODY, *zip(labels, labels, strict=True)], "")
        kit = self._chosen()[0] if who else self._rules.wear()
        pieces = [WHOLE_KIT, *kit.pieces]
        controls.offer(self._piece, pieces, self._piece.value if self._piece.value in pieces else WHOLE_KIT)
        in_text = {name: value for name, value in kit.given.items() if name not in self._in_columns(kit)}
        self._text.value = kit_text.write(kit.worn, in_text) if who else ""
        self._show_readings()
        if self._file.saved:
            roster_files.remember(self._file.path, self._place)
        super().refresh()

    def view(self) -> View:
        """The last change and whether it is saved, the wear on each member, and their numbers."""
        roster, system = self._roster, self._rules.system
        first = self._row() // MOST_SHOWN * MOST_SHOWN if self._who.value else 0
        kits = {label: roster.kit(row) for row, label in enumerate(roster.labels[first : first + MOST_SHOWN], first)}
        stats = [stat for stat in system.stats if stat.on_card]
        if len(stats) > MOST_COLUMNS:  # costs matter least in play
            stats = [stat for stat in stats if stat.name not in ("weight", "price")]
        headings = ["Name", *(stat.title for stat in stats)]
        rows = [[name, *(kit.values[stat.name] for stat in stats)] for name, kit in kits.items()]
        if any(shields := [kit.options.get(kit_text.SHIELD) for kit in kits.values()]):
            headings.append("Shield")
            for row, shield in zip(rows, shields, strict=True):
                row.append(shield)
        if system.wear:
            headings.append("Next danger")
            for row, kit in zip(rows, kits.values(), strict=True):
                row.append(system.wear.danger(kit))
        below = html.table(headings, rows)
        if len(kits) < len(roster.labels):
            below += html.note(f"Showing {len(kits)} of {len(roster.labels):,}; choose another under Who.")
        return View([[changes.condition(kits, 460)]], self.status(), below)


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
    return Party(as_rules(rules), file, start, columns, reading)
