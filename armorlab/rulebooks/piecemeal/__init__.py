"""Cenwulf's optional armor rules for Rolemaster: pieces add up to an armor value, which sets an armor type."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from armorlab.core import body, tables
from armorlab.core.fields import Field
from armorlab.core.kit import Kit
from armorlab.core.names import listed, quote
from armorlab.core.query import Query
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Display, Stat, Step, System, Values, cost_steps, named_sum, sum_text
from armorlab.core.tables import Table, weakest
from armorlab.rulebooks.piecemeal import attack_tables, attacks, weapon_files, wearable
from armorlab.rulebooks.piecemeal.judging import ARM, NONE, PENALTIES, arm_values, compute, lookup
from armorlab.rulebooks.piecemeal.wear import WEAR

if TYPE_CHECKING:
    from armorlab.core.search_model import Problem

MOST_MAGIC = 1000


def _base_rule(kit: Kit, values: Values) -> str:
    found = lookup(kit.rules)
    if values["base"] == NONE:
        return "nothing is worn"
    totals = list(zip(found.bases, values["by_base"], found.minimum, strict=False))
    verdicts = [f"{b} has {av:g} AV and needs {low or 'none'}" for b, av, low in totals if av or not low]
    if sum(av >= low for _, av, low in totals) == 1:
        return ", ".join(verdicts)
    if kit.rules.settings["base_choice"] == "best protection":
        return f"{', '.join(verdicts)}; {values['base']} gives the highest armor type"
    scope = "at this AV" if kit.rules.settings["base_choice"] == "resulting type" else "of all"
    return f"{', '.join(verdicts)}; {values['base']} has the worst untrained maneuver modifier {scope}"


def steps(kit: Kit, v: Values) -> Iterable[Step]:
    """The working of one kit."""
    rules, names = kit.rules, [each.piece for each in kit.intact]
    rows = [rules.rows("pieces")[name] for name in names]
    made, typed = rules.origin(pieces=names), rules.origin(armor_types=[v["armor_type"]])
    materials = rules.origin(pieces=names, materials=[row["material"] for row in rows])
    if gone := [name for name in kit.pieces if name not in names]:
        rule = f"worn to 0, or {rules.constant('destroyed_at')} under the base's minimum"
        yield Step("Destroyed", listed(gone), rule, rules.origin(constants=["destroyed_at"]))
    yield Step("Base armor", v["base"], _base_rule(kit, v), weakest([materials, typed]))
    wear = sum(each.wear + each.lost for each in kit.intact) + v["wear_left"]
    less_wear = f" - {wear} wear" if wear else ""
    yield Step(
        "Armor value", v["av"], named_sum((name, rules.rows("pieces")[name]["av"]) for name in names) + less_wear, made
    )
    floor = rules.rows("armor_types")[v["armor_type"]]["min_av"]
    rule = f"AT {v['armor_type']} starts at AV {floor}"
    if v["av"] < floor:
        rule = f"AV {v['av']} is under {floor}, so the lowest type"
    yield Step("Armor type", v["armor_type"], f"{rule} on the {v['base']} table" if names else "no armor", typed)
    if light := [name for name, row in zip(names, rows, strict=True) if row["encumbers_as"] is not None]:
        own = listed(f"{name} as AT {rules.rows('pieces')[name]['encumbers_as']}" for name in light)
        yield Step("Encumbers as", v["encumbers_as"], f"{own}, or the other pieces alone if clumsier", "inferred")
    rule = f"AT {v['encumbers_as']}: {v['maneuver_untrained']} untrained + {v['skill']} skill"
    origin = weakest([typed, "inferred"]) if v["skill"] else typed
    yield Step("Maneuver modifier", v["maneuver"], f"{rule}, at best {v['maneuver_trained']}", origin)
    yield Step("Quickness penalty", v["quickness_penalty"], f"AT {v['encumbers_as']}", typed)
    arms = {name: [value or 0 for value in arm_values(rules, name)] for name in names}
    sleeves = [name for name in names if arms[name]]
    rule = named_sum((name, sum(arms[name])) for name in sleeves) if sleeves else "the arms are bare"
    yield Step("Arm covering", v["arm_covering"], rule, materials)
    total = f"{sum_text(value for each in arms.values() for value in each)} = {v['arm_covering']}"
    total = f"{listed(sleeves)}, from shoulder to hand: {total}" if sleeves else "the arms are bare"
    origin = weakest([materials, rules.origin(missile_bands=[v["band"]])])
    yield Step("Bow modifier", v["bow_modifier"], f"{total}, so {v['bow_modifier']}", origin)
    yield Step("Crossbow modifier", v["crossbow_modifier"], f"arm covering {v['arm_covering']}", origin)
    if magic := [f"{each.piece} +{each.magic}" for each in kit.intact if each.magic]:
        yield Step("Magic bonus", v["magic_bonus"], f"the mean of {listed(magic)}", "source")
    if v["wear_modifier"]:
        rule = f"{floor - v['av']} under {floor}, at {rules.constant('db_per_point')} a point"
        yield Step("Wear modifier", v["wear_modifier"], rule, rules.origin(constants=["db_per_point"]))
    rule = f"Quickness {v['quickness_bonus']} leaves {v['quickness_left']} after the penalty"
    rule += f", magic {v['magic_bonus']:+g}, wear {v['wear_modifier']:+}"
    if v["other_db"]:
        rule += f", other {v['other_db']:+}"
    if shield := rules.rows("shields").get(v["shield"]):
        origin = weakest([typed, shield["origin"]])
        yield Step("Defensive bonus", v["db"], f"{rule}, {v['shield']} shield {shield['melee_db']:+}", origin)
        yield Step("DB against missiles", v["missile_db"], f"the shield gives {shield['missile_db']:+}", origin)
    else:
        yield Step("Defensive bonus", v["db"], rule, typed)
    yield from cost_steps(kit, v, names)


def idle(kit: Kit, situation: Values) -> Iterable[tuple[str, str]]:
    """The controls that change nothing for this kit, and why."""
    v = kit.values
    if not kit.pieces:
        yield from ((name, "nothing is worn") for name in ("wear", "lost"))
    if v["maneuver_untrained"] == v["maneuver_trained"]:
        yield "skill", f"training makes no difference in armor type {v['encumbers_as']}"
    if sum(av >= low for av, low in zip(v["by_base"], lookup(kit.rules).minimum, strict=False)) < 2:
        yield "base_choice", "this kit has no choice of base"


def layers(rules: Ruleset) -> dict[str, tuple[body.Layer, ...]]:
    """Each piece is one layer. A new material that is not `like` a known one takes after the last on its base."""
    materials = rules.rows("materials")
    typical = {row["base"]: name for name, row in rules.book.rows("materials").items()}
    like = {
        name: row["like"] or (name if name in body.MATERIALS else typical.get(row["base"], "leather"))
        for name, row in materials.items()
    }
    return {
        piece: (body.Layer(piece, row["material"], like[row["material"]], body.cells(row["coverage"])),)
        for piece, row in rules.rows("pieces").items()
    }


def faults(rules: Ruleset) -> Iterable[str]:
    """What would leave some kit with no armor type."""
    floors = [(row["base"], row["min_av"]) for row in rules.rows("armor_types").values() if row["min_av"] is not None]
    if [floor for base, floor in floors if base == NONE] != [0]:
        yield "In armor_types, exactly one row of base 'none' must have a min_av, and it must be 0."
    if not any(floor == 0 and base != NONE for base, floor in floors):
        yield "In armor_types, one base besides 'none' must start at min_av 0, so that any piece has an armor type."
    for key, row in rules.rows("armor_types").items():
        if row["min_av"] is None and row["base"] != NONE:
            yield f"In armor_types, armor_type {key} needs a min_av. To do without that type, remove its row."
        if row["maneuver_untrained"] > row["maneuver_trained"]:
            yield f"In armor_types, armor_type {key} is better untrained than trained. Penalties have a minus sign."
    bases = dict.fromkeys(base for base, _ in floors if base != NONE)
    for name, row in rules.rows("materials").items():
        if row["base"] not in bases:
            yield f"In materials, {quote(name)} has base {quote(row['base'])}. Choose {listed(bases, 'or')}."
    yield from attack_tables.faults(rules)
    yield from wearable.faults(rules)


def gaps(rules: Ruleset) -> Iterable[tuple[str, str]]:
    """Pieces that cover an arm location for which their material has no value."""
    for piece, row in rules.rows("pieces").items():
        if None in arm_values(rules, piece):
            places = [place for place in ARM if rules.rows("materials")[row["material"]][place] is None]
            yield piece, f"{row['material']} has no arm covering value for {listed(places)}, so it counts 0"


def _search(query: Query, stats: Sequence[str]) -> "Problem":
    from armorlab.rulebooks.piecemeal import search  # here, since it loads OR-Tools

    return search.Problem(query, stats)


def _shield_name(name: str) -> str:
    """Kit text adds the word itself."""
    return tables.piece_name(re.sub(r"(?i) shield$", "", name))


def _modifier(name: str) -> Field:
    return Field(name, "whole", low=-1000, high=1000)


SYSTEM = System(
    name="piecemeal",
    title="Piecemeal armor for Rolemaster",
    short_title="Piecemeal",
    credit="“Optional Armor Rules”, by Cenwulf",
    idea="Pieces add up to an armor value (AV), which sets the armor type (AT) and its penalties.",
    tables=(
        Table(
            "armor_types",
            (
                Field("armor_type", "whole", high=1000),
                Field("base", "text", tidy=str.lower),
                Field("min_av", "whole", optional=True),
                *map(_modifier, PENALTIES),
            ),
            bound="min_av",
            within="base",
            stat="armor_type",
        ),
        Table(
            "materials",
            (
                Field("material", "text"),
                Field("base", "text", tidy=str.lower),
                *(Field(place, "whole", high=1000, optional=True) for place in ARM),
                tables.LIKE,
            ),
        ),
        Table(
            "pieces",
            (
                tables.PIECE,
                Field("material", "choice", refers="materials"),
                Field("av", "whole", high=10_000),
                Field("weight", "amount", unit="lb"),
                Field("price", "amount", unit="pence"),
                Field("coverage", "text", tidy=body.tidy_coverage),
                Field("slot", "text", tidy=str.lower),
                Field("encumbers_as", "choice", refers="armor_types", optional=True, since=2),
            ),
        ),
        Table(
            "missile_bands",
            (
                Field("band", "whole"),
                Field("min_covering", "whole"),
                *map(_modifier, ("bow_modifier", "crossbow_modifier")),
            ),
            bound="min_covering",
            stat="arm_covering",
        ),
        tables.constants("hits_per_wear", "destroyed_at", "magic_per_plus"),
        tables.ALIASES,
        tables.KITS,
        Table(
            "shields",
            (
                Field("shield", "text", tidy=_shield_name),
                *map(_modifier, ("melee_db", "missile_db")),
                Field("shield_size", "whole", low=1, high=100),
            ),
            since=2,
        ),
        attack_tables.WEAPONS,
        attack_tables.SUMMARIES,
        attack_tables.FULL,
        attack_tables.CONSTANTS,
        wearable.TABLE,
    ),
    settings=(
        Field(
            "base_choice",
            "choice",
            "Base chosen by",
            "worst of base",
            choices=("worst of base", "resulting type", "best protection"),
            words=(
                ("worst of base", "the clumsiest material"),
                ("resulting type", "the clumsiest armor type"),
                ("best protection", "the highest armor type"),
            ),
        ),
        Field(
            "layering",
            "choice",
            "Layering",
            "slots",
            choices=("slots", "free"),
            words=(("slots", "one piece in each slot"), ("free", "free: any pieces together")),
        ),
    ),
    options=(
        Field("wear", "whole", "Wear (AV lost)", 0, slider=(0, 120), is_armor=True),
        Field("lost", "whole", "AV lost for good", 0, is_armor=True),
        Field("skill", "whole", "Armor skill bonus", 0, high=1000, slider=(0, 130)),
        Field("quickness_bonus", "whole", "Quickness bonus", 0, low=-1000, high=1000, slider=(-25, 50)),
        Field("shield", "choice", "Shield", refers="shields", optional=True, is_armor=True, since=2),
        Field("other_db", "whole", "Other DB (parry)", 0, low=-1000, high=1000, slider=(-25, 100), since=2),
    ),
    stats=(
        Stat("base", "Base armor"),
        Stat("av", "Armor value", 1, proxy=True),
        Stat("armor_type", "Armor type", 1, proxy=True),
        Stat("maneuver_trained", "Maneuver, trained", 1, penalty=True, on_card=False),
        Stat("maneuver_untrained", "Maneuver, untrained", 1, penalty=True, on_card=False),
        Stat("maneuver", "Maneuver modifier", 1, felt="maneuver"),
        Stat("quickness_penalty", "Quickness penalty", -1, penalty=True),
        Stat("arm_covering", "Arm covering", -1, on_card=False),
        Stat("bow_modifier", "Bow modifier", 1, penalty=True, felt="archery"),
        Stat("crossbow_modifier", "Crossbow modifier", 1, penalty=True),
        Stat("magic_bonus", "Magic bonus", on_card=False, searchable=False),
        Stat("wear_modifier", "Wear modifier", on_card=False, searchable=False),
        Stat("db", "Defensive bonus", 1, searchable=False),
        Stat("missile_db", "DB against missiles", 1, on_card=False, searchable=False),
        Stat("encumbers_as", "Encumbers as", on_card=False),
        Stat("weight", "Weight", -1, "lb"),
        Stat("price", "Price", -1, "pence"),
    ),
    headline="armor_type",
    display=Display(
        example="Topo's mail",
        chart="av_to_at",
        duel_kit=("piecemeal mail", "mail hauberk; mail leggings"),
        card_steps=("Destroyed",),
        card_if_unlike=(("missile_db", "db"), ("encumbers_as", "armor_type")),
        criticals=True,
        idle=idle,
    ),
    compute=compute,
    steps=steps,
    combat=attacks.COMBAT,
    add_weapon=weapon_files.add_weapon,
    layers=layers,
    shields=lambda rules: {f"{name} shield": row["shield_size"] for name, row in rules.rows("shields").items()},
    max_magic=lambda rules: np.full(len(rules.positions), MOST_MAGIC),
    wear=WEAR,
    slot_setting=("layering", "free"),
    search=_search,
    wearable=wearable.needs,
    search_sliders=(("bow_modifier", "Worst bow"), ("maneuver_untrained", "Worst maneuver")),
    faults=faults,
    gaps=gaps,
)
