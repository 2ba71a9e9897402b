import random

import openpyxl
import pandas as pd
import pytest

import armorlab as al
from tests import generate

BUFF_COAT = {
    "material": "leather",
    "av": 22,
    "weight": 9.5,
    "price": 190,
    "coverage": "Sh Tx Ab",
    "slot": "leather body",
}


def edit(path, sheet, key, column, value):
    book = openpyxl.load_workbook(path)
    rows = list(book[sheet].rows)
    next(row for row in rows if row[0].value == key)[[cell.value for cell in rows[0]].index(column)].value = value
    book.save(path)


def test_only_what_is_given_changes(piecemeal):
    given = pd.DataFrame(
        {"Piece": ["Leather Cap", "mail mantle"], "AV": [3, None], "WT": [None, 2.0], "notes": ["a", "b"]}
    )
    mine = piecemeal.amend(pieces=given)
    assert mine.changes().values.tolist() == [
        ["pieces", "leather cap", "av", "changed", 2, 3],
        ["pieces", "mail mantle", "weight", "changed", 1.6, 2.0],
    ]
    assert list(mine["pieces"].query("origin == 'house'").index) == ["leather cap", "mail mantle"]
    assert mine.wear("leather cap").explain().set_index("step").origin["Armor value"] == "house"
    assert mine.digest != piecemeal.digest and piecemeal.changes().empty


def test_a_table_handed_back_is_the_book_again(rules):
    mine = rules.amend(**{t.name: rules[t.name] for t in rules.system.tables if not t.derive})
    assert mine == rules and not mine.amended


def test_an_edited_table_handed_back(piecemeal):
    table = piecemeal["armor_types"]
    table.loc[14, "min_av"] = 125
    mine = piecemeal.amend(armor_types=table)
    assert (mine.wear("Topo's mail").stats().armor_type, mine["armor_types"].origin[14]) == (13, "house")
    assert mine.amend(armor_types={14: {"min_av": 115}}) == piecemeal


def test_a_new_material_with_its_pieces(piecemeal, dicerank):
    mine = piecemeal.amend(
        pieces={"Mithril Shirt": BUFF_COAT | {"material": "MITHRIL", "av": 70, "coverage": "upper arms, thorax"}},
        materials={"mithril": {"base": "Mail", "upper_arms": 3}},
    )
    assert tuple(mine.wear("mithril shirt").stats()[["armor_type", "arm_covering"]]) == (13, 3)
    assert dicerank.amend(materials={"mithril": {"points": 9}}).wear("mithril chest").stats().points == 27


def test_removing_rows(piecemeal):
    by_column = piecemeal.amend(pieces=pd.DataFrame({"piece": ["mail hauberk"], "remove": ["yes"]}))
    assert by_column == piecemeal.amend(remove={"pieces": "Mail Hauberk"})
    assert "Topo's mail" not in by_column.kits()
    assert "the named kit Topo's mail cannot be worn" in list(al.audit(by_column).finding)


