"""Charts of many kits and attackers, judged by what Vega draws."""

from itertools import combinations, pairwise, permutations, product

import pytest
import vl_convert

import armorlab as al
from armorlab.charts import outputs
from armorlab.charts.marks import shifts
from tests import defined
from tests.charts.test_charts import TOPO, A, D, I, P, Z, rows

LONG = "Sir Aldous Featherstonehaugh the Younger, Warden of the Eastern Marches"
CLASSES = {LONG: 3, "Rio <b>": 5, "scale": 6, "ring": 7, "hide": 8}
FIVE = dict(zip(CLASSES, map(A.wear, ["plate mail", "chain mail", "scale mail", "ring mail", "leather"]), strict=True))
SYSTEMS = {rules.name: rules for rules in (P, A, D, Z, I, defined.fifth(), defined.harn())}


def marks(chart, kind):
    """The items of each mark of a kind that shows rows, as Vega draws them."""

    def walk(mark):
        if mark.get("role") == "mark" and mark["marktype"] == kind and mark["items"]:
            yield mark["items"]
        for item in mark.get("items", []) if mark["marktype"] == "group" else []:
            for inner in item.get("items", []):
                yield from walk(inner)

    return list(walk(vl_convert.vegalite_to_scenegraph(outputs.styled(chart))["scenegraph"]))


def hit(armor_class, bonus):
    """A first-level fighter hits armor class 0 on a 20."""
    return (1 + armor_class + bonus) / 20


def test_five_kits_by_twelve_bonuses_are_five_lines():
    chart = al.charts.damage_stopped(al.odds(FIVE, range(-3, 9), hp=[10, 20]))
    lines = marks(chart, "line")
    assert [len(line) for line in lines] == [12] * 5 and not marks(chart, "rect")
    assert len({line[0]["stroke"] for line in lines}) == 5
    for row in rows(chart):
        assert row["y"] == pytest.approx(1 - hit(CLASSES[row["series"]], row["x"]) / hit(10, row["x"]))


@pytest.mark.parametrize(("bonuses", "colours"), [([3], 5), ([0, 5], 2), ([0, 3, 6], 3)])
def test_a_few_bonuses_stay_bars(bonuses, colours):
    (bars,) = marks(al.charts.damage_stopped(al.odds(FIVE, bonuses)), "rect")
    assert (len({bar["y"] for bar in bars}), len({bar["fill"] for bar in bars})) == (5 * len(bonuses), colours)


DICE = ["1d4", "1d6", "1d8", "2d6"]
CROWDS = {
    "dice": (lambda: al.charts.damage_stopped(al.odds(FIVE, 3, DICE)), 5),
    "dice and bonuses": (lambda: al.charts.damage_stopped(al.odds(FIVE, range(6), DICE)), 20),
    "OBs and bonuses": (lambda: al.charts.damage_stopped(al.odds([FIVE, TOPO], range(6), ob=range(0, 99, 20))), 6),
    "many kits": (lambda: al.charts.damage_stopped(al.odds(A.kits(), range(6))), len(A.kits())),
    "survival": (lambda: al.charts.survival(al.survival(FIVE, range(6))), 30),
    "survival by OB": (lambda: al.charts.survival(al.survival(TOPO, ob=range(0, 151, 10))), 16),
    "taken": (lambda: al.charts.damage_taken(al.damage_odds(FIVE, [0, 5], DICE)), 40),
    "break even": (lambda: al.charts.break_even(al.break_even([0, 3, 6], DICE)), 12),
    "one kit": (lambda: al.charts.chance_to_hit(A.wear("sergeant"), attacks=range(1, 7)), 12),
    "two units": (lambda: al.charts.harm([FIVE, D.wear("cuirass"), TOPO]), 7),
}


@pytest.mark.parametrize("name", CROWDS)
def test_no_line_of_a_crowd_doubles_back_or_is_lost(name):
    chart, count = CROWDS[name][0](), CROWDS[name][1]
    chart.to_dict(validate=True)
    lines = marks(chart, "line")
    assert len(lines) == count
    assert all(len({point["x"] for point in line}) == len(line) > 1 for line in lines)


