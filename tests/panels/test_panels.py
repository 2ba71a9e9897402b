"""Panels without a browser: set a control, and read what is sent to the page."""

import base64
import datetime
import json
import re

import ipywidgets as widgets
import pandas as pd
import pytest

import armorlab as al
from tests import generate


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def words(panel):
    return (panel.desk.remark if hasattr(panel, "desk") else "") + panel.live.frame["above"] + panel.live.frame["below"]


def inputs(panel):
    """The controls that have a value and stay within one system."""
    return [c for label, c in panel.controls.items() if label != "System" and not isinstance(c, widgets.Button)]


def move(panel, **values):
    for label, value in values.items():
        control = next(c for name, c in panel.controls.items() if name.lower().replace(" ", "_").startswith(label))
        if isinstance(control, widgets.Button):
            control.click()
        else:
            control.value = str(value) if isinstance(control, widgets.Text) else value
    return words(panel)


def upload(panel, name, data):
    file = {
        "name": name,
        "type": "",
        "size": len(data),
        "content": memoryview(data),
        "last_modified": datetime.datetime.now(),
    }
    return move(panel, upload=(file,))


def downloads(panel):
    links = re.findall(r'download="([^"]+)" href="data:[^,]+,([^"]+)"', words(panel))
    return {name: base64.b64decode(data) for name, data in links}


def test_every_control_of_every_wardrobe_works(rules):
    panel = al.panels.wardrobe(rules)
    for control in inputs(panel):
        was = control.value
        if isinstance(control, widgets.Dropdown):
            control.index = len(control.options) - 1
        elif not isinstance(control, widgets.Text):
            control.value = control.max if isinstance(control, widgets.IntSlider) else not was
        assert "went wrong" not in words(panel), control.description
        assert panel.controls["Kit text"].value == str(panel.kit)


def test_pasted_text_sets_the_controls(rules):
    panel = al.panels.wardrobe(rules)
    for kit in generate.kits(rules, 10):
        assert "alert" not in move(panel, kit_text=str(kit).upper())
        assert panel.kit == kit
        assert set(kit.pieces) <= {c.value for c in panel.controls.values() if isinstance(c, widgets.Dropdown)}


def test_building_a_kit(piecemeal):
    panel = al.panels.wardrobe(piecemeal.wear())
    spec = panel.live.spec
    move(panel, metal_body="mail byrnie", helm="ring half helm", wear=2, quickness=15)
    move(panel, metal_body="mail hauberk", piece="mail hauberk", magic=10, helm="")
    assert panel.kit == piecemeal.wear("mail hauberk +10", wear=1, quickness_bonus=15)
    assert "0 + 7 + 12 + 7 = 26, so -15" in words(panel)
    assert json.loads(panel.live.frame["rows"]["you_0_1"])[0]["av"] == 79 and panel.live.spec is spec
    move(panel, start_from="cuirassier")
    assert panel.kit == piecemeal.wear("cuirassier", quickness_bonus=15)


def test_a_refusal_shows_and_keeps_the_kit(piecemeal):
    panel = al.panels.wardrobe(piecemeal.wear("mail cowl"))
    assert "No piece &#39;&lt;b&gt;&#39;" in move(panel, kit_text="<b>")
    assert panel.kit == piecemeal.wear("mail cowl")
    assert "alert" not in move(panel, wear=1)


def test_settings_switch_the_rules(adnd):
    panel = al.panels.wardrobe(adnd.wear("plate mail +1"))
    move(panel, magic_armor="weightless")
    assert panel.kit.stats().weight == 0


@pytest.mark.parametrize("make", ["av_to_at", "penalties", "wear"])
def test_piecemeal_panels_take_any_kit(piecemeal, adnd, make):
    panel = getattr(al.panels, make)(piecemeal)
    for kit in [piecemeal.wear(), piecemeal.wear("mail byrnie", wear=70), *generate.kits(piecemeal, 8)]:
        assert "alert" not in move(panel, kit_text=str(kit))
    with pytest.raises(al.ArmorError, match="piecemeal's tables"):
        getattr(al.panels, make)(adnd)


def test_the_duel():
    panel = al.panels.duel({"five": al.load("impact").wear("heavy segmented")})
    assert "0.17 hit points" in move(panel, attack_bonus=10, damage="1d6")
    assert "never" in move(panel, damage="1d4")
    assert "alert" not in move(al.panels.duel(), attack_bonus=-5, attacks=6, hit_points=100, attack_mode="piercing")


def test_the_duels_break_even_follows_house_rules(impact):
    panel = al.panels.duel(impact.amend(constants={"base_target": {"value": 1}}).wear("helm"), bonus=0, damage="1d4")
    assert json.loads(panel.live.frame["rows"]["rows_0_1"])[4]["y"] == 20  # soak 4 stops a d4; 20 faces hit AC 0


def test_the_last_move_wins_in_a_search(piecemeal):
    panel = al.panels.best_kit(piecemeal.amend(), wearable=False)
    for purse, bow in [(2000, -30), (100, 0), (1500, -10), (660, -5)]:
        move(panel, purse=purse, worst_bow=bow)
    panel.settle()
    assert panel.frontier.query("armor_type == 15").price.min() == 652 and panel.frontier.price.max() <= 660
    panel.live._handle_custom_msg({"pick": int(panel.frontier.query("price == 280").index[0])}, [])
    assert panel.kit == piecemeal.wear("scale vest")
    move(panel, must_wear="mail hauberk", purse=2000, worst_bow=-40, most_weight=20)
    panel.settle()
    assert "The nearest weight that works is 33" in words(panel)


