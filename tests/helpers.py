import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from scipy import sparse

import slrlsf_cli as slr

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "sample_data"
DATA = ROOT / "tests" / "data"
COMMAND = [sys.executable, "-m", "slrlsf_cli"]


def run(*arguments, status=0, **options):
    """Run the command as a process. Its output is bytes and its messages are text."""
    options.setdefault("stdout", subprocess.PIPE)
    done = subprocess.run([*COMMAND, *map(str, arguments)], stderr=subprocess.PIPE, timeout=180, **options)
    done.stderr = done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def refused(*arguments, **options):
    return run(*arguments, status=2, **options).stderr


def report(*arguments, **options):
    return json.loads(run(*arguments, "--json", **options).stdout)


def shell(script):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done


def rows_of(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def written(name, content):
    path = Path(name)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def sheet(text, name="in.csv", **options):
    """Read a small CSV, whose labels are a and b unless the options say otherwise."""
    return slr.read(written(name, text), **({} if {"tags", "like"} & set(options) else {"labels": "a,b"}) | options)


def column(cells, delimiter=";", **options):
    """Read one column, v, beside two labels."""
    lines = [("v", "a", "b"), *((cell, str(k % 2), "1") for k, cell in enumerate(cells))]
    return sheet("".join(delimiter.join(line) + "\n" for line in lines), **options)


def problem(seed=0, n=120, d=15, n_labels=4, hidden=0.0, density=1.0):
    """Features, and labels of 1, 0 and NaN that depend on a few of them."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d)) * (rng.random((n, d)) < density)
    X = X if density == 1 else np.abs(X)
    W = 2 * rng.standard_normal((d, n_labels)) * (rng.random((d, n_labels)) < 0.4)
    scores = X @ W
    Y = (scores - scores.mean(axis=0) + rng.logistic(size=scores.shape) > 1).astype(float)
    Y[rng.random(Y.shape) < hidden] = np.nan
    return (X if density == 1 else sparse.csr_array(X)), Y


def dataset(*arguments, **options):
    return slr.Dataset.from_arrays(*problem(*arguments, **options))


def content(data):
    """All that a data set says, for comparisons."""
    return data.features.names, data.features.decoded(), list(data.labels), data.Y.tolist()


class Notes(slr.Monitor):
    def __init__(self):
        self.text = ""

    def note(self, message):
        self.text += message + "\n"
