"""What house rules do, in players' words: to the campaign's kits and parties, the examples, and the book's tables."""

from contextlib import suppress
from functools import lru_cache

from armorlab.analysis.design import compare, results
from armorlab.analysis.design.cells import in_sentence
from armorlab.analysis.design.compare import Difference
from armorlab.charts import changes
from armorlab.core import house_rules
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
ENDS = ("the book", "your rules")
Pairs = tuple[tuple[str, str], ...]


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


def _ours(rules: Ruleset, campaign: Campaign) -> tuple[Pairs, Pairs]:
    """By name: the text of each of the campaign's kits that can be worn, and why any other cannot."""
    before, after = _campaign_kits(campaign, rules.book), _campaign_kits(campaign, rules)
    unworn = {name: entry.why for name, entry in after.items() if entry.kit is None}
    texts = {name: str(entry.kit) for name, entry in (after | before).items() if entry.kit and name not in unworn}
    return tuple(texts.items()), tuple(unworn.items())


def _why_not(rules: Ruleset, text: str) -> str:
    try:
        rules.wear(text)
    except ArmorError as error:
        return str(error)
    return ""


class Effects:
    """What some rules do. `moved` is from `compare`. Only the chart is worked out anew for another stat."""

    def __init__(self, rules: Ruleset, moved: list[Difference]) -> None:
        unnamed = {text: html.stored_words(rules, text) for text in {row.kit for row in moved if row.kit == row.pieces}}
        self._moved = [row._replace(kit=unnamed[row.kit]) if row.kit == row.pieces else row for row in moved]
        self._rules, self._told = rules, lru_cache(maxsize=1)(self._tell)

    def _tell(self, texts: Pairs, ours_unworn: Pairs) -> tuple[list[Difference], int, str, str]:
        """With the campaign's kits: the rows that change, how many kits that is, and the HTML above and below."""
        rules, moved = self._rules, self._moved
        lost = [row for row in moved if row.stat == compare.WEARABLE and not row.after]
        unworn = dict(ours_unworn) | {row.kit: _why_not(rules, row.pieces) for row in lost}
        above = html.table(["Can no longer be worn", "Why"], unworn.items()) if unworn else ""
        if rules == rules.book:
            return moved, 0, above, html.note("No changes from the book.")
        ours = compare.differences(rules.book, rules, dict(texts)) if texts else []
        moved = [row for row in (*ours, *moved) if row.stat != compare.WEARABLE]
        if not (changed := results.in_words(rules, moved)):
            return moved, 0, above + html.note("No kit's numbers change."), changed_cells(rules)
        below = html.table(["Kit", "What changes"], changed.items())
        below += "".join(map(html.note, results.explained(rules, moved)))
        return moved, len(changed), above, changed_cells(rules) + below

    def view(self, campaign: Campaign | None, stat: str | None, status: str) -> View:
        """The kits that cannot be worn, the cells that differ, and the kits that change."""
        moved, changed, above, below = self._told(*_ours(self._rules, campaign) if campaign else ((), ()))
        if not changed:
            return View([], status + above, below)
        shown, charted = results.charted(self._rules, moved, stat)
        count = "1 kit changes" if changed == 1 else f"{changed:,} kits change"
        first = f"first {MOST_CHARTED} of the " * (len(charted) > MOST_CHARTED)
        which = f"The chart shows the {first}{len(charted):,} with a change in {in_sentence(shown.label)}."
        listing = f"; the first {html.MOST_ROWS} are" if changed > html.MOST_ROWS else ", as"
        above += html.note(f"{count}{listing} listed below. {which if len(charted) else ''}")
        chart = changes.shifted(shown, charted[:MOST_CHARTED], 440, ENDS)
        return View([[chart]], status + above, below)


def changed_cells(rules: Ruleset) -> str:
    """A table of each difference from the book."""
    settings = {field.name: field for field in rules.system.settings}
    fields = {(table.name, field.name): field for table in rules.system.tables for field in table.fields}
    rows = []
    for table, key, column, change, book, house in house_rules.changes(rules):
        row, values = spoken(key), [book, house]
        if table == "settings":
            row, values = settings[key].label or row, list(map(settings[key].worded, values))
        title = column_title(rules, fields[table, column]) if (table, column) in fields else ""
        rows.append((row, spoken(table), title, change, *values))
    return html.table(["What differs from the book", "Table", "Column", "Change", "The book", "Yours"], rows)
