"""Systems defined from outside. Expected values are published ones, or worked out by listing every roll."""

import itertools
import pickle
import random
from fractions import Fraction

import icepool
import openpyxl
import pandas as pd
import pytest

import armorlab as al
from tests import defined, generate

TABLE = pd.DataFrame({"piece": ["jack", "mail", "helm"], "slot": ["body", "body", "head"], "armor": [1, 3, 1]})


def soak(worn):
    return {"soak": sum(row.armor for row in worn)}


def plain(stats=soak, pieces=TABLE, better=None, **more):
    return al.define("plain", pieces, stats, better or {"soak": 1}, **more)


@pytest.mark.parametrize(
    ("text", "armor_class"),
    [
        ("leather; shield; dexterity=14", 15),
        ("hide; dexterity=8", 11),
        ("plate; dexterity=9", 18),
        ("scale mail; shield; dexterity=11", 16),
        ("half plate; dexterity=20", 17),
        ("plate +3; shield +1", 24),
    ],
)
def test_published_stat_blocks(text, armor_class):
    assert defined.fifth().wear(text).stats().armor_class == armor_class


@pytest.mark.parametrize("advantage", [False, True])
@pytest.mark.parametrize("damage", ["1d4+2", icepool.d4 + 2])
def test_a_critical_doubles_the_dice_and_not_the_modifier(advantage, damage):
    kit, expected = defined.fifth().wear("plate"), {}
    for first, second, die, extra in itertools.product(range(1, 21), range(1, 21), range(1, 5), range(1, 5)):
        roll = max(first, second) if advantage else first
        harm = die + extra + 2 if roll == 20 else die + 2 if roll + 5 >= 18 else 0
        expected[harm] = expected.get(harm, 0) + Fraction(1, 6400)
    found = al.damage_odds(kit, 5, damage, advantage=advantage)
    assert dict(zip(found.taken, found.chance, strict=True)) == pytest.approx(expected)
    twice = 2 @ icepool.Die({harm: int(chance * 6400) for harm, chance in expected.items()})
    row = al.odds(kit, [0, 5], damage, hp=13, advantage=advantage, attacks=2).iloc[1]
    assert (row.mean_damage, row.mean_rounds) == pytest.approx((twice.mean(), twice.mean_time_to_sum(13)))
    standing = al.survival(kit, [0, 5], damage, hp=13, rounds=2, advantage=advantage, attacks=2).standing.iloc[-1]
    assert standing == pytest.approx((2 @ twice).probability("<", 13))


def test_protection_by_location_and_kind():
    kit = defined.harn().wear("leather vest", "cloth tunic", "plate breastplate")
    stats = kit.stats()
    assert (11 - stats.edge_back_thorax, stats.edge_front_thorax, stats.fire_groin) == (6, 15, 1)
    blows = {"cloth": 12 + 6 + 17 + 10 + 4 + 6, "leather": 12 + 17 + 10, "plate": (17 + 10) / 2}
    mean = sum(defined.LAYERS[material][1] * share for material, share in blows.items()) / 100
    assert (stats.edge, stats.protection) == pytest.approx((mean, mean))
    assert al.odds(kit, damage=20).mean_damage[0] == pytest.approx(20 - mean)


@pytest.mark.parametrize("cells", [["1d4", "1d6+1", "1"], [icepool.d4, icepool.d6 + 1, 1]])
def test_armor_may_be_a_die(cells, tmp_path):
    rules = plain(
        lambda worn: {"soak": sum(al.die(row.armor) for row in worn)},
        TABLE.assign(armor=pd.Series(cells, dtype=object)),
        attack=lambda kit, bonus, damage: damage - kit.stats().soak,
    )
    assert rules.evaluate(["mail; helm", ""])[["soak", "soak_mean"]].values.tolist() == [["1d6+2", 5.5], ["0", 0]]
    assert al.odds(rules.wear("jack"), damage=3).mean_damage[0] == pytest.approx((2 + 1) / 4)
    assert al.optimize(rules, maximize="soak_mean").pieces[0] == "mail; helm"
    rules.save(tmp_path / "mine.xlsx")
    assert al.load(tmp_path / "mine.xlsx", system=rules) == rules


@pytest.mark.parametrize("make", [defined.fifth, defined.harn])
def test_every_route_gives_one_answer(make, tmp_path):
    rules = make()
    kits = {f"N{i}": kit for i, kit in enumerate(generate.kits(rules, 15))}
    al.write_roster(kits, tmp_path / "party.xlsx")
    assert al.roster_kits(tmp_path / "party.xlsx", rules) == kits
    rows = rules.evaluate(al.read_roster(tmp_path / "party.xlsx", rules))[rules.stat_names].values.tolist()
    assert rows == [list(kit.stats()) for kit in kits.values()]
    for kit in kits.values():
        assert kit.stats()[rules.system.headline] in list(kit.explain().value)
    assert pickle.loads(pickle.dumps(kits["N0"])).stats().equals(kits["N0"].stats())
    assert rules.evaluate([]).shape == (0, len(rules.stat_names) + 1)


