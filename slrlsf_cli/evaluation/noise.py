"""How far metrics would differ on another sample of rows: intervals, and the comparison with a baseline."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError
from .metrics import Figures, higher_is_better

_PARTS = 25
_ALPHA = 0.05


class Comparison(NamedTuple):
    """Of one metric with a baseline's, on the same rows."""

    value: float
    baseline: float
    noise: float
    """By how much chance alone may put a model behind an equally good one."""
    worse: bool


class Jackknife:
    """Leaves out each of some parts of the rows in turn. A group's rows are in one part."""

    def __init__(self, groups: Array, source: str) -> None:
        distinct, codes = np.unique(groups, return_inverse=True)
        if len(distinct) < 2:
            raise InputError(f"{source}: has one scored row or group, which cannot show sampling noise")
        self._n_parts = min(_PARTS, len(distinct))
        self._part = np.random.default_rng(0).permutation(len(distinct))[codes] % self._n_parts

    def replicates(self, figures_of: Callable[[Array], Figures]) -> dict[str, Array]:
        """Each metric without each part; NaN where it is undefined. `figures_of` takes a mask of the rows."""
        found = [figures_of(self._part != part) for part in range(self._n_parts)]
        return {name: np.array([own[name] for own in found], float) for name in found[0]}


def intervals(figures: Figures, replicates: dict[str, Array]) -> dict[str, tuple[float, float] | None]:
    """At 95%."""
    found: dict[str, tuple[float, float] | None] = dict.fromkeys(figures)
    for name, value in figures.items():
        if value is not None and np.isfinite(width := _margin(replicates[name], _ALPHA / 2)):
            # Only the coverage of the MATLAB convention can be negative.
            lowest, highest = -1.0 if value < 0 else 0.0, np.inf if name == "coverage" else 1.0
            found[name] = max(lowest, value - width), min(highest, value + width)
    return found


def comparisons(
    figures: tuple[Figures, Figures], replicates: tuple[dict[str, Array], dict[str, Array]], metrics: Sequence[str]
) -> dict[str, Comparison]:
    """Of those metrics that both have. An equally good model is called worse on any of them once in twenty times."""
    pairs = {name: (figures[0][name], figures[1][name]) for name in metrics}
    defined = {name: (own, other) for name, (own, other) in pairs.items() if own is not None and other is not None}
    found = {}
    for name, (value, baseline) in defined.items():
        noise = _margin(replicates[0][name] - replicates[1][name], _ALPHA / len(defined))
        behind = baseline - value if higher_is_better(name) else value - baseline
        if np.isfinite(noise):
            found[name] = Comparison(value, baseline, noise, behind > noise + 1e-12)
    return found


def _margin(replicates: Array, tail: float) -> float:
    """The standard error times Student's quantile."""
    from scipy.special import stdtrit

    own = replicates[np.isfinite(replicates)]
    return float(stdtrit(len(own) - 1, 1 - tail) * np.sqrt((len(own) - 1) * own.var())) if len(own) > 1 else np.nan
