"""Result files as a complete grid of data sets, missing rates, folds and methods."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..data.texts import unprotect
from ..errors import InputError, listed, quoted
from ..evaluation.metrics import HIGHER_IS_BETTER
from ..formats.csv.parsing import parse_csv
from ..formats.streams import PathLike, reading
from ..monitor import SILENT, Monitor
from ..reading.columns import number_columns
from ..reading.request import Request
from .penalties import Penalties

_KEYS = ("dataset", "method", "missing_rate", "fold")
_SHARED = ("scheme", "convention")
_SHARED_BY_DATASET = ("folds", "seed", "data_digest")
_TEXTS = ("dataset", "method", "fold", "penalties", "options", *_SHARED, *_SHARED_BY_DATASET)


class Contender(NamedTuple):
    """A method at one setting."""

    method: str
    penalties: Penalties = Penalties()
    options: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, map(str, self)))


@dataclass(frozen=True)
class Grid:
    datasets: list[str]
    rates: list[float]
    contenders: list[Contender]
    values: dict[str, Array]
    """By metric: data sets × rates × folds × contenders."""
    higher_is_better: dict[str, bool]

    @property
    def names(self) -> list[str]:
        return list(map(str, self.contenders))


class _Row(NamedTuple):
    texts: dict[str, str]
    rate: float
    values: dict[str, float]
    place: str


def read_grid(
    paths: Sequence[PathLike],
    *,
    metrics: Sequence[str] = (),
    datasets: Collection[str] = (),
    methods: Collection[str] = (),
    rates: Collection[float] = (),
    monitor: Monitor = SILENT,
) -> Grid:
    """Each filter that is given keeps only what it names. A metric that is not ours is written NAME:max or NAME:min."""
    directions = dict(map(_direction, metrics)) or HIGHER_IS_BETTER
    rows = [row for path in paths for row in _rows(path, directions)]
    for option, wanted, key in (
        ("--dataset", datasets, lambda row: row.texts["dataset"]),
        ("--method", methods, lambda row: row.texts["method"]),
        ("--rate", rates, lambda row: row.rate),
    ):
        present = dict.fromkeys(map(key, rows))
        if lacking := [str(item) for item in wanted if item not in present]:
            raise InputError(f"{option}: the results have no {listed(lacking)}, only {listed(map(str, present), 12)}")
        rows = [row for row in rows if not wanted or key(row) in wanted]
    _refuse_mixtures(rows)

    cells: dict[tuple[str, float, str, Contender], _Row] = {}
    for row, contender in zip(rows, _contenders(rows), strict=True):
        cell = (row.texts["dataset"], row.rate, row.texts["fold"], contender)
        if cells.setdefault(cell, row) is not row:
            raise InputError(f"{row.place}: repeats the run of {cells[cell].place} ({_describe(cell)}); remove one")
    names, found_rates, folds, contenders = (list(dict.fromkeys(axis)) for axis in zip(*cells, strict=True))
    axes = (names, sorted(found_rates), folds, contenders)
    shape = tuple(map(len, axes))
    if n_lacking := int(np.prod(shape, dtype=float)) - len(cells):
        holes = (_describe(cell) for cell in product(*axes) if cell not in cells)
        shown = "; ".join(hole for hole, _ in zip(holes, range(5), strict=False))
        raise InputError(
            f"the grid is incomplete: {n_lacking} runs are missing, such as {shown}. Rerun cv to add them, or "
            "narrow the comparison with --dataset, --method or --rate"
        )

    values, order = {}, list(product(*axes))
    for metric in directions:
        figures = np.array([cells[cell].values.get(metric, np.nan) for cell in order])
        if not (undefined := np.isnan(figures)).any():
            values[metric] = figures.reshape(shape)
        elif metrics or not undefined.all():
            problem = f"{metric} is missing from {undefined.sum()} runs, such as {_describe(order[undefined.argmax()])}"
            if metrics:
                raise InputError(f"{problem}; choose another --metric, or narrow with --dataset or --method")
            monitor.note(f"{problem}, so it is left out")
    if not values:
        raise InputError(
            f"no metric is complete; name a column like {', '.join(list(HIGHER_IS_BETTER)[:5])}, or pass "
            "--metric NAME:max or NAME:min"
        )
    return Grid(names, axes[1], contenders, values, {metric: directions[metric] for metric in values})


def _direction(text: str) -> tuple[str, bool]:
    name, _, best = text.rpartition(":")
    if best in ("max", "min") and name:
        return _plain(name), best == "max"
    if _plain(text) not in HIGHER_IS_BETTER:
        raise InputError(f"--metric: say which end of {quoted(text)} is better, as in {text}:max or {text}:min")
    return _plain(text), HIGHER_IS_BETTER[_plain(text)]


def _plain(name: str) -> str:
    return name.lower().replace(" ", "_").replace("-", "_")


def _rows(path: PathLike, metrics: Collection[str]) -> list[_Row]:
    with reading(path) as source:
        sheet = parse_csv(source, Request())
    spelled = {_plain(name): name for name in sheet.names}
    if lacking := [name for name in _KEYS if name not in spelled]:
        raise InputError(f"{source.name}: lacks {listed(lacking)}; results need the columns {', '.join(_KEYS)}")
    numeric = [name for name in ("missing_rate", *metrics) if name in spelled]
    columns = number_columns(sheet, [spelled[name] for name in numeric])
    numbers = {name: column.tolist() for name, column in zip(numeric, columns, strict=True)}
    texts = {name: sheet.texts(spelled[name]) for name in _TEXTS if name in spelled}
    rows = []
    for k, line in enumerate(sheet.lines):
        own = dict.fromkeys(_TEXTS, "") | {name: unprotect(column[k].strip()) for name, column in texts.items()}
        values = {name: column[k] for name, column in numbers.items()}
        if np.isnan(rate := values.pop("missing_rate")) or not all(own[name] for name in ("dataset", "method", "fold")):
            raise source.error(line, f"every row needs its {', '.join(_KEYS)}")
        rows.append(_Row(own, rate, values, f"{source.name}, line {line}"))
    return rows


def _refuse_mixtures(rows: Sequence[_Row]) -> None:
    first: dict[tuple[str, str], _Row] = {}
    for row, column in product(rows, (*_SHARED, *_SHARED_BY_DATASET)):
        if value := row.texts[column]:
            other = first.setdefault((column, "" if column in _SHARED else row.texts["dataset"]), row)
            if other.texts[column] != value:
                raise InputError(
                    f"{row.place}: its {column} is {quoted(value)}, but {other.place} has "
                    f"{quoted(other.texts[column])}; such results cannot be compared"
                )


def _contenders(rows: Sequence[_Row]) -> list[Contender]:
    """Settings are part of the name only where they tell runs of one method apart."""
    contenders = [
        Contender(row.texts["method"], Penalties.parse(row.texts["penalties"]), row.texts["options"]) for row in rows
    ]
    shared: dict[str, set[object]] = {}
    for method, penalties, options in set(contenders):
        own = {*penalties, options}
        shared[method] = shared.get(method, own) & own
    return [
        Contender(
            method,
            Penalties(pair for pair in penalties if pair not in shared[method]),
            "" if options in shared[method] else options,
        )
        for method, penalties, options in contenders
    ]


def _describe(cell: tuple[str, float, str, Contender]) -> str:
    return f"{cell[3]} on {cell[0]} at rate {cell[1]:g}, fold {cell[2]}"
