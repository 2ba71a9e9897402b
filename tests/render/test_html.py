"""Templates, and protection by location on the figure."""

import base64
import itertools
import re

import pandas as pd
import pytest
from lxml import etree

import armorlab as al
from armorlab.render import figure, html, protection
from tests import defined

MARKUP = '<i>&"x'


def pictures(page):
    return [etree.fromstring(base64.b64decode(each)) for each in re.findall(r'svg\+xml;base64,([^"]+)', page)]


def by_place(places, value=lambda worn: 10 * len(worn), better=1):
    table = pd.DataFrame({"piece": ["coat"], "slot": ["body"]})
    return al.define("placed", table, lambda worn: {"guard": dict.fromkeys(places, value(worn))}, {"guard": better})


def test_text_stays_text(piecemeal):
    kit = piecemeal.labelled(MARKUP).wear("mail cowl")
    pages = [
        *(part(MARKUP) for part in (html.text, html.line, html.note, html.problem)),
        html.news(MARKUP, MARKUP),
        html.folded(MARKUP, ""),
        html.download(MARKUP, b""),
        html.table([MARKUP], [[MARKUP]]),
        html.tiles([(MARKUP, MARKUP)]),
        html.card(kit, MARKUP, [(MARKUP, MARKUP)]),
        al.cards({MARKUP: kit}).page,
        kit.rules._repr_html_(),
        al.convert(kit, al.load("adnd"))._repr_html_(),
    ]
    for page in pages:
        assert type(page) is str and "<i>" not in page and "&lt;i&gt;&amp;&#34;x" in page and "&amp;lt;" not in page


def test_layers_add_up_on_the_figure():
    kit = defined.harn().wear("mail hauberk", "leather hauberk")
    for aspect, thorax in {"blunt": "4", "edge": "12", "point": "8", "fire": "4"}.items():
        rows = protection.patches(kit, aspect)
        numbers = {row["location"]: row["number"] for row in rows if row["number"]}
        assert len(numbers) == 27 and (numbers["back thorax"], numbers["skull"]) == (thorax, "0")
        shades = {row["location"]: row["colour"] for row in rows}
        assert shades["skull"] == "#FFFFFF" != shades["front thorax"]


@pytest.mark.parametrize("value", [0, 25, 12.5, -100.25])
@pytest.mark.parametrize("places", [al.locations().index, al.locations(sides=True).index, ["head", "torso", "legs"]])
def test_every_place_has_a_number_and_none_overprints(places, value):
    rows = [row for row in protection.patches(by_place(places, lambda _: value).wear(), "guard") if row["number"]]
    assert len(rows) >= len(places)
    for a, b in itertools.combinations(rows, 2):
        width = 0.56 * a["size"] * len(a["number"])  # a bold digit in Helvetica is 0.556 of its size wide
        assert abs(a["x"] - b["x"]) >= width or abs(a["number_y"] - b["number_y"]) >= a["size"], (a, b)


@pytest.mark.parametrize(("better", "shade"), [(1, "#3A9AD9"), (-1, "#FFFFFF")])
def test_darker_is_better(better, shade):
    assert protection.patches(by_place(["skull"], better=better).wear("coat"), "guard")[0]["colour"] == shade


def test_a_card_has_a_figure_for_each_family():
    materials, *families = pictures(defined.harn().wear("mail hauberk")._repr_html_())
    assert [max(filter(str.isdigit, each.itertext())) for each in families] == ["2", "8", "5", "1"]
    assert list(materials.itertext()) == ["front", "back"]


def test_armor_with_no_place_is_not_drawn_as_bare():
    rules = by_place(["skull"])
    assert {row["material"] for row in figure.patches(rules.wear("coat"))} == {"not described"}
    assert len(pictures(rules.wear("coat")._repr_html_())) == 1


def test_a_card_gives_the_back_where_it_differs():
    card = defined.harn().wear("quilt gambeson", "plate breastplate")._repr_html_()
    assert "13/3" in pictures(card)[2].itertext() and "front/back" in card
