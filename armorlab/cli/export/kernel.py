"""What an export runs in its kernel before the first cell: it notes which of the author's files the notebook reads."""

import itertools
import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from armorlab.charts import outputs
from armorlab.core import bundled
from armorlab.core.sheets import MOST_COLUMNS
from armorlab.files import published

LOG = "files.jsonl"
_PROGRAMS = (Path(sys.prefix), Path(__file__).parents[2], bundled.folder("data"))


class Record:
    """A line in `LOG` for each file that is `read`, `made`, `withheld` or loaded as `rules`, and a copy of the last."""

    def __init__(self, place: Path) -> None:
        self._place, self._folder = place, Path.cwd()
        self._log = (place / LOG).open("w", encoding="utf-8", buffering=1)
        self._seen: set[tuple[str, Path]] = set()
        self._copies = map(str, itertools.count())
        self._choices: dict[Path, dict[str, object]] = {}

    def _is_the_authors(self, path: Path) -> bool:
        """Whether a file is in the notebook's folder, and no part of a program or of a hidden store."""
        if not path.is_relative_to(self._folder) or any(map(path.is_relative_to, (self._place, *_PROGRAMS))):
            return False
        return not any(part.startswith((".", "__pycache__")) for part in path.relative_to(self._folder).parts)

    def _note(self, kind: str, given: Any, content: Callable[[], bytes] = bytes) -> None:
        """Write a file down, the first time only."""
        path = Path(os.path.abspath(given))  # noqa: PTH100 (a link keeps its own name)
        if (kind, path) in self._seen or not (kind in ("rules", "withheld") or self._is_the_authors(path)):
            return
        self._seen.add((kind, path))
        self._write(kind, path, content())

    def _write(self, kind: str, path: Path, data: bytes) -> None:
        copy = next(self._copies)
        (self._place / copy).write_bytes(data)
        name = path.relative_to(self._folder).as_posix() if path.is_relative_to(self._folder) else path.name
        self._log.write(json.dumps([kind, name, copy]) + "\n")

    def _note_choice(self, index: Path, rows: dict[str, object]) -> None:
        """Write a campaign's index anew, if it has chosen another system's rules."""
        chosen = self._choices.setdefault(index, {})
        if rows.keys() - chosen.keys():
            chosen |= rows
            text = pd.DataFrame(chosen.items(), columns=["setting", "value"]).to_csv(index=False)
            self._write("rules", Path(os.path.abspath(index)), text.encode())  # noqa: PTH100 (as above)

    def hear(self, event: str, details: tuple[Any, ...]) -> None:
        """Take one of Python's audit events."""
        if event == published.LOADED and published.holds_a_copied_table(*details[1:]):
            self._note("withheld", details[0])
        elif event == published.LOADED:
            self._note("rules", details[0], lambda: published.rules_alone(details[0].name, *details[1:]))
        elif event == published.CHOSEN:
            self._note_choice(*details)
        elif event == "os.rename" and isinstance(details[1], str | Path):
            self._note("made", details[1])
        elif event == "open" and isinstance(details[0], str | Path):
            if details[2] & os.O_TRUNC:
                self._note("made", details[0])
            elif os.path.isfile(details[0]):  # noqa: PTH113 (Path's own raises on a name too long)
                self._note("read", details[0])


def prepare() -> None:
    """Show every chart as ours and every table's cells whole, and begin the record."""
    pd.options.display.max_colwidth = None
    pd.options.display.max_columns = MOST_COLUMNS
    outputs.everywhere()
    sys.addaudithook(Record(Path(os.environ[outputs.EXPORT])).hear)
