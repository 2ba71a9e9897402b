"""AD&D first edition, with one campaign's rules: a descending armor class against the fighter's attack matrix."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from armorlab.core import dice, tables
from armorlab.core.fields import Array, Field
from armorlab.core.kit import Kit
from armorlab.core.kit_text import Worn
from armorlab.core.names import listed, quote
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import (
    Attack,
    Batch,
    Blow,
    Columns,
    Combat,
    Display,
    Guard,
    Natural,
    Stat,
    Step,
    System,
    Values,
    cost_steps,
    specials,
)
from armorlab.core.tables import Table, weakest

BULKS = ("non", "fairly", "bulky")
RATINGS = range(2, 11)
NEEDS = {"suit": ("armor_class", "move", "removal"), "shield": ("shield_value", "blocks"), "helm": ("armor_class",)}
BUCKLER = "buckler"
PAST_THE_SHIELD = "AC once the shield is used up"
BULK_WORDS = (("non", "not bulky"), ("fairly", "fairly bulky"))
MAGIC_RULES = {
    "campaign": "the campaign",
    "dmg": "the Dungeon Masters Guide",
    "weightless": "the weightless reading",
    "polyhedron 1": "Polyhedron 1",
    "polyhedron 7": "Polyhedron 7",
}


def _of(rules: Ruleset, column: str, piece: Array, bare: float) -> Array:
    """A numeric column for each kit's piece, or `bare` where it has none."""
    return np.where(piece < 0, bare, rules.column("pieces", column)[piece])


def _burden(rules: Ruleset, batch: Batch, suit: Array, magical: Array) -> Columns:
    """Weight, bulk and move, with magic armor under the chosen rule."""
    rule = rules.rows("magic_rules")[rules.settings["magic_armor"]]
    slot = rules.column("pieces", "slot")[batch.piece]
    enchanted, weight = (slot == "suit") & (batch.magic > 0), rules.column("pieces", "weight")[batch.piece]
    bulk = np.array([BULKS.index(each) for each in rules.column("pieces", "bulk")])[batch.piece]
    bulk = np.where((slot == "shield") & (batch.magic > 0), 0, bulk - enchanted * rule["bulk_steps"])
    worst = np.zeros(batch.size, dtype=np.int64)
    np.maximum.at(worst, batch.row, bulk)
    free = rules.constant("unarmored_move")
    move = _of(rules, "move", suit, free)
    if rules.settings["scale_move"] == 6:
        by_book = _of(rules, "book_move", suit, np.nan)
        move = np.where(np.isnan(by_book), move, by_book)
    faster = np.minimum(move + magical * rule["move_steps"] * rules.constant("move_step"), np.maximum(free, move))
    return {
        "weight": batch.sum(weight * np.where(enchanted, rule["weight_share"], 1)),
        "encumbrance": batch.sum(weight * np.where(enchanted, rule["encumbrance_share"], 1)),
        "bulk": np.array(BULKS, dtype=object)[worst],
        "move": faster.astype(np.int64),
        "price": batch.total(rules.column("pieces", "price")),
    }


def _removal(rules: Ruleset, batch: Batch) -> Columns:
    times = [rules.rows("removal").get(like) for like in rules.column("pieces", "removal")]
    least, most = (batch.total(np.array([t[c] if t else 0 for t in times])) for c in ("least_rounds", "most_rounds"))
    return {"least_rounds": least, "remove_rounds": most, "shed_rounds": most / rules.constant("emergency_divisor")}


