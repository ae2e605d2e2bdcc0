"""Whether each column holds ticks or has gaps at random.

A present label is recorded with probability a, and an absent one with probability b. Gaps at random have a = b, and
ticks have b far below a. The evidence is a column's counts of 1, 0 and empty, its features, and the other columns:
most columns of a sheet share one rate of gaps, or one rate of typed zeros.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..numerics.design import Design
from .cancelling import Likelihoods, ratio_likelihoods
from .weights import belief, ramp

_STEPS = 12
"""Of a under ticks, from the least that the counts allow up to 1."""
_MOST_RATIO = 0.7
"""Of b to a under ticks. Above it the two readings hardly differ."""
_TICKS_PRIOR = 0.4
_STRAY = 0.03
"""Up to about this b, typed zeros are strays, and as likely at any of five orders of magnitude in e."""
_MANY_ZEROS_PRIOR, _MANY_ZEROS = 0.015, 0.2
"""The density of log b above that, and the b from which it falls away."""
_ASKED_COLUMN, _ASKED_SHEET = 0.01, 0.2
"""That the features decide which cells are recorded, as when doubtful ones were asked about: in a column, or in all."""
_ANSWERS = 0.3
"""Up to about this b, answers may have added zeros."""
_LEAST_ASKED = 0.15
"""The quantile of the columns that shows how many zeros there were before any answers."""
_ANSWERED = 5
"""How much likelier a selection is under ticks, which leave the most to ask about."""
_OWN_RATE = 0.1
"""The share of columns whose rate is not their sheet's."""
_ODD_ONE = 0.03
"""Among those, the share with the other habit."""
_PRESENT_PRIOR = 0.05
"""Of a sheet whose labels are mostly present."""
_MIXED_PRIOR = 0.2
_UNEVEN_PRIOR = 0.1
_CANDIDATES = 10
"""Of the rate that columns share: so many quantiles of their own rates."""
_MOST_ROWS = 4000
_MOST_PARTNERS = 1000


class _Readings(NamedTuple):
    """How well each reading explains each column, before the priors of its rate and its prevalence.

    Ticks have a row for each step of a.
    """

    ones: Array
    recorded: Array
    as_gaps: Array
    a: Array
    b: Array
    as_ticks: Array

    def times(self, as_gaps: Array, as_ticks: Array) -> "_Readings":
        return self._replace(as_gaps=self.as_gaps * as_gaps, as_ticks=self.as_ticks * as_ticks)


def tick_chances(Y: Array, weights: Array, design: Design | None, seed: int) -> Array:
    """For each column, the chance that it holds ticks. Rows count by their `weights`."""
    n_rows = max(float(weights.sum()), 1)
    odd = np.flatnonzero(weights < 1)
    n_present, n_absent = (np.count_nonzero(own, axis=0) - (1 - weights[odd]) @ own[odd] for own in (Y > 0, Y < 0))
    # Half a cell of each kind, so that the first typed zero is no more news than the second.
    ones, zeros = (n_present + 0.5) / (n_rows + 1.5), (n_absent + 0.5) / (n_rows + 1.5)
    readings = _from_counts(ones, zeros)
    # It takes some zeros to believe that labels are mostly present.
    present_prior = _PRESENT_PRIOR * (1e-9 + ramp(n_absent.sum() / max(n_present.sum(), 1), 0, 0.02) ** 4)
    answered: list[_Kind] = []
    if design is not None:
        ratios = np.vstack([readings.b / readings.a, np.ones(len(ones))])
        likelihoods = ratio_likelihoods(Y, weights, design, ratios, seed)
        answered = _with_answers(readings, likelihoods)
        by_selection, stray = _ASKED_COLUMN * likelihoods.of_selection, _stray(likelihoods.plain_zeros)
        fits = likelihoods.of_ratios
        readings = readings.times(fits[-1] + by_selection, fits[:-1] + by_selection * _ANSWERED * stray)
    mostly_present = _Kind(readings, float(present_prior), _OWN_RATE**2, _mostly_present)
    # Where every column has its own rate of gaps, that is as likely at any order of magnitude.
    uneven = _Kind(readings.times(1 / (5 * readings.recorded), np.full(len(ones), _OWN_RATE**2)), _UNEVEN_PRIOR, 1)
    log_odds = _pooled_log_odds([_Kind(readings, 1, _OWN_RATE), mostly_present, uneven, *answered], n_rows)
    doubtful = np.flatnonzero((belief(log_odds) > 0) & (n_absent > 0))
    # In a sheet of ticks, it is answers that keep to the same rows.
    among_gaps = 1 - ramp(belief(log_odds).mean(), 0.5, 0.8)
    log_odds[doubtful] -= among_gaps * _recorded_in_blocks(Y, weights, doubtful, seed)
    # Without a tick outside the reviewed rows, there is no habit of ticking to speak of.
    return np.asarray(belief(log_odds) * ramp(n_present.sum(), 0, 2))


