"""What a skilled Python user would write for a table with gaps: LightGBM for each label, on the rows where it is known.

usage: peer_lightgbm.py TRAIN TEST OUT.npz      (CSV with columns label:*, or ARFF with its labels last)
"""

import gzip
import sys

import arff
import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from scipy import sparse


def read(path: str) -> tuple[np.ndarray | sparse.csr_matrix, np.ndarray, list[str]]:
    if ".csv" in path:
        sheet = pd.read_csv(path)
        labels = sheet.filter(regex="^label:")
        return sheet.drop(columns=labels.columns).select_dtypes("number").to_numpy(), labels.to_numpy(), list(labels)
    with gzip.open(path, "rt") as file:
        content = arff.load(file, encode_nominal=True, return_type=arff.COO)
    values, rows, columns = content["data"]
    shape, count = (max(rows) + 1, len(content["attributes"])), int(content["relation"].rsplit("-", 1)[1])
    matrix = sparse.csr_matrix((np.array(values, float), (rows, columns)), shape)
    return matrix[:, :-count], matrix[:, -count:].toarray(), [name for name, _ in content["attributes"][-count:]]


def scores(y: np.ndarray) -> np.ndarray:
    known = np.flatnonzero(~np.isnan(y))
    if len(set(y[known])) < 2:
        return np.zeros(new.shape[0])
    model = LGBMClassifier(n_estimators=150, learning_rate=0.05, colsample_bytree=0.3, verbose=-1)
    return model.fit(X[known], y[known]).predict_proba(new)[:, 1]


(X, Y, names), (new, _, _) = read(sys.argv[1]), read(sys.argv[2])
found = np.transpose([scores(y) for y in Y.T])
np.savez(sys.argv[3], labels=np.array(names), scores=found, predictions=found > 0.5)
