"""Whether a piecemeal kit is worth its penalties."""

from typing import Any

import pandas as pd

from armorlab.analysis.combat import worth
from armorlab.charts import risks
from armorlab.core import kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.names import quote
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls, kit_odds
from armorlab.panels.house_rules import HouseRules
from armorlab.panels.kit_panel import KitPanel, first_kit
from armorlab.panels.live import View
from armorlab.render import html
from armorlab.rulebooks.piecemeal import curves


class WorthWearing(KitPanel):
    """One wearer and one attacker, in every armor type. `safest` gives the kits for each purse as they stand."""

    def __init__(self, kit: Kit, house_rules: HouseRules | None) -> None:
        super().__init__(kit if house_rules is None else house_rules.rules.wear(str(kit)))
        self._weapon, self._ob = self.watch(kit_odds.attacker(self.kit.rules))
        self._by = self.on(controls.choice(worth.RISK.label, [("criticals", "critical"), ("hits", "mean_damage")]))
        wearer = self.options("quickness_bonus", "skill", kit_text.SHIELD, "other_db", "wear")
        self.start(controls.grid([self._weapon, self._ob, self._by, *wearer]))
        if house_rules is not None:
            house_rules.live.observe(lambda _: self._take_rules(house_rules.rules), "frame")

    def _take_rules(self, rules: Ruleset) -> None:
        """Judge the kit under other rules. A weapon that they add becomes the attacker's."""
        if rules == self._kit.rules:
            return
        with self.handling():
            self._kit = rules.wear(str(self._kit))
            weapons = worth.weapon_field(rules).choices
            new = [weapon for weapon in weapons if weapon not in dict(self._weapon.options)]
            chosen = next((weapon for weapon in (*new, self._weapon.value, *weapons) if weapon in weapons), None)
            controls.offer(self._weapon, zip(weapons, weapons, strict=True), chosen)
            shields = [controls.NONE, *((name, name) for name in rules.options[kit_text.SHIELD].choices)]
            controls.offer(self._options[kit_text.SHIELD], shields, controls.NONE[1])

    def _example(self, name: str) -> None:
        """Here the shield goes with the wearer, so that one suit can be weighed against another."""
        shield = self._kit.options[kit_text.SHIELD]
        super()._example(name)
        self._kit = self._kit.using(shield=self._kit.options[kit_text.SHIELD] or shield)

    @property
    def _asked(self) -> dict[str, Any]:
        return {"weapon": self._weapon.value, "ob": self._ob.value, "by": self._by.value}

    @property
    def safest(self) -> pd.DataFrame:
        """The rows of `al.safest_kits` for this wearer and attacker."""
        return worth.safest_kits(self._kit, **self._asked)

    def view(self) -> View:
        """The kit against no armor, every armor type, and what each purse buys."""
        kit, asked, safest = self._kit, self._asked, self.safest
        plots = [
            *risks.worth_wearing(kit, **asked),
            [risks.risk_by_ob(kit, **asked, width=330), risks.safest_kits(safest, asked["by"], 330)],
        ]
        costs = html.stats(kit, "armor_type", "db", "maneuver", "bow_modifier", size=17)
        return View(plots, costs + kit_odds.beside_unarmored(kit, asked["weapon"], asked["ob"]), _purses(safest))


def _purses(safest: pd.DataFrame) -> str:
    names = ("price", "armor_type", "critical", "mean_damage", "maneuver", "bow_modifier", "pieces")
    rows = [
        (price, armor_type, f"{critical:.0%}", f"{hits:.1f}", *rest)
        for price, armor_type, critical, hits, *rest in zip(*(safest[name].tolist() for name in names), strict=True)
    ]
    return html.table(["Pence", "AT", "Critical", "Hits", "Maneuver", "Bow", "The safest wearable kit"], rows)


def worth_wearing(subject: Kit | Ruleset, house_rules: HouseRules | None = None) -> WorthWearing:
    """Is this piecemeal armor worth wearing, and what would be safer for the money?

    Parameters
    ----------
    subject
        The kit to start from, or piecemeal rules to start from an example.
    house_rules
        A panel from `al.panels.house_rules`. This one then follows its rules, and so any attack table uploaded there.
    """
    curves.subject(subject)
    if house_rules is not None:
        if not isinstance(house_rules, HouseRules):
            raise ArmorError(f"house_rules must be a panel from al.panels.house_rules, not {quote(house_rules)}.")
        curves.subject(house_rules.rules)
    return WorthWearing(first_kit(subject), house_rules)
