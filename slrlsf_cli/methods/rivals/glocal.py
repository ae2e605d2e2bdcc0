"""GLOCAL (Zhu, Kwok and Zhou, 2018): low-rank labels, with correlations learned for all rows and for each cluster.

½[‖J∘(VUᵀ − Y)‖² + μ‖V − XW‖² + Σ tr(Q_bᵀU WᵀB_bW UᵀQ_b) + μ₃‖V‖² + μ₄‖U‖² + μ₅‖W‖²]

Each μ is its λ on the program's scale. The program's second stage judges steps by another function than it descends;
here they are the same, which changes the figures by less than the seed does.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...numerics.clustering import k_means, unit_length
from ..shared.known import known_squared
from ..shared.task import Capacity, Search
from .program import COUNT, ONES, POSITIVE, Learned, Rows, rival

# The program's own constants.
_ROUNDS, _STEPS, _TRIALS, _CORRELATION_RANK = 15, 60, 25, 20
_SETTLED = (1e-3, 1e-6)
"""For each stage."""


def descend(
    x: Array, hessian: Callable[[Array], Array], linear: Array | float, retract: Callable[[Array], Array] | None = None
) -> Array:
    """The program's steepest descent with halved steps, on ½⟨x, hessian(x)⟩ − ⟨x, linear⟩."""
    gradient, fall, n_slight = hessian(x) - linear, None, 0
    for _ in range(_STEPS):
        slope = float(np.vdot(gradient, gradient))
        if not slope >= 1e-12:
            break
        step = 1 / np.sqrt(slope) if fall is None else 4 * fall / slope
        curved = hessian(gradient)
        curvature = float(np.vdot(gradient, curved))
        for trial in range(_TRIALS):
            step /= 2 if trial else 1
            if retract:
                move = retract(x - step * gradient) - x
                fall = -float(np.vdot(move, gradient + hessian(move) / 2))
            else:
                fall = step * slope - step**2 * curvature / 2
            if fall >= 1e-4 * step * slope:
                break
        assert fall is not None
        if fall < 0:
            break
        if retract:
            x, gradient = x + move, gradient + hessian(move)
        else:
            x, gradient = x - step * gradient, gradient - step * curved
        n_slight = n_slight + 1 if fall < 1e-5 else 0
        if n_slight == 3:
            break
    return x


class Weights(NamedTuple):
    """μ, and μ₁ to μ₅."""

    mapping: float
    local: float
    whole: float
    V: float
    U: float
    W: float


