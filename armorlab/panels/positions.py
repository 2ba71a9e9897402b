"""The positions of a panel's controls that an exported page can show, and what the panel shows at each."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import ipywidgets as widgets

from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, ENDLESS, Field, several, show
from armorlab.core.names import Names, quote
from armorlab.render import html

MOST_POSITIONS = 2_000
Wanted = str | Mapping[str, Iterable[Any]]
SLIDERS = (widgets.IntSlider, widgets.FloatSlider)


class LiveControl(NamedTuple):
    """A control on the page: a `slider`, a `list` or a `switch`. `stops` holds each value by its words."""

    label: str
    kind: str
    stops: dict[str, Any]
    start: int

    def for_page(self) -> dict[str, Any]:
        """All but the values, which only Python needs."""
        return self._asdict() | {"stops": list(self.stops)}


def _kind(label: str, control: Any, has_values: bool) -> str:
    if isinstance(control, (*SLIDERS, widgets.SelectionSlider)):
        return "slider"
    if isinstance(control, widgets.Checkbox):
        return "switch"
    if isinstance(control, widgets.Dropdown) or (isinstance(control, widgets.Text) and has_values):
        return "list"
    if isinstance(control, widgets.Text):
        raise ArmorError(f"A page cannot answer what a reader types. List the texts, like {{{label!r}: [...]}}.")
    raise ArmorError(f"{quote(label)} cannot stay live. Choose a slider, a list or a box to tick.")


def _numbers(label: str, control: Any, values: list[Any] | None) -> list[Any]:
    if values is not None:
        kind: Any = "whole" if isinstance(control, widgets.IntSlider) else "amount"
        field = Field(label, kind, low=-ENDLESS, high=ENDLESS)
        return sorted(field.read(value) for value in values)
    count = math.floor(round((control.max - control.min) / control.step, DECIMALS)) + 1
    check_count({label: count})
    return [round(control.min + i * control.step, DECIMALS) for i in range(count)]


def _stops(label: str, control: Any, values: list[Any] | None) -> dict[str, Any]:
    if isinstance(control, SLIDERS):
        return {show(number): number for number in _numbers(label, control, values)}
    if isinstance(control, widgets.Checkbox):
        return {"no": False, "yes": True}
    if isinstance(control, widgets.Text):
        return {str(value): str(value) for value in values or ()}
    entries: dict[str, Any] = dict(each if isinstance(each, tuple) else (str(each), each) for each in control.options)
    if values is None:
        return entries
    words = {show(value): name for name, value in entries.items() if isinstance(value, str | int | float)}
    names = [words.get(show(value)) or Names(entries).find(value, "entry", quote(label)) for value in values]
    return {name: entries[name] for name in names}


def live_control(label: str, control: Any, values: Iterable[Any] | None) -> LiveControl:
    """A control with the values given, or else with all that it has. It starts as near as it can to where it stands."""
    kind = _kind(label, control, values is not None)
    stops = _stops(label, control, None if values is None else several(values, quote(label), MOST_POSITIONS))
    if len(stops) < 2:
        raise ArmorError(f"{quote(label)} has only one position here, so a reader could not move it. Give it more.")
    if isinstance(control, SLIDERS):
        distances = [abs(value - control.value) for value in stops.values()]
    else:
        distances = [value != control.value for value in stops.values()]
    return LiveControl(label, kind, stops, distances.index(min(distances)))


def wanted_values(wanted: Iterable[Wanted], labels: Iterable[str]) -> dict[str, Iterable[Any] | None]:
    """The values that were given for each control, if any, in the order of `labels`."""
    known, found = Names(labels := list(labels)), {}
    for each in wanted:
        for typed, values in each.items() if isinstance(each, Mapping) else [(each, None)]:
            found[known.find(typed, "control", "this panel")] = values
    return {label: found[label] for label in labels if label in found}


def check_count(counts: Mapping[str, int]) -> None:
    """Refuse more positions than a page holds."""
    if (total := math.prod(counts.values())) > MOST_POSITIONS:
        each = " by ".join(f"{count:,} of {quote(label)}" for label, count in counts.items())
        raise ArmorError(
            f"That makes {total:,} positions ({each}), and a page holds {MOST_POSITIONS:,} for a panel. Keep fewer "
            f"controls live, or list fewer values, like {{{max(counts, key=lambda k: counts[k])!r}: [...]}}."
        )


def settings(controls: Mapping[str, Any]) -> str:
    """Where the controls stand, for the reader of a page, who sees only the live ones."""
    said = []
    for label, control in controls.items():
        value = getattr(control, "value", None)
        if label and value not in (None, "", ()) and value is not False and control.layout.display != "none":
            said.append(f"{label}: {getattr(control, 'label', None) or show(value)}")
    return html.block(html.folded("What these figures assume", "".join(map(html.line, said))))


def screen(spec: str, frame: Mapping[str, Any]) -> dict[str, Any]:
    """What a page shows of a `Live` widget. What stands beside the plots is for clicking, so it is left out."""
    below = frame["below"] + frame.get("settings", "")
    return {"spec": spec, "rows": frame["rows"], "above": frame["above"], "below": below}


def packed(controls: Iterable[LiveControl], screens: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Screens as numbers into one list of `texts`, since most of what one position shows is as at the next."""
    texts: dict[str, int] = {}

    def numbered(part: Any) -> Any:
        if isinstance(part, Mapping):
            return {name: numbered(each) for name, each in part.items()}
        return texts.setdefault(part, len(texts))

    found = list(map(numbered, screens))
    return {"controls": [control.for_page() for control in controls], "screens": found, "texts": list(texts)}
