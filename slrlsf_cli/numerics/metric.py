"""The curvature that each coefficient is expected to have, which scales the solver's steps and its residuals."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array
from .design import Design

_POWER_STEPS = 3
_SMALL_UNITS = 10
"""Features whose squares differ by less than this are in the same units."""
_PROBES = 3
"""Curvatures at which the noise and the top eigenvalue are estimated. They change slowly between them."""


@dataclass(frozen=True, eq=False)
class Metric:
    """The diagonal of the Hessian at W = 0, plus the curvature that one row can give.

    Without the first, common words would hold back every step of a common label. Without the second, the rare words
    of one row would each take a long step, and all overshoot together.
    """

    design: Design
    curvature: Array
    """Of each label's loss, as a mean over the rows."""
    unit: float = 1.0
    """The typical squared length of a row."""

    @cached_property
    def diagonal(self) -> Array:
        """Coefficients by labels."""
        dtype = self.design.dtype
        variances = np.concatenate([[1], self.design.variances]).astype(dtype)
        diagonal: Array = np.outer(variances, (self.design.n_rows * self.curvature).astype(dtype))
        diagonal[0] += 1
        # A feature in small units gets as little from one row, or its steps would be too short to matter.
        reach = _SMALL_UNITS * self.design.squared_reaches
        is_small = (reach < self.unit) & (reach > np.finfo(dtype).eps ** 2 * self.unit)
        diagonal[1:] += np.where(is_small, reach, self.unit).astype(dtype)[:, None]
        return diagonal

    def take(self, labels: Array) -> Metric:
        return replace(self, curvature=self.curvature[labels])

    def noise(self) -> Array:
        """The size, in this metric, that chance alone gives each label's gradient."""
        variances = self.design.n_rows * self.design.variances[:, None] * self._probes.curvature
        at_probes = np.sqrt((variances / self._probes.diagonal[1:]).sum(axis=0))
        return np.asarray(np.interp(self.curvature, self._probes.curvature, at_probes))

    @cached_property
    def _probes(self) -> Metric:
        return replace(self, curvature=np.geomspace(self.curvature.min(), self.curvature.max(), _PROBES))

    def top_eigenvalues(self) -> Array:
        """Of each label's Hessian in this metric, by power iteration: the inverse of a safe first step."""
        probes, root = self._probes.curvature, np.sqrt(self._probes.diagonal)
        vectors = np.ones_like(root) + np.cos(np.arange(len(root), dtype=root.dtype))[:, None]
        for _ in range(_POWER_STEPS):
            vectors /= np.linalg.norm(vectors, axis=0)
            vectors = self.design.round_trip(vectors / root, lambda scores, _: scores) / root
        return np.asarray(np.interp(self.curvature, probes, np.maximum(probes * np.linalg.norm(vectors, axis=0), 1)))
