"""The figures of a comparison."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..data.texts import text_number
from ..errors import require_choice
from ..experiments.comparison import Comparison, Spread
from ..experiments.grid import Contender, Grid
from ..experiments.params import natural_order
from ..formats.streams import PathLike, make_folder, write_bytes
from ..monitor import SILENT, Monitor
from .canvas import HIGHLIGHT, IMAGE_FORMATS, Size, drawing, label, legend, new_figure, rendered, series
from .names import Names
from .rank_diagram import rank_diagram
from .study_tables import Layout

_ABLATION = ("slr-lsf", "lr-lsf")
_RATE = "Share of training labels hidden"
_LEAST_PANEL, _LEGEND_HEIGHT = (1.5, 1.1), 0.5
"""In inches. In a smaller panel the labels of the ticks run into each other."""


def plot(
    comparison: Comparison,
    folder: PathLike,
    format: str = "pdf",
    *,
    size: Size | None = None,
    by: str = "both",
    names: Mapping[str, str] | None = None,
    monitor: Monitor = SILENT,
) -> list[Path]:
    """Draw each figure that the results allow, and return the paths. `size` is a width and a height in inches."""
    require_choice("the format of figures", format, IMAGE_FORMATS)
    paths = []
    with drawing():
        for done, figure_set in enumerate(sets := figure_sets(comparison, Layout(by=by, names=names or {}), size)):
            monitor.progress("Drawing", done, len(sets))
            for kind, figure in figure_set.figures():
                stem = re.sub(r"[^\w-]", "_", f"{figure_set.metric}-{kind}")
                paths.append(make_folder(folder) / f"{stem}.{format}")
                write_bytes(paths[-1], rendered(figure, format))
    return paths


def figure_sets(comparison: Comparison, layout: Layout, size: Size | None) -> list["FigureSet"]:
    """For each metric that is shown, and for the time if it is known."""
    names = Names(comparison.grid, True, layout.names)
    metrics = dict.fromkeys([*comparison.shown, *comparison.standings.keys() & {"seconds"}])
    return [FigureSet(comparison, metric, names, layout.by, size) for metric in metrics]


@dataclass(frozen=True)
class FigureSet:
    """Of one metric. Use it inside `canvas.drawing`. An error bar is a standard deviation over the folds."""

    comparison: Comparison
    metric: str
    names: Names
    by: str
    size: Size | None

    def figures(self) -> Iterator[tuple[str, Any]]:
        grid, standing = self.comparison.grid, self.comparison.standings[self.metric]
        if self.metric == "seconds":
            yield "by-method", self._times()
        for setting in dict.fromkeys(name for own in grid.contenders for name, _ in own.params):
            if curves := _curves(grid, setting):
                yield f"sensitivity-{setting}", self._sensitivity(setting, curves)
        if self.metric not in self.comparison.shown:
            return
        if len(standing.measured.rates) > 1:
            yield "missing-rate", self._against_rate()
        if set(_ABLATION) <= set(grid.names):
            yield "ablation", self._ablation()
        if standing.test.critical_difference is not None:
            yield "critical-difference", rank_diagram(self.comparison, self.metric, self.names, self.size)
            if standing.against_control:
                yield (
                    "bonferroni-dunn",
                    rank_diagram(self.comparison, self.metric, self.names, self.size, of_control=True),
                )

    def _spread(self, by_fold: Array) -> Spread:
        return Spread.of(by_fold, self.comparison.standings[self.metric].measured)

    def _panels(self, x_label: str, y_label: str | None = None) -> tuple[Any, list[tuple[Any, Array]]]:
        """A panel for the mean of the data sets and one for each, with its values as rates × folds × contenders."""
        values = self.comparison.standings[self.metric].measured.values
        titled = list(zip(self.names.datasets, values, strict=True))
        if len(titled) > 1:
            mean = (f"Mean of {len(titled)} data sets", values.mean(axis=0))
            titled = [mean] if self.by == "rate" or not _arrangement(1 + len(titled), self.size) else [mean, *titled]
        n_rows, n_columns = _arrangement(len(titled), self.size) or (1, 1)
        figure = new_figure(self.size or (max(6, 2.6 * n_columns), 4 if len(titled) == 1 else 2.1 * n_rows + 1.2))
        panels = []
        for k, (title, own) in enumerate(titled):
            axes = figure.add_subplot(n_rows, n_columns, k + 1)
            axes.set_title(label(title, 30))
            axes.grid(alpha=0.25)
            panels.append((axes, own))
        y_label = label(y_label or self.names.metric(self.metric))
        if len(panels) == 1:
            panels[0][0].set(xlabel=x_label, ylabel=y_label)
        else:
            figure.supxlabel(x_label, fontsize="medium")
            figure.supylabel(y_label, fontsize="medium")
        return figure, panels

    def _against_rate(self) -> Any:
        figure, panels = self._panels(_RATE)
        rates = self.comparison.standings[self.metric].measured.rates
        for axes, values in panels:
            mean, std, _ = self._spread(values)
            for k in range(mean.shape[1]):
                axes.errorbar(rates, mean[:, k], std[:, k], **series(k, k == self.comparison.control))
            if len(rates) <= 6:
                axes.set_xticks(rates, [f"{rate:g}" for rate in rates])
        legend(figure, panels[0][0].containers, self.names.contenders)
        return figure

    def _ablation(self) -> Any:
        figure, panels = self._panels(_RATE, f"{self.names.metric(self.metric, arrow=False)}: gain from soft labels")
        measured = self.comparison.standings[self.metric].measured
        soft, logical = map(self.comparison.grid.names.index, _ABLATION)
        for axes, values in panels:
            gain, std, _ = self._spread(measured.losses(values[..., [logical]] - values[..., [soft]]))
            rates = [f"{rate:g}" for rate in measured.rates]
            axes.bar(rates, gain[:, 0], 0.6, yerr=std[:, 0], color=series(0)["color"], error_kw={"elinewidth": 0.7})
            axes.axhline(0, color="black", linewidth=0.8)
        return figure

    def _sensitivity(self, setting: str, curves: dict[Contender, dict[str, int]]) -> Any:
        figure, panels = self._panels(label(self.names.setting(setting)))
        texts = sorted({text for points in curves.values() for text in points}, key=natural_order)
        for axes, values in panels:
            places, (mean, std, _) = _value_axis(axes, texts), self._spread(values.mean(axis=0))
            for k, points in enumerate(curves.values()):
                columns = list(points.values())
                style = series(k, self.comparison.control in columns)
                axes.errorbar([places[text] for text in points], mean[columns], std[columns], **style)
        legend(figure, panels[0][0].containers, list(map(self.names.contender, curves)))
        return figure

    def _times(self) -> Any:
        contenders = self.names.contenders
        mean, std, _ = self._spread(self.comparison.standings[self.metric].measured.values.mean(axis=(0, 1)))
        figure = new_figure(self.size or (6, 1 + 0.25 * len(contenders)))
        axes = figure.add_subplot()
        for k in range(len(contenders)):
            colour = HIGHLIGHT if k == self.comparison.control else series(0)["color"]
            axes.errorbar(mean[k], k, xerr=std[k], color=colour, marker="o", markersize=4, capsize=2)
        axes.set_yticks(range(len(contenders)), list(map(label, contenders)))
        axes.set(xlabel=self.names.metric(self.metric), ylim=(len(contenders) - 0.5, -0.5))
        axes.grid(alpha=0.25)
        if mean.min() > 0:
            _log_axis(axes, mean)
        return figure


def _arrangement(n_panels: int, size: Size | None) -> tuple[int, int] | None:
    """Rows and columns. None if a figure of this size has no room for so many."""
    shapes = [(-(-n_panels // n_columns), n_columns) for n_columns in range(1, n_panels + 1)]
    if size is None:
        return shapes[min(n_panels, max(3, int(np.ceil(np.sqrt(1.2 * n_panels))))) - 1]

    def room(shape: tuple[int, int]) -> float:
        return min(size[0] / shape[1] / _LEAST_PANEL[0], (size[1] - _LEGEND_HEIGHT) / shape[0] / _LEAST_PANEL[1])

    return best if room(best := max(shapes, key=room)) >= 1 else None


def _curves(grid: Grid, setting: str) -> dict[Contender, dict[str, int]]:
    """For each method at each choice of its other settings, this setting's values and their columns."""
    curves: defaultdict[Contender, dict[str, int]] = defaultdict(dict)
    for k, contender in enumerate(grid.contenders):
        if value := dict(contender.params).get(setting):
            curves[contender._replace(params=contender.params.without([setting]))][value] = k
    return {own: points for own, points in curves.items() if len(points) > 1}


