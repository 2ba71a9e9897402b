"""`armorlab export`: run a notebook afresh, and write its page."""

import copy
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from armorlab.cli import refresh
from armorlab.cli.export import downloads
from armorlab.core.errors import ArmorError
from armorlab.files import disk

PREPARE_KERNEL = "__import__('importlib').import_module('armorlab.cli.export.kernel').prepare()"


def _get_ready() -> None:
    """Load all that writing the page needs, while the kernel is at work on another core."""
    import_module("armorlab.cli.export.page").warm_up()


def export(path: Path, output: Path | None, hide_code: bool, timeout: int, attach: Sequence[Path] = ()) -> list[str]:
    """Write the page, and give what to tell the author. If a cell fails, an earlier page stays as it was."""
    notebook = refresh.read(path)
    target = output or path.with_suffix(".html")
    if target.suffix.lower() not in (".html", ".htm"):
        raise ArmorError(f"An export is a web page. End the name with .html, not {target.name!r}.")
    if not target.parent.is_dir():
        raise ArmorError(f"There is no folder {target.parent}. Make it first, or choose another --output.")
    asked = downloads.attached(attach, path.parent)
    source = downloads.without_outputs(copy.deepcopy(notebook))
    with TemporaryDirectory() as record, ThreadPoolExecutor(1) as worker:
        worker.submit(_get_ready)
        with refresh.run(notebook, path, timeout, PREPARE_KERNEL, {"ARMORLAB_EXPORT": record}):
            from armorlab.cli.export.page import page

            carried, left_out = downloads.gathered(Path(record), asked)
            carried = {path.name: source} | carried
            written = worker.submit(page, notebook, path, hide_code, carried, left_out)  # while the kernel ends
    disk.replace_file(target, written.result().encode())
    return [f"Wrote {target}", *downloads.report(carried, left_out)]
