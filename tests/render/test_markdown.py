"""Markdown, read back by mistune; and the buttons that copy it, in Chromium."""

import random

import lxml.html
import mistune
import nbformat
import pandas as pd
import pytest

import armorlab as al
from armorlab.cli.export.page import page as exported
from armorlab.render import html
from tests import browser, defined
from tests.cli.test_export import export, opened

READ = mistune.create_markdown(escape=False, plugins=["table", "strikethrough", "superscript", "math", "footnotes"])
PLAIN = {"div", "p", "strong", "table", "thead", "tbody", "tr", "th", "td"}
SIGNS = [*"|*_`<>[]()\\#-+=~^$!&.:1 a\n\u00e9", "<b>", "&amp;", "**", "1. ", "\\|", "\r\n", "---", "](x)"]
_random = random.Random(15)
TEXTS = ["a|b", "*x*", "<i>y</i>", "two\nlines", "# h", "1. one", "2)", "- x", "end\\", "$5 or $6", "&lt;", "[a](b)"]
TEXTS += ["".join(_random.choices(SIGNS, k=_random.randint(1, 8))) for _ in range(300)]
TEXTS = [text for text in dict.fromkeys(TEXTS) if text.strip()]
FRAME = pd.DataFrame({"a|*b*": TEXTS, "n": range(len(TEXTS))})
BUTTON = "button[aria-label='Copy as Markdown']"


def read(markdown):
    """The paragraphs and the tables that a reader would see."""
    tree = lxml.html.fragment_fromstring(READ(markdown), create_parent="div")
    assert {each.tag for each in tree.iter()} <= PLAIN
    tables = [[[cell.text_content() for cell in row] for row in table.iter("tr")] for table in tree.iter("table")]
    return [each.text_content() for each in tree.iter("p")], tables


def spaced(text):
    return " ".join(text.split())


def test_a_table_keeps_every_cell_as_text():
    rows = [[spaced(text), str(i)] for i, text in enumerate(TEXTS)]
    assert read(al.show(FRAME).to_markdown()) == ([], [[["A|*b*", "N"], *rows]])


def test_a_table_is_whole_and_pandas_can_write_one_too():
    frame = pd.DataFrame({"n": range(700)})
    assert read(al.show(frame).to_markdown())[1][0][-1] == read(frame.to_markdown(index=False))[1][0][-1] == ["699"]
    assert read(al.show(frame[:0]).to_markdown())[1] == [[["N"]]]


def test_cards_keep_names_and_notes_as_text(adnd):
    said, _ = read(al.cards(dict.fromkeys(TEXTS, adnd.wear("leather"))).to_markdown())
    assert [said[i - 1] for i, line in enumerate(said) if line == "leather"] == list(map(spaced, TEXTS))
    roster = pd.DataFrame({"name": ["Rio"], "pieces": "chain mail", "# 1. note": "owes *5* | <b>\n- gold"})
    assert "# 1. note: owes *5* | <b> - gold" in read(al.cards(roster, adnd).to_markdown())[0]


def test_a_card_gives_its_pieces_and_numbers(adnd):
    said, (numbers,) = read(adnd.wear("chain mail +1", dexterity=16).to_markdown())
    assert said[:2] == [adnd.system.title, "chain mail +1"] and "Dexterity: 16" in said
    assert numbers[:2] == [["Stat", "Value"], ["Armor class", "2"]]


def test_a_card_gives_protection_by_location_as_a_table():
    _, (_, places) = read(defined.harn().wear("cloth cap").to_markdown())
    assert places[0] == ["Place", "Blunt", "Edge", "Point", "Fire"]
    assert [row for row in places[1:] if row[1:] != ["0"] * 4] == [["skull", "1", "1", "1", "1"]]
    assert [row[0] for row in places if "hands" in row[0]] == ["hands"]


def test_rules_give_every_change_and_a_conversion_both_kits(piecemeal, adnd):
    dear = piecemeal.amend(pieces={name: {"price": 7777} for name in piecemeal["pieces"].index}, label="*ours* | v2")
    said, (changes,) = read(dear.to_markdown())
    assert "*ours* | v2" in said[0] and f"Digest: {dear.digest}" in said
    assert [row[-1] for row in changes[1:]].count("7777") == len(piecemeal["pieces"]) > html.MOST_ROWS
    done = al.convert(dear.wear("mail hauberk"), adnd)
    said, tables = read(done.to_markdown())
    assert "mail hauberk" in said and any(line.startswith("chain mail") for line in said)
    assert [len(table) - 1 for table in tables[-2:]] == [len(done.summary), len(done.runners_up)]


