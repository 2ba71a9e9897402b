"""Odds against roll-by-roll enumeration in icepool's exact fractions, with the rules written out again."""

import itertools
import random
from fractions import Fraction
from functools import cache

import icepool
import pytest
from icepool import Die, d

import armorlab as al
from armorlab.analysis.combat import rounds

DAMAGE = {"1d4-1": d(4) - 1, "2d6+1": 2 @ d(6) + 1, "1d8-3": (d(8) - 3).clip(0, None)}
HP = [1, 7, 23]


def mean_rounds(per_round, hp):
    @cache
    def left(points):
        if points <= 0:
            return Fraction(0)
        later = sum(per_round.probability(x) * left(points - x) for x in per_round.outcomes() if x)
        return (1 + later) / (1 - per_round.probability(0))

    return float(left(hp)) if per_round.max_outcome() else float("inf")


def check(kit, per_round, bare, bonus, damage, **situation):
    per_round = per_round.simplify()
    rows = al.odds(kit, bonus, damage, HP, **situation)
    assert list(rows.mean_damage) == pytest.approx([float(per_round.mean())] * 3, abs=1e-9)
    assert list(rows.mean_rounds) == pytest.approx([mean_rounds(per_round, hp) for hp in HP], rel=1e-9)
    if bare.mean():
        assert rows.stopped[0] == pytest.approx(float(1 - per_round.mean() / bare.mean()), abs=1e-9)
    taken = al.damage_odds(kit, bonus, damage, **situation)
    expected = {x: float(per_round.probability(x)) for x in per_round.outcomes()}
    assert dict(zip(taken.taken, taken.chance, strict=True)) == pytest.approx(expected, abs=1e-9)
    standing = [float((n @ per_round).probability("<", 7)) if n else 1 for n in range(4)]
    assert list(al.survival(kit, bonus, damage, 7, rounds=3, **situation).standing) == pytest.approx(standing, abs=1e-9)


