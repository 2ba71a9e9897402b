"""Searches against brute force over every legal kit of small tables."""

import itertools
import os
import random
import subprocess
import sys
import threading

import pandas as pd
import pytest
from ortools.sat.python import cp_model

import armorlab as al
from armorlab.core import body, progress
from armorlab.core.fields import show
from tests import generate
from tests.benchmarks.plain_cp_sat import Plain

GOALS = ["price", "weight", "av", "armor_type", "maneuver_untrained", "quickness_penalty", "bow_modifier"]


def twelve(seed, **settings):
    rng, book = random.Random(seed), al.load("piecemeal", **settings)
    rows = {
        f"item {i}": {
            "material": rng.choice(list(book["materials"].index)),
            "av": rng.choice([0, 5, 15, 30, 35, 45, 65]),
            "weight": rng.randint(0, 40) * 0.35,
            "price": rng.randint(0, 12) * 12.5,
            "coverage": " ".join(rng.sample(["Sk", "Sh", "Ua", "El", "Ha", "Ch", "Bk", "Th"], 3)),
            "slot": f"slot {rng.randrange(9)}",
        }
        for i in range(12)
    }
    bands = {3: {"bow_modifier": 0}} if seed % 2 else {1: {"bow_modifier": 0}}  # a house rule need not be monotonic
    return book.amend(pieces=rows, missile_bands=bands, remove={"pieces": book["pieces"].index})


def every_kit(rules, slots=None, **options):
    sets = [
        frozenset(filter(None, each))
        for each in itertools.product(*([None, *s] for s in slots or rules.slots.values()))
    ]
    frame = rules.evaluate(pd.DataFrame({"pieces": ["; ".join(each) for each in sets], **options}))
    return frame.assign(worn=sets, cost=frame.get("price", 0))


def within(rules, kits, exactly=None, at_least=None, at_most=None, keep=(), exclude=(), owned=(), cover=()):
    if owned:
        prices = rules["pieces"].price
        kits = kits.assign(cost=[prices[list(each - set(owned))].sum(skipna=False) for each in kits.worn])
    needed = body.cells(" ".join(cover))
    fits = [
        each >= set(keep) and not each & set(exclude) and needed <= {c for piece in each for c in rules.covers[piece]}
        for each in kits.worn
    ]
    kits = kits[fits].dropna(subset="cost")
    for limits, test in ((exactly, "eq"), (at_least, "ge"), (at_most, "le")):
        for stat, value in (limits or {}).items():
            kits = kits[getattr(kits["cost" if stat == "price" else stat], test)(value)]
    return kits


def pareto(kits, level):
    points = set(zip(kits[level], kits.cost, kits.weight, strict=True))
    found = []
    for point in sorted(points):
        if not found or found[-1][0] != point[0] or point[2] < found[-1][2]:
            found.append(point)
    return found


def as_worn(rules, found):
    found = found.assign(cost=found.get("cost", found.get("price", 0)))
    for _, row in found.iterrows():
        assert [show(x) for x in rules.wear(row.pieces).stats()] == [show(x) for x in row[rules.stat_names]]
    assert found.pieces.is_unique
    return found


def some_limits(rules, rng):
    names = rng.sample(list(rules.positions), 4)
    offered = [
        ("at_most", {"price": rng.randint(100, 600), "weight": rng.randint(15, 50)}),
        ("at_least", {"bow_modifier": rng.choice([0, -5, -15]), "av": rng.randint(0, 70)}),
        ("exactly", {"base": rng.choice(["soft", "rigid", "mail", "plate"])}),
        ("keep", names[:1]),
        ("exclude", names[1:2]),
        ("owned", names[2:]),
        ("cover", rng.sample(["skull", "thorax", "hands", "thighs"], 2)),
    ]
    return dict(rng.sample(offered, rng.randint(0, 3)))


