"""Cenwulf's optional armor rules for Rolemaster: pieces add up to an armor value, which sets an armor type."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from armorlab import body, tables
from armorlab.fields import Array, Field
from armorlab.kit import Kit
from armorlab.names import listed, quote
from armorlab.ruleset import Ruleset, per_ruleset
from armorlab.system import Batch, Columns, Stat, Step, System, Values, cost_steps, sum_text
from armorlab.tables import Table, weakest

ARM = ("shoulders", "upper_arms", "elbows", "forearms", "hands")
NONE = "none"
MOST_MAGIC = 1000
PENALTIES = ("maneuver_trained", "maneuver_untrained", "quickness_penalty")


class Lookup(NamedTuple):
    """The tables as arrays. Bases run from the most encumbering to the least, and `none` is last."""

    bases: Array
    minimum: Array
    piece_base: Array
    piece_arm: Array
    steps: Array
    type_at: Array


def arm_values(rules: Ruleset, piece: str) -> list[int | None]:
    """A piece's arm covering value at each arm location that it covers; None is a dash on the page."""
    material = rules.rows("materials")[rules.rows("pieces")[piece]["material"]]
    return [material[place] for place in ARM if rules.covers[piece] & body.LOCATIONS[place.replace("_", " ")]]


@per_ruleset
def lookup(rules: Ruleset) -> Lookup:
    """The tables in the form that `compute` and the optimizer use."""
    base, floor, untrained = (rules.column("armor_types", c) for c in ("base", "min_av", "maneuver_untrained"))
    used = ~np.isnan(floor)
    names = sorted(dict.fromkeys(base[used]), key=lambda b: (b == NONE, untrained[used & (base == b)].min()))
    steps = np.unique(floor[used]).astype(np.int64)
    type_at, minimum = [], []
    for name in names:
        rows = np.flatnonzero(used & (base == name))
        rows = rows[np.argsort(floor[rows])]
        type_at.append(rows[np.searchsorted(floor[rows][1:], steps, side="right")])
        minimum.append(int(floor[rows[0]]))
    materials = rules.rows("materials")
    piece_base = [names.index(materials[material]["base"]) for material in rules.column("pieces", "material")]
    piece_arm = [sum(filter(None, arm_values(rules, piece))) for piece in rules.positions]
    bases = np.array(names, dtype=object)
    return Lookup(bases, np.array(minimum), np.array(piece_base), np.array(piece_arm), steps, np.array(type_at))


def type_row(rules: Ruleset, base: Array | slice, av: Array) -> Array:
    """The row of the armor types table for a base and an AV; below the base's minimum, its lowest."""
    found = lookup(rules)
    return found.type_at[base, np.searchsorted(found.steps[1:], av, side="right")]


def precedence(rules: Ruleset, fresh_av: Array) -> Array:
    """For each undamaged AV and each base but `none`, a rank: the qualifying base with the lowest governs."""
    count = len(lookup(rules).bases) - 1
    rank = np.broadcast_to(np.arange(count), (len(fresh_av), count))
    if rules.settings["base_choice"] == "resulting type":
        return rank + count * rules.column("armor_types", "maneuver_untrained")[type_row(rules, slice(-1), fresh_av)].T
    return rank


def ruined_at(rules: Ruleset) -> Array:
    """For each base, the AV at which it is destroyed. A base with no minimum never is."""
    minimum = lookup(rules).minimum
    return np.where(minimum > 0, minimum - rules.constant("destroyed_at"), np.iinfo(np.int64).min)


def penalties(rules: Ruleset, row: Array, skill: Array) -> Columns:
    """What follows from the row of the armor types table."""
    found = {name: rules.column("armor_types", name)[row] for name in ("armor_type", *PENALTIES)}
    return found | {"maneuver": np.minimum(found["maneuver_untrained"] + skill, found["maneuver_trained"])}


def missile_modifiers(rules: Ruleset, arm_covering: Array) -> Columns:
    """What follows from the arm covering."""
    band = rules.band("missile_bands", "min_covering", arm_covering)
    return {name: rules.column("missile_bands", name)[band] for name in ("band", "bow_modifier", "crossbow_modifier")}


