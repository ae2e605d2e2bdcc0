"""Models, soft labels and predictions as named arrays with a JSON header. docs/formats.md lists the fields."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import IO, Any, TypeAlias

import numpy as np

from ..arrays import Array
from ..data.cells import Cells
from ..data.table import Attribute
from ..errors import InputError
from ..features.encoding import Encoder
from ..features.kernel import Kernel
from ..features.scaling import Scaler
from ..learning.task import HeldOut, Tuning
from ..methods import method_for
from ..numerics.solver import Solution
from ..results import Model, Origin, Predictions, SoftLabels, Summary
from ..settings import Settings
from ..version import VERSION

FORMAT_VERSION = 1

Artifact: TypeAlias = Model | SoftLabels | Predictions
Meta: TypeAlias = dict[str, Any]

KINDS: dict[type, str] = {Model: "model", SoftLabels: "soft labels", Predictions: "predictions"}


def write_npz(artifact: Artifact, file: IO[bytes]) -> None:
    meta, arrays = pack(artifact)
    np.savez(file, meta=np.array(json.dumps(meta)), **arrays)  # type: ignore[arg-type]


def from_npz(arrays: Mapping[str, Array], source: str) -> Artifact:
    try:
        meta = json.loads(arrays["meta"].item())
    except (KeyError, TypeError, ValueError, RecursionError):
        meta = None
    return unpack(meta, arrays, source)


def pack(artifact: Artifact) -> tuple[Meta, dict[str, Array]]:
    if isinstance(artifact, Model):
        meta, arrays = _pack_model(artifact)
    elif isinstance(artifact, SoftLabels):
        meta, arrays = _pack_soft_labels(artifact)
    else:
        meta = {"origin": artifact.origin, "rows_seen": artifact.rows_seen, "on_training": artifact.on_training_rows}
        arrays = {"scores": artifact.scores, "predictions": artifact.predictions}
    arrays["labels"] = artifact.labels and np.array(artifact.labels)
    head = {"kind": KINDS[type(artifact)], "format_version": FORMAT_VERSION, "program": "slrlsf", "version": VERSION}
    return head | meta, {name: array for name, array in arrays.items() if array is not None}


def unpack(meta: Any, arrays: Mapping[str, Array], source: str) -> Artifact:
    if not isinstance(meta, dict) or meta.get("kind") not in tuple(KINDS.values()):
        raise InputError(f"{source}: was not written by slrlsf; give a file from train, softlabel or predict")
    if meta.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{source}: has format version {meta.get('format_version')}, from a newer slrlsf; this one reads "
            f"version {FORMAT_VERSION}, so upgrade it"
        )
    unpacker: dict[str, Callable[[Meta, _Fields], Artifact]] = {
        "model": _unpack_model,
        "soft labels": _unpack_soft_labels,
        "predictions": _unpack_predictions,
    }
    try:
        return unpacker[meta["kind"]](meta, _Fields(arrays))
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{source}: this file of {meta['kind']} is damaged ({problem}); make it again") from None


class _Fields:
    """Hands out arrays, having checked type, finiteness and shape. A named size must agree wherever it is used."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays
        self.sizes: dict[str, int] = {}

    def __call__(self, name: str, *shape: str, kinds: str = "f") -> Array:
        array = self._arrays[name]
        if array.dtype.kind not in kinds or array.ndim != len(shape):
            raise ValueError(f"{name} has the wrong type")
        if any(self.sizes.setdefault(axis, size) != size for axis, size in zip(shape, array.shape, strict=True)):
            raise ValueError(f"{name} has the wrong shape")
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise ValueError(f"{name} holds NaN or infinity")
        return array

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def indices(self, name: str, axis: str, bound: int) -> Array:
        array = self(name, axis, kinds="i")
        if len(array) and not 0 <= array.min() <= array.max() < bound:
            raise ValueError(f"{name} is out of range")
        return array

    def labels(self) -> tuple[str, ...]:
        labels = tuple(self("labels", "labels", kinds="U").tolist())
        if not labels or len(set(labels)) < len(labels):
            raise ValueError("its labels are not distinct")
        return labels


def _settings(fields: Meta) -> Settings:
    settings = Settings(**fields)
    method_for(settings)
    return settings


def _origin(fields: Any) -> Origin | None:
    return None if fields is None else Origin(tuple(map(str, fields[0])), str(fields[1]))


def _pack_model(model: Model) -> tuple[Meta, dict[str, Any]]:
    scaler, kernel = model.scaler, model.kernel
    meta = {
        "settings": asdict(model.settings),
        "summary": asdict(model.summary),
        "probabilistic": model.probabilistic,
        "attributes": [a.name if a.kind == "numeric" else [a.name, a.values] for a in model.encoder.attributes],
        "left_out": model.left_out,
        "scale": scaler.kind,
        "sparse": scaler.sparse,
    }
    arrays = {
        "W": model.W,
        "b": model.b,
        "C": model.C,
        "threshold": model.threshold,
        "features": np.array(model.encoder.column_names, str),
        "objective": model.history[:, 1],
        "objective_iterations": model.history[:, 0].astype(np.int64),
        "means": model.encoder.means,
        "scale_columns": scaler.columns,
        "scale_weights": scaler.weights,
        "scale_knots": scaler.knots,
        "scale_levels": scaler.levels,
        "row_hashes": model.row_hashes,
    }
    if kernel:
        landmarks = Cells.from_matrix(kernel.landmarks)
        arrays |= {
            "kernel_weights": kernel.projection,
            "kernel_stretch": kernel.stretch,
            "landmark_rows": landmarks.rows(),
            "landmark_columns": landmarks.columns,
            "landmark_values": landmarks.values,
        }
    return meta, arrays


