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
