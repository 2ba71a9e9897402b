"""The file that a party is kept in."""

from itertools import count
from pathlib import Path

import pandas as pd

from armorlab import rosters, saving
from armorlab.errors import ArmorError


class RosterFile:
    """Saves a roster without losing what the user, or another program, had put in the file."""

    def __init__(self, path: Path, roster: pd.DataFrame) -> None:
        self.path = path
        self._seen = self._contents()
        self.saved = None if self._seen is None else roster
        self._precious = self._seen not in (None, rosters.as_bytes(roster, path, keep=False))

    def _contents(self) -> bytes | None:
        return self.path.read_bytes() if self.path.is_file() else None

    def back_up_next(self) -> None:
        """Keep a copy of the file before it is next replaced."""
        self._precious = True

    def save(self, roster: pd.DataFrame) -> None:
        """Write the roster. A file that holds anything more than an earlier save of it is copied first."""
        now = self._contents()
        if now not in (self._seen, None):
            raise ArmorError(
                f"{self.path.name} has changed since this panel opened it, so it was not overwritten. "
                "Download your version, or run the cell again to open the newer one."
            )
        if self._precious and now is not None:
            names = (self.path.with_suffix(f".bak{n}{self.path.suffix}") for n in count(1))
            saving.replace_file(next(name for name in names if not name.exists()), now)
        self._precious = False
        rosters.write_roster(roster, self.path)
        self._seen, self.saved = self._contents(), roster
