"""The folders that ship with the package."""

import csv
from pathlib import Path


def folder(name: str) -> Path:
    """`data` or `notebooks`: inside the installed package, or beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / name if (package / name).is_dir() else package.parent / name


def records(group: str, table: str) -> list[dict[str, str]]:
    """The rows of one bundled CSV, as text."""
    with (folder("data") / group / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
