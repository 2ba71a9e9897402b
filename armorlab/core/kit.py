"""A kit: pieces, their state and the wearer's details, under one ruleset."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from armorlab.core import batches, body, hooks, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, read_keywords, several
from armorlab.core.kit_text import Worn
from armorlab.core.names import Names, quote
from armorlab.core.system import Batch, Columns, Step, Wear

if TYPE_CHECKING:
    from armorlab.core.ruleset import Ruleset

MOST_SWEEP = 1_000_000
Pieces: TypeAlias = str | Worn | Iterable[str | Worn]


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

    @property
    def wear(self) -> dict[str, int]:
        """The options given that hold wear on the whole kit."""
        return {name: value for name, value in self._given.items() if name in self._rules.system.wear_options}

    def __str__(self) -> str:
        return self._text

    @cached_property
    def _text(self) -> str:
        return kit_text.write(self._worn, self._given)

    def __repr__(self) -> str:
        return f"<{self._rules.label} kit: {self}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kit) and (self._rules, str(self)) == (other._rules, str(other))

    def __hash__(self) -> int:
        return hash((self._rules.name, str(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Kit, (self._rules, self._worn, self._given)

    def _repr_html_(self) -> str:
        return hooks.call("html", self)

    def to_markdown(self) -> str:
        """The kit's card as Markdown for a forum post, without its pictures."""
        return hooks.call("markdown", self)

    @cached_property
    def _columns(self) -> Columns:
        return self._rules.compute(self._batch)

    @cached_property
    def values(self) -> Mapping[str, Any]:
        """Stats, options and the figures between them, as plain values: what `stats` and `explain` read."""
        # `kept` alone has a value for each piece, and not one for the kit.
        per_kit = {name: column for name, column in self._columns.items() if name != "kept"}
        return MappingProxyType({name: column.tolist()[0] for name, column in per_kit.items()})

    @cached_property
    def intact(self) -> tuple[Worn, ...]:
        """The pieces that wear has not destroyed."""
        return tuple(compress(self._worn, self._columns["kept"])) if self._rules.system.wears else self._worn

    @property
    def layers(self) -> list[body.Layer]:
        """What the kit puts on the neutral body."""
        options = self._rules.options
        bared = body.cells(" ".join(options[name].uncovers for name in self._given))
        layers = (layer for each in self.intact for layer in self._rules.layers[each.piece])
        return [layer._replace(cells=layer.cells - bared) if bared else layer for layer in layers]

    def stats(self, **options: Any) -> pd.Series[Any]:
        """Every result, as a Series.

        Parameters
        ----------
        **options
            Options that override the kit's own.
        """
        values, index = self.using(**options).values, self._rules.stat_names
        return pd.Series(np.array([values[stat.name] for stat in self._rules.system.stats], dtype=object), index)

    def steps(self) -> list[Step]:
        """The rows of `explain`, as a list."""
        return list(self._rules.system.steps(self, self.values))

    def explain(self, **options: Any) -> pd.DataFrame:
        """Each step of the working: its value, the rule and where the rule comes from.

        Parameters
        ----------
        **options
            Options that override the kit's own.
        """
        return pd.DataFrame(self.using(**options).steps(), dtype=object)

    def sweep(self, **options: Any) -> pd.DataFrame:
        """The stats for every combination of some options.

        Parameters
        ----------
        **options
            For each option, one value or several.
        """
        fields = [self._rules.options[Names(self._rules.options).find(n, "option", self._rules.name)] for n in options]
        axes = {f.name: f.array(f.read_each(v, MOST_SWEEP)) for f, v in zip(fields, options.values(), strict=True)}
        if (size := math.prod(map(len, axes.values()))) > MOST_SWEEP:
            raise ArmorError(f"That sweep has {size:,} rows; the limit is {MOST_SWEEP:,}. Give fewer values.")
        grid = batches.product(axes)
        columns = self._rules.compute(batches.legal(self._rules, batches.repeated(self._batch, grid)))
        return pd.DataFrame(grid | {name: columns[name] for name in self._rules.stat_names})

    def using(self, **options: Any) -> Kit:
        """The same pieces with other options.

        Parameters
        ----------
        **options
            Options that override the kit's own.
        """
        changed = read_keywords(self._rules.options, options, "option", self._rules.name)
        return Kit(self._rules, self._worn, self._given | changed) if changed else self

    def settled(self) -> Kit:
        """The kit without what wear has destroyed, or the wear that went with it."""
        wear = self._rules.system.wear
        return wear.settle(self) if wear else self

    def changed(self, off: Pieces = (), on: Pieces = ()) -> Kit:
        """The kit after taking some pieces off and putting others on.

        Every change of armor comes here. What wear has destroyed is left behind, and the change destroys nothing more.

        Parameters
        ----------
        off, on
            Kit text, or a list of it.
        """
        rules, wear = self._rules, self._rules.system.wear
        less, more = kit_text.read_all(rules, [off]), kit_text.read_all(rules, [on])
        gone, now = [self._find(each.piece) for each in less.worn], self.settled()
        left, options = [each for each in now._worn if each.piece not in gone], kit_text.options_of(more.options)
        if kit_text.SHIELD in dict(less.options):  # a shield that is an option comes off like any other
            options = {kit_text.SHIELD: None} | options
        if wear is None:
            return Kit(rules, [*left, *more.worn], now._given | options)
        return wear.change(now, left, more.worn).using(**options)

    def add(self, *pieces: str) -> Kit:
        """The kit with more pieces.

        Parameters
        ----------
        *pieces
            Pieces or kit text.
        """
        return self.changed(on=kit_text.lines(pieces))

    def remove(self, *pieces: str) -> Kit:
        """The kit without these pieces, which take their share of any wear on the whole kit.

        Parameters
        ----------
        *pieces
            Pieces or kit text.
        """
        return self.changed(off=kit_text.lines(pieces))

    def edited(self, text: str) -> Kit:
        """The kit after its text is edited to `text`.

        That is the kit of the text, unless the text is this kit's with some pieces deleted, added or swapped and the
        wear on the whole kit left as it was. Then those pieces are taken off and put on, as by `changed`.

        Parameters
        ----------
        text
            The kit's new text.
        """
        typed = self._rules.wear(text)
        off = [each for each in self._worn if each.piece not in typed.pieces]
        on = [each for each in typed._worn if each.piece not in self.pieces]
        stay = [each for each in typed._worn if each.piece in self.pieces]
        is_edit = min(len(off), len(on)) <= len(stay) or len(off) == len(on) == 1
        if not (self._rules.system.wears and (off or on) and is_edit and typed.wear == self.wear):
            return typed
        if not self.wear and set(self.intact) & set(stay) <= set(typed.intact):
            return typed  # there is no wear to share, and nothing that was whole is destroyed
        return Kit(self._rules, off + stay, typed._given).changed(off, on)

    def after_battle(self, hits: int, piece: str | None = None) -> Kit:
        """The kit after a battle's hits. What they destroy is gone.

        Parameters
        ----------
        hits
            All the hits taken in one battle.
        piece
            The piece that took them. Unless given, they wear the whole kit.
        """
        wear, now = self._wear_rules(), self.settled()
        return wear.battle(now, Field("hits", "whole").read(hits), None if piece is None else now._find(piece))

    def repaired(self, points: int | None = None, piece: str | None = None) -> Kit:
        """The kit after repair.

        Parameters
        ----------
        points
            How much is restored, with the rest of the wear lost for good. Unless given, all is. Points go first to wear
            on the whole kit, then to the pieces in order.
        piece
            The one piece to repair. Unless given, the whole kit is.
        """
        if points is None and piece is None:
            return self._fully_repaired
        wear, now = self._wear_rules(), self.settled()
        budget = None if points is None else Field("points", "whole").read(points)
        return wear.repair(now, budget, None if piece is None else now._find(piece))

    @cached_property
    def _fully_repaired(self) -> Kit:
        """A party's chart asks this of every member on each move."""
        mended = self._wear_rules().repair(self.settled(), None, None)
        return self if mended == self else mended  # whose stats may be known already

    def _wear_rules(self) -> Wear:
        if self._rules.system.wear is None:
            raise ArmorError(f"{self._rules.label} has no rules for wear or repair.")
        return self._rules.system.wear

    def _find(self, piece: str) -> str:
        """The proper name of one of the kit's pieces."""
        named = [each.piece for each in kit_text.read(self._rules, piece).worn]
        if len(named) != 1 or named[0] not in self.pieces:
            raise ArmorError(f"{quote(piece)} is not a piece of this kit, which has {kit_text.write(self._worn, {})}.")
        return named[0]


