"""Charts and panels on systems from `al.define`."""

import json
from functools import cache

import icepool
import ipywidgets as widgets
import pandas as pd
import pytest

import armorlab as al
from armorlab.charts import outputs
from tests import defined
from tests.panels.test_panels import in_a_folder_of_its_own, inputs, move, upload, words  # noqa: F401

TABLE = pd.DataFrame({"piece": ["jack", "coat", "helm"], "slot": ["body", "body", "head"], "armor": [1.5, 3, 1]})


@cache
def bare():
    """No weights, prices, materials, coverage, named kits or attack."""
    return al.define("bare", TABLE, lambda worn: {"soak": sum(row.armor for row in worn)}, {"soak": 1})


@cache
def odd():
    """Options and a situation of every kind, a die, and a stat that may be missing."""

    def stats(worn, scale=1.0, motto="none", ward=None, size="small", wet=False):
        soak = scale * sum(row.armor for row in worn) + (ward or 0)
        return {"soak": soak, "roll": icepool.d(2 + len(worn)), "rust": 1 if wet else None, "cry": motto}

    def attack(kit, bonus, damage, force=1.0, level=None, cry="hah"):
        return damage + int(force) + int(level or 0) - int(kit.soak)

    return al.define("odd", TABLE, stats, {"soak": 1}, attack, choices={"size": ["small", "large"]})


@pytest.fixture(params=[defined.fifth, defined.harn, bare, odd])
def own(request):
    return request.param()


def sent(panel, name):
    return json.loads(panel.live.frame["rows"][name])


def test_every_control_of_the_wardrobe_works(own):
    panel = al.panels.wardrobe(own)
    for control in inputs(panel):
        if isinstance(control, widgets.Dropdown):
            control.index = len(control.options) - 1 if control.options else None
        elif not isinstance(control, widgets.Text):
            control.value = control.max if isinstance(control, widgets.IntSlider) else not control.value
        assert "alert" not in words(panel), control.description
    assert panel.kit.pieces and panel.controls["Kit text"].value == str(panel.kit)
    assert panel._repr_mimebundle_()[0]["image/png"]


def test_typed_options_and_situations():
    panel = al.panels.wardrobe(odd().wear("coat"))
    move(panel, scale=0.5, motto="ever on", ward=2, size="large", damage="1d4", force=2.5, level=1)
    assert panel.kit == odd().wear("coat", scale=0.5, motto="ever on", ward=2, size="large")
    assert [row["y"] for row in sent(panel, "rows_0_0")][:5] == [1, 0.75, 0.5, 0.25, 0]  # 1d4 + 3 - 3
    assert "alert" in move(panel, scale="much") and panel.controls["Scale"].value == "0.5"
    move(panel, ward="")
    assert panel.kit.options["ward"] is None


def test_the_wardrobes_chart_follows_the_situation():
    panel = al.panels.wardrobe(defined.fifth().wear("plate"))
    move(panel, attack_bonus=5)
    assert sent(panel, "rows_0_1")[0]["y"] == pytest.approx(0.4)  # 13 or more
    move(panel, advantage=True)
    assert sent(panel, "rows_0_1")[0]["y"] == pytest.approx(1 - 0.6**2)


def test_the_figure_shows_what_is_chosen():
    panel = al.panels.wardrobe(defined.harn().wear("mail hauberk"))
    for shows, field, expected in [("edge", "number", "8"), ("fire", "number", "1"), ("materials", "material", "mail")]:
        move(panel, figure_shows=shows)
        assert [row[field] for row in sent(panel, "rows_0_0") if row["location"] == "front thorax"] == [expected]
    with pytest.raises(al.ArmorError, match="Did you mean 'edge'"):
        al.charts.body(panel.kit, stat="egde")


def test_the_other_panels_and_charts(own):
    piece = next(iter(own.positions))
    kits = {"Topo": own.wear(piece), "Rio": own.wear()}
    column = next(name for name in ("ac", "edge", "armor") if name in own["pieces"])
    assert "All is saved" in move(al.panels.party(own, "party.csv", kits), kit_text="nothing")
    panel = al.panels.house_rules(own, kits)
    assert "1 kit changes" in upload(panel, "mine.csv", f"piece,{column}\n{piece},15".encode())
    assert "original" in words(al.panels.converter(kits["Topo"]))
    assert own.name in words(al.panels.converter(al.load("adnd"), own))
    charts = [al.charts.body(kits["Topo"]), al.charts.condition(kits), al.charts.before_after(own, panel.rules, kits)]
    if own.system.combat:
        assert "alert" not in move(al.panels.duel(kits), attack_bonus=9)
        charts += [al.charts.harm(kits["Topo"], bonus=2), al.charts.chance_to_hit(kits["Topo"])]
    else:
        with pytest.raises(al.ArmorError, match="attack"):
            al.panels.duel(kits)
    for chart in charts:
        assert outputs.VEGA in chart._repr_mimebundle_()[0]


def test_variants_stand_side_by_side(adnd):
    book = defined.fifth()
    tough = book.amend(pieces={"chain mail": {"ac": 17}})
    panel = al.panels.converter(book.wear("chain mail"), tough, tough.amend(label="tough"))
    assert [panel.conversions[label].kit.values["armor_class"] for label in ("fifth (2)", "tough")] == [17, 17]
    duel = al.panels.duel([rules.wear("chain mail") for rules in (book, tough)])
    assert [row["label"] for row in sent(duel, "rows_0_0")] == ["chain mail (fifth)", "chain mail (fifth (2))"]
    assert "40%" in words(duel) and "35%" in words(duel)


def test_a_duel_keeps_each_systems_words_apart(adnd, zones):
    """`level` is the attacker's in AD&D and in the odd system, but the wearer's in zones."""
    veteran = zones.wear("chainmail", level=10)
    panel = al.panels.duel({"a": adnd.wear("chain mail"), "z": veteran, "o": odd().wear("coat")})
    move(panel, level=7)
    alone = [
        al.odds(adnd.wear("chain mail"), 3, "1d8+1", level=1),
        al.odds(veteran, 3, "1d8+1", zone="chest"),
        al.odds(odd().wear("coat"), 3, "1d8+1", level=7),
    ]
    assert [row["x"] for row in sent(panel, "rows_0_0")] == pytest.approx([each.stopped[0] for each in alone])


def test_charts_keep_variants_apart():
    book = defined.fifth()
    chart = al.charts.damage_stopped(al.odds([rules.wear("plate") for rules in (book, book.labelled("mine"))]))
    assert list(chart.data["label"]) == ["plate (fifth)", "plate (mine)"]
