"""How much of one attacker's damage kits of any system stop."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from armorlab.analysis.combat import fights
from armorlab.core import dice
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array
from armorlab.core.kit import Kit
from armorlab.core.names import Names, listed
from armorlab.core.ruleset import Ruleset

USUAL = {"bonus": 2, "damage": "1d8+1"}


class Attacker:
    """One attacker, facing kits of two systems. Each system takes the keywords that it knows."""

    def __init__(self, given: Mapping[str, Any], *rulesets: Ruleset) -> None:
        for rules in (rules for rules in rulesets if rules.system.combat is None):
            raise ArmorError(
                f"Cannot convert by protection to or from {rules.label}: it has no attack tables or attack function, "
                "so the share of damage that it stops is unknown. Use by='construction'."
            )
        keywords = [name for rules in rulesets for name in fights.situation_fields(rules)]
        takes_dice = not all(fights.combat(rules).own_bonus for rules in rulesets)
        names = Names([*USUAL, *keywords] if takes_dice else keywords)
        where = f"an attacker in {listed(dict.fromkeys(rules.label for rules in rulesets))}"
        self._given = {names.find(name, "keyword", where): value for name, value in given.items()}
        self._bonus = fights.BONUS.read(self._given.get("bonus", USUAL["bonus"]))
        self._roll = dice.read(self._given.get("damage", USUAL["damage"]))

    def stopped(self, kits: Sequence[Kit]) -> Array:
        """The share of damage stopped by each of some kits of one ruleset."""
        rules = kits[0].rules
        situation, own = fights.read_situation(rules, self._given), fights.combat(rules).own_bonus
        options = [fights.facing(rules, situation, kit.options) for kit in kits]
        wearers = fights.wearers(rules, [kit.worn for kit in kits], options)
        bonus = np.array([situation[own] if own else self._bonus])
        taken, bare = (each.attacked(bonus, [self._roll], situation)[0].mean for each in (wearers, wearers.naked))
        if not bare.all():
            raise ArmorError(
                f"That attacker cannot hurt even an unarmored wearer in {rules.label}. State a stronger one."
            )
        return fights.share_stopped(taken, bare)[:, 0]
