"""The one exception for faults that the user can mend, and helpers to word it."""

import importlib.util
import re
from collections.abc import Callable, Collection, Iterable

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_OPTION = re.compile(r"`(\w+)(?:=([^`]+))?`")


class InputError(ValueError):
    """Wrong input or usage. The message names the place and the remedy.

    Errors and notes name an option by its Python keyword in backticks, as in `max_features` or `scale='auto'`. An
    interface with other names for them uses `reworded`.
    """


def reworded(message: str, spell: Callable[[str, str | None], str | None]) -> str:
    """With each option as `spell` has it, given the keyword and any value. None leaves the text alone."""
    return _OPTION.sub(lambda match: spell(match[1], match[2]) or match[0], message)


def printable(text: str) -> str:
    """With control characters spelled out, so that a user's text cannot steer a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def quoted(text: str) -> str:
    """A user's text, cut to a length that suits a message."""
    return f"'{text}'" if len(text) <= 80 else f"'{text[:77]}...'"


def listed(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    shown = ", ".join(map(quoted, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def require_choice(what: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{what} cannot be {quoted(str(value))}; choose from {', '.join(choices)}")


def require_extra(extra: str, module: str, purpose: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise InputError(f"{purpose} needs the '{extra}' extra; run pip install '.[{extra}]' in the slrlsf checkout")
