"""Exported pages, in Chromium with no network."""

import io
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest
from playwright.sync_api import expect

import armorlab as al
from armorlab import cli
from tests import browser
from tests.cli.test_commands import CHART, NAME, ROOT

OWN_CHART = """import altair as alt
least = alt.param(value=0, bind=alt.binding_range(min=0, max=4, step=1, name="Least"))
line = alt.Chart(al.odds(kit, range(5))).mark_line(point=True).encode(x='bonus', y='hit')
line.transform_filter(alt.datum.bonus >= least).add_params(least)"""
OWN_WIDGETS = """import ipywidgets as w
@w.interact(bonus=(0, 10), foe=["orc", "troll"])
def _(bonus=3, foe="troll"):
    print(f"<i>{foe} rolls {bonus * 7}")
    display(al.charts.body(kit))
display(w.Tab([w.HTML("<b>inner</b>"), al.panels.wardrobe(kit)], titles=["One", "Two"]), w.Password("swordfish"))"""
LIVE = """ours = al.load("rules/house.xlsx")
mine = ours.wear("quilt gambeson; mail byrnie; mail leggings")
al.panels.penalties(mine).keep_live({"Wear (AV lost)": range(0, 41, 5), "quickness bonus": [0, 10, 20]})"""
FILES = """len(al.read_roster("party.csv", kit.rules))
al.write_table(al.odds(kit), "made.csv")
open("made.csv").read()[:3]"""
TEXT = """md:# Mail & <em>the</em> bow
A cap is $5 and a **good** helm $20. ![far](http://127.0.0.1:9/a.png)
See [the next](next.ipynb), [the app](armorlab-app#%), [below](#the-end), [our rules](rules/house.xlsx),
<a href="../up.ipynb">raw</a> and [the web](https://example.org/)."""


def export(path, *flags):
    assert cli.main(["export", str(path), *map(str, flags)]) == 0
    return path.with_suffix(".html")


def opened(chromium, path, **looks):
    page = browser.new_page(chromium, **looks)
    page.asked = []
    page.on("requestfinished", lambda request: request.url.startswith("http") and page.asked.append(request.url))
    page.goto(path.as_uri())
    page.wait_for_function("!document.querySelector('.still, [data-screens] > div:last-child:not([data-frame])')")
    return page


def downloaded(page, name):
    with page.expect_download() as download:
        page.locator("footer").get_by_role("link", name=name).click()
    return Path(download.value.path()).read_bytes()


def tile(panel, label):
    return panel.locator(f".armorlab-tile:has(> :text-is('{label}')) > :first-child")


@pytest.fixture(scope="module")
def note(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    (folder / "rules").mkdir()
    al.load("piecemeal").amend(pieces={"mail byrnie": {"av": 72}}).save(folder / "rules/house.xlsx")
    book = openpyxl.load_workbook(folder / "rules/house.xlsx")
    book.create_sheet("plot")["A1"] = "the duke did it"
    book.save(folder / "rules/house.xlsx")
    al.load("adnd").save(folder / "unused.xlsx")
    (folder / "party.csv").write_text("name,pieces\nSecret Sam,chain mail\n")
    cells = [TEXT, CHART, OWN_CHART, OWN_WIDGETS, LIVE, FILES, "kit.rules.amend(scale_move=6)", "md:## The end"]
    path = browser.write_notebook(folder / "note.ipynb", *cells)
    notebook = nbformat.read(path, 4)
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="Secret Sam, from an earlier run")]
    nbformat.write(notebook, path)
    export(path, "--hide-code")
    return path


@pytest.fixture(scope="module")
def page(chromium, note):
    page = opened(chromium, note.with_suffix(".html"))
    yield page
    assert (page.outside, page.errors, page.asked) == ([], [], [])


def test_the_page_has_its_heading_for_a_title_and_no_dead_link(page):
    assert page.title() == "Mail & the bow"
    links = {each.inner_text(): each.get_attribute("href")[:20] for each in page.locator("main a").all()}
    assert links == {"below": "#The-end", "our rules": "data:application/oct", "the web": "https://example.org/"}
    text = page.inner_text("body")
    for words in ("A cap is $5 and a good helm $20.", "See the next, the app", al.load("adnd", scale_move=6).digest):
        assert words in text
    assert f"armorlab {al.__version__}" in text and "damage_stopped" not in text


