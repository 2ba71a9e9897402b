"""What a designer's pieces put on the neutral body, from their `material` and `coverage`."""

from collections import Counter

from armorlab.core import body, bundled, tables
from armorlab.core.fields import Field
from armorlab.core.names import Names
from armorlab.core.ruleset import Ruleset
from armorlab.core.tables import Rows, Table

MATERIALS = Table("materials", (Field("material", "text"), tables.LIKE))
SHIELD_SLOTS = Names(["shield", "shields", "off hand"])
SUIT_SLOTS = Names(["suit", "armor", "armour", "body armor"])
USUAL_SHIELD = 40
_OTHER_NAMES = {row["word"]: row["like"] for row in bundled.records("body", "material_words")}


def _like(material: str) -> str | None:
    """The neutral material that a name speaks of: the whole name, or else the first word of it that is known."""
    neutral, other = Names(body.MATERIALS), Names(_OTHER_NAMES)
    for words in (material, *material.split()):
        if like := neutral.get(words) or _OTHER_NAMES.get(other.get(words) or ""):
            return like
    return None


def materials(pieces: Rows) -> Rows:
    """Each material of the pieces, with the neutral one that it seems to be like."""
    names = Names(row["material"] for row in reversed(pieces.values()) if row.get("material"))
    used = dict.fromkeys(names.get(row["material"]) for row in pieces.values() if row.get("material"))
    return {name: {"like": _like(str(name)), "origin": "inferred"} for name in used}


def shields(rules: Ruleset) -> dict[str, int]:
    """The pieces that have a `shield_size` or take a shield's slot, each with its size."""
    return {
        piece: row.get("shield_size") or USUAL_SHIELD
        for piece, row in rules.rows("pieces").items()
        if row.get("shield_size") or SHIELD_SLOTS.get(row["slot"])
    }


def layers(rules: Ruleset) -> dict[str, tuple[body.Layer, ...]]:
    """Each piece is one layer, if its coverage and its material are known."""
    listed = rules.rows("materials") if "materials" in rules.tables else {}
    names, held, found = Names(listed), shields(rules), {}
    for piece, row in rules.rows("pieces").items():
        material = row.get("material") or ""
        like = listed[known]["like"] if (known := names.get(material)) else _like(material)
        if like and row.get("coverage") and piece not in held:
            found[piece] = (body.Layer(piece, known or material, like, body.cells(row["coverage"])),)
    return dict(found)


def suit_slot(pieces: Rows) -> str:
    """The slot of whole suits: one that is named so, or else the only one that is not for shields."""
    slots = Counter(row["slot"] for row in pieces.values() if not SHIELD_SLOTS.get(row["slot"]))
    return next((slot for slot in slots if SUIT_SLOTS.get(slot) or len(slots) == 1), "suit")
