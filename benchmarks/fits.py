"""One elastic-net fit of all labels, against scikit-learn and skglm a label at a time, to the same objective."""

import time
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from harness import mulan_sets, seconds, table
from joblib import Parallel, cpu_count, delayed
from scipy import sparse

import slrlsf_cli as slr
from slrlsf_cli.methods.shared.problem import Problem
from slrlsf_cli.methods.shared.task import Accuracy, Task
from slrlsf_cli.numerics.design import Design
from slrlsf_cli.numerics.losses import Logistic, Squared
from slrlsf_cli.numerics.workers import working

PENALTIES = {"squared": (3.0, 0.1), "logistic": (0.3, 0.03)}
"""The ridge and the L1 penalty where tuning starts."""
_SAME_OBJECTIVE = 1e-4
_MOST_SECONDS = 2


def _objective(loss: str, X: np.ndarray, Y: np.ndarray, theta: np.ndarray) -> float:
    ridge, l1 = PENALTIES[loss]
    W, scores = theta[:-1], X @ theta[:-1] + theta[-1]
    fit = np.square(scores - Y) / 2 if loss == "squared" else np.logaddexp(0, -Y * scores)
    return fit.sum() + ridge / 2 * np.square(W).sum() + l1 * np.abs(W).sum()


def _ours(loss: str, X: np.ndarray, Y: np.ndarray) -> np.ndarray:
    ridge, l1 = PENALTIES[loss]
    with working(None) as workers:
        task = Task(Design([X.astype(np.float32)], Y.shape[1], workers), Y, slr.Settings(), Accuracy(1e-3, 2000))
        problem = Problem(task, Squared(task.floats(Y)) if loss == "squared" else Logistic(task.floats(Y), None, 0))
        return np.vstack(task.design.uncentred(problem.solve(problem.objective(l1, ridge), None).theta))


def _estimator(library: str, loss: str, X: np.ndarray, tol: float) -> object:
    ridge, l1 = PENALTIES[loss]
    alpha, ratio = (ridge + l1) / X.shape[0], l1 / (ridge + l1)
    if library == "scikit-learn":
        from sklearn.linear_model import ElasticNet, LogisticRegression

        if loss == "squared":
            return ElasticNet(alpha, l1_ratio=ratio, tol=tol, precompute=not sparse.issparse(X))
        return LogisticRegression(C=1 / (ridge + l1), l1_ratio=ratio, solver="saga", tol=tol, max_iter=1000)
    import skglm

    if loss == "squared":
        return skglm.ElasticNet(alpha, l1_ratio=ratio, tol=tol / 100)
    return skglm.SparseLogisticRegression(alpha, l1_ratio=ratio, tol=tol / 100)


def _some_labels(library: str, loss: str, X: np.ndarray, Y: np.ndarray, tol: float) -> np.ndarray:
    warnings.simplefilter("ignore")
    if (library, loss) != ("scikit-learn", "logistic"):
        X = X.tocsc() if sparse.issparse(X) else np.asfortranarray(X)
    models = (_estimator(library, loss, X, tol).fit(X, y.astype(float)) for y in Y.T)
    return np.column_stack([np.append(model.coef_, model.intercept_) for model in models])


def _theirs(library: str, loss: str, X: np.ndarray, Y: np.ndarray, tol: float) -> np.ndarray:
    shares = np.array_split(Y, cpu_count(), axis=1)
    return np.hstack(Parallel(-1, max_nbytes=None)(delayed(_some_labels)(library, loss, X, own, tol) for own in shares))


def _time_to_reach(target: float, library: str, loss: str, X: np.ndarray, Y: np.ndarray) -> float:
    """At the loosest tolerance that gets there; the runs before it are the warm-up. Infinite if it is hopeless."""
    for attempt, tol in enumerate(10.0 ** -np.arange(1, 7, 0.5)):
        fit, start = partial(_theirs, library, loss, X, Y, tol), time.perf_counter()
        if _objective(loss, X, Y, fit()) <= target * (1 + _SAME_OBJECTIVE):
            return min(seconds(fit) for _ in range(3))
        if attempt and time.perf_counter() - start > _MOST_SECONDS:
            break
    return np.inf


def fits(root: Path) -> None:
    def rows() -> Iterator[list]:
        for item in mulan_sets(root, "birds yeast medical arts enron"):
            data = slr.read(item.train)
            model = slr.train(data, lambda1=1, lambda3=1)
            X = model.featuriser.parts(data.features)[0]
            Y = data.Y[:, np.ptp(data.Y, axis=0) > 0]
            for loss in PENALTIES:
                target = _objective(loss, X, Y, _ours(loss, X, Y))
                ours = min(seconds(partial(_ours, loss, X, Y)) for _ in range(3))
                theirs = [_time_to_reach(target, library, loss, X, Y) for library in ("scikit-learn", "skglm")]
                yield [
                    item.name,
                    loss,
                    *(f"{1e3 * own:.0f} ms" if own < np.inf else f"over {_MOST_SECONDS} s" for own in (ours, *theirs)),
                    f"{min(theirs) / ours:.1f}x",
                ]

    table("One fit", ["Set", "Loss", "slrlsf", "scikit-learn", "skglm", "Ratio"], rows())
