"""Extremely randomised trees (Geurts, Ernst and Wehenkel, 2006), one forest for all labels, as plain arrays."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Array, Matrix, row_blocks
from .workers import Workers

_GROVES, _TREES_A_GROVE = 4, 25
"""Threads share the groves."""
_MOST_FEATURES, _MOST_ROWS = 1000, 40_000
"""Bound the time of a fit and the size of a model."""
_TRIED_SHARE, _FEWEST_TRIED = 0.1, 8
"""Of the features, at each split."""
_LEAF_ROWS = 4
_DIRECTIONS = 24
"""Splits are judged on so many principal directions of the labels, so their cost does not grow with the labels."""
_SPARSE = 0.1


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of all trees, end to end. A leaf's value is the mean of the targets of its training rows.

    Those rows are stored in place of the means, which for hundreds of labels would take a hundred times the room.
    """

    columns: Array
    """The features that it looks at."""
    roots: Array
    feature: Array
    """Of each node, among `columns`."""
    threshold: Array
    children: Array
    """Nodes by two: for at most the threshold, and for more. −1 in a leaf."""
    leaves: Array
    """Training rows by trees."""
    targets: Array
    """Training rows by labels."""

    @classmethod
    def fit(cls, X: Matrix, targets: Array, importance: Array, seed: int, workers: Workers) -> tuple[Forest, Array]:
        """Of many features it takes those of the most `importance`. With each feature's share of the splits' gain."""
        from sklearn.ensemble import ExtraTreesRegressor

        rng = np.random.default_rng(seed)
        rows = np.sort(rng.permutation(len(targets))[:_MOST_ROWS])
        columns = np.sort(np.argsort(-importance, kind="stable")[:_MOST_FEATURES])
        X, targets = _for_fitting(X[rows][:, columns]), targets[rows].astype(np.float16)
        directions = _leading_directions(targets.astype(np.float32), rng)
        tried = min(len(columns), max(_FEWEST_TRIED, int(_TRIED_SHARE * len(columns))))

        def grove(own_seed: int) -> tuple[list[Any], Array]:
            options = {"max_features": tried, "min_samples_leaf": _LEAF_ROWS, "random_state": own_seed}
            fitted = ExtraTreesRegressor(_TREES_A_GROVE, **options).fit(X, directions)
            return [own.tree_ for own in fitted.estimators_], fitted.apply(X)

        groves, leaves = zip(*workers.map(grove, rng.integers(2**31, size=_GROVES).tolist()), strict=True)
        trees = [tree for own in groves for tree in own]
        sizes = np.array([tree.node_count for tree in trees])
        roots = np.cumsum(sizes) - sizes
        children = np.concatenate([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
        gains = np.zeros(len(importance))
        gains[columns] = np.mean([tree.compute_feature_importances() for tree in trees], axis=0)
        forest = cls(
            columns,
            roots,
            np.concatenate([np.maximum(tree.feature, 0) for tree in trees], dtype=np.int16),
            np.concatenate([tree.threshold for tree in trees]),
            np.where(children < 0, -1, children + np.repeat(roots, sizes)[:, None]).astype(np.int32),
            (np.hstack(leaves) + roots).astype(np.int32),
            targets,
        )
        return forest, gains

    def predict(self, X: Matrix) -> Array:
        n_trees, n_labels = len(self.roots), self.targets.shape[1]
        means = np.empty((X.shape[0], n_labels), np.float32)
        for rows in row_blocks(len(means), n_trees * n_labels + len(self.columns), cells=2**24):
            leaves = self._leaves_of(X[rows][:, self.columns])
            reached, places = np.unique(leaves, return_inverse=True)
            means[rows] = _averaging(places.reshape(leaves.shape), len(reached)) @ (
                self._members[reached] @ self._floats
            )
        return means

    def _leaves_of(self, X: Matrix) -> Array:
        """Rows by trees. Features are compared in single precision, as they were in the fit."""
        values = np.ascontiguousarray(X if isinstance(X, np.ndarray) else X.toarray(), np.float32)
        nodes = np.tile(self.roots, len(values))
        starts, moving = np.repeat(np.arange(len(values)) * values.shape[1], len(self.roots)), np.arange(len(nodes))
        while len(moving := moving[self.children[nodes[moving], 0] >= 0]):
            at = nodes[moving]
            goes_right = values.take(starts[moving] + self.feature[at]) > self.threshold[at]
            nodes[moving] = self.children[at, goes_right.view(np.int8)]
        return nodes.reshape(len(values), -1)

    @cached_property
    def _members(self) -> Matrix:
        """Nodes by training rows. Each leaf's row of it takes a mean."""
        members = _averaging(self.leaves, len(self.children)).T.tocsr()
        sizes = np.diff(members.indptr)
        members.data[:] = 1 / np.repeat(sizes, sizes)
        return members

    @cached_property
    def _floats(self) -> Array:
        return self.targets.astype(np.float32)


def _averaging(places: Array, width: int) -> Matrix:
    """The matrix whose rows each take the mean of their places."""
    from scipy.sparse import csr_array

    shares = np.full(places.size, 1 / places.shape[1], np.float32)
    return csr_array((shares, places.ravel(), np.arange(0, places.size + 1, places.shape[1])), (len(places), width))


def _for_fitting(X: Matrix) -> Matrix:
    if isinstance(X, np.ndarray) or X.nnz > _SPARSE * X.shape[0] * X.shape[1]:
        return np.asfortranarray(X if isinstance(X, np.ndarray) else X.toarray(), np.float32)
    return X.astype(np.float32).tocsc()


def _leading_directions(targets: Array, rng: np.random.Generator) -> Array:
    """Of the labels, with the rare ones brought halfway up to the common ones."""
    centred = targets - targets.mean(axis=0)
    centred /= np.sqrt(centred.std(axis=0) + 0.02)
    if centred.shape[1] <= _DIRECTIONS:
        return centred[:, 0] if centred.shape[1] == 1 else centred
    basis = rng.standard_normal((centred.shape[1], _DIRECTIONS), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    return np.asarray(centred @ basis)
