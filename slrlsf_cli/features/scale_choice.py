"""The choice, from the training rows, of how each encoded column is scaled."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array, Matrix
from ..data.cells import Cells
from .curves import Curves, fit_curves
from .scaling import NORMALISING, Scaler, by_column, totals, unit_rows

_SPARSE = 0.3
"""Under this mean share of non-zero values, many columns are a bag of words."""
_FEWEST_WORDS = 40
"""In a smaller bag, rows of unit length would make each column's value depend on whether another is there."""
_MEASUREMENT_DENSITY = 0.75
_SPARSE_PRODUCT_DENSITY = 0.1
_IDF_POWER = 0.7
_FLAG = 1.7
"""The step of a column of 0 and 1, in standard deviations of a measurement."""
_AMONG_WORDS = 18
"""So many measurements weigh as much as a row of words."""
_AMOUNT_EVIDENCE, _AMOUNT_GAIN = 50, 1.5
"""The χ² with some label that makes a column an amount, and by what factor it must pass the column's χ² as a word."""
_TOTAL_EVIDENCE, _TOTAL_EVIDENCE_OF_ONE = 10, 100
"""The mean χ² over the labels that keeps a total of the words, or that of one label. Chance gives 1."""
_TESTED_LABELS, _TESTED_ROWS = 128, 20_000
_SINGLE_PRECISION_TOL = 1e-3


class Encoded(NamedTuple):
    """The training rows. A blank number is NaN."""

    cells: Cells
    names: Sequence[str]
    may_be_word: Array
    """False for the columns of a category with many values, of a date, and of blankness."""
    means: Array


def fit_scaler(encoded: Encoded, Y: Array, kind: str, tol: float) -> tuple[Scaler, Array]:
    """With the value that a blank is to take in each column, which for a measurement comes out as its scaled mean.

    Constant columns are dropped and the rest sorted by name, so a file's order cannot affect the fit.
    """
    cells = encoded.cells.filled(encoded.means)
    count, (low, high) = cells.column_sums(cells.values != 0), cells.column_ranges()
    # Filling unknown values with the mean can leave a constant column with a last digit that differs.
    varies = high - low > 1e-14 * np.maximum(high, -low) + 1 / limits.MAGNITUDE
    columns = np.array(sorted(np.flatnonzero(varies).tolist(), key=encoded.names.__getitem__), int)
    density = count[columns].mean() / cells.n_rows if len(columns) else 1.0
    sparse = bool(density < (_SPARSE_PRODUCT_DENSITY if cells.n_rows * len(columns) <= 2**24 else _SPARSE))
    if kind not in ("auto", *NORMALISING):
        spread = {"standard": _deviations(cells, count), "minmax": high - low, "none": np.ones(len(count))}[kind]
        no_curves = fit_curves(np.empty((0, 1)))
        return Scaler(kind, columns, 1 / spread[columns], no_curves, 0, cells.n_columns, sparse, False), encoded.means

    known_count = count - encoded.cells.column_sums(np.isnan(encoded.cells.values)) * (encoded.means != 0)
    words = _words(columns[encoded.may_be_word[columns]], known_count / cells.n_rows, kind)
    cells, count = encoded.cells.filled(np.zeros(len(count))), np.maximum(known_count, 1)
    added, of_totals = np.empty(0, int), np.empty((0, 1))
    if len(words):
        labels = _LabelSample.of(Y)
        if kind == "auto":
            words = words[~_are_amounts(cells.take_columns(words), count[words], labels)]
        added, of_totals = _telling_totals(cells.take_columns(words), labels)
    others = columns[~np.isin(columns, words)]
    is_flag = _are_flags(encoded.cells, high)[others]
    flags, measured = others[is_flag], others[~is_flag]
    curves = _curves(encoded.cells, measured, of_totals)

    shares = count[flags] / cells.n_rows
    total_variance = len(curves.knots) + _FLAG**2 * (shares * (1 - shares)).sum()
    size = 1 / np.sqrt(max(total_variance, _AMONG_WORDS if len(words) else 1e-3))
    weights = np.concatenate([_word_weights(cells.take_columns(words), count[words]), _FLAG * size / high[flags]])
    fills = encoded.means.copy()
    # The square root would make any small fill a good part of a word.
    fills[words] = 0
    fills[measured] = curves.inverse(np.zeros(len(curves.knots)))[: len(measured)]
    scaler = Scaler(
        "text" if len(words) else "rank",
        np.concatenate([words, flags, measured, cells.n_columns + added]),
        weights,
        _zero_at_zero(curves, size) if sparse else curves._replace(levels=curves.levels * size),
        len(words),
        cells.n_columns,
        sparse,
        single=tol >= _SINGLE_PRECISION_TOL,
    )
    return scaler, fills


