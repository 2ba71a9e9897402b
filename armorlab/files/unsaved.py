"""Work in progress: kits that have no name yet, and where each page was left."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from armorlab.files import disk, history
from armorlab.files.campaign import FORMAT, Campaign

MOST_KITS = 100
MOST_PAGES = 100


class Draft(NamedTuple):
    """A kit that was left without being saved."""

    system: str
    text: str


class Position(NamedTuple):
    """What a page showed, and the text `saved` under its name. `settings` are those that were changed on the page."""

    system: str
    text: str
    name: str
    saved: str
    own: bool
    settings: dict[str, Any]


class Unsaved(NamedTuple):
    """The drafts, newest first, and each page's position."""

    drafts: list[Draft]
    positions: dict[str, Position]


def _file(campaign: Campaign) -> Path:
    return campaign.folder / history.FOLDER / "unsaved.json"


def read(campaign: Campaign) -> Unsaved:
    """All the work in progress. A damaged file holds none."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        stored = json.loads(_file(campaign).read_bytes())
        positions = {page: Position(*each) for page, each in stored["pages"].items()}
        return Unsaved([Draft(*each) for each in stored["kits"]], positions)
    return Unsaved([], {})


def keep(
    campaign: Campaign, page: str, position: Position, newest: list[Draft | None], outdated: Draft | None
) -> list[Draft]:
    """Note a page's position, and its drafts in place of an `outdated` one, and give every page's drafts."""
    with campaign.locked():
        drafts, positions = read(campaign)
        drafts = list(dict.fromkeys([*filter(None, newest), *(each for each in drafts if each != outdated)]))
        pages = [(page, position), *(each for each in positions.items() if each[0] != page)]
        stored = {"format": FORMAT, "kits": drafts[:MOST_KITS], "pages": dict(pages[:MOST_PAGES])}
        disk.replace_file(_file(campaign), json.dumps(stored).encode())
    return drafts[:MOST_KITS]
