"""How well the current kit protects against one attacker, beside no armor."""

import math
from typing import Any

from armorlab.analysis.combat import fights, outcomes
from armorlab.charts import duels
from armorlab.core.fields import DECIMALS
from armorlab.core.kit import Kit
from armorlab.core.system import Columns
from armorlab.panels.fight import Fight, joined, lasting, no_attacks, rolls_dice
from armorlab.panels.live import View
from armorlab.render import html


def _verdict(found: Columns) -> str:
    """The answer in a sentence."""
    stopped, (armored, bare) = found["stopped"][0], found["mean_rounds"].tolist()
    if math.isnan(stopped):
        return html.news("This attacker cannot hurt you even without armor.", "")
    if found["mean_damage"][0] == 0:
        return html.news("Nothing gets through this kit.", f"With no armor you would last {lasting(bare)} rounds.")
    headline = f"This kit stops {stopped:.0%} of the harm."
    if abs(stopped) < 1e-9:
        headline = "This kit is no better than no armor against this attacker."
    elif stopped < 0:
        headline = f"In this kit you take {-stopped:.0%} more harm than with no armor."
    return html.news(headline, f"On average you last {lasting(armored)} rounds, against {lasting(bare)} without it.")


class Protect(Fight):
    """The chance to be hit, the damage that gets through and the rounds standing, with the kit and without."""

    @property
    def kits(self) -> dict[str, Kit]:
        """The current kit and its wearer without it, if their system has attacks."""
        kit = self.desk.kit
        return duels.with_and_without(kit) if kit.rules.system.combat else {}

    def lay_out(self) -> list[Any]:
        """The attacker's controls."""
        return [self._attacker]

    def remarks(self) -> list[str]:
        """That the system has no attacks, if so."""
        return [] if self.desk.kit.rules.system.combat else [no_attacks(self.desk.kit.rules)]

    def outcome(self, kits: dict[str, Kit]) -> View:
        """A verdict and its numbers, over a chart for each."""
        kit, grids = self.desk.kit, self.grids(kits)
        found, standing = self.fought(kits, grids)
        plots = [
            duels.or_more(joined(map(outcomes.damage, grids), kits), (300, 190)),
            duels.standing_in_one_unit(standing, 300),
        ]
        combat = fights.combat(kit.rules)
        if rolls_dice(kit.rules) or combat.own_bonus:
            along = combat.own_bonus or "bonus"
            attacker = {name: value for name, value in self.attacker(kit).items() if name != along}
            plots.insert(0, self.part("hit", (kit, attacker), lambda: duels.hit_by_bonus(kit, (300, 190), attacker)))
        means = found["mean_damage"].round(DECIMALS)
        shown = {
            "Chance to be hit": [f"{hit:.0%}" for hit in found["hit"].tolist()],
            f"{combat.unit.capitalize()} a round": [f"{mean:.2f}" for mean in means],
            "Rounds to fall": list(map(lasting, found["mean_rounds"].tolist())),
        }
        tiles = [(f"{label}, {name}", values[i]) for label, values in shown.items() for i, name in enumerate(kits)]
        origin = found["origin"][0]
        basis = {"inferred": "The attack rule is inferred.", "house": "These odds rest on house rules."}.get(origin)
        return View([plots], _verdict(found) + html.tiles(tiles), self.caveats() + (html.note(basis) if basis else ""))
