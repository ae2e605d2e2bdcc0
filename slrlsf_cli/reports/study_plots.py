"""The figures of a comparison. Call these inside `canvas.drawing`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..experiments.comparison import Comparison
from ..experiments.grid import Grid
from ..settings import PENALTIES
from .canvas import label, new_figure, series

_ABLATION = ("slr-lsf", "lr-lsf")


def study_figures(comparison: Comparison, metric: str) -> Iterator[tuple[str, Any]]:
    """Each figure that the results allow, by name."""
    grid = comparison.grid
    if len(grid.rates) > 1:
        yield "missing-rate", _against_rate(grid, metric)
    if set(_ABLATION) <= set(grid.names):
        yield "ablation", _ablation(grid, metric)
    for penalty in PENALTIES:
        if curves := _curves(grid, penalty):
            yield f"sensitivity-{penalty}", _sensitivity(grid, metric, penalty, curves)
    if comparison.standings[metric].test.critical_difference is not None:
        yield "critical-difference", _critical_difference(comparison, metric)


def _panels(grid: Grid, metric: str, x_label: str) -> tuple[Any, list[tuple[Any, Any]]]:
    """A panel for each data set and one for their mean, each with its rates × methods means."""
    means = grid.values[metric].mean(axis=2)
    titled = list(zip(grid.datasets, means, strict=True))
    if len(titled) > 1:
        titled.insert(0, (f"mean of {len(titled)} data sets", means.mean(axis=0)))
    n_columns = min(len(titled), 4 if len(titled) <= 12 else 5)
    n_rows = -(-len(titled) // n_columns)
    figure = new_figure(max(6, 2.6 * n_columns), 2.1 * n_rows + 1.2)
    figure.supxlabel(x_label, fontsize=10)
    figure.supylabel(label(metric), fontsize=10)
    panels = []
    for k, (title, values) in enumerate(titled, 1):
        axes = figure.add_subplot(n_rows, n_columns, k)
        axes.set_title(label(title, 30))
        axes.grid(alpha=0.25)
        panels.append((axes, values))
    return figure, panels


def _legend(figure: Any, handles: Sequence[Any], names: Sequence[str]) -> None:
    longest = max(len(label(name)) for name in names)
    n_columns = max(1, int(figure.get_figwidth() / (0.6 + 0.075 * longest)))
    figure.legend(handles, list(map(label, names)), loc="outside upper center", ncols=min(len(names), n_columns))


def _against_rate(grid: Grid, metric: str) -> Any:
    figure, panels = _panels(grid, metric, "share of training labels hidden")
    for axes, values in panels:
        for k, curve in enumerate(values.T):
            axes.plot(grid.rates, curve, linewidth=1.2, **series(k))
    _legend(figure, panels[0][0].lines, grid.names)
    return figure


def _ablation(grid: Grid, metric: str) -> Any:
    figure, panels = _panels(grid, metric, "share of training labels hidden")
    places = np.arange(len(grid.rates))
    for axes, values in panels:
        soft, logical = (values[:, grid.names.index(name)] for name in _ABLATION)
        axes.bar(places, soft - logical, 0.6, color=series(0)["color"])
        axes.axhline(0, color="black", linewidth=0.8)
        axes.set_xticks(places, [f"{rate:g}" for rate in grid.rates])
    better = "above" if grid.higher_is_better[metric] else "below"
    figure.supylabel(f"change in {label(metric)}", fontsize=10)
    figure.suptitle(f"Soft labels (slr-lsf) less logical labels (lr-lsf): {better} zero, soft labels help", fontsize=10)
    return figure


def _curves(grid: Grid, penalty: str) -> dict[str, list[tuple[float, int]]]:
    """For each method and setting of the other penalties, this penalty's values and their columns."""
    curves = defaultdict(list)
    for k, contender in enumerate(grid.contenders):
        if isinstance(value := dict(contender.penalties).get(penalty), float):
            curves[str(contender._replace(penalties=contender.penalties.without([penalty])))].append((value, k))
    return {name: sorted(points) for name, points in curves.items() if len(points) > 1}


def _sensitivity(grid: Grid, metric: str, penalty: str, curves: dict[str, list[tuple[float, int]]]) -> Any:
    figure, panels = _panels(grid, metric, penalty)
    # Values are spaced evenly, since they span decades and may include 0.
    ticks = sorted({value for points in curves.values() for value, _ in points})
    for axes, values in panels:
        for k, points in enumerate(curves.values()):
            means = [values[:, column].mean() for _, column in points]
            axes.plot([ticks.index(value) for value, _ in points], means, linewidth=1.2, **series(k))
        axes.set_xticks(range(len(ticks)), [f"{value:g}" for value in ticks], rotation=45 * (len(ticks) > 4))
    _legend(figure, panels[0][0].lines, list(curves))
    return figure


def _critical_difference(comparison: Comparison, metric: str) -> Any:
    """Methods joined by a bar do not differ significantly."""
    test, names = comparison.standings[metric].test, comparison.grid.names
    difference, order = test.critical_difference or 0.0, np.argsort(test.mean_ranks, kind="stable")
    ranks, count = test.mean_ranks[order], len(order)
    reach = np.searchsorted(ranks, ranks + difference) - 1
    groups = [(i, j) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]
    first_name = 0.6 + 0.35 * len(groups)
    depth = first_name + 0.7 * ((count + 1) // 2)

    figure = new_figure(9, 1.2 + 0.3 * depth)
    axes = figure.add_subplot()
    margin = 0.04 * (count - 1)
    axes.set(xlim=(1 - margin, count + margin), ylim=(depth, 0), xticks=range(1, count + 1, -(-count // 20)), yticks=[])
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count))
    axes.set_title(f"{label(metric)}: mean rank over N = {test.n}, critical difference {difference:.2f}", pad=10)
    for place, (rank, k) in enumerate(zip(ranks, order, strict=True)):
        left = place < (count + 1) // 2
        edge, line = (1 - margin, place) if left else (count + margin, count - 1 - place)
        height = first_name + 0.7 * line
        axes.plot([rank, rank, edge], [0, height, height], color="#555555", linewidth=0.9)
        text = f"{label(names[k])} ({rank:.2f})"
        axes.text(edge, height, f" {text} ", ha="right" if left else "left", va="center")
    for level, (i, j) in enumerate(groups, 1):
        ends = [ranks[i] - margin / 4, ranks[j] + margin / 4]
        axes.plot(ends, [0.35 * level] * 2, color=series(0)["color"], linewidth=3.5, solid_capstyle="butt")
    return figure
