"""The figure of a model. Call it inside `canvas.drawing`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..model.model import Model
from .canvas import label, new_figure, series

_MOST_NAMES = 40


def model_figure(model: Model) -> Any:
    """W at its strongest features, C off its diagonal, and the objective's history."""
    figure = new_figure(13, 9)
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

    panels["history"].plot(*model.history.T, **series(0))
    panels["history"].set(title="Objective of the final fit", xlabel="iteration")
    panels["history"].ticklabel_format(useOffset=False)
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
