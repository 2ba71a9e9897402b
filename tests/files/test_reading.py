"""One reader of headings, rows and numbers, whichever function is called."""

import io

import pandas as pd
import pytest

import armorlab as al
from tests.files.test_saving import workbook

SUIT = {"slot": "suit", "armor_class": 4, "weight": 9, "bulk": "non", "move": 9, "max_magic": 0, "removal": "leather"}


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8"):
        (tmp_path / "mine.csv").write_bytes(text.encode(encoding))
        return tmp_path / "mine.csv"

    return write


@pytest.mark.parametrize(
    "text",
    [
        "name,pieces\nA,archer\n\nname,pieces,skill\nB,knight,3\n",
        "name,pieces,skill\nA,archer,1\nName,Pieces\nB,knight\n",
        "Character,Armor\nA,mail cowl\nname,pieces\nB,knight\n",
    ],
)
def test_two_tables_are_not_read_as_one(piecemeal, file, text):
    with pytest.raises(al.ArmorError, match=r"two header rows|above the header"):
        al.read_roster(file(text), piecemeal)


def test_two_tables_of_changes(piecemeal, file):
    with pytest.raises(al.ArmorError, match="two header rows, 1 and 3"):
        piecemeal.amend(pieces=file("piece,av\nmail cowl,1\npiece,av,price\nring vest,1,2\n"))


def test_a_repeated_header_and_a_sum_are_no_wearers(piecemeal, file):
    text = "name,pieces,gold\nA,archer,1\nname,pieces,gold\nB,knight,2\n,,3\n"
    assert list(al.read_roster(file(text), piecemeal).name) == ["A", "B"]


def test_merged_cells(piecemeal, tmp_path):
    rows = [["piece", "price"], ["mail cowl", 7], ["mail mantle"]]
    mine = piecemeal.amend(pieces=workbook(tmp_path / "a.xlsx", ["B2:B3"], pieces=rows))
    assert mine.wear("mail cowl", "mail mantle").stats().price == 14
    rows = [["name", "pieces"], ["Topo", "mail cowl"], [None, "ring vest"]]
    with pytest.raises(al.ArmorError, match="'Topo' is merged over rows 2 to 3"):
        al.read_roster(workbook(tmp_path / "b.xlsx", ["A2:A3"], roster=rows), piecemeal)


def test_every_label_heads_its_option_by_every_route(rules, file):
    for field in rules.options.values():
        value = field.choices[-1] if field.choices else True if field.kind == "flag" else int(field.low) + 2
        base = "monster_ac=5" if field.name == "monster_rating" else "nothing"
        text = f'name,pieces,"{field.label}"\nA,{base},{value}\nB,nothing,\nC,nothing,\u2014\n'
        expected = [rules.wear(base, **{field.name: value}), rules.wear(), rules.wear()]
        assert list(al.roster_kits(file(text), rules).values()) == expected
        for frame in (pd.read_csv(io.StringIO(text)), al.read_roster(file(text), rules)):
            stats = rules.evaluate(frame)[rules.stat_names]
            assert stats.astype(str).equals(rules.evaluate(expected)[rules.stat_names].astype(str))


def test_an_own_column_stays_own_through_a_merge(piecemeal, file, tmp_path):
    path = file("name,pieces,skill\nWren,mail byrnie,60\n")
    merged = al.read_roster(path, piecemeal, {"skill": None}).merge(pd.DataFrame({"name": ["Wren"], "xp": [3]}))
    assert piecemeal.evaluate(merged).maneuver[0] == -90
    assert piecemeal.evaluate(pd.read_csv(path), {"skill": None}).maneuver[0] == -90
    al.write_roster(merged, tmp_path / "new.csv")
    assert al.roster_kits(tmp_path / "new.csv", piecemeal)["Wren"].stats().maneuver == -90
    al.write_roster(merged, path)
    assert path.read_text() == "name,pieces,skill,xp\nWren,mail byrnie,60,3\n"


def test_evaluate_keeps_a_characters_own_weight(piecemeal):
    once = piecemeal.evaluate(pd.DataFrame({"pieces": ["mail hauberk"], "weight": [180]}))
    again = piecemeal.evaluate(once.assign(pieces="mail byrnie"))
    assert [tuple(each.loc[0, ["weight", "kit_weight", "av"]]) for each in (once, again)] == [
        (180, 33, 80),
        (180, 22, 65),
    ]
    assert list(again.columns) == list(once.columns)


@pytest.mark.parametrize("headings", ["Armor Value,lbs,price", "AV,Weight (lbs),Cost", "armour value,Wt.,pence"])
def test_a_table_under_everyday_headings(piecemeal, file, headings):
    mine = piecemeal.amend(pieces=file(f"piece,{headings},page\nmail cowl,16,5,170,12\n"))
    assert tuple(mine.wear("mail cowl").stats()[["av", "weight", "price"]]) == (16, 5, 170)


def test_numbers_under_an_unknown_heading_are_not_dropped(piecemeal, file):
    path = file("piece,Protection,price\nmail cowl,16,170\n")
    with pytest.raises(al.ArmorError, match="column 'Protection': are these numbers the av or weight"):
        piecemeal.amend(pieces=path)
    assert len(piecemeal.amend(pieces=path, columns={"Protection": None}).changes()) == 1


