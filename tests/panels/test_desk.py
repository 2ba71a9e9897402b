"""Saved kits, work in progress, rules and undo, in any panel. `shown` stands for a browser's first sight of one."""

import random
from pathlib import Path

import pytest

import armorlab as al
from tests import generate
from tests.panels.test_panels import move, words


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def shown(panel):
    with panel.handling():
        panel.desk.look()
    return panel


def listed(panel):
    return [label for label, _ in panel.controls["Start from"].options]


def start_from(panel, beginning):
    control = panel.controls["Start from"]
    control.index = next(i for i, label in enumerate(listed(panel)) if label.startswith(beginning))
    return words(panel)


def test_work_outlasts_a_restart_but_never_surprises_a_program(adnd):
    move(shown(al.panels.wardrobe(adnd)), kit_text="splint mail +2; buckler; dexterity=15")
    assert shown(al.panels.wardrobe(adnd)).kit == adnd.wear("splint mail +2; buckler; dexterity=15")
    assert al.panels.wardrobe(adnd).kit in adnd.kits().values()
    assert shown(al.panels.wardrobe(adnd.wear("padded"))).kit == adnd.wear("padded")


def test_a_program_leaves_no_file(adnd):
    move(al.panels.wardrobe(adnd), kit_text="splint mail", system="zones")
    assert not list(Path().iterdir())


def test_a_look_at_an_example_loses_no_kit(adnd):
    panel = shown(al.panels.wardrobe(adnd))
    move(panel, kit_text="splint mail +2; buckler")
    move(panel, start_from="thief")
    move(panel, kit_text="leather +1; dexterity=17")
    move(panel, start_from="nothing")
    assert not panel.kit.pieces
    again = shown(al.panels.converter(al.load("zones")))
    assert [label for label in listed(again) if label.startswith("Unsaved")] == [
        "Unsaved, AD&D: leather +1; Dexterity 17",
        "Unsaved, AD&D: splint mail +2; buckler",
    ]
    start_from(again, "Unsaved, AD&D: splint")
    assert again.kit == adnd.wear("splint mail +2; buckler")


def test_a_saved_kit_is_in_every_panel(adnd, piecemeal):
    move(shown(al.panels.wardrobe(adnd)), kit_text="chain mail; buckler", name="<Ada>", save=True)
    assert al.campaign().kits() == {"<Ada>": adnd.wear("chain mail; buckler")}
    wardrobe, curves = shown(al.panels.wardrobe(piecemeal)), shown(al.panels.av_to_at(piecemeal))
    start_from(wardrobe, "<Ada> (saved, AD&D)")
    assert wardrobe.kit == adnd.wear("chain mail; buckler") and "Dexterity" in wardrobe.controls
    assert "converted from AD&D" in start_from(curves, "<Ada>")
    assert curves.kit.values["base"] == "mail"


def test_two_pages_never_overwrite_each_other(adnd):
    al.campaign().save_kit("Ada", adnd.wear("leather"))
    one, other = shown(al.panels.wardrobe(adnd)), shown(al.panels.wardrobe(adnd))
    for page, text in ((one, "leather; buckler"), (other, "leather +3")):
        start_from(page, "Ada")
        move(page, kit_text=text)
    assert "Saved as Ada" in move(one, save=True)
    assert "changed elsewhere" in move(other, save=True)
    move(other, name="Ada, enchanted", save=True)
    assert {name: str(kit) for name, kit in al.campaign().kits().items()} == {
        "Ada": "leather; buckler",
        "Ada, enchanted": "leather +3",
    }


def test_house_rules_are_chosen_once_for_every_panel(adnd):
    house = adnd.amend(pieces={"leather": {"weight": 99}})
    house.save("heavy.xlsx")
    first, second = (shown(al.panels.wardrobe(adnd.wear("leather"))) for _ in range(2))
    move(first, rules="heavy.xlsx")
    for panel in (first, shown(second), shown(al.panels.converter(adnd.wear("leather")))):
        assert (panel.kit.values["weight"], panel.controls["Rules"].label) == (99, "heavy.xlsx")
    own = adnd.amend(pieces={"leather": {"weight": 1}})
    assert shown(al.panels.wardrobe(own.wear("leather"))).kit.values["weight"] == 1
    house.amend(pieces={"leather": {"weight": 50}}).save("heavy.xlsx")
    assert shown(first).kit.values["weight"] == 50
    move(first, rules="")
    assert first.kit.rules == al.campaign().rules("adnd") == adnd


def test_rules_that_lack_a_piece_say_so_and_keep_the_kit(piecemeal):
    cape = {"slot": "cape", "material": "cloth", "av": 1, "weight": 1, "price": 5, "coverage": "Sh"}
    piecemeal.amend(pieces={"cloth cape": cape}).save("capes.xlsx")
    panel = shown(al.panels.wardrobe(piecemeal.wear()))
    move(panel, rules="capes.xlsx")
    move(panel, kit_text="mail byrnie; cloth cape", name="Ada", save=True)
    assert "do not allow cloth cape" in move(panel, rules="")
    assert "Ada (cannot be worn)" in listed(panel)
    move(panel, undo=True)
    assert set(panel.kit.pieces) == {"mail byrnie", "cloth cape"}
    assert al.campaign().kits()["Ada"] == panel.kit