def test_too_many_bars_become_the_chance_of_each_amount_or_more():
    drawn = rows(al.charts.damage_taken(al.damage_odds(FIVE, 2, "1d6")))
    assert len(drawn) == 30
    for row in drawn:
        assert row["y"] == pytest.approx(hit(CLASSES[row["series"]], 2) * (7 - row["x"]) / 6)


def test_a_line_on_another_is_dashed():
    lines = marks(al.charts.chance_to_hit([A.wear("padded"), A.wear("leather"), A.wear("chain mail")]), "line")
    assert sorted(line[0]["strokeDash"][1] > 0 for line in lines) == [False, False, True]


def test_chance_to_hit_has_an_axis_for_each_kind_of_bonus():
    drawn = rows(al.charts.chance_to_hit([FIVE, {"Topo": TOPO}]))
    assert {row["x"] for row in drawn if row["series"] == "Topo"} == set(range(0, 151, 10))
    assert {row["x"]: row["y"] for row in drawn if row["series"] == LONG} == pytest.approx(
        {bonus: hit(3, bonus) for bonus in range(-2, 13)}
    )


@pytest.mark.parametrize("name", ["body", "wear", "av_to_at", "chance_to_hit", "harm"])
def test_several_kits_come_in_any_form_up_to_a_limit(name):
    chart, house = getattr(al.charts, name), P.amend(armor_types={14: {"min_av": 125}}, label="ours")
    kits = [{"Topo <b>": TOPO, "Bare": P.wear()}, {"Topo <b>": TOPO.using(wear=9)}, house.wear("mail byrnie; wear=2")]
    chart(kits).to_dict(validate=True)
    svg = vl_convert.vegalite_to_svg(outputs.styled(chart(iter(kits))))
    assert all(words in svg for words in ("Topo &lt;b&gt;", "Topo &lt;b&gt; (2)", "Bare", "mail byrnie"))
    assert "wear=2" not in svg
    for wrong, said in [([TOPO] * 25, "at most 24"), ([], "at least one"), ([TOPO, "knight"], "must be a kit")]:
        with pytest.raises(al.ArmorError, match=said):
            chart(wrong)


def test_each_kit_wears_down_on_a_line_of_its_own():
    drawn = rows(al.charts.wear({"byrnie": P.wear("mail byrnie"), "Topo": TOPO}, hits=25))
    own = {(row["x"], row["y"]) for row in drawn if row["series"] == "byrnie"}
    assert {(0, 13), (10, -5), (40, -20), (50, 1)} <= own and max(own)[0] < 100


@pytest.mark.parametrize(("count", "across"), [(1, [1]), (3, [3]), (4, [2, 2]), (5, [3, 2]), (7, [3, 2, 2])])
def test_rows_of_figures_are_even(count, across):
    assert [len(row.hconcat) for row in al.charts.body([TOPO] * count).vconcat] == across


def test_figures_side_by_side_share_their_shades():
    harn = SYSTEMS["harn"]
    thick = harn.amend(pieces={"cloth cap": {"blunt": 900}, "cloth hood": {"blunt": 450}})
    drawn = rows(al.charts.body([thick.wear("cloth cap"), thick.wear("cloth hood"), Z.wear("plate")]))
    shades = {row["value"]: row["colour"] for row in drawn if "value" in row}
    assert len({shades[value] for value in ("0", "450", "900")}) == 3


@pytest.mark.parametrize(
    ("ask", "said"),
    [
        (lambda: al.charts.survival(al.survival(FIVE, range(61))), "limit is 60"),
        (lambda: al.charts.damage_stopped(al.odds(FIVE)[:0]), "no rows"),
        (lambda: al.charts.wear([TOPO, A.wear("leather")]), "piecemeal's tables"),
        (lambda: al.charts.wear([TOPO, TOPO], 5, repaired=TOPO), "one kit"),
        (lambda: al.charts.shield_use(A.wear("sergeant"), bonus=[0, 5]), "one attacker"),
        (lambda: al.charts.attack_modes(I.wear("soldier"), DICE), "one attacker"),
        (lambda: al.charts.armor_check(D.wear("cuirass"), attacks=[1, 2]), "one attacker"),
    ],
)
def test_what_cannot_be_drawn_is_refused(ask, said):
    with pytest.raises(al.ArmorError, match=said):
        ask()