Kits: TypeAlias = Kit | Mapping[str, Kit] | Iterable[Kit | Mapping[str, Kit]]
"""A kit, a mapping from name to kit, or several of either."""


def labelled(kits: object, most: int) -> tuple[list[str], list[Kit]]:
    """Labels and kits from a kit, a mapping from name to kit, or a list of either."""
    if isinstance(kits, pd.DataFrame):
        raise ArmorError("Give kits, not a table. For a roster's kits, use al.roster_kits(roster, rules).")
    groups = [kits] if isinstance(kits, Mapping) else several(kits, "kits", most)
    pairs = [pair for each in groups for pair in (each.items() if isinstance(each, Mapping) else [(each, each)])]
    return [str(label) for label, _ in several(pairs, "kits", most)], [as_kit(kit) for _, kit in pairs]


def find_intact(rules: Ruleset, kits: Sequence[Kit]) -> None:
    """Work out `intact` for many kits at once, which takes about as long as for one."""
    if rules.system.wears:
        batch = batches.of_kits(rules, [kit.worn for kit in kits], [kit.given for kit in kits])
        kept = iter(rules.compute(batch)["kept"].tolist())
        for kit in kits:
            kit.intact = tuple(each for each in kit.worn if next(kept))


def as_kit(value: object, name: str = "kit") -> Kit:
    """The value, if it is a kit."""
    if not isinstance(value, Kit):
        raise ArmorError(f"{name} must be a kit, such as al.load('adnd').wear('chain mail'), not {quote(value)}.")
    return value
