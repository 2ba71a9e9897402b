"""Charts of combat odds."""

import math
from collections.abc import Callable, Sequence
from textwrap import wrap
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from armorlab.analysis.combat import fights, odds, outcomes
from armorlab.analysis.combat.grid import Grid
from armorlab.charts import crowds, marks
from armorlab.charts.crowds import LETTER, Question
from armorlab.charts.marks import SHARE, Axis, columns
from armorlab.charts.plots import BLUE, GREY, SERIES, Chart, Data, Layout, Plot, alone
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, Field
from armorlab.core.kit import Kit, as_kit
from armorlab.core.system import HIT_POINTS, Columns

Found = pd.DataFrame | Columns
"""Rows from the odds: a user's, or the plain columns that panels work with."""
HIT = Axis("Chance that an attack hits", SHARE, (0, 1))
HOW_OFTEN = "How often is the wearer hit?"
_STANDING = {"x": Axis("Rounds fought", "d"), "y": Axis("Chance of still standing", SHARE, (0, 1))}
_OR_MORE = Axis("Chance of this much or more", SHARE)
_MOST_IN_CLUSTER = 4
_MOST_BARS_A_KIT = 3
_THINNEST_BAR = 5  # pixels
_TITLES = {"bonus": "Attack bonus", "ob": "Attacker's OB", "attacks": "Attacks a round"}


def _labelled(frame: pd.DataFrame, along: str = "") -> pd.DataFrame:
    """A frame from the odds, with a `label` made of the kit and whatever varies, but for the axis `along`."""
    label, is_repeated = frame["kit"].astype("str"), False
    for name, varies in crowds.varying(frame, along).items():
        words = " (" + frame[name] + ")" if name == "system" else ", " + crowds.worded(frame[name])
        label += words.where(varies, "")
        is_repeated |= not varies.all()
    # A kit whose system ignores what varies has the same rows for each value of it.
    return frame.assign(label=label).drop_duplicates() if is_repeated else frame.assign(label=label)


def is_readable(labels: "pd.Series[str]") -> bool:
    """Whether each line would have a colour of its own, and a name that a panel's legend has room for."""
    names = labels.unique()
    return len(names) <= len(SERIES) and all(len(name) <= 44 for name in names)


def notes(frame: Found) -> list[str]:
    """What rows from the odds say of their figures; with several systems, each note names its own."""
    if "note" not in frame or "system" not in frame:
        return []
    said = dict.fromkeys(zip(frame["system"].tolist(), frame["note"].tolist(), strict=True))
    return [f"{system}: {note}" if len(said) > 1 else note for system, note in said if isinstance(note, str)]


def _by_unit(
    plot: Callable[[pd.DataFrame, int], Layout], frame: pd.DataFrame, width: int, source: str, *needed: str
) -> Plot | Layout:
    """Plots for each unit of harm, since degrees cannot be weighed against hit points."""
    if columns(frame, source, **{name: name for name in ("kit", *needed)}).empty:
        raise ArmorError(f"There are no rows to draw. Pass some of those that {source} gives.")
    frame = frame.reset_index(drop=True)
    units = [rows for _, rows in frame.groupby("unit", sort=False)] if "unit" in frame else [frame]
    return alone([row for rows in units for row in plot(rows, width)])


def _unit(frame: Found) -> str:
    return next(iter(frame["unit"]), HIT_POINTS) if "unit" in frame else HIT_POINTS


def _counted(frame: Found) -> str:
    """What a title adds if the rows' harm is not in hit points."""
    return "" if _unit(frame) == HIT_POINTS else f", in {_unit(frame)}"


def damage_stopped(odds: pd.DataFrame, width: int = 420) -> Plot | Layout:
    """How much of an attacker's damage does each kit stop?

    Parameters
    ----------
    odds
        Rows from `al.odds`. Up to three attackers give bars, and more give a line for each kit.
    width
        The plot's width in pixels.
    """
    return _by_unit(_stopped, odds, width, "al.odds", "stopped")


def _stopped(odds: pd.DataFrame, width: int) -> Layout:
    plots: list[Sequence[Plot]] = []
    title, axis = f"How much damage is stopped{_counted(odds)}?", _stopped_axis(odds)
    odds = odds.drop(columns=["hp", "mean_rounds"], errors="ignore").drop_duplicates()  # they change no share
    parts = [(rows, names, crowds.variants(rows, names)) for rows, names in crowds.parts(odds)]
    if len(parts) > 1 and all(variant.nunique() <= _MOST_BARS_A_KIT for _, _, variant in parts):
        return [[stopped_in_one_unit(_labelled(odds), width)]]
    for rows, names, variant in parts:
        if not names:
            plots.append([stopped_in_one_unit(rows.assign(label=rows["kit"]), width)])
        elif variant.nunique() <= _MOST_BARS_A_KIT:
            bars = pd.DataFrame({"label": rows["kit"], "series": variant, "x": rows["stopped"]})
            plots.append([Plot(marks.grouped_bars, {"rows": bars}, {"title": title, "x": axis, "width": width})])
        else:
            spans = [name for name in names if crowds.is_number(rows[name]) and rows[name].nunique() > _MOST_BARS_A_KIT]
            along = str(rows[spans or names].nunique().idxmax())
            x = marks.number_axis(_TITLES.get(along, along.replace("_", " ").capitalize()), rows[along].tolist())
            y = axis._replace(title="Share of damage stopped")
            asked = Question(title, (along, x), ("stopped", y), (width, 220))
            plots += crowds.lines(rows, [name for name in names if name != along], asked)
    return plots


