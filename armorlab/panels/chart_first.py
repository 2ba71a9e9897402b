"""The chart answers a move first. Other messages follow a moment later, so that they do not hold up its painting."""

import asyncio
import sys
import time
from collections.abc import Iterable
from typing import Any

from IPython.core.getipython import get_ipython

from armorlab.panels.controls import holding

SECONDS_TO_DRAW, SECONDS_TO_PAINT = 0.01, 0.03


def hold_back(widgets: Iterable[Any], work_follows: bool = False) -> None:
    """Changes to these widgets count at once in Python, but reach the browser after it has painted.

    Any work that follows first lets the browser draw, since the two may have only a small machine to share.
    """
    kernel = getattr(get_ipython(), "kernel", None)
    if kernel is None or kernel.get_parent().get("msg_type") != "comm_msg":
        return  # a cell made the change, and may run on for long
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        return  # a search's thread has no loop to wait in
    sys.stdout.flush()  # in a kernel, this waits until the messages so far have left
    loop.call_later(SECONDS_TO_PAINT, holding(widgets).close)
    if work_follows:
        time.sleep(SECONDS_TO_DRAW)
