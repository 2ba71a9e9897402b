"""Reading what a user asks of a search, as a `Query`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from armorlab.core import body, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, is_blank, read_keywords, several
from armorlab.core.kit import Kit
from armorlab.core.kit_text import Item, Worn
from armorlab.core.names import Names, listed, quote
from armorlab.core.query import COSTS, Limit, Query
from armorlab.core.ruleset import Ruleset, as_rules, per_ruleset

Amounts = Mapping[str, float]
Exact = Mapping[str, float | str]
Gear = str | Kit | Iterable[str | Kit]
Places = str | Iterable[str]
KEYWORDS = ("exactly", "at_least", "at_most", "keep", "exclude", "owned", "cover")
TWO_KITS = (
    "A search can change only one kit that has wear on the whole of it. "
    "Give any other wear piece by piece, like 'mail cowl (wear 3)'."
)


def _items(rules: Ruleset, given: Gear | None, name: str) -> list[Item]:
    """Each kit or line of kit text in an argument. A kit counts as its text."""
    lines = [] if given is None else kit_text.lines([given])
    if any(isinstance(line, Kit) and line.rules.name != rules.name for line in lines):
        raise ArmorError(f"{name} has a kit of another system. Convert it to {rules.name} first, with al.convert.")
    return [kit_text.read(rules, str(line) if isinstance(line, Kit) else line) for line in lines]


class _Holding(NamedTuple):
    """What `keep` or `owned` says: its pieces and options, and the kit among them that has wear on the whole."""

    pieces: tuple[Worn, ...]
    options: dict[str, Any]
    kit: Kit | None


def _holding(rules: Ruleset, given: Gear | None, name: str, keywords: Mapping[str, Any]) -> _Holding:
    """Read `keep` or `owned`. Wear that is not written with some pieces belongs to all of them, worn together."""
    items, wearing = _items(rules, given, name), rules.system.wear_options
    battered = [item for item in items if item.worn and any(value for key, value in item.options if key in wearing)]
    if len(battered) > 1:
        raise ArmorError(TWO_KITS)
    options = kit_text.options_of(pair for item in items for pair in item.options if pair[0] not in keywords)
    wear = {key: value for key, value in {**options, **keywords}.items() if key in wearing and value}
    if not wear:
        return _Holding(tuple(each for item in items for each in item.worn), options, None)
    if battered:
        together = list(battered[0].worn)
        loose = [each for item in items if item is not battered[0] for each in item.worn]
    else:
        together, loose = [each for item in items for each in item.worn], []
    try:
        kit = Kit(rules, together, wear).settled() if together else None
    except ArmorError as error:
        raise ArmorError(f"With wear on the whole kit, {name} must be a kit that can be worn. {error}") from None
    return _Holding((*(kit.worn if kit else ()), *loose), options, kit)


@per_ruleset
def _measures(rules: Ruleset) -> list[str]:
    """The stats that can be made least or greatest."""
    bare = rules.wear().values
    return [stat.name for stat in rules.system.stats if stat.searchable and not isinstance(bare[stat.name], str)]


def _among(rules: Ruleset, typed: object, what: str, choices: list[str]) -> str:
    name = Names(rules.stat_names).find(typed, "stat", rules.label)
    if name not in choices:
        raise ArmorError(f"{what} cannot use {name!r}. Choose {listed(choices, 'or')}.")
    return name


def measure(rules: Ruleset, typed: object, what: str) -> str:
    """The name of a stat that can be made least or greatest."""
    return _among(rules, typed, what, _measures(rules))


def ranking(rules: Ruleset, by: str | None) -> str:
    """The name of the stat that a frontier climbs, which must be known to be better one way."""
    if by is None:
        return rules.system.headline
    return _among(rules, by, "by", [name for name in _measures(rules) if rules.system.stat(name).better])


def _is_text(rules: Ruleset, stat: str, wanted: object) -> bool:
    """Whether a stat is text. If a bare wearer has no value to tell by, the value `wanted` tells."""
    bare = rules.wear().values[stat]
    return isinstance(bare, str) or (is_blank(bare) and isinstance(wanted, str))


def _limits(rules: Ruleset, kind: str, given: Exact) -> Iterable[Limit]:
    keyword = kind.replace(" ", "_")
    if not isinstance(given, Mapping):
        raise ArmorError(
            f"Give {keyword} as stats and values, like {{{rules.system.headline!r}: 5}}, not {quote(given)}."
        )
    for typed, value in given.items():
        name = Names(rules.stat_names).find(typed, "stat", rules.label)
        if kind == "exactly" and _is_text(rules, name, value):
            yield Limit(name, kind, Field(name, "text").read(value))
        else:
            field = Field(measure(rules, name, keyword), "amount", low=0 if name in COSTS else -1e12, high=1e12)
            yield Limit(name, kind, field.read(int(value) if isinstance(value, bool) else value))


def read(
    rules: Ruleset,
    options: Mapping[str, Any],
    exactly: Exact | None = None,
    at_least: Amounts | None = None,
    at_most: Amounts | None = None,
    keep: Gear | None = None,
    exclude: Gear | None = None,
    owned: Gear | None = None,
    cover: Places | None = None,
) -> Query:
    """Check a user's arguments."""
    as_rules(rules)
    kinds = {"exactly": exactly, "at least": at_least, "at most": at_most}
    limits = tuple(limit for kind, given in kinds.items() if given is not None for limit in _limits(rules, kind, given))
    for name in options:
        Names([*rules.options, *KEYWORDS]).find(name, "keyword")
    keywords = read_keywords(rules.options, options, "option", rules.name)
    details = {key: value for key, value in keywords.items() if key not in rules.system.wear_options}
    mine = _holding(rules, owned, "owned", keywords)
    musts = _holding(rules, keep, "keep", details)
    if musts.kit and not mine.kit:
        musts = _holding(rules, keep, "keep", keywords)  # a keyword overrides the kit's own wear
    if mine.kit and musts.kit and not set(musts.kit.worn) <= set(mine.kit.worn):
        raise ArmorError(TWO_KITS)
    wearer, kit = mine.options | musts.options | keywords, mine.kit or musts.kit
    if kit:
        wearer = {key: value for key, value in wearer.items() if key not in rules.system.wear_options}
        kit = kit.using(**wearer)
    kept = Kit(rules, dict.fromkeys(musts.pieces), wearer)
    excluded = tuple(each.piece for item in _items(rules, exclude, "exclude") for each in item.worn)
    if both := [quote(name) for name in kept.pieces if name in excluded]:
        raise ArmorError(f"keep and exclude both name {listed(both)}. Take it out of one.")
    places = [] if cover is None else several(cover, "cover", 100, least=0)
    named = [body.describe(body.cells(str(place))) for place in places if str(place).strip()]
    covered = tuple(dict.fromkeys(words.replace(" and ", ", ") for words in named))  # as `body.cells` reads them
    return Query(rules, limits, kept.worn, excluded, mine.pieces, covered, tuple(kept.given.items()), kit)


def starting_from(kit: Kit, options: Mapping[str, Any], **limits: Any) -> Query:
    """The question of how to change a kit, whose pieces are free. `limits` are those of `read`."""
    rules = kit.rules
    for name in options:
        Names([*rules.options, *KEYWORDS]).find(name, "keyword")
    kit = kit.using(**options).settled()
    wearer = {name: value for name, value in kit.options.items() if name not in rules.system.wear_options}
    asked = read(rules, wearer, **limits)
    if asked.kit and not set(asked.kit.worn) <= set(kit.worn):
        raise ArmorError(TWO_KITS)
    spare = Counter(asked.owned) - Counter(asked.kit.worn if asked.kit else ())
    return replace(asked, owned=(*kit.worn, *spare.elements()), kit=kit, thrifty=True)
