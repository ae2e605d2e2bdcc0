"""From linear scores to a model's scores."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..numerics.losses import sigmoid


class Link(NamedTuple):
    name: str
    apply: Callable[[Array], Array]
    inverse: Callable[[Array], Array]


def _unchanged(scores: Array) -> Array:
    return scores


def _logit(probabilities: Array) -> Array:
    return np.asarray(np.log(probabilities / (1 - probabilities)))


IDENTITY = Link("identity", _unchanged, _unchanged)
LOGISTIC = Link("logistic", sigmoid, _logit)
LINKS = {link.name: link for link in (IDENTITY, LOGISTIC)}
