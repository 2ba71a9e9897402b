"""HTML for notebooks, panels and print: the values that fill each template."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from armorlab.core import kit_text
from armorlab.core.fields import show
from armorlab.core.kit import Kit
from armorlab.core.names import listed
from armorlab.core.ruleset import Ruleset, labels
from armorlab.render import figure, protection
from armorlab.render.templating import part, plain, render

if TYPE_CHECKING:
    from armorlab.analysis.conversion.convert import Conversion

MOST_ROWS = 60
_STATES = {"wear": "(worn down by {})", "lost": "({} lost for good)"}
_ORIGINS = {
    "source": "stated in the system's own rules",
    "supplied": "a published figure that those rules need but leave out",
    "inferred": "armorlab's own judgement, where the rules are silent",
    "house": "changed or added by your house rules",
}
_RESTS_ON = {"inferred": "Rests on inferred values", "house": "Rests on house rules"}


def text(value: object) -> str:
    """Any value as HTML text."""
    return part("text", value)


def _option_words(rules: Ruleset | None, name: str, typed: str) -> str:
    if rules is None:
        label = name.replace("_", " ")
        return label if typed == show(True) else f"{label}: {typed}"
    field = rules.options[name]
    label = field.label or name.replace("_", " ")
    if field.kind == "flag":
        return label if typed == show(True) else f"{label}: no"
    return f"{label} {typed}" if field.kind in ("whole", "amount") else f"{label}: {field.worded(typed)}"


def _part_words(rules: Ruleset | None, item: str) -> str:
    name, equals, typed = item.partition("=")
    if equals and (name.isidentifier() if rules is None else name in rules.options):
        return _option_words(rules, name, typed)
    return re.sub(r"\((wear|lost) (\d+)\)", lambda found: _STATES[found[1]].format(found[2]), item)


def stored_words(rules: Ruleset | None, stored: str) -> str:
    """Kit text as armorlab wrote it, in players' words. The rules need not allow the kit, or know its pieces.

    With no rules, an option goes by its own name.
    """
    return "; ".join(_part_words(rules, item) for item in stored.split("; "))


def kit_words(kit: Kit) -> str:
    """A kit as plain text to be read, and not typed back: `mail hauberk (worn down by 2); Quickness bonus 15`."""
    return stored_words(kit.rules, str(kit))


def line(value: object) -> str:
    """Any value on a line of its own."""
    return part("line", value)


def block(content: str, style: str = "") -> str:
    """A block whose text is never typeset as mathematics."""
    return part("block", content, style)


def to_copy(content: str) -> str:
    """A panel's block, with a button after each table and after the last tile, for `panels/copy.js` to answer."""
    button = part("copy_button")
    if (last := content.rfind('<div class="armorlab-tile"')) >= 0:
        content = content[:last] + content[last:].replace("</div></div>", f"</div></div>{button}", 1)
    return block(content.replace("</table></div>", f"</table></div>{button}"))


def note(message: str) -> str:
    """A quiet line of text."""
    return part("note", message)


def problem(message: str, role: str = "alert") -> str:
    """A refusal, as a panel shows it."""
    return part("problem", message, role)


def news(headline: str, rest: str) -> str:
    """A line that begins in bold."""
    return part("news", headline, rest)


def folded(summary: str, content: str) -> str:
    """HTML that shows when its summary is clicked."""
    return part("folded", summary, content)


def _encoded(data: bytes) -> str:
    return base64.b64encode(data).decode()


def download(name: str, data: bytes) -> str:
    """A link that saves these bytes on the reader's own computer, as Binder needs."""
    return part("download", name, _encoded(data))


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]], most: int = MOST_ROWS) -> str:
    """A plain table, cut short after `most` rows."""
    every = list(rows)
    shown = [zip(headings, map(plain, row), strict=True) for row in every[:most]]
    return part("table", headings, shown, len(every) - len(shown))


def frame(rows: pd.DataFrame, most: int = MOST_ROWS) -> str:
    """A DataFrame as a plain table."""
    words = (str(column).replace("_", " ").capitalize() for column in rows.columns)
    headings = [re.sub(r"(?i)\b(av|ac|db|hp)\b", lambda found: found[0].upper(), each) for each in words]
    return table(headings, rows.astype(object).itertuples(index=False, name=None), most)


def tiles(pairs: Iterable[tuple[str, Any]], size: int = 20, about: str = "") -> str:
    """Headline numbers, each over its label. What they are `about` heads a copy of them."""
    return part("tiles", pairs, size, about)


def stats(kit: Kit, *names: str, size: int = 20) -> str:
    """Some of a kit's stats as tiles; unless named, those that belong on a card.

    A stat that is usually the same as one of these follows it, if it is not.
    """
    system, values, chosen = kit.rules.system, kit.values, []
    for name in names or (stat.name for stat in system.stats if stat.on_card):
        unlike = (other for other, usual in system.display.card_if_unlike if usual == name)
        chosen += [name, *(other for other in unlike if values[other] != values[name])]
    pairs = [(stat.title, stat.worded(values[stat.name])) for stat in map(system.stat, chosen)]
    if system.display.tile_steps and not names:
        after = chosen.index(system.headline) + 1
        pairs[after:after] = [(s.step, s.value) for s in kit.steps() if s.step in system.display.tile_steps]
    return tiles(pairs, size, kit_words(kit))


