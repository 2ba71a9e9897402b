"""Work in progress: kits that have no name yet, and where each page was left."""

from contextlib import suppress
from typing import Any, NamedTuple

from armorlab.files import page_store
from armorlab.files.campaign import Campaign

FILE = "unsaved.json"
MOST_KITS = 100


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


def read(campaign: Campaign) -> Unsaved:
    """All the work in progress. A damaged file holds none."""
    with suppress(*page_store.DAMAGED):
        stored = page_store.read(campaign, FILE)
        positions = {page: Position(*each) for page, each in stored["pages"].items()}
        return Unsaved([Draft(*each) for each in stored["kits"]], positions)
    return Unsaved([], {})


def keep(
    campaign: Campaign, page: str, position: Position, newest: list[Draft | None], outdated: Draft | None
) -> list[Draft]:
    """Note a page's position, and its drafts in place of an `outdated` one, and give every page's drafts."""
    with campaign.locked():
        others = (each for each in read(campaign).drafts if each != outdated)
        drafts = list(dict.fromkeys([*filter(None, newest), *others]))
        page_store.write(campaign, FILE, page, position, kits=drafts[:MOST_KITS])
    return drafts[:MOST_KITS]
