"""Ar Kayon's dice rank system: a blow that lands meets an armor check, rolled on a smaller die for better armor."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from armorlab.core import body, dice, tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field
from armorlab.core.kit import Kit
from armorlab.core.names import listed, quote
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.system import Attack, Batch, Blow, Columns, Combat, Display, Stat, Step, System, Values, named_sum
from armorlab.core.tables import Rows, Table, weakest

REGIONS = ("head", "torso", "arms", "legs")
ROLLS = ("roll_1", "roll_2", "roll_3")
USUAL_GRADE = "good"
USUAL_DEGREE = 2
AIMED = ("hands", "feet", "neck", "groin", "underarms")


def pieces(rows: Mapping[str, Rows]) -> Rows:
    """Every material on every area."""
    return {
        f"{material} {area}": {
            "material": material,
            "slot": area,
            "points": made["points"] * place["multiplier"],
            "origin": weakest([made["origin"], place["origin"]]),
        }
        for material, made in rows["materials"].items()
        for area, place in rows["areas"].items()
    }


@per_ruleset
def _per_piece(rules: Ruleset) -> Columns:
    """What each piece adds to a kit's totals."""
    slot = rules.column("pieces", "slot")
    areas = [rules.rows("areas")[area] for area in slot]
    found = {"points": rules.column("pieces", "points"), "weighting": np.array([a["multiplier"] for a in areas])}
    found |= {region: np.array([area["region"] == region for area in areas]) for region in REGIONS}
    return found | {area: slot == area for area in ("face", *AIMED)}


def summary(rules: Ruleset, options: Values) -> Array:
    """The totals that decide every stat, by piece."""
    each = _per_piece(rules)
    names = ["points", "face", "head", *(["weighting", *REGIONS[1:]] if rules.settings["method"] == "coverage" else [])]
    names += [options["aim"]] if options.get("aim") else []  # a search against an aimed attack
    counted = ~(each["face"] & (options["visor"] == "raised"))
    return np.column_stack([each[name] * (counted | (name in ("face", "head"))) for name in names])


def _coverage_rank(rules: Ruleset, bare: Columns) -> Array:
    steps = rules.rows("coverage_steps").values()
    rank = sum((bare[step["region"]] >= step["min_bare"] for step in steps), np.zeros_like(bare["head"]))
    ranks = rules.column("ranks", "dice_rank")
    return ranks[rules.band("ranks", "dice_rank", rank)]


def compute(rules: Ruleset, batch: Batch) -> Columns:
    """Every stat of N kits, and the rank by both methods."""
    each, o = _per_piece(rules), batch.options
    helmet = batch.total(each["head"]) > 0
    counted = batch.only(~(each["face"][batch.piece] & (o["visor"] == "raised")[batch.row]))
    total = {name: counted.total(column) for name, column in each.items()}
    regions = rules.column("areas", "region")
    bare = {region: (regions == region).sum() - total[region] for region in REGIONS}
    by_points = rules.column("ranks", "dice_rank")[rules.band("ranks", "min_points", total["points"])]
    by_coverage = _coverage_rank(rules, bare)
    mean = total["points"] / np.maximum(total["weighting"], 1)
    worth = rules.column("strengths", "points")
    order = np.argsort(worth)
    nearest = order[np.searchsorted((worth[order][1:] + worth[order][:-1]) / 2, mean, side="right")]
    coverage = rules.settings["method"] == "coverage"
    grade = (
        rules.column("strengths", "strength")[nearest] if coverage else np.full(batch.size, USUAL_GRADE, dtype=object)
    )
    rank = by_coverage if coverage else by_points
    rolled = rules.column("ranks", "dice")
    return {f"bare_{region}": count for region, count in bare.items()} | {
        **{f"covers_{area}": total[area] > 0 for area in AIMED},
        "points": total["points"],
        "points_rank": by_points,
        "coverage_rank": by_coverage,
        "dice_rank": rank,
        "dice": np.where(rolled.astype(bool), rolled, "none")[rules.band("ranks", "dice_rank", rank)],
        "mean_points": mean,
        "helmet": helmet,
        "strength": np.where(o["grade"].astype(bool), o["grade"], grade),
        "flank_bonus": np.where(helmet, rules.constant("helmet_flank_bonus"), rules.constant("flank_bonus")),
        "fatigue_check": total["face"] > 0,
        "skill_penalty": (helmet & (o["unfamiliar_helmet"] | o["bad_helmet"])) * rules.constant("helmet_skill_penalty"),
    }  # fmt: skip


