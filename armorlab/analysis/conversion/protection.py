"""The legal kit that stops the nearest share of one attacker's damage."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from armorlab.analysis.combat import fights
from armorlab.analysis.conversion import likeness
from armorlab.analysis.conversion.nearest import TINY, Wardrobe
from armorlab.analysis.search import listing
from armorlab.core import batches, dice
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array
from armorlab.core.kit import Kit
from armorlab.core.kit_text import Worn
from armorlab.core.names import Names
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Batch, Values

USUAL = {"bonus": 2, "damage": "1d8+1"}


class Attacker:
    """One attacker, facing kits of two systems."""

    def __init__(self, given: Mapping[str, Any], *rulesets: Ruleset) -> None:
        names = Names([*USUAL, *(name for rules in rulesets for name in fights.situation_fields(rules))])
        self.given = {names.find(name, "keyword", "an attacker"): value for name, value in given.items()}
        self.bonus = np.array([fights.BONUS.read(self.given.get("bonus", USUAL["bonus"]))])

    def stopped(self, rules: Ruleset, options: Values, batch: Callable[[Values], Batch]) -> Array:
        """The share of damage stopped by each kit in the batch that `batch` makes for these options."""
        situation = fights.read_situation(rules, self.given)
        options = fights.facing(rules, situation, options)
        rolls, kits = [dice.read(self.given.get("damage", USUAL["damage"]))], batch(options)
        taken, bare = (
            fights.attack(rules, b, self.bonus, rolls, situation)[0].mean for b in (kits, fights.unarmored(rules, kits))
        )
        if not bare.all():
            raise ArmorError(
                f"That attacker cannot hurt even an unarmored wearer in {rules.name}. State a stronger one."
            )
        return fights.share_stopped(taken, bare)[:, 0]


def nearest(
    kit: Kit, base: Kit, wardrobe: Wardrobe, attacker: Attacker, dress: Callable[[Sequence[str]], list[Worn]]
) -> tuple[float, float, tuple[str, ...]]:
    """The miss in share, the distance, and the body pieces to add to `base`, which holds the shield and the options.

    `dress` gives pieces their magic.
    """
    rules, wanted = base.rules, likeness.build(kit.layers)
    share = attacker.stopped(kit.rules, kit.options, lambda options: batches.of_kits(kit.rules, [kit.worn], [options]))
    slots = [[-1, *(rules.positions[piece] for piece in slot)] for slot in wardrobe.slots]
    slots += [[rules.positions[piece]] for piece in base.pieces]
    chosen = listing.kits(rules, base.options, slots or [[-1]], wardrobe.alone(wanted))
    state = [*base.worn, *dress(list(wardrobe.layers))]
    miss = np.abs(attacker.stopped(rules, base.options, lambda o: batches.of_choices(rules, chosen, state, o)) - share)
    tied = chosen[miss <= miss.min() + TINY, : len(wardrobe.slots)]
    distances = wardrobe.distances(tied, wanted)
    best = tied[distances.argmin()]
    return round(float(miss.min()), 9), float(distances.min()), tuple(rules.column("pieces", "piece")[best[best >= 0]])
