"""An artifact as named arrays under a JSON header."""

import json
from collections.abc import Mapping
from typing import IO, Any, TypeAlias

import numpy as np

from ..arrays import Array
from ..errors import InputError
from ..model.model import Model
from ..model.prediction import Predictions
from ..records import Arrays, Facts, Fields, UnknownPart
from ..training.soft_labels import SoftLabels
from ..version import VERSION
from .migrations import FORMAT_VERSION, migrated

Artifact: TypeAlias = Model | SoftLabels | Predictions

KINDS: dict[type[Artifact], str] = {Model: "model", SoftLabels: "soft labels", Predictions: "predictions"}


def write_npz(artifact: Artifact, file: IO[bytes]) -> None:
    facts, arrays = pack(artifact)
    np.savez(file, meta=np.array(json.dumps(facts)), **arrays)


def from_npz(arrays: Mapping[str, Array], source: str) -> Artifact:
    try:
        facts = json.loads(arrays["meta"].item())
    except (KeyError, TypeError, ValueError, RecursionError):
        facts = None
    return unpack(facts, arrays, source)


def pack(artifact: Artifact) -> tuple[Facts, Arrays]:
    arrays: Arrays = {"labels": artifact.labels and np.array(artifact.labels)}
    head = {"kind": KINDS[type(artifact)], "format_version": FORMAT_VERSION, "program": "slrlsf", "version": VERSION}
    facts = head | artifact.save(arrays)
    return facts, {name: array for name, array in arrays.items() if array is not None}


def only_top_scores(source: str) -> InputError:
    return InputError(f"{source}: holds only each row's top scores; give the model, or predictions of every label")


def unpack(facts: Any, arrays: Mapping[str, Array], source: str) -> Artifact:
    if "top_scores" in arrays:
        raise only_top_scores(source)
    kind = next((own for own, name in KINDS.items() if isinstance(facts, dict) and facts.get("kind") == name), None)
    if kind is None:
        raise InputError(f"{source}: was not written by slrlsf; give a file from train, softlabel or predict")
    if facts.get("format_version") not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{source}: has format version {facts.get('format_version')}, from a newer slrlsf; this one reads "
            f"up to version {FORMAT_VERSION}, so upgrade it"
        )
    try:
        facts, arrays = migrated(facts, arrays)
        return kind.load(facts, Fields(arrays))
    except UnknownPart as part:
        raise InputError(f"{source}: has a part of the kind {part}, from a newer slrlsf, so upgrade this one") from None
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        problem = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{source}: this file of {KINDS[kind]} is damaged ({problem}); make it again") from None
