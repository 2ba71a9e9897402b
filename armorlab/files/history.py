"""A file that a panel keeps: each change is saved at once, and can be undone even after a restart."""

import hashlib
import json
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from filelock import BaseFileLock, FileLock

from armorlab.core.errors import ArmorError
from armorlab.core.undo import Steps
from armorlab.files import disk

FOLDER = ".armorlab"
MOST_STEPS = 50


class Upload(NamedTuple):
    """A file that was uploaded and could not become the kept one. A download gives it back with all that it held."""

    name: str
    data: bytes
    encoding: str | None = None


class Version(NamedTuple):
    """The file after one change. `reading` says how to read it, such as its encoding."""

    what: str
    data: bytes
    reading: dict[str, Any]
    upload: Upload | None = None


class KeptFile:
    """The versions of one file. The older ones are in a hidden folder beside it, which only its owner can read."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._folder = self.path.parent / FOLDER / path.name
        self.on_disk = disk.read_if_there(self.path)
        self._versions, self._history_is_due = Steps[Version](), False
        with suppress(OSError, ValueError, KeyError, TypeError, IndexError):  # a damaged history is only a shorter one
            self._recall()
        self._needs_backup = not self._versions.done
        self._upload_to_back_up: Upload | None = None

    def _recall(self) -> None:
        """Take up the history, unless the file has been edited since: undoing would then lose those edits."""
        stored = json.loads((self._folder / "history.json").read_bytes())
        versions = []
        for what, data, reading, upload in stored["versions"]:
            uploaded = Upload(upload[0], self._recalled(upload[1]), upload[2]) if upload else None
            versions.append(Version(what, self._recalled(data), reading, uploaded))
        done, undone = versions[: stored["at"] + 1], versions[stored["at"] + 1 :]
        if done[-1].data == self.on_disk:
            self._versions = Steps(tuple(done), tuple(undone))

    def _recalled(self, digest: str) -> bytes:
        return (self._folder / Path(digest).name).read_bytes()

    @property
    def version(self) -> Version | None:
        """The file as it stands in the panel."""
        return self._versions.done[-1] if self._versions.done else None

    @property
    def saved(self) -> bool:
        """Whether the disk has the file as it stands."""
        return self.version is not None and self.version.data == self.on_disk

    @property
    def has_unsaved_changes(self) -> bool:
        """Whether opening the file afresh would lose something that the user did."""
        return not self.saved and len(self._versions.done + self._versions.undone) > 1

    def is_outdated(self) -> bool:
        """Whether something else has changed the file since it was opened or saved."""
        return disk.read_if_there(self.path) != self.on_disk

    def change(self, version: Version, replaces_all: bool = False) -> None:
        """Move on to a new version. If it `replaces_all` of the file, the next save first makes a backup.

        It makes one of the version's `upload` too, which the file cannot hold whole.
        """
        self._versions = self._versions.then(version, MOST_STEPS)
        if replaces_all:
            self._needs_backup, self._upload_to_back_up = True, version.upload

    def undo(self) -> str:
        """Go back one version, and say what was undone."""
        self._versions = self._versions.back()
        return f"Undone: {self._versions.undone[0].what}"

    def redo(self) -> str:
        """Go forward again, and say what was redone."""
        self._versions = self._versions.forward()
        return f"Redone: {self._versions.done[-1].what}"

    def _locked(self) -> BaseFileLock:
        """Other pages are held back meanwhile."""
        self._folder.parent.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self._folder.parent / "lock", timeout=20, mode=0o600)

    def save(self) -> None:
        """Write the file as it stands. `keep_history` follows, once the reader has their answer."""
        with disk.explained(f"save {self.path}", "Check the folder, and try again."), self._locked():
            self._write()

    def keep_history(self) -> None:
        """Write down the versions, if the file was just saved and no other page has saved it since."""
        if not self._history_is_due:
            return
        self._history_is_due = False
        with (
            disk.explained(f"keep the history of {self.path.name}", "Undo will not outlast a restart."),
            self._locked(),
        ):
            if not self.is_outdated():
                self._write_history()

    def _write(self) -> None:
        data, now = self._versions.done[-1].data, disk.read_if_there(self.path)
        if now not in (self.on_disk, data, None):
            raise ArmorError(
                f"{self.path.name} has changed since this panel opened it, so it was not overwritten. "
                "Download your version, or open the newer file."
            )
        if now != data:
            disk.check_writable(self.path)
            if now and self._needs_backup:
                self._back_up(now, self.path.suffix)
            disk.replace_file(self.path, data)
            self._needs_backup = False
        self.on_disk, self._history_is_due = data, True
        if upload := self._upload_to_back_up:
            self._back_up(upload.data, Path(upload.name).suffix)
            self._upload_to_back_up = None

    def _back_up(self, data: bytes, suffix: str) -> None:
        names = (self.path.with_suffix(f".bak{n}{suffix}") for n in count(1))
        disk.replace_file(next(name for name in names if not name.exists()), data, like=self.path)

    def _write_history(self) -> None:
        self._folder.mkdir(mode=0o700, exist_ok=True)
        held, wanted = {path.name for path in self._folder.iterdir()}, {"history.json"}

        def stored(data: bytes) -> str:
            digest = hashlib.sha256(data).hexdigest()[:32]
            if digest not in held and digest not in wanted:
                disk.replace_file(self._folder / digest, data, like=self.path)
            wanted.add(digest)
            return digest

        versions = [
            (what, stored(data), reading, upload and (upload.name, stored(upload.data), upload.encoding))
            for what, data, reading, upload in self._versions.done + self._versions.undone
        ]
        listing = json.dumps({"at": len(self._versions.done) - 1, "versions": versions}).encode()
        disk.replace_file(self._folder / "history.json", listing, like=self.path)
        for old in held - wanted:
            (self._folder / old).unlink()
