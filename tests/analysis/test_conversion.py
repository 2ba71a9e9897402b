import itertools
import random
from pathlib import Path

import pandas as pd
import pytest

import armorlab as al
from armorlab.core import body
from tests import defined, generate

CASES = Path(__file__).with_name("conversion-cases.csv")
NAMES = list(al.systems().index)
PAIRS = list(itertools.permutations(NAMES, 2))
SUITED = [(a, b) for a, b in PAIRS if al.load(a).suits]


def into(rules, text, to, **how):
    return al.convert(rules.wear(text), to, **how)


def merit(kit):
    stat = kit.rules.system.stat(kit.rules.system.headline)
    return kit.stats()[stat.name] * stat.better


def torso(kit):
    return [piece for piece in kit.pieces if kit.rules.covers[piece] & body.cells("front thorax")]


def covered(kit, place):
    return any(layer.cells & body.cells(place) for layer in kit.layers if layer.piece not in kit.rules.suits)


@pytest.mark.parametrize(("source", "text", "target", "accepted"), pd.read_csv(CASES).values.tolist())
def test_model_labelled_cases(source, text, target, accepted):
    found = torso(into(al.load(source), text, al.load(target)).kit)
    assert not found if accepted == "no suit" else set(found) & set(accepted.split("|"))


@pytest.mark.parametrize(
    ("suit", "base"),
    [
        ("padded", "soft"),
        ("leather", "rigid"),
        ("ring mail", "rigid"),
        ("scale mail", "mail"),
        ("chain mail", "mail"),
        ("plate mail", "plate"),
        ("field plate", "plate"),
    ],
)
def test_adnd_suits_in_piecemeal(adnd, piecemeal, suit, base):
    stats = into(adnd, suit, piecemeal).kit.stats()
    assert stats.base == base
    assert base != "plate" or stats.armor_type in (19, 20)


def test_chain_mail_there_and_back(adnd, zones):
    there = into(adnd, "chain mail", zones)
    assert (there.kit, there.fidelity, list(there.losses.what)) == (zones.wear("chainmail"), 0.95, ["maneuver"])
    assert al.convert(there.kit, adnd).kit == adnd.wear("chain mail")


@pytest.mark.parametrize(("source", "target"), [pair for pair in SUITED if pair[1] != "piecemeal"])
def test_better_armor_stays_better_but_for_chain_and_scale(source, target):
    rules, to = al.load(source), al.load(target)
    for better, worse in itertools.permutations(map(rules.wear, rules.suits), 2):
        if merit(better) > merit(worse) and merit(al.convert(better, to).kit) < merit(al.convert(worse, to).kit):
            assert {"adnd", "zones"} == {source, target}
            assert {al.convert(kit, al.load("zones")).kit.pieces for kit in (better, worse)} == {
                ("chainmail",),
                ("scale",),
            }


@pytest.mark.parametrize(("source", "target"), SUITED)
def test_a_suit_comes_back_as_itself_or_a_neighbour(source, target):
    """Impact has one suit for all of AD&D's four of plate, so there it may drift by two."""
    rules, to = al.load(source), al.load(target)
    ladder = sorted({merit(rules.wear(suit)) for suit in (*rules.suits, "")})
    for suit in rules.suits:
        back = al.convert(into(rules, suit, to).kit, rules).kit
        ranks = [ladder.index(merit(rules.wear(*set(pieces) & set(rules.suits)))) for pieces in ([suit], back.pieces)]
        assert abs(ranks[0] - ranks[1]) <= 1 + (target == "impact"), (suit, back)


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_limb_pieces_or_a_helm_make_no_suit_and_nothing_stays_nothing(source, target):
    rules, to = al.load(source), al.load(target)
    assert (into(rules, "", to).kit, into(rules, "", to).fidelity) == (to.wear(), 1)
    for kit in generate.kits(rules, 8):
        for by in ("construction", "protection"):
            assert not torso(al.convert(kit.remove(*torso(kit)), to, by).kit)


