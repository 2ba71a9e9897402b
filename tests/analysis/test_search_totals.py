"""Searches over totals in any system: that totals add up, and that the solver agrees with brute force and listing."""

import inspect
import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import armorlab as al
from armorlab.analysis.search import answers, listing
from armorlab.core.ruleset import Ruleset
from tests import defined, generate
from tests.analysis.test_search import as_worn, every_kit, pareto, twelve, within


@pytest.fixture(params=["solver", "listing"])
def method(request, monkeypatch):
    monkeypatch.setattr(answers, "QUICK_SHARE", 0 if request.param == "solver" else 1)


def odd(seed, slots=4, each=3, drop=(), **changes):
    """A system with a fine total, a coarse one that may be negative, and a stat that is no total."""
    rng = random.Random(seed)
    rows = [
        {
            "piece": f"item {slot}-{i}",
            "slot": f"slot {slot}",
            "guard": round(rng.uniform(-1, 9), 2),
            "noise": rng.randint(-1, 3),
            "weight": rng.randint(0, 6) / 2,
            "price": rng.randint(0, 8) * 5,
        }
        for slot in range(slots)
        for i in range(each)
    ]

    def stats(worn):
        return {"hardest": max((row.guard for row in worn), default=0.0)}

    given = {"better": {"guard": 1, "noise": -1, "hardest": 1}, "totals": ["guard", "noise"]} | changes
    return al.define("odd", pd.DataFrame(rows).drop(columns=list(drop)), stats, **given)


@pytest.mark.parametrize(
    "rules",
    [
        *map(al.load, ["adnd", "zones", "impact", "dicerank"]),
        al.load("adnd", magic_armor="polyhedron 1", scale_move=6, large_shield_missiles=2),
        al.load("zones").amend(pieces={"heavy shield": {"heavy": True}}),
        al.load("dicerank", method="coverage"),
    ],
)
def test_totals_add_up(rules):
    kits = generate.kits(rules, 60, seed=1)
    if "monster_ac" in rules.options:
        kits += [kit.using(monster_ac=6) for kit in kits[:10]]
    if "dexterity" in rules.options:
        kits += [kit.using(dexterity=score) for kit in kits[:20] for score in (3, 18)]
    for kit in kits:
        bare = rules.wear(**kit.given).values
        singles = [rules.wear(str(piece), **kit.given).values for piece in kit.worn]
        totals = list(rules.system.totals(rules, kit.options))
        added = [bare[stat] + sum(one[stat] - bare[stat] for one in singles) for stat in totals]
        assert totals and added == pytest.approx([float(kit.values[stat]) for stat in totals], nan_ok=True), kit


@pytest.mark.parametrize("seed", range(3))
def test_adnd_equals_brute_force(adnd, method, seed):
    rules, rng = generate.bigger_adnd(adnd, 26, seed), random.Random(seed)
    kits = every_kit(rules, dexterity=16)
    for limits in (
        {"at_most": {"price": rng.randint(20, 200)}, "at_least": {"move": 9}},
        {"owned": ["elfin chain", "buckler"], "at_most": {"weight": 40}},
        {"keep": ["great helm"], "exactly": {"attacks_blocked": 1}},
        {"cover": ["skull"], "at_least": {"price": 100}},
    ):
        fitting, keys = within(rules, kits, **limits), ["armor_class", "cost", "weight"]
        best = as_worn(rules, al.optimize(rules, "armor_class", top=4, dexterity=16, **limits))
        assert best[keys].values.tolist() == fitting.sort_values(keys)[keys].head(4).values.tolist()
        found = as_worn(rules, al.frontier(rules, dexterity=16, **limits))
        assert sorted(found[keys].itertuples(index=False, name=None)) == pareto(fitting, "armor_class")


@pytest.mark.parametrize("rules", [*map(al.load, ["adnd", "zones", "impact"]), odd(0), odd(1, drop=["price"])])
def test_the_solver_and_listing_break_ties_alike(rules, monkeypatch):
    stat, kit = rules.system.headline, generate.kits(rules, 3, seed=2)[-1]
    found = []
    for share in (0, 1):
        monkeypatch.setattr(answers, "QUICK_SHARE", share)
        asked = [al.optimize(rules, stat, top=8), al.optimize(rules, maximize=stat, top=8, owned=kit), al.upgrades(kit)]
        found.append([list(each.pieces) for each in asked])
    assert found[0] == found[1]


def test_a_piece_that_the_wearer_cannot_wear_is_left_out(adnd, method):
    assert "helm" not in al.optimize(adnd, maximize="weight", bareheaded=True).pieces[0]
    with pytest.raises(al.ArmorError, match="covering the skull"):
        al.optimize(adnd, "price", bareheaded=True, cover="skull")


@pytest.mark.parametrize("seed", range(3))
def test_a_fine_total_is_climbed_in_even_steps(method, seed):
    rules = odd(seed)
    kits = within(rules, every_kit(rules), at_most={"noise": 4})
    found = al.frontier(rules, at_most={"noise": 4})
    start = kits[kits.price == kits.price.min()].guard.max()
    expected = set()
    for step in np.linspace(start, kits.guard.max(), 41):
        reach = kits[kits.guard >= step - 1e-9]
        expected.add((reach[reach.price == reach.price.min()].guard.max(), reach.price.min()))
    assert list(zip(found.guard, found.price, strict=True)) == sorted(expected)


