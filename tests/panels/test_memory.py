"""Purses, attackers and the like, across the app's pages and across a restart."""

import json
import shutil
from pathlib import Path

import pytest

import armorlab as al
from tests.panels.test_desk import shown
from tests.panels.test_panels import in_a_folder_of_its_own, move, words  # noqa: F401

STORED = Path(__file__).parents[1] / "stored/2/hidden"


def page(app, name):
    app.controls["Page"].value = name
    assert app.page, app._trouble.value
    if name == "Shop":
        app.page.settle()
    return app.page


def values(panel, *labels):
    return [panel.controls[label].value for label in labels]


def test_one_attacker_meets_every_page_and_outlasts_a_restart():
    app = shown(al.panels.armory())
    page(app, "Protect")
    dress = page(app, "Dress")
    weapon = dress.controls["Weapon"].options[-1][1]
    dress.controls["Weapon"].value, dress.controls["Attacker's OB"].value = weapon, 115
    for each in (app, shown(al.panels.armory())):
        for name in ("Protect", "Compare", "Shop", "Dress"):
            assert values(page(each, name), "Weapon", "Attacker's OB") == [weapon, 115], name
    assert "OB 115" in words(each.page)


def test_the_shop_is_as_it_was_left_in_each_system():
    app = shown(al.panels.armory())
    shop = page(app, "Shop")
    shop.controls["Purse (pence)"].value, shop.controls["Must wear"].value = 731, "mail cowl"
    app.controls["System"].value = "adnd"
    assert shop.controls["Must wear"].value == ""
    again = shown(al.panels.armory())
    again.controls["System"].value = "piecemeal"
    shop = page(again, "Shop")
    assert values(shop, "Purse (pence)", "Must wear") == [731, "mail cowl"]
    assert shop.frontier.price.max() <= 731 and "mail cowl" in shop.kit.pieces


def test_a_notebook_resumes_only_the_same_call_and_only_in_a_browser(piecemeal):
    shown(al.panels.best_kit(piecemeal, at_most={"price": 900})).controls["Purse (pence)"].value = 300
    resumed = shown(al.panels.best_kit(piecemeal, at_most={"price": 900}))
    resumed.settle()
    assert values(resumed, "Purse (pence)") == [300] and resumed.frontier.price.max() <= 300
    assert values(al.panels.best_kit(piecemeal, at_most={"price": 900}), "Purse (pence)") == [900]
    assert values(shown(al.panels.best_kit(piecemeal, at_most={"price": 500})), "Purse (pence)") == [500]
    move(shown(al.panels.duel()), attack_bonus=9, hit_points=33)
    assert values(shown(al.panels.duel()), "Attack bonus", "Hit points") == [9, 33]
    assert values(shown(al.panels.duel(bonus=5)), "Attack bonus") == [5]


def test_two_open_pages_keep_each_others_changes():
    one, other = shown(al.panels.duel()), shown(al.panels.duel())
    move(one, attack_bonus=9)
    move(other, hit_points=33)
    assert values(shown(al.panels.duel()), "Attack bonus", "Hit points") == [9, 33]


@pytest.mark.parametrize(
    "kept", [[], {"weapon in piecemeal": "gone", "ob in piecemeal": [], "price at most in piecemeal": "x"}]
)
def test_values_that_no_longer_fit_are_passed_over(kept):
    usual = values(page(al.panels.armory(), "Shop"), "Weapon", "Attacker's OB", "Purse (pence)")
    Path(".armorlab").mkdir()
    Path(".armorlab/controls.json").write_text(json.dumps({"pages": {"armory": kept}}))
    assert values(page(shown(al.panels.armory()), "Shop"), "Weapon", "Attacker's OB", "Purse (pence)") == usual


def test_the_hidden_files_of_format_2_open(adnd):
    shutil.copytree(STORED, ".armorlab")
    app = shown(al.panels.armory())
    assert app.kit == adnd.wear("splint mail +2; buckler")
    assert list(page(app, "Compare").kits) == ["current kit", "thief"]
    assert values(app.page, "Attack bonus") == [7]
