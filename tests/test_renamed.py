"""No generic code asks for a system by name: under another, each gives the same figures."""

import dataclasses
import json
import re
from functools import cache

import pandas as pd
import pytest

import armorlab as al
from armorlab.charts import outputs

ALIAS = "xyzzy"


@cache
def pair(name):
    """A system's rules under its own name and under another. Both bear one label, so results can be equal."""
    rules = al.load(name)
    rows = rules.plain_rows()
    renamed = al.Ruleset(dataclasses.replace(rules.system, name=ALIAS), rows, rules.settings)
    return rules.labelled("mine"), renamed.labelled("mine")


def kit(rules):
    return list(rules.kits().values())[-1]


def few(rules):
    return dict(list(rules.kits().items())[-2:])


def other(rules):
    return al.load("impact" if "reflex" in rules.tables else "zones")


def changed(rules):
    """The rules with one number changed."""
    if "coverage_steps" in rules.tables:
        return rules.amend(materials={"mail": {"points": 1}})
    column = next(name for name in ("av", "armor_class", "chest") if name in rules["pieces"])
    piece = rules["pieces"][column].idxmax()
    return rules.amend(pieces={piece: {column: rules["pieces"][column][piece] - 1}})


def best(rules):
    stat = rules.system.stat(rules.system.headline)
    return al.optimize(rules, **{"maximize" if stat.better > 0 else "minimize": stat.name})


def headline(rules):
    return kit(rules).values[rules.system.headline]


def varied(rules):
    constant = next(iter(rules.rows("constants")))
    return al.what_if(rules, lambda each: kit(each).stats(), {f"constants.{constant}": [8, 9, 10]})


def party(rules):
    panel = al.panels.party(rules, f"{rules.name}.csv", few(rules))
    panel.controls["Convert the party to"].value = other(rules).name
    if rules.system.wears:
        panel.controls["Hits taken"].value = "30"
        panel.controls["Record battle"].click()
    return panel


def converter(rules):
    """Under its own name a system stands in for its book; under another it joins the books."""
    return al.panels.converter(rules).conversions[other(rules).name]


ANALYSES = {
    "card": kit,
    "cards": lambda rules: al.cards(few(rules)),
    "explain": lambda rules: kit(rules).explain(),
    "evaluate": lambda rules: rules.evaluate(few(rules)),
    "odds": lambda rules: al.odds(few(rules), attacks=[1, 2]),
    "damage_odds": lambda rules: al.damage_odds(few(rules)),
    "survival": lambda rules: al.survival(few(rules), rounds=3),
    "break_even": lambda rules: al.break_even(rules=rules),
    "armor_type_odds": al.armor_type_odds,
    "safer_unarmored": al.safer_unarmored,
    "optimize": best,
    "frontier": al.frontier,
    "upgrades": lambda rules: al.upgrades(kit(rules)),
    "swaps": lambda rules: al.swaps(kit(rules)),
    "convert": lambda rules: al.convert(kit(rules), other(rules)),
    "convert into": lambda rules: al.convert(kit(other(rules)), rules),
    "by_protection": lambda rules: al.convert(kit(rules), other(rules), by="protection"),
    "convert_roster": lambda rules: al.convert_roster(
        pd.DataFrame({"name": ["Topo"], "pieces": [str(kit(rules))]}), rules, other(rules)
    ),
    "conversion_table": lambda rules: al.conversion_table(few(rules), other(rules)),
    "round_trips": lambda rules: al.round_trips(few(rules), other(rules)),
    "disagreements": lambda rules: al.disagreements(rules, other(rules)),
    "compare": lambda rules: al.compare(rules, changed(rules)),
    "audit": al.audit,
    "what_if": varied,
    "guesswork": lambda rules: al.guesswork(rules, headline),
}
CHART_ARGUMENTS = {
    "damage_stopped": lambda rules: [al.odds(few(rules))],
    "damage_taken": lambda rules: [al.damage_odds(few(rules))],
    "survival": lambda rules: [al.survival(few(rules), rounds=3)],
    "break_even": lambda rules: [al.break_even(rules=rules)],
    "safest_kits": lambda rules: [al.safest_kits(rules)],
    "method_gap": lambda rules: [rules],
    "mode_switch": lambda rules: [rules],
    "conversions": lambda rules: [al.conversion_table(few(rules), other(rules))],
    "drift": lambda rules: [al.round_trips(few(rules), other(rules))],
    "rankings": lambda rules: [rules, other(rules)],
    "before_after": lambda rules: [rules, changed(rules), few(rules)],
    "condition": lambda rules: [few(rules)],
    "what_if": lambda rules: [varied(rules)],
    "guesswork": lambda rules: [al.guesswork(rules, headline)],
    "frontier": lambda rules: [al.frontier(rules), rules],
}
"""Any other chart takes a kit."""
PANELS = {
    "armory": lambda rules: al.panels.armory(".", rules).page,
    "duel": lambda rules: al.panels.duel(few(rules)),
    "party": party,
    "converter": converter,
    "what_if": lambda rules: al.panels.what_if(varied(rules)),
}
"""Any other panel takes the rules."""
ONLY_FOR = {
    name: systems.split()
    for systems, names in {
        "piecemeal": "av_to_at maneuver_bands quickness_bands missile_bands wear penalties worth_wearing risk_by_ob "
        "safest_kits armor_type_odds safer_unarmored",
        "adnd": "shield_use",
        "dicerank": "armor_check method_gap",
        "zones": "weak_zones",
        "impact": "attack_modes mode_switch break_even",
    }.items()
    for name in names.split()
}


def figures(result):
    """All that a user sees of a result, as text."""
    if isinstance(result, pd.DataFrame):
        return result.to_csv()
    if hasattr(result, "live"):
        controls = {label: str(getattr(control, "value", "")) for label, control in result.controls.items()}
        return json.dumps([result.live.spec, result.live.frame, controls])
    return result._repr_html_() if hasattr(result, "_repr_html_") else json.dumps(outputs.styled(result))


def assert_alike(system, name, make):
    """Both give the same figures, or both refuse what is not for this system."""
    seen = []
    for rules in pair(system):
        if system in ONLY_FOR.get(name, [system]):
            seen.append(re.sub(rf"{system}|{ALIAS}|{rules.digest}", "", figures(make(rules))))
        else:
            with pytest.raises(al.ArmorError):
                make(rules)
    assert seen[:1] == seen[1:]


@pytest.fixture(params=list(al.systems().index))
def system(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return request.param


@pytest.mark.parametrize("name", ANALYSES)
def test_analyses(system, name):
    assert_alike(system, name, ANALYSES[name])


@pytest.mark.parametrize("name", sorted(set(al.charts.__all__) - {"offline"}))
def test_charts(system, name):
    arguments = CHART_ARGUMENTS.get(name, lambda rules: [kit(rules)])
    assert_alike(system, name, lambda rules: getattr(al.charts, name)(*arguments(rules)))


@pytest.mark.parametrize("name", al.panels.__all__)
def test_panels(system, name):
    assert_alike(system, name, PANELS.get(name, getattr(al.panels, name)))
