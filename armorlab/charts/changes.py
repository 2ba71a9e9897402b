"""Charts of what a conversion or a house rule changes."""

from collections.abc import Iterable, Mapping
from typing import Any

import altair as alt
import pandas as pd

from armorlab.analysis.conversion import surveys
from armorlab.analysis.conversion.convert import convert
from armorlab.analysis.design import compare, results
from armorlab.analysis.design.cells import in_sentence
from armorlab.charts import marks
from armorlab.charts.marks import Axis, columns
from armorlab.charts.plots import BLUE, GREY, INK, RED, Chart, Data, Layout, Plot
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit, labelled
from armorlab.core.ruleset import Ruleset, as_rules, labels
from armorlab.core.system import Stat
from armorlab.render.templating import plain

Kits = pd.DataFrame | Mapping[str, Kit | str] | Iterable[Kit | str]
_FIDELITY = alt.Scale(type="pow", exponent=3, domain=[0, 1], range=["#F4F9FC", BLUE], interpolate="rgb")


def _grids(rows: pd.DataFrame, title: str, subtitle: str) -> Layout:
    """A grid of tiles for each source system, two to a row, shaded by fidelity."""
    plots = []
    step = max(52, 6 * max((len(str(label)) for label in rows["x"]), default=0) - 2)  # room for each column's label
    groups = sorted(rows.groupby("system", sort=False), key=lambda pair: -pair[1]["y"].nunique())
    for i, (system, part) in enumerate(groups):
        legend = (
            alt.Legend(title="Fidelity", orient="bottom", values=[0, 0.7, 0.9, 1]) if i == len(groups) - 1 else None
        )
        fixed = {"title": alt.Title(title.format(system), subtitle=subtitle), "x": None, "y": None, "step": (step, 19)}
        colour = alt.Color("fidelity:Q", scale=_FIDELITY, legend=legend)
        plots.append(Plot(marks.tiles, {"rows": part}, fixed | {"colour": colour, "dark": "datum.fidelity > 0.88"}))
    return [plots[i : i + 2] for i in range(0, len(plots), 2)]


def conversions(table: pd.DataFrame) -> Layout:
    """What does each kit become in each system?

    Parameters
    ----------
    table
        Rows from `al.conversion_table`.
    """
    rows = columns(
        table, "al.conversion_table", system="system", x="to", y="kit", tip="pieces", fidelity="fidelity", text="value"
    )
    rows["text"] = [plain(value) for value in rows["text"]]
    return _grids(rows, "From {}", "Each system's headline stat; darker is truer")


def _signed(change: float) -> str:
    if change == 0:
        return "same"
    return f"+{plain(change)}" if change > 0 else plain(change)


def drift(trips: pd.DataFrame) -> Layout:
    """How far does each kit drift on a round trip?

    Parameters
    ----------
    trips
        Rows from `al.round_trips`.
    """
    rows = columns(
        trips, "al.round_trips", system="system", x="via", y="kit", tip="pieces", fidelity="fidelity", text="drift"
    )
    rows["text"] = [_signed(change) for change in rows["text"]]
    return _grids(rows, "From {} and back", "Change in its own headline stat; darker is truer")


def _draw_rankings(rows: Data, x: Axis, y: Axis, flip: tuple[bool, bool]) -> Chart:
    ends = [
        axis.on(channel, field).scale(zero=False, padding=26, reverse=reverse)
        for axis, channel, field, reverse in zip((x, y), (alt.X, alt.Y), "xy", flip, strict=True)
    ]
    base = alt.Chart(rows).encode(*ends, tooltip=[alt.Tooltip("label:N", title="Kit"), x.tip("x"), y.tip("y")])
    scale = alt.Scale(domain=["agreed", "disputed"], range=[GREY, RED])
    dots = base.mark_circle(size=110, opacity=1).encode(
        alt.Color("order:N", scale=scale, legend=alt.Legend(title="Its rank is", orient="bottom", titleOrient="left"))
    )
    side: dict[str, Any] = {
        "baseline": alt.expr("datum.crowded ? 'middle' : 'top'"),
        "align": alt.expr("datum.crowded ? 'left' : 'center'"),
        "dx": alt.expr("datum.crowded ? 9 : 0"),
        "dy": alt.expr("datum.crowded ? -2 : 8"),
    }
    names = base.mark_text(lineBreak="\n", color=INK, **side).encode(text="label:N")
    return (dots + names).properties(title="Do the two systems rank armor alike?", width=640, height=300)


