"""A researcher's own class, in `cv` and in Python."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, SAMPLES, dataset, refused, report, rows_of, run, shell, written
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import slrlsf_cli as slr
from slrlsf_cli.experiments.params import listed_values

pytestmark = pytest.mark.usefixtures("here")

MODULE = """
import numpy as np
from helping import signed

SHIFT = 0.0


class Ridge:
    def __init__(self, alpha=1.0, rank=3, solver="plain"):
        assert isinstance(rank, int) and isinstance(solver, str)
        self.alpha = alpha

    def fit(self, X, Y):
        print("fitting")
        X = np.c_[X, np.ones(len(X))]
        self.W = np.linalg.solve(X.T @ X + self.alpha * np.eye(X.shape[1]), X.T @ signed(Y))

    def decision_function(self, X):
        return X @ self.W[:-1] + self.W[-1] + SHIFT


class Broken(Ridge):
    def decision_function(self, X):
        return {}["oops"]


class Transposed(Ridge):
    def decision_function(self, X):
        return super().decision_function(X).T


class Mute:
    def fit(self, X, Y):
        pass
"""
STUDY = ("cv", "train.arff", "--folds", "2", "--rate", "0.4")


@pytest.fixture(autouse=True)
def modules(here):
    written("mine.py", MODULE)
    written("helping.py", "import numpy as np\ndef signed(Y):\n    return np.nan_to_num(2 * Y - 1)\n")


def test_a_class_in_the_working_folder_runs_with_its_settings_times_and_plots():
    params = "--param alpha=0.1,1e3 --param rank=2 --param solver=fast"
    shell(f"slrlsf {' '.join(STUDY)} --method mine:Ridge,br {params} > r.csv")
    rows = rows_of("r.csv")
    assert {row["penalties"] for row in rows} == {"", "alpha=0.1 rank=2 solver=fast", "alpha=1000.0 rank=2 solver=fast"}
    best = [row for row in rows if row["penalties"].startswith("alpha=0.1")]
    assert all(float(row["hamming_loss"]) < 0.25 < 0.8 < float(row["recovery_auc"]) for row in best)
    assert all(float(row["seconds"]) > 0 for row in rows)
    run("compare", "r.csv", "--plot", "figures")
    assert {"one_error-sensitivity-alpha.png", "seconds-by-method.png"} <= set(os.listdir("figures"))


def test_an_entry_point_names_a_method():
    Path("mine-1.dist-info").mkdir()
    written("mine-1.dist-info/METADATA", "Name: mine\nVersion: 1\n")
    written("mine-1.dist-info/entry_points.txt", "[slrlsf.methods]\nmy-ridge = mine:Ridge\n")
    run(*STUDY, "--method", "my-ridge", "-o", "r.csv")
    assert report("compare", "r.csv")["methods"] == ["my-ridge"]
    assert "ml-knn, my-ridge" in refused(*STUDY, "--method", "my-rigde")


def test_rows_of_other_code_are_never_kept_or_mixed():
    command = (*STUDY, "--method", "mine:Ridge", "--jobs", 1, "-o", "r.csv")
    run(*command, "--rate", 0)
    written("mine.py", "# A comment.\n" + MODULE + "\nclass Another:\n    pass\n")
    assert "2 of 2 runs are already" in run(*command).stderr
    written("mine.py", MODULE.replace("SHIFT = 0.0", "SHIFT = 99.0"))
    assert "other code; pass --redo mine:Ridge" in refused(*command)
    run(*command, "--redo", "mine:Ridge")
    assert [float(row["hamming_loss"]) > 0.5 for row in rows_of("r.csv")] == [False, False, True, True]
    assert "code_digest" in refused("compare", "r.csv")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("mine:Broken",), "mine.py, line 24"),
        (("mine:Transposed",), "rows by labels"),
        (("mine:Mute",), "predict_proba or decision_function"),
        (("mine:Absent",), "cannot be imported"),
        (("code/mine.py:Ridge",), "with dots"),
        (("mine:SHIFT",), "neither a class"),
        (("mine:Ridge", "--param", "rank=2.5"), "cannot be made"),
        (("mine:Ridge", "--param", "beta=1"), "none of the methods"),
        (("mine:Ridge", "--effort", "high"), "no use for --effort"),
    ],
)
def test_mistakes_are_named(options, message):
    assert message in refused(*STUDY, "--jobs", 1, "--method", *options)


def test_soft_labels_cannot_make_train_import_a_module(masked):
    written("planted.py", "open('imported', 'w')")
    soft = slr.recover(masked)
    soft.settings.method = "planted:Method"
    slr.save(soft, "soft.npz")
    slr.save(masked, "masked.arff")
    refused("train", "masked.arff", "--soft-labels", "soft.npz", "-o", "m.npz")
    assert not Path("imported").exists()


def test_a_class_travels_to_workers_that_cannot_import_it(tmp_path_factory, monkeypatch):
    distributed, folder = pytest.importorskip("distributed"), Path.cwd()
    command = (*STUDY, "--method", "mine:Ridge", "--param", "alpha=1,5")
    run(*command, "-o", "local.csv")
    monkeypatch.chdir(tmp_path_factory.mktemp("workers"))
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, silence_logs=50, **options) as cluster:
        remote = ["--scheduler", cluster.scheduler_address, "-o", "remote.csv"]
        subprocess.run([*COMMAND, *command, *remote], cwd=folder, check=True, timeout=120)
    local, remote = ([row | {"seconds": ""} for row in rows_of(folder / f"{own}.csv")] for own in ("local", "remote"))
    assert local == remote


@pytest.mark.parametrize("scheme", ["uniform", "positives"])
def test_a_class_gets_our_scaled_features_and_nan_for_every_hidden_label(tracks, tracks_test, model, scheme):
    seen = {}

    class Spy:
        def fit(self, X, Y):
            seen.update(X=X, Y=Y)

        def predict_proba(self, X):
            return np.zeros((len(X), 6))

    slr.cross_validate(tracks, test=tracks_test, methods=Spy, rates=0.4, scheme=scheme, jobs=1)
    known = ~np.isnan(seen["Y"])
    assert known.mean() == pytest.approx(0.6 * (1 if scheme == "uniform" else (tracks.Y > 0).mean()), abs=0.01)
    assert (seen["Y"][known] == (tracks.Y > 0)[known]).all()
    assert_allclose(seen["X"], slr.matrices(tracks, like=model).X)


@pytest.mark.parametrize("n_labels", [1, 3])
def test_every_form_of_scikit_learns_scores_is_read(n_labels):
    data, logistic = dataset(n=200, d=4, n_labels=n_labels, seed=3), LogisticRegression(C=100)
    methods = {"list": MultiOutputClassifier(logistic), "matrix": OneVsRestClassifier(logistic)}
    rows = slr.cross_validate(data, methods=methods, params={"estimator__C": 10}, folds=2, jobs=1)
    assert [row["micro_auc"] for row in rows[:2]] == pytest.approx([row["micro_auc"] for row in rows[2:]])
    assert rows[0]["micro_auc"] > 0.7


def test_a_label_of_one_class_and_a_seed():
    data = dataset()
    data.Y[:, 0] = -1
    first, again = (
        slr.cross_validate(data, methods=RandomForestClassifier, params={"n_estimators": 5}, folds=2, jobs=1)[0]
        for _ in range(2)
    )
    assert first["micro_auc"] == again["micro_auc"] > 0.7


def test_matrices_are_what_the_model_multiplies(model, tracks_test):
    X, Y, features, labels = slr.matrices(tracks_test, like=model)
    linear = X @ model.W[[model.features.index(name) for name in features]] + model.b
    assert_allclose(model.link.apply(linear), slr.predict(model, tracks_test).scores, atol=1e-5)
    assert (labels, Y.tolist()) == (model.labels, (tracks_test.Y > 0).tolist())
    raw = np.c_[np.random.default_rng(0).random((20, 11)), np.ones(20)]
    assert_allclose(slr.matrices(slr.Dataset.from_arrays(raw), scale="none").X, raw)
    assert sparse.issparse(slr.matrices(slr.read(SAMPLES / "tickets.csv", ids="id", tags="tags")).X)


@pytest.mark.parametrize(
    "code",
    [
        "CFG = {}\nCFG['alpha'] = 1\nclass A(Ridge):\n    def __init__(self): self.alpha = CFG['alpha']",
        "A = Ridge()\nA.alpha = 1",
        "def maker(alpha): return lambda: Ridge(alpha)\nA = maker(1)",
        "class A(Ridge): pass\ndef f(self, X): return X[:, :6] + 1\nA.decision_function = f",
        "import functools\n@functools.cache\ndef a(): return 1\ndef A(): return Ridge(a())",
        "import functools\nA = functools.partial(Ridge, alpha=1)",
        "import helping\nhelping.ALPHA = 1\ndef A(): return Ridge(helping.ALPHA)",
        "import dataclasses\n@dataclasses.dataclass\nclass A(Ridge):\n    alpha: float = 1",
        "from sklearn.linear_model import RidgeClassifier as R\nA = R(alpha=1)",
    ],
)
def test_a_digest_is_steady_and_sees_every_change_that_counts(code):
    script = "from slrlsf_cli.experiments.own_code import code_digest; import own; print(code_digest(own.A))"
    digests = []
    for own in (code, f"# Moved down.\nUNUSED = 5\n{code}", code.replace("1", "1000")):
        written("own.py", f"from mine import Ridge\n{own}\n")
        digests.append(subprocess.check_output([sys.executable, "-B", "-c", script]))
    assert digests[0] == digests[1] != digests[2]


def test_a_slip_in_the_code_does_not_cost_the_old_rows():
    run(*STUDY, "--method", "mine:Ridge", "-o", "r.csv")
    before = Path("r.csv").read_bytes()
    written("mine.py", MODULE.replace("+ SHIFT", "+ SHFT"))
    assert "no row was replaced" in refused(*STUDY, "--redo", "mine:Ridge", "-o", "r.csv")
    assert Path("r.csv").read_bytes() == before


def test_the_steps_of_a_pipeline_are_seeded():
    pipeline = make_pipeline(StandardScaler(), RandomForestClassifier(5))
    first, again = (slr.cross_validate(dataset(), methods=pipeline, folds=2, jobs=1)[0] for _ in range(2))
    assert first["micro_auc"] == again["micro_auc"]
    with pytest.raises(slr.InputError, match="unknown_as='absent'"):
        slr.cross_validate(dataset(), methods=pipeline, rates=0.5, jobs=1)


def test_listed_values():
    assert listed_values("none,[1,2], (10,20),abc,'a,b',1e-3,5,TRUE") == [
        None,
        [1, 2],
        (10, 20),
        "abc",
        "a,b",
        0.001,
        5,
        True,
    ]
