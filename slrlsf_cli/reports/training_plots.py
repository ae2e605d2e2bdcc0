"""The paper's figures of a single fit. Call them inside `canvas.drawing`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.row_names import row_called, row_names
from ..errors import InputError
from ..model.model import Model
from ..training.soft_labels import SoftLabels
from .canvas import Size, label, legend, new_figure, series

_ROWS, _MOST_ROWS, _MOST_LABELS = 4, 24, 20


def objective_figure(model: Model, size: Size | None) -> Any:
    """Of a model that was trained with `trace`."""
    if not len(model.history):
        raise InputError(f"{model.settings.method} watches no objective, so there is none to plot")
    figure = new_figure(size or (3.5, 2.5))
    axes = figure.add_subplot()
    draw_history(axes, model.history)
    return figure


def draw_history(axes: Any, history: Array) -> None:
    axes.plot(*history.T, color=series(0)["color"], linewidth=1.2, marker="o", markersize=2.5 * (len(history) <= 60))
    axes.set(xlabel="Iteration", ylabel="Objective")
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.ticklabel_format(useOffset=False)
    axes.grid(alpha=0.25)


def rows_to_draw(data: Dataset, names: Sequence[str]) -> list[int]:
    """Those that are named, or else the first few with both a present label and an unknown one."""
    if len(names) > _MOST_ROWS:
        raise InputError(f"`row`: a figure has room for {_MOST_ROWS} rows, not {len(names)}")
    Y = data.without_fills().Y
    interest = 2 * (Y > 0).any(axis=1) + (Y == 0).any(axis=1)
    return [row_called(data, name) for name in names] or np.argsort(-interest, kind="stable")[:_ROWS].tolist()


def soft_label_figure(soft: SoftLabels, data: Dataset, rows: Sequence[int], size: Size | None) -> Any:
    n_columns, (column, names) = min(len(rows), 2), row_names(data)
    n_rows, Y = -(-len(rows) // n_columns), data.without_fills().label_columns(soft.labels)
    figure = new_figure(size or (3.5 * n_columns, 2.6 * n_rows + 0.3))
    for k, row in enumerate(rows):
        axes = figure.add_subplot(n_rows, n_columns, k + 1)
        # Of many labels, those that are present or likeliest.
        shown = np.sort(np.lexsort((-soft.R[row], Y[row] <= 0))[:_MOST_LABELS])
        places, logical = np.arange(len(shown)), Y[row, shown]
        bars = [
            axes.bar(places - 0.2, logical, 0.4, color="#AAAAAA"),
            axes.bar(places + 0.2, soft.R[row, shown], 0.4, color=series(0)["color"]),
        ]
        (unknown,) = axes.plot(
            places[logical == 0] - 0.2, logical[logical == 0], "o", color="black", fillstyle="none", markersize=4
        )
        axes.use_sticky_edges = False
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set_xticks(
            places, [label(soft.labels[j], 18) for j in shown], rotation=50, ha="right", rotation_mode="anchor"
        )
        axes.set_title(label(f"{column or 'Row'} {names[row]}", 40))
    legend(figure, [bars[0], unknown, bars[1]], ["Logical label", "Unknown", "Soft label"])
    return figure
