"""Converting one kit, and saying what was lost."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from armorlab.analysis.conversion import carry_over, likeness, protection
from armorlab.analysis.conversion.carry_over import Loss
from armorlab.analysis.conversion.nearest import wardrobe
from armorlab.core import body, hooks
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field
from armorlab.core.kit import Kit, as_kit
from armorlab.core.names import listed, quote
from armorlab.core.ruleset import Ruleset, as_rules

BY = Field("by", "choice", "Convert by", "construction", choices=("construction", "protection"))


@dataclass(frozen=True, repr=False)
class Conversion:
    """A `source` kit and the `kit` that stands for it in another system."""

    source: Kit
    kit: Kit
    by: str

    @cached_property
    def _left_behind(self) -> list[Loss]:
        return [] if self.kit is self.source else list(carry_over.left_behind(self.source, self.kit))

    @cached_property
    def differences(self) -> list[Loss]:
        """The rows of `losses`, as a list."""
        return [*_on_the_body(self.source, self.kit), *self._left_behind]

    @cached_property
    def summary(self) -> list[Loss]:
        """The losses in short: what did not carry over, then the locations that changed alike on one row."""
        alike: dict[tuple[str, ...], list[str]] = {}
        for what, *change in [*self._left_behind, *self.differences[: len(self.differences) - len(self._left_behind)]]:
            alike.setdefault(tuple(change), []).append(what)
        return [Loss(listed(what), *change) for change, what in alike.items()]

    @property
    def losses(self) -> pd.DataFrame:
        """Each location that gained or lost cover or changed material, then each thing that did not carry over."""
        return pd.DataFrame(self.differences, columns=list(Loss._fields), dtype="str").assign(origin="inferred")

    @cached_property
    def fidelity(self) -> float:
        """From 0 to 1: the likeness of the two bodies, times 0.9 for each other thing that did not carry over."""
        alike = likeness.likeness(likeness.build(self.source.layers), likeness.build(self.kit.layers))
        return round(alike * likeness.CONSTANTS["dropped"] ** len(self._left_behind), 6)

    def __repr__(self) -> str:
        return f"<{self.source!r} becomes {self.kit!r}; fidelity {self.fidelity:.2f}; losses: {len(self.differences)}>"

    def _repr_html_(self) -> str:
        return hooks.call("html", self)


def _on_the_body(source: Kit, result: Kit) -> Iterator[Loss]:
    before, after = ([[layer.like for layer in stack] for stack in body.stacks(kit.layers)] for kit in (source, result))
    for cells in body.LOCATIONS.values():
        changes: dict[tuple[str, str, str], list[int]] = {}
        for cell in sorted(cells):
            old, new = before[cell], after[cell]
            if old != new:
                outer = "changed material" if old[:1] != new[:1] else "changed layers"
                change = "gained cover" if not old else "lost cover" if not new else outer
                changes.setdefault((change, " over ".join(old) or "bare", " over ".join(new) or "bare"), []).append(
                    cell
                )
        for row, where in changes.items():
            yield Loss(body.describe(where), *row)
    if source.layers and not result.layers and result.rules.suits and _lone(source):
        yield Loss(
            carry_over.armor(source)[0].piece, carry_over.NO_COUNTERPART, "a single piece never becomes a suit", ""
        )


def _lone(kit: Kit) -> bool:
    """Whether a kit's armor is a single piece that is not itself a suit."""
    armor = carry_over.armor(kit)
    return len(armor) == 1 and armor[0].piece not in kit.rules.suits


def _baring(to: Ruleset, wanted: Array) -> dict[str, bool]:
    """The target's switches, such as `bareheaded`, that uncover only what the source leaves unarmored."""
    armored = likeness.armored(wanted)
    switches = (field for field in to.options.values() if field.uncovers and field.kind == "flag")
    return {field.name: True for field in switches if not armored[list(body.cells(field.uncovers))].any()}


def _attacker(source: Ruleset, to: Ruleset, by: str, given: Mapping[str, Any]) -> protection.Attacker | None:
    if by == "construction":
        if given:
            raise ArmorError(f"{quote(next(iter(given)))} describes an attacker, which only by='protection' uses.")
        return None
    if rules := next((rules for rules in (source, to) if rules.system.combat is None), None):
        raise ArmorError(
            f"Cannot convert by protection to or from {rules.label}: it has no attack tables, so the share of "
            "damage that it stops is unknown. Use by='construction'."
        )
    return protection.Attacker(given, source, to)


def convert(kit: Kit, to: Ruleset, by: str = "construction", **attacker: Any) -> Conversion:
    """The kit in another system, with `.kit`, `.fidelity` and `.losses`.

    Parameters
    ----------
    kit
        The kit to convert.
    to
        The rules of the other system.
    by
        "construction" gives the legal kit that is physically nearest. "protection" gives the one that stops the nearest
        share of an attacker's damage.
    **attacker
        For protection: `bonus=2, damage="1d8+1"` unless stated, with any situation from `odds`.

    Examples
    --------
    >>> import armorlab as al
    >>> convert(al.load("adnd").wear("chain mail", "large shield"), to=al.load("zones")).kit
    <zones kit: chainmail; heavy shield>
    """
    kit, to, by = as_kit(kit), as_rules(to, "to"), BY.read(by)
    foe = _attacker(kit.rules, to, by, attacker)
    if kit.rules == to and kit.rules.label == to.label:
        return Conversion(kit, kit, by)
    if kit.rules == to or (kit.rules.name == to.name and not foe):
        with suppress(ArmorError):
            return Conversion(kit, to.wear(str(kit)), by)
    undescribed = [piece for piece in kit.pieces if piece in kit.rules.undescribed]
    if len(to.undescribed) + len(to.shields) == len(to.positions):
        undescribed += to.undescribed
    if undescribed and not foe:
        raise ArmorError(
            f"Nothing says what {undescribed[0]!r} is made of, so it cannot be converted by construction. Give it a "
            "material and coverage, and say what a new material is like in the materials or construction table."
        )
    wanted, shield, carried = (
        likeness.build(kit.layers),
        carry_over.shield_for(kit, to),
        carry_over.options_for(kit, to),
    )
    dress = partial(carry_over.enchanted, to, plus=carry_over.pluses(kit.rules, carry_over.armor(kit)))

    def attempt(baring: dict[str, bool]) -> tuple[list[float], Kit]:
        bared = body.cells(" ".join(to.options[name].uncovers for name in baring))
        choices = wardrobe(to, bared, suits=not _lone(kit))
        if foe:
            *rank, pieces = protection.nearest(kit, Kit(to, shield, carried | baring), choices, foe, dress)
        else:
            rank, pieces = [], choices.nearest(wanted.tobytes())
        needed = any(to.covers[piece] & bared for piece in pieces)
        return rank, Kit(to, [*shield, *dress(pieces)], carried | baring if needed else carried)

    baring = _baring(to, wanted)  # by protection, a bare head gives way to a nearer share
    attempts = [attempt(baring), *([attempt({})] if foe and baring and not baring.keys() & carried.keys() else [])]
    return Conversion(kit, min(attempts, key=lambda each: each[0])[1], by)
