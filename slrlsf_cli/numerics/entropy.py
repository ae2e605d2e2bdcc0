"""Soft labels from the conditional entropies between labels (Eq. 4–7)."""

import numpy as np

from ..arrays import Array, row_blocks


def confidence_matrix(Y: Array) -> Array:
    """K, such that the soft labels are R = YK. Y holds +1, −1 and 0 for unknown.

    Counts are smoothed, each inverse entropy has its diagonal zeroed and its columns normalised, and K has a unit
    diagonal. The paper omits these three steps; docs/methods.md says why they are needed.
    """
    n_rows, n_labels = Y.shape
    if n_labels == 1:
        return np.ones((1, 1))
    # Counts with the absent state follow from those of the other two.
    pairs = np.zeros((2 * n_labels, 2 * n_labels))
    for rows in row_blocks(n_rows, n_labels, cells=2**22):
        states = np.hstack([Y[rows] > 0, Y[rows] == 0]).astype(np.float32)
        pairs += states.T @ states
    n_present, n_unknown = np.diag(pairs).reshape(2, -1, 1)
    n_absent = n_rows - n_present - n_unknown
    (both_present, present_unknown), (_, both_unknown) = (np.hsplit(half, 2) for half in np.vsplit(pairs, 2))
    present_absent = n_present - both_present - present_unknown
    unknown_absent = n_unknown - present_unknown.T - both_unknown

    def weight(together: Array, given: Array) -> Array:
        inverse = (n_rows + 3) / (-(together + 1) * np.log2((together + 1) / (given + 3)))
        np.fill_diagonal(inverse, 0)
        return np.asarray(inverse / inverse.sum(axis=0))

    def prior(counts: Array) -> float:
        return float(counts.sum() + 1) / (Y.size + 3)

    K: Array = (
        -(weight(present_absent, n_present) + weight(present_unknown, n_present)) * prior(n_absent)
        - (weight(present_unknown.T, n_unknown) + weight(unknown_absent, n_unknown)) * prior(n_unknown)
        + (weight(present_absent.T, n_absent) + weight(unknown_absent.T, n_absent)) * prior(n_present)
    )
    np.fill_diagonal(K, 1)
    return K
