"""What a designer's `stats` function gives, as the stats of a `System`."""

import math
import operator
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

import icepool
import numpy as np

from armorlab.core import batches, body, dice, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import DECIMALS, Array, show
from armorlab.core.kit import Kit
from armorlab.core.kit_text import Worn
from armorlab.core.names import Names, listed, quote, squash
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.system import Batch, Columns, Stat, Step, Values, named_sum
from armorlab.rulebooks.defined import hit_table
from armorlab.rulebooks.defined.catalogue import Catalogue, Row
from armorlab.rulebooks.defined.functions import UserFunction, label_for

MOST_PLACES_ON_CARD = 6
_TAKEN = Names(["kept", "kit", "name", "piece", "pieces", "cost", "buy", "drop", "replaces", "better", "worse"])
_NUMBER, _FLAG, _TEXT, _DIE, _PLACES = "a number", "True or False", "text", "a die", "a dict by location"
_BY_PLACE = (
    "The keys of a dict are places such as head, torso, arms and legs, or those in al.locations(). For protection "
    "by kind of damage, give each kind its own result, like {'cut': {'head': 2}, 'fire': {'head': 0}}."
)


def _kind(value: object) -> str | None:
    """What sort of result a value is; None if it is none that a stat can be."""
    kinds = {bool | np.bool_: _FLAG, Real: _NUMBER, str: _TEXT, icepool.Die: _DIE, Mapping: _PLACES}
    return next((kind for types, kind in kinds.items() if isinstance(value, types)), None)


def _number(value: Any) -> int | float:
    """A result as a plain number: a die gives its mean."""
    if type(value) is int:
        return value
    amount = math.nan if value is None else float(value.mean() if isinstance(value, icepool.Die) else value)
    return int(amount) if amount.is_integer() else round(amount, DECIMALS)


def _roll(value: Any) -> str:
    """What to roll for a result, which may be a plain number."""
    return dice.label(value) if isinstance(value, icepool.Die) else show(value)


def _key(text: str) -> str:
    return "_".join(text.lower().replace("-", " ").split())


@per_ruleset
def _remembered_rows(rules: Ruleset) -> dict[Worn, dict[str, Any]]:
    return {}


