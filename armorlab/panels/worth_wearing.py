"""Whether a piecemeal kit is worth its penalties."""

from typing import Any

import pandas as pd

from armorlab.analysis.combat import worth
from armorlab.charts import risks
from armorlab.core import kit_text
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls, kit_odds
from armorlab.panels.curves import piecemeal_desk
from armorlab.panels.kit_panel import KitPanel
from armorlab.panels.live import View
from armorlab.render import html


class WorthWearing(KitPanel):
    """One wearer and one attacker, in every armor type. `safest` gives the kits for each purse as they stand."""

    def lay_out(self) -> list[Any]:
        """The attacker and the wearer."""
        rules = self.kit.rules
        self._weapon, self._ob = self.watch(self.keep_attacker(rules, kit_odds.attacker(rules)))
        by = controls.choice(worth.RISK.label, [("criticals", "critical"), ("hits", "mean_damage")])
        self._by = self.on(self.kept.add("risk", by))
        wearer = self.options("quickness_bonus", "skill", kit_text.SHIELD, "other_db", "wear")
        return [controls.grid([self._weapon, self._ob, self._by, *wearer])]

    def try_example(self, example: Kit) -> None:
        """Here the shield goes with the wearer, so that one suit can be weighed against another."""
        super().try_example(example.using(shield=example.options[kit_text.SHIELD] or self.kit.options[kit_text.SHIELD]))

    @property
    def _asked(self) -> dict[str, Any]:
        return {"weapon": self._weapon.value, "ob": self._ob.value, "by": self._by.value}

    @property
    def safest(self) -> pd.DataFrame:
        """The rows of `al.safest_kits` for this wearer and attacker."""
        return worth.safest_kits(self.kit, **self._asked)

    def view(self) -> View:
        """The kit against no armor, every armor type, and what each purse buys."""
        kit, asked, safest = self.kit, self._asked, self.safest
        safest = safest.assign(pieces=[html.stored_words(kit.rules, text) for text in safest["pieces"]])
        *bars, safer_without = risks.worth_wearing(kit, **asked)[0]
        plots = [
            bars,
            [safer_without, risks.risk_by_ob(kit, **asked, width=480)],
            [risks.safest_kits(safest, asked["by"], 680)],
        ]
        costs = kit_odds.verdict(kit, asked["weapon"], asked["ob"]) if kit.worn else ""
        costs += html.stats(kit, "armor_type", "db", "maneuver", "bow_modifier", size=17)
        return View(plots, costs + kit_odds.beside_unarmored(kit, asked["weapon"], asked["ob"]), _purses(safest))


def _purses(safest: pd.DataFrame) -> str:
    names = ("price", "armor_type", "critical", "mean_damage", "maneuver", "bow_modifier", "pieces")
    rows = [
        (price, armor_type, f"{critical:.0%}", f"{hits:.1f}", *rest)
        for price, armor_type, critical, hits, *rest in zip(*(safest[name].tolist() for name in names), strict=True)
    ]
    return html.table(["Pence", "AT", "Critical", "Hits", "Maneuver", "Bow", "The safest wearable kit"], rows)


def worth_wearing(subject: Kit | Ruleset) -> WorthWearing:
    """Is this piecemeal armor worth wearing, and what would be safer for the money?

    Parameters
    ----------
    subject
        The kit to start from, or piecemeal rules to start from an example.
    """
    return WorthWearing(piecemeal_desk("worth_wearing", subject)).begin()
