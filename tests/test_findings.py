"""What the notebooks and the README say in words."""

from pathlib import Path

import nbformat
import pytest

import armorlab as al
from tests import defined


def criticals(rules, *texts):
    return al.odds([rules.wear(text) for text in texts], weapon="broadsword", ob=60).critical.round(2).tolist()


def test_the_readme_gives_the_figures_that_the_library_does(piecemeal, zones):
    bare, robed = criticals(piecemeal, "nothing", "cloth robe")
    knight, mailed = (piecemeal.wear(text).stats() for text in ("knight", "knight; mail byrnie"))
    dagger, club = al.break_even(bonus=3, damage=["1d4", "3d6+3"]).query("soak == 1").armor_class
    chest, legs = al.odds(zones.wear("plate", "heavy shield"), bonus=5, zone=["chest", "legs"]).hit
    readme = " ".join((Path(__file__).parents[1] / "README.md").read_text().split())
    for finding in (
        f"critical rises from {bare:.0%} to {robed:.0%}",
        f"{mailed.price - knight.price:g} pence to fall from armor type {knight.armor_type} to {mailed.armor_type}",
        f"worth {dagger:.1f} points of armor class against a dagger, but {club:.1f} against",
        f"chance to hit from {chest:.0%} to {legs:.0%}",
    ):
        assert finding in readme


def test_only_loot_that_crosses_a_step_changes_the_type(piecemeal):
    found = ["plate great helm", "scale hauberk", "mail leggings", "mail byrnie +10"]
    loot = al.swaps(piecemeal.wear("Topo's mail"), found)
    assert list(loot.armor_type)[:4] == [14, 14, 15, 13]


def test_soak_has_no_one_rate():
    assert round(al.break_even(bonus=0, damage="1d8+1", most_soak=3).armor_class[1], 9) == 2
    worth = al.break_even(bonus=3, damage=["1d4", "1d8+1", "3d6+3"])
    assert list(worth.query("soak == 1").armor_class.round(1)) == [5.6, 2.5, 1.0]


def test_the_write_up(piecemeal):
    fixed, texts = al.load("piecemeal", base_choice="best protection"), ["knight", "knight; mail byrnie"]
    assert list(piecemeal.evaluate(texts).armor_type) == [19, 16]
    assert list(al.odds([piecemeal.wear(text) for text in texts]).mean_damage.round(1)) == [6.6, 9.6]
    assert (criticals(piecemeal, *texts), criticals(fixed, *texts)) == ([0.41, 0.51], [0.41, 0.36])
    for text in ("cuirassier; mail byrnie", "Topo's mail and plate"):
        assert criticals(fixed, text) < criticals(piecemeal, text)
    assert fixed.wear("Topo's mail and plate").stats().armor_type == 19
    assert [len(al.audit(rules).query("check == 'more armor is worse'")) for rules in (piecemeal, fixed)] == [2, 0]
    before, after = (al.frontier(rules).groupby("armor_type").price.min() for rules in (piecemeal, fixed))
    assert (before - after).loc[17:].tolist() == [0, 0, 139, 176]


def test_what_is_worth_wearing(piecemeal):
    critical = al.armor_type_odds(piecemeal).set_index("armor_type").critical.round(2)
    assert critical[[1, 5, 16]].tolist() == [0.76, 0.91, 0.51] and critical.loc[5:8].min() >= critical[1]
    quickness = al.safer_unarmored(piecemeal).set_index("armor_type").quickness_bonus
    assert quickness[16] == 26 and quickness.loc[17:].isna().all()


def test_the_base_matters_more_than_the_total(piecemeal):
    plated = piecemeal.wear("Topo's mail; plate great helm; plate breastplate; plate ailettes; plate vambraces")
    assert list(plated.stats()[["av", "armor_type", "maneuver_untrained"]]) == [195, 15, -150]
    cuirass = piecemeal.wear("plate breastplate", "plate backplate")
    assert (cuirass.stats().armor_type, cuirass.add("mail byrnie").stats().armor_type) == (17, 14)


