"""Finding and loading the systems."""

import importlib
import os
import pkgutil
from functools import cache
from typing import Any

import pandas as pd

from armorlab import rulebooks
from armorlab.core import tables
from armorlab.core.errors import ArmorError
from armorlab.core.names import Names, of_systems, quote
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.core.system import System
from armorlab.files import disk, documents, published, workbooks

_LISTED_FIRST = ("piecemeal", "adnd", "dicerank", "zones", "impact")
_NOT_SYSTEMS = ("loading", "defined")


def system_names() -> list[str]:
    """The names of the systems that ship: every other module in `armorlab.rulebooks`."""
    found = {module.name for module in pkgutil.iter_modules(rulebooks.__path__)} - set(_NOT_SYSTEMS)
    return [*_LISTED_FIRST, *sorted(found - set(_LISTED_FIRST))]


@cache
def _book(name: str) -> Ruleset:
    system: System = importlib.import_module(f"{rulebooks.__name__}.{name}").SYSTEM
    rows: dict[str, tables.Rows] = {}
    for table in system.tables:
        rows[table.name] = table.derive(rows) if table.derive else tables.book_rows(name, table, rows)
    return Ruleset(system, rows)


def shipped_name(typed: object) -> str | None:
    """The shipped system that a name means, if any."""
    return of_systems(system_names()).get(typed)


def named(typed: object) -> Ruleset:
    """A system as it ships."""
    return _book(shipped_name(typed) or Names(system_names()).find(typed, "system"))


def books() -> list[Ruleset]:
    """Every system, as it ships."""
    return [_book(name) for name in system_names()]


def book_for(typed: str, own: Ruleset | None, file: str) -> Ruleset:
    """The book that a workbook of this system amends: that of the user's `own` system, or else one that ships."""
    if own is None and shipped_name(typed) is None:
        raise ArmorError(
            f"{file} holds the tables of {quote(typed)}, which armorlab does not ship. If it is a system of your own, "
            f"define it and pass it, as in al.load({file!r}, system=rules). {Names(system_names()).hint(typed)}"
        )
    if own is None:
        return named(typed)
    if Names([own.name]).get(shipped_name(typed) or typed) is None:
        raise ArmorError(f"{file} holds {typed} rules, not {own.name} rules.")
    return own.book


def load(
    source: str | os.PathLike[str] | None = None,
    /,
    *,
    system: Ruleset | str | os.PathLike[str] | None = None,
    label: str | None = None,
    **settings: Any,
) -> Ruleset:
    """The rules of a system, or of a workbook that `rules.save` wrote.

    Parameters
    ----------
    source
        A name from `al.systems()`, or the path of an .xlsx workbook.
    system
        For the workbook of a system of your own, the rules that `al.define` gave. A workbook holds no code.
    label
        What tables and charts call these rules.
    **settings
        Settings to change.

    Examples
    --------
    >>> load("dicerank", method="coverage").settings["method"]
    'coverage'
    """
    if source is None and not isinstance(system, Ruleset):
        source, system = system, None
    own = None if system is None else named(system) if isinstance(system, str) else as_rules(system, "system")
    if not isinstance(source, os.PathLike) and "." not in str(source):
        rules = own.book if own and Names([own.name]).get(source) else named(source)
    elif documents.is_workbook(file := disk.as_path(source)):
        workbook = documents.workbook(file.name, disk.read(file))
        rules = workbooks.read(workbook, lambda name: book_for(name, own, file.name))
        rules = rules.labelled(label or rules.label).loaded_from(file)
        published.announce(file, rules)
    else:
        raise ArmorError(f"al.load opens a system's name or an .xlsx workbook. For {file.name}, use rules.amend.")
    for name in settings:
        Names(rules.settings).find(name, "setting", rules.name)
    if settings or label not in (None, rules.label):
        return rules.amend(label=label, **settings)
    return rules


def systems() -> pd.DataFrame:
    """The systems that `load` knows, with their authors."""
    found = [rules.system for rules in books()]
    rows = [(system.name, system.title, system.idea, system.credit) for system in found]
    return pd.DataFrame(rows, columns=["system", "title", "idea", "credit"]).set_index("system")
