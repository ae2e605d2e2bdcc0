"""Any file that slrlsf writes, by its suffix."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from ..data.dataset import Dataset
from ..errors import InputError, require_choice
from ..results import Model, Predictions, Suspect
from . import labelled_arff, mulan
from .artifacts import Artifact, write_npz
from .options import DATA_FORMATS, format_of
from .streams import PathLike, is_stream, stem_and_suffix, writing

_KNOWN_SUFFIXES = (*DATA_FORMATS, "tsv", "npz", "npy", "json", "xlsx", "html", "png", "svg", "pdf")


def output_format(path: PathLike, given: str | None, allowed: Sequence[str]) -> str:
    """The given format, or else the suffix's, or else the first one allowed."""
    suffix = stem_and_suffix(path)[1]
    suffix = suffix if suffix == "tsv" else format_of(suffix)
    if suffix == "xml":
        raise InputError(f"{os.fspath(path)}: XML files name labels and are never replaced; choose another output")
    if given is not None:
        require_choice("--format", given, allowed)
    elif suffix in _KNOWN_SUFFIXES and suffix not in allowed:
        raise InputError(f"{os.fspath(path)}: this result cannot be written as {suffix}; use {' or '.join(allowed)}")
    return given or (suffix if suffix in allowed else allowed[0])


def save(
    item: Dataset | Artifact,
    path: PathLike,
    *,
    format: str | None = None,
    data: Dataset | None = None,
) -> None:
    """Write a data set (ARFF, CSV, `.mat`, LIBSVM) or an artifact (NPZ), whole or not at all.

    Soft labels and predictions can also go to ARFF, and predictions to CSV, beside the rows of their `data`. A CSV
    carries the attributes that the model did not use.
    """
    if isinstance(item, Dataset):
        _save_dataset(item, path, output_format(path, format, DATA_FORMATS))
        return
    allowed = ("npz",) if isinstance(item, Model) else ("npz", "arff", "csv")[: 2 + isinstance(item, Predictions)]
    format = output_format(path, format, allowed)
    if format == "npz" or isinstance(item, Model):
        with writing(path) as file:
            write_npz(item, file)
    elif data is None or item.labels is None:
        raise InputError(f"{os.fspath(path)}: named scores and the data they belong to are needed to write {format}")
    elif format == "csv" and isinstance(item, Predictions):
        from .csv.writer import write_predictions

        used = item.origin.features if item.origin else ()
        with writing(path) as file:
            write_predictions(item, data.features.without(used), file)
    else:
        with _writing_with_xml(path, item.labels) as file:
            labelled_arff.write_scores(item, data, file)


def save_suspects(suspects: Sequence[Suspect], data: Dataset, ignored: Collection[str], path: PathLike) -> None:
    from .csv.writer import write_suspects

    with writing(path) as file:
        write_suspects(suspects, data, ignored, file)


def _save_dataset(data: Dataset, path: PathLike, format: str) -> None:
    if not data.labels:
        raise InputError(f"{data.source}: has no labels to write; name them with --labels")
    if format == "csv":
        from .csv.writer import write_dataset as write
    elif format == "mat":
        from .matlab import write_mat as write
    elif format == "libsvm":
        from .libsvm import write_libsvm as write
    else:
        write = labelled_arff.write_dataset
    with (
        writing(path) if format in ("csv", "mat") else _writing_with_xml(path, data.labels, format == "libsvm") as file
    ):
        write(data, file)


@contextmanager
def _writing_with_xml(path: PathLike, labels: Sequence[str], ordered: bool = False) -> Iterator[IO[bytes]]:
    wanted = not is_stream(path) and mulan.needed_xml(path, labels, ordered)
    with writing(path) as file:
        yield file
        file.flush()
        # Asked again, since another run may have written the XML meanwhile.
        if wanted and (xml := mulan.needed_xml(path, labels, ordered)):
            mulan.write_xml(xml, labels)
