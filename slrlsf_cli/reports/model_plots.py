"""The figure of a model. Call it inside `canvas.drawing`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..model.model import Model
from .canvas import Size, label, new_figure
from .training_plots import draw_history

_MOST_NAMES = 40


def model_figure(model: Model, size: Size | None) -> Any:
    """W at its strongest features, C off its diagonal, and the objective's history."""
    figure = new_figure(size or (12, 8))
    panels = figure.subplot_mosaic([["W", "C"], ["W", "history"]], height_ratios=[2, 1])

    terms, W = model.featuriser.terms(model.W)
    strongest = np.argsort(-np.abs(W).max(axis=1), kind="stable")[:_MOST_NAMES]
    strongest = strongest[np.argsort(np.abs(W[strongest]).argmax(axis=1), kind="stable")]
    names = [terms[i] for i in strongest]
    title = f"W: the {len(names)} strongest of {len(W)} features"
    _heat_map(panels["W"], W[strongest] if len(names) else np.zeros((1, len(model.b))), names, model.labels, title)
    if model.C is None:
        panels["C"].set(title="C was left out of this model", xticks=[], yticks=[])
    else:
        _heat_map(panels["C"], model.C - np.diag(np.diag(model.C)), model.labels, model.labels, "C, off its diagonal")

    draw_history(panels["history"], model.history)
    panels["history"].set_title("The final fit")
    return figure


def _heat_map(axes: Any, matrix: Array, rows: Sequence[str], columns: Sequence[str], title: str) -> None:
    extent, signed = np.abs(matrix).max() or 1, bool((matrix < 0).any())
    image = axes.imshow(
        matrix,
        cmap="RdBu_r" if signed else "Reds",
        vmin=-extent * signed,
        vmax=extent,
        aspect="auto",
        interpolation="nearest",
    )
    axes.figure.colorbar(image, ax=axes, shrink=0.7)
    axes.set_title(title)
    for set_ticks, names, rotation in ((axes.set_yticks, rows, 0), (axes.set_xticks, columns, 90)):
        places = range(0, len(names), max(1, -(-len(names) // _MOST_NAMES)))
        set_ticks(places, [label(names[k], 26) for k in places], rotation=rotation, fontsize=8)
