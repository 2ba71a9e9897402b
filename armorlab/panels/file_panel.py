"""What the panels that keep a file share: saving each change, undo, upload and download."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from armorlab.core.errors import ArmorError
from armorlab.files import csv_file, disk, documents
from armorlab.files.edits import Document
from armorlab.files.history import KeptFile, Version
from armorlab.panels import controls
from armorlab.panels.desk import Desk
from armorlab.panels.desk_panel import DeskPanel, first_kit
from armorlab.panels.downloader import Downloader
from armorlab.panels.live import View
from armorlab.render import html

SAVING = "Saving\u2026"


class KeepingPanel(DeskPanel):
    """A panel whose state is a file. Each change is saved at once. A subclass says which file with `_turn_to`."""

    picks_kit = False
    _file: KeptFile

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._files: dict[Path, KeptFile] = {}
        """Every file that was on show, so that a change which could not be saved outlasts a look at another."""
        self._news, self._links = "", ""
        self._last_upload: tuple[Version, Document] | None = None
        self._downloader, upload = Downloader(), controls.uploader("Upload")
        self._file_buttons = [
            self.on(controls.button("Undo", "undo"), lambda _: self._save(self._file.undo())),
            self.on(controls.button("Redo", "repeat"), lambda _: self._save(self._file.redo())),
            self.on(controls.button("Save", "save"), lambda _: self._save(self._version.what)),
            self.on(controls.button("Download", "download"), lambda _: self.download(self.downloads())),
            self.on(upload, partial(self._uploaded, upload)),
        ]
        self._newer = self.on(controls.button("Open the newer file", "refresh"), lambda _: self._reopen())
        self._newer.tooltip = "Give up the changes here that are not saved"
        languages = [(f"{language} ({name})", name) for name, language in csv_file.WINDOWS_ENCODINGS.items()]
        self._encoding = self.on(controls.choice("Letters read as", languages), self._recode)
        self._encoding.tooltip = "The file does not say which alphabet it uses. If names look wrong, choose another."

    def keep_live(self, *controls: Any) -> NoReturn:
        """Refuse, since moving these controls changes a file."""
        raise ArmorError(
            "This panel's controls change its file, so none can stay live. To let readers vary a rule, use al.what_if."
        )

    def first_version(self) -> Version | None:
        """The version to begin with, for a file that has no history."""
        raise NotImplementedError

    def _turn_to(self, path: Path) -> None:
        """Show a file as it now is, unless that would lose changes."""
        path = path.absolute()
        was, kept = getattr(self, "_file", None), self._files.get(path)
        if kept and not path.exists():
            kept.on_disk = None  # what is on show can be saved again
        if kept is None or (kept.is_outdated() and not kept.has_unsaved_changes):
            kept = self._files[path] = KeptFile(path)
        self._file = kept
        if kept.version is None and (version := self.first_version()):
            kept.change(version)
        if kept is not was:
            newer = " again, since it was changed elsewhere" if was and was.path == path else ""
            self._news = f"Opened {path.name}{newer}." if kept.on_disk else ""

    def _reopen(self) -> None:
        self._files.pop(self._file.path, None)
        self._turn_to(self._file.path)

    def is_outdated(self) -> bool:
        """Whether another page or a spreadsheet has changed the file."""
        try:
            return self._file.is_outdated()
        except ArmorError:
            return True  # the refresh will say why

    def switch(self, system: str) -> None:
        """Turn to another system. Only in the app is there a current kit to take along."""
        if self.desk.is_shared:
            super().switch(system)
        else:
            self.desk.take(first_kit(self.desk.shelf[system]), system=system, own=False)

    def take(self, name: str, data: bytes, encoding: str | None) -> Document:
        """Make an uploaded file the next version, and give it as it was read."""
        raise NotImplementedError

    def downloads(self) -> Mapping[str, bytes]:
        """The files to offer by name, the likeliest first."""
        raise NotImplementedError

    @property
    def _version(self) -> Version:
        if self._file.version is None:
            raise ArmorError(f"There is nothing in {self._file.path.stem} yet.")
        return self._file.version

    def _foreshow(self, view: Callable[[str], View], news: str) -> None:
        """Show what a change will give, ahead of its saving. `view` takes the words that head it."""
        with suppress(ArmorError):  # some other kit's numbers may fail, and that must not stop this change
            self.live.foreshow(view(html.news(news, SAVING)))

    def _change(self, version: Version, replaces_all: bool = False) -> None:
        self._file.change(version, replaces_all)
        self._save(version.what)

    def _save(self, news: str) -> None:
        """Save, or say why not. The change stays in the panel either way, so that it can be downloaded."""
        self._news = news
        try:
            self._file.save()
        except ArmorError as error:
            self._news += f" {error}"

    def _can_become(self, upload: Document, own: Document) -> bool:
        """Whether an uploaded file can take the place of the panel's own with no sheet lost."""
        same_format = documents.is_workbook(upload.name) == documents.is_workbook(own.name)
        return same_format and (own.grids.keys() <= upload.grids.keys() or self._file.on_disk is None)

    def _uploaded(self, control: Any, _: Any) -> None:
        document = controls.with_upload(control, lambda path: self.take(path.name, disk.read(path), None))
        self._last_upload = self._version, document

    def _fresh_upload(self) -> Document | None:
        """The file that was uploaded, if nothing has been done since."""
        return self._last_upload[1] if self._last_upload and self._last_upload[0] is self._version else None

    def guessed(self) -> Document | None:
        """The file whose encoding the user may want to correct."""
        return self._fresh_upload()

    def _recode(self, encoding: str) -> None:
        upload = self._fresh_upload()
        try:
            if upload is None:
                self._change(self.recoded(encoding))
                return
            self._file.undo()
            try:
                document = self.take(upload.name, upload.data, encoding)
            except ArmorError:
                self._file.redo()
                raise
            self._last_upload = self._version, document
        finally:
            self._show_encoding()

    def recoded(self, encoding: str) -> Version:
        """The panel's own file, read in another encoding."""
        raise NotImplementedError

    def _show_encoding(self) -> None:
        document = self.guessed()
        in_doubt = document is not None and document.encoding in csv_file.WINDOWS_ENCODINGS
        self._encoding.layout.display = None if in_doubt else "none"
        if document is not None and in_doubt:
            self._encoding.value = document.encoding

    def download(self, files: Mapping[str, bytes], remark: str = "") -> None:
        """Download the first file. Each gets a link, that one too, in case the browser holds it back."""
        name, data = next(iter(files.items()))
        self._downloader.save(name, data)
        links = "".join(html.download(name, data) for name, data in files.items())
        self._links = html.news(f"Sent {name} to your downloads.", remark) + links

    def status(self) -> str:
        """The last change, whether it is saved, and any links to download."""
        name = self._file.path.name
        if self._file.saved:
            state = html.news(self._news, f"All is saved in {name}.")
        elif self._file.is_outdated():
            state = html.problem(f"{self._news} Not saved.", "status")
        elif self._file.on_disk is None and not self._news:
            state = html.note(f"Not saved yet. The first change, or Save, will write {name}.")
        else:
            state = html.problem(f"{self._news} Not saved yet: press Save to write {name}.", "status")
        return state + self._links

    def refresh(self) -> None:
        """Show the view. Links to download are shown once, since the next change would outdate them."""
        self._show_encoding()
        is_empty = self._file.version is None
        self.controls["Save"].disabled = self._file.saved or is_empty
        self.controls["Download"].disabled = is_empty
        self._newer.layout.display = None if self._file.is_outdated() else "none"
        try:
            super().refresh()
        finally:
            for kept in self._files.values():
                kept.keep_history()
        self._links = ""
