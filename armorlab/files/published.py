"""Workbooks of rules as an export publishes them: made anew from what was read, so that nothing else goes with it."""

import io
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from armorlab.core import tables
from armorlab.core.ruleset import Ruleset
from armorlab.core.sheets import Sheet
from armorlab.files import documents, saving, workbooks
from armorlab.files.edits import Document, Edit

LOADED, CHOSEN = "armorlab.rules", "armorlab.choice"
Changes = Mapping[str, Sheet]
_DATES = re.compile(rb"<dcterms:(created|modified)\b.*?</dcterms:\1>")


def announce(path: Path, rules: Ruleset, changes: Changes | None = None) -> None:
    """Say that a workbook held these rules, or `changes` to them. Only an export listens for this audit event."""
    sys.audit(LOADED, path, rules, changes)


def announce_choice(index: Path, rows: Mapping[str, object]) -> None:
    """Say which rows of a campaign's index chose its rules. Without them, a reader would get the book."""
    sys.audit(CHOSEN, index, rows)


def holds_a_copied_table(rules: Ruleset, changes: Changes | None) -> bool:
    """Whether the workbook has rows that may be a publisher's."""
    copied = [table.name for table in rules.system.tables if table.copied]
    if changes:
        return any(changes[name].rows for name in copied if name in changes)
    return any(map(rules.rows, copied))


def _cells_read(sheet: Sheet) -> Edit:
    columns = sorted(set(sheet.at.values()))
    rows = [sheet.headings, *(cells for _, cells in sheet.rows)]
    return Edit(added=[[row[i] for i in columns] for row in rows])


def _undated(workbook: Document) -> bytes:
    """So that two exports of one notebook are the same file."""
    data = io.BytesIO()
    with ZipFile(io.BytesIO(workbook.data)) as old, ZipFile(data, "w") as new:
        for name in old.namelist():
            new.writestr(ZipInfo(name), _DATES.sub(b"", old.read(name)), ZIP_DEFLATED)
    return data.getvalue()


def rules_alone(name: str, rules: Ruleset, changes: Changes | None) -> bytes:
    """A workbook that reads as the author's does, without their own sheets, columns, titles, notes or comments."""
    if not changes:
        return _undated(workbooks.written(rules, name, None))
    blank = documents.blank(name, tables.header(tables.SETTINGS), next(iter(changes)))
    return _undated(saving.edited(blank, {title: _cells_read(sheet) for title, sheet in changes.items()}))