OVERLAPS = """svg => {
  document.body.innerHTML = svg;
  const texts = [...document.querySelectorAll('text')].map(each => [each.textContent, each.getBoundingClientRect()]);
  const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  return texts.flatMap(([word, box], i) => texts.slice(i + 1).filter(o => meet(box, o[1])).map(o => [word, o[0]]));
}"""


def test_prices_on_the_axis_of_a_change_stand_apart(chromium):
    page = chromium.new_page()
    for (before, after), width in product([(120, 980), (1378, 1400), (900, 2900), (12_000, 19_500)], (200, 400, 640)):
        plot = shifts([{"label": "knight", "before": before, "after": after}], "Which?", "Price", ("a", "b"), width)
        page.set_content(vl_convert.vegalite_to_svg(outputs.styled(plot.chart())))
        shown = page.locator(".role-axis-label text[opacity='1']").filter(has_not_text="knight")
        boxes = [each.bounding_box() for each in shown.all()]
        gaps = [right["x"] - left["x"] - left["width"] for left, right in pairwise(boxes)]
        assert gaps and min(gaps) >= 6, (before, after, width)
    page.close()


def test_no_two_labels_of_a_ranking_meet(chromium):
    crowded = P.amend(kits={LONG.replace(",", f" {i}"): {"pieces": "mail byrnie"} for i in range(30)}, label=LONG)
    pairs = [(a, b) for a, b in permutations(SYSTEMS.values(), 2) if a.kits()]
    page = chromium.new_page()
    for here, there in [*pairs, (crowded, A)]:
        chart = al.charts.rankings(here, there)
        for width in (640, 340):
            svg = vl_convert.vegalite_to_svg(outputs.styled(chart.properties(width=width)))
            assert page.evaluate(OVERLAPS, svg) == [], (here.label, there.label, width)
            assert page.locator(".role-mark text").count() == 4 * (len(rows(chart)) - 1) + 2
    page.close()


@pytest.mark.parametrize(("here", "there"), [(A, Z), (P, A), (D, I), (SYSTEMS["fifth"], Z)])
def test_lines_of_a_ranking_cross_just_where_the_systems_disagree(here, there):
    chart = al.charts.rankings(here, there)
    names, (lines,) = [row["label"] for row in rows(chart) if "label" in row], marks(chart, "rule")
    pairs = combinations(zip(names, lines, strict=True), 2)
    crossed = {frozenset((a, b)) for (a, p), (b, q) in pairs if (p["y"] - q["y"]) * (p["y2"] - q["y2"]) < 0}
    assert crossed == set(map(frozenset, al.disagreements(here, there)[["better", "worse"]].to_numpy()))
    assert all(line["x2"] > line["x"] + 100 for line in lines)


def test_tooltips_of_conversions_are_in_words():
    kits, ours = [P.wear("mail hauberk", quickness_bonus=10)], A.labelled("ours")
    table, trips = al.conversion_table(kits, [A, ours]), al.round_trips([A.wear("chain mail; bareheaded=yes")], Z)
    assert all("bareheaded=yes" in text for text in table.pieces)
    tips = [row["tip"] for row in rows(al.charts.conversions(table))]
    assert len(tips) == 2 and all(tip.startswith("chain mail; ") for tip in tips)
    assert not any("=" in tip for tip in tips + [row["tip"] for row in rows(al.charts.drift(trips))])


@pytest.mark.parametrize("hits", [0, 300, 590, 900])
def test_the_word_repaired_is_clear_of_the_plot(hits):
    chart = al.charts.wear(TOPO, hits, 260, TOPO.after_battle(hits).repaired(3))
    words = [item for each in marks(chart, "text") for item in each if item["text"] == "repaired"]
    lowest = max(point["y"] for line in marks(chart, "line") for point in line)
    assert len(words) == 2 and all(word["y"] > lowest + 20 for word in words)


@pytest.mark.parametrize("make", [lambda: al.charts.rankings(A, Z), lambda: al.charts.av_to_at([TOPO, P.wear()])])
def test_words_keep_their_places_beside_another_chart(make):
    def words(chart):
        return [(each.get("text"), each["x"], each["y"], each.get("limit")) for m in marks(chart, "text") for each in m]

    other = al.charts.chance_to_hit(TOPO, 200)
    assert words(make()) == words(make() | other) == words(other & make())
