"""Is piecemeal armor worth wearing? What each armor type does for one wearer, and what it costs them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from armorlab.analysis.combat import fights
from armorlab.core import batches, dice, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.system import Batch, Columns
from armorlab.rulebooks.piecemeal import attack_tables, attacks, curves, judging

THIS_KIT, NO_ARMOR = "this kit", "no armor"
RISKS = {"critical": "Chance of a critical", "mean_damage": "Mean hits an attack"}
RISK = Field("by", "choice", "Safety by", "critical", choices=tuple(RISKS))
MOST_QUICKNESS = 50
_MOST_OBS = 2001
_TIE = 1e-9


class Risks(NamedTuple):
    """Each of `RISKS` by armor and OB, and what the figures rest on."""

    of: Mapping[str, Array]
    weapon: str
    origin: str
    is_summary: bool


def stripped(kit: Kit) -> Kit:
    """The same wearer with no armor. They keep any shield, which is as good without armor as with it."""
    return Kit(kit.rules, (), kit.wearer | {kit_text.SHIELD: kit.options[kit_text.SHIELD]})


def weapon_field(rules: Ruleset) -> Field:
    """The weapons of these rules."""
    return fights.situation_fields(rules)[attacks.WEAPON.name]


def _weapon(rules: Ruleset, weapon: str | None) -> str:
    field = weapon_field(rules)
    return field.read(field.default if weapon is None else weapon)


def _risks(rules: Ruleset, batch: Batch, columns: Columns, weapon: str, obs: Sequence[int]) -> Risks:
    situation = fights.read_situation(rules, {"weapon": weapon})
    unused = [dice.read(fights.USUAL_DAMAGE)]  # the weapon's table gives the hits
    (found,) = fights.attack(rules, batch, np.array(obs), unused, situation, columns)
    risks = {"critical": found.blow.extras["critical"], "mean_damage": found.mean}
    origin = "house" if rules.amended else found.blow.origin
    return Risks(risks, weapon, origin, attack_tables.results(rules)[weapon].is_summary)


def _batch(kits: Sequence[Kit]) -> Batch:
    return batches.of_kits(kits[0].rules, [kit.worn for kit in kits], [kit.given for kit in kits])


@lru_cache(maxsize=1)  # a verdict and its tiles both ask
def with_and_without(kit: Kit, weapon: str | None, ob: int) -> Risks:
    """The risks in a kit, and then to the same wearer with no armor."""
    kits = [kit, stripped(kit)]
    columns = {name: np.array([each.values[name] for each in kits]) for name in ("armor_type", "db", "missile_db")}
    return _risks(kit.rules, _batch(kits), columns, _weapon(kit.rules, weapon), [attacks.OB.read(ob)])


class _Lineup(NamedTuple):
    """No armor, each armor type and any kit, all on one wearer. Each has a row for each of some Quickness bonuses."""

    names: list[str]
    batch: Batch
    columns: Columns


def _lineup(subject: Kit | Ruleset, weapon: str, quickness: Array | None = None) -> _Lineup:
    rules, kit = curves.subject(subject)
    wearer = kit or rules.wear()
    quickness = np.array([wearer.options["quickness_bonus"]]) if quickness is None else quickness
    types, bases = rules.column("armor_types", "armor_type"), rules.column("armor_types", "base")
    in_table = np.isin(types, list(attack_tables.results(rules)[weapon].hits))
    rows = np.flatnonzero(~np.isnan(rules.column("armor_types", "min_av")) & (in_table | (bases == judging.NONE)))
    rows = rows[np.lexsort((types[rows], bases[rows] != judging.NONE))]
    names = [NO_ARMOR, *(f"AT {armor_type}" for armor_type in types[rows[1:]])]

    batch = batches.repeated(_batch([stripped(wearer)]), {"quickness_bonus": np.tile(quickness, len(rows))})
    rows, nothing = rows.repeat(len(quickness)), np.zeros(batch.size)
    columns = judging.penalties(rules, rows, batch.options["skill"]) | {"base": bases[rows]}
    columns |= judging.defenses(rules, batch.options, columns["quickness_penalty"], nothing, nothing)
    if kit:
        own = rules.compute(batches.repeated(_batch([kit]), {"quickness_bonus": quickness}))
        columns = {name: np.concatenate([values, own[name]]) for name, values in columns.items()}
        names.append(THIS_KIT)
    return _Lineup(names, batch, columns)


def armor_type_odds(
    subject: Kit | Ruleset, weapon: str | None = None, ob: int | Iterable[int] = attacks.OB.default
) -> pd.DataFrame:
    """For each piecemeal armor type and OB: the chance of a `critical`, the mean hits, and the type's penalties.

    Each type is plain and unworn. The first rows are of no armor, and the last of the kit itself if one is given.

    Parameters
    ----------
    subject
        Piecemeal rules, or a kit whose wearer's Quickness, skill, shield and other DB go with every type.
    weapon
        The attacker's weapon: the broadsword, unless given.
    ob
        The attacker's offensive bonus, or several.
    """
    rules, _ = curves.subject(subject)
    weapon, obs = _weapon(rules, weapon), attacks.OB.read_each(ob, _MOST_OBS)
    names, batch, columns = _lineup(subject, weapon)
    risks = _risks(rules, batch, columns, weapon, obs)
    stats = ("armor_type", "base", "db", "missile_db", "maneuver", "quickness_penalty")
    return pd.DataFrame(
        {"armor": np.repeat(names, len(obs)), "weapon": weapon, "ob": np.tile(obs, len(names))}
        | {name: values.ravel() for name, values in risks.of.items()}
        | {name: columns[name].repeat(len(obs)) for name in stats}
        | {"origin": risks.origin}
    )


def safer_unarmored(
    subject: Kit | Ruleset, weapon: str | None = None, ob: int = attacks.OB.default, by: str = RISK.default
) -> pd.DataFrame:
    """For each piecemeal armor type, the lowest `quickness_bonus` at which its wearer would be safer with no armor.

    Bonuses from 0 to 50 are tried. It is empty where the armor is at least as safe at all of them.

    Parameters
    ----------
    subject, weapon
        As for `armor_type_odds`.
    ob
        The attacker's offensive bonus.
    by
        What safer means: a lower chance of a "critical", or less "mean_damage".
    """
    rules, _ = curves.subject(subject)
    weapon, ob, quickness = _weapon(rules, weapon), attacks.OB.read(ob), np.arange(MOST_QUICKNESS + 1)
    names, batch, columns = _lineup(subject, weapon, quickness)
    risks = _risks(rules, batch, columns, weapon, [ob])
    risk = risks.of[RISK.read(by)].reshape(len(names), len(quickness))
    is_safer = risk[0] < risk[1:] - _TIE
    return pd.DataFrame(
        {
            "armor": names[1:],
            "armor_type": columns["armor_type"][:: len(quickness)][1:],
            "weapon": weapon,
            "ob": ob,
            "quickness_bonus": np.where(is_safer.any(axis=1), quickness[is_safer.argmax(axis=1)], np.nan),
            "origin": risks.origin,
        }
    )


@per_ruleset
def shelf(rules: Ruleset) -> tuple[Kit, ...]:
    """No armor, and the cheapest wearable kit of each armor type and Quickness penalty, cheapest first.

    Plain armor's odds depend on nothing else, so this one search serves every wearer and attacker.
    """
    from armorlab.analysis.search import best_kits  # here, since it is slow to load

    found = [best_kits.frontier(rules, wearable=True)]
    if (judging.piece_burden(rules) >= 0).any():  # then one armor type can come with several penalties
        for most in np.unique(rules.column("armor_types", "quickness_penalty"))[:-1].tolist():
            with suppress(ArmorError):  # no kit is so light
                found.append(best_kits.frontier(rules, wearable=True, at_most={"quickness_penalty": most}))
    rows = pd.concat(found).dropna(subset="price").sort_values(["price", "weight"], kind="stable")
    texts = rows.drop_duplicates(["armor_type", "quickness_penalty"])["pieces"]
    return tuple(dict.fromkeys([rules.wear(), *map(rules.wear, texts)]))


@lru_cache(maxsize=8)
def _tried_on(wearer: Kit, weapon: str) -> tuple[list[str], Batch, Columns]:
    """The shelf's kits on one wearer: the text of their pieces, and their stats."""
    rules = wearer.rules
    in_table = attack_tables.results(rules)[weapon].hits
    worn = [kit.worn for kit in shelf(rules) if kit.values["armor_type"] in in_table or not kit.worn]
    batch = batches.of_kits(rules, worn, [wearer.given] * len(worn))
    return [kit_text.write(each, {}) for each in worn], batch, rules.compute(batch)


