"""Every notebook, run in real JupyterLab and Chromium at 1280 px."""

import re
import time

import altair as alt
import pytest
import vl_convert

import armorlab as al
from armorlab.charts import outputs
from tests import browser
from tests.charts.test_charts import ARGUMENTS, KITS
from tests.cli.test_commands import NOTEBOOKS

CLIPPED = """() => [...document.querySelectorAll(
  '.armorlab-panel, .armorlab-panel .widget-label, .armorlab-panel button, .armorlab-chart, .jp-RenderedVegaCommon5'
)].filter(each => each.scrollWidth > each.clientWidth + 1).map(each => each.textContent.slice(0, 60))"""
DRAW_TWICE = """async ([kind, spec]) => {
  const { rendermime } = jupyterapp.shell.currentWidget.content;
  const [lab, ours] = [rendermime.createRenderer(kind), document.createElement("div")];
  document.body.append(lab.node, ours);
  const options = { renderer: "svg", actions: false };
  const metadata = { [kind]: { embed_options: options } };
  await lab.renderModel(rendermime.createModel({ data: { [kind]: structuredClone(spec) }, metadata, trusted: true }));
  await embedInOurVega(ours, spec, { ...options, mode: "vega" });
  return [lab.node, ours].map(node => (node.remove(), node.querySelector("svg.marks").outerHTML));
}"""
PICTURE = ".armorlab-chart"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def server(chromium, home):
    with browser.serve(home) as running:
        yield running


def slider(label, share=0.85):
    return lambda page, home: browser.slide(page, label, share)


def choice(label, entry):
    return lambda page, home: browser.choose(page, label, entry)


def battle(page, home):
    browser.type_in(page, "Hits taken", "240")
    page.get_by_role("button", name="Record battle").click()


def upload(page, home):
    (home / "mine.csv").write_text("Piece;AV\nMail Hauberk;20")
    browser.upload(page, home / "mine.csv")


MOVES = {
    "00": slider("Wear (AV lost)"),
    "01": slider("Wear (AV lost)"),
    "02": slider("Armor skill bonus"),
    "03": choice("Metal body", "ring vest"),
    "04": slider("Hits taken"),
    "05": slider("Dexterity", 0.97),
    "06": choice("Visor", "raised"),
    "07": slider("Level"),
    "08": slider("Natural armor"),
    "09": slider("Attack bonus"),
    "10": choice("Start from", "knight"),
    "11": slider("Purse (pence)"),
    "12": battle,
    "13": upload,
    "14": slider("OB", 0.9),
    "15": slider("Attack bonus"),
    "16": choice("Figure shows", "materials"),
    "17": slider("Attacker's OB"),
}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_control_changes_the_chart(chromium, server, home, name):
    with browser.notebook(chromium, server, name) as page:
        assert page.locator(".jp-RenderedText[data-mime-type$='stderr']").all_inner_texts() == []
        if name[:2] in MOVES:
            browser.frame(page)
            before = page.inner_html(PICTURE)
            with browser.answered(page):
                MOVES[name[:2]](page, home)
            page.wait_for_function("([at, old]) => document.querySelector(at).innerHTML !== old", arg=[PICTURE, before])
            assert page.locator(PICTURE).count() == page.locator(".armorlab-panel").count()
            assert page.locator(".armorlab-panel [role=alert]").all_inner_texts() == []
        else:
            assert "panels" not in page.inner_text(".jp-Notebook")
        for chart in page.locator(".jp-RenderedVegaCommon5").all():
            chart.locator("canvas, svg.marks").wait_for()
        assert (page.evaluate(CLIPPED), page.outside, page.errors) == ([], [], [])


def test_the_last_move_wins_and_a_dot_shows_its_kit(chromium, server):
    with browser.notebook(chromium, server, "11-best-kit.ipynb") as page:
        with browser.answered(page):
            page.get_by_label("Only wearable kits").uncheck()
        for label, share in [
            ("Worst bow", 0.02),
            ("Purse (pence)", 0.9),
            ("Worst bow", 0.5),
            ("Purse (pence)", 0.14),
        ]:
            browser.slide(page, label, share)
        purse = int(page.locator(".widget-slider:has-text('Purse') .widget-readout").inner_text())
        assert 280 <= purse < 358  # AT 13 is the best within it
        page.wait_for_selector("[data-frame]:not([data-frame=working]) .armorlab-below >> text=/^scale vest$/")
        with browser.answered(page):
            page.locator(f"{PICTURE} path[aria-label*='Price (pence): 120;'][aria-roledescription=circle]").click()
        assert "kurbul breastplate; kurbul backplate" in page.inner_text(".armorlab-below")