def test_own_headings_and_a_workbook_of_changes(piecemeal, tmp_path):
    with pd.ExcelWriter(tmp_path / "changes.xlsx") as writer:
        pd.DataFrame({"Teil": ["leather cap"], "Gewicht": [1.5]}).to_excel(writer, sheet_name="Pieces", index=False)
        pd.DataFrame({"x": [1]}).to_excel(writer, sheet_name="scratch")
    mine = piecemeal.amend(tmp_path / "changes.xlsx", columns={"Teil": "piece", "Gewicht": "weight"})
    assert mine == piecemeal.amend(pieces={"leather cap": {"weight": 1.5}})


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"pieces": {"lether cap": {"av": 3}}}, "Did you mean 'leather cap'? A new row also needs material"),
        ({"pieces": {"a, b": BUFF_COAT}}, "no comma"),
        ({"pieces": {"coat +1": BUFF_COAT}}, "looks like a bonus"),
        ({"pieces": {"coat": BUFF_COAT | {"material": "lether"}}}, "Did you mean 'leather'"),
        ({"pieces": {"coat": BUFF_COAT | {"coverage": "Sh Zz"}}}, "No location 'Zz'"),
        ({"pieces": {"archer": BUFF_COAT}}, "a named kit"),
        ({"pieces": pd.DataFrame({"piece": ["leather cap"], "wieght": [3], "av": [1]})}, "did you mean 'weight'"),
        ({"pieces": pd.DataFrame({"piece": ["leather cap"], "weight (kg)": [3]})}, "did you mean 'weight'"),
        ({"pieces": pd.DataFrame({"piece": ["leather cap"], "colour": ["red"]})}, "no column to change"),
        ({"pieces": pd.DataFrame({"piece": [], "av": []})}, "no rows"),
        ({"pieces": pd.DataFrame({"piece": ["mail cowl", "Mail Cowl"], "av": [1, 2]})}, "also on row 0"),
        ({"armor_types": {14: {"min_av": 160}}}, "must be more than the 160"),
        ({"armor_types": {13: {"min_av": None}}}, "13 needs a min_av"),
        ({"armor_types": {14: {"maneuver_untrained": 110}}}, "minus sign"),
        ({"pieces": {"mail hauberk": {"slot": "metal bdy"}}}, "Did you mean 'metal body'"),
        ({"pieces": pd.DataFrame({"piece": ["leather cap"], "av": [1], "Preis": [3]})}, "are these numbers the"),
        ({"armor_types": {5: {"min_av": 1}}}, "must start at min_av 0"),
        ({"materials": {"ring": {"base": "ridgid"}}}, "Choose soft, rigid, mail or plate"),
        ({"constants": {"hits_per_wear": {"value": 0}}}, "at least 1"),
        ({"kits": {"mine": {"pieces": "male cowl"}}}, "Did you mean 'mail cowl'"),
        ({"remove": {"materials": ["ring"]}}, "'ring vest' uses 'ring'"),
        ({"remove": {"constants": ["destroyed_at"]}}, "needs its row"),
        ({"peices": {}}, "Did you mean 'pieces'"),
    ],
)
def test_bad_amendments(piecemeal, changes, words):
    with pytest.raises(al.ArmorError) as error:
        piecemeal.amend(**changes)
    assert words in str(error.value)


def test_any_one_change_is_refused_or_leaves_rules_that_work(rules):
    rng, tables = random.Random(0), [t for t in rules.system.tables if not t.derive and rules.rows(t.name)]
    tables = [table for table in tables if table.name != "construction"]
    accepted = 0
    for _ in range(60):
        table = rng.choice(tables)
        key, field = rng.choice(list(rules.rows(table.name))), rng.choice(table.fields[1:])
        change = {table.name: {key: {field.name: rng.choice([None, 0, 1, 7, -2, 99, *field.choices[:2]])}}}
        try:
            mine = rules.amend(**rng.choice([change, change, {"remove": {table.name: [key]}}]))
        except al.ArmorError:
            continue
        accepted += 1
        kit = generate.kit(mine, rng)
        assert (
            kit._repr_html_()
            and al.convert(kit, al.load("impact"))
            and al.convert(al.load("zones").wear("plate"), mine)
        )
        assert mine.system.combat is None or 0 <= al.odds(kit).hit[0] <= 1
    assert accepted > 10


def test_a_workbook_reads_back_equal(rules, tmp_path):
    settings = {field.name: field.choices[-1] for field in rules.system.settings}
    mine = rules.amend(
        kits={"=A1 <b>": {"pieces": next(iter(rules.positions))}},
        remove={"aliases": rules["aliases"].index[:1]},
        **settings,
    )
    for each in (rules, mine):
        each.save(tmp_path / "house.xlsx")
        assert al.load(tmp_path / "house.xlsx") == each


def test_the_designers_loop(piecemeal, adnd, tmp_path):
    path = tmp_path / "house.xlsx"
    piecemeal.save(path)
    book = openpyxl.load_workbook(path)
    book["pieces"]["L5"] = "a note in the margin"
    book.save(path)
    edit(path, "armor_types", 14, "min_av", 125)
    edit(path, "pieces", "scale vest", "price", "900,5")
    edit(path, "settings", "layering", "value", " FREE ")
    mine = al.load(path)
    assert mine == piecemeal.amend(
        armor_types={14: {"min_av": 125}}, pieces={"scale vest": {"price": 900.5}}, layering="free"
    )
    moved = al.compare(piecemeal, mine).set_index(["kit", "stat"])
    assert tuple(moved.loc["Topo's mail", "armor_type"][:2]) == (14, 13)
    assert tuple(moved.loc["scale vest", "price"][:2]) == (280, 900.5)
    assert al.optimize(mine, minimize="price", exactly={"armor_type": 13}).pieces[0] == "scale byrnie"
    assert "the price of scale vest is high for scale" in list(al.audit(mine).finding)
    assert al.convert(adnd.wear("scale mail"), mine).kit.stats().armor_type == 13
    assert mine.digest in mine._repr_html_() and "125" in mine._repr_html_()


