"""Means, spreads and rank tests of a grid of results."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..evaluation.significance import RankTest, rank_test
from .grid import Grid


@dataclass(frozen=True)
class Standing:
    """One metric. The arrays are blocks by methods."""

    mean: Array
    std: Array
    """Over folds; NaN with a single one."""
    best: Array
    test: RankTest


@dataclass(frozen=True)
class Comparison:
    grid: Grid
    blocks: list[str]
    """Data sets, or each data set at each rate."""
    standings: dict[str, Standing]
    alpha: float

    def as_json(self) -> dict[str, Any]:
        names = self.grid.names
        tables, tests = {}, {}
        for metric, standing in self.standings.items():
            tables[metric] = {
                block: {
                    name: {"mean": mean, "std": None if np.isnan(std) else std, "best": best}
                    for name, mean, std, best in zip(names, *(row.tolist() for row in rows), strict=True)
                }
                for block, *rows in zip(self.blocks, standing.mean, standing.std, standing.best, strict=True)
            }
            ranks = dict(zip(names, standing.test.mean_ranks.tolist(), strict=True))
            tests[metric] = standing.test._asdict() | {"mean_ranks": ranks}
        facts = {
            "datasets": self.grid.datasets,
            "methods": names,
            "missing_rates": self.grid.rates,
            "alpha": self.alpha,
        }
        return facts | {"tables": tables, "tests": tests}


def compare(grid: Grid, *, pool_rates: bool = False, alpha: float = 0.05) -> Comparison:
    """Each data set counts once, averaged over its rates, unless `pool_rates` counts it once for each."""
    if not 1e-6 <= alpha < 1:
        raise InputError(f"--alpha is a significance level such as 0.05, not {alpha:g}")
    standings = {}
    for metric, values in grid.values.items():
        by_fold = values.reshape(-1, *values.shape[2:]) if pool_rates else values.mean(axis=1)
        mean = by_fold.mean(axis=1)
        std = by_fold.std(axis=1, ddof=1) if by_fold.shape[1] > 1 else np.full_like(mean, np.nan)
        losses = -mean if grid.higher_is_better[metric] else mean
        best = np.isclose(losses, losses.min(axis=1, keepdims=True), rtol=1e-12, atol=0)
        standings[metric] = Standing(mean, std, best, rank_test(losses, alpha))
    blocks = [f"{name} at {rate:g}" for name in grid.datasets for rate in grid.rates] if pool_rates else grid.datasets
    return Comparison(grid, blocks, standings, alpha)
