"""Take the manual's pictures by following its guides in real Chromium: `python -m tests.pictures [JOB ...]`.

Each job waits for the figures that its guide quotes, so it fails if the guide has gone out of date.
"""

import io
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect

from tests import browser
from tests.cli.test_evenings import box, press, says, tile
from tests.cli.test_export import opened
from tests.test_manual import blocks

DOCS = Path(__file__).parents[1] / "docs"
LOOKS = {"width": 1140, "height": 1800}
MARGIN = 8
MOST_BYTES = 100_000


def take(page, name, *parts):
    """Save the smallest rectangle that holds all the parts."""
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    page.wait_for_function("!document.querySelector('[data-frame=working]')?.checkVisibility()")
    page.wait_for_timeout(1000)
    boxes = [part.bounding_box() for part in parts]
    left, top = (max(min(each[edge] for each in boxes) - MARGIN, 0) for edge in "xy")
    right = max(each["x"] + each["width"] for each in boxes) + MARGIN
    bottom = max(each["y"] + each["height"] for each in boxes) + MARGIN
    shot = page.screenshot(clip={"x": left, "y": top, "width": right - left, "height": bottom - top})
    path = DOCS / f"{name}.png"
    Image.open(io.BytesIO(shot)).convert("RGB").quantize().save(path, optimize=True)
    assert path.stat().st_size < MOST_BYTES, name


def shown(page, selector):
    return page.locator(selector).filter(visible=True)


def words(page, text):
    return page.get_by_text(text).filter(visible=True).first


def plot(page, title):
    return shown(page, f".armorlab-chart svg:has-text('{title}')").first


def tab(page, name):
    return page.get_by_role("tab", name=name)


def click_on(page, place):
    shown(page, f".armorlab-chart path[aria-label*='{place}']").first.click()


def set_slider(page, label, value):
    number = shown(page, f'.widget-slider:has(label:text-is("{label}")) .widget-readout')
    number.fill(str(value))
    number.press("Enter")


def reads(page, figures):
    for label, value in figures.items():
        expect(tile(page, label)).to_have_text(value)


def armory(chromium, home):
    with browser.serve_app(home) as server, browser.app(chromium, server, **LOOKS) as page:
        browser.type_in(page, "Kit text", "quilt gambeson; leather shoes; kurbul greaves; mail byrnie; plate half helm")
        reads(page, {"Armor value": "98"})
        box(page, "Name").fill("Archer")
        press(page, "Save kit")
        says(page, "Saved as Archer.")
        click_on(page, "left forearms")
        says(page, "in place of mail byrnie")
        take(page, "armory", shown(page, ".armorlab-armory > :first-child"), plot(page, "What is covered?"))


def players(chromium, home):
    with browser.serve_app(home) as server, browser.app(chromium, server, **LOOKS) as page:
        browser.choose(page, "Start from", "nothing")
        reads(page, {"Armor type": "1"})
        click_on(page, "thorax")
        page.locator("[data-pick='on:quilt gambeson']").click()
        reads(page, {"Armor value": "15"})
        click_on(page, "left feet")
        page.locator("[data-pick='on:leather shoes']").click()
        reads(page, {"Armor value": "16"})
        set_slider(page, "Quickness bonus", 10)
        set_slider(page, "Armor skill bonus", 30)
        reads(page, {"Armor type": "5", "Defensive bonus": "10"})
        tiles = shown(page, ".armorlab-tile")
        take(page, "guides/dress", *tiles.all(), plot(page, "What is covered?"))

        press(page, "Protect")
        says(page, "Not worth wearing.")
        reads(page, {"Critical, this kit": "81%", "Critical, no armor": "66%"})
        take(
            page, "guides/protect", words(page, "Not worth wearing."), *tiles.all(), plot(page, "Chance of a critical")
        )

        press(page, "Shop")
        says(page, "Each dot is a kit")
        page.get_by_label("I own the current kit").check()
        says(page, "To pay")
        set_slider(page, "Purse (pence)", 600)
        set_slider(page, "Worst bow", 0)
        reads(page, {"To pay": "575", "Armor type": "17", "Critical, this kit": "56%", "Hits, this kit": "8.0"})
        take(page, "guides/shop", shown(page, ".widget-slider").first, *tiles.all())
        press(page, "Wear this")
        says(page, "You are wearing the kit from the shop.")
        box(page, "Name").fill("Ada")
        press(page, "Save kit")
        says(page, "Saved as Ada.")

        press(page, "Dress")
        tab(page, "Loot").click()
        browser.type_in(page, "Would it help?", "plate backplate; plate greaves")
        says(page, "All together")
        take(page, "guides/loot", tab(page, "Head"), shown(page, "table:has-text('All together')"))
        press(page, "Put on all together")
        reads(page, {"Armor type": "18", "Critical, this kit": "51%", "Maneuver modifier": "-60"})
        press(page, "Save kit")
        says(page, "Saved as Ada.")
    assert "plate greaves" in (home / "armorlab-notebooks/kits/piecemeal.csv").read_text()


