"""Each method's result against the optimality conditions of its stated objective, and against scikit-learn."""

import numpy as np
import pytest
from helpers import problem
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.svm import LinearSVC

import slrlsf_cli as slr
from slrlsf_cli.methods.shared.prior import learn_prior
from slrlsf_cli.numerics.design import Design
from slrlsf_cli.numerics.graph import roughness
from slrlsf_cli.training.preparation import preparing

EXACT = {"scale": "none", "tol": 1e-9, "max_iter": 50_000}
X, Y = problem(hidden=0.3)
DATA = slr.Dataset.from_arrays(X, Y)
PRESENT = np.nan_to_num(Y)


def fit(method, data=DATA, **penalties):
    model = slr.train(data, method=method, **penalties, **EXACT)
    assert model.summary.converged
    return model


def assert_stationary(W, gradient, l1):
    assert 0 < np.count_nonzero(W) < W.size
    assert_allclose(gradient + np.where(W == 0, np.clip(-gradient, -l1, l1), l1 * np.sign(W)), 0, atol=1e-5)


def assert_best_correlation(model, R, lambda1, lambda2):
    C, A = model.C, lambda2 * roughness(Design([X], 4), R, 0)
    off = ~np.eye(4, dtype=bool)
    gradient = lambda1 / 2 * model.W.T @ model.W + (A @ C + C @ A) / 2
    assert_allclose(C, C.T)
    assert_allclose(np.diag(C), 1)
    assert_allclose(np.clip(C - gradient, 0, 1 / 4)[off], C[off], atol=1e-5)


@pytest.mark.parametrize("lambda2", [0, 0.05])
@pytest.mark.parametrize("method", ["slr-lsf", "lr-lsf"])
def test_squared_forms_of_eq_10(method, lambda2):
    penalties = {"lambda1": 5.0, "lambda2": lambda2, "lambda3": 4.0}
    model = fit(method, **penalties)
    R = slr.recover(DATA, method=method, **penalties, **EXACT).R if method == "slr-lsf" else DATA.Y.astype(float)
    errors = X @ model.W + model.b - R
    assert_allclose(errors.sum(axis=0), 0, atol=1e-5)
    assert_stationary(model.W, X.T @ errors + 5 * model.W @ model.C, 4)
    assert_best_correlation(model, R, 5, lambda2)
    A = roughness(Design([X], 4), R, 0)
    value = (
        np.square(errors).sum()
        + 5 * np.trace(model.C @ model.W.T @ model.W)
        + lambda2 * np.trace(model.C @ A @ model.C)
    )
    assert model.history[-1, 1] == pytest.approx(value / 2 + 4 * np.abs(model.W).sum())


@pytest.mark.parametrize("lambda2", [0, 0.05])
def test_logistic_form_of_eq_10(lambda2, monkeypatch):
    # The conditions are those of the fit, so the calibrating curve, which is learnt after it, is left out.
    monkeypatch.setattr("slrlsf_cli.numerics.bends._LEAST_GAIN", np.inf)
    penalties = {"lambda1": 1.0, "lambda2": lambda2, "lambda3": 1.0}
    model, R = fit("slr-lsf-plus", **penalties), slr.recover(DATA, **penalties, **EXACT).R
    errors = (expit(X @ model.W + model.b) - (R + 1) / 2) * np.where(np.isnan(Y), 0.5, 1)
    pseudo_rows = expit(X.mean(axis=0) @ model.W + model.b) - 0.5
    assert_allclose(errors.sum(axis=0) + pseudo_rows, 0, atol=1e-5)
    assert_stationary(model.W, (X - X.mean(axis=0)).T @ errors + model.W @ model.C, 1)
    assert_best_correlation(model, R, 1, lambda2)


