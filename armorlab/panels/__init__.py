"""Live panels for JupyterLab, each named for the question that it answers. All of them work with no network."""

from armorlab.panels.converting import converter
from armorlab.panels.curves import av_to_at, penalties, wear
from armorlab.panels.dressing import wardrobe
from armorlab.panels.fighting import duel
from armorlab.panels.housing import house_rules
from armorlab.panels.rostering import party
from armorlab.panels.shopping import best_kit

__all__ = ["av_to_at", "best_kit", "converter", "duel", "house_rules", "party", "penalties", "wardrobe", "wear"]


def __dir__() -> list[str]:
    return __all__
