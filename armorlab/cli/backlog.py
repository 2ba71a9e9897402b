"""What a command runs in its kernel, so that every output reaches it."""

from typing import Any

from IPython.core.getipython import get_ipython


def keep_whole() -> None:
    """By default, a kernel that is 1,000 messages ahead of its reader drops the next ones without a word.

    This lifts that limit only for a reader that is connected already, so it must not be run as the kernel starts.
    """
    shell: Any = get_ipython()
    sender = shell.kernel.iopub_thread
    sender.schedule(lambda: sender.socket.set_hwm(0))  # only its own thread may touch the socket; 0 is no limit
