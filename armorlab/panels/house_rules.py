"""House rules: changed on the page or in a spreadsheet, and kept in the workbook that the campaign uses."""

import os
from contextlib import suppress
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from armorlab.analysis.design import compare, results
from armorlab.charts import changes
from armorlab.core import tables
from armorlab.core.errors import ArmorError
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.files import amendments, disk, documents, workbooks
from armorlab.files.campaign import BOOK, MOST_NAME, Campaign, file_name
from armorlab.files.edits import Document
from armorlab.files.history import Upload, Version
from armorlab.panels import controls, rule_effects
from armorlab.panels.desk import Desk
from armorlab.panels.desk_panel import desk_for, first_kit
from armorlab.panels.file_panel import KeepingPanel
from armorlab.panels.live import View
from armorlab.panels.rule_editors import RuleEditors, spoken
from armorlab.panels.shelf import GIVEN
from armorlab.render import html
from armorlab.rulebooks import loading


def _read(workbook: Document, book: Ruleset) -> Ruleset:
    return workbooks.read(workbook, lambda name: loading.book_for(name, book, workbook.name))


class HouseRules(KeepingPanel):
    """Change the rules in use, and see which kits that moves. `rules` gives them as they stand.

    A notebook may give `kits` to judge and its `own` workbook. Both are of the system that the desk began in.
    """

    def __init__(self, desk: Desk, kits: changes.Kits | None = None, own: Path | None = None) -> None:
        super().__init__(desk)
        self._kits, self._own, self._own_system = kits, own, desk.now.system
        self._readings = lru_cache(maxsize=8)(lambda book, name, data: _read(documents.workbook(name, data), book))
        self._judgements = lru_cache(maxsize=8)(self._judge)
        self._name = self.on(controls.text("New set of rules, from the book", "A name, then Enter"), self._begin)
        self._turn_to_rules_in_use()

    def shape(self) -> object:
        """A change of rules needs no other controls."""
        return self.desk.now.system

    def lay_out(self) -> list[Any]:
        """The file's buttons, over the ways to change the rules."""
        book = self._book
        self._editors = RuleEditors(self, book, lambda: self.rules, self._keep)
        self._tables = {table.name: table for table in book.system.tables if not table.derive}
        names, first = [(spoken(name), name) for name in self._tables], "pieces" if "pieces" in self._tables else None
        self._table = self.on(controls.choice("Table that your CSV changes", names, first))
        stats = [(stat.label, stat.name) for stat in results.chartable(book)]
        self._stat = self.on(controls.choice("Show in the chart", [("whatever changes", ""), *stats]))
        return [
            controls.grid([self._name, *self._file_buttons], "minmax(0, 1fr) repeat(5, auto)"),
            self._newer,
            self._editors.tabs,
            controls.grid([self._stat, self._table, self._encoding]),
            self._downloader,
        ]

    @property
    def _book(self) -> Ruleset:
        return self.desk.shelf[self.desk.now.system].book

    @property
    def _choice(self) -> str:
        return self.desk.shelf.chosen[self.desk.now.system]

    @property
    def _is_on_own_rules(self) -> bool:
        return self._own is not None and (self.desk.now.system, self._choice) == (self._own_system, GIVEN)

    def _turn_to_rules_in_use(self) -> None:
        """Show the workbook in use. Where there is none, the first change goes to a name that is still free."""
        folder, stem = self.desk.campaign.folder, f"{file_name(self._book.name)}-rules"
        if self._own and self._is_on_own_rules:
            return self._turn_to(self._own)
        if self._choice not in (BOOK, GIVEN):
            return self._turn_to(folder / self._choice)
        wanted = [self._own] if self._own and self._own.parent == folder and self._choice == BOOK else []
        wanted = [*(wanted if self.desk.now.system == self._own_system else []), folder / f"{stem}.xlsx"]
        numbered = (folder / f"{stem}-{n}.xlsx" for n in count(2))
        path = next(path for names in (wanted, numbered) for path in names if not path.exists())
        kept = self._files.get(path)
        if kept and kept.version and not kept.has_unsaved_changes:
            rules = self._readings(self._book, path.name, kept.version.data)
            if rules != self.desk.shelf[self.desk.now.system]:
                del self._files[path]  # it was to begin from other rules
        return self._turn_to(path)

    def first_version(self) -> Version:
        """The workbook as it is, or else a new one of the rules in use."""
        rules = self.desk.shelf[self.desk.now.system]
        data = self._file.on_disk or workbooks.written(rules, self._file.path.name, None).data
        return Version("The rules as they were.", data, {})

    def _begin(self, typed: str) -> None:
        if not typed.strip():
            return
        if not 0 < len(name := file_name(typed.strip().removesuffix(".xlsx")).lstrip("~")) <= MOST_NAME:
            raise ArmorError(f"Give the rules a name, of up to {MOST_NAME} letters.")
        path = self.desk.campaign.folder / f"{name}.xlsx"
        with self.desk.campaign.locked():
            if any(file.name.lower() == path.name.lower() for file in path.parent.iterdir()):
                raise ArmorError(f"The campaign folder already has {path.name}. Choose another name.")
            self._book.save(path)
        self._use(path.name)
        self._turn_to(path)
        self._news, self._name.value = f"Began {name} from the book. It is now in use.", ""

    def _use(self, choice: str) -> None:
        self.desk.use(choice)
        self.desk.shelf.workbooks[self._book.name] = self.desk.campaign.workbooks(self._book.name)

    def _keep(self, rules: Ruleset, what: str) -> None:
        """Show what a change does, and then make it in the workbook, which takes longer."""
        self._effects(rules)  # a refusal must come before the save
        self._foreshow(lambda status: self._view_of(rules, status), what)
        data = workbooks.written(rules, self._file.path.name, self._version.data).data
        self._change(Version(what, data, {}, self._version.upload))

    def _change(self, version: Version, replaces_all: bool = False) -> None:
        if self._file.on_disk is None:
            self._turn_to_rules_in_use()  # another page may have taken the name meanwhile
        super()._change(version, replaces_all)

    def _save(self, news: str) -> None:
        super()._save(news)
        if self._file.saved and not self._is_on_own_rules:
            self._use(self._file.path.name)

    def _pass_on(self) -> None:
        """Let the desk's kit be worn under the rules as they are saved."""
        shelf, system = self.desk.shelf, self.desk.now.system
        if self._file.saved and self.rules != shelf[system]:
            if self._is_on_own_rules:
                shelf.given[system] = self.rules.labelled(shelf.given[system].label)
            self.desk.use(self._choice)

    @property
    def rules(self) -> Ruleset:
        """The rules as they stand."""
        return self._rules_in(self._version.data)

    def _rules_in(self, data: bytes) -> Ruleset:
        return self._readings(self._book, self._file.path.name, data)

    def _effects(self, rules: Ruleset) -> rule_effects.Effects:
        return self._judgements(self.desk.now.system, rules, rules.label, self._file.path.stem)

    def _judge(self, system: str, rules: Ruleset, label: str, file_stem: str) -> rule_effects.Effects:
        kits = self._kits if system == self._own_system else None
        moved = compare.differences(self._book, rules, kits, rule_effects.ENDS)
        is_unnamed = rules != rules.book and label == rules.book.label  # a refusal would seem to be the book's
        return rule_effects.Effects(rules.labelled(file_stem) if is_unnamed else rules, moved)

    def take(self, name: str, data: bytes, encoding: str | None) -> Document:
        """Take a whole workbook of rules, a workbook of changes, or a CSV of changes to the chosen table."""
        table, own = self._tables[self._table.value], documents.workbook(self._file.path.name, self._version.data)
        upload = documents.parse(name, data, tables.header(table, self._book.system), encoding)
        is_whole, kept = workbooks.holds_rules(upload), self._version.upload
        if is_whole:
            rules, kept = _read(upload, self._book), Upload(name, data)
        elif documents.is_workbook(name):
            rules = amendments.amend(self.rules, upload, {})
        else:
            rules = amendments.amend(self.rules, None, {table.name: upload})
        if is_whole and self._can_become(upload, own):
            version = Version(f"Uploaded {name}.", data, {})
        else:
            version = Version(f"Uploaded {name}.", workbooks.written(rules, own.name, own.data).data, {}, kept)
        self._effects(self._rules_in(version.data))  # a refusal must come before the save
        self._change(version, replaces_all=is_whole)
        return upload

    def downloads(self) -> dict[str, bytes]:
        """The workbook, with all else that it held."""
        if self._fault():
            return {self._file.path.name: self._version.data}
        name, data, _ = self._version.upload or Upload(self._file.path.name, self._version.data)
        return {name: workbooks.written(self.rules, name, data).data}

    def _fault(self) -> str:
        """What is wrong with the workbook, if a spreadsheet has left it unreadable."""
        try:
            self._effects(self.rules)
        except ArmorError as error:
            return self.desk.worded(str(error))
        return ""

    def refresh(self) -> None:
        """Take up the workbook in use as it now is, then show it."""
        self._turn_to_rules_in_use()
        if not self._fault():
            self._pass_on()
        super().refresh()

    def follow(self) -> None:
        """Set the controls from the rules."""
        self._editors.follow(self.desk.shelf[self.desk.now.system] if self._fault() else self.rules)

    def view(self) -> View:
        """The kits that can no longer be worn, the cells that differ, and the kits that change."""
        if fault := self._fault():
            return View([], html.problem(f"{fault} Put that right in a spreadsheet, and come back.") + self._links)
        above = self.status()
        if self._choice == BOOK and self._file.on_disk is None and not self._file.has_unsaved_changes:
            begins = f"Your first change begins {self._file.path.name}, and puts it in use for the campaign."
            above = html.news("You are playing by the book.", begins) + self._links
        return self._view_of(self.rules, above)

    def _view_of(self, rules: Ruleset, status: str) -> View:
        saved = self.desk.campaign if self.desk.is_shown else None
        return self._effects(rules).view(saved, self._stat.value or None, status)