def test_a_sweep():
    assert list(defined.fifth().wear("hide").sweep(dexterity=[8, 14, 20]).armor_class) == [11, 14, 14]


def test_house_rules_and_workbooks(tmp_path):
    book = defined.fifth()
    mine = book.amend(pieces={"hide": {"AC": 13}}, kits={"ogre": "hide; dexterity=8"}, label="tough hides")
    mine.save(path := tmp_path / "mine.xlsx")
    back = al.load(path, system=book)
    assert (back, back.label, back.wear("ogre").stats().armor_class) == (mine, "tough hides", 12)
    assert back.changes().values.tolist()[0] == ["pieces", "hide", "ac", "changed", 12, 13]
    assert "fifth_stats" not in str([list(sheet.values) for sheet in openpyxl.load_workbook(path)])
    for system, words in ((None, "system=rules"), (defined.harn(), "holds fifth rules")):
        with pytest.raises(al.ArmorError, match=words):
            al.load(path, system=system)


def test_conversion_both_ways(adnd):
    fifth = defined.fifth()
    assert al.convert(adnd.wear("chain mail +1; small shield"), fifth).kit == fifth.wear("chain mail +1; shield")
    assert al.convert(fifth.wear("plate; dexterity=20"), adnd).kit == adnd.wear("field plate; dexterity=18")
    bare = plain(attack=lambda kit, bonus, damage: damage - kit.soak)
    assert al.convert(al.load("impact").wear("heavy scaled"), bare, "protection").kit.stats().soak == 4
    for kit, to in ((adnd.wear("leather"), bare), (bare.wear("jack"), adnd)):
        with pytest.raises(al.ArmorError, match="Nothing says what 'jack' is made of"):
            al.convert(kit, to)


def test_materials_are_guessed_and_can_be_corrected():
    rules = plain(pieces=TABLE.assign(material=["Padded", "steel chain", "chitin"], coverage=["torso", "Tx", "head"]))
    assert (rules["materials"].like["Padded"], rules.undescribed) == ("quilt", ("helm",))
    assert rules.amend(materials={"chitin": "kurbul"}).wear("helm").layers[0].like == "kurbul"


