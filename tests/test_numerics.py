"""The mathematics, against slow loops, finite differences and scikit-learn."""

from itertools import product
from math import log2

import numpy as np
import pytest
from helpers import problem
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.optimize import minimize
from sklearn.neighbors import kneighbors_graph

from slrlsf_cli.features.kernel import Kernel
from slrlsf_cli.numerics.correlation import best_correlation
from slrlsf_cli.numerics.coupling import Coupling
from slrlsf_cli.numerics.design import Design
from slrlsf_cli.numerics.entropy import confidence_matrix
from slrlsf_cli.numerics.graph import roughness
from slrlsf_cli.numerics.losses import Censored, Logistic, Squared, SquaredHinge
from slrlsf_cli.numerics.metric import Metric
from slrlsf_cli.numerics.penalties import ElasticNet
from slrlsf_cli.numerics.smooth import DataFit, OffSubspace, Quadratic, data_fit
from slrlsf_cli.numerics.solver import Objective, Solution, Stopping, solve


def slow_confidence(Y):
    n, width = Y.shape

    def weight(s, t):
        inverse = np.zeros((width, width))
        for i, j in product(range(width), repeat=2):
            together = sum(row[i] == s and row[j] == t for row in Y)
            given = sum(row[i] == s for row in Y)
            if i != j:
                inverse[i, j] = 1 / (-(together + 1) / (n + 3) * log2((together + 1) / (given + 3)))
        return inverse / inverse.sum(axis=0)

    def prior(s):
        return ((s == Y).sum() + 1) / (Y.size + 3)

    K = -(weight(1, -1) + weight(1, 0)) * prior(-1) - (weight(0, 1) + weight(0, -1)) * prior(0)
    K += (weight(-1, 1) + weight(-1, 0)) * prior(1)
    np.fill_diagonal(K, 1)
    return K


@pytest.mark.parametrize("seed", range(5))
def test_confidence_matrix_agrees_with_a_slow_loop(seed):
    Y = np.random.default_rng(seed).choice([-1, 0, 1], (25, 5), p=[0.6, 0.1 * (seed > 0), 0.4 - 0.1 * (seed > 0)])
    assert_allclose(confidence_matrix(Y), slow_confidence(Y))


def test_soft_labels_of_a_worked_example():
    Y = np.array([[1, -1, 0], [1, 1, -1], [-1, 1, -1], [0, -1, 1], [-1, -1, 1]])
    R = Y @ confidence_matrix(Y)
    assert_allclose(R[[0, 3]], [[1.303543, -1.219745, 0.191629], [0.162641, -1.224700, 1.318037]], atol=1e-6)
    assert confidence_matrix(Y[:, :1]).tolist() == [[1]]


def fit_of(design, loss):
    return DataFit(design, loss, Metric(design, loss.null_model()[1]))


def smooth_terms(density):
    X, Y = problem(n=30, d=6, n_labels=3, hidden=0.3, density=density)
    rng = np.random.default_rng(1)
    design, signs = Design([X, rng.random((30, 2))], 3), np.nan_to_num(2 * Y - 1)
    fit = fit_of(design, Logistic(signs, np.abs(signs)))
    return {
        "logistic": fit,
        "offset": fit_of(design, Logistic(signs, offsets=rng.random(Y.shape))),
        "squared": fit_of(design, Squared(signs, rng.random(Y.shape))),
        "censored": fit_of(design, Censored(3 * signs * rng.random(signs.shape))),
        "hinge": fit_of(design, SquaredHinge(signs)),
        "gram": data_fit(design, Squared(signs)),
        "subspace": OffSubspace(fit, np.linalg.qr(rng.random((8, 2)))[0], 1 + rng.random((8, 1)), 0.7),
    }


def finite_differences(function, point):
    steps = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
    return np.reshape([(function(point + step) - function(point - step)) / 2e-6 for step in steps], point.shape)


@pytest.mark.parametrize("density", [1, 0.4])
@pytest.mark.parametrize("name", ["logistic", "offset", "censored", "squared", "hinge", "gram", "subspace"])
def test_gradients_agree_with_finite_differences(name, density):
    smooth, theta = smooth_terms(density)[name], np.random.default_rng(2).standard_normal((9, 3))
    assert_allclose(smooth.gradient(theta), finite_differences(smooth.value, theta), atol=1e-5)
    assert_allclose(smooth.take(np.array([2, 0])).gradient(theta[:, [2, 0]]), smooth.gradient(theta)[:, [2, 0]])


