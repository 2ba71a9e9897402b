"""Workbooks of rules as an export publishes them."""

import io
import sys
from pathlib import Path

from armorlab.core.fields import is_blank
from armorlab.core.names import Names
from armorlab.core.ruleset import Ruleset
from armorlab.core.tables import SETTINGS
from armorlab.files.edits import Document

LOADED = "armorlab.rules"


def announce(path: Path, workbook: Document, rules: Ruleset) -> None:
    """Say that rules were read from a workbook. It is an audit event, which only an export listens for."""
    sys.audit(LOADED, path, workbook, rules)


def holds_a_copied_table(workbook: Document, rules: Ruleset) -> bool:
    """Whether a workbook has rows that may be a publisher's."""
    copied = Names(table.name for table in rules.system.tables if table.copied)
    grids = (grid for title, grid in workbook.grids.items() if copied.get(title))
    return any(sum(not all(map(is_blank, row)) for row in grid) > 1 for grid in grids)


def rules_alone(workbook: Document, rules: Ruleset) -> bytes:
    """The workbook as it is or, if it has other sheets, such as a party or a plot, the values of its rules' sheets."""
    import openpyxl

    ours = Names([SETTINGS.name, *rules.tables])
    if all(ours.get(title) for title in workbook.grids):
        return workbook.data
    copy, data = openpyxl.Workbook(), io.BytesIO()
    copy.remove(copy.worksheets[0])
    for title in filter(ours.get, workbook.grids):
        sheet = copy.create_sheet(title)
        for row, values in enumerate(workbook.grids[title], 1):
            for column, value in enumerate(values, 1):
                cell = sheet.cell(row, column, value)
                if isinstance(value, str):
                    cell.data_type = "s"  # never a formula
        for (top, left), bottom in workbook.merges(title).items():
            sheet.merge_cells(start_row=top, end_row=bottom, start_column=left + 1, end_column=left + 1)
    copy.save(data)
    return data.getvalue()
