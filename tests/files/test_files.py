"""Files as people save them, rosters, and files that earlier releases stored."""

import os
import random
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import armorlab as al
from armorlab.files import disk, xlsx_file
from tests import generate

STORED = Path(__file__).parents[1] / "stored"
AWKWARD = [
    "=A1",
    "<b>",
    "+1",
    "-x",
    "@me",
    "'=quoted",
    "007",
    'a "b" c',
    "a;b,c",
    "two\nlines",
    "Zoë",
    "NA",
    "$5 & $6",
    'x" ,y',
]


@pytest.fixture
def file(tmp_path):
    def write(text, encoding="utf-8", name="mine.csv"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "piece,weight\nleather cap,0.9\n",
        "Piece;Weight\r\nLeather Cap;0,9",
        "PIECE\tWeight (lb)\rLEATHER  CAP\t0,9 lb\r",
        'piece , weight\n "leather cap" , "0,9" \n',
        "Pièces, révisées;;\n;;\n\n Piece ; WT ;\n;;\nleather cap ; ,9 ;\n\n;;\n",
        "sep=;\npiece;notes;weight\nleather cap;a, b, c;0.9\n",
        "Piece\npiece|weight\nleather cap|.9\n",
    ],
)
def test_a_table_however_it_is_saved(piecemeal, file, text, encoding):
    assert piecemeal.amend(pieces=file(text, encoding)) == piecemeal.amend(pieces={"leather cap": {"weight": 0.9}})


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in ["Zoë", "Nuño", "Søren", "Åsa", "Ælfric", "Hélène", "João", "Þórr", "Benoît"]),
        ("Ольга", "cp1251"),
        ("Лев", "cp1251"),
        ("Łukasz", "cp1250"),
        ("Νίκος", "cp1253"),
        ("太郎", "cp932"),
    ],
)
def test_names_in_windows_encodings(piecemeal, file, name, encoding):
    assert al.read_roster(file(f"name,pieces\r\n{name},mail cowl\r\n", encoding), piecemeal).name[0] == name


@pytest.mark.parametrize(
    ("cell", "price"), [("1.234,5", 1234.5), ("1 234", 1234), ("1,234.50", 1234.5), ("0,125", 0.125), ("1e3", 1000)]
)
def test_numbers(piecemeal, file, cell, price):
    assert piecemeal.amend(pieces=file(f"piece;price\nmail cowl;{cell}")).wear("mail cowl").stats().price == price


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("piece;price\nmail cowl;1.234", "Write 1234 or 1.2340"),
        ('piece,price\nmail cowl,"1,234"', "thousands or a decimal"),
        ("piece,weight\nleather cap,0,8", "row 2, column 3 has a value but no heading"),
        ('piece,weight\n"leather cap,1\nmail cowl,2', "quotation mark"),
        ("piece,weight,Weight\nleather cap,1,2", "two columns for 'weight'"),
        ("item,weight\nleather cap,1", "no column 'piece'"),
        ("piece,weight\n\n", "no rows"),
        ("", "It is empty"),
        ("\0\1\2\xff" * 99, "mine.csv"),
    ],
)
def test_what_is_ambiguous_is_refused(piecemeal, file, text, words):
    with pytest.raises(al.ArmorError, match=words):
        piecemeal.amend(pieces=file(text))


def test_every_bad_cell_is_listed_at_once(piecemeal, file):
    pieces = file("My rules\n\npiece,AV,weight\nleather cap,2.5,-1\nmail cowl,9,1\n,3,3\n")
    with pytest.raises(al.ArmorError) as error:
        piecemeal.amend(pieces=pieces, missile_bands=file("band,bow_modifier\n2,lots", name="bands.csv"))
    assert [line.split(":")[0] for line in str(error.value).splitlines()] == [
        "4 things need fixing",
        "- mine.csv, row 4, column 'AV'",
        "- mine.csv, row 4, column 'weight'",
        "- mine.csv, row 6, column 'piece'",
        "- bands.csv, row 2, column 'bow_modifier'",
    ]


