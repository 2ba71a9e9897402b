"""Compare, Protect and Shop, in the app and in notebooks, without a browser."""

import json

import pytest

import armorlab as al
from armorlab.panels import best_kit
from tests import defined
from tests.panels.test_panels import in_a_folder_of_its_own, move, words  # noqa: F401


def app(page, system="adnd", text=None, *own):
    made = al.panels.armory(".", *own)
    made.desk.look()
    made.controls["System"].value = system
    if text:
        made.controls["Kit text"].value = text
    made.controls["Page"].value = page
    assert made.page, made._trouble.value
    return made


def add(panel, start):
    offer = panel.controls["Kit to add"]
    offer.value = next(place for label, place in offer.options if label.startswith(start))
    panel.controls["Add"].click()


def sent(panel, name):
    return json.loads(panel.live.frame["rows"][name])


def test_compare_starts_with_the_current_kit_and_follows_it(adnd):
    made = app("Compare", text="chain mail; dexterity=17")
    kits = made.page.kits
    assert list(kits)[:2] == ["current kit", "no armor"] and len(kits) == 5
    assert kits["no armor"] == adnd.wear(dexterity=17) and {kit.options["dexterity"] for kit in kits.values()} == {17}
    al.campaign().save_kit("Ann", adnd.wear("leather"))
    made.desk.look()
    made.controls["Kit text"].value = "plate mail"
    assert made.page.kits == {
        "current kit": adnd.wear("plate mail"),
        "no armor": adnd.wear(),
        "Ann": adnd.wear("leather"),
    }


def test_a_line_up_outlasts_a_restart_and_follows_the_rules_in_use(adnd, zones):
    al.campaign().save_kit("Zed", zones.wear("chainmail"))
    panel = app("Compare", text="chain mail").page
    move(panel, attack_bonus=7, **{"attacker's_level": 9})
    add(panel, "Zed")
    move(panel, remove_kit_2=True)
    assert "no armor" not in panel.kits and panel.kits["Zed"] == zones.wear("chainmail")
    assert (panel.controls["Attack bonus"].value, panel.controls["Attacker's level"].value) == (7, 9)
    house = zones.amend(pieces={"chainmail": {"chest": 9}})
    house.save("ours.xlsx")
    al.campaign().use("zones", "ours.xlsx")
    again = app("Compare")
    assert list(again.page.kits) == list(panel.kits) and again.page.kits["Zed"] == house.wear("chainmail")
    al.campaign().delete_kit("Zed", "zones")
    assert "Left out: Zed" in words(app("Compare").page)
    move(again.page, start_again=True)
    assert "no armor" in again.page.kits
    move(again.page, take_back=True)
    assert "no armor" not in again.page.kits


def test_a_notebooks_duel_is_what_was_asked_until_a_browser_shows_it(adnd, tmp_path):
    kits = {"mine": adnd.wear("chain mail; dexterity=16"), "yours": adnd.wear("leather")}
    panel = al.panels.duel(kits)
    assert panel.kits == kits and not list(tmp_path.iterdir())
    panel.desk.look()
    for _ in range(8):
        move(panel, add=True)
    assert len(panel.kits) == 8 and panel.controls["Add"].disabled
    for _ in range(8):
        move(panel, remove_kit_1=True)
    assert "Add a kit" in words(panel) and "Attack bonus" not in panel.controls
    add(panel, "yours")
    again = al.panels.duel(kits)
    assert again.kits == kits
    again._bars[0]._look()
    assert again.kits == {"yours": kits["yours"]}


def test_degrees_are_never_ranked_against_hit_points(adnd, dicerank):
    kits = {"rank": dicerank.wear("mail suit"), "chain": adnd.wear("chain mail")}
    panel = al.panels.duel(kits)
    assert [[row["label"] for row in sent(panel, name)] for name in ("rows_0_0", "rows_2_0")] == [["chain"], ["rank"]]
    rounds = al.odds(kits["rank"], hp=4).mean_rounds[0]
    assert f">{rounds:.1f}<" in move(panel, degrees_to_fall=4)
    assert not {"Attack bonus", "Damage", "Hit points"} & set(al.panels.duel(kits["rank"]).controls)
    for chart, rows in (("damage_stopped", al.odds), ("survival", al.survival), ("damage_taken", al.damage_odds)):
        first, second = map(str, getattr(al.charts, chart)(rows(kits)).to_dict()["vconcat"])
        assert "in degrees" in first and "in degrees" not in second


def test_survival_runs_until_the_lines_part(adnd):
    panel = al.panels.duel({"a": adnd.wear("plate mail"), "b": adnd.wear("chain mail")}, 0, "1d4", 100)
    a, b = ([row["y"] for row in sent(panel, "rows_1_0") if row["series"] == name] for name in "ab")
    assert max(x - y for x, y in zip(a, b, strict=True)) > 0.5 and a[-1] < 0.1 and len(a) <= 26


@pytest.mark.parametrize("system", ["adnd", "dicerank", "zones", "impact"])
def test_protect_agrees_with_the_odds(system):
    made = app("Protect", system)
    attacker = {} if system == "dicerank" else {"bonus": 3, "damage": "1d8+1"}
    found = al.odds(made.kit, attacks=2, **attacker).iloc[0]
    said = move(made.page, attacks=2)
    assert f"{found.stopped:.0%} of the harm" in said and f"last {found.mean_rounds:.1f} rounds" in said
    assert len(made.page.live.frame["rows"]) == 2 + bool(attacker)


