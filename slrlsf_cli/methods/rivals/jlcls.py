"""JLCLS (Wang, Zheng, Cheng and Zhao, 2020): label completion PA and sparse weights, by an augmented Lagrangian.

‖XW − PA‖² + (α/2)·tr(AWᵀW) + β‖W‖₁ + θΣⱼ‖qⱼ‖    subject to P = PA + Q

As in the program, W starts afresh from a ridge in each round and takes one step, and U has +(α/2)WᵀW for the minus.
Unless θ is large, the first round is the last, and the result is close to ridge regression on P.
"""

import numpy as np

from ... import limits
from ...arrays import Array
from ..shared.least_squares import presence_loss
from ..shared.task import Capacity, Search
from .program import ONES, POSITIVE, Learned, Rows, rival
from .steps import TINY, soft, squared_norm

# The program's own constants.
_ROUNDS, _INNER_STEPS, _FIRST_RHO, _RHO_GROWTH, _FEASIBLE = 10, 100, 1e-6, 1.1, 1e-3


def completion(P: Array, scores: Array, pull: Array, theta: float) -> tuple[Array, float]:
    """A, and by how much the constraints are still broken. `pull` is (α/2)WᵀW."""
    PtP, fit = P.T @ P, 2 * P.T @ scores
    strengths, directions = np.linalg.eigh(PtP)
    A, of_copy = np.zeros((2, *PtP.shape))
    Q, of_noise = np.zeros((2, *P.shape))
    for rho in _FIRST_RHO * _RHO_GROWTH ** np.arange(_INNER_STEPS):
        U = A + (of_copy + pull) / rho
        right = fit + rho * (PtP + U) + P.T @ (of_noise - rho * Q) - of_copy
        A = directions @ (directions.T @ right / ((2 + rho) * strengths.clip(0) + rho)[:, None])
        left_over = P - P @ A
        Q = left_over + of_noise / rho
        Q *= np.maximum(0, 1 - theta / (rho * np.linalg.norm(Q, axis=0) + TINY))
        of_noise += rho * (left_over - Q)
        of_copy += rho * (A - U)
    return A, max(float(np.abs(gap).sum(axis=1).max()) for gap in (left_over - Q, U - A))


def program(rows: Rows, *, gamma: float, alpha: float, beta: float, theta: float) -> Learned:
    P, A = rows.P, np.eye(rows.P.shape[1])
    for _ in range(_ROUNDS):
        W = rows.ridge(P @ A, gamma)
        L = np.sqrt(2 * rows.lipschitz**2 + 2 * alpha**2 * squared_norm(A))
        gradient = rows.XtX @ W - rows.X.T @ (P @ A) + alpha / 2 * W @ (A + A.T)
        W = soft(W - gradient / L, beta / L)
        A, broken = completion(P, rows.X @ W, alpha / 2 * W.T @ W, theta)
        if broken < _FEASIBLE:
            break
    return Learned(W, completed=P @ A)


METHOD = rival(
    program,
    {"gamma": Search(10.0), "alpha": 2.0**-6, "beta": 2.0**-8, "theta": 2.0**-4, **ONES},
    {"gamma": POSITIVE},
    loss=presence_loss,
    cut=0.5,
    capacity=Capacity(features=limits.SQUARE, labels=1000),
    completes=True,
)
