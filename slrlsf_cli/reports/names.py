"""Metrics, methods and settings as print spells them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ..errors import InputError, listed
from ..experiments.grid import Contender, Grid
from ..experiments.params import Params
from ..methods import NAMES

_METHODS = {name: name.upper() for name in NAMES} | {"slr-lsf-plus": "SLR-LSF+", "grople": "GroPLE", "ml-knn": "ML-kNN"}
_METRICS = {
    "one_error": "One-error",
    "coverage_normalised": "Normalised coverage",
    "example_f1": "Example-based F1",
    "recovery_average_precision": "Average precision on hidden labels",
    "recovery_auc": "AUC on hidden labels",
    "seconds": "Training time in seconds",
}
_GREEK = dict(zip(("lambda", "alpha", "beta", "gamma", "delta", "epsilon", "theta", "mu"), "λαβγδεθμ", strict=True))
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class Names:
    """`typeset` is for print. Otherwise a name stays as it is typed, unless the user has `renamed` it."""

    grid: Grid
    typeset: bool
    renamed: Mapping[str, str]

    def __post_init__(self) -> None:
        grid = self.grid
        known = {*grid.datasets, *grid.names, *grid.metrics, *(own.method for own in grid.contenders)}
        if unknown := [name for name in self.renamed if name not in known]:
            raise InputError(f"`names`: the results have no method, data set or metric {listed(unknown)}")
        for printed in (self.contenders, self.datasets):
            if len(set(printed)) < len(printed):
                raise InputError(f"`names` would print {listed([max(printed, key=printed.count)])} twice")

    @property
    def contenders(self) -> list[str]:
        return list(map(self.contender, self.grid.contenders))

    @property
    def datasets(self) -> list[str]:
        return [self.renamed.get(name, name) for name in self.grid.datasets]

    def contender(self, own: Contender) -> str:
        if own.params and str(own) in self.renamed:
            return self.renamed[str(own)]
        return " ".join(filter(None, (self._method(own.method), self.params(own.params))))

    def _method(self, method: str) -> str:
        if method in self.renamed or not self.typeset:
            return self.renamed.get(method, method)
        titles = {own.method: _METHODS.get(own.method, own.method.rpartition(":")[2]) for own in self.grid.contenders}
        return titles[method] if Counter(titles.values())[titles[method]] == 1 else method

    def params(self, params: Params) -> str:
        return str(Params((self.setting(name), value) for name, value in params))

    def setting(self, name: str) -> str:
        stem = name.rstrip("0123456789")
        return _GREEK[stem] + name[len(stem) :].translate(_SUBSCRIPTS) if self.typeset and stem in _GREEK else name

    def metric(self, metric: str, arrow: bool = True) -> str:
        """The arrow points to its better end."""
        title = self.renamed.get(metric) or (_metric_title(metric) if self.typeset else metric)
        return f"{title} {'↑' if self.grid.metrics[metric].higher_is_better else '↓'}" if arrow else title


def _metric_title(metric: str) -> str:
    words = re.sub(r"_at_(?=\d+$)", "@", metric).replace("_", " ")
    words = re.sub(r"\b(auc|f1)\b", lambda match: match[0].upper(), words)
    return _METRICS.get(metric) or (words[:1].upper() + words[1:]).replace("Ndcg", "nDCG")
