"""Auditing a ruleset: findings worked out from its tables and results, each with its evidence."""

from collections.abc import Iterator

import pandas as pd

from armorlab.analysis.design import ladder_checks, table_checks
from armorlab.analysis.design.findings import Finding, not_checked
from armorlab.analysis.search import answers
from armorlab.core.query import Query
from armorlab.core.ruleset import Ruleset, as_rules

_CHECKS = (
    table_checks.lookalikes,
    table_checks.stray_slots,
    table_checks.outliers,
    table_checks.dominated,
    table_checks.out_of_line,
    table_checks.missing,
)


def _of_kits(rules: Ruleset) -> Iterator[Finding]:
    """The checks of how armor climbs. They try the named kits, and the cheapest at each level of armor."""
    query, headline = Query(rules), rules.system.headline
    stat, probes = answers.ladder_stat(query), list(rules.kits().values())
    ladder = pd.DataFrame() if stat is None else answers.levels(query, stat, whole=False)
    yield from ladder_checks.unreachable(rules, ladder)
    yield from ladder_checks.cliffs(rules)
    if stat != headline:
        instead = f"The cheapest kits by {stat} were" if stat else "Only named kits and single pieces were"
        yield not_checked(f"the cheapest kit at each {headline}", f"{answers.why_not(query, headline)} {instead} tried")
    if stat is None:
        probes += [rules.wear(), *map(rules.wear, rules.positions)]
    else:
        probes += map(rules.wear, ladder["pieces"])
        yield from ladder_checks.free_steps(rules, stat, ladder)
        yield from ladder_checks.poor_buys(rules, stat, ladder)
    yield from ladder_checks.additions(rules, list(dict.fromkeys(probes)))


def audit(rules: Ruleset) -> pd.DataFrame:
    """What a designer should look at.

    The checks are lookalike names, values out of range, dominated pieces, weights and prices out of line, missing
    values, unreachable bands, cliffs, armor that costs no penalty, armor types that protect worse than a cheaper one,
    and armor that makes a kit worse.

    Parameters
    ----------
    rules
        The rules to check, of any system.

    Returns
    -------
    DataFrame
        A row for each `finding`, with its `check`, `subject` and `evidence`. Rows whose check is `not checked` come
        last, and say what these rules are too large or too bare for.
    """
    as_rules(rules)
    found = [finding for check in (*_CHECKS, _of_kits) for finding in check(rules)]
    checks = list(dict.fromkeys(finding.check for finding in found))
    found.sort(key=lambda finding: (finding.check == "not checked", checks.index(finding.check)))
    return pd.DataFrame(found, columns=list(Finding._fields), dtype="str")
