"""From a control's event to the frame that shows its chart, timed inside the page, in real JupyterLab."""

import random
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import ipywidgets as widgets
import numpy as np
import vl_convert
from IPython.display import HTML, display

import armorlab as al
from armorlab.charts import outputs, plots
from armorlab.panels.desk_panel import desk_for
from armorlab.panels.protect import Protect
from tests import browser
from tests.benchmarks.measure import shown

ROOT = Path(__file__).parents[2]
MOVES, WARM_UP = 30, 3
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
    "Protect, in the app": ("protect(al.load('adnd'))", "Attack bonus"),
    "duel": ("duel()", "Attack bonus"),
    "duel, with a new drawing": ("duel()", "Weapon"),
    "converter": ("converter(al.load('adnd'))", "Start from"),
    "party": (f"party({P}, 'party.csv')", "Kit text"),
    "house_rules": (
        f"house_rules({P}.amend(pieces={{'mail hauberk': {{'av': 60, 'weight': 9, 'price': 9}}}}))",
        "Show in the chart",
    ),
    "house_rules, changing a rule of piecemeal": (f"house_rules({P})", "New value"),
    "house_rules, one random rule of piecemeal after another": ("wandering(SEED)", "New value"),
    "house_rules, changing a rule of adnd": ("house_rules(al.load('adnd'))", "New value"),
    "what_if": ("what_if(variations())", "Hits per wear"),
    "best_kit, with a new search": (f"best_kit({P})", "Must wear"),
    "best_kit, moving the purse": (f"best_kit({P})", "Purse (pence)"),
}
DRAWN = {"panel": "[data-frame]", "interact": ".jp-RenderedVegaCommon5 canvas", "label": ".floor"}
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

DRAG = """async (label) => {
  const box = [...document.querySelectorAll('.widget-label')].find(each => each.textContent === label).parentElement;
  const [handle, frames, start] = [box.querySelector('.noUi-handle'), new Set(), performance.now()];
  for (let key = 'ArrowRight'; performance.now() - start < 5000; await new Promise(requestAnimationFrame)) {
    key = { [handle.ariaValueMax]: 'ArrowLeft', [handle.ariaValueMin]: 'ArrowRight' }[handle.ariaValueNow] ?? key;
    handle.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }));
    frames.add(document.querySelector('[data-frame]').dataset.frame);
  }
  return 5 / frames.size;
}"""


def rebuilt(panel, label):
    """The peer: `interact` on the same control, drawing the same chart and words anew. It makes no picture."""
    views, control = [panel.view()], panel.controls[label]
    panel.live.show, panel.live.foreshow = views.append, lambda _: None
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


def protect(rules):
    """The app's page, on its own."""
    return Protect(desk_for("protect", rules)).begin()


def random_rules(seed):
    """A legal change of a whole number for each move, as its table, row, column and value. They add up."""
    rng, rules, found = random.Random(seed), al.load("piecemeal"), []
    tables = [table for table in rules.system.tables if rules.rows(table.name)]
    while len(found) < WARM_UP + MOVES:
        table = rng.choice(tables)
        key, column = rng.choice(list(rules.rows(table.name))), rng.choice(table.fields[1:]).name
        old = rules.rows(table.name)[key][column]
        if type(old) in (int, float):
            value = round(old) + rng.choice([-3, -2, -1, 1, 2, 3])
            with suppress(al.ArmorError):
                if not found or value != found[-1][-1]:  # the same text again would be no move
                    rules = rules.amend(**{table.name: {key: {column: value}}})
                    found.append((table.name, key, column, value))
    return found


def wandering(seed):
    """The Rules panel, which turns to the next of the `random_rules` once each is changed."""
    panel, cells = al.panels.house_rules(al.load("piecemeal")), iter(random_rules(seed))
    editors, keep = panel._editors, panel._editors._keep

    def turn():
        for label, value in zip(("Table", "Row", "Column"), next(cells, ()), strict=False):
            panel.controls[label].value = value
            editors.follow(panel.rules)

    with panel.quietly():
        turn()
    editors._keep = lambda rules, what: (keep(rules, what), turn())
    return panel


