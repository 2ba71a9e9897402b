"""The files that a page carries, so that a reader can run its notebook again."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from armorlab.cli import refresh
from armorlab.core.errors import ArmorError
from armorlab.core.names import listed
from armorlab.files import disk

REASONS = {
    "read": ", though the notebook reads it",
    "withheld": ", as it holds an attack table that may be a publisher's",
}


def _name(path: Path, folder: Path) -> str:
    """Where a file goes beside the notebook. One from elsewhere tells nothing of the author's folders."""
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else path.name


def without_outputs(notebook: Any) -> bytes:
    """A notebook's cells alone. What an earlier run left in it may be of other files, which are not for readers."""
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return refresh.written(notebook)


def attached(paths: Iterable[Path], folder: Path) -> dict[str, bytes]:
    """The files that the author asks for, by name. Each is sought beside the notebook, and then as given."""
    found, folder = dict[str, bytes](), folder.resolve()
    for given in paths:
        path = folder / given if (folder / given).exists() else disk.as_path(given)
        path = path.parent.resolve() / path.name
        data = disk.read(path)
        if found.setdefault(_name(path, folder), data) != data:
            raise ArmorError(f"Two of the files to attach are called {path.name}. Rename one.")
    return found


def gathered(record: Path, asked: Mapping[str, bytes]) -> tuple[dict[str, bytes], dict[str, str]]:
    """The files to carry, and why each other one that the notebook needs is left out, both by name."""
    from armorlab.cli.export.kernel import LOG

    rules, left_out, made = dict[str, bytes](), dict[str, str](), set[str]()
    for line in (record / LOG).read_text(encoding="utf-8").splitlines():
        kind, name, copy = json.loads(line)
        if kind == "made":
            made.add(name)
        elif kind == "rules":
            rules[name] = (record / copy).read_bytes()
        elif name not in made:
            left_out[name] = REASONS[kind]
    carried = rules | dict(asked)
    return carried, {name: why for name, why in left_out.items() if name not in carried}


def report(carried: Iterable[str], left_out: Mapping[str, str]) -> list[str]:
    """What the author should know before publishing."""
    others = (
        f"{name} is left out{why}. To publish it too, add --attach {quoted(name)}" for name, why in left_out.items()
    )
    return [f"Readers can download {listed(carried)} from it.", *others]


def quoted(name: str) -> str:
    """A name as any terminal takes it."""
    return f'"{name}"' if " " in name else name