def _mark_crowded(rows: list[dict[str, Any]], better: int) -> None:
    """Mark each dot that has another close beneath it, so that its name goes to the side."""
    near_x, near_y = ((max(row[a] for row in rows) - min(row[a] for row in rows)) / 14 for a in "xy")
    for row in rows:
        column = (other for other in rows if abs(other["x"] - row["x"]) <= near_x)
        row["crowded"] = any(0 < (row["y"] - other["y"]) * better < near_y for other in column)


def rankings(rules: Ruleset, other: Ruleset) -> Plot:
    """Where do two systems rank armor differently? Better armor is up and to the right.

    Parameters
    ----------
    rules
        The rules whose suits, or else named kits, are ranked.
    other
        The rules that they are converted to.
    """
    if not surveys.ranked_kits(as_rules(rules)):
        raise ArmorError(f"{rules.label} has no suits or named kits to rank. Give it a kits table, or swap the two.")
    disputed = set(surveys.disagreements(rules, other)[["better", "worse"]].to_numpy().ravel())
    stats = [each.system.stat(each.system.headline) for each in (rules, other)]
    points: dict[tuple[Any, Any], list[str]] = {}
    for name, kit in surveys.ranked_kits(rules).items():
        points.setdefault((kit.values[stats[0].name], convert(kit, other).kit.values[stats[1].name]), []).append(name)
    rows = [
        {"x": x, "y": y, "label": "\n".join(names), "order": "disputed" if disputed & set(names) else "agreed"}
        for (x, y), names in points.items()
    ]
    _mark_crowded(rows, stats[1].better)
    here, there = labels([rules, other])
    x = marks.number_axis(f"{stats[0].label} in {here}", (x for x, _ in points))
    y = marks.number_axis(f"{stats[1].label} in {there}", (y for _, y in points))
    return Plot(_draw_rankings, {"rows": rows}, {"x": x, "y": y, "flip": tuple(stat.better < 0 for stat in stats)})


def before_after(
    before: Ruleset, after: Ruleset, kits: Kits | None = None, stat: str | None = None, width: int = 460
) -> Plot:
    """Which kits does a house rule change?

    Parameters
    ----------
    before, after
        Two rulesets of one system.
    kits
        The kits to judge, as for `al.compare`.
    stat
        The stat to show, or a result such as `hit` or `hits_to_ruin`. Unless given, it is the headline stat or, if that
        never changes, a result that does.
    width
        The plot's width in pixels.
    """
    changes = compare.compare(before, after, kits)
    ends = ("before", "after") if before.label == after.label else (before.label, after.label)
    return shifted(*results.charted(before, changes, stat), width, ends)


def shifted(stat: Stat, rows: list[dict[str, Any]], width: int, ends: tuple[str, str]) -> Plot:
    """The changes in one result of `al.compare`."""
    name = in_sentence(stat.label)
    title = f"Which kits change their {name}?" if rows else f"No kit changes its {name}"
    return marks.shifts(rows, title, stat.title, ends, width)


def condition(kits: Mapping[str, Kit], width: int = 460) -> Plot:
    """How worn is each member's armor? Where armor does not wear, the chart shows the headline stat.

    Parameters
    ----------
    kits
        A mapping from name to kit, all of one system.
    width
        The plot's width in pixels.
    """
    kits = dict(zip(*labelled(kits, 500), strict=True))
    system = next(iter(kits.values())).rules.system
    if any(kit.rules.system.stat(kit.rules.system.headline) != system.stat(system.headline) for kit in kits.values()):
        raise ArmorError("These kits are of different systems, so no one number compares them. Use al.convert first.")
    if system.wear is None:
        return headlines(kits, "Who wears what?", width)
    stat = system.stat(system.wear.stat)
    rows = [
        {"label": name, "before": kit.repaired().values[stat.name], "after": kit.values[stat.name]}
        for name, kit in kits.items()
    ]
    axis = f"{stat.label} ({system.wear.unit})"
    return marks.shifts(rows, "How worn is each member's armor?", axis, ("if repaired", "now"), width)


def headlines(kits: Mapping[str, Kit], title: str, width: int) -> Plot:
    """A bar for the headline stat of each kit, all of one system."""
    system = next(iter(kits.values())).rules.system
    stat = system.stat(system.headline)
    rows = [{"label": name, "x": kit.values[stat.name]} for name, kit in kits.items()]
    axis = marks.number_axis(stat.title, (row["x"] for row in rows))
    return Plot(marks.bars, {"rows": rows}, {"title": title, "x": axis, "width": width})