@pytest.mark.parametrize("layering", ["slots", "free"])
@pytest.mark.parametrize("base_choice", ["worst of base", "resulting type"])
@pytest.mark.parametrize("seed", range(5))
def test_top_five_and_frontier_equal_brute_force(seed, base_choice, layering):
    rules, rng = twelve(seed, base_choice=base_choice, layering=layering), random.Random(seed)
    kits = every_kit(rules)
    for goal in GOALS:
        limits, least = some_limits(rules, rng), rng.random() < 0.5
        fitting, ask = within(rules, kits, **limits), {"minimize" if least else "maximize": goal}
        if fitting.empty:
            with pytest.raises(al.ArmorError, match="No kit fits"):
                al.optimize(rules, **ask, **limits)
            continue
        keys = list(dict.fromkeys(["cost" if goal == "price" else goal, "cost", "weight"]))
        expected = fitting.sort_values(keys, ascending=[least, True, True][: len(keys)])[keys].head(5)
        assert (
            as_worn(rules, al.optimize(rules, top=5, **ask, **limits))[keys].values.tolist() == expected.values.tolist()
        )
        found = as_worn(rules, al.frontier(rules, **limits))
        assert list(zip(found.armor_type, found.cost, found.weight, strict=True)) == pareto(fitting, "armor_type")


@pytest.mark.parametrize("seed", range(2))
def test_wear_with_nothing_owned_lies_on_every_answer(seed):
    rules = twelve(seed)
    kits, worn = every_kit(rules), every_kit(rules, wear=6)
    whole = worn[(worn.av == kits.av - 6) & (worn.price == kits.price)]
    found = as_worn(rules, al.frontier(rules, wear=6))
    assert list(zip(found.armor_type, found.cost, found.weight, strict=True)) == pareto(whole, "armor_type")


def battered(seed):
    """A small catalogue, a worn kit from it, and a spare piece."""
    rng = random.Random(seed)
    rules = twelve(seed, base_choice=rng.choice(["worst of base", "resulting type"]))
    hard = {
        f"item {i}": {"material": rng.choice(["mail", "plate", "ring"]), "av": rng.choice([35, 45, 65])}
        for i in range(3)
    }
    rules = rules.amend(pieces=hard, remove={"pieces": list(rules.positions)[6:]})
    for _ in range(50):
        texts = [piece + rng.choice(["", "", " (wear 4)", " (lost 12)"]) for piece in generate.pieces(rules, rng, 0.7)]
        kit = rules.wear(*texts, wear=rng.randint(1, 60), lost=rng.choice([0, 5])).settled()
        if len(kit.pieces) > 1 and kit.wear and (kit.stats().base != "soft" or seed % 4 == 0):
            break
    return kit, rng.choice(list(rules.positions)) + rng.choice([" +5", " (wear 3)"])


def every_change(kit, spare):
    """Really do every change: each slot keeps its piece, or takes a new one, the spare or nothing."""
    rules, prices, rows = kit.rules, kit.rules["pieces"].price, []
    ways = [
        [None, *(("keep", p) for p in slot if p in kit.pieces), *(("buy", p) for p in slot)]
        + [("spare", spare)] * (rules.wear(spare).pieces[0] in slot)
        for slot in rules.slots.values()
    ]
    for way in itertools.product(*ways):
        way = [each for each in way if each]
        try:
            after = kit.changed(
                [p for p in kit.pieces if ("keep", p) not in way], [p for how, p in way if how != "keep"]
            )
        except al.ArmorError:
            continue
        rows.append({**after.values, "pieces": str(after), "cost": sum(prices[p] for how, p in way if how == "buy")})
    return pd.DataFrame(rows).sort_values("cost").drop_duplicates("pieces")


