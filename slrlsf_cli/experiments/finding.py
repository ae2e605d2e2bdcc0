"""From the name of a method to its code. Only names that the user typed come here, never one from a file."""

import os
import sys
from contextlib import redirect_stdout
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from ..errors import InputError, quoted, require_choice
from ..methods import NAMES
from .entrants import Builtin, Entrant
from .outside import Outside
from .own_code import code_digest

ENTRY_POINTS = "slrlsf.methods"


def entrant(name: str, source: Any) -> Entrant:
    """`source` is one of our names, an entry point's, package.module:Class, or the object itself."""
    if isinstance(source, str) and source in NAMES and name == source:
        return Builtin(name)
    if name in NAMES or (isinstance(source, str) and source in NAMES):
        raise InputError(f"{quoted(name)}: our methods keep their names, and yours need others")
    found = _imported(source) if isinstance(source, str) else source
    if not (callable(found) or hasattr(found, "fit")):
        raise InputError(f"{quoted(name)} is neither a class nor an object with the method fit")
    return Outside(name, found, code_digest(found))


def _imported(name: str) -> Any:
    module, colon, attribute = name.partition(":")
    if colon:
        point = EntryPoint(name, f"{module.removesuffix('.py')}:{attribute}", ENTRY_POINTS)
        if not (attribute and EntryPoint.pattern.match(point.value)):
            raise InputError(f"`method` {quoted(name)}: write it as package.module:Class, with dots and not slashes")
        # A console script, unlike python itself, does not look in the working folder.
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
    else:
        installed = {point.name: point for point in entry_points(group=ENTRY_POINTS)}
        require_choice("`method`", name, [*NAMES, *installed, "package.module:Class"])
        point = installed[name]
    try:
        with redirect_stdout(sys.stderr):
            return point.load()
    except Exception as error:  # Importing runs the user's code.
        raise InputError(f"`method` {quoted(name)} cannot be imported: {error!r}") from error
