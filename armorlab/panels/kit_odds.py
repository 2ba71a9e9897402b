"""A Rolemaster attacker's controls, and what they do to one kit and to no armor."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from armorlab.analysis.combat import odds, worth
from armorlab.core import kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls
from armorlab.render import html
from armorlab.rulebooks.piecemeal.attacks import OB

AMOUNTS = {1: "fewer", 0: "just as many", -1: "more"}


def attacker(rules: Ruleset) -> dict[str, Any]:
    """Controls for the weapon and the OB."""
    weapon = worth.weapon_field(rules)
    first = weapon.default if weapon.default in weapon.choices else None
    entries = [(name, name) for name in weapon.choices]
    return {"weapon": controls.choice(weapon.label, entries, first), "ob": controls.for_field(OB, OB.default)}


def criticals(weapon: str | None, ob: int, kits: Sequence[Kit]) -> list[float]:
    """The chance of a critical from one attack on each kit; nothing if there are no odds."""
    try:
        numbered = {str(i): kit for i, kit in enumerate(kits)}
        return odds.odds(numbered, hp=1, weapon=weapon, ob=ob)["critical"].tolist()
    except ArmorError:
        return []


def verdict(kit: Kit, weapon: str | None, ob: int) -> str:
    """In words, whether the armor is worth wearing against this attacker."""
    risks = worth.with_and_without(kit, weapon, ob)
    names = {"criticals": "critical", "hits": "mean_damage"}
    signs = {what: int(np.sign(np.diff(risks.of[name][:, 0]).round(9)[0])) for what, name in names.items()}
    amounts = " and ".join(f"{AMOUNTS[sign]} {what}" for what, sign in signs.items())
    headline = "Worth wearing." if min(signs.values()) >= 0 and any(signs.values()) else "A mixed blessing."
    if max(signs.values()) <= 0:
        headline = "Not worth wearing."
    return html.block(html.news(headline, f"Against this attacker the armor means {amounts}."))


def beside_unarmored(kit: Kit, weapon: str | None, ob: int) -> str:
    """Tiles of the risks with the kit and without, over what they rest on. A refusal here stops nothing else."""
    try:
        risks = worth.with_and_without(kit, weapon, ob)
    except ArmorError as error:
        return html.note(f"No odds: {error}")
    critical, hits = risks.of["critical"][:, 0], risks.of["mean_damage"][:, 0]
    bare = "shield alone" if kit.options[kit_text.SHIELD] else "no armor"
    tiles = [
        ("Critical, this kit", f"{critical[0]:.0%}"),
        (f"Critical, {bare}", f"{critical[1]:.0%}"),
        ("Hits, this kit", f"{hits[0]:.1f}"),
        (f"Hits, {bare}", f"{hits[1]:.1f}"),
    ]
    shield = ", with the same shield either way" if kit.options[kit_text.SHIELD] else ""
    basis = "Mean hits are inferred from a summary of its table." if risks.is_summary else "Exact for your table."
    return html.tiles(tiles, 17) + html.note(f"One attack by {risks.weapon} at OB {ob}{shield}. {basis}")
