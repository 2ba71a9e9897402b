"""The one exception that armorlab raises."""

from collections.abc import Sequence

MOST_LISTED = 200


class ArmorError(ValueError):
    """A refusal that says what was wrong, where, and what to try."""

    __module__ = "armorlab"  # tracebacks show the name that users know

    def _render_traceback_(self) -> list[str]:
        """In a notebook, show the message alone: the library's frames are no help to the reader."""
        return [f"ArmorError: {self}"]


def refuse_all(problems: Sequence[str]) -> None:
    """Raise one error that lists every problem, if there are any."""
    if len(problems) == 1:
        raise ArmorError(problems[0])
    if problems:
        lines = [f"{len(problems):,} things need fixing:", *(f"- {problem}" for problem in problems[:MOST_LISTED])]
        if len(problems) > MOST_LISTED:
            lines.append(f"... and {len(problems) - MOST_LISTED:,} more.")
        raise ArmorError("\n".join(lines))
