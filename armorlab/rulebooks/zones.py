"""Hit-zone armor for D&D 4e: an armor class for each of six zones."""

from collections.abc import Iterable

import numpy as np

from armorlab.core import dice, tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import (
    Attack,
    Batch,
    Blow,
    Columns,
    Combat,
    Display,
    Stat,
    Step,
    System,
    Values,
    cost_steps,
    named_sum,
    specials,
)
from armorlab.core.tables import Table, weakest

ZONES = {
    "head": "Sk Fa",
    "neck": "Nk",
    "chest": "Tx Ab Sh Gr Hp",
    "legs": "L-Th Th Kn Ca Ft",
    "shield_arm": "L-Fo L-Ua L-El L-Ha",
    "weapon_arm": "R-Fo R-Ua R-El R-Ha",
}
DEFENSES = {
    "fortitude": ("strength", "constitution"),
    "reflex": ("dexterity", "intelligence"),
    "will": ("wisdom", "charisma"),
}
STRIKES = {"fortitude": "chest", "will": "head"}
SUMMED = ("speed_penalty", "skill_penalty", "weight", "price")


def _modifier(rules: Ruleset, score: Array) -> Array:
    return (score - rules.constant("average_score")) // rules.constant("score_step")


def compute(rules: Ruleset, batch: Batch) -> Columns:
    """Every stat of N kits."""
    o, base = batch.options, rules.constant("base_defense")
    heavy = batch.total(rules.column("pieces", "heavy")) > 0
    agility = np.where(heavy, 0, _modifier(rules, o["dexterity"]))
    found = {f"ac_{zone}": base + agility + batch.total(rules.column("pieces", zone)) for zone in ZONES}
    for defense, (first, second) in DEFENSES.items():
        found[f"{defense}_modifier"] = _modifier(rules, np.maximum(o[first], o[second]))
        found[defense] = base + o["level"] // rules.constant("level_step") + found[f"{defense}_modifier"]
    bonuses = rules.rows("reflex")
    shield = batch.total(np.array([bonuses[piece]["bonus"] if piece in bonuses else 0 for piece in rules.positions]))
    found |= {"reflex": found["reflex"] + shield, "shield_reflex": shield, "heavy": heavy, "agility": agility}
    return found | {name: batch.total(rules.column("pieces", name)) for name in SUMMED}


def totals(rules: Ruleset, wearer: Values) -> Iterable[str]:
    """The stats that add up. Heavy armor costs the Dexterity modifier only once, so two heavy pieces would not."""
    yield from (*DEFENSES, *SUMMED)
    heavy_slots = set(rules.slot_of[rules.column("pieces", "heavy")])
    if len(heavy_slots) <= 1 or not _modifier(rules, np.array(wearer["dexterity"])):
        yield from (f"ac_{zone}" for zone in ZONES)


def blow(rules: Ruleset, c: Columns, attack: Attack) -> Blow:
    """A d20 against a zone's AC or a defense. A tie hits, a 20 always hits and a 1 never does."""
    bonus, situation = attack.bonus, attack.situation
    defense, zone = situation["defense"], situation["zone"]
    if zone is not None and STRIKES.get(defense, zone) != zone:
        raise ArmorError(f"An attack on {defense} always strikes the {STRIKES[defense]}. Leave out zone={zone!r}.")
    target = c[f"ac_{(zone or 'chest').replace(' ', '_')}" if defense == "ac" else defense]
    return Blow(dice.d20_at_least(np.clip(target[:, None] - bonus, 2, 20)))


