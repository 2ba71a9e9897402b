"""Hidden files of the campaign folder that hold something for each page."""

import json
from contextlib import suppress
from typing import Any

from armorlab.files import disk, history
from armorlab.files.campaign import FORMAT, Campaign

MOST_PAGES = 100
DAMAGED = (ValueError, KeyError, TypeError, AttributeError)
"""What taking a damaged file apart may raise. Such a file holds nothing."""


def read(campaign: Campaign, name: str) -> dict[str, Any]:
    """All that a file holds. Its `pages` are by name, newest first."""
    with suppress(OSError, *DAMAGED):
        stored = json.loads((campaign.folder / history.FOLDER / name).read_bytes())
        return {**stored, "pages": {**stored["pages"]}}
    return {"pages": {}}


def write(campaign: Campaign, name: str, page: str, value: Any, **shared: Any) -> None:
    """Put a value in place of a page's, or with None forget the page. The caller holds the campaign's lock."""
    others = [each for each in read(campaign, name)["pages"].items() if each[0] != page]
    pages = others if value is None else [(page, value), *others]
    stored = {"format": FORMAT, **shared, "pages": dict(pages[:MOST_PAGES])}
    disk.replace_file(campaign.folder / history.FOLDER / name, json.dumps(stored).encode())
