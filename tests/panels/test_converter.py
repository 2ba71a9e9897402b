"""The converter, without a browser."""

import re

import ipywidgets as widgets
import pandas as pd
import pytest

import armorlab as al
from tests.panels.test_panels import downloads, move, words


def test_house_rules_stand_in_for_their_book(adnd, zones):
    mine = zones.amend(pieces={"chainmail": {"chest": 9}})
    panel = al.panels.converter(adnd.wear("chain mail"), mine)
    assert panel.conversions["zones"].kit == mine.wear("chainmail")
    assert b"chainmail,ac_chest,19" in downloads(panel)["conversions.csv"]
    move(panel, convert_by="protection")
    assert set(panel.conversions) == {"piecemeal", "dicerank", "zones", "impact"}


def test_a_change_of_system_takes_the_kit_along_and_loses_none(adnd, zones):
    mine = adnd.wear("chain mail +2; small shield; dexterity=17")
    panel = al.panels.converter(mine)
    move(panel, system="zones")
    assert panel.kit.pieces == zones.wear("chainmail; light shield").pieces
    move(panel, system="adnd")
    assert panel.kit == mine
    move(panel, kit_text="leather", system="zones")
    assert panel.kit == zones.wear("leather")  # the chainmail was never the user's own
    move(panel, kit_text="scale", system="impact")
    move(panel, system="zones")
    assert panel.kit == zones.wear("scale")
    move(panel, system="adnd")
    assert panel.kit == adnd.wear("leather")


@pytest.mark.parametrize(
    ("text", "system"),
    [("Mail Hauberk, plate half helm", "piecemeal"), ("heavy scaled; helm", "impact"), ("plate chest", "dicerank")],
)
def test_pasted_text_finds_its_system(adnd, text, system):
    panel = al.panels.converter(adnd.wear("ring mail +1"))
    assert f"That is a kit of {al.load(system).title}." in move(panel, kit_text=text)
    assert (panel.kit, panel.controls["System"].value) == (al.load(system).wear(text), system)
    move(panel, system="adnd")
    assert panel.kit == adnd.wear("ring mail +1")


def test_pasted_text_with_a_slip_gets_the_advice_of_its_own_system(adnd):
    panel = al.panels.converter(adnd.wear("ring mail"))
    assert "mail hauberk" in move(panel, kit_text="plate half helm; mail haubrk")
    assert panel.kit == adnd.wear("ring mail")


def test_pasted_text_of_two_systems_names_both(piecemeal):
    assert "If you meant Hit zones" in move(al.panels.converter(piecemeal), kit_text="leather")


def test_the_lists_dress_the_kit_in_whichever_system(adnd, piecemeal):
    panel = al.panels.converter(adnd.wear())
    move(panel, system="piecemeal")
    lists = (control for control in panel.controls.values() if isinstance(control, widgets.Dropdown))
    next(each for each in lists if ("mail hauberk", "mail hauberk") in each.options).value = "mail hauberk"
    assert panel.kit == piecemeal.wear("mail hauberk")
    assert "chain mail" in panel.conversions["adnd"].kit.pieces


def test_a_pick_and_a_pin_reach_the_download(piecemeal):
    panel = al.panels.converter(piecemeal.wear("mail hauberk; plate half helm"))
    move(panel, choices_in="adnd")
    (_, first), (_, second), *_ = panel.controls["Use"].options
    assert first == "chain mail"
    move(panel, use=second)
    assert f",adnd,{second},".encode() in downloads(panel)["conversions.csv"]
    move(panel, must_have="splint mail")
    assert str(panel.conversions["adnd"].kit) == "splint mail"
    assert "No piece" in move(panel, must_have="mithril")
    assert str(panel.conversions["adnd"].kit) == "splint mail"


def test_counts_in_headings_match_their_rows(piecemeal):
    said = words(al.panels.converter(piecemeal.wear("plate gauntlets +10; mail byrnie; kurbul greaves")))
    found = re.findall(r"\((\d+)\)</summary>(.*?)</details>", said, re.S)
    assert len(found) == 5
    assert [int(count) for count, _ in found] == [table.count("<tr") - 1 for _, table in found]


def test_a_card_has_every_loss(adnd, piecemeal):
    roster = al.convert_roster(
        pd.DataFrame({"name": ["Ada"], "pieces": ["field plate +1; large shield"]}), adnd, to=piecemeal
    )
    assert len(roster.losses[0]) > 200
    assert roster.losses[0] in al.cards(roster, piecemeal).page
