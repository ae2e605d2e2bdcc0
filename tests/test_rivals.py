"""The rivals' mathematics, against worked examples, plain loops, scikit-learn and optimality conditions."""

import numpy as np
import pytest
from helpers import dataset, problem, refused, report, run
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.metrics import adjusted_rand_score

import slrlsf_cli as slr
from slrlsf_cli import limits
from slrlsf_cli.methods import RIVALS, method_named
from slrlsf_cli.methods.rivals import glocal, glsfl_ldcm, grople, jlcls, lrmml, lsf_ci, mnecm, steps
from slrlsf_cli.methods.rivals.program import Rows
from slrlsf_cli.methods.shared.task import Accuracy, Task
from slrlsf_cli.numerics.clustering import k_means, spectral_clusters
from slrlsf_cli.numerics.design import Design

X, Y = problem(n=80, d=6, n_labels=5, hidden=0.3)
SIGNS = np.nan_to_num(2 * Y - 1)
NEW = np.random.default_rng(1).standard_normal((30, 6))


def rows(X=X, signs=SIGNS):
    return Rows(Task(Design([X], signs.shape[1]), signs.astype(np.int8), slr.Settings(), Accuracy(0.01, 100)), False)


def published(method, Y=Y, **params):
    """The scores of new rows, from features as they are."""
    options = {"scale": "none", "tuning": "none", "unknown_as": "unknown"}
    model = slr.train(slr.Dataset.from_arrays(X, Y), method=method, params=params, **options)
    return slr.predict(model, slr.Dataset.from_arrays(NEW)).scores


def gradient(function, at):
    shifts = 1e-5 * np.eye(at.size).reshape(-1, *at.shape)
    return np.reshape([(function(at + shift) - function(at - shift)) / 2e-5 for shift in shifts], at.shape)


def test_mnecm_completes_the_worked_example():
    signs = np.array([[1, -1, 0], [1, 1, -1], [-1, 0, -1], [0, -1, 1], [-1, -1, 1]])
    K = [[1, -0.067530, -0.218185], [-0.118923, 1, -0.166791], [-0.151721, -0.133993, 1]]
    assert_allclose(mnecm.confidence(signs), K, atol=1e-6)
    R = [[1.277177, -1.285565, -0.028930], [-0.184645, -1.343006, 1.353135]]
    assert_allclose(mnecm.completed(signs)[[0, 3]], R, atol=1e-6)


@pytest.mark.parametrize("hidden", [0.01, 0.05, 0.1])
def test_mnecm_stays_finite_where_few_labels_are_unknown(hidden):
    for seed in range(20):
        assert np.isfinite(mnecm.completed(dataset(seed, n=40, hidden=hidden).Y)).all()


def test_mnecm_is_kernel_ridge_regression_on_its_completed_labels():
    oracle = KernelRidge(alpha=1 / 4, kernel="rbf", gamma=1 / 9).fit(X, mnecm.completed(SIGNS))
    assert_allclose(published("mnecm", C=4, s=9), oracle.predict(NEW), atol=1e-9)


def glocal_objective(blocks, **changed):
    U, V, W, Q = (changed.get(name, getattr(blocks, name)) for name in "UVWQ")
    mu, squares = blocks.mu, lambda A: np.square(A).sum()
    total = squares((SIGNS != 0) * (V @ U.T - SIGNS)) + mu.mapping * squares(V - X @ W)
    total += mu.V * squares(V) + mu.U * squares(U) + mu.W * squares(W)
    for own, Q_b in zip(blocks.clusters, Q, strict=True):
        B = mu.local * X[own].T @ X[own] + mu.whole * len(own) / len(X) * X.T @ X
        total += np.trace(Q_b.T @ U @ W.T @ B @ W @ U.T @ Q_b)
    return total / 2


def test_each_descent_of_glocal_ends_where_the_objective_is_flat():
    blocks = glocal.Blocks(rows(), glocal.Weights(2.0, 0.01, 0.02, 0.5, 1.5, 3.0), 3)
    blocks.divide(2)
    for name in "WUV":
        before = gradient(lambda at, name=name: glocal_objective(blocks, **{name: at}), getattr(blocks, name))
        getattr(blocks, f"improve_{name}")()
        after = gradient(lambda at, name=name: glocal_objective(blocks, **{name: at}), getattr(blocks, name))
        assert np.linalg.norm(after) < 2e-3 * np.linalg.norm(before)
    before = glocal_objective(blocks)
    blocks.improve_Q()
    assert glocal_objective(blocks) < before
    assert_allclose([np.linalg.norm(Q, axis=1) for Q in blocks.Q], 1)


