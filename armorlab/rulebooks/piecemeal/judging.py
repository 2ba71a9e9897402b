"""Piecemeal's rules on arrays: the base, the armor type and its penalties, and what wear destroys."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from armorlab.core import body
from armorlab.core.fields import Array
from armorlab.core.ruleset import Ruleset, per_tables
from armorlab.core.system import Batch, Columns

ARM = ("shoulders", "upper_arms", "elbows", "forearms", "hands")
NONE = "none"
PENALTIES = ("maneuver_trained", "maneuver_untrained", "quickness_penalty")


class Lookup(NamedTuple):
    """The armor types as arrays. Bases run from the most encumbering to the least, and `none` is last."""

    bases: Array
    minimum: Array
    steps: Array
    type_at: Array


@lru_cache(maxsize=4096)
def _arm_places(coverage: str) -> tuple[str, ...]:
    return tuple(place for place in ARM if body.cells(coverage) & body.LOCATIONS[place.replace("_", " ")])


def arm_values(rules: Ruleset, piece: str) -> list[int | None]:
    """A piece's arm covering value at each arm location that it covers; None is a dash in Cenwulf's table."""
    row = rules.rows("pieces")[piece]
    return [rules.rows("materials")[row["material"]][place] for place in _arm_places(row["coverage"])]


@per_tables("armor_types")
def lookup(rules: Ruleset) -> Lookup:
    """The armor types in the form that `compute` and the optimizer use."""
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
    return Lookup(np.array(names, dtype=object), np.array(minimum), steps, np.array(type_at))


@per_tables("pieces", "materials", "armor_types")
def piece_base(rules: Ruleset) -> Array:
    """For each piece, the place of its base in `lookup`."""
    bases = lookup(rules).bases.tolist()
    base_of = {material: bases.index(row["base"]) for material, row in rules.rows("materials").items()}
    return np.array([base_of[material] for material in rules.column("pieces", "material").tolist()])


@per_tables("materials")
def _arm_covering(rules: Ruleset) -> Callable[[str, str], int]:
    """The arm covering of a piece of some material and coverage."""
    materials = rules.rows("materials")
    return lru_cache(4096)(lambda name, coverage: sum(materials[name][at] or 0 for at in _arm_places(coverage)))


@per_tables("pieces", "materials")
def piece_arm(rules: Ruleset) -> Array:
    """Each piece's arm covering."""
    materials, coverages = (rules.column("pieces", name).tolist() for name in ("material", "coverage"))
    return np.array(list(map(_arm_covering(rules), materials, coverages)))


def type_row(rules: Ruleset, base: Array | slice, av: Array) -> Array:
    """The row of the armor types table for a base and an AV; below the base's minimum, its lowest."""
    found = lookup(rules)
    return found.type_at[base, np.searchsorted(found.steps[1:], av, side="right")]


def precedence(rules: Ruleset, fresh_av: Array) -> Array:
    """For each undamaged AV and each base but `none`, a rank: the qualifying base with the lowest governs."""
    count = len(lookup(rules).bases) - 1
    rank = np.broadcast_to(np.arange(count), (len(fresh_av), count))
    if rules.settings["base_choice"] == "best protection":
        return rank - count * rules.column("armor_types", "armor_type")[type_row(rules, slice(-1), fresh_av)].T
    if rules.settings["base_choice"] == "resulting type":
        return rank + count * rules.column("armor_types", "maneuver_untrained")[type_row(rules, slice(-1), fresh_av)].T
    return rank


def brink(rules: Ruleset) -> Array:
    """For each base, the least AV at which it is not destroyed. A base with no minimum never is, and stops at 0."""
    minimum = lookup(rules).minimum
    return np.where(minimum > 0, np.maximum(minimum - rules.constant("destroyed_at") + 1, 0), 0)


def penalties(rules: Ruleset, row: Array, skill: Array, burden_row: Array | None = None) -> Columns:
    """What follows from the row of the armor types table, and from any other row that the kit encumbers as."""
    types, burden_row = rules.column("armor_types", "armor_type"), row if burden_row is None else burden_row
    found = {name: rules.column("armor_types", name)[burden_row] for name in PENALTIES}
    found["maneuver"] = np.minimum(found["maneuver_untrained"] + skill, found["maneuver_trained"])
    return found | {"armor_type": types[row], "encumbers_as": types[burden_row]}


@per_tables("armor_types")
def clumsiest_last(rules: Ruleset) -> Array:
    """The rows of the armor types table, in order of their untrained maneuver modifier and then their Quickness."""
    untrained, quickness = (rules.column("armor_types", name) for name in ("maneuver_untrained", "quickness_penalty"))
    return np.lexsort((rules.column("armor_types", "armor_type"), quickness, -untrained))


@per_tables("pieces", "armor_types")
def piece_burden(rules: Ruleset) -> Array:
    """For each piece, the place in `clumsiest_last` of the armor type that it encumbers as; -1 for an ordinary one."""
    places = {key: i for i, key in enumerate(rules.column("armor_types", "armor_type")[clumsiest_last(rules)].tolist())}
    return np.array([places.get(own, -1) for own in rules.column("pieces", "encumbers_as").tolist()])


