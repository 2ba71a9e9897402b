"""A move alters what is on show in place. The result must be what a new drawing would be."""

import json
import random

import ipywidgets as widgets
import pytest

import armorlab as al
from armorlab.charts import duels, marks, outputs
from armorlab.charts.plots import Plot, arrange
from armorlab.panels import live
from tests import browser, defined

RULES = al.load("piecemeal")
PANELS = {
    **{name: lambda name=name: al.panels.wardrobe(al.load(name)) for name in ("adnd", "dicerank", "zones", "impact")},
    **{name: lambda name=name: getattr(al.panels, name)(RULES) for name in ("wardrobe", "penalties", "worth_wearing")},
    **{name: lambda name=name: getattr(al.panels, name)(RULES) for name in ("av_to_at", "wear", "best_kit")},
    "harn": lambda: al.panels.wardrobe(defined.harn()),
    "duel": al.panels.duel,
    "converter": lambda: al.panels.converter(al.load("adnd")),
    "party": lambda: al.panels.party(RULES, "ours.csv", RULES.kits()),
    "house_rules": lambda: al.panels.house_rules(RULES.amend(pieces={"mail hauberk": {"av": 60, "weight": 9}})),
}
DIFFERENCES = """
window.differences = async (screens) => {
  // The order of an axis's ticks in the page does not show, nor do the names of clips, nor an empty group.
  const said = (el) => [el.textContent, ...[...el.attributes].map((a) => `${a.name}=${a.value}`).sort()];
  const place = (el) => ["e", "f"].map((axis) => el.getCTM()[axis].toFixed(1));
  const marks = (el) => [...el.querySelectorAll("path, line, text")]
    .map((each) => [said(each), place(each)].join().replace(/(clip|gradient_?)\\d+/g, ""));
  const lacking = (some, others) => some.filter((each) => !others.includes(each)).slice(0, 2);
  const box = () => Object.assign(document.body.appendChild(document.createElement("div")), {
    className: "armorlab-chart",
  });
  const plotsOf = (spec) => {
    const { vconcat, usermeta, config, datasets } = JSON.parse(spec);
    const plots = vconcat.flatMap((row, i) => row.hconcat.map((own, j) =>
      new LivePlot({ config, datasets, ...own }, { rows: usermeta.plots[i][j].rows })));
    for (const plot of plots) box().append(plot.box);
    return plots;
  };
  const [found, words, newWords] = [[], box(), box()];
  let drawn, plots;
  for (const [move, [spec, frame]] of screens.entries()) {
    if (spec !== drawn) [drawn, plots] = [spec, plotsOf(spec)];
    const fresh = plotsOf(spec);
    for (const plot of [...plots, ...fresh]) await plot.show(frame.rows);
    patch(words, (newWords.innerHTML = frame.above + frame.beside + frame.below));
    if (!words.isEqualNode(newWords)) found.push([move, "words"]);
    for (const [i, plot] of plots.entries()) {
      const [ours, theirs] = [plot, fresh[i]].map(({ box }) => marks(box));
      if (ours.sort().join() !== theirs.sort().join()) found.push([move, lacking(ours, theirs), lacking(theirs, ours)]);
    }
    for (const plot of fresh) plot.box.remove();
  }
  return found;
};
window.patch = patch;
window.panel = () => {
  let state, changed;
  const el = document.body.appendChild(document.createElement("div"));
  const model = { get: (name) => state[name], on: (_, update) => (changed = update) };
  return async (next) => {
    state = next;
    changed ? changed() : render({ model, el });
    while (el.dataset.frame !== String(state.frame.count)) await new Promise(requestAnimationFrame);
    return [...el.querySelectorAll(".armorlab-chart svg")];
  };
};
"""


@pytest.fixture
def page(chromium):
    page = browser.new_page(chromium)
    page.add_script_tag(content=live.script() + DIFFERENCES, type="module")
    page.wait_for_function("!!window.differences")
    yield page
    page.context.close()


