"""The chart of a frontier."""

import altair as alt
import pandas as pd

from armorlab.charts.marks import Axis, columns
from armorlab.charts.plots import BLUE, GREY, INK, RED, SKY, YELLOW, Chart, Data, Plot
from armorlab.core.ruleset import Ruleset, as_rules


def _draw(rows: Data, x: Axis, y: Axis, weight: str, flip: bool, width: int) -> Chart:
    level = y.on(alt.Y, "level").scale(zero=False, padding=12, reverse=flip, nice=False)
    tips = [
        alt.Tooltip("pieces:N", title="Kit"),
        y.tip("level"),
        x.tip("cost"),
        *([Axis(weight).tip("weight")] * bool(weight)),
    ]
    base = alt.Chart(rows).encode(x.on(alt.X, "cost"), level, tooltip=tips)
    shades = alt.Scale(range=[YELLOW, SKY, BLUE, INK], interpolate="rgb")
    legend = alt.Legend(title=weight, orient="bottom", titleOrient="left", gradientLength=160)
    colour = alt.Color("weight:Q", scale=shades, legend=legend) if weight else alt.value(BLUE)
    joins = base.mark_line(color=GREY, strokeWidth=1).encode(detail="level:N")
    dots = base.mark_circle(size=90, opacity=1, stroke=INK, strokeWidth=0.5, cursor="pointer").encode(color=colour)
    ring = base.transform_filter("datum.chosen").mark_point(size=300, stroke=RED, strokeWidth=3, opacity=1)
    return alt.layer(joins, dots, ring).properties(title="What does each step of armor cost?", width=width, height=260)


def frontier(kits: pd.DataFrame, rules: Ruleset, chosen: int | None = None, width: int = 640) -> Plot:
    """What does each step of armor cost and weigh? Takes rows from `al.frontier`; `chosen` rings one of them."""
    system = as_rules(rules).system
    stat = system.stat(system.headline)
    rows = columns(kits, "al.frontier", pieces="pieces", level=stat.name).assign(
        pick=kits.index, chosen=kits.index == chosen
    )
    if "price" in kits:
        rows["cost"], x = kits["cost" if "cost" in kits else "price"], Axis(system.stat("price").title, ",~f")
    else:
        rows["cost"], x = [len(rules.wear(text).pieces) for text in kits["pieces"]], Axis("Pieces worn", "d")
    weight = system.stat("weight").title if "weight" in kits else ""
    fixed = {"x": x, "y": Axis(stat.title, "d"), "weight": weight, "flip": stat.better < 0, "width": width}
    return Plot(_draw, {"rows": rows.assign(weight=kits["weight"]) if weight else rows}, fixed)