def _stopped_axis(odds: Found) -> Axis:
    least = min((share for share in odds["stopped"].tolist() if pd.notna(share)), default=0)  # armor can make it worse
    return Axis("Share of an unarmored wearer's damage", SHARE, (math.floor(least * 4) / 4 if least < -1e-9 else 0, 1))


def stopped_in_one_unit(odds: Found, width: int) -> Plot:
    """The bars of `damage_stopped`, from rows that each have a `label`."""
    rows = marks.records(odds, label="label", x="stopped")
    fixed = {"title": f"How much damage is stopped{_counted(odds)}?", "x": _stopped_axis(odds), "width": width}
    return Plot(marks.bars, {"rows": rows}, fixed | {"coloured": len(rows) <= len(SERIES)})


def survival(standing: pd.DataFrame, width: int = 560) -> Plot | Layout:
    """How likely is each wearer to be standing after each round?

    Parameters
    ----------
    standing
        Rows from `al.survival`.
    width
        The plot's width in pixels.
    """
    return _by_unit(_standing, standing, width, "al.survival", "round", "standing")


def _standing(standing: pd.DataFrame, width: int) -> Layout:
    if is_readable((rows := _labelled(standing))["label"]):
        return [[standing_in_one_unit(rows, width)]]
    x, y = ("round", _STANDING["x"]), ("standing", _STANDING["y"])
    title = f"Who is still standing{_counted(standing)}?"
    return crowds.every_line(standing, Question(title, x, y, (width, 190), tuple(notes(standing))))


def standing_in_one_unit(standing: Found, width: int, height: int = 190) -> Plot:
    """The plot of `survival`, from rows that each have a `label`."""
    rows = marks.records(standing, x="round", y="standing", series="label")
    fixed = {
        "title": f"Who is still standing{_counted(standing)}?",
        "series": "",
        "size": (width, height),
        "key_columns": 4 if width >= 600 else 2,
        "notes": tuple(line for note in notes(standing) for line in wrap(note, max(int(width / LETTER), 20))),
    }
    return marks.lines(rows, **_STANDING, **fixed)


def damage_taken(chances: pd.DataFrame, width: int = 560) -> Plot | Layout:
    """How likely is each amount of damage in a round?

    Parameters
    ----------
    chances
        Rows from `al.damage_odds`. Where bars would be too many, lines give the chance of each amount or more.
    width
        The plot's width in pixels.
    """
    return _by_unit(_taken, chances, width, "al.damage_odds", "taken", "chance")


def each_or_more(chances: pd.DataFrame, width: int) -> Layout:
    """For any rows of one unit from `al.damage_odds`, lines of the chance of taking each amount or more."""
    most, plots = max(int(chances["taken"].max()), 2), list[Sequence[Plot]]()
    x = Axis(f"Damage in a round ({_unit(chances)})", "d")
    asked = Question("How much gets through in a round?", ("taken", x), ("chance", _OR_MORE), (width, 210))
    for rows, names in crowds.parts(chances):
        keys = ["kit", *names]
        line, each = rows.groupby(keys, sort=False).ngroup(), rows[keys].drop_duplicates()
        exactly = np.zeros((len(each), most + 1))
        exactly[line, rows["taken"]] = rows["chance"]
        at_least = exactly[:, :0:-1].cumsum(axis=1)[:, ::-1]
        lines = each.merge(pd.DataFrame({"taken": range(1, most + 1)}), how="cross")
        plots += crowds.lines(lines.assign(chance=at_least.ravel()), names, asked)
    return plots


def _taken(chances: pd.DataFrame, width: int) -> Layout:
    rows = columns(_labelled(chances), "al.damage_odds", x="taken", y="chance", series="label")
    count = rows["series"].nunique()
    is_thin = count > 1 and count * rows["x"].nunique() * _THINNEST_BAR > width
    if count > _MOST_IN_CLUSTER or is_thin or not is_readable(rows["series"]):
        return each_or_more(chances, width)
    fixed = {
        "title": "How much gets through in a round?",
        "x": f"Damage taken{_counted(chances)}",
        "y": Axis("Chance", SHARE),
        "width": width,
    }
    return [[Plot(marks.clusters, {"rows": rows}, fixed)]]


