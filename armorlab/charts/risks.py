"""Charts of whether piecemeal armor is worth wearing."""

from typing import Any

import altair as alt
import pandas as pd

from armorlab.analysis.combat import worth
from armorlab.analysis.combat.worth import NO_ARMOR, RISKS, THIS_KIT
from armorlab.charts import bands
from armorlab.charts.marks import SHARE, Axis, columns
from armorlab.charts.plots import BLUE, GREY, INK, ORANGE, Chart, Data, Layout, Plot
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.rulebooks.piecemeal import curves, judging
from armorlab.rulebooks.piecemeal.attacks import OB

_AXES = {"critical": Axis(RISKS["critical"], SHARE, (0, 1)), "mean_damage": Axis(RISKS["mean_damage"])}
_OBS = range(0, 151, 10)
_HEIGHT = 190


def _draw_column(rows: Data, title: tuple[str, ...], colours: tuple[tuple[str, str], ...], align: Any) -> Chart:
    """One column of a table of bars. Every row has an `x` from 0 to 1, and its `text`."""
    names = alt.Axis(ticks=False, domain=False, labelPadding=6)  # on every column, as a page may wrap at any
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-0.45, 1], nice=False))
    base = alt.Chart(rows).encode(alt.Y("armor:N", sort=None, title=None, axis=names))
    bases, shades = zip(*colours, strict=True)
    colour = alt.Color("base:N", scale=alt.Scale(domain=bases, range=shades), legend=None)
    layers = [
        base.transform_filter(f"datum.armor == '{THIS_KIT}'").mark_rect(color=INK, opacity=0.1),
        base.mark_bar(size=11).encode(x, colour),
        alt.Chart(rows).transform_filter("datum.rule").mark_rule(color=INK, strokeDash=[3, 3], opacity=0.45).encode(x),
        base.mark_text(align=align, x=32 if align == "right" else 2, fontSize=11, color=INK).encode(text="text:N"),
    ]
    heading = alt.Title(title[0], subtitle=title[1], fontSize=12, anchor="start", frame="group")
    return alt.layer(*layers).properties(title=heading, width=116, height=alt.Step(16))


def _scaled(values: list[Any]) -> list[float]:
    sizes = [0 if pd.isna(value) else abs(value) for value in values]
    return [size / (max(sizes) or 1) for size in sizes]


def worth_wearing(
    subject: Kit | Ruleset, weapon: str | None = None, ob: int = OB.default, by: str = worth.RISK.default
) -> Layout:
    """What does each armor type save this wearer from, what does it cost them, and when are they safer without it?

    Parameters
    ----------
    subject, weapon, ob, by
        As for `al.safer_unarmored`.
    """
    rules, kit = curves.subject(subject)
    found = worth.armor_type_odds(subject, weapon, OB.read(ob))
    quickness = worth.safer_unarmored(subject, weapon, ob, by)["quickness_bonus"].tolist()
    armor, types, bases, critical, hits, maneuver = (
        found[name].tolist() for name in ("armor", "armor_type", "base", "critical", "mean_damage", "maneuver")
    )
    cheapest = {each.values["armor_type"]: each.values["bow_modifier"] for each in reversed(worth.shelf(rules))}
    bow = [cheapest.get(armor_type) for armor_type in types]
    if kit:
        bow[-1] = kit.values["bow_modifier"]
    measure = "criticals" if worth.RISK.read(by) == "critical" else "hits"
    table = {
        ("Chance of a critical", "Dashes: no armor"): (critical, [f"{each:.0%}" for each in critical]),
        ("Mean hits an attack", "Dashes: no armor"): (_scaled(hits), [f"{each:.1f}" for each in hits]),
        ("Maneuver modifier", "At this armor skill"): (_scaled(maneuver), list(map(str, maneuver))),
        ("Bow modifier", "In the cheapest kit"): (_scaled(bow), ["no kit" if b is None else str(b) for b in bow]),
        ("Safer with no armor", f"By {measure}, at Quickness"): (
            [0] * len(armor),
            [
                "",
                *(
                    f"not up to +{worth.MOST_QUICKNESS}" if pd.isna(each) else f"+{each:.0f} or more"
                    for each in quickness
                ),
            ],
        ),
    }
    labels = [
        name if name in (NO_ARMOR, THIS_KIT) else f"{base}, {name}" for name, base in zip(armor, bases, strict=True)
    ]
    colours = ((judging.NONE, GREY), *bands.base_colours(rules))
    plots = []
    for place, (title, (lengths, texts)) in enumerate(table.items()):
        rows = [
            {"armor": label, "base": base, "x": x, "text": text, "rule": place < 2 and label == NO_ARMOR}
            for label, base, x, text in zip(labels, bases, lengths, texts, strict=True)
        ]
        align = "left" if place == len(table) - 1 else "right"  # the last column is of words alone
        fixed = {"title": title, "colours": colours, "align": align}
        plots.append(Plot(_draw_column, {"rows": rows}, fixed))
    return [plots]


