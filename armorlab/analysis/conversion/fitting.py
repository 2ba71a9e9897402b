"""Dressing a body in another system's pieces, as a game master would: the torso first, and then how far it reaches.

Each step only ever gains from more armor on the source, so adding a piece never gives a worse result.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from armorlab.analysis.conversion.traits import WEIGHTS, Traits
from armorlab.core import batches, body
from armorlab.core.body import Layer
from armorlab.core.kit_text import Worn
from armorlab.core.ruleset import Ruleset

Cells = frozenset[int]
(CHEST,), (SKULL,), (FACE,) = map(body.cells, ("front thorax", "skull", "face"))
HEAD, FEET, TORSO = map(body.cells, ("head", "feet", "torso"))
PLATE = "plate"
"""The one family of which a little does not make a suit: a few plates give the least metal suit."""


@lru_cache(maxsize=16_384)
def weight(cells: Cells) -> float:
    """How much of the body, from 0 to 1, some cells count for."""
    return round(float(WEIGHTS[list(cells)].sum()), 9)


class Piece(NamedTuple):
    """A piece of the target: its defining material, all that it covers, and how good it is when worn alone."""

    name: str
    slot: int
    material: str
    cells: Cells
    merit: float


def telling(layers: Iterable[Layer], traits: Traits) -> list[Layer]:
    """The layers that say what armor is made of, hardest first.

    Where one piece has two soft layers, the wider speaks for it: a quilted suit with a leather jerkin is padded armor.
    """
    found, under_soft = [], dict[str, Cells]()
    for layer in sorted(layers, key=lambda each: -weight(each.cells)):
        if traits.is_armor(layer.like) and not traits.is_hard(layer.like):
            taken = under_soft.get(layer.piece, Cells())
            layer, under_soft[layer.piece] = layer._replace(cells=layer.cells - taken), taken | layer.cells
        found.append(layer)
    return sorted((layer for layer in found if layer.cells), key=lambda each: (-traits.hardness(each.like), each.like))


def on_chest(layers: Iterable[Layer], traits: Traits) -> str | None:
    """The material that guards the chest, if any does."""
    return next((layer.like for layer in telling(layers, traits) if CHEST in layer.cells), None)


def torso_family(layers: Iterable[Layer], traits: Traits) -> str | None:
    """The family of the material that guards the chest, if any does."""
    material = on_chest(layers, traits)
    return material and traits.family(material)


def reach(layers: Iterable[Layer], most: float, traits: Traits) -> float:
    """How well the whole body is guarded, counting no spot as harder than `most`."""
    guard: dict[int, float] = {}
    for layer in (layer for layer in layers if traits.is_armor(layer.like)):
        for cell in layer.cells:
            guard[cell] = max(guard.get(cell, 0), min(traits.hardness(layer.like), most))
    return round(sum(WEIGHTS[cell] * guard[cell] for cell in sorted(guard)), 9)


def _cover(layers: Iterable[Layer], family: str, traits: Traits) -> Cells:
    return body.covered(layer for layer in layers if traits.family(layer.like) == family)


def on_sale(rules: Ruleset, piece: str) -> bool:
    """Whether a piece can be had at all."""
    return rules.rows("pieces")[piece].get("price", 0) is not None


class Stock:
    """What a ruleset has to dress a body in."""

    def __init__(self, rules: Ruleset, traits: Traits) -> None:
        self.rules, self.traits = rules, traits
        headline, names = rules.system.stat(rules.system.headline), [n for n in rules.positions if rules.covers[n]]
        merits = {}
        if suits := [name for name in names if CHEST in rules.covers[name]] if rules.suits else []:
            alone = rules.compute(batches.of_kits(rules, [[Worn(name)] for name in suits], [{}] * len(suits)))
            merits = dict(zip(suits, (alone[headline.name] * headline.better).tolist(), strict=True))
        self.pieces = {name: self._piece(name, merits.get(name, 0)) for name in names}
        sold = [piece for piece in self.pieces.values() if on_sale(rules, piece.name)]
        self.torsos = [piece for piece in sold if CHEST in piece.cells]
        self.materials = list(dict.fromkeys(piece.material for piece in sold))
        self._suits = set(rules.suits)
        self._loose: dict[str, list[Piece]] = {}
        for piece in (piece for piece in sold if piece.name not in self._suits):
            self._loose.setdefault(piece.material, []).append(piece)
        hard = (p for each in self._loose.values() for p in each if traits.is_hard(p.material))
        self._stand_ins = [piece for piece in hard if CHEST not in piece.cells and FACE not in piece.cells]
        self._ladder = lru_cache(maxsize=None)(self._ladder_for)
        self._loose_material = lru_cache(maxsize=None)(self._loose_material_for)

    def _piece(self, name: str, merit: float) -> Piece:
        layers, slot = self.rules.layers[name], int(self.rules.slot_of[self.rules.positions[name]])
        material = on_chest(layers, self.traits) or telling(layers, self.traits)[0].like
        return Piece(name, slot, material, self.rules.covers[name], merit)

    def _ladder_for(self, material: str) -> list[tuple[float, Piece]]:
        """The torso pieces that a material may become, worst first, each with the reach that it takes to earn it."""
        traits, layers = self.traits, self.rules.layers
        nearest = traits.nearest(material, dict.fromkeys(piece.material for piece in self.torsos))
        kin = [piece for piece in self.torsos if nearest and traits.family(piece.material) == traits.family(nearest)]
        apart = {p.name: min(traits.apart(material, x.like) for x in layers[p.name] if CHEST in x.cells) for p in kin}
        # Of pieces that protect alike, only those most like the material are rungs.
        rungs = [p for p in kin if apart[p.name] == min(apart[q.name] for q in kin if q.merit == p.merit)]
        needs = {piece.name: reach(layers[piece.name], traits.hardness(material), traits) for piece in rungs}
        rungs = list({(p.merit, needs[p.name]): p for p in reversed(rungs)}.values())
        rungs.sort(key=lambda piece: (piece.merit, needs[piece.name]))
        halfway = [(needs[lower.name] + needs[higher.name]) / 2 for lower, higher in pairwise(rungs)]
        return list(zip([0, *halfway], rungs, strict=False))

    def _torso_for(self, material: str, layers: Sequence[Layer]) -> Piece | None:
        traits, ladder = self.traits, self._ladder(material)
        if not ladder:
            return None
        if traits.family(material) == traits.family(lightest := ladder[0][1].material) == PLATE:
            needed = weight(_cover(self.rules.layers[ladder[0][1].name], traits.family(lightest), traits)) / 2
            if weight(_cover(layers, PLATE, traits)) < needed:
                metal = [piece for piece in self.torsos if traits.is_metal(piece.material)]
                return min([ladder[0][1], *metal], key=lambda piece: piece.merit)
        has = reach(layers, traits.hardness(material), traits)
        return [piece for least, piece in ladder if has >= least][-1]

    def _suit_for(self, layers: Sequence[Layer]) -> Piece | None:
        """The best of what each material on the chest would become. Clothing counts only where there is no armor."""
        materials = list(dict.fromkeys(layer.like for layer in layers if CHEST in layer.cells))
        armor = [material for material in materials if self.traits.is_armor(material)]
        # A plate chest over a mail belly is at least a mail shirt.
        hardest = max(map(self.traits.hardness, armor), default=0)
        below = (layer.like for layer in layers if layer.cells & TORSO and self.traits.is_metal(layer.like))
        armor += [material for material in below if self.traits.hardness(material) < hardest]
        earned = [piece for material in armor or materials if (piece := self._torso_for(material, layers))]
        return max(earned, key=lambda piece: (piece.name in self._suits, piece.merit), default=None)

    def _namesake(self, suit: str, layers: Sequence[Layer]) -> Piece | None:
        """The suit of the same name, if it is of the same family too. No game master makes hide of leather armor."""
        material = on_chest(layers, self.traits)
        named = (piece for piece in self.torsos if piece.name in self._suits and piece.name.lower() == suit.lower())
        return next(
            (p for p in named if material and self.traits.family(p.material) == self.traits.family(material)), None
        )

    def _loose_material_for(self, material: str) -> str | None:
        """What a material becomes in pieces other than suits, if the family nearest to it has any."""
        nearest = self.traits.nearest(material, self.materials)
        kin = [each for each in self._loose if nearest and self.traits.family(each) == self.traits.family(nearest)]
        return self.traits.nearest(material, kin)

    def dress(self, source: Iterable[Layer], pinned: Iterable[str] = (), from_suit: str = "") -> list[str]:
        """The pieces for a body with these layers, around any that are `pinned`.

        `from_suit` names the source's own suit, whose helmet is the target suit's own too and not a piece more.
        """
        layers, traits = telling(source, self.traits), self.traits
        outfit = _Outfit(self, body.covered(layers), pinned)
        suit = next((piece for piece in outfit.worn if piece.name in self._suits), None)
        if self._suits and suit is None and (suit := self._namesake(from_suit, layers) or self._suit_for(layers)):
            outfit.put_on(suit)
        wanted: dict[str, Cells] = {}
        for layer in layers:
            if material := self._loose_material(layer.like):
                in_suit = self._stood_for(layer, material, suit, from_suit) if suit else Cells()
                wanted[material] = wanted.get(material, Cells()) | (layer.cells - in_suit)
        for material in sorted(wanted, key=lambda each: -traits.hardness(each)):
            outfit.cover(wanted[material], self._loose[material])
        self._stand_in(outfit, layers, from_suit)
        return outfit.names

    def _stood_for(self, layer: Layer, material: str, suit: Piece, from_suit: str) -> Cells:
        """The cells of a layer for which the target's suit already stands, so that no other piece need."""
        family = self.traits.family(material)
        in_suit = _cover(self.rules.layers[suit.name], family, self.traits)
        if layer.piece != from_suit and CHEST not in layer.cells:
            return in_suit - HEAD  # a helm of its own stays one
        if family != self.traits.family(suit.material):
            return in_suit & HEAD  # an under-layer is worn whatever the suit is lined with
        return in_suit

    def _stand_in(self, outfit: "_Outfit", layers: Sequence[Layer], from_suit: str) -> None:
        """Where the target lacks a hard material, use another, but only one that makes the kit no odder."""
        traits, hard = self.traits, [layer for layer in layers if self.traits.is_hard(layer.like)]
        torso = next((piece.material for piece in outfit.worn if CHEST in piece.cells), None)
        if not self._suits and torso in self._loose and traits.is_metal(str(torso)):
            metal = body.covered(layer for layer in hard if traits.is_metal(layer.like))
            outfit.cover(metal - outfit.hard - {CHEST}, self._loose[str(torso)])
        pieces = self._stand_ins
        no_choice = len({piece.material for piece in pieces}) == 1
        for layer in hard:
            on_its_own = layer.piece != from_suit and CHEST not in layer.cells
            if SKULL in layer.cells - outfit.hard and (on_its_own or no_choice):
                helms = [piece for piece in pieces if piece.cells == {SKULL}]
                nearest = traits.nearest(layer.like, [helm.material for helm in helms])
                outfit.cover(Cells({SKULL}), [helm for helm in helms if helm.material == nearest])
            if on_its_own and no_choice and traits.is_rigid(layer.like):
                same = Cells().union(*(x.cells for x in hard if x.like == layer.like and CHEST not in x.cells))
                outfit.cover(same, pieces)


