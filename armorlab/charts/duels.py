"""Charts of combat odds."""

import math
from collections.abc import Callable
from textwrap import wrap
from typing import TYPE_CHECKING, Any

import altair as alt
import numpy as np
import pandas as pd

from armorlab.analysis.combat import fights, odds, tactics
from armorlab.charts import marks
from armorlab.charts.marks import SHARE, Axis, columns
from armorlab.charts.plots import BLUE, GREY, ORANGE, RED, SERIES, SKY, Chart, Data, Layout, Plot
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, show
from armorlab.core.kit import Kit, as_kit
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.core.system import HIT_POINTS
from armorlab.rulebooks import dicerank

if TYPE_CHECKING:
    from icepool import Die

_HIT = Axis("Chance that an attack hits", SHARE, (0, 1))
_BONUS = Axis("Attack bonus", "d")
_DEGREES = ("none", "minor", "moderate", "critical")
_RESULTS = ("hit", "mean_damage", "stopped", "mean_rounds", "round", "standing", "taken", "chance", "unit", "origin")
_REMARKS = ("critical", "note")
_LETTER = 5.6  # pixels, in a subtitle


def _labelled(frame: pd.DataFrame, along: str = "") -> pd.DataFrame:
    """A frame from the odds, with a `label` made of the kit and whatever varies, but for the axis `along`."""
    if not isinstance(frame, pd.DataFrame) or "kit" not in frame:
        return frame
    label, is_repeated = frame["kit"].astype("str"), False
    for name in frame.columns:
        if name in ("kit", along, *_RESULTS) or str(name).split("_")[0] in _REMARKS or frame[name].nunique() < 2:
            continue
        alike = ["kit", "system"] if "system" in frame and name != "system" else ["kit"]
        if (varies := frame.groupby(alike, sort=False)[name].transform("nunique") > 1).any():
            words = frame[name].map(lambda value: show(value) if isinstance(value, float) else str(value))
            words = " (" + words + ")" if name == "system" else f", {'OB' if name == 'ob' else name} " + words
            label += words.where(varies, "")
            is_repeated |= not varies.all()
    # A kit whose system ignores what varies has the same rows for each value of it.
    return frame.assign(label=label).drop_duplicates() if is_repeated else frame.assign(label=label)


def notes(frame: pd.DataFrame) -> list[str]:
    """What rows from the odds say of their figures; with several systems, each note names its own."""
    if not {"note", "system"} <= set(frame.columns):
        return []
    said = dict.fromkeys(zip(frame["system"].tolist(), frame["note"].tolist(), strict=True))
    return [f"{system}: {note}" if len(said) > 1 else note for system, note in said if isinstance(note, str)]


def _by_unit(plot: Callable[[pd.DataFrame, int], Plot], frame: pd.DataFrame, width: int) -> Plot | Layout:
    """A plot for each unit of harm, since degrees cannot be weighed against hit points."""
    frame = _labelled(frame)
    if not isinstance(frame, pd.DataFrame) or "unit" not in frame or frame["unit"].nunique() < 2:
        return plot(frame, width)
    return [[plot(rows, width)] for _, rows in frame.groupby("unit", sort=False)]


def _counted(frame: pd.DataFrame) -> str:
    """What a title adds if the rows' harm is not in hit points."""
    unit = frame["unit"].iloc[0] if "unit" in frame and len(frame) else HIT_POINTS
    return "" if unit == HIT_POINTS else f", in {unit}"


def damage_stopped(odds: pd.DataFrame, width: int = 420) -> Plot | Layout:
    """How much of an attacker's damage does each kit stop?

    Parameters
    ----------
    odds
        Rows from `al.odds`.
    width
        The plot's width in pixels.
    """
    return _by_unit(stopped_in_one_unit, odds, width)


def stopped_in_one_unit(odds: pd.DataFrame, width: int) -> Plot:
    """The plot of `damage_stopped`, from rows that each have a `label`."""
    rows = columns(odds, "al.odds", label="label", x="stopped")
    least = rows["x"].min()  # some armor is worse than none
    axis = Axis("Share of an unarmored wearer's damage", SHARE, (math.floor(least * 4) / 4 if least < -1e-9 else 0, 1))
    return Plot(
        marks.bars,
        {"rows": rows},
        {"title": f"How much damage is stopped{_counted(odds)}?", "x": axis, "width": width, "coloured": True},
    )


