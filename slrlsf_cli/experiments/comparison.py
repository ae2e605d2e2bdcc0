"""Means, spreads and rank tests of a grid of results."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..errors import InputError, listed, quoted
from ..evaluation.metrics import PAPER_METRICS
from ..evaluation.significance import ControlTests, RankTest, control_tests, rank_test, shared_ranks
from ..monitor import SILENT, Monitor
from .grid import Grid, Measured, read_grid
from .result_files import Results


class Spread(NamedTuple):
    """Over the folds. The last axis of each array is the contenders."""

    mean: Array
    std: Array
    """NaN with a single fold."""
    rank: Array

    @classmethod
    def of(cls, by_fold: Array, measured: Measured) -> "Spread":
        """The last two axes are folds and contenders."""
        mean = by_fold.mean(axis=-2)
        std = by_fold.std(axis=-2, ddof=1) if by_fold.shape[-2] > 1 else np.full_like(mean, np.nan)
        return cls(mean, std, shared_ranks(measured.losses(mean)))

    @property
    def best(self) -> Array:
        return np.asarray(self.rank == self.rank.min(axis=-1, keepdims=True))


class Standing(NamedTuple):
    """One metric."""

    measured: Measured
    blocks: list[str]
    """What the tests count once each: data sets, or each data set at each rate."""
    spread: Spread
    """Blocks by contenders."""
    test: RankTest
    against_control: ControlTests | None


@dataclass(frozen=True)
class Comparison:
    grid: Grid
    standings: dict[str, Standing]
    shown: list[str]
    """The metrics for tables and figures: those that were asked for, or else the paper's."""
    alpha: float
    pool_rates: bool
    control: int | None
    """Among the contenders."""

    def as_json(self) -> dict[str, Any]:
        grid = self.grid
        return {
            "datasets": grid.datasets,
            "methods": grid.names,
            "missing_rates": grid.rates,
            "scheme": grid.scheme or None,
            "convention": grid.convention or None,
            "shared_settings": dict(grid.shared),
            "alpha": self.alpha,
            "control": None if self.control is None else grid.names[self.control],
            "tables": {metric: self._cells(own.blocks, own.spread) for metric, own in self.standings.items()},
            "by_rate": {metric: self._by_rate(own.measured) for metric, own in self.standings.items()},
            "tests": {metric: self._tests(own) for metric, own in self.standings.items()},
        }

    def _cells(self, blocks: Sequence[str], spread: Spread) -> dict[str, Any]:
        return {
            block: {
                name: {"mean": mean, "std": None if np.isnan(std) else std, "rank": rank, "best": best}
                for name, mean, std, rank, best in zip(self.grid.names, *(row.tolist() for row in rows), strict=True)
            }
            for block, *rows in zip(blocks, *spread, spread.best, strict=True)
        }

    def _by_rate(self, measured: Measured) -> dict[str, Any]:
        rates = [f"{rate:g}" for rate in measured.rates]
        of_sets = zip(self.grid.datasets, measured.values, strict=True)
        return {name: self._cells(rates, Spread.of(values, measured)) for name, values in of_sets}

    def _tests(self, standing: Standing) -> dict[str, Any]:
        names = self.grid.names
        facts = standing.test._asdict() | {
            "mean_ranks": dict(zip(names, standing.test.mean_ranks.tolist(), strict=True))
        }
        if tests := standing.against_control:
            others = {names[j]: own._asdict() for j, own in tests.others.items()}
            facts["control"] = {"critical_difference": tests.critical_difference, "against": others}
        return facts


def compare(
    results: Results,
    *,
    metrics: Sequence[str] | str = (),
    datasets: Sequence[str] | str = (),
    methods: Sequence[str] | str = (),
    rates: Sequence[float] = (),
    control: str | None = None,
    pool_rates: bool = False,
    alpha: float = 0.05,
    monitor: Monitor = SILENT,
) -> Comparison:
    """Rank the methods and test their differences, also each against a `control`.

    Each data set counts once, averaged over its rates, unless `pool_rates` counts it once for each.
    """
    if not 1e-6 <= alpha < 1:
        raise InputError(f"`alpha` is a significance level such as 0.05, not {alpha:g}")
    metrics, datasets, methods = ([own] if isinstance(own, str) else own for own in (metrics, datasets, methods))
    grid = read_grid(results, metrics, datasets, methods, rates, monitor)
    place = None if control is None else _place_of(control, grid)
    standings = {metric: _standing(grid, own, pool_rates, alpha, place) for metric, own in grid.metrics.items()}
    usual = [name for name in PAPER_METRICS if name in standings] or [name for name in standings if name != "seconds"]
    return Comparison(grid, standings, list(standings) if metrics else usual, alpha, pool_rates, place)


def _place_of(control: str, grid: Grid) -> int:
    if len(grid.names) < 2:
        raise InputError("`control` needs another method to be tested against")
    if control in grid.names:
        return grid.names.index(control)
    places = [k for k, own in enumerate(grid.contenders) if own.method == control]
    if len(places) != 1:
        choices = [grid.names[k] for k in places] or grid.names
        raise InputError(f"`control` cannot be {quoted(control)}; name one of {listed(choices, 20)}")
    return places[0]


def _standing(grid: Grid, measured: Measured, pool_rates: bool, alpha: float, control: int | None) -> Standing:
    values, blocks = measured.values, grid.datasets
    if pool_rates:
        blocks = [f"{name} at {rate:g}" for name in grid.datasets for rate in measured.rates]
    spread = Spread.of(values.reshape(-1, *values.shape[2:]) if pool_rates else values.mean(axis=1), measured)
    losses = measured.losses(spread.mean)
    test = rank_test(losses, alpha)
    against_control = None if control is None else control_tests(losses, control, test, alpha)
    return Standing(measured, blocks, spread, test, against_control)
