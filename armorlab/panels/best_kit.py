"""The best kits within a purse, searched in the background so that the controls never wait."""

import math
import re
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import ipywidgets as widgets
import pandas as pd

from armorlab.analysis.search import answers, arguments, foes
from armorlab.analysis.search.arguments import Amounts, Exact, Gear, Places
from armorlab.analysis.search.foes import Against
from armorlab.charts import bodies, frontiers
from armorlab.core import kit_text, progress
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, Field, read_keywords, show
from armorlab.core.kit import Kit
from armorlab.core.query import Limit, Query
from armorlab.core.ruleset import Ruleset
from armorlab.core.wearable import needs
from armorlab.panels import controls, kit_odds
from armorlab.panels.desk import Desk
from armorlab.panels.desk_panel import DeskPanel, desk_for
from armorlab.panels.live import View
from armorlab.panels.panel import message
from armorlab.panels.shop_stock import Request, Stock, kits_for, personal, survey
from armorlab.render import html

COVER = {
    "nothing in particular": "",
    "skull": "skull",
    "skull, neck, torso": "skull, neck, torso",
    "everything": "head torso arms legs",
}
RANKINGS = (("armor type", False), ("fewest criticals", True))
SEARCHING = "Looking through the armorer's stock…"


def _slider(label: str, value: float, low: int, high: int) -> Any:
    """A slider with steps fine enough to hold its value, since the browser moves it to the nearest step."""
    whole = controls.slider(label, math.ceil(value), min(low, math.floor(value)), high)
    places = len(show(float(value)).partition(".")[2])
    if not places:
        return whole
    span = {"min": whole.min, "max": whole.max, "step": 10**-places, "readout_format": f".{places}f"}
    return widgets.FloatSlider(value, description=label, layout=whole.layout, **span)


def _in_players_words(text: str, rules: Ruleset) -> str:
    """A search's refusal, with labels in place of such names as `bow_modifier`."""
    labels = {stat.name: stat.label for stat in rules.system.stats if "_" in stat.name}
    return re.sub(r"\w+", lambda word: labels.get(word[0], word[0]), text)


