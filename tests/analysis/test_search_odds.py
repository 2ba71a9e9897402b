"""Searches by the odds, and for wearable kits, against brute force."""

import random

import pytest

import armorlab as al
from tests import defined
from tests.analysis.test_search import battered, every_change, every_kit, pareto, twelve
from tests.benchmarks.plain_cp_sat import FAMILIES, HANGS_ON, Plain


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


@pytest.mark.parametrize("by", ["critical", "mean_damage"])
@pytest.mark.parametrize("seed", range(6))
def test_upgrades_by_the_odds_equal_doing_every_change(seed, by):
    kit, spare = battered(seed)
    rules, kits, against = kit.rules, every_change(kit, spare), {"weapon": "mace", "ob": 70}
    risks = al.odds([rules.wear(text) for text in kits.pieces], **against)[by].round(6)
    expected, least = [], al.odds(kit, **against)[by].round(6)[0]
    for cost, risk in sorted(zip(kits.cost, risks, strict=True)):
        if risk < least:
            expected.append((cost, least := risk))
    ways = al.upgrades(kit, owned=spare, against=against, by=None if by == "critical" else by)
    assert list(zip(ways.cost, ways[by].round(6), strict=True)) == expected
    for way in ways.itertuples():
        assert str(kit.changed(way.drop, way.buy)) == way.pieces


@pytest.mark.parametrize("seed", range(6))
def test_already_owned_is_what_an_upgrade_does_not_pay_for(seed):
    rules, rng = twelve(seed), random.Random(seed)
    worn, *spares = rng.sample(list(rules.positions), 5)
    kit, prices, kits = rules.wear(worn), rules["pieces"].price, every_kit(rules)
    kits["cost"] = [prices[list(each - {worn, *spares})].sum() for each in kits.worn]
    ways = al.upgrades(kit, owned=spares)
    cheapest = kits[kits.armor_type != kit.stats().armor_type].groupby("armor_type").cost.min()
    assert dict(zip(ways.armor_type, ways.cost, strict=True)) == dict(cheapest)
    assert ways.already_owned.any()
    for way in ways.itertuples():
        bought, free = (set(filter(None, text.split("; "))) for text in (way.buy, way.already_owned))
        assert free == bought & set(spares)
        assert way.cost == prices[list(bought - free)].sum()


def is_wearable(pieces, base):
    """The rules of wearable kits, stated here and not read from their table."""
    chest = [piece for piece in pieces if {"Ch", "Tx"} & set(piece["codes"])]
    slots, heavier = {piece["slot"] for piece in pieces}, FAMILIES[FAMILIES.index(base) + 1 :]
    helmed = any("Sk" in piece["codes"] and piece["base"] != "soft" for piece in pieces)
    padded = any(piece["material"] in ("quilt", "leather") for piece in chest)
    return (
        any(piece["base"] == base and piece["av"] > 3 for piece in chest)
        and sum(piece["material"] != "cloth" for piece in chest) <= 3
        and any("Ft" in piece["codes"] and piece["material"] != "cloth" for piece in pieces)
        and (base == "soft" or (helmed and padded))
        and not any(piece["base"] in heavier and piece["slot"] != "helm" for piece in pieces)
        and all(HANGS_ON[slot] in slots for slot in slots & set(HANGS_ON))
    )


def few_kits(rules, few):
    """Every kit of a few pieces, with whether it is wearable."""
    kits = every_kit(rules, [own for slot in rules.slots.values() if (own := [p for p in slot if p in few])])
    rows = dict(zip(rules["pieces"].index, Plain(rules).pieces, strict=True))
    judged = zip(kits.worn, kits.base, strict=True)
    return kits.assign(wearable=[not worn or is_wearable([rows[p] for p in worn], base) for worn, base in judged])


def points(rules, few):
    found = al.frontier(rules, wearable=True, exclude=set(rules.positions) - set(few))
    return list(zip(found.armor_type, found.price, found.weight, strict=True))


CATALOGUES = [
    "quilt tunic; leather surcoat; scale vest; kurbul breastplate; plate breastplate; plate backplate",
    "ring vest; kurbul codpiece; kurbul cuisses; kurbul greaves; kurbul kneecops; kurbul culet; kurbul backplate",
    "mail byrnie; kurbul coudes; kurbul rerebraces; plate rerebraces; kurbul vambraces; cloth leggings; cloth cloak",
    "plate breastplate; plate tassets; plate half helm; mail cowl; leather leggings; ring vest; leather cap",
]


@pytest.mark.parametrize("catalogue", CATALOGUES)
def test_wearable_kits_equal_brute_force(piecemeal, catalogue):
    few = ["leather vest", "leather shoes", "ring half helm", *catalogue.split("; ")]
    kits = few_kits(piecemeal, few)
    assert points(piecemeal, few) == pareto(kits[kits.wearable], "armor_type") != pareto(kits, "armor_type")
    for kit in kits.sample(frac=1, random_state=0).groupby("wearable").head(15).itertuples():
        assert bool(al.why_not_wearable(piecemeal.wear(kit.pieces))) != kit.wearable


def test_the_whole_wearable_frontier_equals_a_plain_model(piecemeal):
    found = al.frontier(piecemeal, wearable=True, at_least={"armor_type": 5}, at_most={"price": 900})
    expected = Plain(piecemeal).frontier(price=900, wearable=True)
    assert list(zip(found.armor_type, found.price, found.weight, strict=True)) == expected


def test_an_amended_wearable_table_changes_the_search(piecemeal):
    few = ["leather vest", "leather shoes", "leather gauntlets", "ring half helm", "scale vest", "ring vest"]
    kits, book = few_kits(piecemeal, few), points(piecemeal, few)
    gloved = piecemeal.amend(wearable={"gloves": {"if_base": "mail", "covering": "hands", "at_least": 1}})
    has_gloves = kits.pieces.str.contains("gauntlets") | (kits.base != "mail")
    assert points(gloved, few) == pareto(kits[kits.wearable & has_gloves], "armor_type") != book

    once_shod = kits.set_index("worn").wearable.to_dict()
    shoes_aside = [not worn or once_shod[worn | {"leather shoes"}] for worn in kits.worn]
    for barefoot in ({"remove": {"wearable": ["shoes"]}}, {"wearable": {"shoes": {"at_least": 0}}}):
        assert points(piecemeal.amend(**barefoot), few) == pareto(kits[shoes_aside], "armor_type") != book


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
