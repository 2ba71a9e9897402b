"""The wardrobe's box for loot: what each find would do to the kit, and a button to put it on."""

from functools import partial
from textwrap import shorten
from typing import Any

import ipywidgets as widgets

from armorlab.analysis.search import swaps
from armorlab.analysis.search.foes import Against
from armorlab.core import kit_text
from armorlab.core.errors import ArmorError
from armorlab.core.kit import Kit
from armorlab.panels import controls
from armorlab.panels.kit_panel import KitPanel
from armorlab.render import html

MOST_BUTTONS = 12


def _parts(text: str) -> list[str]:
    return [part.strip() for part in kit_text.parts(text) if part.strip()]


class Loot:
    """A box for the pieces found. `page` holds it, over a button for each row of the last `verdict`."""

    def __init__(self, panel: KitPanel) -> None:
        rules, self._panel = panel.kit.rules, panel
        hint = "Pieces found, such as " + "; ".join(list(rules.positions)[-2:])
        self._box = panel.kept.add(f"loot in {rules.name}", panel.on(controls.text("Would it help?", hint)))
        self._offered: list[str] = []
        self._buttons: list[Any] = []
        self._row = widgets.Box(layout=widgets.Layout(flex_flow="row wrap", grid_gap="4px", overflow="visible"))
        self.page = [self._box, self._row]

    def _sorted(self, kit: Kit) -> tuple[list[str], list[str]]:
        """The finds that could go on, and why each other one cannot."""
        if len(self._box.value) > kit_text.MOST_CHARACTERS:
            raise ArmorError(f"Loot is limited to {kit_text.MOST_CHARACTERS:,} characters. List fewer pieces.")
        usable, problems = [], []
        for part in dict.fromkeys(_parts(self._box.value)):
            try:
                usable += swaps.finds(kit, part)
            except ArmorError as error:
                problems.append(str(error))
            if len(problems) == kit_text.MOST_PROBLEMS:
                break
        return list(dict.fromkeys(usable)), problems

    def verdict(self, kit: Kit, against: Against | None) -> str:
        """What each find would do to the kit. A slip in one stops neither the others nor the rest of the panel."""
        try:
            usable, problems = self._sorted(kit)
            found = swaps.swaps(kit, usable, against=against) if usable else None
        except ArmorError as error:
            found, problems = None, [str(error)]
        said = "".join(map(html.problem, problems))
        if found is None:
            self._offer({})
            return said or (html.note("That holds no piece that you lack.") if self._box.value.strip() else "")
        words = [html.stored_words(kit.rules, text) for text in found["piece"]]
        labels = ["all together" if together else each for each, together in zip(words, found["together"], strict=True)]
        self._offer(dict(zip(found["piece"], labels, strict=True)))
        found["piece"] = words
        found.loc[found["together"], "piece"] = "All together: " + found["piece"]
        shown = found[["piece", "replaces", "better", "worse", "also"]].replace("", None).dropna(axis=1, how="all")
        return said + html.frame(shown)

    def _offer(self, labels: dict[str, str]) -> None:
        """The same buttons serve every list. A long one has them for its first rows and its last."""
        texts = list(labels)
        self._offered = texts[: MOST_BUTTONS - 1] + texts[MOST_BUTTONS - 1 :][-1:]
        for i in range(len(self._buttons), len(self._offered)):
            self._buttons.append(self._panel.on(controls.button(f"Put on find {i + 1}"), partial(self._put_on, i)))
        for button, text in zip(self._buttons, self._offered, strict=False):
            button.description = shorten(f"Put on {labels[text]}", 60, placeholder="…")
        self._row.children = self._buttons[: len(self._offered)]

    def _put_on(self, at: int, _: Any) -> None:
        """Wear a row's pieces, and strike from the box whatever is then worn."""
        if at >= len(self._offered):  # the page may lag behind the list
            return
        self._panel.desk.change(swaps.put_on(self._panel.kit, self._offered[at]))
        self._box.value = "; ".join(part for part in _parts(self._box.value) if not self._is_used(part))

    def _is_used(self, part: str) -> bool:
        try:
            return not swaps.finds(self._panel.kit, part)
        except ArmorError:
            return False
