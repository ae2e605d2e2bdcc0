"""Multi-label LIBSVM, through scikit-learn's reader and writer.

Features count from 1 and labels from 0. The file holds no names, so a MULAN XML beside it lists the labels in order.
"""

import io
from dataclasses import replace
from typing import IO

import numpy as np

from .. import limits
from ..data.cells import Cells
from ..data.dataset import Dataset
from ..data.table import Table, column_names
from ..errors import InputError, require_extra
from . import mulan
from .numbers import number_texts, numeric_cells
from .options import ReadOptions
from .streams import Source


def read_libsvm(source: Source, options: ReadOptions) -> Dataset:
    require_extra("sklearn", "sklearn", "LIBSVM")
    from sklearn.datasets import load_svmlight_file

    text = "".join(chunk for _, chunk in source.chunks()).encode()
    try:
        X, tags = load_svmlight_file(io.BytesIO(text), multilabel=True, zero_based=True)
    except (ValueError, OverflowError) as error:
        raise InputError(
            f"{source.name}: is not multi-label LIBSVM, whose rows are like `0,3 1:0.5 7:1` ({error})"
        ) from None
    # Features are named by their index in the file, so files agree whether or not they use index 0.
    first = 0 if (X.indices == 0).any() else 1
    last = max(X.shape[1] - 1, (options.n_features or 0) + first - 1)
    if last > limits.ATTRIBUTES:
        raise InputError(f"{source.name}: feature {last:,} passes the limit of {limits.ATTRIBUTES:,}")
    X.resize((X.shape[0], last + 1))
    table = Table.from_matrix(X[:, first:], [f"x{j}" for j in range(first, last + 1)], source.name)

    numbers = np.array([tag for row in tags for tag in row])
    if not ((numbers >= 0) & (numbers <= limits.ATTRIBUTES) & (numbers == np.floor(numbers))).all():
        raise InputError(f"{source.name}: labels must be whole numbers from 0 to {limits.ATTRIBUTES:,}")
    needed, count = int(numbers.max(initial=-1)) + 1, mulan.as_count(options.labels)
    xml = None if count is not None else options.labels or mulan.sidecar(source.path)
    names = mulan.read_xml(str(xml)) if xml else None
    count = len(names) if names else needed if count is None else abs(count)
    if count < needed or count > limits.ATTRIBUTES:
        raise InputError(f"{source.name}: uses {needed} labels, but {xml or '--labels'} allows {count}")
    limits.check_cells(source.name, "a label matrix", len(tags), count)
    Y = np.full((len(tags), count), -1, np.int8)
    Y[np.repeat(np.arange(len(tags)), list(map(len, tags))), numbers.astype(int)] = 1
    labels = column_names(names or [f"label{j}" for j in range(count)], count, "", source.name)
    return Dataset(replace(table, relation=source.stem, sparse=True), tuple(labels), Y, "the start of each row")


def write_libsvm(data: Dataset, file: IO[bytes]) -> None:
    require_extra("sklearn", "sklearn", "LIBSVM")
    from sklearn.datasets import dump_svmlight_file

    cells = numeric_cells(data.features, "LIBSVM")
    for lost, what in ((not data.Y.all(), "labels"), (np.isnan(cells.values).any(), "feature values")):
        if lost:
            raise InputError(f"{data.source}: LIBSVM has no way to mark its unknown {what}; write ARFF, CSV or .mat")
    if not cells.n_columns:
        raise InputError(f"{data.source}: LIBSVM needs at least one feature")
    for span, block in cells.blocks(len(data.labels)):
        # A written zero keeps an empty row, and the width of the table, from being lost.
        rows, columns, values = block.entries_with_zeros(np.array([block.n_columns - 1]))
        needed = (values != 0) | (np.diff(block.starts)[rows] == 0) | (rows + span.start == 0)
        order = np.flatnonzero(needed)[np.lexsort((columns[needed], rows[needed]))]
        pattern = Cells.from_entries(
            rows[order], columns[order], np.ones(len(order), int), (block.n_rows, block.n_columns)
        )
        # scikit-learn rounds to 16 digits, so it lays the rows out with ones, and exact values replace them.
        layout = io.BytesIO()
        dump_svmlight_file(pattern.csr(), data.Y[span] > 0, layout, zero_based=False, multilabel=True)
        template = layout.getvalue().decode().replace(":1", ":%s")
        file.write((template % tuple(number_texts(values[order]))).encode())
