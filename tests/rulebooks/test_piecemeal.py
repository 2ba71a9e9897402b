"""Expected values are the page's, or the rulings' in docs/systems/piecemeal.md."""

import itertools
import math
import random

import pytest

import armorlab as al
from tests import generate

TOPO = ["leather hauberk", "leather calf boots", "mail mantle", "mail hauberk"]
PLATE_75 = ["plate great helm", "plate breastplate", "plate ailettes", "plate vambraces"]
SPANS = {
    "cloth": {5: (0, 29), 6: (30, 73), 7: (74, 91), 8: (92, 500)},
    "ring": {9: (40, 64), 10: (65, 93), 11: (94, 121), 12: (122, 500)},
    "mail": {13: (65, 114), 14: (115, 155), 15: (156, 217), 16: (218, 500)},
    "plate": {17: (60, 113), 18: (114, 193), 19: (194, 238), 20: (239, 500)},
}
TRAINED = [0, 0, -10, -15, -5, -10, -15, -15, -10, -15, -25, -40, -10, -15, -20, -25]
UNTRAINED = [0, -20, -40, -50, -50, -70, -90, -110, -90, -110, -150, -165, -70, -90, -120, -130]
QUICKNESS = [0, 0, 10, 15, 0, 5, 15, 15, 5, 10, 25, 35, 5, 10, 20, 20]
MISSILES = [
    (0, 10, 0, 0),
    (11, 20, -5, 0),
    (21, 25, -10, -5),
    (26, 30, -15, -5),
    (31, 35, -20, -10),
    (36, 45, -30, -15),
    (46, 200, -40, -20),
]


def of(kit, *names, **options):
    return tuple(kit.stats(**options)[list(names)])


def slab(rules, material, av):
    row = {"material": material, "av": av, "weight": 1, "price": 1, "coverage": "Tx", "slot": "slab"}
    return rules.amend(pieces={"slab": row}).wear("slab")


def test_the_pieces_table_adds_up(piecemeal):
    pieces = piecemeal["pieces"]
    assert (len(pieces), pieces.av.sum(), round(pieces.weight.sum(), 6), pieces.price.sum()) == (
        75,
        1155,
        545.95,
        11831,
    )
    assert len(piecemeal.slots) == 31
    assert f"{math.prod(len(slot) + 1 for slot in piecemeal.slots.values()):.1e}" == "5.1e+15"


def test_topo_gets_dressed(piecemeal):
    assert of(piecemeal.wear(*TOPO[:3]), "base", "av") == ("soft", 40)
    assert piecemeal.wear(*TOPO).stats().base == "mail"
    assert of(piecemeal.wear(*TOPO, *PLATE_75), "base", "av", "armor_type", "maneuver") == ("mail", 195, 15, -150)
    assert piecemeal.wear(*TOPO, *PLATE_75).remove("mail hauberk").stats().base == "plate"


@pytest.mark.parametrize("order", list(itertools.permutations(TOPO)))
def test_order_does_not_matter(piecemeal, order):
    assert of(piecemeal.wear(*order), "av", "armor_type") == (120, 14)
    assert piecemeal.wear(*order) == piecemeal.wear(*TOPO)


def test_topo_meets_the_orc(piecemeal):
    before = piecemeal.wear(*TOPO, wear=4)
    assert of(before, "av", "armor_type") == (116, 14)
    assert of(before.after_battle(24), "av", "armor_type") == (114, 13)
    assert of(piecemeal.wear("mail byrnie").after_battle(24), "av", "armor_type", "db") == (63, 13, -10)


@pytest.mark.parametrize("material", SPANS)
def test_both_sides_of_every_armor_type(piecemeal, material):
    for armor_type, span in SPANS[material].items():
        expected = armor_type, *(column[armor_type - 5] for column in (TRAINED, UNTRAINED, QUICKNESS))
        for av in span:
            found = of(
                slab(piecemeal, material, av),
                "armor_type",
                "maneuver_trained",
                "maneuver_untrained",
                "quickness_penalty",
            )
            assert found == expected


