"""The sliders of `al.panels.what_if`, in an exported page with no network and in JupyterLab."""

import pytest
from playwright.sync_api import expect

import armorlab as al
from armorlab import cli
from tests import browser
from tests.cli.test_export import export, opened, tile

START = """import armorlab as al
rules = al.load("piecemeal")
def worn(rules):
    return rules.wear("mail hauberk; mail leggings").after_battle(60).stats()"""
ONE = 'al.panels.what_if(al.what_if(rules, worn, {"constants.hits_per_wear": range(0, 21)}), "av")'
THREE = """vary = {"constants.hits_per_wear": range(5, 13), "armor_types.14.min_av": [105, 115],
        "pieces.mail hauberk.av": [70, 80, 90]}
al.panels.what_if(al.what_if(rules, worn, vary))"""


def by_python(hits, floor=115, av=80):
    changes = {"armor_types": {14: {"min_av": floor}}, "pieces": {"mail hauberk": {"av": av}}}
    rules = al.load("piecemeal").amend(constants={"hits_per_wear": hits}, **changes)
    return rules.wear("mail hauberk; mail leggings").after_battle(60).stats()


@pytest.fixture(scope="module")
def note(tmp_path_factory):
    return browser.write_notebook(tmp_path_factory.mktemp("what-if") / "note.ipynb", START, ONE, THREE)


@pytest.fixture(scope="module")
def exported(note):
    return export(note, "--hide-code")


@pytest.mark.parametrize("width", [1280, 390])
def test_each_position_gives_the_numbers_that_python_gives(chromium, exported, width):
    page = opened(chromium, exported, width=width)
    one, three = page.locator(".panel").all()
    for hits in range(1, 21, 3):
        one.get_by_label("Hits per wear", exact=True).fill(str(hits))
        expect(tile(one, "Armor value")).to_have_text(str(by_python(hits).av))
    one.get_by_label("Hits per wear", exact=True).press("Home")
    expect(one).to_contain_text("hits_per_wear must be at least 1")
    for i, av in enumerate([70, 80, 90]):
        for hits in (5, 9, 12):
            three.get_by_label("Mail hauberk: armor value", exact=True).fill(str(i))
            three.get_by_label("Hits per wear", exact=True).fill(str(hits - 5))
            for row, floor in zip(three.locator("tbody tr").all(), (105, 115), strict=True):
                stats = by_python(hits, floor, av)
                expect(row.locator("[data-heading='Armor value']")).to_have_text(str(stats.av))
                expect(row.locator("[data-heading='Armor type']")).to_have_text(str(stats.armor_type))
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert (page.outside, page.errors, page.asked) == ([], [], [])


def test_an_export_refuses_too_many_positions(tmp_path, capsys):
    code = """import armorlab as al
rules = al.load("impact")
vary = {f"pieces.{name}.armor_class": [0, 1] for name in rules.positions} | {"constants.base_target": [9, 10]}
al.panels.what_if(al.what_if(rules, lambda each: each.constant("base_target"), vary))"""
    path = browser.write_notebook(tmp_path / "big.ipynb", code)
    assert cli.main(["export", str(path)]) == 1
    assert "a page holds 2,000" in capsys.readouterr().err and not path.with_suffix(".html").exists()


def test_the_slider_answers_in_jupyterlab(chromium, note):
    with browser.serve(note.parent, browser.PLAIN_LAB) as server, browser.notebook(chromium, server, note.name) as page:
        panel = page.locator(".armorlab-panel").first
        expect(tile(panel, "Armor value")).to_have_text("114", timeout=browser.PATIENCE)
        with browser.answered(page):
            panel.locator(".noUi-handle").press("End")
        expect(tile(panel, "Armor value")).to_have_text("117")
        assert page.errors == []
