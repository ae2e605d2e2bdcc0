"""What the known labels of a row say about its other labels, beyond what its features say."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, Matrix, row_blocks
from ...data.cells import DenseCells
from ...numerics.bends import Bends, bent, straightened
from ...numerics.design import Design
from ...numerics.losses import Censored, Logistic, Loss, sigmoid
from .calibration import Calibration
from .problem import Problem
from .task import Accuracy, HeldOut, Task

_RIDGE = 1.0
_ACCURACY = Accuracy(0.03, 300, certify=False)
"""Links are small beside the noise in their gradient, so a looser fit would leave many out."""
_MOST_TELLERS = 500
"""Labels with links of their own to each other label. The bound keeps the work in proportion to the labels."""
_FEW_LABELS, _SLIGHT = 100, 0.05


def recover_entries(task: Task, logits: Array, held_out: HeldOut | None, bends: Bends) -> Array:
    """Y where it is known, and 2·σ(logits + EB) − 1 elsewhere. Overwrites `logits`."""
    E = _surprises(logits, task.Y)
    if held_out is not None:
        E[held_out.rows] = _surprises(held_out.scores, task.Y[held_out.rows])
        links = _fit_links(task, held_out, E[held_out.rows])
        for rows in row_blocks(*E.shape, cells=2**21):
            logits[rows] = _raised(logits[rows], links.additions(E[rows]), bends)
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
        links = _fit_links(task, HeldOut(held_out.rows[other], held_out.scores[other]), E[other])
        logits[own] += links.additions(E[own])
    return logits


def _raised(logits: Array, additions: Array, bends: Bends) -> Array:
    """Where calibration has found that more words add no certainty, links add no more than words would."""
    raised: Array = logits + additions
    if bends:
        sure = (raised > 0) & (additions > 0)
        raised[sure] = np.minimum(raised[sure], bent(straightened(logits[sure], bends) + additions[sure], bends))
    return raised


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
    links = _solve_links(task, task.Y, E, Censored(plain, has_company, offsets=alone))
    additions, doubt = links.additions(E) - links.intercepts, after * (1 - after) * has_company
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


class _Links(NamedTuple):
    """B is one value shared by all pairs of labels, plus a ridge-penalised row for each of the commonest labels."""

    tellers: Array
    B: Array
    intercepts: Array
    shared: float = 0.0

    def additions(self, E: Array) -> Array:
        """To the logits of rows with these surprises."""
        added: Array = _telling(E, self.tellers) @ self.B
        added += self.intercepts
        if self.shared:
            added += self.shared * (E.sum(axis=1, keepdims=True) - E)
        return added


def _telling(E: Array, tellers: Array) -> Matrix:
    """Among many labels, nearly all are absent as expected, and their slight surprises are dropped."""
    E = E if len(tellers) == E.shape[1] else E.take(tellers, axis=1)
    if len(tellers) <= _FEW_LABELS:
        return E
    return DenseCells(E * (np.abs(E) > _SLIGHT)).sparse().csr()


def _fit_links(task: Task, held_out: HeldOut, E: Array) -> _Links:
    Y = task.Y[held_out.rows]
    others = (E.sum(axis=1, keepdims=True) - E) * (Y != 0)
    shared = _shared_link(held_out.scores, others, Y)
    known = None if Y.all() else task.floats(Y != 0)
    loss = Logistic(task.floats(Y), known, offsets=held_out.scores + shared * others)
    return _solve_links(task, Y, E, loss)._replace(shared=shared)


def _solve_links(task: Task, Y: Array, E: Array, loss: Loss) -> _Links:
    tellers = np.sort(np.argsort(-np.count_nonzero(Y > 0, axis=0), kind="stable")[:_MOST_TELLERS])
    design = Design([_telling(E, tellers)], E.shape[1], task.design.workers)
    others = tellers[:, None] != np.arange(E.shape[1])
    problem = Problem(Task(design, Y, task.settings, _ACCURACY, support=others), loss)
    B, intercepts = design.uncentred(problem.solve(problem.objective(0, _RIDGE), None).theta)
    return _Links(tellers, B, task.floats(intercepts))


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
