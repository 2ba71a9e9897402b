"""Every route to a changed kit gives the same kit. Expected values are the rulings' in docs/systems/piecemeal.md."""

import contextlib
import random

import numpy as np
import pandas as pd
import pytest

import armorlab as al
from tests import generate

MINIMUM = {"mail": 65, "plate": 60, "rigid": 40}  # in the order in which they govern


def point_by_point(rules, pieces, points):
    """The pieces and AV left after each point of wear, taken one at a time as at the table."""
    table, bases = rules.rows("pieces"), rules.rows("materials")
    left, wear = {p: (bases[table[p]["material"]]["base"], table[p]["av"]) for p in pieces}, 0
    for _ in range(points):
        wear += 1
        while True:
            own = {base: sum(av for each, av in left.values() if each == base) for base in MINIMUM}
            base, total = next((b for b in MINIMUM if own[b] >= MINIMUM[b]), None), sum(av for _, av in left.values())
            if base is None or total - wear > MINIMUM[base] - 5:
                break
            wear -= min(total - MINIMUM[base] + 5, own[base])
            left = {piece: each for piece, each in left.items() if each[0] != base}
        wear = min(wear, total)
        yield set(left), total - wear


def test_topos_mail_wears_on_after_it_is_destroyed(piecemeal):
    kit = piecemeal.wear("Topo's mail")
    assert [kit.after_battle(hits).stats().av for hits in (590, 600, 640, 870)] == [61, 33, 29, 6]
    assert kit.after_battle(600).after_battle(40) == kit.after_battle(640)


@pytest.mark.parametrize("seed", range(25))
def test_hits_count_alike_in_one_battle_or_many(piecemeal, seed):
    rng = random.Random(seed)
    fresh = piecemeal.wear(*generate.pieces(piecemeal, rng, rng.uniform(0.1, 0.8)))
    expected = list(point_by_point(piecemeal, fresh.pieces, 400))
    assert list(fresh.sweep(wear=range(1, 401)).av) == [av for _, av in expected]
    lost = rng.choice([0, 3, 20])
    start = kit = fresh.using(lost=lost)
    points = 0
    while points < 300:
        more = rng.randint(1, 60)
        kit, points = kit.after_battle(10 * more), points + more
        assert kit == start.after_battle(10 * points)
        assert (set(kit.pieces), kit.stats().av) == expected[lost + points - 1]


def test_more_damage_never_mends_what_is_lost(piecemeal):
    assert piecemeal.wear("leather vest", lost=10).after_battle(500).repaired().stats().av == 5


def test_a_piece_takes_its_share_of_the_wear(piecemeal):
    kit = piecemeal.wear("mail hauberk; leather hauberk")
    left = [kit.using(wear=wear).remove("leather hauberk").stats().av for wear in (0, 11, 19, 20, 26, 27, 49)]
    assert left == [80, 72, 66, 65, 61, 61, 61]
    assert kit.using(wear=11, lost=11).remove("mail hauberk") == piecemeal.wear("leather hauberk; wear=3; lost=3")


@pytest.mark.parametrize("seed", range(15))
def test_changing_armor_destroys_nothing_and_has_no_cliff(piecemeal, seed):
    rng = random.Random(seed)
    fresh = piecemeal.wear(*generate.pieces(piecemeal, rng, 0.3))
    off = rng.sample(fresh.pieces, rng.randint(0, len(fresh.pieces)))
    taken = {piecemeal.rows("pieces")[piece]["slot"] for piece in fresh.pieces if piece not in off}
    on = [p for p in generate.pieces(piecemeal, rng, 0.1) if piecemeal.rows("pieces")[p]["slot"] not in taken]
    avs = []
    for wear in range(min(fresh.stats().av, 70)):
        if (kit := fresh.using(wear=wear)).intact == kit.worn:
            after = kit.changed(off, on)
            assert after == kit.remove(*off).add(*on) and after.intact == after.worn
            assert set(after.pieces) == set(fresh.pieces) - set(off) | set(on)
            avs.append(after.stats().av)
    assert set(pd.Series(avs).diff()[1:]) <= {0, -1}


def test_putting_on_a_piece_that_changes_the_base_destroys_nothing(piecemeal):
    after = piecemeal.wear("mail leggings; mail cowl; mail mantle; wear=30").add("mail mittens")
    assert (len(after.intact), after.stats().base, after.stats().av) == (4, "mail", 61)


