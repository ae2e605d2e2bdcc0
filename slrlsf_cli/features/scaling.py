"""Encoded columns to features of comparable size."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Matrix, row_blocks
from ..data.cells import Cells, SparseCells
from ..records import Arrays, Facts, Fields, part_named
from .curves import Curves

NORMALISING = ("text", "rank")
"""The kinds under which rows come out with about unit length."""
TOTALS = ("(sum of the counts)", "(columns with a count)", "(largest count)")
"""Features that keep what a row's words lose when they get unit length."""
_KINDS = {kind: kind for kind in (*NORMALISING, "none", "standard", "minmax")}
_BLOCK = 2**21


@dataclass(frozen=True, eq=False)
class Scaler:
    """Keeps `columns`. The first are multiplied by `weights`, and the rest go through `curves`.

    The first `n_words` of all are words: each takes a square root before its weight, and together they get unit length
    in each row. Columns past the encoded ones are the `TOTALS` of those words.
    """

    kind: str
    columns: Array
    weights: Array
    curves: Curves
    n_words: int
    n_encoded: int
    sparse: bool
    """Whether the matrix is sparse."""
    single: bool
    """Whether it is in single precision, which is twice as fast, and enough for normalised rows at the usual tol."""

    @classmethod
    def load(cls, facts: Facts, fields: Fields, n_encoded: int) -> Scaler:
        columns, n_words = fields.indices("scale_columns", "used", n_encoded + len(TOTALS)), int(facts["words"])
        weights = fields("scale_weights", "weighted")
        curves = Curves(fields("scale_knots", "curved", "knots"), fields("scale_levels", "curved", "knots"))
        whole = len(weights) + len(curves.knots) == len(columns) == len(set(columns.tolist()))
        if not (whole and 0 <= n_words <= len(weights) and (columns[: len(weights)] < n_encoded).all()):
            raise ValueError("its scaling does not match its features")
        kind = part_named(_KINDS, facts["kind"])
        return cls(kind, columns, weights, curves, n_words, n_encoded, bool(facts["sparse"]), bool(facts["single"]))

    def save(self, arrays: Arrays) -> Facts:
        own = {"columns": self.columns, "weights": self.weights, **self.curves._asdict()}
        arrays |= {f"scale_{name}": array for name, array in own.items()}
        return {"kind": self.kind, "words": self.n_words, "sparse": self.sparse, "single": self.single}

    @property
    def dtype(self) -> type:
        return np.float32 if self.single else np.float64

    @cached_property
    def added_names(self) -> Sequence[str]:
        return TOTALS if (self.columns >= self.n_encoded).any() else ()

    def matrix(self, cells: Cells, dtype: type = np.float64) -> Matrix:
        n_weighted = len(self.weights)
        if self.sparse:
            parts = []
            for _, block in cells.blocks(len(self.columns) - n_weighted):
                weighted, curved = self._scaled(block)
                scaled = (
                    weighted.sparse().joined(Cells.from_matrix(curved).sparse()) if curved.size else weighted.sparse()
                )
                parts.append(scaled.with_values(scaled.values.astype(dtype)))
            return SparseCells.stacked(parts).csr()
        X: Array = np.empty((cells.n_rows, len(self.columns)), dtype)
        for rows in row_blocks(*X.shape, cells=_BLOCK):
            weighted, X[rows, n_weighted:] = self._scaled(cells.between(rows))
            X[rows, :n_weighted] = weighted.dense()
        return X

    def row(self, places: Array, values: Array) -> tuple[Array, Array]:
        """The same for the entries of a single row. Places stay those among the encoded columns."""
        n_weighted, own = len(self.weights), self._position[places]
        is_weighted, is_curved = (own >= 0) & (own < n_weighted), own >= n_weighted
        block = SparseCells(np.array([0, is_weighted.sum()]), own[is_weighted], values[is_weighted], n_weighted)
        measured = np.zeros((len(self.columns) - n_weighted, 1))
        measured[own[is_curved] - n_weighted, 0] = values[is_curved]
        scaled = np.concatenate([self._weighted(block).values, self._curved(measured, block)[:, 0]])
        return np.concatenate([places[is_weighted], self.columns[n_weighted:]]), scaled

    @cached_property
    def _position(self) -> Array:
        """Of each encoded column among `columns`, or −1."""
        position = np.full(self.n_encoded + len(TOTALS), -1)
        position[self.columns] = np.arange(len(self.columns))
        return position

    def _scaled(self, block: Cells) -> tuple[Cells, Array]:
        to_weigh, curved = block.take_columns(self.columns[: len(self.weights)]), self.columns[len(self.weights) :]
        measured = np.empty((len(curved), block.n_rows))
        measured[curved < self.n_encoded] = by_column(block, curved[curved < self.n_encoded])
        return self._weighted(to_weigh), self._curved(measured, to_weigh).T

    def _weighted(self, block: Cells) -> Cells:
        if not self.n_words:
            return block.with_values(block.values * self.weights[block.columns])
        is_word = block.columns < self.n_words
        words = unit_rows(block.with_values(block.values * is_word), self.weights).values
        return block.with_values(np.where(is_word, words, block.values * self.weights[block.columns]))

    def _curved(self, measured: Array, to_weigh: Cells) -> Array:
        """`measured` has a row for each curved column. Those of totals are filled in here."""
        if self.added_names:
            which = self.columns[len(self.weights) :] - self.n_encoded
            words = to_weigh.with_values(to_weigh.values * (to_weigh.columns < self.n_words))
            measured[which >= 0] = totals(words)[which[which >= 0]]
        return self.curves.apply(measured)


def unit_rows(words: Cells, weights: Array) -> Cells:
    values = np.copysign(np.sqrt(np.abs(words.values)), words.values) * weights[words.columns]
    lengths = np.sqrt(words.row_sums(values * values))
    return words.with_values(values / np.where(lengths > 0, lengths, 1)[words.rows()])


def totals(words: Cells) -> Array:
    """`TOTALS` by rows."""
    sizes = np.abs(words.values)
    return np.array([words.row_sums(sizes), words.row_sums(np.sign(sizes)), words.row_maxima(sizes)])


def by_column(cells: Cells, columns: Array) -> Array:
    """Some columns as the rows of a dense matrix."""
    if 2 * len(columns) > cells.n_columns:
        return np.asarray(cells.dense().T[columns], order="C")
    return np.array(cells.take_columns(columns).dense().T, order="C")
