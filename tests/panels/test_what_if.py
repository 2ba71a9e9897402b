"""The chart and the panel of `al.what_if`, and the chart of `al.guesswork`."""

import io
import itertools
import json
import re

import pandas as pd
import pytest

import armorlab as al
from armorlab.charts import outputs
from tests.charts.test_several import marks

HITS, FLOOR, HAUBERK = "constants.hits_per_wear", "armor_types.14.min_av", "pieces.mail hauberk.av"


def worn(rules):
    return rules.wear("mail hauberk; mail leggings").after_battle(60).stats()


def points(chart):
    chart.to_dict(validate=True)
    return [row for rows in outputs.styled(chart)["datasets"].values() for row in rows if "label" in row]


def subtitle(chart):
    return " ".join(outputs.styled(chart)["title"]["subtitle"])


def words(panel):
    return " ".join(re.sub("<[^>]*>", " ", panel.live.frame["above"] + panel.live.frame["below"]).split())


@pytest.fixture(scope="module")
def three(piecemeal):
    return al.what_if(piecemeal, worn, {FLOOR: [105, 115], HITS: [0, 2, 3, 4, 5], HAUBERK: [70, 80, 90]})


def test_the_longest_run_is_on_the_axis_and_a_third_thing_gets_plots(three):
    chart = al.charts.what_if(three, "av")
    drawn = {(p["x"], p["series"], p["y"]) for p in points(chart)}
    every = itertools.product([0, 2, 3, 4, 5], (105, 115), (70, 80, 90))
    assert drawn == {(hits, str(floor), av + 40 - 60 // hits if hits else None) for hits, floor, av in every}
    said = json.dumps(outputs.styled(chart))
    assert said.count("Mail hauberk: armor value = ") == 3 and "No result for 2 refused combinations" in said


def test_roles_can_be_named_and_a_thing_held(three):
    found = points(al.charts.what_if(three, "Armor value", x=HAUBERK, by="min_av", at={"hits_per_wear": 5}))
    assert {(p["x"], p["y"]) for p in found} == {(70, 98), (80, 108), (90, 118)}


def test_choices_are_bars_and_a_measures_own_rows_are_the_legend(adnd):
    def fights(rules):
        return al.odds({"<b>Ann": rules.wear("chain mail; small shield"), "Bo": rules.wear("chain mail")}, attacks=2)

    rows = al.what_if(adnd, fights, {"shield_use": ["campaign", "book"]})
    found = {(p["label"], p["series"]): p["y"] for p in points(al.charts.what_if(rows, "hit"))}
    assert len(found) == 4 and found["every attack (book)", "<b>Ann"] == pytest.approx((0.25 + 0.3) / 2)
    panel = al.panels.what_if(rows, "hit")
    panel.controls["Shields used up by"].value = "every attack (book)"
    assert "&lt;b&gt;Ann 27.5%" in words(panel) and "Bo 30.0%" in words(panel)


def test_one_thing_has_a_slider_that_moves_a_marker(piecemeal):
    panel = al.panels.what_if(al.what_if(piecemeal, worn, {HITS: range(21)}), "av")
    assert panel.position == {HITS: 10} and "114 Armor value" in words(panel)
    drawing = panel.live.spec
    panel.controls["Hits per wear"].value = "20"
    (mark,) = json.loads(panel.live.frame["rows"]["mark_0_0"])
    assert (mark["x"], mark["y"]) == (20, 117) and "117 Armor value" in words(panel)
    panel.controls["Hits per wear"].value = "0"
    assert "No result: In constants, hits_per_wear must be at least 1" in words(panel) and panel.live.spec == drawing


def test_a_refused_point_is_a_gap_in_every_line(impact):
    rows = al.what_if(impact, lambda r: al.odds(r.kits(), bonus=[0, 1])[:4], {"constants.piercing_divisor": range(3)})
    assert [p["y"] for p in points(al.charts.what_if(rows, "hit", at={"bonus": 1})) if p["x"] == 0] == [None, None]
    panel = al.panels.what_if(rows, "hit")
    panel.controls["Piercing divisor"].value = "0"
    assert "No result" in words(panel) and len(panel.controls) == 2


def test_rows_that_nothing_tells_apart_are_not_drawn_as_one_line(impact):
    rows = al.what_if(impact, lambda rules: al.odds(rules.wear(), [0, 1]).hit, {"constants.base_target": [9, 10]})
    with pytest.raises(al.ArmorError, match="no column tells them apart"):
        al.charts.what_if(rows, "hit")


def test_rows_that_were_filtered_or_saved_still_draw(three):
    saved = pd.read_csv(io.StringIO(three.to_csv(index=False)))
    assert points(al.charts.what_if(saved, "av")) == points(al.charts.what_if(three, "av"))
    assert list(al.panels.what_if(three[three[HAUBERK] == 80]).controls) == ["Hits per wear"]
    assert len(points(al.charts.what_if(three[-1:]))) == 1


@pytest.mark.parametrize(
    ("keywords", "said"),
    [
        ({"y": "wieght"}, "Did you mean 'weight'"),
        ({"y": "base"}, "no number that the measure gave"),
        ({"x": HITS, "by": HITS}, "both on the axis"),
        ({"at": {HITS: 9}}, "No value '9'"),
        ({"at": 3}, "Give at as"),
    ],
)
def test_refusals(three, keywords, said):
    for show in (al.charts.what_if, al.panels.what_if):
        with pytest.raises(al.ArmorError, match=said):
            show(three, **keywords)


def test_too_many_positions_are_refused_only_by_an_export_or_by_keep_live(impact, monkeypatch):
    vary = {f"pieces.{name}.armor_class": range(2) for name in impact.positions}
    rows = al.what_if(
        impact,
        lambda rules: int(rules.column("pieces", "armor_class").sum()),
        vary | {"constants.base_target": [9, 10]},
    )
    with pytest.raises(al.ArmorError, match="which has sliders"):
        al.charts.what_if(rows)
    panel = al.panels.what_if(rows)
    with pytest.raises(al.ArmorError, match="a page holds 2,000"):
        panel.keep_live(*panel.controls)
    monkeypatch.setenv(outputs.EXPORT, "")
    with pytest.raises(al.ArmorError, match="a page holds 2,000"):
        al.panels.what_if(rows)
    chosen = al.panels.what_if(rows, live="Helm: armor class")
    assert len(chosen.live.positions["screens"]) == 2


def test_the_tornado_has_a_bar_for_each_move_that_matters(impact, dicerank):
    rows = al.guesswork(impact, lambda rules: rules.wear("soldier").stats(), "soak")
    bars = {(p["label"], p["way"]): p["to"] for p in points(al.charts.guesswork(rows, top=2))}
    assert bars == {
        (label, way): to
        for label in ("Heavy scaled: armor class (4)", "Helm: armor class (1)")
        for way, to in (("moved down", 5), ("moved up", 7))
    }
    sure = al.charts.guesswork(al.guesswork(dicerank, lambda rules: rules.wear().stats().points, origin="house"))
    assert "0 of 0 house numbers" in json.dumps(outputs.styled(sure)) and sure._repr_mimebundle_()


def test_the_tornado_states_the_result_and_its_whole_range(impact):
    # Soak 6 lets (1 + 2 + 3) / 8 through, of a mean of 5.5; soak 5 lets 10 / 8 through, and soak 7 lets 3 / 8.
    rows = al.guesswork(impact, lambda rules: al.odds(rules.wear("soldier"), damage="1d8+1").stopped)
    assert "It is 86%, and goes from 77% to 93%." in subtitle(al.charts.guesswork(rows, top=1))


@pytest.mark.parametrize(
    ("name", "base", "step", "said"),
    [
        ("hit", 0.5, 0.001, "50.1%, and goes from 50.0% to 50.2%"),
        ("hit", 0.9, 0.049, "94.9%, and goes from 90.0% to 99.8%"),
        ("price", 1000, 100, "1,100, and goes from 1,000 to 1,200"),
        ("price", -1, 0.5, "-0.5, and goes from -1 to 0"),
    ],
)
def test_rounding_hides_no_move(impact, name, base, step, said):
    rows = al.guesswork(impact, lambda rules: {name: base + step * int(rules["pieces"].armor_class["helm"])})
    assert f"It is {said}." in subtitle(al.charts.guesswork(rows))


@pytest.mark.parametrize("origin", ["inferred", "house"])
@pytest.mark.parametrize(("result", "said"), [({"stopped": 0.25}, "25%"), ({"points": -40}, "-40"), (0, "0")])
def test_a_result_that_nothing_moves_is_still_shown(dicerank, origin, result, said):
    chart = al.charts.guesswork(al.guesswork(dicerank, lambda rules: result, origin=origin))
    chart.to_dict(validate=True)
    ((dot,),), ((text,),) = marks(chart, "symbol"), marks(chart, "text")
    assert 0 <= dot["x"] <= 460 and text["text"] == said and f"It is {said}, and stays there." in subtitle(chart)
    assert "Rulings and settings are not moved" in subtitle(chart)


def test_lines_that_coincide_all_show(piecemeal):
    rows = al.what_if(piecemeal, worn, {HITS: [2, 3, 4, 5], FLOOR: [125, 105, 115]})  # the floor leaves AV alone
    chart = al.charts.what_if(rows, "av")
    dashes = [line[0]["strokeDash"] for line in marks(chart, "line")]
    inked = [dash / (dash + gap) for dash, gap in dashes]
    assert 1 == inked[0] > inked[1] > inked[2]
    sizes = [dot["size"] for dot in marks(chart, "symbol")[0]]
    assert sizes == sorted(sizes, reverse=True) and len(set(sizes)) == 3
    apart = al.charts.what_if(al.what_if(piecemeal, worn, {HITS: [2, 3, 4, 5], HAUBERK: [70, 80]}), "av")
    assert [line[0]["strokeDash"][1] for line in marks(apart, "line")] == [0, 0]


def test_figures_come_by_how_much_they_move_and_the_rest_are_named(piecemeal):
    def measure(rules):
        n = rules.constant("hits_per_wear")
        alike = {"drawn": n, "creeping": 1000 + n, "leaping_copy": n**3, "leaping": n**3, "rising": 10 + n, "still": 7}
        return pd.DataFrame(
            {"kit": kit, "pieces": f"cap {n}", "text": f"cap; wear={n}", "height": height} | alike
            for kit, height in (("Ann", 5), ("Bo", 6))
        )

    said = words(al.panels.what_if(al.what_if(piecemeal, measure, {HITS: [1, 2, 3]}), "drawn"))
    assert "Kit Drawn Leaping Rising Creeping Leaping copy Ann 2 8 12 1002 8 Bo" in said
    assert said.endswith("Not shown: Pieces; Text; Height.")


def test_worn_armor_shows_its_av_and_db(piecemeal):
    def measure(rules):
        kits = {name: rules.wear(name, quickness_bonus=15) for name in ("mail hauberk", "Topo's mail")}
        return rules.evaluate({name: kit.after_battle(100) for name, kit in kits.items()})

    said = words(al.panels.what_if(al.what_if(piecemeal, measure, {HITS: range(3, 21)})))
    shown, left_out = said.split("Not shown:")
    assert all(title in shown for title in ("Armor type", "Armor value", "Defensive bonus")) and "wear=" not in shown
    assert "Pieces" in left_out and "Encumbers as" in left_out


def test_a_slider_starts_at_the_value_nearest_to_the_rules(piecemeal):
    ours = piecemeal.amend(pieces={"mail hauberk": {"av": 83}})
    assert al.panels.what_if(al.what_if(ours, worn, {HAUBERK: range(70, 151, 10)})).position == {HAUBERK: 80}
