"""Names as people type them: any case, any spacing, with a suggestion for a near miss."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from armorlab.core.errors import ArmorError

T = TypeVar("T")
_IGNORED = re.compile(r"[\s_\-\u2010-\u2015\u200b\ufeff'\u2019]+")


def squash(name: object) -> str:
    """The form in which two spellings of one name are equal.

    >>> squash("Ring Half-Helm") == squash("ring halfhelm")
    True
    """
    return _IGNORED.sub("", unicodedata.normalize("NFKC", str(name)).casefold())


def quote(value: object) -> str:
    """A value as an error message shows it."""
    text = str(value)
    text = text if len(text) <= 60 else text[:57] + "..."
    return repr(text) if isinstance(value, str) else text


def listed(items: Iterable[object], word: str = "and") -> str:
    """Items in a sentence: `a, b and c`."""
    *most, last = [str(item) for item in items] or ["nothing"]
    return f"{', '.join(most)} {word} {last}" if most else last


def numbered(names: Sequence[str]) -> list[str]:
    """Names made different from each other.

    >>> numbered(["Guard", "Guard", "Guard (2)"])
    ['Guard', 'Guard (3)', 'Guard (2)']
    """
    taken, counts, labels = set(names), Counter[str](), dict[str, None]()
    for name in names:
        label = name
        while label in labels or (label != name and label in taken):
            counts[name] += 1
            label = f"{name} ({counts[name] + 1})"
        labels[label] = None
    return list(labels)


class Names(Generic[T]):
    """A set of names that is looked up forgivingly."""

    def __init__(self, names: Iterable[T], aliases: Mapping[str, str] | None = None) -> None:
        self._names = {squash(name): name for name in names}
        self._aliases = [(squash(alias), squash(means)) for alias, means in (aliases or {}).items()]

    def get(self, typed: object) -> T | None:
        """The name meant, or None. An alias may stand for a part of the name."""
        key = squash(typed)
        if key in self._names:
            return self._names[key]
        spellings = (key.replace(alias, means) for alias, means in self._aliases if alias in key)
        return next((self._names[spelling] for spelling in spellings if spelling in self._names), None)

    def nearest(self, typed: object, cutoff: float = 0.6) -> T | None:
        """The name that `typed` most resembles, if any does."""
        if squash(typed) in self._names:
            return self._names[squash(typed)]
        close = difflib.get_close_matches(squash(typed)[:100], self._names, n=1, cutoff=cutoff)
        return self._names[close[0]] if close else None

    def hint(self, typed: object) -> str:
        """A sentence that says what to type instead."""
        words = [squash(word) for word in str(typed).split()[:9]]
        words = [dict(self._aliases).get(word, word) for word in words]
        holding = [
            name for key, name in self._names.items() if len("".join(words)) > 2 and all(w in key for w in words)
        ]
        near = self.nearest(typed, 0.9 if holding else 0.6)
        if near is not None or holding:
            return f"Did you mean {listed(map(quote, holding[:6] if near is None else [near]), 'or')}?"
        names = [quote(name) for name in self._names.values()]
        if len(names) > 16:
            akin = [quote(name) for key, name in self._names.items() if any(len(w) > 3 and w in key for w in words)]
            return f"There are {len(names)} names to choose from, such as {listed((akin or names)[:4])}."
        return f"Choose from {listed(names)}." if names else "There are none."

    def find(self, typed: object, what: str, where: str = "") -> T:
        """The name meant, or an error that suggests one."""
        name = self.get(typed)
        if name is None:
            raise ArmorError(f"No {what} {quote(typed)}{f' in {where}' if where else ''}. {self.hint(typed)}")
        return name


def of_systems(names: Iterable[str]) -> Names[str]:
    """Names of systems, which also answer to the way that players write them."""
    return Names(names, {"ad&d": "adnd"})
