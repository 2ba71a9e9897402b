"""House rules, in and out of a spreadsheet."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from armorlab.analysis.design import compare
from armorlab.charts import changes
from armorlab.core import tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import is_blank
from armorlab.core.names import Names
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.files import amendments, disk, documents, workbooks
from armorlab.files.edits import Document
from armorlab.files.history import Upload, Version
from armorlab.panels import controls
from armorlab.panels.file_panel import KeepingPanel
from armorlab.panels.live import View
from armorlab.render import html
from armorlab.rulebooks import loading


class HouseRules(KeepingPanel):
    """Upload changes, see which kits they move, and keep the result. `rules` gives them as they stand."""

    def __init__(self, rules: Ruleset, kits: changes.Kits | None, path: Path) -> None:
        super().__init__(path)
        self._book, self._kits = rules.book, kits
        self._judged = lru_cache(maxsize=8)(self._judge)
        if self._file.version is None:
            data = self._file.on_disk or workbooks.written(rules, path.name, None).data
            self._file.change(Version("The rules as they were.", data, {}))
        self._tables = {table.name: table for table in rules.system.tables if not table.derive}
        first = "pieces" if "pieces" in self._tables else None
        self._table = self.on(controls.choice("An uploaded CSV is of", self._tables, first, label_width=140))
        stats = [(stat.label, stat.name) for stat in rules.system.stats if stat.name in compare.numeric_stats(rules)]
        self._stat = self.on(controls.choice("Show", [("what changed", ""), *stats], label_width=50))
        rows = [controls.grid(self._file_buttons, 5), controls.grid([self._table, self._stat, self._encoding])]
        self.start(*rows, *([self._weapon_controls()] if rules.system.add_weapon else []))

    def _weapon_controls(self) -> Any:
        """A row of controls to describe a weapon, and then to upload its attack table."""
        self._weapon = {
            "name": controls.text("New weapon", "Its name, or the file's", label_width=80),
            "fumble": controls.text("Fumbles up to", "if known", label_width=90),
            "missile": controls.choice("Missile", [controls.NONE, ("yes", True), ("no", False)], label_width=50),
        }
        self.controls |= {control.description: control for control in self._weapon.values()}
        upload = controls.uploader("Upload attack table", f"{controls.SPREADSHEETS},.json")
        self.on(upload, lambda _: controls.with_upload(upload, self._add_weapon))
        return controls.grid([*self._weapon.values(), upload], "minmax(0, 1fr) 190px 140px 190px")

    def _add_weapon(self, table: Path) -> None:
        name, fumble, missile = (None if is_blank(each.value) else each.value for each in self._weapon.values())
        name = name or table.stem
        rules = self.rules.add_weapon(name, table, fumble, missile)
        name = Names(rules.rows("weapons")).find(name, "weapon")
        weapon = rules.rows("weapons")[name]
        what = f"{'Replaced' if name in self.rules.rows('weapons') else 'Added'} {name} from {table.name}"
        kind = "a missile weapon" if weapon["missile"] else "a melee weapon"
        fumbles = f"fumbles up to {weapon['fumble']}" if weapon["fumble"] else "never fumbles"
        data = workbooks.written(rules, self._file.path.name, self._version.data).data
        self._judged(data)  # a refusal must come before the save
        self._change(Version(f"{what}: {kind} that {fumbles}.", data, {}, self._version.upload))
        for control in self._weapon.values():  # or the next table would replace this one
            control.value = ""

    @property
    def rules(self) -> Ruleset:
        """The rules as they stand."""
        return self._judged(self._version.data)[0]

    def _read(self, workbook: Document) -> Ruleset:
        return workbooks.read(workbook, lambda name: loading.book_for(name, self._book, workbook.name))

    def _judge(self, data: bytes) -> tuple[Ruleset, pd.DataFrame]:
        rules = self._read(documents.workbook(self._file.path.name, data))
        return rules, compare.compare(self._book, rules, self._kits)

    def take(self, name: str, data: bytes, encoding: str | None) -> Document:
        """Take a whole workbook of rules, a workbook of changes, or a CSV of changes to the chosen table."""
        table, own = self._tables[self._table.value], documents.workbook(self._file.path.name, self._version.data)
        upload = documents.parse(name, data, tables.header(table, self._book.system), encoding)
        is_whole, kept = workbooks.holds_rules(upload), self._version.upload
        if is_whole:
            rules, kept = self._read(upload), Upload(name, data)
        elif documents.is_workbook(name):
            rules = amendments.amend(self.rules, upload, {})
        else:
            rules = amendments.amend(self.rules, None, {table.name: upload})
        if is_whole and self._can_become(upload, own):
            version = Version(f"Uploaded {name}.", data, {})
        else:
            version = Version(f"Uploaded {name}.", workbooks.written(rules, own.name, own.data).data, {}, kept)
        self._judged(version.data)  # a refusal must come before the save
        self._change(version, replaces_all=is_whole)
        return upload

    def downloads(self) -> dict[str, bytes]:
        """The workbook, with all else that it held."""
        name, data, _ = self._version.upload or Upload(self._file.path.name, self._version.data)
        return {name: workbooks.written(self.rules, name, data).data}

    def view(self) -> View:
        """The kits that change, over the cells that change."""
        rules, moved = self._judged(self._version.data)
        count = html.note(f"Kits that change in some way: {moved['kit'].nunique()}.")
        chart = changes.shifted(rules, moved, self._stat.value or None, 440)
        return View([[chart]], self.status() + count, html.ruleset(rules))


def house_rules(
    rules: Ruleset, kits: changes.Kits | None = None, path: str | os.PathLike[str] | None = None
) -> HouseRules:
    """What do my house rules change? Download the workbook, edit it, and upload it.

    For piecemeal, the panel also takes an attack table, and keeps the weapon in the workbook.

    Parameters
    ----------
    rules
        The rules to start from, if the workbook is not there yet.
    kits
        The kits to judge, as for `al.compare`.
    path
        The workbook that keeps each change. Unless given, it is the one that the rules were loaded from, or else one
        named for them, such as `piecemeal-rules.xlsx`.
    """
    rules = as_rules(rules)
    variant = "" if rules == rules.book else f"-{rules.digest[:6]}"
    file = disk.as_path(path or rules.source or f"{rules.name}-rules{variant}.xlsx")
    if file.suffix.lower() != ".xlsx":
        raise ArmorError(f"Rules are kept in an .xlsx workbook, not {file.name!r}.")
    return HouseRules(rules, kits, file)
