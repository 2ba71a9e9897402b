"""A save changes only the cells that the user changed. Files are made and checked with openpyxl and LibreOffice."""

import csv
import datetime
import io
import random
import shutil
import stat
import zipfile

import openpyxl
import pandas as pd
import pytest
from openpyxl.chart import BarChart, Reference

import armorlab as al
from tests import generate

MINE = {"Character": "name", "Armor": "pieces"}


def workbook(path, merges=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for block in merges:
        book.worksheets[0].merge_cells(block)
    book.save(path)
    return path


def cells(path, results=False):
    book = openpyxl.load_workbook(path, data_only=results)
    return {(s.title, c.coordinate): c.value for s in book for row in s for c in row if c.value is not None}


def changed(before, after):
    return {at: after.get(at) for at in before.keys() | after.keys() if before.get(at) != after.get(at)}


def put(path, sheet, **values):
    book = openpyxl.load_workbook(path)
    if sheet not in book:
        book.create_sheet(sheet)
    for at, value in values.items():
        book[sheet][at] = value
    book.save(path)


@pytest.fixture
def campaign(tmp_path):
    return workbook(
        tmp_path / "campaign.xlsx",
        PCs=[["Character", "Armor", "skill"], ["Topo", "Topo's mail", 40]],
        NPCs=[["name", "pieces"], ["Orc", "ring vest"]],
    )


def test_a_roster_goes_back_to_the_sheet_that_it_came_from(piecemeal, campaign):
    before = cells(campaign)
    party, foes = al.read_roster(campaign, piecemeal, MINE), al.read_roster(campaign, piecemeal)
    al.write_roster(party.merge(pd.DataFrame({"name": ["Topo"]})).assign(skill=45), campaign)
    al.write_roster(foes.assign(pieces="ring byrnie"), campaign)
    assert changed(before, cells(campaign)) == {("PCs", "C2"): 45, ("NPCs", "B2"): "ring byrnie"}


def test_a_sheet_that_is_in_doubt_is_refused(piecemeal, campaign, tmp_path):
    party, copy = al.read_roster(campaign, piecemeal, MINE), shutil.copy(campaign, tmp_path / "copy.xlsx")
    with pytest.raises(al.ArmorError, match="Say which with sheet="):
        al.write_roster(party.assign(skill=1), copy)
    al.write_roster(party.assign(skill=1), copy, columns=MINE)
    assert changed(cells(campaign), cells(copy)) == {("PCs", "C2"): 1}


@pytest.mark.parametrize("title", ["Settings", "Materials", "kits"])
def test_rules_never_replace_a_users_own_sheet(piecemeal, tmp_path, title):
    path = workbook(tmp_path / "campaign.xlsx", **{title: [["place", "ruler"], ["Tashal", "Miginath"]]})
    before = path.read_bytes()
    with pytest.raises(al.ArmorError, match=f"its own '{title}'"):
        piecemeal.save(path)
    assert path.read_bytes() == before


def test_rules_join_a_workbook(piecemeal, campaign, soffice):
    before = cells(campaign)
    piecemeal.save(campaign)
    assert before.items() <= cells(campaign).items()
    assert al.load(campaign) == al.load(soffice(campaign)) == piecemeal


def test_load_and_save_keep_notes_and_spelling(piecemeal, tmp_path):
    piecemeal.save(path := tmp_path / "house.xlsx")
    put(path, "pieces", K1="GM notes", K2="too dear", K3="banned", A2="Cloth Cap", D2="0,4 lb", C4=2)
    before, data, mine = cells(path), path.read_bytes(), al.load(path)
    mine.save(path)
    assert path.read_bytes() == data
    mine = mine.amend(pieces={"cloth cap": {"price": 9}}, remove={"pieces": "cloth hood"}, layering="free")
    mine.save(path)
    assert changed(before, cells(path)) == {
        ("settings", "B5"): "free",
        ("pieces", "E2"): 9,
        ("pieces", "I2"): "house",
        **{("pieces", f"{column}3"): None for column in "ABCDEFGI"},
    }
    assert al.load(path) == mine


def test_any_amendment_saves_over_any_other(rules, tmp_path):
    rng, path = random.Random(0), tmp_path / "house.xlsx"
    for _ in range(3):
        settings = {field.name: rng.choice(field.choices) for field in rules.system.settings}
        kits = {f"kit {rng.randrange(3)}": rng.choice(list(rules.positions))}
        mine = rules.amend(kits=kits, remove={"aliases": rng.sample(list(rules.aliases), 2)}, **settings)
        mine.save(path)
        assert al.load(path) == mine


def test_a_ledger_points_at_the_same_wearers(piecemeal, tmp_path, soffice):
    rows = [["name", "pieces", "gold", "twice"], ["Topo", "archer", 5, "=C3*2"], ["Rio", "knight", 7, "=C4*2"]]
    made = workbook(tmp_path / "game.xlsx", roster=[["The party"], *rows], ledger=[["=roster!C3", "=roster!C4+A2"]])
    path = soffice(made)
    roster = al.read_roster(path, piecemeal)
    assert list(roster.twice) == [10, 14]
    al.write_roster(roster[1:].assign(gold=9), path)
    assert cells(soffice(path), results=True) == {
        ("roster", "A1"): "The party",
        **{("roster", f"{column}2"): heading for column, heading in zip("ABCD", rows[0], strict=True)},
        **{("roster", f"{column}4"): value for column, value in zip("ABCD", ["Rio", "knight", 9, 18], strict=True)},
        ("ledger", "A1"): 0,
        ("ledger", "B1"): 9,
    }
    with pytest.raises(al.ArmorError, match="rows cannot move"):
        al.write_roster(al.read_roster(made, piecemeal)[::-1], made)


def test_formulas_in_rules_survive_other_saves(piecemeal, tmp_path, soffice):
    al.write_roster({"Topo": piecemeal.wear("archer", skill=3)}, tmp_path / "house.xlsx")
    piecemeal.save(tmp_path / "house.xlsx")
    put(tmp_path / "house.xlsx", "pieces", C2="=4*3", C3="=LEN(roster!A2)")
    path = soffice(tmp_path / "house.xlsx")
    mine = piecemeal.amend(pieces={"cloth cap": {"av": 12}, "cloth hood": {"av": 4}})
    al.write_roster({"Topo": piecemeal.wear("knight")}, path)
    al.write_table(al.systems(), path)
    mine.save(path)
    assert (al.load(path), cells(path)["pieces", "C2"]) == (mine, "=4*3")
    with pytest.raises(al.ArmorError, match="sheet 'pieces', row 3, column 3 depends on a cell that would change"):
        al.write_roster({"Rio": piecemeal.wear("knight")}, path)
    assert al.load(path) == mine


def test_a_formula_that_was_filled_down_outlives_its_first_row(piecemeal, tmp_path):
    rows = [["name", "pieces", "gold", "twice"], ["A", "archer", 1, "=C2*2"], ["B", "archer", 2, "=C3*2"]]
    made, path = workbook(tmp_path / "made.xlsx", roster=rows), tmp_path / "game.xlsx"
    with zipfile.ZipFile(made) as old, zipfile.ZipFile(path, "w") as new:  # as Excel stores it
        for name in old.namelist():
            data = old.read(name).replace(b"<f>C2*2</f>", b'<f t="shared" ref="D2:D3" si="0">C2*2</f>')
            new.writestr(name, data.replace(b"<f>C3*2</f>", b'<f t="shared" si="0"/>'))
    al.write_roster(al.read_roster(path, piecemeal)[1:], path)
    assert changed(cells(made), cells(path)) == {("roster", f"{column}2"): None for column in "ABCD"}


def test_all_other_parts_of_a_workbook_are_untouched(piecemeal, campaign):
    book, chart = openpyxl.load_workbook(campaign), BarChart()
    chart.add_data(Reference(book["PCs"], 3, 1, 3, 2))
    book["NPCs"].add_chart(chart)
    book["NPCs"]["B2"].font = openpyxl.styles.Font(italic=True)
    book.save(campaign)
    before = zipfile.ZipFile(io.BytesIO(campaign.read_bytes()))
    al.write_roster({"Orc": piecemeal.wear("knight")}, campaign)
    after = zipfile.ZipFile(campaign)
    assert [name for name in before.namelist() if before.read(name) != after.read(name)] == ["xl/worksheets/sheet2.xml"]
    sheet = openpyxl.load_workbook(campaign)["NPCs"]
    assert sheet["B2"].font.italic and len(sheet._charts) == 1


def test_one_of_three_guards_in_a_merged_cell_changes(adnd, tmp_path):
    rows = [["name", "pieces"], ["Guard", "Chain"], ["Guard"], ["Guard"]]
    path = workbook(tmp_path / "gate.xlsx", ["B2:B4"], roster=rows)
    kits = al.roster_kits(path, adnd)
    assert list(kits.values()) == [adnd.wear("chain mail")] * 3
    al.write_roster(kits | {"Guard (2)": adnd.wear("leather")}, path)
    assert pd.read_excel(path).values.tolist() == [["Guard", "Chain"], ["Guard", "leather"], ["Guard", "Chain"]]


OWN = ["1.10", "+45", "123456789012345678", "2027-01-02", " spaced ", "007", "=B2", '"a ""b"""', "1.250", "TRUE", ""]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1250"])
@pytest.mark.parametrize(("separator", "newline"), [(",", "\n"), (";", "\r\n"), ("\t", "\r")])
def test_a_text_file_keeps_its_very_characters(piecemeal, tmp_path, encoding, separator, newline):
    def contents(kit):
        rows = [
            ["The party"],
            [],
            ["Name", "Pieces", "Skill", *(f"own {i}" for i in range(len(OWN)))],
            ["Łukasz", kit, "", *OWN],
            ["Rio ", "+5 MAIL  Cowl", "40.0", *OWN],
        ]
        mark = "\ufeff" if encoding == "utf-16-be" else ""
        return (mark + newline.join(map(separator.join, rows))).encode(encoding)

    (path := tmp_path / "party.csv").write_bytes(contents("Chain Hauberk"))
    roster = al.read_roster(path, piecemeal)
    al.write_roster(roster, path)
    assert path.read_bytes() == contents("Chain Hauberk")
    roster.loc[0, "pieces"] = "ring vest"
    al.write_roster(roster, path)
    assert path.read_bytes() == contents("ring vest")


def test_own_values_reach_a_new_file_as_typed(piecemeal, tmp_path):
    (tmp_path / "a.csv").write_text("name,pieces,version,bonus,serial\nA,archer,1.10,+45,123456789012345678\n")
    roster = al.read_roster(tmp_path / "a.csv", piecemeal)
    al.write_roster(roster, tmp_path / "b.csv")
    assert (tmp_path / "b.csv").read_text("utf-8-sig") == (tmp_path / "a.csv").read_text()
    assert roster.version.sum() == 1.1


def test_dates_stay_dates(piecemeal, tmp_path):
    joined = datetime.datetime(2026, 5, 1)
    path = workbook(tmp_path / "a.xlsx", roster=[["name", "pieces", "joined"], ["A", "archer", joined]])
    roster = al.read_roster(path, piecemeal)
    al.write_roster(pd.concat([roster, roster.assign(name="B")], ignore_index=True), path)
    al.write_roster(roster, tmp_path / "b.xlsx")
    assert [cells(path)["roster", "C2"], cells(path)["roster", "C3"], cells(tmp_path / "b.xlsx")["roster", "C2"]] == [
        joined
    ] * 3


def test_a_letter_that_the_encoding_lacks_is_refused(piecemeal, tmp_path):
    (path := tmp_path / "a.csv").write_bytes("name,pieces\nNiccolò,archer\n".encode("cp1252"))
    roster = al.read_roster(path, piecemeal, encoding="cp1252")
    assert list(roster.name) == ["Niccolò"]
    with pytest.raises(al.ArmorError, match="cp1252, which has no 'Ł'"):
        al.write_roster(roster.assign(name="Łukasz"), path)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_reading_then_writing_changes_only_what_was_changed(rules, tmp_path, suffix):
    rng, option = random.Random(3), next(name for name, f in rules.options.items() if not f.is_armor)

    def rows_of(path):
        if suffix == ".xlsx":
            rows = openpyxl.load_workbook(path).active.values
        else:
            rows = csv.reader(io.StringIO(path.read_text("utf-8")))
        return [["" if cell is None else cell for cell in row] for row in rows if any(row)]

    for trial in range(4):
        kits, path = generate.kits(rules, 6, trial), tmp_path / f"{trial}{suffix}"
        rows = [[rng.choice(["Guard", f"N{i}"]), str(kit).upper(), "", f"{i}.10"] for i, kit in enumerate(kits)]
        rows.insert(0, ["NAME", "Pieces", option.title(), "Gold"])
        if suffix == ".xlsx":
            workbook(path, Sheet=rows)
        else:
            path.write_text("".join(",".join(row) + "\n" for row in rows))
        data, roster = path.read_bytes(), al.read_roster(path, rules)
        for same in (roster, al.roster_kits(path, rules), roster[["name", "pieces"]]):
            al.write_roster(same, path)
            assert path.read_bytes() == data
        gone, renamed, paid = rng.sample(range(6), 3)
        roster.loc[renamed, "name"] = rows[renamed + 1][0] = "Renamed"
        roster.loc[paid, "Gold"] = rows[paid + 1][3] = "lots"
        del rows[gone + 1], kits[gone]
        al.write_roster(roster.drop(gone), path)
        assert (rows_of(path), list(al.roster_kits(path, rules).values())) == (rows, kits)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_what_is_saved_reads_back(piecemeal, tmp_path, suffix):
    path = tmp_path / f"party{suffix}"
    first = {"name": ["B", "A"], "pieces": ["archer; skill=5", "knight"], "skill": [None, 9], "notes": ["b", "a"]}
    al.write_roster(pd.DataFrame(first), path)
    al.write_roster(al.read_roster(path, piecemeal).assign(pieces="archer").sort_values("name"), path)
    assert al.read_roster(path, piecemeal).values.tolist() == [["A", "archer", 9, "a"], ["B", "archer", 5, "b"]]
    kits = {"A": piecemeal.wear("mail cowl"), "B": piecemeal.wear(skill=2, wear=1), "C": piecemeal.wear(skill=3)}
    al.write_roster(kits, path)
    assert al.roster_kits(path, piecemeal) == kits
    assert list(al.read_roster(path, piecemeal).notes[:2]) == ["a", "b"]
    with pytest.raises(al.ArmorError, match=r"would not read back.*No piece 'male cowl'"):
        al.write_roster(pd.DataFrame({"name": ["A"], "pieces": ["male cowl"]}), path)


def test_a_file_that_changed_since_it_was_read_is_not_overwritten(piecemeal, tmp_path):
    (path := tmp_path / "a.csv").write_text("name,pieces,gold\nA,archer,1\n")
    roster = al.read_roster(path, piecemeal)
    path.write_text("name,pieces,gold\nA,archer,500\n")
    with pytest.raises(al.ArmorError, match="has changed since it was read"):
        al.write_roster(roster, path)


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_table_keeps_its_names_and_its_notes(piecemeal, tmp_path, suffix):
    path, read = tmp_path / f"stats{suffix}", pd.read_csv if suffix == ".csv" else pd.read_excel
    al.write_table(piecemeal.evaluate({"Topo": "archer", "Rio": "mail byrnie"}).assign(notes=["t", "r"]), path)
    al.write_table(piecemeal.evaluate({"Wren": "mail cowl", "Rio": "mail hauberk"}), path)
    assert read(path)[["name", "av", "notes"]].fillna("").values.tolist() == [["Wren", 15, ""], ["Rio", 80, "r"]]
    with pytest.raises(al.ArmorError, match="holds some other table"):
        al.write_table(al.systems(), path)
    al.write_table(al.systems()[:1], path, replace=True)
    assert read(path).dropna(axis=1, how="all").dropna().equals(al.systems()[:1].reset_index())


def test_someone_elses_file_is_not_a_roster(piecemeal, tmp_path):
    (tmp_path / "loot.csv").write_text("name,gp\nsword,5\n")
    for path in (tmp_path / "loot.csv", workbook(tmp_path / "a.xlsx", Roster=[["Monday", "Ann"]])):
        with pytest.raises(al.ArmorError, match="not overwritten"):
            al.write_roster({"A": piecemeal.wear()}, path)


def test_permissions(piecemeal, tmp_path):
    path = tmp_path / "a.xlsx"
    al.write_roster({"A": piecemeal.wear()}, path)
    path.chmod(0o600)
    piecemeal.save(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.chmod(0o444)
    for save in (piecemeal.amend(layering="free").save, lambda to: al.write_table(al.systems(), to)):
        with pytest.raises(al.ArmorError, match="read-only"):
            save(path)


def test_a_table_too_long_to_load_cannot_be_made(piecemeal):
    most = piecemeal.amend(aliases={f"a{i}": "mail" for i in range(5000 - len(piecemeal.aliases))})
    with pytest.raises(al.ArmorError, match="5,001 rows"):
        most.amend(aliases={"more": "mail"})


@pytest.mark.parametrize(
    "name", ["absent/a.xlsx", "file/a.xlsx", "folder.xlsx", "x" * 300 + ".xlsx", "a\0.xlsx", "", 3]
)
def test_failures_of_the_file_system(piecemeal, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "folder.xlsx").mkdir()
    for call in (
        piecemeal.save,
        al.load,
        lambda path: al.read_roster(path, piecemeal),
        lambda path: al.write_roster({"A": piecemeal.wear()}, path),
        lambda path: al.write_table(al.systems(), path),
        lambda path: al.panels.party(piecemeal, path),
    ):
        with pytest.raises(al.ArmorError):
            call(name)


def test_rules_edited_since_they_were_loaded_are_not_overwritten(piecemeal, tmp_path):
    piecemeal.save(path := tmp_path / "house.xlsx")
    loaded = al.load(path)
    for hits in (4, 5):
        loaded.amend(constants={"hits_per_wear": hits}).save(path)
    put(path, "pieces", E2=77)
    with pytest.raises(al.ArmorError, match="edited since they were loaded"):
        loaded.amend(constants={"hits_per_wear": 6}).save(path)
    assert al.load(path) == piecemeal.amend(constants={"hits_per_wear": 5}, pieces={"cloth cap": {"price": 77}})