@pytest.mark.parametrize(("material", "av"), [("ring", 39), ("mail", 64), ("plate", 59)])
def test_one_short_of_a_base_is_soft(piecemeal, material, av):
    assert of(slab(piecemeal, material, av), "base", "armor_type") == ("soft", 6)


@pytest.mark.parametrize(("low", "high", "bow", "crossbow"), MISSILES)
def test_both_sides_of_every_missile_band(piecemeal, low, high, bow, crossbow):
    for covering in (low, high):
        kit = piecemeal.amend(materials={"mail": {"hands": covering}}).wear("mail mittens")
        assert of(kit, "arm_covering", "bow_modifier", "crossbow_modifier") == (covering, bow, crossbow)


def test_nothing_and_next_to_nothing(piecemeal):
    assert of(piecemeal.wear(), "base", "armor_type", "av") == ("none", 1, 0)
    assert of(piecemeal.wear("cloth cap"), "base", "armor_type", "av") == ("soft", 5, 0)


def test_the_bow_modifier_is_explained(piecemeal):
    steps = piecemeal.wear("mail hauberk").explain().set_index("step")
    why = "mail hauberk, from shoulder to hand: 0 + 7 + 12 + 7 = 26, so -15"
    assert tuple(steps.loc["Bow modifier"]) == (-15, why, "source")


def test_layers_add_on_the_arms_and_a_dash_is_nothing(piecemeal):
    assert piecemeal.wear("quilt gambeson", "mail hauberk", "ring gauntlets").stats().arm_covering == 9 + 26


def test_both_ways_to_choose_a_base():
    text = "ring hauberk, plate breastplate, plate backplate, leather cap"
    assert al.load("piecemeal").wear(text).stats().armor_type == 18
    assert al.load("piecemeal", base_choice="resulting type").wear(text).stats().armor_type == 12


def test_more_armor_can_lower_the_type(piecemeal):
    cuirass = piecemeal.wear("plate breastplate", "plate backplate")
    assert (cuirass.stats().armor_type, cuirass.add("mail byrnie").stats().armor_type) == (17, 14)


@pytest.mark.parametrize(("bonus", "db"), [(15, 5), (10, 0), (4, 0), (0, 0), (-5, -5)])
def test_the_quickness_penalty_only_eats_a_bonus(piecemeal, bonus, db):
    assert piecemeal.wear(*TOPO, quickness_bonus=bonus).stats().db == db


@pytest.mark.parametrize(("skill", "maneuver"), [(0, -110), (40, -70), (95, -15), (200, -15)])
def test_skill(piecemeal, skill, maneuver):
    assert piecemeal.wear(*TOPO).stats(skill=skill).maneuver == maneuver


def test_magic_is_the_mean_over_magical_pieces(piecemeal):
    assert of(piecemeal.wear("mail hauberk +10", "plate gorget +5", "leather cap"), "magic_bonus", "db") == (7.5, 7.5)


def test_destruction_takes_the_base_with_its_weight_arms_and_magic(piecemeal):
    kit = piecemeal.wear("mail hauberk +10", "leather hauberk")
    assert of(kit, "av", "armor_type", "db", wear=49) == (61, 13, -10)
    assert of(kit, "base", "av", "db", "weight", "arm_covering", wear=50) == ("soft", 30, 0, 13.2, 8)
    assert (kit.stats(wear=60).av, kit.stats(wear=90).av) == (20, 0)
    assert kit.after_battle(500) == piecemeal.wear("leather hauberk") == kit.using(wear=50).repaired()


def test_destruction_runs_on_through_a_second_base(piecemeal):
    kit = piecemeal.wear("mail byrnie", "kurbul breastplate", "kurbul backplate", "leather cap")
    assert of(kit, "base", "av", wear=47) == ("rigid", 42)
    assert of(kit, "base", "av", wear=53) == ("rigid", 36)
    assert of(kit, "base", "av", wear=54) == ("soft", 2)
    assert of(kit, "base", "av", wear=55) == ("soft", 1)


