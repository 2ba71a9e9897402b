"""One attacker against kits from several systems."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from armorlab.analysis.combat import fights, odds, tactics
from armorlab.charts import duels
from armorlab.core import dice
from armorlab.core.fields import DECIMALS, Field
from armorlab.core.kit import Kit, labelled
from armorlab.core.names import listed, numbered
from armorlab.core.ruleset import Ruleset, labels
from armorlab.core.system import HIT_POINTS
from armorlab.panels import controls
from armorlab.panels.live import View
from armorlab.panels.panel import Panel
from armorlab.render import html
from armorlab.rulebooks.loading import load, system_names

MOST_KITS = 8


def _offered(rules: Ruleset) -> list[Field]:
    """The parts of the situation that the duel offers under these rules, each with its first value as its default."""
    fields, asks = fights.situation_fields(rules), rules.system.display.duel_asks
    if asks is None:
        asks = tuple((field.name, field.default) for field in fights.combat(rules).situation)
    offered = []
    for name, first in asks:
        field = fields[name]
        if field.refers and first is not None and first not in field.choices:  # a house rule has removed it
            first = next(iter(field.choices), None)
        offered.append(replace(field, default=first, aliases=()))
    return offered


def _understood(rules: Ruleset, keywords: dict[str, Any]) -> dict[str, Any]:
    """Those keywords that these rules would take for their own."""
    situation = fights.situation_fields(rules)
    return {name: value for name, value in keywords.items() if name in situation or name in rules.options}


def _roll_no_dice(rulesets: Iterable[Ruleset]) -> bool:
    """Whether all these rules have a bonus and weapons of their own, in place of the duel's bonus and damage."""
    return all(fights.combat(rules).own_bonus for rules in rulesets)


