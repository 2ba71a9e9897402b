"""What holds for kits and rulesets in every system."""

import pickle

import numpy as np
import pandas as pd
import pytest

import armorlab as al
from armorlab.core import evaluation
from tests import generate


def test_kit_text_reads_back_equal(rules):
    for kit in generate.kits(rules, 80):
        text = str(kit)
        assert rules.wear(text) == rules.wear(text.replace(";", " ,").upper()) == kit
        assert hash(rules.wear(text)) == hash(kit)


def test_one_kit_and_a_batch_agree(rules, monkeypatch):
    monkeypatch.setattr(evaluation, "CHUNK", 32)
    kits = generate.kits(rules, 100, seed=1)
    singly = pd.DataFrame([kit.stats() for kit in kits]).infer_objects()
    as_text = rules.evaluate([str(kit).replace(";", ",", 1) for kit in kits])
    frame = pd.DataFrame([{"pieces": "; ".join(map(str, kit.worn)), **kit.options} for kit in kits])
    for batch in (as_text, rules.evaluate(frame)):
        pd.testing.assert_frame_equal(batch[singly.columns], singly, check_dtype=False, check_exact=True)


def test_a_sweep_agrees_with_single_kits(rules):
    kit = generate.kits(rules, 3, seed=2)[-1]
    first, second = (field for field in list(rules.options.values())[:2])
    axes = {f.name: list(f.choices[:2] or [f.default + 3, f.default]) for f in (first, second)}
    rows = kit.sweep(**axes)
    assert list(rows[first.name]) == [value for value in axes[first.name] for _ in range(2)]
    for _, row in rows.iterrows():
        assert list(row[rules.stat_names]) == list(kit.stats(**row[list(axes)]))


def test_every_kit_explains_itself_and_shows_a_card(rules):
    for kit in [rules.wear(), *rules.kits().values(), *generate.kits(rules, 20)]:
        steps = kit.explain()
        assert list(steps.columns) == ["step", "value", "rule", "origin"]
        assert set(steps.origin) <= {"source", "supplied", "inferred"}
        assert kit.stats()[rules.system.headline] in list(steps.value)
        assert "data:image/svg+xml" in kit._repr_html_()


def test_every_named_kit_can_be_worn_and_every_row_has_an_origin(rules):
    assert set(rules["kits"].index) <= set(rules.kits())
    for name in rules.tables:
        assert set(rules[name].origin) <= {"source", "supplied", "inferred"}


def test_values_do_not_change(piecemeal):
    table = piecemeal["pieces"]
    table.loc["mail hauberk", "av"] = 1
    kit = piecemeal.wear("mail hauberk")
    stats = kit.stats()
    stats["av"] = 2
    kit.add("leather cap")
    assert (kit.stats().av, piecemeal["pieces"].av["mail hauberk"], al.load("piecemeal").amended) == (80, 80, False)
    with pytest.raises(TypeError):
        kit.options["wear"] = 3
    with pytest.raises(AttributeError):
        kit.rules = None


def test_kits_and_rules_pickle(rules):
    kit = generate.kits(rules, 1)[0]
    assert pickle.loads(pickle.dumps(kit)) == kit


def test_kits_under_other_rules_differ(piecemeal):
    assert piecemeal.wear("mail cowl") != piecemeal.amend(layering="free").wear("mail cowl")


def test_evaluate_keeps_the_index_and_other_columns(piecemeal):
    frame = pd.DataFrame({"Pieces": ["mail byrnie; wear=1", None], "WEAR": [2, 0], "year": [1, 2]}, index=["a", "a"])
    found = piecemeal.evaluate(frame)
    assert (list(found.index), list(found.av), list(found.year)) == (["a", "a"], [63, 0], [1, 2])
    assert list(frame.columns) == ["Pieces", "WEAR", "year"]


def test_evaluate_takes_kits_and_nothing_at_all(rules):
    assert rules.evaluate(pd.DataFrame({"pieces": []})).shape == (0, len(rules.stat_names) + 1)
    assert list(rules.evaluate(rules.kits()).index) == list(rules.kits())
    assert len(rules.evaluate([""])) == 1


