"""The rivals: against the figures of their original programs, and tuned beside our own methods."""

import json
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from accuracy import TWELVE, hide
from harness import SLRLSF, MulanSet, mulan_sets, table
from joblib import Parallel, delayed

import slrlsf_cli as slr
from slrlsf_cli.methods import NAMES

_SETS, _RATES = ("emotions", "yeast", "arts"), (0, 0.4)


class Original(NamedTuple):
    features: tuple[str, str, str]
    """For each set: u for unit rows, and 1 for a column of ones."""
    figures: tuple[float, ...]
    """Average precision of the original program, for each set and rate."""
    params: tuple[str, str, str] = ("", "", "")


_ORIGINALS = {
    "mnecm": Original(("", "", ""), (0.8272, 0.7879, 0.7558, 0.7547, 0.6248, 0.5734)),
    "glocal": Original(("u1", "1", ""), (0.7715, 0.7729, 0.7544, 0.7545, 0.5904, 0.5785)),
    "lrmml": Original(("u1", "u1", "u1"), (0.7774, 0.7581, 0.7541, 0.7434, 0.6051, 0.5518)),
    "jlcls": Original(
        ("u", "u1", "u"),
        (0.7655, 0.7492, 0.7540, 0.7351, 0.5965, 0.5549),
        ("alpha=0.03125 beta=0.25 gamma=1.4", "alpha=0.015625 beta=0.25 gamma=1", "alpha=0.00390625 beta=0.25 gamma=1"),
    ),
    "grople": Original(("1", "1", "1"), (0.7587, 0.7485, 0.7498, 0.7469, 0.5967, 0.5873)),
    "glsfl-ldcm": Original(("", "", ""), (0.8140, 0.7958, 0.7577, 0.7497, 0.6174, 0.5637)),
    "lsf-ci": Original(("1", "1", "1"), (0.7813, 0.7500, 0.7562, 0.7455, 0.6135, 0.5859)),
}
_KERNEL_METHODS = ("mnecm", "glsfl-ldcm")


def _write_prepared(item: MulanSet, rate: float, unit_rows: bool) -> None:
    sides = hide(slr.read(item.train), rate), slr.read(item.test)
    matrices = [np.array(side.features.decoded(), float) for side in sides]
    if item.name == "emotions":
        matrices = [(X - matrices[0].min(axis=0)) / np.ptp(matrices[0], axis=0) for X in matrices]
    if unit_rows:
        matrices = [(X + 2.0**-52) / np.linalg.norm(X + 2.0**-52, axis=1, keepdims=True) for X in matrices]
    for name, side, X in zip(("train", "test"), sides, matrices, strict=True):
        Y = np.where(side.Y == 0, np.nan, side.Y > 0)
        slr.save(slr.Dataset.from_arrays(X, Y, labels=side.labels), f"{name}.mat")


def _as_published(method: str, item: MulanSet, rate: float) -> float:
    original, place = _ORIGINALS[method], _SETS.index(item.name)
    _write_prepared(item, rate, "u" in original.features[place])
    params = original.params[place].split()
    if method not in _KERNEL_METHODS:
        params.append(f"ones={int('1' in original.features[place])}")
    options = ["--method", method, "--scale", "none", "--tuning", "none", *(f"--param={own}" for own in params)]
    subprocess.run([SLRLSF, "train", "train.mat", *options, "-q", "-o", "model.npz"], check=True)
    report = subprocess.check_output([SLRLSF, "evaluate", "model.npz", "test.mat", "--json", "-q"])
    return json.loads(report)["average_precision"]


def originals(root: Path) -> None:
    sets = {item.name: item for item in mulan_sets(root)}
    cases = [(name, rate) for name in _SETS for rate in _RATES]

    def rows() -> Iterator[list]:
        for method, original in _ORIGINALS.items():
            ours = np.array([_as_published(method, sets[name], rate) for name, rate in cases])
            cells = (f"{own:.4f} / {theirs:.4f}" for own, theirs in zip(ours, original.figures, strict=True))
            yield [method, *cells, f"{np.abs(ours - original.figures).max():.4f}"]

    header = ["Method", *(f"{name} {rate:.0%}" for name, rate in cases), "Largest gap"]
    table("Average precision, ours / the original program's", header, rows())


def _tuned(method: str, item: MulanSet, rate: float) -> list[float]:
    model = slr.train(hide(slr.read(item.train), rate), method=method, jobs=1)
    metrics = slr.evaluate(model, slr.read(item.test)).metrics
    return [metrics[name] for name in ("average_precision", "ranking_loss", "hamming_loss")]


def published(root: Path) -> None:
    """On the splits and hidden entries of the `accuracy` section."""
    sets, rates = mulan_sets(root, TWELVE), (0, 0.4, 0.8)

    def rows() -> Iterator[list]:
        for method in NAMES:
            found = Parallel(-1)(delayed(_tuned)(method, item, rate) for rate in rates for item in sets)
            means = np.reshape(found, (len(rates), len(sets), -1)).mean(axis=1)
            yield [method, *(" / ".join(f"{value:.4f}" for value in own) for own in means.T)]

    header = ["Method", "Average precision", "Ranking loss", "Hamming loss"]
    table("Every method, tuned, with 0 / 40 / 80% hidden", header, rows())