def _value_axis(axes: Any, texts: Sequence[str]) -> dict[str, float]:
    """Set the axis up, and say where each value goes: on a log scale for numbers, with 0 set apart on its left."""
    numbers = {text: number for text in texts if (number := text_number(text)) is not None}
    if len(numbers) < len(texts):
        axes.set_xticks(range(len(texts)), [label(text, 14) for text in texts], rotation=30 * (len(texts) > 3))
        return {text: k for k, text in enumerate(texts)}
    positive = np.array([number for number in numbers.values() if number > 0])
    if min(numbers.values()) < 0 or len(positive) < 2:
        axes.set_xticks(list(numbers.values()), list(numbers))
        return numbers
    ticks = _log_axis(axes, positive)
    if len(positive) == len(numbers):
        return numbers
    gap = (ticks[-1] / ticks[0]) ** 0.25
    axes.set_xticks([ticks[0] / gap, *ticks], ["0", *map(_power_text, ticks)])
    axes.tick_params(axis="x", which="minor", bottom=False)
    axes.axvline(ticks[0] / np.sqrt(gap), color="grey", linestyle=":", linewidth=0.8)
    return {text: number or ticks[0] / gap for text, number in numbers.items()}


def _log_axis(axes: Any, values: Array) -> list[float]:
    """Returns its ticks: a few powers of ten around the values, or the values themselves if they lie close."""
    low, high = np.log10([values.min(), values.max()])
    if high - low < 1:
        ticks = sorted({float(f"{value:.2g}") for value in (values.min(), values.max())})
    else:
        powers = range(int(np.floor(low + 1e-9)), int(np.ceil(high - 1e-9)) + 1)
        ticks = [10.0**power for power in powers[:: -(-len(powers) // 5)]]
    axes.set_xscale("log")
    axes.set_xticks(ticks, list(map(_power_text, ticks)))
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    return ticks


def _power_text(value: float) -> str:
    """In plain characters, since no text is read as mathematics."""
    power = np.log10(value)
    if abs(power) < 3 or not np.isclose(power, round(power)):
        return f"{value:g}"
    return "10" + str(round(power)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