def test_lrmml_takes_the_rows_of_v_as_its_program_does():
    A = np.random.default_rng(0).standard_normal((7, 2)) @ np.random.default_rng(1).standard_normal((2, 4))
    U, _, Vt = np.linalg.svd(A, full_matrices=False)
    norm, direction = lrmml.nuclear(A, 0.005)
    assert norm == pytest.approx(np.linalg.norm(A, "nuc"))
    assert_allclose(direction, U[:, :2] @ Vt.T[:2])
    assert lrmml.nuclear(A[:3], 0.005)[1].shape == (3, 4)


def test_lrmml_steps_along_the_gradient_of_its_summed_hinge_loss():
    W = Ridge(1.0, fit_intercept=False).fit(X, SIGNS).coef_.T
    R = np.eye(5) + 0.1

    def loss(W, R):
        hinge = (SIGNS != 0) * np.maximum(0, 1 - (SIGNS @ R) * (X @ W))
        return np.square(hinge).sum() / 2 + np.square((SIGNS != 0) * (SIGNS @ R - SIGNS)).sum()

    for move, slope in (
        (lrmml._improved_W(rows(), W, R, 0, 0, 0.005) - W, gradient(lambda at: loss(at, R), W)),
        (lrmml._improved_R(rows(), X @ W, R, 2.0) - R, gradient(lambda at: loss(W, at), R)),
    ):
        assert np.vdot(move, slope) / np.linalg.norm(move) / np.linalg.norm(slope) == pytest.approx(-1)


def test_jlcls_is_one_proximal_step_from_a_ridge_at_its_listed_settings():
    X1, P = np.c_[X, np.ones(80)], SIGNS > 0
    W = Ridge(10.0, fit_intercept=False).fit(X1, P).coef_.T
    L = np.sqrt(2 * np.linalg.norm(X1, 2) ** 4 + 2 * 2.0**-12)
    W -= (X1.T @ (X1 @ W - P) + 2.0**-6 * W) / L
    W = np.sign(W) * np.maximum(np.abs(W) - 2.0**-8 / L, 0)
    assert_allclose(published("jlcls"), np.c_[NEW, np.ones(30)] @ W, atol=1e-9)
    assert np.abs(published("jlcls", ones=0) - published("jlcls")).max() > 0.1


@pytest.mark.parametrize("theta", [1e-3, 1024])
def test_the_completion_of_jlcls_is_its_augmented_lagrangian_written_plainly(theta):
    P, scores = (SIGNS > 0).astype(float), X @ np.random.default_rng(0).standard_normal((6, 5)) / 5
    pull, A, M2, Q, M, rho = 1e-6 * np.ones((5, 5)), 0 * P.T @ P, 0, 0 * P, 0 * P, 1e-6
    for _ in range(100):
        U = A + (M2 + pull) / rho
        right = 2 * P.T @ scores + rho * (P.T @ P - P.T @ Q + U) + P.T @ M - M2
        A = np.linalg.solve((2 + rho) * P.T @ P + rho * np.eye(5), right)
        Q = P - P @ A + M / rho
        Q = Q * np.maximum(0, 1 - theta / (rho * np.linalg.norm(Q, axis=0)))
        M, M2, rho = M + rho * (P - P @ A - Q), M2 + rho * (A - U), 1.1 * rho
    assert_allclose(jlcls.completion(P, scores, pull, theta)[0], A, atol=1e-9)


def test_accelerated_steps_are_those_of_fista_and_reach_the_lasso():
    smooth = steps.LeastSquares((X.T @ X).__matmul__, X.T @ SIGNS, np.square(SIGNS).sum(), 2 * rows().lipschitz)

    def shrink(W):
        return steps.soft(W, 3 / smooth.lipschitz)

    W = earlier = np.ones((6, 5))
    t = earlier_t = 1
    for _ in range(7):
        M = W + (earlier_t - 1) / t * (W - earlier)
        earlier, W = W, shrink(M - X.T @ (X @ M - SIGNS) / smooth.lipschitz)
        earlier_t, t = t, (1 + np.sqrt(4 * t * t + 1)) / 2
    found, history = steps.accelerated(smooth, np.ones((6, 5)), shrink, lambda fit, _: fit, 7, 0)
    assert_allclose(found, W)
    assert history[-1] == pytest.approx(np.square(X @ W - SIGNS).sum())
    lasso = Lasso(3 / 80, fit_intercept=False, tol=1e-10).fit(X, SIGNS).coef_.T
    assert_allclose(steps.accelerated(smooth, W, shrink, lambda fit, _: fit, 900, 0)[0], lasso, atol=1e-6)
    assert_allclose(glsfl_ldcm.lasso(rows(), SIGNS, 3, 30), lasso, atol=1e-5)


