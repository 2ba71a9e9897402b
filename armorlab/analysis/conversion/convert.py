"""Converting one kit."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from armorlab.analysis.conversion import carry_over, losses
from armorlab.analysis.conversion import traits as material_traits
from armorlab.analysis.conversion.choices import Choices, read_pins
from armorlab.analysis.conversion.losses import Loss
from armorlab.analysis.conversion.protection import Attacker
from armorlab.analysis.conversion.traits import CONSTANTS, Changes, Traits
from armorlab.core import hooks
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.kit import Kit, as_kit
from armorlab.core.names import listed, quote
from armorlab.core.ruleset import Ruleset, as_rules

BY = Field("by", "choice", "Convert by", "construction", choices=("construction", "protection"))
MOST_RUNNERS_UP = 5


@dataclass(frozen=True, repr=False)
class Conversion:
    """A `source` kit and the `kit` that stands for it in another system."""

    source: Kit
    kit: Kit
    by: str
    _choices: Choices | None = field(default=None, compare=False)

    @cached_property
    def _is_unchanged(self) -> bool:
        return self.source.rules == self.kit.rules and str(self.source) == str(self.kit)

    @cached_property
    def _left_behind(self) -> list[Loss]:
        return [] if self._is_unchanged else list(losses.left_behind(self.source, self.kit))

    @cached_property
    def _felt(self) -> list[Loss]:
        attacker = self._choices.attacker if self._choices else None
        return [] if self._is_unchanged else list(losses.felt(self.source, self.kit, attacker))

    @cached_property
    def _on_the_body(self) -> list[Loss]:
        return list(losses.on_the_body(self.source, self.kit))

    @cached_property
    def summary(self) -> list[Loss]:
        """The losses in short: locations that changed alike share one row."""
        alike: dict[tuple[str, ...], list[str]] = {}
        for what, *change in self._on_the_body:
            alike.setdefault(tuple(change), []).append(what)
        return [*self._left_behind, *self._felt, *(Loss(listed(what), *change) for change, what in alike.items())]

    @property
    def losses(self) -> pd.DataFrame:
        """What did not carry over, what a player would feel, and each location whose cover or material changed."""
        rows = [*self._left_behind, *self._felt, *self._on_the_body]
        return pd.DataFrame(rows, columns=list(Loss._fields), dtype="str").assign(origin="inferred")

    @cached_property
    def fidelity(self) -> float:
        """From 0 to 1: the likeness of the two bodies, less something for each other thing that changed."""
        traits = self._choices.traits if self._choices else material_traits.read(None)
        alike = traits.likeness(self.source.layers, self.kit.layers)
        # Natural armor is on no part of the body, but it may be all that the wearer has.
        was, now = map(carry_over.natural_points, (self.source, self.kit))
        if was > 0 and not now:
            alike *= 0.5 if self.source.layers else 0
        return round(alike * CONSTANTS["dropped"] ** len(self._left_behind) * CONSTANTS["felt"] ** len(self._felt), 6)

    @cached_property
    def runners_up(self) -> list[Conversion]:
        """The next best conversions, best first."""
        others = [kit for kit in self._choices.ranked if kit != self.kit] if self._choices else []
        return [replace(self, kit=kit) for kit in others[:MOST_RUNNERS_UP]]

    @property
    def why_not(self) -> str:
        """Why this is not the first choice; nothing if it is."""
        return self._choices.why_not(self.kit) if self._choices and self.kit != self._choices.best else ""

    @property
    def alternatives(self) -> pd.DataFrame:
        """The runners-up, numbered from 1, with `why` each lost. `pick` takes one."""
        rows = [(str(each.kit), each.fidelity, each.why_not or "it is the first choice") for each in self.runners_up]
        return pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="choice"), ["pieces", "fidelity", "why"])

    def pick(self, choice: int | str | Kit) -> Conversion:
        """The conversion with another result, and the losses that go with it.

        Parameters
        ----------
        choice
            A number from `alternatives`, or any kit of the target system, or its text.
        """
        if isinstance(choice, Kit) or (isinstance(choice, str) and not re.fullmatch(r"[\d\s.,]+", choice)):
            return replace(self, kit=self.kit.rules.wear(str(choice)))
        if not self.runners_up:
            raise ArmorError("This conversion has no alternatives. Give the text of the kit that you want.")
        return self.runners_up[Field("choice", "whole", low=1, high=len(self.runners_up)).read(choice) - 1]

    def __repr__(self) -> str:
        return f"<{self.source!r} becomes {self.kit!r}; fidelity {self.fidelity:.2f}; losses: {len(self.losses)}>"

    def _repr_html_(self) -> str:
        return hooks.call("html", self)

    def to_markdown(self) -> str:
        """Both kits and what was lost between them, as Markdown for a forum post."""
        return hooks.call("markdown", self)


def _refuse_undescribed(kit: Kit, to: Ruleset) -> None:
    undescribed = [piece for piece in kit.pieces if piece in kit.rules.undescribed]
    if carry_over.armor(kit) and not any(to.covers.values()):
        undescribed += to.undescribed
    if undescribed:
        raise ArmorError(
            f"Nothing says what {undescribed[0]!r} is made of, so it cannot be converted by construction. Give it a "
            "material and coverage, and say what a new material is like in the materials or construction table."
        )


def convert(
    kit: Kit,
    to: Ruleset,
    by: str = "construction",
    *,
    pin: str | Iterable[str] | None = None,
    traits: Changes | Traits = None,
    **attacker: Any,
) -> Conversion:
    """The kit in another system, with `.kit`, `.fidelity`, `.losses` and `.alternatives`.

    Parameters
    ----------
    kit
        The kit to convert.
    to
        The rules of the other system.
    by
        "construction" keeps what guards the torso, and then how far it reaches. "protection" gives a kit that stops
        the nearest share of an attacker's damage.
    pin
        Pieces of the other system that the result must have, as kit text.
    traits
        Changes to `al.material_traits()`: a DataFrame, a file or `{material: {trait: value}}`.
    **attacker
        For protection: `bonus=2, damage="1d8+1"` unless stated, with any situation from `odds`, such as `ob`.

    Examples
    --------
    >>> import armorlab as al
    >>> convert(al.load("adnd").wear("chain mail", "large shield"), to=al.load("zones")).kit
    <zones kit: chainmail; heavy shield>
    """
    kit, to, by, pinned = as_kit(kit), as_rules(to, "to"), BY.read(by), read_pins(as_rules(to, "to"), pin)
    if by == BY.default and attacker:
        raise ArmorError(f"{quote(next(iter(attacker)))} describes an attacker, which only by='protection' uses.")
    foe = None if by == BY.default else Attacker(attacker, kit.rules, to)
    if not any(pinned) and (kit.rules == to or (kit.rules.name == to.name and not foe)):
        with suppress(ArmorError):  # under other rules of its own system, a kit that is legal stays as it is
            same = kit.rules == to and kit.rules.label == to.label
            return Conversion(kit, kit if same else to.wear(str(kit)), by)
    if not foe:
        _refuse_undescribed(kit, to)
    choices = Choices(kit, to, material_traits.read(traits), pinned, foe)
    return Conversion(kit, choices.best, by, choices)