@per_ruleset
def degrees(rules: Ruleset) -> Array:
    """By rank and strength grade, the chance that a check gives degree 0, 1, 2 or 3. A roll of 0 reads as 1."""
    found = np.zeros((len(rules.rows("ranks")), len(rules.rows("strengths")), 4))
    for i, rolled in enumerate(rules.column("ranks", "dice")):
        chances = dice.read(rolled).chances if rolled else np.eye(len(ROLLS) + 2)[-1]
        for j, grade in enumerate(rules.rows("strengths").values()):
            gives = [grade[ROLLS[max(roll, 1) - 1]] if roll <= len(ROLLS) else 0 for roll in range(len(chances))]
            found[i, j] = np.bincount(gives, chances, 4)
    return found


def _attack(rules: Ruleset, c: Columns, situation: Values) -> Array:
    """By kit, the chance of each degree of attack."""
    if situation["attack_rank"] is None:
        if situation["flanking"]:
            raise ArmorError("Flanking changes the attacker's dice rank. Give attack_rank instead of degree.")
        return np.tile(np.eye(4)[situation["degree"] or USUAL_DEGREE], (len(c["points"]), 1))
    if situation["degree"] is not None:
        raise ArmorError("An attack is a degree or an attack_rank. Give one, not both.")
    rank = rules.band("ranks", "dice_rank", situation["attack_rank"] + situation["flanking"] * c["flank_bonus"])
    return degrees(rules)[rank, list(rules.rows("strengths")).index(USUAL_GRADE)]


def blow(rules: Ruleset, c: Columns, attack: Attack) -> Blow:
    """An attack's degree less the protection of the armor check. An aimed attack on a bare area meets no check."""
    bonus, situation = attack.bonus, attack.situation
    thrown, grades = _attack(rules, c, situation), {name: i for i, name in enumerate(rules.rows("strengths"))}
    protection = degrees(rules)[rules.band("ranks", "dice_rank", c["dice_rank"]), [grades[g] for g in c["strength"]]]
    if situation["aim"]:
        protection = np.where(c[f"covers_{situation['aim']}"][:, None], protection, np.eye(4)[0])
    hit, effect = thrown[:, 1:].sum(axis=1), np.zeros_like(thrown)
    for degree in range(1, 4):
        for stopped in range(4):
            effect[:, max(degree - stopped, 0)] += thrown[:, degree] * protection[:, stopped]
    effect /= np.where(hit > 0, hit, 1)[:, None]
    return Blow(np.repeat(hit[:, None], len(bonus), axis=1), effect[:, None])


