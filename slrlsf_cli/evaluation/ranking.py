"""The metrics that rank the labels within each row: the paper's four (Eq. 27–30), and precision and nDCG at k."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array
from ..numerics.ranks import Ranks, ranks

CONVENTIONS = ("paper", "sklearn", "mulan", "matlab")


def ranking_metrics(
    scores: Array, Y: Array, convention: str, cutoffs: Sequence[int] = ()
) -> tuple[dict[str, float | None], int]:
    """The metrics, None where no row counts, and the number of rows that count in the average precision.

    Unknown entries of Y are left out one by one. docs/metrics.md has a table of the conventions.
    """
    found = ranks(scores, Y, later_first=convention in ("mulan", "matlab"))
    n_present, n_absent = found.sums(), np.count_nonzero(Y < 0, axis=1)
    judgeable, mixed = ~lacks_negatives(Y, axis=1), (n_present > 0) & (n_absent > 0)
    counted = mixed if convention in ("paper", "matlab") else judgeable
    precise = counted & (n_present > 0) if convention == "mulan" else counted

    inversions, at_top, coverage = found.inversions(), found.sums(found.place == 1), found.depths() - 1
    if convention == "matlab":
        # Each of its files has a rule of its own for ties.
        tied = ranks(scores, Y)
        inversions, at_top = tied.inversions(), tied.sums(tied.best_rank == 1)
        coverage = coverage[judgeable]
    else:
        coverage = (coverage + 1 if convention == "sklearn" else np.maximum(coverage, 0))[counted]
    figures = {
        "average_precision": found.precisions()[precise],
        "one_error": at_top[counted] == 0,
        "ranking_loss": (inversions / np.maximum(n_present * n_absent, 1))[counted],
        "coverage": coverage,
        "coverage_normalised": coverage / Y.shape[1],
    }
    for k in cutoffs:
        figures[f"precision_at_{k}"] = found.sums(found.place <= k)[counted] / k
        figures[f"ndcg_at_{k}"] = _ndcg(found, k, Y.shape[1], share_ties=convention == "sklearn")[counted]
    return {name: float(values.mean()) if len(values) else None for name, values in figures.items()}, int(precise.sum())


def lacks_negatives(Y: Array, axis: int | None) -> Array:
    """Whether something is unknown and nothing is known to be absent."""
    return np.asarray(Y.min(axis=axis, initial=1) == 0)


def _ndcg(found: Ranks, k: int, n_labels: int, share_ties: bool) -> Array:
    """0 for a row without a present label."""
    places = np.arange(1, n_labels + 1)
    up_to = np.concatenate([[0], np.cumsum((places <= k) / np.log2(1 + places))])
    first, last = (found.best_rank, found.rank) if share_ties else (found.place, found.place)
    gains = (up_to[last] - up_to[first - 1]) / (last - first + 1)
    return np.asarray(found.sums(gains) / up_to[np.maximum(found.sums(), 1)])
