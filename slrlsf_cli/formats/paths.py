"""Checks on an output's path, made before any work."""

import os
from collections.abc import Iterable, Sequence

from ..errors import InputError, require_choice
from . import registry
from .streams import PathLike, is_stream, stem_and_suffix

_OTHER_SUFFIXES = ("npz", "npy", "json", "html", "png", "svg", "pdf")


def output_format(path: PathLike, given: str | None, allowed: Sequence[str]) -> str:
    """The given format, or else the suffix's, or else the first one allowed."""
    suffix = stem_and_suffix(path)[1]
    own = None if suffix in _OTHER_SUFFIXES else registry.of_suffix(suffix)
    name = own.name if own else suffix
    if suffix == "xml":
        raise InputError(f"{os.fspath(path)}: XML files name labels and are never replaced; choose another output")
    if given is not None:
        require_choice("`format`", given, allowed)
    elif (own or suffix in _OTHER_SUFFIXES) and name not in allowed:
        raise InputError(f"{os.fspath(path)}: this result cannot be written as {name}; use {' or '.join(allowed)}")
    return given or (name if name in allowed else allowed[0])


def check_output(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    name, named = os.fspath(output), [os.fspath(path) for path in inputs if path is not None]
    if named.count("-") > 1:
        raise InputError("standard input can stand for only one file; name the others")
    if os.path.isdir(name) or not name:
        raise InputError(f"{name}: is a folder; name a file")
    if is_stream(name):
        return
    folder = os.path.dirname(os.path.realpath(name))
    if not os.path.isdir(folder) or not os.access(folder, os.W_OK):
        problem = "cannot be written" if os.path.isdir(folder) else "does not exist"
        raise InputError(f"{name}: its folder {problem}; choose another")
    if not os.path.exists(name):
        return
    if not os.access(name, os.W_OK):
        raise InputError(f"{name}: is read-only; choose another output")
    for path in named:
        if (path == "-" or os.path.exists(path)) and os.path.samestat(
            os.stat(0 if path == "-" else path), os.stat(name)
        ):
            raise InputError(f"{name}: is also an input, and would be overwritten; choose another output")
