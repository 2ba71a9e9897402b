"""Reading a roster: a party or a garrison, a row each."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from armorlab.core import batches, kit_rows, kit_text, sheets
from armorlab.core.errors import ArmorError, refuse_all
from armorlab.core.fields import Field, is_blank, show
from armorlab.core.headings import OWN, Columns, Header, is_own
from armorlab.core.kit import Kit
from armorlab.core.names import listed, numbered, quote
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.sheets import Sheet
from armorlab.files import own_columns

NAME = Field("name", "text")
_FOOTER = re.compile(r"\W*((grand |sub)?totals?|sum|average)?\W*", re.IGNORECASE)


def header(rules: Ruleset | None, columns: Columns | None = None) -> Header:
    """The headings of a roster."""
    return kit_rows.header(rules, columns, NAME)


@per_ruleset
def _wearing(rules: Ruleset) -> Any:
    """Wearers share kits, and a change to one member of a party leaves the others' as they were."""
    return lru_cache(maxsize=1024)(lambda text, options: rules.wear(text, **dict(options)))


class Roster:
    """A sheet read as a roster. Every bad cell is reported at once.

    `options` has each option's value for each row, and `written` the values that the kit text alone would give.
    A `lenient` roster opens though the rules refuse some kits, and `refused` says why for each such row.
    """

    def __init__(self, sheet: Sheet, rules: Ruleset, heads: Header, lenient: bool = False) -> None:
        sheet = replace(sheet, at=kit_rows.without_older_columns(rules, sheet.at, sheet.column))
        self.sheet, self.rules, self._heads = sheet, rules, heads
        messages = list(self._faults_of_layout())
        if "pieces" not in sheet.at:
            refuse_all(messages)
        self.names, self.texts = (_texts(sheet.column(sheet.at[name])) for name in ("name", "pieces"))
        bad_names = list(self._bad_names())
        problems: batches.Problems = [*bad_names]
        written = batches.of_text(rules, self.texts, {}, problems)
        columns = {name: np.fromiter(sheet.column(sheet.at[name]), object) for name in self.option_columns}
        self.options = kit_rows.with_options(rules, written, columns, problems, column_wins=False).options
        self.written = written.options
        self.refused: dict[int, str] = {}
        for row, name, message in sorted(problems, key=lambda problem: (problem[0], sheet.at[problem[1]])):
            messages.append(f"{sheet.where(sheet.rows[row][0], sheet.at[name])}: {message}")
            self.refused[int(row)] = f"{self.refused.get(row, '')} {message}".strip()
        self._messages = messages
        # Rules can take away a piece or a choice. Any other bad cell may be the user's own, and not ours to mend.
        of_kits = [
            name for _, name, _ in problems if name == "pieces" or (name in columns and rules.options[name].choices)
        ]
        if bad_names or not lenient or len(of_kits) < len(messages):
            self.check()

    def check(self) -> None:
        """Refuse the roster if anything is wrong with it."""
        refuse_all(self._messages)

    def wearable(self) -> Roster:
        """The roster without the rows that are refused."""
        rows = [cells for row, cells in enumerate(self.sheet.rows) if row not in self.refused]
        if not rows:
            self.check()
        return Roster(replace(self.sheet, rows=rows), self.rules, self._heads) if self.refused else self

    @classmethod
    def of_frame(
        cls, frame: pd.DataFrame, rules: Ruleset, columns: Columns | None = None, lenient: bool = False
    ) -> Roster:
        """The roster in a DataFrame."""
        heads = header(rules, columns)
        return cls(sheets.from_frame(frame, heads, "The roster DataFrame"), rules, heads, lenient)

    @property
    def option_columns(self) -> list[str]:
        """The options that have a column."""
        return [name for name in self.sheet.at if name in self.rules.options]

    def _faults_of_layout(self) -> Iterable[str]:
        sheet = self.sheet
        if "pieces" not in sheet.at:
            yield (
                f"{sheet.place} has no column 'pieces', only {listed(map(quote, filter(None, sheet.headings)))}. "
                "Add one with each kit's text, or map yours with columns={'your heading': 'pieces'}."
            )
        if not sheet.rows:
            yield f"{sheet.place} has headings but no rows. Add a row for each wearer."
        for heading, count in Counter(filter(None, sheet.headings)).items():
            if count > 1:
                yield f"{sheet.place} has two columns headed {quote(heading)}. Rename one."
        for number, row in enumerate(sheet.above, 1):
            if sum(not is_blank(cell) for cell in row) > 1 and any(map(self._names_a_piece, row[1:])):
                yield f"{sheet.place}, row {number} looks like a wearer, but is above the header. Move it under it."
        yield from sheet.overflows()
        for slip in kit_rows.misspellings(self.rules, self._heads, sheet.headings, sheet.at, sheet.column):
            yield f"{sheet.place}, {slip}"

    def _names_a_piece(self, cell: object) -> bool:
        with suppress(ArmorError):
            return bool(kit_text.read(self.rules, cell).worn)
        return False

    def _bad_names(self) -> Iterable[tuple[int, str, str]]:
        for row, (name, text) in enumerate(zip(self.names, self.texts, strict=True)):
            if not name:
                yield row, "name", "name is missing. Give every wearer one."
            elif not text and _FOOTER.fullmatch(name):
                yield row, "name", f"{quote(name)} looks like no wearer. Delete the row, or give it a kit."
            elif len(text) > kit_text.MOST_CHARACTERS:
                yield row, "pieces", f"kit text is limited to {kit_text.MOST_CHARACTERS:,} characters."

    @cached_property
    def own(self) -> dict[str, int]:
        """The user's own columns: each one's heading in `frame`, and its place on the sheet.

        A column that could be taken for one of ours gets a heading that says otherwise, and so stays the user's own
        through whatever is done with the frame.
        """
        sheet, usual, found = self.sheet, header(self.rules), {}
        for i, heading in enumerate(sheet.headings):
            if i in sheet.at.values() or (not heading and all(map(is_blank, sheet.column(i)))):
                continue
            mistakable = usual.name(heading) or kit_rows.mistaken_for(self.rules, usual, heading, sheet.column(i), ())
            marked = (
                mistakable and self._heads.is_settled(heading) and not (self._heads.name(heading) or is_own(heading))
            )
            found[heading + OWN if marked else heading or f"column {i + 1}"] = i
        return found

    @cached_property
    def spelt(self) -> list[str]:
        """Each kit's text, with its names properly spelt."""
        return list(map(cache(kit_text.respeller(self.rules)), self.texts))

    def frame(self) -> pd.DataFrame:
        """The roster as a DataFrame, with its columns in the sheet's order."""
        self.check()
        ours: dict[str, Any] = {"name": self.names, "pieces": self.spelt, **self.options}
        columns = {i: (name, ours[name]) for name, i in self.sheet.at.items()}
        columns |= {i: (heading, own_columns.column(self.sheet.column(i))) for heading, i in self.own.items()}
        return pd.DataFrame(dict(columns[i] for i in sorted(columns)))

    def typed_frame(self) -> pd.DataFrame:
        """The roster as a DataFrame of its cells as they were typed, whether or not the rules allow them."""
        titles = {i: name for name, i in self.sheet.at.items()} | {i: heading for heading, i in self.own.items()}
        return pd.DataFrame({titles[i]: own_columns.column(self.sheet.column(i)) for i in sorted(titles)})

    @cached_property
    def labels(self) -> list[str]:
        """A different label for each row: a repeated name is numbered."""
        return numbered(self.names)

    def kit(self, row: int) -> Kit:
        """One wearer's kit."""
        if row in self.refused:
            raise ArmorError(f"{self.labels[row]}'s kit cannot be worn. {self.refused[row]}")
        given = {name: self.rules.options[name].read(self.options[name].item(row)) for name in self.option_columns}
        return _wearing(self.rules)(self.texts[row], tuple(given.items()))

    def as_typed(self, row: int) -> str:
        """One wearer's kit text and option cells as one line, whether or not the rules allow them."""
        cells = {name: self.sheet.rows[row][1][self.sheet.at[name]] for name in self.option_columns}
        options = (f"{name}={show(cell)}" for name, cell in cells.items() if not kit_rows.says_nothing(cell))
        return "; ".join([self.texts[row], *options])

    def kits(self) -> dict[str, Kit]:
        """Each wearer's kit, by label."""
        return {label: self.kit(row) for row, label in enumerate(self.labels)}

    def details(self) -> list[dict[str, Any]]:
        """For each wearer, the filled cells of the user's own columns, as they were typed."""
        return [
            {heading.removesuffix(OWN): cells[i] for heading, i in self.own.items() if not is_blank(cells[i])}
            for _, cells in self.sheet.rows
        ]


def _texts(cells: Iterable[Any]) -> list[str]:
    return ["" if is_blank(cell) else str(cell).strip() for cell in cells]
