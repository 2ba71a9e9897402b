import json

import altair as alt
import pytest

import armorlab as al
from armorlab.charts import outputs
from armorlab.render import figure
from armorlab.rulebooks.piecemeal import curves

P, A, D, Z, I = map(al.load, al.systems().index)  # noqa: E741
TOPO = P.wear("Topo's mail")
KITS = {"chain": A.wear("chain mail"), "hide": I.wear("heavy hide")}
ARGUMENTS = {
    "body": lambda: [TOPO],
    "av_to_at": lambda: [TOPO],
    "maneuver_bands": lambda: [P, 30],
    "quickness_bands": lambda: [TOPO],
    "missile_bands": lambda: [P],
    "wear": lambda: [TOPO, 100],
    "worth_wearing": lambda: [TOPO],
    "risk_by_ob": lambda: [P],
    "safest_kits": lambda: [al.safest_kits(TOPO)],
    "damage_stopped": lambda: [al.odds(KITS, [0, 5])],
    "damage_taken": lambda: [al.damage_odds(KITS)],
    "survival": lambda: [al.survival(KITS)],
    "break_even": lambda: [al.break_even()],
    "chance_to_hit": lambda: [Z.wear("plate")],
    "harm": lambda: [Z.wear("plate")],
    "shield_use": lambda: [A.wear("sergeant")],
    "armor_check": lambda: [D.wear("cuirass")],
    "method_gap": lambda: [D],
    "weak_zones": lambda: [Z.wear("plate")],
    "attack_modes": lambda: [I.wear("soldier")],
    "mode_switch": lambda: [I],
    "conversions": lambda: [al.conversion_table(KITS, [P, Z])],
    "drift": lambda: [al.round_trips(KITS, [P, Z])],
    "rankings": lambda: [A, Z],
    "before_after": lambda: [P, P.amend(armor_types={14: {"min_av": 125}})],
    "what_if": lambda: [al.what_if(I, lambda rules: al.odds(rules.wear("soldier")), {"pieces.helm.ac": range(3)})],
    "guesswork": lambda: [al.guesswork(I, lambda rules: al.odds(rules.wear("soldier")), "stopped")],
    "condition": lambda: [{"Topo": TOPO.after_battle(99)}],
    "frontier": lambda: [al.frontier(A), A],
    "offline": lambda: [alt.Chart(al.odds(KITS, range(-1000, 1000), hp=[1, 2])).mark_bar().encode(x="mean(hit)")],
}


def rows(chart):
    return [row for each in outputs.styled(chart)["datasets"].values() for row in each]


@pytest.mark.parametrize("name", al.charts.__all__)
def test_every_chart_is_valid_and_shows_with_no_network(name):
    chart = getattr(al.charts, name)(*ARGUMENTS[name]())
    with alt.data_transformers.disable_max_rows():
        chart.to_dict(validate=True)
    shown, _ = chart._repr_mimebundle_()
    assert set(shown) == {outputs.VEGA, "image/png", "text/plain"}
    assert '"url"' not in json.dumps(shown[outputs.VEGA])
    assert "NaN" not in json.dumps(outputs.styled(chart)["datasets"])
    assert alt.renderers.active == "default" and rows(chart)


@pytest.mark.parametrize("name", sorted(set(al.charts.__all__) - {"offline"}))
def test_a_chart_refuses_the_wrong_thing(name):
    with pytest.raises(al.ArmorError):
        getattr(al.charts, name)(*["mail hauberk"] * len(ARGUMENTS[name]()))


def test_charts_stay_offline_when_combined():
    one = al.charts.missile_bands(P)
    for chart in (one | one, one & one, one + one, one.properties(width=99), (one | one) & one):
        assert outputs.VEGA in chart._repr_mimebundle_()[0]


def test_the_digest_follows_the_numbers():
    charts = [al.charts.av_to_at(kit) for kit in (TOPO, P.wear(str(TOPO)), TOPO.using(wear=1))]
    assert repr(charts[0]) == repr(charts[1]) != repr(charts[2])


@pytest.mark.parametrize(
    ("text", "down", "up"),
    [
        ("Topo's mail", "Lose 6 AV: down to AT 13", "Gain 36 AV: up to AT 15"),
        ("mail byrnie", "Lose 1 AV: DB starts to fall", "Gain 50 AV: up to AT 14"),
        ("mail byrnie; wear=2", "Lose 3 AV: destroyed", "Gain 52 AV: up to AT 14"),
        ("knight; mail byrnie", "Lose 77 AV: down to AT 15", "The top step for mail"),
    ],
)
def test_distances_to_the_steps(text, down, up):
    assert [(row["down"], row["up"]) for row in rows(al.charts.av_to_at(P.wear(text))) if "down" in row] == [(down, up)]


def test_charts_follow_house_rules():
    mine = P.amend(armor_types={14: {"min_av": 125}})
    assert [row["min_av"] for row in rows(al.charts.av_to_at(mine)) if row["armor_type"] == 14] == [125]


def test_the_wear_curve_runs_through_destruction():
    found = curves.decay(P.wear("mail byrnie"))
    assert found[["hits", "armor_type", "db"]].values.tolist()[:6] == [
        [0, 13, 0],
        [10, 13, -5],
        [20, 13, -10],
        [30, 13, -15],
        [40, 13, -20],
        [50, 1, 0],
    ]
    assert list(found.destroyed.dropna()) == ["mail"]


def test_the_figure_shows_layers_bare_spots_and_both_sides():
    patches = {row["location"]: row for row in figure.patches(TOPO.add("plate breastplate"))}
    assert patches["front thorax"]["layers"] == "plate breastplate, mail hauberk, leather hauberk"
    assert [patches[place]["material"] for place in ("back thorax", "skull", "left calves")] == [
        "mail",
        "bare",
        "leather",
    ]
    arm = [row["x"] for row in figure.patches(D.wear("mail left upper arm")) if row["material"] == "mail"]
    assert arm[0] > figure.CENTRES["front"] and arm[1] < figure.CENTRES["back"]


def test_a_frontier_by_the_odds_climbs_to_the_safest():
    kits = al.frontier(P, against={"ob": 60}, wearable=True, at_most={"price": 600})
    chart = al.charts.frontier(kits, P)
    odds = al.odds([P.wear(text) for text in kits.pieces], ob=60)
    assert [row["level"] for row in rows(chart)] == pytest.approx(list(odds.critical))
    y = chart.to_dict()["layer"][1]["encoding"]["y"]
    assert y["scale"]["reverse"] and ".0%" in json.dumps(y) and "Critical" in json.dumps(y)
