"""A roster through battles and repairs."""

import os
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from armorlab import curves, display, kit_text, printing, rosters, sheets
from armorlab.charts import changes
from armorlab.errors import ArmorError
from armorlab.kit import Kit
from armorlab.panels import controls
from armorlab.panels.keeping import RosterFile
from armorlab.panels.live import View
from armorlab.panels.panel import Panel
from armorlab.ruleset import Ruleset, as_rules

WHOLE_KIT = "the whole kit"
MOST_SHOWN = 30


class State(NamedTuple):
    """The party after one change."""

    roster: pd.DataFrame
    kits: dict[str, Kit]
    what: str


class Party(Panel):
    """Records hits and repairs, with undo, and saves each change. `roster` and `kits` give the party as it stands."""

    def __init__(self, rules: Ruleset, path: Path, roster: pd.DataFrame, kits: dict[str, Kit]) -> None:
        super().__init__()
        self._rules, self._file, self._links = rules, RosterFile(path, roster), ""
        self._news = f"Opened {path.name}." if path.exists() else "A new roster."
        self._history = [State(roster, kits, self._news)]
        self._who = self.on(controls.choice("Who", self.kits, label_width=70))
        self._text = self.on(controls.text("Kit text", label_width=76), self._typed)
        self._piece = self.on(controls.choice("Where", [WHOLE_KIT], label_width=70))
        self._hits, self._points = controls.number("Hits taken"), controls.number("AV restored")
        self.controls |= {control.description: control for control in (self._hits, self._points)}
        rows = [controls.grid([self._who, self._text], "240px minmax(0, 1fr)")]
        if rules.system.wears:
            battle = self.on(controls.button("Record battle", "plus"), self._battle)
            whole = self.on(controls.button("Repair fully", "wrench"), lambda _: self._repair(None))
            part = self.on(controls.button("Repair in part", "wrench"), lambda _: self._repair(self._points.value))
            part.tooltip = "Restore only this much AV; the rest of the wear is lost for good"
            cells = [self._piece, self._hits, battle, controls.gap(), controls.gap(), self._points, part, whole]
            rows.append(controls.grid(cells, "240px 160px 150px 150px"))
        self._newcomer = self.on(controls.text("Add", "A name, then Enter", label_width=70), self._add)
        upload = controls.uploader("Upload")
        files = [
            self._newcomer,
            self.on(controls.button("Remove", "minus"), self._remove),
            self.on(controls.button("Undo", "undo"), self._undo),
            self.on(controls.button("Save", "save"), lambda _: self._save()),
            self.on(controls.button("Download", "download"), self._offer),
            self.on(upload, partial(self._upload, upload)),
        ]
        self.start(*rows, controls.grid(files, "240px repeat(5, minmax(0, 1fr))"))

    @property
    def roster(self) -> pd.DataFrame:
        """The roster as it stands."""
        return self._history[-1].roster.copy()

    @property
    def kits(self) -> dict[str, Kit]:
        """Each member's kit as it stands."""
        return dict(self._history[-1].kits)

    def _push(self, roster: pd.DataFrame, what: str, kits: dict[str, Kit] | None = None) -> None:
        self._history.append(State(roster, kits or rosters.roster_kits(roster, self._rules), what))
        self._save(what)

    def _save(self, news: str = "") -> None:
        self._news = news or self._history[-1].what
        try:
            self._file.save(self._history[-1].roster)
        except ArmorError as error:
            self._news += f" {error}"

    def _wear(self, kit: Kit, what: str) -> None:
        row = list(self.kits).index(self._who.value)
        self._push(
            rosters.with_kit(self.roster, row, kit), f"{self._who.value} {what}.", self.kits | {self._who.value: kit}
        )

    def _chosen(self) -> tuple[Kit, str | None]:
        return self.kits[self._who.value], None if self._piece.value == WHOLE_KIT else self._piece.value

    def _in_columns(self, kit: Kit) -> dict[str, Any]:
        """The wearer's details that the roster keeps in columns, and that a change of armor must leave alone."""
        columns = rosters.option_columns(self._history[-1].roster, self._rules)
        return {name: value for name, value in kit.wearer.items() if name in columns}

    def _typed(self, text: str) -> None:
        kit = self._rules.wear(text)
        self._wear(kit.using(**self._in_columns(self._chosen()[0]) | dict(kit.given)), "changed kit")

    def _battle(self, _: Any) -> None:
        (kit, piece), hits = self._chosen(), self._hits.value
        if not hits:
            raise ArmorError("Enter the hits taken in the battle first.")
        after, self._hits.value = kit.after_battle(hits, piece), 0
        gone = "".join(f", and lost the {name}" for name in kit.pieces if name not in after.pieces)
        change = f"AV {kit.values['av']} to {after.values['av']}"
        self._wear(after, f"took {hits} hits on {piece or WHOLE_KIT} ({change}){gone}")

    def _repair(self, points: int | None) -> None:
        kit, piece = self._chosen()
        if points == 0:
            raise ArmorError("Enter the AV that the repair restores. The rest of the wear will be lost for good.")
        after, whole = kit.repaired(points, piece), kit.repaired(None, piece)
        if whole == kit:
            raise ArmorError(f"{self._who.value} has no wear to repair on {piece or WHOLE_KIT}.")
        restored, lost = after.values["av"] - kit.values["av"], whole.values["av"] - after.values["av"]
        self._points.value = 0
        self._wear(
            after, f"had {restored} AV restored to {piece or WHOLE_KIT}{f', and {lost} is lost for good' * bool(lost)}"
        )

    def _add(self, name: str) -> None:
        if name.strip():
            self._newcomer.value = ""
            self._push(rosters.with_member(self.roster, name.strip(), self._rules), f"Added {name.strip()}.")
            controls.offer(self._who, self.kits, list(self.kits)[-1])

    def _remove(self, _: Any) -> None:
        if len(self.kits) == 1:
            raise ArmorError("A roster needs at least one member. Add another first.")
        left = self.roster.drop(list(self.kits).index(self._who.value)).reset_index(drop=True)
        self._push(left, f"Removed {self._who.value}.")

    def _undo(self, _: Any) -> None:
        if len(self._history) == 1:
            raise ArmorError("There is nothing to undo.")
        self._save(f"Undone: {self._history.pop().what}")

    def _offer(self, _: Any) -> None:
        names = [self._file.path.with_suffix(suffix).name for suffix in (".csv", ".xlsx")]
        files = {name: rosters.as_bytes(self.roster, Path(name), keep=False) for name in names}
        if len(self.kits) <= printing.MOST_CARDS:
            files[f"{self._file.path.stem}-cards.html"] = printing.cards(self.roster, self._rules).page.encode()
        self._links = "".join(controls.download(name, data) for name, data in files.items())

    def _upload(self, control: Any, _: Any) -> None:
        def read(path: Path) -> None:
            try:
                roster, kits = rosters.open_roster(path, self._rules)
            except ArmorError as error:
                raise ArmorError(f"This panel takes a {self._rules.name} roster. {error}") from None
            self._file.back_up_next()
            self._push(roster, f"Uploaded {path.name}.", kits)

        controls.with_upload(control, read)

    def refresh(self) -> None:
        """Set the controls from the roster, then show it."""
        kits = self.kits
        controls.offer(self._who, kits, self._who.value if self._who.value in kits else next(iter(kits)))
        kit = kits[self._who.value]
        pieces = [WHOLE_KIT, *kit.pieces]
        controls.offer(self._piece, pieces, self._piece.value if self._piece.value in pieces else WHOLE_KIT)
        self._text.value = kit_text.write(
            kit.worn, {k: v for k, v in kit.given.items() if k not in self._in_columns(kit)}
        )
        super().refresh()
        self._links = ""

    def view(self) -> View:
        """The last change and whether it is saved, the wear on each member, and their numbers."""
        everyone, system, file = list(self.kits.items()), self._rules.system, self._file
        first = list(self.kits).index(self._who.value) // MOST_SHOWN * MOST_SHOWN
        kits = dict(everyone[first : first + MOST_SHOWN])
        if file.saved is self._history[-1].roster:
            state = f"<b>{display.text(self._news)}</b> {display.text(f'All is saved in {file.path.name}.')}"
        else:
            state = display.problem(f"{self._news} Not saved yet: press Save to write {file.path.name}.", "status")
        stats = [stat for stat in system.stats if stat.on_card and stat.name not in ("weight", "price")]
        headings = ["Name", *(stat.title for stat in stats), *["Next danger"] * system.wears]
        rows = [
            (name, *(kit.values[stat.name] for stat in stats), *([curves.margins(kit)["down"]] if system.wears else []))
            for name, kit in kits.items()
        ]
        more = display.note(f"Showing {len(kits)} of {len(everyone):,}; choose another under Who.")
        below = display.table(headings, rows) + more * (len(kits) < len(everyone))
        return View([[changes.condition(kits, 460)]], f"<div>{state}</div>{self._links}", below)


def party(rules: Ruleset, path: str | os.PathLike[str], start: Any = None, columns: Any = None) -> Party:
    """How is the party's armor holding up? Opens the roster at `path`, and saves each change to it.

    If there is no such file yet, it begins with `start`: a roster, or a mapping from name to kit. `columns` is as for
    `al.read_roster`.
    """
    file = sheets.as_path(path)
    if file.suffix.lower() not in (".csv", ".xlsx"):
        raise ArmorError(f"A party is kept in a .csv or .xlsx file, not {file.name!r}.")
    source = file if start is None or file.exists() else rosters.as_roster(start)
    return Party(rules, file, *rosters.open_roster(source, as_rules(rules), columns))