def _burden_row(rules: Ruleset, batch: Batch, row: Array) -> Array:
    """The row whose penalties a kit has.

    A piece such as a mithril shirt encumbers as a type of its own. A kit with one has the clumsier of that type and
    the type that its ordinary pieces would be alone, undamaged.
    """
    own = piece_burden(rules)[batch.piece]
    if (own < 0).all():
        return row
    special, order = np.full(batch.size, -1), clumsiest_last(rules)
    np.maximum.at(special, batch.row, own)
    rest = batch.only(own < 0)
    rest_row = type_row(rules, undamaged_base(rules, rest), rest.total(rules.column("pieces", "av")))
    return np.where(special < 0, row, order[np.maximum(special, np.argsort(order)[rest_row])])


def defenses(rules: Ruleset, options: Columns, quickness_penalty: Array, magic: Array, wear_modifier: Array) -> Columns:
    """The DB in melee and against missiles. The Quickness penalty eats only a positive Quickness bonus."""
    bonus = options["quickness_bonus"]
    quickness = np.where(bonus > 0, np.maximum(bonus - quickness_penalty, 0), bonus)
    unshielded = quickness + magic + wear_modifier + options["other_db"]
    found = {"quickness_left": quickness, "db": unshielded, "missile_db": unshielded}
    for name, shield in rules.rows("shields").items() if options["shield"].any() else ():
        held = options["shield"] == name
        found["db"] = found["db"] + held * shield["melee_db"]
        found["missile_db"] = found["missile_db"] + held * shield["missile_db"]
    return found


def missile_modifiers(rules: Ruleset, arm_covering: Array) -> Columns:
    """What follows from the arm covering."""
    band = rules.band("missile_bands", "min_covering", arm_covering)
    return {name: rules.column("missile_bands", name)[band] for name in ("band", "bow_modifier", "crossbow_modifier")}


def _by_base(rules: Ruleset, batch: Batch) -> Array:
    """For each kit, the undamaged AV of each base but `none`."""
    found, fresh = lookup(rules), rules.column("pieces", "av")[batch.piece]
    count = len(found.bases)
    totals = np.bincount(batch.row * count + piece_base(rules)[batch.piece], fresh, batch.size * count)
    return totals.reshape(-1, count)[:, :-1]


def _counts(batch: Batch) -> Array:
    return np.bincount(batch.row, minlength=batch.size)


def _governing(rules: Ruleset, counts: Array, by_base: Array) -> Array:
    found, fresh_av = lookup(rules), by_base.sum(axis=1).astype(np.int64)
    rank = np.where(by_base >= found.minimum[:-1], precedence(rules, fresh_av), np.iinfo(np.int64).max)
    return np.where(counts > 0, rank.argmin(axis=1), len(found.bases) - 1)


def undamaged_base(rules: Ruleset, batch: Batch) -> Array:
    """Each kit's base before wear destroys anything."""
    return _governing(rules, _counts(batch), _by_base(rules, batch))


def _survivors(rules: Ruleset, batch: Batch) -> Columns:
    """Judge each kit, take away what its wear destroys, and judge what is left until nothing more goes."""
    found, base_of = lookup(rules), piece_base(rules)[batch.piece]
    worn = np.maximum(rules.column("pieces", "av")[batch.piece] - batch.wear, 0)
    spent = (batch.wear > 0) & (worn == 0)
    kept, counts = np.ones(len(worn), dtype=bool), _counts(batch)
    by_base, worn_av = _by_base(rules, batch), batch.sum(worn)
    wear = given = batch.options["wear"] + batch.options["lost"]
    while True:
        base = _governing(rules, counts, by_base)
        fatal = worn_av - found.minimum[base] + rules.constant("destroyed_at")  # the wear that destroys the base
        ruined = (found.minimum[base] > 0) & (np.minimum(wear, worn_av) >= fatal)
        if ruined.any():
            gone = kept & (base_of == np.where(ruined, base, -1)[batch.row])
        elif not (gone := kept & spent).any():
            shares = {"wear_left": np.minimum(wear, worn_av), "wear_taken": given - wear}
            return shares | {"kept": kept, "base_row": base, "by_base": by_base, "worn_av": worn_av}
        lost = batch.only(gone)
        lost_av = lost.sum(worn[gone])  # a piece that is spent has none, and so takes no wear with it
        wear = wear - np.minimum(np.maximum(fatal, 0), lost_av)
        kept, counts = kept & ~gone, counts - _counts(lost)
        by_base, worn_av = by_base - _by_base(rules, lost), worn_av - lost_av


def compute(rules: Ruleset, batch: Batch) -> Columns:
    """Every stat of N kits."""
    found, state = lookup(rules), _survivors(rules, batch)
    base, av = state["base_row"], state["worn_av"] - state["wear_left"]
    left = batch if state["kept"].all() else batch.only(state["kept"])
    row = type_row(rules, base, av)
    result = state | penalties(rules, row, batch.options["skill"], _burden_row(rules, left, row))
    arm_covering = left.total(piece_arm(rules))
    magical = left.only(left.magic > 0)
    magic = magical.sum(magical.magic) / np.maximum(_counts(magical), 1)
    wear_modifier = np.maximum(found.minimum[base] - av, 0) * rules.constant("db_per_point")
    result |= defenses(rules, batch.options, result["quickness_penalty"], magic, wear_modifier)
    return result | missile_modifiers(rules, arm_covering) | {
        "base": found.bases[base],
        "av": av,
        "arm_covering": arm_covering,
        "magic_bonus": magic,
        "wear_modifier": wear_modifier,
        "weight": left.total(rules.column("pieces", "weight")),
        "price": left.total(rules.column("pieces", "price")),
    }  # fmt: skip
