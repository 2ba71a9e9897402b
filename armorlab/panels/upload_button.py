"""A button that takes a file from the reader's computer.

ipywidgets' own sends the file as one message, and Jupyter's server drops the connection at a message past 10 MiB.
"""

from pathlib import Path
from typing import Any

import anywidget
import traitlets


class Uploader(anywidget.AnyWidget):
    """`value` is as in `FileUpload`: a tuple of files, each with a `name`, a `size` and its `content`.

    Of a file past `most_bytes` only the name and the size are sent.
    """

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    description = traitlets.Unicode().tag(sync=True)
    accept = traitlets.Unicode().tag(sync=True)
    most_bytes = traitlets.Int().tag(sync=True)
    value: Any = traitlets.Tuple()

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self._parts: list[memoryview] = []
        self.on_msg(self._receive)

    def _receive(self, _: Any, message: dict[str, Any], buffers: list[memoryview]) -> None:
        if message["step"] == "start":
            self._parts = []
        elif message["step"] == "part":
            self._parts += buffers
        else:
            content, self._parts = b"".join(self._parts), []
            self.value = ({"name": message["name"], "size": message["size"], "content": content},)
