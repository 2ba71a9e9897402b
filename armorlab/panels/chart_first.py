"""The chart answers a move first. Other controls that the move changes follow a moment later.

Each of those is a message of its own, and together they would hold up the browser's painting.
"""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from IPython.core.getipython import get_ipython

SECONDS_TO_PAINT = 0.03


def _is_answering_a_browser() -> bool:
    """Whether the kernel is at work on a move, and not on a cell, which might run for any length of time."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel is not None and kernel.get_parent().get("msg_type") == "comm_msg"


@contextmanager
def sent_later(controls: Iterable[Any]) -> Iterator[None]:
    """Controls that are set meanwhile change at once in Python, and in the browser after it has painted."""
    with ExitStack() as held:
        for control in controls:
            held.enter_context(control.hold_sync())
        yield
        if _is_answering_a_browser():
            with suppress(RuntimeError):  # a search's thread has no loop, and sends them now
                asyncio.get_running_loop().call_later(SECONDS_TO_PAINT, held.pop_all().close)
