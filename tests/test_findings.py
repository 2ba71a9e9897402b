"""What the notebooks say in words."""

import pytest

import armorlab as al


def criticals(rules, *texts):
    return al.odds([rules.wear(text) for text in texts], weapon="broadsword", ob=60).critical.round(2).tolist()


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
