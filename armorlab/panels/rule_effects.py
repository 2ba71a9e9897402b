"""What house rules do, in players' words: to the examples and the campaign's kits, and to the book's tables."""

import pandas as pd

from armorlab.analysis.design import compare
from armorlab.core.errors import ArmorError
from armorlab.core.ruleset import Ruleset
from armorlab.files.campaign import Campaign
from armorlab.panels.rule_editors import column_title, spoken
from armorlab.render import html


def _why_not(rules: Ruleset, text: str) -> str:
    try:
        rules.wear(text)
    except ArmorError as error:
        return str(error)
    return ""


def on_kits(rules: Ruleset, moved: pd.DataFrame, campaign: Campaign | None) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows of `compare` with those for the campaign's saved kits first, and why any kit cannot now be worn."""
    unworn = {}
    if campaign:
        try:
            before, after = campaign.entries(rules.book), campaign.entries(rules)
        except ArmorError:
            before, after = [], []  # the panel's head says what is wrong with that file
        unworn = {f"{name} (saved)": why for name, kit, why in after if kit is None}
        if saved := {f"{name} (saved)": kit for name, kit, _ in (*after, *before) if kit}:
            moved = pd.concat([compare.compare(rules.book, rules, saved), moved], ignore_index=True)
    lost = moved[moved["stat"] == "wearable"]
    reasons = {kit: _why_not(rules, text) for kit, text in zip(lost["kit"], lost["pieces"], strict=True)}
    return moved, unworn | {kit: why for kit, why in reasons.items() if why}


def changed_cells(rules: Ruleset) -> str:
    """A table of each difference from the book."""
    settings = {field.name: field.label or spoken(field.name) for field in rules.system.settings}
    titles = {(table.name, f.name): column_title(rules, f) for table in rules.system.tables for f in table.fields}
    rows = []
    for table, key, column, change, book, house in rules.changes().itertuples(index=False, name=None):
        row = settings[key] if table == "settings" else spoken(key)
        rows.append((row, spoken(table), titles.get((table, column), ""), change, book, house))
    return html.table(["What differs from the book", "Table", "Column", "Change", "The book", "Yours"], rows)
