"""What a desk remembers beside its kit, such as a purse or an attacker. The app's pages all share it."""

from contextlib import suppress
from typing import Any

from traitlets import TraitError

from armorlab.files import page_store
from armorlab.files.campaign import Campaign
from armorlab.panels import controls

FILE = "controls.json"


class Memory:
    """JSON values by name. They come from the folder at `resume`, and only after that do they go to it."""

    def __init__(self, campaign: Campaign, page: str) -> None:
        self._campaign, self._page = campaign, page
        self._values: dict[str, Any] = {}
        self._unwritten: dict[str, Any] = {}
        self._is_resumed = False

    def get(self, key: str, default: Any = None) -> Any:
        """A value, if there is one."""
        return self._values.get(key, default)

    def set(self, key: str, value: Any) -> None:
        """Remember a value."""
        self._values[key] = value
        if self._is_resumed:
            self._unwritten[key] = value

    def _stored(self) -> dict[str, Any]:
        stored = page_store.read(self._campaign, FILE)["pages"].get(self._page)
        return stored if isinstance(stored, dict) else {}

    def resume(self) -> bool:
        """Take up what the page was left with, and say whether there was anything."""
        stored, self._is_resumed = self._stored(), True
        self._values |= stored
        return bool(stored)

    def write(self) -> None:
        """Write down what has changed, and leave the rest as other open pages have it."""
        changed, self._unwritten = self._unwritten, {}
        if changed:
            with self._campaign.locked():
                page_store.write(self._campaign, FILE, self._page, self._stored() | changed)


class KeptControls:
    """A panel's controls whose values are in a memory."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._controls: dict[str, Any] = {}
        self._seen: dict[str, Any] = {}

    def add(self, key: str, control: Any, first: Any = None) -> Any:
        """Keep a control under a name, and set it from the memory or else to `first`."""
        self._controls = {name: each for name, each in self._controls.items() if each is not control}
        self._put(key, control, control.value if first is None else first)
        self._controls[key] = control
        return control

    def _put(self, key: str, control: Any, otherwise: Any) -> None:
        with suppress(TraitError, TypeError):  # such as a weapon that these rules no longer have
            if (value := self._memory.get(key, otherwise)) != control.value:
                controls.put(control, value)
        self._seen[key] = control.value

    def recall(self) -> None:
        """Set from the memory each control that the reader has not just moved."""
        for key, control in self._controls.items():
            if control.value == self._seen[key]:
                self._put(key, control, control.value)

    def note(self) -> None:
        """Remember each control that the reader has moved."""
        for key, control in self._controls.items():
            if control.value != self._seen[key]:
                self._memory.set(key, control.value)
                self._seen[key] = control.value