def _unpack_model(meta: Meta, field: _Fields) -> Model:
    attributes = tuple(
        Attribute(item) if isinstance(item, str) else Attribute(str(item[0]), "nominal", tuple(map(str, item[1])))
        for item in meta["attributes"]
    )
    encoder = Encoder(attributes, field("means", "features"))
    columns = field.indices("scale_columns", "used", len(encoder.means))
    weights, knots = field("scale_weights", "weighted"), field("scale_knots", "ranked", "knots")
    if len(encoder.column_names) != len(encoder.means) or len(weights) + len(knots) != len(np.unique(columns)):
        raise ValueError("its preprocessing does not match its features")
    scaler = Scaler(meta["scale"], columns, weights, knots, field("scale_levels", "ranked", "knots"), meta["sparse"])
    kernel = None
    if "kernel_weights" in field:
        projection = field("kernel_weights", "landmarks", "labels")
        landmarks = Cells.from_unordered(
            field.indices("landmark_rows", "entries", len(projection)),
            field.indices("landmark_columns", "entries", len(columns)),
            field("landmark_values", "entries"),
            (len(projection), len(columns)),
        )
        kernel = Kernel(
            landmarks.csr() if scaler.sparse else landmarks.dense(), field("kernel_stretch", "used"), projection
        )
    summary: Meta = {
        name: tuple(value) if isinstance(value, list) else value for name, value in meta["summary"].items()
    }
    return Model(
        labels=field.labels(),
        W=field("W", "features", "labels"),
        b=field("b", "labels"),
        C=field("C", "labels", "labels"),
        threshold=field("threshold", "labels"),
        probabilistic=bool(meta["probabilistic"]),
        encoder=encoder,
        scaler=scaler,
        kernel=kernel,
        settings=_settings(meta["settings"]),
        summary=Summary(**summary),
        history=np.column_stack([field("objective_iterations", "steps", kinds="i"), field("objective", "steps")]),
        row_hashes=field("row_hashes", "rows", kinds="u"),
        left_out=tuple(meta["left_out"]),
    )


def _pack_soft_labels(soft: SoftLabels) -> tuple[Meta, dict[str, Any]]:
    tuning = soft.tuning
    meta: Meta = {
        "settings": soft.settings and asdict(soft.settings),
        "origin": soft.origin,
        "label_digest": soft.label_digest,
        "cut": soft.cut,
        "tuning": tuning and {"penalties": tuning.penalties, "tuned": tuning.tuned, "kernel": tuning.kernel},
    }
    arrays = {"R": soft.R, "known": soft.known}
    if tuning and tuning.start:
        arrays |= {"start": tuning.start.theta, "start_curvature": tuning.start.curvature}
    if tuning and tuning.held_out:
        arrays |= {"held_out_rows": tuning.held_out.rows, "held_out_scores": tuning.held_out.scores}
    return meta, arrays


def _unpack_soft_labels(meta: Meta, field: _Fields) -> SoftLabels:
    R, settings = field("R", "rows", "labels"), meta["settings"] and _settings(meta["settings"])
    tuning = start = held_out = None
    if "start" in field:
        start = Solution(field("start", "coefficients", "labels"), field("start_curvature", "labels"))
    if "held_out_rows" in field:
        held_out = HeldOut(field.indices("held_out_rows", "held", len(R)), field("held_out_scores", "held", "labels"))
    if found := meta["tuning"]:
        penalties = Settings(**{name: found["penalties"][name] for name in method_for(settings).penalties})
        shape = found["kernel"] and (float(found["kernel"][0]), float(found["kernel"][1]))
        tuning = Tuning(penalties.given_penalties, tuple(found["tuned"]), 0.0, start, held_out, shape)
    known = field("known", "rows", "labels", kinds="biu").astype(bool) if "known" in field else None
    cut = None if meta["cut"] is None else float(meta["cut"])
    return SoftLabels(field.labels(), R, known, _origin(meta["origin"]), meta["label_digest"], settings, tuning, cut)


def _unpack_predictions(meta: Meta, field: _Fields) -> Predictions:
    return Predictions(
        field.labels() if "labels" in field else None,
        field("scores", "rows", "labels"),
        field("predictions", "rows", "labels", kinds="biu").astype(np.int8) if "predictions" in field else None,
        _origin(meta["origin"]),
        None if meta["rows_seen"] is None else int(meta["rows_seen"]),
        None if meta["on_training"] is None else bool(meta["on_training"]),
    )
