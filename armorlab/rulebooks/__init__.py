"""One module for each system, each with a `SYSTEM`. They never import each other."""

_FIRST = ("piecemeal", "adnd", "dicerank", "zones", "impact")


def place(name: str) -> tuple[int, str]:
    """A sort key for listing systems; one that is not named here comes last."""
    return _FIRST.index(name) if name in _FIRST else len(_FIRST), name
