"""Seeded data sets of any shape, whose labels depend on their features."""

import numpy as np
from scipy import sparse

import slrlsf_cli as slr


def words(n_rows: int, n_features: int, n_labels: int, per_row: int) -> slr.Dataset:
    """Sparse 0/1 features with the skew of a vocabulary."""
    rng = np.random.default_rng(0)
    frequency = 1 / (np.arange(n_features) + 20)
    columns = rng.choice(n_features, n_rows * per_row, p=frequency / frequency.sum()).astype(np.int32)
    X = sparse.csr_array((np.ones(len(columns)), columns, np.arange(n_rows + 1) * per_row), (n_rows, n_features))
    X.sum_duplicates()
    X.data[:] = 1
    return _labelled(X, n_labels)


def embeddings(n_rows: int, n_features: int, n_labels: int) -> slr.Dataset:
    return _labelled(np.random.default_rng(0).standard_normal((n_rows, n_features)).round(5), n_labels)


def _labelled(X: np.ndarray | sparse.csr_array, n_labels: int) -> slr.Dataset:
    rng = np.random.default_rng(1)
    scores = X @ (rng.standard_normal((X.shape[1], n_labels)) * (rng.random((X.shape[1], n_labels)) < 0.1))
    scores = 1.5 * (scores - scores.mean(axis=0)) / scores.std(axis=0) - np.linspace(1.5, 5.5, n_labels)
    return slr.Dataset.from_arrays(X, scores + rng.logistic(size=scores.shape) > 0)


def write_texts(path: str, n_rows: int, n_labels: int = 30) -> None:
    """A sheet of short texts in an invented language, whose rare words keep coming as the sheet grows."""
    rng = np.random.default_rng(0)
    syllables = np.array([a + b for a in "bdfgklmnprstvz" for b in "aeiou"], object)
    words = rng.choice(syllables, (300_000, 4))
    words = np.array(["".join(own[: 2 + k % 3]) for k, own in enumerate(words)], object)
    cues = rng.integers(30, 5000, (n_labels, 40))
    with open(path, "w") as file:
        file.write("id,text,tags\n")
        for start in range(0, n_rows, 10_000):
            drawn = (len(words) ** rng.random((10_000, 12))).astype(int) - 1
            tags = (n_labels * rng.random((10_000, 2)) ** 2).astype(int)
            cued = rng.random((10_000, 4)) < 0.6
            drawn[:, 2:10:2] = np.where(
                cued, cues[tags.repeat(2, axis=1), rng.integers(0, 40, cued.shape)], drawn[:, 2:10:2]
            )
            for k, (text, own) in enumerate(zip(words[drawn], tags.tolist(), strict=True)):
                file.write(f"{start + k},{' '.join(text)},{';'.join(f't{tag}' for tag in set(own))}\n")


def many_labels(n_rows: int, n_features: int, n_labels: int) -> slr.Dataset:
    """Bags of words with a long tail of labels, about one in a hundred present, each set off by a few words."""
    X, rng = words(n_rows, n_features, 1, 30).features.cells.sparse().csr(), np.random.default_rng(2)
    cues = sparse.random_array((n_features, n_labels), density=5 / n_features, rng=rng).ceil()
    base = np.log(0.02 / np.linspace(1, 20, n_labels))
    return slr.Dataset.from_arrays(X, 3 * (X @ cues).toarray() + base + rng.logistic(size=(n_rows, n_labels)) > 0)
