"""Real keys and real uploads on every kind of control, in a JupyterLab that armorlab did not start."""

import hashlib
import random

import pytest

from armorlab.files import disk
from tests import browser

PANEL = """import hashlib, ipywidgets, armorlab as al
from armorlab.render import html
from armorlab.panels import controls
from armorlab.panels.live import View
from armorlab.panels.panel import Panel

class Every(Panel):
    plots, got = al.panels.penalties(al.load("piecemeal")).view().plots, ""

    def view(self):
        return View(self.plots, self.got, html.folded("Working", "Words") + html.download("a.csv", b"a"))

    def read(self, path):
        self.got = f"{path.name} {hashlib.sha256(path.read_bytes()).hexdigest()}"

panel, upload = Every(), controls.uploader("Upload")
made = panel.watch([
    controls.choice("Choice", ["-", "mail", "ring", "scale"]),
    controls.slider("Slider", 5, 0, 10),
    controls.steps("Steps", [1, 2, 4], 2),
    ipywidgets.Checkbox(description="Flag"),
    controls.button("Button"),
    controls.text("Text"),
    ipywidgets.IntText(description="Number"),
])
panel.on(upload, lambda _: controls.with_upload(upload, panel.read))
tabs = ipywidgets.Tab([controls.gap(), controls.gap()], titles=["One", "Two"])
panel.children = [controls.grid([*made, upload]), tabs, panel.live]
panel.refresh()"""
CONTROLS = {
    "drop-down": "select",
    "slider": ".noUi-handle",
    "readout": ".widget-readout",
    "checkbox": "input[type=checkbox]",
    "button": "button:text('Button')",
    "tab": ".lm-TabBar-tab",
    "text": "input[type=text]",
    "number": "input[type=number]",
    "upload": ".widget-upload",
    "summary": "summary",
    "link": "a[download]",
}
KEYS = "m r y d d x v a b z j k Shift+M Control+Backspace Control+Shift+ArrowUp ArrowUp ArrowDown ArrowLeft ArrowRight"
CELLS = "jupyterapp.shell.currentWidget.model.sharedModel.cells.map(cell => [cell.cell_type, cell.source])"
# Shortcuts are noted and not run, so that one notebook serves every test whatever gets through.
NOTE_SHORTCUTS = """() => {
  const execute = jupyterapp.commands.execute.bind(jupyterapp.commands);
  window.shortcuts = [];
  jupyterapp.commands.execute = async (name, args) =>
    args?._luminoEvent && !window.obey ? shortcuts.push(name) : execute(name, args);
}"""


@pytest.fixture(scope="module")
def page(chromium, tmp_path_factory):
    home = tmp_path_factory.mktemp("plain")
    (home / "every.py").write_text(PANEL)
    browser.write_notebook(home / "every.ipynb", "1", "from every import panel\npanel", "2")
    with browser.serve(home, browser.PLAIN_LAB) as server, browser.notebook(chromium, server, "every.ipynb") as page:
        browser.frame(page)
        page.evaluate(NOTE_SHORTCUTS)
        yield page


def control(page, kind):
    return page.locator(".armorlab-panel").locator(CONTROLS[kind]).first


def shortcuts(page):
    """The commands that keys have called for since the last look. JupyterLab holds each back for a moment."""
    return page.evaluate("() => new Promise(done => setTimeout(() => done(shortcuts.splice(0)), 100))")


@pytest.mark.parametrize("kind", CONTROLS)
def test_only_run_and_save_get_past_a_control(page, kind):
    for key in KEYS.split():
        control(page, kind).press(key)
    assert shortcuts(page) == []
    for key, command in {"Control+s": "docmanager:save", "Shift+Enter": "runmenu:run"}.items():
        control(page, kind).press(key)
        assert shortcuts(page) == [command]


@pytest.mark.parametrize("place", [".noUi-base", ".noUi-handle", ".lm-TabBar-tab", ".widget-label", ".armorlab-chart"])
def test_keys_after_a_click_in_a_panel_stay_there(page, place):
    page.locator(".jp-InputPrompt").nth(1).click()
    page.locator(f".armorlab-panel {place}").first.click()
    page.keyboard.type("mrx")
    assert shortcuts(page) == []


def test_keys_work_the_controls(page):
    browser.choose(page, "Choice", "-")
    for key, entry in {"m": "mail", "ArrowDown": "ring"}.items():
        control(page, "drop-down").press(key)
        assert control(page, "drop-down").input_value() == entry
    control(page, "slider").press("Home")
    control(page, "slider").press("ArrowRight")
    assert control(page, "slider").get_attribute("aria-valuenow") == "1.0"
    control(page, "text").clear()
    control(page, "text").press_sequentially("mail dd")
    assert control(page, "text").input_value() == "mail dd"
    control(page, "summary").press("Enter")
    assert page.get_by_text("Words").is_visible()


def test_the_figure_beside_a_slider_over_a_list_is_always_its_value(page):
    readout = page.locator(".armorlab-steps .widget-readout")
    was = readout.inner_text()
    readout.click()
    page.keyboard.type("37")
    assert readout.inner_text() == was


def test_the_notebook_keeps_its_shortcuts_outside_a_panel(page):
    page.locator(".jp-InputPrompt").nth(1).click()
    page.keyboard.press("m")
    assert shortcuts(page) == ["notebook:change-cell-to-markdown"]


@pytest.mark.parametrize("size", [5 * disk.MOST_BYTES, disk.MOST_BYTES + 1, disk.MOST_BYTES, 11_000_001, 0, 9, 9])
def test_an_upload_arrives_whole_or_is_refused_in_words(page, tmp_path, size):
    data = random.Random(size).randbytes(size)
    (tmp_path / "mine.csv").write_bytes(data)
    with browser.answered(page):
        browser.upload(page, tmp_path / "mine.csv")
    (tmp_path / "mine.csv").unlink()
    expected = "is past the limit of 20 MB" if size > disk.MOST_BYTES else hashlib.sha256(data).hexdigest()
    assert f"mine.csv {expected}" in page.inner_text(".armorlab-above")


def test_with_shortcuts_obeyed_the_cells_stay_and_shift_enter_runs_the_panels_cell(page):
    page.evaluate("window.obey = true")
    before = page.evaluate(CELLS)
    for key in KEYS.split():
        control(page, "drop-down").press(key)
    control(page, "text").press("Shift+Enter")
    page.locator(".jp-InputPrompt").nth(1).get_by_text("[4]").wait_for()
    browser.frame(page)
    page.evaluate("window.obey = false")
    assert (page.evaluate(CELLS), page.errors) == (before, [])
