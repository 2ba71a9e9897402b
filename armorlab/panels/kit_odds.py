"""A Rolemaster attacker's controls, and what they do to one kit and to no armor."""

from typing import Any

from armorlab.analysis.combat import worth
from armorlab.core import kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls
from armorlab.render import html
from armorlab.rulebooks.piecemeal.attacks import OB


def attacker(rules: Ruleset) -> list[Any]:
    """Controls for the weapon and the OB."""
    weapon = worth.weapon_field(rules)
    first = weapon.default if weapon.default in weapon.choices else None
    entries = [(name, name) for name in weapon.choices]
    return [controls.choice(weapon.label, entries, first), controls.for_field(OB, OB.default)]


def beside_unarmored(kit: Kit, weapon: str | None, ob: int) -> str:
    """Tiles of the risks with the kit and without, over what they rest on. A refusal here stops nothing else."""
    try:
        risks = worth.with_and_without(kit, weapon, ob)
    except ArmorError as error:
        return html.note(f"No odds: {error}")
    critical, hits = risks.of["critical"][:, 0], risks.of["mean_damage"][:, 0]
    tiles = [
        ("Critical, this kit", f"{critical[0]:.0%}"),
        ("Critical, no armor", f"{critical[1]:.0%}"),
        ("Hits, this kit", f"{hits[0]:.1f}"),
        ("Hits, no armor", f"{hits[1]:.1f}"),
    ]
    shield = ", with the same shield either way" if kit.options[kit_text.SHIELD] else ""
    basis = "Mean hits are inferred from a summary of its table." if risks.is_summary else "Exact for your table."
    return html.tiles(tiles, 17) + html.note(f"One attack by {risks.weapon} at OB {ob}{shield}. {basis}")
