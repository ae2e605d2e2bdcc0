"""Predictions and scores in CSV."""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from ..data.dataset import Dataset
from ..data.identifiers import is_identifier, is_row_number_name, named_like_an_id
from ..data.schema import Spelling
from ..data.sheet import Entries, Sheet
from ..data.strings import text_column
from ..data.table import Attribute, Table
from ..data.texts import matched
from ..errors import InputError, listed
from ..formats.csv.parsing import parse_csv
from ..formats.csv.tag_cells import Style, tag_style, tag_texts
from ..formats.csv.writer import as_typed, spelled, write_parts
from ..formats.streams import Source
from ..model.prediction import Layout, Predictions
from ..monitor import Monitor
from ..reading.columns import number_columns
from ..reading.labels import LabelCells
from ..reading.numbers import NumberCells
from ..reading.request import Request
from .container import only_top_scores

_PREDICTED = "_predicted"
_ROW = "row"
_TOP_LABEL = "top_label_"


def write_predictions(
    batches: Iterable[tuple[Predictions, Dataset]], file: IO[bytes], delimiter: str, layout: Layout, monitor: Monitor
) -> None:
    """Text and the columns that are no features, then those of the layout.

    Where the model knows of no id, the number of the row comes last, so that a sorted sheet can still be evaluated.
    """
    n_written = 0
    for result, data in batches:
        assert result.labels and result.predictions is not None
        carried = _carried(result, data.features)
        if not n_written:
            names, (heading, style) = carried.names, _tags_column(result, data.features.sheet, carried)
            has_id = matched(result.schema.names("id") if result.schema else (), names) or "id" in data.kinds.values()
        parts = as_typed(_with_just(carried, names, monitor), delimiter)
        if layout == "tags":
            column = text_column(heading, Entries.from_values(tag_texts(result.predictions, result.labels, style)))
            own = [Table.from_columns([column], data.n_rows, data.source)]
        elif layout == "top":
            own = list(_top_columns(result))
        else:
            decisions = Table.from_matrix(result.predictions, [name + _PREDICTED for name in result.labels])
            own = [Table.from_matrix(result.scores, result.labels), decisions]
        if not has_id and _ROW not in (*names, *result.labels):
            own.append(Table.from_matrix(np.arange(n_written + 1, n_written + data.n_rows + 1)[:, None], [_ROW]))
        parts += [spelled(table, delimiter) for table in own]
        write_parts(parts, data.n_rows, file, delimiter, header=not n_written)
        n_written += data.n_rows


def _top_columns(result: Predictions) -> Iterator[Table]:
    places, scores = result.top()
    for k in range(places.shape[1]):
        label = Attribute(f"{_TOP_LABEL}{k + 1}", "nominal", result.labels or ())
        yield Table.from_columns([(label, places[:, k])], len(places), "predictions")
        yield Table.from_matrix(scores[:, k, None], [f"top_score_{k + 1}"])


def _carried(result: Predictions, table: Table) -> Table:
    texts = set(result.schema.names("text") if result.schema else ())
    used = [name for name in (result.origin.features if result.origin else ()) if name not in texts]
    return table.without(matched(used, table.names).values() if table.sheet else used)


def _with_just(table: Table, names: list[str], monitor: Monitor) -> Table:
    """The columns of the first batch. In JSON Lines, a later batch may have others."""
    if late := [name for name in table.names if name not in names]:
        monitor.note(f"{table.source}: not copied to the output, since they start too far down: {listed(late)}")
    blank = Entries.from_values([""] * table.n_rows)
    lacking = [text_column(name, blank) for name in names if name not in table.position]
    return table.beside(Table.from_columns(lacking, table.n_rows, table.source)).select(names)


def _tags_column(result: Predictions, sheet: Sheet | None, carried: Table) -> tuple[str, Style]:
    """Named and divided as the tags of training were, and in the style of the sheet's own, if it has any."""
    spelling = result.schema.spelling if result.schema else Spelling()
    name = spelling.tags or "tags"
    style = tag_style(sheet.texts(name) if sheet and spelling.tags in sheet.columns else [], spelling.tag_separator)
    return name + _PREDICTED * (name in carried.position), style


def read_scores(source: Source) -> Predictions:
    """The CSV of `predict`, columns that a header names, or a bare matrix."""
    sheet = parse_csv(source, Request(), header_optional=True)
    if f"{_TOP_LABEL}1" in sheet.columns:
        raise only_top_scores(source.name)
    decided = [name for name in sheet.names if name + _PREDICTED in sheet.columns]
    if all(_names_rows(sheet, name) or name == _ROW for name in decided or sheet.names):
        raise InputError(f"{source.name}: holds no scores; give the model, or predictions made without `as_tags`")
    if decided:
        labels, taken = decided, {*decided, *(name + _PREDICTED for name in decided)}
        predictions = (LabelCells().matrix(sheet, [name + _PREDICTED for name in decided]) > 0).view(np.int8)
    else:
        labels = [name for name in sheet.names if not (sheet.headers and _names_rows(sheet, name))]
        taken, predictions = set(labels), None
    ids = {sheet.headers[name].strip() or "#": sheet.texts(name) for name in sheet.names if name not in taken}
    scores = np.array(number_columns(sheet, labels)).reshape(len(labels), sheet.n_rows).T
    return Predictions(tuple(labels) if sheet.headers else None, scores, predictions, ids=ids or None)


def _names_rows(sheet: Sheet, name: str) -> bool:
    """Whether a column of another program's sheet is an id rather than scores."""
    cells = NumberCells(sheet.entries(name))
    if cells.misfits().size:
        return 2 * cells.like_numbers().sum() < sheet.n_rows or named_like_an_id(name)
    values = cells.read(".")
    if not (values == np.floor(values)).all() or values.max() <= 1:
        return False
    by_name = is_row_number_name(sheet.headers[name]) or named_like_an_id(name)
    return by_name or is_identifier(len(np.unique(values)), sheet.n_rows)
