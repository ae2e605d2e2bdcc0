"""Evaluation of a result against true labels, on the entries where that is fair."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset, label_order
from ..data.fingerprints import digest, row_hashes
from ..errors import InputError, require_choice
from ..monitor import SILENT, Monitor
from ..prediction import check_rule, decide, predict
from ..provenance import require_same_rows
from ..results import Model, Origin, Predictions, SoftLabels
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
    require_choice("--convention", convention, CONVENTIONS)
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
        require_same_rows(
            Origin(names, digest(row_hashes(data.features.select(names)))),
            len(Y),
            hidden_in,
            f"labels of {data.source}",
        )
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
        require_same_rows(result.origin, len(result.scores), data, "predictions")
        return result, None
    require_same_rows(result.origin, len(result.R), data, "soft labels")
    return Predictions(
        result.labels, result.R, None if result.cut is None else decide(result.R, result.cut)
    ), result.known
