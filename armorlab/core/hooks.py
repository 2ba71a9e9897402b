"""The few things that lower layers need of higher ones, such as a kit's HTML.

A lower layer names only the job. `armorlab/__init__.py` says who does each, and that module is loaded on first use.
"""

import pkgutil
from typing import Any, Literal

Job = Literal["amend", "save", "html", "markdown", "books"]
providers: dict[Job, str] = {}
"""For each job, its function as `module:name`."""


def call(job: Job, *arguments: Any) -> Any:
    """Have a job done."""
    return pkgutil.resolve_name(providers[job])(*arguments)
