"""Charts of the ways of attacking that only one system has."""

from typing import TYPE_CHECKING, Any

import altair as alt

from armorlab.analysis.combat import outcomes, tactics
from armorlab.analysis.combat.grid import Grid
from armorlab.charts import marks
from armorlab.charts.duels import HIT
from armorlab.charts.marks import Axis
from armorlab.charts.plots import BLUE, ORANGE, RED, SKY, Plot
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit, as_kit
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.core.system import Columns
from armorlab.rulebooks import dicerank

if TYPE_CHECKING:
    from icepool import Die

_BONUS = Axis("Attack bonus", "d")
_DEGREES = ("none", "minor", "moderate", "critical")


def _one_attacker(found: Columns, *drawn: str) -> None:
    """Refuse rows in which more varies than a chart draws."""
    if len(set(zip(*(found[name].tolist() for name in drawn), strict=True))) < len(found["kit"]):
        raise ArmorError("This chart shows one attacker, so give each keyword one value. Or try damage_stopped.")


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
    grid = Grid.read(as_kit(kit), attacks=range(1, 7), direction=["front", "right", "rear"], **attacker)
    found = outcomes.hits(grid).columns()
    _one_attacker(found, "attacks", "direction")
    # Sides with the same odds share a line, as one would hide the other.
    front, right, rear = found["hit"].reshape(-1, 3).T.tolist()
    sides = {"front or left": front, "right": right, "rear": rear}
    if front == right == rear:
        sides = {"any side": front}
    elif front == right:
        sides = {"front, left or right": front, "rear": rear}
    elif right == rear:
        sides = {"front or left": front, "right or rear": rear}
    axes = {
        "x": Axis("Attacks in the round", "d", (1, 6)),
        "y": HIT,
        "series": "Attacked from",
        "size": (width, 210),
    }
    rows = [{"x": i + 1, "y": hits[i], "series": side} for i in range(6) for side, hits in sides.items()]
    return marks.lines(rows, title="How often does a fighter hit?", **axes)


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
    found = outcomes.damage(Grid.read(as_kit(kit), degree=[1, 2, 3], **attacker)).columns()
    _one_attacker(found, "degree", "taken")
    rows = [
        {"x": chance, "rank": taken, "label": _DEGREES[degree], "series": _DEGREES[taken]}
        for chance, taken, degree in zip(*(found[name].tolist() for name in ("chance", "taken", "degree")), strict=True)
    ]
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
    rows = [{"label": target, "x": hit} for target, hit in tactics.targets(as_kit(kit), bonus).items()]
    return Plot(
        marks.bars,
        {"rows": rows},
        {"title": "Where is the wearer easiest to hit?", "x": HIT, "width": width, "step": 27},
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
    grid = Grid.read(as_kit(kit), range(-4, 13), damage, mode=tactics.modes(kit.rules), **attacker)
    found = outcomes.summary(grid, hp=1).columns()
    _one_attacker(found, "bonus", "mode")
    axes = {"x": _BONUS, "y": Axis("Mean damage a round (hit points)"), "series": "Mode", "size": (width, 210)}
    rows = marks.records(found, x="bonus", y="mean_damage", series="mode")
    return marks.lines(rows, title="Which way of attacking hurts most?", **axes)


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
