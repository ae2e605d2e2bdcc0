"""The scorers that join the linear one at high effort. Each estimates probabilities, and adds their logits."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from dataclasses import fields as fields_of
from typing import ClassVar, Self

import numpy as np

from ..arrays import Array, Matrix
from ..features.featuriser import Featuriser
from ..features.kernel import Kernel
from ..numerics.forest import Forest
from ..numerics.losses import logit
from ..numerics.parts import joined
from ..records import Arrays, Fields
from .scorers import Scoring, load_kernel, save_kernel

_SOFT_ZERO, _SOFT_ONE = 0.2, 0.02
"""How gradually a regression that leaves 0 to 1 is brought back: in a label's standard deviations, and plainly."""
_PRIOR_SHARE = 0.1
"""Of a forest's estimate, the part that is the base rate, so that no leaf's 0 is taken for certainty."""


@dataclass(frozen=True, eq=False, kw_only=True)
class _Weighted:
    kind: ClassVar[str]
    title: ClassVar[str]

    base_rates: Array
    weights: Array
    """For each label."""

    def logits(self, X: Matrix) -> Array:
        raise NotImplementedError

    def relabelled(self, reordered: Callable[[Array], Array]) -> Self:
        """With its labels in another order."""
        return replace(self, base_rates=reordered(self.base_rates), weights=reordered(self.weights))

    def prepared(self, featuriser: Featuriser, dtype: type) -> Scoring:
        return lambda parts: self.weights * self.logits(joined(parts))

    def save(self, arrays: Arrays, featuriser: Featuriser) -> None:
        arrays |= {f"{self.kind}_base_rates": self.base_rates, f"{self.kind}_weights": self.weights}

    @classmethod
    def _shared(cls, fields: Fields) -> dict[str, Array]:
        own = {name: fields(f"{cls.kind}_{name}", "labels") for name in ("base_rates", "weights")}
        if not ((own["base_rates"] >= 0) & (own["base_rates"] <= 1)).all():
            raise ValueError("its base rates are no shares")
        return own


@dataclass(frozen=True, eq=False)
class RidgeScorer(_Weighted):
    """Kernel ridge regression."""

    kind, title = "ridge", "kernel model"

    kernel: Kernel

    @classmethod
    def load(cls, fields: Fields, featuriser: Featuriser) -> Self:
        return cls(load_kernel(fields, featuriser), **cls._shared(fields))

    def save(self, arrays: Arrays, featuriser: Featuriser) -> None:
        super().save(arrays, featuriser)
        save_kernel(self.kernel, arrays)

    def relabelled(self, reordered: Callable[[Array], Array]) -> Self:
        kernel = replace(self.kernel, projection=reordered(self.kernel.projection))
        return replace(super().relabelled(reordered), kernel=kernel)

    def logits(self, X: Matrix) -> Array:
        estimates, rates = self.kernel.transform(X) + self.base_rates, self.base_rates
        softness = _SOFT_ZERO * np.sqrt(rates * (1 - rates) + 1e-4)
        return np.asarray(_log_softplus(estimates, softness) - _log_softplus(1 - estimates, _SOFT_ONE))


def _log_softplus(values: Array, softness: Array | float) -> Array:
    """The logarithm of a smooth maximum with 0."""
    return np.asarray(np.log(softness * np.logaddexp(0, np.maximum(values / softness, -60))))


@dataclass(frozen=True, eq=False)
class TreeScorer(_Weighted):
    kind, title = "trees", "trees"

    forest: Forest

    @classmethod
    def load(cls, fields: Fields, featuriser: Featuriser) -> Self:
        columns = fields.indices("trees_columns", "tree columns", len(featuriser.used))
        children = fields("trees_children", "nodes", 2, kinds="i")
        leaves, n_nodes = fields("trees_leaves", "tree rows", "trees", kinds="i"), len(children)
        # A child that came before its parent could make a loop.
        later = (children > np.arange(n_nodes)[:, None]) & (children < n_nodes)
        if not ((later.all(axis=1) | (children[:, 0] < 0)).all() and 0 <= leaves.min() <= leaves.max() < n_nodes):
            raise ValueError("its trees are not trees")
        forest = Forest(
            columns,
            fields.indices("trees_roots", "trees", n_nodes),
            fields.indices("trees_feature", "nodes", len(columns)),
            fields("trees_threshold", "nodes"),
            children,
            leaves,
            fields("trees_targets", "tree rows", "labels"),
        )
        return cls(forest, **cls._shared(fields))

    def save(self, arrays: Arrays, featuriser: Featuriser) -> None:
        super().save(arrays, featuriser)
        arrays |= {f"trees_{own.name}": getattr(self.forest, own.name) for own in fields_of(Forest)}

    def relabelled(self, reordered: Callable[[Array], Array]) -> Self:
        return replace(
            super().relabelled(reordered), forest=replace(self.forest, targets=reordered(self.forest.targets))
        )

    def logits(self, X: Matrix) -> Array:
        shrunk = (self.forest.predict(X) + _PRIOR_SHARE * self.base_rates + 1e-5) / (1 + _PRIOR_SHARE + 1e-3)
        return logit(shrunk)
