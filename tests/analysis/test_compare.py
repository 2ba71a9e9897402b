"""`al.compare` sees stats, odds and wear. The probe here uses only kits and `al.odds`, one kit at a time."""

import random
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd
import pytest

import armorlab as al
from armorlab.charts import outputs
from tests import defined, generate

HITS = (9, 37, 90, 161, 333, 700)
FIGHTS = {
    "piecemeal": {"weapon": ["broadsword", "mace", "long bow"], "ob": [20, 110]},
    "adnd": {"bonus": [0, 3], "attacks": [1, 5], "level": [0, 3, 9, 17], "weapon": [None, "longbow", "halberd"]}
    | {"intelligent": [False, True]},
    "dicerank": {"attack_rank": [0, 2, 5], "flanking": [False, True], "aim": [None, "neck"]},
    "zones": {"bonus": [2, 9], "zone": ["head", "legs", "weapon arm"]},
    "impact": {"bonus": [1, 7], "mode": ["impact", "piercing", "piercing as impact"]},
    "fifth": {"bonus": 4},
}
STARTS = {
    **{name: lambda name=name: al.load(name) for name in al.systems().index},
    "adnd by the book": lambda: al.load("adnd", shield_use="book", weapon_adjustments="on", large_shield_missiles=2),
    "dicerank by coverage": lambda: al.load("dicerank", method="coverage"),
    "fifth": defined.fifth,
}


def probe(rules, texts):
    """For each kit, its stats now and after some battles, and its odds."""
    kits = {}
    for text in texts:
        with suppress(al.ArmorError):
            kits[text] = rules.wear(text)
    fight = dict(FIGHTS[rules.name])
    if rules.name == "adnd":
        weapons = rules.book["weapons"]
        fight["weapon"] = [None, weapons.index[weapons.missile][0], weapons.index[-1]]
    odds = al.odds(kits, **fight).filter(regex="^(hit|mean_|critical)").to_numpy().reshape(len(kits), -1)
    found = {}
    for (text, kit), row in zip(kits.items(), odds, strict=True):
        states = [kit, *(kit.after_battle(hits) for hits in HITS if rules.system.wears)]
        found[text] = str([[each.values[name] for name in rules.stat_names] for each in states]), row
    return found


def house_rules(rules, rng):
    """Every other value of each setting, each constant moved both ways, and a few cells of every other table."""
    for field in rules.system.settings:
        yield from ({field.name: value} for value in field.choices if value != rules.settings[field.name])
    for table in (table for table in rules.system.tables if not table.derive):
        cells = [
            (key, field, row[field.name])
            for key, row in rules.rows(table.name).items()
            for field in table.fields[1:]
            if field.kind in ("whole", "amount", "flag") and row[field.name] is not None
        ]
        is_constants = "constants" in table.name
        for key, field, value in cells if is_constants else rng.sample(cells, min(len(cells), 5)):
            for step in (-1, 1) if is_constants else [rng.choice([-2, -1, 1, 2])]:
                yield {table.name: {key: {field.name: not value if field.kind == "flag" else value + step}}}


@cache
def started(name, seed):
    rules = STARTS[name]()
    texts = list(
        dict.fromkeys(str(kit) for kit in [*generate.kits(rules, 14, seed), *list(rules.kits().values())[-4:]])
    )
    return rules, texts, probe(rules, texts)


@pytest.mark.parametrize("name", STARTS)
def test_whatever_a_probe_finds_compare_finds(name, seed=0):
    (rules, texts, old), seen = started(name, seed), 0
    for change in house_rules(rules, random.Random(seed)):
        try:
            mine = rules.amend(**change)
        except al.ArmorError:
            continue
        new = probe(mine, texts)
        differ = {
            text
            for text in texts
            if text not in new or old[text][0] != new[text][0] or not np.allclose(old[text][1], new[text][1], 0, 1e-7)
        }
        if differ:
            seen += 1
            assert differ <= set(al.compare(rules, mine, texts).pieces), change
            assert len(al.compare(rules, mine)), change
    assert seen >= 2


def changes(before, after, kit):
    return {row.stat: (row.before, row.after) for row in al.compare(before, after, [kit]).itertuples()}


def test_faster_wear_halves_the_hits_that_a_kit_takes(piecemeal):
    # A hauberk has AV 80. Mail's least is 65, so 16 points weaken it and 20 destroy it.
    found = changes(piecemeal, piecemeal.amend(constants={"hits_per_wear": 5}), "mail hauberk")
    assert found == {"hits_to_weaken": (160, 80), "hits_to_ruin": (200, 100)}
    assert changes(piecemeal, piecemeal.amend(constants={"destroyed_at": 8}), "mail hauberk") == {
        "hits_to_ruin": (200, 230)
    }
    assert changes(piecemeal, piecemeal.amend(constants={"db_per_point": -3}), "mail hauberk") == {
        "wear_modifier (wear=16)": (-5, -3),
        "db (wear=16)": (-5, -3),
        "missile_db (wear=16)": (-5, -3),
    }


def test_the_hits_that_ruin_a_kit_are_those_of_a_battle(piecemeal):
    mine = piecemeal.amend(constants={"hits_per_wear": 7})
    kits = {str(i): kit for i, kit in enumerate(generate.kits(piecemeal, 40, 3))}
    rows = al.compare(piecemeal, mine, kits).query("stat == 'hits_to_ruin'")
    assert len(rows) > 20
    for row in rows.itertuples():
        kit = mine.wear(row.pieces).settled()
        just_before, then = (kit.after_battle(hits) for hits in (row.after - 1, row.after))
        assert just_before.pieces == kit.pieces and just_before.stats().av > 0
        assert then.pieces != kit.pieces or then.stats().av == 0


