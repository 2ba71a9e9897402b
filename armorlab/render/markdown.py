"""Our own HTML as Markdown, so that a post says just what the card or the table does.

`panels/copy.js` writes tables in the same way for pages that have no Python, and a browser test holds the two alike.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import lxml.html

from armorlab.core.ruleset import Ruleset
from armorlab.render import html

if TYPE_CHECKING:
    from armorlab.analysis.conversion.convert import Conversion
    from armorlab.core.kit import Kit

_INLINE = ("b", "code", "span")


def _escaped(words: str) -> str:
    """Text that no Markdown reader takes for markup. As in a browser, a line break becomes a space."""
    return re.sub(r"[\\`*_\[\]<>|~^$]|&(?=#?\w+;)", r"\\\g<0>", re.sub(r"\s+", " ", words))


def _paragraph(line: str) -> str:
    """A line that is not taken for a heading or a list."""
    return re.sub(r"^(\d+(?=[.)](?: |$))|(?=[-+#=]))", r"\1\\", line.strip())


def _table(rows: Sequence[Sequence[str]]) -> str:
    head, *body = ([_escaped(cell).strip() for cell in row] for row in rows)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))


def _has(element: Any, name: str) -> bool:
    return f"armorlab-{name}" in element.classes


def _blocks(element: Any) -> Iterator[str]:
    if _has(element, "figure"):
        return
    if element.tag == "table":
        yield _table([[cell.text_content() for cell in row] for row in element.iter("tr")])
        return
    line = _escaped(element.text or "")
    for are_tiles, group in groupby(element, lambda child: _has(child, "tile")):
        children = list(group)
        if are_tiles:
            yield _paragraph(line)
            yield _table([("Stat", "Value"), *((label.text_content(), n.text_content()) for n, label in children)])
            line = _escaped(children[-1].tail or "")
            continue
        for child in children:
            if child.tag in _INLINE:
                words = _escaped(child.text_content()).strip()
                line += f"**{words}**" if child.tag == "b" and words else words
            else:
                yield _paragraph(line)
                yield from _blocks(child)
                line = ""
            line += _escaped(child.tail or "")
    yield _paragraph(line)


def of_element(element: Any) -> str:
    """The words, tiles and tables in an element, without its pictures."""
    return "\n\n".join(filter(None, _blocks(element))) + "\n"


def of_html(content: str) -> str:
    """The same, from HTML."""
    legal = re.sub(r"[\x00-\x08\x0b-\x1f]", " ", content)
    return of_element(lxml.html.fragment_fromstring(f"<div>{legal}</div>"))


def of_value(value: Kit | Ruleset | Conversion) -> str:
    """What a notebook shows for a value, with no table cut short."""
    return of_html(html.ruleset(value, whole=True) if isinstance(value, Ruleset) else html.of_value(value))
