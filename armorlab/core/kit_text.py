"""Kit text: `mail hauberk +10 (wear 2); leather cap; quickness_bonus=15`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, read_keywords, several, show
from armorlab.core.names import Names, quote, squash
from armorlab.core.tables import BARE, NOTHING

if TYPE_CHECKING:
    from armorlab.core.ruleset import Ruleset

SEPARATORS = ";,\n"
MOST_CHARACTERS = 20_000
MOST_LINES = 5000
MOST_PROBLEMS = 10
SHIELD = "shield"
_SPLIT = re.compile(f"[{SEPARATORS}]")
_PART = re.compile(rf"[^{SEPARATORS}\s]([^{SEPARATORS}]*[^{SEPARATORS}\s])?")
_STATE = re.compile(r"\(\s*(wear|lost)\s*[=:]?([^()]*)\)", re.IGNORECASE)
_MAGIC = re.compile(r"^([-+] ?[\d.]+)|\(?([-+] ?[\d.]+)\)?$")


class Worn(NamedTuple):
    """One piece as it is worn: its magic, its repairable wear, and the AV that it has lost for good."""

    piece: str
    magic: int = 0
    wear: int = 0
    lost: int = 0

    def __str__(self) -> str:
        state = [f"+{self.magic}"] if self.magic else []
        state += [f"({name} {value})" for name, value in (("wear", self.wear), ("lost", self.lost)) if value]
        return " ".join([self.piece, *state])


class Item(NamedTuple):
    """What the text between two separators means: a piece, an option, or all that a named kit holds."""

    worn: tuple[Worn, ...] = ()
    options: tuple[tuple[str, Any], ...] = ()


def write(worn: Iterable[Worn | str], options: Mapping[str, Any]) -> str:
    """Pieces and options as one line."""
    pieces = [str(each) for each in worn]
    if not pieces and not isinstance(options.get(SHIELD), str):
        pieces = [NOTHING]
    return "; ".join([*pieces, *(_option_text(name, value) for name, value in options.items())])


def _option_text(name: str, value: object) -> str:
    """An option as `name=value`; but a shield that is an option reads like any other armor, as `normal shield`."""
    return f"{value} {name}" if name == SHIELD and isinstance(value, str) else f"{name}={show(value)}"


def parts(text: str) -> list[str]:
    """What stands between the separators."""
    return _SPLIT.split(text)


def read(rules: Ruleset, text: object, named: bool = True) -> Item:
    """Everything in a line of kit text."""
    if not isinstance(text, str):
        raise ArmorError(f"Name each piece as text, like {next(iter(rules.positions))!r}, not {quote(text)}.")
    if len(text) > MOST_CHARACTERS:
        raise ArmorError(f"Kit text is limited to {MOST_CHARACTERS:,} characters; this has {len(text):,}.")
    items, problems = [], []
    for part in parts(text):
        try:
            items.append(rules.read_part(part, named))
        except ArmorError as error:
            problems.append(str(error))
            if len(problems) == MOST_PROBLEMS:
                break
    if problems:
        raise ArmorError(" ".join(problems))
    return _joined(items)


def lines(texts: Iterable[object]) -> list[Any]:
    """Lines of kit text, from any mix of single lines and lists, sets or Series of them."""
    found: list[object] = []
    for text in texts:
        is_one = isinstance(text, str | Worn | Mapping | pd.DataFrame)
        found += [text] if is_one else several(text, "pieces", MOST_LINES, least=0)
    return found


def read_all(rules: Ruleset, texts: Iterable[object]) -> Item:
    """Everything in several lines of kit text, or lists of them. A piece that is already read stands for itself."""
    return _joined([Item((line,)) if isinstance(line, Worn) else read(rules, line) for line in lines(texts)])


def _joined(items: list[Item]) -> Item:
    return Item(tuple(w for each in items for w in each.worn), tuple(o for each in items for o in each.options))


def _called(rules: Ruleset) -> str:
    """What players call the rules, in a sentence. A title that is a plain word needs no capital there."""
    return rules.name if rules.title.lower() == rules.name else rules.title


def vocabulary(rules: Ruleset) -> list[Any]:
    """All of the rules that `item` goes by, and the order of the pieces."""
    named = list(rules.positions), rules.rows("kits"), list(rules.aliases.items())
    return [*named, rules.options, rules.max_magic.tolist(), rules.system.wears]


def item(rules: Ruleset, text: str, named: bool = True) -> Item:
    """The meaning of one part of kit text. A named kit cannot hold another, so `named` is off inside one."""
    text = " ".join(text.split())
    if text in rules.positions:
        return Item((Worn(text),))
    if squash(text) in BARE:
        return Item()
    state = {}
    for name, value in _STATE.findall(text):
        if name.lower() in state:
            raise ArmorError(f"{quote(text)} gives its {name.lower()} twice. Keep one.")
        state[name.lower()] = Field(name.lower(), "whole", high=100_000).read(value)
    name, magic = _STATE.sub("", text).strip(), "0"
    if not rules.piece_names.get(name) and "=" not in name[1:] and (found := _MAGIC.search(name)):
        name, magic = _MAGIC.sub("", name, count=1).strip(), (found[1] or found[2]).replace(" ", "")
    if piece := rules.piece_names.get(re.sub(r"/ ?2$", "", name)):
        if any(state.values()) and not rules.system.wears:
            raise ArmorError(f"{_called(rules)} has no rules for wear. Write {piece!r} alone.")
        return Item((Worn(piece, _magic(rules, piece, magic), **state),))
    kits = rules.rows("kits") if named else {}
    if kit := rules.kit_names.get(text) if named else None:
        return read(rules, kits[kit]["pieces"], named=False)
    if SHIELD in rules.options and "=" not in text and SHIELD in text.lower():
        return Item((), ((SHIELD, rules.options[SHIELD].read(re.sub(f"(?i) {SHIELD}$", "", text))),))
    option, equals, value = text.partition("=")
    if equals and option:
        return Item((), tuple(read_keywords(rules.options, {option.strip(): value}, "option", _called(rules)).items()))
    hint = Names([*rules.positions, *kits], rules.aliases).hint(name)
    if re.search(r"&|\b(and|with)\b", name):
        hint = "Put a semicolon or a comma between pieces."
    raise ArmorError(f"No piece {quote(name)} in {_called(rules)}. {hint}")


def _magic(rules: Ruleset, piece: str, typed: str) -> int:
    most = int(rules.max_magic[rules.positions[piece]])
    if not most and typed.strip("+0"):
        raise ArmorError(f"{piece!r} cannot be magical in {_called(rules)}. Write it without {typed}.")
    return int(Field(f"The magic on {piece!r}", "whole", high=most).read(typed))


def options_of(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Options from kit text, refusing one that is given two values."""
    options: dict[str, Any] = {}
    for name, value in pairs:
        if options.setdefault(name, value) != value:
            raise ArmorError(f"{name} is given twice, as {show(options[name])} and {show(value)}. Keep one.")
    return options


def spelling(rules: Ruleset, part: str) -> str:
    """One part of kit text as the tables spell it."""
    if (kit := rules.kit_names.get(part)) and not rules.piece_names.get(part):
        return kit
    worn, options = item(rules, part)
    return _option_text(*options[0]) if options else write(worn, {})


def respeller(rules: Ruleset) -> Callable[[str], str]:
    """A function that gives kit text in its own order and punctuation, with each name properly spelt."""
    proper = cache(partial(spelling, rules))
    return lambda text: _PART.sub(lambda match: proper(match[0]), text.strip()) or NOTHING
