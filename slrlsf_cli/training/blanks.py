"""What the empty cells of a data set are taken to mean, and how to say so."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError, listed
from ..methods.shared.task import Task
from ..methods.slr_lsf_plus import tune_on_evidence
from ..recording.findings import Ticks
from ..recording.inference import Features, find_ticks
from ..settings import Settings

_SAYS_ABSENT = -0.15
"""The evidence from which an empty cell counts as absent for the prior, which knows no degrees."""
_SHARES = (
    (0.93, "nearly all"),
    (0.82, "most"),
    (0.71, "about three quarters"),
    (0.58, "about two thirds"),
    (0.42, "about half"),
    (0.29, "about a third"),
    (0.2, "about a quarter"),
    (0.0, "a small part"),
)


class Blanks(NamedTuple):
    absent: Array | None
    """The empty cells that count as absent wherever no degrees are known. None if there is none."""
    ticks: Ticks | None
    words: str

    def decided(self, Y: Array) -> Array:
        return Y if self.absent is None else Y - self.absent


def read_blanks(Y: Array, labels: Sequence[str], settings: Settings, task: Task | None) -> Blanks:
    """`task` has the features, if there are any. The reading is the same for every method."""
    count = settings.labels_per_row
    if count is not None and settings.unknown_as != "auto":
        raise InputError("`labels_per_row` and `unknown_as` both say what an empty cell means; give one")
    if count is not None and not 0.98 * (known := np.count_nonzero(Y > 0) / len(Y)) <= count <= Y.shape[1]:
        raise InputError(f"`labels_per_row` must lie between the {known:.3g} that are known and all {Y.shape[1]}")
    if Y.all():
        return Blanks(None, None, "none")
    if settings.unknown_as == "absent":
        return Blanks(Y == 0, None, "absent, as was stated")
    if settings.unknown_as == "unknown":
        return Blanks(None, None, "unknown, as was stated")
    ticks = find_ticks(Y, _features(task) if task else None, count, settings.seed)
    if ticks is None:
        return Blanks(None, None, f"gaps at random, in {np.count_nonzero(Y == 0) / Y.size:.0%} of the cells")
    return Blanks(ticks.passed_over, ticks, _in_words(ticks, Y, labels, count))


def _features(task: Task) -> Features:
    """Scores come from the default method with tuned penalties, whatever the task's own are."""
    own = task.settings
    plain = replace(task, settings=Settings(scale=own.scale, seed=own.seed))

    def held_out(evidence: Array) -> Array:
        leaning = replace(plain, Y=task.Y - ((task.Y == 0) & (evidence < _SAYS_ABSENT)))
        return leaning.scores_of_every_row(tune_on_evidence(leaning, evidence).held_out)

    return Features(task.design, held_out)


def _in_words(ticks: Ticks, Y: Array, labels: Sequence[str], count: float | None) -> str:
    ticked, gappy = ticks.columns, ~Y.all(axis=0)
    if not ticked[Y.any(axis=0)].any():
        return f"gaps at random, though ticks are possible in {listed(compress(labels, ticks.ticked > 0))}"
    parts = ["ticks" if ticked.all() else f"ticks in {listed(compress(labels, ticked), 3)}"]
    n_ticks = (Y > 0).sum(axis=0) * ticked
    share = n_ticks.sum() / max((n_ticks / np.maximum(ticks.ticked_share, 1e-9)).sum(), 1e-9)
    if not (ticks.informative or count):
        parts.append("the features do not show how much was missed, so the sheet is taken as it stands")
    elif ticks.one_tick > 0.5:
        parts.append(f"one a row, where about {1 / share:.1f} labels seem to apply")
    else:
        parts.append(f"{_share_in_words(share)} of what applies was ticked")
        for j in np.flatnonzero(ticked & (n_ticks >= 30) & (np.abs(ticks.ticked_share - share) > 0.25))[:3]:
            parts.append(f"{_share_in_words(ticks.ticked_share[j])} for {listed([labels[j]])}")
    if n_untouched := int((ticks.untouched > 0.5).sum()):
        parts.append("1 row looks untouched" if n_untouched == 1 else f"{n_untouched:,} rows look untouched")
    if ticks.n_reviewed:
        parts.append(f"{ticks.n_reviewed:,} reviewed in full")
    if ticks.closed.any():
        parts.append(f"not in use in up to {ticks.closed.max():,} rows: {listed(compress(labels, ticks.closed), 3)}")
    if (gappy & ~ticked).any():
        parts.append(f"gaps at random in {listed(compress(labels, gappy & ~ticked), 3)}")
    return "; ".join(parts)


def _share_in_words(share: float) -> str:
    return next(words for least, words in _SHARES if share >= least)
