"""The files that a page carries, so that a reader can run its notebook again."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from armorlab.cli import refresh
from armorlab.core.errors import ArmorError
from armorlab.core.names import listed
from armorlab.files import disk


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


def gathered(record: Path, asked: Mapping[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
    """The files to carry, by name, and the names of the others that the notebook read and did not make."""
    from armorlab.cli.export.kernel import LOG

    rules, read, made = dict[str, bytes](), list[str](), set[str]()
    for line in (record / LOG).read_text(encoding="utf-8").splitlines():
        kind, name, copy = json.loads(line)
        if kind == "made":
            made.add(name)
        elif kind == "rules":
            rules[name] = (record / copy).read_bytes()
        elif name not in made:
            read.append(name)
    carried = rules | dict(asked)
    return carried, [name for name in read if name not in carried]


def report(carried: Iterable[str], left_out: list[str]) -> list[str]:
    """What the author should know before publishing."""
    said = [f"Readers can download {listed(list(carried))} from it."]
    if left_out:
        said.append(f"The notebook also reads {listed(left_out)}. To publish a file too, add --attach {left_out[0]}")
    return said