def test_every_system_can_be_shopped(rules):
    panel = al.panels.best_kit(rules)
    move(panel, must_cover="skull")
    panel.settle()
    assert any(0 in layer.cells for layer in panel.kit.layers)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_party_through_battles_and_a_restart(piecemeal, tmp_path, suffix):
    path = tmp_path / f"party{suffix}"
    start = pd.DataFrame(
        {"name": ["Topo", "Rio"], "pieces": ["Topo's mail", "mail byrnie"], "wear": [4, 0], "gold": [3, 9]}
    )
    panel = al.panels.party(piecemeal, path, start)
    assert "Not saved" in words(panel)
    assert "AV 116 to 114" in move(panel, hits_taken=24, record=True)
    assert "Enter the hits" in move(panel, record=True)  # a double click
    assert "lost the mail byrnie" in move(panel, who="Rio", hits_taken=50, record=True)
    assert "Undone: Rio took 50" in move(panel, undo=True)
    panel = al.panels.party(piecemeal, path, start)
    assert [kit.stats().av for kit in panel.kits.values()] == [114, 65]
    move(panel, where="mail hauberk", hits_taken=30, record=True)
    assert "7 AV restored to the whole kit, and 2 is lost" in move(
        panel, where="the whole kit", av_restored=7, repair_in_part=True
    )
    assert "no wear to repair" in move(panel, repair_fully=True)
    assert "All is saved" in move(panel, download=True)
    saved = al.read_roster(path, piecemeal)
    assert (list(piecemeal.evaluate(saved).av), list(saved.gold)) == ([118, 65], [3, 9])
    data = downloads(panel)[path.name]
    other = al.panels.party(piecemeal, tmp_path / "other.csv", {"nobody": piecemeal.wear()})
    assert "no column" in upload(other, "bad.csv", b"x,y\n1,2") and list(other.kits) == ["nobody"]
    upload(other, path.name, data)
    assert other.kits == panel.kits


def test_a_party_keeps_the_wearer_and_the_users_own_file(piecemeal, tmp_path):
    path, typed = tmp_path / "party.csv", b"My party\nname;pieces;skill;ware;gold\nWren;mail cowl;10;4;7\n"
    path.write_bytes(typed)
    panel = al.panels.party(piecemeal, path, columns={"ware": None})
    move(panel, kit_text="ring vest", add="Osric")
    assert panel.kits == {"Wren": piecemeal.wear("ring vest", skill=10), "Osric": piecemeal.wear()}
    assert path.read_bytes() == typed.replace(b"mail cowl", b"ring vest") + b"Osric;nothing;;;\n"
    assert "Removed Osric" in move(panel, remove=True)
    before = path.read_bytes()
    upload(panel, "other.csv", b"name,pieces\nRio,")
    assert [file.read_bytes() for file in sorted(tmp_path.glob("party.bak*"))] == [typed, before]


def test_an_own_column_with_an_options_name_is_left_alone(piecemeal, tmp_path):
    (tmp_path / "party.csv").write_text("name,pieces,skill\nWren,mail cowl,archery")
    panel = al.panels.party(piecemeal, tmp_path / "party.csv", columns={"skill": None})
    move(panel, hits_taken=10, record=True)
    assert piecemeal.evaluate(panel.roster)[["skill (own)", "av"]].values.tolist() == [["archery", 14]]


def test_loot_is_judged_against_the_kit_on_show(piecemeal):
    panel = al.panels.wardrobe(piecemeal)
    assert "Armor type 14 to 15" in move(panel, would_it="mail leggings")
    assert "Armor value 65 to 105" in move(panel, kit_text="mail byrnie")
    assert "great helm" in move(panel, would_it="plate helmet", wear=1) and panel.kit.stats().av == 64


def test_a_party_does_not_overwrite_a_newer_file(adnd, tmp_path):
    al.write_roster({"A": adnd.wear()}, tmp_path / "party.csv")
    panel = al.panels.party(adnd, tmp_path / "party.csv")
    al.write_roster({"B": adnd.wear()}, tmp_path / "party.csv")
    assert "has changed" in move(panel, kit_text="leather", save=True)
    assert list(al.read_roster(tmp_path / "party.csv", adnd).name) == ["B"]


def test_house_rules_up_and_down(piecemeal):
    panel = al.panels.house_rules(piecemeal)
    upload(panel, "mine.csv", b"Piece;AV\nMail Hauberk;60")
    mine = piecemeal.amend(pieces={"mail hauberk": {"av": 60}})
    assert panel.rules == mine and "Topo's mail" in panel.live.frame["rows"]["rows_0_0"]
    move(panel, download=True)
    workbook = downloads(panel)["piecemeal-rules.xlsx"]
    move(panel, undo=True)
    assert panel.rules == piecemeal
    upload(panel, "rules.xlsx", workbook)
    assert panel.rules == mine
