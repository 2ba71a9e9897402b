"""Panels on piecemeal's curves and bands."""

from armorlab.charts import bands
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset
from armorlab.panels import controls
from armorlab.panels.kit_panel import KitPanel, first_kit
from armorlab.panels.live import View
from armorlab.render import html
from armorlab.rulebooks.piecemeal import curves


def _start(subject: Kit | Ruleset) -> Kit:
    curves.subject(subject)
    return first_kit(subject)


class ArmorTypes(KitPanel):
    """A kit on the AV-to-AT curves."""

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self.start(controls.grid(self.options("wear"), 2))

    def view(self) -> View:
        """The curves, with the working as far as the armor type."""
        numbers = html.stats(self.kit, "base", "av", "armor_type", "wear_modifier")
        working = html.working(self.kit, "Destroyed", "Base armor", "Armor value", "Armor type")
        return View([[bands.av_to_at(self.kit, 720)]], numbers, working)


class Penalties(KitPanel):
    """A kit on the penalty bands."""

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self.start(controls.grid(self.options("skill", "quickness_bonus", "wear")))

    def view(self) -> View:
        """The three kinds of band, with the working of each penalty."""
        kit = self.kit
        names = ("maneuver", "quickness_penalty", "db", "arm_covering", "bow_modifier", "crossbow_modifier")
        plots = [[bands.maneuver_bands(kit), bands.quickness_bands(kit)], [bands.missile_bands(kit)]]
        labels = [kit.rules.system.stat(name).label for name in names]
        return View(plots, html.stats(kit, "armor_type", *names), html.working(kit, "Encumbers as", *labels))


class Wear(KitPanel):
    """A kit as hits mount up."""

    def __init__(self, kit: Kit) -> None:
        super().__init__(kit)
        self._hits = self.on(controls.slider("Hits taken", 0, 0, 0))
        self.start(controls.grid([self._hits, *self.options("quickness_bonus")], 2))

    def follow(self) -> None:
        """Set the controls from the kit; the slider reaches as far as its AV lasts."""
        super().follow()
        self._hits.max = max((self.kit.values["av"] + 1) * self.kit.rules.constant("hits_per_wear"), self._hits.value)

    def view(self) -> View:
        """The whole decline, with the kit that is left after the chosen hits."""
        left = self.kit.after_battle(self._hits.value)
        numbers = html.stats(left, "base", "av", "armor_type", "wear_modifier", "db")
        return View(bands.wear(self.kit, self._hits.value, 740), numbers, html.note(f"What is left: {left}"))


def av_to_at(subject: Kit | Ruleset) -> ArmorTypes:
    """Which armor type does a piecemeal kit have, and how near is the next step?

    Parameters
    ----------
    subject
        The kit to start from, or piecemeal rules to start from an example.
    """
    return ArmorTypes(_start(subject))


def penalties(subject: Kit | Ruleset) -> Penalties:
    """What does a piecemeal kit cost in maneuver, Quickness and archery?

    Parameters
    ----------
    subject
        The kit to start from, or piecemeal rules to start from an example.
    """
    return Penalties(_start(subject))


def wear(subject: Kit | Ruleset) -> Wear:
    """How long does a piecemeal kit last as hits mount up?

    Parameters
    ----------
    subject
        The kit to start from, or piecemeal rules to start from an example.
    """
    return Wear(_start(subject))