@pytest.mark.parametrize("seed", range(3))
def test_by_chooses_the_stat(method, seed):
    rules = odd(seed)
    for stat in ("noise", "hardest"):
        found = as_worn(rules, al.frontier(rules, by=stat))
        assert sorted(zip(found[stat], found.cost, found.weight, strict=True)) == pareto(every_kit(rules), stat)


@pytest.mark.parametrize("stat", ["bow_modifier", "quickness_penalty", "arm_covering"])
def test_piecemeal_by_another_stat(stat):
    rules = twelve(1)
    found = as_worn(rules, al.frontier(rules, by=stat))
    assert sorted(zip(found[stat], found.cost, found.weight, strict=True)) == pareto(every_kit(rules), stat)


def test_an_unranked_total_can_be_limited_but_not_climbed(method):
    rules = odd(0, better={"guard": 1})
    expected = within(rules, every_kit(rules), at_most={"noise": 0}).guard.max()
    assert al.optimize(rules, maximize="guard", at_most={"noise": 0}).guard[0] == expected
    with pytest.raises(al.ArmorError, match="by cannot use 'noise'"):
        al.frontier(rules, by="noise")


def test_adnd_with_750_pieces(adnd):
    rules = generate.bigger_adnd(adnd, 750, seed=0)
    pieces = rules["pieces"].dropna(subset="price")
    suits, shield = pieces[pieces.slot == "suit"], pieces[pieces.slot == "shield"].price.min()
    best = suits.armor_class.min()
    top = as_worn(rules, al.frontier(rules)).query(f"armor_class == {best - 1}").iloc[0]
    assert top.price == pytest.approx(suits[suits.armor_class == best].price.min() + shield)
    assert al.optimize(rules, "armor_class").price[0] == top.price
    assert al.upgrades(rules.wear("leather")).armor_class.min() == best - 1
    assert "dominated piece" in set(al.audit(rules).check)
    assert len(al.compare(adnd, rules).query("stat == 'wearable'")) >= 750 - 17


def test_too_many_kits_are_refused_before_listing(monkeypatch):
    monkeypatch.setattr(listing, "kits", None)
    with pytest.raises(al.ArmorError, match=r"hardest must list.*1,048,576 kits.*100,000.*only by guard, noise"):
        al.optimize(odd(0, slots=10), maximize="hardest")


def test_the_best_harn_protection_equals_a_knapsack():
    rules, purse = defined.harn(), 900
    best = np.zeros(purse + 1)
    for _, slot in rules["pieces"].groupby("slot"):
        before = best.copy()
        for price, protection in zip(slot.price.astype(int), slot.protection, strict=True):
            if price <= purse:
                best[price:] = np.maximum(best[price:], before[: purse + 1 - price] + protection)
    found = al.optimize(rules, maximize="protection", at_most={"price": purse})
    assert found.protection[0] == pytest.approx(best[purse])
    steps = al.frontier(rules, at_most={"price": purse})
    assert len(steps) > 30 and list(steps.protection) == pytest.approx(best[steps.price.astype(int)])


@pytest.mark.parametrize("drop", [[], ["price"], ["price", "weight"]])
@pytest.mark.parametrize("better", [{"hardest": 1, "guard": 1}, {"hardest": 1}])
def test_a_headline_that_cannot_be_searched(better, drop):
    rules = odd(0, slots=10, drop=drop, better=better)
    assert "the cheapest kit at each hardest" in set(al.audit(rules).query("check == 'not checked'").subject)
    changed = al.compare(rules, rules.amend(pieces={"item 0-0": {"guard": 50}}, label="tough"))
    assert ["item 0-0", 50] in changed.query("stat == 'hardest'")[["kit", "after"]].values.tolist()
    assert any("(tough)" in kit for kit in changed.kit) == ("guard" in better)
    panel = al.panels.best_kit(rules)
    panel.controls["Must wear"].value = "item 3-1"
    panel.settle()
    assert "item 3-1" in panel.kit.pieces and (len(panel.frontier) > 1) == ("guard" in better)


def test_a_piece_that_suits_some_wearer_is_not_dominated():
    rules = defined.fifth()  # hide is as good as studded leather, and cheaper and lighter, unless the wearer is nimble
    assert "studded leather" not in set(al.audit(rules).query("check == 'dominated piece'").subject)
    worse = rules.amend(pieces={"leather": {"price": 50, "weight": 14}})
    assert "studded leather dominates leather" in set(al.audit(worse).finding)


def test_searches_do_not_depend_on_the_name(piecemeal):
    rows = piecemeal.plain_rows()
    other = Ruleset(replace(piecemeal.system, name="other"), rows)
    pd.testing.assert_frame_equal(al.frontier(other), al.frontier(piecemeal))
    assert list(al.panels.best_kit(other).controls) == list(al.panels.best_kit(piecemeal).controls)


@pytest.mark.parametrize("function", [al.optimize, al.frontier, al.upgrades, al.swaps, al.audit, al.compare])
def test_every_keyword_is_explained(function):
    section = inspect.getdoc(function).split("Parameters\n----------\n")[1]
    named = {name.strip("*") for line in section.splitlines() for name in line.split(", ")}
    assert set(inspect.signature(function).parameters) <= named
