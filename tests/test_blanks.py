"""What empty cells are taken to mean, in training and in the truth."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from helpers import refused, report, rows_of, run
from scipy.special import expit

import slrlsf_cli as slr
from slrlsf_cli.estimator import KnownScorer
from slrlsf_cli.numerics.losses import Censored
from slrlsf_cli.numerics.rowwise import chances
from slrlsf_cli.recording.single import single_posterior
from slrlsf_cli.training.truth import read_truth

N = 1500
_RNG = np.random.default_rng(0)
X = _RNG.standard_normal((N, 12))
P = expit(4 * X[:, :6] + X[:, 6:] - 3.5)
TRUTH = _RNG.random(P.shape) < P
CELL, ROW = _RNG.random(P.shape), _RNG.random((N, 1))
COMPLETE, HALF = np.where(TRUTH, 1, -1), 1 * (TRUTH & (CELL < 0.5))
LATE = (np.arange(N)[:, None] < 800) & (np.arange(6) == 2)
SHEETS = {
    "gaps": (COMPLETE * (CELL < 0.3), "gaps at random"),
    "uneven gaps": (COMPLETE * (CELL < [0.05, 0.1, 0.2, 0.4, 0.7, 0.9]), "gaps at random"),
    "careful": (1 * TRUTH, "ticks; nearly all"),
    "half": (HALF, "ticks; about half"),
    "strays": (np.where(~TRUTH & (CELL < 0.005), -1, HALF), "ticks; about half"),
    "reviewed": (np.where(ROW < 0.05, COMPLETE, HALF), "reviewed in full"),
    "untouched": (TRUTH * (ROW < 0.4), "rows look untouched"),
    "late": (1 * (TRUTH & ~LATE), "not in use in up to 80"),
    "mixed": (
        np.where(np.arange(6) < 2, HALF, np.where(np.arange(6) < 4, COMPLETE, COMPLETE * (CELL < 0.5))),
        "ticks in",
    ),
}


def data_of(Y, features=X):
    return replace(slr.Dataset.from_arrays(features, np.ones(Y.shape)), Y=Y.astype(np.int8))


def scores_of(Y, **options):
    return slr.predict(slr.train(data_of(Y), **options), data_of(Y)).scores


@pytest.mark.parametrize("name", SHEETS)
def test_scores_are_probabilities_of_the_true_label(name):
    Y, words = SHEETS[name]
    model = slr.train(data_of(Y))
    scores = slr.predict(model, data_of(Y)).scores
    assert words in model.summary.blanks
    assert np.abs(scores - P).mean() < 0.06
    assert scores.sum() == pytest.approx(TRUTH.sum(), rel=0.15)


def test_labels_that_are_mostly_present_are_not_inverted():
    Y = -COMPLETE * (CELL < 0.4)
    assert ((slr.fill(data_of(Y)).Y > 0) == TRUTH)[Y == 0].mean() < 0.15


@pytest.mark.parametrize("name", ["gaps", "careful", "half", "untouched", "late"])
def test_one_more_cell_or_row_changes_little(name):
    Y, rng = SHEETS[name][0][:900].copy(), np.random.default_rng(1)

    def scores():
        return slr.predict(slr.train(data_of(Y, X[:900])), data_of(COMPLETE)).scores

    before = scores()
    for step in range(8):
        row, label = rng.permutation(np.argwhere(Y == 0))[0]
        cells = (row, label) if step % 2 else row
        Y[cells] = COMPLETE[cells]
        before, change = (after := scores()), np.abs(after - before)
        assert change.mean() < 0.02


def test_no_count_of_typed_zeros_is_a_cliff():
    zeros, totals = np.random.default_rng(2).permutation(np.flatnonzero(~TRUTH)), []
    for count in (0, 1, 2, 5, 20, 60, 110, 130, 200, 400):
        Y = HALF.copy()
        Y.flat[zeros[:count]] = -1
        totals.append(scores_of(Y).sum())
    assert totals == pytest.approx([TRUTH.sum()] * len(totals), rel=0.15)


def test_features_that_say_nothing_leave_the_sheet_as_it_stands():
    data = data_of(HALF, np.random.default_rng(3).permutation(X))
    assert "as it stands" in slr.train(data).summary.blanks
    assert (slr.fill(data).Y > 0).sum() == HALF.sum()


def test_the_user_has_the_last_word():
    single = slr.mask(data_of(COMPLETE), scheme="single").Y
    assert scores_of(single, labels_per_row=1.5).sum() / N == pytest.approx(1.5, rel=0.12)
    assert scores_of(HALF, labels_per_row=1.0).sum() / N == pytest.approx(1.0, rel=0.1)
    assert scores_of(HALF, unknown_as="absent").sum() == pytest.approx(HALF.sum(), rel=0.03)
    with pytest.raises(slr.InputError, match="between"):
        scores_of(HALF, labels_per_row=0.1)


@pytest.mark.parametrize("method", ["slr-lsf", "lsml", "llsf"])
def test_other_methods_get_the_same_reading(method):
    data = data_of(SHEETS["untouched"][0])
    model = slr.train(data, method=method)
    assert model.summary.blanks == slr.train(data).summary.blanks
    assert slr.evaluate(model, data_of(COMPLETE)).metrics["micro_f1"] > 0.65


def test_the_truth_counts_what_was_passed_over_and_skips_the_rest():
    assert np.array_equal(read_truth(data_of(SHEETS["gaps"][0])).Y, SHEETS["gaps"][0])
    assert (read_truth(data_of(1 * TRUTH)).Y == COMPLETE).mean() > 0.99
    assert (read_truth(data_of(SHEETS["late"][0])).Y[LATE] == 0).mean() > 0.99
    in_order = TRUTH * (np.arange(N) < 500)[:, None]
    assert not read_truth(data_of(in_order)).Y[500:].any()
    assert read_truth(data_of(in_order), "absent").Y.all()


def test_the_reading_of_the_truth_does_not_depend_on_the_result():
    ticks = data_of(SHEETS["untouched"][0])
    good, noise = (slr.evaluate(slr.Predictions(None, scores), ticks) for scores in (P, CELL))
    assert (good.blanks, good.entries) == (noise.blanks, noise.entries)
    assert good.metrics["macro_average_precision"] > 0.7 > 0.35 > noise.metrics["macro_average_precision"]


@pytest.mark.parametrize("convention", ["paper", "sklearn", "matlab"])
def test_nothing_is_perfect_for_want_of_known_negatives(convention):
    always, options = slr.Predictions(None, CELL), {"unknown_as": "unknown", "threshold": -1, "convention": convention}
    assert set(slr.evaluate(always, data_of(HALF), **options).metrics.values()) == {None}
    one_column = slr.evaluate(always, data_of(np.where(np.arange(6) == 0, COMPLETE, HALF)), **options)
    assert one_column.per_label["label2"]["f1"] is None
    assert one_column.metrics["macro_f1"] == one_column.per_label["label1"]["f1"] < 0.5


def test_the_scorer_reads_ticks_whatever_x_is():
    class Always:
        def predict_proba(self, X):
            return CELL

        def predict(self, X):
            return np.ones(P.shape)

    y = np.where(TRUTH, 1, np.nan)
    for rows in (X, ["some text"] * N):
        assert KnownScorer("micro_f1")(Always(), rows, y) < 0.5
    assert np.isnan(KnownScorer("micro_f1", unknown_as="unknown")(Always(), X, y))


def test_the_commands_say_what_they_inferred(here):
    slr.save(data_of(HALF), "ticks.arff")
    run("train", "ticks.arff", "-o", "model.npz")
    said = {report("info", name)["blanks"] for name in ("ticks.arff", "model.npz")}
    assert said == {report("evaluate", "model.npz", "ticks.arff")["blanks"]}
    assert "about half" in said.pop()
    assert report("evaluate", "model.npz", "ticks.arff", "--unknown-as", "unknown")["blanks_scored_as_absent"] == 0
    assert "scored as absent" in run("cv", "ticks.arff", "--folds", 2, "--jobs", 1, "-o", "r.csv").stderr
    assert all(0.3 < float(row["macro_average_precision"]) < 0.6 for row in rows_of("r.csv"))
    run("softlabel", "ticks.arff", "-o", "soft.npz")
    assert "nothing to score" in refused("evaluate", "soft.npz", "ticks.arff")


def test_the_schemes_single_and_late(here):
    single, late = slr.mask(data_of(COMPLETE), scheme="single").Y, slr.mask(data_of(COMPLETE), 0.2, scheme="late").Y
    assert np.array_equal(single.sum(axis=1), TRUTH.any(axis=1))
    assert TRUTH[single != 0].all()
    assert (late == 0).mean() == pytest.approx(0.2, abs=0.001)
    assert np.array_equal(late == 0, np.outer(np.arange(N) < 600, late[0] == 0))
    assert "--rate" in refused("mask", "train.arff")
    run("cv", "train.arff", "--scheme", "single", "--folds", 2, "--jobs", 1, "-o", "r.csv")
    assert all(float(row["average_precision"]) > 0.7 for row in rows_of("r.csv"))


def test_the_censored_loss_is_the_likelihood_of_what_was_recorded():
    z, evidence = 3 * X[:50, :6], np.log(CELL[:50])

    def likelihood(z):
        return -np.log(expit(z) * np.exp(evidence) + expit(-z)).sum()

    loss = Censored(evidence)
    assert loss.total(z) - loss.total(0 * z) == pytest.approx(likelihood(z) - likelihood(0 * z))


def test_rules_about_whole_rows_agree_with_enumeration():
    logits, sets = X[:1, :4], np.array(list(product((0, 1), repeat=4)))[1:]
    weights = np.exp(sets @ logits[0])
    assert chances(logits, 1.0)[0] == pytest.approx(weights @ sets / weights.sum())
    ticked_first = weights * sets[:, 0] / sets.sum(axis=1)
    expected = (ticked_first @ sets / ticked_first.sum())[1:]
    assert single_posterior(logits, np.array([[1, 0, 0, 0]]))[0, 1:] == pytest.approx(expected)


def test_a_feature_that_follows_the_order_does_not_hide_untouched_rows():
    months, in_order = np.eye(10)[np.arange(N) * 10 // N], TRUTH * (np.arange(N) < 750)[:, None]
    assert not read_truth(data_of(in_order, np.hstack([X, months]))).Y[750:].any()


def test_rows_that_are_sorted_by_their_ticks_are_not_untouched():
    order = np.lexsort(~TRUTH.T)
    assert (COMPLETE[order] == read_truth(data_of(1 * TRUTH[order], X[order])).Y).mean() > 0.99


def test_a_column_may_be_ticked_less_than_the_others():
    rng = np.random.default_rng(4)
    features = rng.standard_normal((5000, 4))
    truth = rng.random(features.shape) < expit(4 * features - 2)
    data = data_of(truth & (rng.random(truth.shape) < [0.5, 1, 1, 1]), features)
    assert slr.predict(slr.train(data), data).scores.sum(axis=0) == pytest.approx(truth.sum(axis=0), rel=0.2)
