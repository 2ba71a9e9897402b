"""The table of what people would wear. Each row counts some of a kit's pieces, and says how many there must be.

Rows name slots, materials and bases, and never pieces, so that they hold for pieces that are added or renamed.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from armorlab.core import body
from armorlab.core.fields import Array, Field
from armorlab.core.names import Names, listed, quote, squash
from armorlab.core.ruleset import Ruleset, per_ruleset
from armorlab.core.system import Need
from armorlab.core.tables import Table
from armorlab.rulebooks.piecemeal import judging

OWN = "own"
"""In the column `base`: whichever base the kit has."""
_LISTS = ("if_base", "if_slot", "base", "material", "slot", "except_material", "except_slot")


def _split(text: str | None) -> list[str]:
    return [name.strip() for name in re.split("[;,]", text or "") if name.strip()]


def _names(column: str) -> Field:
    return Field(column, "text", optional=True)


TABLE = Table(
    "wearable",
    (
        Field("rule", "text"),
        *map(_names, _LISTS[:2]),
        Field("covering", "text", optional=True, tidy=body.tidy_coverage),
        *map(_names, _LISTS[2:]),
        *(Field(name, "whole", high=10_000, optional=True) for name in ("min_av", "at_least", "at_most")),
    ),
    since=2,
)


@per_ruleset
def _traits(rules: Ruleset) -> dict[str, tuple[Array, list[str]]]:
    """The pieces' bases, materials, slots and coverage: each as a code for every piece, and the values by code."""
    columns = {name: rules.column("pieces", name) for name in ("material", "slot", "coverage")}
    coded = {name: pd.factorize(column) for name, column in columns.items()}
    coded["base"] = judging.piece_base(rules), judging.lookup(rules).bases
    return {
        name: (codes, [squash(v) if name != "coverage" else v for v in values])
        for name, (codes, values) in coded.items()
    }


def _having(rules: Ruleset, trait: str, names: str) -> Array:
    """Which pieces have one of some bases, materials or slots."""
    (codes, values), wanted = _traits(rules)[trait], set(map(squash, _split(names)))
    return np.array([value in wanted for value in values], dtype=bool)[codes]


def _counted(rules: Ruleset, row: Mapping[str, Any]) -> Array:
    """Which pieces a row counts."""
    found = rules.column("pieces", "av") >= (row["min_av"] or 0)
    if cells := body.cells(row["covering"]):
        codes, coverages = _traits(rules)["coverage"]
        found &= np.array([cells <= body.cells(coverage) for coverage in coverages], dtype=bool)[codes]
    for trait in ("base", "material", "slot"):
        if row[trait]:
            found &= _having(rules, trait, row[trait])
        if row.get(f"except_{trait}"):
            found &= ~_having(rules, trait, row[f"except_{trait}"])
    return found


def _words(row: Mapping[str, Any]) -> str:
    """What a row counts."""
    phrases = {
        "material": "of {}",
        "base": "of {} base",
        "slot": "in the {} slot",
        "except_material": "not of {}",
        "except_slot": "outside the {} slot",
    }
    parts = [phrase.format(listed(_split(row[column]), "or")) for column, phrase in phrases.items() if row[column]]
    parts += [f"of AV {row['min_av']} or more"] if row["min_av"] else []
    parts += [f"over the {body.describe(body.cells(row['covering']))}"] if row["covering"] else []
    return ", ".join(parts).replace("front thorax and front abdomen", "chest")


def needs(rules: Ruleset) -> Iterator[Need]:
    """The table's rules. One that asks for more than any pieces of these rules could give is not applied."""
    bases = judging.lookup(rules).bases[:-1]
    for name, written in rules.rows(TABLE.name).items():
        calling = _having(rules, "slot", written["if_slot"]) if written["if_slot"] else None
        cases: Iterable[str | None] = [None]
        if written["if_base"]:
            cases = [base for base in bases if squash(base) in map(squash, _split(written["if_base"]))]
        elif OWN in map(squash, _split(written["base"])):
            cases = bases
        for base in cases:
            families = [str(base) if squash(each) == OWN else each for each in _split(written["base"])]
            row = {**written, "base": "; ".join(families)}
            counted, most = _counted(rules, row), math.inf if row["at_most"] is None else row["at_most"]
            if counted.sum() >= (least := row["at_least"] or 0):
                case = None if base is None else ("base", base)
                yield Need(name, _words(row), counted.astype(np.int64), least, most, calling, case)


def faults(rules: Ruleset) -> Iterator[str]:
    """Slips in house rows. A name that only the book has is none: its pieces may since have been removed."""
    both = (rules, rules.book)
    known = {
        "base": [base for each in both for base in each.column("armor_types", "base")],
        "material": [material for each in both for material in each.rows("materials")],
        "slot": [slot for each in both for slot in each.column("pieces", "slot")],
    }
    for name, row in rules.rows(TABLE.name).items():
        if row["origin"] != "house":
            continue
        for column in _LISTS:
            trait = column.rpartition("_")[2]
            names = Names([*known[trait], OWN] if column == "base" else known[trait])
            for typed in (typed for typed in _split(row[column]) if names.get(typed) is None):
                yield f"In wearable, {quote(name)} names no {trait} {quote(typed)}. {names.hint(typed)}"
        if row["at_least"] is None and row["at_most"] is None:
            yield f"In wearable, {quote(name)} needs an at_least or an at_most. To do without it, remove its row."
        elif row["at_most"] is not None and (row["at_least"] or 0) > row["at_most"]:
            yield f"In wearable, {quote(name)} has an at_least above its at_most."
