"""What house rules do, in players' words: to the campaign's kits and parties, the examples, and the book's tables."""

from contextlib import suppress
from functools import lru_cache

import pandas as pd

from armorlab.analysis.design import compare, results
from armorlab.analysis.design.cells import in_sentence
from armorlab.charts import changes
from armorlab.core.errors import ArmorError
from armorlab.core.ruleset import Ruleset
from armorlab.files import disk, kit_lists
from armorlab.files.campaign import Campaign
from armorlab.files.kit_lists import Entry
from armorlab.files.roster_sheet import RosterSheet
from armorlab.panels.live import View
from armorlab.panels.rule_editors import column_title, spoken
from armorlab.render import html

MOST_CHARTED = 30


@lru_cache(maxsize=32)
def _members(name: str, data: bytes, rules: Ruleset) -> list[Entry]:
    return kit_lists.entries(RosterSheet.open(name, data, rules, lenient=True))


def _campaign_kits(campaign: Campaign, rules: Ruleset) -> dict[str, Entry]:
    """Each saved kit and each party's member. A file that cannot be read is reported where it is shown."""
    found = {}
    with suppress(ArmorError):
        found = {f"{entry.name} (saved)": entry for entry in campaign.entries(rules)}
    for party, file in campaign.party_files(rules.name).items():
        with suppress(ArmorError):
            found |= {f"{entry.name} (in {party})": entry for entry in _members(file.name, disk.read(file), rules)}
    return found


@lru_cache(maxsize=8)
def _compared(rules: Ruleset, texts: frozenset[str]) -> pd.DataFrame:
    return compare.compare(rules.book, rules, {text: text for text in texts})


def _on_campaign(rules: Ruleset, campaign: Campaign) -> tuple[pd.DataFrame, dict[str, str]]:
    """The rows of `compare` for the campaign's own kits, and why any of them cannot be worn."""
    before, after = _campaign_kits(campaign, rules.book), _campaign_kits(campaign, rules)
    unworn = {name: entry.why for name, entry in after.items() if entry.kit is None}
    texts = {name: str(entry.kit) for name, entry in (after | before).items() if entry.kit and name not in unworn}
    wearers = pd.DataFrame(texts.items(), columns=["kit", "pieces"], dtype=object)
    moved = _compared(rules, frozenset(texts.values()))  # a garrison has few kits
    return wearers.merge(moved.drop(columns="kit"), on="pieces"), unworn


def _why_not(rules: Ruleset, text: str) -> str:
    try:
        rules.wear(text)
    except ArmorError as error:
        return str(error)
    return ""


def view(rules: Ruleset, moved: pd.DataFrame, campaign: Campaign | None, stat: str | None, above: str) -> View:
    """The kits that cannot be worn, those that change, and the cells that differ. `moved` is from `compare`."""
    labels = zip(moved["kit"], moved["pieces"], strict=True)  # a kit with no name goes by its text
    moved = moved.assign(kit=[html.stored_words(rules, text) if kit == text else kit for kit, text in labels])
    lost = moved[(moved["stat"] == "wearable") & (moved["after"] == False)]  # noqa: E712 (a column of any values)
    unworn = {kit: _why_not(rules, text) for kit, text in zip(lost["kit"], lost["pieces"], strict=True)}
    if campaign:
        ours, ours_unworn = _on_campaign(rules, campaign)
        moved, unworn = pd.concat([ours, moved], ignore_index=True), ours_unworn | unworn
    if unworn:
        above += html.table(["Can no longer be worn", "Why"], unworn.items())
    if rules == rules.book:
        return View([], above, html.note("No changes from the book."))
    moved = moved[moved["stat"] != "wearable"]
    if not (changed := results.in_words(rules, moved)):
        return View([], above + html.note("No kit's numbers change."), changed_cells(rules))
    shown, charted = results.charted(rules, moved, stat)
    count = "1 kit changes" if len(changed) == 1 else f"{len(changed):,} kits change"
    first = f"first {MOST_CHARTED} of the " * (len(charted) > MOST_CHARTED)
    which = f"The chart shows the {first}{len(charted):,} with a change in {in_sentence(shown.label)}."
    listing = f"; the first {html.MOST_ROWS} are" if len(changed) > html.MOST_ROWS else ", as"
    above += html.note(f"{count}{listing} listed below. {which if len(charted) else ''}")
    chart = changes.shifted(shown, charted[:MOST_CHARTED], 440, ("the book", "your rules"))
    below = html.table(["Kit", "What changes"], changed.items())
    below += "".join(map(html.note, results.explained(rules, moved["stat"].unique())))
    return View([[chart]], above, below + changed_cells(rules))


def changed_cells(rules: Ruleset) -> str:
    """A table of each difference from the book."""
    settings = {field.name: field.label or spoken(field.name) for field in rules.system.settings}
    titles = {(table.name, f.name): column_title(rules, f) for table in rules.system.tables for f in table.fields}
    rows = []
    for table, key, column, change, book, house in rules.changes().itertuples(index=False, name=None):
        row = settings[key] if table == "settings" else spoken(key)
        rows.append((row, spoken(table), titles.get((table, column), ""), change, book, house))
    return html.table(["What differs from the book", "Table", "Column", "Change", "The book", "Yours"], rows)
