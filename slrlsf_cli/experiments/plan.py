"""A study: every combination of data sets, methods, missing rates and settings, over the same folds and masks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

from ..data.dataset import Dataset
from ..data.masking import check_masking
from ..errors import InputError, listed
from ..monitor import SILENT, Monitor
from ..settings import setting_in_words
from .entrants import Entrant
from .params import Params
from .protocol import Protocol, Run, Sides, Subject


@dataclass(frozen=True)
class Study:
    datasets: Mapping[str, Dataset]
    methods: Mapping[str, Entrant]
    rates: Sequence[float]
    params: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Each method tries every combination of those that it has. METHOD.NAME is for that method alone."""
    protocol: Protocol = field(default_factory=Protocol)
    tests: Mapping[str, Dataset] = field(default_factory=dict)
    """For each data set, if the protocol has no folds."""
    monitor: Monitor = SILENT

    def __post_init__(self) -> None:
        for rate in self.rates:
            check_masking(rate, self.protocol.scheme)
        if self.protocol.scheme == "single" and len(self.rates) > 1:
            raise InputError("`scheme='single'` keeps one tick a row whatever the `rate`; leave that out")
        for key, values in self.params.items():
            method, _, name = key.rpartition(".")
            what = setting_in_words(key)
            if method and method not in self.methods:
                raise InputError(f"{what} is for a method that the study lacks; it has {listed(self.methods, 20)}")
            if not any(own.accepts(name) for other, own in self.methods.items() if method in ("", other)):
                raise InputError(f"none of the methods has a use for {what}")
            if not values:
                raise InputError(f"{what} needs a value")
        _ = self.variants

    @cached_property
    def variants(self) -> dict[tuple[str, Params], dict[str, Any]]:
        """The values of each method's settings, by their spelling."""
        variants = {}
        scopes = [(*key.rpartition(".")[::2], values) for key, values in self.params.items()]
        for method, entrant in self.methods.items():
            lists = {name: values for scope, name, values in scopes if not scope and entrant.accepts(name)}
            lists |= {name: values for scope, name, values in scopes if scope == method}
            for chosen in product(*lists.values()):
                values = dict(zip(lists, chosen, strict=True))
                variants[method, entrant.checked(self.protocol.settings, values)] = values
        return variants

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        return {
            name: self.protocol.subject(data, self.tests.get(name), self.monitor)
            for name, data in self.datasets.items()
        }

    def sides(self, run: Run) -> Sides:
        return self.protocol.sides(self.subjects[run.dataset], run)

    def folds(self, method: str = "") -> Iterator[Run]:
        for dataset, rate, fold in product(self.datasets, self.rates, self.protocol.fold_numbers):
            yield Run(dataset, method, float(rate), fold)

    def runs(self) -> list[Run]:
        runs = (run._replace(method=method, params=own) for run in self.folds() for method, own in self.variants)
        return list(dict.fromkeys(runs))