def working(kit: Kit, *only: str) -> str:
    """A kit's working as a table, or `only` some steps of it."""
    stats = {stat.title: stat for stat in kit.rules.system.stats}
    steps = (s._replace(value=stats[s.step].worded(s.value)) if s.step in stats else s for s in kit.steps())
    shown = [step for step in steps if not only or step.step in only]
    return table(["Step", "Value", "Why", "Origin"], shown) + origins(step.origin for step in shown)


def origins(marks: Iterable[str]) -> str:
    """What each origin mark among these means."""
    used = set(marks)
    meanings = [f"\u201c{mark}\u201d is {meaning}" for mark, meaning in _ORIGINS.items() if mark in used]
    return note(f"Origin: {'; '.join(meanings)}.") if meanings else ""


def picture(kit: Kit, width: int) -> str:
    """The body figure with its key; nothing if the rules put nothing on the body."""
    if not figure.says_anything(kit.rules):
        return ""
    rows = figure.patches(kit)
    key = sorted({row["material"]: row["colour"] for row in rows}.items())
    return part("picture", _encoded(figure.svg(rows).encode()), key, width)


def _title(rules: Ruleset, label: str) -> str:
    """A system's title, with the label of these rules if that says more."""
    return rules.system.title if label == rules.name else f"{rules.system.title}: {label}"


def card(kit: Kit, name: str = "", details: Iterable[tuple[str, Any]] = (), narrow: bool = False) -> str:
    """A kit at a glance: the figure, the numbers, any `details`, and what rests on inferred or house values."""
    steps, rules = kit.steps(), kit.rules
    notes = [("Rules", rules.label)] if name and rules.label != rules.name else []
    notes += [(rules.options[option].label, rules.options[option].worded(value)) for option, value in kit.given.items()]
    notes += details
    notes += [(step.step, step.value) for step in steps if step.step in rules.system.display.card_steps]
    for origin, words in _RESTS_ON.items():
        if names := [step.step for step in steps if step.origin == origin]:
            has_commas = any("," in each for each in names)
            notes.append((words, "; ".join(names) if has_commas else listed(names)))
    families = {protection.title(each): protection.from_the_front(kit, each) for each in protection.families(rules)}
    return render(
        "card.html",
        title=name or _title(rules, rules.label),
        pieces=stored_words(rules, kit_text.write(kit.worn, {})),
        picture=picture(kit, 110 if narrow else 160),
        numbers=stats(kit, size=16),
        notes=[(label, show(value)) for label, value in notes],
        families={name: _encoded(figure.svg(rows, with_back=False).encode()) for name, rows in families.items()},
        back_differs=any("/" in row["number"] for rows in families.values() for row in rows),
        places=protection.by_place(kit),
        narrow=narrow,
    )


def ruleset(rules: Ruleset, whole: bool = False) -> str:
    """A ruleset's settings, its changes from the book and its digest."""
    changes = rules.changes()
    listing = frame(changes, len(changes) if whole else MOST_ROWS) if len(changes) else ""
    return block(render("ruleset.html", rules=rules, title=_title(rules, rules.label), changes=listing))


def losses(done: Conversion) -> str:
    """A conversion's losses, in short."""
    labels = {name: field.label for name, field in done.source.rules.options.items()}
    rows = [loss._replace(what=labels.get(loss.what) or loss.what) for loss in done.summary]
    return table(["What", "Change", "Before", "After"], rows, len(rows)) if rows else note("Nothing was lost.")


def runners_up(done: Conversion, heading: str = "Runners-up") -> str:
    """The next best conversions and why each lost, folded away; nothing if there are none."""
    rows = [
        (i, kit_words(each.kit), each.why_not or "it is the first choice") for i, each in enumerate(done.runners_up, 1)
    ]
    return folded(f"{heading} ({len(rows)})", table(["Choice", "Kit", "Why it lost"], rows)) if rows else ""


def conversion(done: Conversion) -> str:
    """Two body figures side by side, and what was lost between them."""
    kits = done.source, done.kit
    sides = [
        (_title(kit.rules, label), picture(kit, 200), stats(kit, kit.rules.system.headline), kit_words(kit))
        for kit, label in zip(kits, labels(kit.rules for kit in kits), strict=True)
    ]
    content = render("conversion.html", done=done, sides=sides, losses=losses(done) + runners_up(done))
    return part("block", content, "", True)


def of_value(value: Kit | Ruleset | Conversion) -> str:
    """How a value shows in a notebook."""
    if isinstance(value, Kit):
        return card(value)
    return ruleset(value) if isinstance(value, Ruleset) else conversion(value)
