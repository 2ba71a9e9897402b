"""The kits that a source might become: the plain answer, and the same idea in other materials and reaches."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from armorlab.analysis.conversion import carry_over, fitting
from armorlab.analysis.conversion.fitting import CHEST, Cells
from armorlab.analysis.conversion.protection import Attacker
from armorlab.analysis.conversion.traits import CONSTANTS, Traits
from armorlab.core import body, kit_text
from armorlab.core.body import Layer
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit, find_intact
from armorlab.core.kit_text import Item, Worn
from armorlab.core.ruleset import Ruleset

ENDS = body.cells("head, hands, feet")
"""These are covered only as the source covers them: no variation adds a helm, gloves or shoes."""
REACHES = tuple(
    body.cells(places) - ENDS
    for places in ("Tx Ab Sh", "torso Sh Ua", "torso arms Th", "torso Sh legs", "torso arms legs")
)
LIMB_ENDS = {body.cells("hands"): body.cells("forearms"), body.cells("feet"): body.cells("calves")}
MOST_NATURAL = 30
MOST_UNDESCRIBED = 2000


class Choices:
    """Ways to dress one source in one system. `pinned` pieces and options are in all of them."""

    def __init__(self, source: Kit, to: Ruleset, traits: Traits, pinned: Item, attacker: Attacker | None) -> None:
        self.source, self.to, self.traits, self.pinned, self.attacker = source, to, traits, pinned, attacker
        self._stock, self._layers = fitting.stock(to, traits), source.layers
        self._own_suit = next((piece for piece in source.pieces if piece in source.rules.suits), "")
        self._armored = body.covered(layer for layer in self._layers if traits.is_armor(layer.like))

    @cached_property
    def _carried(self) -> Item:
        """The shield and the options, unless the pins give others."""
        shield = carry_over.shield_for(self.source, self.to)
        has_shield = any(each.piece in self.to.shields for each in self.pinned.worn)
        options = carry_over.options_for(self.source, self.to) | self._natural() | dict(shield.options)
        return Item(() if has_shield else shield.worn, tuple((options | dict(self.pinned.options)).items()))

    def _natural(self) -> dict[str, int]:
        """Natural armor stays natural: point for point, or by protection as much as stops the same share."""
        points = carry_over.natural_points(self.source)
        counted = carry_over.natural_points_counted(self.source)
        if counted < points and self.to.system.natural and self.to.system.natural.adds:
            return carry_over.natural_armor(self.to, counted)
        if not (points > 0 and self.attacker and self.to.system.natural):
            return carry_over.natural_armor(self.to, points)
        ways = [carry_over.natural_armor(self.to, each) for each in range(1, MOST_NATURAL + 1)]
        skin = Kit(self.source.rules, (), self.source.given)
        shares = self.attacker.stopped([Kit(self.to, (), way) for way in ways])
        return ways[int(np.abs(shares - self.attacker.stopped([skin])[0]).round(9).argmin())]

    def _kit(self, pieces: Sequence[str]) -> Kit:
        """The kit of these pieces, with all that carries over, and without a suit's helmet if the source has none."""
        as_typed = {each.piece: each for each in self.pinned.worn if each != Worn(each.piece)}
        worn = [as_typed.get(each.piece, each) for each in carry_over.with_magic(self.source, self.to, pieces)]
        options: dict[str, Any] = dict(self._carried.options)
        for name in carry_over.baring(self.to, self._armored) if self._layers else ():
            place = body.cells(self.to.options[name].uncovers)
            covering = [piece for piece in pieces if self.to.covers[piece] & place]
            if covering and all(piece in self.to.suits for piece in covering):
                options.setdefault(name, True)
        return Kit(self.to, [*worn, *self._carried.worn], options)

    def _dressed(self, layers: Iterable[Layer], *also: str) -> tuple[str, ...]:
        pinned = [*(each.piece for each in self.pinned.worn), *also]
        return tuple(sorted(self._stock.dress(layers, pinned, self._own_suit)))

    @cached_property
    def plain(self) -> Kit:
        """The kit of the same construction."""
        return self._kit(self._dressed(self._layers))

    def _other_suits(self, limbs: list[Layer]) -> Iterator[tuple[str, ...]]:
        """Each torso piece that could be worn instead: with all else of the source, with its limb pieces, and alone."""
        torsos = [piece.name for piece in self._stock.torsos if self.traits.is_armor(piece.material)]
        for suit in filter(self._has_room_for, torsos):
            yield from (self._dressed(under, suit) for under in (self._layers, limbs, []))

    def _with_ends(self, reach: Cells) -> Cells:
        """A reach with the source's helm, and with its gloves and shoes where it comes down to them."""
        stranded = (end for end, limb in LIMB_ENDS.items() if not limb <= reach)
        return reach | (self._armored & ENDS).difference(*stranded)

    def _remade(self) -> Iterator[tuple[str, ...]]:
        """The source in each one material, reaching as far as it does, or over more or less of the limbs."""
        hard = body.covered(layer for layer in self._layers if self.traits.is_hard(layer.like))
        soft = [layer for layer in self._layers if hard and not self.traits.is_hard(layer.like)]
        reaches = [self._armored, *map(self._with_ends, REACHES), *REACHES[:2]]
        for cells in dict.fromkeys(reaches):
            # A lining stays under the armor, and never shows where the source had something hard over it.
            lining = [layer._replace(cells=layer.cells - (hard - cells)) for layer in soft]
            for material in filter(self.traits.is_armor, self._stock.materials):
                outer = Layer("", material, material, cells)
                yield from map(self._dressed, [[outer], [outer, *lining]] if lining else [[outer]])

    def _undescribed(self) -> Iterator[tuple[str, ...]]:
        """Every combination of the pieces that have no place on the body. Only their protection can be matched."""
        slots: dict[int, list[str]] = {}
        for piece in filter(self._has_room_for, self.to.undescribed):
            slots.setdefault(self.to.slot_of[self.to.positions[piece]], [""]).append(piece)
        if math.prod(map(len, slots.values())) > MOST_UNDESCRIBED:
            raise ArmorError(
                f"{self.to.label} has too many pieces of unknown build to try them all. "
                "Give them a material and coverage."
            )
        return (self._dressed([], *filter(None, pieces)) for pieces in product(*slots.values()))

    def _has_room_for(self, piece: str) -> bool:
        taken = {self.to.slot_of[self.to.positions[each.piece]] for each in self.pinned.worn}
        return fitting.on_sale(self.to, piece) and self.to.slot_of[self.to.positions[piece]] not in taken

    def _variations(self) -> Iterator[tuple[str, ...]]:
        limbs = [layer for layer in self._layers if CHEST not in layer.cells]
        if not (self.attacker and CHEST in self._armored):  # armor stays armor, however little it stops
            yield from map(self._dressed, ([], limbs))
        if self._layers and CHEST not in self._armored:
            return  # limb pieces and a helm make no suit, however much they stop
        yield from self._other_suits(limbs) if self.to.suits else self._remade()
        if self.attacker and self.to.undescribed:
            yield from self._undescribed()

    @cached_property
    def every(self) -> list[Kit]:
        """The plain kit, then each different variation."""
        found = {str(self.plain): self.plain}
        for pieces in dict.fromkeys(self._variations() if carry_over.armor(self.source) else ()):
            with suppress(ArmorError):  # a variation may be one that the target's own rules forbid
                kit = self._kit(pieces)
                found.setdefault(str(kit), kit)
        find_intact(self.to, kits := list(found.values()))
        return kits

    def _unlikeness(self, kit: Kit) -> tuple[bool, bool, float]:
        """A sort key that puts the nearest construction first: the plain kit, then the right torso, then the rest."""
        layers = kit.layers
        is_other_torso = fitting.torso_family(layers, self.traits) != self._torso_family
        return kit is not self.plain, is_other_torso, -self.traits.likeness(self._layers, layers)

    @cached_property
    def _torso_family(self) -> str | None:
        return fitting.torso_family(self.plain.layers, self.traits)

    @cached_property
    def shares(self) -> tuple[float, Mapping[str, float]]:
        """The share of damage that the source stops, and by its text the share that each choice does."""
        each = self._stopped(self.every)
        return self._stopped([self.source])[0], dict(zip(map(str, self.every), each, strict=True))

    def _stopped(self, kits: Sequence[Kit]) -> list[float]:
        """What the armor alone stops. Natural armor is matched apart, so that no suit stands for a monster's hide."""
        assert self.attacker is not None
        return list(self.attacker.stopped([carry_over.without_natural(kit) for kit in kits]).tolist())

    @cached_property
    def ranked(self) -> list[Kit]:
        """Every choice, best first. By protection, those that stop about the nearest share go by construction."""
        if self.attacker is None:
            return sorted(self.every, key=self._unlikeness)
        wanted, shares = self.shares
        misses = {text: abs(share - wanted) for text, share in shares.items()}
        close = min(misses.values()) + CONSTANTS["about_equal"]
        return sorted(self.every, key=lambda kit: (round(max(misses[str(kit)], close), 9), self._unlikeness(kit)))

    @property
    def best(self) -> Kit:
        """The kit to give."""
        return self.ranked[0] if self.attacker else self.plain

    def why_not(self, kit: Kit) -> str:
        """Why a choice is not the best, in a few words."""
        if self.attacker:
            wanted, (share, best) = self.shares[0], self._stopped([kit, self.best])
            if abs(share - wanted) > abs(best - wanted) + 1e-9:
                return f"it stops {share:.0%} of the damage, and the original stops {wanted:.0%}"
        source, theirs = (fitting.on_chest(layers, self.traits) for layers in (self._layers, kit.layers))
        if source != theirs and theirs != fitting.on_chest(self.best.layers, self.traits):
            return f"it has {theirs or 'nothing'} on the chest, and the original has {source or 'nothing'}"
        ours, its = (fitting.weight(body.covered(k.layers)) for k in (self.source, kit))
        if abs(ours - its) >= 0.05:
            return f"it covers {its:.0%} of the body, and the original covers {ours:.0%}"
        ours, its = (fitting.reach(layers, math.inf, self.traits) for layers in (self._layers, kit.layers))
        if abs(ours - its) > 0.05 * ours:
            return f"over the whole body, its armor is {'harder' if its > ours else 'softer'} than the original's"
        return "its layers are less like the original's"


def read_pins(to: Ruleset, pin: object) -> Item:
    """The pieces and options that a user asks for, which must be wearable together."""
    pinned = kit_text.read_all(to, [] if pin is None else [str(pin) if isinstance(pin, Kit) else pin])
    Kit(to, pinned.worn, {})
    return pinned
