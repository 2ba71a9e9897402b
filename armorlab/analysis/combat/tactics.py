"""Small studies of an attacker's choices, as rows that a chart can draw. Each needs rules that offer the choice."""

from typing import Any

import numpy as np
import pandas as pd

from armorlab.analysis.combat import fights, outcomes
from armorlab.analysis.combat.grid import Grid
from armorlab.analysis.combat.odds import odds
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules


def _choices(rules: Ruleset, keyword: str) -> tuple[Any, ...]:
    """What an attacker may choose for one part of the situation, if the rules have it."""
    fields = fights.situation_fields(rules) if as_rules(rules).system.combat else {}
    return fields[keyword].choices if keyword in fields else ()


def _needed(rules: Ruleset, keyword: str) -> tuple[Any, ...]:
    if choices := _choices(rules, keyword):
        return choices
    raise ArmorError(
        f"This study needs rules in which an attack has a choice of {keyword}, and {rules.label} has none. "
        "Try al.panels.wardrobe(rules)."
    )


def modes(rules: Ruleset) -> tuple[str, ...]:
    """The ways of attacking."""
    return _needed(rules, "mode")


def weighs_soak(rules: Ruleset) -> bool:
    """Whether the same points of armor can serve as soak or as AC, so that the two can be weighed."""
    return {"impact", "piercing"} <= set(_choices(rules, "mode")) and "natural_armor" in rules.options


def targets(kit: Kit, bonus: int) -> dict[str, float]:
    """Zones: the chance to hit each target, be it a zone's AC or a defense."""
    zones = _needed(kit.rules, "zone")
    defenses = [defense for defense in _needed(kit.rules, "defense") if defense != "ac"]
    grids = Grid.read(kit, bonus, zone=zones), Grid.read(kit, bonus, defense=defenses)
    chances = [chance for grid in grids for chance in outcomes.hits(grid).columns("hit")["hit"].tolist()]
    return dict(zip([*(f"AC, {zone}" for zone in zones), *map(str.title, defenses)], chances, strict=True))


def best_modes(rules: Ruleset, damage: Any, bow: bool) -> pd.DataFrame:
    """Impact: by bonus and points of natural armor, the better use of a piercing weapon and its mean damage."""
    if not weighs_soak(rules):
        raise ArmorError(f"This study needs rules with impact and piercing attacks, and {rules.label} has not both.")
    soaks, bonuses = range(13), range(10, -5, -1)
    wearers = [rules.wear(natural_armor=points) for points in soaks]
    found = odds(wearers, bonuses, [damage], hp=1, mode=["piercing as impact", "piercing"], bow=bool(bow))
    is_sharp = found["mode"] == "piercing"
    blunt, sharp = found["mean_damage"][~is_sharp].to_numpy(), found["mean_damage"][is_sharp].to_numpy()
    return pd.DataFrame(
        {
            "soak": np.repeat(soaks, len(bonuses)),
            "bonus": np.tile(bonuses, len(soaks)),
            "damage": found["damage"].iloc[0],
            "best": np.where(np.isclose(blunt, sharp), "either", np.where(blunt > sharp, "impact", "piercing")),
            "mean_damage": np.maximum(blunt, sharp),
        }
    )
