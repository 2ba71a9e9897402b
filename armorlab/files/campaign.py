"""The campaign folder: a user's named kits, house rules and parties, as spreadsheets."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

import pandas as pd
from filelock import FileLock

from armorlab.core import hooks, tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import is_blank, number
from armorlab.core.kit import Kit, as_kit
from armorlab.core.names import Names, of_systems, quote
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.core.tables import SETTINGS
from armorlab.files import disk, documents, frames, history, kit_lists, published, roster_files, saving, workbooks
from armorlab.files.edits import Edit
from armorlab.files.kit_lists import Entry
from armorlab.files.roster_sheet import RosterSheet

FORMAT = 2
INDEX = "campaign.csv"
BOOK = ""
"""In place of a workbook's name: no house rules."""
MOST_NAME = 80
SPREADSHEETS = (".csv", ".xlsx")


def file_name(name: str) -> str:
    """A name as any computer can keep it."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "-", name).strip(" .")


def _spreadsheets(folder: Path) -> list[Path]:
    """A folder's spreadsheets, without hidden files, backups and the lock files of spreadsheet programs."""
    with disk.explained(f"open {folder}", "Check the folder's permissions."):
        files = sorted(folder.iterdir()) if folder.is_dir() else []
    is_spare = re.compile(r"^[.~]|\.bak\d+$").search
    return [file for file in files if file.suffix.lower() in SPREADSHEETS and not is_spare(file.stem)]


@lru_cache(maxsize=64)
def _system_of(name: str, data: bytes) -> str:
    return workbooks.system_of(documents.workbook(name, data))


@lru_cache(maxsize=16)
def _rules_in(file: Path, data: bytes, book: Ruleset) -> Ruleset:
    rules = workbooks.read(documents.workbook(file.name, data), lambda _: book)
    published.announce(file, rules)
    return (rules.labelled(file.stem) if rules.label == book.label else rules).loaded_from(file)


@lru_cache(maxsize=32)
def _entries(name: str, data: bytes, rules: Ruleset, _label: str) -> list[Entry]:
    return kit_lists.entries(RosterSheet.open(name, data, rules))


