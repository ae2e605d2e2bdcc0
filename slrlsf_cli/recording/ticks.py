"""How much of what applies was ticked, by maximum likelihood on held-out scores.

A label is present with probability σ(slope·z + shift), except that rows without any label may be ruled out. A row is
untouched with probability u. In any other row, a present label is ticked with probability a. Typed zeros are set
aside: among the other cells they only shift the logits, which the caller has done.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..numerics.losses import sigmoid
from ..numerics.rowwise import chances, kept_share, log_chance_of_none
from .weights import belief

ALWAYS = 0.998
"""The share of rows without a label that is ruled out where every row has one. The rest allows for exceptions."""
LEAST_A = 0.05
_BINS = 64
_WIDEST = 16.0
_OCCAM = 1.5
"""The log odds against each further feature of the model."""
_TOWARDS_NO_CHANGE = 1.0
"""The log odds against a = 0 and against u = 1."""
_INSISTENCE = 1e4
"""Of a user's count of labels, against the square of its relative error."""


class Ticking(NamedTuple):
    slope: float = 1.0
    shift: float = 0.0
    a: float = 1.0
    untouched: float = 0.0
    at_least_one: float = 0.0

    def logits(self, scores: Array) -> Array:
        return np.asarray(self.slope * scores + self.shift)


class Cells(NamedTuple):
    """The columns of ticks."""

    scores: Array
    Y: Array
    open: Array
    """How far each cell could have been ticked: 0 where its label was not in use."""
    reviewed: Array
    """For each row, the chance that it was reviewed."""
    otherwise_empty: Array
    """For each row: 0 if it has any cell filled, or else the chance that a row looked at shows nothing else."""

    def take(self, rows: Array) -> "Cells":
        return Cells(*(own[rows] for own in self))


class _Histograms:
    """The likelihood needs the scores only as counts in bins, for each row."""

    def __init__(self, cells: Cells) -> None:
        scores, Y = np.clip(cells.scores, -_WIDEST, _WIDEST), cells.Y
        bins = np.minimum((scores - scores.min()) * (_BINS / (np.ptp(scores) + 1e-6)), _BINS - 1).astype(int)
        self._scores = np.bincount(bins.ravel(), scores.ravel(), _BINS) / np.bincount(bins.ravel(), None, _BINS).clip(1)
        places = (bins + _BINS * np.arange(len(Y))[:, None]).ravel()

        def by_row(weights: Array) -> Array:
            return np.bincount(places, weights.ravel(), len(Y) * _BINS).reshape(-1, _BINS)

        ticks, zeros, empty = by_row(Y > 0), by_row(Y < 0), by_row((Y == 0) * cells.open)
        ordinary, has_tick = 1 - cells.reviewed, ticks.any(axis=1)
        self._possible = by_row(Y >= 0) + cells.reviewed[:, None] * zeros
        self._ones, self._n_ticks = ticks.sum(axis=0), float(ordinary @ ticks.sum(axis=1))
        self._zeros, self._n_without = cells.reviewed @ zeros, float(cells.reviewed @ ~has_tick)
        self._passed_over = (ordinary * has_tick) @ empty
        self._has_sign = np.where(has_tick, 1, cells.reviewed)
        self._n_looked_at = float(ordinary @ has_tick)
        self._bare = np.flatnonzero(~has_tick)
        self._bare_empty, self._bare_weight = empty[self._bare], ordinary[self._bare]
        self._otherwise_empty = cells.otherwise_empty[self._bare]
        self.n_rows = len(Y)

    def misfit(self, model: Ticking, labels_per_row: float | None) -> float:
        logits = model.logits(self._scores)
        p, log_absent = sigmoid(logits), -np.logaddexp(0, logits)
        log_unticked = np.logaddexp(log_absent, np.log(p * (1 - model.a) + 1e-300))
        log_none = self._possible @ log_absent
        kept = kept_share(log_none, model.at_least_one)
        total = self._ones @ np.log(p) + self._zeros @ log_absent + self._passed_over @ log_unticked
        total += self._n_ticks * np.log(model.a) + self._n_looked_at * np.log1p(-model.untouched)
        total += self._n_without * np.log1p(-model.at_least_one) - self._has_sign @ np.log(kept)

        log_bare = self._bare_empty @ log_unticked
        log_bare += np.log(kept_share(np.minimum(log_none[self._bare] - log_bare, 0), model.at_least_one))
        log_looked_at = log_bare - np.log(kept[self._bare]) + np.log1p(-model.untouched)
        unseen = np.where(self._otherwise_empty > 0, model.untouched / (self._otherwise_empty + 1e-300), 0)
        total += self._bare_weight @ np.logaddexp(log_looked_at, np.log(unseen + 1e-300))
        if labels_per_row is not None:
            total -= _INSISTENCE * np.log((self._possible @ p / kept).mean() / labels_per_row) ** 2
        return -float(total)


