"""Charts that take one kit or several. One kit gets the fuller drawing that its panel has."""

import math
from collections.abc import Iterable
from textwrap import wrap
from typing import Any

import numpy as np
import pandas as pd

from armorlab.analysis.combat import odds
from armorlab.charts import bands, bodies, crowds, duels
from armorlab.charts.crowds import Question
from armorlab.charts.marks import Axis
from armorlab.charts.plots import Layout, Plot, alone
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.kit import Kit, Kits, labelled
from armorlab.core.names import numbered
from armorlab.core.ruleset import Ruleset, labels
from armorlab.render import figure, html
from armorlab.rulebooks.piecemeal import curves

MOST_KITS = 24
_ROOM = 860  # pixels, for a row of figures
_TITLE_LETTER = 7.4


def _are_several(kits: object) -> bool:
    return isinstance(kits, Iterable) and not isinstance(kits, str | Ruleset)


def _named(given: object) -> dict[str, Kit]:
    """Each kit under a name of its own. One that was given no name goes by its pieces."""
    names, kits = labelled(given, MOST_KITS)
    names = [html.kit_words(kit) if name == str(kit) else name for name, kit in zip(names, kits, strict=True)]
    systems = list(zip(names, labels(kit.rules for kit in kits), strict=True))
    names = [
        f"{name} ({system})" if any(other == name and its != system for other, its in systems) else name
        for name, system in systems
    ]
    return dict(zip(numbered(names), kits, strict=True))


def body(kit: Kits, title: str | None = None, zoom: float | None = None, stat: str | None = None) -> Plot | Layout:
    """What does a kit cover, and how well? The body front and back, with the layers in the tooltip.

    Parameters
    ----------
    kit
        The kit to draw; or up to 24 of any systems, as a list or a mapping from name to kit.
    title
        A heading in place of the usual one. With several kits, it goes before each name.
    zoom
        The figure's size; at 1 it is 208 pixels wide.
    stat
        A stat that differs by location, such as `"edge"`, to shade each place by; or `"materials"`, to colour it by
        its hardest material. Unless given, it is the system's first stat by location, if it has any.
    """
    if isinstance(kit, Kit):
        return bodies.body(kit, title, zoom, stat)
    kits, zoom = _named(kit), zoom or 1
    letters, across = max(int(figure.WIDTH * zoom / _TITLE_LETTER), 12), max(int(_ROOM / (figure.WIDTH * zoom + 24)), 1)
    names, every, plots = list(kits), list(kits.values()), []
    for row in np.array_split(np.array(names, dtype=object), math.ceil(len(names) / across)):
        words = (f"{title}: {name}" if title else name for name in row)
        titles = [wrap(each, letters, max_lines=3, placeholder="\u2026") for each in words]
        level = [each + [""] * (max(map(len, titles)) - len(each)) for each in titles]
        pairs = zip(row, level, strict=True)
        plots.append([bodies.one_of_several(kits[name], lines, zoom, stat, every) for name, lines in pairs])
    return plots


def av_to_at(subject: Kits | Ruleset, width: int = 620) -> Plot | Layout:
    """Which armor type does each AV give? A kit is marked, with its distance to the next step and the previous.

    Parameters
    ----------
    subject
        Piecemeal rules, or a kit under them; or up to 24 kits, as a list or a mapping from name to kit. Kits under
        different house rules get a chart each.
    width
        The plot's width in pixels.
    """
    if not _are_several(subject):
        return bands.av_to_at(subject, width)  # type: ignore[arg-type]
    by_rules: dict[Ruleset, dict[str, Kit]] = {}
    for name, kit in _named(subject).items():
        by_rules.setdefault(kit.rules, {})[name] = kit
    names = labels(by_rules) if len(by_rules) > 1 else [""]
    return alone([[bands.on_the_steps(kits, name, width)] for name, kits in zip(names, by_rules.values(), strict=True)])


def wear(kit: Kits, hits: int | None = None, width: int = 700, repaired: Kit | None = None) -> Layout:
    """How do the armor type and DB fall as hits mount up, through to destruction?

    Parameters
    ----------
    kit
        A piecemeal kit; or up to 24, as a list or a mapping from name to kit.
    hits
        A number of hits to mark.
    width
        The plot's width in pixels.
    repaired
        For one kit: the kit as it is repaired after those hits, to mark as well.
    """
    if isinstance(kit, Kit):
        return bands.wear(kit, hits, width, repaired)
    kits = _named(kit)
    if repaired is not None:
        raise ArmorError("A repair is marked on the chart of one kit. Give one kit, or leave out repaired.")
    for each in kits.values():
        curves.subject(each)
    rows = pd.concat([bands.decay(each).assign(kit=name) for name, each in kits.items()], ignore_index=True)
    marked = None if hits is None else Field("hits", "whole").read(hits)
    notes = (
        "Each line ends soon after its last AV has gone."
        + ("" if marked is None else f" The upright line is at {marked:,} hits."),
    )
    asked = [
        Question(title, ("hits", bands.HITS), (stat, y), (width, 170), notes, steps=True, marked=marked)
        for stat, (y, title) in bands.WEAR_QUESTIONS.items()
    ]
    return [row for each in asked for row in crowds.lines(rows, [], each)]


def harm(kit: Kits, width: int = 440, **attacker: Any) -> Plot | Layout:
    """How likely is a round to do each amount of damage or more?

    Parameters
    ----------
    kit
        A kit of any system that has attack rules, to compare with no armor; or up to 24 to compare with each other,
        as a list or a mapping from name to kit.
    width
        The plot's width in pixels.
    **attacker
        The attacker and the situation, as for `al.odds`. For one kit, give one value each.
    """
    if isinstance(kit, Kit):
        return duels.harm(kit, width, **attacker)
    found = odds.damage_odds(_named(kit), **attacker)
    return alone([row for _, rows in found.groupby("unit", sort=False) for row in duels.each_or_more(rows, width)])


def chance_to_hit(kit: Kits, width: int = 480, **attacker: Any) -> Plot | Layout:
    """How often is a wearer hit at each attack bonus or OB?

    Parameters
    ----------
    kit
        A kit of any system that has attack rules, to compare with no armor; or up to 24 to compare with each other,
        as a list or a mapping from name to kit. Kits that meet an OB get a chart of their own.
    width
        The plot's width in pixels.
    **attacker
        The attacker and the situation, as for `al.odds`.
    """
    if isinstance(kit, Kit):
        plot = duels.hit_by_bonus(kit, (width, 210), attacker)
        if duels.is_readable(pd.DataFrame(plot.data["rows"])["series"]):
            return plot
    kits = duels.with_and_without(kit) if isinstance(kit, Kit) else _named(kit)
    found, axes = duels.by_bonus(kits, attacker)
    plots: list[Any] = []
    for along in {field.name: field for field in axes.values()}.values():
        rows = found[found["kit"].isin([name for name, field in axes.items() if field.name == along.name])]
        x = along.name, Axis(along.label, "d")
        asked = Question(duels.HOW_OFTEN, x, ("hit", duels.HIT), (width, 210))
        plots += crowds.every_line(rows.drop(columns="hp"), asked)
    return alone(plots)