class Campaign:
    """A campaign folder. Each call reads the files as they are now, so edits in a spreadsheet show at once."""

    def __init__(self, folder: Path, own: tuple[Ruleset, ...] = ()) -> None:
        self.folder = folder.absolute()
        self.books: dict[str, Ruleset] = {rules.name: rules.book for rules in (*hooks.call("books"), *own)}

    def __repr__(self) -> str:
        return f"<campaign in {self.folder.name}>"

    def _system(self, typed: str) -> str:
        return of_systems(self.books).find(typed, "system")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold other pages back while a file is read, changed and saved."""
        with disk.explained(f"save in {self.folder}", "Check the folder, and try again."):
            (self.folder / history.FOLDER).mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / history.FOLDER / "lock", timeout=20):
                yield

    def _index(self) -> dict[str, str]:
        """The rows of campaign.csv: its format, and the workbook that each system uses."""
        if not (self.folder / INDEX).exists():
            return {}
        sheet = documents.read_table(self.folder / INDEX, tables.header(SETTINGS), SETTINGS.name)
        if "value" not in sheet.at:
            raise ArmorError(f"{INDEX} needs the columns 'setting' and 'value'. Put them back, or rename the file.")
        names, rows = of_systems(["format", *self.books]), {}
        for name, value in frames.cells_at(sheet, [sheet.at["setting"], sheet.at["value"]]):
            rows[names.get(name) or str(name)] = "" if is_blank(value) else str(value).strip()
        if number(rows.get("format") or FORMAT) not in range(1, FORMAT + 1):
            raise ArmorError(
                f"{INDEX} is in format {quote(rows['format'])}; this armorlab reads up to {FORMAT}. Upgrade armorlab."
            )
        return rows

    def _note(self, **rows: str) -> None:
        """Set some rows of campaign.csv, and begin that file if it is not there."""
        file, header = self.folder / INDEX, tables.header(SETTINGS)
        was, noted = disk.read_if_there(file), self._index()
        document = documents.to_save_in(INDEX, was, header, "")
        if not was:
            edit = Edit(added=[["setting", "value"], ["format", FORMAT], *rows.items()])
        else:
            sheet, names = documents.table(document, "", header), of_systems(rows)
            named = ((row, names.get(cells[sheet.at["setting"]])) for row, cells in sheet.rows)
            cells = {(row, sheet.at["value"]): rows[name] for row, name in named if name}
            added = [{sheet.at["setting"]: name, sheet.at["value"]: rows[name]} for name in rows if name not in noted]
            edit = Edit(cells, [[row.get(i) for i in range(max(row) + 1)] for row in added])
        saving.store(file, was, saving.edited(document, {"": edit}))

    def _holds(self, name: str, system: str) -> bool:
        """Whether a file of the folder is a workbook of a system's rules."""
        names = of_systems([self._system(system)])
        with suppress(ArmorError):  # a workbook that cannot be opened may be anything at all
            return documents.is_workbook(name) and bool(names.get(_system_of(name, disk.read(self.folder / name))))
        return False

    def workbooks(self, system: str) -> list[str]:
        """The names of the folder's workbooks of house rules for a system."""
        system = self._system(system)
        return [file.name for file in _spreadsheets(self.folder) if self._holds(file.name, system)]

    def in_use(self, system: str) -> str:
        """The name of the workbook that the campaign uses for a system; nothing if it uses the book."""
        return self._index().get(self._system(system), BOOK)

    def use(self, system: str, workbook: str = BOOK) -> None:
        """Choose the campaign's rules for a system: one of its `workbooks`, or else the book."""
        self.rules(system, workbook)
        with self.locked():
            self._note(**{self._system(system): workbook})

    def rules(self, system: str, workbook: str | None = None) -> Ruleset:
        """A system's rules as the campaign plays them, or as one of its `workbooks` has them."""
        book = self.books[self._system(system)]
        if workbook is None:
            workbook = self.in_use(system)
            if workbook != BOOK:
                published.announce_choice(self.folder / INDEX, {"format": FORMAT, self._system(system): workbook})
        if workbook == BOOK:
            return book
        # Other workbooks are opened only if the name is not exact, since an export tells of each file that is read.
        is_exact = workbook in [file.name for file in _spreadsheets(self.folder)] and self._holds(workbook, system)
        names = [workbook] if is_exact else self.workbooks(system)
        name = Names(names).find(workbook, f"workbook of {book.name} rules", self.folder.name)
        return _rules_in(self.folder / name, disk.read(self.folder / name), book)

    def _kit_file(self, system: str) -> Path:
        folder, stem = self.folder / "kits", file_name(system)
        files = [file for file in _spreadsheets(folder) if Names([stem]).get(file.stem)]
        if files[1:]:
            raise ArmorError(f"The folder kits has both {files[0].name} and {files[1].name}. Keep one of them there.")
        return files[0] if files else folder / f"{stem}.csv"

    def entries(self, rules: Ruleset) -> list[Entry]:
        """The named kits of a system under some rules, each with its `kit` or else `why` it cannot be worn."""
        file = self._kit_file(rules.name)
        data = disk.read_if_there(file)
        return _entries(file.name, data, rules, rules.label) if data else []

    def kits(self, system: str | None = None) -> dict[str, Kit]:
        """The named kits of one system or of all, under the campaign's rules. A shared name gets its system added."""
        systems = [self._system(system)] if system else [each for each in self.books if self._kit_file(each).exists()]
        found = [(each, entry) for each in systems for entry in self.entries(self.rules(each))]
        names, kits = [entry.name for _, entry in found], {}
        for each, (name, kit, why) in found:
            if kit is None:
                raise ArmorError(why)
            kits[f"{name} ({each})" if names.count(name) > 1 else name] = kit
        return kits

    def save_kit(self, name: str, kit: Kit, replace: bool | Kit = False) -> None:
        """Keep a kit under a name. Another of that name is replaced only if `replace` is True, or is that very kit."""
        self._put(as_kit(kit).rules, name, kit, replace)

    def delete_kit(self, name: str, system: str) -> None:
        """Take a named kit out of the folder."""
        rules = self.rules(system)
        self._put(rules, Names(entry.name for entry in self.entries(rules)).find(name, "kit", rules.name), None, True)

    def swap_kit(self, name: str, old: Kit | None, new: Kit | None) -> None:
        """Put `new` in place of `old`, unless something else has changed it since. None stands for no such row."""
        rules = as_kit(new or old).rules
        self._put(rules, name, new, old or False)

    def _put(self, rules: Ruleset, typed: str, kit: Kit | None, replace: bool | Kit) -> None:
        name = " ".join(str(typed).split())
        if not 0 < len(name) <= MOST_NAME:
            raise ArmorError(f"Give the kit a name, of up to {MOST_NAME} letters.")
        with self.locked():
            file = self._kit_file(rules.name)
            was = disk.read_if_there(file)
            place = RosterSheet.open(file.name, was, rules) if was else RosterSheet.blank(file.name, rules)
            there = next((entry for entry in self.entries(rules) if entry.name.lower() == name.lower()), None)
            expected = [str(each) for each in (kit, replace) if isinstance(each, Kit)]
            if there and replace is not True and not (there.kit and str(there.kit) in expected):
                now = "has been changed elsewhere" if replace else "is already the name of another kit"
                raise ArmorError(f"{quote(there.name)} {now}, so it was left alone. Save under another name.")
            file.parent.mkdir(exist_ok=True)
            self._note()
            saving.store(file, was, kit_lists.with_kit(place, there.name if there else name, kit))

    def party_files(self, system: str) -> dict[str, Path]:
        """The roster files of a system's parties, by name."""
        files = _spreadsheets(self.party_path(system, "any").parent)
        stems = [file.stem for file in files]
        return {file.name if stems.count(file.stem) > 1 else file.stem: file for file in files}

    def party_path(self, system: str, name: str) -> Path:
        """Where a new party of that name goes."""
        if not 0 < len(file_name(name)) <= MOST_NAME:
            raise ArmorError(f"Give the party a name, of up to {MOST_NAME} letters.")
        return self.folder / "parties" / file_name(self._system(system)) / f"{file_name(name)}.csv"

    def parties(self, system: str) -> dict[str, pd.DataFrame]:
        """The rosters of a system's parties by name, under the campaign's rules."""
        rules = self.rules(system)
        return {name: roster_files.read_roster(file, rules) for name, file in self.party_files(system).items()}


def campaign(folder: str | os.PathLike[str] = ".", *systems: Ruleset) -> Campaign:
    """The kits, house rules and parties that the app and the panels keep in a folder.

    Parameters
    ----------
    folder
        The campaign folder. Unless given, it is the notebook's own.
    *systems
        Any systems of your own, from `al.define`.
    """
    path = disk.as_path(folder)
    if path.exists() and not path.is_dir():
        raise ArmorError(f"A campaign is a folder, and {path.name} is a file.")
    return Campaign(path, tuple(map(as_rules, systems)))