@pytest.mark.parametrize(("source", "target"), [pair for pair in PAIRS if pair[1] != "piecemeal"])
def test_adding_a_piece_never_worsens_the_result(source, target):
    rules, to, rng = al.load(source), al.load(target), random.Random(0)
    for _ in range(25):
        pieces, worn = generate.pieces(rules, rng), rules.wear()
        before = al.convert(worn, to).kit
        for piece in rng.sample(pieces, len(pieces)):
            plus = min(int(rules.max_magic[rules.positions[piece]]), rng.choice([0, 0, 0, 3, 10]))
            worn = worn.add(f"{piece} +{plus}")
            after = al.convert(worn, to).kit
            assert merit(after) >= merit(before), (worn, piece)
            if rules.rows("pieces")[piece].get("av") == 0 and set(before.pieces) & set(to.suits):
                assert torso(after) == torso(before)
            before = after


@pytest.mark.parametrize("by", ["construction", "protection"])
@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_a_result_is_never_odder_than_its_source(source, target, by):
    rules, to = al.load(source), al.load(target)
    for kit in [*rules.kits().values(), *(generate.kits(rules, 10) if source != "dicerank" else [])]:
        result = al.convert(kit, to, by).kit
        assert {piece.replace("left", "right") for piece in result.pieces} <= set(result.pieces)
        assert {piece.replace("right", "left") for piece in result.pieces} <= set(result.pieces)
        has = {cell for layer in kit.layers for cell in layer.cells}
        assert has & body.cells("skull") or not covered(result, "skull"), (kit, result)
        shoes = [piece for piece in result.pieces if piece.endswith(("shoes", "boots", "feet"))]
        assert has & body.cells("feet") or not shoes, (kit, result)
        if not to.suits:  # a system of suits has no choice of what its helm is made of
            assert len({x.like for x in result.layers}) <= len({x.like for x in kit.layers}), (kit, result)


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_results_are_legal_and_report_every_change_of_cover(source, target):
    rules, to, rng = al.load(source), al.load(target), random.Random(0)
    for kit in generate.kits(rules, 12):
        done, parts = al.convert(kit, to), str(kit).split(";")
        assert to.wear(str(done.kit)) == done.kit == into(rules, ";".join(rng.sample(parts, len(parts))), to).kit
        assert 0 <= done.fidelity <= 1
        assert (done.fidelity == 1) <= done.losses.empty or set(done.losses.change) == {"changed layers"}
        before, after = ({cell for layer in each.layers for cell in layer.cells} for each in (kit, done.kit))
        for change, cells in (("lost cover", before - after), ("gained cover", after - before)):
            assert body.cells(" ".join(done.losses.what[done.losses.change == change])) == cells


def test_a_system_to_itself_is_the_identity(rules):
    for kit in generate.kits(rules, 10):
        done = al.convert(kit, al.load(rules.name))
        assert (done.kit, done.fidelity, len(done.losses)) == (kit, 1, 0)


@pytest.mark.parametrize("attacker", [{}, {"bonus": 7, "damage": "2d6", "attacks": 2}])
@pytest.mark.parametrize("source", ["zones", "impact", "piecemeal"])
def test_by_protection_no_suit_stops_a_much_nearer_share(adnd, source, attacker):
    rules, stated = al.load(source), {"bonus": 2, "damage": "1d8+1"} | attacker
    suits = [adnd.wear(suit) for suit in adnd.suits if suit != "elfin chain"]
    for kit in (kit for kit in rules.kits().values() if torso(kit) and kit.layers[0].like != "cloth"):
        found = al.convert(kit, adnd, by="protection", **attacker).kit
        others = [suit.add(*set(found.pieces) & set(adnd.shields)).using(**found.given) for suit in suits]
        wanted, ours, *theirs = al.odds([kit, found, *others], **stated).stopped
        assert abs(ours - wanted) <= min(abs(share - wanted) for share in theirs) + 0.03 + 1e-9


@pytest.mark.parametrize("suit", ["padded", "ring mail", "chain mail", "plate mail", "field plate"])
def test_by_protection_into_piecemeal(adnd, piecemeal, suit):
    found = into(adnd, suit, piecemeal, by="protection", ob=80).kit
    wanted, ours = al.odds([adnd.wear(suit), found], bonus=2, damage="1d8+1", ob=80).stopped
    assert abs(ours - wanted) < 0.08