@pytest.mark.parametrize(("density", "scale"), [(1, "rank"), (0.2, "text")])
def test_the_default_prior_is_the_documented_ridge(density, scale):
    features, labels = problem(n=200, d=24, density=density)
    data, options = slr.Dataset.from_arrays(features, labels), EXACT | {"scale": scale, "lambda1": 0.5, "lambda3": 0.3}
    model = slr.train(data, **options)
    scaled = model.featuriser.parts(data.features)[0]
    W, centred = model.W[model.featuriser.used], scaled - scaled.mean(axis=0)
    chi = np.square(np.corrcoef(scaled.T, labels.T)[:-4, -4:]).sum(axis=1)
    r = (chi + 0.3 * np.sort(chi)[len(chi) // 2] + 1e-3 * chi.mean()) ** 0.25
    with preparing(data, slr.Settings(**options), 1, slr.Monitor()) as prepared:
        prior = learn_prior(prepared.task)
    assert_allclose(1 / prior.strictness[:, 0], r / r.mean(), rtol=1e-3)

    u = W * prior.strictness
    ridge = u @ model.C
    if scale == "text":
        V, weighted = prior.topics, centred / prior.strictness.T
        leading = np.square(np.linalg.svd(weighted, compute_uv=False)[:8]).sum()
        assert np.square(weighted @ V).sum() > 0.9 * leading
        ridge = u - 2 / 3 * V @ V.T @ u + u @ (model.C - np.eye(4)) / 3
    errors = expit(scaled @ W + model.b) - labels
    assert_stationary(W, centred.T @ errors + 0.5 * prior.strictness * ridge, 0.3)


def test_llsf():
    model = fit("llsf", lambda1=2.0, lambda3=2.0, ridge=5.0)
    units = PRESENT / np.linalg.norm(PRESENT, axis=0)
    errors = X @ model.W + model.b - PRESENT
    assert_allclose(errors.sum(axis=0), 0, atol=1e-5)
    assert_stationary(model.W, X.T @ errors + 2 * model.W @ (1 - units.T @ units) + 5 * model.W, 2)


def test_llsf_refuses_a_ridge_too_small_for_convexity():
    with pytest.raises(slr.InputError, match="convex"):
        slr.train(DATA, method="llsf", lambda1=10, ridge=0.1)


def test_lsml():
    model = fit("lsml", lambda1=0.5, lambda2=0.1, lambda3=1.0, lambda4=0.3, ridge=2.0)
    W, C = model.W, model.C
    errors = X @ W + model.b - PRESENT @ C
    differences = W[:, :, None] - W[:, None, :]
    assert_stationary(W, X.T @ errors + 2 * W + 0.6 * (differences * (C + C.T)).sum(axis=2), 1)
    gradient = PRESENT.T @ (0.5 * (PRESENT @ C - PRESENT) - errors) + 0.1 + 0.3 * np.square(differences).sum(axis=0)
    assert np.count_nonzero(C) > len(C)
    assert_allclose(np.maximum(C - gradient, 0), C, atol=1e-5)


def test_svm_agrees_with_liblinear_on_the_selected_features():
    penalties = {"lambda1": 1.0, "lambda3": 8.0}
    selected, model = fit("slr-lsf", **penalties).W != 0, fit("slr-lsf-svm", ridge=2.0, **penalties)
    assert not model.W[~selected].any()
    for j, known in enumerate(~np.isnan(Y.T)):
        rows, signs = X[known][:, selected[:, j]], DATA.Y[known, j]
        w = model.W[selected[:, j], j]
        slopes = -signs * np.maximum(0, 1 - signs * (rows @ w + model.b[j]))
        assert_allclose([*(rows.T @ slopes + 2 * w), slopes.sum()], 0, atol=1e-5)
        assert_allclose(w, LinearSVC(C=0.25, intercept_scaling=100, tol=1e-10).fit(rows, signs).coef_[0], atol=2e-3)


@pytest.mark.parametrize("density", [1, 0.08])
def test_one_label_is_scikit_learns_elastic_net(density):
    features, labels = problem(n=300, n_labels=1, density=density)
    model = fit("lr-lsf", slr.Dataset.from_arrays(features, labels), lambda1=3.0, lambda3=1.0)
    dense = features if density == 1 else features.toarray()
    oracle = ElasticNet(4 / 300, l1_ratio=0.25, tol=1e-12, max_iter=10**5).fit(dense, 2 * labels[:, 0] - 1)
    assert_allclose([*model.W[:, 0], *model.b], [*oracle.coef_, oracle.intercept_], atol=1e-6)


def test_one_label_is_scikit_learns_logistic_regression():
    features, labels = problem(n_labels=1)
    model = fit("slr-lsf-plus", slr.Dataset.from_arrays(features, labels), lambda1=2.0, lambda3=0.0)
    rows = np.vstack([features, [features.mean(axis=0)] * 2])
    oracle = LogisticRegression(C=0.5, tol=1e-12, max_iter=10**4).fit(
        rows, [*labels[:, 0], 0, 1], [1] * 120 + [0.5] * 2
    )
    assert_allclose([*model.W[:, 0], *model.b], [*oracle.coef_[0], *oracle.intercept_], atol=1e-5)


def test_unscaled_features_of_any_size_are_solved():
    sizes = np.logspace(-2, 5, X.shape[1])
    data = slr.Dataset.from_arrays(X * sizes + 10 * sizes, PRESENT[:, :1])
    model = slr.train(data, method="lr-lsf", scale="none", lambda1=0, lambda3=0)
    oracle = np.linalg.lstsq(np.column_stack([X, np.ones(len(X))]), data.Y[:, 0].astype(float))[0]
    assert_allclose(model.W[:, 0] * sizes, oracle[:-1], atol=5e-3)


@pytest.mark.parametrize("name", ["lambda1", "lambda2", "lambda3"])
def test_each_penalty_of_the_paper_takes_effect(name):
    usual = {"lambda1": 5.0, "lambda2": 0.0, "lambda3": 1.0}
    data = slr.Dataset.from_arrays(*problem(n_labels=10, hidden=0.3))
    assert not np.allclose(fit("slr-lsf", data, **usual).W, fit("slr-lsf", data, **usual | {name: 20.0}).W, atol=1e-4)


def test_a_large_l1_penalty_leaves_only_intercepts():
    assert not slr.train(DATA, lambda3=1e4).W.any()
