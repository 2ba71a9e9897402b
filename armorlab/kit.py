"""A kit: pieces, their state and the wearer's details, under one ruleset."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from armorlab import batches, body, kit_text
from armorlab.errors import ArmorError
from armorlab.fields import Field, read_keywords, several
from armorlab.kit_text import Worn
from armorlab.names import Names, quote
from armorlab.system import Batch, Columns, Step

if TYPE_CHECKING:
    from armorlab.ruleset import Ruleset

MOST_SWEEP = 1_000_000


class Kit:
    """Armor as worn. Get one from `rules.wear`; every change gives a new kit."""

    def __init__(self, rules: Ruleset, worn: Iterable[Worn], options: Mapping[str, Any]) -> None:
        self._rules = rules
        self._worn = tuple(sorted(worn, key=lambda each: rules.positions[each.piece]))
        self._given = {n: options[n] for n, f in rules.options.items() if options.get(n, f.default) != f.default}
        self._batch: Batch = batches.legal(rules, batches.of_kits(rules, [self._worn], [self._given]))

    @property
    def rules(self) -> Ruleset:
        """The ruleset that judges this kit."""
        return self._rules

    @property
    def worn(self) -> tuple[Worn, ...]:
        """Each piece with its magic and wear."""
        return self._worn

    @property
    def pieces(self) -> tuple[str, ...]:
        """The names of the pieces, in the order of the pieces table."""
        return tuple(each.piece for each in self._worn)

    @property
    def given(self) -> Mapping[str, Any]:
        """The options that are not at their defaults."""
        return MappingProxyType(self._given)

    @property
    def options(self) -> Mapping[str, Any]:
        """Every option and its value."""
        return MappingProxyType({name: field.default for name, field in self._rules.options.items()} | self._given)

    @property
    def wearer(self) -> dict[str, Any]:
        """The options given that describe the wearer, and so outlast a change of armor."""
        return {name: value for name, value in self._given.items() if not self._rules.options[name].is_armor}

    def __str__(self) -> str:
        return kit_text.write(self._worn, self._given)

    def __repr__(self) -> str:
        return f"<{self._rules.name} kit: {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kit) and (self._rules, str(self)) == (other._rules, str(other))

    def __hash__(self) -> int:
        return hash((self._rules.name, str(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Kit, (self._rules, self._worn, self._given)

    def _repr_html_(self) -> str:
        from armorlab.display import card

        return card(self)

    @cached_property
    def _columns(self) -> Columns:
        return self._rules.compute(self._batch)

    @cached_property
    def values(self) -> Mapping[str, Any]:
        """Stats, options and the figures between them, as plain values: what `stats` and `explain` read."""
        per_kit = {name: column for name, column in self._columns.items() if name != "kept"}
        return MappingProxyType({name: column.tolist()[0] for name, column in per_kit.items()})

    @cached_property
    def intact(self) -> tuple[Worn, ...]:
        """The pieces that wear has not destroyed."""
        kept = self._columns["kept"] if self._rules.system.wears else [True] * len(self._worn)
        return tuple(each for each, keep in zip(self._worn, kept, strict=True) if keep)

    @property
    def layers(self) -> list[body.Layer]:
        """What the kit puts on the neutral body."""
        options = self._rules.options
        bared = body.cells(" ".join(options[name].uncovers for name in self._given))
        layers = (layer for each in self.intact for layer in self._rules.layers[each.piece])
        return [layer._replace(cells=layer.cells - bared) for layer in layers]

    def stats(self, **options: Any) -> pd.Series[Any]:
        """Every result, as a Series. Keywords override the kit's options."""
        values, index = self.using(**options).values, self._rules.stat_names
        return pd.Series(np.array([values[stat.name] for stat in self._rules.system.stats], dtype=object), index)

    def steps(self) -> list[Step]:
        """The rows of `explain`, as a list."""
        return list(self._rules.system.steps(self, self.values))

    def explain(self, **options: Any) -> pd.DataFrame:
        """Each step of the working: its value, the rule and where the rule comes from."""
        return pd.DataFrame(self.using(**options).steps(), dtype=object)

    def sweep(self, **options: Any) -> pd.DataFrame:
        """The stats for every combination of the options, each given as one value or several."""
        fields = [self._rules.options[Names(self._rules.options).find(n, "option", self._rules.name)] for n in options]
        axes = {f.name: f.array(f.read_each(v, MOST_SWEEP)) for f, v in zip(fields, options.values(), strict=True)}
        if (size := math.prod(map(len, axes.values()))) > MOST_SWEEP:
            raise ArmorError(f"That sweep has {size:,} rows; the limit is {MOST_SWEEP:,}. Give fewer values.")
        grid = batches.product(axes)
        columns = self._rules.compute(batches.legal(self._rules, batches.repeated(self._batch, grid)))
        return pd.DataFrame(grid | {name: columns[name] for name in self._rules.stat_names})

    def using(self, **options: Any) -> Kit:
        """The same pieces with other options."""
        changed = read_keywords(self._rules.options, options, "option", self._rules.name)
        return Kit(self._rules, self._worn, self._given | changed) if changed else self

    def add(self, *pieces: str) -> Kit:
        """The kit with more pieces. What wear has destroyed is left behind."""
        now, more = self._settled(), kit_text.read_all(self._rules, pieces)
        return Kit(self._rules, now._worn + more.worn, now._given | kit_text.options_of(more.options))

    def remove(self, *pieces: str) -> Kit:
        """The kit without these pieces.

        Wear on the whole kit stays, unless it would destroy what is left: then the pieces take as much as their AV.
        """
        gone = [self._find(each.piece).piece for each in kit_text.read_all(self._rules, pieces).worn]
        now = self._settled()
        left = Kit(self._rules, [each for each in now._worn if each.piece not in gone], now._given)
        if left.intact != left._worn:
            left = left._with_wear(now.values["wear_left"] - now.values["worn_av"] + left.values["worn_av"])
        return left._settled()

    def after_battle(self, hits: int, piece: str | None = None) -> Kit:
        """The kit after a battle's hits, which wear the whole kit or one `piece`. What they destroy is gone."""
        self._must_wear()
        points = Field("hits", "whole").read(hits) // self._rules.constant("hits_per_wear")
        if piece is None:
            return Kit(self._rules, self._worn, self._given | {"wear": self.options["wear"] + points})._settled()
        struck = self._find(piece)
        worn = [each._replace(wear=each.wear + points) if each is struck else each for each in self._worn]
        return Kit(self._rules, worn, self._given)._settled()

    def repaired(self, points: int | None = None, piece: str | None = None) -> Kit:
        """The kit, or one `piece`, after repair: of all its wear, or of only `points` with the rest lost for good.

        Points go first to wear on the whole kit, then to the pieces in order.
        """
        self._must_wear()
        now = self._settled()
        only = None if piece is None else now._find(piece).piece
        budget = math.inf if points is None else Field("points", "whole").read(points)
        mended = []
        for each in [Worn("", 0, now.options["wear"], now.options["lost"]), *now._worn]:
            if only in (None, each.piece):
                restored = min(budget, each.wear)
                budget -= restored
                each = each._replace(wear=0, lost=each.lost + each.wear - int(restored))
            mended.append(each)
        return Kit(self._rules, mended[1:], now._given | {"wear": mended[0].wear, "lost": mended[0].lost})

    def _must_wear(self) -> None:
        if not self._rules.system.wears:
            raise ArmorError(f"{self._rules.name} has no rules for wear or repair; piecemeal has.")

    def _find(self, piece: str) -> Worn:
        named = [each.piece for each in kit_text.read(self._rules, piece).worn]
        for each in self._worn:
            if named == [each.piece]:
                return each
        raise ArmorError(f"{quote(piece)} is not a piece of this kit, which has {kit_text.write(self._worn, {})}.")

    def _with_wear(self, points: int, worn: Iterable[Worn] | None = None) -> Kit:
        """The kit with this much wear in all; what was lost for good is the first to go."""
        wear = min(self.options["wear"], max(points, 0))
        changed = {"wear": wear, "lost": max(points - wear, 0)}
        return Kit(self._rules, self._worn if worn is None else worn, self._given | changed)

    def _settled(self) -> Kit:
        """The kit without what wear has destroyed, or the wear that went with it."""
        return self._with_wear(self.values["wear_left"], self.intact) if self._rules.system.wears else self


def labelled(kits: object, most: int) -> tuple[list[str], list[Kit]]:
    """Labels and kits from a kit, a mapping from name to kit, or a list of either."""
    groups = [kits] if isinstance(kits, Mapping) else several(kits, "kits", most)
    pairs = [pair for each in groups for pair in (each.items() if isinstance(each, Mapping) else [(each, each)])]
    return [str(label) for label, _ in several(pairs, "kits", most)], [as_kit(kit) for _, kit in pairs]


def as_kit(value: object, name: str = "kit") -> Kit:
    """The value, if it is a kit."""
    if not isinstance(value, Kit):
        raise ArmorError(f"{name} must be a kit, such as al.load('adnd').wear('chain mail'), not {quote(value)}.")
    return value
