"""Converting many kits: tables, round trips, and where two systems disagree."""

from itertools import permutations
from typing import Any

import pandas as pd

from armorlab.analysis.conversion.convert import Conversion, convert
from armorlab.core import kit_rows, progress
from armorlab.core.fields import several
from armorlab.core.headings import Columns, is_own
from armorlab.core.kit import Kit, labelled
from armorlab.core.names import Names
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.core.sheets import Source
from armorlab.files import rosters
from armorlab.files.roster_files import open_roster

MOST_KITS = 100_000


def _level(kit: Kit) -> Any:
    return kit.values[kit.rules.system.headline]


def _each(kits: Any, to: Any, by: str, attacker: dict[str, Any]) -> list[tuple[str, Conversion]]:
    labels, found = labelled(kits, MOST_KITS)
    targets, done, rows = [as_rules(rules, "to") for rules in several(to, "to", 100)], dict[Any, Conversion](), []
    with progress.bar("Converting", len(found)) as bar:
        for label, kit in zip(labels, found, strict=True):
            progress.check()
            for rules in targets:
                if (kit, rules) not in done:
                    done[kit, rules] = convert(kit, rules, by, **attacker)
                    done[kit, rules].summary  # noqa: B018 (worked out here, under the progress bar)
                rows.append((label, done[kit, rules]))
            bar.update()
    return rows


def conversion_table(kits: Any, to: Any, by: str = "construction", **attacker: Any) -> pd.DataFrame:
    """A row for each kit and target ruleset: the `pieces`, the target's headline `stat` and `value`, and the losses.

    `kits` is a kit, several, or a mapping from name to kit. `al.write_table` saves the result as CSV or XLSX.
    """
    return as_table(_each(kits, to, by, attacker))


def as_table(conversions: list[tuple[str, Conversion]]) -> pd.DataFrame:
    """Labelled conversions, a row each."""
    rows = [
        {
            "kit": label,
            "system": done.source.rules.name,
            "to": done.kit.rules.name,
            "pieces": str(done.kit),
            "stat": done.kit.rules.system.headline,
            "value": _level(done.kit),
            "fidelity": done.fidelity,
            "losses": "; ".join(map(str, done.summary)),
            "origin": "inferred",
        }
        for label, done in conversions
    ]
    return pd.DataFrame(rows)


def convert_roster(
    roster: Source,
    rules: Ruleset,
    to: Ruleset,
    by: str = "construction",
    columns: Columns | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    **attacker: Any,
) -> pd.DataFrame:
    """A roster, or its file, in another system. Your own columns stay; `was`, `fidelity` and `losses` are added."""
    read = open_roster(roster, rules, columns, encoding, sheet)
    done = [each for _, each in _each(read.kits(), as_rules(to, "to"), by, attacker)]
    own, heads = read.frame().drop(columns=read.option_columns), rosters.header(to)
    # A column of the user's own must not turn into an option, or be replaced, because of its name.
    added = Names(["was", "fidelity", "losses"])
    taken = [
        name
        for name in read.own
        if added.get(name) or heads.name(name) or kit_rows.mistaken_for(to, heads, name, own[name], ())
    ]
    own = own.rename(columns={name: f"{rules.name} {name}" for name in taken if not is_own(name)})
    table = as_table([(str(each.source), each) for each in done])
    return own.assign(
        pieces=table["pieces"], was=table["kit"], fidelity=table["fidelity"].round(2), losses=table["losses"]
    )


def round_trips(kits: Any, via: Any, by: str = "construction", **attacker: Any) -> pd.DataFrame:
    """Each kit sent to each ruleset in `via` and back: what returns, and the `drift` in its own headline stat."""
    rows = []
    for label, out in _each(kits, via, by, attacker):
        back = convert(out.kit, out.source.rules, by, **attacker).kit
        trip = {"kit": label, "system": back.rules.name, "via": out.kit.rules.name, "pieces": str(back)}
        levels = {"before": _level(out.source), "after": _level(back), "drift": _level(back) - _level(out.source)}
        rows.append(trip | levels | {"fidelity": Conversion(out.source, back, by).fidelity})
    return pd.DataFrame(rows)


def ranked_kits(rules: Ruleset) -> dict[str, Kit]:
    """A system's suits or, if it has none, its named kits."""
    return {name: kit for name, kit in as_rules(rules).kits().items() if name in rules.suits or not rules.suits}


def disagreements(rules: Ruleset, other: Ruleset) -> pd.DataFrame:
    """Pairs of suits, or else named kits, that `rules` ranks one way and `other` ranks the opposite way."""
    kits = ranked_kits(rules)
    there = {name: convert(kit, other).kit for name, kit in kits.items()}

    def merit(kit: Kit) -> Any:
        return _level(kit) * kit.rules.system.stat(kit.rules.system.headline).better

    rows = [
        (a, b, _level(kits[a]), _level(kits[b]), _level(there[a]), _level(there[b]))
        for a, b in permutations(kits, 2)
        if merit(kits[a]) > merit(kits[b]) and merit(there[a]) < merit(there[b])
    ]
    return pd.DataFrame(rows, columns=["better", "worse", "better_here", "worse_here", "better_there", "worse_there"])
