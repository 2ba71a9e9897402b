"""The chart of a frontier."""

import altair as alt
import pandas as pd

from armorlab.analysis.search import foes
from armorlab.charts.marks import Axis, columns
from armorlab.charts.plots import BLUE, GREY, INK, RED, SKY, YELLOW, Chart, Data, Plot
from armorlab.core.names import Names
from armorlab.core.query import Query
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.render import html


def _draw(rows: Data, x: Axis, y: Axis, weight: str, flip: bool, width: int) -> Chart:
    level = y.on(alt.Y, "level").scale(zero=False, padding=12, reverse=flip, nice=False)
    tips = [alt.Tooltip("pieces:N", title="Kit"), y.tip("level"), x.tip("cost")]
    if weight:
        tips.append(Axis(weight).tip("weight"))
    base = alt.Chart(rows).encode(x.on(alt.X, "cost"), level, tooltip=tips)
    shades = alt.Scale(range=[YELLOW, SKY, BLUE, "#5B2A86"], interpolate="rgb")
    legend = alt.Legend(title=weight, orient="bottom", titleOrient="left", gradientLength=160)
    colour = alt.Color("weight:Q", scale=shades, legend=legend) if weight else alt.value(BLUE)
    joins = base.mark_line(color=GREY, strokeWidth=1).encode(detail="level:N")
    dots = base.mark_circle(size=90, opacity=1, stroke=INK, strokeWidth=0.5, cursor="pointer").encode(color=colour)
    ring = base.transform_filter("datum.chosen").mark_point(size=300, stroke=RED, strokeWidth=3, opacity=1)
    return alt.layer(joins, dots, ring).properties(title="What does each step of armor cost?", width=width, height=260)


def frontier(
    kits: pd.DataFrame, rules: Ruleset, chosen: int | None = None, width: int = 640, *, by: str | None = None
) -> Plot:
    """What does each step of armor cost and weigh?

    Parameters
    ----------
    kits
        Rows from `al.frontier` or `al.upgrades`.
    rules
        The rules that they were found under.
    chosen
        The index of a row to ring.
    width
        In pixels.
    by
        The stat to draw upward: the one that the search ranked by, unless given.
    """
    system = as_rules(rules).system
    searched = getattr(kits, "attrs", {}).get("by", system.headline)
    odds = [name for name in getattr(kits, "columns", ()) if foes.is_result(rules, name)]
    name = Names([*odds, *rules.stat_names]).find(searched if by is None else by, "stat", rules.label)
    stat = foes.stat(name) if name in odds else system.stat(name)
    rows = columns(kits, "al.frontier", pieces="pieces", level=stat.name)
    words = [html.stored_words(rules, str(text)) for text in rows["pieces"]]
    rows = rows.assign(pieces=words, pick=kits.index, chosen=kits.index == chosen)
    if rows["level"].dtype == bool:
        rows["level"] = rows["level"].astype(int)
    costs = [system.stat(name) for name in Query(rules).costs if name in kits]
    if costs:
        title = costs[0].title.replace(costs[0].label, "To pay") if "cost" in kits else costs[0].title
        rows["cost"], x = kits["cost" if "cost" in kits else costs[0].name], Axis(title)
    else:
        rows["cost"], x = [len(rules.wear(text).pieces) for text in kits["pieces"]], Axis("Pieces worn", "d")
    weight = ""
    if len(costs) > 1:
        rows["weight"], weight = kits["weight"], costs[1].title
    y = Axis(stat.title) if kits[stat.name].dtype.kind == "f" else Axis(stat.title, "d")
    if name in odds and stat.unit:
        y = Axis(stat.title, ".0%")
    return Plot(_draw, {"rows": rows}, {"x": x, "y": y, "weight": weight, "flip": stat.better < 0, "width": width})
