import pytest

import armorlab as al
from armorlab.analysis.combat import tactics
from armorlab.render import figure

ZONES = ["ac_head", "ac_neck", "ac_chest", "ac_legs", "ac_shield_arm", "ac_weapon_arm"]
PIECES = {
    "cloth": [0, 0, 0, 0, 0, 0, 0, 0, 2, 5],
    "leather": [2, 3, 3, 1, 2, 2, 0, 0, 15, 25],
    "hide": [3, 4, 3, 2, 2, 2, 0, 0, 25, 30],
    "CHAIMAIL": [5, 7, 6, 4, 5, 5, 1, 2, 40, 40],
    "scale": [6, 8, 7, 4, 6, 6, 1, 2, 45, 45],
    "plate": [8, 10, 8, 6, 7, 7, 2, 5, 50, 60],
    "light shield": [1, 2, 2, 0, 3, 1, 0, 0, 5, 10],
    "heavy shield": [1, 3, 4, 1, 5, 2, 0, 0, 15, 20],
}


@pytest.mark.parametrize("piece", PIECES)
def test_each_zones_piece(zones, piece):
    stats = zones.wear(piece).stats()
    assert [*(stats[ZONES] - 10), *stats[["speed_penalty", "skill_penalty", "weight", "price"]]] == PIECES[piece]


def test_dexterity_counts_only_in_light_armor(zones):
    assert list(zones.wear("hide", "heavy shield").sweep(dexterity=[7, 11, 18], level=20).ac_chest) == [15, 17, 21]
    assert list(zones.wear("scale").sweep(dexterity=[7, 11, 18]).ac_chest) == [17, 17, 17]


def test_defenses(zones):
    kit = zones.wear(
        "plate", "heavy shield", level=5, strength=16, constitution=12, intelligence=14, wisdom=8, charisma=9
    )
    assert list(kit.stats()[["fortitude", "reflex", "will"]]) == [15, 16, 11]
    assert "strikes the head" in kit.explain().set_index("step").rule["Will"]
    with pytest.raises(al.ArmorError, match="always strikes the chest"):
        al.odds(kit, defense="fortitude", zone="legs")


def test_a_tie_hits_and_so_do_twenties_but_not_ones(zones):
    assert list(al.odds(zones.wear("plate"), [-30, 8, 50]).hit) == pytest.approx([0.05, 0.55, 0.95])


def test_zones_show_on_the_figure_and_specials_on_the_card(zones):
    kit = zones.wear("plate", "light shield")
    badges = {row["location"]: row["badge"] for row in figure.patches(kit) if row["badge"]}
    assert sorted(badges.values()) == ["16", "18", "19", "20", "20", "22"]
    assert badges["left forearms (AC, shield arm: 20)"] == "20"
    assert "cannot conceal weapons" in kit._repr_html_()


@pytest.mark.parametrize("dexterity", [18, 14, 12])
def test_the_fully_armored_example(impact, dexterity):
    kit = impact.wear(
        "bracers, greaves, spangen, heavy padded armor, heavy segmented armor, shield", dexterity=dexterity
    )
    assert list(kit.stats()[["soak", "armor_class", "piercing_armor_class", "max_dexterity"]]) == [11, 10, 8, 7]


def test_the_dexterity_cap(impact):
    assert list(impact.evaluate(["", "heavy hide", "light padded", "natural_armor=5"]).max_dexterity) == [
        18,
        16,
        18,
        18,
    ]
    modifiers = [-3, -2, -2, -1, -1, -1, 0, 0, 0, 0, 1, 1, 1, 2, 2, 3]
    assert list(impact.wear().sweep(dexterity=range(3, 19)).armor_class) == modifiers


def test_the_soak_example(impact):
    rows = al.odds(impact.wear("heavy segmented"), 10, [4, 6, "1d6"])
    assert list(rows.mean_damage / rows.hit) == pytest.approx([0, 1, 1 / 6])


def test_layers(impact):
    assert impact.wear("heavy padded", "light hide", "heavy scaled").stats().soak == 7
    with pytest.raises(al.ArmorError, match="suit slot"):
        impact.wear("heavy hide", "heavy scaled")


def test_a_spear_is_halved_for_impact_and_a_bow_is_not(impact):
    rows = al.odds(impact.wear("heavy hide"), 10, 7, mode="piercing as impact", bow=[False, True])
    assert list(rows.mean_damage) == [1, 5]


def test_the_card_says_what_is_inferred(impact):
    assert "Rests on inferred values: Heavy scaled, Soak" in impact.wear("heavy scaled")._repr_html_()
    assert impact.wear("heavy hide").explain().set_index("step").origin["Soak"] == "source"


def test_when_to_switch_mode(impact):
    best = tactics.best_modes(impact, 12, bow=True).set_index(["soak", "bonus"]).best
    assert (best[8, -4], best[2, 5]) == ("impact", "piercing")  # 0.3 x 4 beats 0 x 12; 0.75 x 10 loses to 0.7 x 12
