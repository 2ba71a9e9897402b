"""Reading what a user asks of a search, as a `Query`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from armorlab.analysis.search import foes
from armorlab.analysis.search.foes import Against
from armorlab.core import body, kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, is_blank, read_keywords, several
from armorlab.core.kit import Kit
from armorlab.core.kit_text import Item, Worn
from armorlab.core.names import Names, listed, quote, squash
from armorlab.core.query import COSTS, COUNT, Limit, Query, made_of
from armorlab.core.ruleset import Ruleset, as_rules, per_ruleset
from armorlab.core.system import Stat, Values

Amounts = Mapping[str, float]
Exact = Mapping[str, float | str]
Gear = str | Kit | Iterable[str | Kit]
Places = str | Iterable[str]
KEYWORDS = ("exactly", "at_least", "at_most", "keep", "exclude", "owned", "cover", "materials", "wearable", "against")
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
def _bare(rules: Ruleset) -> Values:
    """The stats of a wearer with no armor, which show the kind of each."""
    return rules.wear().values


def _named(query: Query, typed: object) -> str:
    """The stat that a name means. The number of pieces is also plain `pieces`."""
    rules = query.rules
    stats = [*query.odds, *(stat.name for stat in rules.system.stats)]
    if isinstance(typed, str) and typed in stats:
        return typed
    if squash(typed) == "pieces":
        return COUNT.name
    unasked = [each.name for each in foes.USUAL] if rules.system.combat and not query.foe else []  # for the hint
    return Names([COUNT.name, *unasked, *stats]).find(typed, "stat", rules.label)


def _among(query: Query, typed: object, what: str, fits: Callable[[Stat], bool]) -> str:
    name, stats = _named(query, typed), query.stats_known
    if not any(stat.name == name and fits(stat) for stat in stats):
        choices = [stat.name for stat in stats if fits(stat)]
        raise ArmorError(f"{what} cannot use {name!r}. Choose {listed(choices, 'or')}.")
    return name


def _is_measure(rules: Ruleset, stat: Stat) -> bool:
    """Whether a stat can be made least or greatest. Any that is better one way is a number."""
    return stat.searchable and (stat.better != 0 or not isinstance(_bare(rules)[stat.name], str))


def measure(query: Query, typed: object, what: str) -> str:
    """The name of a stat that can be made least or greatest."""
    return _among(query, typed, what, partial(_is_measure, query.rules))


def ranking(query: Query, by: str | None) -> str:
    """The name of the stat that a frontier climbs, which must be known to be better one way."""
    if by is None:
        return query.foe.protection if query.foe else query.rules.system.headline
    return _among(query, by, "by", lambda stat: stat.searchable and stat.better != 0 and stat != COUNT)


def _is_text(rules: Ruleset, stat: Stat, wanted: object) -> bool:
    """Whether a stat is text. If a bare wearer has no value to tell by, the value `wanted` tells."""
    if stat.better:
        return False
    bare = _bare(rules)[stat.name]
    return isinstance(bare, str) or (is_blank(bare) and isinstance(wanted, str))


def _limits(query: Query, kind: str, given: Exact) -> Iterable[Limit]:
    for typed, value in given.items():
        name = _named(query, typed)
        if kind == "exactly" and _is_text(query.rules, query.stat(name), value):
            yield Limit(name, kind, Field(name, "text").read(value))
            continue
        measure(query, name, kind.replace(" ", "_"))
        low, high = (0 if name in (*COSTS, COUNT.name) else -1e12), 1e12
        if name in query.odds and query.stat(name).unit == foes.CHANCE:
            low, high = 0, 1  # so that 60 is not taken for 60%
        yield Limit(
            name, kind, Field(name, "amount", low=low, high=high).read(int(value) if isinstance(value, bool) else value)
        )


@per_ruleset
def _materials(rules: Ruleset) -> list[str]:
    return list(dict.fromkeys(material for piece in rules.positions for material in made_of(rules, piece)))


def _parts(text: str) -> list[str]:
    return [part.strip() for part in kit_text.parts(text) if part.strip()]


def _left_out(rules: Ruleset, exclude: Gear | None, materials: Places | None) -> tuple[list[str], list[str]]:
    """The pieces and the materials that must not be worn. A name of both a piece and a material means the piece."""
    if exclude is None and materials is None:
        return [], []
    known, gear, barred = Names(_materials(rules), rules.aliases), [], []
    for line in [] if exclude is None else kit_text.lines([exclude]):
        for part in _parts(line) if isinstance(line, str) else [line]:
            material = known.get(part) if isinstance(part, str) else None
            if material and not rules.piece_names.get(part) and not rules.kit_names.get(part):
                barred.append(material)
            else:
                gear.append(part)
    if materials is not None:
        typed = [part for line in several(materials, "materials", 1000) for part in _parts(str(line))]
        allowed = [known.find(part, "material", rules.label) for part in typed]
        barred += [material for material in _materials(rules) if material not in allowed]
    return [each.piece for item in _items(rules, gear, "exclude") for each in item.worn], list(dict.fromkeys(barred))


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
    materials: Places | None = None,
    wearable: bool = False,
    against: Against | None = None,
    goal: object = None,
) -> Query:
    """Check a user's arguments. A `goal` or a limit that is a result of odds brings in the usual attacker."""
    as_rules(rules)
    kinds = {"exactly": exactly, "at least": at_least, "at most": at_most}
    for kind, given in kinds.items():
        if given is not None and not isinstance(given, Mapping):
            example = f"{{{rules.system.headline!r}: 5}}"
            raise ArmorError(f"Give {kind.replace(' ', '_')} as stats and values, like {example}, not {quote(given)}.")
    named_stats = [goal, *(typed for given in kinds.values() for typed in given or ())]
    has_foe = against is not None or any(foes.is_result(rules, typed) for typed in named_stats)
    attacker, overrides = foes.split(rules, against)
    for name in options:
        Names([*rules.options, *KEYWORDS]).find(name, "keyword")
    keywords = read_keywords(rules.options, {**options, **overrides}, "option", rules.name)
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
    excluded, barred = _left_out(rules, exclude, materials)
    if both := [quote(name) for name in kept.pieces if name in excluded]:
        raise ArmorError(f"keep and exclude both name {listed(both)}. Take it out of one.")
    places = [] if cover is None else several(cover, "cover", 100, least=0)
    named = [body.describe(body.cells(str(place))) for place in places if str(place).strip()]
    covered = tuple(dict.fromkeys(words.replace(" and ", ", ") for words in named))  # as `body.cells` reads them
    query = Query(
        rules,
        keep=kept.worn,
        exclude=tuple(excluded),
        owned=mine.pieces,
        cover=covered,
        options=tuple(kept.given.items()),
        kit=kit,
        foe=foes.read(kept, attacker) if has_foe else None,
        wearable=Field("wearable", "flag").read(wearable),
        barred=tuple(barred),
    )
    return query.limited(*(limit for kind, given in kinds.items() for limit in _limits(query, kind, given or {})))


def starting_from(kit: Kit, options: Mapping[str, Any], **limits: Any) -> Query:
    """The question of how to change a kit, whose pieces are free. `limits` are those of `read`."""
    rules = kit.rules
    for name in options:
        Names([*rules.options, *KEYWORDS]).find(name, "keyword")
    attacker, overrides = foes.split(rules, limits.get("against"))
    kit = kit.using(**{**options, **overrides}).settled()
    if overrides:
        limits["against"] = attacker
    wearer = {name: value for name, value in kit.options.items() if name not in rules.system.wear_options}
    asked = read(rules, wearer, **limits)
    if asked.kit and not set(asked.kit.worn) <= set(kit.worn):
        raise ArmorError(TWO_KITS)
    spare = Counter(asked.owned) - Counter(asked.kit.worn if asked.kit else ())
    return replace(asked, owned=(*kit.worn, *spare.elements()), kit=kit, thrifty=True)
