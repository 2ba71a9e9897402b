"""Listing the nearly best choices, against brute force."""

import itertools

import numpy as np
import pytest

from armorlab.core import near_best


def puzzle(seed):
    rng = np.random.default_rng(seed)
    slots = np.repeat(np.arange(6), rng.integers(1, 5, 6))
    scale = rng.choice([3, 40, 10**11])
    amounts, aims = (rng.integers(-scale // 3, scale, (rows, len(slots))) for rows in (rng.integers(4), 2))
    if len(amounts) and seed % 3 == 0:
        amounts[0] = aims[0]
    every = np.array(list(itertools.product(*(np.flatnonzero(slots == slot) for slot in range(6)))))
    # Some choice meets each limit exactly, which is where rounding would show.
    limits = np.array([row[rng.choice(every)].sum() - (seed % 5 == 0) for row in amounts], dtype=np.int64)
    fitting = [each for each in every.tolist() if (amounts[:, each].sum(axis=1) <= limits).all()]
    return (slots, amounts, limits, aims), sorted(fitting, key=lambda each: (*aims[:, each].sum(axis=1), each))


@pytest.mark.parametrize("rates", ["best", "random"])
def test_every_choice_comes_once_and_in_order_whatever_the_rates(rates, monkeypatch):
    rng, counts = np.random.default_rng(0), []
    if rates == "random":
        monkeypatch.setattr(near_best, "_rates", lambda slots, amounts, *_: rng.exponential(2, len(amounts)))
    for seed in range(150):
        given, expected = puzzle(seed)
        assert [each.tolist() for each in near_best.choices(*given)] == expected
        counts.append(len(expected))
    assert min(counts) == 0 and max(counts) > 500


def test_the_first_choice_is_right_when_asked_for_again():
    for seed in [*range(40), *range(40)]:
        given, expected = puzzle(seed)
        assert [each.tolist() for each in near_best.first(*given)] == expected[:1]


@pytest.mark.parametrize("cost", [0, 2**50])
def test_too_many_ties_and_sums_too_large_are_left_to_a_solver(cost):
    slots = np.repeat(np.arange(30), 2)
    aims = np.tile([0, cost], (1, 30))
    with pytest.raises(near_best.NeedsSolver):
        next(near_best.choices(slots, np.empty((0, 60)), np.empty(0), aims))
