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
from armorlab.charts.marks import columns
from armorlab.charts.plots import BLUE, GREY, INK, RED, WIDTH, Chart, Data, Layout, Plot
from armorlab.core import hooks
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit, labelled
from armorlab.core.ruleset import Ruleset, as_rules, labels
from armorlab.core.system import Stat
from armorlab.render import html
from armorlab.render.templating import plain

Kits = pd.DataFrame | Mapping[str, Kit | str] | Iterable[Kit | str]
MOST_RANKED = 200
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


def _in_words(texts: Iterable[Any], systems: Iterable[Any]) -> list[str]:
    """Kit text in players' words. Rows hold only the label of their rules, by which a bundled system is known."""
    books = {rules.label: rules for rules in hooks.call("books")}
    return [html.stored_words(books.get(system), str(text)) for text, system in zip(texts, systems, strict=True)]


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
    rows["tip"] = _in_words(rows["tip"], rows["x"])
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
    rows["tip"] = _in_words(rows["tip"], rows["system"])
    return _grids(rows, "From {} and back", "Change in its own headline stat; darker is truer")


def _draw_rankings(rows: Data, heads: Data, count: int, width: int) -> Chart:
    """Each kit has a line of text to itself on either side, so no two names can meet."""
    y = alt.Scale(domain=[count - 0.5, -0.5], nice=False)
    scale = alt.Scale(domain=["agreed", "disputed"], range=[GREY, RED])
    legend = alt.Legend(title="Its rank is", orient="bottom", titleOrient="left", offset=8)
    colour = alt.Color("order:N", scale=scale, legend=legend)
    tips = {"label": "Kit", "here_value": "Here", "becomes": "Becomes", "there_value": "There"}
    base = alt.Chart(rows).encode(tooltip=[alt.Tooltip(f"{field}:N", title=title) for field, title in tips.items()])
    ends = {"here": alt.expr(f"{WIDTH} * 0.39"), "there": alt.expr(f"{WIDTH} * 0.61")}
    across = alt.XDatum(0.39, scale=alt.Scale(domain=[0, 1]), axis=None), alt.X2Datum(0.61)
    line = base.mark_rule(strokeWidth=2)
    layers = [line.encode(*across, alt.Y("here:Q", scale=y, axis=None), colour, y2="there:Q")]
    for side, sign in (("here", -1), ("there", 1)):
        dots = base.encode(alt.Y(f"{side}:Q", scale=y, axis=None))
        text: dict[str, Any] = {"x": ends[side], "align": "left" if sign > 0 else "right", "color": INK}
        head = alt.Chart(heads).mark_text(
            y=-24, dx=-4 * sign, limit=alt.expr(f"{WIDTH} * 0.39"), lineBreak="\n", **text
        )
        layers += [
            dots.mark_circle(x=ends[side], size=60, opacity=1).encode(colour),
            dots.mark_text(dx=9 * sign, fontWeight="bold", limit=32, **text).encode(text=f"{side}_value:N"),
            dots.mark_text(dx=44 * sign, limit=alt.expr(f"{WIDTH} * 0.39 - 44"), **text).encode(text="label:N"),
            head.encode(text=f"{side}:N"),
        ]
    title = alt.Title("Do the two systems rank armor alike?", subtitle="Best first. Lines cross where they disagree.")
    return alt.layer(*layers).properties(title=title, width=width, height=18 * count)


def rankings(rules: Ruleset, other: Ruleset) -> Plot:
    """Where do two systems rank armor differently? Each lists it best first, and lines cross where they disagree.

    Parameters
    ----------
    rules
        The rules whose suits, or else named kits, are ranked. They may have up to 200.
    other
        The rules that they are converted to.
    """
    kits = surveys.ranked_kits(as_rules(rules))
    if not kits:
        raise ArmorError(f"{rules.label} has no suits or named kits to rank. Give it a kits table, or swap the two.")
    if len(kits) > MOST_RANKED:
        raise ArmorError(
            f"{rules.label} has {len(kits):,} kits to rank, and this chart's limit is {MOST_RANKED}. "
            "al.disagreements gives the same as a table."
        )
    disputed = set(surveys.disagreements(rules, other)[["better", "worse"]].to_numpy().ravel())
    converted = [convert(kit, other).kit for kit in kits.values()]
    rows = pd.DataFrame({"label": list(kits), "becomes": map(html.kit_words, converted)})
    rows["order"] = ["disputed" if name in disputed else "agreed" for name in kits]
    merits, heads = pd.DataFrame(), {}
    sides = zip(("here", "there"), (rules, other), labels([rules, other]), (kits.values(), converted), strict=True)
    for side, each, label, its_kits in sides:
        stat = each.system.stat(each.system.headline)
        values = [kit.values[stat.name] for kit in its_kits]
        rows[f"{side}_value"], heads[side] = list(map(plain, values)), f"{label}\n{stat.label}"
        merits[side] = pd.Series(values, dtype=float) * stat.better
    for keys in (["here", "there"], ["there", "here"]):  # a tie takes the other side's order, and so crosses nothing
        rows[keys[0]] = merits.sort_values(keys, ascending=False).index.argsort()
    return Plot(_draw_rankings, {"rows": rows, "heads": [heads]}, {"count": len(rows), "width": 640})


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
    changes = compare.differences(before, after, kits)
    return shifted(*results.charted(before, changes, stat), width, compare.ends(before, after))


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