def test_a_table_as_a_designer_types_it(tmp_path):
    text = "My armor\n\nPiece;Slot;Max Dex;Cost (gp);lbs;Noisy\njack;Armor;all;5;2,5;\nmail;armor;2;\u2014;20;yes\n"
    (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
    rules = plain(
        lambda worn: {"soak": 0, "seen": repr([(r.max_dex, r["Noisy"], r.lbs) for r in worn])}, tmp_path / "mine.csv"
    )
    assert list(rules.evaluate(["jack", "mail"]).seen) == ["[('all', False, 2.5)]", "[(2, True, 20.0)]"]
    assert [stat.title for stat in rules.system.stats[2:]] == ["Price (gp)", "Weight (lb)"]
    assert rules.suits == ("jack", "mail")


def notebook(source):
    names = {"__name__": "__main__", "icepool": icepool}
    exec(source, names)
    return names


def test_two_formulas_never_compare_equal():
    source = """
import functools
STEP, DIE, TABLE = 1, icepool.d6, {"a": {1, 2}}
@functools.cache
def helper(n): return n * 2
class Rule:
    limit = 9
    def apply(self, n): return min(n, self.limit)
def stats(worn, luck=0):
    return {"soak": Rule().apply(helper(len(worn)) + STEP + DIE.max_outcome() + len(TABLE["a"]) + luck)}
"""
    changes = [
        ("= 1,", "= 2,"),
        ("d6", "d8"),
        ("{1, 2}", "{1}"),
        ("* 2", "* 3"),
        ("= 9", "= 8"),
        ("min(", "max("),
        ("=0", "=1"),
    ]
    sources = [source, *(source.replace(old, new) for old, new in changes)]
    made = [plain(notebook(each)["stats"]) for each in sources]
    assert len({rules.digest for rules in made}) == len(sources)
    assert plain(notebook("# again\n" + source)["stats"]) == made[0]
    one, two = (plain(attack=lambda kit, bonus, damage, n=n: damage + n) for n in (1, 2))
    assert len({one, two, plain(), plain(better={"soak": -1})}) == 4


def test_running_a_cell_again_does_not_change_rules_already_defined():
    names = notebook("BASE = 10\ndef stats(worn): return {'soak': BASE + len(worn)}")
    before = plain(names["stats"])
    names["BASE"] = 20
    after = plain(names["stats"])
    assert (before.wear("jack").stats().soak, after.wear("jack").stats().soak) == (11, 21)
    assert al.compare(before, after, ["jack"])[["before", "after"]].values.tolist() == [[11, 21]]


def test_labels_keep_variants_apart(adnd):
    variants = [adnd, adnd.amend(shield_use="book"), al.load("adnd", scale_move=6, label="by the book")]
    kits = [rules.wear("sergeant") for rules in variants]
    assert list(al.odds(kits).system) == ["adnd", "adnd (2)", "by the book"]
    assert list(al.conversion_table(al.load("zones").wear("plate"), variants).to) == ["adnd", "adnd (2)", "by the book"]
    assert adnd.labelled("mine") == adnd


def fragile(worn, size=1):
    return {"soak": len(worn) // (3 - size)}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: plain(fragile).wear("jack", size=3).stats(), "'jack; size=3'.*fragile.*3 - size.*ZeroDivisionError"),
        (lambda: plain(lambda worn: {"soak": max(r.armor for r in worn)}), "'nothing'.*stats.*ValueError"),
        (lambda: plain(lambda worn: {"soak": sum(r.armour for r in worn)}), "'jack'.*Did you mean 'armor'"),
        (lambda: plain(lambda worn: 3), "'nothing'.*Return a dict"),
        (lambda: plain(lambda worn: {"soak": 1} | {r.slot: 1 for r in worn}), "'jack'.*the same each time"),
        (lambda: plain(lambda worn: {"soak": "lots" if worn else 0}), "'jack'.*one kind"),
        (lambda: plain(lambda worn: {"soak": [1]}), "A result is a number"),
        (lambda: plain(lambda worn: {"soak": {"tail": 1}}), "No location 'tail'"),
        (lambda: plain(lambda worn, size: {"soak": 1}), "size needs a default"),
        (lambda: plain(lambda worn, soak=1: {"soak": 1}), "both a keyword"),
        (lambda: plain(lambda worn, hp=1: {"soak": 1}), "armorlab needs"),
        (lambda: plain(fragile, choices={"size": [2, 4]}), "default of size"),
        (lambda: plain(choices={"size": [2]}), "no keyword"),
        (lambda: plain(better={"sock": 1}), "Did you mean 'soak'"),
        (lambda: plain(better={"soak": "more"}), "1 if more is better"),
        (lambda: plain(stats="soak"), "must be a function"),
        (lambda: plain(pieces=TABLE.drop(columns="slot")), "no column 'slot'"),
        (lambda: plain(pieces=pd.concat([TABLE, TABLE])), "also on row"),
        (lambda: plain(pieces=TABLE.assign(coverage="tail")), "row 0, column 'coverage'"),
        (lambda: plain(pieces=TABLE.assign(bulk=[1, "2o", 3]), totals=["bulk"]), "holds '2o'"),
        (lambda: plain(totals=["bulk"]), "No column 'bulk'"),
        (lambda: plain(kits={"guard": "male"}), "In kits, 'guard'"),
        (lambda: al.define("adnd", TABLE, soak, {"soak": 1}), "already has"),
        (lambda: plain(attack=lambda kit: 1), r"attack\(kit, bonus, damage\)"),
        (lambda: al.odds(plain().wear()), "no attack"),
        (lambda: al.odds(plain(attack=lambda k, b, d: None).wear("jack")), "'jack'.*attack returned None"),
        (lambda: al.odds(plain(attack=lambda k, b, d: d - k.sock).wear("jack")), "'jack'.*Did you mean 'soak'"),
        (lambda: al.odds(plain(attack=lambda k, b, d: d / 2).wear("jack")), "whole numbers"),
        (lambda: al.odds(plain(attack=lambda k, b, d: d * 9000).wear("jack")), "past the limit"),
        (lambda: al.odds([defined.fifth().wear()] * 200, range(-500, 500)), "limit is 100,000"),
    ],
)
def test_mistakes_are_named(call, words):
    with pytest.raises(al.ArmorError, match=words):
        call()


def test_a_shipped_system_defined_again_gives_its_odds(impact):
    def stats(worn, dexterity=10):
        points = sum(row.armor_class for row in worn)
        score = min(dexterity, 18 - points)
        return {"soak": points, "agile": sum(score >= low for low in (4, 6, 9, 13, 16, 18)) - 3}

    def attack(kit, bonus, damage):
        return (icepool.d20 + bonus >= 11 + kit.agile).if_else(damage - kit.soak, 0)

    again, rng = al.define("again", impact["pieces"], stats, {"soak": 1}, attack), random.Random(0)
    for _ in range(10):
        text = "; ".join([*generate.pieces(impact, rng), f"dexterity={rng.randint(3, 18)}"])
        ours, theirs = (al.odds(r.wear(text), [0, 4], ["1d6", "2d6+3"], attacks=2) for r in (again, impact))
        for name in ("mean_damage", "stopped", "mean_rounds"):
            assert list(ours[name]) == pytest.approx(list(theirs[name]))
