"""Panels fit their own width and follow the theme, in real JupyterLab."""

from pathlib import Path

import altair as alt
import pytest

import armorlab as al
from armorlab.charts import outputs
from tests import browser

PANELS = [
    "wardrobe(rules)",
    "wardrobe(al.load('adnd'))",
    "wardrobe(al.load('zones'))",
    "best_kit(rules)",
    "converter(al.load('adnd'))",
    "party(rules, 'party.csv')",
    "duel()",
    "wear(rules)",
    "penalties(rules)",
    "house_rules(rules.amend(pieces={'mail hauberk': {'av': 20}}))",
]
FAULTS = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const width = (each) => each.getBoundingClientRect().width;
  const cut = (each) => each.scrollWidth > each.clientWidth + 1 || each.scrollHeight > each.clientHeight + 2;
  const faults = {
    overflows: all(".armorlab-panel").filter((each) => each.scrollWidth > each.clientWidth + 1),
    cut: all(".armorlab-panel :is(button, .widget-label, .lm-TabBar-tabLabel)").filter(cut),
    short: all(".armorlab-panel .noUi-base").filter((each) => width(each) < 120),
    shrunk: all(".armorlab-plot svg").filter((each) => width(each) < each.getAttribute("width") - 1),
    small: all(".armorlab-stretches").filter((each) => width(each.querySelector("svg")) < width(each) - 40),
  };
  return Object.entries(faults).flatMap(([fault, found]) => found.map((e) => `${fault}: ${e.textContent.slice(-60)}`));
}"""
INKS = """(selector) => [...document.querySelectorAll(`${selector} :is(.role-title, .role-axis, .role-legend) text`)]
  .map((each) => getComputedStyle(each).fill.match(/\\d+/g).slice(0, 3).map(Number))"""


@pytest.fixture(scope="module")
def page(chromium, tmp_path_factory):
    home = tmp_path_factory.mktemp("look")
    with browser.serve(home) as server:
        folder = Path(server["root_dir"])
        (folder / "party.csv").write_text("name,pieces\nAethelflaed of the Western Marches,mail hauberk\n")
        start = "import armorlab as al; rules = al.load('piecemeal'); al.charts.av_to_at(rules)"
        browser.write_notebook(folder / "look.ipynb", start, *(f"al.panels.{call}" for call in PANELS))
        with browser.notebook(chromium, server, "look.ipynb", height=12_000) as opened:
            opened.wait_for_function("n => document.querySelectorAll('[data-frame]').length === n", arg=len(PANELS))
            yield opened


@pytest.mark.parametrize("width", [358, 540, 736, 1100])  # 358 is a 390 px phone, less the page's margins
def test_panels_fit_their_own_width_in_a_wide_window(page, width):
    page.set_viewport_size({"width": 1700, "height": 12_000})
    page.locator(".armorlab-panel").evaluate_all("(all, px) => all.forEach(e => e.style.width = px)", f"{width}px")
    for _ in range(50):  # plots draw again one by one
        page.wait_for_timeout(200)
        if not (faults := page.evaluate(FAULTS)):
            break
    assert (faults, page.errors) == ([], [])
    assert page.locator(".armorlab-plot svg").count() > len(PANELS)


def test_no_panel_is_clipped_to_the_shape_of_another(page):
    ids = page.locator(".armorlab-plot clipPath").evaluate_all("all => all.map(each => each.id)")
    assert len(set(ids)) == len(ids) > 1


@pytest.mark.parametrize("chart", [".armorlab-chart", ".jp-RenderedVegaCommon5"])
def test_a_charts_text_follows_the_theme_with_no_new_run(page, chart):
    for theme, is_light in (("Dark", False), ("Light", True)):
        browser.command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
        page.wait_for_selector(f"body[data-jp-theme-light={str(is_light).lower()}]", state="attached")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        inks = page.evaluate(INKS, chart)
        assert inks and all(max(ink) < 90 if is_light else min(ink) > 180 for ink in inks)
        grounds = page.locator(f"{chart} svg").evaluate_all("all => all.map(e => getComputedStyle(e).backgroundColor)")
        assert set(grounds) == {"rgba(0, 0, 0, 0)"}


def test_a_chart_with_a_background_of_its_own_keeps_its_dark_text():
    chart = alt.Chart(alt.InlineData([{"x": 1}]), title="Mine", background="ivory").mark_point().encode(x="x:Q")
    vega = al.charts.offline(chart)._repr_mimebundle_()[0][outputs.VEGA]
    assert vega["background"] == "ivory" and "currentColor" not in str(vega)
