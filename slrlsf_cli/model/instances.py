"""The scorers of rivals that keep their training rows, and score a row by its distances to those."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..arrays import Array, Matrix, row_blocks
from ..features.featuriser import Featuriser
from ..numerics.graph import Distances
from ..numerics.parts import joined
from ..records import Arrays, Fields
from .scorers import Scoring, load_landmarks, save_landmarks
from .thresholds import top_k


@dataclass(frozen=True, eq=False)
class _ByDistance:
    kind: ClassVar[str]
    title: ClassVar[str]

    landmarks: Matrix

    @cached_property
    def _distances(self) -> Distances:
        return Distances(self.landmarks)

    def _of_block(self, X: Matrix) -> Array:
        raise NotImplementedError

    def scores(self, X: Matrix) -> Array:
        blocks = row_blocks(X.shape[0], self.landmarks.shape[0], cells=2**20)
        return np.concatenate([self._of_block(X[rows]) for rows in blocks])

    def prepared(self, featuriser: Featuriser, dtype: type) -> Scoring:
        return lambda parts: self.scores(joined(parts))


def gaussian_kernels(X: Matrix, landmarks: Matrix, distances: Array, doubled: Array, width: float) -> Iterator[Array]:
    """exp(−d²/width) for each row of `doubled`, which marks the features that count twice in the `distances`."""
    for columns in map(np.flatnonzero, doubled):
        own = distances + Distances(landmarks[:, columns])(X[:, columns]) if len(columns) else distances.copy()
        own /= -width
        yield np.exp(own, out=own)


@dataclass(frozen=True, eq=False)
class GaussianScorer(_ByDistance):
    """Kernel ridge regression, with a kernel for each group of labels."""

    kind, title = "gaussian", "kernel model"

    weights: Array
    """Landmarks by labels."""
    width: float
    group_of: Array
    """For each label."""
    doubled: Array
    """Groups by features."""

    @classmethod
    def load(cls, fields: Fields, featuriser: Featuriser) -> Self:
        weights, width = fields("gaussian_weights", "landmarks", "labels"), float(fields("gaussian_width"))
        doubled = fields("gaussian_doubled", "groups", len(featuriser.used), kinds="b")
        if width <= 0:
            raise ValueError("gaussian_width is out of range")
        group_of = fields.indices("gaussian_groups", "labels", len(doubled))
        return cls(load_landmarks(fields, featuriser, len(weights)), weights, width, group_of, doubled)

    def save(self, arrays: Arrays, featuriser: Featuriser) -> None:
        own = {"weights": self.weights, "width": np.array(float(self.width)), "doubled": self.doubled}
        arrays |= {f"gaussian_{name}": array for name, array in (own | {"groups": self.group_of}).items()}
        save_landmarks(self.landmarks, arrays)

    def relabelled(self, reordered: Callable[[Array], Array]) -> Self:
        return replace(self, weights=reordered(self.weights), group_of=reordered(self.group_of))

    def _of_block(self, X: Matrix) -> Array:
        scores = np.empty((X.shape[0], len(self.group_of)))
        kernels = gaussian_kernels(X, self.landmarks, self._distances(X), self.doubled, self.width)
        for group, kernel in enumerate(kernels):
            scores[:, self.group_of == group] = kernel @ self.weights[:, self.group_of == group]
        return scores


def neighbour_counts(distances: Array, present: Array, k: int) -> Array:
    """How many of each row's k nearest landmarks have each label. Of equally near ones, the earlier count."""
    nearest = np.nonzero(top_k(-distances, k))[1].reshape(len(distances), k)
    return np.asarray(sum(present[own].astype(np.int32) for own in nearest.T))


@dataclass(frozen=True, eq=False)
class NeighbourScorer(_ByDistance):
    """Looks a label's probability up by how many of the nearest landmarks have it."""

    kind, title = "neighbours", "nearest neighbours"

    present: Array
    """Landmarks by labels."""
    posteriors: Array
    """Counts from 0 to k, by labels."""

    @classmethod
    def load(cls, fields: Fields, featuriser: Featuriser) -> Self:
        present = fields("neighbours_present", "landmarks", "labels", kinds="b")
        posteriors = fields("neighbours_posteriors", "counts", "labels")
        if not 1 <= len(posteriors) - 1 <= len(present):
            raise ValueError("it has fewer rows than neighbours")
        return cls(load_landmarks(fields, featuriser, len(present)), present, posteriors)

    def save(self, arrays: Arrays, featuriser: Featuriser) -> None:
        arrays |= {"neighbours_present": self.present, "neighbours_posteriors": self.posteriors}
        save_landmarks(self.landmarks, arrays)

    def relabelled(self, reordered: Callable[[Array], Array]) -> Self:
        return replace(self, present=reordered(self.present), posteriors=reordered(self.posteriors))

    def _of_block(self, X: Matrix) -> Array:
        counts = neighbour_counts(self._distances.rounded(X), self.present, len(self.posteriors) - 1)
        return np.take_along_axis(self.posteriors, counts, axis=0)
