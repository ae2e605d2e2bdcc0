"""k-means, on rows and on the leading eigenvectors of a graph."""

import numpy as np

from ..arrays import Array, Matrix
from .graph import Distances

_TINY = np.finfo(float).eps


def k_means(X: Matrix, k: int, rng: np.random.Generator, max_iter: int = 100) -> Array:
    """The cluster of each row, numbered from 0 without gaps. Fewer than k come out if fewer rows are distinct."""
    distances = Distances(X)
    centres, clusters = _spread_centres(X, distances, k, rng), np.empty(0, int)
    for _ in range(max_iter):
        nearest = np.unique(distances(_like(X, centres)).argmin(axis=0), return_inverse=True)[1]
        if np.array_equal(nearest, clusters):
            break
        clusters = nearest
        members = np.equal.outer(np.arange(clusters.max() + 1), clusters).astype(float)
        centres = (members @ X) / members.sum(axis=1, keepdims=True)
    return clusters


def _spread_centres(X: Matrix, distances: Distances, k: int, rng: np.random.Generator) -> Array:
    """k-means++ (Arthur and Vassilvitskii, 2007)."""
    chosen = [int(rng.integers(X.shape[0]))]
    gaps = distances.rounded(X[chosen])[0]
    while len(chosen) < k and gaps.any():
        chosen.append(int(rng.choice(len(gaps), p=gaps / gaps.sum())))
        gaps = np.minimum(gaps, distances.rounded(X[chosen[-1:]])[0])
    return np.asarray(X[chosen] if isinstance(X, np.ndarray) else X[chosen].toarray())


def _like(X: Matrix, dense: Array) -> Matrix:
    return dense if isinstance(X, np.ndarray) else type(X)(dense)


def spectral_clusters(affinity: Array, k: int, rng: np.random.Generator, max_iter: int = 100) -> Array:
    """Ng, Jordan and Weiss (2002), on the k eigenvectors of the largest absolute eigenvalues."""
    roots = np.sqrt(np.maximum(affinity.sum(axis=1), _TINY))
    values, vectors = np.linalg.eigh(affinity / np.outer(roots, roots))
    leading = vectors[:, np.argsort(-np.abs(values), kind="stable")[:k]]
    return k_means(unit_length(leading), k, rng, max_iter)


def unit_length(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), _TINY))