def house_rules(
    rules: Ruleset, kits: changes.Kits | None = None, path: str | os.PathLike[str] | None = None
) -> HouseRules:
    """What do my house rules change? Change them on the page, or in the workbook.

    For piecemeal, the panel also takes an attack table, and keeps the weapon in the workbook.

    Parameters
    ----------
    rules
        The rules to start from, if the workbook is not there yet.
    kits
        The kits to judge, as for `al.compare`.
    path
        The workbook that keeps each change. Unless given, it is the one that the rules were loaded from, or else the
        one that the campaign uses, or a new one such as `piecemeal-rules.xlsx`.
    """
    rules = as_rules(rules)
    variant = "" if rules == rules.book else f"-{rules.digest[:6]}"
    file = disk.as_path(path or rules.source or f"{rules.name}-rules{variant}.xlsx")
    if file.suffix.lower() != ".xlsx":
        raise ArmorError(f"Rules are kept in an .xlsx workbook, not {file.name!r}.")
    file, campaign = file.absolute(), Campaign(Path(), (rules,))
    in_use = BOOK
    with suppress(ArmorError):  # the panel's head will say what is wrong with the campaign
        in_use = campaign.in_use(rules.name)
    is_for_campaign = file.parent == campaign.folder and (in_use == file.name or not (in_use or file.exists()))
    is_book = rules == rules.book and rules.label == rules.book.label
    if is_book and (path or rules.source) and not is_for_campaign:
        rules, is_book = rules.labelled(file.stem), False  # the workbook that was asked for stays on show
    if file.exists():
        _read(documents.workbook(file.name, disk.read(file)), rules.book)
    desk = desk_for("house_rules", rules)
    if is_book and file.exists():
        desk.shelf.choose(desk.now.system, file.name)
        desk.take(first_kit(desk.shelf[desk.now.system]), system=desk.now.system, own=False)
    return HouseRules(desk, kits, file).begin()
