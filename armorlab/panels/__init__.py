"""Live panels for JupyterLab, each named for the question that it answers. All of them work with no network."""

import armorlab.core.quick_jsonschema  # noqa: F401 (before Altair)
from armorlab.panels.armory import armory
from armorlab.panels.best_kit import best_kit
from armorlab.panels.converter import converter
from armorlab.panels.curves import av_to_at, penalties, wear
from armorlab.panels.duel import duel
from armorlab.panels.house_rules import house_rules
from armorlab.panels.party import party
from armorlab.panels.wardrobe import wardrobe
from armorlab.panels.what_if import what_if
from armorlab.panels.worth_wearing import worth_wearing

__all__ = [
    "armory",
    "av_to_at",
    "best_kit",
    "converter",
    "duel",
    "house_rules",
    "party",
    "penalties",
    "wardrobe",
    "wear",
    "what_if",
    "worth_wearing",
]


def __dir__() -> list[str]:
    return __all__