@pytest.mark.parametrize("page", ["Protect", "Compare"])
def test_a_system_with_no_attacks_says_so(page):
    rules = al.define("plain", defined.fifth_table(), defined.fifth_stats, better={"armor_class": 1})
    said = words(app(page, rules.name, None, rules).page)
    assert "has no rules for attacks" in said and "al." not in said


def test_the_shop_serves_the_current_wearer_and_searches_only_when_it_must(adnd):
    made = app("Shop", text="leather; dexterity=17")
    shop = made.page
    shop.settle()
    move(shop, purse=80)
    shop.settle()
    assert list(shop.frontier.pieces) == list(al.frontier(adnd, dexterity=17, at_most={"price": 80}).pieces)
    job = shop._job
    move(shop, wear_this=True)
    made.controls["Page"].value = "Compare"
    made.controls["Page"].value = "Shop"
    assert made.kit == shop.kit and made.kit.options["dexterity"] == 17 and shop._job is job
    made.controls["Kit text"].value = "leather; dexterity=9"
    shop.settle()
    assert shop.kit.options["dexterity"] == 9 and shop.frontier.price.max() <= 80
    move(shop, must_wear="leather")
    made.controls["System"].value = "zones"
    shop.settle()
    assert shop.kit.rules.name == "zones"


def test_a_notebooks_result_is_worn_and_saved(piecemeal):
    shop = best_kit(piecemeal, keep="mail hauberk", skill=30, shield="wall")
    chosen = shop.kit
    move(shop, wear_this=True, name="Bought", save_kit=True)
    assert al.campaign().kits() == {"Bought": chosen} and shop._job is None
    assert chosen.given == {"skill": 30, "shield": "wall"}
    move(shop, worst_bow=0, most_weight=1)
    shop.settle()
    assert "No kit fits" in words(shop)
    assert shop.controls["Wear this"].disabled


def test_a_refusal_names_stats_as_players_do(piecemeal):
    shop = best_kit(piecemeal)
    move(shop, worst_bow=0, must_wear="mail hauberk")
    shop.settle()
    assert "No kit fits" in words(shop) and "bow_modifier" not in words(shop)


def test_natural_armor_comes_home_from_the_shop():
    made = app("Shop", "impact", "helm; natural_armor=3")
    made.page.settle()
    move(made.page, wear_this=True)
    assert made.kit == made.page.kit and made.kit.options["natural_armor"] == 3


def test_the_shop_ranks_by_the_odds(adnd):
    asked = {"against": {"bonus": 3}, "at_most": {"price": 100}}
    assert list(best_kit(adnd, **asked).frontier.pieces) == list(al.frontier(adnd, **asked).pieces)


def test_the_shop_offers_wearable_kits_until_told_otherwise(piecemeal):
    shop = best_kit(piecemeal, at_most={"price": 500})
    assert shop.frontier.price.tolist() == al.frontier(piecemeal, at_most={"price": 500}, wearable=True).price.tolist()
    move(shop, purse=400, only_wearable=False)
    shop.settle()
    assert shop.frontier.price.tolist() == al.frontier(piecemeal, at_most={"price": 400}).price.tolist()


def test_the_shop_ranks_by_safety_and_counts_what_is_owned(piecemeal):
    panel = al.panels.best_kit(piecemeal, at_most={"price": 500})
    move(panel, rank_by=True)
    panel.settle()
    move(panel, attacker=90, already_owned="mail hauberk")
    panel.settle()
    asked = {"against": {"weapon": "broadsword", "ob": 90}, "owned": "mail hauberk", "wearable": True}
    best = al.optimize(piecemeal, minimize="critical", at_most={"price": 500}, **asked)
    assert al.odds(panel.kit, ob=90).critical[0] == pytest.approx(best.critical[0])
    assert "mail hauberk" in panel.kit.pieces and "To pay" in words(panel)
    move(panel, already_owned="", kit_text="plate breastplate; plate backplate", i_own=True)
    panel.settle()
    assert "plate breastplate" in panel.kit.pieces


def test_a_purse_is_not_spent_twice(piecemeal):
    panel = al.panels.best_kit(piecemeal, at_most={"price": 900})
    move(panel, kit_text="quilt gambeson", i_own=True)
    panel.settle()
    bought = panel.kit
    move(panel, wear_this=True)
    panel.settle()
    paid = bought.values["price"] - 264 * ("quilt gambeson" in bought.pieces)
    assert panel.desk.kit == bought and panel.controls["Purse (pence)"].value == pytest.approx(900 - paid, abs=1)


def test_compare_says_when_its_bare_wearer_has_lost_a_shield():
    assert "no armor or shield" in app("Compare", "piecemeal", "mail byrnie; normal shield").page.kits


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("knight", "Worth wearing."),
        ("leather cap", "Not worth wearing."),
        ("kurbul breastplate; kurbul backplate", "mixed"),
    ],
)
def test_the_verdict_in_words(piecemeal, text, verdict):
    assert verdict in words(al.panels.worth_wearing(piecemeal.wear(text)))


def test_a_line_that_would_hide_another_has_gaps(adnd):
    panel = al.panels.duel({"Ann": adnd.wear("chain mail"), "Bo": adnd.wear("leather"), "Cy": adnd.wear("chain mail")})
    for name in ("rows_0_1", "rows_1_0"):
        assert {row["series"]: row["over"] for row in sent(panel, name)} == {"Ann": 0, "Bo": 0, "Cy": 1}


@pytest.mark.parametrize("dexterity", [10, 18])
def test_compare_says_when_shares_are_of_different_wearers(adnd, dexterity):
    panel = al.panels.duel({"Ann": adnd.wear("chain mail"), "Bo": adnd.wear("leather", dexterity=dexterity)})
    assert ("The wearers differ" in words(panel)) == (dexterity == 18)
