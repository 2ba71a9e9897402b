"""What an audit reports."""

from typing import NamedTuple


class Finding(NamedTuple):
    """One thing that a designer should look at."""

    check: str
    subject: str
    finding: str
    evidence: str


def not_checked(subject: str, why: str) -> Finding:
    """A check that could not be made, so that silence is not taken for a pass."""
    return Finding("not checked", subject, f"the audit could not check {subject}", why)
