"""Any file that slrlsf writes, by its suffix."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from ..artifacts import arff_scores
from ..artifacts.container import Artifact, write_npz
from ..data.dataset import Dataset
from ..errors import InputError
from ..formats import mulan, registry
from ..formats.paths import output_format
from ..formats.streams import PathLike, is_stream, writing
from ..model.model import Model
from ..model.prediction import Predictions, require_finite
from ..training.review import Suspect
from ..training.soft_labels import SoftLabels

FORMATS_OF: dict[type, tuple[str, ...]] = {
    Dataset: registry.WRITTEN,
    Model: ("npz",),
    SoftLabels: ("npz", "arff"),
    Predictions: ("npz", "arff", "csv", "tsv"),
}


def save(item: Dataset | Artifact, path: PathLike, *, format: str | None = None, data: Dataset | None = None) -> None:
    """Write a data set (ARFF, CSV, TSV, `.mat`, LIBSVM) or an artifact (NPZ), whole or not at all.

    Soft labels and predictions can also go to ARFF, and predictions to CSV, beside the rows of their `data`. A CSV
    carries the attributes that the model did not use.
    """
    format = output_format(path, format, FORMATS_OF[type(item)])
    if isinstance(item, Dataset):
        own = registry.FORMATS[format]
        with _writing(path, item.labels if own.xml else (), ordered=format == "libsvm") as file:
            registry.function(str(own.writer))(item, file)
        return
    if not isinstance(item, Model):
        require_finite(item.R if isinstance(item, SoftLabels) else item.scores, "scores")
    if format == "npz" or isinstance(item, Model):
        with writing(path) as file:
            write_npz(item, file)
    elif data is None or item.labels is None:
        raise InputError(f"{os.fspath(path)}: named scores and their `data` are needed to write {format}")
    elif format == "arff" or isinstance(item, SoftLabels):
        with _writing(path, item.labels) as file:
            arff_scores.write_scores(item, data, file)
    else:
        from ..artifacts.csv_scores import write_predictions

        with writing(path) as file:
            write_predictions(item, data, file, "\t" if format == "tsv" else ",")


def save_suspects(suspects: Sequence[Suspect], data: Dataset, path: PathLike) -> None:
    from ..artifacts.csv_scores import write_suspects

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
