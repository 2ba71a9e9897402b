"""The campaign folder."""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import armorlab as al
from tests import defined, generate

STORED = Path(__file__).parents[1] / "stored/2/campaign"


@pytest.fixture
def ours(tmp_path):
    return al.campaign(tmp_path)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def test_reading_makes_no_file(ours):
    assert (ours.kits(), ours.parties("adnd"), ours.rules("adnd")) == ({}, {}, al.load("adnd"))
    assert not list(ours.folder.iterdir())


def test_any_saves_and_deletions_leave_what_a_dict_would(ours, rules):
    rng, kits, expected = random.Random(3), generate.kits(rules, 6), {}
    for _ in range(25):
        name = rng.choice(["Ada", "=1+1", 'Žofie; the, "bold"', "007"])
        if name in expected and rng.random() < 0.4:
            ours.delete_kit(name, rules.name)
            del expected[name]
        else:
            expected[name] = rng.choice([rules.wear(), *kits])
            ours.save_kit(name, expected[name], replace=True)
        assert al.campaign(ours.folder).kits() == expected


def test_a_name_that_is_taken_is_left_alone(ours, adnd):
    leather, ring, scale = map(adnd.wear, ("leather", "ring mail", "scale mail"))
    ours.save_kit("Ada", leather)
    with pytest.raises(al.ArmorError, match="already the name of another kit"):
        ours.save_kit("ADA", ring)
    ours.save_kit("Ada", ring, replace=leather)
    with pytest.raises(al.ArmorError, match="changed elsewhere"):
        ours.save_kit("Ada", scale, replace=leather)
    assert ours.kits() == {"Ada": ring}


def test_saves_at_the_same_moment_are_all_kept(ours, adnd):
    names = [f"Guard {i}" for i in range(24)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda name: al.campaign(ours.folder).save_kit(name, adnd.wear("leather")), names))
    assert sorted(ours.kits()) == sorted(names)


def test_a_list_as_people_type_it_keeps_all_that_they_typed(ours, adnd):
    typed = "My kits\r\n\r\nName;Pieces;Dexterity;Notes\r\nAda;Chain Mail;17;owes 2,5 gp\r\n"
    write(ours.folder / "kits/ADND.csv", typed)
    assert ours.kits() == {"Ada": adnd.wear("chain mail", dexterity=17)}
    ours.save_kit("Bo", adnd.wear("leather", dexterity=9))
    assert (ours.folder / "kits/ADND.csv").read_bytes().decode() == typed + "Bo;leather;9;\r\n"


def test_a_kit_that_cannot_be_worn_is_kept_and_holds_up_no_other(ours, adnd):
    write(ours.folder / "kits/adnd.csv", "name,pieces\nAda,mithril\nBo,leather\n")
    ours.save_kit("Cy", adnd.wear("padded"))
    assert [(name, str(kit)) for name, kit, _ in ours.entries(adnd)] == [
        ("Ada", "None"),
        ("Bo", "leather"),
        ("Cy", "padded"),
    ]
    with pytest.raises(al.ArmorError, match=r"adnd\.csv, row 2.*mithril"):
        ours.kits()
    with pytest.raises(al.ArmorError, match="already the name"):
        ours.save_kit("Ada", adnd.wear("padded"))


def test_house_rules_reach_kits_and_parties_but_not_the_book(ours, adnd, zones):
    adnd.amend(pieces={"leather": {"weight": 99}}).save(ours.folder / "heavy.xlsx")
    zones.save(ours.folder / "other.xlsx")
    write(ours.folder / "broken.xlsx", "not a workbook")
    write(ours.folder / "parties/adnd/Thursday.csv", "name,pieces\nAda,leather\n")
    ours.save_kit("Ada", adnd.wear("leather"))
    ours.save_kit("Ada", zones.wear("leather"))
    assert ours.workbooks("AD&D") == ["heavy.xlsx"]
    ours.use("adnd", "heavy.xlsx")
    again = al.campaign(ours.folder)
    assert again.kits()["Ada (adnd)"].values["weight"] == 99 and again.rules("adnd").label == "heavy"
    assert again.parties("adnd")["Thursday"].name.tolist() == ["Ada"]
    assert al.load("adnd") == adnd
    ours.use("adnd")
    assert again.rules("adnd") == adnd


def test_rules_that_are_missing_never_pass_for_the_book(ours):
    write(ours.folder / "campaign.csv", "Our game\n\nValue;Setting\n2;Format\ngone.xlsx;AD&D\n")
    with pytest.raises(al.ArmorError, match=r"gone\.xlsx"):
        ours.rules("adnd")
    ours.use("adnd")
    ours.use("zones")
    assert ours.rules("adnd") == al.load("adnd") and ours.in_use("zones") == ""


def test_a_later_format_is_refused_untouched(ours, adnd):
    write(ours.folder / "campaign.csv", "setting,value\nformat,3\n")
    with pytest.raises(al.ArmorError, match="Upgrade armorlab"):
        ours.save_kit("Ada", adnd.wear())
    assert not (ours.folder / "kits/adnd.csv").exists()


def test_a_system_of_your_own(tmp_path):
    fifth = defined.fifth()
    al.campaign(tmp_path, fifth).save_kit("Ada", fifth.wear("half plate", dexterity=14))
    assert al.campaign(tmp_path, fifth).kits()["Ada"].values["armor_class"] == 17
    assert al.campaign(tmp_path).kits() == {}


def test_a_stored_campaign_opens_whole(tmp_path):
    stored = al.campaign(shutil.copytree(STORED, tmp_path / "campaign"))
    assert {name: str(kit) for name, kit in stored.kits().items()} == {
        "Ada": "quilt gambeson; mail byrnie +5; skill=30",
        "Bo": "chain mail; small shield",
    }
    assert stored.rules("piecemeal").constant("hits_per_wear") == 5
    assert stored.parties("adnd")["Thursday"].pieces.tolist() == ["leather"]
