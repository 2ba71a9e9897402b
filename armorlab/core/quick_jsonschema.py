"""Importing this imports jsonschema, as Altair and Jupyter do, without half of their wait.

jsonschema imports `rfc3987_syntax`, which spends over a second building parsers for a format that neither checks.
It is given a stand-in that imports the real one on first use, so it behaves as it always does.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace
from typing import Any

SLOW = "rfc3987_syntax"


def _is_valid_syntax(term: str, value: str) -> bool:
    return bool(import_module(SLOW).is_valid_syntax(term, value))


if SLOW not in sys.modules and find_spec(SLOW):
    stand_in: Any = SimpleNamespace(is_valid_syntax=_is_valid_syntax)
    sys.modules[SLOW] = stand_in
    try:
        import_module("jsonschema")
    finally:
        del sys.modules[SLOW]