def test_charts_keep_their_tooltips_and_their_own_controls(page):
    page.locator(".chart svg .mark-rect path").first.hover()
    assert NAME in page.locator("#vg-tooltip-element").inner_text()
    dots = page.locator(".chart").nth(1).locator(".mark-symbol path")
    expect(dots).to_have_count(5)
    page.locator(".vega-bind input").fill("3")
    expect(dots).to_have_count(2)


def test_a_users_own_widgets_show_what_they_showed(page):
    text = page.inner_text("main")
    for words in ("bonus 3", "foe troll", "<i>troll rolls 21", "One", "inner", "Armor class"):
        assert words in text
    assert not re.search(r"Output\(|interactive\(|Tab\(|swordfish", text) and page.locator(".chart").count() == 3


def test_each_position_of_the_sliders_gives_the_numbers_that_python_gives(page, note):
    kit = al.load(note.parent / "rules/house.xlsx").wear("quilt gambeson; mail byrnie; mail leggings")
    panel = page.locator(".panel").last
    expect(tile(panel, "Armor type")).to_have_text("14")  # 15 + 72 + 40 reaches 115
    for i, wear in enumerate(range(0, 41, 5)):
        for j, quickness in enumerate([0, 10, 20]):
            panel.get_by_label("Wear (AV lost)", exact=True).fill(str(i))
            panel.get_by_label("Quickness bonus", exact=True).fill(str(j))
            expect(panel).to_contain_text(f"Wear (AV lost): {wear}")
            expect(panel).to_contain_text(f"Quickness bonus: {quickness}")
            stats = kit.stats(wear=wear, quickness_bonus=quickness)
            shown = [tile(panel, name).inner_text() for name in ("Armor type", "Maneuver modifier", "Defensive bonus")]
            assert list(map(float, shown)) == stats[["armor_type", "maneuver", "db"]].tolist()
    assert stats.armor_type == 13
    panel.get_by_label("Wear (AV lost)", exact=True).press("Home")
    expect(tile(panel, "Armor type")).to_have_text("14")


def test_the_page_carries_the_notebook_and_its_rules_and_nothing_private(page, note, tmp_path):
    assert page.locator("footer a").all_inner_texts() == ["note.ipynb", "rules/house.xlsx"]
    assert "files that its author has not included" in page.inner_text("footer")
    source = downloaded(page, "note.ipynb").decode()
    assert [c.source for c in nbformat.reads(source, 4).cells] == [c.source for c in nbformat.read(note, 4).cells]
    (tmp_path / "house.xlsx").write_bytes(workbook := downloaded(page, "house.xlsx"))
    assert al.load(tmp_path / "house.xlsx") == al.load(note.parent / "rules/house.xlsx")
    assert "plot" not in openpyxl.load_workbook(io.BytesIO(workbook)).sheetnames
    assert "Secret Sam" not in source + page.content() and str(note.parent) not in page.content()


def test_other_files_go_in_when_asked_for_and_two_exports_are_alike(chromium, tmp_path, capsys):
    al.load("adnd", scale_move=6).save(tmp_path / "house.xlsx")
    (tmp_path / "party.csv").write_text("name,pieces\nAda,chain mail\n")
    cells = CHART, "al.read_roster('party.csv', al.load('house.xlsx'))", "al.panels.wardrobe(kit).keep_live('Suit')"
    path = browser.write_notebook(tmp_path / "note.ipynb", *cells)
    export(path)
    assert "though the notebook reads it. To publish it too, add --attach party.csv" in capsys.readouterr().out
    first = export(path, "--attach", "party.csv").read_bytes()
    assert export(path, "--attach", tmp_path / "party.csv").read_bytes() == first and b"damage_stopped" in first
    page = opened(chromium, path.with_suffix(".html"))
    assert downloaded(page, "party.csv") == (tmp_path / "party.csv").read_bytes()
    (tmp_path / "theirs.xlsx").write_bytes(downloaded(page, "house.xlsx"))
    assert al.load(tmp_path / "theirs.xlsx") == al.load(tmp_path / "house.xlsx")
    assert page.title() == "note" and "not included" not in page.inner_text("footer")
    assert cli.main(["export", str(path), "--attach", "absent.csv"]) == 1