def game_masters(chromium, home):
    roster, misspelt = home / "thursday.csv", home / "misspelt.csv"
    roster.write_text(blocks("game-masters.md", "text")[0])
    misspelt.write_text(roster.read_text().replace("scale vest", "scale vets"))
    with browser.serve_app(home) as server, browser.app(chromium, server, **LOOKS) as page:
        press(page, "Party")
        browser.type_in(page, "New party", "Thursday")
        says(page, "Nobody is in Thursday yet.")
        browser.upload(page, misspelt)
        expect(shown(page, "tr:has-text('Osric')")).to_contain_text("Did you mean 'scale vest'")
        browser.upload(page, roster)
        says(page, "Uploaded thursday.csv.")
        table = shown(page, "table:has-text('Next danger')")
        take(page, "guides/party", table, shown(page, ".armorlab-copy").last)

        tab(page, "Battle and repair").click()
        for who, hits in (("Brand", 34), ("Osric", 52)):
            browser.choose(page, "Who", who)
            says(page, f"{who} wears")
            browser.type_in(page, "Hits taken", str(hits))
            press(page, "Record battle")
            says(page, f"{who} took {hits} hits")
        expect(table).to_contain_text("Lose 3 AV: destroyed")
        take(page, "guides/battle", words(page, "Who"), table)
        browser.type_in(page, "AV restored", "4")
        press(page, "Repair in part")
        says(page, "Osric had 4 AV restored to the whole kit, and 1 is lost for good.")

        press(page, "Rules")
        browser.choose(page, "Row", "scale vest")
        expect(box(page, "New value")).to_have_value("65")
        browser.type_in(page, "New value", "55")
        says(page, "from 65 to 55")
        says(page, "Armor type 13 to 6")
        take(page, "guides/rules", tab(page, "Change a value"), plot(page, "Which kits change"))
        press(page, "Undo")
        says(page, "Undone")

        press(page, "Party")
        tab(page, "Cards and conversions").click()
        with page.expect_download() as download:
            press(page, "Cards to print")
        download.value.save_as(cards := home / download.value.suggested_filename)
    assert "lost=1" in (home / "armorlab-notebooks/parties/piecemeal/Thursday.csv").read_text()
    printed = browser.new_page(chromium, **LOOKS)
    printed.goto(cards.as_uri())
    take(printed, "guides/cards", *printed.locator("body > div > div").all()[:2])


def designers(chromium, home):
    folder = home / "armorlab-notebooks"
    with browser.serve(home) as server:
        (heading,), code = blocks("designers.md", "markdown"), blocks("designers.md", "python")
        browser.write_notebook(folder / "shields.ipynb", f"md:{heading}", *code)
        with browser.notebook(chromium, server, "shields.ipynb", height=4000) as page:
            reads(page, {"Soak": "7"})
            says(page, "86.4%")
            cells = page.locator(".jp-CodeCell")
            take(page, "guides/what-if", *cells.nth(1).locator(".jp-InputArea-editor, .jp-OutputArea-output").all())
            take(page, "guides/guesswork", cells.nth(2).locator(".jp-OutputArea-output :is(img, svg, canvas)").first)
            browser.slide(page, "Shield: armor class", 0.5)
            says(page, "93.2%")
    command = shlex.split(blocks("designers.md", "sh")[0])
    subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True)
    page = opened(chromium, folder / "shields.html", width=900, height=1800)
    page.get_by_label("Shield: armor class", exact=True).press("ArrowRight")
    says(page, "93.2%")
    take(page, "guides/published", page.locator("h1"), page.locator(".panel").first)
    page.get_by_label("Suit", exact=True).select_option(label="heavy hide")
    reads(page, {"Soak": "5"})
    assert (page.outside, page.errors) == ([], [])


JOBS = {job.__name__: job for job in (armory, players, game_masters, designers)}

if __name__ == "__main__":
    with browser.chromium() as chromium:
        for name in sys.argv[1:] or JOBS:
            with TemporaryDirectory() as home:
                JOBS[name](chromium, Path(home))
