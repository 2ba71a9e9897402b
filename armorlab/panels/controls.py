"""Controls that look and behave alike in every panel."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ipywidgets as widgets

from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, show
from armorlab.files import disk
from armorlab.panels.upload_button import Uploader

WIDTH = 1100
NARROWEST_COLUMN, ROOMY_COLUMN, COLUMN_GAP = 150, 190, 16
MOST_LISTED = 40
SPREADSHEETS = ".csv,.tsv,.txt,.xlsx"
NONE = ("-", "")
"""The entry for no choice. Its value is empty text, since a drop-down list shows None as a blank."""


def _wide() -> Any:
    return widgets.Layout(width="auto", min_width="0")


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> Any:
    """A slider whose range stretches to hold its first value."""
    span = {"min": min(low, value), "max": max(high, value), "step": step}
    return widgets.IntSlider(value, description=label, layout=_wide(), **span)


def steps(label: str, options: Iterable[Any], value: Any) -> Any:
    """A slider over a list."""
    slider = widgets.SelectionSlider(options=list(options), value=value, description=label, layout=_wide())
    return slider.add_class("armorlab-steps")


def number(label: str) -> Any:
    """A box for a number, as text for armorlab to read: ipywidgets' own would make 199 of 19.9."""
    return widgets.Text(description=label, placeholder="0", layout=_wide())


def switch(label: str) -> Any:
    """A box to tick."""
    return widgets.Checkbox(description=label, indent=False, layout=_wide())


def choice(label: str, options: Iterable[Any], value: Any = None) -> Any:
    """A drop-down list, at its first entry unless a `value` is given."""
    made = widgets.Dropdown(options=list(options), description=label, layout=_wide(), tooltip=label)
    if value is not None:
        made.value = value
    return made


def text(label: str, hint: str = "") -> Any:
    """A line of text that takes effect on Enter, or on leaving it."""
    return widgets.Text(description=label, placeholder=hint, continuous_update=False, layout=_wide())


def button(label: str, icon: str = "") -> Any:
    """A button."""
    return widgets.Button(description=label, icon=icon, layout=widgets.Layout(width="auto"))


def _as_typed(value: Any) -> str:
    return "" if value in (None, "") else show(value)


def for_field(field: Field, value: Any) -> Any:
    """The control for an option, a setting or part of a situation. `field.read` reads its value."""
    label = field.label or field.name
    if field.kind == "flag" and not field.optional:
        return widgets.Checkbox(bool(value), description=label, indent=False, layout=_wide())
    if field.kind == "whole" and field.slider and not field.optional:
        made = slider(label, value, *field.slider)
    elif entries := _entries(field):
        made = choice(label, [NONE, *entries] if field.optional else entries, value)
    else:
        # A slider would round a fraction, and cannot be left empty.
        hint = "text" if field.kind == "text" else "a number"
        made = text(label, f"{hint}, or empty" if field.optional else hint)
        made.value = _as_typed(value)
    made.tooltip = label
    return made


def _entries(field: Field) -> list[tuple[str, Any]]:
    """Every value of a field that has few enough for a drop-down list."""
    values: Iterable[Any] = field.choices
    if field.kind == "flag":
        values = (True, False)
    elif field.kind == "whole" and field.high - field.low <= MOST_LISTED:
        values = range(int(field.low), int(field.high) + 1)
    return [(field.worded(value), value) for value in values]


def for_fields(fields: Iterable[Field], values: Mapping[str, Any]) -> dict[str, Any]:
    """Controls by name, each at its entry in `values` or else its default."""
    return {field.name: for_field(field, values.get(field.name, field.default)) for field in fields}


def put(control: Any, value: Any) -> None:
    """Set a control, stretching a slider if it must."""
    if isinstance(control, widgets.IntSlider | widgets.FloatSlider) and not control.min <= value <= control.max:
        control.min, control.max = min(control.min, value), max(control.max, value)
    if isinstance(control, widgets.Text):
        value = _as_typed(value)
    control.value = NONE[1] if value is None else value


def offer(control: Any, options: Iterable[Any], value: Any) -> None:
    """Give a drop-down list other entries."""
    with control.hold_sync():
        if (entries := tuple(options)) != control.options:
            control.options = entries
        control.value = value


def holding(held: Iterable[Any]) -> ExitStack:
    """Keep changes to some widgets from the browser, until what this gives is closed."""
    stack = ExitStack()
    for widget in held:
        stack.enter_context(widget.hold_sync())
    return stack


def gap() -> Any:
    """An empty cell of a grid."""
    return widgets.Box().add_class("armorlab-gap")


def grid(children: Iterable[Any], columns: int | str = 3) -> Any:
    """Controls in equal columns, or in those of a CSS template. A narrow panel gets fewer, and a wide one more."""
    made = widgets.GridBox(list(children)).add_class("armorlab-grid")
    if isinstance(columns, int):
        share = f"100% / {columns} - {COLUMN_GAP}px"
        if columns > 2:  # fewer are asked for where the controls need the length
            share = f"min({share}, {ROOMY_COLUMN}px)"
        columns = f"repeat(auto-fill, minmax(max({NARROWEST_COLUMN}px, {share}), 1fr))"
    else:
        made.add_class("armorlab-template")
    made.layout.grid_template_columns, made.layout.grid_gap = columns, f"8px {COLUMN_GAP}px"
    return made


def uploader(label: str, accept: str = SPREADSHEETS) -> Any:
    """A button that takes one file from the reader's computer."""
    return Uploader(description=label, accept=accept, most_bytes=disk.MOST_BYTES)


def with_upload(control: Any, read: Callable[[Path], Any]) -> Any:
    """Read an uploaded file from a folder of its own, so that it can replace nothing."""
    (upload,), control.value = control.value, ()
    if upload["size"] > disk.MOST_BYTES:
        limit = f"{disk.MOST_BYTES // 10**6} MB"
        raise ArmorError(f"{upload['name']} is past the limit of {limit}. Split it into smaller files.")
    if len(upload["content"]) != upload["size"]:
        raise ArmorError(f"{upload['name']} did not arrive whole. Close it in other programs, and upload it again.")
    with TemporaryDirectory() as folder:
        path = Path(folder) / Path(upload["name"]).name
        disk.replace_file(path, bytes(upload["content"]))
        return read(path)