class Results:
    """The stats of a defined system. They are found by trying the function on nothing, and on each piece alone."""

    def __init__(
        self,
        judge: UserFunction,
        table: Catalogue,
        better: Mapping[str, Any],
        units: Mapping[str, str],
        hits: Mapping[str, Any],
    ) -> None:
        self._judge, self._table = judge, table
        self._kinds: dict[str, str | None] = {}
        self._places: dict[str, dict[Any, str]] = {}
        self._rolled: set[str] = set()  # the results that have dice by location
        self._has_hit_table = bool(hits)
        defaults = {field.name: field.default for field in judge.fields}
        probes = [(), *((Worn(piece),) for piece in table.rows)]
        for worn in probes:
            rows = [Row(table.cells(each.piece, table.rows[each.piece])) for each in worn]
            self._learn(worn, self._call(worn, rows, defaults))
        blows = hit_table.by_cell(hits)
        self.shares = {
            name: [sum(blows[cell] for cell in body.cells(str(place))) for place in places]
            for name, places in self._places.items()
        }
        for name in (name for name, shares in self.shares.items() if not any(shares)):
            raise ArmorError(f"By hits, no blow lands on {listed(self._places[name], 'or')}, so {name} has no mean.")
        stats = [*self._own_stats(units), *self._total_stats()]
        self._check_names(stats)
        self.stats, self.headline = self._ranked(stats, better)

    def _text(self, worn: Iterable[Worn], options: Values) -> str:
        given = {
            field.name: options[field.name] for field in self._judge.fields if options[field.name] != field.default
        }
        return kit_text.write(worn, given)

    def _call(self, worn: tuple[Worn, ...], rows: list[Row], options: Values) -> Mapping[str, Any]:
        given = self._judge(lambda: self._text(worn, options), rows, **options)
        if (
            not isinstance(given, Mapping)
            or isinstance(given, icepool.Die)
            or not all(isinstance(k, str) for k in given)
        ):
            cause = f"returned {quote(given)}. Return a dict of results, like {{'armor_class': 15}}."
            raise self._judge.mistake(self._text(worn, options), cause)
        if self._kinds and given.keys() != self._kinds.keys():
            cause = (
                f"gave {listed(given)}, but for nothing worn it gave {listed(self._kinds)}. Give the same each time."
            )
            raise self._judge.mistake(self._text(worn, options), cause)
        return given

    def _learn(self, worn: tuple[Worn, ...], given: Mapping[str, Any]) -> None:
        """Note the kind of each result, and the locations of those that have them."""
        kit = kit_text.write(worn, {})
        for name, value in given.items():
            kind, known = _kind(value), self._kinds.get(name)
            if kind is None and value is not None:
                cause = f"gave {quote(value)} for {name}. A result is a number, text, a die or a dict by location."
                raise self._judge.mistake(kit, cause)
            # Nothing worn may give 0 where armor gives a die.
            self._kinds[name] = kind if known is None or (known, kind) == (_NUMBER, _DIE) else known
            for place in value if kind == _PLACES else ():
                try:
                    body.cells(str(place))
                except ArmorError as error:
                    cause = f"gave {name} for {quote(place)}. {_BY_PLACE} {error}"
                    raise self._judge.mistake(kit, cause) from None
                if _kind(value[place]) == _DIE:
                    self._rolled.add(name)
                self._places.setdefault(name, {})[place] = f"{name}_{_key(str(place))}"
            self._checked(kit, name, value)

    def _checked(self, kit: object, name: str, value: Any) -> Any:
        """A result, if it is of the kind that this stat has."""
        expected = self._kinds[name] or _NUMBER
        allowed = (_NUMBER, _DIE) if expected == _DIE else (expected,)
        if _kind(value) not in allowed and (value is not None or expected == _PLACES):
            cause = f"gave {quote(value)} for {name}, which is {expected} for other kits. Give one kind each time."
            raise self._judge.mistake(kit, cause)
        for place, each in value.items() if expected == _PLACES else ():
            if place not in self._places[name]:
                cause = f"gave {name} for {quote(place)}, but not with one piece on. Give the same locations each time."
                raise self._judge.mistake(kit, cause)
            if _kind(each) not in (_NUMBER, _DIE):
                cause = f"gave {quote(each)} for {name} at {place}. Give a number or a die."
                raise self._judge.mistake(kit, f"{cause} {_BY_PLACE}" if _kind(each) == _PLACES else cause)
        for die in (each for each in (value.values() if expected == _PLACES else [value]) if _kind(each) == _DIE):
            if die.is_empty() or not all(isinstance(outcome, Real) for outcome in die.outcomes()):
                raise self._judge.mistake(kit, f"gave a die for {name} that does not roll numbers.")
        return value

    def _own_stats(self, units: Mapping[str, str]) -> Iterator[Stat]:
        for name, kind in self._kinds.items():
            label, unit, places = label_for(name), units.get(name, ""), self._places.get(name, {})
            yield Stat(name, f"{label}, mean" if kind == _PLACES else label, unit=unit)
            if kind == _DIE:
                yield Stat(f"{name}_mean", f"{label}, mean", unit=unit)
            for place, stat in places.items():
                where = body.tidy_coverage(str(place))
                on_card = sum(map(len, self._places.values())) <= MOST_PLACES_ON_CARD
                number = Stat(stat, f"{label}, {place}", unit=unit, where=where, on_card=on_card, family=name)
                if name in self._rolled:
                    yield number._replace(on_card=False, dice=f"{stat}_dice")
                    yield Stat(f"{stat}_dice", f"{label} dice, {place}", on_card=on_card)
                else:
                    yield number

    def _total_stats(self) -> Iterator[Stat]:
        for field in self._table.spec.fields:
            for name in (name for name, column in self._table.totals.items() if column == field.name):
                if name not in self._kinds:
                    yield Stat(name, label_for(name), -1 if name in ("weight", "price") else 0, field.unit)
                elif name not in ("weight", "price"):
                    raise ArmorError(f"{name} is both in totals and a result of {self._judge.title}. Keep one.")

    def _check_names(self, stats: list[Stat]) -> None:
        options, names = Names(field.name for field in self._judge.fields), [squash(stat.name) for stat in stats]
        for stat in stats:
            if _TAKEN.get(stat.name) or names.count(squash(stat.name)) > 1:
                raise ArmorError(f"The stat {quote(stat.name)} has a name that is already in use. Rename it.")
            if option := options.get(stat.name):
                raise ArmorError(
                    f"{option} is both a keyword of {self._judge.title} and a stat, so one column would mean two "
                    f"things. Rename one, as in base_{option}."
                )

    def _ranked(self, stats: list[Stat], better: Mapping[str, Any]) -> tuple[tuple[Stat, ...], str]:
        """The stats, ranked as `better` says, and the headline. A die is ranked by its mean."""
        names, signs = Names(stat.name for stat in stats), {}
        if not better:
            raise ArmorError("better needs at least the headline stat, like {'armor_class': 1}.")
        for typed, sign in better.items():
            name = names.find(typed, "stat", "your results, for better")
            if sign not in (1, -1) or self._kinds.get(name) == _TEXT:
                raise ArmorError(
                    f"In better, {name} must be a stat that is a number, with 1 if more is better or -1 if less is."
                )
            signs[f"{name}_mean" if self._kinds.get(name) == _DIE else name] = int(sign)
        ranked = (stat._replace(better=signs.get(stat.name, signs.get(stat.family, stat.better))) for stat in stats)
        # A designer's other ranked results are drawbacks that a conversion should mention.
        drawbacks = [name for name in list(signs)[1:] if not self._places.get(name) and name not in ("weight", "price")]
        felt = (stat._replace(felt=stat.label.lower()) if stat.name in drawbacks else stat for stat in ranked)
        headline = next(iter(signs))
        return tuple(sorted(felt, key=lambda stat: stat.name != headline)), headline

    def totals(self, rules: Ruleset, wearer: Values) -> list[str]:
        """The stats that add up over the pieces. A weight or a price that the function works out itself does not."""
        return [name for name in self._table.totals if name not in self._kinds]

    def rows(self, rules: Ruleset, worn: Iterable[Worn]) -> list[Row]:
        """A kit's rows. Each call gets its own, so a function that changes one harms nothing."""
        known = _remembered_rows(rules)
        for each in worn:
            if each not in known:
                known[each] = self._table.cells(each.piece, rules.rows("pieces")[each.piece])
        return [Row(known[each], each.magic) for each in worn]

    def raw(self, rules: Ruleset, worn: tuple[Worn, ...], options: Values) -> dict[str, Any]:
        """A kit's results as the function gave them."""
        given = self._call(worn, self.rows(rules, worn), options)
        return {
            name: value
            if type(value) is int and self._kinds[name] == _NUMBER
            else self._checked(_Lazy(self._text, worn, options), name, value)
            for name, value in given.items()
        }

    def _flat(self, given: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
        """Results as stats."""
        for name, value in given.items():
            kind = self._kinds[name]
            if kind == _PLACES:
                at = {place: _number(value.get(place, 0)) for place in self._places[name]}
                shares = self.shares[name]
                yield name, _number(sum(map(operator.mul, shares, at.values())) / sum(shares))
                yield from ((self._places[name][place], each) for place, each in at.items())
                if name in self._rolled:
                    yield from ((f"{stat}_dice", _roll(value.get(p, 0))) for p, stat in self._places[name].items())
            elif kind == _DIE:
                yield name, _roll(value)
                yield f"{name}_mean", _number(value)
            elif kind == _TEXT:
                yield name, str(value or "")
            else:
                yield name, bool(value) if kind == _FLAG else _number(value)

    def compute(self, rules: Ruleset, batch: Batch) -> Columns:
        """Every stat of N kits. The function is called once for each distinct kit."""
        kits, which = batches.distinct(rules, batch)
        if batch.size == 0:
            kits = [((), {field.name: field.default for field in self._judge.fields})]
        found = [dict(self._flat(self.raw(rules, worn, options))) for worn, options in kits]
        columns = {name: _array([each[name] for each in found])[which] for name in found[0]}
        for name in self.totals(rules, {}):
            amounts = rules.column("pieces", self._table.totals[name])
            # A piece with no price is not sold, and so has no total. Any other empty cell adds nothing.
            columns[name] = batch.total(amounts if name == "price" else np.nan_to_num(amounts))
        return columns

    def steps(self, kit: Kit, values: Values) -> Iterator[Step]:
        """The working of one kit: what the function was given, and what it gave."""
        rules, pieces = kit.rules, kit.rules.rows("pieces")
        made, totals = rules.origin(pieces=kit.pieces), self.totals(rules, {})
        unsaid = (
            "slot",
            "origin",
            "material",
            "coverage",
            "max_magic",
            "shield_size",
            *map(self._table.totals.get, totals),
        )
        for each in kit.worn:
            row = pieces[each.piece]
            cells = [
                f"{name.replace('_', ' ')} {show(value)}"
                for name, value in row.items()
                if name not in unsaid and value is not None
            ]
            yield Step(label_for(row["slot"]), str(each), ", ".join(cells) or "worn", row["origin"])
        wearer = ", ".join(f"{name.replace('_', ' ')} {show(value)}" for name, value in kit.options.items())
        rolls = {stat.name: stat.dice for stat in self.stats if stat.dice}
        for stat in (stat for stat in self.stats if not stat.family and stat.name not in rolls.values()):
            rule = f"by {self._judge.title}" + (f", with {wearer}" if wearer else "")
            if stat.name in totals:
                parts = [pieces[name][self._table.totals[stat.name]] for name in kit.pieces]
                unsold = stat.name == "price" and None in parts
                rule = (
                    "a piece is not sold"
                    if unsold
                    else named_sum(zip(kit.pieces, (part or 0 for part in parts), strict=True))
                )
            elif places := self._places.get(stat.name):
                between = "; " if stat.name in self._rolled else ", "
                listing = between.join(
                    f"{place} {show(values[rolls.get(name, name)])}" for place, name in places.items()
                )
                origin = made if self._has_hit_table else "inferred"
                yield Step(stat.title, values[stat.name], f"weighted by share of blows: {listing}", origin)
                continue
            yield Step(stat.title, values[stat.name], rule, made)


class _Lazy:
    """Text that is only made if a message needs it."""

    def __init__(self, make: Any, *arguments: Any) -> None:
        self._make, self._arguments = make, arguments

    def __str__(self) -> str:
        return str(self._make(*self._arguments))


def _array(values: list[Any]) -> Array:
    return np.array(values, dtype=object if isinstance(values[0], str) else None)
