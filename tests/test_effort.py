"""High effort: the kernel model, the trees and their blend."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from helpers import SAMPLES, Notes, dataset, refused, report, rows_of, run
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.ensemble import ExtraTreesRegressor

import slrlsf_cli as slr
from slrlsf_cli.estimator import SLRLSFClassifier
from slrlsf_cli.features.kernel import ridge_regression
from slrlsf_cli.numerics.forest import Forest
from slrlsf_cli.numerics.losses import SURE
from slrlsf_cli.numerics.stacking import stacked
from slrlsf_cli.numerics.workers import SERIAL

pytestmark = pytest.mark.usefixtures("here")


def curved(n, seed):
    """Labels out of alphabetical order: a product, a ring, and one that is linear."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, 5))
    logits = np.column_stack([5 * X[:, 0] * X[:, 1], 4 * (X[:, 2] ** 2 - 1), 3 * X[:, 3] - 2])
    return slr.Dataset.from_arrays(X, rng.random(logits.shape) < expit(logits), labels=["z", "a", "m"])


WHOLE, TEST = curved(900, 0), curved(3000, 1)
MASKED = slr.mask(WHOLE, 0.4)


@pytest.fixture(scope="module")
def blend():
    return slr.train(MASKED, effort="high")


@pytest.mark.parametrize("as_matrix", [np.asarray, sparse.csr_array])
def test_kernel_ridge_solves_its_equations(as_matrix):
    rng = np.random.default_rng(0)
    X = rng.random((130, 40)) * (rng.random((130, 40)) < np.linspace(0.005, 0.3, 40))
    targets, relevance = rng.standard_normal((100, 2)), 0.5 + rng.random(40)
    squared = cdist(X * relevance, X[:100] * relevance, "sqeuclidean")
    K = np.exp(-2 * (squared / squared[:100].mean()) ** 0.75)
    found = ridge_regression(as_matrix(X[:100]), targets, relevance, 0, SERIAL).transform(as_matrix(X))
    assert_allclose(found, K @ np.linalg.solve(K[:100] + 0.1 * np.eye(100), targets), atol=1e-6)


@pytest.mark.parametrize("density", [1, 0.05])
def test_the_arrays_predict_as_the_fitted_trees_do(density, monkeypatch):
    rng, groves, fit = np.random.default_rng(0), [], ExtraTreesRegressor.fit
    monkeypatch.setattr(ExtraTreesRegressor, "fit", lambda self, *data: groves.append(self) or fit(self, *data))
    X = rng.random((300, 20)) * (rng.random((300, 20)) < density)
    X, targets = X if density == 1 else sparse.csr_array(X), rng.integers(0, 2, (200, 3)).astype(float)
    found = Forest.fit(X[:200], targets, np.ones(20), 0, SERIAL)[0].predict(X[200:])
    together = np.hstack([own.apply(X) for own in groves])
    shared = together[200:, None] == together[None, :200]
    assert_allclose(found, (shared / shared.sum(axis=1, keepdims=True)).mean(axis=2) @ targets, atol=1e-5)


def test_stacking_finds_the_weights_and_drops_noise():
    rng = np.random.default_rng(0)
    terms = rng.standard_normal((3, 5000, 4))
    present = rng.random((5000, 4)) < expit(0.5 * terms[0] + 2 * terms[1] - 1)
    weights = stacked(terms, np.where(present, SURE, -SURE) * (rng.random((5000, 4)) < 0.7), [1, 2], 1, 0)
    assert_allclose(weights.T, [[0.5, 2, 0, -1]] * 4, atol=0.1)
    assert not weights[2].any()
    present[:, 0] = rng.random(5000) < expit(2 * terms[0, :, 0])
    weights = stacked(terms, np.where(present, SURE, -SURE), [1, 2], 1, 0)
    assert_allclose(weights.T[:2], [[2, 0, 0, 0], [0.5, 2, 0, -1]], atol=0.15)


def test_a_label_that_is_noise_stays_unsure_beside_curved_ones():
    def with_coin(data):
        coin = np.random.default_rng(data.n_rows).choice(np.int8([-1, 1]), data.n_rows)
        return replace(data, labels=(*data.labels, "coin"), Y=np.column_stack([data.Y, coin]))

    assert slr.predict(slr.train(with_coin(WHOLE), effort="high"), TEST).scores[:, -1].std() < 0.06


