"""Raw text: accuracy, whole processes beside LibMultiLabel, one row beside scikit-learn, and growth."""

import gzip
import os
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import synthetic
from harness import HERE, SLRLSF, Pair, in_turns, process, seconds, table, text_sets
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

import slrlsf_cli as slr

_ENCODER = "Xenova/all-MiniLM-L6-v2"
_METRICS = ("average_precision", "micro_f1")
_PEER_PYTHON = os.environ.get("PEER_PYTHON", sys.executable)
"""One that has LibMultiLabel."""


def _read(path: Path) -> slr.Dataset:
    return slr.read(path, ids="id", tags="tags")


def _figures(result: slr.Model | slr.Predictions, item: Pair, labels: tuple[str, ...]) -> list[float]:
    metrics = slr.evaluate(result, slr.read(item.test, ids="id", tags="tags", labels=labels)).metrics
    return [metrics[name] for name in _METRICS]


def _as_peers_read(data: slr.Dataset, gaps: bool) -> None:
    """train.csv, with a column for each tag. The peers take an empty cell for unknown, so ticks get zeros."""
    import pandas as pd

    cells = np.where(data.Y > 0, 1, np.where((data.Y == 0) & gaps, np.nan, 0))
    sheet = pd.DataFrame(cells, columns=[f"tag_{label}" for label in data.labels])
    sheet.assign(text=data.features.texts("text")).to_csv("train.csv", index=False)


def _peer(script: str, item: Pair) -> slr.Predictions:
    process(_PEER_PYTHON, HERE / script, "train.csv", item.test, "peer.npz")
    with np.load("peer.npz") as found:
        return slr.Predictions(tuple(found["labels"].tolist()), found["scores"], found["predictions"].astype(np.int8))


def text_accuracy(root: Path) -> None:
    cases = {
        "complete": lambda data: data,
        "half empty": partial(slr.mask, rate=0.5),
        "half ticked": partial(slr.mask, rate=0.5, scheme="positives"),
    }

    def rows() -> Iterator[list]:
        for case, recorded in cases.items():
            found = []
            for item in text_sets(root):
                data = recorded(_read(item.train))
                _as_peers_read(data, gaps=case == "half empty")
                peers = (_peer(script, item) for script in ("peer_text.py", "peer_libmultilabel.py"))
                found.append([_figures(own, item, data.labels) for own in (slr.train(data, threshold="f1"), *peers)])
            yield [case, *(f"{precision:.3f}, {f1:.3f}" for precision, f1 in np.mean(found, axis=0))]

    table("Mean average precision and micro F1", ["Labels", "slrlsf", "Tuned TF-IDF", "LibMultiLabel"], rows())


def embeddings(root: Path) -> None:
    def rows() -> Iterator[list]:
        # Two cores would take long over the larger sets.
        for item in (own for own in text_sets(root) if own.train.stat().st_size < 2**19):
            data = _read(item.train)
            models = (slr.train(data, embed=encoder) for encoder in (None, _ENCODER))
            yield [item.name, *(f"{_figures(model, item, data.labels)[0]:.3f}" for model in models)]

    table("Average precision", ["Set", "Words", "With embeddings"], rows())


def text_speed(root: Path) -> None:
    def ours() -> float:
        training = process(SLRLSF, "train", "train.csv", "--id", "id", "--tags", "tags", "-o", "model.npz")
        return training.seconds + process(SLRLSF, "predict", "model.npz", "test.csv", "-o", "ours.npz").seconds

    def peer() -> float:
        return process(_PEER_PYTHON, HERE / "peer_libmultilabel.py", "train.csv", "test.csv", "peer.npz").seconds

    def rows() -> Iterator[list]:
        ratios = []
        for item in text_sets(root):
            for side, path in (("train", item.train), ("test", item.test)):
                Path(f"{side}.csv").write_bytes(gzip.decompress(path.read_bytes()))
            own, theirs, ratio = in_turns(ours, peer)
            ratios.append(ratio)
            yield [item.name, f"{own:.2f} s", f"{theirs:.2f} s", f"{ratio:.1f}x"]
        yield ["geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}x"]

    table("train and predict", ["Set", "slrlsf", "LibMultiLabel", "Ratio"], rows())


def one_row(root: Path) -> None:
    def each(call: Callable[[str], object], texts: list[str]) -> Callable[[], float]:
        """Each turn has thirty texts that neither side has met."""
        unmet = iter(texts)
        return lambda: seconds(lambda: [call(text) for text in islice(unmet, 30)]) / 30

    def rows() -> Iterator[list]:
        for item in text_sets(root):
            whole, texts = _read(item.train), _read(item.test).features.texts("text")[:90]
            for count in (3, len(whole.labels)):
                kept = np.argsort(-(whole.Y > 0).sum(axis=0))[:count]
                data = replace(whole, labels=tuple(whole.labels[j] for j in kept), Y=whole.Y[:, kept])
                peer = make_pipeline(TfidfVectorizer(), OneVsRestClassifier(LogisticRegression(solver="liblinear")))
                peer.fit(data.features.texts("text"), data.Y > 0)
                tagger = slr.Tagger(slr.train(data))
                theirs = each(lambda text, peer=peer: peer.predict_proba([text]), texts)
                own, _, ratio = in_turns(each(tagger.scores, texts), theirs)
                yield [item.name, count, f"{1e6 * own:.0f} µs", f"{ratio:.0f}x"]

    table("One text", ["Set", "Labels", "Tagger.scores", "Ratio"], rows())


def text_scale(root: Path) -> None:
    costs = []
    for n_rows in (100_000, 1_000_000):
        synthetic.write_texts("texts.csv", n_rows)
        jobs = ("train texts.csv --id id --tags tags -o model.npz", "predict model.npz texts.csv --as-tags -o out.csv")
        costs.append([process(SLRLSF, *job.split()) for job in jobs])
    rows = zip(("train", "predict"), *costs, strict=True)
    growth = ([job, few, many, f"{many.seconds / few.seconds:.1f}x"] for job, few, many in rows)
    table("Generated texts with 30 labels", ["Command", "100,000 rows", "1,000,000 rows", "Growth"], growth)
