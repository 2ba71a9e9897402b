"""A roster on one sheet of a document, and the same document with other members."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from armorlab.core import kit_rows, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import is_blank
from armorlab.core.headings import OWN, Columns, Header
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.core.sheets import Sheet
from armorlab.files import differences, documents, frames, rosters, saving
from armorlab.files.edits import Document, Edit
from armorlab.files.rosters import Roster

SHEET = "roster"


@dataclass(frozen=True)
class RosterSheet:
    """Where a roster is, and how it is read. Without `rules`, it can be saved but not checked.

    If it is `lenient`, a row whose kit the rules refuse stays as it is while the others are changed.
    """

    document: Document
    title: str
    rules: Ruleset | None
    columns: Columns | None = None
    lenient: bool = False

    @classmethod
    def open(
        cls,
        name: str,
        data: bytes,
        rules: Ruleset,
        columns: Columns | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        lenient: bool = False,
    ) -> RosterSheet:
        """Find the roster in a file."""
        header = rosters.header(rules, columns)
        document = documents.parse(name, data, header, encoding)
        return cls(document, documents.title_for(document, header, SHEET, sheet), rules, columns, lenient)

    @classmethod
    def blank(
        cls, name: str, rules: Ruleset | None, encoding: str | None = None, sheet: str | None = None
    ) -> RosterSheet:
        """A new file, with no roster in it yet."""
        title = documents.new_title(sheet or SHEET) if documents.is_workbook(name) else ""
        return cls(documents.blank(name, rosters.header(rules), title, encoding), title, rules)

    @cached_property
    def header(self) -> Header:
        """The headings wanted."""
        return rosters.header(self.rules, self.columns)

    @cached_property
    def sheet(self) -> Sheet:
        """The table, as cells."""
        found = documents.table(self.document, self.title, self.header)
        return (
            replace(found, at=kit_rows.without_older_columns(self.rules, found.at, found.column))
            if self.rules
            else found
        )

    @cached_property
    def roster(self) -> Roster:
        """The table, read and checked."""
        if self.rules is None:
            raise ArmorError("A roster is read with its rules.")
        return Roster(self.sheet, self.rules, self.header, self.lenient)

    @cached_property
    def readable(self) -> Roster | None:
        """The roster, unless the sheet is empty or has a fault."""
        with suppress(ArmorError):
            return self.roster if self.document.grids.get(self.title) and not self.roster.refused else None
        return None

    def check(self) -> Roster | Sheet:
        """Read the table as fully as it can be read, and so refuse whatever is wrong with it."""
        return self.roster if self.rules else self.sheet

    def _after(self, edit: Edit) -> RosterSheet:
        if not edit:
            return self
        after = replace(self, document=saving.edited(self.document, {self.title: edit}))
        after.document.check_size()
        try:
            if self.document.grids.get(self.title):
                after.check()
        except ArmorError as error:
            raise ArmorError(f"{self.document.name} was not saved, since it would not read back. {error}") from None
        return after

    def with_heading(self, column: int, heading: str) -> RosterSheet:
        """The document with one heading changed."""
        return self._after(Edit({(self.sheet.top, column): heading}))

    def with_kits(
        self, kits: Mapping[int, Kit], joining: Iterable[tuple[str, Kit]] = (), leaving: Container[int] = ()
    ) -> RosterSheet:
        """The document after some rows change their kits, some wearers join and some rows leave."""
        self.check()
        refused = self.roster.refused if self.lenient else {}
        changed = {row: kit for row, kit in kits.items() if row in refused or kit != self.roster.kit(row)}
        after = self._after(self.edit_of_kits(changed, joining, leaving))
        untouched = [row for row in refused if row not in changed and row not in leaving]
        if self.lenient and len(after.roster.refused) > len(untouched):
            after.roster.check()
        return after

    def edit_of_kits(
        self, changed: Mapping[int, Kit], joining: Iterable[tuple[str, Kit]] = (), leaving: Container[int] = ()
    ) -> Edit:
        """The edit that `with_kits` makes. It reads no row but those that change."""
        sheet = self.sheet
        options = [name for name in sheet.at if self.rules and name in self.rules.options]
        headings = ["name", "pieces", *options]
        places = [sheet.at[name] for name in headings]
        old = frames.cells_at(sheet, places)
        staying = [row for row in range(len(old)) if row not in leaving]
        new = [
            [old[row][0], *_cells_for(changed[row], options, old[row][1:])] if row in changed else old[row]
            for row in staying
        ]
        homes: list[int | None] = [*staying]
        for name, kit in joining:
            homes.append(None)
            new.append([name, *_cells_for(kit, options, [None] * len(headings[1:]))])
        return differences.Update(sheet, headings, places, old, new, homes, sheet.headed).edit()

    def with_members(self, members: Mapping[str, Kit], names: Mapping[str, str] | None = None) -> RosterSheet:
        """The document with these wearers, by label, and no others. `names` has the name behind a numbered label."""
        rows = {label: row for row, label in enumerate(self.roster.labels)}
        return self.with_kits(
            {rows[label]: kit for label, kit in members.items() if label in rows},
            joining=[((names or {}).get(label, label), kit) for label, kit in members.items() if label not in rows],
            leaving={row for label, row in rows.items() if label not in members},
        )

    def with_frame(self, frame: pd.DataFrame, whole: bool = False) -> RosterSheet:
        """The document with a frame's rows. Columns that the frame lacks stay.

        That goes for option columns too, unless the frame says the `whole` of each kit.
        """
        if not self.document.grids.get(self.title):
            return self._after(frames.whole(frame))
        sheet, hints = self.sheet, frame.index.tolist()
        new = Roster.of_frame(frame, self.rules) if self.rules else None
        headings, places = self._places(frames.titles(frame))
        complete = set(sheet.headed) <= set(places)
        lacking = [name for name in sheet.at if new and name in new.options and name not in headings]
        headings, places = headings + lacking, places + [sheet.at[name] for name in lacking]
        rows = [[*row, *[None] * len(lacking)] for row in frames.rows(frame)]
        old = frames.cells_at(sheet, places)
        for roster, table in ((new, rows), (self.readable, old)):
            if roster:
                _as_read(roster, table, headings)
        homes = differences.homes(old, rows, headings.index("name"), hints, renames=complete)
        if new:
            self._settle_options(new, old, rows, headings, homes, kept=[] if whole else lacking)
        update = differences.Update(sheet, headings, places, old, rows, homes, sheet.headed)
        return self._after(update.ordered_edit(self.document, self.title))

    def _places(self, titles: list[str]) -> tuple[list[str], list[int | None]]:
        """A frame's headings, with our names for ours, and the sheet's column for each."""
        ours = {i: name for name, i in rosters.header(self.rules).positions(titles, "The roster").items()}
        at = dict(self.sheet.at)
        older = self.header.positions(self.sheet.headings, "").keys() - at.keys()
        ours = {i: name for i, name in ours.items() if name not in older}
        free = replace(
            self.sheet, headings=["\0" if i in at.values() else h for i, h in enumerate(self.sheet.headings)]
        )
        exact = frames.places(free, titles)
        unmarked = frames.places(free, [title.removesuffix(OWN) for title in titles])
        headings, places = [], []
        for i, title in enumerate(titles):
            name = ours.get(i) or (title if title in at else None)
            headings.append(name or title)
            own_place = unmarked[i] if exact[i] is None else exact[i]
            places.append(at.get(name) if name else own_place)
        return headings, places

    def _settle_options(
        self,
        new: Roster,
        old: list[list[Any]],
        rows: list[list[Any]],
        headings: list[str],
        homes: list[int | None],
        kept: list[str],
    ) -> None:
        """An empty option cell means whatever the new kit text gives, so it stays empty if that is right.

        A column that is `kept` changes only where the new text speaks of its option.
        """
        for name in (name for name in self.sheet.at if name in new.options):
            field, column, cells = new.rules.options[name], headings.index(name), self.sheet.column(self.sheet.at[name])
            in_text = new.written[name].tolist()
            spoken = kit_rows.differ(new.written[name], field.array([field.default]))
            for row, home in ((row, home) for row, home in enumerate(homes) if home is not None):
                if kit_rows.says_nothing(cells[home]):
                    old[home][column] = in_text[row]
                elif name in kept and not spoken[row]:
                    rows[row][column] = old[home][column]


def _cells_for(kit: Kit, option_columns: Sequence[str], old: Sequence[Any]) -> list[Any]:
    """A kit as its text and its option cells. Each of the `old` cells stays as it was typed if it is still true."""
    text, *cells = old
    try:
        worn, pairs = kit_text.read(kit.rules, "" if is_blank(text) else str(text))
    except ArmorError:
        text, worn, pairs = None, (), ()
    in_text = dict(pairs)
    agrees = all(kit.options[name] == value for name, value in pairs) and sorted(worn) == sorted(kit.worn)
    if text is None or not agrees or not kit.given.keys() <= {*option_columns, *in_text}:
        in_text = {name: value for name, value in kit.given.items() if name not in option_columns}
        text = kit_text.write(kit.worn, in_text)
    found = [text]
    for name, cell in zip(option_columns, cells, strict=True):
        field = kit.rules.options[name]
        found.append(kit.options[name])
        with suppress(ArmorError):
            reads_as = in_text.get(name, field.default) if kit_rows.says_nothing(cell) else field.read(cell)
            if reads_as == kit.options[name]:
                found[-1] = cell
    return found


def _as_read(roster: Roster, table: list[list[Any]], headings: list[str]) -> None:
    """Put the roster's own reading in place of each cell of ours, so that two spellings of one thing are equal."""
    read: dict[str, Any] = {"pieces": roster.spelt} | {
        name: field.values(roster.options[name]) for name, field in roster.rules.options.items()
    }
    for column, heading in enumerate(headings):
        for row, value in zip(table, read[heading], strict=True) if heading in read else ():
            row[column] = value
