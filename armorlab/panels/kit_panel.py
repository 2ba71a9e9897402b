"""A panel about the desk's current kit."""

from functools import partial
from typing import Any

from armorlab.core.kit import Kit
from armorlab.panels import controls
from armorlab.panels.desk import Desk
from armorlab.panels.desk_panel import DeskPanel


class KitPanel(DeskPanel):
    """A panel about one kit, which `kit` gives as it stands and `Kit text` shows."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._options: dict[str, Any] = {}

    @property
    def kit(self) -> Kit:
        """The kit on show."""
        return self.desk.kit

    @kit.setter
    def kit(self, kit: Kit) -> None:
        with self.handling():
            self.desk.take(self.kit.rules.wear(str(kit)))

    def options(self, *names: str) -> list[Any]:
        """Controls for some of the kit's options; unless named, all."""
        fields = self.kit.rules.options
        self._options = controls.for_fields((fields[name] for name in names or fields), self.kit.options)
        return [self.on(control, partial(self._set, name)) for name, control in self._options.items()]

    def _set(self, option: str, value: Any) -> None:
        try:
            self.desk.change(self.kit.using(**{option: value}))
        finally:
            controls.put(self._options[option], self.kit.options[option])

    def follow(self) -> None:
        """Set the controls from the kit. A slider for wear reaches as far as there is anything to wear out."""
        kit, wear = self.kit, self.kit.rules.system.wear
        for option, control in self._options.items():
            controls.put(control, kit.options[option])
            if wear and option in wear.options and (usual := kit.rules.options[option].slider):
                control.max = max(usual[1], control.value, kit.using(**{option: 0}).values[wear.stat])
