"""Losses on the labels of a task as they were recorded."""

from ...numerics.losses import Logistic, Squared
from .task import Task


def known_logistic(task: Task) -> Logistic:
    """On the known labels."""
    return Logistic(task.floats(task.Y), task.known)


def known_squared(task: Task) -> Squared:
    """On the known labels, as ±1."""
    return Squared(task.floats(task.Y), task.known)


def signed_squared(task: Task) -> Squared:
    """Likewise, with unknown labels as 0."""
    return Squared(task.floats(task.Y))
