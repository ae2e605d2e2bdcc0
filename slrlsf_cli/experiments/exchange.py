"""Folds out to a researcher's own method, and its scores back in."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data.dataset import Dataset, zero_one
from ..data.fingerprints import digest
from ..data.kinds import decide_schema
from ..errors import InputError, require_choice
from ..features.exporting import numeric_form
from ..files.inputs import load
from ..files.outputs import save
from ..formats.paths import check_output
from ..formats.streams import PathLike, make_folder, writing
from ..model.prediction import Predictions
from ..monitor import SILENT, Monitor
from .plan import Study
from .protocol import Run
from .running import Outcome

EXPORT_FORMATS = ("arff", "npz", "mat")
_SCORE_SUFFIXES = (".npy", ".mat", ".csv")


def export(
    study: Study,
    folder: PathLike,
    format: str = "arff",
    inputs: Sequence[PathLike | None] = (),
    monitor: Monitor = SILENT,
) -> None:
    """Write STEM-train and STEM-test for each fold. NPZ and `.mat` get the encoded, unscaled features.

    Nothing is written if a file would replace one of `inputs`.
    """
    require_choice("--export-format", format, EXPORT_FORMATS)
    folder, stem = make_folder(folder), study.protocol.stem
    paths = {run: [folder / f"{stem(run)}-{side}.{format}" for side in ("train", "test")] for run in study.folds()}
    for path in (path for pair in paths.values() for path in pair):
        check_output(path, inputs)
    for done, (run, pair) in enumerate(paths.items()):
        monitor.progress("Exporting", done, len(paths))
        sides = study.sides(run)[:2]
        for path, side in zip(pair, sides if format == "arff" else _encoded(*sides), strict=True):
            (_save_arrays if format == "npz" else save)(side, path)


def _encoded(train: Dataset, test: Dataset) -> list[Dataset]:
    as_numbers = numeric_form(decide_schema(train), train.features)
    return [replace(side, features=as_numbers(side.features)) for side in (train, test)]


def _save_arrays(data: Dataset, path: Path) -> None:
    arrays = {"Y": zero_one(data.Y), "known": data.Y != 0, "labels": data.labels, "features": data.features.names}
    if data.features.sparse:
        # The names are SciPy's, so scipy.sparse.load_npz reads X from this file.
        cells = data.features.cells.sparse()
        shape = (cells.n_rows, cells.n_columns)
        arrays |= {
            "format": b"csr",
            "shape": shape,
            "data": cells.values,
            "indices": cells.columns,
            "indptr": cells.starts,
        }
    else:
        arrays["X"] = data.features.cells.dense()
    with writing(path) as file:
        np.savez(file, **arrays)


def judge(study: Study, run: Run, folder: PathLike) -> Outcome:
    """Evaluate the matrix of scores that another program saved for a fold's test rows."""
    own = study.protocol.stem(run)
    stems = (own, f"{own}-scores")
    found = [path for stem in stems for suffix in _SCORE_SUFFIXES if (path := Path(folder, stem + suffix)).is_file()]
    try:
        if len(found) != 1:
            raise InputError(f"{folder}: needs exactly one of {own}.npy, .mat and .csv, but has {len(found)}")
        scores = load(found[0])
        if not isinstance(scores, Predictions):
            raise InputError(f"{found[0]}: holds no matrix of scores")
        metrics = study.protocol.figures(study.sides(run), scores)
        return Outcome(run, {**metrics, "scores_digest": f"d{digest(scores.scores)[:16]}"})
    except InputError as error:
        return Outcome(run, {}, str(error))