def pasted(page, button):
    """Press a button from the keyboard, and paste."""
    button = button.element_handle()
    button.focus()
    page.keyboard.press("Enter")
    page.wait_for_function("button => button.ariaLabel === 'Copied' && document.activeElement === button", arg=button)
    box = page.evaluate_handle("document.body.appendChild(document.createElement('textarea'))")
    box.focus()
    page.keyboard.press("ControlOrMeta+v")
    return box.evaluate("box => (box.remove(), box.value)")


@pytest.mark.parametrize("over_http", [False, True])
def test_a_page_with_no_chart_copies_what_python_writes(chromium, tmp_path, adnd, over_http):
    kit = defined.harn().wear("cloth cap")
    ours = [al.show(FRAME), kit, al.convert(adnd.wear("sergeant"), al.load("zones"))]
    spanned = pd.DataFrame([[1, 2], [3, 4]], [["a", "a"], ["x", "y"]], [["hit", "hit"], ["low", "high"]])
    shown = [each._repr_html_() for each in (*ours, spanned)] + [html.table(["N"], [[i] for i in range(62)])]
    cell = nbformat.v4.new_code_cell(outputs=[nbformat.v4.new_output("display_data", {"text/html": h}) for h in shown])
    notebook = nbformat.v4.new_notebook(cells=[cell, nbformat.v4.new_markdown_cell("| a |\n|---|\n| *b* |")])
    path, page = tmp_path / "page.html", browser.new_page(chromium)
    path.write_text(exported(notebook, path, True, {}, []), encoding="utf-8")
    assert "armorlabEmbed" not in path.read_text(encoding="utf-8")
    page.route("http://forum.test/", lambda route: route.fulfill(path=path))  # answered here; nothing is sent
    page.goto("http://forum.test/" if over_http else path.as_uri())
    assert page.evaluate("navigator.clipboard === undefined") == over_http
    copies = [pasted(page, button) for button in page.locator("button.armorlab-copy").all()]
    assert copies[:3] == [each.to_markdown() for each in ours]
    assert read(copies[3])[1] == [[["", "", "hit low", "hit high"], ["a", "x", "1", "2"], ["a", "y", "3", "4"]]]
    assert read(copies[4])[0] == ["and 2 more"] and read(copies[5])[1] == [[["a"], ["b"]]]
    assert (len(copies), page.outside, page.errors) == (6, [], [])
    page.context.close()


def test_an_exported_panel_has_one_button_for_its_tiles_and_one_for_its_table(chromium, tmp_path):
    cell = "import armorlab as al\nal.panels.av_to_at(al.load('piecemeal').wear('mail hauberk'))"
    page = opened(chromium, export(browser.write_notebook(tmp_path / "note.ipynb", cell)))
    tiles, working = (read(pasted(page, button)) for button in page.locator("button.armorlab-copy").all())
    assert tiles[0] == ["mail hauberk"] and ["Armor type", "13"] in tiles[1][0]
    assert working[1][0][0] == ["Step", "Value", "Why", "Origin"] and page.errors == []
    page.context.close()


def test_a_panel_copies_what_it_shows_now(chromium, tmp_path):
    cell = "import armorlab as al\nal.panels.wardrobe(al.load('adnd').wear('leather'))"
    with browser.serve(tmp_path) as server:
        browser.write_notebook(tmp_path / "armorlab-notebooks/one.ipynb", cell)
        with browser.notebook(chromium, server, "one.ipynb") as page:
            count = browser.frame(page) and page.locator(BUTTON).count()
            with browser.answered(page):
                browser.type_in(page, "Kit text", "chain mail; dexterity=16")
            assert page.locator(BUTTON).count() == count >= 2
            said, (numbers,) = read(pasted(page, page.locator(BUTTON).first))
            assert said[0] == "chain mail; Dexterity 16" and ["Armor class", "3"] in numbers
            assert (page.outside, page.errors) == ([], [])
        with browser.app(chromium, server) as page:
            page.get_by_text("Compare", exact=True).click()
            table = page.locator(".armorlab-table:visible", has_text="Mean rounds").first
            table.wait_for()
            shown = [row.locator("th, td").all_text_contents() for row in table.locator("tr").all()]
            assert read(pasted(page, table.locator("+ button")))[1] == [shown]