def survival(standing: pd.DataFrame, width: int = 560) -> Plot | Layout:
    """How likely is each wearer to be standing after each round?

    Parameters
    ----------
    standing
        Rows from `al.survival`.
    width
        The plot's width in pixels.
    """
    return _by_unit(standing_in_one_unit, standing, width)


def standing_in_one_unit(standing: pd.DataFrame, width: int, height: int = 190) -> Plot:
    """The plot of `survival`, from rows that each have a `label`."""
    rows = columns(standing, "al.survival", x="round", y="standing", series="label")
    axes = {"x": Axis("Rounds fought", "d"), "y": Axis("Chance of still standing", SHARE, (0, 1))}
    fixed = {
        "title": f"Who is still standing{_counted(standing)}?",
        "series": "",
        "size": (width, height),
        "key_columns": 4 if width >= 600 else 2,
        "notes": tuple(line for note in notes(standing) for line in wrap(note, max(int(width / _LETTER), 20))),
    }
    return Plot(marks.lines, {"rows": rows}, axes | fixed)


def damage_taken(chances: pd.DataFrame, width: int = 560) -> Plot | Layout:
    """How likely is each amount of damage in a round?

    Parameters
    ----------
    chances
        Rows from `al.damage_odds`.
    width
        The plot's width in pixels.
    """
    return _by_unit(_taken_in_one_unit, chances, width)


def _taken_in_one_unit(chances: pd.DataFrame, width: int) -> Plot:
    rows = columns(chances, "al.damage_odds", x="taken", y="chance", series="label")
    fixed = {
        "title": "How much gets through in a round?",
        "x": f"Damage taken{_counted(chances)}",
        "y": Axis("Chance", SHARE),
        "width": width,
    }
    return Plot(marks.clusters, {"rows": rows}, fixed)


def break_even(points: pd.DataFrame, width: int = 560) -> Plot:
    """How many points of AC is each point of soak worth?

    Parameters
    ----------
    points
        Rows from `al.break_even`.
    width
        The plot's width in pixels.
    """
    rows = columns(points, "al.break_even", x="soak", y="armor_class", damage="damage", bonus="bonus")
    rows["series"] = rows["damage"] + rows["bonus"].map(" at {:+}".format)
    axes = {"x": Axis("Soak (damage off each hit)", "d"), "y": Axis("AC that stops as much (points)")}
    fixed = {"title": "What is soak worth in AC?", "series": "Attacker", "size": (width, 150)}
    return Plot(marks.lines, {"rows": rows}, axes | fixed)


def _with_and_without(kit: Kit) -> dict[str, Kit]:
    return {"this kit": as_kit(kit), "no armor": kit.rules.wear(**kit.wearer)}


def _draw_or_more(rows: Data, unit: str, colours: tuple[str, ...], size: tuple[int, int]) -> Chart:
    x, y = Axis(f"Damage in a round ({unit})", "d"), Axis("Chance of this much or more", SHARE)
    legend = alt.Legend(title=None, orient="bottom", columns=2)
    order = alt.EncodingSortField("order", op="min")  # a kit keeps its colour when the mean in its name changes
    colour = alt.Color("series:N", sort=order, scale=alt.Scale(range=list(colours)), legend=legend)
    tips = [alt.Tooltip("series:N", title="Kit"), x.tip("x"), y.tip("y")]
    line = alt.Chart(rows).mark_line(point=alt.OverlayMarkDef(size=16), strokeWidth=2)
    line = line.encode(x.on(alt.X, "x").scale(zero=False, nice=False), y.on(alt.Y, "y"), colour, tooltip=tips)
    return line.properties(title="How much gets through?", width=size[0], height=size[1])


def or_more(chances: pd.DataFrame, size: tuple[int, int], colours: tuple[str, ...] = SERIES) -> Plot:
    """For each kit in rows from `al.damage_odds`, the chance of taking each amount or more."""
    names, taken, chance = (chances[column].to_numpy() for column in ("kit", "taken", "chance"))
    most = max(int(taken.max()), 2)
    rows = []
    for order, name in enumerate(dict.fromkeys(names)):
        own = names == name
        if len(set(taken[own])) < own.sum():
            raise ArmorError("This chart shows one attacker, so give each keyword one value. Or try damage_taken.")
        exactly = np.bincount(taken[own], chance[own], most + 1)
        at_least = exactly[::-1].cumsum()[::-1].tolist()
        series = f"{name}: mean {round(float(taken[own] @ chance[own]), DECIMALS):.2f}"
        rows += [{"series": series, "order": order, "x": x, "y": at_least[x]} for x in range(1, most + 1)]
    unit = chances["unit"].iloc[0]
    return Plot(_draw_or_more, {"rows": rows}, {"unit": unit, "colours": colours, "size": size})


