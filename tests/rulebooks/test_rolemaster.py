"""Rolemaster attacks on made-up tables, against every roll worked out in fractions."""

import datetime
import json
import random
import shutil
from collections import Counter
from fractions import Fraction

import pandas as pd
import pytest

import armorlab as al
from tests.files.test_files import STORED
from tests.files.test_saving import cells, workbook

TYPES = range(1, 21)
MITHRIL = {"material": "mail", "av": 220, "weight": 5, "price": 9, "coverage": "Tx", "slot": "metal body"}


def made_up(seed, columns=TYPES, top=150):
    """Rows of (lowest total, highest total, cell by column), from the top down."""
    rng, rows, high = random.Random(seed), [], top
    while high > 20:
        low = high - rng.randrange(4)
        cell = lambda: rng.choice(["0", f"{rng.randint(1, 30)}", f"{rng.randint(0, 30)}{rng.choice('ABCDEFG')}"])  # noqa: E731
        rows.append((low, high, {column: cell() for column in columns}))
        high = low - 1
    return rows


def by_hand(rows, column, modifier, fumble):
    """The chance of each cell. A chain of rerolls stops once it can only end on the top row."""
    top, found = rows[0][1], Counter()

    def roll(total, chance, first):
        if total >= top and not first:
            found[rows[0][2][column]] += chance
            return
        for face in range(1, 101):
            reached = min(total + face, top)
            if first and face <= fumble:
                found["0"] += chance / 100
            elif face >= 96:
                roll(total + face, chance / 100, False)
            else:
                found[next((row[column] for low, high, row in rows if low <= reached <= high), "0")] += chance / 100

    roll(modifier, Fraction(1), True)
    return found


def check(kit, rows, column, db, fumble):
    obs = [-45, 0, 60, 175]
    found = al.odds(kit, weapon="mine", ob=obs)
    for ob, row in zip(obs, found.itertuples(), strict=True):
        expected, hits = by_hand(rows, column, ob - db, fumble), Counter()
        for cell, chance in expected.items():
            hits[int(cell.rstrip("ABCDEFG"))] += chance
        assert row.mean_damage == pytest.approx(sum(n * chance for n, chance in hits.items()), rel=1e-12)
        for letter in "ABCDEFG":
            chance = sum(chance for cell, chance in expected.items() if letter in cell)
            assert getattr(row, f"critical_{letter.lower()}") == pytest.approx(chance, abs=1e-14)
        assert row.critical == pytest.approx(sum(p for cell, p in expected.items() if not cell.isdigit()), abs=1e-14)
        taken = al.damage_odds(kit, weapon="mine", ob=ob)
        assert dict(zip(taken.taken, taken.chance, strict=True)) == pytest.approx(dict(hits), abs=1e-14)
        standing = sum(p * q for a, p in hits.items() for b, q in hits.items() if a + b < 25)
        assert al.survival(kit, hp=25, rounds=2, weapon="mine", ob=ob).standing[2] == pytest.approx(standing)
    assert set(found.origin) == {"house"}


def messy(cell, rng):
    if cell == "0":
        return rng.choice(["0", "-", "\u2013", "", " "])
    return cell if cell.isdigit() else rng.choice([cell, f"{cell}S", f" {cell[:-1]} {cell[-1].lower()}k\n"])


def grid(rows, headings, rng):
    spans = [
        str(low) if low == high else rng.choice(["{:02}-{}", "{} - {}", "{1}\u2013{0}"]).format(low, high)
        for low, high, _ in rows
    ]
    lines = [
        [span, *(messy(row[column], rng) for column in headings)] for span, (*_, row) in zip(spans, rows, strict=True)
    ]
    return [["sword", *headings.values()], *(lines if rng.random() < 0.5 else lines[::-1])]


@pytest.mark.parametrize("layout", ["falling.csv", "rising.csv", "named.xlsx", "foundry.json", "frame"])
def test_each_layout(piecemeal, tmp_path, layout):
    rng, rows, path = random.Random(layout), made_up(layout, top=150 if "csv" in layout else 120), tmp_path / layout
    headings = {n: f"AT {n}" if "named" in layout else n for n in (TYPES if "rising" in layout else TYPES[::-1])}
    head, *lines = grid(rows, headings, rng)
    if layout.endswith(".csv"):
        pd.DataFrame([["My table"], head, *lines]).to_csv(path, header=False, index=False, sep=rng.choice(",;"))
    elif layout.endswith(".xlsx"):
        workbook(
            path, Notes=[["mine"]], Sword=[head, *([int(c) if c.isdigit() else c for c in line] for line in lines)]
        )
    elif layout.endswith(".json"):
        path.write_text(json.dumps({"rows": [dict(zip(["Result", *head[1:]], line, strict=True)) for line in lines]}))
    mine = piecemeal.add_weapon("mine", pd.DataFrame(lines, columns=head) if layout == "frame" else path, fumble=3)
    check(mine.wear(), rows, 1, 0, 3)
    # Quickness 15 less 5, magic 7.5, 2 points under the minimum, a target shield and a parry: 47.5.
    kit = mine.wear("mail byrnie +10; cloth cap +5; wear=2; target shield", quickness_bonus=15, other_db=20)
    check(kit, rows, 13, 48, 3)


