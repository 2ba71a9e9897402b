"""A designer's function: its keywords as fields, and its mistakes as refusals."""

import inspect
import pickle
import re
import traceback
import typing
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from armorlab.core import pickling
from armorlab.core.errors import ArmorError
from armorlab.core.fields import Field, several
from armorlab.core.names import Names, quote
from armorlab.rulebooks.defined.fingerprints import fingerprint

LARGEST = 1_000_000
MOST_CHOICES = 1000
_TAKEN = Names(
    # Options are keywords of the searches and of the odds, and columns of rosters and results, beside these.
    "name piece pieces kit kits rules system unit origin bonus damage hp rounds round attacks hit stopped "  # noqa: SIM905
    "minimize maximize top exactly at_least at_most keep exclude owned cover by against wearable".split()
)


def label_for(name: str) -> str:
    """A name in words.

    >>> label_for("armor_class"), label_for("ac"), label_for("DR")
    ('Armor class', 'AC', 'DR')
    """
    words = re.sub(r"\b(ac|av|dr|hp|db|ap)\b", lambda short: short[0].upper(), name.replace("_", " "))
    return words[:1].upper() + words[1:]


def _fit_for_kit_text(text: str) -> str:
    if set(text) & set(";,"):
        raise ArmorError(f"{quote(text)} would not read back from kit text. Leave out commas and semicolons.")
    return text


def _field(name: str, default: Any, choices: object) -> Field | None:
    """The field for a keyword, whose kind is that of its default. None if no cell could hold such a default."""
    field = Field(name, "text", label_for(name), default, -LARGEST, LARGEST, optional=default is None)
    if isinstance(choices, range) and choices.step == 1 and choices:
        return replace(field, kind="whole", low=choices[0], high=choices[-1], slider=(choices[0], choices[-1]))
    if choices is not None:
        values = [each for each in several(choices, f"the choices for {name}", MOST_CHOICES) if each is not None]
        if all(isinstance(each, bool) for each in values):
            return replace(field, kind="flag")
        return replace(field, kind="choice", choices=tuple(values))
    if isinstance(default, bool):
        return replace(field, kind="flag")
    if isinstance(default, Integral):
        reach = max(2 * abs(int(default)), 10)
        return replace(field, kind="whole", slider=(0 if int(default) > 0 else -reach // 2, reach))
    if isinstance(default, Real) or default is None:
        return replace(field, kind="amount")
    return replace(field, tidy=_fit_for_kit_text, optional=not default) if isinstance(default, str) else None


class UserFunction:
    """A function as it was when the system was defined, so that running a notebook's cell again cannot change it."""

    def __init__(
        self, function: Callable[..., Any], role: str, given: Sequence[str], choices: Mapping[str, Any]
    ) -> None:
        shape = f"{role}({', '.join(given)})"
        if not callable(function):
            raise ArmorError(f"{role} must be a function, like {shape}, not {quote(function)}.")
        self.role, self.name = role, getattr(function, "__name__", role)
        self.title = role if self.name in (role, "<lambda>") else f"{self.name} (your {role})"
        self.summary = (getattr(function, "__doc__", None) or "A system of your own.").strip().split("\n")[0]
        try:
            parameters = list(inspect.signature(function).parameters.values())
            inspect.signature(function).bind_partial(*given)
        except (TypeError, ValueError):
            raise ArmorError(f"The function {self.title} must begin its arguments as in {shape}.") from None
        named = [each for each in parameters[len(given) :] if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        self.fields = tuple(self._keyword(each, choices) for each in named)
        try:
            self._function = pickle.loads(pickling.dumps(function))
        except Exception as error:  # pickling runs the code of whatever the function uses
            raise ArmorError(
                f"The function {self.title} uses something that cannot be copied ({error}). "
                "Let it use only numbers, text, tables, dice and other functions."
            ) from None
        kinds = [(field.name, field.kind, field.choices, field.low, field.high) for field in self.fields]
        self.fingerprint = fingerprint((self._function, kinds))

    def _keyword(self, parameter: inspect.Parameter, choices: Mapping[str, Any]) -> Field:
        name, default, where = parameter.name, parameter.default, f"In the function {self.title}"
        if default is parameter.empty:
            raise ArmorError(f"{where}, {name} needs a default, like {name}=0.")
        if _TAKEN.get(name):
            raise ArmorError(f"{where}, the keyword {name} is a word that armorlab needs. Rename it.")
        is_literal = typing.get_origin(parameter.annotation) is typing.Literal
        field = _field(name, default, choices.get(name, typing.get_args(parameter.annotation) if is_literal else None))
        if field is None:
            raise ArmorError(f"{where}, {name} must default to a number, text, True, False or None.")
        try:
            return replace(field, default=field.read(default))
        except ArmorError as error:
            raise ArmorError(f"{where}, the default of {name} does not fit: {error}") from None

    def mistake(self, kit: object, cause: str) -> ArmorError:
        """A refusal that names the kit, this function and the cause."""
        return ArmorError(f"For the kit {str(kit)!r}, the function {self.title} {cause}")

    def __call__(self, kit: Callable[[], object], *arguments: Any, **keywords: Any) -> Any:
        """Call the function. `kit` gives the kit to name if it fails."""
        try:
            return self._function(*arguments, **keywords)
        except Exception as error:
            raise self.mistake(kit(), f"failed{_line(error)} with {type(error).__name__}: {error}") from error


def _line(error: Exception) -> str:
    """The deepest line of the user's own file that was running."""
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = [frame.line for frame in frames if frame.filename == frames[0].filename and frame.line]
    return f" at `{own[-1]}`" if own else ""


def check_keywords(options: Iterable[Field], situation: Iterable[Field], choices: Iterable[str]) -> None:
    """Refuse a keyword that both functions have, and choices for one that neither has."""
    wearer, attacker = ([field.name for field in fields] for fields in (options, situation))
    for name in (name for name in wearer if name in attacker):
        raise ArmorError(
            f"Both stats and attack have the keyword {name}, so in al.odds it could mean either. Rename one. "
            f"In attack, the wearer's is kit.{name}."
        )
    for name in (name for name in choices if name not in (*wearer, *attacker)):
        raise ArmorError(f"choices names {quote(name)}, which is no keyword. {Names([*wearer, *attacker]).hint(name)}")
