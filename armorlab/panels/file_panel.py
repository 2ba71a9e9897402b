"""What the panels that keep a file share: saving each change, undo, upload and download."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from armorlab.core.errors import ArmorError
from armorlab.files import csv_file, disk, documents
from armorlab.files.edits import Document
from armorlab.files.history import KeptFile, Version
from armorlab.panels import controls
from armorlab.panels.panel import Panel
from armorlab.render import html


class KeepingPanel(Panel):
    """A panel whose state is a file. Each change is saved at once."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._file, self._links = KeptFile(path), ""
        self._news = f"Opened {path.name}." if self._file.on_disk else ""
        self._last_upload: tuple[Version, Document] | None = None
        upload = controls.uploader("Upload")
        self._file_buttons = [
            self.on(controls.button("Undo", "undo"), lambda _: self._save(self._file.undo())),
            self.on(controls.button("Redo", "repeat"), lambda _: self._save(self._file.redo())),
            self.on(controls.button("Save", "save"), lambda _: self._save(self._version.what)),
            self.on(controls.button("Download", "download"), self._offer),
            self.on(upload, partial(self._uploaded, upload)),
        ]
        languages = [(f"{language} ({name})", name) for name, language in csv_file.WINDOWS_ENCODINGS.items()]
        self._encoding = self.on(controls.choice("Letters read as", languages), self._recode)
        self._encoding.tooltip = "The file does not say which alphabet it uses. If names look wrong, choose another."

    def take(self, name: str, data: bytes, encoding: str | None) -> Document:
        """Make an uploaded file the next version, and give it as it was read."""
        raise NotImplementedError

    def downloads(self) -> Mapping[str, bytes]:
        """The files to offer, by name."""
        raise NotImplementedError

    @property
    def _version(self) -> Version:
        assert self._file.version is not None  # each panel begins by making one
        return self._file.version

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

    def _offer(self, _: Any) -> None:
        links = "".join(html.download(name, data) for name, data in self.downloads().items())
        self._links = html.note("Click the file that you want:") + links

    def status(self) -> str:
        """The last change, whether it is saved, and any links to download."""
        name = self._file.path.name
        if self._file.saved:
            state = html.news(self._news, f"All is saved in {name}.")
        elif self._file.on_disk is None and not self._news:
            state = html.note(f"Not saved yet. The first change, or Save, will write {name}.")
        else:
            state = html.problem(f"{self._news} Not saved yet: press Save to write {name}.", "status")
        return state + self._links

    def refresh(self) -> None:
        """Show the view. Links to download are shown once, since the next change would outdate them."""
        self._show_encoding()
        self.controls["Save"].disabled = self._file.saved
        super().refresh()
        self._links = ""
