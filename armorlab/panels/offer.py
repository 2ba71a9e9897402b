"""What the wardrobe offers at one place on the body: each piece, and what a click on it would do."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from armorlab.analysis.search import places
from armorlab.core import batches, body
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Stat
from armorlab.render.html import stored_words
from armorlab.render.templating import plain, render

PAGE = 30
"""How many pieces are offered at first, and how many more at each asking."""
Risk = Callable[[Sequence[Kit]], list[float]]
"""The chance of a critical in each of some kits; or nothing, if there are no odds."""


class Effect(NamedTuple):
    """What becomes of one number. `gain` is 1 if that is for the better, -1 if for the worse, and otherwise 0."""

    label: str
    change: str
    gain: int


class Entry(NamedTuple):
    """One thing to take `off` or put `on`. If the rules forbid that, `remark` says why and there is no `kit`."""

    act: str
    piece: str
    text: str
    remark: str = ""
    kit: Kit | None = None


def _stats(rules: Ruleset, place: str) -> list[Stat]:
    """The headline, then protection at this place and in general, then costs, and drawbacks last."""
    system, cells = rules.system, places.cells(place)
    here = [stat for stat in system.stats if stat.where and body.cells(stat.where) & cells]
    general = [stat for stat in system.stats if stat.on_card and stat.better and not stat.where]
    general.sort(key=lambda stat: (bool(stat.penalty or stat.felt), stat.name in ("weight", "price")))
    return list(dict.fromkeys([system.stat(system.headline), *here, *general]))


def _from_to(before: str, after: str) -> str:
    return f"stays {after}" if before == after else f"{before} → {after}"


def _effect(stat: Stat, before: Any, after: Any, in_full: bool) -> Effect:
    """A change as a difference; or from one value to the other, if it is wanted `in_full` or they are no amounts."""
    rise = after - before if all(isinstance(value, int | float) for value in (before, after)) else math.nan
    gain = 0 if stat.proxy else stat.better * ((rise > 0) - (rise < 0))
    if in_full or math.isnan(rise) or isinstance(after, bool):
        return Effect(stat.title, _from_to(plain(before), plain(after)), gain)
    return Effect(stat.label, f"{'+' * (rise > 0)}{plain(rise)} {stat.unit}".strip(), gain)


def _effects(kit: Kit, place: str, others: Sequence[Kit], risk: Risk | None) -> list[list[Effect]]:
    """For each of the other kits, how it differs from this one. The headline shows even where it is the same."""
    if not others:
        return []
    rules, found = kit.rules, [list[Effect]() for _ in others]
    columns = rules.compute(batches.of_kits(rules, [k.worn for k in others], [k.given for k in others]))
    for stat in _stats(rules, place):
        before, is_headline = kit.values[stat.name], stat.name == rules.system.headline
        for effects, after in zip(found, columns[stat.name].tolist(), strict=True):
            if is_headline or plain(after) != plain(before):
                effects.append(_effect(stat, before, after, is_headline))
    if risk and (percents := [round(100 * chance) for chance in risk([kit, *others])]):
        now, *later = percents
        for effects, then in zip(found, later, strict=True):
            effects.insert(1, Effect("Critical", _from_to(f"{now}%", f"{then}%"), (then < now) - (then > now)))
    return found


def changed(kit: Kit, act: str, piece: str) -> Kit:
    """The kit after a click on an entry. A page may lag behind the kit, so what is done already is no error."""
    if (act == "on") == (piece in places.worn(kit)):
        return kit
    return places.put_on(kit, piece) if act == "on" else kit.changed(piece)


def _entry(kit: Kit, act: str, piece: str) -> Entry:
    worn = places.worn(kit)
    old = [stored_words(kit.rules, worn[name]) for name in places.replaced(kit, piece)] if act == "on" else []
    entry = Entry(act, piece, stored_words(kit.rules, worn.get(piece, piece)))
    try:
        after = changed(kit, act, piece)
    except ArmorError as error:
        return entry._replace(remark=str(error))
    remarks = [f"in place of {listed(old)}"] if old else []
    dropped = (kit.rules.options[name] for name in kit.given if name not in after.given)
    remarks += [f"no longer {option.label.lower()}" for option in dropped if option.uncovers]
    return entry._replace(remark="; ".join(remarks), kit=after)


def at(kit: Kit, place: str, most: int = PAGE, risk: Risk | None = None) -> str:
    """The offer as HTML. With no place chosen, it lists all that is worn."""
    worn = places.worn(kit)
    if not place:
        texts = {piece: stored_words(kit.rules, text) for piece, text in worn.items()}
        rows = [(Entry("off", piece, words, kit=kit), list[Effect]()) for piece, words in texts.items()]
        return render("offer.html", place="", rows=rows, more=0)
    others = places.best_first(kit, place)
    entries = [_entry(kit, "off", piece) for piece in worn if piece in places.fitting(kit.rules)[place]]
    entries += [_entry(kit, "on", piece) for piece in others[:most]]
    effects = iter(_effects(kit, place, [entry.kit for entry in entries if entry.kit], risk))
    rows = [(entry, next(effects) if entry.kit else []) for entry in entries]
    return render("offer.html", place=place, rows=rows, more=len(others[most:]))