def soak_in_ac(points: pd.DataFrame, width: int = 560) -> Plot | Layout:
    """How many points of AC is each point of soak worth?

    Parameters
    ----------
    points
        Rows from `al.break_even`.
    width
        The plot's width in pixels.
    """
    needed = {name: name for name in ("soak", "armor_class", "damage", "bonus")}
    plot = break_even(columns(points, "al.break_even", **needed), width)
    rows, fixed = pd.DataFrame(plot.data["rows"]).drop(columns="over"), plot.fixed
    if is_readable(rows["series"]):
        return plot
    asked = Question(fixed["title"], ("x", fixed["x"]), ("y", fixed["y"]), (width, 190))
    return alone(crowds.every_line(rows.drop(columns="series").rename(columns={"damage": "kit"}), asked))


def break_even(points: pd.DataFrame, width: int) -> Plot:
    """The plot of `soak_in_ac` for a few attackers."""
    rows = marks.records(points, x="soak", y="armor_class", damage="damage", bonus="bonus")
    rows = [row | {"series": f"{row['damage']} at {row['bonus']:+}"} for row in rows]
    axes = {"x": Axis("Soak (damage off each hit)", "d"), "y": Axis("AC that stops as much (points)")}
    fixed = {"title": "What is soak worth in AC?", "series": "Attacker", "size": (width, 150)}
    return marks.lines(rows, **axes, **fixed)


def with_and_without(kit: Kit) -> dict[str, Kit]:
    """A kit, and its wearer with nothing on."""
    return {"this kit": as_kit(kit), "no armor": kit.rules.wear(**kit.wearer)}


def _draw_or_more(rows: Data, unit: str, colours: tuple[str, ...], size: tuple[int, int]) -> Chart:
    x, y = Axis(f"Damage in a round ({unit})", "d"), _OR_MORE._replace(domain=(0, 1))  # so that it holds still
    legend = alt.Legend(title=None, orient="bottom", columns=2)
    colour = alt.Color("series:N", sort=None, scale=alt.Scale(range=list(colours)), legend=legend)
    tips = [alt.Tooltip("series:N", title="Kit"), x.tip("x"), y.tip("y")]
    line = alt.Chart(rows).mark_line(point=alt.OverlayMarkDef(size=16), strokeWidth=2)
    line = line.encode(x.on(alt.X, "x").scale(zero=False, nice=False), y.on(alt.Y, "y"), colour, tooltip=tips)
    line = line.encode(marks.dashes())
    return line.properties(title="How much gets through?", width=size[0], height=size[1])


def or_more(chances: Columns, size: tuple[int, int], colours: tuple[str, ...] = SERIES) -> Plot:
    """For each kit in the columns of `al.damage_odds`, the chance of taking each amount or more."""
    names, taken, chance = (chances[column] for column in ("kit", "taken", "chance"))
    most = max(int(taken.max()), 2)
    rows = []
    for name in dict.fromkeys(names):
        own = names == name
        if len(set(taken[own])) < own.sum():
            raise ArmorError("This chart shows one attacker, so give each keyword one value. Or try damage_taken.")
        exactly = np.bincount(taken[own], chance[own], most + 1)
        at_least = exactly[::-1].cumsum()[::-1].tolist()
        rows += [{"series": name, "x": x, "y": at_least[x]} for x in range(1, most + 1)]
    fixed = {"unit": _unit(chances), "colours": colours, "size": size}
    return Plot(_draw_or_more, {"rows": marks.with_overlaps(rows)}, fixed)


def harm(kit: Kit, width: int = 440, **attacker: Any) -> Plot:
    """The chance of each amount of damage or more, with one kit and without."""
    chances = outcomes.damage(Grid.read(with_and_without(kit), **attacker)).columns()
    kits, harms = chances["kit"], chances["taken"] * chances["chance"]
    named = {name: f"{name}: mean {round(harms[kits == name].sum(), DECIMALS):.2f}" for name in set(kits)}
    return or_more(chances | {"kit": np.array([named[name] for name in kits], object)}, (width, 230), (BLUE, GREY))


def by_bonus(kits: dict[str, Kit], attacker: dict[str, Any]) -> tuple[pd.DataFrame, dict[str, Field]]:
    """The odds over a span of bonuses, and for each kit the bonus that its system goes by."""
    attacker, axes = dict(attacker), {}
    for name, kit in kits.items():
        own = fights.combat(kit.rules).own_bonus
        along = axes[name] = fights.situation_fields(kit.rules)[own] if own else fights.BONUS
        if along.name not in attacker:
            attacker[along.name] = np.linspace(*along.slider, 16).round() if own and along.slider else range(-2, 13)
    attacker.setdefault("hp", 1)  # the chance to hit does not depend on it, and 1 is quickest
    return odds.odds(kits, **attacker), axes


def hit_by_bonus(kit: Kit, size: tuple[int, int], attacker: dict[str, Any]) -> Plot:
    """How often a wearer is hit at each bonus, with one kit and without."""
    found, axes = by_bonus(with_and_without(kit), attacker)
    along = axes["this kit"]
    rows = marks.records(_labelled(found, along.name), x=along.name, y="hit", series="label")
    x = Axis(along.label, "d")
    fixed = {"title": HOW_OFTEN, "x": x, "y": HIT, "series": "", "size": size}
    return marks.lines(rows, **fixed)