class Shop(DeskPanel):
    """Limits on sliders, the frontier within them, and one chosen kit. `frontier` and `kit` give them as they stand.

    It shops for the wearer of the desk's kit. What was `given` holds while the desk is in that system.
    """

    def __init__(self, desk: Desk, given: Request | None = None) -> None:
        self._lock = threading.RLock()
        super().__init__(desk)
        self._given, self._request = given, given or Request(desk.kit.rules, None, {}, {})
        self._worker, self._newer = ThreadPoolExecutor(1), threading.Event()
        self._job: Future[None] | None = None
        self._stock: Stock | None = None
        self._sliders: dict[tuple[str, str], Any] = {}
        self._cover = self._searching(self.kept.add("must cover", controls.choice("Must cover", COVER)))
        self._keep = self._searching(controls.text("Must wear", hint="Pieces, then Enter"))
        self._owned = self._searching(controls.text("Already owned", hint="Pieces that cost nothing"))
        self._owns_kit = self._searching(self.kept.add("owns kit", controls.switch("I own the current kit")))
        self._by_safety = self.controls["Rank by"] = controls.choice("Rank by", RANKINGS, given is None)
        self._foe: list[Any] = []
        self._wearable = self.controls["Only wearable kits"] = controls.switch("Only wearable kits")
        self._wearable.value = self._request.limits.get("wearable", True)
        for key, control in (("by safety", self._by_safety), ("only wearable", self._wearable)):
            self.kept.add(key, control).observe(lambda _: self._start_over(), "value")
        self._limits = controls.grid([])
        self._choice = self.controls["Show kit"] = controls.choice("Show kit", [])
        self._choice.observe(lambda change: self._choose(change["new"]), "value")
        self._wear = self.on(controls.button("Wear this", "check"), lambda _: self._wear_chosen())
        self.live.on_msg(lambda _, content, __: self._choose(content["pick"]))
        self.frontier = pd.DataFrame()
        self._had: tuple[kit_text.Worn, ...] = ()
        self._chosen = 0
        self._refusal, self._is_searching = "", False

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """A search shows its answer between the reader's changes, never during one."""
        with self._lock, super().quietly():
            yield

    def shape(self) -> object:
        """Another kit on the same wearer needs no new search, unless it is owned."""
        return super().shape(), personal(self.desk.kit), self.desk.kit.worn if self._owns_kit.value else None

    def lay_out(self) -> list[Any]:
        """Start on the desk's rules and wearer. The sliders follow when the search has found their ranges."""
        kit, was = self.desk.kit, self._request.rules
        given = self._given if self._given and self._given.rules.name == kit.rules.name else Request(was, None, {}, {})
        self._request = given._replace(rules=kit.rules, options=given.options | personal(kit))
        is_settled = given.by is not None or given.limits.get("against") is not None
        if not kit.rules.system.display.criticals or is_settled:
            self._foe = []
        elif not self._foe or was != kit.rules:
            self._foe = list(map(self._searching, self.keep_attacker(kit.rules, kit_odds.attacker(kit.rules))))
        self.controls |= {control.description: control for control in self._foe}
        self._stock, self._sliders, self._limits.children = None, {}, self._others()
        self._withdraw()
        self.kept.add(f"must wear in {kit.rules.name}", self._keep, "")
        self.kept.add(f"owned in {kit.rules.name}", self._owned, "")
        if self._given and self._laid_out_for is None:  # a program's call waits for its answer, or its refusal
            self._answer()
        else:
            self._search()
        return [self._limits, controls.grid([self._choice, self._wear], "minmax(0, 1fr) auto")]

    def _others(self) -> list[Any]:
        """The limits that are no sliders. Not every system has rules for what is wearable."""
        rules, found = self._request.rules, [self._cover, self._keep]
        found += [self._owned, self._owns_kit] if "price" in rules.stat_names else []
        found += [self._wearable] if needs(rules) else []
        return found + ([self._by_safety, *(self._foe if self._by_safety.value else [])] if self._foe else [])

    def _start_over(self) -> None:
        """Search with new sliders, as the old ones' ranges may no longer reach every kit."""
        with self._lock:
            self._stock = None
            self._search()

    def _wanted(self) -> Request:
        is_wearable = self._wearable.value and self._wearable in self._others()
        request = self._request._replace(limits=self._request.limits | {"wearable": is_wearable})
        if not (self._foe and self._by_safety.value):
            return request
        weapon, ob = (control.value for control in self._foe)
        return request._replace(limits=request.limits | {"against": {"weapon": weapon, "ob": ob}})

    def _searching(self, control: Any) -> Any:
        control.observe(lambda _: self._search(), "value")
        self.controls[control.description] = control
        return control

    def _stock_up(self, stock: Stock) -> None:
        """Make a slider for each limit."""
        self._stock, self._sliders, rules = stock, {}, self._request.rules
        for (name, kind), (label, first, low, high) in stock.spans.items():
            key = f"{name} {kind} in {rules.name}"
            kept = self.desk.memory.get(key)
            slider = _slider(label, kept if isinstance(kept, int | float) else first, low, high)
            slider.tooltip = f"{rules.system.stat(name).title}, {kind}"
            self._sliders[name, kind] = self._searching(self.kept.add(key, slider))
        self._limits.children = [*self._sliders.values(), *self._others()]

    def _asked(self, stock: Stock) -> Query:
        """The request, and whatever the controls add."""
        rules, _, options, limits = self._wanted()
        asked = dict(limits)
        added = {"keep": self._keep.value, "cover": COVER[self._cover.value]}
        if self._owned in self._others() and (self._owned.value.strip() or self._owns_kit.value):
            worn = kit_text.write(self.desk.kit.worn, {}) if self._owns_kit.value else ""
            added["owned"] = "; ".join(filter(None, [worn, self._owned.value]))
        for name, more in added.items():
            asked[name] = [more] if asked.get(name) is None else kit_text.lines([asked[name], more])
        sliding = (Limit(*key, round(slider.value, DECIMALS)) for key, slider in self._sliders.items())
        return replace(arguments.read(rules, options, **asked), limits=(*stock.query.limits, *sliding))

    def _search(self) -> None:
        """Start a search, and stop any earlier one: only the newest may show its answer."""
        with self._lock:
            self._newer.set()
            self._newer = threading.Event()
            self._is_searching = self._wear.disabled = True
            self.live.wait()
            self._job = self._worker.submit(self._work, self._newer)
            self.kept.note()
            self.desk.write_down()

    def _answer(self) -> None:
        """Search, holding the lock only to read or set the controls."""
        stock = self._stock or survey(self._wanted())
        with self._lock:
            progress.check()
            if self._stock is None:
                self._stock_up(stock)
            query = self._asked(stock)
        found = kits_for(query, stock.by)
        with self._lock:
            progress.check()
            self._found(found, stock.by, query)
            self.live.show(self.view())

    def _work(self, newer: threading.Event) -> None:
        progress.superseded.set(newer)
        try:
            progress.check()
            self._answer()
        except Exception as error:
            with self._lock:
                if not newer.is_set():
                    self._withdraw()
                    self._refusal, self._is_searching = _in_players_words(message(error), self._request.rules), False
                    self.live.refuse(self._refusal, stale=True)

    def _withdraw(self) -> None:
        """Withdraw the last frontier, whose kits may break the limits as they now stand."""
        self._refusal, self.frontier, self._wear.disabled = "", self.frontier.iloc[:0], True
        controls.offer(self._choice, [], None)

    def settle(self) -> None:
        """Wait for the search that is under way, if any."""
        if self._job:
            self._job.result()

    def _found(self, found: pd.DataFrame, by: str | None, query: Query) -> None:
        """Take a new frontier, and choose the cheapest kit of its best armor."""
        self.frontier, self._had, self._is_searching = found, query.owned, True
        level = query.stat(by or query.rules.system.headline)
        self._chosen = int(found[level.name].eq(found[level.name].iloc[-1]).argmax())
        costs, labels = [query.stat(name) for name in query.costs], []
        due = found.assign(price=found["cost"]) if "cost" in found else found
        for row in due[list(dict.fromkeys(["pieces", level.name, *query.costs]))].to_dict("records"):
            value = f"{row[level.name]:.0%}" if level.unit == foes.CHANCE else show(row[level.name])
            figures = [f"{level.label} {value}"]
            figures += [f"{show(row[cost.name])} {cost.unit or cost.name}" for cost in costs]
            labels.append(f"{', '.join(figures)}: {html.stored_words(query.rules, row['pieces'])}")
        controls.offer(self._choice, [(label, i) for i, label in enumerate(labels)][::-1], self._chosen)
        self._refusal, self._is_searching, self._wear.disabled = "", False, False

    def _choose(self, row: int | None) -> None:
        with self._lock:
            if not self._handling and not self._is_searching and row is not None and row in self.frontier.index:
                with self.handling():
                    self._chosen = self._choice.value = row

    def _wear_chosen(self) -> None:
        if self._is_searching:
            return
        kit, remark = self.kit, "You are wearing the kit from the shop. Give it a name to save it."
        purse = self._sliders.get(("price", "at most"))
        if purse and self._owns_kit.value:  # it will be owned from now on, so it must be paid for
            paid = math.ceil(self.frontier.iloc[self._chosen].get("cost", kit.values["price"]))
            purse.value, remark = purse.value - paid, f"{remark} Your purse is {paid} lighter."
        self.desk.take(kit, remark)

    @property
    def kit(self) -> Kit:
        """The chosen kit."""
        if self.frontier.empty:
            raise ArmorError(self._refusal or "The search is still under way.")
        return self._request.rules.wear(str(self.frontier["pieces"].iloc[self._chosen]))

    def _hint(self, stock: Stock) -> str:
        """What the dots are."""
        if stock.by is None:
            why = _in_players_words(answers.why_not(stock.query, stock.query.rules.system.headline), stock.query.rules)
            return f"{why} This is only the cheapest kit within the limits."
        if len(stock.query.costs) < 2:
            return "Each dot is the cheapest, lightest or simplest kit that gives its armor. Click one to see it."
        return "Each dot is a kit that no other of its armor beats on both price and weight. Click one to see it."

    def _for_whom(self) -> str:
        """The wearer's details, if any are not the usual ones."""
        kit = self.desk.kit
        own = [(kit.rules.options[name], kit.given[name]) for name in personal(kit) if name in kit.given]
        details = "; ".join(f"{field.label or field.name}: {show(field.worded(value))}" for field, value in own)
        return html.note(f"Shopping for the current kit's wearer. {details}.") if own else ""

    def refresh(self) -> None:
        """Show the last answer, dimmed if a newer one is on its way."""
        super().refresh()
        if self._is_searching:
            self.live.wait()

    def view(self) -> View:
        """The frontier beside the chosen kit's figure."""
        if self._stock is None or self.frontier.empty:
            return View([], html.problem(self._refusal) if self._refusal else html.note(SEARCHING))
        kit = self.kit
        plots = [
            frontiers.frontier(self.frontier, kit.rules, self._chosen, 510, by=self._stock.by),
            bodies.body(kit, "What does the ringed kit cover?"),
        ]
        cost = html.tiles([("To pay", self.frontier["cost"].iloc[self._chosen])], 17) if "cost" in self.frontier else ""
        if self._foe:
            cost += html.block(kit_odds.beside_unarmored(kit, *(control.value for control in self._foe)))
        new = [each for each in kit.worn if each not in self._had]
        buying = html.news("To buy:", html.stored_words(kit.rules, kit_text.write(new, {}))) if self._had else ""
        below = html.line(html.kit_words(kit)) + buying + html.note(self._hint(self._stock)) + self._for_whom()
        return View([plots], html.stats(kit, size=17) + cost, below)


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
    materials: Places | None = None,
    wearable: bool = True,
    against: Against | None = None,
    **options: Any,
) -> Shop:
    """What is the best armor within my purse, my back and my bow?

    Parameters
    ----------
    rules
        The rules to shop in.
    by
        The stat that ranks armor. Unless given it is the headline or, if that cannot be searched, a ranked total.
    exactly, at_least, at_most, keep, exclude, owned, cover, materials, wearable, against, **options
        As for `al.frontier`. A limit that has a control sets that control. Kits are `wearable` unless you say not.
    """
    limits: dict[str, Any] = {"exactly": exactly, "at_least": at_least, "at_most": at_most, "against": against}
    limits |= {"keep": keep, "exclude": exclude, "owned": owned, "cover": cover}
    limits |= {"materials": materials, "wearable": Field("wearable", "flag").read(wearable)}
    details = dict(arguments.read(rules, options, **limits, goal=by).options)
    wearer = rules.wear(**{name: details[name] for name in personal(rules.wear()) if name in details})
    named = read_keywords(rules.options, options, "option", rules.name)
    page = f"best kit {exactly} {at_least} {at_most} {wearable}"  # other limits in the call make a fresh start
    return Shop(desk_for(page, wearer), Request(rules, by, named, limits | {"goal": by})).begin()
