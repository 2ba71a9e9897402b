"""Things to read and print: armor cards, and tables with nothing cut short."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from armorlab.core.errors import ArmorError
from armorlab.core.headings import Columns
from armorlab.core.kit import Kit, labelled
from armorlab.core.names import Names, quote
from armorlab.core.ruleset import Ruleset
from armorlab.files import disk, frames
from armorlab.files.roster_files import open_roster
from armorlab.files.rosters import Roster
from armorlab.render import html, markdown
from armorlab.render.templating import render

MOST_CARDS = 2000
MOST_ROWS = 500


@dataclass(frozen=True, repr=False)
class Cards:
    """A card for each wearer. Shows in a notebook; `save` writes a page to print from any browser."""

    kits: tuple[tuple[str, Kit], ...]
    details: tuple[tuple[tuple[str, Any], ...], ...]

    def __repr__(self) -> str:
        return f"<armor cards for {', '.join(name for name, _ in self.kits)}>"

    def _html(self, whole_page: bool) -> str:
        pairs = zip(self.kits, self.details, strict=True)
        drawn = [html.card(kit, name, details, narrow=True) for (name, kit), details in pairs]
        return render("cards.html", cards=drawn, whole_page=whole_page)

    def _repr_html_(self) -> str:
        return self._html(whole_page=False)

    @property
    def page(self) -> str:
        """The cards as one HTML page that needs no network."""
        return self._html(whole_page=True)

    def to_markdown(self) -> str:
        """The cards as Markdown for a forum post, without their pictures."""
        return markdown.of_html(self._repr_html_())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to an .html file."""
        file = disk.as_path(path)
        if file.suffix.lower() not in (".html", ".htm"):
            raise ArmorError(f"Cards are saved as a web page. End the name with .html, not {file.name!r}.")
        disk.replace_file(file, self.page.encode())


def of_roster(roster: Roster) -> Cards:
    """Cards that show a roster's own columns too."""
    kits = tuple(zip(*labelled(roster.kits(), MOST_CARDS), strict=True))
    return Cards(kits, tuple(tuple(own.items()) for own in roster.details()))


def cards(
    roster: pd.DataFrame | str | os.PathLike[str] | Kit | Mapping[str, Kit] | Iterable[Kit],
    rules: Ruleset | None = None,
    columns: Columns | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Cards:
    """Printable cards, a card for each wearer.

    Parameters
    ----------
    roster
        A roster, as a DataFrame or a path, whose own columns show on the cards; or a mapping from name to kit.
    rules, columns, encoding, sheet
        For a roster, as for `al.read_roster`.
    """
    if not isinstance(roster, pd.DataFrame | str | os.PathLike):
        kits = tuple(zip(*labelled(roster, MOST_CARDS), strict=True))
        return Cards(kits, details=tuple(() for _ in kits))
    if rules is None:
        raise ArmorError("Cards for a roster need its rules, like al.cards(roster, al.load('piecemeal')).")
    return of_roster(open_roster(roster, rules, columns, encoding, sheet))


@dataclass(frozen=True, repr=False, eq=False)
class Shown:
    """A table that a notebook shows with its text whole."""

    frame: pd.DataFrame

    def __repr__(self) -> str:
        return self.frame.to_string(index=False, max_rows=MOST_ROWS)

    def _repr_html_(self) -> str:
        return html.block(html.frame(self.frame, MOST_ROWS))

    def to_markdown(self) -> str:
        """Every row as Markdown for a forum post."""
        return markdown.of_html(html.frame(self.frame, len(self.frame)))


def show(frame: pd.DataFrame, *columns: str) -> Shown:
    """Show a DataFrame, or some of its columns, without cutting long text short as pandas does.

    Parameters
    ----------
    frame
        The table. Its first 500 rows show.
    *columns
        The columns to show, in order; all unless given.
    """
    if not isinstance(frame, pd.DataFrame):
        raise ArmorError(f"show takes a DataFrame, not {quote(frame)}.")
    frame = frames.flat(frame)
    return Shown(frame[[Names(frame.columns).find(name, "column") for name in columns]] if columns else frame)
