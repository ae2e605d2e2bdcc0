import numpy as np
import pytest
from helpers import problem, run
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV, KFold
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
