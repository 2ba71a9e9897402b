"""Long work: showing its progress, and stopping it."""

import sys
import threading
from contextvars import ContextVar
from typing import Any

QUIET_SECONDS = 2
superseded: ContextVar[threading.Event | None] = ContextVar("superseded", default=None)
"""Set by a panel around its work, and triggered when a newer move makes that work pointless."""


class Superseded(Exception):
    """The answer is no longer wanted."""


def check() -> None:
    """Stop here if the answer is no longer wanted."""
    if (event := superseded.get()) and event.is_set():
        raise Superseded


def bar(label: str, total: int) -> Any:
    """A progress bar that appears only once the work has proved slow. A panel shows its own instead."""
    from tqdm import tqdm

    style: dict[str, Any] = {
        "bar_format": "{desc} |{bar:30}| {n} of {total} [{elapsed}]",
        "mininterval": 0.5,
        "miniters": 0,
    }
    style |= {"disable": True} if superseded.get() else {}
    return tqdm(desc=label, total=total, delay=QUIET_SECONDS, leave=False, file=sys.stdout, **style)
