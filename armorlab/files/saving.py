"""The one path by which a spreadsheet is saved: edit it, check that nothing was lost, and replace the file."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from armorlab.core import hooks, kit_rows, sheets, tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.headings import Header
from armorlab.core.names import Names
from armorlab.files import disk
from armorlab.files.edits import Document, Edit


def edited(document: Document, edits: Mapping[str, Edit]) -> Document:
    """The document after edits by sheet, or a refusal if armorlab could no longer read something in it."""
    needed = {title: edit for title, edit in edits.items() if edit}
    if not needed:
        return document
    after = document.edited(needed)
    for title, cells in after.stale.items():
        read = set(_columns_read(document, title))
        for row, column in sorted(cells):
            if column in read:
                raise ArmorError(
                    f"{document.name} was not saved: the formula in {document.place(title)}, row {row}, column "
                    f"{column + 1} depends on a cell that would change, and armorlab cannot work out its new result. "
                    "Make the change in your spreadsheet, or type a value in place of that formula."
                )
    return after


def _columns_read(document: Document, title: str) -> Iterator[int]:
    """The columns of a sheet that armorlab would read, in any system, as a roster or as a table of rules."""
    headers: list[Header] = [tables.header(tables.SETTINGS)]
    for rules in hooks.call("books"):
        headers.append(kit_rows.header(rules, None, Field("name", "text")))
        headers += [
            tables.header(table, rules.system) for table in rules.system.tables if Names([table.name]).get(title)
        ]
    grid = document.grids[title]
    for header in headers:
        (known, _), top = sheets.likeliest_header(grid, header)
        names = [header.name(cell) for cell in grid[top - 1]] if known > 1 else []
        if header.key != "name" or "pieces" in names:
            yield from (column for column, name in enumerate(names) if name)


def store(path: Path, was: bytes | None, document: Document) -> None:
    """Put a document on the disk, unless the file is no longer what it `was`."""
    if disk.read_if_there(path) != was:
        raise ArmorError(f"{path.name} was changed by something else meanwhile, so it was not overwritten. Try again.")
    if document.data != was:
        disk.replace_file(path, document.data)
