"""Rolemaster odds as users see them: the worth of armor, uploaded weapons, shields, and charts of mixed systems."""

import json
import random

import pandas as pd
import pytest

import armorlab as al
from armorlab.charts import outputs
from tests import generate
from tests.charts.test_charts import rows
from tests.panels.test_panels import move, words
from tests.rulebooks.test_rolemaster import MITHRIL

FLAT = "Roll," + ",".join(map(str, range(1, 21))) + "\n51-150," + ",".join(["10A"] * 12 + ["4"] * 8)


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def mithril(piecemeal):
    return piecemeal.amend(pieces={"mithril shirt": MITHRIL | {"encumbers_as": 5, "price": 700}})


def send(panel, name, text):
    return move(panel, upload_attack=({"name": name, "size": len(text), "content": text.encode()},))


def test_the_table_of_types_matches_the_full_broadsword_table(piecemeal):
    found = al.armor_type_odds(piecemeal.wear(shield="normal")).set_index("armor").drop("this kit")
    found = found.set_index("armor_type").loc[[1, 5, 9, 13, 14, 17, 20]]
    assert found.critical.tolist() == pytest.approx([0.56, 0.71, 0.66, 0.51, 0.41, 0.41, 0.16])
    assert found.mean_damage.tolist() == pytest.approx([10.85, 11.31, 7.81, 7.06, 7.53, 5.97, 4.54], abs=0.21)


@pytest.mark.parametrize("by", ["critical", "mean_damage"])
def test_the_quickness_is_the_first_at_which_no_armor_wins(piecemeal, by):
    rng = random.Random(by)
    for kit in generate.kits(piecemeal, 8):
        attacker = {"weapon": rng.choice(["mace", "long bow"]), "ob": rng.randrange(20, 120)}
        bare = piecemeal.wear(**kit.wearer, shield=kit.options["shield"])
        worn, naked = (al.odds(each, quickness_bonus=range(51), **attacker)[by] for each in (kit, bare))
        found = al.safer_unarmored(kit, by=by, **attacker).quickness_bonus.fillna(-1).iloc[-1]
        assert found == next((bonus for bonus in range(51) if naked[bonus] < worn[bonus] - 1e-9), -1)


def test_an_uploaded_table_is_saved_and_reaches_the_panel(piecemeal):
    house = al.panels.house_rules(piecemeal, path="mine.xlsx")
    panel = al.panels.worth_wearing(piecemeal.wear("mail hauberk", shield="wall"), house)
    assert "row 2, column 1" in send(house, "bad.csv", FLAT.replace("10A", "ten", 1)) and house.rules == piecemeal
    move(house, new_weapon="<sling>", fumbles=4, missile=True)
    assert "a missile weapon that fumbles up to 4" in send(house, "table.csv", FLAT)
    assert al.load("mine.xlsx") == house.rules == panel.kit.rules
    assert panel.controls["Weapon"].value == "<sling>" and "<sling>" not in words(panel) + words(house)
    assert panel.controls["Shield"].value == "wall"
    assert panel.safest.critical.tolist() == pytest.approx([0.7, 0])  # 31 or more, at OB 60 less the wall's 40
    table = json.dumps({"rows": [{"Result": "51-150"} | {str(n): 3 for n in range(1, 21)}]})
    assert "Added club from club.json: a melee weapon that never fumbles" in send(house, "club.json", table)
    move(house, undo=True)
    move(house, undo=True)
    assert al.load("mine.xlsx") == piecemeal and "by broadsword" in words(panel)


def test_the_panel_takes_any_kit_and_keeps_the_shield(piecemeal):
    panel = al.panels.worth_wearing(piecemeal)
    for kit in [piecemeal.wear(), piecemeal.wear("mail byrnie", wear=70), *generate.kits(piecemeal, 8)]:
        assert "alert" not in move(panel, kit_text=str(kit))
    assert "alert" not in move(panel, shield="full", safety_by="mean_damage", start_from="knight")
    assert panel.kit.options["shield"] == "full"


