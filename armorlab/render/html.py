"""HTML for notebooks, panels and print. Styles are inline and follow the page's text colour, so any theme works."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Sequence
from html import escape
from textwrap import shorten
from typing import TYPE_CHECKING, Any

import pandas as pd

from armorlab.core import kit_text
from armorlab.core.fields import show
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset
from armorlab.render import figure

if TYPE_CHECKING:
    from armorlab.analysis.conversion.convert import Conversion

RULE = "1px solid rgba(128,128,128,0.35)"
MOST_ROWS = 60
MOST_DETAIL = 200
SHORT = 20
_CELL = f"text-align:left;vertical-align:top;padding:2px 12px 2px 0;border-bottom:{RULE};max-width:none"


def text(value: object) -> str:
    """Any value as HTML text."""
    return escape(show(round(value, 2) if isinstance(value, float) else value))


def block(content: str, style: str = "") -> str:
    """A block whose text is never typeset as mathematics."""
    return f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.35;font-size:13px;{style}">{content}</div>'


def note(message: str) -> str:
    """A quiet line of text."""
    return f'<div style="opacity:0.8;font-size:12px;margin-top:4px">{escape(message)}</div>'


def problem(message: str, role: str = "alert") -> str:
    """A refusal, as a panel shows it."""
    style = "border-left:4px solid #D55E00;padding:4px 8px;margin:4px 0;white-space:pre-wrap"
    return f'<div role="{role}" style="{style}">{escape(message)}</div>'


def folded(summary: str, content: str) -> str:
    """HTML that shows when its summary is clicked."""
    return f'<details><summary style="cursor:pointer">{escape(summary)}</summary>{content}</details>'


def _cell(value: object) -> str:
    words = text(value)
    return f'<td style="{_CELL}{";white-space:nowrap" * (len(words) < SHORT)}">{words}</td>'


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]], most: int = MOST_ROWS) -> str:
    """A plain table, cut short after `most` rows."""
    every = list(rows)
    head = "".join(f'<th style="{_CELL}">{escape(str(heading))}</th>' for heading in headings)
    cells = ("".join(map(_cell, row)) for row in every[:most])
    lines = "".join(f'<tr style="background:none">{line}</tr>' for line in cells)
    more = note(f"and {len(every) - most:,} more") if every[most:] else ""
    style = "border-collapse:collapse;margin:6px 0;font-size:12px;table-layout:auto"
    return f'<table style="{style}"><thead><tr>{head}</tr></thead><tbody>{lines}</tbody></table>{more}'


def frame(rows: pd.DataFrame, most: int = MOST_ROWS) -> str:
    """A DataFrame as a plain table."""
    words = (str(column).replace("_", " ").capitalize() for column in rows.columns)
    headings = [re.sub(r"(?i)\b(av|ac|db|hp)\b", lambda found: found[0].upper(), each) for each in words]
    return table(headings, rows.astype(object).itertuples(index=False, name=None), most)


def tiles(pairs: Iterable[tuple[str, Any]], size: int = 20) -> str:
    """Headline numbers, each over its label."""
    style = "display:inline-block;vertical-align:top;margin:4px 14px 4px 0"
    small = "font-size:11px;opacity:0.8;line-height:1.15;width:min-content;min-width:48px"
    return "".join(
        f'<div style="{style}"><div style="font-size:{size}px;font-weight:bold">{text(value)}</div>'
        f'<div style="{small}">{escape(label)}</div></div>'
        for label, value in pairs
    )


def stats(kit: Kit, *names: str, size: int = 20) -> str:
    """Some of a kit's stats as tiles; unless named, those that belong on a card."""
    system = kit.rules.system
    chosen = map(system.stat, names) if names else (stat for stat in system.stats if stat.on_card)
    return tiles(((stat.title, kit.values[stat.name]) for stat in chosen), size)


def working(kit: Kit, *only: str) -> str:
    """A kit's working as a table, or `only` some steps of it."""
    return table(["Step", "Value", "Why", "Origin"], (s for s in kit.steps() if not only or s.step in only))