def test_a_workbook_is_published_without_the_authors_columns_notes_or_comments(chromium, tmp_path):
    al.load("piecemeal").amend(pieces={"mail byrnie": {"av": 72}}).save(tmp_path / "whole.xlsx")
    whole, few = openpyxl.load_workbook(tmp_path / "whole.xlsx"), openpyxl.Workbook()
    few.active.title = "Pieces"
    few.active.append(["secret title"])
    few.active.append(["Item", "Armor value", "Material", "Coverage", "Aside"])
    few.active.append(["mail byrnie", 61, "mail", "chest", "secret aside"])
    for name, book, sheet, top in (("whole", whole, whole["pieces"], 1), ("few", few, few.active, 2)):
        column = sheet.max_column + 1
        sheet.cell(top, column, "GM notes")
        sheet.cell(top + 1, column, "secret curse")
        sheet.cell(top + 1, 1).comment = openpyxl.comments.Comment("secret comment", "secret author")
        book.properties.creator = "secret author"
        book.save(tmp_path / f"{name}.xlsx")
    columns = {"Item": "piece", "Aside": None}
    cell = f"import armorlab as al\nal.load('whole.xlsx').amend('few.xlsx', columns={columns});"
    page = opened(chromium, export(browser.write_notebook(tmp_path / "note.ipynb", cell)))
    (tmp_path / "reader").mkdir()
    for name in ("whole.xlsx", "few.xlsx"):
        (tmp_path / "reader" / name).write_bytes(downloaded(page, name))
        with zipfile.ZipFile(tmp_path / "reader" / name) as parts:
            assert not [part for part in parts.namelist() if re.search(b"secret|GM notes", parts.read(part))]
    authors, readers = (
        al.load(folder / "whole.xlsx").amend(folder / "few.xlsx", columns=columns)
        for folder in (tmp_path, tmp_path / "reader")
    )
    assert readers == authors and readers.wear("mail byrnie").stats().av == 61
    assert al.load(tmp_path / "reader/whole.xlsx").wear("mail byrnie").stats().av == 72


def test_a_reader_of_a_campaigns_write_up_gets_its_rules_and_not_the_book(chromium, tmp_path):
    ours = al.campaign(tmp_path)
    changes = {"adnd": {"scale_move": 6}, "dicerank": {"method": "coverage"}, "piecemeal": {"label": "unused"}}
    for system, change in changes.items():
        al.load(system).amend(**change).save(tmp_path / f"our {system}.xlsx")
        ours.use(system, f"our {system}.xlsx")
    cell = "import armorlab as al\n[al.campaign().rules(name).digest for name in ('adnd', 'dicerank')]"
    page = opened(chromium, export(browser.write_notebook(tmp_path / "note.ipynb", cell)))
    names = page.locator("footer a").all_inner_texts()
    assert sorted(names) == ["campaign.csv", "note.ipynb", "our adnd.xlsx", "our dicerank.xlsx"]
    assert "not included" not in page.inner_text("footer")
    (tmp_path / "reader").mkdir()
    for name in names:
        (tmp_path / "reader" / name).write_bytes(downloaded(page, name))
    theirs = al.campaign(tmp_path / "reader")
    assert theirs.rules("adnd").settings["scale_move"] == 6
    assert theirs.rules("dicerank").settings["method"] == "coverage"
    assert theirs.rules("piecemeal") == al.load("piecemeal")


