"""From a control's event to the frame that shows its chart, timed inside the page, in real JupyterLab."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import ipywidgets as widgets
import numpy as np
import vl_convert
from IPython.display import HTML, display

import armorlab as al
from armorlab.charts import outputs, plots
from tests import browser
from tests.benchmarks.measure import shown

MOVES = 40
P = "al.load('piecemeal')"
PANELS = {
    "wardrobe, piecemeal": (f"wardrobe({P})", "Wear (AV lost)"),
    "wardrobe, piecemeal, changing a piece": (f"wardrobe({P})", "Metal body"),
    "wardrobe, 750 pieces": (f"wardrobe(generate.bigger({P}, 750, SEED))", "Wear (AV lost)"),
    "wardrobe, adnd": ("wardrobe(al.load('adnd'))", "Suit"),
    "wardrobe, dicerank": ("wardrobe(al.load('dicerank').wear('reduced plate'))", "Chest"),
    "wardrobe, zones": ("wardrobe(al.load('zones').wear('hide'))", "Suit"),
    "wardrobe, impact": ("wardrobe(al.load('impact'))", "Natural armor"),
    "wardrobe, fifth edition (defined)": ("wardrobe(defined.fifth())", "Dexterity"),
    "wardrobe, HârnMaster (defined)": ("wardrobe(defined.harn())", "Metal body"),
    "av_to_at": (f"av_to_at({P})", "Wear (AV lost)"),
    "penalties": (f"penalties({P})", "Armor skill bonus"),
    "wear": (f"wear({P})", "Hits taken"),
    "worth_wearing": (f"worth_wearing({P})", "Attacker's OB"),
    "worth_wearing, changing the wearer": (f"worth_wearing({P})", "Quickness bonus"),
    "duel": ("duel()", "Attack bonus"),
    "converter": ("converter(al.load('adnd'))", "Start from"),
    "party": (f"party({P}, 'party.csv')", "Kit text"),
    "house_rules": (
        f"house_rules({P}.amend(pieces={{'mail hauberk': {{'av': 60, 'weight': 9, 'price': 9}}}}))",
        "Show",
    ),
    "best_kit, with a new search": (f"best_kit({P})", "Must wear"),
    "best_kit, moving the purse": (f"best_kit({P})", "Purse (pence)"),
}
MOVE = """async ([label, step, texts, kind]) => {
  const box = [...document.querySelectorAll('.widget-label')].find(each => each.textContent === label).parentElement;
  const state = {
    panel: () => document.querySelector('[data-frame]:not([data-frame=working])')?.dataset.frame,
    interact: () => document.querySelector('.jp-RenderedVegaCommon5 canvas'),
    label: () => document.querySelector('.floor').textContent,
  }[kind];
  const [select, input, handle] = ['select', 'input', '.noUi-handle'].map(each => box.querySelector(each));
  const before = state(), start = performance.now();
  if (handle) {
    handle.dataset.down ??= Number(handle.ariaValueNow === handle.ariaValueMax);
    const up = Math.floor(step / 10) % 2 === Number(handle.dataset.down);
    handle.dispatchEvent(new KeyboardEvent('keydown', { key: up ? 'ArrowRight' : 'ArrowLeft', bubbles: true }));
  } else {
    if (select) select.selectedIndex = select.selectedIndex % (select.length - 1) + 1; else input.value = texts[step];
    (select ?? input).dispatchEvent(new Event('change', { bubbles: true }));
  }
  while (!state() || state() === before) await new Promise(requestAnimationFrame);
  await new Promise(done => setTimeout(done));  // after that frame is painted
  return (performance.now() - start) / 1000;
}"""


def rebuilt(panel, label):
    """The peer: `interact` on the same control, drawing the same chart and words anew. It makes no picture."""
    views, control = [panel.view()], panel.controls[label]
    panel.live.show = views.append
    names = {"value", "description", "options", "min", "max", "step", "continuous_update"}
    twin = type(control)(**{name: getattr(control, name) for name in names if hasattr(control, name)})

    def draw(value):
        control.value = value
        view = views[-1]
        vega = vl_convert.vegalite_to_vega(
            outputs.styled(plots.arrange([[p.chart() for p in row] for row in view.plots]))
        )
        display(HTML(view.above))
        display({outputs.VEGA: vega | {"$schema": "https://vega.github.io/schema/vega/v5.json"}}, raw=True)
        display(HTML(view.below))

    widgets.interact(draw, value=twin)


def floor():
    slider, label = widgets.IntSlider(description="Move"), widgets.Label("0").add_class("floor")
    slider.observe(lambda change: setattr(label, "value", str(change["new"])), "value")
    return widgets.VBox([slider, label])


def moves(chromium, server, code, label, kind, seed):
    setup = f"import sys; sys.path.append({str(Path(__file__).parents[2])!r}); SEED = {seed}\n"
    setup += "import armorlab as al; from tests import defined, generate\n"
    setup += "from tests.benchmarks.panels import floor, rebuilt\n"
    name = f"timed-{random.randrange(10**9)}.ipynb"
    browser.write_notebook(Path(server["root_dir"], name), setup + code)
    texts = random.Random(seed).sample(list(al.load("piecemeal").positions), MOVES + 3)
    with browser.notebook(chromium, server, name, height=1200) as page:
        page.wait_for_selector(
            {"panel": "[data-frame]", "interact": ".jp-RenderedVegaCommon5 canvas", "label": ".floor"}[kind]
        )
        found = []
        for step in range(MOVES + 3):
            page.wait_for_timeout(100)
            found.append(page.evaluate(MOVE, [label, step, texts, kind]))
    return np.percentile(found[3:], [50, 95])


def run(seed):
    yield "Panel", "Median", "95th percentile", "`interact`, median", "Times faster"
    with TemporaryDirectory() as home, browser.serve(home) as server, browser.chromium() as chromium:
        yield "A label alone (the floor)", *map(shown, moves(chromium, server, "floor()", "Move", "label", seed))
        for name, (call, label) in PANELS.items():
            ours = moves(chromium, server, f"al.panels.{call}", label, "panel", seed)
            if name.startswith("best_kit"):
                yield name, *map(shown, ours)
                continue
            theirs = moves(chromium, server, f"rebuilt(al.panels.{call}, {label!r})", label, "interact", seed)
            yield name, *map(shown, ours), shown(theirs[0]), f"{theirs[0] / ours[0]:.1f}"
