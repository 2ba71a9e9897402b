"""Before and after: which kits a house rule changes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice
from typing import Any, NamedTuple, TypeGuard

import pandas as pd

from armorlab.analysis.design import effects, samples
from armorlab.analysis.design.effects import Change, Side
from armorlab.analysis.design.reading import Readers
from armorlab.core import kit_text, progress
from armorlab.core.errors import ArmorError
from armorlab.core.fields import several
from armorlab.core.kit import Kit
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.core.sheets import Source
from armorlab.core.tables import NOTHING
from armorlab.files.roster_files import open_roster

MOST_KITS = 100_000
MOST_ALTERED = 40
"""The most kits of the sample that are tried on other wearers."""
MOST_SLOW = 30
"""The most changed pieces that meet attacks which are worked out one by one."""
FEW = 8
"""How many of the other wearers for each option are attacked. All have their stats compared."""
ASSORTED, ASSORTED_ATTACKED = 300, 60
CHUNK = 2500
WEARABLE = "wearable"
STATS, ODDS, WEAR = range(3)
Kits = Source | Mapping[str, Kit | str] | Iterable[Kit | str] | Kit
Found = dict[str, list[Change]]
"""By kit text. A kit that does not differ is absent."""


class Difference(NamedTuple):
    """A row of `compare`."""

    kit: str
    stat: str
    before: Any
    after: Any
    pieces: str


class Altered(NamedTuple):
    """The kit text `plain` with one thing about it altered."""

    plain: str
    label: str
    text: str


class _Comparison:
    def __init__(self, before: Ruleset, after: Ruleset) -> None:
        self.before, self.after = before, after
        self._readers = Readers(before, after)
        self._touched = cache(self._touches)
        self.unworn: dict[str, None] = {}
        """The kits so far that neither ruleset allows."""

    @cached_property
    def edited(self) -> dict[str, None]:
        """The pieces that both have, in rows that differ."""
        old, new = self.before.rows("pieces"), self.after.rows("pieces")
        return dict.fromkeys(piece for piece, row in old.items() if piece in new and row != new[piece])

    @cached_property
    def is_general(self) -> bool:
        """Whether anything differs but pieces and named kits, and so may touch a kit of any pieces."""
        old, new = self.before, self.after
        if (old.system.fingerprint, old.settings, old.tables) != (new.system.fingerprint, new.settings, new.tables):
            return True
        return any(old.rows(table) != new.rows(table) for table in old.tables if table not in ("pieces", "kits"))

    def _touches(self, part: str) -> bool:
        """Whether a part of kit text names an edited piece, or means something else under each ruleset."""
        old, new = (kit_text.read(rules, part) for rules in (self.before, self.after))
        return old != new or any(each.piece in self.edited for each in old.worn)

    def _may_differ(self, text: str) -> bool:
        """For a kit that both rulesets allow."""
        return self.is_general or any(map(self._touched, kit_text.parts(text)))

    def _in_both(self, texts: Sequence[str]) -> tuple[Found, list[str], tuple[Side, Side]]:
        """The kits that only one ruleset allows; then those of the rest that may differ, as text and under each."""
        (old, not_old), (new, not_new) = self._readers.read(texts)
        self.unworn |= dict.fromkeys(texts[i] for i in sorted(not_old & not_new))
        found = {texts[i]: [Change(WEARABLE, i in not_new, i in not_old)] for i in not_old ^ not_new}
        refused = not_old | not_new
        both = [i for i, text in enumerate(texts) if i not in refused and self._may_differ(text)]
        return found, [texts[i] for i in both], (old.only(both), new.only(both))

    def _of_chunk(self, texts: Sequence[str], depths: Mapping[str, int]) -> Found:
        found, both, sides = self._in_both(texts)
        if not both:
            return found
        changes = effects.of_stats(*sides)
        attacked, worn = ([i for i, text in enumerate(both) if depths[text] >= depth] for depth in (ODDS, WEAR))
        is_exposed = effects.exposed(*sides)
        attacked = [i for i in attacked if is_exposed[i] and not (i in changes and effects.is_slow(self.before))]
        for probe, places in ((effects.of_odds, attacked), (effects.of_wear, worn)):
            for i, more in probe(*(side.only(places) for side in sides)).items():
                changes.setdefault(places[i], []).extend(more)
        return found | {both[i]: each for i, each in changes.items()}

    def of(self, depths: Mapping[str, int]) -> Found:
        """What differs in each kit, as far as its depth: its `STATS`, its `ODDS` too, or its `WEAR` as well."""
        texts, found = list(depths), dict[str, list[Change]]()
        with progress.bar("Comparing kits", len(texts)) as bar:
            for start in range(0, len(texts), CHUNK):
                found |= self._of_chunk(chunk := texts[start : start + CHUNK], depths)
                bar.update(len(chunk))
        return found

    def _pieces(self) -> list[str]:
        """The pieces whose stats or rows differ, and then those that only one ruleset has."""
        old, new = self.before, self.after
        both = [piece for piece in old.positions if piece in new.positions]
        tried = both if self.is_general else list(self.edited)
        _, alone, sides = self._in_both(tried or [NOTHING])
        changed = {alone[i] for i in effects.of_stats(*sides)} if alone else set()
        unseen = (piece for piece in both if piece not in changed and (piece in self.edited or self._is_rewritten))
        changed |= set(islice(unseen, MOST_SLOW if effects.is_slow(old) else None))
        return [*(piece for piece in both if piece in changed), *sorted(set(old.positions) ^ set(new.positions))]

    @property
    def _is_rewritten(self) -> bool:
        return self.before.system.fingerprint != self.after.system.fingerprint

    def _enchantments(self) -> Iterable[str]:
        """For each piece whose limit of magic differs, the piece at the higher limit."""
        for piece in self.edited:
            old, new = (int(rules.max_magic[rules.positions[piece]]) for rules in (self.before, self.after))
            if old != new:
                yield f"{piece} +{max(old, new)}"

    def _level(self, changes: Iterable[Change]) -> int:
        """2 if a kit differs as it stands, 1 if only its odds do, and 0 if neither does."""
        plain, stats = [change.name for change in changes if not change.when], self.before.stat_names
        if any(name in stats or name == WEARABLE for name in plain):
            return 2
        return int(any(c.name not in stats and c.name not in (effects.WEAKEN, effects.RUIN) for c in changes))

    def _with_guesses(self, texts: Iterable[str], groups: Iterable[list[str]], attacked: int) -> Found:
        """What differs in some kits, and in groups of others that nobody asked about, of which a few are attacked."""
        asked, guesses = dict.fromkeys(texts, WEAR), list[dict[str, int]]()
        for group in groups:
            guesses.append(dict.fromkeys(group, STATS) | dict.fromkeys(group[:: len(group) // attacked + 1], ODDS))
        with suppress(ArmorError):  # a designer's function may refuse some of the guesses
            return self.of({text: depth for each in (*guesses, asked) for text, depth in each.items()})
        found: Found = {}
        for each in guesses:
            with suppress(ArmorError):
                found |= self.of(each)
        return found | self.of(asked)

    def _other_wearers(self, kits: Mapping[str, str]) -> list[list[Altered]]:
        """For each option, and for magic, some of the kits whose stats are alike, with that altered."""
        labels = {text: label for label, text in reversed(list(kits.items()))}
        differing = self.of(dict.fromkeys(labels, STATS))
        alike = (text for text in dict.fromkeys(kits.values()) if text not in differing and text not in self.unworn)
        quiet = sorted(filter(self._may_differ, alike), key=lambda text: text not in self.edited)
        groups: dict[str, list[Altered]] = {}
        for plain in quiet[:MOST_ALTERED]:
            for option, words, text in samples.wearers(self.before, plain):
                groups.setdefault(option, []).append(Altered(plain, f"{labels[plain]} ({words})", text))
        return list(groups.values())

    def _assorted(self) -> Found:
        """The shortest of many kits that differs, for a change that shows only when pieces or options combine."""
        holding = [] if self.is_general else list(self.edited)
        groups = [list(samples.assorted(rules, ASSORTED, holding)) for rules in (self.before, self.after)]
        found = self._with_guesses([], groups, FEW if effects.is_slow(self.before) else ASSORTED_ATTACKED)
        return {text: found[text] for text in sorted(found, key=lambda text: (len(text), text))[:1]}

    def sample(self, labels: tuple[str, str]) -> tuple[dict[str, str], Found]:
        """Kit text by label, and what differs in those kits. `labels` are what to call the two rulesets."""
        old, new = self.before, self.after
        kits = {name: str(kit) for rules in (old, new) for name, kit in rules.kits().items()}
        kits |= {text: text for text in (*self._pieces(), *self._enchantments())}
        for label, rules in zip(labels, (old, new), strict=True):
            known = set(kits.values())
            kits |= {f"{name} ({label})": text for name, text in samples.ladder(rules).items() if text not in known}
        if NOTHING not in kits.values():
            kits.setdefault("no armor", NOTHING)
        groups = self._other_wearers(kits)
        found = self._with_guesses(kits.values(), ([each.text for each in group] for group in groups), FEW)
        for group in groups:  # one example of what each option reveals is enough
            for plain, label, text in group:
                if text in found and self._level(found[text]) > self._level(found.get(plain, [])):
                    kits[label] = text
                    break
        if found.keys().isdisjoint(kits.values()) and (self.is_general or self.edited):
            found = self._assorted()
            kits = {text: text for text in found}
        return kits, found


def compare(before: Ruleset, after: Ruleset, kits: Kits | None = None) -> pd.DataFrame:
    """A row for each result of each kit that differs between two rulesets: `kit`, `stat`, `before`, `after`, `pieces`.

    The results are the stats; the odds under the first attack that shows a difference, such as `hit (attacks=2)`; and,
    where armor wears, the `hits_to_weaken` and the `hits_to_ruin` a kit in one battle.

    Parameters
    ----------
    before, after
        Two rulesets of one system.
    kits
        A roster or its path, a mapping from name to kit, or several kits or kit texts. Unless given, they are the named
        kits, the cheapest kit at each level under each ruleset, each changed piece on its own, and an example of any
        change that shows only on other wearers.
    """
    return pd.DataFrame(differences(before, after, kits), columns=list(Difference._fields), dtype=object)


def ends(before: Ruleset, after: Ruleset) -> tuple[str, str]:
    """What to call two rulesets that are compared."""
    return ("before", "after") if before.label == after.label else (before.label, after.label)


def differences(
    before: Ruleset, after: Ruleset, kits: Kits | None = None, labels: tuple[str, str] | None = None
) -> list[Difference]:
    """The rows of `compare`. The rulesets go by their `ends`, unless given other `labels`."""
    if as_rules(before, "before").name != as_rules(after, "after").name:
        raise ArmorError(
            f"compare takes two rulesets of one system. For {before.name} to {after.name}, use al.convert."
        )
    comparison = _Comparison(before, after)
    if kits is None:
        sample, found = ({}, {}) if before == after else comparison.sample(labels or ends(before, after))
        pairs = list(sample.items())
    else:
        named = _roster(kits, before, after) if _is_roster(kits) else kits
        given = named.items() if isinstance(named, Mapping) else ((k, k) for k in several(named, "kits", MOST_KITS))
        pairs = [(str(label), kit if isinstance(kit, str) else _text(before, kit)) for label, kit in given]
        found = comparison.of({text: WEAR for _, text in pairs})
        for text in comparison.unworn:
            before.wear(text)  # the user's own kit fits neither ruleset, and this raises the reason
    return [Difference(label, c.heading, c.before, c.after, text) for label, text in pairs for c in found.get(text, ())]


def _is_roster(kits: object) -> TypeGuard[Source]:
    is_file_name = isinstance(kits, str) and kits.lower().endswith((".csv", ".xlsx"))
    return is_file_name or isinstance(kits, pd.DataFrame | os.PathLike)


def _roster(source: Source, before: Ruleset, after: Ruleset) -> dict[str, Kit]:
    """Each wearer's kit under a ruleset that allows it."""
    old = open_roster(source, before, lenient=True)
    new = open_roster(source, after, lenient=True) if old.refused else old
    return {label: (new if row in old.refused else old).kit(row) for row, label in enumerate(old.labels)}


def _text(rules: Ruleset, kit: object) -> str:
    """The text of a kit, or of a list of pieces."""
    return str(kit if isinstance(kit, Kit) else rules.wear(kit))  # type: ignore[arg-type]
