"""Any file that slrlsf writes, by its suffix."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from ..artifacts.container import Artifact, write_npz
from ..data.dataset import Dataset
from ..errors import InputError
from ..formats import mulan, registry
from ..formats.paths import output_format
from ..formats.streams import PathLike, is_stream, writing
from ..model.model import Model
from ..model.prediction import Predictions, require_finite
from ..monitor import SILENT, Monitor
from ..review.suggestions import Suggestions
from ..review.suspects import Suspect
from ..training.soft_labels import SoftLabels

FORMATS_OF: dict[type, tuple[str, ...]] = {
    Dataset: registry.WRITTEN,
    Model: ("npz",),
    SoftLabels: ("npz", "arff", "csv", "tsv"),
    Predictions: ("npz", "arff", "csv", "tsv"),
    Suggestions: ("csv", "tsv"),
}


def save(
    item: Dataset | Artifact | Suggestions,
    path: PathLike,
    *,
    format: str | None = None,
    data: Dataset | None = None,
    as_tags: bool = False,
    monitor: Monitor = SILENT,
) -> None:
    """Write a data set (ARFF, CSV, TSV, `.mat`, LIBSVM), an artifact (NPZ) or suggestions (CSV), whole or not at all.

    Soft labels and predictions can also go to ARFF or CSV. These and suggestions need the rows of their `data`. With
    `as_tags`, a CSV of predictions has one column of tags.
    """
    format = output_format(path, format, ("csv", "tsv") if as_tags else FORMATS_OF[type(item)])
    if as_tags and not isinstance(item, Predictions):
        raise InputError("`as_tags` is for predictions")
    if isinstance(item, SoftLabels | Predictions):
        require_finite(item.R if isinstance(item, SoftLabels) else item.scores, "scores")
    if isinstance(item, Dataset):
        _save_data(item, path, registry.FORMATS[format], monitor)
    elif isinstance(item, Model) or (format == "npz" and not isinstance(item, Suggestions)):
        with writing(path) as file:
            write_npz(item, file)
    elif data is None or (isinstance(item, Predictions) and item.labels is None):
        raise InputError(f"{os.fspath(path)}: named scores and their `data` are needed to write {format}")
    elif format == "arff" and not isinstance(item, Suggestions):
        from ..artifacts.arff_scores import write_scores

        with _writing(path, item.labels or ()) as file:
            write_scores(item, data, file)
    else:
        with writing(path) as file:
            _write_sheet(item, data, file, "\t" if format == "tsv" else ",", as_tags)


def _save_data(data: Dataset, path: PathLike, format: registry.Format, monitor: Monitor) -> None:
    with _writing(path, data.labels if format.xml else (), ordered=format.name == "libsvm") as file:
        registry.function(str(format.writer))(data, file)
    if data.filled is not None and data.filled.any() and not format.marks_fills:
        monitor.note(f"{format.name} cannot mark which cells are guesses; keep the original to train and evaluate on")


def _write_sheet(
    item: SoftLabels | Predictions | Suggestions, data: Dataset, file: IO[bytes], delimiter: str, as_tags: bool
) -> None:
    from ..artifacts import csv_scores, worklists

    if isinstance(item, Predictions):
        csv_scores.write_predictions([(item, data)], file, delimiter, "tags" if as_tags else "all", SILENT)
    elif isinstance(item, SoftLabels):
        worklists.write_long(item, data, file, delimiter)
    else:
        worklists.write_suggestions(item, data, file, delimiter)


def save_suspects(suspects: Sequence[Suspect], data: Dataset, path: PathLike) -> None:
    from ..artifacts.worklists import write_suspects

    with writing(path) as file:
        write_suspects(suspects, data, file)


@contextmanager
def _writing(path: PathLike, labels: Sequence[str], ordered: bool = False) -> Iterator[IO[bytes]]:
    """With a MULAN XML beside the file, if there are labels for one."""
    wanted = labels and not is_stream(path) and mulan.needed_xml(path, labels, ordered)
    with writing(path) as file:
        yield file
        file.flush()
        # Asked again, since another run may have written the XML meanwhile.
        if wanted and (xml := mulan.needed_xml(path, labels, ordered)):
            mulan.write_xml(xml, labels)