@pytest.mark.parametrize("seed", range(12))
def test_searches_from_a_worn_kit_equal_doing_every_change(seed):
    kit, spare = battered(seed)
    rules, kits, owned = kit.rules, every_change(kit, spare), [str(kit), spare]
    found = as_worn(rules, al.frontier(rules, owned=owned))
    assert list(zip(found.armor_type, found.cost, found.weight, strict=True)) == pareto(kits, "armor_type")
    assert set(found.pieces) <= set(kits.pieces)
    for av in kits.av.drop_duplicates().sample(4, replace=True, random_state=seed):
        assert al.optimize(rules, "price", owned=owned, exactly={"av": av}).cost[0] == kits[kits.av == av].cost.min()
    expected = kits.sort_values(["av", "cost"], ascending=[False, True])[["av", "cost"]].head(4)
    assert (
        al.optimize(rules, maximize="av", top=4, owned=owned)[["av", "cost"]].values.tolist()
        == expected.values.tolist()
    )
    ways = al.upgrades(kit, owned=spare)
    cheapest = kits[kits.armor_type != kit.stats().armor_type].groupby("armor_type").cost.min()
    assert dict(zip(ways.armor_type, ways.cost, strict=True)) == dict(cheapest)
    for way in ways.itertuples():
        assert str(kit.changed(way.drop, way.buy)) == way.pieces


def test_text_and_a_kit_are_searched_alike(piecemeal, adnd):
    pieces, ask = "mail hauberk; leather hauberk", {"maximize": "av", "at_most": {"price": 0}}
    kit = piecemeal.wear(pieces, wear=40)
    ways = [{"owned": kit}, {"owned": str(kit)}, {"owned": [kit]}, {"owned": str(kit).split(";")}]
    for given in [*ways, {"owned": pieces, "wear": 40}, {"owned": kit, "keep": kit.remove("leather hauberk")}]:
        assert al.optimize(piecemeal, **ask, **given).loc[0, ["pieces", "av"]].tolist() == [str(kit), 70]
    for keep in ("thief", ["thief"], adnd.wear("thief")):
        assert al.optimize(adnd, "price", keep=keep).loc[0, ["pieces", "armor_class"]].tolist() == [
            "leather; dexterity=17",
            5,
        ]
    assert al.optimize(piecemeal, "price", keep=kit).pieces[0] == str(kit)
    assert "mail byrnie" in al.optimize(piecemeal, "price", keep="mail byrnie", wear=10).pieces[0]
    with pytest.raises(al.ArmorError, match="only one kit"):
        al.frontier(piecemeal, owned=[kit, "mail byrnie; wear=2"])


@pytest.mark.parametrize("order", [1, -1])
def test_every_copy_is_a_candidate_and_the_best_wins_ties(piecemeal, adnd, order):
    owned = ["chain mail +5", "chain mail +1"][::order]
    assert al.optimize(adnd, "price", owned=owned, keep="chain mail").pieces[0] == "chain mail +5"
    found = al.optimize(adnd, "price", owned=owned, keep="chain mail", exclude="large shield", top=200)
    assert {"chain mail +1": 0, "chain mail": 75}.items() <= dict(zip(found.pieces, found.cost, strict=True)).items()
    owned = ["mail hauberk (wear 9)", "mail hauberk +5", "mail hauberk +10"][::order]
    assert al.optimize(piecemeal, "price", owned=owned, exactly={"armor_type": 13}).pieces[0] == "mail hauberk +10"
    found = al.optimize(
        piecemeal, maximize="av", owned="scale hauberk (wear 9)", keep="scale hauberk", at_most={"weight": 46.2}
    )
    assert found.loc[0, ["pieces", "cost"]].tolist() == ["scale hauberk", 660]


@pytest.mark.parametrize("status", [cp_model.UNKNOWN, cp_model.FEASIBLE])
def test_an_unfinished_search_is_not_taken_for_no_kit(piecemeal, monkeypatch, status):
    monkeypatch.setattr(cp_model.CpSolver, "solve", lambda *_: status)
    for search in (lambda rules: al.optimize(rules, "price"), al.frontier):
        with pytest.raises(al.ArmorError, match="stopped before it could prove"):
            search(piecemeal.amend(layering="free"))


@pytest.mark.parametrize(
    ("armor_type", "bow", "expected"), [(13, -40, (280, 19.6)), (20, -40, (1643, 74.3)), (15, -5, (652, 39.45))]
)
def test_the_cheapest_kits(piecemeal, armor_type, bow, expected):
    found = al.optimize(piecemeal, minimize="price", exactly={"armor_type": armor_type}, at_least={"bow_modifier": bow})
    assert tuple(as_worn(piecemeal, found).loc[0, ["price", "weight"]]) == expected


