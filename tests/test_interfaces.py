"""The commands, the API and the estimator share their options, and behave on every platform."""

import ast
import errno
import inspect
import io
import ntpath
import os
import re
import sys
import threading
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from helpers import ROOT, dataset, refused, run
from threadpoolctl import threadpool_info, threadpool_limits

import slrlsf_cli as slr
from slrlsf_cli import cli
from slrlsf_cli.commands import flags, split
from slrlsf_cli.estimator import SLRLSFClassifier
from slrlsf_cli.formats import streams
from slrlsf_cli.settings import InputOptions

pytestmark = pytest.mark.usefixtures("here")


def test_each_option_reaches_every_interface():
    assert {"read", "train", "Dataset"} <= set(dir(slr))
    settings, reading = ({own.name for own in fields(kind)} for kind in (slr.Settings, InputOptions))
    for function in (slr.train, slr.recover, slr.fill, slr.suspects, slr.read):
        parameters = inspect.signature(function).parameters
        assert (reading if function is slr.read else settings) <= set(parameters)
        assert all(own.kind != own.VAR_KEYWORD and own.annotation is not own.empty for own in parameters.values())
    assert set(SLRLSFClassifier().get_params()) == settings - {"seed"} | {"random_state", "n_jobs"}
    offered = set(re.findall(r"--[\w-]+", run("train", "--help").stdout.decode()))
    assert set(map(flags.flag, settings | reading)) <= offered


def test_the_api_names_keywords_and_the_commands_flags(masked):
    with pytest.raises(TypeError, match=r"train\(\).*'lambda'"):
        slr.train(masked, **{"lambda": 1})
    with pytest.raises(slr.InputError, match=r"^`max_features` must"):
        slr.train(masked, max_features=0)
    assert "slrlsf: --max-features must" in refused("train", "train.arff", "--max-features", 0, "-o", "m.npz")


def test_every_keyword_in_a_message_has_a_flag():
    messages = []
    for path in (ROOT / "slrlsf_cli").rglob("*.py"):
        tree = ast.parse(path.read_bytes())
        documentation = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
        messages += [n.value for n in ast.walk(tree) if isinstance(n, ast.Constant) and n not in documentation]
    keywords = {name for text in messages if isinstance(text, str) for name in re.findall(r"`(\w+)[`=]", text)}
    python_only = {"data", "metric", "n_jobs", "random_state"}
    assert {name for name in keywords if flags.with_flags(f"`{name}`").startswith("`")} == python_only


def test_the_api_takes_a_list_of_labels_and_refuses_nan_scores(tracks):
    assert slr.read("train.arff", labels=["jazz", "rock"]).labels == ("rock", "jazz")
    scores = np.where(tracks.Y > 0, np.nan, 0.0)
    for result in (slr.Predictions(tracks.labels, scores), slr.SoftLabels(tracks.labels, scores)):
        with pytest.raises(slr.InputError, match="NaN"):
            slr.evaluate(result, tracks)


def test_fits_that_overlap_leave_blas_as_they_found_it():
    first_in, second_in, first_out = (threading.Event() for _ in range(3))

    def fit(announce, wait_for):
        class Pause(slr.Monitor):
            def progress(self, *_):
                announce.set()
                wait_for.wait(30)

        slr.train(dataset(), monitor=Pause())

    with threadpool_limits(2):
        before = threadpool_info()
        second = threading.Thread(target=lambda: (first_in.wait(30), fit(second_in, first_out)))
        second.start()
        fit(first_in, second_in)
        first_out.set()
        second.join()
        assert threadpool_info() == before


def test_dense_data_stays_dense(tracks, monkeypatch):
    data = dataset(hidden=0.2)
    monkeypatch.setattr(type(data.features.cells), "sparse", lambda _: pytest.fail("made sparse"))
    assert slr.predict(slr.train(data), data).scores.shape == (120, 4)


def test_results_are_closed_before_they_are_replaced(monkeypatch):
    def replace_as_on_windows(draft, target):
        if str(target) in [file.path for file in psutil.Process().open_files()]:
            raise PermissionError(errno.EACCES, "in use")
        os.replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace_as_on_windows)
    assert cli.run(["cv", "train.arff", "--folds", "2", "--jobs", "1", "-o", "r.csv"]) == 0


@pytest.mark.parametrize("folder", ["parts/", "parts\\"])
def test_either_slash_names_a_folder_on_windows(folder, monkeypatch):
    monkeypatch.setattr(split, "os", SimpleNamespace(path=ntpath))
    assert ntpath.normpath(split.stem_and_format("in.csv", folder)[0]) == "parts\\in"


def test_a_closed_pipe_on_windows(monkeypatch):
    class Gone(io.BytesIO):
        def write(self, _):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(streams, "open", lambda *_, **__: Gone(), raising=False)
    monkeypatch.setattr(streams, "sys", SimpleNamespace(platform="win32"))
    assert cli.run(["--version"]) == 141


def test_typer_reads_the_process_arguments_itself_so_that_windows_gets_wildcards(monkeypatch):
    calls = []
    monkeypatch.setattr(sys, "argv", ["slrlsf", "cv", "*.arff"])
    monkeypatch.setattr(cli, "_parser", lambda _: SimpleNamespace(main=lambda words, _: calls.append(words)))
    assert (cli.run(), calls) == (0, [None])
