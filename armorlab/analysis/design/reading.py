"""Reading the same kit texts under two rulesets."""

from collections.abc import Iterator, Sequence

from armorlab.analysis.design.effects import Side
from armorlab.core import batches, kit_text
from armorlab.core.ruleset import Ruleset
from armorlab.core.system import Batch
from armorlab.core.tables import NOTHING


class _Reader:
    """Reads kit text under some rules. It may name pieces that only the `other` rules have."""

    def __init__(self, rules: Ruleset, other: Ruleset) -> None:
        self._rules, self._seen = rules, dict[str, kit_text.Item]()
        lacking = other.positions.keys() - rules.positions.keys()
        self._foreign = {name for name in lacking if not rules.piece_names.get(name) and not rules.kit_names.get(name)}

    def _is_hopeless(self, text: str) -> bool:
        # Finding what a name that these rules lack might have meant is slow, and nobody would read it.
        return len(text) > kit_text.MOST_CHARACTERS or not self._foreign.isdisjoint(text.split("; "))

    def read(self, texts: Sequence[str]) -> tuple[Batch, set[int]]:
        """A kit for each text, and the places of those that cannot be read."""
        hopeless, problems = {i for i, text in enumerate(texts) if self._is_hopeless(text)}, batches.Problems()
        readable = [NOTHING if i in hopeless else text for i, text in enumerate(texts)]
        batch = batches.of_text(self._rules, readable, self._seen, problems)
        return batch, hopeless | {int(row) for row, _, _ in problems}


class Readers:
    """Reads each text under both rulesets, but only once if it must mean the same under each."""

    def __init__(self, before: Ruleset, after: Ruleset) -> None:
        self._rulesets, self._old = (before, after), _Reader(before, after)
        self._new = None if kit_text.vocabulary(before) == kit_text.vocabulary(after) else _Reader(after, before)

    def read(self, texts: Sequence[str]) -> Iterator[tuple[Side, set[int]]]:
        """Under each ruleset: a kit for each text, and the places of those that cannot be worn, which mean nothing."""
        old = self._old.read(texts)
        new = self._new.read(texts) if self._new else old
        for rules, (batch, unread) in zip(self._rulesets, (old, new), strict=True):
            yield Side(rules, batch), unread | {int(row) for row, _, _ in batches.illegal(rules, batch)}
