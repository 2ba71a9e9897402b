"""Converting many kits: tables, round trips, and where two systems disagree."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import permutations
from typing import Any

import pandas as pd

from armorlab.analysis.conversion import traits
from armorlab.analysis.conversion.convert import Conversion, convert
from armorlab.core import kit_rows, progress, ruleset
from armorlab.core.errors import ArmorError
from armorlab.core.fields import is_blank, several
from armorlab.core.headings import Columns, is_own
from armorlab.core.kit import Kit, Kits, labelled
from armorlab.core.names import Names, quote
from armorlab.core.ruleset import Ruleset, as_rules
from armorlab.core.sheets import Source
from armorlab.files import rosters
from armorlab.files.roster_files import open_roster
from armorlab.files.rosters import Roster

MOST_KITS = 100_000
Targets = Ruleset | Iterable[Ruleset]


def _level(kit: Kit) -> Any:
    return kit.values[kit.rules.system.headline]


def _each(kits: Kits, to: Targets, by: str, attacker: dict[str, Any]) -> list[tuple[str, Conversion]]:
    """Each kit converted to each target, with the kit's label. Equal kits are converted once."""
    labels, found = labelled(kits, MOST_KITS)
    attacker["traits"] = traits.read(attacker.get("traits"))  # once, for this call and those that follow it
    targets, done, rows = [as_rules(rules, "to") for rules in several(to, "to", 100)], dict[Any, Conversion](), []
    with progress.bar("Converting", len(found)) as bar:
        for label, kit in zip(labels, found, strict=True):
            progress.check()
            for i, rules in enumerate(targets):
                key = kit, kit.rules.label, i
                if key not in done:
                    done[key] = convert(kit, rules, by, **attacker)
                    done[key].summary  # noqa: B018 (worked out here, under the progress bar)
                rows.append((label, done[key]))
            bar.update()
    return rows


def _systems(conversions: list[tuple[str, Conversion]]) -> list[tuple[str, str]]:
    """The labels of each conversion's source and target rules."""
    names = ruleset.labels(kit.rules for _, done in conversions for kit in (done.source, done.kit))
    return list(zip(names[::2], names[1::2], strict=True))


def conversion_table(kits: Kits, to: Targets, by: str = "construction", **attacker: Any) -> pd.DataFrame:
    """A row for each kit and target ruleset: the `pieces`, the target's headline `stat` and `value`, and the losses.

    Parameters
    ----------
    kits
        A kit, several, or a mapping from name to kit.
    to
        One ruleset or several.
    by, **attacker
        As for `convert`, and so is `traits`.
    """
    return as_table(_each(kits, to, by, attacker))


def as_table(conversions: list[tuple[str, Conversion]]) -> pd.DataFrame:
    """Labelled conversions, a row each."""
    rows = [
        {
            "kit": label,
            "system": source,
            "to": target,
            "pieces": str(done.kit),
            "stat": done.kit.rules.system.headline,
            "value": _level(done.kit),
            "fidelity": done.fidelity,
            "losses": "; ".join(map(str, done.summary)),
            "origin": "inferred",
        }
        for (label, done), (source, target) in zip(conversions, _systems(conversions), strict=True)
    ]
    return pd.DataFrame(rows)


def _chosen(roster: Roster, to: Ruleset, word: str, given: object) -> list[Any]:
    """For each wearer, the `pin` or `pick` that is given by name, or else written in the roster's column for it."""
    if given is not None and not isinstance(given, Mapping):
        raise ArmorError(f"Give {word} as a mapping from a wearer's name to kit text, not {quote(given)}.")
    column = Names(roster.own).get(f"{word} {to.name}")
    cells = roster.sheet.column(roster.own[column]) if column else [None] * len(roster.labels)
    chosen = {label: None if is_blank(cell) else cell for label, cell in zip(roster.labels, cells, strict=True)}
    labels = Names(roster.labels)
    for name, choice in (given or {}).items():
        chosen[labels.find(name, "wearer", "the roster")] = choice.kit if isinstance(choice, Conversion) else choice
    return list(chosen.values())


def roster_conversions(
    roster: Roster, to: Ruleset, by: str, pin: object, pick: object, how: dict[str, Any]
) -> list[Conversion]:
    """Each wearer's conversion, with the user's choices."""
    kits = roster.kits()
    found = [done for _, done in _each(kits, to, by, how)]
    choices = zip(kits, _chosen(roster, to, "pin", pin), _chosen(roster, to, "pick", pick), strict=True)
    for row, (name, pinned, picked) in enumerate(choices):
        try:
            done = found[row] if pinned is None else convert(kits[name], to, by, pin=pinned, **how)
            found[row] = done if picked is None else done.pick(picked)
        except ArmorError as error:
            raise ArmorError(f"In the choice for {name}: {error}") from None
    return found


def convert_roster(
    roster: Source,
    rules: Ruleset,
    to: Ruleset,
    by: str = "construction",
    columns: Columns | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    *,
    pin: Mapping[str, str] | None = None,
    pick: Mapping[str, int | str | Kit | Conversion] | None = None,
    **attacker: Any,
) -> pd.DataFrame:
    """A roster, or its file, in another system. Your own columns stay; `was`, `fidelity` and `losses` are added.

    Parameters
    ----------
    roster, rules, columns, encoding, sheet
        As for `read_roster`.
    to, by, **attacker
        As for `convert`, and so is `traits`.
    pin
        By wearer's name, pieces that the result must have. A column such as `pin adnd` in the roster does the same.
    pick
        By wearer's name, the very kit to give, or the number of an alternative. A column `pick adnd` does the same.
    """
    read = open_roster(roster, rules, columns, encoding, sheet)
    done = roster_conversions(read, as_rules(to, "to"), by, pin, pick, attacker)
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


def round_trips(kits: Kits, via: Targets, by: str = "construction", **attacker: Any) -> pd.DataFrame:
    """Each kit sent to another system and back: what returns, and the `drift` in its own headline stat.

    Parameters
    ----------
    kits, by, **attacker
        As for `conversion_table`.
    via
        One ruleset or several.
    """
    rows, outward = [], _each(kits, via, by, attacker)
    for (label, out), (source, target) in zip(outward, _systems(outward), strict=True):
        back = convert(out.kit, out.source.rules, by, **attacker).kit
        trip = {"kit": label, "system": source, "via": target, "pieces": str(back)}
        levels = {"before": _level(out.source), "after": _level(back), "drift": _level(back) - _level(out.source)}
        rows.append(trip | levels | {"fidelity": replace(out, kit=back).fidelity})
    return pd.DataFrame(rows)


def ranked_kits(rules: Ruleset) -> dict[str, Kit]:
    """A system's suits or, if it has none, its named kits."""
    return {name: kit for name, kit in as_rules(rules).kits().items() if name in rules.suits or not rules.suits}


def disagreements(rules: Ruleset, other: Ruleset) -> pd.DataFrame:
    """Pairs of suits, or else named kits, that `rules` ranks one way and `other` ranks the opposite way.

    Parameters
    ----------
    rules
        The system whose armor is compared.
    other
        The system that it is converted to.
    """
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
