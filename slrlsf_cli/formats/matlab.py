"""MATLAB files in the two layouts that multi-label papers use."""

import io
import warnings
from dataclasses import replace
from typing import IO, Any

import numpy as np
from scipy import io as matio
from scipy import sparse

from .. import limits
from ..arrays import Array, Matrix
from ..data.dataset import Dataset
from ..data.table import Table, column_names
from ..errors import InputError, listed
from ..results import Predictions
from .numbers import numeric_cells
from .options import ReadOptions
from .streams import Source

_PAIRS = {"train": ("train_data", "train_target"), "test": ("test_data", "test_target"), "whole": ("data", "target")}
_ZERO_MEANS = "zero_means"


def _variables(source: Source) -> dict[str, Any]:
    stream = source.seekable()
    try:
        with warnings.catch_warnings(action="ignore"):
            for _, shape, kind in matio.whosmat(stream):
                limits.check_cells(
                    source.name, "a matrix", shape[0], 1 if kind == "sparse" else int(np.prod(shape[1:]))
                )
            stream.seek(0)
            return {name: value for name, value in matio.loadmat(stream).items() if not name.startswith("__")}
    except InputError:
        raise
    except NotImplementedError:
        raise InputError(f"{source.name}: is a MATLAB 7.3 file; save it again with save(..., '-v7')") from None
    except Exception as error:  # SciPy's reader meets damage with a dozen kinds of exception.
        raise InputError(f"{source.name}: is truncated, damaged or no MATLAB file ({error})") from None


def read_mat(source: Source, options: ReadOptions) -> Dataset:
    variables = _variables(source)
    pairs = {part: names for part, names in _PAIRS.items() if set(names) <= variables.keys()}
    if not pairs:
        raise InputError(
            f"{source.name}: holds {listed(variables) or 'nothing'}; it needs data and target, or train_data, "
            "train_target, test_data and test_target"
        )
    if options.part is None and len(pairs) > 1:
        raise InputError(f"{source.name}: holds several parts; give `slrlsf convert` --part train, test or all")
    whole = ["whole"] if "whole" in pairs else list(pairs)
    parts = whole if options.part in (None, "all") else [str(options.part)]
    if parts[0] not in pairs:
        raise InputError(f"{source.name}: has no {options.part}_data and {options.part}_target; leave out --part")

    oriented = {
        part: _oriented(source, variables[pairs[part][0]], variables[pairs[part][1]], options) for part in parts
    }
    features, targets = zip(*oriented.values(), strict=True)
    if len({(X.shape[1], T.shape[1]) for X, T in oriented.values()}) > 1:
        raise InputError(f"{source.name}: its parts differ in their features or labels; convert one --part at a time")
    X = (
        sparse.vstack(list(map(sparse.csr_array, features)))
        if any(map(sparse.issparse, features))
        else np.vstack(features)
    )
    table = Table.from_matrix(X, _names(variables, "feature_names", X.shape[1]), source.name)
    T = np.vstack(targets)
    labels = column_names(_names(variables, "label_names", T.shape[1]), T.shape[1], "label", source.name)
    stated = "".join(map(str, np.ravel(variables.get(_ZERO_MEANS, ""))))
    has_negative = any((_dense(variables[names[1]]) < 0).any() for names in pairs.values())
    zero = options.zero or stated or ("unknown" if has_negative else "absent")
    Y = (T > 0).astype(np.int8) - ((T < 0) | ((T == 0) & (zero == "absent")))
    return Dataset(replace(table, relation=source.stem), tuple(labels), Y, "its target matrix")


def _dense(matrix: Matrix) -> Array:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix)


def _oriented(source: Source, X: Matrix, target: Matrix, options: ReadOptions) -> tuple[Matrix, Array]:
    """Both with a row for each example."""
    if any(matrix.ndim != 2 or matrix.dtype.kind not in "buif" for matrix in (X, target)):
        raise InputError(f"{source.name}: its data and target must be numeric matrices")
    limits.check_cells(source.name, "a label matrix", *target.shape)
    T = _dense(target)
    if not (np.isin(T, (-1, 0, 1)) | np.isnan(T)).all():
        raise InputError(f"{source.name}: targets must be 0 and 1, or -1 and 1 with 0 for unknown")
    ways = {"labels-by-rows": T.T, "rows-by-labels": T}
    for candidate in (X, X.T):
        fitting = [
            way for way, Y in ways.items() if len(Y) == candidate.shape[0] and options.orientation in (None, way)
        ]
        if len(fitting) > 1:
            raise InputError(
                f"{source.name}: its target is square, so its orientation is unclear; give `slrlsf convert` "
                "--orientation labels-by-rows or rows-by-labels"
            )
        if fitting:
            return candidate, ways[fitting[0]]
    raise InputError(f"{source.name}: data of shape {X.shape} and a target of shape {T.shape} share no count of rows")


def _names(variables: dict[str, Any], key: str, count: int) -> list[str] | None:
    names = ["".join(map(str, np.ravel(cell))) for cell in np.ravel(variables.get(key, []))]
    return names if len(names) == count == len(set(names)) else None


def write_mat(data: Dataset, file: IO[bytes]) -> None:
    cells = numeric_cells(data.features, "a .mat file")
    variables = {
        "data": cells.csr() if data.features.sparse else cells.dense(),
        "target": data.Y.T.astype(float),
        _ZERO_MEANS: "unknown",
        "feature_names": np.array(data.features.names, object),
        "label_names": np.array(data.labels, object),
    }
    content = io.BytesIO()
    matio.savemat(content, variables, do_compression=True)
    file.write(content.getbuffer())


def read_score_mat(source: Source) -> Predictions:
    matrices = {name: v for name, v in _variables(source).items() if v.dtype.kind in "buif" and np.prod(v.shape) > 1}
    if "scores" not in matrices and len(matrices) != 1:
        raise InputError(f"{source.name}: holds {listed(matrices) or 'no matrix'}; name the one to use `scores`")
    return Predictions(None, _dense(matrices.get("scores", next(iter(matrices.values())))))
