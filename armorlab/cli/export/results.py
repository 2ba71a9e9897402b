"""A cell's outputs as the blocks of a page. A widget needs a kernel, so it gives way to what it was showing."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from nbconvert.filters import strip_ansi

from armorlab.charts.outputs import VEGA_LITE
from armorlab.cli.export import screens
from armorlab.cli.refresh import WIDGET
from armorlab.core.fields import show

NEEDS_JUPYTER = "This part works only in the running notebook."
FIXED = "These controls move only in the running notebook."
_PICTURES = ("image/png", "image/jpeg", "image/gif")


class Block(NamedTuple):
    """One thing to show. Its `kind` names a macro in the page's template."""

    kind: str
    content: Any


def _value(state: Mapping[str, Any]) -> str | None:
    """What a control stands at, in words."""
    if "_options_labels" in state:
        chosen = state["index"] if isinstance(state["index"], list) else [state["index"]]
        return ", ".join(state["_options_labels"][i] for i in chosen if i is not None)
    value = state.get("value")
    if isinstance(value, list) and state["_model_name"].endswith("RangeSliderModel"):
        return " to ".join(map(show, value))
    is_secret = state["_model_name"] == "PasswordModel"
    return show(value) if isinstance(value, str | int | float) and not is_secret else None


class Results:
    """Reads outputs, given the states in which the notebook left its widgets."""

    def __init__(self, notebook: Any, markdown: Callable[[str], str]) -> None:
        saved = notebook.metadata.get("widgets", {}).get("application/vnd.jupyter.widget-state+json", {})
        self._models, self._markdown = saved.get("state", {}), markdown

    def of(self, outputs: Iterable[Any]) -> Iterator[Block]:
        """The blocks for some outputs."""
        for output in outputs:
            if output["output_type"] == "stream":
                yield Block("text", strip_ansi(output["text"]))
            elif output["output_type"] == "error":
                yield Block("text", f"{output['ename']}: {output['evalue']}")
            else:
                yield from self._display(output["data"], output.get("metadata", {}))

    def _display(self, data: Mapping[str, Any], metadata: Mapping[str, Any]) -> Iterator[Block]:
        picture = next((kind for kind in _PICTURES if kind in data), None)
        if WIDGET in data:
            yield from self._widget(data[WIDGET]["model_id"])
        elif VEGA_LITE in data:
            yield Block("screens", screens.of_chart(data[VEGA_LITE]))
        elif "text/html" in data or "image/svg+xml" in data:
            yield Block("html", data.get("text/html") or data["image/svg+xml"])
        elif "text/markdown" in data:
            yield Block("html", self._markdown(data["text/markdown"]))
        elif picture:
            yield Block("picture", (picture, data[picture], metadata.get(picture, {}).get("width")))
        elif "text/plain" in data:
            yield Block("text", strip_ansi(data["text/plain"]))

    def _state(self, reference: str) -> Mapping[str, Any]:
        return self._models.get(reference.removeprefix("IPY_MODEL_"), {}).get("state", {})

    def _results_in(self, reference: str) -> Iterator[str]:
        """The widgets that show a panel's results."""
        state = self._state(reference)
        if {"spec", "frame"} <= state.keys():
            yield reference
        for child in state.get("children", []):
            yield from self._results_in(child)

    def _widget(self, reference: str) -> Iterator[Block]:
        state = self._state(reference)
        kind = state.get("_model_name", "")
        if not state or self._state(state.get("layout", "")).get("display") == "none" or kind == "ButtonModel":
            return
        if "armorlab-panel" in state.get("_dom_classes", ()):
            for live in self._results_in(reference):
                yield Block("screens", screens.of_panel(self._state(live)))
        elif kind == "OutputModel":
            yield from self.of(state["outputs"])
        elif "children" in state:
            if "widget-interact" in state.get("_dom_classes", ()):
                yield Block("setting", ("", FIXED))
            titles = dict(enumerate(state.get("titles", ())))
            for i, child in enumerate(state["children"]):
                if titles.get(i):
                    yield Block("setting", (titles[i], ""))
                yield from self._widget(child)
        elif kind in ("HTMLModel", "HTMLMathModel"):
            yield Block("html", state["value"])
        elif kind == "ImageModel" and (buffers := self._models[reference.removeprefix("IPY_MODEL_")].get("buffers")):
            yield Block("picture", (f"image/{state['format']}", buffers[0]["data"], None))
        elif (value := _value(state)) is not None:
            yield Block("setting", (state.get("description", ""), value))
        else:
            yield Block("setting", ("", NEEDS_JUPYTER))
