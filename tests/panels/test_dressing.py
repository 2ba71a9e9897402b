"""Dressing by the figure: the offer at a place, and a real click on it."""

import html
import json
import re

import pytest

import armorlab as al
from tests import browser, defined, generate


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def click(panel, pick):
    panel.live._handle_custom_msg({"pick": pick}, [])


def offered(panel):
    """Each button's pick, with its text."""
    buttons = re.findall(r'<button[^>]*data-pick="([^"]*)"[^>]*>(.*?)</button>', panel.live.frame["beside"])
    return {html.unescape(pick): html.unescape(re.sub("<[^>]+>", "", text)) for pick, text in buttons}


def test_the_offer_says_what_a_click_does(piecemeal):
    panel = al.panels.wardrobe(piecemeal.wear("mail byrnie", skill=10))
    click(panel, "place:front thorax")
    marked = [row["location"] for row in json.loads(panel.live.frame["rows"]["rows_0_0"]) if row["chosen"]]
    assert marked == ["front thorax"] and panel.controls["Place"].value == "front thorax"
    said = offered(panel)["on:mail hauberk"]
    for words in ("in place of mail byrnie", "Armor type", "Armor value +15", "Critical", "Weight", "Price"):
        assert words in said
    assert not {"on:mail leggings", "on:kurbul backplate", "on:mail byrnie"} & set(offered(panel))
    click(panel, "on:mail hauberk")
    click(panel, "on:mail hauberk")
    assert panel.kit == piecemeal.wear("mail hauberk", skill=10)
    panel.controls["Undo"].click()
    assert panel.kit == piecemeal.wear("mail byrnie", skill=10)
    panel.controls["Place"].value = "hands"
    click(panel, "on:normal shield")
    assert "in place of normal shield" in offered(panel)["on:full shield"]
    click(panel, "off:normal shield")
    click(panel, "off:mail byrnie")
    assert panel.kit == piecemeal.wear(skill=10)


def check_every_place(kit):
    panel, reached = al.panels.wardrobe(kit), set()
    stat = kit.rules.system.stat(kit.rules.system.headline)
    for _, place in panel.controls["Place"].options[1:]:
        panel.controls["Place"].value = place
        assert "alert" not in panel.live.frame["above"]
        reached |= {pick.partition(":")[2] for pick in offered(panel)}
        for pick, said in [each for each in offered(panel).items() if stat.title in each[1]][:1]:
            click(panel, pick)
            promised = re.search(rf"{re.escape(stat.title)} (?:stays|\S+ →) (\S+)", said)[1]
            assert float(promised) == pytest.approx(panel.kit.stats()[stat.name], abs=0.005), pick
    assert reached >= set(kit.rules.positions)


def test_every_piece_is_offered_somewhere_and_does_as_promised(rules):
    check_every_place(next(iter(generate.kits(rules, 1))))


def test_a_system_of_ones_own_is_dressed_by_its_figure():
    check_every_place(defined.harn().wear("mail hauberk"))


def test_a_long_offer_comes_by_the_page(piecemeal):
    panel = al.panels.wardrobe(generate.bigger(piecemeal, 750, 1).wear())
    click(panel, "place:front thorax")
    types = [int(found) for found in re.findall(r"Armor type 1 → (\d+)", " ".join(offered(panel).values()))]
    assert len(types) == 30 and types == sorted(types, reverse=True)
    click(panel, "more:")
    assert len(offered(panel)) == 61


def test_a_change_that_is_forbidden_says_why(piecemeal):
    panel = al.panels.wardrobe(piecemeal.wear("mail byrnie (wear 10); mail leggings"))
    click(panel, "place:thighs")
    assert "would destroy the mail byrnie" in offered(panel)["off:mail leggings"]


def test_a_helm_goes_on_a_bare_head(adnd):
    panel = al.panels.wardrobe(adnd.wear("chain mail", bareheaded=True))
    click(panel, "place:skull")
    assert "no longer bareheaded" in offered(panel)["on:great helm"]
    click(panel, "on:great helm")
    assert panel.kit == adnd.wear("chain mail; great helm")


def test_a_click_on_the_body_dresses_it(chromium, tmp_path):
    call = "import armorlab as al; al.panels.wardrobe(al.load('piecemeal').wear('ring vest'))"
    browser.write_notebook(tmp_path / "dress.ipynb", call)
    with (
        browser.serve(tmp_path, browser.PLAIN_LAB) as server,
        browser.notebook(chromium, server, "dress.ipynb") as page,
    ):
        text = page.locator(".widget-text:has(label:text-is('Kit text')) input")
        with browser.answered(page):
            page.locator(".armorlab-chart path[aria-label*='left thighs']").first.click()
        with browser.answered(page):
            page.locator("[data-pick='on:mail leggings']").click()
        page.wait_for_function("box => box.value.includes('mail leggings')", arg=text.element_handle())
        with browser.answered(page):
            page.keyboard.press("Enter")  # the keyboard has stayed with the piece, which now comes off
        page.wait_for_function("box => box.value === 'ring vest'", arg=text.element_handle())
        assert page.errors == []
