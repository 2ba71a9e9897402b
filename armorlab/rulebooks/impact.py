"""Scottenkainenland's armor class revision: armor soaks an impact attack and turns a piercing one."""

from collections.abc import Iterable

import numpy as np

from armorlab.core import dice, tables
from armorlab.core.fields import Field
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import (
    Attack,
    Batch,
    Blow,
    Columns,
    Combat,
    Display,
    Natural,
    Stat,
    Step,
    System,
    Values,
    named_sum,
)
from armorlab.core.tables import Table, weakest

MODES = ("impact", "piercing", "piercing as impact")


def compute(rules: Ruleset, batch: Batch) -> Columns:
    """Every stat of N kits."""
    points = rules.column("pieces", "armor_class")
    worn, padding = batch.total(points), batch.total(points * rules.column("pieces", "impact_only"))
    cap = rules.constant("max_dexterity") - worn
    score = np.minimum(batch.options["dexterity"], cap)
    band = rules.band("dexterity", "min_score", score)
    modifier, soak = rules.column("dexterity", "modifier")[band], worn + batch.options["natural_armor"]
    return {
        "soak": soak,
        "armor_class": soak + modifier,
        "piercing_armor_class": soak + modifier - padding,
        "max_dexterity": cap,
        "dexterity_modifier": modifier,
        "capped_dexterity": score,
        "dexterity_band": rules.column("dexterity", "band")[band],
        "padding": padding,
    }


def totals(rules: Ruleset, wearer: Values) -> Iterable[str]:
    """The stats that add up. Armor class does only if no kit is heavy enough to lower this wearer's modifier."""
    yield from ("soak", "max_dexterity")
    pieces = rules.rows("pieces")
    heaviest = sum(max(pieces[name]["armor_class"] for name in slot) for slot in rules.slots.values())
    caps = rules.constant("max_dexterity") - np.array([0, heaviest])
    bare, armored = rules.band("dexterity", "min_score", np.minimum(wearer["dexterity"], caps))
    if bare == armored:
        yield from ("armor_class", "piercing_armor_class", "dexterity_modifier")


def blow(rules: Ruleset, c: Columns, attack: Attack) -> Blow:
    """Piercing is hard to land and does its whole roll; impact is easy to land and loses the soak."""
    bonus, situation = attack.bonus, attack.situation
    target = rules.constant("base_target") - bonus
    if situation["mode"] == "piercing":
        return Blow(dice.d20_at_least(target + c["piercing_armor_class"][:, None]))
    halved = situation["mode"] == "piercing as impact" and not situation["bow"]
    divisor = rules.constant("piercing_divisor") if halved else 1
    rolled = np.bincount(np.arange(len(attack.roll.chances)) // divisor, attack.roll.chances)
    return Blow(
        dice.d20_at_least(target + rules.constant("impact_armor_class") + c["dexterity_modifier"][:, None]),
        dice.reduced(rolled, c["soak"])[:, None],
    )


def steps(kit: Kit, v: Values) -> Iterable[Step]:
    """The working of one kit."""
    rules, pieces = kit.rules, kit.rules.rows("pieces")
    for name in kit.pieces:
        rule = "against impact only" if pieces[name]["impact_only"] else "adds to the rest"
        yield Step(name.capitalize(), pieces[name]["armor_class"], rule, pieces[name]["origin"])
    made, worn = rules.origin(pieces=kit.pieces), [pieces[name]["armor_class"] for name in kit.pieces]
    agile = weakest([made, rules.origin(dexterity=[v["dexterity_band"]])])
    natural = [("natural armor", v["natural_armor"])] if v["natural_armor"] else []
    yield Step("Soak", v["soak"], named_sum([*zip(kit.pieces, worn, strict=True), *natural]), made)
    yield Step("Maximum Dexterity", v["max_dexterity"], f"{rules.constant('max_dexterity')} - {sum(worn)} worn", made)
    rule = f"Dexterity {v['dexterity']} counts as {v['capped_dexterity']}"
    yield Step("Dexterity modifier", v["dexterity_modifier"], rule, agile)
    yield Step("Armor class", v["armor_class"], f"soak {v['soak']}, Dexterity {v['dexterity_modifier']:+}", agile)
    yield Step("Piercing armor class", v["piercing_armor_class"], f"{v['armor_class']} - {v['padding']} padding", agile)


SYSTEM = System(
    name="impact",
    title="An Armor Class Revision",
    short_title="Impact",
    credit="Scottenkainenland (2008)",
    idea="Armor soaks damage from an impact attack, and makes a piercing attack harder to land.",
    tables=(
        Table(
            "pieces",
            (
                tables.PIECE,
                Field("slot", "text", tidy=str.lower),
                Field("armor_class", "whole", high=100),
                Field("impact_only", "flag"),
            ),
        ),
        Table(
            "dexterity",
            (Field("band", "whole"), Field("min_score", "whole"), Field("modifier", "whole", low=-100, high=100)),
            bound="min_score",
        ),
        tables.constants("piercing_divisor"),
        tables.CONSTRUCTION,
        tables.ALIASES,
        tables.KITS,
    ),
    options=(
        Field("dexterity", "whole", "Dexterity", 10, low=3, high=40, slider=(3, 18)),
        Field("natural_armor", "whole", "Natural armor", 0, high=100, slider=(0, 10), is_armor=True),
    ),
    stats=(
        Stat("soak", "Soak", 1, where="Tx"),
        Stat("armor_class", "Armor class", 1),
        Stat("piercing_armor_class", "Piercing armor class", 1),
        Stat("max_dexterity", "Maximum Dexterity", 1, penalty=True, felt="maneuver"),
        Stat("dexterity_modifier", "Dexterity modifier", 1),
    ),
    headline="soak",
    display=Display(
        chart="attack_modes",
        chart_asks=("damage", "bow"),
        duel_asks=(("mode", "impact"),),
        duel_kit=("impact heavy scaled", "heavy scaled"),
    ),
    compute=compute,
    steps=steps,
    totals=totals,
    natural=Natural("natural_armor", lambda rules: 0, 1, adds=True),
    combat=Combat(
        blow,
        (
            Field("mode", "choice", "Attack mode", "impact", choices=MODES),
            Field("bow", "flag", "Bow, crossbow or atlatl", False),
        ),
        origin="inferred",
    ),
)