def test_tables_and_joined_charts_can_be_read_on_a_phone(chromium, tmp_path):
    long = "quilt gambeson; mail hauberk; mail mantle; mail leggings; leather calf boots"
    cells = [
        f"import altair as alt, armorlab as al\nrules = al.load('piecemeal')\nkit = rules.wear({long!r})",
        "rules.amend(pieces={'quilt gambeson': {'price': 1485, 'coverage': 'chest, abdomen, back'}})",
        "import pandas as pd\npd.DataFrame({'pieces': [str(kit)] * 2, 'av': [1, 2]})",
        "pd.DataFrame({'av': [1, 2]}, index=[14, 15])",
        "own = alt.Chart(pd.DataFrame({'x': [1, 2]})).mark_point().encode(x='x').properties(width=500)",
        "al.charts.wear(kit) | own",
        "own & (own | own)",
        "(own | own).properties(title='Both')",
    ]
    page = opened(
        chromium,
        export(browser.write_notebook(tmp_path / "note.ipynb", *cells), "--hide-code"),
        width=390,
        scheme="dark",
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    inks = page.locator(".chart svg text").evaluate_all("all => all.map(text => getComputedStyle(text).fill)")
    assert set(inks) == {"rgb(232, 232, 232)"}
    expect(page.locator(".armorlab-stacked")).to_have_count(1)
    numbered, labelled = page.locator(".dataframe").all()
    assert numbered.locator("tbody tr").first.locator("*").all_inner_texts() == [
        str(al.load("piecemeal").wear(long)),
        "1",
    ]
    assert labelled.locator("tbody th").all_inner_texts() == ["14", "15"]
    scales = page.locator(".chart svg.marks").evaluate_all(
        "all => all.map(s => s.clientWidth / s.getAttribute('width'))"
    )
    assert len(scales) == 7 and min(scales[:-1]) > 0.99 and scales[-1] > 0.65
    assert page.errors == []


def test_an_attack_table_is_not_published_unasked(tmp_path, capsys):
    shutil.copy(ROOT / "tests/stored/2/piecemeal.xlsx", tmp_path / "our weapons.xlsx")
    assert al.load(tmp_path / "our weapons.xlsx").rows("attack_tables")
    odd = "print('bell\\a, null\\0 and \\x1b[31mred')"
    path = browser.write_notebook(tmp_path / "note.ipynb", "import armorlab as al\nal.load('our weapons.xlsx');", odd)
    written = export(path).read_text()
    assert 'download="our weapons.xlsx"' not in written and "bell, null and red" in written
    assert 'a publisher\'s. To publish it too, add --attach "our weapons.xlsx"' in capsys.readouterr().out
    assert 'download="our weapons.xlsx"' in export(path, "--attach", "our weapons.xlsx").read_text()


@pytest.mark.parametrize("name", ["01-av-to-at", "02-penalty-bands", "04-wear-and-repair", "14-write-up"])
def test_a_bundled_notebook_exports_with_live_sliders_for_a_phone(chromium, tmp_path, name):
    path = export(Path(shutil.copy(ROOT / f"notebooks/{name}.ipynb", tmp_path)))
    assert path.stat().st_size < 5_000_000
    page = opened(chromium, path, width=390)
    assert page.evaluate("document.documentElement.scrollWidth") == 390 and page.locator("main a").count() == 0
    for svg in page.locator(".armorlab-stretches svg").all():
        assert float(svg.get_attribute("width")) <= 390  # so its text is not shrunk
    panel = page.locator(".panel").first
    before = panel.locator("svg").first.inner_html()
    with browser.answered(page):
        panel.locator("input[type=range]").first.press("End")
    page.wait_for_function(
        "([svg, old]) => svg.querySelector('svg').innerHTML !== old", arg=[panel.element_handle(), before]
    )
    assert (page.outside, page.errors, page.asked) == ([], [], [])


def test_with_no_scripts_a_reader_still_sees_pictures_and_numbers(chromium, note):
    page = chromium.new_context(java_script_enabled=False).new_page()
    page.goto(note.with_suffix(".html").as_uri())
    assert page.locator(".still > img").count() == 5 and tile(page, "Armor type").inner_text() == "14"


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("al.load('zones').wear('plat')", r"Cell 2 of note.ipynb failed.*Did you mean 'plate'"),
        ("al.panels.wear(al.load('piecemeal')).keep_live('Hits taken', 'Start from')", r"a page holds 2,000"),
        ("al.charts.body(al.load('adnd').wear()).encode(opacity='nope')", r"ValueError.*nope"),
        ("import altair\naltair.Chart('rows.csv').mark_bar().encode(x='a:Q')", r"read them into a DataFrame"),
    ],
)
def test_a_failure_leaves_the_earlier_export(tmp_path, capsys, code, said):
    (tmp_path / "note.html").write_text("earlier")
    path = browser.write_notebook(tmp_path / "note.ipynb", "md:Hello", f"import armorlab as al\n{code}")
    assert cli.main(["export", str(path)]) == 1
    assert re.search(said, capsys.readouterr().err, re.DOTALL)
    assert (tmp_path / "note.html").read_text() == "earlier"
    for words in (["absent.ipynb"], [str(tmp_path / "note.html")], [str(path), "-o", str(path)]):
        assert cli.main(["export", *words]) == 1
