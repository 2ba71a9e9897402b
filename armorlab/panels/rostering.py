"""A roster through battles and repairs."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from armorlab import display, printing, rosters, saving, sheets
from armorlab.charts import changes
from armorlab.errors import ArmorError
from armorlab.kit import Kit
from armorlab.panels import controls
from armorlab.panels.live import View
from armorlab.panels.panel import Panel
from armorlab.ruleset import Ruleset, as_rules

WHOLE_KIT = "the whole kit"
MOST_SHOWN = 30


class Party(Panel):
    """Records hits and repairs, with undo. `roster` and `kits` give the party as it stands."""

    def __init__(self, rules: Ruleset, path: Path, roster: pd.DataFrame) -> None:
        super().__init__()
        self._rules, self._path = rules, path
        self._history: list[tuple[pd.DataFrame, dict[str, Kit], str]] = []
        self._push(roster, f"Opened {path.name}." if path.exists() else "A new roster.")
        self._on_disk = self._original = self._read_disk()
        self._saved = None if self._original is None else roster
        self._links = ""
        self._who = self.on(controls.choice("Who", self.kits, label_width=70))
        self._text = self.on(
            controls.text("Kit text", label_width=60), lambda text: self._wear(rules.wear(text), "changed kit")
        )
        self._piece = self.on(controls.choice("Where", [WHOLE_KIT], label_width=70))
        self._hits, self._points = controls.number("Hits taken"), controls.number("AV restored")
        self.controls |= {control.description: control for control in (self._hits, self._points)}
        rows = [controls.grid([self._who, self._text], "240px minmax(0, 1fr)")]
        if rules.system.wears:
            battle = self.on(controls.button("Record battle", "plus"), self._battle)
            whole = self.on(controls.button("Repair fully", "wrench"), lambda _: self._repair(None))
            part = self.on(controls.button("Repair in part"), lambda _: self._repair(self._points.value))
            part.tooltip = "Restore only this much AV; the rest of the wear is lost for good"
            columns = "240px 160px 150px 150px"
            rows.append(controls.grid([self._piece, self._hits, battle], columns))
            rows.append(controls.grid([whole, self._points, part], columns))
        upload = controls.uploader("Upload")
        files = [
            self.on(controls.button("Undo", "undo"), self._undo),
            self.on(controls.button("Save", "save"), self._save),
            self.on(controls.button("Download", "download"), self._offer),
            self.on(upload, partial(self._upload, upload)),
        ]
        self.start(*rows, controls.grid(files, "repeat(4, 120px)"))

    @property
    def roster(self) -> pd.DataFrame:
        """The roster as it stands."""
        return self._history[-1][0].copy()

    @property
    def kits(self) -> dict[str, Kit]:
        """Each member's kit as it stands."""
        return dict(self._history[-1][1])

    def _push(self, roster: pd.DataFrame, what: str, kits: dict[str, Kit] | None = None) -> None:
        self._history.append((roster, kits or rosters.roster_kits(roster, self._rules), what))

    def _wear(self, kit: Kit, what: str) -> None:
        kits = self.kits | {self._who.value: kit}
        self._push(rosters.with_kits(self.roster, kits), f"{self._who.value} {what}.", kits)

    def _chosen(self) -> tuple[Kit, str | None]:
        return self.kits[self._who.value], None if self._piece.value == WHOLE_KIT else self._piece.value

    def _battle(self, _: Any) -> None:
        kit, piece = self._chosen()
        after = kit.after_battle(self._hits.value, piece)
        gone = "".join(f", and lost the {name}" for name in kit.pieces if name not in after.pieces)
        self._wear(after, f"took {self._hits.value} hits on {piece or WHOLE_KIT}{gone}")

    def _repair(self, points: int | None) -> None:
        kit, piece = self._chosen()
        if points == 0:
            raise ArmorError("Enter the AV that the repair restores. The rest of the wear will be lost for good.")
        self._wear(kit.repaired(points, piece), f"had {piece or WHOLE_KIT} repaired{f' by {points} AV' * bool(points)}")

    def _undo(self, _: Any) -> None:
        if len(self._history) == 1:
            raise ArmorError("There is nothing to undo.")
        self._history.pop()

    def _read_disk(self) -> bytes | None:
        return self._path.read_bytes() if self._path.is_file() else None

    def _save(self, _: Any) -> None:
        if self._read_disk() not in (self._on_disk, None):
            raise ArmorError(
                f"{self._path.name} has changed since this panel opened it, so it was not overwritten. "
                "Download your version, or run the cell again to open the newer one."
            )
        if self._original is not None:
            saving.replace_file(self._path.with_suffix(f".bak{self._path.suffix}"), self._original)
        rosters.write_roster(self.roster, self._path)
        self._on_disk, self._saved = self._read_disk(), self.roster

    def _offer(self, _: Any) -> None:
        files = {
            self._path.with_suffix(suffix).name: rosters.as_bytes(self.roster, Path(f"roster{suffix}"), False)
            for suffix in (".csv", ".xlsx")
        }
        if len(self.kits) <= printing.MOST_CARDS:
            files[f"{self._path.stem}-cards.html"] = printing.cards(self.kits).page.encode()
        self._links = "".join(controls.download(name, name, data) for name, data in files.items())

    def _upload(self, control: Any, _: Any) -> None:
        controls.with_upload(
            control, lambda path: self._push(rosters.read_roster(path, self._rules), f"Uploaded {path.name}.")
        )

    def refresh(self) -> None:
        """Set the controls from the roster, then show it."""
        kits = self.kits
        controls.offer(self._who, kits, self._who.value if self._who.value in kits else next(iter(kits)))
        pieces = [WHOLE_KIT, *kits[self._who.value].pieces]
        controls.offer(self._piece, pieces, self._piece.value if self._piece.value in pieces else WHOLE_KIT)
        self._text.value = str(kits[self._who.value])
        super().refresh()
        self._links = ""

    def view(self) -> View:
        """The last change and whether it is saved, the wear on each member, and their numbers."""
        names, system = list(self.kits), self._rules.system
        first = names.index(self._who.value) // MOST_SHOWN * MOST_SHOWN
        kits = dict(list(self.kits.items())[first : first + MOST_SHOWN])
        saved = self._saved is not None and self._saved.equals(self._history[-1][0])
        state = display.note(f"{self._history[-1][2]} All is saved in {self._path.name}.")
        if not saved:
            state = display.problem(
                f"{self._history[-1][2]} Not saved yet: press Save to write {self._path.name}.", role="status"
            )
        stats = [stat for stat in system.stats if stat.on_card]
        rows = [(name, *(kit.values[stat.name] for stat in stats)) for name, kit in kits.items()]
        more = display.note(f"Showing {len(kits)} of {len(names):,}; choose another under Who.") * (
            len(kits) < len(names)
        )
        return View(
            [[changes.condition(kits, 620)]],
            state + self._links,
            display.table(["Name", *(s.title for s in stats)], rows) + more,
        )


def party(rules: Ruleset, path: str | os.PathLike[str], start: Any = None, columns: Any = None) -> Party:
    """How is the party's armor holding up? Opens the roster at `path`, and saves to it when you press Save.

    If there is no such file yet, it begins with `start`: a roster, or a mapping from name to kit. `columns` is as for
    `al.read_roster`.
    """
    file = sheets.as_path(path)
    if file.suffix.lower() not in (".csv", ".xlsx"):
        raise ArmorError(f"A party is kept in a .csv or .xlsx file, not {file.name!r}.")
    fresh = start is not None and not file.exists()
    source = file if not fresh else start if isinstance(start, pd.DataFrame) else rosters.with_kits(None, start)
    return Party(rules, file, rosters.read_roster(source, as_rules(rules), columns))
