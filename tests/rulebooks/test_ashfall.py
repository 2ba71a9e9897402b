"""Ashfall, a dice-pool game with armor dice by location, defined from a workbook as its designer typed it."""

import itertools
import random
from fractions import Fraction

import icepool
import openpyxl
import pandas as pd
import pytest

import armorlab as al
from armorlab.core import body, dice
from armorlab.render import figure, protection

HEADINGS = ["Item", "Worn On", "Armour Die", "Bulk", "Wt (kg)", "Cost (marks)", "Made of", "Covers", "Noisy?", "Notes"]
ROWS = [
    ["Kettle Hat", "head", "d6", 1, "1.8 kg", 35, "iron", "head", "no", "common"],
    ["Great Helm", "head", "d8", 2, 3, 90, "steel", "head", "yes", None],
    ["Gambeson", "under", "d4", 1, 3.5, 20, "wool", "torso and both arms", "no", None],
    ["Cuirass", "body", "d8+1", 3, 8, "200 marks", "steel", "torso", "yes", None],
    ["Buckler", "shield", "-", 1, 1.2, 15, "wood", None, "no", None],
]
HIT = {"head": 1, "torso": 3, "arms": 2, "legs": 2}
KNIGHT = "kettle hat; gambeson; cuirass; buckler"


def stats(worn):
    armor = [row for row in worn if row.armour_die is not None]
    return {
        "cut": {place: sum(row.armour_die for row in armor if row.covers(place)) for place in HIT},
        "defence": 1 + any(row.slot == "shield" for row in worn),
        "noisy": any(row.noisy for row in worn),
    }


def attack(kit, bonus, damage, ambush=False):
    successes = (3 + bonus + ambush * (kit.bulk > 4)) @ (icepool.d6 >= 5)
    armor = icepool.Die(HIT).map(lambda place: kit.cut[place])
    return successes.map(lambda count: damage + count - kit.defence - armor if count >= kit.defence else 0)


def define(path, function=stats, **more):
    given = {"attack": attack, "totals": ["bulk"], "hits": HIT, "kits": {"knight": KNIGHT}} | more
    given["columns"] = {"Item": "piece", "Worn On": "slot"} | more.get("columns", {})
    return al.define("Ashfall", path, function, {"cut": 1, "bulk": -1}, **given)


def edit(path, cell, value):
    workbook = openpyxl.load_workbook(path)
    workbook["Armour"][cell] = value
    workbook.save(path)
    return path


