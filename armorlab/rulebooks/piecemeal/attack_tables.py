"""Rolemaster's attack tables as the rules hold them: a user's own in full, or the summaries that ship.

A key names its weapon first. `my sword: 148-150` is a row of totals, and `mace: 14` the summary for one armor type.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from armorlab.core import tables
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Array, Field, show
from armorlab.core.names import Names, listed, quote
from armorlab.core.numerals import is_dash, plain_dashes
from armorlab.core.ruleset import Ruleset, per_tables
from armorlab.core.tables import Table

ARMOR_TYPES = range(1, 21)
SEVERITIES = "ABCDEFGHIJ"
USUAL_SEVERITIES = 5
MOST_TOTAL = 1000
_CELL = re.compile(rf"(\d{{1,3}})([{SEVERITIES}]?)((?<=[A-Z])[SKPGUT])?")
_TOTALS = re.compile(r"(\d{1,4})(?:(?:-|to)(\d{1,4})|\+)?")


def tidy_cell(cell: str) -> str:
    """A cell in its standard spelling. A miss, or a fumble, is 0.

    >>> tidy_cell(" 9 bs"), tidy_cell("F")
    ('9BS', '0')
    """
    text = "".join(cell.split()).upper().removesuffix(".0")
    if text == "F" or is_dash(text):
        return "0"
    if not (found := _CELL.fullmatch(text)):
        raise ArmorError(f"{quote(cell)} is not a result. Write hits and any critical, like 9, 9B or 9BS.")
    return f"{int(found[1])}{found[2]}{found[3] or ''}"


def totals(text: str) -> tuple[int, int]:
    """The lowest and highest total of a row such as `150` or `148-150`."""
    found = _TOTALS.fullmatch("".join(plain_dashes(text).lower().split()))
    ends = sorted(int(end) for end in found.groups() if end) if found else []
    if not ends or ends[-1] > MOST_TOTAL:
        raise ArmorError(f"{quote(text)} is not a total up to {MOST_TOTAL:,}, or a range like 148-150.")
    return ends[0], ends[-1]


def key(weapon: str, low: int, high: int) -> str:
    """The key of a row of totals."""
    return f"{weapon}: {low}" if low == high else f"{weapon}: {low}-{high}"


def parts(row_key: str) -> tuple[str, int, int]:
    """A key's weapon, and the numbers after it."""
    weapon, colon, numbers = row_key.rpartition(":")
    if not colon or not weapon.strip():
        raise ArmorError(f"Write {quote(row_key)} as a weapon, a colon and numbers, like 'my sword: 148-150'.")
    return weapon.strip(), *totals(numbers)


def _tidy_key(row_key: str) -> str:
    return key(*parts(row_key))


def _total(name: str, optional: bool = False) -> Field:
    return Field(name, "whole", high=MOST_TOTAL, optional=optional)


WEAPONS = Table(
    "weapons", (Field("weapon", "text"), Field("fumble", "whole", high=50), Field("missile", "flag")), since=2
)
SUMMARIES = Table(
    "attack_summaries",
    (
        Field("summary", "text", tidy=_tidy_key),
        *map(_total, ("first_total", "first_hits", "top_hits")),
        *(_total(severity, optional=True) for severity in SEVERITIES[:USUAL_SEVERITIES].lower()),
    ),
    part_of="weapons",
    since=2,
)
FULL = Table(
    "attack_tables",
    (
        Field("totals", "text", tidy=_tidy_key),
        *(Field(f"at_{n}", "text", optional=True, tidy=tidy_cell) for n in ARMOR_TYPES),
    ),
    part_of="weapons",
    since=2,
    copied=True,
)
CONSTANTS = Table("attack_constants", tables.constants().fields, closed=True, positive=("summary_top",), since=2)
NAMES = (WEAPONS.name, SUMMARIES.name, FULL.name, CONSTANTS.name)


class Results(NamedTuple):
    """One weapon's table. By armor type, for each total from 0 to the top: the hits, and the severity (0 is none)."""

    hits: Mapping[int, Array]
    severity: Mapping[int, Array]
    is_summary: bool


