"""The critical-difference diagram (Demšar, 2006). Call it inside `canvas.drawing`."""

from typing import Any

import numpy as np

from ..arrays import Array
from ..experiments.comparison import Comparison, Standing
from .canvas import HIGHLIGHT, Size, label, new_figure, series
from .names import Names

_BAR_STEP, _NAME_STEP, _RULER_HEIGHT = 0.35, 0.7, -1.3
"""Down the page, where a line of text takes about 0.6."""


def bars(standing: Standing, control: int | None = None) -> list[tuple[float, float]]:
    """The spans of mean rank within which no two methods differ, or none differs from the `control`."""
    test, ranks = standing.test, np.sort(standing.test.mean_ranks)
    if not test.significant:
        return [(ranks[0], ranks[-1])]
    if control is not None and standing.against_control:
        alike = ranks[np.abs(ranks - test.mean_ranks[control]) < standing.against_control.critical_difference]
        return [(alike[0], alike[-1])] * (len(alike) > 1)
    reach = np.searchsorted(ranks, ranks + (test.critical_difference or 0)) - 1
    return [(ranks[i], ranks[j]) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]


def rank_diagram(comparison: Comparison, metric: str, names: Names, size: Size | None, of_control: bool = False) -> Any:
    """Nemenyi's, or with `of_control` Bonferroni-Dunn's."""
    standing, contenders = comparison.standings[metric], names.contenders
    test, count = standing.test, len(contenders)
    spans = bars(standing, comparison.control if of_control else None)
    difference = (standing.against_control if of_control and standing.against_control else test).critical_difference
    first_name = 0.6 + _BAR_STEP * len(spans)
    depth = first_name + _NAME_STEP * ((count + 1) // 2 - 0.5)

    figure = new_figure(size or (7, 1.1 + 0.25 * depth))
    axes, margin = figure.add_subplot(), 0.04 * (count - 1)
    _rank_axis(axes, count, margin, depth)
    _ruler(axes, count, difference or 0.0, "Bonferroni-Dunn" if of_control else "Nemenyi", comparison.alpha)
    verdict = "" if test.significant else f"\nThe Friedman test finds no difference (p = {test.p_value:.2g})"
    figure.suptitle(f"{label(names.metric(metric))}: mean rank, N = {test.n}{verdict}", fontsize="medium")
    _named_lines(axes, test.mean_ranks, contenders, comparison.control, margin, first_name)
    for level, (low, high) in enumerate(spans, 1):
        ends = [low - margin / 4, high + margin / 4]
        axes.plot(ends, [_BAR_STEP * level] * 2, color=series(0)["color"], linewidth=3, solid_capstyle="butt")
    return figure


def _rank_axis(axes: Any, count: int, margin: float, depth: float) -> None:
    axes.set(xlim=(1 - margin, count + margin), ylim=(depth, _RULER_HEIGHT - 0.7), yticks=[])
    axes.set_xticks(range(1, count + 1, -(-count // 15)))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, count), position=("data", 0))


def _ruler(axes: Any, count: int, difference: float, test: str, alpha: float) -> None:
    """With few data sets the difference is longer than the axis, and the ruler ends in an arrow."""
    end = min(1 + difference, count)
    axes.plot([1, end], [_RULER_HEIGHT] * 2, color="black", linewidth=1, marker="|", markevery=[0])
    axes.plot(end, _RULER_HEIGHT, color="black", marker="|" if 1 + difference <= count else ">")
    axes.text(1, _RULER_HEIGHT - 0.2, f"CD = {difference:.2f} ({test}, α = {alpha:g})", va="bottom")


def _named_lines(axes: Any, ranks: Array, names: list[str], control: int | None, margin: float, top: float) -> None:
    count = len(names)
    for place, k in enumerate(np.argsort(ranks, kind="stable")):
        left = place < (count + 1) // 2
        edge, line = (1 - margin, place) if left else (count + margin, count - 1 - place)
        height = top + _NAME_STEP * line
        colour, width, weight = (HIGHLIGHT, 1.6, "bold") if k == control else ("#333333", 0.8, "normal")
        axes.plot([ranks[k], ranks[k], edge], [0, height, height], color=colour, linewidth=width)
        side = {"xytext": (-3 if left else 3, 0), "textcoords": "offset points", "ha": "right" if left else "left"}
        text = f"{label(names[k])} ({ranks[k]:.2f})"
        axes.annotate(text, (edge, height), va="center", color=colour, weight=weight, annotation_clip=False, **side)
