"""`cv`, as a real process."""

import subprocess
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas
import pytest
from helpers import COMMAND, SAMPLES, problem, refused, report, rows_of, run, written
from scipy import sparse
from scipy.io import loadmat, savemat
from sklearn.metrics import average_precision_score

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
    assert report("compare", "r.csv")["methods"] == ["lr-lsf lambda2=0", "lr-lsf lambda2=0.1", "llsf"]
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


def test_repeats_add_new_folds_to_the_same_file():
    run(*SMALL, "--rate", 0.4, "-o", "r.csv")
    first = rows_of("r.csv")
    assert "2 of 6 runs are already" in run(*SMALL, "--rate", 0.4, "--repeats", 3, "-o", "r.csv").stderr
    rows = rows_of("r.csv")
    assert rows[:2] == first
    assert [(row["repeat"], row["fold"]) for row in rows] == list(zip("112233", "123456", strict=True))
    run(*SMALL, "--repeats", 2, "--export", "folds")
    tested = [set(slr.read(f"folds/train-rate0-fold{k}-test.arff").features.texts("track")) for k in range(1, 5)]
    assert tested[0] | tested[1] == tested[2] | tested[3]
    assert 0.3 < len(tested[0] & tested[2]) / len(tested[0]) < 0.7


def test_a_fixed_test_file_gives_what_train_and_evaluate_give(tracks, tracks_test):
    run("cv", SAMPLES / "tracks-train.arff", "--test", "auto", "--rate", "0,0.4", "--repeats", 2, "-o", "r.csv")
    rows = rows_of("r.csv")
    assert [(row["dataset"], row["folds"], row["fold"]) for row in rows] == [("tracks", "test", k) for k in "1212"]
    expected = slr.evaluate(slr.train(tracks), tracks_test).metrics
    assert {name: float(rows[0][name]) for name in expected} == pytest.approx(expected)
    assert rows[2]["average_precision"] != rows[3]["average_precision"]
    for options, message in (
        (("--test", "train.arff"), "only rows of"),
        (("--test", "test.arff", "--folds", 3), "place of --folds"),
        (("test.arff", "--test", "test.arff"), "one for each"),
        (("--join",), "--join needs --test"),
    ):
        assert message in refused("cv", "train.arff", *options)


def test_the_two_parts_of_a_mat_file_are_found():
    X, Y = problem(n=90)
    savemat("both.mat", {"train_data": X[:60], "train_target": Y[:60].T, "test_data": X[60:], "test_target": Y[60:].T})
    run("cv", "both.mat", "--test", "auto", "--export", "folds")
    assert slr.read("folds/both-rate0-repeat1-test.arff").n_rows == 30
    assert report("info", "both.mat", "--test", "auto")[0]["rows"] == 90


def test_joined_sheets_go_by_names_and_keep_their_ids_and_groups():
    def lines(colours, order, people):
        rows = [{"n": k + 1, "colour": colours[k % 2], "x": k * 7 % 11, "who": people[k % 5]} for k in range(40)]
        rows = [row | {"a": int(row["x"] > 5), "b": k % 2} for k, row in enumerate(rows)]
        return "\n".join([",".join(order), *(",".join(str(row[name]) for name in order) for row in rows)])

    written("s-train.csv", lines(("red", "blue"), ("n", "colour", "x", "who", "a", "b"), "ABCDE"))
    written("s-test.csv", lines(("green", "RED"), ("b", "x", "who", "a", "colour", "n"), "abcfg"))
    first = slr.read("s-train.csv", labels="a,b", group="who")
    both = slr.join(first, slr.read("s-test.csv", like=first))
    assert both.features.texts("colour")[38:42] == ["red", "blue", "green", "red"]
    assert both.Y[:40].tolist() == both.Y[40:].tolist()
    assert "n" not in slr.matrices(both).features
    run("cv", "s-train.csv", "--test", "auto", "--join", "--labels", "a,b", "--group", "who", "--export", "folds")
    sides = [slr.read(f"folds/s-rate0-fold1-{side}.arff").features.texts("who") for side in ("train", "test")]
    assert sum(map(len, sides)) == 80
    assert not {name.lower() for name in sides[0]} & {name.lower() for name in sides[1]}


@pytest.mark.parametrize("method", ["slr-lsf-plus", "lsml", "llsf"])
def test_recovery_is_that_of_the_hidden_entries(method, tracks):
    command = ("cv", "train.arff", "--test", "test.arff", "--method", method, "--rate", "0,0.4", "--jobs", 1)
    run(*command, "--export", "folds", "-o", "r.csv")
    (masked,), (whole, row) = map(slr.read, Path("folds").glob("*0.4*train.arff")), rows_of("r.csv")
    scores = slr.predict(slr.train(masked, method=method), masked).scores if method == "llsf" else None
    scores = slr.recover(masked, method=method).R if scores is None else scores
    hidden = masked.Y == 0
    expected = average_precision_score(tracks.Y[hidden] > 0, scores[hidden])
    assert float(row["recovery_average_precision"]) == pytest.approx(expected, abs=1e-6)
    assert whole["recovery_auc"] == ""
    (of_set,) = report("compare", "r.csv")["by_rate"]["recovery_auc"].values()
    assert list(of_set) == ["0.4"]


