"""Whole jobs in the app, by the browser alone, with kits and rules that are no examples, across a restart."""

from contextlib import contextmanager

from playwright.sync_api import expect

import armorlab as al
from tests import browser

expect.set_options(timeout=browser.PATIENCE)
ADA = "quilt gambeson; mail byrnie; mail leggings; skill=30"


@contextmanager
def evening(chromium, home):
    with browser.serve_app(home, ["--ServerApp.base_url=/user/ada/"]) as server, browser.app(chromium, server) as page:
        yield page
        assert (page.errors, page.outside) == ([], [])


def press(page, label):
    page.get_by_role("button", name=label).filter(visible=True).first.click()


def box(page, label):
    return page.locator(f".widget-text:has(label:text-is('{label}')) input")


def weapon(page):
    return page.locator(".widget-dropdown:has(label:text-is('Weapon')) select:visible")


def says(page, words):
    expect(page.get_by_text(words).filter(visible=True).first).to_be_visible()


def tile(page, label):
    return page.locator(f".armorlab-tile:has(> :text-is('{label}')) > :first-child").first


def a_player_dresses_and_saves(page):
    browser.type_in(page, "Kit text", "quilt gambeson; mail byrnie; skill=30")
    expect(tile(page, "Armor value")).to_have_text("80")  # 15 + 65
    page.locator(".armorlab-chart path[aria-label*='left thighs']").first.click()
    page.locator("[data-pick='on:mail leggings']").click()
    expect(box(page, "Kit text")).to_have_value(ADA)
    box(page, "Name").fill("Ada")
    press(page, "Save kit")
    says(page, "Saved as Ada.")


def a_designer_changes_a_rule(page):
    press(page, "Rules")
    browser.choose(page, "Row", "mail byrnie")
    browser.choose(page, "Column", "Armor value")
    expect(box(page, "New value")).to_have_value("65")
    browser.type_in(page, "New value", "70")
    says(page, "from 65 to 70")


def a_game_master_records_a_battle(page):
    press(page, "Party")
    browser.type_in(page, "New party", "Thursday")
    says(page, "Nobody is in Thursday yet.")
    browser.type_in(page, "Add a member with this kit", "Bo")
    says(page, "Added Bo")
    press(page, "Dress in the wardrobe")
    says(page, "You are dressing Bo.")
    browser.type_in(page, "Kit text", "quilt gambeson; mail hauberk")
    expect(tile(page, "Armor value")).to_have_text("95")
    press(page, "Give the kit back")
    says(page, "Bo wears quilt gambeson; mail hauberk.")
    page.get_by_role("tab", name="Battle and repair").click()
    browser.type_in(page, "Hits taken", "24")
    press(page, "Record battle")
    says(page, "AV 95 to 93")
    with page.expect_download() as download:
        press(page, "Download")
    assert download.value.suggested_filename == "Thursday.csv"
    assert "Bo,quilt gambeson; mail hauberk" in download.value.path().read_text().replace('"', "")


def test_three_evenings_and_a_restart(chromium, tmp_path):
    with evening(chromium, tmp_path) as page:
        a_player_dresses_and_saves(page)
        a_designer_changes_a_rule(page)
        a_game_master_records_a_battle(page)
        press(page, "Compare")
        browser.choose(page, "Weapon", "long bow")
        expect(weapon(page)).to_have_value("long bow")
        press(page, "Convert")
        says(page, "Runners-up in AD&D")
        press(page, "Wear this")
        expect(box(page, "Kit text")).to_have_value("chain mail; bareheaded=yes")
    ours = al.campaign(tmp_path / "armorlab-notebooks")
    assert ours.kits()["Ada"].values["av"] == 15 + 70 + 40
    assert ours.parties("piecemeal")["Thursday"].name.tolist() == ["Bo"]

    with evening(chromium, tmp_path) as page:
        expect(box(page, "Kit text")).to_have_value("chain mail; bareheaded=yes")
        browser.choose(page, "Start from", "Ada (saved, Piecemeal)")
        expect(tile(page, "Armor value")).to_have_text("125")
        press(page, "Party")
        says(page, "Thursday.csv")
        press(page, "Undo")
        says(page, "Undone: Bo took 24 hits")
        press(page, "Compare")
        says(page, "Mean rounds to fall")
        expect(weapon(page)).to_have_value("long bow")
        press(page, "Shop")
        says(page, "Each dot is a kit")
        press(page, "Wear this")
        says(page, "You are wearing the kit from the shop.")
        press(page, "Undo")
        expect(box(page, "Kit text")).to_have_value(ADA)
