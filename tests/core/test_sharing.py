"""Rulesets share what they have worked out. None may ever get an answer that belongs to other rules."""

import pickle
import random

import pandas as pd
import pytest

import armorlab as al
from armorlab.core.ruleset import per_tables
from tests import generate


def alone(rules):
    """Equal rules that share nothing with any others."""
    return al.Ruleset(rules.system, rules.plain_rows(), rules.settings)


def some_change(rules, rng):
    piece, material, summary = (rng.choice(list(rules.rows(t))) for t in ("pieces", "materials", "attack_summaries"))
    changes = [
        {"pieces": {piece: {"av": rng.randint(1, 60), "price": rng.randint(1, 300)}}},
        {"pieces": {piece: {"material": material, "slot": rng.choice(list(rules.slots)), "encumbers_as": 9}}},
        {"materials": {material: {"base": rng.choice(["soft", "mail"]), "hands": rng.randint(0, 9)}}},
        {"armor_types": {13: {"min_av": rng.randint(30, 90)}, 17: {"maneuver_untrained": -rng.randint(20, 200)}}},
        {"missile_bands": {list(rules.rows("missile_bands"))[-1]: {"bow_modifier": -rng.randint(50, 90)}}},
        {"constants": {"destroyed_at": rng.randint(5, 30)}},
        {"attack_summaries": {summary: {"top_hits": rng.randint(30, 60)}}},
        {"attack_constants": {"summary_top": rng.randint(140, 160)}},
        {"base_choice": rng.choice(["worst of base", "best protection", "resulting type"])},
    ]
    return rules.amend(**rng.choice(changes))


@pytest.mark.parametrize("seed", range(6))
def test_a_family_of_house_rules_answers_as_each_would_alone(piecemeal, seed):
    rng, family = random.Random(seed), [piecemeal]
    for _ in range(8):
        family.append(rules := some_change(rng.choice(family), rng))
        texts = ["; ".join([*generate.pieces(rules, rng), f"wear={rng.randrange(40)}"]) for _ in range(20)]
        for answer in (
            lambda each, texts=texts: each.evaluate(texts),
            lambda each, texts=texts: al.odds([each.wear(text) for text in texts], ob=90)[["hit", "mean_damage"]],
            lambda each: al.optimize(
                each, maximize="armor_type", at_most={"price": 900}, at_least={"bow_modifier": -40}
            ),
        ):
            pd.testing.assert_frame_equal(answer(rules), answer(alone(rules)))


def test_work_on_a_table_is_done_again_only_when_that_table_or_a_setting_changes(piecemeal, tmp_path):
    seen = []

    @per_tables("constants")
    def hits(rules):
        seen.append(rules.constant("hits_per_wear"))
        return seen[-1]

    dearer = piecemeal.amend(pieces={"cloth cap": {"price": 9}})
    dearer.save(tmp_path / "dearer.xlsx")
    alike = [piecemeal, dearer, dearer.labelled("mine"), al.load(tmp_path / "dearer.xlsx")]
    others = [dearer.amend(constants={"hits_per_wear": 3}), piecemeal.amend(base_choice="best protection")]
    assert [hits(rules) for rules in alike + others] == [10, 10, 10, 10, 3, 10]
    assert seen == [10, 3, 10]


def test_a_function_cannot_read_a_table_that_it_does_not_name(piecemeal):
    with pytest.raises(KeyError):
        per_tables("constants")(lambda rules: rules.column("pieces", "av"))(piecemeal)


def test_house_rules_have_one_book(piecemeal):
    mine = piecemeal.amend(pieces={"cloth cap": {"price": 9}}, label="mine").amend(base_choice="best protection")
    assert mine.book is piecemeal.book is piecemeal
    copy = pickle.loads(pickle.dumps(mine))
    assert (copy, copy.book, copy.label, copy.book.label) == (mine, piecemeal, "mine", "piecemeal")
