"""Small studies of one system each, as rows that a chart can draw."""

from typing import Any

import numpy as np
import pandas as pd

from armorlab.analysis.combat import fights
from armorlab.analysis.combat.odds import odds
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules


def _only(rules: Ruleset, name: str) -> None:
    if as_rules(rules).name != name:
        raise ArmorError(f"This is a study of the {name} rules, not of {rules.name}. Pass al.load({name!r}).")


def _choices(rules: Ruleset, keyword: str) -> tuple[Any, ...]:
    return fights.situation_fields(rules)[keyword].choices


def modes(rules: Ruleset) -> tuple[str, ...]:
    """Impact's ways of attacking."""
    _only(rules, "impact")
    return _choices(rules, "mode")


def targets(kit: Kit, bonus: int) -> pd.DataFrame:
    """Zones: the chance to `hit` each `target`, be it a zone's AC or a defense."""
    _only(kit.rules, "zones")
    zones, defenses = _choices(kit.rules, "zone"), _choices(kit.rules, "defense")[1:]
    chances = [*odds(kit, bonus, hp=1, zone=zones)["hit"], *odds(kit, bonus, hp=1, defense=defenses)["hit"]]
    return pd.DataFrame({"target": [*(f"AC, {zone}" for zone in zones), *map(str.title, defenses)], "hit": chances})


def best_modes(rules: Ruleset, damage: Any, bow: bool) -> pd.DataFrame:
    """Impact: by bonus and points of natural armor, the better use of a piercing weapon and its mean damage."""
    _only(rules, "impact")
    soaks, bonuses = range(13), range(10, -5, -1)
    wearers = [rules.wear(natural_armor=points) for points in soaks]
    found = odds(wearers, bonuses, [damage], hp=1, mode=["piercing as impact", "piercing"], bow=bool(bow))
    blunt, sharp = found["mean_damage"].to_numpy().reshape(len(soaks), 2, -1).transpose(1, 0, 2).reshape(2, -1)
    return pd.DataFrame(
        {
            "soak": np.repeat(soaks, len(bonuses)),
            "bonus": np.tile(bonuses, len(soaks)),
            "damage": found["damage"].iloc[0],
            "best": np.where(np.isclose(blunt, sharp), "either", np.where(blunt > sharp, "impact", "piercing")),
            "mean_damage": np.maximum(blunt, sharp),
        }
    )


def method_ranks(rules: Ruleset) -> pd.DataFrame:
    """Dice rank: the rank by both methods for each material, over the areas of each named kit."""
    _only(rules, "dicerank")
    pieces, areas = rules.rows("pieces"), rules.rows("areas")
    shapes: dict[tuple[str, ...], str] = {}
    for name, kit in sorted(rules.kits().items(), key=lambda pair: len(pair[1].pieces)):
        counted = {pieces[piece]["slot"] for piece in kit.pieces if areas[pieces[piece]["slot"]]["multiplier"]}
        shapes.setdefault(tuple(area for area in areas if area in counted), name)
    rows = []
    for shape, name in shapes.items():
        for material in rules.rows("materials"):
            kit = rules.wear(*(f"{material} {area}" for area in shape))
            ranks = kit.values["points_rank"], kit.values["coverage_rank"]
            rows.append((f"as in {name}", material, str(kit), *ranks, ranks[0] - ranks[1]))
    return pd.DataFrame(rows, columns=["shape", "material", "pieces", "points_rank", "coverage_rank", "gap"])
