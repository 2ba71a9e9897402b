"""What the panels about a fight share: one attacker's controls, and the odds of any kits against that attacker."""

import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, TypeVar, cast

import numpy as np

from armorlab.analysis.combat import fights, outcomes
from armorlab.analysis.combat.grid import Grid
from armorlab.analysis.combat.table import Table
from armorlab.core import dice
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, Field
from armorlab.core.kit import Kit
from armorlab.core.names import listed, numbered
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import HIT_POINTS, Columns
from armorlab.panels import controls
from armorlab.panels.desk import Desk
from armorlab.panels.desk_panel import DeskPanel
from armorlab.panels.live import View
from armorlab.render import html

T = TypeVar("T")
_SHOWN = ("hit", "critical", "mean_damage")
USUAL_BONUS, USUAL_DAMAGE, USUAL_HP = 3, "1d8+1", 20
NO_ARMOR = "no armor"
MOST_POINTS = 25
LAST_ROUNDS = (5, 10, 15, 20, 30, 40, 60, 80, 100, 200, 300, 400, 600, 800, 1000)
"""Where a chart of rounds may end. With so few, the axis holds still through most moves, and only the lines shift."""


def no_attacks(rules: Ruleset) -> str:
    """Why there are no odds under some rules."""
    return f"{rules.title} has no rules for attacks. To see a kit in a fight, convert it to a system that has them."


def titles(rulesets: Iterable[Ruleset]) -> list[str]:
    """What players call each ruleset, numbered where different rules would otherwise share a title."""
    every = [(rules, rules.title) for rules in rulesets]
    distinct = list(dict.fromkeys(every))
    names = dict(zip(distinct, numbered([title for _, title in distinct]), strict=True))
    return [names[each] for each in every]


def rounds_to_part(means: Iterable[float]) -> int:
    """Enough rounds to tell apart wearers who last so long on average, and to see the last fall if that is soon after.

    >>> rounds_to_part([4, 40, 50]), rounds_to_part([4, 10, math.inf]), rounds_to_part([math.inf])
    (80, 30, 5)
    """
    *rest, longest = sorted({round(mean, DECIMALS) for mean in means})
    enough = min(1.5 * longest, 3 * rest[-1] if rest else math.inf)
    if math.isinf(enough):
        return LAST_ROUNDS[0]
    return next((last for last in LAST_ROUNDS if last >= enough), LAST_ROUNDS[-1])


def lasting(mean_rounds: float) -> str:
    """The mean rounds to fall, to read."""
    return "never" if math.isinf(mean_rounds) else f"{mean_rounds:,.1f}"


def rolls_dice(rules: Ruleset) -> bool:
    """Whether an attack under these rules takes a bonus and damage dice."""
    combat = fights.combat(rules)
    return not combat.own_bonus and combat.unit == HIT_POINTS


def joined(tables: Iterable[Table], kits: Iterable[str]) -> Columns:
    """The columns of some tables as one, in the order of their kits. A column that a table lacks is NaN there."""
    parts, places = [table.columns() for table in tables], {name: i for i, name in enumerate(kits)}
    if len(parts) == 1:
        return parts[0]
    order = np.argsort([places[name] for part in parts for name in part["kit"]], kind="stable")
    return {
        name: np.concatenate([part.get(name, np.full(len(part["kit"]), np.nan)) for part in parts])[order]
        for name in dict.fromkeys(chain(*parts))
    }


def _offered(rules: Ruleset) -> list[Field]:
    """The parts of the situation that are offered under these rules, each with its first value as its default."""
    fields, asks = fights.situation_fields(rules), rules.system.display.duel_asks
    if asks is None:
        asks = tuple((field.name, field.default) for field in fights.combat(rules).situation)
    offered = []
    for name, first in asks:
        field = fields[name]
        if field.refers and first is not None and first not in field.choices:  # a house rule has removed it
            first = next(iter(field.choices), None)
        optional = field.optional and first in (None, field.default)
        offered.append(replace(field, default=first, optional=optional, aliases=()))
    return offered


def _understood(rules: Ruleset, keywords: dict[str, Any]) -> dict[str, Any]:
    """Those keywords that these rules would take for their own."""
    situation = fights.situation_fields(rules)
    return {name: value for name, value in keywords.items() if name in situation or name in rules.options}