def test_by_protection_among_equals_the_construction_decides(adnd, dicerank):
    assert {layer.like for layer in into(adnd, "field plate", dicerank, by="protection").kit.layers} == {"plate"}
    with pytest.raises(al.ArmorError, match="only by='protection'"):
        into(adnd, "", dicerank, bonus=3)


@pytest.mark.parametrize("by", ["construction", "protection"])
def test_natural_armor_stays_natural_or_is_reported_lost(adnd, impact, zones, by):
    assert into(adnd, "monster_ac=2", impact).kit == impact.wear(natural_armor=8)
    hide = into(impact, "natural_armor=3", adnd, by=by).kit
    assert not hide.pieces and hide.options["monster_ac"] <= 7
    lost = into(adnd, "monster_ac=2", zones, by=by)
    assert (lost.kit, lost.fidelity, lost.losses.what[0]) == (zones.wear(), 0, "natural armor")


def test_what_a_player_would_feel_is_listed(adnd, piecemeal):
    elfin = into(adnd, "elfin chain", piecemeal)
    assert ["weight", "heavier", "15 lb", "84 lb"] in elfin.losses.iloc[:, :4].values.tolist() and elfin.fidelity < 0.9
    assert "maneuver" in set(into(adnd, "leather", piecemeal).losses.what)
    assert "movement" in set(into(piecemeal, "mail hauberk", adnd).losses.what)
    gloves = into(piecemeal, "mail hauberk; leather gauntlets +10", adnd)
    assert gloves.kit.stats().armor_class == 5
    assert gloves.losses.values[0, :3].tolist() == ["magic", "no counterpart", "leather gauntlets +10"]


def test_runners_up_picks_and_pins(piecemeal, adnd):
    done = into(piecemeal, "mail hauberk; plate half helm", adnd)
    why = done.alternatives.set_index("pieces").why
    assert why["scale mail"] == "it has scale on the chest, and the original has mail"
    assert [str(done.pick(n).kit) for n in why.reset_index().index + 1] == list(why.index)
    assert done.pick("scale mail").fidelity == done.alternatives.set_index("pieces").fidelity["scale mail"]
    assert into(piecemeal, "mail hauberk +10; target shield", adnd, pin="banded mail").kit == adnd.wear(
        "banded mail +2; small shield; bareheaded=yes"
    )
    pinned = into(adnd, "chain mail", piecemeal, pin="mail byrnie; plate half helm").kit.pieces
    assert {"mail byrnie", "plate half helm", "mail leggings"} <= set(pinned)
    with pytest.raises(al.ArmorError, match="both take the suit slot"):
        into(piecemeal, "knight", adnd, pin="padded; leather")


def test_a_rosters_conversion_keeps_choices(piecemeal, adnd):
    roster = pd.DataFrame({"name": list("ABC"), "pieces": "man-at-arms", "Pin ADnD": ["splint", None, None]})
    found = al.convert_roster(roster, piecemeal, adnd, pick={"b": "ring mail; buckler"})
    assert list(found.pieces) == ["splint mail", "ring mail; buckler", "chain mail"]
    assert found.fidelity[1] < found.fidelity[2]


def test_traits_can_be_amended(piecemeal, zones):
    mine, guard = {"ring": {"family": "mail"}}, piecemeal.wear("town guard")
    assert (al.convert(guard, zones).kit, al.material_traits(mine).origin["ring"]) == (zones.wear("hide"), "house")
    for traits in (mine, al.material_traits(mine)):
        assert al.conversion_table(guard, zones, traits=traits).pieces[0] == "chainmail"
    with pytest.raises(al.ArmorError, match="Did you mean 'kurbul'"):
        al.material_traits({"kurbol": {"heft": 1}})


def test_piecemeal_shields_go_by_size(piecemeal, adnd, zones):
    assert into(adnd, "normal shield", piecemeal).kit == piecemeal.wear(shield="normal")
    assert into(piecemeal, "mail byrnie; full shield", zones).kit == zones.wear("chainmail; heavy shield")


