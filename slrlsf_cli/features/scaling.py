"""Encoded columns to features of comparable size."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import limits
from ..arrays import Array, Matrix, row_blocks
from ..data.cells import Cells, SparseCells
from ..records import Arrays, Facts, Fields, part_named

_TEXT_DENSITY = 0.3
_MEASUREMENT_DENSITY = 0.75
_SPARSE_PRODUCT_DENSITY = 0.1
_IDF_POWER = 0.7
_SINGLE_PRECISION_TOL = 1e-3
_KNOTS = 33
_BLOCK = 2**21
_NORMALISING = ("text", "rank")
_KINDS = {kind: kind for kind in (*_NORMALISING, "none", "standard", "minmax")}


@dataclass(frozen=True, eq=False)
class Scaler:
    """Keeps `columns`. The first are multiplied by `weights`; the rest go through piecewise-linear functions.

    Under `text`, the first are words: each takes a square root before its weight, and each row gets unit length.
    """

    kind: str
    columns: Array
    weights: Array
    knots: Array
    levels: Array
    sparse: bool
    """Whether the matrix is sparse."""
    single: bool
    """Whether it is in single precision, which is twice as fast, and enough for normalised rows at the usual tol."""

    @classmethod
    def fit(cls, cells: Cells, names: Sequence[str], kind: str, tol: float) -> Scaler:
        """Constant columns are dropped and the rest sorted by name, so a file's order cannot affect the fit."""
        n_rows, count = cells.n_rows, cells.column_sums(cells.values != 0)
        low, high = cells.column_ranges()
        # Filling unknown values with the mean can leave a constant column with a last digit that differs.
        varies = high - low > 1e-14 * np.maximum(high, -low) + 1 / limits.MAGNITUDE
        columns = np.array(sorted(np.flatnonzero(varies).tolist(), key=names.__getitem__), int)
        share = count[columns] / n_rows
        density = share.mean() if len(columns) else 1.0
        if kind == "auto":
            kind = "text" if density < _TEXT_DENSITY else "rank"

        ranked = share > _MEASUREMENT_DENSITY if kind == "text" else np.full(len(columns), kind == "rank")
        weighted, measured = columns[~ranked], columns[ranked]
        if kind == "text":
            weights = _word_weights(cells, count, weighted)
        elif kind == "standard":
            weights = 1 / _deviations(cells, count)[weighted]
        else:
            weights = 1 / (high - low)[weighted] if kind == "minmax" else np.ones(len(weighted))
        knots, levels = _rank_functions(cells, measured, among_words=len(weighted) > 0)
        small = n_rows * len(columns) <= 2**24
        sparse = kind != "rank" and bool(density < (_SPARSE_PRODUCT_DENSITY if small else _TEXT_DENSITY))
        single = kind in _NORMALISING and tol >= _SINGLE_PRECISION_TOL
        return cls(kind, np.concatenate([weighted, measured]), weights, knots, levels, sparse, single)

    @classmethod
    def load(cls, facts: Facts, fields: Fields, n_features: int) -> Scaler:
        columns = fields.indices("scale_columns", "used", n_features)
        weights, knots = fields("scale_weights", "weighted"), fields("scale_knots", "ranked", "knots")
        if len(weights) + len(knots) != len(np.unique(columns)):
            raise ValueError("its scaling does not match its features")
        kind, levels = part_named(_KINDS, facts["kind"]), fields("scale_levels", "ranked", "knots")
        return cls(kind, columns, weights, knots, levels, bool(facts["sparse"]), bool(facts["single"]))

    def save(self, arrays: Arrays) -> Facts:
        arrays |= {f"scale_{name}": getattr(self, name) for name in ("columns", "weights", "knots", "levels")}
        return {"kind": self.kind, "sparse": self.sparse, "single": self.single}

    @property
    def normalises(self) -> bool:
        """Whether rows come out with about unit length."""
        return self.kind in _NORMALISING

    @property
    def dtype(self) -> type:
        return np.float32 if self.single else np.float64

    def matrix(self, cells: Cells, dtype: type = np.float64) -> Matrix:
        if self.sparse:
            parts = []
            for _, block in cells.blocks():
                scaled = self._weighted(block).sparse()
                if len(self.knots):
                    scaled = scaled.joined(Cells.from_matrix(self._ranked(block)).sparse())
                parts.append(scaled.with_values(scaled.values.astype(dtype)))
            return SparseCells.stacked(parts).csr()
        X: Array = np.empty((cells.n_rows, len(self.columns)), dtype)
        for rows in row_blocks(*X.shape, cells=_BLOCK):
            block = cells.between(rows)
            X[rows, : len(self.weights)] = self._weighted(block).dense()
            X[rows, len(self.weights) :] = self._ranked(block)
        return X

    def row(self, places: Array, values: Array) -> tuple[Array, Array]:
        """The same for the entries of a single row. Places stay those among the encoded columns."""
        n_weighted = len(self.weights)
        own = self._position.take(places, mode="clip")
        weighted, ranked = (own >= 0) & (own < n_weighted), own >= n_weighted
        own_weighted = own[weighted]
        block = SparseCells(np.array([0, len(own_weighted)]), own_weighted, values[weighted], n_weighted)
        measured = np.zeros((len(self.knots), 1))
        measured[own[ranked] - n_weighted, 0] = values[ranked]
        scaled = np.concatenate([self._weighed(block).values, self._to_levels(measured)[:, 0]])
        return np.concatenate([places[weighted], self.columns[n_weighted:]]), scaled

    @cached_property
    def _position(self) -> Array:
        """Of each encoded column among `columns`, or −1. The last entry stands for all later ones."""
        position = np.full(self.columns.max() + 2, -1)
        position[self.columns] = np.arange(len(self.columns))
        return position

    def _weighted(self, block: Cells) -> Cells:
        return self._weighed(block.take_columns(self.columns[: len(self.weights)]))

    def _weighed(self, block: Cells) -> Cells:
        if self.kind != "text":
            return block.with_values(block.values * self.weights[block.columns])
        values = np.copysign(np.sqrt(np.abs(block.values)), block.values) * self.weights[block.columns]
        lengths = np.sqrt(block.row_sums(values * values))
        return block.with_values(values / np.where(lengths > 0, lengths, 1)[block.rows()])

    def _ranked(self, block: Cells) -> Array:
        return self._to_levels(_by_column(block, self.columns[len(self.weights) :])).T

    def _to_levels(self, values: Array) -> Array:
        """In place. Each ranked column is a row of `values`."""
        for column, knots, levels in zip(values, self.knots, self.levels, strict=True):
            column[:] = np.interp(column, knots, levels)
        return values