def test_the_embedding_of_grople_meets_its_optimality_conditions(monkeypatch):
    U, V = grople.embedding(rows(), 8, 0.1, 1.0, 0.01)
    assert_allclose((U @ V - SIGNS) @ V.T + 0.1 * U, 0, atol=1e-9)
    monkeypatch.setattr(grople, "_V_STEPS", 3000)
    monkeypatch.setattr(grople, "_V_TOL", -1)
    smooth = steps.LeastSquares((X.T @ X).__matmul__, X.T @ SIGNS, np.square(SIGNS).sum(), rows().lipschitz)
    V = grople.group_basis(smooth, np.ones((6, 5)), 25.0)
    pull, used = X.T @ (SIGNS - X @ V), V.any(axis=1)
    assert 0 < used.sum() < 6
    assert_allclose(pull[used], 25 * V[used] / np.linalg.norm(V[used], axis=1, keepdims=True), atol=1e-6)
    assert (np.linalg.norm(pull[~used], axis=1) <= 25).all()


def test_grople_without_its_penalties_is_least_squares():
    found = published("grople", beta=0, alpha=0, lambda1=1e-6, lambda2=0, ones=0)
    assert_allclose(found, NEW @ np.linalg.lstsq(X, SIGNS)[0], atol=2e-3)


def test_label_patterns_are_ranked_as_binary_numbers_of_any_length():
    P = np.zeros((4, 70))
    P[[0, 1, 1, 3], [0, 0, 69, 69]] = 1
    assert (3 * glsfl_ldcm.pattern_ranks(P)).round().tolist() == [1, 3, 0, 2]
    assert glsfl_ldcm.pattern_ranks(0 * P).tolist() == [0] * 4


def test_glsfl_ldcm_is_kernel_ridge_regression_with_its_picked_features_twice():
    group_of, picked = glsfl_ldcm._groups_and_features(rows(), 2, 0.01, 4.0, 1.0)
    assert 0 < picked.sum() < picked.size
    found = published("glsfl-ldcm", K=2, alpha=4)
    for group, columns in enumerate(picked):
        P, N = (side[:, group_of == group] for side in (SIGNS > 0, SIGNS < 0))
        T = P * (1 + P.sum(axis=0) / P.sum()) - N * (1 + N.sum(axis=0) / N.sum())
        oracle = KernelRidge(alpha=1 / 2, kernel="rbf", gamma=1 / 5).fit(np.c_[X, X[:, columns]], T)
        assert_allclose(found[:, group_of == group], oracle.predict(np.c_[NEW, NEW[:, columns]]), atol=1e-9)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_the_graph_of_lsf_ci_keeps_ties_and_skips_copies(form):
    grid = np.random.default_rng(0).integers(0, 3, (80, 6)).astype(float)
    distances = cdist(grid, grid, "sqeuclidean")
    S = (distances > 0) & (distances <= np.sort(distances, axis=1)[:, [10]])
    B, squared = lsf_ci.roughness(rows(form(grid)), 10)
    assert_allclose(B, grid.T @ (np.diag(S.sum(axis=1)) - S) @ grid)
    assert squared == pytest.approx(np.linalg.norm(B, 2) ** 2)


def test_lsf_ci_ends_where_its_step_stands_still(monkeypatch):
    monkeypatch.setattr(lsf_ci, "_STEPS", 2000)
    monkeypatch.setattr(lsf_ci, "_TOL", -1)
    P, B = (SIGNS > 0).astype(float), lsf_ci.roughness(rows(), 10)[0]
    W = lsf_ci.program(rows(), gamma=1, lambda3=2, lambda1=3, lambda2=0.02, k=10).model
    slope = X.T @ (X @ W - P) + 3 * W @ cdist(P.T, P.T, "cosine") + 0.02 * B @ W
    assert 0 < np.count_nonzero(W) < W.size
    assert_allclose(slope[W != 0], -2 * np.sign(W[W != 0]), atol=1e-6)
    assert (np.abs(slope[W == 0]) <= 2).all()


def test_br_is_logistic_regression_on_each_labels_known_rows():
    X, Y = problem(n=600, d=5, hidden=0.4)
    data = slr.Dataset.from_arrays(X, Y)
    found = slr.predict(slr.train(data, method="br", scale="none", ridge=2.0, tol=1e-6), data).scores
    for own, y in zip(found.T, Y.T, strict=True):
        oracle = LogisticRegression(C=0.5, tol=1e-10).fit(X[~np.isnan(y)], y[~np.isnan(y)])
        assert_allclose(own, oracle.predict_proba(X)[:, 1], atol=0.01)