def test_the_odds_listed_are_those_of_the_attack_named(adnd):
    mine = adnd.amend(shield_use="book")
    found = changes(adnd, mine, "chain mail; small shield")
    old, new = (al.odds(rules.wear("chain mail; small shield"), attacks=2).iloc[0] for rules in (adnd, mine))
    assert found == {f"{name} (attacks=2)": pytest.approx((old[name], new[name])) for name in ("hit", "mean_damage")}
    assert changes(adnd, mine, "chain mail") == {}


def test_a_change_for_other_wearers_gets_an_example_and_leaves_your_kits_alone(adnd):
    mine = adnd.amend(dexterity={adnd["dexterity"].index[-1]: {"adjustment": -5}})
    assert al.compare(adnd, mine).kit.str.endswith("(Dexterity: 18)").all()
    assert al.compare(adnd, mine, ["chain mail"]).empty
    assert changes(adnd, mine, "chain mail; dexterity=18")["armor_class"] == (1, 0)


def test_dice_of_the_same_mean_still_differ(adnd):
    weapon = adnd["weapons"].query("damage == '2d4'").index[0]
    found = changes(adnd, adnd.amend(weapons={weapon: {"damage": "1d9"}}), "chain mail")
    assert found == {f"damage_spread (weapon={weapon})": pytest.approx(((5 / 2) ** 0.5, (80 / 12) ** 0.5))}


def test_a_change_that_does_nothing_lists_nothing(rules):
    assert al.compare(rules, rules.amend(aliases={"zzz": "mail"})).empty


def test_an_armor_type_with_no_odds_hides_no_other_odds(piecemeal):
    start = piecemeal.amend(remove={"attack_summaries": ["broadsword: 20", "mace: 20", "long bow: 20"]})
    rows = al.compare(start, start.amend(weapons={"broadsword": {"fumble": 10}}))
    assert "hit" in set(rows.query('kit == "Topo\'s mail"').stat)


def test_the_chart_and_the_rules_page_say_it_in_players_words(piecemeal, adnd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    faster, book = piecemeal.amend(constants={"hits_per_wear": 5}), adnd.amend(shield_use="book")
    drawn = str(outputs.styled(al.charts.before_after(piecemeal, faster, ["mail hauberk"], "hits to ruin")))
    assert "Which kits change their hits until ruined?" in drawn and "'before': 200, 'after': 100" in drawn
    assert "Which kits change their chance to be hit?" in str(outputs.styled(al.charts.before_after(adnd, book)))
    below = al.panels.house_rules(faster, ["mail hauberk"]).live.frame["below"]
    assert "Hits until weakened 160 to 80; Hits until ruined 200 to 100" in below
    # AC 4 is hit on 16 or more, and AC 5 on 15. The book's shield is always gone by the second attack.
    below = al.panels.house_rules(book, ["chain mail; small shield"]).live.frame["below"]
    assert "Chance to be hit 25.8% to 27.5% and Damage a round 2.32 to 2.48 (attacks a round: 2)" in below


def test_a_roster_may_be_a_path_and_hold_kits_that_only_one_ruleset_allows(tmp_path):
    book = al.load("piecemeal")
    new = dict(book.rows("pieces")["mail byrnie"], av=99)
    mine = book.amend(pieces={"troll hide": new, "mail hauberk": {"price": 1}}, remove={"pieces": ["plate greaves"]})
    path = tmp_path / "friday.CSV"
    path.write_text("name,pieces\nAda,troll hide\nBo,plate greaves\nCy,mail hauberk\nDi,mail byrnie\n")
    price = book.rows("pieces")["mail hauberk"]["price"]
    for given in (path, str(path), pd.read_csv(path)):
        rows = al.compare(book, mine, given)[["kit", "stat", "before", "after"]].to_numpy().tolist()
        assert rows == [["Ada", "wearable", False, True], ["Bo", "wearable", True, False], ["Cy", "price", price, 1]]
    path.write_text("name,pieces\nAda,trol hide\n")
    with pytest.raises(al.ArmorError, match=r"Ada.*Did you mean 'troll hide'"):
        al.compare(book, mine, path)


@pytest.mark.parametrize(
    "change",
    [
        {"weapons": {"mace": {"fumble": 9}}},
        {"attack_summaries": {"long bow: 14": {"first_total": 40}}},
        {"attack_constants": {"open_ended_from": 80}},
        {"shields": {"wall": {"missile_db": 70}}},
        {"shields": {"wall": {"melee_db": 70}}},
        {"armor_types": {14: {"min_av": 125}}},
        {"materials": {"mail": {"elbows": 30}}},
    ],
)
def test_no_change_of_odds_is_missed_by_sparing_kits_the_attacks(piecemeal, change):
    mine, text = (
        piecemeal.amend(**change),
        "leather hauberk; leather calf boots; mail mantle; mail hauberk; wall shield",
    )
    old, new = (al.odds(rules.wear(text), **FIGHTS["piecemeal"]).mean_damage for rules in (piecemeal, mine))
    listed = al.compare(piecemeal, mine, [text]).stat.str.startswith("mean_damage").any()
    assert listed == (not np.allclose(old, new)) == ("materials" not in change)


@pytest.mark.parametrize(
    ("system", "change", "text", "stat"),
    [
        ("piecemeal", {"kits": {"knight": {"pieces": "cloth cap"}}}, "knight", "armor_type"),
        ("piecemeal", {"remove": {"shields": ["wall"]}}, "cloth cap; wall shield", "wearable"),
        ("adnd", {"pieces": {"leather": {"max_magic": 1}}}, "leather +3", "wearable"),
    ],
)
def test_text_that_means_something_else_under_house_rules_is_read_anew(system, change, text, stat):
    book = al.load(system)
    assert stat in al.compare(book, book.amend(**change), [text]).stat.tolist()
