"""The choice of a party: the notebook's own file, one of the campaign's, or a new one."""

import hashlib
from contextlib import suppress
from pathlib import Path

from armorlab.core.errors import ArmorError
from armorlab.core.names import quote
from armorlab.files import disk, history
from armorlab.panels import controls
from armorlab.panels.desk import Desk
from armorlab.panels.panel import Controlled

FIRST_NAME = "Our party"


class PartyList:
    """`path` is the party that is chosen for the desk's system. `own` is of the system that the desk began in."""

    def __init__(self, panel: Controlled, desk: Desk, own: Path | None) -> None:
        self._desk, self._own, self._own_system = desk, own, desk.kit.rules.name
        self._chosen: dict[str, Path] = {}
        self._begun: dict[str, dict[str, Path]] = {}
        """The new parties of each system, which have no file until someone joins."""
        self._list = panel.on(controls.choice("Party", []), self.choose)
        self._name = panel.on(controls.text("New party", "A name, then Enter"), self._begin)
        self.controls = [self._list, self._name]

    @property
    def _system(self) -> str:
        return self._desk.kit.rules.name

    def _parties(self) -> dict[Path, str]:
        named = self._begun.get(self._system, {}) | self._desk.campaign.party_files(self._system)
        own = {self._own: f"{self._own.name} (this notebook's)"} if self._own else {}
        return (own if self._system == self._own_system else {}) | {path: name for name, path in named.items()}

    @property
    def _note(self) -> Path:
        """The hidden file that names the party last chosen here."""
        key = hashlib.sha256(f"{self._system} {self._own.name if self._own else ''}".encode()).hexdigest()[:16]
        return self._desk.campaign.folder / history.FOLDER / f"party-{key}"

    @property
    def path(self) -> Path:
        """The party chosen, or else the one from before a restart, the notebook's own, or the last to be changed."""
        if self._system in self._chosen:
            return self._chosen[self._system]
        parties = self._parties()
        last = disk.read_if_there(self._note) if self._desk.is_shown else None
        found = [path for path, name in parties.items() if name.encode() == last]
        found += [path for path in parties if path == self._own]
        path = next(iter(found), None) or max(parties, key=lambda path: path.stat().st_mtime, default=None)
        if path and self._desk.is_shown:  # so that a change to another party elsewhere does not turn the page
            self._chosen[self._system] = path
        return path or self._desk.campaign.party_path(self._system, FIRST_NAME)

    def choose(self, path: Path) -> None:
        """Turn to a party of the desk's system."""
        self._chosen[self._system] = path
        if self._desk.is_shown:
            with suppress(ArmorError), self._desk.campaign.locked():  # a read-only folder can still be looked at
                disk.replace_file(self._note, self._parties().get(path, path.stem).encode())

    def _begin(self, typed: str) -> None:
        if not typed.strip():
            return
        path = self._desk.campaign.party_path(self._system, typed)
        if any(each.stem.lower() == path.stem.lower() for each in self._parties() if each.parent == path.parent):
            raise ArmorError(f"There is already a party called {quote(path.stem)}. Choose it under Party.")
        self._begun.setdefault(self._system, {})[path.stem] = path
        self.choose(path)
        self._name.value = ""

    def _entries(self) -> tuple[tuple[str, Path], ...]:
        parties = self._parties()
        parties.setdefault(self.path, self.path.stem)
        return tuple((name, path) for path, name in parties.items())

    def is_outdated(self) -> bool:
        """Whether the folder has other parties than are listed, or another is due to be on show."""
        with suppress(ArmorError):
            return (self._entries(), self.path) != (self._list.options, self._list.value)
        return True

    def follow(self) -> None:
        """Set the list from the folder."""
        controls.offer(self._list, self._entries(), self.path)
