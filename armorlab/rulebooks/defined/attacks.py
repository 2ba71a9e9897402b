"""A designer's `attack` function, as the blow of a `System`."""

from functools import cached_property
from numbers import Real
from typing import Any

import icepool
import numpy as np
import pandas as pd

from armorlab.core import batches, progress
from armorlab.core.fields import Array
from armorlab.core.kit import Kit
from armorlab.core.kit_text import Worn
from armorlab.core.names import Names, quote
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.system import Attack, Blow, Columns, Values
from armorlab.rulebooks.defined.catalogue import Row
from armorlab.rulebooks.defined.functions import UserFunction
from armorlab.rulebooks.defined.results import Results

MOST_HARM = 10_000
MOST_REMEMBERED = 20_000


class Target(Kit):
    """The kit that an attack meets. Each stat and option is also an attribute, and `rows` has the pieces' rows."""

    def __init__(self, rules: Ruleset, worn: tuple[Worn, ...], options: Values, results: Results) -> None:
        super().__init__(rules, worn, options)
        self._results = results

    @property
    def rows(self) -> list[Row]:
        """The pieces, as the stats function sees them."""
        return self._results.rows(self.rules, self.worn)

    @cached_property
    def _as_given(self) -> dict[str, Any]:
        """Options and stats, where a die is a die and a dict by location is that dict."""
        return {**self.values, **self.options, **self._results.raw(self.rules, self.worn, self.options)}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, name: str) -> Any:
        known = name if name in self._as_given else Names(self._as_given).get(name)
        if known is None:
            raise AttributeError(f"a kit has no stat or option {name!r}. {Names(self._as_given).hint(name)}")
        return self._as_given[known]

    def stats(self, **options: Any) -> "pd.Series[Any]":
        """Every result as a Series, in which a die is a die and a dict by location is that dict."""
        if options:
            return super().stats(**options)
        names = self.rules.stat_names
        return pd.Series(np.fromiter(map(self._as_given.get, names.tolist()), object), names)


@per_ruleset
def _remembered(rules: Ruleset) -> dict[Any, Array]:
    """A panel asks again for most of what it asked on the move before."""
    return {}


class Attacks:
    """Calls the function for each kit and bonus."""

    def __init__(self, strike: UserFunction, results: Results) -> None:
        self._strike, self._results = strike, results

    def _chances(self, target: Target, bonus: int, damage: icepool.Die, situation: Values) -> Array:
        """The chance of each amount of harm, from 0. Less than 0 counts as 0."""
        harm = self._strike(lambda: target, target, bonus, damage, **situation)
        harm = icepool.Die([harm]) if isinstance(harm, Real) else harm
        if not isinstance(harm, icepool.Die) or harm.is_empty() or not harm.denominator():
            raise self._strike.mistake(target, f"returned {quote(harm)}. Return the harm done, as an icepool Die.")
        outcomes, total = harm.outcomes(), harm.denominator()
        for outcome in (each for each in outcomes if type(each) is not int):
            if not isinstance(outcome, Real) or outcome % 1:
                raise self._strike.mistake(target, f"can do {quote(outcome)} harm. Give whole numbers, as // does.")
        if outcomes[-1] > MOST_HARM:
            raise self._strike.mistake(target, f"can do {outcomes[-1]:,} harm, past the limit of {MOST_HARM:,}.")
        return np.bincount([max(int(each), 0) for each in outcomes], [ways / total for ways in harm.quantities()])

    def blow(self, rules: Ruleset, columns: Columns, attack: Attack) -> Blow:
        """An attack hits, here, if it does any harm."""
        kits, which = batches.distinct(rules, attack.batch)
        situation = {field.name: attack.situation[field.name] for field in self._strike.fields}
        damage, known, found = attack.roll.die(), _remembered(rules), []
        attacker = tuple(damage.items()), damage.modifier, *situation.values()
        if len(known) > MOST_REMEMBERED:
            known.clear()
        for worn, options in kits:
            progress.check()
            target, key = Target(rules, worn, options, self._results), (attacker, worn, *options.values())
            for bonus in attack.bonus.tolist():
                if (chances := known.get((key, bonus))) is None:
                    chances = known[key, bonus] = self._chances(target, bonus, damage, situation)
                found.append(chances)
        harm: Array = np.zeros((len(found), max(2, *map(len, found))))
        for row, chances in zip(harm, found, strict=True):
            row[1 : len(chances)] = chances[1:]
        harm = harm.reshape(len(kits), len(attack.bonus), -1)
        hit = harm.sum(axis=-1)
        harm /= np.where(hit > 0, hit, 1)[..., None]
        return Blow(np.minimum(hit, 1)[which], harm[which])
