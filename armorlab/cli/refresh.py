"""Running a notebook afresh, and storing it so that it reads well unexecuted."""

import glob
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import armorlab.core.quick_jsonschema  # noqa: F401 (before Jupyter)

# isort: split
import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

from armorlab.core.errors import ArmorError
from armorlab.files import disk

WIDGET = "application/vnd.jupyter.widget-view+json"
VEGA = "application/vnd.vega.v5+json"
OFFLINE = "__import__('armorlab.charts.outputs').charts.outputs.everywhere()"
KEEP_BACKLOG = "__import__('armorlab.cli.backlog').cli.backlog.keep_whole()"


def read(path: Path) -> Any:
    """The notebook in a file."""
    try:
        return nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
    except OSError as error:
        # On Binder a terminal opens one folder above the notebooks.
        below = sorted(Path().glob(f"[!.]*/{glob.escape(path.name)}")) if path.suffix else []
        hint = f"Did you mean {below[0]}?" if below and below[0] != path else "Check the name and the folder."
        raise ArmorError(f"Cannot open {path}: {error.strerror}. {hint}") from None
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise ArmorError(f"{path.name} is not a Jupyter notebook. Give the path of an .ipynb file.") from None


def written(notebook: Any) -> bytes:
    """A notebook as its file holds it."""
    return (nbformat.writes(notebook) + "\n").encode()


@contextmanager
def run(notebook: Any, path: Path, timeout: int, first: str, env: Mapping[str, str]) -> Iterator[None]:
    """Run `first` and then every cell in a new kernel, in the folder of `path`. The kernel ends on leaving."""
    reached: list[tuple[int, Any]] = []
    client = NotebookClient(
        notebook,
        timeout=timeout,
        iopub_timeout=timeout,
        raise_on_iopub_timeout=True,  # or outputs that are late would be left out
        kernel_name="python3",
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": str(path.parent)}},
        extra_arguments=["--log-level=ERROR", f"--IPKernelApp.exec_lines={first}"],
        on_cell_start=lambda cell, cell_index: reached.append((cell_index + 1, cell)),
    )
    try:
        with client.setup_kernel(env=os.environ | {"TQDM_DISABLE": "1", **env}):
            assert client.kc is not None
            client.kc.execute(KEEP_BACKLOG, silent=True)
            client.execute(cleanup_kc=False)
            yield
    except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
        number, cell = reached[-1]
        if isinstance(error, CellExecutionError):
            shown = [each for each in cell.outputs if each.output_type == "error"]
            cause = shown[-1] if shown else error  # the kernel's reply lacks an error in showing a result
            why = f"{cause.ename}: {cause.evalue}"
        else:
            why = (
                f"It ran past {timeout} seconds; raise --timeout."
                if isinstance(error, CellTimeoutError)
                else "Python stopped."
            )
        source = re.sub(r"(?m)^", "    ", cell.source)
        raise ArmorError(f"Cell {number} of {path.name} failed, so nothing was written.\n{source}\n{why}") from None


def still(notebook: Any) -> None:
    """Drop the outputs that need a kernel or a script, so that a chart or a panel shows its picture."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            for kind in (WIDGET, VEGA):
                output.get("data", {}).pop(kind, None)
                output.get("metadata", {}).pop(kind, None)


def refresh(path: Path, timeout: int) -> None:
    """Run a notebook and save it with pictures and digests in place of live outputs."""
    notebook = read(path)
    with run(notebook, path, timeout, OFFLINE, {}):
        still(notebook)
    notebook.metadata["language_info"] = {"name": "python"}
    disk.replace_file(path, written(notebook))