def test_merp_against_a_missile(piecemeal):
    names = ["Plate", "Chain", "Rigid Leather", "Soft Leather", "None"]
    rows = made_up(1, names)
    head, *lines = grid(rows, dict(zip(names, names, strict=True)), random.Random(1))
    lines += [[f"09-{rows[-1][0] - 1}", *"00000"], ["01-08", *"FFFFF"]]
    mine = piecemeal.add_weapon("mine", pd.DataFrame(lines, columns=head), missile=True)
    check(mine.wear("knight; wall shield"), rows, "Plate", 40, 8)
    check(mine.wear("archer; target shield"), rows, "Soft Leather", 10, 8)


@pytest.mark.parametrize(
    ("db", "hits", "criticals"),
    [
        (0, [16.60, 16.68, 12.01, 10.49, 10.85, 8.54, 5.71], [76, 91, 86, 71, 61, 61, 36]),
        (20, [10.85, 11.31, 7.81, 7.06, 7.53, 5.97, 4.54], [56, 71, 66, 51, 41, 41, 16]),
    ],
)
def test_the_summary_against_the_full_broadsword_table(piecemeal, db, hits, criticals):
    cheapest = al.frontier(piecemeal).groupby("armor_type").pieces.first()[[1, 5, 9, 13, 14, 17, 20]]
    found = al.odds(list(map(piecemeal.wear, cheapest)), other_db=db)
    assert list(found.mean_damage) == pytest.approx(hits, abs=0.21)
    assert list(found.critical * 100) == pytest.approx(criticals)
    assert found.stopped[1] < 0 and set(found.origin) == {"inferred"} and "hits alone" in found.note[0]


def table(*lines, headings=TYPES):
    return pd.DataFrame([[line[0], *[line[1]] * len(headings)] for line in lines], columns=["roll", *headings])


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (table(("150", "9Z")), "row 2, column 1: '9Z' is not a result"),
        (table(("150", 2.5)), "'2.5' is not a result"),
        (table(("150", datetime.time(8))), "row 2, column 1: a spreadsheet has turned"),
        (table((datetime.datetime(2027, 1, 2), "F")), "row 2, column of totals: a spreadsheet has turned"),
        (table(("150", "9"), ("140-148", "8")), "between 148 and 150"),
        (table(("148-150", "9"), ("140-148", "8")), "overlap"),
        (table(("150", "9"), headings=range(1, 11)), "Rolemaster Unified"),
        (table(("150", "9"), headings=range(1, 20)), "no column for armor type 20"),
        (table(("150", "9"), headings=["a", "b"]), "no row of armor types"),
        (table(), "no rows"),
        ("absent.json", "Cannot open"),
    ],
)
def test_bad_tables(piecemeal, given, words):
    with pytest.raises(al.ArmorError, match=words):
        piecemeal.add_weapon("mine", given)