def safest_kits(
    subject: Kit | Ruleset, weapon: str | None = None, ob: int = attacks.OB.default, by: str = RISK.default
) -> pd.DataFrame:
    """The safest wearable piecemeal kit for each purse. From no armor on, each row is safer than any cheaper kit.

    Parameters
    ----------
    subject, weapon, ob, by
        As for `safer_unarmored`. A kit gives only its wearer and shield: everything is bought new.
    """
    rules, kit = curves.subject(subject)
    weapon, ob = _weapon(rules, weapon), attacks.OB.read(ob)
    texts, batch, columns = _tried_on(stripped(kit or rules.wear()), weapon)
    risks = _risks(rules, batch, columns, weapon, [ob])
    risk, kept = risks.of[RISK.read(by)][:, 0], list[int]()
    for row in np.lexsort((risk.round(9), columns["price"])).tolist():
        if not kept or risk[row] < risk[kept[-1]] - _TIE:
            kept.append(row)
    stats: dict[str, Any] = {name: columns[name][kept] for name in ("price", "armor_type")}
    stats |= {name: values[kept, 0] for name, values in risks.of.items()}
    stats |= {name: columns[name][kept] for name in ("maneuver", "bow_modifier", "weight")}
    return pd.DataFrame(stats | {"pieces": [texts[row] for row in kept], "origin": risks.origin})
