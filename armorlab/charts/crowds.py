"""Rows from the odds for many kits and attackers, as lines that can be told apart.

A kit is a colour. Whatever else varies, but for the axis, gives a small plot for each of its values.
"""

import math
from collections.abc import Iterator
from textwrap import wrap
from typing import Any, NamedTuple

import altair as alt
import numpy as np
import pandas as pd

from armorlab.charts.marks import Axis, dashes, lying_over
from armorlab.charts.plots import BLUE, GREEN, ORANGE, RED, SERIES, SKY, Chart, Data, Layout, Plot
from armorlab.core.errors import ArmorError
from armorlab.core.fields import show

MOST_PLOTS = 60
LETTER = 5.6
"""The width of a letter in a subtitle or a legend, in pixels."""
_RESULTS = ("hit", "mean_damage", "stopped", "mean_rounds", "round", "standing", "taken", "chance", "unit", "origin")
_REMARKS = ("critical", "note")
_SHAPES = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "triangle-right", "triangle-left")
_MOST_POINTS = 32
_SMALL = (215, 140)


class Question(NamedTuple):
    """What a chart of lines asks: the column and the axis of `x` and of `y`, and any `marked` value of `x`."""

    title: str
    x: tuple[str, Axis]
    y: tuple[str, Axis]
    size: tuple[int, int]
    notes: tuple[str, ...] = ()
    steps: bool = False
    marked: float | None = None


def varying(frame: pd.DataFrame, *ignored: str) -> dict[str, "pd.Series[bool]"]:
    """Each column that describes the attacker and varies for some kit, with the rows of those kits."""
    found = {}
    for name in frame.columns:
        if name in ("kit", *ignored, *_RESULTS) or str(name).split("_")[0] in _REMARKS or frame[name].nunique() < 2:
            continue
        alike = ["kit", "system"] if "system" in frame and name != "system" else ["kit"]
        if (varies := frame.groupby(alike, sort=False)[name].transform("nunique") > 1).any():
            found[name] = varies
    return found


def worded(column: "pd.Series[Any]") -> "pd.Series[str]":
    """A column's values as a label writes them, such as `bonus 3`."""
    name = "OB" if column.name == "ob" else column.name
    return f"{name} " + column.map(lambda value: show(value) if isinstance(value, float) else str(value))


def variants(frame: pd.DataFrame, names: list[str]) -> "pd.Series[str]":
    """What tells the rows of one kit apart, such as `bonus 3, damage 1d8`."""
    words = zip(*(worded(frame[name]) for name in names), strict=True)
    return pd.Series([", ".join(each) for each in words] if names else "", frame.index)


def parts(frame: pd.DataFrame, *ignored: str) -> Iterator[tuple[pd.DataFrame, list[str]]]:
    """The kits for which the same things vary, as OB does for some and the bonus for others, and those things."""
    varies = varying(frame, *ignored)
    if "system" in varies:
        named = frame["kit"].astype("str") + (" (" + frame["system"] + ")").where(varies.pop("system"), "")
        frame = frame.assign(kit=named)
    for _, rows in frame.groupby(list(varies.values()), sort=False) if varies else [(None, frame)]:
        yield rows.drop_duplicates(), [name for name, where in varies.items() if where[rows.index[0]]]


