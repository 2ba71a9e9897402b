"""Opening JupyterLab on a copy of the bundled notebooks."""

import os
from pathlib import Path

from armorlab import bundled
from armorlab.errors import ArmorError

FIRST = "00-start.ipynb"


def copy_notebooks(folder: Path) -> list[Path]:
    """Copy each bundled file that the folder lacks, and list those copied. Nothing is ever overwritten."""
    copied = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in sorted(bundled.folder("notebooks").iterdir()):
            if source.suffix in (".ipynb", ".csv") and not os.path.lexists(target := folder / source.name):
                with target.open("xb") as file:
                    file.write(source.read_bytes())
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
    }
    given = {flag.partition("=")[0].replace("--notebook-dir", "--ServerApp.root_dir") for flag in flags}
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0 and "--allow-root" not in given
    return [
        *(f"{name}={value}" for name, value in ours.items() if name not in given),
        *["--allow-root"] * as_root,
        *flags,
    ]


def open_lab(folder: Path, flags: list[str]) -> None:
    """Run JupyterLab until it is stopped."""
    from jupyterlab.labapp import LabApp

    print(f"Notebooks are in {folder.resolve()} ({len(copy_notebooks(folder))} files copied).", flush=True)
    LabApp.launch_instance(argv=arguments(folder, flags))