def _by_column(cells: Cells, columns: Array) -> Array:
    """Some columns as the rows of a dense matrix."""
    if 2 * len(columns) > cells.n_columns:
        return np.asarray(cells.dense().T[columns], order="C")
    return np.array(cells.take_columns(columns).dense().T, order="C")


def _deviations(cells: Cells, count: Array) -> Array:
    mean = cells.column_sums(cells.values) / cells.n_rows
    squares = cells.column_sums(np.square(cells.values - mean[cells.columns]) * (cells.values != 0))
    return np.asarray(np.sqrt((squares + (cells.n_rows - count) * mean**2) / cells.n_rows))


def _word_weights(cells: Cells, count: Array, words: Array) -> Array:
    """A damped inverse document frequency. A column in much larger units than the rest is brought down to them."""
    if not len(words):
        return np.empty(0)
    typical = cells.column_sums(np.abs(cells.values))[words] / count[words]
    excess = np.maximum(1, typical / (10 * np.sort(typical)[len(words) // 2]))
    return np.asarray((np.log((1 + cells.n_rows) / (1 + count[words])) + 1) ** _IDF_POWER / np.sqrt(excess))


def _rank_functions(cells: Cells, columns: Array, among_words: bool) -> tuple[Array, Array]:
    """Quantiles of each column, and their centred mid-ranks, scaled so that rows have about unit length."""
    values = _by_column(cells, columns)
    values.sort(axis=1)
    knots = values[:, np.linspace(0, cells.n_rows - 1, _KNOTS).round().astype(int)]
    levels, variance = np.empty_like(knots), 0.0
    for column, own_knots, own_levels in zip(values, knots, levels, strict=True):
        below, upto = column.searchsorted(own_knots), column.searchsorted(own_knots, "right")
        own_levels[:] = (below + upto) / (2 * cells.n_rows) - 0.5
        variance += own_levels @ own_levels / _KNOTS
    # A few measurements must not outweigh a row of words.
    return knots, levels / np.sqrt(max(variance, 1.5) if among_words else variance or 1)
