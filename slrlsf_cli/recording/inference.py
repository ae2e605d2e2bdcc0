"""From a matrix of labels to what each of its empty cells says."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..numerics.design import Design
from ..numerics.losses import SURE, logit, shifted_to, sigmoid
from ..numerics.rowwise import chances
from .findings import Ticks
from .habits import tick_chances
from .late import open_cells
from .own_rates import own_rates
from .rows import reviewed_rows, surplus_of_empty_rows
from .single import fit_single, one_tick_weight, single_posterior
from .ticks import ALWAYS, Cells, fit_ticking, posterior
from .weights import ramp

_MOST_ROWS = 20_000
"""For the likelihood of a few numbers."""
_CAUTION = 50.0
"""The log odds against unticked labels, where the features say nothing."""
_TELLING_GAIN = (2.0, 10.0)
"""In held-out log likelihood over the base rates: from features that say nothing to features that say something."""


class Features(NamedTuple):
    design: Design
    held_out: Callable[[Array], Array]
    """From a matrix of evidence to each row's logits, by a model that did not see that row."""


class _Beliefs(NamedTuple):
    """For the columns of ticks: each label's probability before and after its row's cells are seen."""

    before: Array
    after: Array
    untouched: Array
    at_least_one: float


def find_ticks(Y: Array, features: Features | None, labels_per_row: float | None, seed: int) -> Ticks | None:
    """None if every gap looks random. Y is +1, −1 and 0 for an empty cell."""
    n_known = np.count_nonzero(Y, axis=0)
    if not len(gappy := np.flatnonzero((n_known > 0) & (n_known < len(Y)))):
        return None
    own = Y if len(gappy) == Y.shape[1] else Y[:, gappy]
    reviewed = reviewed_rows(own)
    ordinary = 1 - reviewed - surplus_of_empty_rows(Y, 1 - reviewed)
    ticked = np.zeros(Y.shape[1])
    ticked[gappy] = tick_chances(own, ordinary, features and features.design, seed)
    if not ticked.any():
        return None
    ticked[n_known == 0] = 1
    held_out = features.held_out if features else _base_rates
    return _TickedSheet(Y, ticked, reviewed, ordinary, held_out, seed).read(labels_per_row)