def test_the_whole_frontier_and_its_reuse(piecemeal):
    rules, plain = piecemeal.amend(), Plain(piecemeal)
    points = plain.frontier()
    assert len(points) == 71
    for price in (600, 10**6, 900):
        found = as_worn(rules, al.frontier(rules, at_least={"armor_type": 5}, at_most={"price": price}))
        assert list(zip(found.armor_type, found.price, found.weight, strict=True)) == [
            p for p in points if p[1] <= price
        ]


@pytest.mark.parametrize("seed", range(4))
def test_twins_that_differ_only_in_cost(seed):
    rules, rng = twelve(seed), random.Random(seed)
    twins = {
        f"item {i + 6}": dict(rules.rows("pieces")[f"item {i}"]) | {"price": rng.randint(0, 150)} for i in range(6)
    }
    rules = rules.amend(pieces={name: row | {"weight": rng.randint(0, 14)} for name, row in twins.items()})
    kits = every_kit(rules)
    for limits in [{"at_least": {"price": 200}}, *(some_limits(rules, rng) for _ in range(8))]:
        if len(fitting := within(rules, kits, **limits)):
            found = as_worn(rules, al.frontier(rules, **limits))
            assert list(zip(found.armor_type, found.cost, found.weight, strict=True)) == pareto(fitting, "armor_type")
            for ask, expected in (("minimize", fitting.weight.min()), ("maximize", fitting.weight.max())):
                assert al.optimize(rules, **{ask: "weight"}, **limits).weight[0] == expected


def test_amounts_too_fine_for_one_objective():
    rules, rng = twelve(0), random.Random(0)
    rules = rules.amend(
        pieces={p: {"price": rng.uniform(0, 9e5), "weight": rng.uniform(0, 9e5)} for p in rules.positions}
    )
    expected = every_kit(rules).sort_values(["armor_type", "price"], ascending=[False, True]).head(3)
    assert list(al.optimize(rules, maximize="armor_type", top=3).price) == list(expected.price)


def test_a_limit_of_exactly_the_weight(piecemeal):
    found = al.optimize(piecemeal, maximize="av", keep=["leather gauntlets", "plate coudes"], at_most={"weight": 2.4})
    assert list(found.pieces) == ["leather gauntlets; plate coudes"]


@pytest.mark.parametrize(
    ("limits", "words"),
    [
        (
            {"keep": ["mail hauberk", "leather cap"], "at_most": {"weight": 20, "price": 5000}},
            "weight at most 20 and keeping mail hauberk together. The nearest weight that works is 33.8.",
        ),
        (
            {"exactly": {"armor_type": 20}, "at_most": {"price": 900}},
            "armor_type that works is 18. The nearest price that works is 1643.",
        ),
        ({"exactly": {"armor_type": 3}}, "is 1 or 5."),
        ({"cover": ["face"], "exclude": ["plate 3/4 helm", "plate great helm"]}, "covering the face"),
        ({"keep": "mail cowl", "exclude": "mail cowl"}, "both name 'mail cowl'"),
        ({"keep": "mail cowl; leather cowl"}, "coif slot"),
        ({"at_most": {"wieght": 3}}, "Did you mean 'weight'"),
        ({"at_mots": {"weight": 3}}, "Did you mean 'at_most'"),
        ({"at_most": {"weight": None}}, "weight is missing"),
        ({"at_least": {"db": 3}}, "cannot use 'db'"),
        ({"cover": ["skul"]}, "Did you mean 'skull'"),
        ({"top": 0}, "from 1 to 200"),
        ({"maximize": "av"}, "one of minimize and maximize"),
    ],
)
def test_refusals(piecemeal, limits, words):
    with pytest.raises(al.ArmorError) as error:
        al.optimize(piecemeal, minimize="price", **limits)
    assert words in str(error.value)


