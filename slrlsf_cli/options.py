"""How an option is declared: once, as a field of a dataclass. The commands, the API and the estimator derive theirs."""

import inspect
import operator
import os
from collections.abc import Callable, Sequence
from dataclasses import Field, field, fields
from functools import wraps
from numbers import Integral, Real
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from .errors import InputError, require_choice

Keywords = ParamSpec("Keywords")
First = TypeVar("First")
Result = TypeVar("Result")


class Declaration(NamedTuple):
    help: str
    metavar: str | None
    flag: str | None
    """On the command line, where it is not the keyword with dashes."""
    choices: Sequence[str]
    within: tuple[float, float] | None
    """The range of a number, which must be whole if these bounds are."""


def option(
    default: Any,
    help: str,
    metavar: str | None = None,
    *,
    flag: str | None = None,
    choices: Sequence[str] = (),
    within: tuple[float, float] | None = None,
) -> Any:
    """A field that is an option. A default of () makes it repeatable, and one of False a switch."""
    declaration = Declaration(help, metavar or "|".join(choices) or None, flag, choices, within)
    return field(default=default, metadata={"option": declaration})


def declared(options: Any) -> list[tuple[Field[Any], Declaration]]:
    return [(own, own.metadata["option"]) for own in fields(options) if "option" in own.metadata]


def check(options: Any) -> None:
    """Refuse a value that its declaration does not allow, and give the others their plain Python types."""
    for own, declaration in declared(options):
        value = getattr(options, own.name)
        if own.default == ():
            values = () if value is None else (value,) if isinstance(value, str | os.PathLike | Real) else value
            setattr(options, own.name, tuple(map(str, values)))
        elif value is None and own.default is None:
            continue
        elif declaration.choices:
            require_choice(f"`{own.name}`", value, declaration.choices)
        elif declaration.within:
            setattr(options, own.name, checked_number(f"`{own.name}`", value, *declaration.within))


def checked_number(what: str, value: Any, low: float, high: float) -> float:
    """It must be whole if the bounds are."""
    whole = isinstance(low, int)
    if not (isinstance(value, Integral if whole else Real) and low <= float(value) <= high):
        kind = "a whole number" if whole else "a number"
        raise InputError(f"{what} must be {kind} from {low:g} to {high:g}, not {value}")
    return operator.index(value) if isinstance(value, Integral) and whole else float(value)


def takes(
    keywords: Callable[Keywords, object],
) -> Callable[[Callable[Concatenate[First, ...], Result]], Callable[Concatenate[First, Keywords], Result]]:
    """Give a function the fields of a dataclass as its parameters after the first, for `help` and for type checkers.

    The function gets just the arguments that were given.
    """

    def decorate(function: Any) -> Any:
        own = inspect.signature(function)
        first = next(iter(own.parameters.values()))
        signature = own.replace(parameters=[first, *inspect.signature(keywords).parameters.values()])

        @wraps(function)
        def explicit(*arguments: Any, **given: Any) -> Any:
            try:
                bound = signature.bind(*arguments, **given)
            except TypeError as error:
                raise TypeError(f"{function.__name__}() {error}") from None
            return function(**bound.arguments)

        explicit.__signature__ = signature  # type: ignore[attr-defined]
        explicit.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
        explicit.__annotations__["return"] = own.return_annotation
        return explicit

    return decorate
