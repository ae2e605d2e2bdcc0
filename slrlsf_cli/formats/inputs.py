"""Any file that slrlsf reads, by its content and suffix."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from ..data.dataset import Dataset
from ..errors import InputError
from ..monitor import SILENT, Monitor
from ..results import Model, Predictions, SoftLabels
from . import mulan
from .arff.reader import read_arff
from .artifacts import KINDS, Artifact, from_npz
from .labelled_arff import holds_scores, read_scores
from .npz import NPY_MAGIC, ZIP_MAGIC, read_matrix, read_npz
from .options import DATA_FORMATS, ReadOptions, format_of
from .streams import PathLike, Source, reading

Kind = TypeVar("Kind")


def read(
    path: PathLike, *, like: Artifact | Dataset | None = None, monitor: Monitor = SILENT, **options: Any
) -> Dataset:
    """Read a data set from ARFF, CSV, `.mat` or LIBSVM. `options` are the fields of `ReadOptions`, such as `labels`.

    With `like`, the labels are those of that artifact or data set which the file has, and it need not name any itself.
    """
    with reading(path) as source:
        return _expect(_content(source, ReadOptions(**options), like, monitor), Dataset, source.name)


def load(path: PathLike) -> Artifact:
    """Load a model, soft labels or predictions, or a matrix of scores from `.npy`, `.mat` or CSV."""
    with reading(path) as source:
        if source.starts_with(NPY_MAGIC):
            result: Artifact | Dataset = Predictions(None, read_matrix(source))
        elif format_of(source.suffix) == "csv":
            from .csv.reader import read_score_csv

            result = read_score_csv(source)
        elif source.suffix == "mat":
            from .matlab import read_score_mat

            result = read_score_mat(source)
        else:
            result = _content(source, ReadOptions(), None, SILENT)
    if isinstance(result, Dataset):
        raise InputError(f"{source.name}: holds data, but this argument takes a model, soft labels or predictions")
    if isinstance(result, Predictions) and result.rows_seen is None:
        scores = result.scores
        if scores.ndim != 2 or not scores.size or scores.dtype.kind not in "buif" or not np.isfinite(scores).all():
            raise InputError(
                f"{source.name}: scores must be a matrix of finite numbers, a row for each row of the data"
            )
        return replace(result, scores=scores.astype(float, copy=False))
    return result


def load_model(path: PathLike) -> Model:
    return _expect(load(path), Model, str(path))


def load_soft_labels(path: PathLike) -> SoftLabels:
    """Named scores from another program count as soft labels."""
    found = load(path)
    if isinstance(found, Predictions) and found.predictions is None and found.labels:
        return SoftLabels(found.labels, found.scores)
    return _expect(found, SoftLabels, str(path))


def inspect(path: PathLike, monitor: Monitor = SILENT, **options: Any) -> Dataset | Artifact:
    with reading(path) as source:
        return _content(source, ReadOptions(**options), None, monitor)


def _expect(found: object, kind: type[Kind], name: str) -> Kind:
    if isinstance(found, kind):
        return found
    wanted = {Dataset: "data with labels of 0 and 1", Model: "a model from train"}.get(kind, "the output of softlabel")
    what = "a model" if isinstance(found, Model) else f"scores ({KINDS[type(found)]})"
    raise InputError(f"{'standard input' if name == '-' else name}: holds {what}; this argument takes {wanted}")


def _content(
    source: Source, options: ReadOptions, like: Artifact | Dataset | None, monitor: Monitor
) -> Dataset | Artifact:
    if source.suffix in ("xlsx", "xls", "ods"):
        raise InputError(f"{source.name}: is a workbook; save the sheet as CSV in UTF-8")
    if source.starts_with(ZIP_MAGIC) or source.suffix == "npz":
        return from_npz(read_npz(source), source.name)
    data_format = options.input_format or format_of(source.suffix)
    data_format = data_format if data_format in DATA_FORMATS else "arff"
    if unused := options.unused_by(data_format):
        raise InputError(f"{source.name}: {unused[0]} does not apply to {data_format} input; --from sets the format")
    if data_format == "csv":
        from .csv.reader import read_csv

        return read_csv(source, options, like, monitor)
    if data_format == "mat":
        from .matlab import read_mat

        return read_mat(source, options)
    if data_format == "libsvm":
        from .libsvm import read_libsvm

        return read_libsvm(source, options)

    table, comments = read_arff(source, monitor)
    if like and like.labels and options.labels is None:
        labels, how = [name for name in like.labels if name in table.position], "the artifact"
    elif found := mulan.find_labels(table, options.labels, source.path):
        labels, how = found
    else:
        raise mulan.unnamed_labels(table)
    if holds_scores(table, labels):
        return read_scores(table, labels, comments)
    return (
        Dataset.from_table(table.without(labels), []) if options.unlabelled else Dataset.from_table(table, labels, how)
    )