def test_outside_scores_alone_with_the_papers_threshold(tracks_test):
    Path("mine").mkdir()
    scores = np.random.default_rng(0).random(tracks_test.Y.shape) + 0.3 * tracks_test.Y
    np.save("mine/set-rate0-repeat1.npy", scores)
    Path("train.arff").rename("set.arff")
    command = ("cv", "set.arff", "--labels", "train.xml", "--test", "test.arff", "--scores", "own=mine", "-o", "r.csv")
    command = (*command, "--method", "none", "--threshold", "half-range")
    run(*command)
    (row,) = rows_of("r.csv")
    assert float(row["hamming_loss"]) == pytest.approx(((scores > np.ptp(scores) / 2) != (tracks_test.Y > 0)).mean())
    np.save("mine/set-rate0-repeat1.npy", -scores)
    assert "--redo own" in refused(*command)
    run(*command, "--redo", "own")
    assert float(rows_of("r.csv")[0]["micro_auc"]) == pytest.approx(1 - float(row["micro_auc"]))


def test_redo_replaces_only_the_rows_that_it_runs():
    run(*SMALL, "--method", "br", "--rate", "0,0.5", "-o", "r.csv")
    written("r.csv", Path("r.csv").read_bytes().replace(f",{slr.__version__},".encode(), b",0.0.1,"))
    run("cv", "train.arff", "--folds", 2, "--redo", "lr-lsf", "--rate", 0.5, "-o", "r.csv")
    found = [(row["method"], row["missing_rate"]) for row in rows_of("r.csv") if row["version"] != "0.0.1"]
    assert (found, [row["method"] for row in rows_of("r.csv")]) == (
        [("lr-lsf", "0.5")] * 2,
        ["lr-lsf"] * 4 + ["br"] * 4,
    )


def test_a_setting_goes_to_each_method_that_has_it_or_to_one():
    methods = ("--method", "jlcls,lrmml", "--param", "gamma=10,2", "--param", "jlcls.gamma=1")
    run("cv", "train.arff", "--folds", 2, "--jobs", 1, *methods, "-o", "r.csv")
    assert report("compare", "r.csv")["methods"] == ["jlcls gamma=1", "lrmml gamma=2", "lrmml gamma=10"]
    assert "gamma=1 ones=1" in rows_of("r.csv")[0]["settings"]
    for options, message in (
        (("--param", "gama=1"), "none of the methods"),
        (("--param", "br.ridge=1"), "study lacks"),
        (("--param", "lambda3=much"), "one number"),
        (("--method", "ml-knn", "--kernel", "rbf"), "no use for --kernel"),
    ):
        assert message in refused(*SMALL, *options, "-o", "other.csv")
    assert not Path("other.csv").exists()


def test_the_api_gives_the_commands_rows(tracks):
    run(*SMALL, "--rate", 0.4, "--lambda3", "0.1,1", "-o", "r.csv")
    rows = slr.cross_validate({"train": tracks}, methods="lr-lsf", rates=0.4, lambda3=[0.1, 1], folds=2, jobs=1)
    assert [row["average_precision"] for row in rows] == [float(row["average_precision"]) for row in rows_of("r.csv")]
    of_file = slr.compare("r.csv", metrics="coverage").as_json()
    assert slr.compare(rows, metrics="coverage").as_json() == of_file
    assert slr.compare(pandas.DataFrame(rows), metrics="coverage").as_json() == of_file
    with pytest.raises(slr.InputError, match="failed on tracks-train-rate1-fold1"):
        slr.cross_validate(tracks, rates=1, jobs=1)


def test_joining_keeps_a_tag_that_only_the_test_file_has_and_shared_groups_are_pointed_out():
    for side, tags in (("train", ("a", "a;b")), ("test", ("B", "c"))):
        rows = (f"{k * 0.37 % 1 + len(side):.2f},p{k % 4},{tags[k % 2]}\n" for k in range(20))
        written(f"s-{side}.csv", "x,who,tags\n" + "".join(rows))
    (facts,) = report("info", "s-train.csv", "--test", "auto", "--tags", "tags")
    assert (facts["labels"], facts["cardinality"]) == (3, 1.25)
    assert "4 values of 'who'" in run("cv", "s-train.csv", "--test", "auto", "--tags", "tags", "--group", "who").stderr


def test_a_number_is_a_threshold_for_every_method():
    run(*SMALL, "--threshold", 99, "-o", "r.csv")
    assert {(row["micro_f1"], row["options"]) for row in rows_of("r.csv")} == {("0.0", "threshold=99.0")}
