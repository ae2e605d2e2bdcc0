"""What a rival's program is given and gives back, and how it becomes a method."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from ...arrays import Array, Matrix
from ...errors import InputError
from ...model.instances import GaussianScorer, NeighbourScorer, gaussian_kernels
from ...numerics.design import SPARSE_COST
from ...numerics.graph import Distances
from ...numerics.losses import Loss
from ...numerics.parts import joined
from ...numerics.solver import Solution
from ..shared.task import Capacity, Defaults, Fit, Method, Need, Penalties, Task, Tuning, by_product_of
from ..shared.tuning import Attempt, Judge, search
from .steps import largest_eigenvalue

Result = TypeVar("Result")

POSITIVE = (1e-12, 1e12)
COUNT = (1, 10_000)
ONES: Defaults = {"ones": 1}
"""No linear program has an intercept. This setting adds a column of ones, which is penalised like any other."""


class Rows:
    """Training rows in double precision, with what several fits to them can share."""

    def __init__(self, task: Task, ones: bool) -> None:
        self.X = _matrix(task, ones)
        self.Y = task.Y.astype(float)
        """+1, −1, and 0 for unknown."""
        self.P, self.N = (self.Y > 0).astype(float), (self.Y < 0).astype(float)
        self.rough = not task.accuracy.certify
        """In tuning, a fit need only be near enough to compare settings."""
        self._seed = task.settings.seed
        self._known: dict[Hashable, Any] = {}

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self._seed)

    def once(self, function: Callable[..., Result], *settings: float) -> Result:
        """`function(self, *settings)`, for a stage that the tuned settings do not enter."""
        if (key := (function, settings)) not in self._known:
            self._known[key] = function(self, *settings)
        result: Result = self._known[key]
        return result

    @cached_property
    def XtX(self) -> Array:
        product = self.X.T @ self.X
        return np.asarray(product if isinstance(product, np.ndarray) else product.toarray())

    def gram_times(self, W: Array) -> Array:
        """XᵀXW, by the cheaper way."""
        cost = self.X.size if isinstance(self.X, np.ndarray) else SPARSE_COST * self.X.nnz
        return np.asarray(self.X.T @ (self.X @ W) if 2 * cost < len(W) ** 2 else self.XtX @ W)

    @cached_property
    def lipschitz(self) -> float:
        """‖X‖₂²."""
        return largest_eigenvalue(self.XtX)

    @cached_property
    def distances(self) -> Array:
        """Squared, between all rows."""
        return Distances(self.X)(self.X)

    def ridge(self, targets: Array, gamma: float) -> Array:
        return shifted_solve(self.XtX.copy(), gamma, self.X.T @ targets)

    def kernel_ridge(self, targets: Array, C: float, width: float, group_of: Array, doubled: Array) -> GaussianScorer:
        """Groups of labels that double the same features share one solve."""
        doubled, merged = np.unique(doubled, axis=0, return_inverse=True)
        group_of, weights = merged[group_of], np.empty(targets.shape)
        for group, kernel in enumerate(gaussian_kernels(self.X, self.X, self.distances, doubled, width)):
            weights[:, group_of == group] = shifted_solve(kernel, 1 / C, targets[:, group_of == group])
        return GaussianScorer(self.X, weights, width, group_of, doubled)


def shifted_solve(matrix: Array, shift: float, right: Array) -> Array:
    """(matrix + shift·I)⁻¹·right, for a symmetric matrix, which is overwritten."""
    matrix.flat[:: len(matrix) + 1] += shift
    factor = cho_factor(matrix.T, overwrite_a=True, check_finite=False)
    return np.asarray(cho_solve(factor, right, check_finite=False))


def _matrix(task: Task, ones: bool) -> Matrix:
    X = joined(task.design.parts).astype(float)
    if not ones:
        return X
    column = np.ones((X.shape[0], 1))
    return np.hstack([X, column]) if isinstance(X, np.ndarray) else sparse.hstack([X, column], format="csr")


@dataclass(frozen=True, eq=False)
class Learned:
    model: Array | GaussianScorer | NeighbourScorer
    """Weights, with a row for each column of X, or a scorer."""
    history: Sequence[float] = ()
    """The value that the program watches, at its start and after each iteration."""
    completed: Array | None = None

    def scores(self, X: Matrix) -> Array:
        return np.asarray(X @ self.model) if isinstance(self.model, np.ndarray) else self.model.scores(X)


def rival(
    program: Callable[..., Learned],
    settings: Defaults,
    ranges: Mapping[str, tuple[float, float]],
    *,
    loss: Callable[[Task], Loss],
    cut: float | None,
    capacity: Capacity,
    completes: bool = False,
) -> Method:
    """`program` takes `Rows`, and the settings as keywords.

    Tuning goes by the ranking, and by `loss` only among equals: without an intercept, a squared error would favour
    whatever setting comes nearest to one.
    """
    ranges = {**ranges, "ones": (0, 1)}
    whole = {name for name, (low, _) in ranges.items() if isinstance(low, int)}

    def run(rows: Rows, penalties: Penalties) -> Learned:
        return program(rows, **{n: int(x) if n in whole else x for n, x in penalties.items() if n != "ones"})

    def has_ones(task: Task) -> bool:
        return bool(task.settings.given_penalties.get("ones", "ones" in settings))

    def judge_of(kept: Task, held: Task) -> Judge:
        rows, X, own_loss = Rows(kept, has_ones(kept)), _matrix(held, has_ones(held)), loss(held)

        def judge(penalties: Penalties, _: Solution | None) -> Attempt:
            try:
                scores = run(rows, penalties).scores(X)
            except LinAlgError:
                return Attempt(np.inf, np.zeros(held.Y.shape))
            return Attempt(float(np.nan_to_num(own_loss.total(scores), nan=np.inf)), scores)

        return judge

    def tune(task: Task, need: Need) -> Tuning:
        # A threshold that the program does not prescribe is set on held-out scores.
        return search(task, max(need, Need.ERROR) if cut is None else need, settings, judge_of, by_ranking=True)

    def fit(task: Task, tuning: Tuning, _: Array | None) -> Fit:
        try:
            return _as_fit(task, run(Rows(task, has_ones(task)), tuning.penalties))
        except LinAlgError:
            raise InputError(
                f"{task.settings.method} met a singular matrix; use `scale='auto'`, or settings that regularise more"
            ) from None

    recover = by_product_of(fit) if completes else None
    return Method(
        settings, tune, fit, recover, fits_soft_labels=False, ranges=ranges, cut=cut, uses_solver=False,
        capacity=capacity,
    )  # fmt: skip


def _as_fit(task: Task, learned: Learned) -> Fit:
    design, model = task.design, learned.model
    theta = np.zeros((1 + design.n_features, task.Y.shape[1]))
    if isinstance(model, np.ndarray):
        theta[1:], of_ones = np.split(model, [design.n_features])
        theta[0] = of_ones.sum(axis=0) + design.mean @ theta[1:]
    history = list(enumerate(learned.history))
    solution = Solution(theta, np.ones(theta.shape[1]), max(0, len(history) - 1), True, 0.0, history)
    return Fit(solution, None, others=() if isinstance(model, np.ndarray) else (model,), completed=learned.completed)