def screens(panel, seed, moves=7):
    chance = random.Random(seed)
    for _ in range(moves):
        panel.settle()
        yield panel.live.spec, panel.live.frame
        usual = [each for label, each in panel.controls.items() if label not in ("System", "Rules", "Party")]
        control = chance.choice([each for each in usual if isinstance(each, widgets.IntSlider | widgets.Dropdown)])
        if isinstance(control, widgets.IntSlider):
            control.value = chance.randint(control.min, control.max)
        elif control.options:
            control.index = chance.randrange(len(control.options))


@pytest.mark.parametrize("name", PANELS)
def test_moves_leave_what_a_new_drawing_would_show(page, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shown = json.dumps(list(screens(PANELS[name](), name)))
    found = page.evaluate("text => differences(JSON.parse(text))", shown)
    assert not found + page.errors, str(found)


def test_kits_that_are_renamed_or_change_places_leave_what_a_new_drawing_would_show(page):
    chance, shown, screens = random.Random(3), live.Live(), []
    names = ["Al", "Brenna (current)", "no armor or shield", "Osric", "a knight in the king's own plate"]
    examples = list(RULES.kits().values())
    for _ in range(12):
        kits = {name: chance.choice(examples) for name in chance.sample(names, chance.choice([3, 5, 5]))}
        odds, standing = (rows.assign(label=rows.kit) for rows in (al.odds(kits), al.survival(kits, rounds=5)))
        chances = {name: column.to_numpy() for name, column in al.damage_odds(kits).items()}
        plots = duels.stopped_in_one_unit(odds, 200), duels.standing_in_one_unit(standing, 600)
        shown.show(live.View([[*plots, duels.or_more(chances, (300, 150))]]))
        screens.append((shown.spec, shown.frame))
    found = page.evaluate("text => differences(JSON.parse(text))", json.dumps(screens))
    assert not found + page.errors, str(found)


def test_a_new_drawing_of_one_plot_leaves_the_others_standing(page):
    shown = live.Live()
    states = []
    for title, length in (("First", 3), ("Second", 7), ("First", 5)):
        plots = [
            Plot(
                marks.bars, {"rows": [{"label": "a", "x": length}]}, {"title": each, "x": marks.Axis("x"), "width": 200}
            )
            for each in ("Steady", title)
        ]
        shown.show(live.View([plots]))
        states.append({"spec": shown.spec, "frame": shown.frame})
    watch = """async (states) => {
      const [show, seen] = [panel(), []];
      for (const state of states) {
        const svgs = await show(state);
        const read = (svg, part) => svg.querySelector(`${part} text`).textContent;
        seen.push(svgs.map((svg) => [read(svg, ".role-title"), read(svg, ".mark-text.role-mark"), !!svg.isOld]));
        for (const svg of svgs) svg.isOld = true;
      }
      return seen;
    }"""
    assert page.evaluate(watch, states) == [
        [["Steady", "3", False], ["First", "3", False]],
        [["Steady", "7", True], ["Second", "7", False]],
        [["Steady", "5", True], ["First", "5", False]],
    ]


@pytest.mark.parametrize("name", PANELS)
def test_a_panels_picture_is_what_altair_makes_of_its_plots(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    panel = PANELS[name]()
    list(screens(panel, name, moves=3))
    panel.settle()
    panel.live.show(view := panel.view())
    by_altair = outputs.styled(arrange([[plot.chart() for plot in row] for row in view.plots]))
    assert panel.live.still("")[0]["image/png"] == outputs.picture(by_altair)[0]


def test_what_is_unfolded_stays_so(page):
    show = "n => patch(document.body, `<details><summary>Working</summary>Step ${n}</details>`)"
    page.evaluate(show, 1)
    page.get_by_text("Working").click()
    page.evaluate(show, 2)
    assert page.locator("body").inner_text().split() == ["Working", "Step", "2"]