def steps(kit: Kit, v: Values) -> Iterable[Step]:
    """The working of one kit."""
    rules, base = kit.rules, kit.rules.constant("base_defense")
    made = rules.origin(pieces=kit.pieces, constants=["base_defense"])
    fixed, rows = rules.origin(constants=rules.rows("constants")), [rules.rows("pieces")[name] for name in kit.pieces]
    rule = "none in heavy armor" if v["heavy"] else f"Dexterity {v['dexterity']} in light or no armor"
    yield Step("Dexterity modifier", v["agility"], rule, fixed)
    for zone in ZONES:
        rule = ", ".join(
            [
                str(base),
                f"Dexterity {v['agility']:+}",
                *(f"{n} {r[zone]:+}" for n, r in zip(kit.pieces, rows, strict=True)),
            ]
        )
        yield Step(rules.system.stat(f"ac_{zone}").label, v[f"ac_{zone}"], rule, made)
    for defense, scores in DEFENSES.items():
        terms = [str(base), f"level {v['level'] // rules.constant('level_step'):+}"]
        terms += [f"{' or '.join(map(str.title, scores))} {v[f'{defense}_modifier']:+}"]
        shields = [name for name in kit.pieces if defense == "reflex" and name in rules.rows("reflex")]
        if shields:
            terms.append(f"{listed(shields)} {v['shield_reflex']:+}")
        where = f"strikes the {STRIKES[defense]}" if defense in STRIKES else "the same in every zone"
        yield Step(
            defense.title(), v[defense], f"{', '.join(terms)}; {where}", weakest([fixed, rules.origin(reflex=shields)])
        )
    for stat, applies in zip(map(rules.system.stat, SUMMED), ("off speed", "off Stealth and Acrobatics"), strict=False):
        parts = [(name, row[stat.name]) for name, row in zip(kit.pieces, rows, strict=True) if row[stat.name]]
        yield Step(stat.title, v[stat.name], f"{named_sum(parts)}, {applies}" if parts else "no piece has one", made)
    yield from cost_steps(kit, v, kit.pieces)
    yield from specials(kit)


def idle(kit: Kit, situation: Values) -> Iterable[tuple[str, str]]:
    """The scores that count for nothing beside a higher one."""
    v = kit.values
    for defense, pair in DEFENSES.items():
        for name, other in (pair, pair[::-1]):
            if v[name] < v[other] and (name != "dexterity" or v["heavy"]):
                armor = ", and heavy armor takes Dexterity off AC" if name == "dexterity" else ""
                yield name, f"{other.title()} is higher, so it sets {defense.title()}{armor}"


def _score(name: str) -> Field:
    return Field(name, "whole", name.title(), 10, low=1, high=40, slider=(3, 24))


SYSTEM = System(
    name="zones",
    title="Hit-zone armor for D&D 4e",
    short_title="Hit zones",
    credit="“Armour”, an unsigned house rule for D&D 4e by Wizards of the Coast",
    idea="Each of six hit zones has its own armor class.",
    tables=(
        Table(
            "pieces",
            (
                tables.PIECE,
                Field("slot", "text", tidy=str.lower),
                Field("heavy", "flag"),
                *(Field(name, "whole", low=-100, high=100) for name in (*ZONES, *SUMMED[:2])),
                Field("weight", "amount", unit="lb"),
                Field("price", "amount", unit="gp", optional=True),
                tables.SPECIAL,
            ),
        ),
        Table("reflex", (Field("piece", "text"), Field("bonus", "whole", low=-100, high=100)), follows="pieces"),
        tables.constants("score_step", "level_step"),
        tables.CONSTRUCTION,
        tables.ALIASES,
        tables.KITS,
    ),
    options=(
        _score("dexterity"),
        Field("level", "whole", "Level", 1, high=40, slider=(1, 30)),
        *map(_score, ("strength", "constitution", "intelligence", "wisdom", "charisma")),
    ),
    stats=(
        *(Stat(f"ac_{zone}", f"AC, {zone.replace('_', ' ')}", 1, where=where) for zone, where in ZONES.items()),
        *(Stat(defense, defense.title(), 1) for defense in DEFENSES),
        Stat("speed_penalty", "Speed penalty", -1, penalty=True, felt="movement"),
        Stat("skill_penalty", "Skill penalty", -1, penalty=True, felt="maneuver"),
        Stat("weight", "Weight", -1, "lb"),
        Stat("price", "Price", -1, "gp"),
    ),
    headline="ac_chest",
    display=Display(
        chart="weak_zones",
        chart_asks=("bonus",),
        idle=idle,
        duel_asks=(("zone", "chest"),),
        duel_kit=("zones chainmail", "chainmail"),
    ),
    compute=compute,
    steps=steps,
    totals=totals,
    combat=Combat(
        blow,
        (
            Field("zone", "choice", "Zone struck", choices=tuple(z.replace("_", " ") for z in ZONES), optional=True),
            Field(
                "defense",
                "choice",
                "Defense",
                "ac",
                choices=("ac", *DEFENSES),
                words=(("ac", "AC"), *((name, name.title()) for name in DEFENSES)),
            ),
        ),
        origin="supplied",
    ),
)
