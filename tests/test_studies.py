"""`cv` and `compare`, as real processes."""

import html.parser
import subprocess
import time
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, refused, report, rows_of, run, written
from scipy import sparse
from scipy.io import loadmat

import slrlsf_cli as slr

pytestmark = pytest.mark.usefixtures("here")

SMALL = ("cv", "train.arff", "--folds", "2", "--jobs", "1", "--method", "lr-lsf")
LARGE = ("cv", "train.arff", "test.arff", "--method", "slr-lsf-plus,lsml", "--rate", "0,0.3,0.6", "--folds", "4")


def results(path):
    return [{name: value for name, value in row.items() if name != "seconds"} for row in rows_of(path)]


def wait_for_rows(path, count):
    deadline = time.monotonic() + 90
    while not (Path(path).exists() and Path(path).read_bytes().count(b"\n") > count):
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(scope="module")
def expected(tmp_path_factory, tracks, tracks_test):
    folder = tmp_path_factory.mktemp("study")
    slr.save(tracks, folder / "train.arff")
    slr.save(tracks_test, folder / "test.arff")
    run(*LARGE, "--jobs", 1, "-o", "all.csv", cwd=folder)
    return results(folder / "all.csv")


def test_every_combination_is_run_with_the_penalties_that_each_method_uses():
    run(*SMALL, "--method", "llsf", "--lambda2", "0,0.1", "--rate", "0", "--rate", "0.5", "-o", "r.csv")
    found = {(row["method"], row["penalties"], row["missing_rate"], row["fold"]) for row in rows_of("r.csv")}
    variants = [("llsf", ""), ("lr-lsf", "lambda2=0"), ("lr-lsf", "lambda2=0.1")]
    assert found == {(*variant, rate, fold) for variant, rate, fold in product(variants, ["0.0", "0.5"], "12")}
    assert report("compare", "r.csv")["methods"] == ["llsf", "lr-lsf lambda2=0", "lr-lsf lambda2=0.1"]
    assert "--lambda4" in refused(*SMALL, "--lambda4", 1)


def test_a_rerun_after_a_kill_does_only_what_is_missing(expected):
    with subprocess.Popen([*COMMAND, *LARGE, "--jobs", "2", "-o", "r.csv"], stderr=subprocess.PIPE) as process:
        wait_for_rows("r.csv", 3)
        process.kill()
        process.communicate(timeout=30)
    before = rows_of("r.csv")
    assert len(before) < len(expected)
    with open("r.csv", "a") as file:
        file.write("train,lsml,0.6,4,0.1")
    assert f"{len(before)} of {len(expected)} runs are already" in run(*LARGE, "-o", "r.csv").stderr
    assert results("r.csv") == expected
    assert all(row in rows_of("r.csv") for row in before)


def test_rows_of_other_data_or_settings_are_never_mixed_in(masked):
    run(*SMALL, "-o", "r.csv")
    before = Path("r.csv").read_bytes()
    for option, value in (("seed", 1), ("scheme", "stratified"), ("scale", "none"), ("folds", 3)):
        assert option in refused(*SMALL, f"--{option}", value, "-o", "r.csv")
    slr.save(masked, "train.arff")
    assert "other data" in refused(*SMALL, "-o", "r.csv")
    assert Path("r.csv").read_bytes() == before
    assert "another output" in refused(*SMALL, "-o", written("mine.csv", "my,notes"))
    assert Path("mine.csv").read_text() == "my,notes"


def test_a_failed_run_does_not_lose_the_others():
    assert "lr-lsf failed on train-rate1-fold2" in refused(*SMALL, "--rate", "0,1", "-o", "r.csv")
    assert [row["missing_rate"] for row in rows_of("r.csv")] == ["0.0", "0.0"]