class Duel(Panel):
    """Damage stopped and survival, with the break-even line between AC and soak where a system has both."""

    def __init__(self, kits: dict[str, Kit], bonus: int, damage: str, hp: int) -> None:
        super().__init__()
        self.kits = kits
        self._systems = dict(zip(kits, labels(kit.rules for kit in kits.values()), strict=True))
        rulesets = dict.fromkeys(kit.rules for kit in kits.values())
        self._soaking = next(filter(tactics.weighs_soak, rulesets), None)
        roll = dice.tidy(damage)
        self._attacker = {
            "bonus": controls.for_field(fights.BONUS, fights.BONUS.read(bonus)),
            "damage": controls.steps("Damage", dict.fromkeys([*fights.DAMAGE.choices, roll]), roll),
            "hp": controls.for_field(fights.HP, fights.HP.read(hp)),
            "attacks": controls.for_field(fights.ATTACKS, fights.ATTACKS.default),
        }
        if _roll_no_dice(rulesets):
            del self._attacker["bonus"], self._attacker["damage"]
        self.watch(self._attacker.values())
        self._offered = {rules: _offered(rules) for rules in rulesets}
        self._situation: dict[Field, Any] = {}
        for rules, fields in self._offered.items():
            for field in fields:
                if field not in self._situation:  # variants of one system share their controls
                    control = controls.for_field(field, field.default)
                    if control.description in self.controls:
                        control.description += f" ({rules.label})"
                    self._situation[field] = self.on(control)
        self.start(controls.grid([*self._attacker.values(), *self._situation.values()]))

    def _chosen(self, rules: Ruleset) -> dict[str, Any]:
        """The parts of the situation under these rules that are not at their defaults."""
        values = {field.name: field.read(self._situation[field].value) for field in self._offered[rules]}
        return {name: value for name, value in values.items() if value != fights.situation_fields(rules)[name].default}

    def _bouts(self) -> list[tuple[dict[str, Kit], dict[str, Any]]]:
        """Kits with their situation: all at once, which is quicker, unless a word would then mean two things.

        One system's `level` may be the attacker's, and another's the wearer's.
        """
        chosen = {rules: self._chosen(rules) for rules in self._offered}
        together = {name: value for situation in chosen.values() for name, value in situation.items()}
        if all(_understood(rules, together) == situation for rules, situation in chosen.items()):
            return [(self.kits, together)]
        return [
            ({name: kit for name, kit in self.kits.items() if kit.rules == rules}, situation)
            for rules, situation in chosen.items()
        ]

    def _rows(self, analysis: Callable[..., pd.DataFrame], attacker: dict[str, Any]) -> pd.DataFrame:
        """An analysis of every kit, in the order of the kits."""
        parts = []
        for kits, situation in self._bouts():
            unused = ("bonus", "damage") if _roll_no_dice(kit.rules for kit in kits.values()) else ()
            parts.append(analysis(kits, **{k: v for k, v in attacker.items() if k not in unused}, **situation))
        if len(parts) == 1:
            return parts[0]
        order, rows = {name: i for i, name in enumerate(self.kits)}, pd.concat(parts, ignore_index=True)
        return rows.take(np.argsort([order[name] for name in rows["kit"].tolist()], kind="stable"))

    def view(self) -> View:
        """All three charts, over the numbers."""
        attacker = {name: control.value for name, control in self._attacker.items()}
        found, standing = self._rows(odds.odds, attacker), self._rows(odds.survival, attacker)
        if self._soaking:
            beside = duels.break_even(odds.break_even(attacker["bonus"], attacker["damage"], rules=self._soaking), 290)
        else:
            del attacker["hp"]
            beside = duels.or_more(self._rows(odds.damage_odds, attacker), (290, 150))
        plots = [[duels.damage_stopped(found, 230), beside], [duels.survival(standing, 600)]]
        return View(plots, below=self._numbers(found))

    def _numbers(self, found: pd.DataFrame) -> str:
        columns = (found[name].tolist() for name in ("kit", "hit", "mean_damage", "unit", "mean_rounds", "origin"))
        rows, other_units = [], dict[str, dict[str, None]]()
        for kit, hit, mean, unit, rounds, origin in zip(*columns, strict=True):
            lasts = "never" if mean == 0 else f"{rounds:.1f}"
            rows.append([kit, self._systems[kit], f"{hit:.0%}", f"{round(mean, DECIMALS):.2f} {unit}", lasts, origin])
            if unit != HIT_POINTS:
                other_units.setdefault(unit, {})[self._systems[kit]] = None
        headings = ["Kit", "System", "Hit", "Damage a round", "Mean rounds to fall", "Attack rule"]
        if "critical" in found:
            headings.insert(3, "Critical")
            for row, chance in zip(rows, found["critical"].tolist(), strict=True):
                row.insert(3, "-" if pd.isna(chance) else f"{chance:.0%}")
        numbers = html.table(headings, rows)
        apart = dict.fromkeys(self._systems[name] for name, kit in self.kits.items() if _roll_no_dice([kit.rules]))
        if apart and "bonus" in self._attacker:
            numbers += html.note(f"In {listed(apart)}, the weapon and OB stand in for the attack bonus and damage.")
        for unit, systems in other_units.items():
            numbers += html.note(f"Harm in {listed(systems)} is in {unit}, not hit points, and takes no damage dice.")
        return numbers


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
    bonus: int = 3,
    damage: str = "1d8+1",
    hp: int = 20,
) -> Duel:
    """Which armor keeps me standing longest?

    Parameters
    ----------
    kits
        Up to 8 kits, or a mapping from name to kit, from any systems that have attack rules. Unless given, they are
        mail or its like in each such system.
    bonus, damage
        The attacker's bonus and damage dice to start from.
    hp
        Each wearer's hit points to start from.
    """
    names, found = labelled(_usual_kits() if kits is None else kits, MOST_KITS)
    systems = labels(kit.rules for kit in found)
    distinct = [
        f"{name} ({system})" if names.count(name) > 1 else name for name, system in zip(names, systems, strict=True)
    ]
    return Duel(dict(zip(numbered(distinct), found, strict=True)), bonus, damage, hp)
