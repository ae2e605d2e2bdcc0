"""Rows of results, from files of ours or of another program, or from memory."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..data.sheet import Entries, Sheet
from ..data.texts import unprotect
from ..errors import InputError, listed
from ..formats.csv.parsing import parse_csv
from ..formats.streams import PathLike, reading
from ..reading.columns import number_columns
from ..reading.frames import frame_names, frame_sheet, is_frame
from ..reading.request import Request

Results: TypeAlias = PathLike | Iterable[PathLike | Mapping[str, Any]]
"""Paths of CSV files, rows as `cross_validate` returns them, or a data frame."""

_KEYS = ("dataset", "method", "missing_rate", "fold")
_TEXTS = (
    "dataset", "method", "fold", "penalties", "options", "scheme", "convention", "folds", "seed",
    "data_digest", "scores_digest", "code_digest",
)  # fmt: skip


class Result(NamedTuple):
    texts: dict[str, str]
    rate: float
    values: dict[str, float]
    place: str


def plain_name(name: str) -> str:
    return name.lower().replace(" ", "_").replace("-", "_")


def read_results(results: Results, is_wanted: Callable[[str], bool]) -> list[Result]:
    """With the values of the metrics that are wanted."""
    return [row for sheet in _sheets(results) for row in _rows(sheet, is_wanted)]


def _sheets(results: Any) -> Iterator[Sheet]:
    if is_frame(results):
        yield frame_sheet(results, frame_names(results), "results")
        return
    items = [results] if isinstance(results, str | os.PathLike) else list(results)
    if not items:
        raise InputError("there are no results to compare")
    if records := [own for own in items if isinstance(own, Mapping)]:
        names = list(dict.fromkeys(name for record in records for name in record))
        columns = [Entries.from_values([record.get(name) for record in records]) for name in names]
        yield Sheet.headed("results", names, columns, np.arange(len(records)), place="row")
    for path in (own for own in items if not isinstance(own, Mapping)):
        with reading(path) as source:
            yield parse_csv(source, Request())


def _rows(sheet: Sheet, is_wanted: Callable[[str], bool]) -> Iterator[Result]:
    spelled = {plain_name(name): name for name in sheet.names}
    if lacking := [name for name in _KEYS if name not in spelled]:
        raise InputError(f"{sheet.source}: lacks {listed(lacking)}; results need the columns {', '.join(_KEYS)}")
    numeric = [name for name in spelled if name == "missing_rate" or is_wanted(name)]
    columns = number_columns(sheet, [spelled[name] for name in numeric])
    numbers = {name: column.tolist() for name, column in zip(numeric, columns, strict=True)}
    texts = {name: sheet.texts(spelled[name]) for name in _TEXTS if name in spelled}
    for k, line in enumerate(sheet.lines):
        own = dict.fromkeys(_TEXTS, "") | {name: unprotect(column[k].strip()) for name, column in texts.items()}
        values = {name: column[k] for name, column in numbers.items()}
        if np.isnan(rate := values.pop("missing_rate")) or not all(own[name] for name in ("dataset", "method", "fold")):
            raise sheet.error(k, f"every row needs its {', '.join(_KEYS)}")
        yield Result(own, rate, values, f"{sheet.source}, {sheet.place} {line}")
