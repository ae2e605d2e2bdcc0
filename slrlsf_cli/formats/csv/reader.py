"""A CSV file as a data set, or as a matrix of scores."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from ...data.dataset import Dataset
from ...data.fingerprints import digest, row_hashes
from ...data.table import Table
from ...errors import InputError, listed, quoted
from ...monitor import Monitor
from ...results import Model, Origin, Predictions
from .. import mulan
from ..artifacts import Artifact
from ..npz import read_matrix
from ..options import ReadOptions
from ..streams import Source, reading
from .columns import feature_table, is_missing, label_column, tag_matrix
from .sheet import Sheet, read_sheet
from .writer import PREDICTED


def read_csv(source: Source, options: ReadOptions, like: Artifact | Dataset | None, monitor: Monitor) -> Dataset:
    """`like` stands in for the `labels` option, and says which columns must be numeric."""
    expected = like.labels if like else None
    attributes = like.encoder.attributes if isinstance(like, Model) else ()
    numeric = None if expected is None else {a.name for a in attributes if a.kind == "numeric"}
    sheet = read_sheet(source, options.delimiter, options.header_line)
    if lacking := [name for name in (*options.ids, options.tags) if name is not None and name not in sheet.names]:
        raise InputError(f"{source.name}: has no column {listed(lacking)}; its columns are {listed(sheet.names, 12)}")
    if options.tags:
        given = None if options.labels is None else _names_given(str(options.labels))
        labels, Y, others = tag_matrix(sheet, options, given)
        if others and not (Y > 0).any():
            raise InputError(f"{source.name}: --labels names none of its tags, which are {listed(others)}")
        if others:
            monitor.note(f"{source.name}: tags left out, since --labels does not name them: {listed(others)}")
        label_columns, how = [options.tags], f"the tags in column {options.tags}"
    else:
        labels, how = _label_columns(sheet, options, expected)
        label_columns, labels = labels, [] if options.unlabelled else labels
        Y = np.empty((len(sheet.lines), len(labels)), np.int8)
        for j, name in enumerate(labels):
            Y[:, j] = label_column(sheet, name)
    taken = set(label_columns)
    # Ids stay as written, and a category such as None is not taken for an unknown number.
    texts = [*options.ignored, *(like.left_out if isinstance(like, Model) else ())]
    texts += [a.name for a in attributes if any(map(is_missing, a.values))]
    options = replace(options, ids=(*options.ids, *texts))
    features = feature_table(sheet, [name for name in sheet.names if name not in taken], options, numeric)
    if options.features is not None:
        features = _with_matrix(features, options)
    if clash := [name for name in labels if name in features.position]:
        raise InputError(f"{source.name}: {listed(clash)} is both a tag and a column; rename the column")
    return Dataset(features, tuple(labels), Y, how, bool(labels) and sheet.names[: len(labels)] == labels)


def _names_given(option: str) -> list[str]:
    return mulan.read_xml(Path(option)) if option.lower().endswith(".xml") else [n.strip() for n in option.split(",")]


def _label_columns(sheet: Sheet, options: ReadOptions, expected: Sequence[str] | None) -> tuple[list[str], str]:
    source, option = sheet.source, options.labels
    if option is None and expected is not None:
        return [name for name in sheet.names if name in set(expected)], "the artifact"
    if option is None and (option := mulan.sidecar(source.path)) is None:
        raise InputError(
            f"{source.name}: cannot tell which columns are labels. Pass --labels with their names (a,b,c), a pattern "
            "('tag_*'), a count (N for the first N, -N for the last) or a MULAN XML file; for one column of tags, "
            f"use `slrlsf convert --tags COLUMN`. Its columns are {listed(sheet.names, 12)}"
        )
    if (count := mulan.as_count(option)) is not None:
        names = [name for name in sheet.names if name not in options.ids]
        return mulan.by_count(names, count, source.name), f"--labels {count}"
    chosen, present = set(), set(sheet.names)
    for pattern in [str(option)] if str(option) in present else _names_given(str(option)):
        matches = {pattern} & present or {name for name in sheet.names if fnmatchcase(name, pattern)}
        if not matches:
            raise InputError(
                f"{source.name}: no column matches the label {quoted(pattern)}; it has {listed(sheet.names, 12)}"
            )
        chosen |= matches
    return [name for name in sheet.names if name in chosen], f"--labels {option}"


def _with_matrix(table: Table, options: ReadOptions) -> Table:
    assert options.features is not None
    with reading(options.features) as source:
        matrix = Table.from_matrix(read_matrix(source), source=source.name)
    if matrix.n_rows != table.n_rows:
        raise InputError(
            f"{source.name}: has {matrix.n_rows} rows, but {table.source} has {table.n_rows} that are not empty; "
            "they are matched by position, so give every row an id"
        )
    return replace(table.beside(matrix), sparse=matrix.sparse)


def read_score_csv(source: Source) -> Predictions:
    """The CSV of `predict`, columns that a header names, or a bare matrix."""
    sheet = read_sheet(source, need_header=False)
    decided = [name for name in sheet.names if name + PREDICTED in sheet.names]
    table = feature_table(sheet, decided or sheet.names, ReadOptions())
    table = table.select(name for name, numeric in zip(table.names, table.numeric, strict=True) if numeric)
    predictions = np.column_stack([label_column(sheet, name + PREDICTED) > 0 for name in decided]) if decided else None
    # The first carried column ties the rows to their data, so that a sorted sheet is not scored by position.
    carried = sheet.names[: bool(decided) and sheet.names[0] not in decided]
    ids = feature_table(sheet, carried, ReadOptions(ids=tuple(carried)))
    origin = Origin(tuple(carried), digest(row_hashes(ids))) if carried and _all_distinct(ids) else None
    return Predictions(tuple(table.names) if sheet.has_header else None, table.cells.dense(), predictions, origin)


def _all_distinct(ids: Table) -> bool:
    return len(set(ids.attributes[0].values)) > ids.n_rows
