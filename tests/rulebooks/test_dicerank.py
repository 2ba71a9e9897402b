import itertools

import pytest

import armorlab as al
from armorlab.rulebooks.dicerank import method_ranks

LIMBS = [
    f"{side} {part}" for part in ("upper arm", "lower arm", "upper leg", "lower leg") for side in ("left", "right")
]
GRADES = {
    "very poor": "111",
    "poor": "211",
    "moderate": "221",
    "good": "321",
    "very good": "322",
    "excellent": "332",
    "maximum": "333",
}


@pytest.fixture
def coverage():
    return al.load("dicerank", method="coverage")


@pytest.mark.parametrize(
    ("kit", "expected"),
    [
        ("full plate", (108, 0, "1d4-1")),
        ("reduced plate", (84, 1, "1d4")),
        ("cuirass and helmet", (60, 2, "1d6")),
        ("cuirass", (36, 3, "1d8")),
        ("jack of plate and helmet", (36, 3, "1d8")),
        ("jack of plate chest, plate hands, plate neck", (12, 5, "1d12")),
    ],
)
def test_named_combinations_by_points(dicerank, kit, expected):
    assert tuple(dicerank.wear(kit).stats()[["points", "dice_rank", "dice"]]) == expected


def test_both_sides_of_every_threshold(dicerank):
    dice = ["1d4-1", "1d4", "1d6", "1d8", "1d10", "1d12", "2d8", "none"]
    for rank, floor in enumerate([100, 84, 60, 36, 18, 12, 10]):
        for points, expected in ((floor, rank), (floor - 1, rank + 1)):
            stats = dicerank.amend(materials={"mail": {"points": points}}).wear("mail left upper arm").stats()
            assert (stats.dice_rank, stats.dice) == (expected, dice[expected])


@pytest.mark.parametrize(
    ("kit", "expected"),
    [
        ("tournament armor", (0, "1d4-1", "maximum")),
        ("gothic armor", (0, "1d4-1", "excellent")),
        ("maximilian armor", (0, "1d4-1", "excellent")),
        ("three-quarters plate", (1, "1d4", "excellent")),
        ("cuirass and open helm", (4, "1d10", "excellent")),
        ("cuirass and helmet; visor=raised", (4, "1d10", "excellent")),
        ("mail chest; plate abdomen", (5, "1d12", "excellent")),
        ("mail chest; padded skull", (5, "1d12", "moderate")),
    ],
)
def test_named_combinations_by_coverage(coverage, kit, expected):
    assert tuple(coverage.wear(kit).stats()[["dice_rank", "dice", "strength"]]) == expected


def test_coverage_of_every_shape(coverage):
    areas = ["skull", "face", "chest", "abdomen", *LIMBS]
    shapes = list(itertools.product([0, 1], repeat=12))
    texts = ["; ".join(f"mail {area}" for area, on in zip(areas, shape, strict=True) if on) for shape in shapes]
    expected = [4 - sum(s[:4]) + (sum(s[4:8]) / 4 < 2 / 3) + (4 - sum(s[8:])) // 2 for s in shapes]
    assert list(coverage.evaluate(texts).dice_rank) == expected


@pytest.mark.parametrize("grade", GRADES)
def test_every_strength_grade(dicerank, grade):
    rows = al.odds(dicerank.wear("cuirass", grade=grade), degree=3)
    assert rows.mean_damage[0] == pytest.approx(3 - sum(map(int, GRADES[grade])) / 8)


def test_a_critical_less_a_moderate_check_is_minor(coverage):
    rows = al.damage_odds(coverage.wear("gothic armor"), degree=3)
    assert dict(zip(rows.taken, rows.chance, strict=True)) == {0: 0.75, 1: 0.25}


def test_tournament_armor_takes_no_harm_unless_aimed_at(coverage):
    knight = coverage.wear("tournament armor")
    assert tuple(al.odds(knight, degree=3, aim="neck").iloc[0][["mean_damage", "mean_rounds"]]) == (0, float("inf"))
    assert list(al.odds(knight.remove("tournament neck"), degree=3, aim=["neck", "groin"]).mean_damage) == [3, 0]


@pytest.mark.parametrize(
    ("kit", "expected"),
    [
        ("cuirass; unfamiliar_helmet=yes", (-1, False, 0)),
        ("plate skull", (-2, False, 0)),
        ("plate skull; plate face; bad_helmet=yes", (-2, True, -1)),
        ("plate skull; plate face; visor=up; bad_helmet=yes; unfamiliar_helmet=yes", (-2, False, -1)),
    ],
)
def test_helmet_drawbacks(dicerank, kit, expected):
    assert tuple(dicerank.wear(kit).stats()[["flank_bonus", "fatigue_check", "skill_penalty"]]) == expected


def test_a_flanker_gains_two_ranks_against_a_helmet(dicerank):
    rows = al.odds([dicerank.wear("cuirass"), dicerank.wear("plate skull")], attack_rank=4, flanking=[False, True])
    assert list(rows.hit) == pytest.approx([3 / 10, 3 / 8, 3 / 10, 3 / 6])


def test_one_piece_an_area_and_one_kind_of_attack(dicerank):
    with pytest.raises(al.ArmorError, match="'mail chest' and 'plate chest'"):
        dicerank.wear("plate chest", "mail chest")
    with pytest.raises(al.ArmorError, match="not both"):
        al.odds(dicerank.wear(), degree=1, attack_rank=1)


def test_a_result_evaluated_again_is_worked_out_again(dicerank, coverage):
    assert coverage.evaluate(dicerank.evaluate(["tournament armor"])).strength[0] == "maximum"


def test_where_the_methods_disagree(dicerank):
    rows = method_ranks(dicerank).set_index(["shape", "material"])
    assert tuple(rows.loc["as in cuirass", "plate"][["points_rank", "coverage_rank"]]) == (3, 5)