def harm(kit: Kit, width: int = 440, **attacker: Any) -> Plot:
    """How likely is a round to do each amount of damage or more, with the kit and without?

    Parameters
    ----------
    kit
        A kit of any system that has attack rules.
    width
        The plot's width in pixels.
    **attacker
        The attacker and the situation, as for `al.odds`, with one value each.
    """
    return or_more(odds.damage_odds(_with_and_without(kit), **attacker), (width, 230), (BLUE, GREY))


def chance_to_hit(kit: Kit, width: int = 480, **attacker: Any) -> Plot:
    """How often is a wearer hit at each attack bonus or OB, with the kit and without?

    Parameters
    ----------
    kit
        A kit of any system that has attack rules.
    width
        The plot's width in pixels.
    **attacker
        The attacker and the situation, as for `al.odds`.
    """
    return hit_by_bonus(as_kit(kit), (width, 210), attacker)


def hit_by_bonus(kit: Kit, size: tuple[int, int], attacker: dict[str, Any]) -> Plot:
    """The plot of `chance_to_hit`."""
    own, attacker = fights.combat(kit.rules).own_bonus, dict(attacker)
    along = fights.situation_fields(kit.rules)[own] if own else fights.BONUS
    attacker.setdefault(along.name, np.linspace(*along.slider, 16).round() if own and along.slider else range(-2, 13))
    attacker.setdefault("hp", 1)  # the chance to hit does not depend on it, and 1 is quickest
    found = odds.odds(_with_and_without(kit), **attacker)
    rows = columns(_labelled(found, along.name), "al.odds", x=along.name, y="hit", series="label")
    x = Axis(along.label, "d")
    fixed = {"title": "How often is the wearer hit?", "x": x, "y": _HIT, "series": "", "size": size}
    return Plot(marks.lines, {"rows": rows}, fixed)


def shield_use(kit: Kit, width: int = 480, **attacker: Any) -> Plot:
    """AD&D: how often does an attack hit, as more attacks a round use up the shield?

    Parameters
    ----------
    kit
        An AD&D kit.
    width
        The plot's width in pixels.
    **attacker
        The attacker and the situation, as for `al.odds`.
    """
    found = odds.odds(as_kit(kit), hp=1, attacks=range(1, 7), direction=["front", "right", "rear"], **attacker)
    sides = {"front": "front or left", "right": "right", "rear": "rear"}
    # Sides with the same odds share a line, as one would hide the other.
    front, right, rear = (found["direction"] == side for side in sides)
    if found["hit"][front].tolist() == found["hit"][right].tolist() == found["hit"][rear].tolist():
        found, sides["front"] = found[front], "any side"
    elif found["hit"][front].tolist() == found["hit"][right].tolist():
        found, sides["front"] = found[~right], "front, left or right"
    elif found["hit"][right].tolist() == found["hit"][rear].tolist():
        found, sides["rear"] = found[~right], "right or rear"
    found = found.assign(side=found["direction"].map(sides))
    axes = {
        "x": Axis("Attacks in the round", "d", (1, 6)),
        "y": _HIT,
        "series": "Attacked from",
        "size": (width, 210),
    }
    rows = columns(found, "al.odds", x="attacks", y="hit", series="side")
    return Plot(marks.lines, {"rows": rows}, axes | {"title": "How often does a fighter hit?"})


def armor_check(kit: Kit, width: int = 440, **attacker: Any) -> Plot:
    """Dice rank: what is left of each degree of attack after the armor check?

    Parameters
    ----------
    kit
        A dice rank kit.
    width
        The plot's width in pixels.
    **attacker
        The attacker and the situation, as for `al.odds`.
    """
    found = odds.damage_odds(as_kit(kit), degree=[1, 2, 3], **attacker)
    names = dict(enumerate(_DEGREES))
    rows = columns(found, "al.damage_odds", x="chance", rank="taken")
    rows = rows.assign(label=found["degree"].map(names), series=found["taken"].map(names))
    fixed = {"title": "What gets through the armor check?", "y": "Degree of the attack", "series": "Effect"}
    return Plot(
        marks.stacks, {"rows": rows}, fixed | {"order": _DEGREES, "colours": (BLUE, SKY, ORANGE, RED), "width": width}
    )