def _from_counts(ones: Array, zeros: Array) -> _Readings:
    """The shares of ones and zeros fix the prevalence and b at each a. The densities are the Jacobians of that."""
    least = ones + zeros / _MOST_RATIO
    span = np.maximum(1 - least, 0)
    a = least + span * ((np.arange(_STEPS) + 0.5) / _STEPS)[:, None]
    # People tend to tick most of what applies.
    of_a = 2 * a * span / _STEPS
    return _Readings(ones, ones + zeros, 1 / (ones + zeros), a, zeros / (1 - ones / a), of_a / (a - ones))


def _mostly_rare(prevalence: Array) -> Array:
    """A prior density: labels are about as likely at any order of magnitude, and hardly ever always present."""
    return np.asarray(prevalence**-0.9 * np.maximum(1 - prevalence, 0.01) ** 0.7 / 9)


def _mostly_present(prevalence: Array) -> Array:
    """The mirror image, which stops rising where a label would be absent from hardly any row."""
    return np.asarray(_mostly_rare(np.maximum(1 - prevalence, 0.015)) + 0.1 * _mostly_rare(prevalence))


class _Kind(NamedTuple):
    """A kind of sheet."""

    readings: _Readings
    prior: float
    own_rate: float
    of_prevalence: Callable[[Array], Array] = _mostly_rare
    usual_b: float = _STRAY


def _with_answers(readings: _Readings, likelihoods: Likelihoods) -> list[_Kind]:
    """Gaps and ticks whose doubtful cells were asked about, so that the features say little of the habit.

    Beside the answers, gaps leave zeros in the rows and columns that nobody would ask about, and ticks do not.
    """
    fits, selection, plain_zeros = likelihoods
    no_zeros = 1 - ramp(
        np.quantile(plain_zeros, _LEAST_ASKED) / np.quantile(readings.b[-1], 1 - _LEAST_ASKED), 0.1, 0.5
    )
    nearly_gaps = (fits[:-1] * ramp(readings.b / readings.a, 0.25, 0.45)).max(axis=0)
    gaps = readings.times(np.maximum(selection, nearly_gaps) * (1 - no_zeros), 0 * selection)
    # Answers leave out the plain rows, where a column with gaps has more than its share of zeros.
    zeros = readings.recorded - readings.ones
    strewn = ramp(np.average(np.minimum(plain_zeros / zeros, 1.5), weights=np.sqrt(zeros)), 0.8, 0.9)
    # Answers can fill more of a column than any habit of ticking would.
    crowded = readings._replace(as_ticks=np.maximum(readings.as_ticks, 0.1 / _STEPS))
    ticks = crowded.times(0 * selection, (fits[:-1] + selection) / 2 * no_zeros * (1 - strewn))
    return [_Kind(gaps, _ASKED_SHEET, 1), _Kind(ticks, _ASKED_SHEET, 1, usual_b=_ANSWERS)]


def _stray(b: Array, usual: float = _STRAY) -> Array:
    return np.asarray(usual**2 / (usual**2 + b**2))


def _prior_of_b(b: Array, usual: float) -> Array:
    return np.asarray((_stray(b, usual) / 5 + _MANY_ZEROS_PRIOR * _stray(b, _MANY_ZEROS)) / b)


