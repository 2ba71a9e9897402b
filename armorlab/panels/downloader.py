"""A widget with nothing to see, which saves a file on the reader's computer."""

from pathlib import Path

import anywidget


class Downloader(anywidget.AnyWidget):
    """A file goes as a message and not as state, so that a reload does not save it again."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

    def __init__(self) -> None:
        super().__init__(layout={"display": "none"})

    def save(self, name: str, data: bytes) -> None:
        """Start the browser's download."""
        self.send({"name": name}, [data])
