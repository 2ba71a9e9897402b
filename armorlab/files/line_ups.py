"""The kits that each duel was left comparing."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from armorlab.files import disk, history
from armorlab.files.campaign import FORMAT, Campaign
from armorlab.files.unsaved import MOST_PAGES

CURRENT, BARE, SAVED, EXAMPLE, TEXT = KINDS = "current", "bare", "saved", "example", "text"


class Place(NamedTuple):
    """One kit of a line-up: the current kit, its wearer bare, a saved kit or an example by `name`, or kit `text`."""

    kind: str
    system: str = ""
    name: str = ""
    text: str = ""


Places = tuple[Place, ...]


def _file(campaign: Campaign) -> Path:
    return campaign.folder / history.FOLDER / "line-ups.json"


def read(campaign: Campaign) -> dict[str, Places]:
    """The line-up of each page on which one was chosen. A damaged file holds none."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        pages = json.loads(_file(campaign).read_bytes())["pages"]
        found = {page: tuple(Place(*map(str, each)) for each in places) for page, places in pages.items()}
        return {page: places for page, places in found.items() if all(each.kind in KINDS for each in places)}
    return {}


def keep(campaign: Campaign, page: str, places: Places | None) -> None:
    """Note a page's line-up, or with None that it has its usual one."""
    with campaign.locked():
        others = [each for each in read(campaign).items() if each[0] != page]
        pages = others if places is None else [(page, places), *others]
        disk.replace_file(_file(campaign), json.dumps({"format": FORMAT, "pages": dict(pages[:MOST_PAGES])}).encode())
