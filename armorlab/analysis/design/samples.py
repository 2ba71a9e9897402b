"""The kits on which to try two rulesets, when the user names none."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from armorlab.analysis.design import effects
from armorlab.analysis.search import answers
from armorlab.core import kit_text
from armorlab.core.fields import Field, show
from armorlab.core.kit_text import Worn
from armorlab.core.query import Query
from armorlab.core.ruleset import Ruleset, per_ruleset

MOST_PIECES = 20
MOST_MAGIC = 10


@per_ruleset
def ladder(rules: Ruleset) -> dict[str, str]:
    """The cheapest kit at each level, by what to call it."""
    query = Query(rules)
    if (stat := answers.ladder_stat(query)) is None:
        return {}
    kits, label = answers.levels(query, stat, whole=False), rules.system.stat(stat).label.lower()
    word = {"price": "cheapest", "weight": "lightest"}[query.costs[0]] if query.costs else "simplest"
    return {f"{word} at {label} {show(level)}": text for text, level in zip(kits["pieces"], kits[stat], strict=True)}


def _options(rules: Ruleset) -> list[Field]:
    return [option for option in rules.options.values() if option.name not in rules.system.wear_options]


def _enchanted(rules: Ruleset, worn: Sequence[Worn], most: int) -> list[Worn]:
    limits = rules.max_magic[[rules.positions[each.piece] for each in worn]].tolist()
    return [Worn(each.piece, min(limit, most), each.wear, each.lost) for each, limit in zip(worn, limits, strict=True)]


@per_ruleset
def _alterations(rules: Ruleset) -> list[tuple[str, Any, str]]:
    """Each option with each value that is worth trying, and that in words."""
    every = [(option, value) for option in _options(rules) for value in effects.tried(option)]
    return [(option.name, value, f"{option.label or option.name}: {option.worded(value)}") for option, value in every]


def wearers(rules: Ruleset, text: str) -> Iterator[tuple[str, str, str]]:
    """The same kit with one thing about it altered: that thing, the alteration in words, and the kit's text."""
    worn, pairs = kit_text.read(rules, text)
    pieces, options = list(map(str, worn)), kit_text.options_of(pairs)
    for name, value, words in _alterations(rules):
        yield name, words, kit_text.write(pieces, {**options, name: value})
    for most in (1, MOST_MAGIC):
        enchanted = _enchanted(rules, worn, most)
        if magic := max((each.magic for each in enchanted), default=0):
            yield "magic", f"magic +{magic}", kit_text.write(enchanted, options)


def assorted(rules: Ruleset, count: int, holding: Sequence[str]) -> Iterator[str]:
    """Kits of any pieces on any wearer, the same ones every time. Each has one of the pieces in `holding`, if any."""
    rng, slots = random.Random(0), list(rules.slots.values())
    values: Mapping[str, list[object]] = {option.name: effects.tried(option) for option in _options(rules)}
    for _ in range(count):
        pieces = [rng.choice(slot) for slot in rng.sample(slots, rng.randint(1, min(len(slots), MOST_PIECES)))]
        pieces += [rng.choice(holding)] if holding else []
        worn = [Worn(piece) for piece in {rules.slot_of[rules.positions[each]]: each for each in pieces}.values()]
        options = {name: rng.choice(each) for name, each in values.items() if each and rng.random() < 0.25}
        yield kit_text.write(_enchanted(rules, worn, rng.choice([0, 0, 0, 1, MOST_MAGIC])), options)
