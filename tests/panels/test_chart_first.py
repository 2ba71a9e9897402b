"""The chart answers before the file is saved and the other controls follow, and nothing is the worse for that."""

import random
from pathlib import Path

import pytest

import armorlab as al
from armorlab.files import workbooks
from armorlab.panels.file_panel import SAVING
from tests import browser, defined, generate
from tests.panels.test_panels import move

SET_AT_ONCE = """(changes) => {
  for (const [label, value] of changes) {
    const box = [...document.querySelectorAll('.widget-label')].find(each => each.textContent === label).parentElement;
    const control = box.querySelector('select, input');
    control.value = value;
    control.dispatchEvent(new Event('change', { bubbles: true }));
  }
}"""


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["ours.csv", "ours.xlsx"])
def test_what_is_shown_while_saving_is_what_the_file_then_gives(rules, name, tmp_path):
    kits, rng = generate.kits(rules, 9, seed=5), random.Random(5)
    panel, shown = al.panels.party(rules, name, {f"m{i}": kit for i, kit in enumerate(kits[:3])}), []
    move(panel, save=True)
    panel.live.observe(lambda change: shown.append((change["new"], (tmp_path / name).read_bytes())), "frame")
    for kit in kits[3:]:
        move(panel, who=f"m{rng.randrange(3)}")
        before, _ = (tmp_path / name).read_bytes(), shown.clear()
        move(panel, kit_text=f"{kit} ")
        (early, on_disk), (late, _) = shown
        assert on_disk == before and SAVING in early["above"] and "All is saved" not in early["above"]
        assert SAVING not in late["above"] and "All is saved" in late["above"]
        reopened = al.panels.party(rules, name).live.frame
        assert (early["rows"], early["below"]) == (reopened["rows"], reopened["below"])


def test_a_change_that_the_file_refuses_is_taken_back(piecemeal, tmp_path):
    rules = piecemeal.amend(pieces={"шлем": piecemeal.rows("pieces")["leather cap"] | {"piece": "шлем", "av": 9}})
    (tmp_path / "ours.csv").write_bytes("name,pieces\nAndré,leather vest\n".encode("cp1252"))
    panel = al.panels.party(rules, "ours.csv", encoding="cp1252")
    before = panel.live.frame
    said = move(panel, kit_text="шлем")
    assert "alert" in said and SAVING not in said
    assert (panel.live.frame["rows"], panel.live.frame["below"]) == (before["rows"], before["below"])
    assert panel.kits == {"André": rules.wear("leather vest")}


@pytest.mark.parametrize("system", ["piecemeal", "adnd", "zones", "impact", "dicerank"])
def test_what_a_rule_is_shown_to_do_while_saving_is_what_the_workbook_then_gives(system, tmp_path):
    book, shown = al.load(system), []
    panel = al.panels.house_rules(book, path="ours.xlsx")
    move(panel, save=True)
    panel.live.observe(lambda change: shown.append((change["new"], (tmp_path / "ours.xlsx").read_bytes())), "frame")
    for more in (1, 2):
        before, _ = (tmp_path / "ours.xlsx").read_bytes(), shown.clear()
        move(panel, new_value=str(int(panel.controls["New value"].value) + more))
        (early, on_disk), (late, _) = shown
        assert on_disk == before and SAVING in early["above"] and "All is saved" not in early["above"]
        assert SAVING not in late["above"] and "All is saved" in late["above"]
        reopened = al.panels.house_rules(al.load("ours.xlsx")).live.frame
        assert (early["rows"], early["below"]) == (reopened["rows"], reopened["below"])


def test_a_rule_that_the_workbook_refuses_is_taken_back(piecemeal, tmp_path, monkeypatch):
    def refuse(*_):
        raise al.ArmorError("No room in the workbook.")

    panel = al.panels.house_rules(piecemeal, path="ours.xlsx")
    move(panel, new_value="30")
    before, rules = panel.live.frame, panel.rules
    monkeypatch.setattr(workbooks, "written", refuse)
    said = move(panel, new_value="60")
    assert "No room in the workbook." in said and SAVING not in said
    assert (panel.live.frame["rows"], panel.live.frame["below"]) == (before["rows"], before["below"])
    assert panel.rules == rules == al.load("ours.xlsx")


def test_members_whose_numbers_fail_can_be_mended_one_by_one():
    def stats(worn, dexterity=10):
        return {"armor_class": 10 + sum(row.ac for row in worn) + 1 // (dexterity != 3)}

    rules = al.define("plain", defined.fifth_table(), stats, better={"armor_class": 1})
    panel = al.panels.party(rules, "ours.csv", {"Ann": rules.wear(), "Bo": rules.wear()})
    move(panel, kit_text="plate; dexterity=3")
    assert "ZeroDivisionError" in move(panel, who="Bo", kit_text="plate; dexterity=3")
    move(panel, kit_text="leather; dexterity=12")
    assert "alert" not in move(panel, who="Ann", kit_text="leather; dexterity=12")
    assert set(al.roster_kits("ours.csv", rules).values()) == {rules.wear("leather", dexterity=12)}


def test_controls_follow_in_jupyterlab_and_refused_text_stays_as_typed(chromium, tmp_path):
    from playwright.sync_api import expect

    code = "import armorlab as al\nal.panels.wardrobe(al.load('piecemeal').wear('mail hauberk'))"
    with browser.serve(tmp_path) as server:
        browser.write_notebook(Path(server["root_dir"], "quick.ipynb"), code)
        with browser.notebook(chromium, server, "quick.ipynb") as page:
            text = page.locator(".widget-text:has(label:text-is('Kit text')) input")
            browser.choose(page, "Metal body", "ring vest")
            expect(text).to_have_value("ring vest")
            page.evaluate(SET_AT_ONCE, [["Metal body", "mail byrnie"], ["Kit text", "mial hauberk; leather cap"]])
            expect(page.locator(".armorlab-above [role=alert]")).to_contain_text("mial hauberk")
            page.wait_for_timeout(300)  # for whatever was held back
            expect(text).to_have_value("mial hauberk; leather cap")
