"""The methods: ours, each a choice of targets, loss and penalty on the one solver, and in `rivals` the comparators."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import InputError, quoted, require_choice, require_extra
from ..options import checked_number
from ..settings import PENALTY_RANGE, Settings, setting_in_words

if TYPE_CHECKING:
    from .shared.task import Method

# Each is the module of that name, with underscores, which defines METHOD. It is imported when it is used.
RIVALS = ("mnecm", "glocal", "lrmml", "jlcls", "grople", "glsfl-ldcm", "lsf-ci", "br", "ml-knn")
NAMES = ("slr-lsf-plus", "slr-lsf", "lr-lsf", "slr-lsf-svm", "llsf", "lsml", *RIVALS)

_OF_THE_SOLVER = ("kernel", "max_features", "tol", "max_iter")
"""The options that a rival's own program has no use for."""


def method_named(name: str) -> "Method":
    """Never anything but ours, since the name may come from a file."""
    if isinstance(name, str) and ":" in name:
        raise InputError(f"`method` {quoted(name)}: a class of your own runs only in cv, since a model holds no code")
    require_choice("`method`", name, NAMES)
    module = "rivals." * (name in RIVALS) + name.replace("-", "_")
    method: Method = import_module(f".{module}", __name__).METHOD
    return method


def method_for(settings: Settings) -> "Method":
    """The method that the settings name, which must have a use for each of them."""
    method = method_named(settings.method)
    for name, value in settings.given_penalties.items():
        what = setting_in_words(name)
        if name not in method.penalties:
            raise InputError(
                f"`method={settings.method!r}` has no use for {what}; its settings are {', '.join(method.penalties)}"
            )
        bounds = method.ranges.get(name, PENALTY_RANGE)
        checked_number(f"{what} of {settings.method}", int(value) if value.is_integer() else value, *bounds)
    refuse_changed(settings, ("prior",) * (not method.has_prior) + _OF_THE_SOLVER * (not method.uses_solver))
    if settings.effort == "high":
        if not method.recovers_probabilities or settings.kernel != "linear" or settings.max_features:
            raise InputError("`effort='high'` needs the default `method`, without `kernel` or `max_features`")
        require_extra("sklearn", "sklearn", "high effort")
    return method


def refuse_changed(settings: Settings, unused: tuple[str, ...]) -> None:
    for name in unused:
        if getattr(settings, name) != getattr(Settings, name):
            raise InputError(f"`method={settings.method!r}` has no use for `{name}`")