def steps(kit: Kit, v: Values) -> Iterable[Step]:
    """The working of one kit."""
    rules, raised = kit.rules, v["visor"] == "raised"
    rows = {name: rules.rows("pieces")[name] for name in kit.pieces}
    lifted = [name for name, row in rows.items() if raised and row["slot"] == "face"]
    points = [(name, row["points"]) for name, row in rows.items() if row["points"] and name not in lifted]
    made, ranked = rules.origin(pieces=kit.pieces), rules.origin(ranks=[v["dice_rank"]])
    visor = "; a raised visor leaves the face bare" if lifted else ""
    yield Step("Points", v["points"], named_sum(points) + visor, made)
    if rules.settings["method"] == "coverage":
        reached = [
            name for name, s in rules.rows("coverage_steps").items() if v[f"bare_{s['region']}"] >= s["min_bare"]
        ]
        rule = f"a rank each for leaving bare {listed(reached)}" if reached else "nothing that counts is bare"
        yield Step("Dice rank", v["dice_rank"], rule, rules.origin(coverage_steps=reached))
        grading = f"the covered areas average {v['mean_points']:.3g} points"
    else:
        floor = rules.rows("ranks")[v["dice_rank"]]["min_points"]
        yield Step("Dice rank", v["dice_rank"], f"rank {v['dice_rank']} starts at {floor} points", ranked)
        grading = "the usual strength when ranking by points"
    is_checked = v["dice"] != "none"
    yield Step("Dice", v["dice"], "a roll of 1 to 3 protects" if is_checked else "no armor check", ranked)
    gives = f"rolls of 1, 2 and 3 stop {listed(rules.rows('strengths')[v['strength']][roll] for roll in ROLLS)} degrees"
    stated = kit.options["grade"] is not None
    origin = weakest([rules.origin(strengths=[v["strength"]]), "source" if stated else "inferred"])
    rule = f"{'as stated' if stated else grading}; {gives}" if is_checked else "it counts only in an armor check"
    yield Step("Strength", v["strength"], rule, origin)
    fixed = rules.origin(constants=rules.rows("constants"))
    rule = "a helmet narrows the wearer's vision" if v["helmet"] else "the usual bonus, as the head is bare"
    yield Step("Flanker's bonus (ranks)", v["flank_bonus"], rule, fixed)
    rule = "after any hit or critical miss with the face closed" if v["fatigue_check"] else "the face is open"
    yield Step("Fatigue check", v["fatigue_check"], rule, "source")
    rule = "the helmet is familiar and fits" if v["helmet"] else "the head is bare"
    if v["helmet"] and (v["unfamiliar_helmet"] or v["bad_helmet"]):
        rule = "for an unfamiliar, ill-fitting or damaged helmet; never stacks"
    yield Step("Skill penalty", v["skill_penalty"], rule, fixed)
    exposed = [area for area in AIMED if not v[f"covers_{area}"]]
    rule = "these meet no armor check" if exposed else "every area that can be aimed at is covered"
    yield Step("Open to aimed attacks", listed(exposed), rule if is_checked else "no attack meets a check", "inferred")


def idle(kit: Kit, situation: Values) -> Iterable[tuple[str, str]]:
    """The controls that change nothing for this kit, and why."""
    v = kit.values
    if not any(kit.rules.rows("pieces")[name]["slot"] == "face" for name in kit.pieces):
        yield "visor", "nothing is worn on the face"
    for name, other in (("unfamiliar_helmet", "bad_helmet"), ("bad_helmet", "unfamiliar_helmet")):
        if not v["helmet"]:
            yield name, "the head is bare"
        elif v[other] and not v[name]:
            yield name, "the helmet has its penalty already, which never stacks"
    if v["dice"] == "none":
        yield "aim", "this kit has no armor check to get past"
    elif all(v[f"covers_{area}"] for area in AIMED):
        yield "aim", "every area that can be aimed at is covered"


def layers(rules: Ruleset) -> dict[str, tuple[body.Layer, ...]]:
    """Each piece is one layer. A new material that is not `like` a known one takes after the nearest in points."""
    book, like = rules.book.rows("materials"), {}
    for name, row in rules.rows("materials").items():
        nearest = min(book, key=lambda other, row=row: abs(book[other]["points"] - row["points"]))  # type: ignore[misc]
        like[name] = row["like"] or (name if name in body.MATERIALS else book[nearest]["like"] or nearest)
    cells = {name: body.cells(row["coverage"]) for name, row in rules.rows("areas").items()}
    return {
        piece: (body.Layer(piece, row["material"], like[row["material"]], cells[row["slot"]]),)
        for piece, row in rules.rows("pieces").items()
    }