def test_a_pieces_own_wear_is_neither_dropped_nor_allowed_to_destroy(piecemeal):
    kit = piecemeal.wear("mail byrnie (wear 10); leather hauberk")
    for change in (lambda: kit.remove("leather hauberk"), lambda: kit.edited("mail byrnie (wear 10)")):
        with pytest.raises(al.ArmorError, match="would destroy the mail byrnie"):
            change()
    assert kit.changed("leather hauberk", "leather surcoat").stats().av == 80
    with pytest.raises(al.ArmorError, match="would destroy the mail hauberk"):
        piecemeal.wear().add("mail hauberk (wear 70)")


@pytest.mark.parametrize(
    ("before", "typed", "after"),
    [
        ("quilt gambeson; mail byrnie; wear=6", "mail byrnie; wear=6", "mail byrnie; wear=4"),
        ("quilt gambeson; mail byrnie; wear=6", "mail byrnie +5; wear=6; skill=3", "mail byrnie +5; wear=4; skill=3"),
        ("quilt gambeson; mail byrnie; wear=6", "mail byrnie; wear=7", "mail byrnie; wear=7"),
        (
            "quilt gambeson; mail byrnie; wear=6",
            "quilt gambeson; mail hauberk; wear=6",
            "quilt gambeson; mail hauberk; wear=2",
        ),
        ("mail hauberk; wear=10", "mail byrnie; wear=10", "mail byrnie"),
        ("mail hauberk; wear=10; skill=20", "mail hauberk; wear=10; skill=0", "mail hauberk; wear=10"),
        ("mail hauberk; wear=10; skill=20", "mail hauberk", "mail hauberk"),
        ("Topo's mail; wear=6", "town guard; wear=6", "town guard; wear=6"),
        ("Topo's mail; wear=6", "man-at-arms; wear=6", "man-at-arms; wear=6"),
    ],
)
def test_edited_text(piecemeal, before, typed, after):
    assert piecemeal.wear(before).edited(typed) == piecemeal.wear(after)


def test_loot_says_what_choosing_it_gives(piecemeal):
    panel = al.panels.wardrobe(piecemeal.wear("Topo's mail", wear=45))
    panel.controls["Would it help?"].value = "mail byrnie"
    assert "Armor value 75 to 90" in panel.live.frame["below"]  # 40 AV keep 15 of the wear, and the byrnie adds 65
    panel.controls["Metal body"].value = "mail byrnie"
    assert panel.kit == piecemeal.wear("Topo's leathers; mail byrnie; wear=15")


def test_an_examples_wearer_leaves_with_it(adnd):
    for panel in (al.panels.wardrobe(adnd), al.panels.wardrobe(adnd.wear("thief")), al.panels.converter(adnd)):
        panel.controls["Start from"].value = "thief"
        panel.controls["Kit text"].value += "; buckler"
        panel.controls["Start from"].value = "sergeant"
        assert panel.kit.stats().armor_class == 4
    panel = al.panels.wardrobe(adnd.wear(dexterity=15))
    for name, dexterity in (("thief", 17), ("sergeant", 15)):
        panel.controls["Start from"].value = name
        assert panel.kit == adnd.wear(name, dexterity=dexterity)


def actions(panel, kit, rng):
    """Each thing that a reader could do next: a control's label, its new value, and the same in Python."""
    rules, (name, example) = kit.rules, rng.choice([pair for pair in kit.rules.kits().items() if not pair[1].given])
    yield "Start from", name, lambda: example.using(**kit.wearer)
    field = rng.choice([field for field in rules.options.values() if field.slider and field.label in panel.controls])
    number = rng.randint(*field.slider)
    yield field.label, number, lambda: kit.using(**{field.name: number})
    if kit.pieces:
        gone = rng.choice(kit.worn)
        text = "; ".join(part for part in str(kit).split("; ") if part != str(gone))
        yield "Kit text", text, lambda: kit.remove(gone.piece)
    slot, pieces = rng.choice(list(rules.slots.items()))
    new = rng.choice(["", *pieces])
    if slot.capitalize() in panel.controls:
        yield slot.capitalize(), new, lambda: kit.changed([piece for piece in kit.pieces if piece in pieces], new)
    if "Piece" in panel.controls and (chosen := panel.controls["Piece"].value):
        worn = [str(each._replace(magic=2) if each.piece == chosen else each) for each in kit.worn]
        yield "Magic bonus", 2, lambda: rules.wear(*worn, **kit.given)


