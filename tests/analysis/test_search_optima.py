"""`optimize` against brute force and plain CP-SAT, whether it lists kits, solves for them, or does some of each."""

import random
import threading

import pytest

import armorlab as al
from armorlab.analysis.search import solver
from armorlab.core import near_best, progress
from tests import generate
from tests.analysis.test_search import every_kit, some_limits, twelve, within
from tests.benchmarks import searches
from tests.benchmarks.plain_cp_sat import Plain


@pytest.fixture(params=[0, 600, near_best.MOST_WORK], ids=["solving", "both", "listing"])
def method(request, monkeypatch):
    monkeypatch.setattr(near_best, "MOST_WORK", request.param)
    near_best._first.cache_clear()  # or one method would be given another's answers


@pytest.fixture(scope="module")
def questions():
    return searches.questions(al.load("piecemeal"), random.Random(5))


@pytest.mark.parametrize("size", [75, 200])
def test_the_usual_questions_equal_plain_cp_sat(piecemeal, questions, size):
    rules = generate.bigger(piecemeal, size, seed=5) if size > 75 else piecemeal
    plain = Plain(rules)
    for goal, limits, levels in (one for asked in questions.values() for one in asked[::7]):
        found = al.optimize(rules, **goal, **searches.keywords(**limits))
        assert (found.price[0], found.weight[0]) == plain.best(levels, **limits)


@pytest.mark.parametrize("seed", range(2))
def test_the_cheapest_kit_of_each_type_under_a_house_rule_equals_plain_cp_sat(piecemeal, seed, method):
    rng = random.Random(seed)
    rules = piecemeal.amend(pieces={rng.choice(list(piecemeal.positions)): {"av": rng.randint(40, 90)}})
    plain, found = Plain(rules), al.upgrades(rules.wear()).set_index("armor_type")
    expected = {armor_type: plain.best([[armor_type]]) for armor_type in range(5, 21)}
    assert {row.Index: (row.price, row.weight) for row in found.loc[5:].itertuples()} == expected


@pytest.mark.parametrize("seed", range(4))
def test_ties_go_to_the_cheaper_the_lighter_and_the_earlier(seed, method):
    rng, rules = random.Random(seed), twelve(seed, base_choice=["worst of base", "resulting type"][seed % 2])
    rules = rules.amend(
        pieces={p: {"price": rng.randint(0, 2) * 50, "weight": rng.randint(1, 2)} for p in rules.positions}
    )
    kits = every_kit(rules)
    kits["places"] = [sum(rules.positions[piece] + 1 for piece in worn) for worn in kits.worn]
    for goal in ("armor_type", "quickness_penalty", "av", "weight"):
        limits, keys = some_limits(rules, rng), list(dict.fromkeys([goal, "cost", "weight", "places"]))
        limits |= (
            {"exactly": {"armor_type": int(rng.choice(list(kits.armor_type)))}} if goal in ("av", "weight") else {}
        )
        fitting = within(rules, kits, **limits).set_index("worn")
        if fitting.empty:
            continue
        expected = fitting.sort_values(keys, ascending=[key != goal for key in keys])[keys].head(12)
        found = [frozenset(rules.wear(t).pieces) for t in al.optimize(rules, maximize=goal, top=12, **limits).pieces]
        assert fitting.loc[found, keys].values.tolist() == expected.values.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_house_rules_that_some_pieces_call_for(seed, method):
    rules, rng = twelve(seed), random.Random(seed)
    rules = rules.amend(remove={"pieces": list(rules.positions)[8:]})
    slots = list(rules.slots)
    rows = {
        f"rule {i}": {"if_slot": "; ".join(rng.sample(slots, 2)), "slot": "; ".join(rng.sample(slots, 3)), **span}
        for i, span in enumerate([{"at_most": 1}, {"at_least": 2}, {"at_least": 1, "at_most": 2}])
    }
    rules = rules.amend(wearable=rows, remove={"wearable": list(rules.rows("wearable"))})
    kits = every_kit(rules)
    fitting = kits[[not al.why_not_wearable(rules.wear(text)) for text in kits.pieces]]
    assert 1 < len(fitting) < len(kits)
    found = al.optimize(rules, maximize="armor_type", wearable=True, top=200)
    assert {frozenset(rules.wear(text).pieces) for text in found.pieces} == set(fitting.worn)


def test_nothing_in_stock(piecemeal, method):
    found = al.optimize(piecemeal, maximize="armor_type", exclude=list(piecemeal.positions), top=3)
    assert list(found.pieces) == ["nothing"]
    with pytest.raises(al.ArmorError, match="covering the skull"):
        al.optimize(piecemeal, maximize="armor_type", materials=["cloth"], exclude="cloth", cover="skull")


def test_one_long_solve_stops_when_interrupted(piecemeal, monkeypatch):
    def interrupt():
        if threading.active_count() > before:
            raise KeyboardInterrupt

    rules, before = generate.bigger(piecemeal, 750, seed=0), threading.active_count()
    monkeypatch.setattr(progress, "check", interrupt)
    monkeypatch.setattr(solver, "POLL_SECONDS", 0.001)
    others = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        al.optimize(rules, maximize="av", at_most={"price": 1500, "weight": 70})
    assert not [thread for thread in set(threading.enumerate()) - others if "ThreadPool" in thread.name]
