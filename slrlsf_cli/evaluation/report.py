"""Evaluation of a result against true labels, on the entries where that is fair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from ..data.dataset import Dataset, label_order
from ..data.groups import row_groups
from ..data.kinds import decide_schema
from ..errors import InputError, require_choice
from ..model.model import Model
from ..model.prediction import Predictions, check_rule, decide, predict, require_finite, with_best
from ..model.provenance import Origin, require_same_rows, rows_by_id
from ..monitor import SILENT, Monitor
from ..training.soft_labels import SoftLabels
from ..training.truth import read_truth
from . import noise
from .bare import aligned, bare_labels, bare_scores
from .metrics import CUTOFFS, Figures, checked_cutoffs, measure, require_metric
from .ranking import CONVENTIONS

Result = Model | Predictions | SoftLabels

BASELINE_METRICS = ("average_precision", "macro_average_precision", "micro_f1")
"""The order of a row's labels, the order of a label's rows, and the decisions."""


@dataclass(frozen=True)
class Report:
    metrics: Figures
    """None where a metric is undefined."""
    per_label: dict[str, Figures]
    convention: str
    rows: int
    rows_ranked: int
    entries: int
    hidden_only: bool
    on_training_rows: bool | None
    rows_seen_in_training: int | None
    blanks: str = "none"
    """What the empty cells of the true labels were taken for."""
    blanks_scored_as_absent: int = 0
    blanks_skipped: int = 0
    intervals: dict[str, tuple[float, float] | None] | None = None
    baseline: dict[str, noise.Comparison] | None = None

    def as_json(self, per_label: bool = False) -> dict[str, Any]:
        apart = ("metrics", "per_label", "intervals", "baseline")
        facts = {name: value for name, value in vars(self).items() if name not in apart}
        facts["rows_skipped"] = self.rows - self.rows_ranked
        if self.intervals:
            facts["intervals"] = self.intervals
        if self.baseline:
            facts["baseline"] = {name: own._asdict() for name, own in self.baseline.items()}
        return self.metrics | facts | ({"per_label": self.per_label} if per_label else {})


class _Scored(NamedTuple):
    """A result beside the entries that it is judged on."""

    labels: Sequence[str]
    scores: Array
    decisions: Array | None
    Y: Array
    convention: str
    cutoffs: Sequence[int]

    def figures(self, rows: Array | slice = slice(None)) -> Figures:
        decisions = None if self.decisions is None else self.decisions[rows]
        return measure(self.scores[rows], decisions, self.Y[rows], self.convention, self.cutoffs)[0]

    def only(self, labels: Sequence[str]) -> "_Scored":
        columns = label_order(self.labels, labels, "the result, unlike its baseline")
        decisions = None if self.decisions is None else self.decisions[:, columns]
        return self._replace(labels=labels, scores=self.scores[:, columns], decisions=decisions, Y=self.Y[:, columns])


def evaluate(
    result: Result | ArrayLike,
    data: Dataset | ArrayLike,
    *,
    convention: str = "paper",
    k: Sequence[int] | int = CUTOFFS,
    hidden_in: Dataset | ArrayLike | None = None,
    threshold: float | str | None = None,
    top_k: int | None = None,
    at_least: int | None = None,
    unknown_as: str = "auto",
    intervals: bool = False,
    baseline: Result | ArrayLike | None = None,
    baseline_metrics: Sequence[str] = BASELINE_METRICS,
    monitor: Monitor = SILENT,
) -> Report:
    """Compare a result with the data's labels, whose empty cells mean what the data shows or `unknown_as` says.

    Soft labels are scored only where the label was unknown when they were made. For other results, `hidden_in` names
    the masked data whose unknown entries are to be scored. `threshold` or `top_k` replaces the result's decisions, and
    `at_least` adds to them. A `baseline` is scored in the same way, on the labels that it has.

    A result may be a bare matrix of scores, and the data a bare matrix of 1, 0 and NaN.
    """
    require_choice("`convention`", convention, CONVENTIONS)
    for name in baseline_metrics:
        require_metric("`baseline_metrics`", name)
    cutoffs = checked_cutoffs(k, baseline_metrics)
    check_rule(threshold, top_k, at_least)
    result, hidden_in, baseline = (aligned(own, like=data) for own in (result, hidden_in, baseline))
    data = data.without_fills(monitor) if isinstance(data, Dataset) else bare_labels(data, like=result)
    if not (hidden_in is None or isinstance(hidden_in, Dataset)):
        hidden_in = _with_labels(data, bare_labels(hidden_in, like=data))
    found, known = _as_predictions(result, data, monitor)
    labels = _labels(found, data)
    columns = label_order(data.labels, labels, data.source)
    judged = _judged_entries(data, labels, hidden_in, known)
    truth = read_truth(data, unknown_as)
    Y = truth.Y[:, columns] * judged
    if not (Y if unknown_as == "absent" else data.Y[:, columns] * judged).any():
        cause = "none of its labels is known" if judged is True else "no entry that was hidden is known here"
        raise InputError(f"{data.source}: nothing to score, since {cause}; evaluate against the unmasked file")

    if convention == "mulan" and not (Y := without_incomplete_rows(Y, truth.Y[:, columns])).any():
        raise InputError(
            f"{data.source}: every row has an unknown label, and `convention='mulan'` drops such rows; use another"
        )

    def decided(own: Predictions) -> Array | None:
        by_rule = threshold is not None or top_k is not None
        decisions = decide(own.scores, threshold or 0.0, top_k) if by_rule else own.predictions
        return with_best(decisions, own.scores, at_least)

    scored = _Scored(labels, found.scores, decided(found), Y, convention, cutoffs)
    metrics, per_label, n_ranked = measure(scored.scores, scored.decisions, Y, convention, cutoffs)
    empty = (data.Y[:, columns] == 0) & judged
    report = Report(
        metrics,
        dict(zip(labels, per_label, strict=True)),
        convention,
        data.n_rows,
        n_ranked,
        int(np.count_nonzero(Y)),
        judged is not True,
        found.on_training_rows,
        found.rows_seen,
        truth.blanks,
        int(np.count_nonzero(Y[empty])),
        int(np.count_nonzero(Y[empty] == 0)),
    )
    if intervals:
        report = replace(report, intervals=noise.intervals(metrics, _replicates(scored, data)))
    if baseline is not None:
        rival, also_known = _as_predictions(baseline, data, SILENT)
        if rival.on_training_rows or (found.on_training_rows and known is None):
            raise InputError(f"{data.source}: one of the two was trained on these rows; compare them on other rows")
        own = scored.only(_labels(rival, data))
        own = own if also_known is None else own._replace(Y=own.Y * ~also_known)
        other = own._replace(scores=rival.scores, decisions=decided(rival))
        report = replace(report, baseline=_compared(own, other, data, baseline_metrics))
    return report


def _with_labels(data: Dataset, other: Dataset) -> Dataset:
    require_same_rows(None, None, other.n_rows, data, "labels of `hidden_in`")
    return replace(data, labels=other.labels, Y=other.Y)


def without_incomplete_rows(Y: Array, truth: Array) -> Array:
    """With nothing known in the rows where the truth has an unknown label."""
    return np.asarray(Y * truth.all(axis=1, keepdims=True))


def _labels(found: Predictions, data: Dataset) -> Sequence[str]:
    labels = found.labels or data.labels
    if found.scores.shape[1] != len(labels):
        raise InputError(
            f"{data.source}: has {len(labels)} labels, but the scores have {found.scores.shape[1]} columns; "
            "give a column for each label, in the file's order"
        )
    return labels


def _judged_entries(data: Dataset, labels: Sequence[str], hidden_in: Dataset | None, known: Array | None) -> Any:
    """A mask, or True for all."""
    judged: Any = True if known is None else ~known
    if hidden_in is not None:
        names = tuple(name for name in data.features.names if name in hidden_in.features.position)
        origin = Origin.of(data.features.select(names))
        require_same_rows(origin, None, data.n_rows, hidden_in, f"labels of {data.source}")
        judged = judged & (hidden_in.without_fills().label_columns(labels) == 0)
    return judged


def _replicates(scored: _Scored, data: Dataset) -> dict[str, Array]:
    groups, rows = row_groups(data, decide_schema(data)), np.flatnonzero(scored.Y.any(axis=1))
    jackknife = noise.Jackknife(rows if groups is None else groups[rows], data.source)
    return jackknife.replicates(lambda kept: scored.figures(rows[kept]))


def _compared(own: _Scored, other: _Scored, data: Dataset, metrics: Sequence[str]) -> dict[str, noise.Comparison]:
    figures = own.figures(), other.figures()
    found = noise.comparisons(figures, (_replicates(own, data), _replicates(other, data)), metrics)
    if not found:
        raise InputError(f"{data.source}: no metric of `baseline_metrics` is defined for both results")
    return found


def _as_predictions(result: Result | ArrayLike, data: Dataset, monitor: Monitor) -> tuple[Predictions, Array | None]:
    """The result's scores, and the entries that it already knew."""
    if isinstance(result, Model):
        return predict(result, data, monitor=monitor), None
    if not isinstance(result, SoftLabels):
        return _for_rows(result if isinstance(result, Predictions) else bare_scores(result), data, "predictions"), None
    decisions = None if result.cut is None else decide(result.R, result.cut)
    scored = Predictions(result.labels, result.R, decisions, result.origin, schema=result.schema, ids=result.ids)
    return _for_rows(scored, data, "soft labels"), result.known


def _for_rows(scored: Predictions, data: Dataset, what: str) -> Predictions:
    """In the order of the data's rows, to which they must belong."""
    require_finite(scored.scores, f"the {what}")
    if scored.ids:
        rows = rows_by_id(scored.ids, data, what)
        decisions = None if scored.predictions is None else scored.predictions[rows]
        return replace(scored, scores=scored.scores[rows], predictions=decisions)
    if scored.scores.shape != data.Y.shape and scored.scores.shape == data.Y.shape[::-1]:
        raise InputError(
            f"{data.source}: has {data.n_rows} rows and {len(data.labels)} labels, and the scores have it the other "
            "way round, so they seem to be transposed; save them with a row for each example"
        )
    require_same_rows(scored.origin, scored.schema, len(scored.scores), data, what)
    return scored
