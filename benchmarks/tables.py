"""Tables whose labels are really missing, beside LightGBM, and the cost of many labels."""

import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import synthetic
from harness import HERE, SLRLSF, Pair, pairs, process, table

import slrlsf_cli as slr

_SHEET_OPTIONS = ("--labels", "label:*", "--group", "person")


def _ours(item: Pair, *options: str) -> tuple[slr.Predictions, float]:
    reading = _SHEET_OPTIONS if ".csv" in item.train.suffixes else ()
    training = process(SLRLSF, "train", item.train, *reading, *options, "-o", "model.npz")
    predicting = process(SLRLSF, "predict", "model.npz", item.test, "-o", "scores.npz")
    return slr.load("scores.npz"), training.seconds + predicting.seconds


def _lightgbm(item: Pair) -> tuple[slr.Predictions, float]:
    cost = process(sys.executable, HERE / "peer_lightgbm.py", item.train, item.test, "peer.npz")
    with np.load("peer.npz") as found:
        return slr.Predictions(tuple(found["labels"].tolist()), found["scores"]), cost.seconds


def gaps(root: Path) -> None:
    def cell(auc: float, precision: float, seconds: float) -> str:
        return f"{auc:.3f}, {precision:.3f}, {seconds:.1f} s"

    def rows() -> Iterator[list]:
        figures = []
        for item in pairs(root / "gaps"):
            results = [_ours(item), _ours(item, "--effort", "high"), _lightgbm(item)]
            truth = slr.read(item.test, like=slr.load("model.npz"))
            found = ((slr.evaluate(own, truth, unknown_as="unknown").metrics, seconds) for own, seconds in results)
            figures.append([(own["macro_auc"], own["macro_average_precision"], seconds) for own, seconds in found])
            yield [item.name, *(cell(*own) for own in figures[-1])]
        by_method = np.transpose(figures, (1, 2, 0))
        yield ["mean", *(cell(auc.mean(), ap.mean(), statistics.geometric_mean(took)) for auc, ap, took in by_method)]

    table("Macro AUC, macro average precision and time", ["Set", "slrlsf", "--effort high", "LightGBM"], rows())


def growth(root: Path) -> None:
    def rows() -> Iterator[list]:
        for count in (300, 1000, 3000, 10_000):
            slr.save(slr.mask(synthetic.many_labels(2000, 1000, count), 0.4), f"{count}.arff")
        for method, count in (("slr-lsf-plus", 300), ("slr-lsf-plus", 1000), ("slr-lsf", 300), ("lsml", 300)):
            few, many = (
                process(SLRLSF, "train", f"{n}.arff", "--method", method, "-o", "m.npz") for n in (count, 10 * count)
            )
            ratios = f"{many.seconds / few.seconds:.1f}x, {many.megabytes / few.megabytes:.1f}x"
            yield [method, f"{count:,}", few, many, ratios]

    table("train on 2,000 generated rows", ["Method", "Labels", "Cost", "With ten times as many", "Growth"], rows())
