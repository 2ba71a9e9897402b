"""The Party and Rules pages in a campaign, in the app and in a notebook."""

import io
import json
import re

import pandas as pd
import pytest

import armorlab as al
from tests.files.test_saving import put
from tests.panels.test_panels import downloads, move, upload, words


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def come_back(panel):
    """What a browser does whenever the reader returns to a panel."""
    with panel.quietly():
        has_changed = panel.desk.look()
    if has_changed or panel.is_outdated():
        with panel.handling():
            pass
    return panel


def app_at(page, *systems):
    app = come_back(al.panels.armory(".", *systems))
    app.controls["Page"].value = page
    return app


def pick(panel, label, beginning):
    control = panel.controls[label]
    control.value = next(value for text, value in control.options if text.startswith(beginning))


def party_file(rules, name, **members):
    path = al.campaign().party_path(rules.name, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    al.write_roster(members, path)
    return path


def test_parties_are_begun_by_name_and_the_last_one_comes_back(adnd):
    app = app_at("Party", adnd)
    assert "Nobody is in Our party yet" in words(app.page)
    refusal = upload(app.page, "bad.csv", b"name,armour worn today\nAnn,leather")
    assert "no column" in refusal and "columns=" not in refusal
    move(app.page, add="Ann")
    move(app.page, new_party="Wolves", kit_to_hand="nothing", add="Bo")
    assert "already a party" in move(app.page, new_party="wolves")
    parties = {name: al.roster_kits(roster, adnd) for name, roster in al.campaign().parties("adnd").items()}
    assert parties == {"Our party": {"Ann": app.kit}, "Wolves": {"Bo": adnd.wear()}}
    pick(app.page, "Party", "Our party")
    assert list(app_at("Party", adnd).page.kits) == ["Ann"]


def test_a_saved_kit_is_converted_and_the_member_keeps_their_details(adnd, zones):
    al.campaign().save_kit("Mail", zones.wear("chainmail"))
    party_file(adnd, "Wolves", Ann=adnd.wear(dexterity=17))
    page = app_at("Party", adnd).page
    pick(page, "Kit to hand out", "Mail")
    assert "converted from" in move(page, give=True)
    assert page.kits == {"Ann": adnd.wear("chain mail", dexterity=17)}


def test_a_member_goes_to_the_wardrobe_and_back(adnd):
    path = party_file(adnd, "Wolves", Ann=adnd.wear("leather"), Bo=adnd.wear("ring mail", dexterity=16))
    app = app_at("Party", adnd)
    move(app.page, who="Bo", dress=True)
    assert (app.controls["Page"].value, app.kit) == ("Dress", adnd.wear("ring mail", dexterity=16))
    app.controls["Kit text"].value = "chain mail; dexterity=16"
    app.controls["Give the kit back"].click()
    assert app.controls["Page"].value == "Party"
    assert al.roster_kits(path, adnd) == {"Ann": adnd.wear("leather"), "Bo": adnd.wear("chain mail", dexterity=16)}
    move(app.page, dress=True)
    app.controls["Kit text"].value = "leather"
    al.write_roster({"Bo": adnd.wear("plate mail")}, path)
    app.controls["Give the kit back"].click()
    assert "Bo has changed" in app._trouble.value and al.roster_kits(path, adnd) == {"Bo": adnd.wear("plate mail")}


def test_a_notebook_dresses_a_member_from_lists(piecemeal):
    panel = al.panels.party(piecemeal, "party.csv", {"Ann": piecemeal.wear(), "Bo": piecemeal.wear(skill=30)})
    slot = next(slot for slot, pieces in piecemeal.slots.items() if "mail cowl" in pieces)
    move(panel, who="Bo")
    panel.controls[slot.capitalize()].value = "mail cowl"
    assert al.roster_kits("party.csv", piecemeal)["Bo"] == piecemeal.wear("mail cowl", skill=30)
    move(panel, who="Ann")
    assert panel.controls[slot.capitalize()].value == "" and panel.kits["Ann"] == piecemeal.wear()


def test_a_party_follows_the_rules_and_loses_nothing(piecemeal, tmp_path):
    piecemeal.amend(remove={"pieces": ["mail cowl"]}).save("harsh.xlsx")
    piecemeal.amend(pieces={"mail cowl": {"av": 3}}).save("thin.xlsx")
    (tmp_path / "party.csv").write_text(text := "name,pieces\nAnn,mail cowl\n")
    panel = come_back(al.panels.party(piecemeal, "party.csv"))
    assert all(each in move(panel, rules="harsh.xlsx") for each in ("Ann", "mail cowl", "Nothing is lost"))
    move(panel, add="Bo")
    move(panel, rules="thin.xlsx")
    assert panel.kits["Ann"].stats().av == 3 and (tmp_path / "party.csv").read_text() == f"{text}Bo,nothing\n"


def test_a_notebooks_party_may_wear_the_campaigns_own_pieces(piecemeal):
    row = dict(piecemeal.rows("pieces")["mail cowl"])
    house = piecemeal.amend(pieces={"elven cowl": {k: v for k, v in row.items() if k not in ("origin", "piece")}})
    house.save("house.xlsx")
    al.campaign().use("piecemeal", "house.xlsx")
    al.write_roster({"Ann": house.wear("elven cowl")}, "party.csv")
    assert come_back(al.panels.party(piecemeal, "party.csv")).kits == {"Ann": house.wear("elven cowl")}


def test_a_newer_file_is_taken_up_and_never_overwritten(adnd):
    path = party_file(adnd, "Wolves", Ann=adnd.wear())
    one, other = app_at("Party", adnd), app_at("Party", adnd)
    move(one.page, add="Bo")
    assert list(come_back(other).page.kits) == ["Ann", "Bo"]
    move(one.page, add="Cy")
    assert "not overwritten" in move(other.page, add="Di")
    assert list(come_back(other).page.kits) == ["Ann", "Bo", "Di"]
    move(other.page, open_the_newer=True)
    assert list(other.page.kits) == list(al.roster_kits(path, adnd)) == ["Ann", "Bo", "Cy"]


def test_a_converted_party_honours_its_picks(adnd, tmp_path):
    (tmp_path / "party.csv").write_text("name,pieces,pick zones\nAnn,chain mail,\nBo,chain mail,nothing\n")
    panel = al.panels.party(adnd, "party.csv")
    move(panel, convert_the_party="zones", convert_and=True)
    files = {name.rpartition(".")[2]: data for name, data in downloads(panel).items()}
    assert list(pd.read_csv(io.BytesIO(files["csv"])).pieces) == ["chainmail", "nothing"]
    assert b"chainmail" in files["html"] and "xlsx" in files
    move(panel, cards=True)
    assert b"chain mail" in downloads(panel)["party-cards.html"]


def test_every_change_of_rules_reaches_the_kit(piecemeal, tmp_path):
    (tmp_path / "piecemeal-rules.xlsx").write_text("someone else's")
    app = app_at("Rules")
    app.controls["Kit text"].value = "cloth cap"
    assert "All is saved in piecemeal-rules-2.xlsx" in move(app.page, row="cloth cap", column="av", new_value=9)
    assert (app.kit.stats().av, al.campaign().in_use("piecemeal")) == (9, "piecemeal-rules-2.xlsx")
    assert "must be" in move(app.page, new_value="thick") and app.kit.stats().av == 9
    move(app.page, undo=True)
    assert app.kit == piecemeal.wear("cloth cap")
    put(tmp_path / "piecemeal-rules-2.xlsx", "pieces", C2="thick")
    assert "row 2" in words(come_back(app).page)
    put(tmp_path / "piecemeal-rules-2.xlsx", "pieces", C2=7)
    assert come_back(app).kit.stats().av == 7 and app.page.rules == app.kit.rules
    move(app.page, new_set="Gritty")
    assert (app.kit.rules, al.campaign().in_use("piecemeal")) == (piecemeal, "Gritty.xlsx")
    assert "already has" in move(app.page, new_set="gritty")
    assert (tmp_path / "piecemeal-rules.xlsx").read_text() == "someone else's"


def test_a_setting_in_another_system(piecemeal, dicerank):
    panel = come_back(al.panels.house_rules(piecemeal))
    move(panel, system="dicerank")
    label = next(field.label for field in dicerank.system.settings if field.name == "method")
    panel.controls[label].value = "coverage"
    assert al.campaign().rules("dicerank") == panel.rules == dicerank.amend(method="coverage")
    assert al.campaign().rules("piecemeal") == piecemeal


def test_every_table_of_every_system_can_be_shown(rules):
    panel = al.panels.house_rules(rules)
    for _, table in panel.controls["Table"].options:
        assert "alert" not in move(panel, table=table)
        assert [key for _, key in panel.controls["Row"].options] == list(rules.rows(table))


def test_saved_kits_are_judged(piecemeal):
    al.campaign().save_kit("Hooded", piecemeal.wear("mail cowl"))
    al.campaign().save_kit("Capped", piecemeal.wear("cloth cap"))
    piecemeal.amend(remove={"pieces": ["mail cowl"]}, pieces={"cloth cap": {"av": 40}}).save("house.xlsx")
    panel = come_back(al.panels.house_rules(piecemeal))
    said = move(panel, rules="house.xlsx", show="av")
    assert "Hooded (saved)" in said and "Capped (saved)" in said
    assert "Capped (saved)" in panel.live.frame["rows"]["rows_0_0"]


def test_a_workbook_that_a_notebook_names_stays_on_show(piecemeal):
    piecemeal.amend(pieces={"cloth cap": {"av": 9}}).save("mine.xlsx")
    panel = come_back(al.panels.house_rules(piecemeal, path="mine.xlsx"))
    move(panel, row="cloth cap", column="price", new_value=77)
    mine = piecemeal.amend(pieces={"cloth cap": {"av": 9, "price": 77}})
    assert al.load("mine.xlsx") == come_back(panel).rules == panel.desk.kit.rules == mine


def test_a_page_with_no_chart_can_be_drawn_and_exported(piecemeal):
    panel = al.panels.house_rules(piecemeal)
    assert json.loads(panel.live.spec)["vconcat"] == []
    assert "HouseRules panel" in panel._repr_mimebundle_()[0]["text/plain"]


def rows_under(panel, heading):
    """The cells of the table whose first column has a heading."""
    tables = (re.findall(r"<tr.*?</tr>", each, re.S) for each in re.findall(r"<table.*?</table>", words(panel), re.S))
    rows = next(rows for rows in tables if f">{heading}<" in rows[0])
    return [re.findall(r"<td[^>]*>(.*?)</td>", row, re.S) for row in rows[1:]]


def sent(panel, monkeypatch):
    """The files that a panel goes on to send to the browser."""
    files = {}
    monkeypatch.setattr(panel._downloader, "send", lambda said, parts: files.update({said["name"]: parts[0]}))
    return files


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(
    ("button", "worn"), [("Give the kit back", "chain mail"), ("Leave them as they were", "ring mail")]
)
@pytest.mark.parametrize(("name", "mine"), [("", "splint mail"), ("Me", "splint mail"), ("Me", "splint mail; buckler")])
def test_a_fitting_ends_in_the_kit_that_was_set_aside(adnd, restarts, button, worn, name, mine):
    path = party_file(adnd, "Wolves", Ann=adnd.wear("leather"), Bo=adnd.wear("ring mail"))
    app = app_at("Party", adnd)
    app.desk.take(adnd.wear("splint mail"))
    if name:
        app.desk.save(name)
    app.controls["Kit text"].value = mine
    move(app.page, who="Ann", dress=True)
    app.controls["Page"].value = "Party"
    move(app.page, who="Bo", dress=True)
    app.controls["Kit text"].value = "chain mail"
    party_file(adnd, "Bears", Bo=adnd.wear("ring mail"))
    app = app_at("Dress") if restarts else app
    assert app._fitting.row.layout.display is None and "You are dressing Bo." in app._fitting._words.value
    app.controls[button].click()
    assert al.roster_kits(path, adnd) == {"Ann": adnd.wear("leather"), "Bo": adnd.wear(worn)}
    for each in (app, app_at("Dress")):
        assert (each.kit, each.desk.now.name, each._fitting.row.layout.display) == (adnd.wear(mine), name, "none")


def test_a_fitting_is_refused_in_another_system_or_once_the_party_is_gone(adnd):
    path = party_file(adnd, "Wolves", Ann=adnd.wear("leather"))
    move(app_at("Party", adnd).page, dress=True)
    path.unlink()
    app = app_at("Dress")
    app.controls["Give the kit back"].click()
    assert "Ann has changed" in app._trouble.value and not path.exists()
    app.controls["System"].value = "zones"
    app.controls["Give the kit back"].click()
    assert "under System first" in app._trouble.value


@pytest.mark.parametrize("member", [7, ["Ann"], ["Ann", "no such system", "Wolves.csv", ""]])
def test_a_damaged_note_of_a_fitting_is_passed_over(tmp_path, member):
    (tmp_path / ".armorlab").mkdir()
    stored = {"format": 2, "pages": {"armory": {"member being dressed": member}}}
    (tmp_path / ".armorlab/controls.json").write_text(json.dumps(stored))
    app = app_at("Dress")
    assert (app._trouble.value, app._fitting.row.layout.display) == ("", "none")


@pytest.fixture
def harsh(piecemeal):
    rules = piecemeal.amend(remove={"pieces": ["mail cowl"]}, pieces={"cloth cap": {"price": 77}})
    rules.save("harsh.xlsx")
    al.campaign().use("piecemeal", "harsh.xlsx")
    return rules


def test_a_refused_member_holds_up_nobody_and_loses_nothing(harsh, monkeypatch):
    path, ann = party_file(harsh, "Wolves", Bo=harsh.wear()), "Ann,Mail Cowl;  mail hauberk (wear 2),30,owes 5 gp\n"
    path.write_text(f"name,pieces,skill,notes\nCy,cloth cap,,\n{ann}Bo,mail hauberk,,\n")
    app = app_at("Party")
    page, files = app.page, sent(app.page, monkeypatch)
    assert [name for name, _ in rows_under(page, "Kit cannot be worn")] == ["Ann"]
    steps = [
        {"who": "Bo", "hits": 24, "record": True},
        {"repair_fully": True},
        {"kit_to_hand": "nothing", "give": True},
        {"add": "Di"},
        {"who": "Cy", "remove": True},
        {"undo": True},
    ]
    for step in steps:
        before = path.read_text()
        assert "All is saved" in move(page, **step) and ann in path.read_text() != before, step
    assert "cannot be worn" in move(page, who="Ann", hits=24, record=True) and ann in path.read_text()
    assert "leaves out Ann" in move(page, cards=True) and b"Ann" not in files["Wolves-cards.html"]
    assert "leaves out Ann" in move(page, convert_and=True)
    move(page, download=True)
    assert files["Wolves.csv"] == path.read_bytes() and len(files) == 3
    move(page, dress=True)
    assert "Mail Cowl" in app.desk.remark and ann in path.read_text()
    app.controls["Give the kit back"].click()
    assert al.roster_kits(path, harsh)["Ann"] == harsh.wear("mail hauberk (wear 2)", skill=30)
    assert "owes 5 gp" in path.read_text()
    move(page, undo=True)
    assert ann in path.read_text()


def test_an_upload_replaces_a_party_with_a_refused_member(piecemeal, harsh, tmp_path):
    party_file(piecemeal, "Wolves", Ann=piecemeal.wear("mail cowl"))
    al.write_roster({"Ann": harsh.wear("cloth cap")}, "new.xlsx")
    page = app_at("Party").page
    upload(page, "new.xlsx", (tmp_path / "new.xlsx").read_bytes())
    assert page.kits == {"Ann": harsh.wear("cloth cap")}


@pytest.mark.parametrize("name", ["theirs.csv", "theirs.xlsx"])
def test_an_upload_with_a_refused_member_is_taken_whole(piecemeal, harsh, tmp_path, name):
    path = party_file(harsh, "Wolves", Cy=harsh.wear("cloth cap"))
    rows = {"name": ["Ann", "Bo"], "pieces": ["mail cowl", "mail hauberk"], "skill": [30, 5], "notes": ["owes 5", "?"]}
    al.write_roster(pd.DataFrame(rows), name)
    page = app_at("Party").page
    assert "All is saved" in upload(page, name, (tmp_path / name).read_bytes())
    assert [who for who, _ in rows_under(page, "Kit cannot be worn")] == ["Ann"]
    assert al.read_roster(path, piecemeal).to_dict("list") == rows
    move(page, undo=True)
    assert page.kits == {"Cy": harsh.wear("cloth cap")}


def workbook_with_loot():
    data = io.BytesIO()
    with pd.ExcelWriter(data) as book:
        pd.DataFrame({"name": ["Ann"], "pieces": ["mail hauberk"]}).to_excel(book, sheet_name="Friday", index=False)
        pd.DataFrame({"loot": ["a ruby"]}).to_excel(book, sheet_name="Loot", index=False)
    return data.getvalue()


@pytest.mark.parametrize("name", ["", "Friday"])
def test_a_new_party_is_the_workbook_that_was_uploaded(piecemeal, name):
    page = app_at("Party").page
    move(page, new_party=name)
    upload(page, "ours.xlsx", workbook_with_loot())
    assert "All is saved" in move(page, hits=24, record=True)
    (path,) = al.campaign().party_files("piecemeal").values()
    assert path.name == f"{name or 'Our party'}.xlsx"
    assert pd.read_excel(path, "Loot").loot.tolist() == ["a ruby"]
    for each in (page, app_at("Party").page):
        assert each.kits == {"Ann": piecemeal.wear("mail hauberk", wear=2)}
        assert [text for text, _ in each.controls["Party"].options] == [path.stem]


def test_an_upload_that_the_file_cannot_hold_is_kept_beside_it(piecemeal):
    path, data = party_file(piecemeal, "Wolves", Cy=piecemeal.wear("cloth cap")), workbook_with_loot()
    page = app_at("Party").page
    upload(page, "ours.xlsx", data)
    move(page, hits=24, record=True)
    assert [file.read_bytes() for file in path.parent.glob("*.xlsx")] == [data]
    assert al.campaign().party_files("piecemeal") == {"Wolves": path}


def test_a_misspelt_upload_to_a_workbook_of_several_sheets_is_refused_by_its_row(piecemeal):
    page = app_at("Party").page
    upload(page, "ours.xlsx", workbook_with_loot())
    said = upload(page, "new.csv", b"name,pieces\nBo,cloth cap\nCy,scale vets\n")
    assert "new.csv" in said and "row 3" in said and "scale vest" in said
    assert page.kits == {"Ann": piecemeal.wear("mail hauberk")}


def test_a_refused_rule_is_told_in_the_words_of_the_controls():
    page = app_at("Rules").page
    for label, value in {"Table": "armor_types", "Row": 14, "Column": "min_av"}.items():
        page.controls[label].value = value
    assert "In armor types, armor type 15 has min AV 156." in move(page, new_value="200")
    assert "min_av" in move(page, new_value="min_av")


def test_undoing_a_mend_does_not_say_that_a_piece_was_left_off(piecemeal, harsh):
    party_file(piecemeal, "Wolves", Ann=piecemeal.wear("mail cowl", "mail hauberk"), Bo=piecemeal.wear("cloth cap"))
    page = al.panels.party(harsh, "parties/piecemeal/Wolves.csv")
    assert "left off" in move(page, armor_skill=5)
    assert "left off" not in move(page, undo=True)


def test_the_rules_come_first_and_the_cheapest_kits_say_whose_they_are(piecemeal):
    said = words(al.panels.house_rules(piecemeal.amend(pieces={"cloth cap": {"av": 50}})))
    assert said.index("What differs from the book") < said.index("cheapest at armor type 20 (your rules)")


def test_an_upload_that_nobody_can_wear_is_refused(harsh):
    path = party_file(harsh, "Wolves", Cy=harsh.wear("cloth cap"))
    before, page = path.read_bytes(), app_at("Party").page
    assert "This panel takes a" in upload(page, "other.csv", b"name,pieces\nAnn,splint mail\nBo,field plate\n")
    assert path.read_bytes() == before


def test_the_kits_counted_are_those_listed_and_members_are_among_them(piecemeal, harsh):
    members = {"Ann": "mail cowl", "Bo": "cloth cap", "Cy": "cloth cap", "Di": "mail hauberk"}
    party_file(piecemeal, "Wolves", **{name: piecemeal.wear(text) for name, text in members.items()})
    page, examples = app_at("Rules").page, piecemeal.kits()
    capped = [name for name, kit in examples.items() if "cloth cap" in kit.pieces and "mail cowl" not in kit.pieces]
    capped.append("cloth cap")  # a piece that changes is also judged alone
    assert [name for name, _ in rows_under(page, "Kit")] == ["Bo (in Wolves)", "Cy (in Wolves)", *capped]
    assert f"{2 + len(capped)} kits change, as listed below" in words(page)
    who, why = rows_under(page, "Can no longer be worn")[0]
    assert who == "Ann (in Wolves)" and "mail cowl" in why and "harsh" in why
    guards = {f"Guard {n}": piecemeal.wear("cloth cap", skill=n % 90) for n in range(600)}
    party_file(piecemeal, "Watch", **guards)
    assert f"{602 + len(capped)} kits change; the first 60 are listed" in words(app_at("Rules").page)


def test_kits_that_are_only_read_are_in_players_words(piecemeal):
    kit = piecemeal.wear("cloth cap", quickness_bonus=15)
    party_file(piecemeal, "Wolves", Ann=kit)
    assert "Ann wears cloth cap; Quickness bonus 15." in words(app_at("Party").page)
    panel = al.panels.house_rules(piecemeal.amend(pieces={"cloth cap": {"price": 77}}), [kit])
    assert rows_under(panel, "Kit")[0][0] == "cloth cap; Quickness bonus 15"


def test_the_blank_attack_table_is_read_once_it_is_filled_in(piecemeal, monkeypatch):
    page = app_at("Rules").page
    files = sent(page, monkeypatch)
    move(page, blank_table=True)
    blank = files["attack-table.csv"]

    def send(data):
        return move(page, upload_attack=({"name": "maul.csv", "size": len(data), "content": data},))

    assert "nothing in column AT" in send(blank)
    table = pd.read_csv(io.BytesIO(blank), index_col=0).astype(object)
    table.loc[150], table.loc[2] = "12B", "F"
    assert "Added maul from maul.csv: a melee weapon that fumbles up to 2." in send(table.to_csv().encode())


def test_a_folder_that_keeps_nothing_is_warned_of_once(adnd, tmp_path):
    (tmp_path / ".armorlab").write_text("a file where the hidden folder would be")
    app = app_at("Protect", adnd)
    for bonus in (4, 5, 6):
        move(app.page, attack_bonus=bonus)
    assert app.desk.remark.count("will not outlast a restart") == 1


def test_a_setting_and_its_undoing_are_told_in_the_words_of_its_list(piecemeal):
    panel = al.panels.house_rules(piecemeal)
    said = move(panel, base_chosen_by="best protection")
    assert "to the highest armor type." in said and "best protection" not in said
    assert re.search("Undone: .Base chosen by. changed from .* to the highest armor type", move(panel, undo=True))