def test_a_setting_outlasts_a_restart(dicerank):
    panel = shown(al.panels.wardrobe(dicerank))
    panel._settings["method"].value = "coverage"
    assert shown(al.panels.wardrobe(dicerank)).kit.rules == al.load("dicerank", method="coverage")


def test_a_sliders_moves_are_one_step(adnd):
    panel = al.panels.wardrobe(adnd.wear("leather"))
    for score in (12, 13, 14):
        move(panel, dexterity=score)
    move(panel, undo=True)
    assert panel.kit == adnd.wear("leather")


def test_anything_can_be_undone_and_redone(adnd, zones):
    rng, panel = random.Random(5), shown(al.panels.wardrobe(adnd))
    kits = {rules.name: generate.kits(rules, 6) for rules in (adnd, zones)}
    states = [(panel.kit, {})]
    for _ in range(30):
        step = panel.desk.now
        acts = [
            {"kit_text": str(rng.choice(kits[panel.kit.rules.name]))},
            {"system": rng.choice(list(kits))},
            {"name": rng.choice("AB"), "save": True},
            {"delete": True},
        ]
        move(panel, **rng.choice(acts))
        if panel.desk.now is not step:
            states.append((panel.kit, al.campaign().kits()))
    assert any(saved for _, saved in states)
    for button, path in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in path:
            move(panel, **{button: True})
            assert (panel.kit, al.campaign().kits()) == state


def test_a_broken_file_is_named_and_stops_nothing_else(adnd):
    Path("kits").mkdir()
    Path("kits/zones.xlsx").write_text("not a workbook")
    panel = shown(al.panels.wardrobe(adnd))
    assert "zones.xlsx" in " ".join(panel.desk.problems)
    assert "Saved as Ada" in move(panel, name="Ada", save=True)


def test_the_armory_builds_a_page_only_when_it_is_shown(zones):
    app = shown(al.panels.armory())
    dress = app.page
    assert list(app._built) == ["Dress"]
    app.controls["Kit text"].value = "mail byrnie; plate half helm"
    app.controls["Page"].value = "Convert"
    assert app.page.conversions["zones"].source == app.kit
    move(app.page, choices_in="zones", wear_this=True)
    assert (app.kit, app.controls["System"].value) == (zones.wear("chainmail"), "zones")
    app.controls["Page"].value = "Dress"
    assert app.page is dress and "AC, chest" in words(dress)
    app.controls["Undo"].click()
    assert str(app.kit) == "mail byrnie; plate half helm"


def test_edits_in_a_spreadsheet_show_and_an_undo_never_brings_old_rules_back(adnd):
    adnd.amend(pieces={"leather": {"weight": 99}}).save("heavy.xlsx")
    al.campaign().use("adnd", "heavy.xlsx")
    panel = shown(al.panels.wardrobe(adnd))
    move(panel, kit_text="leather", name="Ada", save=True)
    Path("kits/adnd.csv").write_text("name,pieces\nAda,leather; dexterity=12\n")
    adnd.amend(pieces={"leather": {"weight": 50}}).save("heavy.xlsx")
    assert str(shown(panel).kit) == "leather; dexterity=12"
    for _ in range(2):
        move(panel, undo=True)
        assert (str(panel.kit), panel.kit.values["weight"]) == ("leather", 50)


@pytest.mark.parametrize("name", ["", "Osric"])
def test_the_kit_left_in_another_system_outlasts_a_restart(adnd, zones, name):
    panel, text = shown(al.panels.wardrobe(adnd)), "splint mail +2; buckler; dexterity=16"
    move(panel, kit_text=text)
    if name:
        move(panel, name=name, save_kit=True)
    move(panel, system="zones", kit_text="hide")
    move(again := shown(al.panels.wardrobe(adnd)), system="adnd")
    assert (again.kit, again.controls["Name"].value) == (adnd.wear(text), name)
    move(again := shown(al.panels.wardrobe(adnd)), system="zones")
    assert again.kit == zones.wear("hide")


def test_a_conversion_that_was_only_looked_at_is_made_anew_after_a_restart(adnd, zones):
    move(shown(al.panels.wardrobe(adnd)), kit_text="plate mail", system="zones")
    move(shown(al.panels.wardrobe(adnd)), system="adnd", kit_text="leather")
    move(again := shown(al.panels.wardrobe(adnd)), system="zones")
    assert again.kit == al.convert(adnd.wear("leather"), zones).kit != al.convert(adnd.wear("plate mail"), zones).kit
