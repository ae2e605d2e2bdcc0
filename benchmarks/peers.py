"""The same jobs as our commands, as a user of liac-arff, NumPy, scikit-learn and pandas would script them.

usage: peers.py JOB ARGUMENT...
"""

import sys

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
    scores = expit(normalize(_matrices(_load(path), len(b))[0]) @ W + b)
    np.savez(output, scores=scores, predictions=(scores > 0.5).astype(np.int8))


def evaluate(result: str, path: str) -> list:
    from sklearn import metrics

    with np.load(result) as arrays:
        scores, said = arrays["scores"], arrays["predictions"]
    truth = _matrices(_load(path), scores.shape[1])[1].astype(np.int8)
    mixed = truth.any(axis=0) & ~truth.all(axis=0)
    ranking = (metrics.label_ranking_average_precision_score, metrics.label_ranking_loss, metrics.coverage_error)
    figures = [metric(truth, scores) for metric in ranking]
    figures += [metrics.hamming_loss(truth, said), metrics.accuracy_score(truth, said)]
    for average in ("micro", "macro"):
        figures.append(metrics.f1_score(truth, said, average=average, zero_division=0))
        for metric in (metrics.roc_auc_score, metrics.average_precision_score):
            figures.append(metric(truth[:, mixed], scores[:, mixed], average=average))
    return figures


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
