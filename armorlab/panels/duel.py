"""One attacker against kits from several systems."""

from typing import Any

from armorlab.analysis.combat import fights, odds
from armorlab.charts import duels
from armorlab.core import dice
from armorlab.core.kit import Kit, labelled
from armorlab.panels import controls
from armorlab.panels.live import View
from armorlab.panels.panel import Panel
from armorlab.render import html
from armorlab.rulebooks.loading import load

MOST_KITS = 8


class Duel(Panel):
    """Damage stopped, survival, and the break-even line between AC and soak."""

    def __init__(self, kits: dict[str, Kit], bonus: int, damage: str, hp: int) -> None:
        super().__init__()
        self.kits = kits
        rulesets = dict.fromkeys(kit.rules for kit in kits.values())
        self._soaking = next((rules for rules in rulesets if rules.name == "impact"), None)
        situation = {name: f for rules in rulesets for name, f in fights.situation_fields(rules).items()}
        fields = [
            fights.BONUS,
            fights.HP,
            fights.ATTACKS,
            *(situation[n] for n in ("level", "zone", "mode", "degree") if n in situation),
        ]
        self._attacker = controls.for_fields(
            fields, {"bonus": fights.BONUS.read(bonus), "hp": fights.HP.read(hp), "zone": "chest", "degree": 2}
        )
        label = dice.tidy(damage)
        self._attacker["damage"] = controls.steps("Damage", dict.fromkeys([*fights.DAMAGE.choices, label]), label)
        made = self.watch(self._attacker.values())
        self.start(controls.grid([made[0], made[-1], *made[1:-1]]))

    def view(self) -> View:
        """All three charts, over the numbers."""
        given: dict[str, Any] = {name: control.value for name, control in self._attacker.items()}
        found, standing = odds.odds(self.kits, **given), odds.survival(self.kits, **given)
        even = duels.break_even(odds.break_even(given["bonus"], given["damage"], rules=self._soaking), 290)
        plots = [[duels.damage_stopped(found, 230), even], [duels.survival(standing, 600)]]
        columns = (
            found[name].tolist() for name in ("kit", "system", "hit", "mean_damage", "unit", "mean_rounds", "origin")
        )
        rows = [
            (kit, system, f"{hit:.0%}", f"{mean:.2f} {unit}", "never" if mean == 0 else f"{rounds:.1f}", origin)
            for kit, system, hit, mean, unit, rounds, origin in zip(*columns, strict=True)
        ]
        numbers = html.table(["Kit", "System", "Hit", "Damage a round", "Mean rounds to fall", "Attack rule"], rows)
        degrees = "Dice rank counts degrees of effect, not hit points, and takes no bonus or damage dice."
        return View(plots, below=numbers + html.note(degrees) * bool((found["unit"] == "degrees").any()))


def duel(kits: Any = None, bonus: int = 3, damage: str = "1d8+1", hp: int = 20) -> Duel:
    """Which armor keeps me standing longest? Takes up to 8 kits, or a mapping from name to kit, from any systems.

    Unless given, the kits are mail or its like in each system that has attack rules.
    """
    if kits is None:
        kits = {
            "AD&D chain mail": load("adnd").wear("chain mail"),
            "dice rank mail": load("dicerank").wear("mail suit"),
            "zones chainmail": load("zones").wear("chainmail"),
            "impact heavy scaled": load("impact").wear("heavy scaled"),
        }
    labels, found = labelled(kits, MOST_KITS)
    names = [
        f"{label} ({kit.rules.name})" if labels.count(label) > 1 else label
        for label, kit in zip(labels, found, strict=True)
    ]
    return Duel(dict(zip(names, found, strict=True)), bonus, damage, hp)
