"""The party panel's file: which party is open, how it is read, and its uploads and downloads."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from armorlab.analysis.conversion.convert import BY
from armorlab.analysis.conversion.surveys import convert_roster
from armorlab.core.errors import ArmorError
from armorlab.core.headings import OWN, Columns, is_own
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset
from armorlab.files import disk, documents, roster_files, rosters
from armorlab.files.campaign import file_name
from armorlab.files.edits import Document
from armorlab.files.history import Upload, Version
from armorlab.files.roster_sheet import RosterSheet
from armorlab.files.rosters import Roster
from armorlab.panels import controls
from armorlab.panels.desk import Desk
from armorlab.panels.file_panel import KeepingPanel
from armorlab.panels.party_list import PartyList
from armorlab.render import cards

Start = pd.DataFrame | Mapping[str, Kit] | str | os.PathLike[str] | None


class OwnFile(NamedTuple):
    """The roster that a notebook names, what it starts with if it is not there, and how to read it."""

    path: Path
    start: Start
    columns: Columns | None
    reading: dict[str, str]


class RosterPanel(KeepingPanel):
    """Keeps one party at a time. `roster` and `kits` give it as it stands."""

    def __init__(self, desk: Desk, own: OwnFile | None) -> None:
        super().__init__(desk)
        self._own = own
        self._opened: tuple[Version, RosterSheet] | None = None
        self._parties = PartyList(self, desk, own.path if own else None)
        self._target = self.on(controls.choice("Convert the party to", []))
        self._by = self.on(controls.for_field(BY, BY.default))
        convert = self.on(controls.button("Convert and download", "download"), lambda _: self._convert())
        printing = self.on(controls.button("Cards to print", "print"), lambda _: self._print())
        cells = [printing, self._target, self._by, convert]
        self._converting = controls.grid(cells, "auto minmax(0, 1fr) minmax(0, 1fr) auto")
        self._readings, self._switches = controls.grid([], 2), dict[tuple[int, str], Any]()
        self._turn_to(self._parties.path)
        if own:
            self._check_own(own)

    def _check_own(self, own: OwnFile) -> None:
        """Refuse a notebook's file that is no roster, unless it only waits for the campaign's house rules."""
        data = self._file.version.data if self._file.version else disk.read(own.path)
        if not own.reading.items() <= self._version.reading.items():
            place = self._open(data, **own.reading)
            if self._reading(place) != self._version.reading:
                self._file.change(self._version_of(place, f"Opened {own.path.name}.", None))
        with suppress(ArmorError):
            house = self.desk.campaign.rules(self._rules.name)
            if not self._place.readable and RosterSheet.open(own.path.name, data, house, own.columns).readable:
                return
        self._place.roster.wearable()  # if nobody can wear their kit, it is likely a roster of another system
        if self._file.on_disk:
            self._news = f"Opened {self._roster.sheet.place}."

    @property
    def _rules(self) -> Ruleset:
        return self.desk.kit.rules

    @property
    def _given(self) -> OwnFile:
        """What the notebook said of the file on show, if it is the notebook's own."""
        is_own_file = self._own and self._own.path == self._file.path
        return self._own if self._own and is_own_file else OwnFile(self._file.path, None, None, {})

    @property
    def _columns(self) -> Columns | None:
        return self._given.columns

    def _open(self, data: bytes, encoding: str | None = None, sheet: str | None = None) -> RosterSheet:
        return RosterSheet.open(self._file.path.name, data, self._rules, self._columns, encoding, sheet, lenient=True)

    def first_version(self) -> Version | None:
        """The file as it is, or else the notebook's `start`. A new party has no version until someone joins."""
        path, start, columns, reading = self._given
        if data := self._file.on_disk:
            with suppress(ArmorError):  # the view says what is wrong with it
                reading = self._reading(self._open(data, **reading))
            return Version(f"Opened {path.name}.", data, reading)
        if start is None:
            return None
        source = start if isinstance(start, pd.DataFrame) else roster_files.as_frame(start)
        frame = Roster.of_frame(source, self._rules, columns).frame()
        place = RosterSheet.blank(path.name, self._rules, **reading).with_frame(frame)
        return self._version_of(place, f"Opened {path.name}.", None)

    @staticmethod
    def _reading(place: RosterSheet) -> dict[str, Any]:
        # Plain English text reads alike in every encoding, so there is no choice to remember.
        return {"sheet": place.title, "encoding": None if place.document.data.isascii() else place.document.encoding}

    def _version_of(self, place: RosterSheet, what: str, upload: Upload | None) -> Version:
        """A version for a sheet, which must read as a roster."""
        version = Version(what, place.document.data, self._reading(place), upload)
        place.check()
        self._opened = version, place if place.lenient else replace(place, lenient=True)
        return version

    @property
    def _place(self) -> RosterSheet:
        version, name = self._file.version, self._file.path.name
        if version is None:
            return RosterSheet.blank(name, self._rules)
        if self._opened is None or self._opened[0] is not version or self._opened[1].rules is not self._rules:
            self._opened = version, self._open(version.data, **version.reading)
        return self._opened[1]

    @property
    def _roster(self) -> Roster:
        if self._file.version is None:
            raise ArmorError("Nobody is in this party yet. Add a member first.")
        return self._place.roster

    def _is_unreadable(self) -> bool:
        with suppress(ArmorError):
            return not self._roster.labels
        return True

    @property
    def roster(self) -> pd.DataFrame:
        """The roster as it stands."""
        return self._roster.frame()

    @property
    def kits(self) -> dict[str, Kit]:
        """Each member's kit as it stands."""
        return self._roster.kits()

    def _keep(self, place: RosterSheet, what: str) -> None:
        self._change(self._version_of(place, what, self._file.version.upload if self._file.version else None))

    def _save(self, news: str) -> None:
        if self._given is not self._own:
            with disk.explained(f"save {self._file.path.name}", "Check the campaign folder."):
                self._file.path.parent.mkdir(parents=True, exist_ok=True)
        super()._save(news)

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
            upload = RosterSheet.open(name, data, self._rules, self._columns, encoding, lenient=True)
            upload.roster.wearable()  # if nobody can wear their kit, it is likely a roster of another system
        except ArmorError as error:
            raise ArmorError(f"This panel takes a {self._rules.title} roster. {error}") from None
        if self._file.version is None and self._given is not self._own and documents.is_workbook(name):
            self._parties.choose(self._file.path.with_suffix(".xlsx"))  # a new party can be the workbook itself
            self._turn_to(self._parties.path)
        own, path = self._place, self._file.path
        what = f"Uploaded {upload.sheet.place}."
        if self._can_become(upload.document, own.document):
            own = self._open(data, upload.document.encoding)
            version = self._version_of(own, what, None)
        else:
            if len(own.document.grids) == 1:  # it holds the old party and nothing else
                own = replace(RosterSheet.blank(path.name, self._rules), lenient=True)
            else:
                upload.roster.check()  # rows are matched up by their kits, so each must be understood
            frame = upload.roster.typed_frame() if upload.roster.refused else upload.roster.frame()
            kept = Upload(name, data, upload.document.encoding)
            version = self._version_of(own.with_frame(frame, whole=True), what, kept)
        self._change(version, replaces_all=True)
        return upload.document

    def guessed(self) -> Document | None:
        """The file whose encoding the user may want to correct."""
        with suppress(ArmorError):
            return super().guessed() or (self._place.document if self._file.version else None)
        return None

    def recoded(self, encoding: str) -> Version:
        """The panel's own file, read in another encoding."""
        place = self._open(self._version.data, encoding)
        return self._version_of(place, f"Now read as {encoding}.", self._version.upload)

    def downloads(self) -> dict[str, bytes]:
        """The roster in both formats, each within the file that the user gave in it, and the cards."""
        if self._is_unreadable() or self._roster.refused:
            return {self._file.path.name: self._version.data}
        path, frame, files = self._file.path, self.roster, {}
        for name in self._in_both_formats(path.stem):
            upload = self._version.upload
            if upload and documents.is_workbook(upload.name) == documents.is_workbook(name):
                base = RosterSheet.open(
                    upload.name, upload.data, self._rules, self._columns, upload.encoding, lenient=True
                )
                names = dict(zip(self._roster.labels, self._roster.names, strict=True))
                files[name] = base.with_members(self.kits, names).document.data
            elif name.lower() == path.name.lower():
                files[name] = self._version.data
            else:
                files[name] = RosterSheet.blank(name, self._rules).with_frame(frame).document.data
        if len(frame) <= cards.MOST_CARDS:
            files |= self._card_file()
        return files

    def _in_both_formats(self, stem: str) -> list[str]:
        """The names of two files, first in the format that the user gave."""
        upload, names = self._version.upload, [f"{stem}.csv", f"{stem}.xlsx"]
        return names[::-1] if documents.is_workbook(upload.name if upload else self._file.path) else names

    def _card_file(self) -> dict[str, bytes]:
        return {f"{self._file.path.stem}-cards.html": cards.of_roster(self._roster.wearable()).page.encode()}

    def _left_out(self) -> str:
        names = [self._roster.labels[row] for row in self._roster.refused]
        return f"It leaves out {listed(names)}, whose kit cannot be worn." if names else ""

    def _print(self) -> None:
        self.download(self._card_file(), f"Open it to print. {self._left_out()}")

    def _convert(self) -> None:
        """Download the roster in another system. The other format and its cards get links."""
        to, stem = self.desk.rules(self._target.value), self._file.path.stem
        frame = convert_roster(self._roster.wearable().frame(), self._rules, to, self._by.value)
        stem = file_name(f"{stem} in {self.desk.shelf.title(self._target.value)}")
        names = self._in_both_formats(stem)
        files = {name: RosterSheet.blank(name, to).with_frame(frame).document.data for name in names}
        if len(frame) <= cards.MOST_CARDS:
            files[f"{stem}-cards.html"] = cards.cards(frame, to).page.encode()
        self.download(files, self._left_out())

    def _show_readings(self) -> None:
        """A switch for each column that is read as an option, or would be but for its heading."""
        sheet, usual, switches = self._roster.sheet, rosters.header(self._rules), {}
        options = {i: name for name, i in sheet.at.items() if name in self._rules.options}
        for i, heading in enumerate(sheet.headings):
            name = options.get(i) or (usual.name(heading[: -len(OWN)]) if is_own(heading) else None)
            if name is not None and name in self._rules.options:
                words = f"Take {self._rules.options[name].label} from the column \u201c{heading}\u201d"
                switch = self._switches.get((i, words)) or self.on(controls.switch(words), partial(self._reread, i))
                self.controls[words], switch.value = switch, i in options
                switches[i, words] = switch
        for key in self._switches.keys() - switches.keys():
            self.controls.pop(key[1], None)
        self._switches = switches
        self._readings.children = [*switches.values(), self._encoding]

    def is_outdated(self) -> bool:
        """Whether the file, or the list of parties, has been changed elsewhere."""
        return super().is_outdated() or self._parties.is_outdated()

    def follow(self) -> None:
        """Set the lists of parties and systems, and the switches."""
        shelf = self.desk.shelf
        others = [label for label in shelf.given if label != self.desk.now.system]
        chosen = self._target.value if self._target.value in others else others[0]
        controls.offer(self._target, [(shelf.title(label), label) for label in others], chosen)
        self._parties.follow()
        if self._is_unreadable():
            self._readings.children = [self._encoding]
            return
        self._show_readings()
        if self._file.saved:
            roster_files.remember(self._file.path, self._place)