def compute(rules: Ruleset, batch: Batch) -> Columns:
    """Every stat of N kits."""
    o, bare, slot = batch.options, rules.constant("unarmored_class"), rules.column("pieces", "slot")
    (suit, suit_magic), (shield, shield_magic), (helm, helm_magic) = (batch.pick(slot == name) for name in NEEDS)
    band = rules.band("dexterity", "min_score", o["dexterity"])
    dexterity = rules.column("dexterity", "adjustment")[band] * (o["direction"] != "rear")
    facing = (shield >= 0) & ((o["direction"] == "front") | (o["direction"] == "left"))
    plain, blocks = (_of(rules, column, shield, 0).astype(np.int64) for column in NEEDS["shield"])
    against_missiles = o["missile"] & (blocks >= rules.constant("large_shield_blocks"))
    extra = against_missiles * (rules.settings["large_shield_missiles"] - 1)
    shield_value = facing * (plain + extra + shield_magic)
    suit_class = _of(rules, "armor_class", suit, bare).astype(np.int64)
    open_class = suit_class - suit_magic + dexterity
    helm_class = _of(rules, "armor_class", helm, bare).astype(np.int64)
    head_apart = (helm >= 0) | o["bareheaded"]
    head_class = np.where(head_apart, helm_class - helm_magic + dexterity, open_class)
    # A monster's AC already holds its agility. Armor counts only where it does better.
    monster, undressed = ~np.isnan(o["monster_ac"]), (suit < 0) & (shield < 0) & (helm < 0)
    classes = [
        np.where(monster & undressed, o["monster_ac"], np.fmin(worn, o["monster_ac"])).astype(np.int64)
        for worn in (open_class - shield_value, open_class, head_class)
    ]
    open_rating = np.where(monster & (suit < 0), o["monster_rating"], suit_class)
    return _burden(rules, batch, suit, suit_magic > 0) | _removal(rules, batch) | {
        "armor_class": classes[0],
        "open_class": classes[1],
        "head_armor_class": classes[2],
        "armor_rating": open_rating - facing * plain,
        "open_rating": open_rating,
        "head_rating": helm_class,
        "head_apart": head_apart & ~(monster & undressed),
        "shield_value": shield_value,
        "attacks_blocked": facing * blocks,
        "buckler": (shield == rules.positions.get(BUCKLER, -2)) & ~o["small_wearer"],
        "dexterity_band": rules.column("dexterity", "band")[band],
        "dexterity_adjustment": dexterity,
    }  # fmt: skip


def totals(rules: Ruleset, wearer: Values) -> Iterable[str]:
    """The stats that add up. A helm replaces the suit's head AC, and a monster takes the better of two classes."""
    yield from ("attacks_blocked", "move", "weight", "encumbrance", "price", "remove_rounds", "shed_rounds")
    if wearer["monster_ac"] is None:
        yield from ("armor_class", "armor_rating")


def refusals(rules: Ruleset, batch: Batch) -> Iterable[tuple[Array, str]]:
    """Kits that contradict themselves."""
    helmed = batch.total(rules.column("pieces", "slot") == "helm") > 0
    yield helmed & batch.options["bareheaded"], "A wearer in a helm is not bareheaded. Leave out one or the other."
    rated = np.isnan(batch.options["monster_ac"]) & ~np.isnan(batch.options["monster_rating"])
    yield rated, "A monster's rating goes with the monster's own AC. Give that too."


def roll_needed(rules: Ruleset, level: int, armor_class: Array) -> Array:
    """The fighter matrix: what d20 plus bonuses must reach."""
    plain = (
        rules.column("fighter_matrix", "base")[rules.band("fighter_matrix", "min_level", np.array(level))] - armor_class
    )
    return np.where(plain <= 20, plain, np.maximum(plain - rules.constant("repeated_twenties"), 20))