def test_soft_armor_stops_at_nothing(piecemeal):
    worn_out = piecemeal.wear("leather vest").after_battle(1000)
    assert of(worn_out, "av", "armor_type", "db") == (0, 5, 0)
    assert worn_out.add("leather leggings").stats().av == 20


def test_wear_is_rounded_once_a_battle(piecemeal):
    kit = piecemeal.wear(*TOPO)
    assert (kit.after_battle(9).after_battle(9), kit.after_battle(19).stats().av) == (kit, 119)


def test_wear_on_a_piece(piecemeal):
    kit = piecemeal.wear(*TOPO)
    assert kit.after_battle(24, piece="Mail Mantle") == piecemeal.wear(*TOPO[:2], "mail mantle (wear 2)", TOPO[3])
    assert kit.after_battle(70, piece="mail mantle") == kit.remove("mail mantle")
    with pytest.raises(al.ArmorError, match="'plate gorget' is not a piece of this kit"):
        kit.after_battle(10, piece="plate gorget")


def test_repair(piecemeal):
    kit = piecemeal.wear(*TOPO)
    battered = kit.after_battle(30).after_battle(40, piece="mail hauberk")
    assert battered.repaired() == kit
    assert battered.repaired(5).stats().av == battered.repaired(5).repaired().stats().av == 118
    assert battered.repaired(piece="mail hauberk") == kit.using(wear=3)


def test_taking_a_piece_off_destroys_nothing(piecemeal):
    kit = piecemeal.wear("mail byrnie", "leather hauberk", "leather cap", wear=30)
    assert kit.remove("leather cap").options["wear"] == 30  # 95/97 of it, rounded up
    assert kit.remove("leather hauberk") == piecemeal.wear("leather cap", "mail byrnie", wear=6)


def test_layering(piecemeal):
    helms = "plate great helm", "ring half helm"
    with pytest.raises(al.ArmorError, match=r"'ring half helm' and 'plate great helm'.*Layering to 'free'"):
        piecemeal.wear(*helms)
    free = piecemeal.amend(layering="free")
    assert free.wear(*helms).stats().av == 27
    with pytest.raises(al.ArmorError, match="worn twice"):
        free.wear("mail cowl", "mail cowl +5")


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("KURBUL Half-Helm", "kurbul half helm"),
        ("RING Halfhelm", "ring half helm"),
        ("Plate Ailettes/2", "plate ailettes"),
        ("  plate   3/4 Helm ", "plate 3/4 helm"),
        ("Quilted tunic", "quilt tunic"),
        ("chain hauberk", "mail hauberk"),
    ],
)
def test_names_as_the_page_prints_them(piecemeal, typed, name):
    assert piecemeal.wear(typed).pieces == (name,)


def test_weights_add_exactly(piecemeal):
    assert piecemeal.wear("leather gauntlets", "plate coudes").stats().weight == 2.4


@pytest.mark.parametrize("base_choice", ["worst of base", "resulting type"])
def test_damage_never_raises_av(base_choice):
    rules, rng = al.load("piecemeal", base_choice=base_choice), random.Random(1)
    for _ in range(60):
        kit = rules.wear(*generate.pieces(rules, rng, rng.uniform(0.05, 0.5)))
        assert kit.sweep(wear=range(300)).av.is_monotonic_decreasing
        for piece in kit.pieces[:3]:
            rest = [name for name in kit.pieces if name != piece]
            texts = ["; ".join([*rest, f"{piece} (wear {wear})"]) for wear in range(0, 90, 2)]
            assert rules.evaluate(texts).av.is_monotonic_decreasing
        while kit.pieces and kit.stats().av:
            after = kit.after_battle(rng.randint(10, 400), rng.choice([None, rng.choice(kit.pieces)]))
            assert after.stats().av <= kit.stats().av
            assert set(after.repaired().pieces) <= set(kit.pieces)
            kit = after
