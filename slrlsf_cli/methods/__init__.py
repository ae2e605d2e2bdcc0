"""The methods, each a choice of targets, loss and penalty on the one solver."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import InputError, require_choice, require_extra
from ..settings import Settings

if TYPE_CHECKING:
    from .shared.task import Method

# Each is the module of that name, with underscores, which defines METHOD. It is imported when it is used.
NAMES = (
    "slr-lsf-plus",
    "slr-lsf",
    "lr-lsf",
    "slr-lsf-svm",
    "llsf",
    "lsml",
)


def method_named(name: str) -> "Method":
    require_choice("`method`", name, NAMES)
    method: Method = import_module(f".{name.replace('-', '_')}", __name__).METHOD
    return method


def method_for(settings: Settings) -> "Method":
    """The method that the settings name, which must have a use for each of them."""
    method = method_named(settings.method)
    unused = [name for name in settings.given_penalties if name not in method.penalties]
    if settings.prior != "auto" and not method.has_prior:
        unused.append("prior")
    if settings.effort == "high":
        if not method.probabilistic or settings.kernel != "linear" or settings.max_features:
            raise InputError("`effort='high'` needs the default `method`, without `kernel` or `max_features`")
        require_extra("sklearn", "sklearn", "high effort")
    if unused:
        raise InputError(
            f"`method={settings.method!r}` has no use for `{unused[0]}`; "
            f"its penalties are {', '.join(f'`{name}`' for name in method.penalties)}"
        )
    return method
