"""Which code is the user's, and a digest of an object with all of that code and state that it uses."""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from ..data.fingerprints import digest

_NOT_USERS = tuple(os.path.join(os.path.dirname(own), "") for own in (os.__file__, os.path.dirname(__file__)))


def is_users_file(path: str) -> bool:
    """Neither Python's, nor ours, nor an installed package's."""
    is_installed = "site-packages" in path or "dist-packages" in path
    return path.endswith(".py") and not is_installed and not path.startswith(_NOT_USERS)


def _is_users(module_name: str | None) -> bool:
    """A notebook's code has no file."""
    file = getattr(sys.modules.get(module_name or ""), "__file__", None)
    return is_users_file(file) if file else module_name not in sys.modules or module_name == "__main__"


def code_digest(source: Any) -> str:
    """It is taken from the live objects, so comments and unused code have no say. A library counts by its version."""
    return f"d{_digest(source, {})[:16]}"


def _digest(value: Any, met: dict[int, tuple[Any, str]]) -> str:
    """`met` has the objects that were come across already, and keeps them alive so that their ids stay theirs."""
    if isinstance(value, str | bytes | int | float | complex | None):
        return repr(value)
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return digest(value)
    if id(value) not in met:
        met[id(value)] = value, "(itself)"
        parts = [_digest(part, met) for part in _parts(value)]
        text = repr(sorted(parts) if isinstance(value, set | frozenset) else parts)
        met[id(value)] = value, hashlib.sha256(text.encode()).hexdigest()
    return met[id(value)][1]


def _parts(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        yield from value.items()
    elif isinstance(value, list | tuple | set | frozenset):
        yield from value
    elif isinstance(value, ModuleType):
        yield value.__name__
    elif isinstance(value, type | FunctionType) and not _is_users(value.__module__):
        package = sys.modules.get(value.__module__.partition(".")[0])
        yield from (value.__module__, value.__qualname__, str(getattr(package, "__version__", "")))
    elif isinstance(value, type):
        yield from value.__bases__
        # Python adds private facts to a class as it is used.
        yield {name: own for name, own in vars(value).items() if not name.startswith("__") or callable(own)}
    elif isinstance(value, FunctionType):
        yield from _of_function(value)
    elif isinstance(value, partial):
        yield from (value.func, value.args, value.keywords)
    elif isinstance(value, property):
        yield value.fget
    elif isinstance(value, staticmethod | classmethod | MethodType):
        yield from (value.__func__, getattr(value, "__self__", None))
    else:
        yield from (type(value), _state(value), getattr(value, "__dict__", {}).get("__wrapped__"))


def _state(instance: Any) -> Any:
    if _is_users(type(instance).__module__):
        return getattr(instance, "__dict__", None)
    if hasattr(instance, "get_params"):
        return instance.get_params(deep=False)
    return None if " at 0x" in (text := repr(instance)) else text


def _of_function(function: FunctionType) -> Iterator[Any]:
    codes = list(_codes(function.__code__))
    for code in codes:
        constants = [own for own in code.co_consts if not isinstance(own, CodeType)]
        yield code.co_code, code.co_names, [own for own in constants if own is not function.__doc__]
    names = list(dict.fromkeys(name for code in codes for name in code.co_names))
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [vars(own) for own in used if isinstance(own, ModuleType) and _is_users(own.__name__)]
    yield from (*used, *(own[name] for own in modules for name in names if name in own))
    yield function.__defaults__, function.__kwdefaults__
    for cell in function.__closure__ or ():
        # A variable of the enclosing function may not be set yet.
        with suppress(ValueError):
            yield cell.cell_contents


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)