def _pooled_log_odds(kinds: list[_Kind], n_rows: float) -> Array:
    priors, gaps, ticks = map(np.concatenate, zip(*(_sheets(kind, n_rows) for kind in kinds), strict=True))
    either = gaps + ticks + 1e-300
    log_posterior = np.log(priors) + np.log(either).sum(axis=1)
    posterior = np.exp(log_posterior - log_posterior.max())
    return np.asarray(np.log(posterior @ (ticks / either) + 1e-12) - np.log(posterior @ (gaps / either) + 1e-12))


def _sheets(kind: _Kind, n_rows: float) -> tuple[Array, Array, Array]:
    """Sheets whose columns share a rate of gaps, a rate of typed zeros, or one of each.

    For each, its prior and the density of every column as gaps and as ticks.
    """
    readings, prior, own_rate, of_prevalence, usual_b = kind
    recorded, b = readings.recorded, readings.b
    as_gaps = readings.as_gaps * of_prevalence(readings.ones / recorded)
    as_ticks = readings.as_ticks * of_prevalence(readings.ones / readings.a)
    levels = (np.arange(_CANDIDATES) + 0.5) / _CANDIDATES
    rates, zero_rates = np.quantile(recorded, levels), np.quantile(b[-1], levels)
    own_gaps, own_ticks = own_rate * as_gaps, own_rate * (as_ticks * _prior_of_b(b, usual_b)).sum(axis=0)
    gaps = own_gaps + as_gaps * _agreement(recorded, rates[:, None], n_rows)
    ticks = own_ticks + (as_ticks * _agreement(b, zero_rates[:, None, None], n_rows)).sum(axis=1)
    of_rate = (1 - _TICKS_PRIOR) / _agreement(rates, rates, n_rows)
    of_zero_rate = _TICKS_PRIOR * _prior_of_b(zero_rates, _STRAY) / _agreement(zero_rates, zero_rates, n_rows)
    of_both = _MIXED_PRIOR * np.outer(of_rate, of_zero_rate).ravel() / _CANDIDATES
    odd_gaps, odd_ticks = (np.tile(_ODD_ONE * own, (_CANDIDATES, 1)) for own in (own_gaps, own_ticks))
    return (
        prior * np.concatenate([of_rate, of_zero_rate, of_both]),
        np.vstack([gaps, odd_gaps, np.repeat(gaps, _CANDIDATES, axis=0) / 2]),
        np.vstack([odd_ticks, ticks, np.tile(ticks, (_CANDIDATES, 1)) / 2]),
    )


def _agreement(share: Array, rate: Array, n_rows: float) -> Array:
    """The density of a column's share around a common rate. On the arcsine scale its error is the same everywhere."""
    share, rate = np.minimum(share, 1 - 1e-9), np.minimum(rate, 1 - 1e-9)
    width = np.sqrt(1.5 / n_rows + 1e-3 * rate * (1 - rate))
    distance = 2 * (np.arcsin(np.sqrt(share)) - np.arcsin(np.sqrt(rate))) / width
    return np.asarray(np.exp(-np.square(distance) / 2) / (np.sqrt(2 * np.pi * share * (1 - share)) * width))


def _recorded_in_blocks(Y: Array, weights: Array, columns: Array, seed: int) -> Array:
    """Log odds against ticks, where a column's ones and zeros both keep to the rows that another column has.

    Such are the results of one assay, run on a few samples.
    """
    if not len(columns):
        return np.zeros(0)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.flatnonzero((weights > 0.5) & Y.any(axis=1)))[:_MOST_ROWS]
    if not len(rows):
        return np.zeros(len(columns))
    partners = rng.permutation(Y.shape[1])[:_MOST_PARTNERS]
    own, recorded = Y[rows][:, columns], (Y[rows][:, partners] != 0).astype(np.float32)
    share = recorded.mean(axis=0) + 1e-9
    counts = [np.count_nonzero(cells, axis=0)[:, None] for cells in (own > 0, own < 0)]
    within = [cells.T @ recorded / np.maximum(n, 1) for cells, n in zip((own > 0, own < 0), counts, strict=True)]
    kept_to = ramp((np.minimum(*within) - share) / (1 - share + 1e-6), 0.6, 0.9) * (partners != columns[:, None])
    surprise = np.minimum(*counts) * -np.log(share) - np.log(len(partners))
    return np.asarray(np.maximum(kept_to * surprise, 0).max(axis=1))
