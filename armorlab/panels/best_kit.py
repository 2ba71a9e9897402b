"""The best kits within a purse, searched in the background so that the controls never wait."""

import math
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import ipywidgets as widgets
import pandas as pd

from armorlab.analysis.search import answers, arguments, best_kits
from armorlab.analysis.search.arguments import Amounts, Exact, Gear, Places
from armorlab.charts import bodies, frontiers
from armorlab.core import kit_text, progress
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, show
from armorlab.core.kit import Kit
from armorlab.core.query import Goal, Limit, Query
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
MOST_PENALTIES = 3


def _slider_labels(query: Query, by: str | None) -> dict[str, str]:
    """The stats that get a slider: the costs, and then those that the system offers or else its drawbacks."""
    system, bare = query.rules.system, query.rules.wear().values
    labels = {}
    for name in query.costs:
        words, unit = "Purse" if name == "price" else "Most weight", system.stat(name).unit
        labels[name] = f"{words} ({unit})" if unit else words
    if system.search_sliders:
        return labels | dict(system.search_sliders)
    drawbacks = [stat for stat in system.stats if stat.penalty]
    drawbacks = drawbacks or [stat for stat in system.stats if stat.better < 0 and not stat.family]
    usable = [
        stat
        for stat in drawbacks
        if stat.name not in (by, *labels)
        and type(bare[stat.name]) in (int, float)
        and answers.can_search(query, stat.name)
    ]
    return labels | {stat.name: stat.label for stat in usable[:MOST_PENALTIES]}


def _extreme(query: Query, stat: str, sign: int) -> float:
    """The least (`sign` 1) or greatest (-1) value that any kit has."""
    value = float(answers.best(query, Goal(stat, sign))[stat].iloc[0])
    return value if math.isfinite(value) else 0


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

    def __init__(self, rules: Ruleset, by: str | None, options: dict[str, Any], limits: dict[str, Any]) -> None:
        super().__init__()
        self._rules, self._query = rules, arguments.read(rules, options, **limits)
        self._options, self._given = options, limits
        self._by = answers.ladder_stat(self._query) if by is None else arguments.ranking(self._query, by)
        self._worker, self._newer = ThreadPoolExecutor(1), threading.Event()
        self._job: Future[None] | None = None
        self._lock = threading.RLock()
        self._sliders = self._limit_sliders()
        self._cover = self._searching(controls.choice("Must cover", COVER))
        self._keep = self._searching(controls.text("Must wear", hint="Pieces, then Enter"))
        self._choice = controls.choice("Show kit", [], label_width=70)
        self._choice.observe(lambda change: self._choose(change["new"]), "value")
        self.controls["Show kit"] = self._choice
        self.live.on_msg(lambda _, content, __: self._choose(content["pick"]))
        self.frontier = pd.DataFrame()
        self._chosen = 0
        self._refusal, self._is_searching = "", False
        self._found(self._kits(self._asked()))
        self.start(controls.grid([*self._sliders.values(), self._cover, self._keep]), self._choice)

    def _kits(self, query: Query) -> pd.DataFrame:
        """The frontier or, if no stat that ranks armor can be searched, the one cheapest kit."""
        found = answers.levels(query, self._by, whole=True) if self._by else answers.best(query, None)
        return best_kits.or_refuse(query, found)

    def _limit_sliders(self) -> dict[tuple[str, str], Any]:
        """A slider for each limit that the system has. It takes over a limit of that kind that was given."""
        made, unlimited = {}, replace(self._query, limits=())
        every = self._kits(unlimited)
        for name, label in _slider_labels(unlimited, self._by).items():
            stat = self._rules.system.stat(name)
            kind = "at most" if stat.better < 0 else "at least"
            if name in unlimited.costs:
                most = every[name].fillna(0).max() * 1.3 if self._by else _extreme(unlimited, name, -1)
                round_to = 10 if most > 650 else 1
                low, high = 0, math.ceil(most / round_to) * round_to
            else:
                low, high = math.floor(_extreme(unlimited, name, 1)), math.ceil(_extreme(unlimited, name, -1))
            given = [limit for limit in self._query.limits if (limit.stat, limit.kind) == (name, kind)]
            if low == high and not given:
                continue
            self._query = self._query.without(*given)
            loosest = high if stat.better < 0 else low
            made[name, kind] = self._searching(_slider(label, given[0].value if given else loosest, low, high))
            made[name, kind].tooltip = f"{stat.title}, {kind}"
        return made

    def _searching(self, control: Any) -> Any:
        control.observe(lambda _: self._search(), "value")
        self.controls[control.description] = control
        return control

    def _asked(self) -> Query:
        """The question that the panel was opened with, and whatever its controls add."""
        asked = dict(self._given)
        for name, more in (("keep", self._keep.value), ("cover", COVER[self._cover.value])):
            asked[name] = [more] if asked.get(name) is None else kit_text.lines([asked[name], more])
        sliding = (Limit(*key, round(slider.value, DECIMALS)) for key, slider in self._sliders.items())
        return replace(arguments.read(self._rules, self._options, **asked), limits=(*self._query.limits, *sliding))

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
            found = self._kits(self._asked())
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
        level = system.stat(self._by or system.headline)
        self._chosen = int(found[level.name].eq(found[level.name].iloc[-1]).argmax())
        costs, labels = [system.stat(name) for name in self._query.costs], []
        for row in found[list(dict.fromkeys(["pieces", level.name, *self._query.costs]))].to_dict("records"):
            figures = [f"{level.label} {show(row[level.name])}"]
            figures += [f"{show(row[cost.name])} {cost.unit or cost.name}" for cost in costs]
            labels.append(f"{', '.join(figures)}: {row['pieces']}")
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

    def _hint(self) -> str:
        """What the dots are."""
        if self._by is None:
            why = answers.why_not(self._query, self._rules.system.headline)
            return f"{why} This is only the cheapest kit within the limits."
        if len(self._query.costs) < 2:
            return "Each dot is the cheapest, lightest or simplest kit that gives its armor. Click one to see it."
        return "Each dot is a kit that no other of its armor beats on both price and weight. Click one to see it."

    def view(self) -> View:
        """The frontier beside the chosen kit's figure."""
        kit = self.kit
        plots = [
            frontiers.frontier(self.frontier, self._rules, self._chosen, 510),
            bodies.body(kit, "What does the ringed kit cover?"),
        ]
        cost = html.tiles([("To pay", self.frontier["cost"].iloc[self._chosen])], 17) if "cost" in self.frontier else ""
        hint = html.note(self._hint())
        return View([plots], html.stats(kit, size=17) + cost, html.line(str(kit)) + hint)


def best_kit(
    rules: Ruleset,
    *,
    by: str | None = None,
    exactly: Exact | None = None,
    at_least: Amounts | None = None,
    at_most: Amounts | None = None,
    keep: Gear | None = None,
    exclude: Gear | None = None,
    owned: Gear | None = None,
    cover: Places | None = None,
    **options: Any,
) -> Shop:
    """What is the best armor within my purse, my back and my bow?

    Parameters
    ----------
    rules
        The rules to shop in.
    by
        The stat that ranks armor. Unless given it is the headline or, if that cannot be searched, a ranked total.
    exactly, at_least, at_most, keep, exclude, owned, cover, **options
        As for `al.frontier`. A limit that has a slider sets that slider.
    """
    limits = {"exactly": exactly, "at_least": at_least, "at_most": at_most}
    return Shop(rules, by, options, limits | {"keep": keep, "exclude": exclude, "owned": owned, "cover": cover})