@pytest.mark.parametrize("Y", [Y, np.nan_to_num(Y)])
def test_ml_knn_is_bayes_rule_written_plainly(Y):
    among_training, of_new = np.argsort(cdist(X, X))[:, 1:8], np.argsort(cdist(NEW, X))[:, :7]
    for own, y in zip(published("ml-knn", Y, k=7).T, Y.T, strict=True):
        counts, new_counts, joint = (y == 1)[among_training].sum(axis=1), (y == 1)[of_new].sum(axis=1), []
        for value in (1, 0):
            prior = (1 + (y == value).sum()) / (2 + (~np.isnan(y)).sum())
            joint.append([prior * (1 + (counts[y == value] == c).sum()) / (8 + (y == value).sum()) for c in new_counts])
        assert_allclose(own, joint[0] / np.sum(joint, axis=0))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_clustering_finds_planted_groups(form):
    rng = np.random.default_rng(0)
    planted = rng.integers(0, 3, 60)
    assert adjusted_rand_score(planted, k_means(form(9 * np.eye(3)[planted] + rng.random((60, 3))), 3, rng)) == 1
    assert adjusted_rand_score(planted, spectral_clusters(np.equal.outer(planted, planted) + 0.01, 3, rng)) == 1
    assert k_means(form(np.ones((5, 2))), 3, rng).tolist() == [0] * 5


@pytest.mark.parametrize("method", RIVALS)
def test_sparse_rows_and_the_order_of_labels_change_nothing(here, method):
    X, Y = problem(n=90, d=60, hidden=0.2, density=0.08)
    names = ["d", "b", "a", "c"]
    data = slr.Dataset.from_arrays(X, Y, labels=names)
    turned = slr.Dataset.from_arrays(X.toarray(), Y[:, ::-1], labels=names[::-1])
    models = [slr.train(own, method=method, tuning="none") for own in (data, turned)]
    slr.save(models[1], "model.npz")
    found = slr.predict(models[0], data).scores
    assert_array_equal(found, slr.predict(slr.load("model.npz"), data).scores[:, ::-1])
    row = dict(zip(data.features.names, X.toarray()[3], strict=True))
    assert_allclose(slr.Tagger(models[0]).scores(row), found[3], atol=1e-4)


@pytest.mark.parametrize(("method", "setting"), [("mnecm", "s"), ("lrmml", "gamma"), ("ml-knn", "k")])
def test_settings_are_tuned_unless_given_or_listed(masked, method, setting):
    listed = method_named(method).penalties[setting].start
    assert setting in slr.train(masked, method=method).summary.tuned
    assert slr.train(masked, method=method, tuning="none").summary.penalties[setting] == listed
    given = slr.train(masked, method=method, params={setting: 7}).summary
    assert (given.penalties[setting], setting in given.tuned) == (7, False)


def test_tuning_by_ranking_falls_back_on_the_loss_for_one_label():
    data = dataset(n_labels=1)
    by_loss, by_ranking = (slr.train(data, method="br", tuning=own).summary.penalties for own in ("auto", "ranking"))
    assert 1 / 2 < by_loss["ridge"] / by_ranking["ridge"] < 2


def test_settings_on_the_command_line(here):
    facts = report(
        "train", "train.arff", "--method", "glocal", "--param", "k=4", "--param", "lambda5=2", "-o", "model.npz"
    )
    assert (facts["penalties"]["k"], facts["penalties"]["lambda5"], facts["tuned"]) == (4, 2, [])
    for options, message in (
        (("--param", "C=1"), "its settings are lambda5"),
        (("--param", "k=2.5"), "whole number"),
        (("--param", "k=1,2"), "one number"),
        (("--param", "lambda3=1", "--lambda3", 2), "two values"),
        (("--max-features", 2), "--max-features"),
    ):
        assert message in refused("train", "train.arff", "--method", "glocal", *options, "-o", "x.npz")
    assert "only in cv" in refused("train", "train.arff", "--method", "mine:Model", "-o", "x.npz")
    run("train", "train.arff", "--method", "mnecm", "-o", "model.npz")
    assert report("explain", "model.npz")["share_explained"] == 0


@pytest.mark.parametrize("method", ["mnecm", "glsfl-ldcm"])
def test_a_method_that_needs_a_square_matrix_refuses_large_data_before_any_work(method, monkeypatch):
    monkeypatch.delattr("slrlsf_cli.training.preparation.decide_schema")
    with pytest.raises(slr.InputError, match="10,001 rows, past the limit of 10,000"):
        slr.train(dataset(n=limits.SQUARE + 1, d=2), method=method)


def test_a_singular_matrix_is_a_clear_error():
    data = slr.Dataset.from_arrays(np.repeat(1e9 * X[:, :1], 5, axis=1), Y)
    with pytest.raises(slr.InputError, match="singular"):
        slr.train(data, method="jlcls", scale="none", params={"gamma": 1e-9})
