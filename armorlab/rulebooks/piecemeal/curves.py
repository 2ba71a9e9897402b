"""Piecemeal's tables and a kit's future, as rows that a chart can draw."""

import numpy as np
import pandas as pd

from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules, per_ruleset
from armorlab.rulebooks.piecemeal import judging


def has_armor_types(rules: Ruleset) -> bool:
    """Whether these are piecemeal's rules, under whatever name."""
    return {"armor_types", "missile_bands"} <= set(rules.tables)


def subject(given: Kit | Ruleset) -> tuple[Ruleset, Kit | None]:
    """The piecemeal rules, and the kit if one was given."""
    rules, kit = (given.rules, given) if isinstance(given, Kit) else (as_rules(given), None)
    if not has_armor_types(rules):
        raise ArmorError(f"This shows piecemeal's tables, not {rules.label}'s. Try al.panels.wardrobe(rules).")
    return rules, kit


@per_ruleset
def types(rules: Ruleset) -> pd.DataFrame:
    """The armor types that pieces can give, each with the AV at which the next on its base begins."""
    table = rules["armor_types"].sort_index().reset_index()
    table = table[table["min_av"].notna() & (table["base"] != judging.NONE)].astype({"min_av": "int64"})
    return table.assign(next_av=table.groupby("base")["min_av"].shift(-1))


@per_ruleset
def _ladders(rules: Ruleset) -> dict[str, list[tuple[int, int]]]:
    rows = types(rules)
    return {str(base): list(zip(g["min_av"], g["armor_type"], strict=True)) for base, g in rows.groupby("base")}


def margins(kit: Kit) -> dict[str, object]:
    """Where a kit stands on its base's table: the AV at which its step starts and ends, and both distances in words."""
    av, armor_type, ladder = kit.values["av"], kit.values["armor_type"], _ladders(kit.rules).get(kit.values["base"])
    if ladder is None:
        return {"av": av, "armor_type": armor_type, "start": av, "end": av, "down": "Nothing is worn", "up": ""}
    place = [each for _, each in ladder].index(armor_type)
    start, above = ladder[place][0], ladder[place + 1 :]
    if place:
        down = f"Lose {av - start + 1} AV: down to AT {ladder[place - 1][1]}"
    elif av < start:
        down = f"Lose {av - start + kit.rules.constant('destroyed_at')} AV: destroyed"
    else:
        down = f"Lose {av - start + 1} AV: DB starts to fall" if start else "The lowest step"
    up = f"Gain {above[0][0] - av} AV: up to AT {above[0][1]}" if above else f"The top step for {kit.values['base']}"
    end = above[0][0] if above else av
    return {"av": av, "armor_type": armor_type, "start": min(start, av), "end": end, "down": down, "up": up}


def next_danger(kit: Kit) -> str:
    """How much more AV a kit can lose before it is the worse for it, in words."""
    return str(margins(kit)["down"])


def maneuvers(rules: Ruleset, skill: int) -> pd.DataFrame:
    """The armor types with the maneuver modifier at a skill bonus."""
    table = types(rules)
    rows = pd.Index(rules.column("armor_types", "armor_type")).get_indexer(pd.Index(table["armor_type"]))
    return table.assign(maneuver=judging.penalties(rules, rows, np.array(skill))["maneuver"])


def missiles(rules: Ruleset, top: int) -> pd.DataFrame:
    """The bow and crossbow modifiers at the start of each band, and at an arm covering of `top`."""
    covering = np.unique([0, *rules.column("missile_bands", "min_covering"), top])
    found = judging.missile_modifiers(rules, covering)
    modifiers = np.concatenate([found["bow_modifier"], found["crossbow_modifier"]])
    weapons = np.repeat(["bow or sling", "crossbow"], len(covering))
    return pd.DataFrame({"arm_covering": np.tile(covering, 2), "weapon": weapons, "modifier": modifiers})


def decay(kit: Kit) -> pd.DataFrame:
    """The kit's stats at each number of `hits` that changes its armor type or DB, until no AV is left."""
    now, per_point = kit.options["wear"], kit.rules.constant("hits_per_wear")
    rows = kit.sweep(wear=range(now, now + kit.values["av"] + 2))
    rows.insert(0, "hits", (rows["wear"] - now) * per_point)
    rows["destroyed"] = rows["base"].shift().where(rows["base"] != rows["base"].shift())
    changed = (rows[["armor_type", "db"]].diff() != 0).any(axis=1) | rows["destroyed"].notna()
    changed.iloc[-1] = True
    return rows[changed]