@pytest.mark.parametrize("recorded", [WHOLE, MASKED, slr.mask(WHOLE, 0.3, scheme="positives")])
def test_it_learns_what_a_line_cannot_and_stays_calibrated(recorded):
    model = slr.train(recorded, effort="high")
    assert min(own["auc"] for own in slr.evaluate(model, TEST).per_label.values()) > 0.72
    p, truth = slr.predict(model, TEST).scores, TEST.Y > 0
    for low, high in ((0, 0.2), (0.2, 0.5), (0.5, 0.8), (0.8, 1)):
        cells = (p >= low) & (p <= high)
        assert p[cells].mean() == pytest.approx(truth[cells].mean(), abs=0.1 if (recorded.Y < 0).any() else 0.2)


def test_what_does_not_help_is_dropped():
    model = slr.train(dataset(n=600, d=6), effort="high", monitor=(notes := Notes()))
    assert (len(model.scorers), slr.explain(model)["share_explained"]) == (1, 1)
    assert "no gain from a kernel model or trees" in notes.text


def test_the_model_opens_without_pickle_and_predicts_without_the_extra(blend):
    slr.save(blend, "m.npz"), slr.save(TEST, "new.arff")
    script = "import sys; sys.modules['sklearn'] = None; from slrlsf_cli.cli import main; main()"
    subprocess.run([sys.executable, "-c", script, "predict", "m.npz", "new.arff", "-o", "p.npz"], check=True)
    assert_allclose(slr.load("p.npz").scores, slr.predict(blend, TEST).scores, atol=1e-4)
    with np.load("m.npz", allow_pickle=False) as archive:
        arrays = dict(archive)
    arrays["trees_children"][0] = 0
    np.savez("bad.npz", **arrays)
    assert "not trees" in refused("predict", "bad.npz", "new.arff", "-o", "p.npz")


def test_explain_says_how_much_it_explains(blend):
    slr.save(blend, "m.npz")
    assert 0 <= report("explain", "m.npz")["share_explained"] < 0.5
    assert "% of the model" in run("explain", "m.npz").stdout.decode()
    row = dict(zip(TEST.features.names, TEST.features.decoded()[0], strict=True))
    why = slr.explain_row(blend, row, labels="z", top=0)["labels"]["z"]
    linear = why["intercept"] + sum(item["effect"] for item in why["features"])
    assert blend.link.apply(np.array([[linear]]))[0, 0] == pytest.approx(
        slr.predict(blend, TEST).scores[0, 0], abs=1e-4
    )


def test_soft_labels_gain_and_give_the_same_model_on_any_cores(blend):
    slr.save(slr.recover(MASKED, effort="high", jobs=1), "soft.npz")
    plain, high = (slr.evaluate(own, WHOLE).metrics["micro_auc"] for own in (slr.recover(MASKED), slr.load("soft.npz")))
    assert high > plain + 0.1
    staged = slr.train(MASKED, soft_labels=slr.load("soft.npz"), jobs=1)
    assert_array_equal(slr.predict(staged, TEST).scores, slr.predict(blend, TEST).scores)


def test_every_interface_takes_it():
    slr.save(MASKED.take_rows(np.arange(300)), "in.arff")
    run("suggest", "in.arff", "--cells", 5, "--effort", "high", "-o", "q.csv")
    run("softlabel", "in.arff", "--precision", 0.8, "--effort", "high", "-o", "filled.arff")
    run("cv", "in.arff", "--folds", 2, "--jobs", 1, "--effort", "high", "-o", "r.csv")
    assert {row["options"] for row in rows_of("r.csv")} == {"effort=high"}
    X, y = WHOLE.features.cells.dense(), WHOLE.Y > 0
    assert SLRLSFClassifier(effort="high", threshold="f1").fit(X[:400], y[:400]).score(X[400:], y[400:]) > 0.9
    tickets = slr.read(SAMPLES / "tickets.csv", tags="tags")
    assert slr.Tagger(slr.train(tickets, effort="high")).tags("my password is rejected") == ["login"]
    assert "needs the default" in refused("train", "in.arff", "--effort", "high", "--method", "lsml", "-o", "m.npz")
