"""Writing files whole or not at all, with users' text kept as text."""

import csv
import io
import os
import shutil
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, time, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from armorlab.errors import ArmorError
from armorlab.fields import is_blank
from armorlab.names import quote
from armorlab.sheets import FORMULA, as_path, workbook

MOST_CELL = 32_767
Lines = Iterable[Sequence[Any]]


def replace_file(path: Path, data: bytes) -> None:
    """Put `data` at `path` in one step, so that a failure leaves any old file as it was."""
    target = path.resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise ArmorError(
            f"Cannot save {path}: {error.strerror}. Check the folder, and close the file in other programs."
        ) from None
    finally:
        if draft.exists():
            draft.unlink()


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if is_blank(value):
        return None
    return value if isinstance(value, int | float | date | time | timedelta) else str(value)


def lines(frame: pd.DataFrame) -> Lines:
    """A frame's headings and rows; a named index is the first column."""
    frame = frame.reset_index() if any(n is not None and n not in frame for n in frame.index.names) else frame
    return [[str(column) for column in frame.columns], *frame.astype(object).itertuples(index=False, name=None)]


def csv_bytes(rows: Lines) -> bytes:
    """CSV that spreadsheets open as UTF-8. An apostrophe goes before text that they would run as a formula."""
    text = io.StringIO()
    cells = (map(_plain, row) for row in rows)
    csv.writer(text).writerows([f"'{c}" if isinstance(c, str) and FORMULA.match(c) else c for c in r] for r in cells)
    return text.getvalue().encode("utf-8-sig")


def xlsx_bytes(sheets: Mapping[str, Lines], over: Path | None = None) -> bytes:
    """A workbook of these sheets, along with the other sheets of the workbook `over`."""
    import openpyxl
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    if over:
        workbook(over)  # refuses what is too large or is no workbook
    book = openpyxl.load_workbook(over) if over else openpyxl.Workbook()
    old = {title.strip().lower(): book[title] for title in book.sheetnames}
    for title, rows in sheets.items():
        replaced = old.pop(title.strip().lower(), None)
        place = None if replaced is None else book.index(replaced)
        if replaced is not None:
            book.remove(replaced)
        sheet = book.create_sheet(title, place)
        widths: dict[int, int] = {}
        for r, row in enumerate(rows, 1):
            for c, value in enumerate(map(_plain, row), 1):
                if value is not None:
                    _put(sheet.cell(r, c), value)
                    widths[c] = max(widths.get(c, 0), len(str(value)))
        for c, width in widths.items():
            sheet.cell(1, c).font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(c)].width = min(width + 3, 70)
        sheet.freeze_panes = "B2"
    for unused in () if over else old.values():
        book.remove(unused)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def _put(cell: Any, value: Any) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if isinstance(value, float) and np.isinf(value) or getattr(value, "tzinfo", None):  # noqa: RUF021
        value = str(value)
    if isinstance(value, str) and (len(value) > MOST_CELL or ILLEGAL_CHARACTERS_RE.search(value)):
        raise ArmorError(
            f"A workbook cannot hold {quote(value)}: it has a control character or over {MOST_CELL:,} characters."
        )
    cell.value = value
    if isinstance(value, str):
        cell.data_type, cell.quotePrefix = "s", bool(FORMULA.match(value))


def table_bytes(frame: pd.DataFrame, path: Path, title: Callable[[Path], str], keep: bool = True) -> bytes:
    """A frame in the format that `path` names. With `keep`, a workbook already there keeps its other sheets."""
    if path.suffix.lower() == ".csv":
        return csv_bytes(lines(frame))
    if path.suffix.lower() != ".xlsx":
        raise ArmorError(f"Cannot tell the format of {path.name}. End the name with .csv or .xlsx.")
    return xlsx_bytes({title(path): lines(frame)}, path if keep and path.exists() else None)


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Save any DataFrame as .csv or .xlsx, in such a way that no text in it can run as a formula.

    In a workbook it is the sheet `table`, and other sheets stay.
    """
    if not isinstance(frame, pd.DataFrame):
        raise ArmorError(f"write_table takes a DataFrame, not {quote(frame)}.")
    file = as_path(path)
    replace_file(file, table_bytes(frame, file, lambda _: "table"))