@pytest.mark.parametrize(
    ("make", "system"),
    [
        *(("wardrobe", s) for s in ("piecemeal", "adnd", "zones", "impact")),
        *((m, "piecemeal") for m in ("av_to_at", "penalties", "wear")),
    ],
)
def test_any_panel_actions_equal_the_same_calls_in_python(make, system):
    rng, rules = random.Random(make + system), al.load(system)
    kit = generate.kit(rules, rng).settled()
    panel = getattr(al.panels, make)(kit)
    for _ in range(40):
        label, value, call = rng.choice(list(actions(panel, kit, rng)))
        if panel.controls[label].value != value:
            panel.controls[label].value = value
            with contextlib.suppress(al.ArmorError):
                kit = call()
        assert panel.kit.settled() == kit.settled(), (label, value)
        assert "went wrong" not in panel.live.frame["above"]
        kit = panel.kit


def test_the_shop_holds_its_limits_and_offers_no_stale_kit(piecemeal):
    panel = al.panels.best_kit(piecemeal, at_most={"price": 779, "weight": 30.25}, at_least={"bow_modifier": -7})
    for label, value in (("Purse (pence)", 779), ("Most weight (lb)", 30.25), ("Worst bow", -7)):
        slider = panel.controls[label]
        steps = (value - slider.min) / slider.step
        assert slider.value == value and steps == pytest.approx(round(steps))
    panel.controls["Must wear"].value = "mail hauberk"
    panel.settle()
    panel.live._handle_custom_msg({"pick": 1}, [])
    assert (
        "No kit fits" in panel.live.frame["above"] and panel.frontier.empty and not panel.controls["Show kit"].options
    )
    with pytest.raises(al.ArmorError, match="No kit fits"):
        panel.kit.stats()
    panel.controls["Must wear"].value = "scale vest"
    panel.settle()
    assert "scale vest" in panel.kit.pieces


def test_dexterity_counts_neither_way_from_the_rear(adnd):
    rows = adnd.wear("chain mail; small shield; bareheaded=yes").sweep(dexterity=[3, 18], direction=["right", "rear"])
    assert (list(rows.armor_class), list(rows.head_armor_class)) == ([9, 5, 1, 5], [14, 10, 6, 10])


@pytest.mark.parametrize("keywords", [{"level": [3, 20], "defense": "will"}, {"dexterity": 17, "attacks": 2}])
def test_a_kits_odds_never_depend_on_its_neighbours(adnd, zones, impact, keywords):
    kits = {"z": zones.wear("plate"), "a": adnd.wear("sergeant"), "i": impact.wear("soldier")}
    together = al.odds(kits, 5, **keywords)
    for name, kit in kits.items():
        known = {"z": keywords, "a": {"level", "dexterity", "attacks"}, "i": {"dexterity", "attacks"}}[name]
        alone = al.odds(kit, 5, **{key: value for key, value in keywords.items() if key in known})
        assert set(together[together.kit == name].hit) == set(alone.hit)
    assert al.odds(kits, 5, level=20, defense="will").hit[0] == pytest.approx(0.30)


@pytest.mark.parametrize("wrong", [3.5, b"x", [[None]], {"a": 1}, np.array(3), pd.DataFrame({"a": [1]}), len])
def test_wrong_kinds_of_argument_are_refused(piecemeal, adnd, wrong):
    kit, foe = piecemeal.wear("Topo's mail"), adnd.wear("sergeant")
    calls = [kit.add, kit.remove, kit.edited, al.upgrades, al.odds, lambda x: kit.after_battle(10, x)]
    calls += [lambda x: al.swaps(foe, x), lambda x: al.odds(foe, direction=x), lambda x: al.optimize(adnd, x)]
    calls += [lambda x, name=name: al.frontier(adnd, **{name: x}) for name in ("keep", "owned", "cover", "at_most")]
    for call in calls:
        with pytest.raises(al.ArmorError):
            call(wrong)


def test_pieces_may_come_in_any_collection(piecemeal):
    kit = piecemeal.wear("Topo's mail")
    for names in (pd.Series(["mail hauberk"]), {"mail hauberk"}, np.array(["mail hauberk"])):
        assert kit.remove(names) == piecemeal.wear("Topo's leathers")