class _TickedSheet:
    def __init__(
        self, Y: Array, ticked: Array, reviewed: Array, ordinary: Array, held_out: Callable[[Array], Array], seed: int
    ) -> None:
        self._all, self._all_ticked, self._reviewed, self._held_out, self._seed = Y, ticked, reviewed, held_out, seed
        self._columns = np.flatnonzero(ticked)
        self._Y, self._ticked, others = Y[:, self._columns], ticked[self._columns], Y[:, ticked == 0]
        n_rows = max(ordinary.sum(), 1)
        self._ones, self._zeros = ordinary @ (self._Y > 0) / n_rows, ordinary @ (self._Y < 0) / n_rows
        self._b = np.minimum(self._zeros / np.maximum(1 - self._ones, 1e-9), 0.99)
        nothing_else = np.prod(np.maximum(1 - ordinary @ (others != 0) / n_rows, 0)) * np.prod(1 - self._b)
        self._otherwise_empty = np.where(Y.any(axis=1), 0.0, max(nothing_else, 1e-12))
        self._other_labels = float(((others > 0).sum(axis=0) / np.count_nonzero(others, axis=0)).sum())
        # What holds of a row's labels as a whole can be told only if all its columns are ticks.
        self._whole_rows = float(ramp(ticked.mean(), 0.8, 1))
        self._one_tick = self._whole_rows * one_tick_weight(self._Y, ordinary)

        self._first = self._scores(np.full(self._Y.shape, -SURE, np.float32))
        self._telling = float(ramp(_gain(self._first, self._Y > 0), *_TELLING_GAIN))
        self._open = open_cells(
            self._Y, self._first, reviewed, np.count_nonzero(others, axis=1) == 0, self._scores_without
        )
        if (self._open < 1).any():
            self._first = self._scores(np.log(1 - self._open + np.exp(-SURE)))

    def read(self, labels_per_row: float | None) -> Ticks:
        """First with scores for which every empty cell was absent, then again with scores that know better."""
        count = labels_per_row and max(labels_per_row - self._other_labels, self._ones.sum())
        beliefs = self._fitted(self._first, count, by_column=False)
        if self._one_tick < 1:
            beliefs = self._fitted(self._scores(self._lean(beliefs)), count, by_column=True)
        return self._findings(self._with_one_tick(beliefs, count) if self._one_tick else beliefs)

    def _evidence(self, lean: Array) -> Array:
        evidence = (SURE * self._all).astype(np.float32)
        evidence[:, self._columns] += (self._Y == 0) * lean
        return evidence

    def _scores(self, lean: Array) -> Array:
        """Held-out logits of the columns of ticks, if this is the evidence of their empty cells."""
        return self._held_out(self._evidence(lean))[:, self._columns]

    def _scores_without(self, rows: Array) -> Array:
        lean = np.full(self._Y.shape, -SURE, np.float32)
        lean[rows] = 0
        return self._scores(lean)

    def _fitted(self, scores: Array, count: float | None, by_column: bool) -> _Beliefs:
        without_zeros = -np.log1p(-self._b)
        cells = Cells(scores + without_zeros, self._Y, self._open, self._reviewed, self._otherwise_empty)
        sample = cells.take(np.random.default_rng(self._seed).permutation(len(scores))[:_MOST_ROWS])
        model = fit_ticking(sample, self._caution, self._whole_rows, count if self._one_tick < 1 else None)
        logits, a = model.logits(cells.scores), np.full(scores.shape[1], model.a)
        after, untouched = posterior(cells, logits, a, model)
        if by_column and self._telling:
            could_tick = self._open * (self._Y >= 0) * (1 - untouched - self._reviewed)[:, None]
            a, moved = own_rates(logit(chances(logits, model.at_least_one)), self._Y > 0, could_tick, model.a)
            logits += moved
            after, untouched = posterior(cells, logits, a, model)
        before = chances(logits - model.slope * without_zeros, model.at_least_one)
        return _Beliefs(before, after, untouched, model.at_least_one)

    @property
    def _caution(self) -> float:
        return _CAUTION * (1 - self._telling)

    def _with_one_tick(self, usual: _Beliefs, count: float | None) -> _Beliefs:
        has_tick = (self._Y > 0).any(axis=1, keepdims=True)
        unseen = np.maximum(usual.untouched[:, None], 1 - self._open)
        share_with_labels = np.where(has_tick, 1, unseen).mean()
        slope, shift = fit_single(self._first, self._Y, self._caution, count and count / share_with_labels, self._seed)
        logits = slope * self._first.astype(float) + shift
        before = chances(logits, ALWAYS)
        after = np.where(has_tick, single_posterior(logits, self._Y), unseen * before)
        weight = self._one_tick
        return usual._replace(
            before=weight * before + (1 - weight) * usual.before, after=weight * after + (1 - weight) * usual.after
        )

    def _blended(self, beliefs: _Beliefs) -> tuple[Array, Array]:
        """Where a column may instead have gaps at random, its labels are then as common as its known cells say."""
        if (self._ticked == 1).all():
            return beliefs.before, beliefs.after
        share = logit((self._ones + 1e-4) / (self._ones + self._zeros + 2e-4))
        logits = shifted_to(logit(beliefs.before), share)
        as_gaps = (1 - self._ticked) * sigmoid(logits)
        return self._ticked * beliefs.before + as_gaps, self._ticked * beliefs.after + as_gaps

    def _lean(self, beliefs: _Beliefs) -> Array:
        before, after = self._blended(beliefs)
        return np.asarray(np.where(after > 0, logit(after) - logit(before), -SURE).clip(-SURE, SURE / 2))

    def _findings(self, beliefs: _Beliefs) -> Ticks:
        Y, columns, n_labels = self._Y, self._columns, self._all.shape[1]
        own = np.where(Y == 0, self._blended(beliefs)[1], Y > 0)
        untouched = np.maximum(beliefs.untouched, (self._otherwise_empty > 0) * (1 - self._open.max(axis=1)))
        looked_at = self._open * (1 - untouched)[:, None]
        counted = looked_at * (1 - self._reviewed)[:, None]
        whole, passed_over = (self._all > 0).astype(np.float32), np.zeros(self._all.shape, bool)
        share, closed = np.ones(n_labels), np.zeros(n_labels, int)
        whole[:, columns], passed_over[:, columns] = own, (Y == 0) & (looked_at * self._ticked > 0.5)
        share[columns] = ((counted * (Y > 0)).sum(axis=0) + 1e-9) / ((counted * own).sum(axis=0) + 1e-9)
        closed[columns] = ((self._open < 0.5) & (untouched < 0.5)[:, None]).sum(axis=0)
        return Ticks(
            evidence=self._evidence(self._lean(beliefs)),
            posterior=whole,
            passed_over=passed_over,
            ticked=self._all_ticked,
            ticked_share=share,
            closed=closed,
            untouched=untouched,
            n_reviewed=round(self._reviewed.sum()),
            one_tick=self._one_tick,
            at_least_one=beliefs.at_least_one,
            informative=self._telling > 0.5,
        )


def _base_rates(evidence: Array) -> Array:
    """Logits without features."""
    n_present, n_absent = (evidence >= SURE).sum(axis=0), -np.expm1(np.minimum(evidence, 0)).sum(axis=0)
    return np.tile(np.log((n_present + 0.5) / (n_absent + 0.5)), (len(evidence), 1))


def _gain(scores: Array, ticks: Array) -> float:
    """In log likelihood, over each column's base rate."""
    base = logit((ticks.sum(axis=0) + 0.5) / (len(ticks) + 1))
    signs = np.where(ticks, np.float32(-1), np.float32(1))
    return float(np.logaddexp(0, signs * base).sum() - np.logaddexp(0, signs * scores).sum(dtype=float))
