"""The kits that each duel was left comparing."""

from contextlib import suppress
from typing import NamedTuple

from armorlab.files import page_store
from armorlab.files.campaign import Campaign

FILE = "line-ups.json"
CURRENT, BARE, SAVED, EXAMPLE, TEXT = KINDS = "current", "bare", "saved", "example", "text"


class Place(NamedTuple):
    """One kit of a line-up: the current kit, its wearer bare, a saved kit or an example by `name`, or kit `text`."""

    kind: str
    system: str = ""
    name: str = ""
    text: str = ""


Places = tuple[Place, ...]


def read(campaign: Campaign) -> dict[str, Places]:
    """The line-up of each page on which one was chosen. A damaged file holds none."""
    with suppress(*page_store.DAMAGED):
        pages = page_store.read(campaign, FILE)["pages"]
        found = {page: tuple(Place(*map(str, each)) for each in places) for page, places in pages.items()}
        return {page: places for page, places in found.items() if all(each.kind in KINDS for each in places)}
    return {}


def keep(campaign: Campaign, page: str, places: Places | None) -> None:
    """Note a page's line-up, or with None that it has its usual one."""
    with campaign.locked():
        page_store.write(campaign, FILE, page, places)
