"""A widget with nothing to see, which says when a reader comes to its panel."""

from collections.abc import Callable
from pathlib import Path

import anywidget


class Presence(anywidget.AnyWidget):
    """Calls `arrived` when a browser first shows it, and whenever the reader comes back to its panel.

    It brings the styles of the head that it is in.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("head.css").read_text(encoding="utf-8")

    def __init__(self, arrived: Callable[[], None]) -> None:
        super().__init__(layout={"display": "none"})
        self.on_msg(lambda *_: arrived())
