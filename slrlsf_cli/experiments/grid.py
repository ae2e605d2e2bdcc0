"""Results as a complete grid of data sets, missing rates, folds and methods."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..arrays import Array
from ..errors import InputError, listed, quoted
from ..evaluation.metrics import PAPER_METRICS, higher_is_better
from ..monitor import SILENT, Monitor
from .params import Params, natural_order
from .protocol import RECOVERY
from .result_files import Result, Results, plain_name, read_results

_SHARED_BY = {
    **dict.fromkeys(("scheme", "convention"), ""),
    **dict.fromkeys(("folds", "seed", "data_digest"), "dataset"),
    "code_digest": "method",
}
"""Columns that must agree: in all rows, or in those of one data set or one method."""
_OF_STUDIES = dict.fromkeys(RECOVERY, True) | {"seconds": False}


class Contender(NamedTuple):
    """A method at one setting."""

    method: str
    params: Params = Params()
    """Its listed settings, and the options that it was run with."""

    def __str__(self) -> str:
        return " ".join(filter(None, map(str, self)))


Cell: TypeAlias = tuple[str, float, str, Contender]


class Measured(NamedTuple):
    """One metric."""

    rates: list[float]
    """Those at which it is defined."""
    values: Array
    """Data sets × rates × folds × contenders."""
    higher_is_better: bool

    def losses(self, means: Array) -> Array:
        return -means if self.higher_is_better else means


@dataclass(frozen=True)
class Grid:
    datasets: list[str]
    rates: list[float]
    contenders: list[Contender]
    metrics: dict[str, Measured]
    scheme: str
    """This and the next are empty if the results do not say."""
    convention: str
    shared: Params
    """What every contender was run with, and so is in no name."""

    @property
    def names(self) -> list[str]:
        return list(map(str, self.contenders))


def read_grid(
    results: Results,
    metrics: Sequence[str] = (),
    datasets: Sequence[str] = (),
    methods: Sequence[str] = (),
    rates: Sequence[float] = (),
    monitor: Monitor = SILENT,
) -> Grid:
    """Each filter that is given keeps what it names, in that order. `metrics` may be NAME:max or NAME:min."""
    wanted = dict(map(_direction, metrics))
    rows = read_results(results, wanted.__contains__ if wanted else lambda name: _known_direction(name) is not None)
    rows = _filtered(rows, datasets, methods, rates)
    _refuse_mixtures(rows)
    contenders, shared = _contenders(rows)
    cells: dict[Cell, Result] = {}
    for row, contender in zip(rows, contenders, strict=True):
        cell = (row.texts["dataset"], row.rate, row.texts["fold"], contender)
        if cells.setdefault(cell, row) is not row:
            raise InputError(f"{row.place}: repeats the run of {cells[cell].place} ({_describe(cell)}); remove one")

    names, found_rates, folds, found = (list(dict.fromkeys(axis)) for axis in zip(*cells, strict=True))
    method_order = list(methods) or [own.method for own in found]
    names = list(dict.fromkeys(datasets)) or sorted(names, key=natural_order)

    def place(own: Contender) -> tuple[int, Any]:
        whole = own._replace(params=Params(own.params + shared))
        return [_is_called(name, whole) for name in method_order].index(True), own.params.order()

    found.sort(key=place)
    axes = (names, sorted(found_rates), folds, found)
    _require_complete(cells, axes)

    directions = wanted or {name: bool(_known_direction(name)) for row in rows for name in row.values}
    measured = {name: _measured(name, own, cells, axes, bool(wanted), monitor) for name, own in directions.items()}
    complete = {name: own for name, own in measured.items() if own}
    if not (wanted or complete.keys() - {"seconds"}):
        raise InputError(
            f"no metric is complete; name a column like {', '.join(PAPER_METRICS)}, or give `metrics` as NAME:max or "
            "NAME:min"
        )
    scheme, convention = (max(row.texts[column] for row in rows) for column in ("scheme", "convention"))
    return Grid(names, axes[1], found, complete, scheme, convention, shared)


def _known_direction(name: str) -> bool | None:
    return _OF_STUDIES.get(name, higher_is_better(name))


def _direction(text: str) -> tuple[str, bool]:
    name, _, best = text.rpartition(":")
    if best in ("max", "min") and name:
        return plain_name(name), best == "max"
    if (direction := _known_direction(plain_name(text))) is None:
        raise InputError(f"`metrics`: say which end of {quoted(text)} is better, as in {text}:max or {text}:min")
    return plain_name(text), direction


def _filtered(
    rows: list[Result], datasets: Sequence[str], methods: Sequence[str], rates: Sequence[float]
) -> list[Result]:
    filters: list[tuple[str, Sequence[Any], Callable[[Result], Any], Callable[[Any, Result], bool]]] = [
        ("`datasets`", datasets, lambda row: row.texts["dataset"], lambda name, row: name == row.texts["dataset"]),
        ("`methods`", methods, lambda row: row.texts["method"], lambda name, row: _is_called(name, _contender(row))),
        ("`rates`", rates, lambda row: row.rate, lambda rate, row: rate == row.rate),
    ]
    chosen = [
        row for row in rows if all(any(fits(own, row) for own in wanted) for _, wanted, _, fits in filters if wanted)
    ]
    for among in (rows, chosen):
        for option, wanted, key, fits in filters:
            if lacking := [str(own) for own in wanted if not any(fits(own, row) for row in among)]:
                present = listed(dict.fromkeys(str(key(row)) for row in among), 20)
                raise InputError(f"{option}: the results have no {listed(lacking)}, only {present or 'others'}")
    return chosen


def _is_called(name: str, contender: Contender) -> bool:
    """By its method, and perhaps some of its settings."""
    settings = name.removeprefix(f"{contender.method} ")
    return name == contender.method or (settings != name and set(Params.parse(settings)) <= set(contender.params))


def _refuse_mixtures(rows: Sequence[Result]) -> None:
    first: dict[tuple[str, str], Result] = {}
    for row, (column, scope) in product(rows, _SHARED_BY.items()):
        if value := row.texts[column]:
            other = first.setdefault((column, row.texts.get(scope, "")), row)
            if other.texts[column] != value:
                raise InputError(
                    f"{row.place}: its {column} is {quoted(value)}, but {other.place} has "
                    f"{quoted(other.texts[column])}; such results cannot be compared"
                )


def _contenders(rows: Sequence[Result]) -> tuple[list[Contender], Params]:
    """Of each row, and the settings that are left out of the names because several contenders all have them."""
    contenders = list(map(_contender, rows))
    distinct = set(contenders)
    shared = Params(pair for pair in contenders[0].params if all(pair in own.params for own in distinct))
    shared = shared if len(distinct) > 1 else Params()
    return [own._replace(params=own.params.without(dict(shared))) for own in contenders], shared


def _contender(row: Result) -> Contender:
    options = Params((name, _without_brackets(text)) for name, text in Params.parse(row.texts["options"]))
    if row.texts["scores_digest"]:
        # Another program made these scores, and only the threshold is ours.
        options = Params(pair for pair in options if pair[0] == "threshold" and pair[1] != "f1")
    return Contender(row.texts["method"], Params(Params.parse(row.texts["penalties"]) + options))


def _without_brackets(text: str) -> str:
    """A list of columns is recorded as Python spells a tuple."""
    return re.sub(r"^\('|',?\)$", "", text).replace("', '", ",")


def _require_complete(cells: dict[Cell, Result], axes: tuple[list, ...]) -> None:
    if n_lacking := int(np.prod(list(map(len, axes)), dtype=float)) - len(cells):
        holes = (_describe(cell) for cell in product(*axes) if cell not in cells)
        shown = "; ".join(hole for hole, _ in zip(holes, range(5), strict=False))
        raise InputError(
            f"the grid is incomplete: {n_lacking} runs are missing, such as {shown}. Rerun cv to add them, or "
            "narrow the comparison with `datasets`, `methods` or `rates`"
        )


def _measured(
    metric: str, direction: bool, cells: dict[Cell, Result], axes: tuple[list, ...], required: bool, monitor: Monitor
) -> Measured | None:
    """None if some run lacks it. Nothing is recovered at a rate where nothing is hidden, so that rate is left out."""
    rates = axes[1]
    if metric in RECOVERY:
        rates = sorted({row.rate for row in cells.values() if not np.isnan(row.values.get(metric, np.nan))}) or rates
    order = list(product(axes[0], rates, *axes[2:]))
    figures = np.array([cells[cell].values.get(metric, np.nan) for cell in order])
    if not (undefined := np.isnan(figures)).any():
        return Measured(rates, figures.reshape(len(axes[0]), len(rates), len(axes[2]), -1), direction)
    problem = f"{metric} is missing from {undefined.sum()} runs, such as {_describe(order[undefined.argmax()])}"
    if required:
        raise InputError(f"{problem}; choose other `metrics`, or narrow with `datasets` or `methods`")
    if metric in PAPER_METRICS and not undefined.all():
        monitor.note(f"{problem}, so it is left out")
    return None


def _describe(cell: Cell) -> str:
    return f"{cell[3]} on {cell[0]} at rate {cell[1]:g}, fold {cell[2]}"