class _Outfit:
    """A kit as it is being put together, one piece to a slot."""

    def __init__(self, stock: Stock, covered: Cells, pinned: Iterable[str]) -> None:
        rules, self._traits, self._covered = stock.rules, stock.traits, covered
        self.names = list(pinned)
        self.worn = [stock.pieces[name] for name in self.names if name in stock.pieces]
        self._slots = {int(rules.slot_of[rules.positions[name]]) for name in self.names}
        self._suits = set(rules.suits)

    @property
    def hard(self) -> Cells:
        """Where some hard piece is."""
        return Cells().union(*(piece.cells for piece in self.worn if self._traits.is_hard(piece.material)))

    def put_on(self, piece: Piece) -> None:
        """Wear a piece, unless its slot is taken."""
        if piece.slot not in self._slots:
            self.names.append(piece.name)
            self.worn.append(piece)
            self._slots.add(piece.slot)

    def _may_wear(self, piece: Piece, wanted: Cells) -> bool:
        """No torso piece, helm or shoe is added that the source lacks, and a closed helm needs all of its place."""
        if any(cell in piece.cells and cell not in wanted for cell in (CHEST, SKULL)):
            return False
        if FACE in piece.cells and not piece.cells <= wanted:
            return False
        is_shoe = weight(piece.cells & FEET) > weight(piece.cells) / 4
        return not is_shoe or self._covered >= piece.cells & FEET

    def cover(self, wanted: Cells, pieces: Sequence[Piece]) -> None:
        """Put on the pieces, all of one material, that cover more of what is wanted than of what is not."""
        pieces = [piece for piece in pieces if piece.cells & wanted and self._may_wear(piece, wanted)]
        if not pieces:
            return
        alike = (p for p in self.worn if p.material == pieces[0].material and p.name not in self._suits)
        left = wanted.difference(*(piece.cells for piece in alike))
        while pieces := [piece for piece in pieces if piece.slot not in self._slots]:
            # The chest and the skull come first, and are covered however ill the best piece for them fits.
            vital = left & {CHEST, SKULL}
            gains = [(bool(p.cells & vital), weight(p.cells & left) - weight(p.cells - wanted)) for p in pieces]
            best = pieces[gains.index(max(gains))]
            if max(gains) < (False, 0) or not best.cells & left:  # a tie is a pair, where the source has one of them
                return
            self.put_on(best)
            left -= best.cells


@lru_cache(maxsize=64)
def stock(rules: Ruleset, traits: Traits) -> Stock:
    """A ruleset's stock, made once."""
    return Stock(rules, traits)
