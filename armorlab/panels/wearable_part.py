"""What is left of a kit under rules that forbid some of it."""

from contextlib import suppress

from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset


def wearable_part(rules: Ruleset, text: str) -> tuple[Kit, str]:
    """As much of a kit as some rules allow, and a remark if that is not all."""
    with suppress(ArmorError):
        return rules.wear(text), ""
    kept, left_off = list[str](), []
    for item in map(str.strip, text.split(";")):
        try:
            rules.wear(*kept, item)
            kept.append(item)
        except ArmorError:
            left_off.append(item)
    return rules.wear(*kept), f"These rules do not allow {listed(left_off)}, so that was left off."
