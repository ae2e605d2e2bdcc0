"""Evaluation of a result against true labels, on the entries where that is fair."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset, label_order
from ..errors import InputError, require_choice
from ..model.model import Model
from ..model.prediction import Predictions, check_rule, decide, predict, require_finite
from ..model.provenance import Origin, require_same_rows, rows_by_id
from ..monitor import SILENT, Monitor
from ..training.soft_labels import SoftLabels
from .metrics import Figures, measure
from .ranking import CONVENTIONS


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

    def as_json(self, per_label: bool = False) -> dict[str, Any]:
        facts = {name: value for name, value in vars(self).items() if name not in ("metrics", "per_label")}
        facts["rows_skipped"] = self.rows - self.rows_ranked
        return self.metrics | facts | ({"per_label": self.per_label} if per_label else {})


def evaluate(
    result: Model | Predictions | SoftLabels,
    data: Dataset,
    *,
    convention: str = "paper",
    hidden_in: Dataset | None = None,
    threshold: float | str | None = None,
    top_k: int | None = None,
    monitor: Monitor = SILENT,
) -> Report:
    """Compare a result with the data's known labels.

    Soft labels are scored only where the label was unknown when they were made. For other results, `hidden_in` names
    the masked data whose unknown entries are to be scored. `threshold` or `top_k` replaces the result's decisions.
    """
    require_choice("`convention`", convention, CONVENTIONS)
    check_rule(threshold, top_k)
    scored, known = _as_predictions(result, data, monitor)
    labels = scored.labels or data.labels
    if scored.scores.shape[1] != len(labels):
        raise InputError(
            f"{data.source}: has {len(labels)} labels, but the scores have {scored.scores.shape[1]} columns; "
            "give a column for each label, in the file's order"
        )
    Y = data.Y[:, label_order(data.labels, labels, data.source)]
    if hidden_in is not None:
        names = tuple(name for name in data.features.names if name in hidden_in.features.position)
        origin = Origin.of(data.features.select(names))
        require_same_rows(origin, None, len(Y), hidden_in, f"labels of {data.source}")
        Y = Y * (hidden_in.label_columns(labels) == 0)
    if known is not None:
        Y = Y * ~known
    hidden_only = hidden_in is not None or known is not None
    if not Y.any():
        cause = "no entry that was hidden is known here" if hidden_only else "none of its labels is known"
        raise InputError(f"{data.source}: nothing to score, since {cause}; evaluate against the unmasked file")

    predictions = scored.predictions
    if threshold is not None or top_k is not None:
        predictions = decide(scored.scores, threshold or 0.0, top_k)
    metrics, per_label, n_ranked = measure(scored.scores, predictions, Y, convention)
    return Report(
        metrics,
        dict(zip(labels, per_label, strict=True)),
        convention,
        data.n_rows,
        n_ranked,
        int(np.count_nonzero(Y)),
        hidden_only,
        scored.on_training_rows,
        scored.rows_seen,
    )


def _as_predictions(
    result: Model | Predictions | SoftLabels, data: Dataset, monitor: Monitor
) -> tuple[Predictions, Array | None]:
    """The result's scores, and the entries that it already knew."""
    if isinstance(result, Model):
        return predict(result, data, monitor=monitor), None
    if isinstance(result, Predictions):
        return _for_rows(result, data, "predictions"), None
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