def test_the_figure_names_its_sides_and_its_layers(chromium, server):
    with browser.notebook(chromium, server, "03-wardrobe.ipynb") as page:
        with browser.answered(page):
            browser.type_in(page, "Kit text", "leather hauberk; mail hauberk; skill=5")
        page.locator(f"{PICTURE} path[aria-label*='front abdomen']").hover()
        assert "mail hauberk, leather hauberk" in page.inner_text("#vg-tooltip-element")
        assert {"front", "back"} <= set(page.locator(f"{PICTURE} text").all_text_contents())


def test_a_roster_downloads(chromium, server, home):
    with browser.notebook(chromium, server, "12-party.ipynb") as page:
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        assert download.value.suggested_filename == "party.csv"
        download.value.save_as(home / "down.csv")
    assert list(al.roster_kits(home / "down.csv", al.load("piecemeal"))) == ["Topo", "Rio", "Golfarb", "Hireling"]


def test_the_printed_export_command_works_in_the_terminal(chromium, server, home):
    folder = home / "armorlab-notebooks"
    typed = re.search(r"armorlab export [\w. -]+", (folder / "14-write-up.ipynb").read_text())[0]
    with browser.notebook(chromium, server, "14-write-up.ipynb", run=False) as page:
        for entry in ("File", "New", "Terminal"):
            page.locator(".lm-MenuBar-itemLabel, .lm-Menu-itemLabel").get_by_text(entry, exact=True).click()
        page.wait_for_function("jupyterapp.shell.currentWidget.content.session?.connectionStatus === 'connected'")
        page.locator(".xterm-screen").click()
        page.keyboard.type(f"{typed} > '{home}/saying' 2>&1; mv '{home}/saying' '{home}/said'\n")
        deadline = time.monotonic() + browser.PATIENCE / 1000
        while not (home / "said").exists() and time.monotonic() < deadline:
            page.wait_for_timeout(100)
        assert page.get_by_text("Jupyter news").count() == 0
    assert (home / "said").read_text() == "Wrote 14-write-up.html\nReaders can download 14-write-up.ipynb from it.\n"
    assert "Putting on mail" in (folder / "14-write-up.html").read_text()


def own_charts():
    """What a user may give to `al.charts.offline`."""
    base, floor = alt.Chart(al.odds(KITS, range(8))), alt.param(value=2, bind=alt.binding_range(min=0, max=7))
    return {
        "facet": base.mark_area().encode(x="bonus", y="hit").facet("kit"),
        "heat": base.mark_rect().encode(x="bonus:O", y="kit", color="hit"),
        "boxes": base.mark_boxplot().encode(x="hit", y="kit"),
        "pie": base.mark_arc().encode(theta="sum(hit)", color="kit"),
        "slider": base.mark_point()
        .encode(x="bonus", y="hit")
        .add_params(floor)
        .transform_filter(alt.datum.bonus > floor),
    }


def test_jupyterlabs_vega_draws_every_chart_as_our_newer_one_does(chromium, server):
    charts = {name: getattr(al.charts, name)(*ARGUMENTS[name]()) for name in al.charts.__all__}
    charts |= {name: al.charts.offline(chart) for name, chart in own_charts().items()}
    for rules in map(al.load, al.systems().index):
        charts[rules.name] = al.charts.body(next(reversed(rules.kits().values())))
    with browser.notebook(chromium, server, "00-start.ipynb", run=False) as page:
        page.add_script_tag(content=vl_convert.javascript_bundle("window.embedInOurVega = vegaEmbed"), type="module")
        page.wait_for_function("window.embedInOurVega !== undefined")
        for name, chart in charts.items():
            spec = chart._repr_mimebundle_()[0][outputs.VEGA]
            drawn = page.evaluate(DRAW_TWICE, [outputs.VEGA, spec])
            theirs, ours = (re.sub(r"(clip|gradient_)\d+", r"\1", svg).split("><") for svg in drawn)  # running numbers
            assert theirs == ours and any("role-mark" in part for part in ours), name
