"""`al.what_if` and `al.guesswork`, against plain loops of `amend` and sums done by hand."""

import io
import itertools
import random
import threading
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from tqdm import tqdm

import armorlab as al
from armorlab.core import progress
from armorlab.files import workbooks
from tests import defined, generate


def worn(rules):
    return rules.wear("mail hauberk; mail leggings").after_battle(60).stats()


def stopped(rules):
    return al.odds(rules.wear("soldier"), damage="1d8+1").stopped


def amended(rules, cells):
    changes = {}
    for (table, key, column), value in cells.items():
        changes.setdefault(table, {}).setdefault(key, {})[column] = value
    return rules.amend(**changes)


def test_a_row_for_each_combination(piecemeal):
    rows = al.what_if(piecemeal, worn, {"constants.hits_per_wear": range(5, 21), "armor_types.14.min_av": [115, 125]})
    assert list(rows) == ["constants.hits_per_wear", "armor_types.14.min_av", *piecemeal.stat_names]
    every = list(itertools.product(range(5, 21), [115, 125]))
    assert list(rows.iloc[:, :2].itertuples(index=False, name=None)) == every
    assert rows.av.tolist() == [120 - 60 // hits for hits, _ in every] and rows.av.dtype == np.int64
    assert rows.armor_type.tolist() == [14 if 120 - 60 // hits >= floor else 13 for hits, floor in every]


@pytest.mark.parametrize("name", [*al.systems().index, "fifth"])
def test_any_cell_of_any_table_gives_the_rules_that_amend_gives_and_a_workbook_accepts(name):
    rules, rng, compared = defined.fifth() if name == "fifth" else al.load(name), random.Random(1), 0
    before = rules.plain_rows()
    for table in (table for table in rules.system.tables if not table.derive and rules.rows(table.name)):
        rows = rules.rows(table.name)
        for field in table.fields[1:]:
            key = rng.choice(list(rows))
            values = [rows[key][field.name], rng.choice(list(rows.values()))[field.name]]
            path = f"{table.name}.{key}.{field.name}"
            found = al.what_if(rules, lambda each: each.digest, {rng.choice([path, path.upper()]): values})
            assert found.result[0] == rules.digest
            try:
                mine = amended(rules, {(table.name, key, field.name): values[1]})
            except al.ArmorError:
                assert pd.isna(found.result[1]) and found.refused[1]
                continue
            assert found.result[1] == mine.digest
            compared += 1
        # A workbook is checked from end to end, so it shows any fault that a check of only the changes has missed.
        assert workbooks.written(mine, "mine.xlsx", None)
    assert compared > 8 and rules.plain_rows() == before


def test_settings_go_by_their_bare_names(adnd):
    rows = al.what_if(
        adnd, lambda rules: rules.wear("scale mail").stats().move, {"Scale move": (9, "6"), "shield_use": "BOOK"}
    )
    assert rows.to_numpy().tolist() == [[9, "book", 9], [6, "book", 6]]


def test_odd_names_in_a_system_of_ones_own_and_its_workbook(tmp_path):
    table = pd.DataFrame({"piece": ["St. Olaf's Mk. II", "St"], "slot": ["a", "b"], "soak": [2, 1], "value": [5, None]})
    rules = al.define("odd", table, lambda worn: {"total": sum(r.soak + (r.value or 0) for r in worn)}, {"total": 1})
    rules.amend(pieces={"St": {"soak": 10}}).save(tmp_path / "odd.xlsx")
    vary = {
        "pieces.st. olafs mk. ii.soak": [3, 4],
        ("pieces", "St. Olaf's Mk. II", "value"): [None],
        "pieces.St.value": 100,
    }
    rows = al.what_if(al.load(tmp_path / "odd.xlsx", system=rules), lambda r: r.wear(*r.positions).stats(), vary)
    assert rows.total.tolist() == [113, 114] and "pieces.St. Olaf's Mk. II.value" in rows


def test_a_piece_may_gain_a_row_in_a_table_that_follows_the_pieces(zones):
    rows = al.what_if(zones, lambda rules: rules.wear("plate").stats().reflex, {"reflex.plate": [0, 3]})
    assert rows.result.tolist() == [10, 13]


def test_cells_that_only_make_sense_together_are_changed_together(impact):
    rows = al.what_if(impact, stopped, {"dexterity.1.min_score": [4], "dexterity.2.min_score": [4, 5]})
    assert rows.stopped.isna().tolist() == [True, False]


@pytest.mark.parametrize(
    ("measure", "columns", "count"),
    [
        (lambda rules: np.float32(1.5), ["result"], 2),
        (lambda rules: {"a": 1, "b": "x"}, ["a", "b"], 2),
        (lambda rules: al.odds(rules.wear(), bonus=[0, 1]).hit, ["hit"], 4),
        (lambda rules: al.odds(rules.kits()).set_index("kit").hit[:2], ["padded", "leather"], 2),
        (lambda rules: al.odds(rules.wear(), bonus=[0, 1]).groupby("bonus").hit.mean(), ["bonus", "hit"], 4),
        (lambda rules: rules["pieces"][["move"]][:3], ["piece", "move"], 6),
        (lambda rules: pd.Series({"shield_use": 1, "refused": 2}), ["result_shield_use", "result_refused"], 2),
        (lambda rules: {"shield_use": 1, "result_shield_use": 2}, ["result_result_shield_use", "result_shield_use"], 2),
    ],
)
def test_each_kind_of_result(adnd, measure, columns, count):
    rows = al.what_if(adnd, measure, {"shield_use": ["campaign", "book"]})
    assert len(rows) == count and set(rows.shield_use) == {"campaign", "book"}
    assert list(rows)[1:] == columns or list(rows)[1:] == list(adnd.kits())[:2]


def test_a_bad_point_is_empty_and_says_why(piecemeal):
    rows = al.what_if(piecemeal, lambda r: 6 / (r.constant("hits_per_wear") - 2), {"constants.hits_per_wear": range(4)})
    assert rows.result.fillna(99).tolist() == [99, -6, 99, 6]
    assert "must be at least 1" in rows.refused[0] and rows.refused[2].startswith("ZeroDivisionError")
    assert rows.refused.isna().tolist() == [False, True, False, True]
    empty = al.what_if(piecemeal, lambda r: r["constants"].query("value == 7"), {"constants.destroyed_at": [6, 7]})
    assert empty.refused[0] == "The measure gave nothing." and empty.value[1] == 7


def test_with_no_good_point_the_cause_is_raised(piecemeal):
    with pytest.raises(al.ArmorError, match=r"No combination gives a result.*Did you mean 'mail hauberk'"):
        al.what_if(piecemeal, lambda rules: rules.wear("male hauberk").stats(), {"layering": ["slots", "free"]})
    with pytest.raises(KeyError):
        al.what_if(piecemeal, lambda rules: worn(rules)["nope"], {"layering": ["slots", "free"]})


@pytest.mark.parametrize(
    ("vary", "said"),
    [
        ({"hits_per_wear": [5]}, "Did you mean 'constants.hits_per_wear'"),
        ({"constants.hits_per_war": [5]}, "Did you mean 'hits_per_wear'"),
        ({"constant.hits_per_wear": [5]}, "Did you mean 'constants'"),
        ({"pieces.male hauberk.av": [5]}, "Did you mean 'mail hauberk'"),
        ({"pieces.mail hauberk.wieght": [5]}, "Did you mean 'weight'"),
        ({"pieces.mail hauberk": [5]}, "Add a dot and the column"),
        ({"pieces.mail hauberk.piece": ["x"]}, "No column to vary"),
        ({"armor_types.21.min_av": [5]}, "No armor_type '21'"),
        ({"pieces": [5]}, "whole table"),
        ({"layring": ["free"]}, "Did you mean 'layering'"),
        ({"layering": ["slots", "fre"]}, "Did you mean 'free'"),
        ({"constants.hits_per_wear": [5, 5.5]}, "whole number"),
        ({"constants.hits_per_wear": []}, "at least one"),
        ({"constants.hits_per_wear": [5], "Constants.Hits per wear.value": [6]}, "varied twice"),
        ({"constants.hits_per_wear": itertools.count()}, "at most 10,000"),
        ({"constants.hits_per_wear": range(101), "constants.destroyed_at": range(100)}, "10,100 combinations"),
        ({}, "Say what to vary"),
        ({3: [1]}, "Name a setting"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(piecemeal, vary, said):
    calls = []
    with pytest.raises(al.ArmorError, match=said):
        al.what_if(piecemeal, calls.append, vary)
    assert not calls


def test_a_measure_that_could_not_answer_is_refused(piecemeal, dicerank):
    kit, vary = piecemeal.wear("mail hauberk"), {"layering": ["slots", "free"]}
    for measure, said in [
        (lambda rules: kit.stats(), "never uses 'rules'"),
        (lambda r: r.wear(), "gave a Kit"),
        (3, "must be"),
    ]:
        with pytest.raises(al.ArmorError, match=said):
            al.what_if(piecemeal, measure, vary)
    assert al.what_if(piecemeal, lambda rules: {n: rules.wear(str(kit)).stats().av for n in "a"}, vary).a[0] == 80
    with pytest.raises(al.ArmorError, match="made from other tables"):
        al.what_if(dicerank, worn, {"pieces.mail chest.points": [1]})
    with pytest.raises(al.ArmorError, match="limit of 1,000,000 rows"):
        al.what_if(piecemeal, lambda r: pd.DataFrame({"a": range(2000)}), {"constants.destroyed_at": range(1, 600)})


def test_a_long_run_shows_progress_and_can_be_stopped(piecemeal, monkeypatch):
    bars = []
    monkeypatch.setattr(
        progress,
        "bar",
        lambda label, total: bars.append(tqdm(total=total, file=io.StringIO(), disable=False)) or bars[-1],
    )
    al.what_if(piecemeal, worn, {"constants.destroyed_at": range(1, 4)})
    assert [(bar.n, bar.total) for bar in bars] == [(3, 3)]
    token = progress.superseded.set(stop := threading.Event())
    try:
        with pytest.raises(progress.Superseded):
            al.what_if(piecemeal, lambda rules: stop.set() or 1, {"constants.destroyed_at": range(1, 4)})
    finally:
        progress.superseded.reset(token)


def test_a_changed_cell_among_many_house_rows_is_still_checked(piecemeal):
    rules = generate.bigger(piecemeal, 150, 0)
    slot = rules.rows("pieces")["mail hauberk"]["slot"]
    rows = al.what_if(rules, worn, {"pieces.mail hauberk.slot": [slot, slot + "x"]})
    assert rows.av[0] == 114 and f"Did you mean {slot!r}" in rows.refused[1]


def share(soak):
    """Of 1d8+1, by hand. Armor does not change the chance of an impact hit."""
    return float(1 - Fraction(sum(max(roll + 1 - soak, 0) for roll in range(1, 9)), sum(range(2, 10))))


def test_the_soldier_with_all_three_guesses_a_point_out(impact):
    points = {"heavy scaled": [3, 5], "helm": [0, 2], "shield": [0, 2]}
    rows = al.what_if(impact, stopped, {f"pieces.{name}.armor_class": each for name, each in points.items()})
    assert rows.iloc[[0, -1], -1].tolist() == pytest.approx([share(3), share(9)])
    assert (round(share(3), 2), share(9)) == (0.52, 1)


def test_the_soldier_rests_on_three_inferred_numbers(impact):
    rows = al.guesswork(impact, stopped)
    assert rows.cell[:3].tolist() == [f"pieces.{name}.armor_class" for name in ("heavy scaled", "helm", "shield")]
    for row in rows[:3].itertuples():
        assert (row.result_down, row.result, row.result_up) == pytest.approx((share(5), share(6), share(7)))
    assert (round(share(5), 2), round(share(7), 2)) == (0.77, 0.93) and not rows.swing[3:].any()
    numbers = sum(
        len(t[t.origin == "inferred"].select_dtypes("number").stack().dropna())
        for t in map(impact.__getitem__, impact.tables)
    )
    assert len(rows) == numbers
    assert rows.set_index("cell").refused["dexterity.1.min_score"].startswith("At 4: In dexterity")


def test_the_step_and_the_origin_are_the_users(impact, piecemeal):
    by_two = al.guesswork(impact, stopped, step=2).set_index("cell")
    assert by_two.loc["pieces.heavy scaled.armor_class", "swing"] == pytest.approx(share(8) - share(4))
    assert by_two.loc["pieces.helm.armor_class", ["down", "up"]].tolist() == [0, 3]  # no piece is worth less than 0
    mine = piecemeal.amend(pieces={"mail hauberk": {"av": 90, "weight": 30}})
    for step, moves in [(None, [[27, 33], [89, 91]]), ("20%", [[24, 36], [72, 108]])]:
        rows = al.guesswork(mine, worn, "weight", step, origin="house")
        assert rows[["down", "up"]].to_numpy().tolist() == moves and rows.swing[0] == moves[0][1] - moves[0][0]


def test_a_house_rule_makes_only_its_own_cell_sure(impact):
    cells = set(al.guesswork(impact.amend(dexterity={3: {"modifier": -2}}), stopped).cell)
    assert "dexterity.3.min_score" in cells and "dexterity.3.modifier" not in cells


@pytest.mark.parametrize(
    ("measure", "keywords", "said"),
    [
        (lambda rules: rules.wear().stats(), {}, "Choose one with result="),
        (lambda rules: rules.wear().stats(), {"result": "sok"}, "Did you mean 'soak'"),
        (lambda rules: al.odds(rules.kits()), {"result": "hit"}, "rows"),
        (lambda rules: rules.wear("nope"), {}, "No piece 'nope'"),
        (stopped, {"step": 0}, "above 0"),
        (stopped, {"step": "lots"}, "above 0"),
        (stopped, {"origin": "infered"}, "Did you mean 'inferred'"),
    ],
)
def test_guesswork_refuses(impact, measure, keywords, said):
    with pytest.raises(al.ArmorError, match=said):
        al.guesswork(impact, measure, **keywords)
