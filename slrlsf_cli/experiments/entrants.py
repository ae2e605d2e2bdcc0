"""What a study needs of a method, and how our own give it."""

from __future__ import annotations

import time
import typing
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ..arrays import Array
from ..data.texts import number_text
from ..methods import method_for, method_named
from ..model.prediction import Predictions, predict
from ..monitor import Monitor
from ..settings import PENALTIES, Settings
from ..training.final_fit import fit_model
from ..training.preparation import preparing
from ..training.selection import select
from .params import Params
from .protocol import Sides


class Effort(NamedTuple):
    """What a method made of one fold."""

    predictions: Predictions
    recovered: Array | None
    """Scores for the training rows, if any label was hidden."""
    seconds: float
    facts: Mapping[str, object]
    """Further columns of the results."""


class Entrant(typing.Protocol):
    @property
    def code_digest(self) -> str:
        """Empty where the release's version says it all."""

    def accepts(self, name: str) -> bool:
        """Whether it has a setting of this name."""

    def checked(self, settings: Settings, values: Mapping[str, Any]) -> Params:
        """Refuse what it cannot run with, and spell the values."""

    def run(self, sides: Sides, settings: Settings, values: Mapping[str, Any], monitor: Monitor) -> Effort:
        """On one core."""


@dataclass(frozen=True)
class Builtin:
    name: str
    code_digest = ""

    def accepts(self, name: str) -> bool:
        return name in method_named(self.name).penalties

    def checked(self, settings: Settings, values: Mapping[str, Any]) -> Params:
        own = self._settings(settings, values)
        method_for(own)
        return _spelled(own.given_penalties)

    def _settings(self, settings: Settings, values: Mapping[str, Any]) -> Settings:
        # Every method without a prior has a flat one.
        prior = settings.prior if method_named(self.name).has_prior else "auto"
        return replace(settings, method=self.name, prior=prior, params=values)

    def run(self, sides: Sides, settings: Settings, values: Mapping[str, Any], monitor: Monitor) -> Effort:
        settings = self._settings(settings, values)
        start = time.perf_counter()
        with preparing(sides.training, settings, 1, monitor) as prepared:
            model, R = fit_model(prepared, select(prepared))
        seconds, summary = time.perf_counter() - start, model.summary
        if not sides.hidden.any():
            recovered = None
        elif R is None or prepared.ranked_only is not None:
            # Soft labels that took the hidden cells for absent would say nothing of them.
            recovered = predict(model, sides.training).scores
        else:
            recovered = prepared.order.outward(R)
        facts = {name: value for name, value in summary.penalties.items() if name in PENALTIES} | {
            "settings": str(_spelled(summary.penalties)),
            "iterations": summary.iterations,
            "converged": int(summary.converged),
        }
        return Effort(predict(model, sides.test), recovered, seconds, facts)


def _spelled(numbers: Mapping[str, float]) -> Params:
    return Params.of({name: number_text(float(value)) for name, value in numbers.items()})
