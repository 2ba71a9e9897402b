"""Putting the bundled notebooks in the user's folder, and keeping those that were never edited up to date."""

import hashlib
import itertools
import json
import os
from contextlib import suppress
from pathlib import Path

from armorlab.core import bundled
from armorlab.core.errors import ArmorError
from armorlab.files import disk

RECORD = Path(".armorlab", "notebooks.json")
"""In the user's folder: the digest of each version of each notebook that the folder has been given."""
UNRECORDED = Path(__file__).with_name("unrecorded_notebooks.json")
"""The same, for every version that was handed out before folders had a record."""


def digest(notebook: bytes) -> str | None:
    """A mark of what the cells say, or None if this is no notebook. Running the last cell adds an empty one."""
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(notebook)["cells"]]
    except (ValueError, TypeError, KeyError):
        return None
    written = [(kind, source) for kind, source in cells if source.strip()]
    return hashlib.sha256(json.dumps(written).encode()).hexdigest()[:16]


def _digest_of(path: Path) -> str | None:
    try:
        return digest(disk.read(path))
    except ArmorError:
        return None


def _read_record(path: Path) -> dict[str, list[str]]:
    """With no record that can be read, more notebooks count as edited, which loses nothing."""
    try:
        return {name: [str(mark) for mark in marks] for name, marks in json.loads(disk.read(path)).items()}
    except (ArmorError, ValueError, TypeError, AttributeError):
        return {}


def _upgrade(target: Path, new: bytes, given: list[str], unrecorded: list[str]) -> str:
    """Bring one notebook up to date, and say what was done, if anything."""
    ours, held = {*given, *unrecorded}, _digest_of(target)
    if held == digest(new):
        return ""
    if held in ours and not target.is_symlink():
        with suppress(ArmorError):  # a locked notebook is kept, as an edited one is
            disk.replace_file(target, new)
            return f"Updated {target.name}."
    if digest(new) in given or ours == {digest(new)}:
        return ""  # the folder has had this version already
    labels = itertools.chain(["new"], (f"new {number}" for number in itertools.count(2)))
    places = (target.with_stem(f"{target.stem} ({label})") for label in labels)
    beside = next(place for place in places if not os.path.lexists(place) or _digest_of(place) in {*ours, digest(new)})
    disk.replace_file(beside, new)
    return f"Kept your {target.name}. The new version is beside it, as {beside.name}."


def _add_missing(folder: Path, sources: list[Path]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for source in sources:
            if not os.path.lexists(folder / source.name):
                disk.replace_file(folder / source.name, source.read_bytes())
    except OSError as error:
        raise ArmorError(f"Cannot copy the notebooks to {folder}: {error.strerror}. Choose another --dir.") from None


def copy_notebooks(folder: Path) -> list[str]:
    """Copy the bundled files that the folder lacks, upgrade its notebooks, and give a line on each upgrade."""
    sources = sorted(path for path in bundled.folder("notebooks").iterdir() if path.suffix in (".ipynb", ".csv"))
    _add_missing(folder, sources)
    before, unrecorded = _read_record(folder / RECORD), _read_record(UNRECORDED)
    record, news = dict(before), []
    for source in (source for source in sources if source.suffix == ".ipynb"):
        new, given = source.read_bytes(), before.get(source.name, [])
        try:
            news.append(_upgrade(folder / source.name, new, given, unrecorded.get(source.name, [])))
            record[source.name] = sorted({*given, str(digest(new))})
        except ArmorError as error:  # the old notebook still opens
            news.append(str(error))
    if record != before:
        with suppress(OSError, ArmorError):  # and so does a folder that cannot be written
            (folder / RECORD).parent.mkdir(exist_ok=True)
            disk.replace_file(folder / RECORD, json.dumps(record, indent=1).encode())
    return [line for line in news if line]
