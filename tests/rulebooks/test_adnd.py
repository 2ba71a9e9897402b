import pytest

import armorlab as al

SUITS = {
    "padded": (8, 10, "fairly", 9, 4),
    "leather": (8, 15, "non", 12, 5),
    "studded leather": (7, 20, "fairly", 9, 15),
    "ring mail": (7, 25, "fairly", 9, 30),
    "scale mail": (6, 40, "fairly", 9, 45),
    "chain mail": (5, 30, "fairly", 9, 75),
    "splint mail": (4, 40, "bulky", 6, 80),
    "banded mail": (4, 35, "bulky", 9, 90),
    "plate mail": (3, 45, "bulky", 6, 400),
    "field plate": (2, 45, "fairly", 9, 2000),
    "nothing": (10, 0, "non", 12, 0),
}


def stats(text, *names, **settings):
    return tuple(al.load("adnd", **settings).wear(text).stats()[list(names)])


@pytest.mark.parametrize("suit", SUITS)
def test_suits(suit):
    assert stats(suit, "armor_class", "weight", "bulk", "move", "price") == SUITS[suit]


def test_a_shield_counts_from_the_front_and_left(adnd):
    rows = adnd.wear("chain mail", "small shield").sweep(direction=["front", "left", "right", "rear"])
    assert list(rows.armor_class) == list(rows.armor_rating) == [4, 4, 5, 5]


def test_dexterity(adnd):
    rows = adnd.wear().sweep(dexterity=range(3, 19))
    assert list(rows.armor_class - 10) == [4, 3, 2, 1, 0, 0, 0, 0, 0, 0, 0, 0, -1, -2, -3, -4]


def test_the_rating_leaves_out_magic_and_dexterity():
    assert stats("+1 chain mail; small shield +2; dexterity=16", "armor_class", "armor_rating") == (-1, 4)


def test_large_shields_against_missiles():
    assert stats("large shield; missile=yes", "armor_class") == (9,)
    assert stats("large shield; missile=yes", "armor_class", large_shield_missiles=2) == (8,)
    assert stats("large shield", "armor_class", large_shield_missiles=2) == (9,)
    assert stats("normal shield; missile=yes", "armor_class", large_shield_missiles=2) == (9,)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("campaign", (22.5, 22.5, "fairly", 9)),
        ("dmg", (22.5, 22.5, "bulky", 9)),
        ("weightless", (0, 0, "non", 12)),
        ("polyhedron 1", (22.5, 0, "non", 12)),
        ("polyhedron 7", (0, 22.5, "bulky", 6)),
    ],
)
def test_the_five_magic_rules(rule, expected):
    names = "weight", "encumbrance", "bulk", "move"
    assert stats("plate mail +1", *names, magic_armor=rule) == expected
    assert stats("plate mail", *names, magic_armor=rule) == (45, 45, "bulky", 6)
    assert stats("leather +1", "move", magic_armor=rule) == (12,)


def test_a_magic_shield_keeps_its_weight_and_loses_its_bulk():
    assert stats("large shield +1", "weight", "bulk") == (10, "non")


@pytest.mark.parametrize(
    ("piece", "most"), [("leather", 5), ("ring mail", 5), ("studded leather", 3), ("elfin chain", 0)]
)
def test_enchantment_limits(adnd, piece, most):
    assert adnd.wear(f"{piece} +{most}").stats().armor_class == adnd.wear(piece).stats().armor_class - most
    with pytest.raises(al.ArmorError, match=piece):
        adnd.wear(f"{piece} +{most + 1}")


def test_time_to_remove(adnd):
    rows = adnd.evaluate(["leather", "scale mail", "chain mail", "plate mail"])
    assert (list(rows.remove_rounds), list(rows.shed_rounds)) == ([2, 4, 5, 10], [1, 2, 2.5, 5])
    origins = [adnd.wear(suit).explain().set_index("step").origin["Rounds to remove"] for suit in ("leather", "padded")]
    assert origins == ["source", "inferred"]


def test_scale_mail_by_the_book():
    assert (stats("scale mail", "move", scale_move=6), stats("chain mail", "move", scale_move=6)) == ((6,), (9,))


def test_heads(adnd):
    assert stats("plate mail; small shield; bareheaded=yes; dexterity=15", "armor_class", "head_armor_class") == (1, 9)
    assert stats("leather; great helm", "armor_class", "head_armor_class", "weight") == (8, 1, 25)
    with pytest.raises(al.ArmorError, match="not bareheaded"):
        adnd.wear("great helm").sweep(bareheaded=[False, True])


def test_monsters(adnd):
    monster = adnd.wear(monster_ac=2, dexterity=18).stats()
    assert (monster.armor_class, str(monster.armor_rating)) == (2, "nan")
    assert stats("monster_ac=2; monster_rating=3", "armor_class", "armor_rating") == (2, 3)
    assert stats("chain mail; monster_ac=7", "armor_class", "armor_rating") == (5, 5)
    adjusted = adnd.amend(weapon_adjustments="on")
    plain, bony = adjusted.wear(monster_ac=3), adjusted.wear(monster_ac=3, monster_rating=3)
    assert list(al.odds([plain, bony], 5, weapon="club").hit) == pytest.approx([0.45, 0.25])


@pytest.mark.parametrize(
    ("level", "armor_class", "needed"),
    [
        (0, 10, 11),
        (1, 10, 10),
        (2, 5, 15),
        (3, 5, 13),
        (16, 0, 6),
        (17, 0, 4),
        (40, 0, 4),
        (1, 0, 20),
        (1, -5, 20),
        (1, -6, 21),
        (0, -10, 26),
    ],
)
def test_the_fighter_matrix(adnd, level, armor_class, needed):
    rows = al.odds(adnd.wear(monster_ac=armor_class), [needed - 21, needed - 20, needed - 1], level=level)
    assert list(rows.hit) == pytest.approx([0, 0.05, 1])


def test_a_weapon_brings_its_damage_and_may_be_a_missile():
    rules = al.load("adnd", large_shield_missiles=2)
    rows = al.odds(
        [rules.wear("large shield"), rules.wear(monster_ac=9, large=True)], weapon=["long sword", "Long Bow"]
    )
    assert list(rows.damage) == ["1d8", "1d6", "1d12", "1d6"]
    assert list(rows.hit) == pytest.approx([0.5, 0.45, 0.5, 0.5])


def test_a_buckler_by_the_book_stops_one_opponent():
    rules = al.load("adnd", shield_use="book")
    assert list(al.odds(rules.wear("buckler"), attacks=4, opponents=[1, 2, 4]).hit) == pytest.approx(
        [0.5, 0.525, 0.5375]
    )
    assert al.odds(rules.wear("buckler", small_wearer=True), attacks=4).hit[0] == pytest.approx(0.5375)