def test_coupling_gradient_survives_taking_columns_twice():
    rng = np.random.default_rng(0)
    M, W = rng.random((4, 4)), rng.standard_normal((5, 4))
    coupling = Coupling(M + M.T, rng.random((5, 1)))
    assert_allclose(coupling.gradient(W), finite_differences(coupling.value, W), atol=1e-6)
    narrowed = coupling.take(np.array([0, 2, 3]), W).take(np.array([1]), W[:, [0, 2, 3]])
    assert_allclose(narrowed.gradient(W[:, [2]]), coupling.gradient(W)[:, [2]])


def test_sparse_dense_and_gram_forms_agree_across_blocks():
    X, Y = problem(n=9000, d=40, n_labels=40, density=0.3)
    theta, centred = np.random.default_rng(0).standard_normal((41, 40)), X.toarray() - X.toarray().mean(axis=0)
    full = np.column_stack([np.ones(len(Y)), centred])
    gram = data_fit(Design([X], 40), Squared(Y))
    assert isinstance(gram, Quadratic)
    for smooth in (fit_of(Design([X], 40), Squared(Y)), fit_of(Design([X.toarray()], 40), Squared(Y)), gram):
        assert_allclose(smooth.gradient(theta), full.T @ (full @ theta - Y), atol=1e-7)
        assert smooth.value(theta) == pytest.approx(np.square(full @ theta - Y).sum() / 2)


def test_solver_says_whether_it_converged_and_a_warm_restart_stops_at_once():
    objective = Objective(smooth_terms(1)["logistic"], ElasticNet(0.1, 0.1))
    start = Solution(np.zeros((9, 3)), np.ones(3))
    cut_short = solve(objective, start, Stopping(1e-9, 3, 1.0))
    assert (cut_short.converged, cut_short.iterations) == (False, 3)
    done = solve(objective, start, Stopping(1e-9, 5000, 1.0))
    assert done.converged
    assert done.history[-1][1] == min(value for _, value in done.history)
    assert solve(objective, done, Stopping(1e-9, 5000, 1.0)).iterations == 0


@pytest.mark.parametrize("as_matrix", [np.asarray, sparse.csr_array])
def test_roughness_is_the_laplacian_form_of_the_neighbour_graph(as_matrix):
    rng = np.random.default_rng(0)
    X, R = rng.random((60, 5)), rng.standard_normal((60, 3))
    squared = kneighbors_graph(X, 10, mode="distance").toarray() ** 2
    weights = np.exp(-squared / squared[squared > 0].mean()) * (squared > 0)
    weights = np.maximum(weights, weights.T)
    assert_allclose(roughness(Design([as_matrix(X)], 3), R, 0), R.T @ (np.diag(weights.sum(axis=1)) - weights) @ R)


def test_best_correlation_agrees_with_a_general_optimiser():
    rng = np.random.default_rng(3)
    W, B = rng.standard_normal((2, 6, 4))
    overlap, A, pairs = 0.3 * W.T @ W, B.T @ B, np.triu_indices(4, 1)

    def cost(entries):
        C = np.eye(4)
        C[pairs] = C[pairs[::-1]] = entries
        return np.trace(C @ overlap + C @ A @ C) / 2

    oracle = minimize(cost, np.zeros(6), bounds=[(0, 0.25)] * 6, tol=1e-14).x
    assert ((oracle > 0) & (oracle < 0.25)).any()
    assert_allclose(best_correlation(overlap, A, np.eye(4), 1e-9, 5000)[pairs], oracle, atol=1e-5)


def test_nystrom_features_reproduce_the_kernel():
    X = np.random.default_rng(0).standard_normal((40, 3))
    kernel = Kernel.fit(X, np.array([1, 2, 0.5]), (1.5, 1), 0)
    products = kernel.transform(X) @ kernel.transform(X).T
    assert_allclose(
        products / products[0, 0], np.exp(-np.square(kernel.stretch * (X[:, None] - X)).sum(axis=2)), atol=1e-3
    )


def test_a_first_step_that_is_far_too_long_is_taken_back_whether_or_not_it_is_traced():
    objective = Objective(smooth_terms(1)["logistic"], ElasticNet(0.01, 0.01))
    start = Solution(np.zeros((9, 3)), np.full(3, 0.05))
    traced, plain = (solve(objective, start, Stopping(1e-6, 500, 1.0, traced=own)) for own in (True, False))
    assert plain.converged
    assert np.array_equal(traced.theta, plain.theta)
