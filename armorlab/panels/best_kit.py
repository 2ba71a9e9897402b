"""The best kits within a purse, searched in the background so that the controls never wait."""

import math
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import ipywidgets as widgets
import pandas as pd

from armorlab.analysis.search import best_kits
from armorlab.charts import bodies, frontiers
from armorlab.core import kit_text, progress
from armorlab.core import query as queries
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, show
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls
from armorlab.panels.live import View
from armorlab.panels.panel import Panel, message
from armorlab.render import html

COVER = {
    "nothing in particular": "",
    "skull": "skull",
    "skull, neck, torso": "skull, neck, torso",
    "everything": "head torso arms legs",
}
_LABELS = {
    "price": "Purse ({})",
    "weight": "Most weight ({})",
    "bow_modifier": "Worst bow",
    "maneuver_untrained": "Worst maneuver",
}


def _slider(label: str, value: float, low: int, high: int) -> Any:
    """A slider with steps fine enough to hold its value, since the browser moves it to the nearest step."""
    whole = controls.slider(label, math.ceil(value), min(low, math.floor(value)), high)
    places = len(show(float(value)).partition(".")[2])
    if not places:
        return whole
    span = {"min": whole.min, "max": whole.max, "step": 10**-places, "readout_format": f".{places}f"}
    return widgets.FloatSlider(
        value,
        description=label,
        style={"description_width": whole.style.description_width},
        layout=whole.layout,
        **span,
    )


class Shop(Panel):
    """Limits on sliders, the frontier within them, and one chosen kit. `frontier` and `kit` give them as they stand."""

    def __init__(self, rules: Ruleset, limits: dict[str, Any]) -> None:
        super().__init__()
        self._rules, self._query = rules, queries.read(rules, **limits)
        self._given = limits
        self._worker, self._newer = ThreadPoolExecutor(1), threading.Event()
        self._job: Future[None] | None = None
        self._lock = threading.RLock()
        self._sliders = self._limit_sliders()
        for (name, _), slider in self._sliders.items():
            slider.tooltip = f"A limit on: {rules.system.stat(name).title}"
        self._cover = self._searching(controls.choice("Must cover", COVER))
        self._keep = self._searching(controls.text("Must wear", hint="Pieces, then Enter"))
        self._choice = controls.choice("Show kit", [], label_width=70)
        self._choice.observe(lambda change: self._choose(change["new"]), "value")
        self.controls["Show kit"] = self._choice
        self.live.on_msg(lambda _, content, __: self._choose(content["pick"]))
        self.frontier = pd.DataFrame()
        self._chosen = 0
        self._refusal, self._is_searching = "", False
        self._found(best_kits.frontier_of(self._asked()))
        self.start(controls.grid([*self._sliders.values(), self._cover, self._keep]), self._choice)

    def _limit_sliders(self) -> dict[tuple[str, str], Any]:
        """A slider for each limit that the system has. It takes over a limit of that kind that was given."""
        rules, made = self._rules, {}
        every = best_kits.frontier_of(queries.read(rules))
        for name in (name for name in _LABELS if name in rules.stat_names):
            stat = rules.system.stat(name)
            kind = "at most" if stat.better < 0 else "at least"
            if stat.better < 0:
                round_to = 10 if every[name].max() > 500 else 1
                low, high = 0, math.ceil(every[name].max() * 1.3 / round_to) * round_to
            else:
                table = next(t.name for t in rules.system.tables if name in (field.name for field in t.fields))
                low, high = int(rules.column(table, name).min()), int(rules.column(table, name).max())
            given = [x for x in self._query.limits if (x.stat, x.kind) == (name, kind)]
            self._query = self._query.without(*given)
            value = given[0].value if given else high if stat.better < 0 else low
            made[name, kind] = self._searching(_slider(_LABELS[name].format(stat.unit), value, low, high))
        return made

    def _searching(self, control: Any) -> Any:
        control.observe(lambda _: self._search(), "value")
        self.controls[control.description] = control
        return control

    def _asked(self) -> queries.Query:
        """The question that the panel was opened with, and whatever its controls add."""
        asked = dict(self._given)
        for name, more in (("keep", self._keep.value), ("cover", COVER[self._cover.value])):
            asked[name] = [more] if asked.get(name) is None else kit_text.lines([asked[name], more])
        sliding = (queries.Limit(*key, round(slider.value, DECIMALS)) for key, slider in self._sliders.items())
        return replace(queries.read(self._rules, **asked), limits=(*self._query.limits, *sliding))

    def _search(self) -> None:
        """Start a search, and stop any earlier one: only the newest may show its answer."""
        with self._lock:
            self._newer.set()
            self._newer = threading.Event()
            self._is_searching = True
            self.live.wait()
            self._job = self._worker.submit(self._work, self._newer)

    def _work(self, newer: threading.Event) -> None:
        progress.superseded.set(newer)
        try:
            progress.check()
            found = best_kits.frontier_of(self._asked())
            with self._lock:
                progress.check()
                self._found(found)
                self.refresh()
        except Exception as error:
            with self._lock:
                if not newer.is_set():
                    self._refuse(message(error))

    def _refuse(self, why: str) -> None:
        """Withdraw the last frontier, whose kits may break the limits as they now stand."""
        self._refusal, self.frontier, self._is_searching = why, self.frontier.iloc[:0], False
        with self.quietly():
            controls.offer(self._choice, [], None)
        self.live.refuse(why, stale=True)

    def settle(self) -> None:
        """Wait for the search that is under way, if any."""
        if self._job:
            self._job.result()

    def _found(self, found: pd.DataFrame) -> None:
        """Take a new frontier, and choose the cheapest kit of its best armor."""
        system, self.frontier = self._rules.system, found
        self._refusal, self._is_searching = "", False
        stats = [system.stat(name) for name in (system.headline, *self._query.costs)]
        self._chosen = int(found.index[found[system.headline] == found[system.headline].iloc[-1]][0])
        rows = zip(found["pieces"], *(found[stat.name].tolist() for stat in stats), strict=True)
        labels = [
            ", ".join(
                [f"{stats[0].label} {level}", *(f"{show(v)} {s.unit}" for s, v in zip(stats[1:], rest, strict=True))]
            )
            + f": {text}"
            for text, level, *rest in rows
        ]
        with self.quietly():
            controls.offer(self._choice, [(label, i) for i, label in enumerate(labels)][::-1], self._chosen)

    def _choose(self, row: int | None) -> None:
        with self._lock:
            if not self._handling and not self._is_searching and row is not None and row in self.frontier.index:
                with self.handling():
                    self._chosen = self._choice.value = row

    @property
    def kit(self) -> Kit:
        """The chosen kit."""
        if self._refusal:
            raise ArmorError(self._refusal)
        return self._rules.wear(str(self.frontier["pieces"].iloc[self._chosen]))

    def view(self) -> View:
        """The frontier beside the chosen kit's figure."""
        kit = self.kit
        plots = [
            frontiers.frontier(self.frontier, self._rules, self._chosen, 510),
            bodies.body(kit, "What does the ringed kit cover?"),
        ]
        cost = html.tiles([("To pay", self.frontier["cost"].iloc[self._chosen])], 17) if "cost" in self.frontier else ""
        hint = html.note(
            "Each dot is a kit that no other of its armor beats on both price and weight. Click one to see it."
        )
        return View([plots], html.stats(kit, size=17) + cost, f"<div>{html.text(str(kit))}</div>{hint}")


def best_kit(rules: Ruleset, **limits: Any) -> Shop:
    """What is the best armor within my purse, my back and my bow? Keywords are as for `al.frontier`."""
    return Shop(rules, limits)