def test_evaluate_lists_every_bad_row(piecemeal):
    frame = pd.DataFrame(
        {"pieces": ["male cowl", "mail cowl, leather cowl", "mail cowl", "wear=1;wear=2"], "skill": [0, 0, -1, 0]}
    )
    with pytest.raises(al.ArmorError) as error:
        piecemeal.evaluate(frame)
    for words in [
        "Row 0, column 'pieces': No piece 'male cowl'",
        "Row 1",
        "coif",
        "Row 2, column 'skill'",
        "Row 3",
        "twice",
    ]:
        assert words in str(error.value)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda r: r.wear("male hauberk"), "No piece 'male hauberk' in piecemeal. Did you mean 'mail hauberk'?"),
        (lambda r: r.wear("hauberk"), "'ring hauberk'"),
        (lambda r: r.wear("leather boots"), "'leather calf boots' or 'leather knee boots'"),
        (
            lambda r: r.wear("male cowl, helmet"),
            "'mail cowl'? No piece 'helmet' in piecemeal. Did you mean 'kurbul half",
        ),
        (lambda r: r.wear("leather vest and leather cap"), "semicolon or a comma"),
        (lambda r: r.wear(quicknes_bonus=1), "Did you mean 'quickness_bonus'?"),
        (lambda r: r.wear("skil=3"), "Did you mean 'skill'?"),
        (lambda r: r.wear().sweep(ware=[1]), "Did you mean 'wear'?"),
        (lambda r: r.evaluate(pd.DataFrame({"pieces": [""], "skil": [1]})), "Did you mean 'skill'?"),
        (lambda r: r.evaluate(pd.DataFrame({"kit": [""]})), "needs a 'pieces' column"),
        (lambda r: r["peices"], "Did you mean 'pieces'?"),
        (lambda r: al.load("peacemeal"), "Did you mean 'piecemeal'?"),
        (lambda r: al.load("piecemeal", layerin="free"), "Did you mean 'layering'?"),
        (lambda r: al.load("piecemeal", layering="any"), "'slots' and 'free'"),
        (lambda r: r.wear(None), "as text"),
        (lambda r: r.wear("mail cowl -1"), "from 0 to"),
        (lambda r: r.wear("mail cowl +1.5"), "whole number"),
        (lambda r: r.wear("mail cowl (wear -1)"), "whole number"),
        (lambda r: r.wear("mail cowl (wear 1) (wear 2)"), "twice"),
        (lambda r: r.wear("x" * 30_000), "limited to 20,000"),
        (lambda r: r.wear().sweep(wear=range(10**12)), "at most 1,000,000"),
        (lambda r: r.wear().sweep(wear=range(2000), skill=range(1000)), "limit is 1,000,000"),
        (lambda r: r.wear().sweep(wear=[]), "at least one"),
        (lambda r: r.wear("mail cowl").remove("leather cap"), "not a piece of this kit"),
        (lambda r: al.load("zones").wear("plate +1"), "cannot be magical"),
        (lambda r: al.load("zones").wear("plate").after_battle(10), "no rules for wear"),
    ],
)
def test_refusals_say_what_to_try(piecemeal, call, words):
    with pytest.raises(al.ArmorError) as error:
        call(piecemeal)
    assert words in str(error.value)


@pytest.mark.parametrize("bad", [-1, 1.5, None, float("nan"), float("inf"), "many", True, 10**400, [1]])
def test_numbers_that_make_no_sense(piecemeal, bad):
    kit = piecemeal.wear("mail hauberk")
    for call in (
        lambda: kit.stats(wear=bad),
        lambda: piecemeal.wear(skill=bad),
        lambda: kit.after_battle(bad),
        lambda: kit.sweep(wear=[bad]),
    ):
        with pytest.raises(al.ArmorError, match="whole number"):
            call()


@pytest.mark.parametrize("bad", [-1, 1.5, float("inf"), "many", True, 10**400, [1]])
def test_cells_that_make_no_sense(piecemeal, bad):
    with pytest.raises(al.ArmorError, match="whole number"):
        piecemeal.evaluate(pd.DataFrame({"pieces": ["", ""], "wear": pd.Series([1, bad], dtype=object)}))


def test_numbers_of_any_type(piecemeal):
    assert {piecemeal.wear("mail hauberk", wear=n) for n in (3, 3.0, "3", np.int8(3), np.float32(3))} == {
        piecemeal.wear("mail hauberk; wear=3")
    }


def test_an_unknown_piece_is_met_with_those_that_share_a_word(piecemeal):
    with pytest.raises(al.ArmorError, match="such as 'cloth cloak'"):
        piecemeal.wear("dragonscale cloak")
