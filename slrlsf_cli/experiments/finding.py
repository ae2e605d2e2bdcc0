"""From the name of a method to its code. Only names that the user typed come here, never one from a file."""

import ast
import hashlib
import inspect
import os
import sys
from contextlib import redirect_stdout, suppress
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from ..errors import InputError, quoted, require_choice
from ..methods import NAMES
from .entrants import Builtin, Entrant
from .outside import Outside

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
    return Outside(name, found, _code_digest(found))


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


def _code_digest(source: Any) -> str:
    """Of its definition and all in the same file that it names, but for comments. Without a file, of nothing."""
    defined = source if hasattr(source, "__qualname__") else type(source)
    text = "" if defined is source or not hasattr(source, "get_params") else repr(source)
    with suppress(OSError, TypeError, SyntaxError):
        module = ast.parse(inspect.getsource(inspect.getmodule(defined)))  # type: ignore[arg-type]
        text += "".join(map(ast.unparse, _reached(module, defined.__qualname__.split(".")[0])))
    return f"d{hashlib.sha256(text.encode()).hexdigest()[:16]}"


def _reached(module: ast.Module, name: str) -> list[ast.stmt]:
    """The statements at the top of a module that the definition of a name rests on."""
    wanted, reached = {name}, []
    while more := [own for own in module.body if own not in reached and _defined_by(own) & wanted]:
        reached += more
        wanted |= {node.id for own in more for node in ast.walk(own) if isinstance(node, ast.Name)}
    return reached


def _defined_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.ClassDef | ast.FunctionDef):
        return {statement.name}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        return {
            node.id for node in ast.walk(statement) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        }
    return set()
