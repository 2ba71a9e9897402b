"""What every panel shares: controls around a function that gives a `View`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any, Self

import ipywidgets as widgets

from armorlab.charts import outputs
from armorlab.core.errors import ArmorError
from armorlab.panels import positions
from armorlab.panels.controls import WIDTH, holding, put
from armorlab.panels.live import Live, View
from armorlab.panels.positions import LiveControl
from armorlab.render import html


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
        self.live, self._is_drawing = Live(), True

    def view(self) -> View:
        """What to show now."""
        raise NotImplementedError

    def refresh(self) -> None:
        """Show the view for the controls as they stand."""
        if self._is_drawing:
            self.live.show(self.view())

    def refuse(self, why: str) -> None:
        """Show what went wrong, over the last good view."""
        self.live.refuse(why)

    def settle(self) -> None:
        """Wait for any work that is under way in the background."""

    def keep_live(self, *controls: positions.Wanted) -> Self:
        """Choose the controls that readers can move in an exported page. In a notebook, the panel is as it was.

        Parameters
        ----------
        *controls
            Each is a control's label, for all of its values, or `{label: values}` for some. The export works out
            every combination, up to 2,000.
        """
        wanted = positions.wanted_values(controls, self.controls)
        live = [self.live_control(label, values) for label, values in wanted.items()]
        positions.check_count({control.label: len(control.stops) for control in live})
        if outputs.is_for_export():
            self.live.positions = self.recorded(live)
        return self

    def live_control(self, label: str, values: Iterable[Any] | None) -> LiveControl:
        """One of the controls, as a page has it."""
        return positions.live_control(label, self.controls[label], values)

    def bookmark(self) -> Callable[[], None]:
        """A function that brings the panel back to where it now stands."""
        values = {label: each.value for label, each in self.controls.items() if isinstance(each, positions.SLIDERS)}

        def go_back() -> None:
            for label, value in values.items():
                put(self.controls[label], value)

        return go_back

    def recorded(self, live: list[LiveControl]) -> dict[str, Any]:
        """What the panel shows at each position of some controls, when they are moved from where they now stand."""
        labels, go_back = [control.label for control in live], self.bookmark()
        standing = {label: self.controls[label].value for label in labels}
        every = (dict(zip(labels, each, strict=True)) for each in product(*(each.stops.values() for each in live)))
        with holding([self.live, *self.controls.values()]):  # nobody watches these moves
            found = positions.packed(live, (self._screen_at(position, go_back) for position in every))
            self._screen_at(standing, go_back)
        return found

    def _screen_at(self, position: dict[str, Any], go_back: Callable[[], None]) -> dict[str, Any]:
        self._is_drawing = False  # only the last of these moves needs its view
        with self.handling():
            go_back()
        self.settle()
        self.live.refusal = ""
        for label, value in position.items():
            if label in self.controls and not self.live.refusal:
                put(self.controls[label], value)
        self._is_drawing = True
        self.settle()
        if not self.live.refusal:
            with self.handling():
                pass
        if self.live.refusal:
            self.live.show(View([], html.problem(self.live.refusal)))
        return positions.screen(self.live.spec, self.live.frame)

    def _repr_mimebundle_(self, **kwargs: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        still, metadata = self.live.still(f"{type(self).__name__} panel")
        return super()._repr_mimebundle_(**kwargs) | still, metadata
