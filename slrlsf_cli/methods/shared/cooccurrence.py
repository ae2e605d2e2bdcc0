"""What the known labels of a row say about its other labels, beyond what its features say."""

import numpy as np

from ...arrays import Array, row_blocks
from ...numerics.design import Design
from ...numerics.losses import OffsetLogistic, sigmoid
from .problem import Problem
from .task import HeldOut, Task

_RIDGE = 1.0


def recover_entries(task: Task, logits: Array, held_out: HeldOut | None) -> Array:
    """Y where it is known, and 2·σ(logits + EB) − 1 elsewhere. Overwrites `logits`."""
    E = _surprises(logits, task.Y)
    if held_out is not None:
        E[held_out.rows] = _surprises(held_out.scores, task.Y[held_out.rows])
        W, b = _fit_links(task, held_out, E[held_out.rows])
        for rows in row_blocks(*E.shape, cells=2**21):
            logits[rows] += E[rows] @ W + b
    logits /= 2
    np.copyto(np.tanh(logits, out=logits), task.Y, where=task.Y != 0)
    return logits


def informed_logits(task: Task, held_out: HeldOut) -> Array:
    """The held-out logits, each corrected by the other known labels of its row."""
    E = _surprises(held_out.scores, task.Y[held_out.rows])
    W, b = _fit_links(task, held_out, E)
    return np.asarray(held_out.scores + E @ W + b)


def _surprises(logits: Array, Y: Array) -> Array:
    """E: the label less its probability where it is known, and 0 elsewhere."""
    E: Array = np.tanh(logits / 2)
    np.subtract(Y, E, out=E)
    E *= Y != 0
    E /= 2
    return E


def _fit_links(task: Task, held_out: HeldOut, E: Array) -> tuple[Array, Array]:
    """B, which is one value shared by all pairs of labels plus a ridge-penalised matrix, and intercepts."""
    Y, off_diagonal = task.Y[held_out.rows], ~np.eye(E.shape[1], dtype=bool)
    others = (E.sum(axis=1, keepdims=True) - E) * (Y != 0)
    shared = _shared_link(held_out.scores, others, Y)
    design = Design([E], E.shape[1], task.design.workers)
    links = Task(design, Y, task.settings, task.accuracy.loosened(), support=off_diagonal)
    problem = Problem(links, OffsetLogistic(links.floats(Y), links.known, offsets=held_out.scores + shared * others))
    W, b = design.uncentred(problem.solve(problem.objective(0, _RIDGE), None).theta)
    return task.floats(W + shared * off_diagonal), task.floats(b)


def _shared_link(logits: Array, others: Array, Y: Array) -> float:
    """The β that best fits σ(logits + β·others), by damped Newton steps."""
    beta, present = 0.0, Y > 0
    for _ in range(8):
        p = sigmoid(logits + beta * others)
        slope, curvature = np.vdot(others, p - present), np.vdot(others * others, p - p * p)
        step = float(np.clip((slope + _RIDGE * beta) / (curvature + _RIDGE), -1, 1))
        beta -= step
        if abs(step) < 0.02:
            break
    return beta