def test_shields_helmets_and_dexterity_carry_over(adnd, zones, impact, piecemeal):
    assert into(adnd, "chain mail; large shield; dexterity=16", zones).kit == zones.wear(
        "chainmail; heavy shield; dexterity=16"
    )
    assert {"helm", "shield"} <= set(into(adnd, "leather; buckler", impact).kit.pieces)
    assert "helm" not in into(adnd, "leather; bareheaded=yes", impact).kit.pieces
    assert into(impact, "heavy scaled", adnd).kit == adnd.wear("scale mail; bareheaded=yes")
    assert into(adnd, "great helm", piecemeal).kit == piecemeal.wear("plate great helm")
    assert into(piecemeal, "plate great helm", adnd).kit == adnd.wear("great helm")


def test_an_adnd_plus_one_is_a_piecemeal_plus_five(adnd, piecemeal):
    there = into(adnd, "chain mail +2", piecemeal).kit
    assert there.stats().magic_bonus == 10
    assert al.convert(there, adnd).kit == adnd.wear("chain mail +2")


@pytest.mark.parametrize(
    ("source", "text", "target", "lost"),
    [
        ("adnd", "chain mail; small shield +1; dexterity=16", "piecemeal", {"shield's magic", "dexterity"}),
        ("adnd", "chain mail +1; bareheaded=yes; buckler", "zones", {"magic", "bareheaded", "shield"}),
        ("dicerank", "full plate; grade=good", "zones", {"grade"}),
        ("adnd", "leather; bareheaded=yes", "piecemeal", set()),
        ("dicerank", "cuirass and helmet; visor=raised", "piecemeal", {"plate face"}),
        ("adnd", "monster_ac=3", "zones", {"natural armor"}),
        ("zones", "plate; dexterity=20; level=3", "adnd", {"dexterity", "level"}),
        ("piecemeal", "mail hauberk +7 (wear 2); mail cowl; wear=3; skill=5", "adnd", {"magic", "wear", "skill"}),
        ("piecemeal", "mail byrnie; wear=5", "dicerank", {"mail byrnie", "wear"}),
        ("dicerank", "plate underarms; grade=good", "zones", {"plate underarms", "grade"}),
    ],
)
def test_nothing_is_dropped_unreported(source, text, target, lost):
    done = into(al.load(source), text, al.load(target))
    assert set(done.losses.what[done.losses.change.str.contains("counterpart|destroyed|changed$|size")]) == lost
    assert done.fidelity <= 0.9 ** len(lost) + 1e-6


def test_house_pieces_convert_from_material_and_coverage(piecemeal, dicerank, zones):
    mithril = {"base": "mail", "like": "mail"}
    sleeve = {"material": "mithril", "av": 9, "weight": 1, "price": 99, "coverage": "left upper arms", "slot": "sleeve"}
    mine = piecemeal.amend(materials={"mithril": mithril}, pieces={"sleeve": sleeve})
    assert into(mine, "sleeve", dicerank).kit == dicerank.wear("mail left upper arm")
    assert into(dicerank, "mail left upper arm", mine).kit == mine.wear("sleeve")
    bare_legs = zones.amend(construction={"plate": {"layers": "plate: Sh Tx Ab Hp"}})
    assert into(bare_legs, "plate", dicerank).kit == dicerank.wear("cuirass")


def test_a_new_suit_needs_a_description(impact, dicerank):
    row = {"slot": "suit", "armor_class": 3, "impact_only": "no"}
    with pytest.raises(al.ArmorError, match="what 'shell' is made of"):
        into(impact.amend(pieces={"shell": row}), "shell", dicerank)
    mine = impact.amend(pieces={"shell": row | {"material": "plate", "coverage": "Sh Tx Ab Hp"}})
    assert into(mine, "shell", dicerank).kit == dicerank.wear("cuirass")


def test_a_cuirass_stays_armor(piecemeal, adnd, zones):
    assert into(piecemeal, "cuirassier", adnd).kit.stats().armor_class < 10
    assert into(piecemeal, "cuirassier", zones).kit.stats().ac_chest > 10


def test_it_displays_as_two_figures(adnd, zones):
    assert into(adnd, "chain mail", zones)._repr_html_().count("<img") == 2