def faults(rules: Ruleset) -> Iterable[str]:
    """Tables that would leave a rank or a grade undefined."""
    if USUAL_GRADE not in rules.rows("strengths"):
        yield f"The table strengths needs its row {quote(USUAL_GRADE)}, which attacks and the points method read."
    floors: list[Any] = [row["min_points"] for _, row in sorted(rules.rows("ranks").items())]
    if not floors or floors != sorted(set(floors), reverse=True):
        yield "In ranks, min_points must fall as dice_rank rises."


def method_ranks(rules: Ruleset) -> pd.DataFrame:
    """The rank by both methods for each material, over the areas of each named kit."""
    if "coverage_steps" not in rules.tables:
        raise ArmorError(f"This compares the dice rank system's two methods, which {rules.label} has not.")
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


SYSTEM = System(
    name="dicerank",
    title="The dice rank system",
    short_title="Dice rank",
    credit="“A dark fantasy using the dice rank system”, by Ar Kayon",
    idea="Armor sets the die of an armor check, which takes degrees off a blow that has landed.",
    tables=(
        Table(
            "materials",
            (Field("material", "text", tidy=tables.piece_name), Field("points", "whole", high=100), tables.LIKE),
        ),
        Table(
            "areas",
            (
                Field("area", "text"),
                Field("region", "choice", choices=(*REGIONS, "aimed")),
                Field("multiplier", "whole", high=20),
                Field("coverage", "text", optional=True, tidy=body.tidy_coverage),
            ),
            closed=True,
        ),
        Table(
            "pieces",
            (tables.PIECE, Field("material", "text"), Field("slot", "text"), Field("points", "whole")),
            derive=pieces,
        ),
        Table(
            "ranks",
            (
                Field("dice_rank", "whole", high=100),
                Field("dice", "text", optional=True, tidy=dice.tidy),
                Field("min_points", "whole"),
            ),
            stat="dice_rank",
        ),
        Table(
            "coverage_steps",
            (Field("step", "text"), Field("region", "choice", choices=REGIONS), Field("min_bare", "whole", high=20)),
        ),
        Table(
            "strengths",
            (
                Field("strength", "text"),
                Field("points", "whole", high=100),
                *(Field(r, "whole", high=3) for r in ROLLS),
            ),
        ),
        tables.constants(),
        tables.ALIASES,
        tables.KITS,
    ),
    settings=(
        Field(
            "method",
            "choice",
            "Method",
            "points",
            choices=("points", "coverage"),
            words=(("points", "rank by points"), ("coverage", "rank by coverage")),
        ),
    ),
    options=(
        Field("visor", "choice", "Visor", "down", choices=("down", "raised"), uncovers="Fa"),
        Field("grade", "choice", "Stated strength", refers="strengths", optional=True, is_armor=True),
        Field("unfamiliar_helmet", "flag", "Unfamiliar helmet", False),
        Field("bad_helmet", "flag", "Ill-fitting or damaged helmet", False),
    ),
    stats=(
        Stat("points", "Points", 1),
        Stat("dice_rank", "Dice rank", -1),
        Stat("dice", "Dice"),
        Stat("strength", "Strength"),
        Stat("flank_bonus", "Flanker's bonus", 1, "ranks", penalty=True),
        Stat("fatigue_check", "Fatigue check", -1, penalty=True),
        Stat("skill_penalty", "Skill penalty", 1, penalty=True),
    ),
    headline="dice_rank",
    display=Display(
        chart="armor_check",
        chart_asks=("aim",),
        idle=idle,
        duel_asks=(("degree", 2),),
        duel_kit=("dice rank mail", "mail suit"),
    ),
    compute=compute,
    steps=steps,
    combat=Combat(
        blow,
        (
            Field("degree", "whole", "Attack degree", low=1, high=3, optional=True),
            Field("attack_rank", "whole", "Attacker's dice rank", high=6, optional=True),
            Field("flanking", "flag", "Flanking", False),
            Field("aim", "choice", "Aimed at", choices=AIMED, optional=True),
        ),
        origin="inferred",
        unit="degrees",
    ),
    layers=layers,
    faults=faults,
    totals=lambda rules, wearer: ("points", "fatigue_check"),
    summary=summary,
)
