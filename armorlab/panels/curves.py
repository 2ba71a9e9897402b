"""Panels on piecemeal's curves and bands."""

from typing import Any

from armorlab.charts import bands
from armorlab.core import kit_text
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls
from armorlab.panels.desk import Desk
from armorlab.panels.desk_panel import desk_for
from armorlab.panels.kit_panel import KitPanel
from armorlab.panels.live import View
from armorlab.render import html
from armorlab.rulebooks.piecemeal import curves


def piecemeal_desk(page: str, subject: Kit | Ruleset) -> Desk:
    """A desk for a panel that shows no other system."""
    curves.subject(subject)
    return desk_for(page, subject, one_system=True)


class ArmorTypes(KitPanel):
    """A kit on the AV-to-AT curves."""

    def lay_out(self) -> list[Any]:
        """The controls."""
        return [controls.grid(self.options("wear"), 2)]

    def view(self) -> View:
        """The curves, with the working as far as the armor type."""
        numbers = html.stats(self.kit, "base", "av", "armor_type", "wear_modifier")
        working = html.working(self.kit, "Destroyed", "Base armor", "Armor value", "Armor type")
        return View([[bands.av_to_at(self.kit, 720)]], numbers, working)


class Penalties(KitPanel):
    """A kit on the penalty bands."""

    def lay_out(self) -> list[Any]:
        """The controls."""
        return [controls.grid(self.options("skill", "quickness_bonus", "wear"))]

    def view(self) -> View:
        """The three kinds of band, with the working of each penalty."""
        kit = self.kit
        names = ("maneuver", "quickness_penalty", "db", "arm_covering", "bow_modifier", "crossbow_modifier")
        plots = [[bands.maneuver_bands(kit), bands.quickness_bands(kit)], [bands.missile_bands(kit)]]
        labels = [kit.rules.system.stat(name).label for name in names]
        return View(plots, html.stats(kit, "armor_type", *names), html.working(kit, "Encumbers as", *labels))


def _repairable(kit: Kit) -> int:
    """The wear, on the whole kit and on its pieces, that is not lost for good."""
    return int(kit.options["wear"] + sum(each.wear for each in kit.worn))


class Wear(KitPanel):
    """A kit as hits mount up, and after repair. The current kit changes only when the result is kept."""

    def lay_out(self) -> list[Any]:
        """The controls."""
        self._hits = self.on(controls.slider("Hits taken", 0, 0, 0))
        self._repair = self.on(controls.slider("AV repaired", 0, 0, 0))
        self._keep = self.on(controls.button("Keep the result", "check"), self._keep_result)
        return [controls.grid([self._hits, self._repair, *self.options("quickness_bonus"), self._keep], 2)]

    def _after(self) -> tuple[Kit, Kit]:
        """The kit after the hits, and then after any repair."""
        battered, points = self.kit.after_battle(self._hits.value), self._repair.value
        return battered, battered.repaired(points) if points else battered

    def _keep_result(self, _: object) -> None:
        self.desk.change(self._after()[1])
        self._hits.value = self._repair.value = 0

    def follow(self) -> None:
        """Set the controls from the kit; the hits reach as far as its AV lasts, and the repair as far as its wear."""
        super().follow()
        self._hits.max = max(bands.last_hit(self.kit), self._hits.value)
        battered, left = self._after()
        self._repair.max = _repairable(battered)
        self._repair.disabled = not self._repair.max
        self._keep.disabled = left == self.kit

    def view(self) -> View:
        """The whole decline, with the kit that is left after the chosen hits."""
        battered, left = self._after()
        said = [f"What is left: {html.stored_words(left.rules, kit_text.write(left.worn, {}))}."]
        if gone := [piece for piece in self.kit.pieces if piece not in left.pieces]:
            said.append(f"Destroyed, and past repair: {listed(gone)}.")
        wear = _repairable(battered)
        if restored := min(self._repair.value, wear):
            rest = f", and the other {wear - restored} is lost for good" if wear > restored else ""
            said.append(f"The repair restores {restored} AV{rest}.")
        else:
            said.append(f"{wear} AV can be repaired." if wear else "There is no wear to repair.")
        numbers = html.stats(left, "base", "av", "armor_type", "wear_modifier", "db")
        plots = bands.wear(self.kit, self._hits.value, 740, left if restored else None)
        return View(plots, numbers + html.note(" ".join(said)))


def av_to_at(subject: Kit | Ruleset) -> ArmorTypes:
    """Which armor type does a piecemeal kit have, and how near is the next step?

    Parameters
    ----------
    subject
        The kit to start from, or piecemeal rules to start from an example.
    """
    return ArmorTypes(piecemeal_desk("av_to_at", subject)).begin()


def penalties(subject: Kit | Ruleset) -> Penalties:
    """What does a piecemeal kit cost in maneuver, Quickness and archery?

    Parameters
    ----------
    subject
        The kit to start from, or piecemeal rules to start from an example.
    """
    return Penalties(piecemeal_desk("penalties", subject)).begin()


def wear(subject: Kit | Ruleset) -> Wear:
    """How long does a piecemeal kit last as hits mount up?

    Parameters
    ----------
    subject
        The kit to start from, or piecemeal rules to start from an example.
    """
    return Wear(piecemeal_desk("wear", subject)).begin()
