"""Our charts inside Altair's own combinations."""

import base64
import gzip
import json
import subprocess
import sys

import altair as alt
import pytest

import armorlab as al
from armorlab.charts import outputs
from armorlab.cli.export import screens
from tests import browser
from tests.charts.test_charts import ARGUMENTS

SETUP = """import altair as alt, armorlab as al
kits = [al.load("adnd").wear(name) for name in ("leather", "chain mail")]
ours, figure = al.charts.chance_to_hit(kits[0], 200), al.charts.body(kits[1])
own = alt.Chart(al.odds(kits, range(5))).mark_point().encode(x="bonus", y="hit", color="kit")"""
COMBINED = [
    "alt.hconcat(ours, figure)",
    "alt.vconcat(own, ours)",
    "alt.concat(own, figure, ours, columns=2)",
    "alt.layer(own, ours)",
    "ours.repeat(['a', 'b'])",
    "ours.interactive()",
    "own | ours",
    "own & (own | own + ours)",
    "alt.hconcat(own, al.charts.chance_to_hit(kits)).interactive().properties(title='Mine').configure_view(fill=None)",
]


@pytest.fixture(scope="module")
def made():
    names = {}
    exec(SETUP, names)
    return names


def test_combined_charts_draw_in_jupyterlab_with_no_network(chromium, tmp_path):
    with browser.serve(tmp_path) as server:
        browser.write_notebook(tmp_path / "armorlab-notebooks/both.ipynb", SETUP, *COMBINED)
        with browser.notebook(chromium, server, "both.ipynb", height=5000) as page:
            for i in range(len(COMBINED)):
                chart = page.locator(".jp-Cell").nth(i + 1).locator("svg.marks")
                assert "How often is the wearer hit?" in chart.text_content() or i == 3
                assert chart.locator(".mark-line path").count() >= 2
            assert (page.outside, page.errors) == ([], [])


@pytest.mark.parametrize("name", al.charts.__all__)
def test_every_chart_can_be_made_interactive_beside_another(name, made):
    chart = alt.hconcat(made["own"], getattr(al.charts, name)(*ARGUMENTS[name]()).interactive())
    assert "image/png" in chart._repr_mimebundle_()[0]


def test_a_chart_that_holds_none_of_ours_shows_as_it_would_without_armorlab():
    code = """import altair as alt, re
own = alt.Chart(alt.InlineData([{"x": 1}])).mark_point().encode(x="x:Q")
def state():
    shown = [chart._repr_mimebundle_() for chart in (own, own | own, own.repeat(["x"]))]
    return re.sub(r"altair-viz-\\w+", "", str(shown)), alt.renderers.active, alt.theme.active
before = state()
import armorlab as al
(own | al.charts.body(al.load("adnd").wear()))._repr_mimebundle_()
print(state() == before, "text/html" in before[0])"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "True True\n"


def test_a_chosen_renderer_is_used_except_in_an_export(made, monkeypatch):
    for chart in (made["ours"], made["own"] | made["ours"]):
        with alt.renderers.enable("svg"):
            assert "How often" in chart._repr_mimebundle_()["image/svg+xml"]
        with alt.renderers.set_embed_options(actions=True):
            assert chart._repr_mimebundle_()[1][outputs.VEGA]["embed_options"]["actions"] is True
    monkeypatch.setenv(outputs.EXPORT, "somewhere")
    with alt.renderers.enable("html"):
        assert outputs.VEGA_LITE in chart._repr_mimebundle_()[0]


def test_neighbours_keep_their_own_colours_unless_told_to_share(made):
    def colour_scales(chart):
        return sum("color" in scale["name"] for scale in chart._repr_mimebundle_()[0][outputs.VEGA]["scales"])

    own, ours = made["own"], made["ours"]
    assert colour_scales(own | ours) == colour_scales((own | own) & ours) == 2
    assert colour_scales((own | ours).resolve_scale(color="shared")) == 1
    assert colour_scales(al.charts.offline(own) | own) == 1


def test_an_exported_page_stretches_a_plot_but_not_a_figure(made):
    for name, stretches in [("ours", True), ("figure", False)]:
        packed = screens.of_chart(outputs.styled(made[name])).packed
        spec = next(
            each for each in json.loads(gzip.decompress(base64.b64decode(packed)))["texts"] if "usermeta" in each
        )
        assert json.loads(spec)["usermeta"]["plots"][0][0]["stretches"] is stretches


def test_rows_in_a_file_are_left_for_the_browser_to_read(made):
    own = alt.Chart("mine.csv").mark_point().encode(x="x:Q")
    assert "mine.csv" in str((own | made["ours"])._repr_mimebundle_()[0][outputs.VEGA])


def test_a_chart_with_a_background_of_its_own_keeps_it_and_its_ink(made):
    spec = outputs.themed(outputs.styled(made["own"].configure(background="ivory")))
    assert (spec["background"], spec["config"]["axis"]["labelColor"]) == ("ivory", outputs.INK)