def test_an_outside_method_joins_on_equal_terms():
    run(*SMALL, "--rate", 0.4, "--export", "folds")
    Path("mine").mkdir()
    for stem in ("train-rate0.4-fold1", "train-rate0.4-fold2"):
        train, test = slr.read(f"folds/{stem}-train.arff"), slr.read(f"folds/{stem}-test.arff")
        assert ((train.Y == 0).mean(), test.Y.all()) == (pytest.approx(0.4), True)
        np.save(f"mine/{stem}.npy", slr.predict(slr.train(train, method="lr-lsf"), test).scores)
    command = (*SMALL, "--rate", 0.4, "--scores", "own=mine", "-o", "r.csv")
    run(*command)
    rows = rows_of("r.csv")
    assert [row["method"] for row in rows] == ["lr-lsf"] * 2 + ["own"] * 2
    assert [row["average_precision"] for row in rows[:2]] == [row["average_precision"] for row in rows[2:]]
    assert "hamming_loss is missing" in run("compare", "r.csv").stderr
    assert "train-seed1-rate0.4-fold1.npy" in refused(*command[:-1], "other.csv", "--seed", 1)
    np.save("mine/train-rate0.4-fold1.npy", np.ones((200, 6)))
    assert "other scores" in refused(*command)


def test_folds_as_npz_and_mat_mark_unknown_entries():
    run("convert", "train.arff", "--sparse", "-o", "thin.arff")
    for format in ("npz", "mat"):
        run("cv", "train.arff", "thin.arff", "--folds", 2, "--rate", 0.4, "--export", ".", "--export-format", format)
    arrays, variables = np.load("train-rate0.4-fold1-train.npz"), loadmat("train-rate0.4-fold1-train.mat")
    assert (arrays["X"] == variables["data"]).all()
    assert (arrays["X"] == sparse.load_npz("thin-rate0.4-fold1-train.npz").toarray()).all()
    assert (np.isnan(arrays["Y"]) == (variables["target"].T == 0)).all()
    assert arrays["known"].mean() == pytest.approx(0.6)


def test_a_dask_cluster_gives_the_local_results_and_survives_a_lost_worker(expected, tmp_path_factory, monkeypatch):
    distributed = pytest.importorskip("distributed")
    folder = Path.cwd()
    # The workers start in an empty folder, so they cannot read the data from disk.
    monkeypatch.chdir(tmp_path_factory.mktemp("workers"))
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0", "dashboard": False},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as cluster:
        command = [*COMMAND, *LARGE, "--scheduler", cluster.scheduler_address, "-o", "r.csv"]
        with subprocess.Popen(command, cwd=folder) as process:
            wait_for_rows(folder / "r.csv", 2)
            cluster.workers[0].process.process._process.kill()
            assert len(rows_of(folder / "r.csv")) < len(expected)
            assert process.wait(120) == 0
    assert results(folder / "r.csv") == expected


