"""Before and after: which kits a house rule changes."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from armorlab.analysis.combat.odds import odds
from armorlab.analysis.search import answers
from armorlab.core import batches
from armorlab.core.errors import ArmorError
from armorlab.core.fields import several, show
from armorlab.core.kit import Kit
from armorlab.core.names import Names
from armorlab.core.query import Query
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.files.roster_files import roster_kits

MOST_KITS = 100_000
MOST_TRIED = 30
"""The most pieces, and the most values of one keyword, that are tried for a change in the odds."""
OTHER_BONUS = 5
Kits = pd.DataFrame | Mapping[str, Kit | str] | Iterable[Kit | str] | Kit | str


def _results(rules: Ruleset, texts: Iterable[str]) -> list[dict[str, Any]]:
    """For each kit text, whether it is `wearable` and, if it is, its stats."""
    kits: list[Kit | None] = []
    for text in texts:
        try:
            kits.append(rules.wear(text))
        except ArmorError:
            kits.append(None)
    worn = [kit for kit in kits if kit is not None]
    columns = rules.compute(batches.of_kits(rules, [kit.worn for kit in worn], [kit.given for kit in worn]))
    names = ["wearable", *rules.stat_names]
    rows = zip([True] * len(worn), *(columns[name].tolist() for name in names[1:]), strict=True)
    return [{"wearable": False} if kit is None else dict(zip(names, next(rows), strict=True)) for kit in kits]


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """The results that both have, and that would be shown differently."""
    return [name for name in old if name in new and old[name] != new[name] and show(old[name]) != show(new[name])]


def _may_fight_otherwise(before: Ruleset, after: Ruleset, pieces: Iterable[str]) -> bool:
    """Whether odds may differ where no stat does: a designer's attack may be new, and may read any cell of a piece."""
    old, new = before.system, after.system
    if not (old.fingerprint and old.combat and new.combat):
        return False
    rows = before.rows("pieces"), after.rows("pieces")
    return old.fingerprint != new.fingerprint or any(rows[0][piece] != rows[1][piece] for piece in pieces)


def _attacks(rules: Ruleset) -> Iterator[dict[str, Any]]:
    """The usual attack, and then others that each differ from it in one way."""
    yield from ({}, {"bonus": OTHER_BONUS})
    for field in rules.system.combat.situation if rules.system.combat else ():
        values = (True, False) if field.kind == "flag" else field.choices or field.slider or ()
        yield from ({field.name: value} for value in values[:MOST_TRIED] if value != field.default)


def _odds(kit: Kit, attack: Mapping[str, Any]) -> dict[str, float]:
    row = odds(kit, **attack).iloc[0]
    return {name: float(row[name]) for name in ("hit", "mean_damage")}


def _odds_changed(before: Ruleset, after: Ruleset, text: str) -> list[tuple[str, Any, Any]]:
    """The odds that differ under the first attack that tells the rulesets apart, each with its two values."""
    kits = before.wear(text), after.wear(text)
    for attack in _attacks(before) if _may_fight_otherwise(before, after, kits[0].pieces) else ():
        with suppress(ArmorError):  # an attack that one of them does not allow cannot be compared
            old, new = (_odds(kit, attack) for kit in kits)
            when = "".join(f" ({name}={show(value)})" for name, value in attack.items())
            if names := _differing(old, new):
                return [(name + when, old[name], new[name]) for name in names]
    return []


def _touched(before: Ruleset, after: Ruleset) -> list[str]:
    """The pieces that give other results when worn alone, and then those that only one ruleset has."""
    both = [piece for piece in before.positions if piece in after.positions]
    results = zip(both, _results(before, both), _results(after, both), strict=True)
    changed = [piece for piece, old, new in results if _differing(old, new)]
    changed += [piece for piece in both if _may_fight_otherwise(before, after, [piece])][:MOST_TRIED]
    return [*changed, *sorted(set(before.positions) ^ set(after.positions))]


def sample(before: Ruleset, after: Ruleset) -> dict[str, str]:
    """Kit text by label: the named kits, the cheapest kit at each level under each ruleset, and changed pieces."""
    kits = {name: str(kit) for rules in (before, after) for name, kit in rules.kits().items()}
    kits |= {piece: piece for piece in _touched(before, after)}
    labels = ("before", "after") if before.label == after.label else (before.label, after.label)
    for label, rules in zip(labels, (before, after), strict=True):
        query = Query(rules)
        if (stat := answers.ladder_stat(query)) is None:
            continue
        ladder, known = answers.levels(query, stat, whole=False), set(kits.values())
        word = {"price": "cheapest", "weight": "lightest"}[query.costs[0]] if query.costs else "simplest"
        for text, level in zip(ladder["pieces"], ladder[stat], strict=True):
            if text not in known:
                kits[f"{word} at {rules.system.stat(stat).label.lower()} {show(level)} ({label})"] = text
    return kits


def compare(before: Ruleset, after: Ruleset, kits: Kits | None = None) -> pd.DataFrame:
    """A row for each stat of each kit that differs between two rulesets: `kit`, `stat`, `before`, `after`, `pieces`.

    In a system of your own, a kit whose stats are the same has a row for `hit` or `mean_damage` if those differ.

    Parameters
    ----------
    before, after
        Two rulesets of one system.
    kits
        A roster, a mapping from name to kit, or several kits or kit texts. Unless given, they are the named kits,
        the cheapest kit at each level under each ruleset, and each changed piece on its own.
    """
    if as_rules(before, "before").name != as_rules(after, "after").name:
        raise ArmorError(
            f"compare takes two rulesets of one system. For {before.name} to {after.name}, use al.convert."
        )
    if isinstance(kits, pd.DataFrame):
        named: Any = roster_kits(kits, before)
    else:
        named = sample(before, after) if kits is None else kits
    if isinstance(named, Mapping):
        pairs = list(named.items())
    else:
        pairs = [(kit, kit) for kit in several(named, "kits", MOST_KITS)]
    texts = [str(kit) if isinstance(kit, Kit) else kit for _, kit in pairs]
    rows = []
    for (label, _), text, old, new in zip(pairs, texts, _results(before, texts), _results(after, texts), strict=True):
        if kits is not None and not old["wearable"] and not new["wearable"]:
            before.wear(text)  # the user's own kit fits neither ruleset, and this raises the reason
        changes = [(stat, old[stat], new[stat]) for stat in _differing(old, new)]
        if not changes and old["wearable"] and before.system.fingerprint:
            changes = _odds_changed(before, after, text)
        rows += [(str(label), *change, text) for change in changes]
    return pd.DataFrame(rows, columns=["kit", "stat", "before", "after", "pieces"], dtype=object)


def numeric_stats(rules: Ruleset) -> list[str]:
    """The stats that are numbers."""
    values = rules.wear().values
    return [name for name in rules.stat_names if not isinstance(values[name], str | bool)]


def telling_stat(rules: Ruleset, changes: pd.DataFrame, asked: str | None) -> str:
    """The numeric stat to show of a comparison: the one asked for, else the headline, else the first that changed."""
    numeric = numeric_stats(rules)
    if asked is not None:
        return Names(numeric).find(asked, "numeric stat", rules.name)
    changed = set(changes["stat"])
    return next((name for name in (rules.system.headline, *numeric) if name in changed), rules.system.headline)
