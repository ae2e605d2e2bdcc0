"""Unknown labels filled in: all of them, or those that can be vouched for."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import InputError
from ..methods import method_for
from ..methods.shared.cooccurrence import informed_logits
from ..methods.shared.task import Need
from ..methods.slr_lsf_plus import logits_among_ticks
from ..model.prediction import predict
from ..options import takes
from ..training.keywords import Keywords
from ..training.preparation import preparing
from ..training.recovery import recover, soft_labels_of
from ..training.selection import Selection
from ..training.train import train
from .vouching import Checks, count_among_gaps, count_among_ticks

_SURELY_ABSENT = 0.05
"""The probability under which a cell is filled as absent, where a precision is promised."""
_LEAST_TICKS = 5
"""With fewer, a rare label cannot be told from one that has just come into use."""


@dataclass(kw_only=True)
class _FillKeywords(Keywords):
    precision: float | None = None


@takes(_FillKeywords)
def fill(data: Dataset, **given: Any) -> Dataset:
    """The data with unknown labels decided and marked as `filled`. Known ones are untouched.

    With `precision`, that share of the cells filled as present is right in about nine cases of ten, or fewer among
    ticks, and doubtful cells stay unknown. Without it, probabilities decide at one half. The soft labels of other
    methods have no such point, so their model decides, as it does under `threshold="f1"`.
    """
    keywords = _FillKeywords(**given)
    data, settings = data.without_fills(keywords.monitor), keywords.settings()
    by_probability = method_for(settings).recovers_probabilities
    by_probability &= settings.threshold == "auto" and not settings.max_features
    given.pop("precision", None)
    if keywords.precision is None:
        present = recover(data, **given).R > 0 if by_probability else predict(train(data, **given), data).predictions
        guesses = np.where(present, np.int8(1), np.int8(-1))  # type: ignore[arg-type]
    elif not 0.5 <= keywords.precision < 1:
        raise InputError(f"`precision` is a share from 0.5 to under 1, such as 0.95, not {keywords.precision:g}")
    elif not by_probability:
        raise InputError("`precision` needs the default `method`, without `threshold` or `max_features`")
    else:
        with preparing(data, settings, keywords.jobs, keywords.monitor) as prepared:
            selection, R = soft_labels_of(prepared, Need.EVERY_ROW)
            guesses = prepared.order.outward(_vouched(selection, R, keywords.precision))
    filled = (data.Y == 0) & (guesses != 0)
    return replace(data, Y=np.where(filled, guesses, data.Y), filled=filled)


def _vouched(selection: Selection, R: Array, precision: float) -> Array:
    """+1, −1 or 0 for each cell. Columns of ticks and columns with gaps each keep the promise on their own."""
    task, p = selection.task, (R.astype(float) + 1) / 2
    ticked = task.ticks.ticked > 0 if task.ticks else np.zeros(R.shape[1], bool)
    # Nothing can be said of a label that is known in no row.
    empty = ~task.recorded & task.recorded.any(axis=0)
    just_begun = ticked & ((task.Y > 0).sum(axis=0) < _LEAST_TICKS)
    guesses = -(empty & ~just_begun & (p < _SURELY_ABSENT)).astype(np.int8)
    for columns, count in ((ticked, _count_among_ticks), (~ticked, _count_among_gaps)):
        places = np.flatnonzero(empty & columns & (p > _SURELY_ABSENT))
        if len(places) and selection.tuning.best_held_out:
            places = places[np.argsort(-p.flat[places], kind="stable")]
            guesses.flat[places[: count(selection, columns, places, precision)]] = 1
    return guesses


def _count_among_gaps(selection: Selection, columns: Array, _: Array, precision: float) -> int:
    """Counted on held-out scores, which are alike for known and unknown cells. The fit to all rows ranks no worse."""
    task, held_out = selection.task, selection.tuning.best_held_out
    assert held_out
    Y = task.Y[held_out.rows]
    halves = np.random.default_rng(task.settings.seed).permutation(len(Y)) % 2 == 0
    logits, gaps = informed_logits(task, held_out, halves), (Y == 0) & columns & Y.any(axis=0)
    known = (Y != 0) & gaps.any(axis=0)
    # A known cell stands for so many unknown ones of its label.
    weights = np.broadcast_to(gaps.sum(axis=0) / np.maximum(known.sum(axis=0), 1), Y.shape)[known]
    checks = Checks(logits[known], Y[known] > 0, weights, np.zeros(len(weights), bool))
    return count_among_gaps(checks, logits[gaps], precision)


def _count_among_ticks(selection: Selection, columns: Array, places: Array, precision: float) -> int:
    task, ticks = selection.task, selection.task.ticks
    assert ticks
    logits, seen = logits_among_ticks(task, selection.tuning).astype(float), (task.Y != 0) & columns
    reviewed = task.recorded.all(axis=1) & (task.Y < 0).any(axis=1) & (ticks.n_reviewed > 0)
    checks = Checks(logits[seen], task.Y[seen] > 0, np.ones(seen.sum()), np.repeat(~reviewed, seen.sum(axis=1)))
    share = float(np.average(ticks.ticked_share[columns], weights=(task.Y > 0).sum(axis=0)[columns] + 1e-9))
    evidence, passed_over = ticks.evidence.flat[places], ticks.passed_over.flat[places]
    return count_among_ticks(checks, share, logits.flat[places], evidence, passed_over, precision)
