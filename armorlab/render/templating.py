"""The Jinja templates in `templates/`. Every value is escaped unless a template marks it `safe`."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from armorlab.core.fields import show

FOLDER = Path(__file__).with_name("templates")


def plain(value: object) -> str:
    """A value as a card shows it, to two decimal places at most."""
    return show(round(value, 2) if isinstance(value, float) else value)


def _source(name: str) -> str:
    """A template as one line, since line breaks would show as gaps between tiles and swell saved notebooks."""
    return re.sub(r"\n\s*", "", (FOLDER / name).read_text(encoding="utf-8"))


_JINJA = jinja2.Environment(
    loader=jinja2.FunctionLoader(_source), autoescape=True, undefined=jinja2.StrictUndefined, auto_reload=False
)
_JINJA.filters["plain"] = plain


def render(template: str, **values: Any) -> str:
    """A whole template, filled in."""
    return _JINJA.get_template(template).render(values)


@cache
def _macro(name: str) -> Callable[..., str]:
    return getattr(_JINJA.get_template("parts.html").module, name)


def part(name: str, *values: Any) -> str:
    """One of the small parts in `parts.html`, as a plain string that can be joined to others."""
    return str(_macro(name)(*values))