def _survivors(rules: Ruleset, batch: Batch) -> Columns:
    """Judge each kit, take away what its wear destroys, and judge what is left until nothing more goes."""
    found = lookup(rules)
    count, ruin = len(found.bases), ruined_at(rules)
    fresh, base_of = rules.column("pieces", "av")[batch.piece], found.piece_base[batch.piece]
    worn = np.maximum(fresh - batch.wear, 0)
    spent = (batch.wear > 0) & (worn == 0)
    kept = np.ones(len(fresh), dtype=bool)
    wear = batch.options["wear"] + batch.options["lost"]
    while True:
        by_base = np.bincount(batch.row * count + base_of, fresh, batch.size * count).reshape(-1, count)[:, :-1]
        fresh_av, worn_av = by_base.sum(axis=1).astype(np.int64), batch.sum(worn)
        rank = np.where(by_base >= found.minimum[:-1], precedence(rules, fresh_av), np.iinfo(np.int64).max)
        base = np.where(np.bincount(batch.row[kept], minlength=batch.size) > 0, rank.argmin(axis=1), count - 1)
        ruined = worn_av - wear <= ruin[base]
        if ruined.any():
            gone = kept & ruined[batch.row] & (base_of == base[batch.row])
            wear = np.maximum(wear - batch.sum(worn * gone), 0)
        elif not (gone := kept & spent).any():
            left = np.minimum(wear, worn_av)
            return {"kept": kept, "base_row": base, "by_base": by_base, "worn_av": worn_av, "wear_left": left}
        kept, fresh, worn = kept & ~gone, fresh * ~gone, worn * ~gone


def compute(rules: Ruleset, batch: Batch) -> Columns:
    """Every stat of N kits."""
    found, state = lookup(rules), _survivors(rules, batch)
    base, av = state["base_row"], state["worn_av"] - state["wear_left"]
    left = batch if state["kept"].all() else batch.only(state["kept"])
    result = state | penalties(rules, type_row(rules, base, av), batch.options["skill"])
    arm_covering = left.total(found.piece_arm)
    magical = left.only(left.magic > 0)
    magic = magical.sum(magical.magic) / np.maximum(np.bincount(magical.row, minlength=batch.size), 1)
    bonus = batch.options["quickness_bonus"]
    quickness = np.where(bonus > 0, np.maximum(bonus - result["quickness_penalty"], 0), bonus)
    wear_modifier = np.maximum(found.minimum[base] - av, 0) * rules.constant("db_per_point")
    return result | missile_modifiers(rules, arm_covering) | {
        "base": found.bases[base],
        "av": av,
        "arm_covering": arm_covering,
        "magic_bonus": magic,
        "quickness_left": quickness,
        "wear_modifier": wear_modifier,
        "db": quickness + magic + wear_modifier,
        "weight": left.total(rules.column("pieces", "weight")),
        "price": left.total(rules.column("pieces", "price")),
    }  # fmt: skip


