"""One attacker against kits from several systems."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from armorlab.analysis.combat import fights, odds, outcomes, tactics
from armorlab.analysis.combat.grid import Grid
from armorlab.charts import duels
from armorlab.charts.plots import Plot
from armorlab.core.fields import DECIMALS
from armorlab.core.kit import Kit, labelled
from armorlab.core.system import HIT_POINTS, Columns
from armorlab.files.campaign import Campaign
from armorlab.files.line_ups import TEXT, Place, Places
from armorlab.panels.desk import Desk
from armorlab.panels.fight import USUAL_BONUS, USUAL_DAMAGE, USUAL_HP, Fight, joined, lasting, titles
from armorlab.panels.line_up import MOST_KITS, LineUp
from armorlab.panels.live import View
from armorlab.panels.shelf import Shelf
from armorlab.render import html
from armorlab.rulebooks.loading import load, system_names


def _numbers(found: Columns, systems: dict[str, str]) -> str:
    columns = (found[name].tolist() for name in ("kit", "hit", "mean_damage", "unit", "mean_rounds", "origin"))
    rows = [
        [kit, systems[kit], f"{hit:.0%}", f"{round(mean, DECIMALS):.2f} {unit}", lasting(rounds), origin]
        for kit, hit, mean, unit, rounds, origin in zip(*columns, strict=True)
    ]
    headings = ["Kit", "System", "Hit", "Damage a round", "Mean rounds to fall", "Origin"]
    if "critical" in found:
        headings.insert(3, "Critical")
        for row, chance in zip(rows, found["critical"].tolist(), strict=True):
            row.insert(3, "-" if pd.isna(chance) else f"{chance:.0%}")
    return html.table(headings, rows)


def _of_wearers(kits: dict[str, Kit]) -> str:
    """A caution, if the shares stopped are not all measured against the same unarmored wearer."""
    first, *others = ((kit.rules, kit.wearer) for kit in kits.values())
    if all(each == first for each in others):
        return ""
    return html.note("The wearers differ. Each share stopped compares a kit with its own wearer in no armor.")


class Duel(Fight):
    """Damage stopped and survival, with the break-even line between AC and soak where a system has both."""

    def __init__(self, desk: Desk, given: Places = (), **attacker: Any) -> None:
        self.picks_kit = desk.is_shared  # only the app has a current kit to enter
        super().__init__(desk, **attacker)
        self._line_up = LineUp(self, given)

    @property
    def kits(self) -> dict[str, Kit]:
        """The kits that fight, by name."""
        return self._line_up.kits

    def lay_out(self) -> list[Any]:
        """The line-up, over the attacker."""
        return [*self._line_up.rows, self._attacker]

    def switch(self, system: str) -> None:
        """Turn to another system. In a notebook that only says whose rules are to be chosen."""
        if self.desk.is_shared:
            return super().switch(system)
        self.desk.take(self.desk.rules(system).wear(), system=system, own=False)

    def is_outdated(self) -> bool:
        """Whether the line-up is."""
        return self._line_up.is_outdated()

    def remarks(self) -> list[str]:
        """What became of kits that cannot fight."""
        return self._line_up.remarks or ["Add a kit to compare."] * (not self.kits)

    def view(self) -> View:
        """The outcome for the line-up as it now is."""
        self._line_up.follow()
        return super().view()

    def _beside(self, kits: dict[str, Kit], grids: list[Grid]) -> Plot:
        for kit in kits.values():
            if tactics.weighs_soak(kit.rules):
                attacker = self.attacker(kit)
                return duels.break_even(odds.break_even(attacker["bonus"], attacker["damage"], rules=kit.rules), 290)
        return duels.or_more(joined(map(outcomes.damage, grids), kits), (290, 150))

    def _in_one_unit(
        self, kits: dict[str, Kit], systems: dict[str, str], is_first: bool
    ) -> tuple[list[list[Plot]], str, list[str]]:
        """The plots, the table and the origins."""
        grids = self.grids(kits)
        found, standing = self.fought(kits, grids)
        stopped = duels.stopped_in_one_unit(found, 230)
        if is_first:
            plots = [[stopped, self._beside(kits, grids)], [duels.standing_in_one_unit(standing, 600)]]
        else:
            plots = [[stopped, duels.standing_in_one_unit(standing, 290, 110)]]
        return plots, _numbers(found, systems), found["origin"].tolist()

    def outcome(self, kits: dict[str, Kit]) -> View:
        """Charts and numbers for each unit of harm, apart. Hit points come first, and the first have most charts."""
        systems = dict(zip(kits, titles(kit.rules for kit in kits.values()), strict=True))
        units = {name: fights.combat(kit.rules).unit for name, kit in kits.items()}
        plots, numbers, marks = list[list[Plot]](), "", list[str]()
        for unit in sorted(dict.fromkeys(units.values()), key=lambda each: each != HIT_POINTS):
            alike = {name: kit for name, kit in kits.items() if units[name] == unit}
            attackers = [self.attacker(kit) for kit in alike.values()]
            rests_on = [*alike.items()], systems, units, attackers, self._endurance[unit].value
            rows, table, origins = self.part(unit, rests_on, partial(self._in_one_unit, alike, systems, not plots))
            plots, numbers, marks = plots + rows, numbers + table, marks + origins
        return View(plots, below=numbers + html.origins(marks) + _of_wearers(kits) + self.caveats())


def _usual_kits() -> dict[str, Kit]:
    """The kit that each system puts forward."""
    kits = {}
    for rules in map(load, system_names()):
        if rules.system.display.duel_kit:
            label, text = rules.system.display.duel_kit
            kits[label] = rules.wear(text)
    return kits


def duel(
    kits: Kit | Mapping[str, Kit] | Iterable[Kit | Mapping[str, Kit]] | None = None,
    bonus: int = USUAL_BONUS,
    damage: str = USUAL_DAMAGE,
    hp: int = USUAL_HP,
) -> Duel:
    """Which armor keeps me standing longest?

    Parameters
    ----------
    kits
        Up to 8 kits, or a mapping from name to kit, from any systems that have attack rules. Unless given, they are
        mail or its like in each such system. The panel adds and removes kits.
    bonus, damage
        The attacker's bonus and damage dice to start from.
    hp
        Each wearer's hit points to start from.
    """
    names, found = labelled(_usual_kits() if kits is None else kits, MOST_KITS)
    given = tuple(rules for rules, _ in dict.fromkeys((kit.rules, kit.rules.label) for kit in found))
    for rules in given:
        fights.combat(rules)  # refuses a system that has no attacks
    shelf = Shelf(Campaign(Path(), given), given)
    places = tuple(Place(TEXT, shelf.label_of(kit.rules), n, str(kit)) for n, kit in zip(names, found, strict=True))
    desk = Desk(shelf, given[0].wear(), f"duel, {', '.join(rules.label for rules in given)}: {bonus}, {damage}, {hp}")
    return Duel(desk, places, bonus=bonus, damage=damage, hp=hp).begin()
