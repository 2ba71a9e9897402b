"""Controls that change rules on the page: one cell, a setting, or a weapon's attack table."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from armorlab.analysis.design import cells
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, is_blank, show
from armorlab.core.names import Names
from armorlab.core.ruleset import Ruleset
from armorlab.files import amendments
from armorlab.panels import controls
from armorlab.panels.file_panel import KeepingPanel
from armorlab.render import html
from armorlab.rulebooks.piecemeal import weapon_files

_NAME_OR_QUOTE = re.compile(r"""\w+_\w+|(?<!\w)'[^']*'|"[^"]*\"""")


def column_title(book: Ruleset, field: Field) -> str:
    """What players call a column: its own label, or that of the result of the same name."""
    label = field.label or next((stat.label for stat in book.system.stats if stat.name == field.name), "")
    return label or cells.spoken(field.name)


def spoken(name: object) -> str:
    """The name of a table or a row, as words."""
    return show(name).replace("_", " ")


class RuleEditors:
    """`tabs` has a page for each kind of change. `keep` takes the rules after one, and the words for it."""

    def __init__(
        self, panel: KeepingPanel, book: Ruleset, rules: Callable[[], Ruleset], keep: Callable[[Ruleset, str], None]
    ) -> None:
        self._panel, self._book, self._rules, self._keep = panel, book, rules, keep
        self._tables = {table.name: table for table in book.system.tables if not table.derive}
        names = [(spoken(name), name) for name, table in self._tables.items() if table.fields[1:]]
        self._table = panel.on(controls.choice("Table", names, "pieces" if "pieces" in dict(names) else None))
        self._row, self._column = panel.watch([controls.choice("Row", []), controls.choice("Column", [])])
        self._value = panel.on(controls.text("New value"), self._set_cell)
        self._settings = controls.for_fields(book.system.settings, book.settings)
        pages = {"Change a value": controls.grid([self._table, self._row, self._column, self._value], 4)}
        if self._settings:
            settings = (panel.on(each, partial(self._set, name)) for name, each in self._settings.items())
            pages["Settings"] = controls.grid(settings)
        if book.system.add_weapon:
            pages["Add a weapon"] = self._weapon_controls()
        self.tabs = widgets.Tab(list(pages.values()), titles=list(pages))

    def _set_cell(self, typed: str) -> None:
        rules, table, key, field = self._rules(), self._table.value, self._row.value, self._field
        try:
            after = amendments.amend(rules, None, {table: {key: {field.name: typed.strip() or None}}})
        except ArmorError as error:
            raise ArmorError(self._as_labelled(str(error))) from None
        if after != rules:
            old, new = (show(each.rows(table)[key][field.name]) or "nothing" for each in (rules, after))
            self._keep(after, f"{column_title(rules, field)} of {spoken(key)} changed from {old} to {new}.")

    def _as_labelled(self, refusal: str) -> str:
        """A refusal with the controls' words for tables and columns. What it quotes, the user may have typed."""
        fields = [field for table in self._tables.values() for field in table.fields]
        words = {field.name: cells.in_sentence(column_title(self._book, field)) for field in fields}
        words |= {name: spoken(name) for name in self._tables}
        return _NAME_OR_QUOTE.sub(lambda found: words.get(found[0], found[0]), refusal)

    @property
    def _field(self) -> Field:
        return next(field for field in self._tables[self._table.value].fields if field.name == self._column.value)

    def _set(self, name: str, value: Any) -> None:
        rules, control = self._rules(), self._settings[name]
        try:
            after = amendments.amend(rules, None, {name: value})
            field = next(field for field in rules.system.settings if field.name == name)
            old, new = (field.worded(each.settings[name]) for each in (rules, after))
            self._keep(after, f"\u201c{control.description}\u201d changed from {old} to {new}.")
        except ArmorError:
            controls.put(control, rules.settings[name])
            raise

    def _weapon_controls(self) -> Any:
        """How to lay out an attack table, over the controls that describe a weapon and upload its table."""
        self._weapon = {
            "name": controls.text("New weapon", "Its name, or the file's"),
            "fumble": controls.text("Fumbles up to", "if known"),
            "missile": controls.choice("Missile weapon", [controls.NONE, ("yes", True), ("no", False)]),
        }
        self._panel.controls |= {control.description: control for control in self._weapon.values()}
        upload = controls.uploader("Upload attack table", f"{controls.SPREADSHEETS},.json")
        self._panel.on(upload, lambda _: controls.with_upload(upload, self._add_weapon))
        blank = controls.button("Blank table to fill in", "download")
        self._panel.on(blank, lambda _: self._panel.download({"attack-table.csv": weapon_files.blank_table()}))
        row = controls.grid([*self._weapon.values(), blank, upload], "minmax(0, 1fr) 130px 130px 190px 190px")
        advice = widgets.HTML(html.block(html.note(weapon_files.LAYOUT)), layout={"padding": "0 0 8px"})
        return widgets.VBox([advice, row])

    def _add_weapon(self, table: Path) -> None:
        name, fumble, missile = (None if is_blank(each.value) else each.value for each in self._weapon.values())
        name = name or table.stem
        rules = self._rules().add_weapon(name, table, fumble, missile)
        name = Names(rules.rows("weapons")).find(name, "weapon")
        weapon = rules.rows("weapons")[name]
        what = f"{'Replaced' if name in self._rules().rows('weapons') else 'Added'} {name} from {table.name}"
        kind = "a missile weapon" if weapon["missile"] else "a melee weapon"
        fumbles = f"fumbles up to {weapon['fumble']}" if weapon["fumble"] else "never fumbles"
        self._keep(rules, f"{what}: {kind} that {fumbles}.")
        for control in self._weapon.values():  # or the next table would replace this one
            control.value = ""

    def follow(self, rules: Ruleset) -> None:
        """Set the controls from the rules."""
        for name, control in self._settings.items():
            controls.put(control, rules.settings[name])
        table = self._tables[self._table.value]
        rows, columns = rules.rows(table.name), {field.name: field for field in table.fields[1:]}
        key = self._row.value if self._row.value in rows else next(iter(rows), None)
        numbers = [name for name, field in columns.items() if field.kind in ("whole", "amount")]
        column = self._column.value if self._column.value in columns else [*numbers, *columns][0]
        controls.offer(self._row, [(spoken(each), each) for each in rows], key)
        controls.offer(self._column, [(column_title(rules, field), name) for name, field in columns.items()], column)
        controls.put(self._value, rows[key][column] if rows else None)
        self._value.disabled = not rows
        self._value.placeholder = "Type it, then Enter" if rows else "This table is empty"
