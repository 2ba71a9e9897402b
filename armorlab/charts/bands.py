"""Charts of piecemeal's steps and bands."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import altair as alt
import pandas as pd

from armorlab.charts.marks import Axis
from armorlab.charts.plots import (
    BLUE,
    GREEN,
    GREY,
    HEIGHT,
    INK,
    ORANGE,
    PINK,
    RED,
    SKY,
    WIDTH,
    Chart,
    Data,
    Layout,
    Plot,
)
from armorlab.core.kit import Kit, as_kit
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.rulebooks.piecemeal import curves

_BASES = {"soft": ORANGE, "rigid": RED, "mail": SKY, "plate": BLUE}
_TYPE = "Armor type (AT)"
HITS = Axis("Hits taken", "d")
WEAR_QUESTIONS = {
    "armor_type": (Axis(_TYPE, "d"), "How long does the armor type hold?"),
    "db": (Axis("Defensive bonus (DB)"), "When does worn armor become a danger?"),
}


@per_ruleset
def _bases(rules: Ruleset) -> tuple[str, ...]:
    return tuple(curves.types(rules)["base"].unique())


def _colours(bases: tuple[str, ...]) -> list[str]:
    return [_BASES.get(base, (GREEN, PINK, GREY)[i % 3]) for i, base in enumerate(bases)]


def base_colours(rules: Ruleset) -> tuple[tuple[str, str], ...]:
    """Each base with the colour that it has in every chart."""
    return tuple(zip(_bases(rules), _colours(_bases(rules)), strict=True))


def _by_base(bases: tuple[str, ...], legend: bool = True) -> Any:
    key = alt.Legend(title="Base armor", orient="bottom", titleOrient="left") if legend else None
    return alt.Color("base:N", scale=alt.Scale(domain=list(bases), range=_colours(bases)), legend=key)


def _marker(you: Data) -> Chart:
    return alt.Chart(you).mark_point(size=110, fill="white", stroke=INK, strokeWidth=2.5, opacity=1)


def _draw_steps(steps: Data, you: Data, bases: tuple[str, ...], top: int, types: tuple[int, int], width: int) -> Chart:
    av, at = Axis("Total armor value (AV)", "d", (0, top)), Axis(_TYPE, "d", (types[0] - 0.6, types[1] + 0.8))
    y = at.on(alt.Y, "armor_type").axis(format="d", values=list(range(types[0], types[1] + 1)), labelOverlap=True)
    tips = [alt.Tooltip("base:N", title="Base"), at.tip("armor_type"), alt.Tooltip("min_av:Q", title="From AV")]
    base = alt.Chart(steps).encode(av.on(alt.X, "av"), y, _by_base(bases, legend=False))
    curve = base.mark_line(interpolate="step-after", strokeWidth=3)
    corners = base.transform_filter("datum.av == datum.min_av").mark_circle(size=45, opacity=1).encode(tooltip=tips)
    names = base.transform_filter(f"datum.av == {top}").mark_text(align="left", dx=5, fontWeight="bold", fontSize=12)
    here = alt.Chart(you).encode(y)
    span = here.mark_rule(strokeWidth=9, opacity=0.22, strokeCap="round").encode(av.on(alt.X, "start"), x2="end:Q")
    words = [
        alt.Chart(you)
        .mark_text(
            align="right", x="width", dx=-4, y=260 - 42 + 15 * i, fontSize=12, fontWeight="normal" if i else "bold"
        )
        .encode(text=f"{field}:N")
        for i, field in enumerate(("kit", "up", "down"))
    ]
    mark = _marker(you).encode(av.on(alt.X, "av"), y, tooltip=[av.tip("av"), at.tip("armor_type")])
    layers = [curve, corners, names.encode(text="base:N", color=alt.value(INK)), span, mark, *words]
    return alt.layer(*layers).properties(title="Which armor type does each AV give?", width=width, height=260)


@lru_cache(maxsize=32)
def _steps(rules: Ruleset, top: int) -> list[dict[Any, Any]]:
    table = curves.types(rules)[["base", "armor_type", "min_av", "next_av"]]
    ends = table[table["next_av"].isna()].assign(av=top)
    return pd.concat([table.assign(av=table["min_av"]), ends]).drop(columns="next_av").to_dict("records")


@per_ruleset
def _extent(rules: Ruleset) -> tuple[int, int, int]:
    table = curves.types(rules)
    return int(table["min_av"].max()), int(table["armor_type"].min()), int(table["armor_type"].max())


def av_to_at(subject: Kit | Ruleset, width: int = 620) -> Plot:
    """The steps, with any one kit marked."""
    rules, kit = curves.subject(subject)
    you = []
    if kit:
        mark = curves.margins(kit) | {"kit": f"This kit: AV {kit.values['av']}, AT {kit.values['armor_type']}"}
        if not kit.intact:  # no armor lies on no curve, so only the words show
            mark |= dict.fromkeys(("av", "start", "end", "armor_type"))
        you.append(mark)
    fixed = _frame(rules, kit.values["av"] if kit else 0, width)
    return Plot(_draw_steps, {"steps": _steps(rules, fixed["top"]), "you": you}, fixed)


def _frame(rules: Ruleset, av: int, width: int) -> dict[str, Any]:
    highest, *types = _extent(rules)
    top = math.ceil((max(highest, av) + 20) / 100) * 100
    return {"bases": _bases(rules), "top": top, "types": tuple(types), "width": width}


def _draw_on_steps(steps: Data, spots: Data, key: Data, rules: str, **frame: Any) -> Chart:
    ladders = _draw_steps(steps, pd.DataFrame(), **frame)
    place = ladders.layer[0].encoding
    base = alt.Chart(spots).encode(place.x, place.y, tooltip=alt.Tooltip("kits:N"))
    numbers = base.mark_text(align="right", dx=-6, dy=-9, fontWeight="bold").encode(text="numbers:N")
    line: dict[str, Any] = {"x": 0, "y": alt.expr(f"{HEIGHT} + 50 + 16 * datum.line"), "limit": alt.expr(WIDTH)}
    words = alt.Chart(key).mark_text(align="left", **line).encode(text="words:N")
    dots = base.mark_point(size=70, fill="white", stroke=INK, strokeWidth=2, opacity=1)
    chart = ladders + dots + numbers + words
    return chart.properties(title=alt.Title(chart.title, subtitle=rules)) if rules else chart


def on_the_steps(kits: Mapping[str, Kit], label: str, width: int) -> Plot:
    """The steps, with a number for each of some kits under the same rules, and a key. A `label` names the rules."""
    rules, _ = curves.subject(next(iter(kits.values())))
    fixed = _frame(rules, max(kit.values["av"] for kit in kits.values()), width)
    key = []
    worn: list[dict[str, Any]] = []
    for line, (name, kit) in enumerate(kits.items()):
        at = curves.margins(kit)
        said = ". ".join(str(at[way]) for way in ("down", "up") if at[way])
        short = name if len(name) < 36 else f"{name[:34]}\u2026"
        key.append({"line": line, "words": f"{line + 1}. {short}: AV {at['av']}, AT {at['armor_type']}. {said}."})
        if kit.intact:  # no armor lies on no curve
            worn.append({"armor_type": at["armor_type"], "av": at["av"], "numbers": str(line + 1), "kits": name})
    spots: list[dict[str, Any]] = []
    for spot in sorted(worn, key=lambda spot: (spot["armor_type"], spot["av"]))[::-1]:
        # Dots that nearly touch share the label of the leftmost.
        last = spots[-1] if spots else None
        if last and last["armor_type"] == spot["armor_type"] and last["av"] - spot["av"] < fixed["top"] / 12:
            spot["numbers"], last["numbers"] = f"{spot['numbers']}, {last['numbers']}", ""
        spots.append(spot)
    data: dict[str, Any] = {"steps": _steps(rules, fixed["top"]), "spots": spots, "key": key}
    return Plot(_draw_on_steps, data, fixed | {"rules": label})


def _by_type(rows: Data) -> Chart:
    return alt.Chart(rows).encode(alt.X("armor_type:O", title=_TYPE, axis=alt.Axis(labelAngle=0)))


def _highlight(rows: Data) -> Chart:
    return _by_type(rows).transform_filter("datum.yours").mark_rect(color=INK, opacity=0.12)


def _draw_maneuver(rows: Data, bases: tuple[str, ...], width: int) -> Chart:
    names = {
        "armor_type": _TYPE,
        "maneuver_trained": "Fully trained",
        "maneuver": "At this skill",
        "maneuver_untrained": "Untrained",
    }
    base = _by_type(rows).encode(tooltip=[alt.Tooltip(f"{field}:Q", title=name) for field, name in names.items()])
    axis = Axis("Maneuver modifier", "d")
    bands = base.mark_bar(size=14, minBandSize=2).encode(
        axis.on(alt.Y, "maneuver_trained"), _by_base(bases), y2="maneuver_untrained:Q"
    )
    dots = base.mark_point(size=55, fill="white", stroke=INK, opacity=1).encode(axis.on(alt.Y, "maneuver"))
    title = alt.Title(
        "How clumsy is each armor type?", subtitle="Bar: fully trained down to untrained. Dot: at this skill."
    )
    return alt.layer(_highlight(rows), bands, dots).properties(title=title, width=width, height=190)


def _draw_quickness(rows: Data, bases: tuple[str, ...], width: int) -> Chart:
    axis = Axis("Quickness penalty (DB)", "d")
    base = _by_type(rows).encode(axis.on(alt.Y, "quickness_penalty"), tooltip=axis.tip("quickness_penalty"))
    values = base.mark_text(dy=-6, fontSize=10).encode(text="quickness_penalty:Q")
    title = alt.Title("How much Quickness does it cancel?", subtitle="It lowers a bonus, but never below 0.")
    bars = base.mark_bar(size=14).encode(_by_base(bases, legend=False))
    return alt.layer(_highlight(rows), bars, values).properties(title=title, width=width, height=190)


def maneuver_bands(subject: Kit | Ruleset, skill: int | None = None, width: int = 400) -> Plot:
    """How clumsy is each armor type, from trained to untrained, and at one skill bonus (the kit's unless given)?

    Parameters
    ----------
    subject
        Piecemeal rules, or a kit under them.
    skill
        The armor skill bonus to mark.
    width
        The plot's width in pixels.
    """
    rules, kit = curves.subject(subject)
    if skill is None:
        skill = kit.options["skill"] if kit else 0
    rows = curves.maneuvers(rules, rules.options["skill"].read(skill))
    rows["yours"] = rows["armor_type"] == (kit.values["encumbers_as"] if kit else -1)
    return Plot(_draw_maneuver, {"rows": rows}, {"bases": _bases(rules), "width": width})


def quickness_bands(subject: Kit | Ruleset, width: int = 320) -> Plot:
    """How much of a Quickness bonus does each armor type cancel?

    Parameters
    ----------
    subject
        Piecemeal rules, or a kit under them.
    width
        The plot's width in pixels.
    """
    rules, kit = curves.subject(subject)
    rows = curves.types(rules)
    rows = rows.assign(yours=rows["armor_type"] == (kit.values["encumbers_as"] if kit else -1))
    return Plot(_draw_quickness, {"rows": rows}, {"bases": _bases(rules), "width": width})


def _draw_missiles(rows: Data, you: Data, top: int, width: int) -> Chart:
    x, y = Axis("Total arm covering value", "d", (0, top)), Axis("Attack modifier", "d")
    place = x.on(alt.X, "arm_covering"), y.on(alt.Y, "modifier")
    tips = [alt.Tooltip("weapon:N", title="Weapon"), x.tip("arm_covering"), y.tip("modifier")]
    base = alt.Chart(rows).encode(
        *place, alt.Color("weapon:N", scale=alt.Scale(range=[GREEN, PINK]), legend=None), tooltip=tips
    )
    names = base.transform_filter(f"datum.arm_covering == {top}").mark_text(align="left", dx=6, fontWeight="bold")
    line = base.mark_line(interpolate="step-after", strokeWidth=3, point=True)
    layers = line, names.encode(text="weapon:N", color=alt.value(INK)), _marker(you).encode(*place, tooltip=tips)
    return alt.layer(*layers).properties(title="What do covered arms cost an archer?", width=width, height=130)


def missile_bands(subject: Kit | Ruleset, width: int = 700) -> Plot:
    """What does arm covering cost a bow and a crossbow? A kit is marked on both.

    Parameters
    ----------
    subject
        Piecemeal rules, or a kit under them.
    width
        The plot's width in pixels.
    """
    rules, kit = curves.subject(subject)
    covering = kit.values["arm_covering"] if kit else 0
    top = math.ceil((max(rules.column("missile_bands", "min_covering").max(), covering) + 5) / 30) * 30
    weapons = {"bow or sling": "bow_modifier", "crossbow": "crossbow_modifier"}
    you = (
        [{"arm_covering": covering, "weapon": w, "modifier": kit.values[s]} for w, s in weapons.items()] if kit else []
    )
    return Plot(_draw_missiles, {"rows": curves.missiles(rules, top), "you": you}, {"top": top, "width": width})


def _draw_wear(rows: Data, you: Data, mended: Data, stat: str, y: Axis, title: str, width: int) -> Chart:
    x = HITS
    place = x.on(alt.X, "hits").scale(nice=False), y.on(alt.Y, stat).scale(zero=stat == "db", padding=10)
    tips = [x.tip("hits"), alt.Tooltip("av:Q", title="AV"), y.tip(stat)]
    line = alt.Chart(rows).mark_line(interpolate="step-after", strokeWidth=3, color=BLUE, point={"color": BLUE})
    ends = alt.Chart(rows).transform_filter("datum.destroyed").encode(place[0])
    # Each label has a line of its own over the plot, since two bases may go within a few hits.
    ends, height = ends.transform_window(line="row_number()"), "13 * datum.line"
    words = ends.transform_calculate(words="datum.destroyed + ' armor destroyed'").encode(text="words:N")
    repair = alt.Chart(mended)
    diamond: dict[str, Any] = {"shape": "diamond", "size": 110, "filled": True, "color": ORANGE, "opacity": 1}
    corner: dict[str, Any] = {"x": "width", "y": "height", "yOffset": 28}  # a key, as the line may run anywhere
    layers = [
        ends.mark_rule(color=RED, strokeDash=[4, 3], y=alt.expr(f"-{height}"), y2="height"),
        line.encode(*place, tooltip=tips),
        _marker(you).encode(*place, tooltip=tips),
        repair.mark_point(**diamond).encode(*place, tooltip=tips),
        repair.mark_point(xOffset=-52, aria=False, **corner, **diamond),
        repair.mark_text(text="repaired", align="right", color=INK, fontSize=11, **corner),
    ]
    layers.append(words.mark_text(y=alt.expr(f"5 - {height}"), align="right", dx=-4, color=INK, fontSize=11))
    return alt.layer(*layers).properties(title=alt.Title(title, offset=4), width=width, height=130)


@lru_cache(maxsize=16)
def decay(kit: Kit) -> pd.DataFrame:
    """The decline, ending soon after the last AV has gone."""
    rows = curves.decay(kit)[["hits", "av", "armor_type", "db", "destroyed"]]
    gone = rows["hits"][rows["av"] <= 0]
    if gone.empty:
        return rows
    end = gone.iloc[0] + max(gone.iloc[0] // 10, kit.rules.constant("hits_per_wear"))
    return pd.concat([rows[rows["hits"] < end], rows.tail(1).assign(hits=end, destroyed=None)], ignore_index=True)


def last_hit(kit: Kit) -> int:
    """The hits at which the chart of a kit's wear ends."""
    return int(decay(kit)["hits"].iloc[-1])


def wear(kit: Kit, hits: int | None = None, width: int = 700, repaired: Kit | None = None) -> Layout:
    """The decline of one kit, with some `hits` marked, and the kit as it is `repaired` after them."""
    curves.subject(as_kit(kit))

    def mark(each: Kit) -> dict[str, Any]:
        return {"hits": hits, **{name: each.values[name] for name in ("av", "armor_type", "db")}}

    you = [] if hits is None else [mark(kit.after_battle(hits))]
    mended = [mark(as_kit(repaired))] if you and repaired is not None else []
    data: dict[str, Any] = {"rows": decay(kit), "you": you, "mended": mended}
    return [
        [Plot(_draw_wear, data, {"stat": s, "y": y, "title": t, "width": width})]
        for s, (y, t) in WEAR_QUESTIONS.items()
    ]
