"""What the party page shows of its members: the wear on each, over a row of numbers for each."""

from armorlab.charts import changes
from armorlab.core import kit_text
from armorlab.core.kit import Kit
from armorlab.core.system import System
from armorlab.panels.live import View
from armorlab.render import html

MOST_COLUMNS = 8


def _numbers(system: System, kits: dict[str, Kit]) -> str:
    stats = [stat for stat in system.stats if stat.on_card]
    if len(stats) > MOST_COLUMNS:  # costs matter least in play
        stats = [stat for stat in stats if stat.name not in ("weight", "price")]
    headings = ["Name", *(stat.title for stat in stats)]
    rows = [[name, *(kit.values[stat.name] for stat in stats)] for name, kit in kits.items()]
    if any(shields := [kit.options.get(kit_text.SHIELD) for kit in kits.values()]):
        headings.append("Shield")
        for row, shield in zip(rows, shields, strict=True):
            row.append(shield)
    if system.wear:
        headings.append("Next danger")
        for row, kit in zip(rows, kits.values(), strict=True):
            row.append(system.wear.danger(kit))
    return html.table(headings, rows)


def overview(kits: dict[str, Kit], above: str, below: str) -> View:
    """The members, if there are any, between two blocks of HTML."""
    if not kits:
        return View([], above)
    system = next(iter(kits.values())).rules.system
    return View([[changes.condition(kits, 460)]], above, _numbers(system, kits) + below)
