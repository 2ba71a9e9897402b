"""Searches by the odds, and for wearable kits, against brute force."""

import random

import pytest

import armorlab as al
from tests import defined
from tests.analysis.test_search import battered, every_change, every_kit, pareto, twelve


@pytest.mark.parametrize("seed", range(6))
def test_odds_follow_quickness_magic_wear_and_light_armor(seed):
    kit, spare = battered(seed)
    choice = ["worst of base", "best protection"][seed % 2]
    rules = kit.rules.amend(base_choice=choice, pieces={"item 1": {"encumbers_as": 6}})
    first, *rest = kit.worn
    kit = rules.wear(first._replace(magic=10), *rest, "normal shield", quickness_bonus=20, **kit.wear).settled()
    kits, against = every_change(kit, spare), {"ob": 70}
    odds = al.odds([rules.wear(text) for text in kits.pieces], **against)
    for goal in ("critical", "mean_damage", "critical_c"):
        values = odds[goal].to_numpy().round(6)
        for purse in (0, 100):
            found = al.optimize(rules, goal, owned=[str(kit), spare], against=against, at_most={"price": purse})
            assert found[goal][0] == pytest.approx(values[kits.cost <= purse].min(), abs=1e-6)
            assert found[goal][0] == pytest.approx(al.odds(rules.wear(found.pieces[0]), **against)[goal][0])


@pytest.mark.parametrize("base_choice", ["worst of base", "resulting type", "best protection"])
@pytest.mark.parametrize("seed", range(3))
def test_what_a_kit_encumbers_as(seed, base_choice):
    light = {f"item {i}": {"encumbers_as": random.Random(seed + i).choice([1, 6, 14])} for i in range(3)}
    rules = twelve(seed, base_choice=base_choice).amend(pieces=light)
    kits = every_kit(rules)
    found = al.frontier(rules, at_least={"maneuver": -70}, at_most={"pieces": 4})
    fitting = kits[(kits.maneuver >= -70) & (kits.worn.map(len) <= 4)]
    assert list(zip(found.armor_type, found.price, found.weight, strict=True)) == pareto(fitting, "armor_type")
    for burden, price in kits.groupby("encumbers_as").price.min().items():
        assert al.optimize(rules, "price", exactly={"encumbers_as": burden}).price[0] == price


def test_wearable_kits_equal_brute_force(piecemeal):
    few = ["leather vest", "leather shoes", "quilt tunic", "ring half helm", "scale vest", "kurbul backplate"]
    few += ["kurbul breastplate", "plate breastplate", "plate backplate"]
    kits = every_kit(piecemeal, [[piece for piece in slot if piece in few] for slot in piecemeal.slots.values()])
    kits = kits[[not al.why_not_wearable(piecemeal.wear(text)) for text in kits.pieces]]
    found = al.frontier(piecemeal, wearable=True, exclude=set(piecemeal.positions) - set(few))
    assert list(zip(found.armor_type, found.price, found.weight, strict=True)) == pareto(kits, "armor_type")


def test_every_type_stays_within_246_pence(piecemeal):
    bare, worn = (al.frontier(piecemeal, wearable=on).groupby("armor_type").price.min() for on in (False, True))
    assert (worn - bare).max(skipna=False) == 246


def test_left_matches_right():
    rules = al.load("dicerank")
    assert "Left must match right" in al.why_not_wearable(rules.wear("mail left upper arm"))[0]
    for text in al.frontier(rules, wearable=True, against={}).pieces:
        assert set(text.replace("left", "right").split("; ")) <= set(text.split("; "))
        assert text.count("left") == text.count("right")


@pytest.mark.parametrize("rules", [*map(al.load, ["adnd", "zones", "impact"]), defined.fifth()])
def test_other_systems(rules):
    kits = every_kit(rules).dropna(subset="cost")
    expected = al.odds([rules.wear(text) for text in kits.pieces], bonus=3).stopped.max()
    assert al.optimize(rules, maximize="stopped", against={"bonus": 3}).stopped[0] == pytest.approx(expected)


def test_materials_and_no_armor(piecemeal):
    assert al.optimize(piecemeal, "critical", materials="cloth").pieces[0] == "nothing"
    assert al.optimize(piecemeal, maximize="armor_type", exclude="plate; mail; scale").armor_type[0] == 12


def test_loot_is_judged_by_protection_and_not_by_armor_type(piecemeal):
    (row,) = al.swaps(piecemeal.wear(), "quilt gambeson").itertuples()
    before, after = al.odds([piecemeal.wear(), piecemeal.wear("quilt gambeson")]).critical
    assert after > before and row.critical == pytest.approx(after)
    assert row.worse.startswith(f"Critical {before:.0%} to {after:.0%}")
    assert "Armor type 1 to" in row.also and "Armor" not in row.better and "Covers" in row.better


def test_loot_is_judged_together_too(piecemeal):
    kit = piecemeal.wear("leather vest", shield="target")
    against = {"weapon": "broadsword", "ob": 90, "quickness_bonus": 10}
    loot = al.swaps(kit, "mail byrnie; mail hauberk; mail leggings; full shield", against=against)
    assert loot.together.tolist() == [False] * 4 + [True]
    assert loot.piece.iloc[-1] == "mail hauberk; mail leggings; full shield"
    assert loot.replaces.iloc[-1] == "target shield"
    odds = al.odds([piecemeal.wear(text) for text in loot.pieces], **against)
    assert loot.mean_damage.tolist() == pytest.approx(odds.mean_damage.tolist())
    assert al.swaps(kit, piecemeal.wear("mail byrnie; mail cowl")).together.sum() == 1


def test_loot_against_an_attacker_in_any_system(adnd):
    (row,) = al.swaps(adnd.wear("leather"), "chain mail", against={"bonus": 0, "damage": "1d8"}).itertuples()
    assert (row.hit, row.hit_change) == pytest.approx((6 / 20, -3 / 20))


def test_the_audit_finds_types_that_protect_worse_than_a_cheaper_one(piecemeal):
    cheapest = al.frontier(piecemeal).sort_values("price").drop_duplicates("armor_type")
    cheapest["critical"] = al.odds([piecemeal.wear(text) for text in cheapest.pieces]).critical.array
    expected = {
        f"armor_type {row.armor_type}"
        for row in cheapest.itertuples()
        if ((cheapest.price < row.price) & (cheapest.critical < row.critical - 1e-9)).any()
    }
    assert "armor_type 5" in expected
    assert set(al.audit(piecemeal).query("check == 'protects worse'").subject) == expected
