"""Rows that were recorded otherwise than the rest, as far as the labels alone show."""

import numpy as np

from ..arrays import Array

_ROUNDS = 4
_TINY = 1e-12


def reviewed_rows(Y: Array) -> Array:
    """For each row, the chance that someone went through all its cells, where chance alone would leave some empty."""
    chance = np.zeros(len(Y))
    full = np.flatnonzero(Y.all(axis=1))
    present = Y[full] > 0
    if present.all():
        return chance
    among_full = present.mean(axis=0)
    as_full = np.log(len(full) / len(Y)) + _log_chances(present, among_full, 1 - among_full)
    n_present, n_absent = np.count_nonzero(Y > 0, axis=0), np.count_nonzero(Y < 0, axis=0)
    own = np.zeros(len(full))
    for _ in range(_ROUNDS):
        n_ordinary = max(len(Y) - own.sum(), 1)
        shares = ((n_present - own @ present) / n_ordinary, (n_absent - own @ ~present) / n_ordinary)
        by_chance = np.log(n_ordinary / len(Y)) + _log_chances(present, *shares)
        own = -np.expm1(np.minimum(by_chance - as_full, 0))
    chance[full] = own
    return chance


def surplus_of_empty_rows(Y: Array, weights: Array) -> Array:
    """For each row, the chance that it is one of the empty rows beyond those that its columns' gaps would make."""
    empty = ~Y.any(axis=1)
    if not (n_empty := int(empty.sum())):
        return np.zeros(len(Y))
    n_rows, n_recorded, surplus = weights.sum(), weights @ (Y != 0), 0.0
    for _ in range(5 * _ROUNDS):
        n_ordinary = max(n_rows - surplus, 1)
        surplus = max(0.0, n_empty - n_ordinary * np.prod(np.maximum(1 - n_recorded / n_ordinary, 0)))
    return np.asarray(empty * (surplus / n_empty))


def _log_chances(present: Array, of_present: Array, of_absent: Array) -> Array:
    """Of each row's cells, if they were independent."""
    return np.asarray(present @ np.log(np.maximum(of_present, _TINY)) + ~present @ np.log(np.maximum(of_absent, _TINY)))
