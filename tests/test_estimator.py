import numpy as np
import pandas as pd
import pytest
from helpers import problem, run
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import slrlsf_cli as slr
from slrlsf_cli.estimator import KnownScorer, SLRLSFClassifier

NEED_ONE_TARGET = [
    "check_estimators_dtypes",
    "check_estimator_sparse_array",
    "check_estimator_sparse_matrix",
    "check_classifier_data_not_an_array",
    "check_classifiers_one_label",
    "check_classifiers_classes",
    "check_classifiers_train",
    "check_decision_proba_consistency",
    "check_classifier_not_supporting_multiclass",
    "check_fit2d_1feature",
]


@parametrize_with_checks(
    [SLRLSFClassifier()],
    expected_failed_checks=lambda _: dict.fromkeys(NEED_ONE_TARGET, "needs a single target of arbitrary classes"),
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("density", [1, 0.3])
def test_grid_search_over_a_pipeline_with_unknown_labels(density):
    X, Y = problem(n=200, hidden=0.3, density=density)
    pipeline = make_pipeline(MaxAbsScaler(), SLRLSFClassifier(lambda1=0.1))
    grid = {"slrlsfclassifier__lambda3": [1e3, 0.01]}
    search = GridSearchCV(pipeline, grid, cv=KFold(3), scoring=KnownScorer("ranking_loss"), error_score="raise").fit(
        X, Y
    )
    assert search.best_params_ == {"slrlsfclassifier__lambda3": 0.01}
    assert -0.35 < search.best_score_ < 0


@pytest.mark.parametrize("method", ["slr-lsf-plus", "lsml"])
def test_its_saved_model_is_the_command_lines(here, method):
    X, Y = problem(hidden=0.3)
    fitted = SLRLSFClassifier(method).fit(X, Y)
    fitted.save("python.npz")
    slr.save(slr.Dataset.from_arrays(X, Y), "data.arff")
    run("train", "data.arff", "--method", method, "-o", "shell.npz")
    run("predict", "python.npz", "data.arff", "-o", "scores.npz")
    assert_array_equal(slr.load("scores.npz").predictions, fitted.predict(X))
    assert_allclose(SLRLSFClassifier.load("shell.npz").decision_function(X), fitted.decision_function(X))
    assert_array_equal(fitted.decision_function(X) > 0, fitted.predict(X))
    assert hasattr(fitted, "predict_proba") == (method == "slr-lsf-plus")


def test_minus_one_is_not_taken_for_a_label():
    with pytest.raises(ValueError, match="NaN for unknown"):
        SLRLSFClassifier().fit(np.eye(2), [[1, -1], [0, 1]])


def frames(n=200, n_labels=3):
    X, Y = problem(n=n, d=4, n_labels=n_labels)
    return pd.DataFrame(X, columns=list("abcd")), pd.DataFrame(Y, columns=["red", "dry", "old"][:n_labels])


def test_names_of_columns_and_labels_outlast_saving(here):
    X, y = frames()
    fitted = SLRLSFClassifier().fit(X, y)
    fitted.save("model.npz")
    for own in (fitted, SLRLSFClassifier.load("model.npz")):
        assert (list(own.feature_names_in_), list(own.classes_)) == (list("abcd"), ["red", "dry", "old"])
        for same in (X.iloc[:, ::-1], X.rename(columns=str.upper), X.join(y), X.to_numpy()):
            assert_array_equal(own.predict_proba(same), fitted.predict_proba(X))
        with pytest.raises(ValueError, match="lacks the features 'd'"):
            own.predict(X.rename(columns={"d": "e"}))


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("n_labels", [1, 2, 3])
def test_scikit_learns_scorers_see_a_perfect_model_as_one(n_labels, named):
    X, y = frames(n_labels=n_labels)
    y[:] = (X.to_numpy()[:, :n_labels] > 0) * 1.0
    y = y if named else y.to_numpy()
    for scoring in ("roc_auc", "f1_macro", "average_precision"):
        assert cross_val_score(SLRLSFClassifier(), X, y, cv=KFold(2), scoring=scoring, error_score="raise").min() > 0.9
    assert cross_val_predict(SLRLSFClassifier(), X, y, cv=KFold(2), method="predict_proba").shape == y.shape


def test_frames_with_categories_and_missing_values():
    X, y = frames()
    rng = np.random.default_rng(0)
    X["code"] = pd.Categorical(rng.choice([10, 20, 30], 200))
    X["colour"] = pd.array(rng.choice(["Red", "red ", "blue", None], 200), "string")
    X["count"] = pd.array(rng.choice([1, 2, 5, None], 200), "Int64")
    X["when"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 9, 200), "D")
    y = y.astype("boolean")
    y["red"] = (X["code"] == 20).astype("boolean").mask(rng.random(200) < 0.3)
    with pytest.warns(UserWarning, match="'when'"):
        fitted = SLRLSFClassifier().fit(X, y)
    assert_array_equal(fitted.predict_proba(X.to_numpy()), fitted.predict_proba(X))
    assert fitted.score(X, y.iloc[:, ::-1]) == fitted.score(X, y)
    names = fitted.model_.features
    assert names[4:7] + names[8:] == ["code=10", "code=20", "code=30", "colour (blank)", "count", "count (blank)"]
    assert_array_equal(fitted.predict(X)[:, 0], X["code"] == 20)
    assert_array_equal(np.vstack([fitted.predict_proba(X[k : k + 1]) for k in range(9)]), fitted.predict_proba(X)[:9])
    assert fitted.score(X, y) > 0.8


def test_metadata_routing():
    X, y = frames()
    groups = np.arange(200) // 5
    with config_context(enable_metadata_routing=True):
        pipeline = make_pipeline(MaxAbsScaler(), SLRLSFClassifier().set_fit_request(groups=True))
        assert pipeline.fit(X, y, groups=groups).score(X, y) > 0.7
        for scoring in (None, KnownScorer(), "roc_auc"):
            search = GridSearchCV(pipeline, {"slrlsfclassifier__lambda3": [0.1]}, scoring=scoring, cv=GroupKFold(2))
            assert search.set_params(error_score="raise").fit(X, y, groups=groups).best_score_ > 0.6


def test_errors_name_the_estimators_own_parameters():
    with pytest.raises(ValueError, match="`n_jobs` must"):
        SLRLSFClassifier(n_jobs=0).fit(*frames())
    X, y = frames()
    with pytest.raises(ValueError, match="give it away"):
        SLRLSFClassifier().fit(X.join(y), y)