def _draw(rows: Data, asked: Question, names: tuple[str, ...], panes: int, look: str, width: int) -> Chart:
    (_, x), (_, y), height = asked.x, asked.y, asked.size[1]
    across = min(panes, 2 if panes == 4 else 3)
    room = width if panes == 1 else across * _SMALL[0]
    key_columns = max(1, int(room // (max(map(len, names)) * LETTER + 30)))
    key = alt.Legend(title=None, orient="bottom", columns=key_columns, labelLimit=room - 20, symbolLimit=0)
    shades = _ramp(len(names)) if len(names) > len(SERIES) else list(SERIES)
    colour = alt.Color("series:N", scale=alt.Scale(domain=list(names), range=shades), legend=key)
    tips = [alt.Tooltip("series:N", title="Line"), x.tip("x"), y.tip("y")]
    place = x.on(alt.X, "x").scale(zero=False, nice=False)
    if look == "words":
        place = alt.X("x:O", sort=None, title=x.title, axis=alt.Axis(labelAngle=-35, labelLimit=110))
        tips[1] = alt.Tooltip("x:N", title=x.title)
    base = alt.Chart().encode(place, y.on(alt.Y, "y"), colour, tooltip=tips)
    layers = [base.mark_line(strokeWidth=2, interpolate="step-after" if asked.steps else "linear").encode(dashes())]
    if look != "dense" and len(names) <= len(_SHAPES):
        # Hollow shapes show where one line lies on another.
        shape = alt.Shape("series:N", scale=alt.Scale(domain=list(names), range=list(_SHAPES)), legend=key)
        layers.append(base.mark_point(size=36 if panes == 1 else 16, strokeWidth=1.2, opacity=1).encode(shape))
    else:
        layers.append(base.mark_circle(size=30, opacity=0))  # for the tooltips
    if asked.marked is not None:
        rule = alt.Chart().transform_aggregate(rows="count()").transform_calculate(x=str(asked.marked))
        layers.append(rule.mark_rule(strokeDash=[3, 3], opacity=0.6).encode(place))
    notes = [line for note in asked.notes for line in wrap(note, max(int(room / LETTER), 20), max_lines=4)]
    title = alt.Title(asked.title, subtitle=notes or alt.Undefined)
    if panes == 1:
        return alt.layer(*layers, data=rows).properties(title=title, width=width, height=height)
    header = alt.Header(labelFontSize=11, labelFontWeight="bold", labelPadding=4, labelLimit=_SMALL[0] + 10)
    pane = alt.Facet("pane:N", sort=alt.EncodingSortField("order", op="min"), title=None, header=header)
    small = alt.layer(*layers, data=rows).properties(width=_SMALL[0], height=_SMALL[1])
    return small.facet(pane, columns=across, spacing=14).properties(title=title)


def _ramp(count: int) -> list[str]:
    """Colours in an order that the eye can follow, for more lines than there are distinct colours."""
    stops = np.array([list(bytes.fromhex(each[1:])) for each in (BLUE, SKY, GREEN, ORANGE, RED)])
    places = np.linspace(0, len(stops) - 1, count)
    channels = np.array([np.interp(places, range(len(stops)), channel) for channel in stops.T])
    return [f"#{bytes(each).hex()}" for each in channels.T.round().astype(int).tolist()]


def _plot(frame: pd.DataFrame, series: "pd.Series[str]", pane: "pd.Series[str]", asked: Question) -> Plot:
    x = frame[asked.x[0]]
    rows = pd.DataFrame({"series": series, "x": x, "y": frame[asked.y[0]]}, frame.index)
    if (panes := pane.nunique()) > 1:
        rows = rows.assign(pane=pane, order=pane.factorize()[0])
    rows["over"] = 0
    for _, alike in rows.groupby(pane, sort=False):
        paths = {name: zip(line["x"], line["y"], strict=True) for name, line in alike.groupby("series", sort=False)}
        rows.loc[alike.index, "over"] = alike["series"].map(lying_over(paths))
    look = "dense" if rows.groupby("series")["x"].nunique().max() > _MOST_POINTS else "points"
    fixed = {"names": tuple(rows["series"].unique()), "panes": panes, "look": look if is_number(x) else "words"}
    return Plot(_draw, {"rows": rows}, fixed | {"asked": asked, "width": asked.size[0]})


def is_number(column: "pd.Series[Any]") -> bool:
    """Whether a column can lie along an axis of numbers."""
    return column.dtype.kind in "iuf"


def lines(frame: pd.DataFrame, names: list[str], asked: Question) -> Layout:
    """Lines for one of the `parts`, in which the columns `names` vary besides the kit and the axis."""
    kit, variant = frame["kit"].astype("str"), variants(frame, names)
    kits = list(kit.unique())
    if len(kits) == 1 and names:
        first = max(names, key=lambda name: frame[name].nunique())
        if frame[first].nunique() <= MOST_PLOTS:  # with no other kit to compare, this takes the colours
            pane = variants(frame, [name for name in names if name != first])
            _refuse_past(pane.nunique())
            return [[_plot(frame, worded(frame[first]), pane, asked._replace(notes=(kits[0], *asked.notes)))]]
    groups = np.array_split(np.array(kits, dtype=object), math.ceil(len(kits) / len(SERIES)))
    _refuse_past(len(groups) * variant.nunique())
    plots = []
    for i, group in enumerate(groups, 1):
        own = kit.isin(group)
        title = f"{asked.title} ({i} of {len(groups)})" if len(groups) > 1 else asked.title
        plots.append([_plot(frame[own], kit[own], variant[own], asked._replace(title=title))])
    return plots


def _refuse_past(plots: int) -> None:
    if plots > MOST_PLOTS:
        raise ArmorError(
            f"These rows would take {plots:,} plots, and the limit is {MOST_PLOTS}. Give fewer kits or attackers, or "
            "choose some of the rows, as in rows[rows.bonus == 5]."
        )


def every_line(frame: pd.DataFrame, asked: Question) -> Layout:
    """Lines for any rows that have a `kit` and the two columns asked about."""
    found = parts(frame, asked.x[0], asked.y[0])
    return [row for rows, names in found for row in lines(rows, names, asked)]