def test_heavy_mail_is_clumsier_than_full_plate(piecemeal):
    maneuver = piecemeal["armor_types"].maneuver_untrained
    assert maneuver[20] > maneuver[16] and maneuver[17] > maneuver.loc[13:16].max()


def test_spare_armor_value_is_durability(piecemeal):
    topo, byrnie = piecemeal.wear("Topo's mail"), piecemeal.wear("mail byrnie")
    assert topo.using(wear=4).after_battle(24).stats().armor_type == 13
    assert byrnie.after_battle(24).stats().db == -10
    assert byrnie.after_battle(50).pieces == () and "mail hauberk" in topo.after_battle(590).pieces


def test_a_battle_is_recorded_once(piecemeal):
    topo = piecemeal.wear("Topo's mail")
    assert topo.after_battle(24).stats().av == 118
    assert topo.after_battle(8).after_battle(8).after_battle(8).stats().av == 120


def test_a_small_shield_against_three_attacks(adnd):
    kits = [adnd.amend(shield_use=rule).wear("chain mail; small shield") for rule in ("campaign", "book")]
    assert list(al.odds([*kits, adnd.wear("chain mail")], attacks=3).hit.round(3)) == [0.264, 0.283, 0.3]


def test_the_two_methods_of_dice_rank_disagree(dicerank):
    by_coverage = dicerank.amend(method="coverage")
    assert list(al.damage_odds(by_coverage.wear("gothic armor"), degree=3).chance) == [0.75, 0.25]
    assert list(by_coverage.evaluate(["padded suit", "cuirass"]).dice_rank) == [1, 5]
    assert list(dicerank.evaluate(["padded suit", "cuirass"]).dice_rank) == [5, 3]


def test_the_legs_are_the_place_to_aim(zones):
    odds = al.odds(zones.wear("plate", "heavy shield"), bonus=5, zone=["chest", "legs"])
    assert list(odds.hit.round(2)) == [0.2, 0.45]
    assert zones["pieces"].loc[:, "head":"weapon_arm"].min(axis=1).equals(zones["pieces"].legs)


def test_five_points_of_impact_armor(impact):
    hits = al.odds(impact.wear(natural_armor=5), bonus=10, damage=["4", "6", "1d6"])
    assert list(hits.mean_damage) == pytest.approx([0, 1, 1 / 6])


def test_the_rule_of_thumb_for_fifth_edition_is_mean(adnd):
    suits = {name: adnd.wear(name) for name in adnd.suits}
    rule = 19 - adnd.evaluate(suits).armor_class.to_numpy()
    gaps = al.conversion_table(suits, defined.fifth()).value - rule
    assert list(gaps[:3]) == [0, 0, 0] and set(gaps[3:]) == {1, 2}


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb")), ids=lambda p: p.name)
def test_no_notebook_has_a_check_that_a_users_rules_could_break(path):
    code = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert not any(line.lstrip().startswith("assert") for cell in code for line in cell.splitlines())


def test_the_best_kit(piecemeal):
    cheapest, for_archers = (
        al.frontier(piecemeal, wearable=True, at_least=limits).groupby("armor_type").price.min()
        for limits in ({}, {"bow_modifier": 0})
    )
    assert (for_archers - cheapest).max(skipna=False) == 109
    critical = al.armor_type_odds(piecemeal).set_index("armor_type").critical.round(2)
    assert cheapest[critical[critical < critical[1]].index].min() == 417
    assert (cheapest[[14, 8]].tolist(), critical[[1, 14, 8]].tolist()) == ([529, 752], [0.76, 0.61, 0.76])
    ask = {"against": {"weapon": "broadsword", "ob": 60}, "at_most": {"price": 900}, "wearable": True}
    anyone, archer = (al.optimize(piecemeal, "critical", at_least=x, **ask) for x in ({}, {"bow_modifier": 0}))
    assert (anyone.price[0], archer.price[0]) == (819, 827)
    assert [anyone.critical[0], archer.critical[0]] == pytest.approx([0.51, 0.51])
