"""Finding and loading the systems."""

import importlib
import os
import pkgutil
from functools import cache
from typing import Any

import pandas as pd

from armorlab import rulebooks, tables
from armorlab.errors import ArmorError
from armorlab.files import disk, documents, workbooks
from armorlab.names import Names
from armorlab.ruleset import Ruleset
from armorlab.system import System


def system_names() -> list[str]:
    """Every module in `armorlab.rulebooks` is a system."""
    return sorted((module.name for module in pkgutil.iter_modules(rulebooks.__path__)), key=rulebooks.place)


@cache
def _book(name: str) -> Ruleset:
    system: System = importlib.import_module(f"{rulebooks.__name__}.{name}").SYSTEM
    rows: dict[str, tables.Rows] = {}
    for table in system.tables:
        rows[table.name] = table.derive(rows) if table.derive else tables.book_rows(name, table, rows)
    return Ruleset(system, rows, {}, rows)


def named(name: object) -> Ruleset:
    """A system as it ships."""
    return _book(Names(system_names(), {"ad&d": "adnd"}).find(name, "system"))


def books() -> list[Ruleset]:
    """Every system, as it ships."""
    return [_book(name) for name in system_names()]


def load(system: str | os.PathLike[str], **settings: Any) -> Ruleset:
    """The rules of a system, or of a workbook that `rules.save` wrote. Keywords change settings.

    >>> load("dicerank", method="coverage").settings["method"]
    'coverage'
    """
    if not isinstance(system, os.PathLike) and "." not in str(system):
        rules = named(system)
    elif documents.is_workbook(file := disk.as_path(system)):
        rules = workbooks.read(documents.workbook(file.name, disk.read(file)), named).loaded_from(file)
    else:
        raise ArmorError(f"al.load opens a system's name or an .xlsx workbook. For {file.name}, use rules.amend.")
    for name in settings:
        Names(rules.settings).find(name, "setting", rules.name)
    return rules.amend(**settings) if settings else rules


def systems() -> pd.DataFrame:
    """The systems that `load` knows, with their authors."""
    found = [rules.system for rules in books()]
    rows = [(system.name, system.title, system.idea, system.credit) for system in found]
    return pd.DataFrame(rows, columns=["system", "title", "idea", "credit"]).set_index("system")