def variations():
    """Rows for the `what_if` panel."""

    def worn(rules):
        return rules.wear("mail hauberk; mail leggings").after_battle(60).stats()

    return al.what_if(al.load("piecemeal"), worn, {"constants.hits_per_wear": range(1, 41)})


def floor():
    slider, label = widgets.IntSlider(description="Move"), widgets.Label("0").add_class("floor")
    slider.observe(lambda change: setattr(label, "value", str(change["new"])), "value")
    return widgets.VBox([slider, label])


def opened(chromium, server, code, seed):
    """A notebook that runs some code, with a kernel and a campaign folder of its own."""
    setup = f"import sys; sys.path.append({str(ROOT)!r}); SEED = {seed}\n"
    setup += "import armorlab as al; from armorlab.panels import *; from tests import defined, generate\n"
    setup += "from tests.benchmarks.panels import floor, protect, rebuilt, variations, wandering\n"
    folder = Path(mkdtemp(dir=server["root_dir"]))
    shutil.copy(ROOT / "notebooks/party.csv", folder)
    browser.write_notebook(folder / "timed.ipynb", setup + code)
    return browser.notebook(chromium, server, f"{folder.name}/timed.ipynb", height=1200)


def moves(chromium, server, control, seed, **codes):
    """The median and 95th percentile for each kind of `DRAWN`. They move in turns, so all meet the same machine."""
    typed = map(str, range(40, 90)) if control == "New value" else al.load("piecemeal").positions
    texts = random.Random(seed).sample(list(typed), WARM_UP + MOVES)
    if "wandering" in codes.get("panel", ""):
        texts = [str(value) for *_, value in random_rules(seed)]
    with ExitStack() as stack:
        pages = {kind: stack.enter_context(opened(chromium, server, code, seed)) for kind, code in codes.items()}
        for kind, page in pages.items():
            page.wait_for_selector(DRAWN[kind])
        found = {kind: [] for kind in pages}
        for step in range(WARM_UP + MOVES):
            for kind, page in pages.items():
                page.wait_for_timeout(500 if control == "New value" else 100)  # a changed rule is still being saved
                found[kind].append(page.evaluate(MOVE, [control, step, texts, kind]))
    return [np.percentile(times[WARM_UP:], [50, 95]) for times in found.values()]


def dragged(chromium, seed, **server_keywords):
    """The mean time from one chart to the next while a slider keeps moving."""
    call, label = PANELS["Protect, in the app"]
    with (
        TemporaryDirectory() as home,
        browser.serve(home, **server_keywords) as server,
        opened(chromium, server, call, seed) as page,
    ):
        page.wait_for_selector(DRAWN["panel"])
        return shown(page.evaluate(DRAG, label))


def run(seed, words=("",)):
    yield "Panel", "Median", "95th percentile", "`interact`, median", "Times faster"
    with TemporaryDirectory() as home, browser.serve(home) as server, browser.chromium() as chromium:
        if any(word in "floor" for word in words):
            yield "A label alone (the floor)", *map(shown, *moves(chromium, server, "Move", seed, label="floor()"))
        if any(word in "drag" for word in words):
            yield "A step of a drag", dragged(chromium, seed)
            yield "The same, in plain `jupyter lab`", dragged(chromium, seed, command=browser.PLAIN_LAB)
        for name, (call, label) in PANELS.items():
            if any(word in name for word in words):
                peer = {} if name.startswith("best_kit") else {"interact": f"rebuilt({call}, {label!r})"}
                ours, *peers = moves(chromium, server, label, seed, panel=call, **peer)
                versus = [shown(peers[0][0]), f"{peers[0][0] / ours[0]:.1f}"] if peers else []
                yield name, *map(shown, ours), *versus


if __name__ == "__main__":  # python -m tests.benchmarks.panels duel party: only the rows with these words
    for row in run(random.randrange(10**6), sys.argv[1:] or [""]):
        print(" | ".join(row), flush=True)