def picture(kit: Kit, width: int) -> str:
    """The body figure with its key."""
    rows = figure.patches(kit)
    source = base64.b64encode(figure.svg(rows).encode()).decode()
    key = " ".join(
        f'<span style="white-space:nowrap;margin-right:4px"><span style="display:inline-block;width:9px;height:9px;'
        f'border:1px solid #888;background-color:{colour}"></span> {escape(material)}</span>'
        for material, colour in sorted({row["material"]: row["colour"] for row in rows}.items())
    )
    image = f'<img alt="The body, front and back" width="{width}" src="data:image/svg+xml;base64,{source}">'
    return f'<div style="width:{width}px">{image}<div style="font-size:11px">{key}</div></div>'


def card(kit: Kit, name: str = "", details: Iterable[tuple[str, Any]] = (), narrow: bool = False) -> str:
    """A kit at a glance: the figure, the numbers, any `details`, and what rests on inferred or house values."""
    steps, rules = kit.steps(), kit.rules
    said = [*((rules.options[option].label, value) for option, value in kit.given.items()), *details]
    said += [(step.step, step.value) for step in steps if step.step in ("Destroyed", "Special")]
    for origin, words in (("inferred", "Rests on inferred values"), ("house", "Rests on house rules")):
        if names := [step.step for step in steps if step.origin == origin]:
            said.append((words, listed(names)))
    notes = "".join(note(f"{label}: {shorten(show(value), MOST_DETAIL)}") for label, value in said)
    title = f'<div style="font-size:15px;font-weight:bold">{escape(name or rules.system.title)}</div>'
    pieces, numbers = escape(kit_text.write(kit.worn, {})), stats(kit, size=16)
    beside, beneath, width = ("", numbers, 110) if narrow else (numbers, "", 160)
    words = f'<div style="min-width:0">{title}<div>{pieces}</div>{beside}{notes}</div>'
    top = f'<div style="display:flex;gap:12px"><div style="flex:none">{picture(kit, width)}</div>{words}</div>'
    style = f"border:{RULE};border-radius:6px;padding:8px 10px;max-width:720px;break-inside:avoid"
    return block(top + beneath, style)


def ruleset(rules: Ruleset) -> str:
    """A ruleset's settings, its changes from the book and its digest."""
    changes = rules.changes()
    settings = "; ".join(f"{name} = {value}" for name, value in rules.settings.items()) or "none"
    lines = [f"<b>{escape(rules.system.title)}</b> ({escape(rules.system.credit)})", f"Settings: {escape(settings)}"]
    lines += [f"Tables: {', '.join(rules.tables)}", f"Digest: <code>{rules.digest}</code>"]
    differences = "Changes from the book:" + frame(changes) if len(changes) else "No changes from the book."
    return block("<br>".join([*lines, differences]))


def losses(done: Conversion) -> str:
    """A conversion's losses, in short."""
    rows = done.summary
    return table(["What", "Change", "Before", "After"], rows) if rows else note("Nothing was lost.")


def conversion(done: Conversion) -> str:
    """Two body figures side by side, and what was lost between them."""
    sides = [
        f'<div style="width:290px"><b>{escape(kit.rules.system.title)}</b>{picture(kit, 200)}'
        f"{stats(kit, kit.rules.system.headline)}<div>{escape(str(kit))}</div></div>"
        for kit in (done.source, done.kit)
    ]
    middle = f'<div style="padding-top:90px">{tiles([(f"Fidelity, by {done.by}", done.fidelity)])}</div>'
    figures = f'<div style="display:flex;gap:12px">{middle.join(sides)}</div>'
    return block(figures + losses(done) + note("How each system maps onto the body is inferred."))


def of_value(value: Kit | Ruleset | Conversion) -> str:
    """How a value shows in a notebook."""
    if isinstance(value, Kit):
        return card(value)
    return ruleset(value) if isinstance(value, Ruleset) else conversion(value)
