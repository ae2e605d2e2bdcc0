"""Accuracy on test files, and the finding of flipped labels."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import peer_logistic
from harness import MulanSet, mulan_sets, table
from sklearn.metrics import average_precision_score

import slrlsf_cli as slr

TWELVE = "birds yeast medical genbase arts computers education reference science society emotions enron"
_METRICS = ("average_precision", "ranking_loss", "hamming_loss", "macro_f1", "micro_f1")


def hide(data: slr.Dataset, rate: float) -> slr.Dataset:
    """The entries that every method in docs/performance.md was denied."""
    return replace(data, Y=data.Y * (np.random.default_rng(0).random(data.Y.shape) >= rate))


def _figures(item: MulanSet, rate: float, options: dict) -> list[float]:
    whole = slr.read(item.train)
    data = hide(whole, rate)
    soft = slr.recover(data, **options)
    metrics = slr.evaluate(slr.train(data, soft_labels=soft), slr.read(item.test)).metrics
    hidden = data.Y == 0
    recovery = average_precision_score(whole.Y[hidden] > 0, soft.R[hidden]) if rate else np.nan
    return [*(metrics[name] for name in _METRICS), recovery]


def accuracy(root: Path) -> None:
    def rows() -> Iterator[list]:
        cases = [(rate, {}) for rate in (0, 0.4, 0.8)]
        for rate, options in [
            *cases,
            *((rate, {"effort": "high"}) for rate, _ in cases),
            (0, {"kernel": "rbf"}),
            (0, {"threshold": "f1"}),
            (0.4, {"prior": "flat"}),
        ]:
            figures = np.array([_figures(item, rate, options) for item in sets])
            by_set = ", ".join(f"{item.name} {value:.3f}" for item, value in zip(sets, figures[:, 0], strict=True))
            yield [f"{rate:.0%}", options or "defaults", *(f"{value:.4f}" for value in figures.mean(axis=0)), by_set]

    sets = mulan_sets(root, TWELVE)
    table("Accuracy", ["Hidden", "Options", *_METRICS, "recovery", "average precision by set"], rows())


def _peer_probabilities(path: Path, xml: Path) -> np.ndarray:
    """Held-out probabilities of logistic regression over five folds, at its best ridge."""
    X, Y = peer_logistic.load(path, xml)
    fold = np.random.default_rng(0).permutation(len(Y)) % 5
    candidates = []
    for setting in peer_logistic.RIDGE:
        logits = np.empty(Y.shape)
        for k in range(5):
            rows = X[fold != k]
            W = np.array([peer_logistic.fit_label(rows, y, *setting) for y in Y[fold != k].T]).T
            logits[fold == k] = X[fold == k] @ W[:-1] + W[-1]
        candidates.append(logits)
    return 1 / (1 + np.exp(-min(candidates, key=lambda logits: np.logaddexp(0, -Y * logits).sum())))


def _shares_found(item: MulanSet) -> tuple[float, float]:
    from cleanlab.multilabel_classification.rank import get_label_quality_scores_per_class

    whole = slr.read(item.train)
    flipped = np.random.default_rng(0).random(whole.Y.shape) < 0.02
    data, count = replace(whole, Y=np.where(flipped, -whole.Y, whole.Y)), int(flipped.sum())
    ours = np.mean([flipped[entry.row, data.labels.index(entry.label)] for entry in slr.suspects(data, count)])
    slr.save(data, f"{item.name}.arff")
    present = [np.flatnonzero(row > 0).tolist() for row in data.Y]
    quality = get_label_quality_scores_per_class(present, _peer_probabilities(Path(f"{item.name}.arff"), item.xml))
    return ours, flipped.ravel()[np.argsort(quality, axis=None)[:count]].mean()


def suspects(root: Path) -> None:
    def rows() -> Iterator[list]:
        shares = []
        for item in mulan_sets(root, TWELVE):
            shares.append(_shares_found(item))
            yield [item.name, *(f"{share:.3f}" for share in shares[-1])]
        yield ["mean", *(f"{share:.3f}" for share in np.mean(shares, axis=0))]

    table("Share of the suspects that were flipped", ["Set", "slrlsf", "cleanlab"], rows())