def _by_weapon(rules: Ruleset, table: Table) -> dict[str, list[tuple[int, int, Mapping[str, Any]]]]:
    """A table's rows for each weapon, in rising order of the numbers in their keys."""
    names, found = Names(rules.rows("weapons")), dict[str, list[tuple[int, int, Mapping[str, Any]]]]()
    for row_key, row in rules.rows(table.name).items():
        weapon, low, high = parts(row_key)
        found.setdefault(names.get(weapon) or weapon, []).append((low, high, row))
    return {weapon: sorted(rows, key=lambda each: each[:2]) for weapon, rows in found.items()}


def _in_full(rows: list[tuple[int, int, Mapping[str, Any]]]) -> Results:
    hits, severity = (np.zeros((len(ARMOR_TYPES), rows[-1][1] + 1), dtype=np.int64) for _ in range(2))
    for low, high, row in rows:
        for i, armor_type in enumerate(ARMOR_TYPES):
            if cell := _CELL.fullmatch(row[f"at_{armor_type}"] or ""):
                hits[i, low : high + 1] = int(cell[1])
                severity[i, low : high + 1] = SEVERITIES.index(cell[2]) + 1 if cell[2] else 0
    return Results(dict(zip(ARMOR_TYPES, hits, strict=True)), dict(zip(ARMOR_TYPES, severity, strict=True)), False)


def _from_summary(rows: list[tuple[int, int, Mapping[str, Any]]], top: int) -> Results:
    """Hits lie on a straight line from the first total that does any to the top, rounded with halves up."""
    each_total, hits, severity = np.arange(top + 1), {}, {}
    for armor_type, _, row in rows:
        run, rise = max(top - row["first_total"], 1), row["top_hits"] - row["first_hits"]
        line = row["first_hits"] + (2 * rise * (each_total - row["first_total"]) + run) // (2 * run)
        hits[armor_type] = np.where(each_total >= row["first_total"], line, 0)
        severity[armor_type] = np.zeros(top + 1, dtype=np.int64)
        for rank, letter in enumerate(SEVERITIES[:USUAL_SEVERITIES].lower(), 1):
            if row[letter] is not None:
                severity[armor_type][row[letter] :] = rank
    return Results(hits, severity, True)


@per_tables(*NAMES)
def results(rules: Ruleset) -> dict[str, Results]:
    """Each weapon's table. One that is there in full is used in place of its summary."""
    top = rules.rows(CONSTANTS.name)["summary_top"]["value"]
    found = {weapon: _from_summary(rows, top) for weapon, rows in _by_weapon(rules, SUMMARIES).items()}
    return found | {weapon: _in_full(rows) for weapon, rows in _by_weapon(rules, FULL).items()}


def breaks(spans: Iterable[tuple[int, int]]) -> Iterable[str]:
    """The gaps and overlaps between rows of totals."""
    for (low, high), (next_low, next_high) in pairwise(sorted(spans)):
        if next_low <= high:
            yield f"the rows {low}-{high} and {next_low}-{next_high} overlap"
        elif next_low > high + 1:
            yield f"no row has the totals between {high} and {next_low}"


@per_tables(*NAMES)
def faults(rules: Ruleset) -> tuple[str, ...]:
    """What would leave an attack with no result, or with two."""
    return tuple(_faults(rules))


def _faults(rules: Ruleset) -> Iterable[str]:
    full, summaries = _by_weapon(rules, FULL), _by_weapon(rules, SUMMARIES)
    for weapon, rows in full.items():
        yield from (f"In attack_tables, for {quote(weapon)}, {fault}." for fault in breaks(row[:2] for row in rows))
    if bare := [quote(weapon) for weapon in rules.rows("weapons") if weapon not in full and weapon not in summaries]:
        yield f"In weapons, {listed(bare)} has no attack table. Give it one with add_weapon, or remove it."
    if not 51 <= (start := rules.rows(CONSTANTS.name)["open_ended_from"]["value"]) <= 101:
        yield f"In attack_constants, open_ended_from must be from 51 to 101, not {show(start)}."