@pytest.mark.parametrize("name", ["adnd", "zones"])
@pytest.mark.parametrize("limits", [{}, {"at_most": {"weight": 35}}, {"cover": ["neck"]}])
def test_small_systems_with_prices(name, limits):
    rules = al.load(name)
    stat, fitting = rules.system.stat(rules.system.headline), within(rules, every_kit(rules), **limits)
    found, keys = as_worn(rules, al.frontier(rules, **limits)), [stat.name, "cost", "weight"]
    assert sorted(found[keys].itertuples(index=False, name=None)) == pareto(fitting, stat.name)
    best = as_worn(rules, al.optimize(rules, minimize=stat.name, top=5, **limits))
    assert best[keys].values.tolist() == fitting.sort_values(keys)[keys].head(5).values.tolist()


def test_what_is_not_sold_is_never_bought(adnd):
    ask = {"minimize": "armor_class", "at_most": {"weight": 15}}
    assert "elfin" not in " ".join(al.optimize(adnd, top=200, **ask).pieces)
    assert tuple(al.optimize(adnd, owned=["elfin chain"], **ask).loc[0, ["pieces", "cost"]]) == ("elfin chain", 0)


def test_impact(impact):
    kits = within(impact, every_kit(impact), at_least={"max_dexterity": 13})
    found = as_worn(impact, al.optimize(impact, maximize="armor_class", at_least={"max_dexterity": 13}, top=9))
    assert list(found.armor_class) == list(kits.armor_class.nlargest(9))


@pytest.mark.parametrize("method", ["points", "coverage"])
@pytest.mark.parametrize("visor", ["down", "raised"])
def test_dicerank(method, visor):
    rules = al.load("dicerank", method=method)
    areas = ["skull", "face", "chest", "abdomen", "left upper arm", "left upper leg", "right upper leg", "neck"]
    slots = [[f"leather {area}", f"plate {area}"] for area in areas]
    kits, exclude = every_kit(rules, slots, visor=visor), set(rules.positions) - {p for slot in slots for p in slot}
    for limits in ({"at_most": {"dice_rank": 3}}, {"cover": ["skull", "neck"], "at_least": {"points": 21}}):
        found = as_worn(rules, al.optimize(rules, minimize="points", top=12, exclude=exclude, visor=visor, **limits))
        assert list(found.points) == list(within(rules, kits, **limits).points.nsmallest(12))
    assert al.optimize(rules, maximize="points").points[0] == 7 * 18


def test_upgrades(piecemeal):
    kit = piecemeal.wear("scale vest", "cloth cap", skill=20)
    found = as_worn(piecemeal, al.upgrades(kit)).set_index("armor_type")
    assert list(found.index) == [1, *range(5, 13), *range(14, 21)]
    assert (found.cost[14], found["drop"][14], found["drop"][5]) == (440 - 280, "", "scale vest")
    assert piecemeal.wear(found.pieces[14]) == kit.add(found.buy[14])


def test_swaps_agree_with_doing_them(rules):
    for kit in generate.kits(rules, 2, seed=4):
        kit, stat = kit.settled(), rules.system.headline
        for _, row in al.swaps(kit).iterrows():
            after = kit.changed(row.replaces, row.piece)
            assert (row.pieces, row[f"{stat}_change"]) == (str(after), after.stats()[stat] - kit.stats()[stat])


def test_a_long_search_shows_progress():
    code = "from armorlab.core import progress; progress.QUIET_SECONDS = 0\n"
    code += "import armorlab as al; al.frontier(al.load('piecemeal'))"
    env = {name: value for name, value in os.environ.items() if name != "TQDM_DISABLE"}
    assert b"of 17" in subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, check=True).stdout


def test_a_search_stops_when_interrupted(piecemeal, monkeypatch):
    def interrupt():
        raise KeyboardInterrupt

    before = threading.active_count()
    monkeypatch.setattr(progress, "check", interrupt)
    with pytest.raises(KeyboardInterrupt):
        al.frontier(generate.bigger(piecemeal, 400, seed=0))
    assert not [thread for thread in threading.enumerate()[before:] if "ThreadPool" in thread.name]