def weak_zones(kit: Kit, bonus: int = 5, width: int = 420) -> Plot:
    """Zones: where is a wearer easiest to hit?

    Parameters
    ----------
    kit
        A zones kit.
    bonus
        The attack bonus.
    width
        The plot's width in pixels.
    """
    rows = columns(tactics.targets(as_kit(kit), bonus), "al.odds", label="target", x="hit")
    return Plot(
        marks.bars,
        {"rows": rows},
        {"title": "Where is the wearer easiest to hit?", "x": _HIT, "width": width, "step": 27},
    )


def attack_modes(kit: Kit, damage: "str | int | Die" = "1d8", width: int = 480, **attacker: Any) -> Plot:
    """Impact: which mode does most damage to this kit at each attack bonus?

    Parameters
    ----------
    kit
        An impact kit.
    damage
        The weapon's damage, as dice notation or an `icepool.Die`.
    width
        The plot's width in pixels.
    **attacker
        The attacker and the situation, as for `al.odds`.
    """
    found = odds.odds(as_kit(kit), range(-4, 13), damage, hp=1, mode=tactics.modes(kit.rules), **attacker)
    axes = {"x": _BONUS, "y": Axis("Mean damage a round (hit points)"), "series": "Mode", "size": (width, 210)}
    rows = columns(found, "al.odds", x="bonus", y="mean_damage", series="mode")
    return Plot(marks.lines, {"rows": rows}, axes | {"title": "Which way of attacking hurts most?"})


def mode_switch(rules: Ruleset, damage: "str | int | Die" = "1d8", bow: bool = True) -> Plot:
    """Impact: against what armor and at what bonus should an archer, or a spearman if not `bow`, switch mode?

    Parameters
    ----------
    rules
        The impact rules.
    damage
        The weapon's damage, as dice notation or an `icepool.Die`.
    bow
        Whether the weapon is a bow, whose damage is not halved for impact.
    """
    found = tactics.best_modes(rules, damage, bow)
    tip = found["best"] + found["mean_damage"].map(" does {:.2f} a round".format)
    rows = found.assign(x=found["soak"], y=found["bonus"], text=found["mean_damage"].map("{:.1f}".format), tip=tip)
    scale = alt.Scale(domain=["impact", "piercing", "either"], range=[ORANGE, SKY, "#DDDDDD"])
    colour = alt.Color("best:N", scale=scale, legend=alt.Legend(title="Better mode"))
    weapon = "A bow" if bow else "A spear, halved for impact,"
    who = f"{weapon} doing {found['damage'].iloc[0]}; tiles give mean damage"
    fixed = {
        "title": alt.Title("When should an attacker switch mode?", subtitle=who),
        "colour": colour,
        "dark": "false",
    }
    return Plot(marks.tiles, {"rows": rows}, fixed | {"x": "Armor (points)", "y": "Attack bonus", "step": (40, 22)})


def method_gap(rules: Ruleset) -> Plot:
    """Dice rank: where do the points and coverage methods give different ranks?

    Parameters
    ----------
    rules
        The dice rank rules.
    """
    found = dicerank.method_ranks(as_rules(rules))
    text = found["points_rank"].astype("str") + " / " + found["coverage_rank"].astype("str")
    rows = found.assign(x=found["material"], y=found["shape"], text=text, tip=found["pieces"])
    scale = alt.Scale(domain=[-5, 0, 5], range=[BLUE, "#F7F7F7", RED], clamp=True, interpolate="rgb")
    colour = alt.Color("gap:Q", scale=scale, legend=alt.Legend(title=["Ranks worse", "by points"], format="d"))
    title = alt.Title("Where do the two methods disagree?", subtitle="Rank by points / by coverage. Lower is better.")
    fixed = {"title": title, "x": "Material", "y": "Areas covered", "colour": colour, "step": (68, 28)}
    return Plot(marks.tiles, {"rows": rows}, fixed | {"dark": "abs(datum.gap) > 3"})
