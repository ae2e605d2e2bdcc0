"""Checks on a command's paths, made before any work."""

import os
from collections.abc import Sequence

from ..errors import InputError
from ..formats.streams import is_stream

_BINARY = ("npz", "mat")


def _check_output(output: str, *inputs: str | None) -> None:
    named = [path for path in inputs if path is not None]
    if named.count("-") > 1:
        raise InputError("standard input can stand for only one file; name the others")
    if os.path.isdir(output) or not output:
        raise InputError(f"{output}: is a folder; name a file")
    if is_stream(output):
        return
    folder = os.path.dirname(os.path.realpath(output))
    if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        problem = "cannot be written" if os.path.isdir(folder) else "does not exist"
        raise InputError(f"{output}: its folder {problem}; choose another")
    if os.path.exists(output) and not os.access(output, os.W_OK):
        raise InputError(f"{output}: is read-only; choose another output")
    for path in named if os.path.exists(output) else ():
        if (path == "-" or os.path.exists(path)) and os.path.samestat(
            os.stat(0 if path == "-" else path), os.stat(output)
        ):
            raise InputError(f"{output}: is also an input, and would be overwritten; choose another output")


def checked_format(output: str, given: str | None, allowed: Sequence[str], *inputs: str | None) -> str:
    """Check the output, and settle its format."""
    from ..formats.outputs import output_format

    _check_output(output, *inputs)
    format = output_format(output, given, allowed)
    if format in _BINARY and output == "-" and os.isatty(1):
        raise InputError(f"binary output would garble the terminal; pass -o FILE.{format}, or pipe it to a command")
    return format


def wants_json(output: str, json: bool, *inputs: str | None) -> bool:
    """Check the output of a report, which is JSON by option or by suffix."""
    return checked_format(output, None, ("text", "json"), *inputs) == "json" or json