def _words(candidates: Array, shares: Array, kind: str) -> Array:
    words = candidates[shares[candidates] <= _MEASUREMENT_DENSITY]
    is_bag = len(words) >= _FEWEST_WORDS and shares[words].mean() < _SPARSE
    return words if kind == "text" or (kind == "auto" and is_bag) else words[:0]


class _LabelSample(NamedTuple):
    """Some rows, with each known label's distance from its base rate."""

    rows: Array
    surprises: Array

    @classmethod
    def of(cls, Y: Array) -> "_LabelSample":
        rows = np.arange(0, len(Y), -(-len(Y) // _TESTED_ROWS))
        Y = Y[rows][:, np.argsort(-np.count_nonzero(Y > 0, axis=0), kind="stable")[:_TESTED_LABELS]]
        share = np.count_nonzero(Y > 0, axis=0) / np.maximum(np.count_nonzero(Y, axis=0), 1)
        return cls(rows, (Y > 0) - (Y != 0) * share)

    def evidence(self, X: Matrix) -> Array:
        """χ² of each column with each label. Its variance is the one observed, so one large value proves nothing."""
        return np.asarray(np.square(X.T @ self.surprises) / ((X * X).T @ np.square(self.surprises) + 1e-300))


def _are_amounts(words: Cells, count: Array, labels: _LabelSample) -> Array:
    """Whether a column's own size tells some label clearly better than its share of the row does."""
    varied = ~_are_flags(words, words.column_ranges()[1])
    if not varied.any():
        return varied
    sample = words.take_rows(labels.rows).sparse()
    as_amounts, as_words = (
        labels.evidence(own.sparse().csr()) for own in (sample, unit_rows(sample, _word_weights(words, count)))
    )
    best = np.arange(len(count)), as_amounts.argmax(axis=1)
    return np.asarray(varied & (as_amounts[best] > np.maximum(_AMOUNT_EVIDENCE, _AMOUNT_GAIN * as_words[best])))


def _telling_totals(words: Cells, labels: _LabelSample) -> tuple[Array, Array]:
    """Which totals clearly tell of the labels, and their values. The others would only add noise."""
    own = totals(words)
    sizes = np.log1p(own[:, labels.rows] / (own.mean(axis=1, keepdims=True) + 1e-300)).T
    evidence = labels.evidence(sizes - sizes.mean(axis=0))
    telling = (evidence.mean(axis=1) > _TOTAL_EVIDENCE) | (evidence.max(axis=1) > _TOTAL_EVIDENCE_OF_ONE)
    telling &= np.ptp(own, axis=1) > 0
    # Where every count is 1, the second total only repeats the first.
    telling[1] &= not np.array_equal(own[0], own[1])
    return np.flatnonzero(telling), own[telling]


def _are_flags(cells: Cells, high: Array) -> Array:
    """Whether a column holds only 0 and one positive value, besides blanks."""
    between = (cells.values != 0) & (cells.values != high[cells.columns]) & ~np.isnan(cells.values)
    return np.asarray((cells.column_sums(between) == 0) & (high > 0))


def _curves(cells: Cells, measured: Array, of_totals: Array) -> Curves:
    step = max(1, 2**24 // cells.n_rows)
    blocks = (by_column(cells, measured[start : start + step]) for start in range(0, len(measured), step))
    return Curves(*map(np.concatenate, zip(*map(fit_curves, chain(blocks, [of_totals])), strict=True)))


def _zero_at_zero(curves: Curves, size: float) -> Curves:
    """So that a sparse column stays sparse. The intercept takes up the shift."""
    at_zero = curves.apply(np.zeros((len(curves.knots), 1)))
    has_zeros = (curves.knots[:, 1:-1] == 0).any(axis=1, keepdims=True)
    return curves._replace(levels=(curves.levels - at_zero * has_zeros) * size)


def _deviations(cells: Cells, count: Array) -> Array:
    mean = cells.column_sums(cells.values) / cells.n_rows
    squares = cells.column_sums(np.square(cells.values - mean[cells.columns]) * (cells.values != 0))
    return np.asarray(np.sqrt((squares + (cells.n_rows - count) * mean**2) / cells.n_rows))


def _word_weights(words: Cells, count: Array) -> Array:
    """A damped inverse document frequency. A column in much larger units than the rest is brought down to them."""
    if not len(count):
        return np.empty(0)
    typical = words.column_sums(np.abs(words.values)) / count
    excess = np.maximum(1, typical / (10 * np.sort(typical)[len(count) // 2]))
    return np.asarray((np.log((1 + words.n_rows) / (1 + count)) + 1) ** _IDF_POWER / np.sqrt(excess))
