"""What every panel shares: controls around a function that gives a `View`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import ipywidgets as widgets

from armorlab.core.errors import ArmorError
from armorlab.panels.controls import WIDTH
from armorlab.panels.live import Live, View


def message(error: Exception) -> str:
    """What to tell the reader. An exception in a callback would otherwise show nothing at all."""
    return str(error) if isinstance(error, ArmorError) else f"Something went wrong in armorlab: {error!r}"


class Controlled(widgets.VBox):
    """Controls that each make one change and then refresh. `controls` holds each by its label."""

    def __init__(self) -> None:
        super().__init__(layout=widgets.Layout(max_width=f"{WIDTH}px", width="100%"))
        self.add_class("armorlab-panel")
        self.controls: dict[str, Any] = {}
        self._handling = False

    def refresh(self) -> None:
        """Show the result of the controls as they stand."""
        raise NotImplementedError

    def refuse(self, why: str) -> None:
        """Show what went wrong."""
        raise NotImplementedError

    def is_outdated(self) -> bool:
        """Whether a file on show has been changed by something else."""
        return False

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Controls that are set meanwhile do not answer."""
        was, self._handling = self._handling, True
        try:
            yield
        finally:
            self._handling = was

    @contextmanager
    def handling(self) -> Iterator[None]:
        """Make one change, and show its result or its refusal."""
        with self.quietly():
            try:
                yield
                self.refresh()
            except Exception as error:
                self.refuse(message(error))

    def on(self, control: Any, act: Callable[[Any], object] = lambda _: None) -> Any:
        """Call `act` with a control's new value, or on a button's click, and then refresh."""

        def answer(_: Any) -> None:
            if not self._handling:
                with self.handling():
                    act(getattr(control, "value", None))

        if isinstance(control, widgets.Button):
            control.on_click(answer)
        else:
            control.observe(answer, "value")
        self.controls[control.description] = control
        return control

    def watch(self, controls: Iterable[Any]) -> list[Any]:
        """Refresh whenever one of these controls changes."""
        return [self.on(control) for control in controls]

    def __repr__(self) -> str:
        return f"<{type(self).__name__} panel>"


class Panel(Controlled):
    """Controls over a live chart."""

    def __init__(self) -> None:
        super().__init__()
        self.live = Live()

    def view(self) -> View:
        """What to show now."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Show the view for the controls as they stand."""
        self.live.show(self.view())

    def refuse(self, why: str) -> None:
        """Show what went wrong, over the last good view."""
        self.live.refuse(why)

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        outputs, metadata = self.live.still(f"{type(self).__name__} panel")
        return super()._repr_mimebundle_(**kwargs) | outputs, metadata
