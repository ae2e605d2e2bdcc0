"""Predictions and scores in CSV."""

from typing import IO

import numpy as np

from ..data.dataset import Dataset
from ..data.identifiers import is_identifier, is_row_number_name, named_like_an_id
from ..data.schema import Spelling
from ..data.sheet import Entries, Sheet
from ..data.table import Table
from ..data.texts import matched
from ..formats.csv.parsing import parse_csv
from ..formats.csv.tag_cells import tag_style, tag_texts
from ..formats.csv.writer import as_typed, spelled, write_parts
from ..formats.streams import Source
from ..model.prediction import Predictions
from ..reading.categories import text_column
from ..reading.columns import number_columns
from ..reading.labels import LabelCells
from ..reading.numbers import NumberCells
from ..reading.request import Request

_PREDICTED = "_predicted"
_ROW = "row"


def write_predictions(result: Predictions, data: Dataset, file: IO[bytes], delimiter: str, as_tags: bool) -> None:
    """The columns that are no features, then each label's score and decision, or else one column of tags.

    Where the model knows of no id, the number of the row comes last, so that a sorted sheet can still be evaluated.
    """
    assert result.labels and result.predictions is not None
    table, used = data.features, result.origin.features if result.origin else ()
    carried = table.without(matched(used, table.names).values() if table.sheet else used)
    if as_tags:
        own = [_tags(result, table.sheet, carried)]
    else:
        decisions = Table.from_matrix(result.predictions, [name + _PREDICTED for name in result.labels])
        own = [Table.from_matrix(result.scores, result.labels), decisions]
    parts = [*as_typed(carried, delimiter), *(spelled(part, delimiter) for part in own)]
    ids = matched(result.schema.names("id") if result.schema else (), carried.names)
    if not ids and "id" not in data.kinds.values() and _ROW not in (*carried.names, *result.labels):
        parts.append(spelled(Table.from_matrix(np.arange(1, data.n_rows + 1)[:, None], [_ROW]), delimiter))
    write_parts(parts, data.n_rows, file, delimiter)


def _tags(result: Predictions, sheet: Sheet | None, carried: Table) -> Table:
    """Named and divided as the tags of training were, and in the style of the sheet's own, if it has any."""
    assert result.labels and result.predictions is not None
    spelling = result.schema.spelling if result.schema else Spelling()
    name = spelling.tags or "tags"
    style = tag_style(sheet.texts(name) if sheet and spelling.tags in sheet.columns else [], spelling.tag_separator)
    texts = Entries.from_values(tag_texts(result.predictions, result.labels, style))
    column = text_column(name + _PREDICTED * (name in carried.position), texts)
    return Table.from_columns([column], len(result.scores), carried.source)


def read_scores(source: Source) -> Predictions:
    """The CSV of `predict`, columns that a header names, or a bare matrix."""
    sheet = parse_csv(source, Request(), header_optional=True)
    decided = [name for name in sheet.names if name + _PREDICTED in sheet.columns]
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
