"""Choosing a kit in a panel: from the examples, or by its text."""

from collections.abc import Callable
from typing import Any

from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.panels import controls
from armorlab.panels.panel import Panel

OWN = "your own"


def first_kit(subject: Kit | Ruleset) -> Kit:
    """The kit given, or else an example from the rules given: the system's choice, or the middle of its list."""
    if isinstance(subject, Kit):
        return subject
    kits = as_rules(subject, "The subject of a panel").kits()
    if subject.system.display.example in kits:
        return kits[subject.system.display.example]
    named = [kit for label, kit in kits.items() if label not in subject.suits]
    examples = named or list(kits.values()) or [subject.wear()]
    return examples[len(examples) // 2]


class KitPanel(Panel):
    """A panel about one kit, which `kit` gives as it stands and `Kit text` shows."""

    def __init__(self, kit: Kit) -> None:
        super().__init__()
        self._kit = kit
        self._displaced: dict[str, Any] = {}
        """For each detail of the wearer that came with an example: the reader's own value, which it displaced."""
        self._take(kit)
        self._examples = self.on(controls.choice("Start from", [OWN], label_width=70), self._example)
        self._text = self.on(controls.text("Kit text", hint="Paste a kit and press Enter", label_width=60), self._typed)
        self._options: dict[str, Any] = {}
        self._picker = controls.grid([self._examples, self._text], "240px minmax(0, 1fr)")

    @property
    def kit(self) -> Kit:
        """The kit on show."""
        return self._kit

    @kit.setter
    def kit(self, kit: Kit) -> None:
        with self.handling():
            self._take(self._kit.rules.wear(str(kit)))

    def _change(self, kit: Kit) -> None:
        """Show the same wearer in other pieces."""
        self._kit = kit

    def _take(self, kit: Kit) -> None:
        """Show another kit. If it is one of the examples, its wearer is the example's and not the reader's own."""
        is_example = kit in kit.rules.kits().values()
        self._displaced = {name: kit.rules.options[name].default for name in kit.wearer if is_example}
        self._kit = kit

    def _example(self, name: str) -> None:
        if name == OWN:
            return
        example = self._kit.rules.kits()[name]
        own = self._kit.wearer | self._displaced
        self._kit = example.using(**own | dict(example.given))
        fields = example.rules.options
        self._displaced = {option: own.get(option, fields[option].default) for option in example.wearer}

    def _typed(self, text: str) -> None:
        kit = self._kit.edited(text)
        untouched = {name: own for name, own in self._displaced.items() if kit.options[name] == self._kit.options[name]}
        self._take(kit)
        self._displaced |= untouched

    def options(self, *names: str) -> list[Any]:
        """Controls for some of the kit's options; unless named, all."""

        def setter(name: str) -> Callable[[Any], None]:
            def change(value: Any) -> None:
                try:
                    self._kit = self._kit.using(**{name: value})
                    self._displaced.pop(name, None)
                finally:
                    controls.put(self._options[name], self._kit.options[name])

            return change

        fields = self._kit.rules.options
        self._options = controls.for_fields((fields[name] for name in names or fields), self._kit.options)
        return [self.on(control, setter(name)) for name, control in self._options.items()]

    def start(self, *rows: Any) -> None:
        """Lay out the controls under the kit's own, and show the first view."""
        super().start(self._picker, *rows)

    def refresh(self) -> None:
        """Show the view, then bring every control into line with the kit."""
        super().refresh()
        self.follow()

    def follow(self) -> None:
        """Set the controls from the kit."""
        kits = self._kit.rules.kits()
        same = [name for name, kit in kits.items() if kit.worn == self._kit.worn]
        name = self._examples.value if self._examples.value in same else next(iter(same), OWN)
        controls.offer(self._examples, [OWN, *kits], name)
        self._text.value = str(self._kit)
        for option, control in self._options.items():
            controls.put(control, self._kit.options[option])
