"""Which of a user's headings are our columns: the one reader of headings, for rosters, `evaluate` and `amend`."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field
from armorlab.core.names import Names, quote, squash
from armorlab.core.numerals import UNITS

Columns = Mapping[str, str | None]
"""The user's headings, each with our name for it, or None for a column that is the user's own."""
OWN = " (own)"
"""A heading that ends so is never read as one of ours."""
LONGEST = 200
_OTHER_WORDS = {
    "weight": ("wt",),
    "price": ("pr", "cost"),
    "material": ("made of",),
    "coverage": ("covers",),
    "armor_class": ("ac",),
    "armor_type": ("at",),
    **{
        score: (score[:3],) for score in ("strength", "constitution", "dexterity", "intelligence", "wisdom", "charisma")
    },
}
_BRACKETS = re.compile(r"\s*[(\[].*")


def is_own(heading: object) -> bool:
    """Whether a heading is marked as the user's own."""
    return squash(heading).endswith(squash(OWN))


def checked(columns: object, ours: Iterable[str], where: str) -> Columns:
    """A `columns` argument, with our names properly spelt."""
    if columns is None:
        return {}
    if not isinstance(columns, Mapping):
        raise ArmorError(f"Give columns as {{'your heading': 'our name'}}, not {quote(columns)}.")
    names = Names(ours)
    return {str(k): None if name is None else names.find(name, "column", where) for k, name in columns.items()}


@lru_cache(maxsize=1024)
def _spellings(name: str, label: str, unit: str) -> list[str]:
    """As keys: a field's name, the label that panels and cards show, and its short forms, with or without its unit."""
    units = UNITS.get(unit, (unit,)) if unit else ()
    endings = ["", *(form for each in units for form in (each, f"({each})", f"[{each}]", f"in {each}"))]
    words = filter(None, [name, label, *_OTHER_WORDS.get(name, ())])
    return [_key(f"{word} {ending}") for word in words for ending in endings]


def _key(heading: object) -> str:
    return squash(heading).rstrip(".:").replace(".)", ")").replace("armour", "armor")


class Header:
    """The columns wanted of a table. The first field is the `key`, without which a row is not the header."""

    def __init__(self, fields: Sequence[Field], columns: Columns | None = None) -> None:
        self.fields = {field.name: field for field in fields}
        self.key = fields[0].name
        self.remarks = {field.name for field in fields if field.remark}
        # A unit alone is a heading only where one column has it. "Gold" and "d" too often mean something else.
        units = Counter(field.unit for field in fields)
        self._names: dict[str, str | None] = {
            _key(word): field.name
            for field in fields
            if units[field.unit] == 1
            for word in UNITS.get(field.unit, ())[:3]
            if word != "gold"
        }
        self._names |= {key: f.name for f in fields for key in _spellings(f.name, f.label, f.unit)}
        self._names |= {_key(field.name): field.name for field in fields}
        self._mapped = {_key(theirs): ours for theirs, ours in (columns or {}).items()}
        self._names |= {theirs: ours for theirs, ours in self._mapped.items() if ours is None or ours in self.fields}

    def name(self, heading: object) -> str | None:
        """Which of our columns a heading is, if any."""
        return self._names.get(_key(heading)) if isinstance(heading, str) and len(heading) < LONGEST else None

    def is_mapped(self, heading: str) -> bool:
        """Whether `columns` says what a heading is."""
        return _key(heading) in self._mapped

    def is_settled(self, heading: str) -> bool:
        """Whether a heading is ours, or the user has said what it is."""
        return bool(self.name(heading)) or self.is_mapped(heading) or is_own(heading)

    def score(self, row: Sequence[Any]) -> tuple[int, int]:
        """How many wanted columns a row names, then how many cells hold text; (0, 0) without the key."""
        names = [self.name(cell) for cell in row if isinstance(cell, str) and cell.strip()]
        return (len(set(names) - {None}), len(names)) if self.key in names else (0, 0)

    def positions(self, headings: Sequence[str], place: str) -> dict[str, int]:
        """Where each wanted column is. A column of its exact name wins over one that only resembles it."""
        exact = {name for heading in headings if (name := self.name(heading)) and self._is_exact(heading, name)}
        found: dict[str, int] = {}
        for i, heading in enumerate(headings):
            name = self.name(heading)
            if name is None or (name in exact and not self._is_exact(heading, name)):
                continue
            if name in found:
                raise ArmorError(
                    f"{place} has two columns for {name!r}: {quote(headings[found[name]])} and {quote(heading)}. "
                    f"Keep one, or end the other's heading with{OWN}."
                )
            found[name] = i
        return found

    def _is_exact(self, heading: str, name: str) -> bool:
        return _key(_BRACKETS.sub("", heading)) == _key(name) or self.is_mapped(heading)

    def resembled(self, heading: str, absent: Iterable[str]) -> str | None:
        """The absent column that a heading was probably meant to be."""
        word = _key(_BRACKETS.sub("", heading[:LONGEST]))
        fields = [self.fields[name] for name in absent]
        forms = {key: f.name for f in fields for key in _spellings(f.name, f.label, f.unit)}
        near = Names(form for form in forms if len(form) > 3 or form == word).nearest(word, cutoff=0.8)
        begun = (name for name in forms.values() if len(word) > 2 and _key(name).startswith(word))
        return forms[near] if near else next(begun, None)
