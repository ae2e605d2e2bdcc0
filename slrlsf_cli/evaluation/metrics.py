"""Every metric of a matrix of scores, and of decisions if there are any."""

from itertools import compress
from typing import TypeAlias

import numpy as np

from ..arrays import Array, row_blocks
from .ranking import lacks_negatives, ranking_metrics

Figures: TypeAlias = dict[str, float | None]

HIGHER_IS_BETTER = {
    "hamming_loss": False,
    "average_precision": True,
    "one_error": False,
    "ranking_loss": False,
    "coverage": False,
    "coverage_normalised": False,
    "micro_f1": True,
    "macro_f1": True,
    "micro_auc": True,
    "macro_auc": True,
    "micro_average_precision": True,
    "macro_average_precision": True,
    "subset_accuracy": True,
}
METRICS = tuple(HIGHER_IS_BETTER)
PAPER_METRICS = METRICS[:5]


def measure(scores: Array, predictions: Array | None, Y: Array, convention: str) -> tuple[Figures, list[Figures], int]:
    """Overall figures, figures for each label, and the number of rows ranked. An undefined figure is None.

    Macro means are over the labels where the figure is defined, except that `sklearn` counts an undefined F1 or
    average precision as 0, and `mulan` an undefined F1 as 1. Where all that is known is present and the rest is
    unknown, any model that says yes would be perfect, so no figure is defined.
    """
    ranking, n_ranked = ranking_metrics(scores, Y, convention)
    per_label: list[Figures] = []
    for labels in row_blocks(Y.shape[1], len(Y), cells=2**21):
        columns = zip(scores[:, labels].T.copy(), Y[:, labels].T.copy(), strict=True)
        per_label += [_curve_areas(own_scores, truth) for own_scores, truth in columns]
    one_sided = lacks_negatives(Y, axis=0)
    pooled = _curve_areas(scores.ravel(), Y.ravel())
    figures: Figures = dict.fromkeys(METRICS) | ranking
    figures["micro_auc"], figures["micro_average_precision"] = pooled["auc"], pooled["average_precision"]
    counted = list(compress(per_label, ~one_sided))
    figures["macro_auc"] = _macro(counted, "auc", None)
    figures["macro_average_precision"] = _macro(counted, "average_precision", 0 if convention == "sklearn" else None)
    if predictions is not None:
        figures |= _decision_metrics(predictions, Y, per_label)
        figures["macro_f1"] = _macro(counted, "f1", {"sklearn": 0, "mulan": 1}.get(convention))
    for own in compress(per_label, one_sided):
        own |= dict.fromkeys(own.keys() & {"average_precision", "precision", "f1"})
    return dict.fromkeys(METRICS) if lacks_negatives(Y, axis=None) else figures, per_label, n_ranked


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _macro(per_label: list[Figures], name: str, undefined: float | None) -> float | None:
    values = [undefined if figures[name] is None else figures[name] for figures in per_label if figures["known"]]
    defined = [value for value in values if value is not None]
    return _ratio(sum(defined), len(defined))


def _curve_areas(scores: Array, truth: Array) -> Figures:
    """The areas under the ROC curve and the precision-recall steps."""
    positives, negatives = scores[truth > 0], scores[truth < 0]
    positives.sort()
    negatives.sort()
    beaten, not_behind = negatives.searchsorted(positives), negatives.searchsorted(positives, "right")
    hits = len(positives) - positives.searchsorted(positives)
    return {
        "known": len(positives) + len(negatives),
        "positives": len(positives),
        "auc": _ratio((beaten.sum() + not_behind.sum()) / 2, len(positives) * len(negatives)),
        "average_precision": _ratio((hits / (hits + len(negatives) - beaten)).sum(), len(positives)),
    }


def _decision_metrics(predictions: Array, Y: Array, per_label: list[Figures]) -> Figures:
    """The overall figures. Each label's are added to `per_label`."""
    counts, n_exact = np.zeros((3, Y.shape[1]), int), 0
    for rows in row_blocks(*Y.shape):
        said, truth = predictions[rows] > 0, Y[rows]
        hit, false_alarm, miss = said & (truth > 0), said & (truth < 0), ~said & (truth > 0)
        counts += [hit.sum(axis=0), false_alarm.sum(axis=0), miss.sum(axis=0)]
        n_exact += int((truth.any(axis=1) & ~(false_alarm | miss).any(axis=1)).sum())
    for figures, (hits, false_alarms, misses) in zip(per_label, counts.T.tolist(), strict=True):
        figures["precision"], figures["recall"] = _ratio(hits, hits + false_alarms), _ratio(hits, hits + misses)
        figures["f1"] = _ratio(2 * hits, 2 * hits + false_alarms + misses)
    hits, false_alarms, misses = counts.sum(axis=1)
    return {
        "hamming_loss": _ratio(false_alarms + misses, int(np.count_nonzero(Y))),
        "micro_f1": _ratio(2 * hits, 2 * hits + false_alarms + misses),
        "subset_accuracy": _ratio(n_exact, Y.any(axis=1).sum()),
    }
