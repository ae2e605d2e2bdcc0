"""What the features say of the ratio b/a: whether a column's ones and zeros cancel along them."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..numerics.design import Design

_MOST_ROWS = 6000


class Likelihoods(NamedTuple):
    of_ratios: Array
    of_selection: Array
    """If the features themselves decide which cells are recorded."""
    plain_zeros: Array
    """The share of typed zeros in the rows that look least like the label, where nobody would have been asked."""


def ratio_likelihoods(Y: Array, weights: Array, design: Design, ratios: Array, seed: int) -> Likelihoods:
    """`ratios` has a column for each label.

    Whatever the features, P(0) + (b/a)·P(1) = b. So at the right ratio, that sum is uncorrelated with any score. The
    scores here are the directions in which the other half of the rows has its ones and its zeros.
    """
    order = np.random.default_rng(seed).permutation(np.flatnonzero(weights > 0))[:_MOST_ROWS]
    misfit, (size, plain_zeros) = np.zeros(ratios.shape), np.zeros((2, Y.shape[1]))
    halves = [_Half(design, Y, weights, np.sort(order[k::2])) for k in (0, 1)] if len(order) >= 4 else []
    for own, other in zip(halves, halves[::-1], strict=True):
        of_ones, between, of_zeros = own.variances()
        variance = ratios**2 * of_ones + 2 * ratios * between + of_zeros
        like_ones, like_zeros = own.scores(other.directions())
        for scores in (like_zeros, like_ones):
            ones, zeros = own.covariances(scores)
            misfit += np.square(ratios * ones + zeros) / variance
        size += np.square(ones) / of_ones
        plain_zeros += own.zeros_among(like_ones < 0) / 2
    # The two halves see much the same evidence, so it counts half.
    return Likelihoods(np.exp(-misfit / 4), 1 / np.sqrt(1 + size), plain_zeros)


class _Half:
    """Some rows, with each column's ones and zeros side by side as centred indicators."""

    def __init__(self, design: Design, Y: Array, weights: Array, rows: Array) -> None:
        self._design = design.take_rows(rows)
        self._weights = weights[rows].astype(design.dtype)
        self._total = float(self._weights.sum())
        self._cells = np.hstack([Y[rows] > 0, Y[rows] < 0]).astype(design.dtype)
        self._shares = self._weights @ self._cells / self._total
        self._cells -= self._shares
        self._cells *= self._weights[:, None]

    def directions(self) -> Array:
        directions = self._design.backward(self._cells.__getitem__)
        directions[0] = 0
        return np.asarray(directions / (np.abs(directions).max(axis=0) + 1e-30))

    def scores(self, directions: Array) -> list[Array]:
        return np.hsplit(self._design.forward(directions), 2)

    def covariances(self, scores: Array) -> list[Array]:
        """Of the ones and of the zeros with each column's score, in units of its spread."""
        squares = self._weights @ np.square(scores) - np.square(self._weights @ scores) / self._total
        spread = np.sqrt(np.maximum(squares, 1e-12), dtype=float)
        return [np.einsum("ij,ij->j", cells, scores) / spread for cells in np.hsplit(self._cells, 2)]

    def zeros_among(self, chosen: Array) -> Array:
        excess = np.einsum("ij,ij->j", np.hsplit(self._cells, 2)[1], chosen)
        return np.asarray(np.split(self._shares, 2)[1] + excess / np.maximum(self._weights @ chosen, 1))

    def variances(self) -> tuple[Array, Array, Array]:
        """A few cells can lie far out by chance, so two are added to each count."""
        ones, zeros = np.split(self._shares.astype(float), 2)
        floor = 2 / self._total
        return ones * (1 - ones) + floor, -ones * zeros, zeros * (1 - zeros) + floor