def fit_ticking(cells: Cells, caution: float, may_rule_out: float, labels_per_row: float | None) -> Ticking:
    """The mean of the best models with and without untouched rows and rows that have no label, by their likelihood.

    `caution` adds to the log odds against a = 0, and `may_rule_out` is the prior weight of every row having a label.
    """
    histograms = _Histograms(cells)
    share_empty = float((cells.otherwise_empty > 0).mean())
    models, misfits = [], []
    for at_least_one, has_untouched in product((0.0, ALWAYS) if may_rule_out else (0.0,), (False, True)):
        if has_untouched and not (share_empty and cells.Y.shape[1] > 1):
            continue

        def misfit(x: Array, at_least_one: float = at_least_one) -> float:
            model = Ticking._make([*x, at_least_one])
            prior = (_TOWARDS_NO_CHANGE + caution) * (1 - model.a) + _TOWARDS_NO_CHANGE * model.untouched
            return histograms.misfit(model, labels_per_row) + prior + (model.slope - 1) ** 2

        most = min(share_empty, 0.999) * has_untouched
        starts = [(1, 0, 0.95, 0.8 * most), (1, 1, 0.45, 0.1 * most)]
        x, value = _least(misfit, starts, [(0.2, 5), (-8, 8), (LEAST_A, 1), (0, most)])
        models.append([*x, at_least_one])
        misfits.append(value + _OCCAM * has_untouched + (_OCCAM - np.log(may_rule_out) if at_least_one else 0))
    weights = belief(np.min(misfits) - np.array(misfits))
    # Rounding could lift the mean of rates of 1 above 1.
    mean = Ticking._make(np.minimum(np.average(models, axis=0, weights=weights), np.max(models, axis=0)).tolist())
    if np.count_nonzero(weights) == 1:
        return mean
    x, _ = _least(
        lambda x: histograms.misfit(Ticking._make([*x, *mean[2:]]), labels_per_row), [mean[:2]], [(0.2, 5), (-8, 8)]
    )
    return Ticking._make([*x, *mean[2:]])


def _least(function: Callable[[Array], float], starts: list, bounds: list) -> tuple[list[float], float]:
    from scipy.optimize import minimize

    best = min((minimize(function, start, bounds=bounds, method="L-BFGS-B") for start in starts), key=lambda r: r.fun)
    return best.x.tolist(), float(best.fun)


def posterior(cells: Cells, logits: Array, a: Array, model: Ticking) -> tuple[Array, Array]:
    """The probability of each empty cell's label, and for each row that of its being untouched."""
    logits = np.where(cells.Y < 0, -np.inf, logits)
    p, missed = sigmoid(logits), 1 - a * cells.open
    unticked = 1 - p + p * missed + 1e-30
    looked_at = p * missed / unticked
    bare = np.flatnonzero(~(cells.Y > 0).any(axis=1))
    log_none, log_bare = log_chance_of_none(logits[bare]), np.log(unticked[bare]).sum(axis=1, keepdims=True)
    kept = kept_share(np.minimum(log_none - log_bare, 0), model.at_least_one)
    looked_at[bare] = np.minimum(looked_at[bare] / kept, 1)

    if_looked_at = (np.exp(log_bare) * kept / kept_share(log_none, model.at_least_one))[:, 0]
    if_looked_at *= (1 - model.untouched) * cells.otherwise_empty[bare]
    untouched = np.zeros(len(p))
    untouched[bare] = (cells.otherwise_empty[bare] > 0) * model.untouched / (model.untouched + if_looked_at + 1e-300)
    share = untouched[bare, None]
    looked_at[bare] = share * chances(logits[bare], model.at_least_one) + (1 - share) * looked_at[bare]
    return looked_at, untouched