def blow(rules: Ruleset, c: Columns, attack: Attack) -> Blow:
    """A fighter's attack, which may meet the head, the shield or the body."""
    bonus, situation = attack.bonus, attack.situation
    weapon = rules.rows("weapons").get(situation["weapon"]) if rules.settings["weapon_adjustments"] == "on" else None
    adjustments = np.array([weapon[f"rating_{rating}"] if weapon else 0 for rating in RATINGS])

    def chance(armor_class: Array, rating: Array, slack: Array | int = 0) -> Array:
        needed = roll_needed(rules, situation["level"], armor_class)
        if weapon:
            column = np.clip(np.nan_to_num(rating), RATINGS[0], RATINGS[-1]).astype(np.int64) - RATINGS[0]
            needed = needed - np.where(np.isnan(rating), 0, adjustments[column])
        return dice.d20_at_least((needed - slack)[:, None] - bonus)

    aimed = c["bareheaded"] & situation["intelligent"]
    one_in = np.where(aimed, rules.constant("aimed_blow_one_in"), rules.constant("head_blow_one_in"))
    to_head = (c["head_apart"] / one_in)[:, None]
    head_hit = to_head * chance(c["head_armor_class"], c["head_rating"])
    shielded = chance(c["armor_class"], c["armor_rating"])
    hit, uses = head_hit + (1 - to_head) * shielded, c["attacks_blocked"]
    if rules.settings["shield_use"] == "book":
        one_opponent = -(-situation["attacks"] // situation["opponents"])
        miss_spends, uses = 1 - hit, np.where(c["buckler"] & (uses > 0), one_opponent, uses)
    else:
        miss_spends = (1 - to_head) * (chance(c["armor_class"], c["armor_rating"], c["shield_value"]) - shielded)
    unshielded = head_hit + (1 - to_head) * chance(c["open_class"], c["open_rating"])
    return Blow(unshielded, guard=Guard(uses, hit, miss_spends))


def implied(rules: Ruleset, situation: Values, options: Values) -> Values:
    """A named weapon gives its own damage, and says whether it is a missile."""
    weapon = rules.rows("weapons").get(situation["weapon"])
    if weapon is None:
        return {}
    damage = weapon["damage_large" if options["large"] else "damage"]
    return {"damage": damage, "missile": weapon["missile"] or options["missile"]}


def _class_rule(kit: Kit, v: Values, suit: Worn | None, shield: Worn | None) -> str:
    """What adds up to the armor class, in words."""
    if suit:
        parts = [f"{suit.piece} {kit.rules.rows('pieces')[suit.piece]['armor_class']}"]
    else:
        parts = [f"no armor {kit.rules.constant('unarmored_class')}"]
    if suit and suit.magic:
        parts.append(f"magic {-suit.magic}")
    if shield:
        parts.append(f"{shield.piece} {-v['shield_value']} from the {v['direction']}")
    if v["direction"] == "rear":
        parts.append("no Dexterity from the rear")
    else:
        parts.append(f"Dexterity {v['dexterity']} gives {v['dexterity_adjustment']:+}")
    if kit.options["monster_ac"] is None:
        return ", ".join(parts)
    own = f"the monster's own AC {v['monster_ac']:g}"
    return ", ".join([own, "or if better", *parts]) if kit.pieces else own


def _head_rule(v: Values, suit: Worn | None, helm: Worn | None) -> str:
    if helm:
        cover = f"the {helm.piece}"
    elif suit and not v["bareheaded"]:
        cover = "the suit's own helmet"
    else:
        cover = "a bare head"
    dexterity = "no Dexterity" if v["direction"] == "rear" else "Dexterity"
    return f"{cover}, with {dexterity} and no shield"


def _shield_rule(rules: Ruleset, v: Values) -> str:
    if not v["attacks_blocked"]:
        return f"no shield from the {v['direction']}"
    if rules.settings["shield_use"] != "book":
        return "a round, used up by a hit or a miss by the shield's value"
    return "opponent a round, however many attacks it makes" if v["buckler"] else "a round, used up by each attack"


def _burden_steps(kit: Kit, v: Values, suit: Worn | None) -> Iterable[Step]:
    rules, note, origin = kit.rules, "", kit.rules.origin(pieces=kit.pieces)
    if suit and suit.magic:
        note = f"; magic armor as in {MAGIC_RULES[rules.settings['magic_armor']]}"
        origin = weakest([origin, rules.origin(magic_rules=[rules.settings["magic_armor"]])])
    yield Step("Bulk", v["bulk"], f"the bulkiest piece{note}", origin)
    yield Step("Move (inches)", v["move"], f"set by the suit{note}", origin)
    weight, price = cost_steps(kit, v, kit.pieces)
    yield weight._replace(rule=weight.rule + note, origin=origin)
    yield Step("Encumbrance (lb)", v["encumbrance"], f"the weight that counts against movement{note}", origin)
    magical = any(each.magic for each in kit.worn)
    yield price._replace(rule=f"{price.rule}, without the magic") if magical else price


def _removal_step(rules: Ruleset, v: Values, suit: Worn) -> Step:
    like, least, most = rules.rows("pieces")[suit.piece]["removal"], v["least_rounds"], v["remove_rounds"]
    span = most if least == most else f"{least} to {most}"
    origin = weakest([rules.origin(removal=[like]), "source" if like == suit.piece else "inferred"])
    return Step("Rounds to remove", most, f"{span} for {like}; {v['shed_rounds']:g} in an emergency", origin)


def steps(kit: Kit, v: Values) -> Iterable[Step]:
    """The working of one kit."""
    rules = kit.rules
    by_slot = {rules.rows("pieces")[each.piece]["slot"]: each for each in kit.worn}
    suit, shield, helm = by_slot.get("suit"), by_slot.get("shield"), by_slot.get("helm")
    made, agile = rules.origin(pieces=kit.pieces), rules.origin(dexterity=[v["dexterity_band"]])
    yield Step("Armor class", v["armor_class"], _class_rule(kit, v, suit, shield), weakest([made, agile]))
    if blocks := v["attacks_blocked"]:
        who = "a second attacker" if blocks == 1 else f"any attacker after {blocks} uses in a round"
        rule = f"what {who} meets: {_class_rule(kit, v, suit, None)}"
        yield Step(PAST_THE_SHIELD, v["open_class"], rule, weakest([made, agile]))
    unrated = np.isnan(v["armor_rating"])
    rule = "a monster given by AC has none" if unrated else "armor and shield, no magic or Dexterity"
    yield Step("Armor rating", v["armor_rating"], rule, made)
    yield Step("Head armor class", v["head_armor_class"], _head_rule(v, suit, helm), weakest([made, "inferred"]))
    if shield:
        yield Step("Attacks blocked", v["attacks_blocked"], _shield_rule(rules, v), made)
    yield from _burden_steps(kit, v, suit)
    if suit:
        yield _removal_step(rules, v, suit)
    yield from specials(kit)


def _idle_with_shield(kit: Kit, situation: Values, shield: Values | None) -> Iterable[tuple[str, str]]:
    rules, v = kit.rules, kit.values
    weapon = rules.rows("weapons").get(situation["weapon"])
    is_large = shield is not None and shield["blocks"] >= rules.constant("large_shield_blocks")
    is_better = is_large and rules.settings["large_shield_missiles"] > 1
    if shield is None:
        yield "shield_use", "no shield is carried"
    if not is_large:
        yield from ((name, "no large shield is carried") for name in ("missile", "large_shield_missiles"))
    elif weapon and weapon["missile"]:
        yield "missile", "the attacker's weapon is a missile already"
    elif not is_better:
        yield "missile", "under Settings, a large shield is no better against missiles"
    if is_large and not v["missile"]:
        yield "large_shield_missiles", "the attack is not a missile"
    if BUCKLER not in kit.pieces or rules.settings["shield_use"] != "book":
        why = "it matters only to a buckler, when Settings has shields used up by every attack"
        yield from (("opponents", why), ("small_wearer", why))
    elif v["small_wearer"]:
        yield "opponents", "a halfling's or gnome's buckler counts as a small shield"
    if weapon and rules.settings["weapon_adjustments"] == "off" and not is_better:
        yield "weapon", "weapon adjustments are off under Settings"


def idle(kit: Kit, situation: Values) -> Iterable[tuple[str, str]]:
    """The controls that change nothing for this kit, and why."""
    rules, v = kit.rules, kit.values
    rows = {rules.rows("pieces")[name]["slot"]: rules.rows("pieces")[name] for name in kit.pieces}
    yield from _idle_with_shield(kit, situation, rows.get("shield"))
    yield "large", "it changes only a named weapon's damage, and this page shows the chance to hit"
    if "shield" not in rows and not rules.rows("dexterity")[v["dexterity_band"]]["adjustment"]:
        yield "direction", "there is no shield or Dexterity adjustment to lose"
    if not kit.pieces:
        yield "bareheaded", "no suit is worn, so the head is bare already"
    if not v["bareheaded"]:
        yield "intelligent", "such a foe aims only at a wearer who is marked Bareheaded"
    if "suit" in rows and kit.options["monster_ac"] is not None:
        yield "monster_rating", "the suit gives the rating"
    if situation["weapon"] is None:
        yield "weapon_adjustments", "no weapon is chosen under Attacker"
    if not any(each.magic and each.piece in rules.suits for each in kit.worn):
        yield "magic_armor", "no magic suit is worn"
    if "suit" not in rows or rows["suit"]["book_move"] is None:
        yield "scale_move", "no scale mail is worn"


def faults(rules: Ruleset) -> Iterable[str]:
    """Pieces that lack what their slot needs, or have what it would ignore."""
    for name, row in rules.rows("pieces").items():
        slot, needs = row["slot"], NEEDS[row["slot"]]
        allowed = (*needs, "book_move") if slot == "suit" else needs
        piece, remedy = f"In pieces, the {slot} {quote(name)}", f"A {slot} takes {listed(needs)}."
        for column in dict.fromkeys([*chain(*NEEDS.values()), "book_move"]):
            if row[column] is None and column in needs:
                yield f"{piece} needs a value for {column}. {remedy}"
            elif row[column] is not None and column not in allowed:
                yield f"{piece} has no use for {column}. {remedy}"


def _whole(name: str, low: int = 0, optional: bool = False) -> Field:
    return Field(name, "whole", low=low, high=100, optional=optional)


SYSTEM = System(
    name="adnd",
    title="AD&D first edition",
    short_title="AD&D",
    credit="Gary Gygax (TSR), and “Armor”, an unsigned campaign's notes",
    idea="Armor lowers an armor class (AC), which makes the wearer harder to hit.",
    tables=(
        Table("removal", (Field("suit", "text"), _whole("least_rounds"), _whole("most_rounds"))),
        Table(
            "pieces",
            (
                tables.PIECE,
                Field("slot", "choice", choices=tuple(NEEDS)),
                _whole("armor_class", -100, optional=True),
                _whole("shield_value", optional=True),
                _whole("blocks", optional=True),
                Field("weight", "amount", unit="lb"),
                Field("bulk", "choice", choices=BULKS),
                _whole("move", optional=True),
                _whole("book_move", optional=True),
                Field("price", "amount", unit="gp", optional=True),
                _whole("max_magic"),
                Field("removal", "choice", refers="removal", optional=True),
                tables.SPECIAL,
            ),
        ),
        Table("dexterity", (_whole("band"), _whole("min_score"), _whole("adjustment", -100)), bound="min_score"),
        Table("fighter_matrix", (_whole("band"), _whole("min_level"), _whole("base", -100)), bound="min_level"),
        Table(
            "weapons",
            (
                Field("weapon", "text"),
                *(Field(name, "text", tidy=dice.tidy) for name in ("damage", "damage_large")),
                Field("missile", "flag"),
                *(_whole(f"rating_{rating}", -100) for rating in RATINGS),
            ),
        ),
        Table(
            "magic_rules",
            (
                Field("rule", "text"),
                *(Field(name, "amount", high=1) for name in ("weight_share", "encumbrance_share")),
                *map(_whole, ("bulk_steps", "move_steps")),
            ),
            closed=True,
        ),
        tables.constants("head_blow_one_in", "aimed_blow_one_in", "emergency_divisor", "magic_per_plus"),
        tables.CONSTRUCTION,
        tables.ALIASES,
        tables.KITS,
    ),
    settings=(
        Field(
            "shield_use",
            "choice",
            "Shields used up by",
            "campaign",
            choices=("campaign", "book"),
            words=(("campaign", "hits and near misses (campaign)"), ("book", "every attack (book)")),
        ),
        Field(
            "large_shield_missiles",
            "choice",
            "Large shield vs missiles",
            1,
            choices=(1, 2),
            words=((1, "1 point of AC"), (2, "2 points of AC")),
        ),
        Field(
            "magic_armor",
            "choice",
            "Magic armor rule",
            "campaign",
            choices=tuple(MAGIC_RULES),
            words=tuple(MAGIC_RULES.items()),
        ),
        Field("weapon_adjustments", "choice", "Weapon adjustments", "off", choices=("off", "on")),
        Field(
            "scale_move",
            "choice",
            "Move in scale mail",
            9,
            choices=(9, 6),
            words=((9, "9 inches (campaign)"), (6, "6 inches (book)")),
        ),
    ),
    options=(
        Field("dexterity", "whole", "Dexterity", 10, low=3, high=18, slider=(3, 18)),
        Field("direction", "choice", "Attacked from", "front", choices=("front", "left", "right", "rear")),
        Field("missile", "flag", "Against a missile", False),
        Field("bareheaded", "flag", "Bareheaded", False, uncovers="Sk Fa", is_armor=True),
        Field("small_wearer", "flag", "Halfling or gnome", False),
        Field("large", "flag", "Larger than a human", False),
        Field("monster_ac", "whole", "Monster's own AC", low=-20, high=10, optional=True, is_armor=True),
        Field("monster_rating", "whole", "Monster's rating", low=2, high=10, optional=True, is_armor=True),
    ),
    stats=(
        Stat("armor_class", "Armor class", -1, where="Tx"),
        Stat("armor_rating", "Armor rating", -1),
        Stat("head_armor_class", "Head armor class", -1, where="Sk Fa"),
        Stat("attacks_blocked", "Attacks blocked", 1),
        Stat("bulk", "Bulk", words=BULK_WORDS),
        Stat("move", "Move", 1, "inches", penalty=True, felt="movement"),
        Stat("weight", "Weight", -1, "lb"),
        Stat("encumbrance", "Encumbrance", -1, "lb", on_card=False),
        Stat("price", "Price", -1, "gp"),
        Stat("remove_rounds", "Rounds to remove", -1),
        Stat("shed_rounds", "Rounds to shed", -1, on_card=False),
    ),
    headline="armor_class",
    display=Display(
        example="sergeant",
        chart="shield_use",
        chart_asks=("level", "weapon", "intelligent", "opponents"),
        tile_steps=(PAST_THE_SHIELD,),
        idle=idle,
        duel_asks=(("level", 1),),
        duel_kit=("AD&D chain mail", "chain mail"),
    ),
    compute=compute,
    steps=steps,
    totals=totals,
    combat=Combat(
        blow,
        (
            Field("level", "whole", "Attacker's level", 1, high=100, slider=(0, 18)),
            Field("weapon", "choice", "Weapon", refers="weapons", optional=True),
            Field("intelligent", "flag", "Intelligent foe", False),
            Field("opponents", "whole", "Opponents", 1, low=1, high=20),
        ),
        origin="supplied",
        implied=implied,
    ),
    max_magic=lambda rules: rules.column("pieces", "max_magic"),
    natural=Natural("monster_ac", lambda rules: rules.constant("unarmored_class"), -1, also=("monster_rating",)),
    faults=faults,
    refusals=refusals,
)
