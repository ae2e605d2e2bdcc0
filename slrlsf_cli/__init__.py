"""Multi-label classification when labels are missing.

The names of `api` can be had from here too. They load on first use, so that the command line starts without them.
"""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from .version import VERSION as __version__  # noqa: F401

if TYPE_CHECKING:
    from .api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if find_spec(f"{__name__}.{name}"):
        return import_module(f".{name}", __name__)
    api = import_module(".api", __name__)
    if name != "__all__" and name not in api.__all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*import_module(".api", __name__).__all__, "__version__"})
