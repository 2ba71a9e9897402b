"""Things to read and print: armor cards, and tables with nothing cut short."""

import os
from dataclasses import dataclass
from typing import Any

import pandas as pd

from armorlab import display, saving, sheets
from armorlab.errors import ArmorError
from armorlab.fields import is_blank
from armorlab.kit import Kit, labelled
from armorlab.names import Names, quote
from armorlab.rosters import open_roster, option_columns
from armorlab.ruleset import Ruleset

MOST_CARDS = 2000
MOST_ROWS = 500
_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Armor cards</title>
<style>
body{{font-family:sans-serif;margin:0 auto;max-width:900px;zoom:0.85;print-color-adjust:exact}}</style>{}</html>"""


@dataclass(frozen=True, repr=False)
class Cards:
    """A card for each wearer. Shows in a notebook; `save` writes a page to print from any browser."""

    kits: tuple[tuple[str, Kit], ...]
    details: tuple[tuple[tuple[str, Any], ...], ...]

    def __repr__(self) -> str:
        return f"<armor cards for {', '.join(name for name, _ in self.kits)}>"

    def _repr_html_(self) -> str:
        pairs = zip(self.kits, self.details, strict=True)
        drawn = "".join(display.card(kit, name, details, narrow=True) for (name, kit), details in pairs)
        return f'<div style="display:grid;grid-template-columns:1fr 1fr;gap:8px">{drawn}</div>'

    @property
    def page(self) -> str:
        """The cards as one HTML page that needs no network."""
        return _PAGE.format(self._repr_html_())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to an .html file."""
        file = sheets.as_path(path)
        if file.suffix.lower() not in (".html", ".htm"):
            raise ArmorError(f"Cards are saved as a web page. End the name with .html, not {file.name!r}.")
        saving.replace_file(file, self.page.encode())


def cards(roster: Any, rules: Ruleset | None = None) -> Cards:
    """Printable cards for a roster (a DataFrame or a path) under `rules`, or for a mapping from name to kit.

    A roster's own columns show on the cards.
    """
    own: list[dict[Any, Any]] = []
    if isinstance(roster, pd.DataFrame | str | os.PathLike):
        if rules is None:
            raise ArmorError("Cards for a roster need its rules, like al.cards(roster, al.load('piecemeal')).")
        frame, roster = open_roster(roster, rules)
        own = frame.drop(columns=["name", "pieces", *option_columns(frame, rules)]).to_dict("records")
    kits = tuple(zip(*labelled(roster, MOST_CARDS), strict=True))
    details = (tuple(pair for pair in row.items() if not is_blank(pair[1])) for row in own or [{}] * len(kits))
    return Cards(kits, tuple(details))


@dataclass(frozen=True, repr=False, eq=False)
class Shown:
    """A table that a notebook shows with its text whole."""

    frame: pd.DataFrame

    def __repr__(self) -> str:
        return self.frame.to_string(index=False, max_rows=MOST_ROWS)

    def _repr_html_(self) -> str:
        return display.block(display.frame(self.frame, MOST_ROWS))


def show(frame: pd.DataFrame, *columns: str) -> Shown:
    """Show a DataFrame, or some of its columns, without cutting long text short as pandas does."""
    if not isinstance(frame, pd.DataFrame):
        raise ArmorError(f"show takes a DataFrame, not {quote(frame)}.")
    frame = frame.reset_index() if frame.index.name and frame.index.name not in frame else frame
    return Shown(frame[[Names(frame.columns).find(name, "column") for name in columns]] if columns else frame)
