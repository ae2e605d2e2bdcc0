"""Folds out to a researcher's own method, and its scores back in."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..data.dataset import Dataset, zero_one
from ..data.fingerprints import digest
from ..errors import InputError, require_choice
from ..evaluation.report import evaluate
from ..features.encoding import Encoder, encoded
from ..formats.inputs import load
from ..formats.outputs import save
from ..formats.streams import PathLike, make_folder, writing
from ..monitor import SILENT, Monitor
from ..results import Predictions
from .plan import Run, Study
from .running import Outcome

EXPORT_FORMATS = ("arff", "npz", "mat")
_SCORE_SUFFIXES = (".npy", ".mat", ".csv")


def export(study: Study, folder: PathLike, format: str = "arff", monitor: Monitor = SILENT) -> None:
    """Write STEM-train and STEM-test for each fold. NPZ and `.mat` get the encoded, unscaled features."""
    require_choice("--export-format", format, EXPORT_FORMATS)
    folder, runs = make_folder(folder), list(study.folds())
    for done, run in enumerate(runs):
        monitor.progress("Exporting", done, len(runs))
        sides = study.sides(run)
        if format != "arff":
            encoder = Encoder.fit(sides[0].features, study.protocol.settings.ignore, SILENT)
            train, test = (replace(side, features=encoded(encoder, side.features)) for side in sides)
            sides = train, test
        for name, side in zip(("train", "test"), sides, strict=True):
            (_save_arrays if format == "npz" else save)(side, folder / f"{study.protocol.stem(run)}-{name}.{format}")


def _save_arrays(data: Dataset, path: Path) -> None:
    cells = data.features.cells
    arrays = {"Y": zero_one(data.Y), "known": data.Y != 0, "labels": data.labels, "features": data.features.names}
    if data.features.sparse:
        # The names are SciPy's, so scipy.sparse.load_npz reads X from this file.
        shape = (cells.n_rows, cells.n_columns)
        arrays |= {
            "format": b"csr",
            "shape": shape,
            "data": cells.values,
            "indices": cells.columns,
            "indptr": cells.starts,
        }
    else:
        arrays["X"] = cells.dense()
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
        assert isinstance(scores, Predictions)
        metrics = evaluate(scores, study.sides(run)[1], convention=study.protocol.convention).metrics
        return Outcome(run, {**metrics, "scores_digest": f"d{digest(scores.scores)[:16]}"})
    except InputError as error:
        return Outcome(run, {}, str(error))
