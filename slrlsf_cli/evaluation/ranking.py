"""The four metrics that rank the labels within each row (Eq. 27–30)."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, row_blocks

CONVENTIONS = ("paper", "sklearn", "mulan")


class RowFigures(NamedTuple):
    """For each row. A row without a positive label has a precision, depth and `inversions` of 0."""

    n_positive: Array
    n_negative: Array
    precision: Array
    """Summed over the row's positive labels."""
    inversions: Array
    depth: Array
    """The rank of the lowest positive label."""
    top_is_wrong: Array


def ranking_metrics(scores: Array, Y: Array, convention: str) -> tuple[dict[str, float | None], int]:
    """The metrics, None where no row counts, and the number of rows that count in the average precision.

    Unknown entries of Y are left out one by one. The conventions differ on ties and on rows of one class:

    paper    rows of one class are skipped; ties take the worst rank; coverage is the depth less 1.
    sklearn  they have precision 1 and loss 0; ties take the worst rank; coverage is the depth.
    mulan    precision skips rows with no positive; of tied labels the later ranks first; coverage is the depth less 1.
    """
    blocks = [_row_figures(scores[rows], Y[rows], convention == "mulan") for rows in row_blocks(*Y.shape, cells=2**16)]
    rows = RowFigures(*map(np.concatenate, zip(*blocks, strict=True)))
    has_positive = rows.n_positive > 0
    counted = has_positive & (rows.n_negative > 0) if convention == "paper" else ~lacks_negatives(Y, axis=1)
    precise = has_positive & counted if convention == "mulan" else counted
    precision = np.where(has_positive, rows.precision / np.maximum(rows.n_positive, 1), 1)
    coverage = rows.depth if convention == "sklearn" else np.maximum(rows.depth - 1, 0)
    figures = {
        "average_precision": precision[precise],
        "one_error": rows.top_is_wrong[counted],
        "ranking_loss": (rows.inversions / np.maximum(rows.n_positive * rows.n_negative, 1))[counted],
        "coverage": coverage[counted],
        "coverage_normalised": coverage[counted] / Y.shape[1],
    }
    return {name: float(values.mean()) if len(values) else None for name, values in figures.items()}, int(precise.sum())


def lacks_negatives(Y: Array, axis: int | None) -> Array:
    """Whether something is unknown and nothing is known to be absent."""
    return np.asarray(Y.min(axis=axis, initial=1) == 0)


def _row_figures(scores: Array, Y: Array, later_first: bool) -> RowFigures:
    n_rows, n_labels = Y.shape
    # Sorted upwards, unknown entries come first and a label's rank is its distance from the end.
    keys = np.where(Y == 0, -np.inf, scores)
    order = np.argsort(keys, axis=1, kind="stable" if later_first else None)
    order += np.arange(n_rows)[:, None] * n_labels
    places = np.flatnonzero((Y > 0).ravel().take(order))
    row = places // n_labels
    if not later_first:
        ordered = keys.ravel().take(order.ravel())
        opens_run = np.concatenate([[True], ordered[1:] != ordered[:-1]])
        opens_run[::n_labels] = True
        runs = np.flatnonzero(opens_run)
        worst = runs[np.searchsorted(runs, places, "right") - 1]
    else:
        worst = places
    rank = (row + 1) * n_labels - worst
    n_positive = np.bincount(row, minlength=n_rows)
    among_positives = np.cumsum(n_positive)[row] - np.searchsorted(places, worst)
    depth, best_inversions = np.zeros(n_rows, int), np.full(n_rows, 1)
    np.maximum.at(depth, row, rank)
    np.minimum.at(best_inversions, row, rank - among_positives)
    return RowFigures(
        n_positive,
        (Y < 0).sum(axis=1),
        np.bincount(row, among_positives / rank, n_rows),
        np.bincount(row, rank - among_positives, n_rows),
        depth,
        best_inversions > 0,
    )
