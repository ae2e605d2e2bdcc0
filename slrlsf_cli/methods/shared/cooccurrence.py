"""What the known labels of a row say about its other labels, beyond what its features say."""

import numpy as np

from ...arrays import Array, row_blocks
from ...numerics.design import Design
from ...numerics.losses import Censored, Loss, OffsetLogistic, sigmoid
from .calibration import Calibration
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


def informed_logits(task: Task, held_out: HeldOut, halves: Array | None = None) -> Array:
    """The held-out logits, each corrected by the other known labels of its row.

    With `halves`, which marks some of those rows, each half is corrected by what the other half shows.
    """
    E = _surprises(held_out.scores, task.Y[held_out.rows])
    logits = held_out.scores.copy()
    for own, other in [(slice(None), slice(None))] if halves is None else [(halves, ~halves), (~halves, halves)]:
        W, b = _fit_links(task, HeldOut(held_out.rows[other], held_out.scores[other]), E[other])
        logits[own] += E[own] @ W + b
    return logits


def links_among_ticks(task: Task, scores: Array, calibration: Calibration) -> Array:
    """What the rest of its row adds to each cell's logit, in a sheet of ticks. `scores` are held out, for every row.

    How many labels were missed is settled already, so each label's additions are centred.
    """
    assert task.ticks
    evidence, alone, in_row = task.ticks.evidence, calibration.linear(scores), calibration.logits(scores)
    recorded = task.recorded
    has_company = task.floats(recorded.sum(axis=1, keepdims=True) > recorded)
    after = sigmoid(in_row + evidence)
    E = task.floats(after - sigmoid(np.where(has_company, alone, in_row))) * recorded.any(axis=1, keepdims=True)
    # Beside another tick, the rule that a row has some label says nothing more.
    plain = task.floats(evidence - (alone - in_row) * ~recorded)
    W, _ = _solve_links(task, task.Y, E, Censored(plain, has_company, offsets=alone))
    additions, doubt = E @ task.floats(W), after * (1 - after) * has_company
    additions -= (additions * doubt).sum(axis=0) / (doubt.sum(axis=0) + 1e-6)
    # One tick a row makes labels look opposed, whatever they are.
    return np.asarray(additions * has_company * (1 - task.ticks.one_tick))


def _surprises(logits: Array, Y: Array) -> Array:
    """E: the label less its probability where it is known, and 0 elsewhere."""
    E: Array = np.tanh(logits / 2)
    np.subtract(Y, E, out=E)
    E *= Y != 0
    E /= 2
    return E


def _fit_links(task: Task, held_out: HeldOut, E: Array) -> tuple[Array, Array]:
    """B, which is one value shared by all pairs of labels plus a ridge-penalised matrix, and intercepts."""
    Y = task.Y[held_out.rows]
    others = (E.sum(axis=1, keepdims=True) - E) * (Y != 0)
    shared = _shared_link(held_out.scores, others, Y)
    known = None if Y.all() else task.floats(Y != 0)
    W, b = _solve_links(task, Y, E, OffsetLogistic(task.floats(Y), known, offsets=held_out.scores + shared * others))
    return task.floats(W + shared * ~np.eye(len(W), dtype=bool)), task.floats(b)


def _solve_links(task: Task, Y: Array, E: Array, loss: Loss) -> tuple[Array, Array]:
    design, off_diagonal = Design([E], E.shape[1], task.design.workers), ~np.eye(E.shape[1], dtype=bool)
    problem = Problem(Task(design, Y, task.settings, task.accuracy.loosened(), support=off_diagonal), loss)
    return design.uncentred(problem.solve(problem.objective(0, _RIDGE), None).theta)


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