def test_a_blank_heading_is_not_merps_none(piecemeal, tmp_path):
    given = table(("100-150", "9B"), ("1-99", "1"))
    expected = piecemeal.add_weapon("mine", given)
    given.set_index(given.columns[0]).to_excel(tmp_path / "mine.xlsx", index_label="", startrow=1, startcol=1)
    assert piecemeal.add_weapon("mine", tmp_path / "mine.xlsx") == expected


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("mine.csv", "roll,plate,chain,rigid,soft,none\n1-150,,2,3,4,5", "nothing in column plate"),
        ("mine.csv", "plate,chain,rigid,soft,none\n1,2,3,4,5", "no column of totals"),
        ("mine.json", '{"rows": [\n{"Result": "150",}]}', "line 2"),
    ],
)
def test_unfinished_files(piecemeal, tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(al.ArmorError, match=words):
        piecemeal.add_weapon("mine", tmp_path / name)


def test_weapons_are_house_rules(piecemeal, tmp_path):
    mine = piecemeal.add_weapon("mine", table(("100-150", "9B"), ("1-99", "1")), fumble=1)
    assert [row[:2] for row in mine.changes().values.tolist()] == [["weapons", "mine"]] * 2 + [
        ["attack_tables", "mine"]
    ]
    again = mine.add_weapon("Mine", table(("50-150", "2")))
    assert len({piecemeal.digest, mine.digest, again.digest}) == 3
    for rules in (mine, again):
        rules.save(tmp_path / "house.xlsx")
        assert al.load(tmp_path / "house.xlsx") == rules
    assert al.odds(again.wear(), weapon="mine").mean_damage[0] == pytest.approx(2 * 0.99)
    assert al.odds(piecemeal.add_weapon("mace", table(("1-150", "1"))).wear(), weapon="mace").hit[0] == pytest.approx(
        0.98
    )
    assert again.amend(remove={"weapons": "mine"}) == piecemeal


def test_format_1_lists_no_change_that_the_user_did_not_make(tmp_path):
    path = shutil.copy(STORED / "1/piecemeal.xlsx", tmp_path / "old.xlsx")
    rules, before = al.load(path), cells(path)
    assert set(rules.changes().table) <= {"settings", "pieces", "armor_types", "kits"}
    assert "encumbers_as" not in set(rules.changes().column)
    rules.save(path)
    assert cells(path) == before
    mine = rules.add_weapon("mine", table(("1-150", "1"))).amend(pieces={"buff coat": {"encumbers_as": 5}})
    mine.save(path)
    assert al.load(path) == mine
    assert before.items() - cells(path).items() == {(("settings", "B2"), 1)}


def test_several_systems_never_share_a_meaning(piecemeal, adnd):
    kits = [piecemeal.wear("archer"), adnd.wear("leather")]
    both = al.odds(kits, bonus=4, ob=80, weapon="long bow")
    alone = [al.odds(kits[0], ob=80, weapon="long bow"), al.odds(kits[1], bonus=4, weapon="long bow")]
    assert list(both.mean_damage) == [each.mean_damage[0] for each in alone]
    assert both[["ob", "bonus", "critical"]].isna().values.tolist() == [[False, True, False], [True, False, True]]
    with pytest.raises(al.ArmorError, match="In adnd: No weapon 'mace'"):
        al.odds(kits, weapon="mace")
    for given in ({"bonus": 60}, {"damage": "1d8"}):
        with pytest.raises(al.ArmorError, match="Give ob= and weapon="):
            al.odds(kits[0], **given)


@pytest.mark.parametrize(
    ("shield", "melee", "missile"), [("target", 20, 10), ("normal", 20, 20), ("full", 25, 25), ("wall", 30, 40)]
)
def test_shields(piecemeal, shield, melee, missile):
    kit = piecemeal.wear("mail hauberk +10", shield=shield, quickness_bonus=3)
    assert tuple(kit.stats()[["db", "missile_db", "weight"]]) == (10 + melee, 10 + missile, 33)
    assert (
        kit
        == piecemeal.wear(f"{shield.title()} Shield; mail hauberk +10; quickness_bonus=3")
        == piecemeal.wear(str(kit))
    )
    assert kit.remove(f"{shield} shield") == piecemeal.wear("mail hauberk +10", quickness_bonus=3)


def test_a_rosters_own_shield_column_still_opens(piecemeal, tmp_path):
    (path := tmp_path / "party.csv").write_text("name,pieces,Shield,Other\nA,archer,kite,3\nB,archer,none,4\n")
    roster = al.read_roster(path, piecemeal)
    al.write_roster(roster.assign(Other=5), path)
    assert list(piecemeal.evaluate(al.read_roster(path, piecemeal)).db) == [0, 0] and list(roster.Shield) == [
        "kite",
        "none",
    ]
    path.write_text("name,pieces,Shield\nA,archer,Wall shield\nB,archer,none\n")
    assert list(piecemeal.evaluate(al.read_roster(path, piecemeal)).db) == [30, 0]


def test_mithril_protects_as_one_type_and_encumbers_as_another(piecemeal):
    mine, names = piecemeal.amend(pieces={"mithril shirt": MITHRIL | {"encumbers_as": 6}}), ["armor_type", "maneuver"]
    assert tuple(mine.wear("mithril shirt", "leather cap").stats()[names]) == (16, -20)
    assert tuple(mine.wear("mithril shirt", "cuirassier").stats()[names]) == (16, -70)
    assert mine.wear("mithril shirt", quickness_bonus=20).stats().db == 20
    assert tuple(mine.wear("Topo's mail").stats()[names]) == (14, -110)


def test_the_best_protection_can_govern():
    rules = al.load("piecemeal", base_choice="best protection")
    assert list(rules.evaluate(["knight; mail byrnie", "Topo's mail and plate", "Topo's mail"]).armor_type) == [
        20,
        19,
        14,
    ]
