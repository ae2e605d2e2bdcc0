"""Parses a well-formed call from a command's Typer declarations, without Typer's own parser.

That parser imports pydantic, which is a third of a small job. Help, errors and anything unusual are still left to it.
"""

import inspect
from argparse import ArgumentError, ArgumentParser
from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, NoReturn, get_args, get_origin

from typer.models import ArgumentInfo

from ..settings import option_name


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ArgumentError(None, message)


def parse(command: Callable[..., None], arguments: Sequence[str]) -> dict[str, Any] | None:
    """The command's keyword arguments, or None if Typer must look at the call."""
    parser, ranges = _Parser(add_help=False, allow_abbrev=False), {}
    for name, parameter in inspect.signature(command).parameters.items():
        kind, info = get_args(parameter.annotation)
        kind = get_args(kind)[0] if isinstance(kind, UnionType) else kind
        many = get_origin(kind) is list
        if isinstance(info, ArgumentInfo):
            parser.add_argument(name, nargs="+" if many else None)
            continue
        # Inside Annotated, Typer keeps an option's first name where its default would be.
        flags = [flag for flag in (info.default, *info.param_decls) if isinstance(flag, str)] or [option_name(name)]
        how: dict[str, Any] = (
            {"action": "store_true"} if kind is bool else {"action": "append"} if many else {"type": kind}
        )
        parser.add_argument(
            *flags, dest=name, default=parameter.default, required=parameter.default is parameter.empty, **how
        )
        ranges[name] = info.min, info.max
    try:
        options = vars(parser.parse_args(arguments))
    except ArgumentError:
        return None
    for name, (low, high) in ranges.items():
        if (low is not None and options[name] < low) or (high is not None and options[name] > high):
            return None
    return options