def test_a_cluster_without_a_worker_is_pointed_out():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=0, threads_per_worker=1, silence_logs=50, **options) as cluster:
        command = [*COMMAND, *SMALL, "--scheduler", cluster.scheduler_address, "-o", "r.csv"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            assert any("waiting for a worker" in line for line in process.stderr)
            cluster.scale(1)
            assert process.wait(120) == 0
    assert len(rows_of("r.csv")) == 2


@pytest.mark.parametrize("jobs", [1, 2])
def test_each_note_of_training_is_shown_once(jobs):
    messages = run("cv", "train.arff", "--folds", 3, "--scheme", "positives", "--jobs", jobs, "-o", "r.csv").stderr
    assert "empty cells: ticks" in messages
    assert messages.count("not used as features") == 1
    assert len(set(messages.splitlines())) == len(messages.splitlines())


def test_export_never_overwrites_an_input():
    before = Path("test.arff").read_bytes()
    written("train-rate0-fold2-test.arff", before)
    written("train-rate0-fold2-test.xml", Path("test.xml").read_bytes())
    assert "also an input" in refused("cv", "train.arff", "train-rate0-fold2-test.arff", "--export", ".")
    assert Path("train-rate0-fold2-test.arff").read_bytes() == before
    assert not Path("train-rate0-fold1-train.arff").exists()


def grid(names=("good", "fair", "poor"), extra=""):
    """`good` wins on three sets of four."""
    lines = ["dataset,method,missing_rate,fold,average_precision,one_error" + extra]
    for d, (m, name), rate, fold in product(range(4), enumerate(names), (0, 0.5), (1, 2)):
        value = 0.8 - 0.1 * (m if d else 2 - m) - rate / 5 + fold / 100
        lines.append(f'set{d},"{name}",{rate},{fold},{value:.3f},{1 - value:.3f}' + ",uniform" * bool(extra))
    return lines


def test_tables_and_tests():
    written("r.csv", "\n".join(grid()))
    found = report("compare", "r.csv")
    assert found["tables"]["average_precision"]["set1"]["good"] == pytest.approx(
        {"mean": 0.765, "std": 0.01 / 2**0.5, "best": True}
    )
    for test in found["tests"].values():
        assert test["mean_ranks"] == {"good": 1.5, "fair": 2, "poor": 2.5}
        assert [test[key] for key in ("friedman_f", "p_value", "critical_difference")] == pytest.approx(
            [1, 27 / 64, 1.657], abs=1e-3
        )
    assert report("compare", "r.csv", "--pool-rates")["tests"]["one_error"]["n"] == 8
    assert b"*0.8150 \xc2\xb1 0.0071" in run("compare", "r.csv", "--rate", 0).stdout
    written("eu.csv", "\n".join(grid()).replace(",", ";").replace(".", ",").replace("one_error", "Minutes"))
    assert report("compare", "eu.csv", "--metric", "minutes:min")["tests"]["minutes"] == found["tests"]["one_error"]


def test_incomplete_repeated_and_mixed_results_are_refused():
    lines = grid(extra=",scheme")
    assert "poor on set3 at rate 0.5, fold 2" in refused("compare", written("r.csv", "\n".join(lines[:-1])))
    assert report("compare", "r.csv", "--rate", 0)["missing_rates"] == [0]
    assert "repeats" in refused("compare", written("r.csv", "\n".join([*lines, lines[-1]])))
    assert "scheme" in refused("compare", written("r.csv", "\n".join(lines).replace("uniform", "positives", 1)))


def test_names_stay_text_in_every_report():
    names = ("<script>alert(1)</script>", r"$\frac_{ & 50%", "[bold]a|b\x1b[0m")
    written("r.csv", "\n".join(grid(names)))
    table = run("compare", "r.csv", "--html", "page.html", "--plot", "figures", "--plot-format", "svg").stdout.decode()
    assert r"[bold]a|b\x1b[0m" in table
    assert r"\$\textbackslash{}frac\_\{ \& 50\%" in run("compare", "r.csv", "--format", "latex").stdout.decode()
    assert r"\[bold\]a\|b" in run("compare", "r.csv", "--format", "markdown").stdout.decode()
    assert r"$\frac_{ &amp; 50%" in Path("figures/one_error-missing-rate.svg").read_text()
    tags = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes).get("src", "data:")))
    parser.feed(Path("page.html").read_text())
    assert "script" not in dict(tags)
    assert [source[:5] for tag, source in tags if tag == "img"] == ["data:"] * 4


def test_the_papers_figures():
    run(*SMALL, "--method", "slr-lsf", "--rate", "0,0.5", "-o", "a.csv")
    run("cv", "train.arff", "--folds", 2, "--jobs", 1, "--rate", "0,0.5", "--lambda3", "0.01,1", "-o", "a.csv")
    run("compare", "a.csv", "--metric", "coverage", "--pool-rates", "--plot", "figures")
    kinds = {path.stem.removeprefix("coverage-") for path in Path("figures").iterdir()}
    assert kinds == {"missing-rate", "ablation", "sensitivity-lambda3", "critical-difference"}