def test_files_that_cannot_be_read(piecemeal, file, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as huge:
        huge.truncate(disk.MOST_BYTES + 1)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("sheet", bytes(xlsx_file.MOST_UNPACKED + 1))
    cases = {
        tmp_path / "huge.csv": "limit of 20 MB",
        tmp_path / "packed.xlsx": "limit of 100 MB",
        tmp_path / "absent.csv": "Cannot open",
        tmp_path: "Cannot open",
        file("text", name="text.xlsx"): "not a readable .xlsx",
        file("text", name="old.ods"): "as .xlsx or .csv",
        file("piece,av\n" + "a,1\n" * 5001): "at most 5,000",
    }
    for path, words in cases.items():
        with pytest.raises(al.ArmorError, match=words):
            piecemeal.amend(pieces=path)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_roster_loses_nothing(rules, tmp_path, suffix):
    kits, rng = generate.kits(rules, len(AWKWARD)), random.Random(0)
    option = next(iter(rules.options))
    roster = pd.DataFrame(
        {
            "name": AWKWARD,
            "pieces": [str(kit) for kit in kits],
            "=notes": [None, *AWKWARD[:0:-1]],
            option: [kit.options[option] for kit in kits],
            "HP": [rng.randint(-5, 50) for _ in kits],
            "purse": [rng.random() * 10 ** rng.randint(-6, 6) // 1e-9 * 1e-9 for _ in kits],
            "alive": [rng.random() < 0.5 for _ in kits],
            "code": ["007", *["12"] * (len(kits) - 1)],
        }
    )
    al.write_roster(roster, tmp_path / f"party{suffix}")
    back = al.read_roster(tmp_path / f"party{suffix}", rules)
    pd.testing.assert_frame_equal(back, roster, rtol=1e-14)
    assert list(al.roster_kits(back, rules).values()) == kits


def test_a_roster_however_it_is_typed(piecemeal, file):
    clean = file('name,pieces,skill,Gold\nTopo,"mail cowl +5, leather cap",40,1.5\nRio,nothing,0,2\n')
    messy = file(
        "The party;;;\n\nWho ; PIECES;Skill ;Gold\n Topo;+5 MAIL  COWL, Leather Cap; 40,0;1,5\n;;;\nRio;;;2",
        name="b.csv",
    )
    pd.testing.assert_frame_equal(al.read_roster(messy, piecemeal, {"Who": "name"}), al.read_roster(clean, piecemeal))


def test_bad_rosters(piecemeal, file):
    with pytest.raises(al.ArmorError) as error:
        al.read_roster(file("name,pieces,wear\nA,male cowl,-1\n,mail cowl,\nC,wear=2,3\n"), piecemeal)
    for words in [
        "row 2, column 'pieces'",
        "row 2, column 'wear'",
        "row 3, column 'name'",
        "row 4, column 'wear': the kit text says wear=2",
    ]:
        assert words in str(error.value)
    for text, words in {
        "name,kit\nA,B": "no column 'pieces'",
        "name,pieces": "no rows",
        "name,pieces\nA,\nTotal:,": "row 3.*looks like no wearer",
        "name,pieces,skil\nA,,3": "mean 'skill'",
    }.items():
        with pytest.raises(al.ArmorError, match=words):
            al.read_roster(file(text), piecemeal)
    assert al.read_roster(file("name,pieces,skills\nA,,riding"), piecemeal).skills[0] == "riding"


def test_a_garrison_in_everyday_words(adnd, file):
    roster = file("Name,Pieces,Dex,Post\nA,Splint,16,gate\nB,Leather Armour,,\nC,elven chain,,\nD,None,,")
    assert list(map(str, al.roster_kits(roster, adnd).values())) == [
        "splint mail; dexterity=16",
        "leather",
        "elfin chain",
        "nothing",
    ]
    assert "Post: gate" in al.cards(roster, adnd).page


def test_thousands_in_an_own_column(adnd, file):
    assert list(al.read_roster(file("name;pieces;gold\nA;;1.250,5\nB;;3,25"), adnd).gold) == [1250.5, 3.25]


def test_repeated_names(adnd):
    roster = pd.DataFrame({"name": ["Guard", "Guard", "Guard (2)"], "pieces": ["leather", "padded", "buckler"]})
    assert {name: str(kit) for name, kit in al.roster_kits(roster, adnd).items()} == {
        "Guard": "leather",
        "Guard (3)": "padded",
        "Guard (2)": "buckler",
    }


def test_text_never_becomes_a_formula_or_markup(piecemeal, tmp_path):
    row = {"material": "<i>", "av": 1, "weight": 1, "price": 1, "coverage": "Sk", "slot": "<u>"}
    mine = piecemeal.amend(materials={"<i>": {"base": "soft"}}, pieces={"=A1": row, "<b>": row | {"slot": "x"}})
    kits = {"=1+1": mine.wear("=A1 +2", "<b>"), "<script>": mine.wear("<b>")}
    mine.save(tmp_path / "rules.xlsx")
    for suffix in (".csv", ".xlsx"):
        al.write_roster(kits, tmp_path / f"party{suffix}")
        assert al.roster_kits(tmp_path / f"party{suffix}", al.load(tmp_path / "rules.xlsx")) == kits
    assert "'=1+1,'=A1 +2" in (tmp_path / "party.csv").read_text("utf-8-sig")
    for name in ("rules.xlsx", "party.xlsx"):
        assert all(
            cell.data_type != "f"
            for sheet in openpyxl.load_workbook(tmp_path / name)
            for cells in sheet
            for cell in cells
        )
    al.cards(kits).save(tmp_path / "cards.html")
    shown = [mine, al.convert(kits["=1+1"], al.load("impact")), al.show(mine["pieces"])]
    for html in [(tmp_path / "cards.html").read_text(), *(each._repr_html_() for each in shown)]:
        assert "&lt;b&gt;" in html and not any(tag in html for tag in ("<i>", "<u>", "<script>", "; <b>"))


def test_saving_keeps_a_workbooks_other_sheets(adnd, tmp_path):
    with pd.ExcelWriter(tmp_path / "game.xlsx") as writer:
        pd.DataFrame({"name": ["sword"], "gp": [5]}).to_excel(writer, sheet_name="Loot", index=False)
        pd.DataFrame({"name": ["A"], "pieces": ["leather"]}).to_excel(writer, sheet_name="Guards", index=False)
    al.write_roster(al.read_roster(tmp_path / "game.xlsx", adnd).assign(pieces="padded"), tmp_path / "game.xlsx")
    found = pd.read_excel(tmp_path / "game.xlsx", None)
    assert {name: frame.values.tolist() for name, frame in found.items()} == {
        "Loot": [["sword", 5]],
        "Guards": [["A", "padded"]],
    }


def test_a_failed_save_leaves_the_old_file_whole(adnd, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "party.xlsx"
    al.write_roster({"A": adnd.wear("leather")}, path)
    old = path.read_bytes()
    with pytest.raises(al.ArmorError, match="control character"):
        al.write_roster({"\a": adnd.wear()}, path)
    monkeypatch.setattr(os, "fsync", full)
    for save in (adnd.save, lambda to: al.write_roster({"B": adnd.wear()}, to)):
        with pytest.raises(al.ArmorError, match="No space left"):
            save(path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (old, [path])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_format_1_still_opens(suffix):
    rules = al.load(STORED / "1/piecemeal.xlsx")
    topo = al.roster_kits(STORED / f"1/party{suffix}", rules)["=Topo"]
    assert topo == rules.wear("leather hauberk; mail hauberk +10 (wear 2) (lost 1); buff coat; wear=3; skill=40")
    assert tuple(topo.stats()[["av", "armor_type", "maneuver"]]) == (30 + 77 + 22 - 3, 14, -70)
    assert (rules.settings["layering"], rules["armor_types"].min_av[14]) == ("free", 125)


def test_format_1_gains_the_wearable_rules_and_lists_only_the_users_changes():
    rules = al.load(STORED / "1/piecemeal.xlsx")
    changed = set(zip(rules.changes().table, rules.changes().key, strict=True))
    assert changed == {("settings", "layering"), ("armor_types", 14), ("pieces", "buff coat")}
    best = al.optimize(rules, "price", exactly={"armor_type": 13}, wearable=True)
    assert best.pieces[0] == "leather vest; leather shoes; kurbul half helm; scale vest"


def test_format_2_still_opens(piecemeal):
    rules = al.load(STORED / "2/piecemeal.xlsx")
    shirt = {"material": "mail", "av": 65, "weight": 5, "price": 9000, "coverage": "Sh Tx Ab", "slot": "metal body"}
    made = piecemeal.amend(
        pieces={"mithril shirt": shirt | {"encumbers_as": 5}},
        shields={"normal": {"melee_db": 15}},
        wearable={"layers": {"at_most": 2}},
    )
    cells = {"101-150": ["12CK", "9BK", "7A", "6", "4"], "51-100": [5, 4, 3, 2, 1], "5-50": "-", "1-4": "F"}
    table = pd.DataFrame(cells, index=["none", "soft leather", "rigid leather", "chain", "plate"]).T
    pd.testing.assert_frame_equal(rules.changes(), made.add_weapon("cudgel", table).changes())
    assert rules["weapons"].fumble["cudgel"] == 4
    assert al.odds(rules.wear(), weapon="cudgel", ob=60).critical[0] == pytest.approx(0.6)  # rolls of 41 and up
    assert "at most 2" in " ".join(al.why_not_wearable(rules.wear("quilt tunic; leather vest; leather surcoat")))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_roster_of_format_2_still_opens(suffix):
    rules = al.load(STORED / "2/piecemeal.xlsx")
    kits = al.roster_kits(STORED / f"2/party{suffix}", rules)
    assert kits == {
        "Wren": rules.wear("mithril shirt", shield="normal"),
        "Osric": rules.wear("mail hauberk +10 (wear 2)", shield="wall", other_db=5),
    }
    stats = ["armor_type", "encumbers_as", "db", "missile_db"]
    assert [kit.stats()[stats].tolist() for kit in kits.values()] == [[13, 5, 15, 20], [13, 13, 45, 55]]


@pytest.mark.parametrize(
    ("name", "kit", "level"),
    [("adnd", "sergeant", 4), ("dicerank", "cuirass", 3), ("zones", "paladin", 22), ("impact", "soldier", 6)],
)
def test_format_1_of_the_small_systems_still_opens(name, kit, level):
    rules = al.load(STORED / f"1/{name}.xlsx")
    assert rules.wear(kit).stats()[rules.system.headline] == level