def _base_rule(kit: Kit, values: Values) -> str:
    found = lookup(kit.rules)
    if values["base"] == NONE:
        return "nothing is worn"
    totals = list(zip(found.bases, values["by_base"], found.minimum, strict=False))
    verdicts = [f"{b} {av:g} {'reaches' if av >= low else 'is under'} {low}" for b, av, low in totals if av or not low]
    if sum(av >= low for _, av, low in totals) == 1:
        return ", ".join(verdicts)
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
    yield Step("Armor value", v["av"], sum_text(row["av"] for row in rows) + f" - {wear} wear" * bool(wear), made)
    floor = rules.rows("armor_types")[v["armor_type"]]["min_av"]
    rule = f"AV {v['av']} reaches {floor}" if v["av"] >= floor else f"AV {v['av']} is under {floor}, so the lowest type"
    yield Step("Armor type", v["armor_type"], f"{rule} on the {v['base']} table" if names else "no armor", typed)
    rule = f"AT {v['armor_type']}: {v['maneuver_untrained']} untrained + {v['skill']} skill"
    origin = weakest([typed, "inferred"]) if v["skill"] else typed
    yield Step("Maneuver modifier", v["maneuver"], f"{rule}, at best {v['maneuver_trained']}", origin)
    yield Step("Quickness penalty", v["quickness_penalty"], f"AT {v['armor_type']}", typed)
    arms = {name: [value or 0 for value in arm_values(rules, name)] for name in names}
    rule = ", ".join(f"{name} {sum(each)}" for name, each in arms.items() if each) or "the arms are bare"
    yield Step("Arm covering", v["arm_covering"], rule, materials)
    total = f"{sum_text(value for each in arms.values() for value in each)} = {v['arm_covering']}"
    origin = weakest([materials, rules.origin(missile_bands=[v["band"]])])
    yield Step("Bow modifier", v["bow_modifier"], f"{total}, so {v['bow_modifier']}", origin)
    yield Step("Crossbow modifier", v["crossbow_modifier"], f"arm covering {v['arm_covering']}", origin)
    if magic := [f"+{each.magic}" for each in kit.intact if each.magic]:
        yield Step("Magic bonus", v["magic_bonus"], f"the mean of {listed(magic)}", "source")
    if v["wear_modifier"]:
        rule = f"{floor - v['av']} under {floor}, at {rules.constant('db_per_point')} a point"
        yield Step("Wear modifier", v["wear_modifier"], rule, rules.origin(constants=["db_per_point"]))
    rule = f"Quickness {v['quickness_bonus']} leaves {v['quickness_left']} after the penalty"
    yield Step("Defensive bonus", v["db"], f"{rule}, magic {v['magic_bonus']:+g}, wear {v['wear_modifier']:+}", typed)
    yield from cost_steps(kit, v, names)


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


def gaps(rules: Ruleset) -> Iterable[tuple[str, str]]:
    """Pieces that cover an arm location for which their material has no value."""
    for piece, row in rules.rows("pieces").items():
        if None in arm_values(rules, piece):
            places = [place for place in ARM if rules.rows("materials")[row["material"]][place] is None]
            yield piece, f"{row['material']} has no arm covering value for {listed(places)}, so it counts 0"


def _modifier(name: str) -> Field:
    return Field(name, "whole", low=-1000, high=1000)


SYSTEM = System(
    name="piecemeal",
    title="Piecemeal armor for Rolemaster",
    credit="Cenwulf",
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
    ),
    settings=(
        Field("base_choice", "choice", "Base chosen by", "worst of base", choices=("worst of base", "resulting type")),
        Field("layering", "choice", "Layering", "slots", choices=("slots", "free")),
    ),
    options=(
        Field("wear", "whole", "Wear (AV lost)", 0, slider=(0, 120), is_armor=True),
        Field("lost", "whole", "AV lost for good", 0, is_armor=True),
        Field("skill", "whole", "Armor skill bonus", 0, high=1000, slider=(0, 130)),
        Field("quickness_bonus", "whole", "Quickness bonus", 0, low=-1000, high=1000, slider=(-25, 50)),
    ),
    stats=(
        Stat("base", "Base armor"),
        Stat("av", "Armor value", 1),
        Stat("armor_type", "Armor type", 1),
        Stat("maneuver_trained", "Maneuver, trained", 1, penalty=True, on_card=False),
        Stat("maneuver_untrained", "Maneuver, untrained", 1, penalty=True, on_card=False),
        Stat("maneuver", "Maneuver modifier", 1),
        Stat("quickness_penalty", "Quickness penalty", -1, penalty=True),
        Stat("arm_covering", "Arm covering", -1, on_card=False),
        Stat("bow_modifier", "Bow modifier", 1, penalty=True),
        Stat("crossbow_modifier", "Crossbow modifier", 1, penalty=True),
        Stat("magic_bonus", "Magic bonus", on_card=False),
        Stat("wear_modifier", "Wear modifier", on_card=False),
        Stat("db", "Defensive bonus", 1, searchable=False),
        Stat("weight", "Weight", -1, "lb"),
        Stat("price", "Price", -1, "pence"),
    ),
    headline="armor_type",
    compute=compute,
    steps=steps,
    layers=layers,
    max_magic=lambda rules: np.full(len(rules.positions), MOST_MAGIC),
    wears=True,
    slot_setting=("layering", "free"),
    faults=faults,
    gaps=gaps,
)
