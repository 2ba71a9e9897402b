"""House rules, in and out of a spreadsheet."""

from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from armorlab import comparing, display, loading, sheets, workbooks
from armorlab.charts import changes
from armorlab.errors import ArmorError
from armorlab.names import Names
from armorlab.panels import controls
from armorlab.panels.live import View
from armorlab.panels.panel import Panel
from armorlab.ruleset import Ruleset, as_rules


class HouseRules(Panel):
    """Upload changes, see which kits they move, and download the result. `rules` gives them as they stand."""

    def __init__(self, rules: Ruleset, kits: Any) -> None:
        super().__init__()
        self._kits, self._link = kits, ""
        self._history: list[tuple[Ruleset, pd.DataFrame]] = []
        self._push(rules)
        self._table = controls.choice(
            "A CSV changes", [t.name for t in rules.system.tables if not t.derive], label_width=100
        )
        self._table.value = "pieces" if "pieces" in self._table.options else self._table.value
        self.controls[self._table.description] = self._table
        stats = [(stat.label, stat.name) for stat in rules.system.stats if stat.name in comparing.numeric_stats(rules)]
        self._stat = self.on(controls.choice("Show", [("what changed", ""), *stats], label_width=50))
        upload = controls.uploader("Upload")
        buttons = [
            self.on(controls.button("Download", "download"), self._offer),
            self.on(upload, partial(self._upload, upload)),
            self.on(controls.button("Undo", "undo"), self._undo),
        ]
        self.start(controls.grid([*buttons, self._table, self._stat], "repeat(3, 120px) 1fr 1fr"))

    @property
    def rules(self) -> Ruleset:
        """The rules as they stand."""
        return self._history[-1][0]

    def _push(self, rules: Ruleset) -> None:
        self._history.append((rules, comparing.compare(rules.book, rules, self._kits)))

    def _read(self, path: Path) -> Ruleset:
        if path.suffix.lower() != ".xlsx":
            change: dict[str, Any] = {self._table.value: path}
            return self.rules.amend(**change)
        if not Names(sheets.workbook(path)).get("settings"):
            return self.rules.amend(path)
        if (rules := loading.load(path)).name != self.rules.name:
            raise ArmorError(f"{path.name} holds {rules.name} rules, and this panel shows {self.rules.name}.")
        return rules

    def _upload(self, control: Any, _: Any) -> None:
        self._push(controls.with_upload(control, self._read))

    def _undo(self, _: Any) -> None:
        if len(self._history) == 1:
            raise ArmorError("There is nothing to undo.")
        self._history.pop()

    def _offer(self, _: Any) -> None:
        name = f"{self.rules.name}-rules.xlsx"
        self._link = controls.download(name, workbooks.as_bytes(self.rules))

    def view(self) -> View:
        """The kits that change, over the cells that change."""
        (rules, moved), link, self._link = self._history[-1], self._link, ""
        count = display.note(f"Kits that change in some way: {moved['kit'].nunique()}.")
        return View(
            [[changes.shifted(rules, moved, self._stat.value or None, 440)]], link + count, display.ruleset(rules)
        )


def house_rules(rules: Ruleset, kits: Any = None) -> HouseRules:
    """What do my house rules change? Download the workbook, edit it, and upload it. `kits` is as for `al.compare`."""
    return HouseRules(as_rules(rules), kits)
