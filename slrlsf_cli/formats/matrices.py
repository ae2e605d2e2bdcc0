"""Matrices of features that stand beside a file, row by row."""

import re
from dataclasses import replace

from ..data.dataset import Dataset
from ..data.table import Table
from ..errors import InputError
from ..reading.request import Request
from .npz import read_matrix
from .streams import reading

_NUMBERED = re.compile(r"x(\d{1,9})")


def with_matrices(data: Dataset, request: Request) -> Dataset:
    """Their columns are x1, x2 and so on, counting on from any such names that the data has."""
    table, added, paths = data.features, [], tuple(request.options.features)  # type: ignore[arg-type]
    earlier = request.schema.spelling.matrices if request.schema and paths else ()
    if earlier and len(earlier) != len(paths):
        raise InputError(f"{data.source}: training had {len(earlier)} matrices from `features`, not {len(paths)}")
    for k, path in enumerate(paths):
        with reading(path) as source:
            matrix = Table.from_matrix(read_matrix(source), source=source.name)
        if matrix.n_rows != table.n_rows:
            raise InputError(
                f"{source.name}: has {matrix.n_rows} rows, but {table.source} has {table.n_rows} that are not empty; "
                "they are matched by position, so give every row an id"
            )
        width = len(matrix.attributes)
        last = max((int(own[1]) for name in table.names if (own := _NUMBERED.fullmatch(name))), default=0)
        first, expected = earlier[k] if earlier else (last + 1, width)
        if width != expected:
            raise InputError(f"{source.name}: has {width} columns, but in training this matrix had {expected}")
        attributes = tuple(own._replace(name=f"x{first + j}") for j, own in enumerate(matrix.attributes))
        table = table.beside(replace(matrix, attributes=attributes))
        table = replace(table, sparse=table.sparse or matrix.sparse)
        added.append((first, width))
    return replace(data, features=table, spelling=replace(data.spelling, matrices=tuple(added)))