def test_the_wardrobe_shows_criticals_with_and_without(piecemeal):
    panel = al.panels.wardrobe(piecemeal.wear("Topo's mail"))
    assert all(each in words(panel) for each in (">61%<", ">76%<", "inferred from a summary"))
    assert all(each in move(panel, shield="target") for each in (">41%<", ">56%<", "DB against missiles"))
    assert "against missiles</div>" not in move(panel, shield="normal")
    assert ">41%<" in move(panel, shield="", other_db=20)


def test_panels_survive_the_loss_of_a_weapon(piecemeal):
    rules = piecemeal.amend(remove={"weapons": ["broadsword"]})
    assert "by mace" in words(al.panels.wardrobe(rules))
    assert "Critical" in words(al.panels.duel(rules.wear("knight")))


def test_light_armor_shows_what_it_encumbers_as(piecemeal, mithril):
    kit = mithril.wear("mithril shirt")
    assert "Encumbers as</div>" in kit._repr_html_() and "Encumbers" not in piecemeal.wear("knight")._repr_html_()
    for chart in (al.charts.maneuver_bands, al.charts.quickness_bands):
        assert [row["armor_type"] for row in rows(chart(kit)) if row["yours"]] == [5]


@pytest.mark.parametrize(
    "columns", [{"pieces": "mail hauberk; wall shield"}, {"pieces": "mail hauberk", "shield": "wall"}]
)
def test_a_party_keeps_its_shields(piecemeal, columns):
    pd.DataFrame([{"name": "Rio"} | columns]).to_csv("party.csv", index=False)
    panel = al.panels.party(piecemeal, "party.csv")
    move(panel, hits_taken=30, record=True, repair_fully=True)
    move(panel, kit_text=panel.controls["Kit text"].value + "; mail cowl")
    assert al.roster_kits("party.csv", piecemeal)["Rio"] == piecemeal.wear("mail hauberk; mail cowl; wall shield")
    assert ">wall<" in words(panel)


def test_labels_name_only_what_varies_for_each_kit(piecemeal, adnd):
    kits = {"robe": piecemeal.wear("cloth robe"), "chain": adnd.wear("chain mail")}
    labels = lambda **asked: [row["label"] for row in rows(al.charts.damage_stopped(al.odds(kits, **asked)))]  # noqa: E731
    assert labels() == ["robe", "chain"]
    assert labels(ob=[30, 60]) == ["robe, OB 30", "robe, OB 60", "chain"]
    assert labels(bonus=[0, 5], damage="1d6") == ["robe", "chain, bonus 0", "chain, bonus 5"]
    assert "[-0.25, 1]" in json.dumps(outputs.styled(al.charts.damage_stopped(al.odds(kits))))
    assert "hits alone" in json.dumps(outputs.styled(al.charts.survival(al.survival(kits))))
    assert {row["x"] for row in rows(al.charts.chance_to_hit(kits["robe"]))} == set(range(0, 151, 10))


def test_the_duel_takes_piecemeal_alone_and_mixed(piecemeal, adnd):
    topo = piecemeal.wear("Topo's mail")
    assert "Attack bonus" not in al.panels.duel(topo).controls
    for panel in (al.panels.duel(topo), al.panels.duel([topo, adnd.wear("chain mail")])):
        assert ">61%<" in words(panel) and "hits alone" in panel.live.spec
        mace = al.odds(topo, weapon="mace", ob=90).critical[0]
        assert f">{mace:.0%}<" in move(panel, weapon="mace", **{"attacker's_ob": 90})


def test_each_purse_buys_what_a_search_by_criticals_finds(piecemeal):
    attacker, wearer = {"weapon": "mace", "ob": 80}, {"quickness_bonus": 12}
    searched = al.frontier(piecemeal, against=attacker, wearable=True, **wearer)
    safest = al.safest_kits(piecemeal.wear(**wearer), **attacker)
    for purse in {*searched.price, *safest.price}:
        ours, theirs = (kits.critical[kits.price <= purse].min() for kits in (safest, searched))
        assert ours == pytest.approx(theirs, abs=1e-6)
