"""The library speaks of keywords, and the command line of flags."""

from ..errors import reworded
from ..options import declared
from ..settings import InputOptions, Settings

_DECLARED = {own.name: declaration.flag for kind in (InputOptions, Settings) for own, declaration in declared(kind)}
_OTHERS = """
    as_tags at_least base_url by cache cells convention control digits folds format hidden_in jobs join k
    precision rate redo repeats reviewed row rows scheduler scheme scores soft_labels stable test top top_k alpha
"""
_RENAMED = {
    "count": "--suspects",
    "baseline_metrics": "--baseline-metric",
    "datasets": "--dataset",
    "methods": "--method",
    "metrics": "--metric",
    "rates": "--rate",
    "names": "--name",
    "size": "--plot-size",
}
_FLAGS = dict.fromkeys(_OTHERS.split()) | _RENAMED | _DECLARED


def flag(keyword: str) -> str:
    return _FLAGS.get(keyword) or "--" + keyword.replace("_", "-")


def with_flags(message: str) -> str:
    return reworded(message, _spelled)


def _spelled(keyword: str, value: str | None) -> str | None:
    if keyword not in _FLAGS:
        return None
    if value is None:
        return flag(keyword)
    return flag(keyword) + ("=" if value.startswith("-") else " ") + value.strip("'")
