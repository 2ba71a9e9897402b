"""Before and after: which kits a house rule changes."""

from typing import Any

import pandas as pd

from armorlab.analysis.search import best_kits
from armorlab.core.errors import ArmorError
from armorlab.core.fields import several, show
from armorlab.core.kit import Kit
from armorlab.core.names import Names
from armorlab.core.query import Query
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.files.roster_files import roster_kits

MOST_KITS = 100_000


def _touched(before: Ruleset, after: Ruleset) -> list[str]:
    """The pieces that give other results, worn alone."""
    old, new = (rules.evaluate(list(rules.positions)).set_index("pieces").astype("str") for rules in (before, after))
    both = old.index.intersection(new.index)
    differs = (old.loc[both].fillna("") != new.loc[both].fillna("")).any(axis=1)
    return [*both[differs], *old.index.symmetric_difference(new.index)]


def sample(before: Ruleset, after: Ruleset) -> dict[str, str]:
    """Kit text by label: the named kits, the cheapest kit at each level under each ruleset, and changed pieces."""
    kits = {name: str(kit) for rules in (before, after) for name, kit in rules.kits().items()}
    kits |= {piece: piece for piece in _touched(before, after)}
    stat = before.system.stat(before.system.headline)
    for when, rules in (("before", before), ("after", after)):
        ladder = best_kits.levels(Query(rules), whole=False)
        word = "cheapest" if "price" in ladder else "simplest"
        for text, level in zip(ladder["pieces"], ladder[stat.name], strict=True):
            if text not in kits.values():
                kits[f"{word} at {stat.label.lower()} {level} ({when})"] = text
    return kits


def _values(rules: Ruleset, text: str) -> dict[str, Any]:
    try:
        values = rules.wear(text).values
    except ArmorError:
        return {"wearable": False}
    return {"wearable": True} | {name: values[name] for name in rules.stat_names}


def compare(before: Ruleset, after: Ruleset, kits: Any = None) -> pd.DataFrame:
    """A row for each stat of each kit that differs between two rulesets: `kit`, `stat`, `before`, `after`, `pieces`.

    `kits` is a roster, a mapping from name to kit, or several kits or kit texts. Unless given, they are the named
    kits, the cheapest kit at each level under each ruleset, and each changed piece on its own.
    """
    if as_rules(before, "before").name != as_rules(after, "after").name:
        raise ArmorError(
            f"compare takes two rulesets of one system. For {before.name} to {after.name}, use al.convert."
        )
    if isinstance(kits, pd.DataFrame):
        named: Any = roster_kits(kits, before)
    else:
        named = sample(before, after) if kits is None else kits
    pairs = named.items() if isinstance(named, dict) else ((kit, kit) for kit in several(named, "kits", MOST_KITS))
    rows = []
    for label, kit in pairs:
        text = str(kit) if isinstance(kit, Kit) else kit
        old, new = _values(before, text), _values(after, text)
        if not old["wearable"] and not new["wearable"] and kits is not None:
            before.wear(text)
        rows += [(str(label), k, old[k], new[k], text) for k in old if k in new and show(old[k]) != show(new[k])]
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
