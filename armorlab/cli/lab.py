"""Opening JupyterLab on a copy of the bundled notebooks."""

import os
import sys
import sysconfig
from pathlib import Path

from armorlab.core import bundled
from armorlab.core.errors import ArmorError

FIRST = "00-start.ipynb"
DEFAULTS = Path(__file__).with_name("jupyter")
"""Settings that the user's own override: JupyterLab does not ask about news."""


def _copy(source: Path, target: Path) -> None:
    file = target.open("xb")
    try:
        with file:
            file.write(source.read_bytes())
    except OSError:
        target.unlink()  # half a notebook would be kept for good, as the user's own
        raise


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy each bundled file that the folder lacks, and list those copied. Nothing is ever overwritten."""
    copied = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in sorted(bundled.folder("notebooks").iterdir()):
            if source.suffix in (".ipynb", ".csv") and not os.path.lexists(target := folder / source.name):
                _copy(source, target)
                copied.append(target)
    except OSError as error:
        raise ArmorError(f"Cannot copy the notebooks to {folder}: {error.strerror}. Choose another --dir.") from None
    return copied


def arguments(folder: Path, flags: list[str]) -> list[str]:
    """JupyterLab's arguments: the user's, and ours where the user says nothing. Token and address are left alone."""
    ours = {
        "--ServerApp.root_dir": str(folder.resolve()),
        "--LabApp.default_url": f"/lab/tree/{FIRST}",
        "--LabApp.news_url": "None",
        "--LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "--TerminalsExtensionApp.terminal_manager_class": "armorlab.cli.terminals.Terminals",
    }
    given = {flag.partition("=")[0].replace("--notebook-dir", "--ServerApp.root_dir") for flag in flags}
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in given
    return [
        *(f"{name}={value}" for name, value in ours.items() if name not in given),
        *(["--allow-root"] if as_root else []),
        *flags,
    ]


def environment() -> dict[str, str]:
    """The variables to change, so that terminals and cells find `armorlab` though no environment is activated."""
    started = Path(sys.argv[0])
    commands = started.absolute().parent if started.stem == "armorlab" else sysconfig.get_path("scripts")
    paths: dict[str, list[str | Path | None]] = {
        "PATH": [commands, *os.get_exec_path()],
        "JUPYTER_CONFIG_PATH": [os.environ.get("JUPYTER_CONFIG_PATH"), DEFAULTS],
    }
    return {name: os.pathsep.join(str(folder) for folder in folders if folder) for name, folders in paths.items()}


def open_lab(folder: Path, flags: list[str]) -> None:
    """Run JupyterLab until it is stopped."""
    from jupyter_core.paths import jupyter_runtime_dir
    from jupyterlab.labapp import LabApp

    copied = copy_notebooks(folder)
    print(f"Notebooks are in {folder.resolve()} ({len(copied)} files copied).", flush=True)
    Path(jupyter_runtime_dir()).mkdir(0o700, parents=True, exist_ok=True)  # Jupyter would fail with a traceback
    os.environ.update(environment())
    LabApp.launch_instance(argv=arguments(folder, flags))
