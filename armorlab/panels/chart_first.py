"""The chart answers a move first. What can wait follows a moment later, so that it does not hold up the painting."""

import asyncio
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from typing import Any

from IPython.core.getipython import get_ipython

SECONDS_TO_PAINT = 0.03


def after_painting(work: Callable[[], object]) -> None:
    """Do some work a moment after a browser's move. In a cell, which may run on for long, it is done at once."""
    kernel = getattr(get_ipython(), "kernel", None)
    if kernel is not None and kernel.get_parent().get("msg_type") == "comm_msg":
        with suppress(RuntimeError):  # a search's thread has no loop to wait in
            asyncio.get_running_loop().call_later(SECONDS_TO_PAINT, work)
            return
    work()


def hold_back(widgets: Iterable[Any]) -> None:
    """Changes to these widgets count at once in Python, but reach the browser after it has painted."""
    sys.stdout.flush()  # in a kernel, this waits until the messages so far have left
    held = ExitStack()
    for widget in widgets:
        held.enter_context(widget.hold_sync())
    after_painting(held.close)
