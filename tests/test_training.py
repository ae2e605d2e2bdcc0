"""What users can rely on in a fitted model, through the Python API."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from helpers import SAMPLES, Notes, dataset, problem, written
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import average_precision_score, roc_auc_score

import slrlsf_cli as slr
from slrlsf_cli.methods import NAMES, RIVALS

SMALL_RIDGE = {name: {"ridge": 0.1} for name in ("slr-lsf-svm", "llsf")} | {"lsml": {"lambda1": 100, "ridge": 0.1}}
OURS = [name for name in NAMES if name not in RIVALS]
SOFT_METHODS = ("slr-lsf-plus", "slr-lsf", "slr-lsf-svm", "lsml")


def scores(model, data):
    return slr.predict(model, data).scores


def test_the_planted_features_are_found(model):
    for label, planted in runpy.run_path(SAMPLES / "generate.py")["PLANTED"].items():
        found = slr.explain(model, top=3)["labels"][label]["features"]
        assert {item["name"]: np.sign(item["weight"]) for item in found} == planted


@pytest.mark.parametrize("method", NAMES)
def test_every_method_learns_and_survives_saving(here, masked, tracks_test, method):
    model = slr.train(masked, method=method)
    slr.save(model, "model.npz")
    assert_array_equal(scores(slr.load("model.npz"), tracks_test), scores(model, tracks_test))
    metrics = slr.evaluate(model, tracks_test).metrics
    assert model.summary.converged
    # Some programs take unknown labels for absent, and neighbours are misled by features that say nothing.
    assert metrics["average_precision"] > (0.75 if method == "ml-knn" else 0.85)
    assert metrics["hamming_loss"] < (0.33 if method in ("jlcls", "lsf-ci", "ml-knn") else 0.22)


@pytest.mark.parametrize("method", NAMES)
def test_labels_that_are_hidden_cannot_be_learned(here, method):
    """The labels are coin flips, and the features could memorise every row, so any skill on hidden ones is a leak."""
    rng = np.random.default_rng(0)
    X, truth = rng.standard_normal((150, 400)), rng.random((150, 8)) < 0.5
    header = ",".join([*(f"f{j}" for j in range(400)), *(f"tag_{j}" for j in range(8))])
    np.savetxt("all.csv", np.hstack([X, truth]), "%.4g", ",", header=header, comments="")
    slr.save(slr.mask(slr.read("all.csv", labels="tag_*"), 0.5), "masked.csv")
    data = slr.read("masked.csv", labels="tag_*")
    lax = {"tuning": "none"} if method in RIVALS else {"lambda3": 0.0, "lambda1": 0.01} | SMALL_RIDGE.get(method, {})
    found = scores(slr.train(data, method=method, **lax), data)
    assert (data.Y == 0).mean() == 0.5
    assert roc_auc_score(truth[data.Y != 0], found[data.Y != 0]) > (0.53 if method in RIVALS else 0.9)
    assert roc_auc_score(truth[data.Y == 0], found[data.Y == 0]) < 0.58


def test_the_prior_lets_a_rare_label_borrow_the_features_of_the_others():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((2400, 150))
    truth = X[:, :5] @ rng.choice([-1, 1], (5, 10)) + rng.logistic(size=(2400, 10)) > 0
    Y = truth[:400].astype(float)
    Y[30:, 7:] = np.nan
    data, later = slr.Dataset.from_arrays(X[:400], Y), slr.Dataset.from_arrays(X[400:])
    usual, flat = (scores(slr.train(data, prior=prior), later)[:, 7:] for prior in ("auto", "flat"))
    assert roc_auc_score(truth[400:, 7:], usual) > roc_auc_score(truth[400:, 7:], flat) + 0.05


@pytest.mark.parametrize("scheme", ["uniform", "positives"])
@pytest.mark.parametrize("method", SOFT_METHODS)
def test_soft_labels_then_train_is_train_alone(here, tracks, method, scheme):
    data = slr.mask(tracks, 0.4, scheme=scheme)
    slr.save(slr.recover(data, method=method), "soft.npz")
    alone, staged = slr.train(data, method=method), slr.train(data, soft_labels=slr.load("soft.npz"))
    assert_array_equal(staged.W, alone.W)
    assert_array_equal(staged.threshold, alone.threshold)


def test_soft_labels_then_train_is_train_alone_with_few_features(masked):
    staged = slr.train(masked, soft_labels=slr.recover(masked, max_features=2))
    assert_array_equal(staged.W, slr.train(masked, max_features=2).W)


def test_soft_labels_that_could_leak_or_mislead_are_refused(tracks, masked):
    with pytest.raises(slr.InputError, match="same `ignore`"):
        slr.train(masked, soft_labels=slr.recover(masked), ignore=["bass"])
    with pytest.raises(slr.InputError, match="hidden ones"):
        slr.train(masked, soft_labels=slr.SoftLabels(tracks.labels, 1.0 * (tracks.Y > 0)), method="slr-lsf")
    with pytest.raises(slr.InputError, match="2p - 1"):
        slr.train(masked, soft_labels=slr.SoftLabels(tracks.labels, 0.5 + 0.4 * masked.Y))
    assert slr.train(masked, soft_labels=slr.SoftLabels(tracks.labels, 0.8 * masked.Y)).summary.converged


def test_a_given_penalty_beats_the_recorded_one(masked):
    assert slr.train(masked, soft_labels=slr.recover(masked), lambda3=0.123).summary.penalties["lambda3"] == 0.123


@pytest.mark.parametrize("scheme", ["uniform", "positives"])
def test_hidden_labels_are_recovered(tracks, scheme):
    data = slr.mask(tracks, 0.4, scheme=scheme)
    hidden, truth = data.Y == 0, tracks.Y > 0
    assert average_precision_score(truth[hidden], slr.recover(data).R[hidden]) > 2.5 * truth[hidden].mean()


def test_known_labels_inform_recovery():
    rng = np.random.default_rng(0)
    Y = np.repeat(rng.random((400, 1)) < 0.4, 2, axis=1).astype(float)
    hidden = rng.random(400) < 0.3
    R = slr.recover(slr.Dataset.from_arrays(rng.random((400, 3)), np.where(np.outer(hidden, [1, 0]), np.nan, Y))).R
    assert_array_equal(R[hidden, 0] > 0, Y[hidden, 0])


@pytest.mark.parametrize("method", ["slr-lsf-plus", "slr-lsf", "llsf"])
def test_fill_decides_unknown_labels_only(tracks, masked, method):
    filled = slr.fill(masked, method=method).Y
    assert_array_equal(filled[masked.Y != 0], masked.Y[masked.Y != 0])
    assert (filled == tracks.Y)[masked.Y == 0].mean() > 0.75


def test_flipped_labels_are_suspected(tracks):
    flipped = np.random.default_rng(0).random(tracks.Y.shape) < 0.02
    found = slr.suspects(replace(tracks, Y=np.where(flipped, -tracks.Y, tracks.Y)), 20)
    assert np.mean([flipped[item.row, tracks.labels.index(item.label)] for item in found]) > 0.6
    assert all(abs(item.given - item.score) > 0.5 for item in found)


@pytest.mark.parametrize("density", [0.05, 0.2, 1])
def test_spelling_order_and_threads_change_nothing(here, density):
    data = dataset(n=200, d=40, hidden=0.2, density=density)
    expected = scores(slr.train(data, jobs=1), data)
    for is_sparse in (False, True):
        names = np.random.default_rng(is_sparse).permutation(data.features.names)
        features = replace(data.features.select(names), sparse=is_sparse)
        slr.save(slr.Dataset(features, data.labels[::-1], data.Y[:, ::-1]), "other.arff")
        assert_allclose(scores(slr.train(slr.read("other.arff"), jobs=3), data)[:, ::-1], expected, atol=1e-6)


def test_a_rows_scores_do_not_depend_on_other_rows(model, tracks_test):
    assert_allclose(scores(model, tracks_test.take_rows(np.array([7]))), scores(model, tracks_test)[[7]], rtol=1e-5)


@pytest.mark.parametrize("scale", ["none", "text", "rank", "standard", "minmax"])
@pytest.mark.parametrize("density", [0.08, 1])
def test_every_scaling_learns(scale, density):
    data = dataset(n=400, d=30, density=density)
    assert slr.evaluate(slr.train(data, scale=scale), data).metrics["macro_auc"] > 0.7


def test_a_large_measurement_does_not_drown_the_words():
    X, Y = problem(n=600, d=60, density=0.08)
    prices = np.random.default_rng(0).random((600, 2)) * 1e6 * (np.arange(600)[:, None] % [1, 4] == 0)
    plain, priced = slr.Dataset.from_arrays(X, Y), slr.Dataset.from_arrays(sparse.hstack([X, prices]), Y)
    first, second = (slr.evaluate(slr.train(a), b).metrics["macro_auc"] for a, b in map(slr.split, (plain, priced)))
    assert second > first - 0.03


def test_unscaled_scores_are_the_plain_product():
    X, Y = problem()
    X[:, 3] = 7
    data = slr.Dataset.from_arrays(X, Y)
    model = slr.train(data, method="slr-lsf", scale="none")
    assert_allclose(scores(model, data), X @ model.W + model.b)


@pytest.mark.parametrize("method", NAMES)
@pytest.mark.parametrize("case", ["never", "always", "empty rows", "one label", "two rows"])
def test_degenerate_data_gives_a_sensible_model(method, case):
    X, Y = problem(n=2 if case == "two rows" else 60, n_labels=1 if case == "one label" else 3)
    if case in ("never", "always"):
        Y[:, 0] = case == "always"
    elif case == "empty rows":
        Y[:30], Y[:, 1] = np.nan, np.nan
    data = slr.Dataset.from_arrays(X, Y)
    model = slr.train(data, method=method)
    result = slr.predict(model, data)
    assert model.summary.converged
    assert np.isfinite(result.scores).all()
    if case in ("never", "always"):
        assert (result.predictions[:, 0] == Y[:, 0]).mean() > 0.9


@pytest.mark.parametrize("X", [np.ones((60, 2)), np.ones((60, 0)), np.arange(60)[:, None]])
def test_training_without_a_usable_feature_is_refused(X):
    with pytest.raises(slr.InputError, match=r"no usable feature.*`features`.*`keep`"):
        slr.train(slr.Dataset.from_arrays(X, problem(n=60)[1]))


def test_a_label_that_is_never_known_is_never_predicted():
    X, Y = problem()
    Y[:, 0] = np.nan
    data, notes = slr.Dataset.from_arrays(X, Y), Notes()
    result = slr.predict(slr.train(data, monitor=notes), data)
    assert result.scores[:, 0].max() < 0.05
    assert "label1" in notes.text


def test_positive_only_data_is_not_predicted_everywhere(tracks):
    data, notes = slr.mask(tracks, 0.2, scheme="positives"), Notes()
    data.Y[0, data.Y[0] == 0] = -1
    assert slr.predict(slr.train(data, monitor=notes), data).predictions.mean() < 0.35
    assert "empty cells: ticks" in notes.text
    assert slr.predict(slr.train(data, unknown_as="unknown"), data).predictions.mean() > 0.9


def test_a_label_added_late_keeps_its_unknowns(tracks):
    data = replace(tracks, Y=tracks.Y.copy())
    data.Y[:300, 0] = 0
    assert slr.train(data).summary.positive_only == ()


@pytest.mark.parametrize("method", OURS)
def test_max_features(masked, method):
    assert np.count_nonzero(slr.train(masked, method=method, max_features=2).W, axis=0).max() == 2


@pytest.mark.parametrize("density", [1, 0.08])
def test_kernel_features_are_kept_where_they_help(here, density):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((600, 2))
    Y = (X[:, :1] * X[:, 1:] > 0).astype(float)
    if density < 1:
        X = np.hstack([X * (rng.random((600, 1)) < 0.7), np.eye(40)[rng.integers(0, 40, 600)] * 0.01])
    train, test = slr.split(slr.Dataset.from_arrays(X, Y))
    slr.save(slr.train(train, soft_labels=slr.recover(train, kernel="rbf")), "model.npz")
    assert slr.evaluate(slr.load("model.npz"), test).metrics["macro_auc"] > 0.85


def test_validation_switches_useless_kernel_features_off(tracks):
    assert slr.train(tracks, kernel="rbf").kernel is None


def test_f1_thresholds_help_rare_labels():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((3000, 5))
    train, test = slr.split(slr.Dataset.from_arrays(X, X[:, :3] + rng.logistic(size=(3000, 3)) > 3))
    usual, tuned = (slr.evaluate(slr.train(train, threshold=rule), test).metrics["macro_f1"] for rule in ("auto", "f1"))
    assert tuned > usual + 0.1


def nominal_file(colours, rows):
    head = (
        f"@relation 'r: -C -1'\n@attribute colour {{{colours}}}\n@attribute size numeric\n@attribute l {{0,1}}\n@data\n"
    )
    return slr.read(written("nominal.arff", head + "\n".join(rows)))


def test_nominal_values_match_by_text_and_unseen_ones_count_as_unknown(here):
    model = slr.train(nominal_file("red,green,blue", ["red,4,1", "green,2,0", "blue,3,0"] * 9), scale="none")
    notes = Notes()
    other = nominal_file("pink,blue,red", ["red,3,?", "red,?,?", "{1 3}", "?,3,?", "blue,3,?"])
    red, mean_size, pink, unknown, blue = slr.predict(model, other, monitor=notes).scores[:, 0]
    assert (red, pink) == pytest.approx((mean_size, unknown))
    assert blue < pink < red
    assert "colour=pink" in notes.text


def test_two_valued_nominals_mark_their_rarer_value_and_identifiers_are_left_out(here):
    assert slr.train(nominal_file("YES,NO", ["YES,1,1", "NO,2,0", "NO,2,0"] * 5)).features[0] == "colour=YES"
    names = [f"c{k}" for k in range(12)]
    model = slr.train(nominal_file(",".join(names), [f"{name},{k}.5,{k // 6}" for k, name in enumerate(names)]))
    assert model.schema.left_out == ["colour"]


@pytest.mark.parametrize(
    "options",
    [
        {"lambda1": -1},
        {"lambda3": np.nan},
        {"lambda2": np.inf},
        {"tol": 0},
        {"max_iter": 0},
        {"max_features": 0},
        {"seed": -1},
        {"jobs": 0},
        {"scale": "big"},
        {"method": "magic"},
        {"lambda4": 1},
        {"ridge": 1},
        {"method": "llsf", "lambda2": 1},
        {"method": "lsml", "prior": "flat"},
        {"ignore": ["nothing"]},
    ],
)
def test_bad_options_are_refused_by_name(masked, options):
    with pytest.raises(slr.InputError, match=f"`{list(options)[-1]}`"):
        slr.train(masked, **options)


@pytest.mark.parametrize("scale", ["auto", "none", "standard"])
@pytest.mark.parametrize("size", [1e-90, 1e-30, 1e30, 1e99])
def test_a_model_never_holds_nan(scale, size):
    X, Y = problem(n=40, hidden=0.2)
    data = slr.Dataset.from_arrays(X * size, Y)
    try:
        assert np.isfinite(scores(slr.train(data, scale=scale, max_iter=50), data)).all()
    except slr.InputError as error:
        assert scale != "auto"
        assert "scale='auto'" in str(error)