def _draw_by_ob(rows: Data, you: Data, y: Axis, width: int) -> Chart:
    x = Axis(OB.label, "d", (_OBS[0], _OBS[-1]))
    base = alt.Chart(rows).encode(x.on(alt.X, "ob"), y.on(alt.Y, "risk"), detail="armor:N")
    is_named = f"datum.armor == '{THIS_KIT}' || datum.armor == '{NO_ARMOR}'"
    scale = alt.Scale(domain=[THIS_KIT, NO_ARMOR, "each armor type"], range=[BLUE, ORANGE, GREY])
    colour = alt.Color("armor:N", scale=scale, legend=alt.Legend(title=None, orient="bottom", symbolType="stroke"))
    tips = [alt.Tooltip("armor:N", title="Armor"), x.tip("ob"), y.tip("risk")]
    layers = [
        base.mark_line(color=GREY, opacity=0.45, strokeWidth=1).encode(tooltip=tips[0]),
        alt.Chart(you).mark_rule(color=GREY, strokeDash=[3, 3], clip=True).encode(x.on(alt.X, "ob")),
        base.transform_filter(is_named).mark_line(point={"size": 18}, strokeWidth=2.5).encode(colour, tooltip=tips),
    ]
    title = alt.Title(
        "How does the risk rise with the attacker's OB?", subtitle="Hover over a line for its armor type."
    )
    return alt.layer(*layers).properties(title=title, width=width, height=_HEIGHT)


def risk_by_ob(
    subject: Kit | Ruleset,
    weapon: str | None = None,
    ob: int | None = None,
    by: str = worth.RISK.default,
    width: int = 520,
) -> Plot:
    """How does the risk rise with the attacker's OB: in a kit, with no armor, and in each armor type?

    Parameters
    ----------
    subject, weapon, by
        As for `al.safer_unarmored`.
    ob
        An OB to mark.
    width
        The plot's width in pixels.
    """
    found, by = worth.armor_type_odds(subject, weapon, _OBS), worth.RISK.read(by)
    rows = pd.DataFrame({"armor": found["armor"], "ob": found["ob"], "risk": found[by]})
    you = [] if ob is None else [{"ob": OB.read(ob)}]
    return Plot(_draw_by_ob, {"rows": rows, "you": you}, {"y": _AXES[by], "width": width})


def _draw_purses(rows: Data, x: Axis, y: Axis, width: int) -> Chart:
    tips = [alt.Tooltip("pieces:N", title="Kit"), x.tip("price"), y.tip("risk")]
    base = alt.Chart(rows).encode(x.on(alt.X, "price"), y.on(alt.Y, "risk"))
    layers = [
        base.mark_line(interpolate="step-after", color=BLUE, strokeWidth=2),
        base.mark_circle(size=70, color=BLUE, opacity=1).encode(tooltip=tips),
        base.mark_text(align="left", dx=3, dy=-9, fontSize=10, color=INK).encode(text="armor_type:N"),
    ]
    title = alt.Title("What is the safest kit for each purse?", subtitle="Numbers are armor types.")
    return alt.layer(*layers).properties(title=title, width=width, height=_HEIGHT)


def safest_kits(kits: pd.DataFrame, by: str = worth.RISK.default, width: int = 520) -> Plot:
    """How much safety does each purse buy?

    Parameters
    ----------
    kits
        Rows from `al.safest_kits`.
    by
        The risk to draw: "critical" or "mean_damage".
    width
        The plot's width in pixels.
    """
    by = worth.RISK.read(by)
    rows = columns(kits, "al.safest_kits", price="price", risk=by, armor_type="armor_type", pieces="pieces")
    return Plot(_draw_purses, {"rows": rows}, {"x": Axis("Purse (pence)"), "y": _AXES[by], "width": width})