def test_an_alias_names_a_row(piecemeal):
    assert piecemeal.amend(pieces={"chain hauberk": {"av": 90}}).wear("mail hauberk").stats().av == 90


def test_no_value_is_accepted_and_ignored(adnd):
    assert adnd.amend(pieces={"large shield": {"shield_value": 2}}).wear("large shield").stats().armor_class == 8
    with pytest.raises(al.ArmorError, match=r"no use for armor_class\. A shield takes shield_value"):
        adnd.amend(pieces={"large shield": {"armor_class": 2}})


def test_a_piece_deleted_in_a_workbook_takes_its_description_along(adnd, tmp_path):
    adnd.save(tmp_path / "house.xlsx")
    book = openpyxl.load_workbook(tmp_path / "house.xlsx")
    book["pieces"].delete_rows(2)
    book.save(tmp_path / "house.xlsx")
    assert al.load(tmp_path / "house.xlsx") == adnd.amend(remove={"pieces": ["padded"]})


def test_saving_something_else_leaves_a_workbook_of_rules_whole(adnd, zones, tmp_path):
    adnd.save(tmp_path / "house.xlsx")
    al.write_table(al.audit(adnd), tmp_path / "house.xlsx")
    with pytest.raises(al.ArmorError, match="another system's rules"):
        zones.save(tmp_path / "house.xlsx")
    assert al.load(tmp_path / "house.xlsx") == adnd


def test_odds_follow_house_rules(impact):
    row = al.odds(impact.amend(pieces={"heavy hide": {"armor_class": 5}}).wear("heavy hide"), 10, "1d6").iloc[0]
    assert (row.mean_damage, row.origin) == (pytest.approx(1 / 6), "house")


@pytest.mark.parametrize(
    ("where", "words"),
    [
        (("settings", "format", "value", 99), "Upgrade armorlab"),
        (("settings", "layering", "value", "sloots"), "sheet 'settings', row 5, column 'value'"),
        (("pieces", "cloth hood", "av", None), "sheet 'pieces', row 3"),
        (("pieces", "cloth hood", "av", "=1+1"), "row 3, column 'av'"),
        (("pieces", "piece", "av", "value"), "lost its column 'av'"),
    ],
)
def test_a_damaged_workbook(piecemeal, tmp_path, where, words):
    piecemeal.save(tmp_path / "house.xlsx")
    edit(tmp_path / "house.xlsx", *where)
    with pytest.raises(al.ArmorError, match=words):
        al.load(tmp_path / "house.xlsx")


def test_a_workbook_resaved_by_libreoffice(piecemeal, tmp_path, soffice):
    piecemeal.amend(pieces={"=A1": BUFF_COAT}).save(tmp_path / "house.xlsx")
    edit(tmp_path / "house.xlsx", "pieces", "cloth hood", "av", "=1+1")
    mine = piecemeal.amend(pieces={"=A1": BUFF_COAT, "cloth hood": {"av": 2}})
    assert al.load(soffice(tmp_path / "house.xlsx")) == mine


def test_the_audit_of_the_book(piecemeal):
    found = al.audit(piecemeal)
    subjects = found.groupby("check").subject.agg(set)
    assert "plate cuisses dominates plate tassets" in list(found.finding)
    assert subjects["out of line"] == {"cloth cloak", "mail mantle", "quilt chausses", "leather chausses"}
    assert subjects["missing value"] == {"ring gauntlets"}
    assert subjects["unreachable band"] == {"armor_type 2", "armor_type 3", "armor_type 4"}
    assert "armor_type 14 to 15" in subjects["cliff"] and "armor_type 16 to 17" in subjects["no penalty"]
    assert "adding mail to plate lowers the armor type" in list(found.finding)


def test_the_audit_follows_the_tables(piecemeal):
    mine = piecemeal.amend(
        pieces={"plate tassets": {"price": 200}, "mail mantle": {"weight": 2}},
        materials={"ring": {"hands": 5}},
        armor_types={20: {"maneuver_untrained": -170, "min_av": 5000}},
        missile_bands={7: {"min_covering": 900}},
    )
    found = al.audit(mine).groupby("check").subject.agg(set)
    assert not {"missing value", "more armor is worse"} & set(found.index)
    assert (
        "plate tassets" in found["out of line"] - found["dominated piece"] and "mail mantle" not in found["out of line"]
    )
    assert {"armor_type 20", "band 7"} <= found["unreachable band"]


def test_every_system_can_be_audited_and_compared(rules):
    assert list(al.audit(rules).columns) == ["check", "subject", "finding", "evidence"]
    assert al.compare(rules, rules).empty
