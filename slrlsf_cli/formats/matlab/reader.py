"""A MATLAB file as a data set, or as a matrix of scores."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ... import limits
from ...arrays import Array, Matrix
from ...data.dataset import Dataset
from ...data.schema import Spelling
from ...data.table import Table, column_names
from ...errors import InputError, listed
from ...reading.request import Request
from ..fill_marks import MARK, with_marks
from ..streams import Source
from .pairs import Pair, find_pairs, refuse_second_target
from .variables import ZERO_MEANS, dense, numeric_matrices, read_variables, texts


class _Oriented(NamedTuple):
    """Both matrices with a row for each example."""

    X: Matrix
    T: Array
    transposed: bool
    orientation: str | None = None


def read(source: Source, request: Request) -> Dataset:
    variables, options = read_variables(source), request.options
    matrices = numeric_matrices(variables)
    if request.choice and (request.choice.names or request.choice.span):
        raise InputError(f"{source.name}: the labels of a .mat file are a matrix; name it with `target_variable`")
    pairs = find_pairs(matrices, request, source.name)
    chosen = _parts(pairs, options.part, source.name)
    if request.labelling == "skipped" or request.choice:
        chosen = [pair._replace(target=None) for pair in chosen]
    for pair in chosen:
        if pair.target and not options.target_variable:
            refuse_second_target(matrices, pairs, pair.target, source.name)

    parts = [_oriented(matrices, pair, request, source.name) for pair in chosen]
    if len({(part.X.shape[1], part.T.shape[1]) for part in parts}) > 1:
        raise InputError(f"{source.name}: its parts differ in their features or labels; read one `part` at a time")
    features = [part.X for part in parts]
    X = (
        sparse.vstack(list(map(sparse.csr_array, features)))
        if any(map(sparse.issparse, features))
        else np.vstack(features)
    )
    table = Table.from_matrix(X, _names(variables, "feature_names", X.shape[1]), source.name)
    T = np.vstack([part.T for part in parts])
    labels = column_names(_names(variables, "label_names", T.shape[1]), T.shape[1], "label", source.name)

    has_negative = any(_has_minus(matrices[pair.target]) for pair in pairs.values() if pair.target)
    in_file = "".join(texts(variables.get(ZERO_MEANS, "")))
    zero = options.zero or in_file or request.stated("zero") or ("unknown" if has_negative else "absent")
    Y = (T > 0).astype(np.int8) - ((T < 0) | ((T == 0) & (zero == "absent")))
    spelling = Spelling(
        orientation=parts[0].orientation,
        transposed=parts[0].transposed,
        zero=request.stated("zero"),
        data_variable=request.stated("data_variable"),
    )
    data = Dataset(table, tuple(labels), Y, f"its matrix {chosen[0].target}", spelling=spelling)
    return with_marks(data, "".join(texts(variables.get(MARK, ""))))


def read_scores(source: Source) -> Array:
    matrices = {name: own for name, own in numeric_matrices(read_variables(source)).items() if own.shape != (1, 1)}
    if "scores" not in matrices and len(matrices) != 1:
        raise InputError(f"{source.name}: holds {listed(matrices) or 'no matrix'}; name the one to use 'scores'")
    return dense(matrices.get("scores", next(iter(matrices.values()))))


def _has_minus(matrix: Matrix) -> bool:
    return bool(((matrix.data if sparse.issparse(matrix) else matrix) < 0).any())


def _parts(pairs: Mapping[str, Pair], part: str | None, source: str) -> list[Pair]:
    if part is None and len(pairs) > 1:
        raise InputError(f"{source}: holds several parts; pass `part` with train, test or all")
    if part in (None, "all"):
        return [pairs["whole"]] if "whole" in pairs else list(pairs.values())
    if part not in pairs:
        raise InputError(f"{source}: has no {part}_data and {part}_target; leave out `part`")
    return [pairs[str(part)]]


def _oriented(matrices: Mapping[str, Matrix], pair: Pair, request: Request, source: str) -> _Oriented:
    layouts = _layouts(matrices[pair.data], request)
    if pair.target is None:
        transposed, X = layouts[0]
        return _Oriented(X, np.empty((X.shape[0], 0)), transposed)
    limits.check_cells(source, "a label matrix", *matrices[pair.target].shape)
    T = dense(matrices[pair.target])
    if not (np.isin(T, (-1, 0, 1)) | np.isnan(T)).all():
        raise InputError(f"{source}: targets must be 0 and 1, or -1 and 1 with 0 for unknown")
    ways = {"labels-by-rows": T.T, "rows-by-labels": T}
    for transposed, X in layouts:
        fitting = [
            way for way, Y in ways.items() if len(Y) == X.shape[0] and request.options.orientation in (None, way)
        ]
        if len(fitting) > 1 and not request.stated("orientation"):
            raise InputError(
                f"{source}: its target is square, so its orientation is unclear; pass `orientation` with "
                "labels-by-rows or rows-by-labels"
            )
        if fitting:
            way = request.stated("orientation") if len(fitting) > 1 else fitting[0]
            return _Oriented(X, ways[way], transposed, way)
    shape = matrices[pair.data].shape
    raise InputError(f"{source}: data of shape {shape} and a target of shape {T.shape} share no count of rows")


def _layouts(X: Matrix, request: Request) -> list[tuple[bool, Matrix]]:
    """Whether it is transposed, and the matrix then. The likelier comes first."""
    layouts = [(False, X), (True, X.T)]
    if not (schema := request.schema):
        return layouts
    width = len(schema.features) + len(schema.left_out) - len(schema.spelling.added_names)
    return sorted(layouts, key=lambda own: (own[1].shape[1] != width, own[0] != schema.spelling.transposed))


def _names(variables: dict[str, Any], key: str, count: int) -> list[str] | None:
    names = texts(variables.get(key, []))
    return names if len(names) == count == len(set(names)) else None