@pytest.mark.parametrize(
    ("column", "typed", "value"),
    [
        ("weight", "2.5 lbs", 2.5),
        ("weight", "3 Pounds", 3),
        ("weight", "\u00bd", 0.5),
        ("weight", "1/2", 0.5),
        ("weight", "1 1/4 lb.", 1.25),
        ("weight", "2\u00be", 2.75),
        ("weight", "\u2014", 0),
        ("price", "990d", 990),
        ("price", "990 pence", 990),
    ],
)
def test_numbers_as_people_write_them(piecemeal, file, column, typed, value):
    for given in (file(f"piece,{column}\nmail cowl,{typed}"), {"mail cowl": {column: typed}}):
        assert piecemeal.amend(pieces=given).wear("mail cowl").stats()[column] == value


@pytest.mark.parametrize(
    ("typed", "words"),
    [("1.250", r"Write 1250 or 1\.25\."), ("1,200", r"Write 1200 or 1\.2\."), ("3 gp", "pence"), ("1/0", "a number")],
)
def test_unclear_numbers_in_a_workbook(piecemeal, tmp_path, typed, words):
    with pytest.raises(al.ArmorError, match=words):
        piecemeal.amend(pieces=workbook(tmp_path / "a.xlsx", pieces=[["piece", "price"], ["mail cowl", typed]]))


def test_short_ways_to_give_a_value(piecemeal, adnd):
    assert piecemeal.amend(constants={"hits_per_wear": 5}).wear("mail hauberk").after_battle(20).stats().av == 76
    assert al.odds(adnd.wear(), bonus=30, damage=2.0).mean_damage[0] == 2


def test_a_description_beside_a_piece_and_a_construction_table_together(adnd):
    coat = SUIT | {"material": "leather", "coverage": "Tx"}
    mine = adnd.amend(pieces={"coat": coat}, construction={"buckler": {"shield_size": 5}})
    assert (mine["construction"].layers["coat"], mine["construction"].shield_size["buckler"]) == ("leather: Tx", 5)


def test_a_row_replaces_one_that_differs_only_in_spelling(zones):
    row = dict(zones.rows("pieces")["chainmail"]) | {"chest": 9}
    mine = zones.amend(pieces={"chain mail": row}, remove={"pieces": ["chainmail"]})
    assert (mine.wear("chain mail").stats().ac_chest, "chainmail" in mine["pieces"].index) == (19, False)


def test_the_audit_finds_slips_in_a_table(adnd):
    mine = adnd.amend(pieces={"Splint": SUIT, "leather": {"armor_class": -2}, "brigandine": SUIT})
    found = al.audit(mine).groupby("check").subject.agg(set)
    assert (found["lookalike"], found["out of range"]) == ({"Splint"}, {"leather"})


def test_every_reader_of_text_takes_an_encoding(piecemeal, adnd, file):
    path = file("name,pieces\nIrène,archer\n", "cp850")
    assert list(al.roster_kits(path, piecemeal, encoding="cp850")) == ["Irène"]
    assert "Irène" in al.cards(path, piecemeal, encoding="cp850").page
    assert al.convert_roster(path, piecemeal, adnd, encoding="cp850").name[0] == "Irène"
    assert "Irène" in piecemeal.amend(kits=file("kit,pieces\nIrène,mail cowl", "cp850"), encoding="cp850").kits()


@pytest.mark.parametrize(
    "call",
    [
        lambda rules, path: al.read_roster(path, rules, columns=["name"]),
        lambda rules, path: al.read_roster(path, rules, columns={"who": "nmae"}),
        lambda rules, path: al.read_roster(path, rules, encoding="klingon"),
        lambda rules, path: al.read_roster(path, rules, encoding=5),
        lambda rules, path: al.read_roster(path, rules, encoding="hex"),
        lambda rules, path: al.read_roster(path, "piecemeal"),
        lambda rules, path: al.read_roster([path], rules),
        lambda rules, path: al.write_roster(["archer"], path),
        lambda rules, path: al.write_roster({"A": rules.wear()}, path, columns=["name"]),
        lambda rules, path: al.write_roster({"A": rules.wear()}, path.with_suffix(".xlsx"), sheet="a/b"),
        lambda rules, path: al.write_table(pd.Series([1]), path),
        lambda rules, path: al.panels.party(rules, path, columns=["name"]),
        lambda rules, path: rules.evaluate(["archer"], columns=["name"]),
        lambda rules, path: rules.amend(remove=pd.Series(["mail cowl", "mail mantle"])),
        lambda rules, path: rules.amend(columns=["av"]),
        lambda rules, path: rules.amend(pieces=["mail cowl"]),
        lambda rules, path: rules.amend(pieces={"mail cowl": 3}),
        lambda rules, path: rules.amend(pieces={"mail cowl": {"av": None}}),
    ],
)
def test_wrong_kinds_of_argument(piecemeal, file, call):
    with pytest.raises(al.ArmorError):
        call(piecemeal, file("name,pieces\nA,archer"))