class Blocks:
    """The variables, and a descent on each with the others held. Without clusters there is no trace term."""

    def __init__(self, rows: Rows, mu: Weights, k: int) -> None:
        self.X, self.Y, self.J, self.mu = rows.X, rows.Y, rows.P + rows.N, mu
        self._Xt, self._rng = rows.X.T, rows.rng()
        self.U, self.V = (self._rng.random((size, k)) for size in rows.Y.shape[::-1])
        self.W = np.zeros((rows.X.shape[1], k))
        self.clusters: Sequence[Array] = ()
        self.Q: list[Array] = []

    def divide(self, g: int) -> None:
        cluster_of = k_means(self.X, g, self._rng)
        self.clusters = [np.flatnonzero(cluster_of == b) for b in range(cluster_of.max() + 1)]
        self.Q = [unit_length(self._rng.random((len(self.U), _CORRELATION_RANK))) for _ in self.clusters]

    def _spreads(self) -> list[Array]:
        """WᵀB_bW, where B_b = μ₁X_bᵀX_b + μ₂(n_b/n)XᵀX."""
        S = self.X @ self.W
        whole = self.mu.whole * (S.T @ S) / len(S)
        return [self.mu.local * (S[own].T @ S[own]) + len(own) * whole for own in self.clusters]

    def improve_Q(self) -> None:
        for b, spread in enumerate(self._spreads()):
            self.Q[b] = descend(self.Q[b], (self.U @ spread @ self.U.T).__matmul__, 0, unit_length)

    def improve_V(self) -> None:
        U, mu = self.U, self.mu
        linear = self.Y @ U + mu.mapping * (self.X @ self.W)
        self.V = descend(self.V, lambda V: (self.J * (V @ U.T)) @ U + (mu.mapping + mu.V) * V, linear)

    def improve_U(self) -> None:
        # Each label has the Gram matrix of V on its own known rows.
        grams = np.array([own.T @ own for own in (self.V[known > 0] for known in self.J.T)])
        pairs = list(zip(self.Q, self._spreads(), strict=True))

        def hessian(U: Array) -> Array:
            trace = sum(Q @ (Q.T @ U) @ spread for Q, spread in pairs)
            return np.asarray((grams @ U[:, :, None])[:, :, 0] + self.mu.U * U + trace)

        self.U = descend(self.U, hessian, self.Y.T @ self.V)

    def improve_W(self) -> None:
        mu, couplings = self.mu, [self.U.T @ Q @ Q.T @ self.U for Q in self.Q]
        pairs = list(zip(self.clusters, couplings, strict=True))
        for_all = mu.mapping * np.eye(self.W.shape[1]) + mu.whole * sum(len(own) * M for own, M in pairs) / len(self.Y)

        def hessian(W: Array) -> Array:
            S = self.X @ W
            pulled = S @ for_all
            for own, M in pairs:
                pulled[own] += S[own] @ (mu.local * M)
            return np.asarray(self._Xt @ pulled + mu.W * W)

        self.W = descend(self.W, hessian, mu.mapping * (self._Xt @ self.V))

    def misfit(self) -> float:
        errors, gaps = self.J * (self.V @ self.U.T - self.Y), self.V - self.X @ self.W
        return float(np.vdot(errors, errors) + self.mu.mapping * np.vdot(gaps, gaps)) / 2

    def rounds(self, descents: Sequence[Callable[[], None]], most: int, settled: float) -> list[float]:
        history: list[float] = []
        while len(history) < most and not (len(history) >= 5 and _near(history[-1], history[-5:-2], settled)):
            for improve in descents:
                improve()
            history.append(self.misfit())
        return history


def _near(value: float, others: Sequence[float], tolerance: float) -> bool:
    return all(abs(value - other) <= tolerance for other in others)


def program(rows: Rows, *, k: int, g: int, **lambdas: float) -> Learned:
    (n, d), n_labels = rows.X.shape, rows.Y.shape[1]
    sizes = (n * k, (n / g) ** 2, n**2, n * k, n_labels * k, d * k)
    mu = Weights(*(lambdas[f"lambda{j}"] * np.count_nonzero(rows.Y) / size for j, size in enumerate(sizes)))
    blocks = Blocks(rows, mu, k)
    history = [blocks.misfit()]
    first = (blocks.improve_U, blocks.improve_V, blocks.improve_W)
    history += blocks.rounds(first, _ROUNDS, _SETTLED[0])
    # The second stage moves the scores by less than the seed does.
    if not rows.rough:
        blocks.divide(g)
        second = (blocks.improve_Q, blocks.improve_V, blocks.improve_U, blocks.improve_W)
        history += blocks.rounds(second, _ROUNDS, _SETTLED[1])
    return Learned(blocks.W @ blocks.U.T, history, blocks.V @ blocks.U.T)


METHOD = rival(
    program,
    {
        "lambda5": Search(0.125),
        "lambda0": 1.0,
        "lambda1": 1e-5,
        "lambda2": 1e-3,
        "lambda3": 0.125,
        "lambda4": 0.125,
        "k": 20,
        "g": 3,
        **ONES,
    },
    {"lambda0": POSITIVE, "k": (1, 1000), "g": COUNT},
    loss=known_squared,
    cut=0.0,
    capacity=Capacity(labels=2000),
    completes=True,
)
