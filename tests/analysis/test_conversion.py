import itertools
import random

import pandas as pd
import pytest

import armorlab as al
from armorlab.analysis.conversion import likeness, nearest
from armorlab.core import body
from tests import generate

NAMES = list(al.systems().index)
PAIRS = list(itertools.permutations(NAMES, 2))
SUITED = [(a, b) for a, b in PAIRS if al.load(a).suits]


def into(rules, text, to, **how):
    return al.convert(rules.wear(text), to, **how)


def merit(kit):
    stat = kit.rules.system.stat(kit.rules.system.headline)
    return kit.stats()[stat.name] * stat.better


def gap(first, second):
    return likeness.distance(likeness.build(first.layers), likeness.build(second.layers))


def fair(kit, kits):
    """The kits that armor the thorax as fully as any does, if the source armors all of it."""

    def armored(each):
        return len({c for layer in each.layers if layer.like != "cloth" for c in layer.cells & body.cells("Tx")})

    most = max(map(armored, kits)) if armored(kit) == 2 else 0
    return [other for other in kits if armored(other) >= most]


def every_kit(rules, *also):
    slots = [[None, *slot] for slot in rules.slots.values() if rules.covers[slot[0]]]
    return [rules.wear(*filter(None, each), *also) for each in itertools.product(*slots) if "elfin chain" not in each]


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
    assert (there.kit, there.fidelity, len(there.losses)) == (zones.wear("chainmail"), 1, 0)
    assert al.convert(there.kit, adnd).kit == adnd.wear("chain mail")


@pytest.mark.parametrize(("source", "target"), SUITED)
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
    rules, to = al.load(source), al.load(target)
    ladder = sorted({merit(rules.wear(suit)) for suit in (*rules.suits, "")})
    for suit in rules.suits:
        back = al.convert(into(rules, suit, to).kit, rules).kit
        ranks = [ladder.index(merit(rules.wear(*set(pieces) & set(rules.suits)))) for pieces in ([suit], back.pieces)]
        assert abs(ranks[0] - ranks[1]) <= 1, (suit, back)


@pytest.mark.parametrize(("source", "target"), PAIRS)
def test_a_single_piece_never_becomes_a_suit_and_nothing_stays_nothing(source, target):
    rules, to = al.load(source), al.load(target)
    assert (into(rules, "", to).kit, into(rules, "", to).fidelity) == (to.wear(), 1)
    for piece in set(rules.positions) - set(rules.suits):
        done = into(rules, piece, to)
        assert not set(done.kit.pieces) & set(to.suits)
        assert done.kit.pieces or len(done.losses)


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


@pytest.mark.parametrize("seed", range(4))
def test_construction_is_the_nearest_of_all_legal_kits(dicerank, piecemeal, impact, seed, monkeypatch):
    if seed % 2:  # make small tables take the paths that large ones do
        monkeypatch.setattr(nearest, "WIDTHS", (1, 2, 10_000))
        monkeypatch.setattr(nearest, "CROWD", 1)
    rng = random.Random(seed)
    few = piecemeal.amend(remove={"pieces": rng.sample(list(piecemeal.positions), 65)})
    for to in (few, impact):
        kits = every_kit(to)
        for _ in range(3):
            kit = dicerank.wear(*(piece for piece in generate.pieces(dicerank, rng, 0.8) if "skull" not in piece))
            assert gap(kit, al.convert(kit, to).kit) == pytest.approx(min(gap(kit, other) for other in fair(kit, kits)))


@pytest.mark.parametrize("attacker", [{}, {"bonus": 7, "damage": "2d6", "attacks": 2}])
@pytest.mark.parametrize("target", ["adnd", "impact", "dicerank"])
def test_protection_is_the_nearest_share_then_the_nearest_build(zones, target, attacker):
    to = al.load(target)
    if target == "dicerank":
        unused = {
            area: {"coverage": None} for area in to["areas"].index if area not in ("skull", "chest", "abdomen", "neck")
        }
        to = to.amend(areas=unused, remove={"materials": ["padded", "studded", "brigandine", "tournament"]})
    kits, stated = every_kit(to), {"bonus": 2, "damage": "1d8+1"} | attacker
    shares = al.odds(kits, **stated).stopped
    for kit in map(zones.wear, ["leather", "chainmail", "plate"]):
        miss = (shares - al.odds(kit, **stated).stopped[0]).abs()
        tied = [other for other, each in zip(kits, miss, strict=True) if each < miss.min() + 1e-9]
        found = al.convert(kit, to, by="protection", **attacker).kit
        assert found in tied
        helmeted = [other for other in tied if any(layer.cells & body.cells("Sk") for layer in other.layers)]
        assert gap(kit, found) <= min(gap(kit, other) for other in fair(kit, helmeted or tied)) + 1e-9


