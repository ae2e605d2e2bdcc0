"""Every metric of a matrix of scores, and of decisions if there are any."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import TypeAlias

import numpy as np

from ..arrays import Array, row_blocks
from ..errors import InputError, require_choice
from ..options import checked_number
from .ranking import lacks_negatives, ranking_metrics

Figures: TypeAlias = dict[str, float | None]

_HIGHER_IS_BETTER = {
    "hamming_loss": False,
    "average_precision": True,
    "one_error": False,
    "ranking_loss": False,
    "coverage": False,
    "coverage_normalised": False,
    "micro_f1": True,
    "macro_f1": True,
    "example_f1": True,
    "micro_auc": True,
    "macro_auc": True,
    "micro_average_precision": True,
    "macro_average_precision": True,
    "subset_accuracy": True,
}
PAPER_METRICS = tuple(_HIGHER_IS_BETTER)[:5]
CUTOFFS = (1, 3, 5)
"""The values of k that papers on many labels report."""
_AT_K = re.compile(r"(?:precision|ndcg)_at_([1-9]\d{0,8})")
_UNDEFINED_F1 = {"sklearn": 0, "matlab": 0, "mulan": 1}
"""Of a label or a row with nothing present and nothing predicted. Our own convention leaves it out."""


def metric_names(cutoffs: Sequence[int] = CUTOFFS) -> list[str]:
    return [*_HIGHER_IS_BETTER, *(f"{kind}_at_{k}" for kind in ("precision", "ndcg") for k in cutoffs)]


def higher_is_better(name: str) -> bool | None:
    """None if that is no metric of ours."""
    return True if _AT_K.fullmatch(name) else _HIGHER_IS_BETTER.get(name)


def require_metric(what: str, name: str) -> None:
    if not isinstance(name, str) or higher_is_better(name) is None:
        require_choice(what, name, [*_HIGHER_IS_BETTER, "precision_at_K", "ndcg_at_K"])
        raise InputError(f"{what}: put a number for the K of {name}")


def checked_cutoffs(k: Iterable[int] | int, metrics: Iterable[str] = ()) -> list[int]:
    """In order, and with those that these metrics need."""
    given = [int(checked_number("`k`", own, 1, 10**9 - 1)) for own in (k if isinstance(k, Iterable) else [k])]
    return sorted({*given, *(int(match[1]) for match in map(_AT_K.fullmatch, metrics) if match)})


def measure(
    scores: Array, predictions: Array | None, Y: Array, convention: str, cutoffs: Sequence[int] = CUTOFFS
) -> tuple[Figures, list[Figures], int]:
    """Overall figures, figures for each label, and the number of rows ranked. An undefined figure is None.

    Where all that is known is present and the rest is unknown, any model that says yes would be perfect, so no figure
    is defined.
    """
    ranking, n_ranked = ranking_metrics(scores, Y, convention, cutoffs)
    per_label: list[Figures] = []
    for labels in row_blocks(Y.shape[1], len(Y), cells=2**21):
        columns = zip(scores[:, labels].T.copy(), Y[:, labels].T.copy(), strict=True)
        per_label += [curve_areas(own_scores, truth) for own_scores, truth in columns]
    one_sided = lacks_negatives(Y, axis=0)
    pooled = curve_areas(scores.ravel(), Y.ravel())
    figures: Figures = dict.fromkeys(metric_names(cutoffs)) | ranking
    figures["micro_auc"], figures["micro_average_precision"] = pooled["auc"], pooled["average_precision"]
    counted = list(compress(per_label, ~one_sided))
    figures["macro_auc"] = _macro(counted, "auc", None)
    figures["macro_average_precision"] = _macro(counted, "average_precision", 0 if convention == "sklearn" else None)
    if predictions is not None:
        figures |= _decision_metrics(predictions, Y, per_label)
        figures["macro_f1"] = _macro(counted, "f1", _UNDEFINED_F1.get(convention))
        figures["example_f1"] = _example_f1(predictions, Y, _UNDEFINED_F1.get(convention))
    for own in compress(per_label, one_sided):
        own |= dict.fromkeys(own.keys() & {"average_precision", "precision", "f1"})
    return dict.fromkeys(figures) if lacks_negatives(Y, axis=None) else figures, per_label, n_ranked


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


def _macro(per_label: list[Figures], name: str, undefined: float | None) -> float | None:
    values = [undefined if figures[name] is None else figures[name] for figures in per_label if figures["known"]]
    defined = [value for value in values if value is not None]
    return _ratio(sum(defined), len(defined))


def curve_areas(scores: Array, truth: Array) -> Figures:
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


def _example_f1(predictions: Array, Y: Array, undefined: float | None) -> float | None:
    hits, sizes = np.empty((2, len(Y)))
    for rows in row_blocks(*Y.shape):
        said, present = (predictions[rows] > 0) & (Y[rows] != 0), Y[rows] > 0
        hits[rows], sizes[rows] = (said & present).sum(axis=1), said.sum(axis=1) + present.sum(axis=1)
    f1 = np.where(sizes > 0, 2 * hits / np.maximum(sizes, 1), undefined or 0)
    counted = ~lacks_negatives(Y, axis=1) & ((sizes > 0) | (undefined is not None))
    return _ratio(f1[counted].sum(), counted.sum())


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
