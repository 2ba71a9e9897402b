"""A Rolemaster attack: an open-ended d100, plus OB less DB, read on a weapon's table against the armor type."""

from functools import lru_cache

import numpy as np

from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Attack, Blow, Columns, Combat
from armorlab.rulebooks.piecemeal import attack_tables
from armorlab.rulebooks.piecemeal.attack_tables import SEVERITIES, USUAL_SEVERITIES

SIDES = 100
FURTHEST = 8000  # OB, DB and a table's top row cannot together ask for a higher roll
WEAPON = Field("weapon", "choice", "Weapon", "broadsword", refers="weapons")
OB = Field("ob", "whole", "Attacker's OB", 60, low=-1000, high=1000, slider=(0, 150))
HITS_ALONE = "Rounds count hits alone; criticals usually end a fight sooner."
FROM_SUMMARY = "Hits are inferred from a summary of the table."


@lru_cache(maxsize=64)
def _reaching(fumble: int, open_from: int) -> Array:
    """For each number from 0, the chance that an attack roll is no fumble and comes to at least that."""
    number = np.arange(FURTHEST + 1)
    reaching = np.clip(open_from - np.maximum(number, 1), 0, None) / SIDES  # by a roll that is not open-ended
    rolled_again = np.arange(open_from, SIDES + 1)
    reaching[0] = 1
    for start in range(1, FURTHEST + 1, open_from):  # each block needs only the ones before it
        block = number[start : start + open_from]
        reaching[block] += reaching[np.maximum(block[:, None] - rolled_again, 0)].sum(axis=1) / SIDES
    return reaching - np.clip(fumble + 1 - np.maximum(number, 1), 0, None) / SIDES


def _totals(reaching: Array, modifiers: Array, top: int) -> Array:
    """For each modifier, the chance of each total from 0 to the top, which stands for all above it too."""
    at_least = reaching[np.clip(np.arange(top + 1) - modifiers[:, None], 0, FURTHEST)]
    return at_least - np.pad(at_least[:, 1:], ((0, 0), (0, 1)))


def _chances_of(results: Array, chances: Array, count: int) -> Array:
    """Row for row, the chance of each of `count` results, from the result and the chance of each total."""
    places = results + count * np.arange(len(results))[:, None]
    return np.bincount(places.ravel(), chances.ravel(), count * len(results)).reshape(-1, count)


def blow(rules: Ruleset, c: Columns, attack: Attack) -> Blow:
    """The hits and criticals of one attack at each OB. Only the armor type and the DB matter."""
    name = attack.situation["weapon"]
    weapon, table = rules.rows("weapons")[name], attack_tables.results(rules)[name]
    if lacking := set(c["armor_type"].tolist()) - table.hits.keys():
        raise ArmorError(f"The table of {name!r} has no armor type {min(lacking)}, so there are no odds for it.")
    hits, rank = (np.array(list(each.values())) for each in (table.hits, table.severity))
    column = np.searchsorted(list(table.hits), c["armor_type"])
    db = np.floor(c["missile_db" if weapon["missile"] else "db"] + 0.5).astype(np.int64)

    # Each case is a modifier and a column of the table, and is worked out once.
    modifiers, modifier = np.unique(attack.bonus - db[:, None], return_inverse=True)
    cases, which = np.unique(modifier * len(hits) + column[:, None], return_inverse=True)
    modifier, column = np.divmod(cases, len(hits))
    open_from = rules.rows("attack_constants")["open_ended_from"]["value"]
    landed = _totals(_reaching(weapon["fumble"], open_from), modifiers, hits.shape[1] - 1)[modifier]
    landed *= ((hits > 0) | (rank > 0))[column]
    ranks = max(USUAL_SEVERITIES, int(rank.max()))
    harm = _chances_of(hits[column], landed, int(hits.max()) + 1)
    severity = _chances_of(rank[column], landed, ranks + 1)[which]

    hit = harm.sum(axis=-1)
    criticals = {f"critical_{SEVERITIES[i].lower()}": severity[..., i + 1] for i in range(ranks)}
    return Blow(
        hit[which],
        (harm / np.where(hit > 0, hit, 1)[:, None])[which],
        extras={"critical": severity[..., 1:].sum(axis=-1), **criticals},
        origin="inferred" if table.is_summary else "house",
        note=f"{FROM_SUMMARY} {HITS_ALONE}" if table.is_summary else HITS_ALONE,
    )


COMBAT = Combat(
    blow,
    (WEAPON, OB),
    origin="inferred",
    own_bonus="ob",
    stats=("armor_type", "db", "missile_db"),
    tables=attack_tables.NAMES,
)