class Fight(DeskPanel):
    """Kits against one attacker. Only the controls that the kits' rules use are shown; the rest keep their values."""

    def __init__(self, desk: Desk, bonus: int = USUAL_BONUS, damage: str = USUAL_DAMAGE, hp: int = USUAL_HP) -> None:
        super().__init__(desk)
        roll, self._first_hp = dice.tidy(damage), fights.HP.read(hp)
        self._dice = {
            "bonus": controls.for_field(fights.BONUS, fights.BONUS.read(bonus)),
            "damage": controls.steps("Damage", dict.fromkeys([*fights.DAMAGE.choices, roll]), roll),
        }
        self._attacks = controls.for_field(fights.ATTACKS, fights.ATTACKS.default)
        self.watch(self.keep_attacker(desk.kit.rules, self._dice | {"attacks": self._attacks}))
        self._endurance: dict[str, Any] = {}
        self._situation: dict[Field, Any] = {}
        self._offered: dict[Ruleset, list[Field]] = {}
        self._attacker = controls.grid([])
        self._parts: dict[str, tuple[Any, Any]] = {}

    @property
    def kits(self) -> dict[str, Kit]:
        """The kits that fight, by name."""
        raise NotImplementedError

    def outcome(self, kits: dict[str, Kit]) -> View:
        """What to show of the kits, of which there is at least one."""
        raise NotImplementedError

    def remarks(self) -> list[str]:
        """What to say of the kits before their odds."""
        raise NotImplementedError

    def shape(self) -> object:
        """The rows never change. The controls in them do, in place, so that none loses the keyboard's focus."""
        return True

    def view(self) -> View:
        """The outcome. A refusal leaves the controls on show, since they are the way out of it."""
        kits = self.kits
        self._meet(list(dict.fromkeys(kit.rules for kit in kits.values())))
        said = "".join(html.problem(remark, "status") for remark in self.remarks())
        try:
            view = self.outcome(kits) if kits else View([])
        except ArmorError as error:
            if not (self.desk.is_shown or self.desk.is_shared):
                raise
            return View([], said + html.problem(str(error)))
        return view._replace(above=said + view.above)

    def _meet(self, rulesets: list[Ruleset]) -> None:
        """Show the controls that these rules use."""
        if rulesets != list(self._offered) or not self._attacker.children:
            self._offered = {rules: _offered(rules) for rules in rulesets}
            shown = list(self._dice.values()) if any(map(rolls_dice, rulesets)) else []
            shown += [self._endurance_in(unit) for unit in dict.fromkeys(fights.combat(r).unit for r in rulesets)]
            shown += [self._attacks] * bool(rulesets)
            for rules, fields in self._offered.items():
                for field in fields:
                    if (control := self._control_for(rules, field)) not in shown:  # variants of a system share controls
                        label = field.label or field.name
                        is_taken = any(each.description == label for each in shown)
                        control.description = f"{label} ({rules.title})" if is_taken else label
                        shown.append(control)
            self._attacker.children = shown
            ours = [*self._dice.values(), self._attacks, *self._endurance.values(), *self._situation.values()]
            others = {label: control for label, control in self.controls.items() if control not in ours}
            self.controls = {control.description: control for control in shown} | others

    def _endurance_in(self, unit: str) -> Any:
        if unit not in self._endurance:
            field = fights.HP if unit == HIT_POINTS else replace(fights.HP, label=f"{unit.capitalize()} to fall")
            self._endurance[unit] = self.on(self.kept.add(unit, controls.for_field(field, self._first_hp)))
        return self._endurance[unit]

    def _control_for(self, rules: Ruleset, field: Field) -> Any:
        if field not in self._situation:
            self._situation[field] = self.on(controls.for_field(field, field.default))
            self.keep_attacker(rules, {field.name: self._situation[field]})
        return self._situation[field]

    def _chosen(self, rules: Ruleset) -> dict[str, Any]:
        """The parts of the situation under these rules that are not at their defaults."""
        values = {field.name: field.read(self._situation[field].value) for field in self._offered[rules]}
        return {name: value for name, value in values.items() if value != fights.situation_fields(rules)[name].default}

    def _bouts(self, kits: dict[str, Kit]) -> list[tuple[dict[str, Kit], dict[str, Any]]]:
        """Kits with their situation: all at once, which is quicker, unless a word would then mean two things.

        One system's `level` may be the attacker's, and another's the wearer's.
        """
        chosen = {rules: self._chosen(rules) for rules in dict.fromkeys(kit.rules for kit in kits.values())}
        together = {name: value for situation in chosen.values() for name, value in situation.items()}
        if all(_understood(rules, together) == situation for rules, situation in chosen.items()):
            return [(kits, together)]
        return [
            ({name: kit for name, kit in kits.items() if kit.rules == rules}, situation)
            for rules, situation in chosen.items()
        ]

    def _keywords(self, kits: dict[str, Kit]) -> dict[str, Any]:
        used = self._dice if any(rolls_dice(kit.rules) for kit in kits.values()) else {}
        return {name: control.value for name, control in used.items()} | {"attacks": self._attacks.value}

    def attacker(self, kit: Kit) -> dict[str, Any]:
        """The attacker as keywords of `odds`, for one kit."""
        return self._keywords({"": kit}) | self._chosen(kit.rules)

    def grids(self, kits: dict[str, Kit]) -> list[Grid]:
        """The fights of some kits against the attacker."""
        return [Grid.read(some, **self._keywords(some), **situation) for some, situation in self._bouts(kits)]

    def part(self, name: str, rests_on: object, work: Callable[[], T]) -> T:
        """A part of the view, which is worked out anew only if what it rests on has changed since the last move."""
        if name not in self._parts or self._parts[name][0] != rests_on:
            self._parts[name] = rests_on, work()
        return cast("T", self._parts[name][1])

    def _origin(self, kit: Kit, row: Mapping[str, Any]) -> str:
        """What a kit's odds rest on. That is house rules only if the book would give other odds, or none."""
        if kit.rules.amended:
            with suppress(ArmorError):
                by_book = kit.rules.book.amend(**kit.rules.settings).wear(str(kit))
                usual = outcomes.summary(Grid.read(by_book, **self.attacker(kit)), hp=1).columns()
                if all(math.isclose(row[name], usual[name][0]) for name in _SHOWN if name in usual):
                    return str(usual["origin"][0])
        return str(row["origin"])

    def fought(self, kits: dict[str, Kit], grids: list[Grid]) -> tuple[Columns, Columns]:
        """For kits whose harm is in one unit: their odds, and their survival until the lines part."""
        hp = self._endurance[fights.combat(next(iter(kits.values())).rules).unit].value
        found = joined((outcomes.summary(grid, hp) for grid in grids), kits)
        for i, kit in enumerate(kits.values()):
            found["origin"][i] = self._origin(kit, {name: column[i] for name, column in found.items()})
        last = rounds_to_part(found["mean_rounds"].tolist())
        standing = joined((outcomes.survival(grid, hp, last) for grid in grids), kits)
        is_drawn = standing["round"] % math.ceil(last / MOST_POINTS) == 0
        standing = {name: column[is_drawn] for name, column in standing.items()}
        if "note" in standing:  # a chart names the system that each note is about
            systems = dict(zip(kits, titles(kit.rules for kit in kits.values()), strict=True))
            standing["system"] = np.array([systems[name] for name in standing["kit"]])
        return found | {"label": found["kit"]}, standing | {"label": standing["kit"]}

    def caveats(self) -> str:
        """Which of the controls on show leave some of the kits alone, and why."""
        said, rulesets = [], list(self._offered)
        apart = [rules.title for rules in rulesets if fights.combat(rules).own_bonus]
        if apart and any(map(rolls_dice, rulesets)):
            said.append(f"In {listed(dict.fromkeys(apart))}, the weapon and OB stand in for attack bonus and damage.")
        for title, unit in dict.fromkeys((rules.title, fights.combat(rules).unit) for rules in rulesets):
            if unit != HIT_POINTS:
                said.append(
                    f"Harm in {title} is in {unit}, which cannot be weighed against hit points. It takes no attack "
                    f"bonus or damage dice, and you choose how many {unit} fell a wearer."
                )
        return "".join(map(html.note, said))
