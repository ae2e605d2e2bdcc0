"""The same jobs as our commands, as a user of liac-arff, NumPy, scikit-learn and pandas would script them.

usage: peers.py JOB ARGUMENT...
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import arff
import numpy as np


def _load(path: str) -> dict:
    with open(path, encoding="utf-8") as file:
        is_sparse = file.read().rstrip().endswith("}")
        file.seek(0)
        return arff.load(file, encode_nominal=True, return_type=arff.COO if is_sparse else arff.DENSE)


def _matrices(content: dict, n_labels: int) -> tuple:
    if isinstance(content["data"], list):
        values = np.array(content["data"], float)
        return values[:, :-n_labels], values[:, -n_labels:]
    from scipy import sparse

    values, rows, columns = content["data"]
    matrix = sparse.csr_array((np.array(values, float), (rows, columns)), (rows[-1] + 1, len(content["attributes"])))
    return matrix[:, :-n_labels], matrix[:, -n_labels:].toarray()


def read(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        arff.load(file)


def read_sparsely(path: str) -> None:
    with open(path, encoding="utf-8") as file:
        arff.load(file, return_type=arff.LOD)


def mask(path: str, n_labels: str, output: str) -> None:
    with open(path, encoding="utf-8") as file:
        content = arff.load(file, return_type=arff.LOD)
    first = len(content["attributes"]) - int(n_labels)
    hidden = np.random.default_rng(0).random((len(content["data"]), int(n_labels))) < 0.4
    for row, own in zip(content["data"], hidden, strict=True):
        row.update(dict.fromkeys((first + np.flatnonzero(own)).tolist()))
    with open(output, "w", encoding="utf-8") as file:
        arff.dump(content, file)


def predict(model: str, path: str, output: str) -> None:
    from scipy.special import expit
    from sklearn.preprocessing import normalize

    with np.load(model) as arrays:
        W, b = arrays["W"], arrays["b"]
    X = normalize(_matrices(_load(path), len(b))[0])
    # Only the time counts, so the few rows of W for added features are left out.
    scores = expit(X @ W[: X.shape[1]] + b)
    np.savez(output, scores=scores, predictions=(scores > 0.5).astype(np.int8))


def evaluate(result: str, path: str) -> list:
    with np.load(result) as arrays:
        scores, said = arrays["scores"], arrays["predictions"]
    return _figures(_matrices(_load(path), scores.shape[1])[1].astype(np.int8), scores, said)


def _figures(truth: np.ndarray, scores: np.ndarray, said: np.ndarray) -> list:
    from sklearn import metrics

    mixed = truth.any(axis=0) & ~truth.all(axis=0)
    ranking = (metrics.label_ranking_average_precision_score, metrics.label_ranking_loss, metrics.coverage_error)
    figures = [metric(truth, scores) for metric in ranking]
    figures += [metrics.hamming_loss(truth, said), metrics.accuracy_score(truth, said)]
    for average in ("micro", "macro"):
        figures.append(metrics.f1_score(truth, said, average=average, zero_division=0))
        for metric in (metrics.roc_auc_score, metrics.average_precision_score):
            figures.append(metric(truth[:, mixed], scores[:, mixed], average=average))
    return figures


class Ridge:
    """A researcher's own method."""

    def fit(self, X: np.ndarray, Y: np.ndarray) -> "Ridge":
        X = np.c_[X, np.ones(len(X))]
        self.W = np.linalg.solve(X.T @ X + np.eye(X.shape[1]), X.T @ np.nan_to_num(2 * Y - 1))
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return X @ self.W[:-1] + self.W[-1]


def _ridge_scores(X: Any, Y: np.ndarray, test: Any) -> np.ndarray:
    X, test = (own if isinstance(own, np.ndarray) else own.toarray() for own in (X, test))
    return Ridge().fit(X, Y).decision_function(test)


def _logistic_scores(X: Any, Y: np.ndarray, test: Any) -> np.ndarray:
    from sklearn.linear_model import LogisticRegression

    scores = np.full((test.shape[0], Y.shape[1]), -9.0)
    for j, y in enumerate(Y.T):
        if len(set(y[known := np.flatnonzero(~np.isnan(y))])) == 2:
            scores[:, j] = (
                LogisticRegression(C=1 / 0.3, solver="liblinear").fit(X[known], y[known]).decision_function(test)
            )
    return scores


def _study(scores_of: Callable, path: str, n_labels: str) -> list:
    """Five folds at three missing rates, on all cores."""
    from joblib import Parallel, delayed
    from sklearn.model_selection import KFold
    from sklearn.preprocessing import normalize

    X, Y = _matrices(_load(path), int(n_labels))
    X = normalize(X)
    if not isinstance(X, np.ndarray):
        X.indices, X.indptr = X.indices.astype(np.int32), X.indptr.astype(np.int32)

    def run(train: np.ndarray, test: np.ndarray, rate: float) -> list:
        hidden = np.random.default_rng(0).random(Y[train].shape) < rate
        scores = scores_of(X[train], np.where(hidden, np.nan, Y[train]), X[test])
        return _figures(Y[test].astype(np.int8), scores, (scores > 0).astype(np.int8))

    folds = list(KFold(5, shuffle=True, random_state=0).split(Y))
    return Parallel(-1)(delayed(run)(*fold, rate) for fold in folds for rate in (0, 0.4, 0.8))


own_class, logistic = partial(_study, _ridge_scores), partial(_study, _logistic_scores)


def arff_to_csv(path: str, output: str) -> None:
    import pandas as pd

    with open(path, encoding="utf-8") as file:
        content = arff.load(file)
    pd.DataFrame(content["data"], columns=[name for name, _ in content["attributes"]]).to_csv(output, index=False)


def csv_to_arff(path: str, output: str) -> None:
    import pandas as pd

    frame = pd.read_csv(path, float_precision="round_trip")
    content = {
        "relation": "data",
        "attributes": [(name, "NUMERIC") for name in frame],
        "data": frame.to_numpy().tolist(),
    }
    with open(output, "w", encoding="utf-8") as file:
        arff.dump(content, file)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