@pytest.fixture
def path(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.title = "Armour"
    for row in [["Draft 3"], [], HEADINGS, *ROWS, [], [*[None] * 9, "remember to playtest"]]:
        workbook.active.append(row)
    workbook.save(tmp_path / "armour.xlsx")
    return tmp_path / "armour.xlsx"


def test_odds_against_brute_force(path):
    soaks = {
        "head": list(range(1, 7)),
        "torso": [a + b + 1 for a in range(1, 5) for b in range(1, 9)],
        "arms": list(range(1, 5)),
        "legs": [0],
    }
    hit = mean = Fraction(0)
    for pool, place, rolled in itertools.product(itertools.product([0, 0, 1], repeat=4), HIT, range(1, 9)):
        for soak in soaks[place] if sum(pool) >= 2 else ():
            chance = Fraction(HIT[place], 8 * 81 * 8 * len(soaks[place]))
            harm = max(0, rolled + sum(pool) - 2 - soak)
            hit, mean = hit + chance * (harm > 0), mean + chance * harm
    row = al.odds(define(path).wear("knight"), damage="1d8", ambush=True).iloc[0]
    assert (row.hit, row.mean_damage) == pytest.approx((float(hit), float(mean)))


def test_stats_and_the_hit_table(path):
    kit = define(path).wear("knight")
    found = kit.stats()
    assert (found.weight, found.price, found.bulk, found.noisy) == (14.5, 270, 6, True)
    assert found.cut == (3.5 + 3 * 8 + 2 * 2.5) / 8
    assert kit.explain().set_index("step").origin["Cut, mean"] == "source"
    finer = define(path, hits={"skull": 1, "left arm": 1})
    assert finer.wear("knight").stats().cut == 3
    assert finer != kit.rules
    with pytest.raises(al.ArmorError, match="In hits, 'tail'"):
        define(path, hits={"tail": 1})
    with pytest.raises(al.ArmorError, match="no blow lands"):
        define(path, hits={"head": 0})


@pytest.mark.parametrize(
    ("heading", "cell", "stat", "unit"),
    [
        ("price (sp)", "3 sp", "price", "sp"),
        ("Price ($)", "$3", "price", "$"),
        ("Cost [Gold Crowns]", "3 gold crowns", "price", "Gold Crowns"),
        ("price (d)", "3d", "price", "pence"),
        ("price (g.p.)", 3, "price", "gp"),
        ("cost in credits", 3, "price", "credits"),
        ("Wt. (g)", 3, "weight", "g"),
        ("weight(oz)", 3, "weight", "oz"),
        ("weight kg", 3, "weight", "kg"),
        ("weight", "3 kg", "weight", "kg"),
    ],
)
def test_any_unit(heading, cell, stat, unit):
    table = pd.DataFrame({"piece": ["a"], "slot": ["x"], heading: [cell]})
    rules = al.define("units", table, lambda worn: {"n": len(worn)}, {"n": 1})
    assert (rules.wear("a").stats()[stat], rules.system.stat(stat).unit) == (3, unit)
    assert rules.amend(pieces=table) == rules


def test_a_second_price_is_the_designers_own():
    table = pd.DataFrame({"piece": ["a"], "slot": ["x"], "price (used)": [1], "price": [3], "weight (own)": [9]})
    rules = al.define("two", table, lambda worn: {"n": sum(row["price (used)"] for row in worn)}, {"n": 1})
    assert rules.wear("a").stats().to_dict() == {"n": 1, "price": 3}
    assert rules.amend(pieces=table) == rules


def test_saving_into_the_designers_workbook(path):
    rules = define(path)
    assert rules.amend(pieces=path) == rules
    rules.save(path)
    edit(path, "D7", 9)
    for read in (define, lambda path, **more: rules.amend(pieces=path, **more)):
        with pytest.raises(al.ArmorError, match="sheet='Armour'"):
            read(path)
        assert [read(path, sheet=title).wear("cuirass").stats().bulk for title in ("Armour", "pieces")] == [9, 3]
    assert al.load(path, system=rules) == rules


def test_compare_sees_dice_and_odds(path):
    rules = define(path)
    changes = al.compare(rules, rules.amend(pieces={"cuirass": {"armour_die": "d10"}}), ["cuirass", "gambeson"])
    assert changes.to_numpy().tolist() == [["cuirass", "cut_torso_dice", "1d8+1", "1d10", "cuirass"]]

    def flat(kit, bonus, damage, ambush=False):
        return 1 + ambush

    def harsher(kit, bonus, damage, ambush=False):
        return 1 + 2 * ambush

    changes = al.compare(define(path, attack=flat), define(path, attack=harsher))
    assert {tuple(row) for row in changes[["stat", "before", "after"]].to_numpy()} == {
        ("mean_damage (ambush=yes)", 2, 3)
    }
    assert al.compare(rules, define(path)).empty


def test_dice_show_as_dice(path):
    kit = define(path).wear("knight")
    assert (kit.stats().cut_torso, kit.stats().cut_torso_dice, kit.stats().cut_legs_dice) == (8, "1d4+1d8+1", "0")
    assert "torso 1d4+1d8+1" in " ".join(kit.explain().rule)
    assert "1d4+1d8+1" in kit._repr_html_()
    drawn = zip(figure.shapes(), protection.patches(kit, "cut"), strict=True)
    assert [body.CELLS[shape.cell].location for shape, row in drawn if row["number"] == "d4+d8+1"] == ["thorax"] * 2
    colours = {row["material"]: row["colour"] for row in figure.patches(kit)}
    assert colours["iron"] != colours["steel"]


def test_any_sum_of_dice_is_written_back():
    chance = random.Random(1)
    for _ in range(100):
        sides, plus = sorted(chance.choices([2, 3, 4, 6, 8, 10, 12, 20], k=chance.randint(1, 5))), chance.randint(1, 9)
        rolled = sum(icepool.d(each) for each in sides) + plus
        assert dice.notation(rolled) == "+".join(f"{sides.count(s)}d{s}" for s in dict.fromkeys(sides)) + f"+{plus}"
        odd = icepool.Die({i: chance.choice([1, 1, 2, 3]) for i in range(chance.randint(2, 6))})
        assert dice.notation(odd) is None or al.die(dice.notation(odd)).equals(odd, simplify=True)
    assert [dice.notation(each) for each in (icepool.d8 // 3, icepool.d6 * 2, icepool.d6.highest(2))] == [None] * 3


@pytest.mark.parametrize(
    ("cell", "value", "words"),
    [
        ("I5", "mayb", r"row 5, column 'Noisy\?'.*yes or no"),
        ("C5", "d1O", "row 5, column 'Armour Die'.*Cannot read the dice"),
        ("D5", "2x", "row 5, column 'Bulk'.*'2x'"),
        ("E5", "3 lb", r"row 5, column 'Wt \(kg\)'"),
    ],
)
def test_a_slip_is_refused_with_its_row(path, cell, value, words):
    rules = define(path)
    edit(path, cell, value)
    for read in (define, lambda path: rules.amend(pieces=path)):
        with pytest.raises(al.ArmorError, match=words):
            read(path)


def test_a_column_may_mix_if_the_designer_says_so(path):
    rules = define(edit(path, "I5", "if running"), columns={"Noisy?": None})
    assert rules["pieces"]["Noisy?"].tolist()[:2] == ["no", "if running"]


@pytest.mark.parametrize("result", [{"body": 2}, {"cut": 2}, {"head": {"cut": 2}}])
def test_a_dict_that_is_not_by_location(path, result):
    with pytest.raises(al.ArmorError, match=r"al\.locations\(\).*each kind its own result"):
        define(path, lambda worn: {"cut": result})


def test_a_limit_given_as_dice(path):
    with pytest.raises(al.ArmorError, match=r"must be a number, not 'd6'\. For dice, give their mean"):
        al.optimize(define(path), minimize="price", at_least={"cut head": "d6"})


def test_the_audit_finds_a_misspelt_slot(path):
    assert "lookalike" not in set(al.audit(define(path)).check)
    assert "the slot haed may be meant for head" in set(al.audit(define(edit(path, "B5", "haed"))).finding)