def needed(level, armor_class):
    n = (21 if level == 0 else max(20 - (level - 1) // 2 * 2, 4)) - armor_class
    return n if n <= 20 else 20 if n <= 25 else n - 5


def adnd_hits(body, head, shield, blocks, level, bonus, attacks, book, adjust):
    """`body` and `head` are (AC, rating); `head` also has the highest d6 that meets it."""

    def attack(state, where, roll):
        hits, uses = state
        on_head, guarded = where <= head[2], uses > 0
        armor_class, rating = head[:2] if on_head else (body[0] - shield * guarded, body[1] - guarded)
        short = needed(level, armor_class) - (roll + bonus + adjust(rating))
        spent = guarded and (book or short <= (0 if on_head else shield))
        return hits + (short <= 0), uses - spent

    return (
        Die([(0, blocks)]).map(attack, d(6), d(20), repeat=attacks, star=False).map(lambda state: state[0], star=False)
    )


@pytest.mark.parametrize("seed", range(40))
def test_adnd(seed):
    rng = random.Random(seed)
    book, level, bonus, attacks = rng.random() < 0.5, rng.choice([0, 1, 6, 18]), rng.randint(-2, 5), rng.randint(1, 4)
    suit, rating = rng.choice([("leather", 8), ("chain mail", 5), ("field plate", 2)])
    shield, blocks = rng.choice([("small shield", 1), ("normal shield", 2), ("large shield", 3)])
    plus, shield_plus, (dexterity, agile) = rng.choice([0, 4]), rng.choice([0, 2]), rng.choice([(10, 0), (17, -3)])
    direction, smart, hat = (
        rng.choice(["front", "front", "rear"]),
        rng.random() < 0.5,
        rng.choice(["", "great helm", "bareheaded=yes"]),
    )
    agile *= direction != "rear"
    weapon, damage = rng.choice([None, "club", "halberd"]), rng.choice(list(DAMAGE))
    adjustments = {"club": [-5, -4, -3, -2, -1, -1, 0, 0, 1], "halberd": [1, 1, 1, 2, 2, 2, 1, 1, 0], None: [0] * 9}[
        weapon
    ]
    head = {"": (0, 0, 0), "great helm": (1 + agile, 1, 1), "bareheaded=yes": (10 + agile, 10, 3 if smart else 1)}[hat]
    same = level, bonus, attacks, book, lambda rating: adjustments[max(rating, 2) - 2]
    hits = adnd_hits((rating - plus + agile, rating), head, 1 + shield_plus, blocks * (direction == "front"), *same)
    bare = adnd_hits((10 + agile, 10), (0, 0, 0), 0, 0, *same)
    rules = al.load("adnd", shield_use="book" if book else "campaign", weapon_adjustments="on")
    kit = rules.wear(f"{suit} +{plus}", f"{shield} +{shield_plus}", hat, dexterity=dexterity, direction=direction)
    situation = {"attacks": attacks, "level": level, "weapon": weapon, "intelligent": smart}
    check(kit, hits @ DAMAGE[damage], bare @ DAMAGE[damage], bonus, damage, **situation)
    assert al.odds(kit, bonus, **situation).hit[0] == pytest.approx(float(hits.mean() / attacks), abs=1e-9)


@pytest.mark.parametrize(("bonus", "damage", "attacks"), list(itertools.product([-9, 4, 30], DAMAGE, [1, 3])))
def test_zones(zones, bonus, damage, attacks):
    def against(target):
        hit = d(20).map(lambda roll: int(roll == 20 or (roll > 1 and roll + bonus >= target)))
        return (attacks @ hit) @ DAMAGE[damage]

    kit = zones.wear("scale", "heavy shield", dexterity=14)
    check(kit, against(21), against(12), bonus, damage, attacks=attacks, zone="shield arm")
    check(kit, against(14), against(12), bonus, damage, attacks=attacks, defense="reflex")


@pytest.mark.parametrize(("bonus", "damage", "attacks"), list(itertools.product([-9, 2, 30], DAMAGE, [1, 2])))
def test_impact(impact, bonus, damage, attacks):
    def against(armor_class, soak, divisor=1):
        hit = d(20).map(lambda roll: int(roll + bonus >= 10 + armor_class))
        return (attacks @ hit) @ (DAMAGE[damage] // divisor - soak).clip(0, None)

    kit = impact.wear("heavy padded", "heavy hide", dexterity=18)  # soak 4 caps Dexterity at 14, so +1; bare is +3
    check(kit, against(2, 4), against(4, 0), bonus, damage, attacks=attacks, mode="impact")
    check(kit, against(3, 0), against(3, 0), bonus, damage, attacks=attacks, mode="piercing")
    check(kit, against(2, 4, 2), against(4, 0, 2), bonus, damage, attacks=attacks, mode="piercing as impact")


RANKS = [d(4) - 1, d(4), d(6), d(8), d(10), d(12), 2 @ d(8)]


def good(rank):
    return RANKS[rank].map(lambda roll: {0: 3, 1: 3, 2: 2, 3: 1}.get(roll, 0))


@pytest.mark.parametrize(("text", "rank"), [("full plate", 0), ("cuirass", 3), ("mail skull", 6)])
@pytest.mark.parametrize("attacks", [1, 2])
def test_dicerank(dicerank, text, rank, attacks):
    situations = [({"degree": n}, Die([n])) for n in (1, 2, 3)] + [({"attack_rank": n}, good(n)) for n in (0, 3, 6)]
    for situation, attack in situations:
        effect = (attack - good(rank)).clip(0, None)
        check(dicerank.wear(text), attacks @ effect, attacks @ attack, 0, None, attacks=attacks, **situation)


def test_rows_run_through_kits_outermost(adnd, zones, monkeypatch):
    kits = [adnd.wear("leather"), zones.wear("plate"), adnd.wear("plate mail", "buckler")]
    axes = range(2), ["1d8+1", "2d6"], [30, 4]
    whole = al.odds(kits, *axes)
    assert list(whole.columns[:8]) == ["kit", "bonus", "damage", "hp", "hit", "mean_damage", "stopped", "mean_rounds"]
    assert list(whole.iloc[:, :4].itertuples(index=False, name=None)) == list(itertools.product(map(str, kits), *axes))
    singly = [al.odds(*each).mean_rounds[0] for each in itertools.product(kits, *axes)]
    monkeypatch.setattr(rounds, "BLOCK", 16)
    assert list(whole.mean_rounds) == pytest.approx(singly) == list(al.odds(kits, *axes).mean_rounds)


def test_one_die_however_it_is_written(zones):
    rows = al.odds(zones.wear(), damage=["1d4-1", "d4 - 1", "1D4+-1", icepool.d4 - 1, "1d6-1d6", "-2"])
    assert list(rows.damage[:3]) == ["1d4-1"] * 3
    assert list(rows.mean_damage / rows.hit) == pytest.approx([1.5] * 4 + [35 / 36, 0])
    assert len(al.odds(zones.wear(), damage=icepool.d6.explode(depth=2))) == 1


def test_a_tiny_chance_of_damage_keeps_its_precision(impact):
    rows = al.odds(impact.wear(natural_armor=99), 10, "25d4", hp=1)
    assert rows.mean_rounds[0] == pytest.approx(4**25, rel=1e-9)


def test_break_even():
    rows = al.break_even(0, ["1d4", "1d8+1"], most_soak=4)
    assert list(rows.armor_class[:5]) == pytest.approx(
        [0, 4.4, 7.7, 9.9, 11]
    )  # 11 faces hit; soak stops 4, 7, 9, 10 tenths
    assert al.break_even(15, "1d4", 1).armor_class[1] == pytest.approx(6 + 8)  # the first 6 points of AC do nothing


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"damage": "2d"}, "Cannot read the dice '2d'"),
        ({"damage": "2-8"}, "looks like a range"),
        ({"damage": "1d0"}, "at least one side"),
        ({"damage": "1 2d6"}, "Cannot read"),
        ({"damage": "999999d999999"}, "past the limit"),
        ({"damage": Die([0.5])}, "whole numbers"),
        ({"damage": Die([10**6])}, "past the limit"),
        ({"hp": 0}, "from 1 to 10,000"),
        ({"hp": 10**9}, "from 1 to 10,000"),
        ({"attacks": 21}, "from 1 to 20"),
        ({"bonus": 0.5}, "whole number"),
        ({"bonus": range(-1000, 1000), "hp": range(1, 10_000)}, "the limit is 5,000,000"),
        ({"bonus": range(1000), "damage": "100d10", "hp": 10_000, "attacks": 20}, "limit on work"),
        ({"zoen": "head"}, "Did you mean 'zone'"),
        ({"mode": "impact"}, "No keyword 'mode' in odds for zones"),
    ],
)
def test_refusals(zones, arguments, words):
    with pytest.raises(al.ArmorError, match=words):
        al.odds(zones.wear("plate"), **arguments)


def test_each_system_takes_the_keywords_that_it_knows(zones, dicerank):
    kits = [zones.wear("plate"), dicerank.wear("full plate")]
    assert al.odds(kits, strength=18, defense="fortitude").hit[0] == pytest.approx(0.35)
    assert al.odds(kits, grade="maximum").stopped[1] == 1