def test_tables_round_trips_and_disagreements(adnd, zones, piecemeal, tmp_path):
    kits = {"=guard": adnd.wear("chain mail", "small shield")}
    al.write_table(al.conversion_table(kits, [zones, piecemeal]), tmp_path / "table.csv")
    table = pd.read_csv(tmp_path / "table.csv")
    assert (table.kit[0], table.pieces[0], table.value[0]) == ("'=guard", "chainmail; light shield", 18)
    assert list(al.round_trips(kits, [zones, piecemeal]).drift) == [0, 0]
    assert ["chain mail", "scale mail", 5, 6, 16, 17] in al.disagreements(adnd, zones).values.tolist()


def test_a_roster_converts_with_its_own_columns(adnd, zones):
    roster = pd.DataFrame({"name": ["Guard"] * 2, "pieces": ["chain mail", ""], "dexterity": [16, 10], "level": [4, 2]})
    found = al.convert_roster(roster, adnd, zones)
    piecemeal = al.load("piecemeal")
    shielded = al.convert_roster(roster.assign(pieces="plate mail, buckler"), adnd, piecemeal)
    assert "shield: changed size (buckler to target shield)" in al.cards(shielded, piecemeal).page
    assert found[["name", "pieces", "adnd level"]].values.tolist() == [
        ["Guard", "chainmail; dexterity=16", 4],
        ["Guard", "nothing", 2],
    ]


def test_a_suit_becomes_its_namesake(adnd):
    fifth = defined.fifth()
    shared = [name for name in adnd.suits if name in fifth.suits]
    assert len(shared) == 6
    assert [al.convert(adnd.wear(name), fifth).kit.pieces for name in shared] == [(name,) for name in shared]


def test_any_kit_can_be_picked_and_says_why_it_was_not_first(adnd, impact):
    done = al.convert(adnd.wear("plate mail"), impact, "protection").pick("bracers")
    assert done.kit == impact.wear("bracers") and done.why_not.startswith("it stops")


@pytest.mark.parametrize(
    ("source", "text", "target", "by", "expected"),
    [
        ("dicerank", "plate chest; mail abdomen", "adnd", "construction", "chain mail"),
        ("dicerank", "plate right lower arm", "piecemeal", "construction", "plate vambraces"),
        ("piecemeal", "quilt gambeson; plate half helm", "adnd", "protection", "padded"),
    ],
)
def test_what_a_game_master_would_expect(source, text, target, by, expected):
    assert expected in al.convert(al.load(source).wear(text), al.load(target), by).kit.pieces


def test_natural_armor_that_did_not_count_does_not_start_to(adnd, impact):
    mailed = al.convert(adnd.wear("chain mail"), impact).kit
    hidden = al.convert(adnd.wear("chain mail", monster_ac=5), impact)
    assert hidden.kit == mailed and "natural armor" in set(hidden.losses.what)
    assert al.convert(adnd.wear("chain mail", monster_ac=3), impact).kit == mailed.using(natural_armor=2)


def test_by_protection_natural_armor_changes_no_suit(adnd, impact):
    with_hide, without = (impact.wear("heavy hide", natural_armor=points) for points in (2, 0))
    assert al.convert(with_hide, adnd, "protection").kit.pieces == al.convert(without, adnd, "protection").kit.pieces


def test_no_shoes_are_left_under_bare_shins(piecemeal, dicerank):
    for choice in (done := al.convert(piecemeal.wear("knight"), dicerank, "protection"), *done.runners_up):
        assert covered(choice.kit, "calves") or not covered(choice.kit, "feet"), choice


def test_magic_that_comes_out_from_under_the_armor_is_listed(piecemeal, adnd):
    losses = al.convert(piecemeal.wear("mail byrnie; quilt gambeson +25"), adnd).losses
    assert losses.query("what == 'magic'").change.tolist() == ["moved"]


def test_picks_by_number_and_by_text_share_a_column(tmp_path, piecemeal, adnd):
    file = tmp_path / "party.csv"
    file.write_text(
        "name,pieces,pick adnd\nA,mail hauberk; mail cowl,1\nB,mail hauberk; mail cowl,1.0\nC,mail hauberk,leather\n"
    )
    assert al.convert_roster(file, piecemeal, adnd).pieces.tolist() == ["scale mail", "scale mail", "leather"]


def test_a_misspelt_family_is_refused():
    with pytest.raises(al.ArmorError, match="mail"):
        al.material_traits({"ring": {"family": "mial"}})
