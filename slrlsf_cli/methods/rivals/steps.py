"""The pieces of arithmetic that the rivals' programs share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigvalsh

from ...arrays import Array
from ...numerics.clustering import unit_length

TINY = 2.0**-52
"""What the programs add so that no length is zero."""


def soft(A: Array, threshold: float) -> Array:
    return np.asarray(A - A.clip(-threshold, threshold))


def largest_eigenvalue(symmetric: Array) -> float:
    last = len(symmetric) - 1
    return float(eigvalsh(symmetric, subset_by_index=[last, last], check_finite=False)[0])


def squared_norm(A: Array) -> float:
    """‖A‖₂²."""
    return largest_eigenvalue(A.T @ A)


def dissimilarity(T: Array) -> Array:
    """1 − cos, between the columns."""
    directions = unit_length((T + TINY).T)
    return np.asarray(1 - directions @ directions.T)


class LeastSquares(NamedTuple):
    """The function ⟨W, product(W)⟩ − 2⟨W, linear⟩ + constant. The programs step along product(W) − linear."""

    product: Callable[[Array], Array]
    linear: Array
    constant: float
    lipschitz: float


def accelerated(
    smooth: LeastSquares,
    W: Array,
    shrink: Callable[[Array], Array],
    watched: Callable[[float, Array], float],
    max_steps: int,
    tol: float,
) -> tuple[Array, list[float]]:
    """FISTA with a fixed step and no restart, until `watched(smooth's value, W)` settles. Returns W and those values.

    The problems need not be convex or bounded, so the start and the limit on the steps are part of each method.
    """

    def value(W: Array, product: Array) -> float:
        return watched(float(np.vdot(W, product) - 2 * np.vdot(W, smooth.linear)) + smooth.constant, W)

    def plain_step(W: Array, product: Array) -> Array:
        return np.asarray(W - (product - smooth.linear) / smooth.lipschitz)

    # A plain step is linear in W, so the one from the point ahead follows from those of the last two iterates.
    product = smooth.product(W)
    stepped = earlier = plain_step(W, product)
    history, last, t, earlier_t = [value(W, product)], 0.0, 1.0, 1.0
    for _ in range(max_steps):
        W = shrink(stepped + (earlier_t - 1) / t * (stepped - earlier))
        product = smooth.product(W)
        earlier, stepped = stepped, plain_step(W, product)
        earlier_t, t = t, (1 + np.sqrt(4 * t * t + 1)) / 2
        history.append(value(W, product))
        if abs(history[-1] - last) <= tol or not history[-1] > 0:
            break
        last = history[-1]
    return W, history