def test_protection_refuses_piecemeal(adnd, piecemeal):
    for source, target in ((adnd, piecemeal), (piecemeal, adnd)):
        with pytest.raises(al.ArmorError, match="no attack tables"):
            into(source, "", target, by="protection")
    with pytest.raises(al.ArmorError, match="only by='protection'"):
        into(adnd, "", piecemeal, bonus=3)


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
        ("adnd", "chain mail; small shield +1; dexterity=16", "piecemeal", {"shield", "shield's magic", "dexterity"}),
        ("adnd", "chain mail +1; bareheaded=yes; buckler", "zones", {"magic", "bareheaded", "shield"}),
        ("dicerank", "full plate; grade=good", "zones", {"grade"}),
        ("adnd", "leather; bareheaded=yes", "piecemeal", set()),
        ("dicerank", "cuirass and helmet; visor=raised", "piecemeal", {"plate face"}),
        ("adnd", "monster_ac=3", "impact", {"monster_ac"}),
        ("zones", "plate; dexterity=20; level=3", "adnd", {"dexterity", "level"}),
        ("piecemeal", "mail hauberk +7 (wear 2); mail cowl; wear=3; skill=5", "adnd", {"magic", "wear", "skill"}),
        ("piecemeal", "mail byrnie; wear=5", "dicerank", {"mail byrnie", "wear"}),
        ("dicerank", "plate underarms; grade=good", "zones", {"plate underarms", "grade"}),
    ],
)
def test_nothing_is_dropped_unreported(source, text, target, lost):
    done = into(al.load(source), text, al.load(target))
    assert set(done.losses.what[~done.losses.change.str.contains("cover|material|layers")]) == lost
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


def test_by_protection_a_bare_head_gives_way_to_a_nearer_share(impact, adnd):
    assert into(impact, "heavy scaled", adnd, by="protection").kit == adnd.wear("field plate", "great helm")


def test_it_displays_as_two_figures(adnd, zones):
    assert into(adnd, "chain mail", zones)._repr_html_().count("<img") == 2


def test_tables_round_trips_and_disagreements(adnd, zones, piecemeal, tmp_path):
    kits = {"=guard": adnd.wear("chain mail", "small shield")}
    al.write_table(al.conversion_table(kits, [zones, piecemeal]), tmp_path / "table.csv")
    table = pd.read_csv(tmp_path / "table.csv")
    assert (table.kit[0], table.pieces[0], table.value[0]) == ("'=guard", "chainmail; light shield", 18)
    assert "shield: no counterpart" in table.losses[1]
    assert list(al.round_trips(kits, [zones, piecemeal]).drift) == [0, 1]
    assert ["chain mail", "scale mail", 5, 6, 16, 17] in al.disagreements(adnd, zones).values.tolist()


def test_a_roster_converts_with_its_own_columns(adnd, zones):
    roster = pd.DataFrame({"name": ["Guard"] * 2, "pieces": ["chain mail", ""], "dexterity": [16, 10], "level": [4, 2]})
    found = al.convert_roster(roster, adnd, zones)
    piecemeal = al.load("piecemeal")
    shielded = al.convert_roster(roster.assign(pieces="plate mail, buckler"), adnd, piecemeal)
    assert "losses: shield: no counterpart (buckler)" in al.cards(shielded, piecemeal).page
    assert found[["name", "pieces", "adnd level"]].values.tolist() == [
        ["Guard", "chainmail; dexterity=16", 4],
        ["Guard", "nothing", 2],
    ]
