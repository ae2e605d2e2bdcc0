"""Any file that slrlsf reads."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from ..artifacts.container import KINDS, Artifact, from_npz
from ..data.dataset import Dataset
from ..data.kinds import decide_schema
from ..errors import InputError
from ..formats import registry
from ..formats.datasets import format_of, read_data
from ..formats.npz import NPY_MAGIC, ZIP_MAGIC, read_matrix, read_npz
from ..formats.streams import PathLike, Source, reading
from ..model.model import Model
from ..model.prediction import Predictions, require_finite
from ..monitor import SILENT, Monitor
from ..options import takes
from ..reading.request import Request
from ..settings import InputOptions
from ..training.soft_labels import SoftLabels

Kind = TypeVar("Kind")


@dataclass(kw_only=True)
class _ReadKeywords(InputOptions):
    like: Artifact | Dataset | None = None
    monitor: Monitor = SILENT


@takes(_ReadKeywords)
def read(path: PathLike, **given: Any) -> Dataset:
    """Read a data set. `labels=[]` reads one without labels.

    With `like`, the file is read through the schema of that artifact or data set, and need not name any labels itself.
    """
    keywords = _ReadKeywords(**given)
    return read_dataset(path, keywords, keywords.monitor, like=keywords.like)


def read_dataset(
    path: PathLike,
    options: InputOptions,
    monitor: Monitor,
    *,
    like: Artifact | Dataset | None = None,
    labelling: Literal["required", "optional", "skipped"] = "required",
    as_typed: bool = False,
) -> Dataset:
    schema = decide_schema(like) if isinstance(like, Dataset) else like.schema if like else None
    if labelling == "required" and (hasattr(options.labels, "__len__") and not len(options.labels)):  # type: ignore[arg-type]
        labelling = "optional"
    if labelling == "required" and isinstance(like, Model):
        labelling = "optional"
    request = Request(options, schema, like.labels if like else None, labelling, as_typed, monitor)
    with reading(path) as source:
        return _expect(_content(source, request), Dataset, source.name)


def read_batches(
    path: PathLike, options: InputOptions, monitor: Monitor, model: Model, batch_rows: int | None, as_typed: bool
) -> Iterator[Dataset]:
    """Rows to be scored, without their labels."""
    request = Request(options, model.schema, model.labels, "skipped", as_typed, monitor, batch_rows=batch_rows)
    with reading(path) as source:
        yield from (_expect(found, Dataset, source.name) for found in _contents(source, request))


def load(path: PathLike) -> Artifact:
    """Load a model, soft labels or predictions, or a matrix of scores from `.npy`, `.mat` or CSV."""
    with reading(path) as source:
        result = _scores_or_artifact(source)
    if isinstance(result, Dataset):
        raise InputError(f"{source.name}: holds data, but this argument takes a model, soft labels or predictions")
    if isinstance(result, Predictions) and result.rows_seen is None:
        require_finite(result.scores, f"{source.name}: scores")
        return replace(result, scores=result.scores.astype(float, copy=False))
    return result


def load_model(path: PathLike, *, embed: PathLike | None = None) -> Model:
    """`embed` names the model's sentence encoder, if it is no longer where it was in training."""
    return with_encoder(_expect(load(path), Model, str(path)), embed)


def with_encoder(found: Kind, embed: PathLike | None) -> Kind:
    if embed is None:
        return found
    if not (isinstance(found, Model) and found.featuriser.embeddings):
        raise InputError("`embed` is for a model that uses embeddings, and this is none; give it to train")
    return replace(found, featuriser=found.featuriser.with_encoder_at(os.fspath(embed)))


def load_soft_labels(path: PathLike) -> SoftLabels:
    """Named scores from another program count as soft labels."""
    found = load(path)
    if isinstance(found, Predictions) and found.predictions is None and found.labels:
        return SoftLabels(found.labels, found.scores, ids=found.ids)
    return _expect(found, SoftLabels, str(path))


def inspect(path: PathLike, options: InputOptions, monitor: Monitor) -> Dataset | Artifact:
    with reading(path) as source:
        return _content(source, Request(options, monitor=monitor))


def _expect(found: Artifact | Dataset, kind: type[Kind], name: str) -> Kind:
    if isinstance(found, kind):
        return found
    assert not isinstance(found, Dataset)
    wanted = {Dataset: "data with labels of 0 and 1", Model: "a model from train"}.get(kind, "the output of softlabel")
    what = "a model" if isinstance(found, Model) else f"scores ({KINDS[type(found)]})"
    raise InputError(f"{'standard input' if name == '-' else name}: holds {what}; this argument takes {wanted}")


def _scores_or_artifact(source: Source) -> Artifact | Dataset:
    if source.starts_with(NPY_MAGIC):
        return Predictions(None, read_matrix(source))
    name = None if _is_npz(source, Request()) else format_of(source, Request()).name
    if name in ("csv", "tsv"):
        from ..artifacts.csv_scores import read_scores as read_sheet_of_scores

        return read_sheet_of_scores(source)
    if name == "mat":
        from ..formats.matlab.reader import read_scores

        return Predictions(None, read_scores(source))
    return _content(source, Request(labelling="required" if name == "arff" else "optional"))


def _is_npz(source: Source, request: Request) -> bool:
    """A workbook is a ZIP file too."""
    if source.suffix == "npz":
        return True
    return source.starts_with(ZIP_MAGIC) and format_of(source, request) != registry.FORMATS["xlsx"]


def _content(source: Source, request: Request) -> Dataset | Artifact:
    (found,) = _contents(source, request)
    return found


def _contents(source: Source, request: Request) -> Iterator[Dataset | Artifact]:
    if _is_npz(source, request):
        yield from_npz(read_npz(source), source.name)
        return
    for found in read_data(source, request):
        if isinstance(found, Dataset):
            yield found
        else:
            from ..artifacts.arff_scores import read_scores

            yield read_scores(*found)
