"""Blocks of labels, samples for tuning, and calibration."""

import tracemalloc

import numpy as np
import pytest
from helpers import dataset, refused, rows_of, run
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.special import expit

import slrlsf_cli as slr
from slrlsf_cli.numerics import design
from slrlsf_cli.numerics.bends import bent, fit_bends, straightened
from slrlsf_cli.numerics.design import Design
from slrlsf_cli.numerics.parts import Factored


def test_a_product_acts_as_its_matrix():
    rng = np.random.default_rng(0)
    left, right = (
        sparse.random_array(shape, density=0.3, format="csr", random_state=rng) for shape in ((40, 9), (9, 12))
    )
    dense, theta = rng.random((40, 2)), rng.standard_normal((15, 3))
    X = np.hstack([dense, (left @ right).toarray()])
    full, own = np.column_stack([np.ones(40), X - X.mean(axis=0)]), Design([dense, Factored(left, right)], 3)
    assert_allclose(own.forward(theta), full @ theta)
    assert_allclose(own.round_trip(theta, lambda scores, _: scores), full.T @ full @ theta)
    assert_allclose(own.gram, full.T @ full, atol=1e-12)
    assert_allclose(own.take_rows(np.arange(5, 9)).forward(theta), full[5:9] @ theta)


def test_blocks_of_labels_give_the_fit_of_the_whole(monkeypatch):
    data = dataset(n=200, d=400, n_labels=150, density=0.05)
    options = {"lambda1": 0.3, "lambda3": 0.02, "tol": 1e-7}
    monkeypatch.setattr(design, "_WORTH_BLOCKS", 2**60)
    whole = slr.train(data, **options)
    monkeypatch.setattr(design, "_WORTH_BLOCKS", 0)
    blocks, alone = slr.train(data, **options), slr.train(data, jobs=1, **options)
    assert (len(blocks.history), blocks.C, blocks.summary.converged) == (1, None, True)
    assert_allclose(blocks.W, whole.W, atol=1e-5)
    assert blocks.history[-1, 1] == pytest.approx(whole.history[-1, 1])
    assert np.array_equal(blocks.W, alone.W)


@pytest.mark.parametrize("seed", range(4))
def test_rare_separable_labels_do_not_throw_the_solver(seed):
    rng = np.random.default_rng(seed)
    X = sparse.csr_array(rng.poisson(3 / np.arange(1, 801) ** 0.9, (3000, 800)).astype(float))
    Y = (X[:, 600:].toarray() > 0) & (rng.random((3000, 200)) < 0.7)
    model = slr.train(slr.Dataset.from_arrays(X, Y), lambda1=1e-3, lambda3=1e-3, max_iter=500)
    assert model.summary.converged
    assert np.abs(model.b).max() < 100


def test_a_curve_is_fitted_only_where_it_is_needed():
    rng = np.random.default_rng(0)
    logits, known = rng.normal(-2, 3, (4000, 10)), np.ones((4000, 10), bool)
    assert fit_bends(logits, rng.random(logits.shape) < expit(logits), known) == ()
    bends = fit_bends(logits, rng.random(logits.shape) < 0.8 * expit(logits + 0.2), known)
    grid = np.linspace(-9, 6, 50)
    assert_allclose(expit(bent(grid, bends)), 0.8 * expit(grid + 0.2), atol=0.04)
    assert_allclose(straightened(bent(grid, bends), bends), grid, atol=1e-9)


def test_sure_cells_are_as_often_right_as_they_claim():
    """Each cue makes its label likely, but a second one adds nothing."""
    rng = np.random.default_rng(0)
    cues = rng.random((8000, 120, 3)) < 0.004 + 0.6 * (rng.random((8000, 120, 1)) < 0.02)
    Y = rng.random((8000, 120)) < np.where(cues.any(axis=2), 0.7, 0.001)
    data = slr.Dataset.from_arrays(sparse.csr_array(cues.reshape(8000, -1).astype(float)), Y)
    masked = slr.mask(data.take_rows(np.arange(6000)), 0.5)
    soft, hidden = slr.recover(masked), masked.Y == 0
    scores = slr.predict(slr.train(masked, soft_labels=soft), data.take_rows(np.arange(6000, 8000))).scores
    for p, truth in (((soft.R[hidden] + 1) / 2, Y[:6000][hidden]), (scores.ravel(), Y[6000:].ravel())):
        surest = np.argsort(-p)[:1000]
        assert p[surest].mean() == pytest.approx(truth[surest].mean(), abs=0.1)


@pytest.mark.parametrize("scheme", ["uniform", "positives"])
def test_nothing_of_labels_by_labels_is_held(scheme):
    rng = np.random.default_rng(0)
    data = slr.mask(slr.Dataset.from_arrays(rng.random((40, 5)), rng.random((40, 6000)) < 0.05), 0.4, scheme=scheme)
    tracemalloc.start()
    model = slr.train(data, jobs=1)
    slr.explain(model)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.C is None
    assert peak < 4 * 6000**2


def test_lsml_is_the_same_through_sparse_labels(monkeypatch):
    data, fits = dataset(n=60, n_labels=8), []
    for cost in (0, 10**9):
        monkeypatch.setattr("slrlsf_cli.methods.lsml.SPARSE_COST", cost)
        fits.append(slr.train(data, method="lsml", ridge=1, lambda3=0.1, tol=1e-8))
    assert_allclose(fits[0].C, fits[1].C, atol=1e-6)


def test_only_the_top_scores_are_written(trained, model, tracks_test):
    whole = slr.predict(model, tracks_test).scores
    best = np.argsort(-whole, axis=1, kind="stable")[:, :2]
    for output in ("p.npz", "p.csv"):
        run("predict", "model.npz", "test.arff", "--top-k", 2, "--only-top", "-o", output)
        assert "only each row's top scores" in refused("evaluate", output, "test.arff")
    with np.load("p.npz") as found:
        assert set(found) == {"meta", "labels", "top_labels", "top_scores"}
        assert np.array_equal(found["top_labels"], best)
        assert_allclose(found["top_scores"], np.take_along_axis(whole, best, axis=1))
    assert [row["top_label_2"] for row in rows_of("p.csv")] == [model.labels[j] for j in best[:, 1]]
    assert "goes with --top-k" in refused("predict", "model.npz", "test.arff", "--only-top", "-o", "p.csv")


def test_many_rows_take_few_more_iterations():
    """The penalty then balances next to nothing, and must not set the accuracy."""
    rng, iterations = np.random.default_rng(0), []
    for n_rows in (3000, 150_000):
        X = sparse.random_array((n_rows, 60), density=0.1, format="csr", random_state=rng).ceil()
        Y = X[:, :6].toarray() * 2 + X.sum(axis=1)[:, None] / 2 + rng.logistic(size=(n_rows, 6)) > 4
        iterations.append(slr.train(slr.Dataset.from_arrays(X, Y), lambda1=0.05, lambda3=0.01).summary.iterations)
    assert iterations[1] < 4 * iterations[0]
