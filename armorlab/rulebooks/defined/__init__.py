"""`al.define`: a designer's table and plain functions, adapted onto `System`."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from armorlab.core import tables
from armorlab.core.errors import ArmorError, refuse_all
from armorlab.core.fields import Field, several
from armorlab.core.headings import Columns
from armorlab.core.names import Names, quote
from armorlab.core.ruleset import Ruleset
from armorlab.core.sheets import Source
from armorlab.core.system import Combat, System
from armorlab.rulebooks import loading
from armorlab.rulebooks.defined import attacks, catalogue, construction, functions, results

MOST_KITS = 100_000
"""The most kits that a search lists, or attacks that one call works out: each is a call of the user's function."""
_NAME, _WORDS = Field("name", "text"), Field("words", "text", optional=True)


def _mapping(given: object, name: str, like: str) -> Mapping[str, Any]:
    if given is not None and not isinstance(given, Mapping):
        raise ArmorError(f"Give {name} as a mapping, like {like}, not {quote(given)}.")
    return given or {}


def _own_name(typed: object) -> str:
    name = _NAME.read(typed) if isinstance(typed, str) else ""
    if not name or len(name) > 60 or set(name) & set('./\\:*?"<>|'):
        raise ArmorError(f"A system's name is short text with no punctuation, like 'fifth', not {quote(typed)}.")
    if loading.shipped_name(name):
        raise ArmorError(f"armorlab already has a system {name!r}. Choose another name, or change that one with amend.")
    return name


def define(
    name: str,
    pieces: Source,
    stats: Callable[..., Mapping[str, Any]],
    better: Mapping[str, int],
    attack: Callable[..., Any] | None = None,
    totals: Iterable[str] = (),
    *,
    choices: Mapping[str, Iterable[Any]] | None = None,
    hits: Mapping[str, float] | None = None,
    kits: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
    label: str | None = None,
    credit: str | None = None,
    columns: Columns | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Ruleset:
    """A system of your own, from a table and one or two plain functions.

    Parameters
    ----------
    name
        A short name, which its workbooks record.
    pieces
        A DataFrame or a file with `piece` and `slot`. `weight`, `price`, `material`, `coverage` and `max_magic` are
        understood if present, and other columns are yours.
    stats
        `stats(worn, ...)` gives a dict of results. `worn` lists the kit's rows, with their columns and `magic` as
        attributes. Its keywords, which need defaults, become the kit's options. A result may be a die, or a dict from
        hit location to number.
    better
        The stats that rank armor, each with 1 if more is better and -1 if less is. The first is the headline.
    attack
        `attack(kit, bonus, damage, ...)` gives the harm of one attack as an `icepool.Die`. `damage` is a Die, with its
        `dice` and its `modifier` apart too. Its keywords become the situation in `al.odds`.
    totals
        Columns that add up over the pieces, as weight and price do. Each becomes a stat, and a search over totals
        alone is exact at any size.
    choices
        For any keyword of either function, the values that it takes: a list or a range.
    hits
        Your hit table, like `{"head": 1, "torso": 3, "arms": 2, "legs": 2}`. It weights the mean of each result by
        location.
    kits
        Named kits, each as kit text.
    units
        Units to show, like `{"price": "gp"}`.
    label, credit
        What tables and charts call these rules, and whose work they are.
    columns, encoding, sheet
        How to read `pieces`, as for `amend`.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"piece": ["jack", "helm"], "slot": ["body", "head"], "armor": [2, 1]})
    >>> rules = define("plain", table, lambda worn: {"soak": sum(row.armor for row in worn)}, better={"soak": 1})
    >>> rules.wear("jack", "helm").stats().soak
    3
    """
    name = _own_name(name)
    choices, units = _mapping(choices, "choices", "{'size': [1, 2]}"), _mapping(units, "units", "{'price': 'gp'}")
    judge = functions.UserFunction(stats, "stats", ["worn"], choices)
    strike = attack and functions.UserFunction(attack, "attack", ["kit", "bonus", "damage"], choices)
    situation = strike.fields if strike else ()
    functions.check_keywords(judge.fields, situation, choices)

    table = catalogue.read(pieces, several(totals, "totals", 100, least=0), units, columns, encoding, sheet)
    rows = {
        "pieces": table.rows,
        "materials": construction.materials(table.rows),
        "constants": {"magic_per_plus": {"value": 1, "meaning": catalogue.MAGIC_PER_PLUS, "origin": "inferred"}},
        "aliases": {},
        "kits": {
            tables.KITS.key.read(kit): {"pieces": str(text), "origin": "source"}
            for kit, text in _mapping(kits, "kits", "{'guard': 'mail; shield'}").items()
        },
    }
    specs = [table.spec, construction.MATERIALS, tables.constants("magic_per_plus"), tables.ALIASES, tables.KITS]
    if not rows["materials"]:
        specs.remove(construction.MATERIALS)
        del rows["materials"]

    hits = _mapping(hits, "hits", "{'head': 1, 'torso': 3}")
    found = results.Results(judge, table, _mapping(better, "better", "{'armor_class': 1}"), units, hits)
    system = System(
        name=name,
        title=_WORDS.read(label) or name,
        credit=_WORDS.read(credit) or "your own system",
        idea=judge.summary,
        tables=tuple(specs),
        options=judge.fields,
        stats=found.stats,
        headline=found.headline,
        compute=found.compute,
        steps=found.steps,
        combat=Combat(attacks.Attacks(strike, found).blow, situation, "source", most=MOST_KITS) if strike else None,
        layers=construction.layers,
        shields=construction.shields,
        suit_slot=construction.suit_slot(table.rows),
        totals=found.totals,
        most_kits=MOST_KITS,
        max_magic=catalogue.max_magic,
        fingerprint=repr((judge.fingerprint, strike and strike.fingerprint, found.stats, found.headline, found.shares)),
    )
    rules = Ruleset(system, rows).labelled(label)
    refuse_all(list(_faults_of_kits(rules)))
    return rules


def _faults_of_kits(rules: Ruleset) -> Iterable[str]:
    for name in rules.rows("kits"):
        try:
            if Names(rules.positions).get(name):
                raise ArmorError("a piece and a named kit cannot share a name.")
            rules.wear(name).stats()
        except ArmorError as error:
            yield f"In kits, {quote(name)}: {error}"
