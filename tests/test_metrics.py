import numpy as np
import pandas
import pytest
from helpers import refused, report
from scipy.stats import friedmanchisquare
from sklearn import metrics as sk

import slrlsf_cli as slr
from slrlsf_cli.evaluation.metrics import measure
from slrlsf_cli.evaluation.significance import rank_test
from slrlsf_cli.model import thresholds

RANKING = ("average_precision", "ranking_loss", "one_error", "coverage")


def example(seed, unknown=0.0):
    """Scores with many ties."""
    rng = np.random.default_rng(seed)
    Y = np.where(rng.random((40, 6)) < 0.3, 1, -1)
    Y[0], Y[1] = 1, -1
    return (rng.random(Y.shape) + 0.2 * Y).round(1), Y * (rng.random(Y.shape) >= unknown)


@pytest.mark.parametrize(
    ("convention", "expected"),
    [
        ("paper", [0.5, 0.5417, 1, 2]),
        ("sklearn", [0.75, 0.2708, 0.75, 2.5]),
        ("mulan", [0.6944, 0.2083, 0.75, 1.5]),
        ("matlab", [0.5417, 0.5417, 0.5, 1.25]),
    ],
)
def test_worked_example(convention, expected):
    truth = np.array([[1, 0, 0, 0], [0, 1, 0, 1], [0, 0, 0, 0], [1, 1, 1, 1]])
    scores = np.array([[0.5, 0.5, 0.2, 0.1], [0.9, 0.6, 0.3, 0.3], [0.4, 0.3, 0.2, 0.1], [0.1, 0.2, 0.3, 0.4]])
    figures = measure(scores, None, 2 * truth - 1, convention)[0]
    assert [figures[name] for name in RANKING] == pytest.approx(expected, abs=1e-4)
    assert figures["hamming_loss"] is None


@pytest.mark.parametrize("seed", range(5))
def test_agreement_with_scikit_learn(seed):
    scores, Y = example(seed)
    truth, said = Y > 0, scores > 0.5
    expected = {
        "average_precision": sk.label_ranking_average_precision_score(truth, scores),
        "ranking_loss": sk.label_ranking_loss(truth, scores),
        "coverage": sk.coverage_error(truth, scores),
        "hamming_loss": sk.hamming_loss(truth, said),
        "subset_accuracy": sk.accuracy_score(truth, said),
    }
    expected["example_f1"] = sk.f1_score(truth, said, average="samples", zero_division=0)
    expected |= {f"ndcg_at_{k}": sk.ndcg_score(truth, scores, k=k) for k in (1, 3, 5)}
    for average in ("micro", "macro"):
        expected[f"{average}_f1"] = sk.f1_score(truth, said, average=average)
        expected[f"{average}_auc"] = sk.roc_auc_score(truth, scores, average=average)
        expected[f"{average}_average_precision"] = sk.average_precision_score(truth, scores, average=average)
    figures = measure(scores, said, Y, "sklearn")[0]
    assert {name: figures[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_unknown_entries_are_left_out_one_by_one(seed):
    scores, Y = example(seed, unknown=0.3)
    rows = []
    for own, truth in zip(scores, Y, strict=True):
        positives, negatives = own[truth > 0], own[truth < 0]
        if len(positives) and len(negatives):
            ranks = [(own[truth != 0] >= score).sum() for score in positives]
            precision = np.mean([(positives >= score).sum() for score in positives] / np.array(ranks))
            loss = (negatives[:, None] >= positives).mean()
            rows.append([precision, loss, negatives.max() >= positives.max(), max(ranks) - 1])
    figures, _, n_ranked = measure(scores, scores > 0.5, Y, "paper")
    assert [figures[name] for name in RANKING] == pytest.approx(np.mean(rows, axis=0))
    assert n_ranked == len(rows)
    assert figures["hamming_loss"] == pytest.approx(((scores > 0.5) != (Y > 0))[Y != 0].mean())


@pytest.mark.parametrize("seed", range(5))
def test_the_matlab_convention_is_its_files_written_as_loops(seed):
    scores, Y = example(seed)
    mixed, coverages = [], []
    for own, truth in zip(scores, Y > 0, strict=True):
        from_top = truth[np.argsort(own, kind="stable")[::-1]]
        ranks = np.flatnonzero(from_top) + 1
        coverages.append(ranks.max(initial=0) - 1)
        if 0 < truth.sum() < len(truth):
            precision = np.mean(np.arange(1, len(ranks) + 1) / ranks)
            mixed.append([precision, (own[truth][:, None] <= own[~truth]).mean(), not truth[own == own.max()].any()])
    figures = measure(scores, None, Y, "matlab")[0]
    assert [figures[name] for name in RANKING] == pytest.approx([*np.mean(mixed, axis=0), np.mean(coverages)])
    assert -1 in coverages


@pytest.mark.parametrize("seed", range(5))
def test_precision_and_ndcg_at_k_put_true_labels_last_among_ties(seed):
    scores, Y = example(seed, unknown=0.2)
    rows = [
        [y > 0 for _, y in sorted(zip(-own[t != 0], t[t != 0], strict=True))] for own, t in zip(scores, Y, strict=True)
    ]
    rows = [np.array(row) for row in rows if 0 < sum(row) < len(row)]
    figures = slr.evaluate(scores, np.where(Y == 0, np.nan, Y > 0), k=[2, 9], unknown_as="unknown").metrics
    for k in (2, 9):
        gains = [
            [(own[:k] / np.log2(2 + np.arange(len(own[:k])))).sum() for own in (row, np.sort(row)[::-1])]
            for row in rows
        ]
        assert figures[f"ndcg_at_{k}"] == pytest.approx(np.mean([found / ideal for found, ideal in gains]))
        assert figures[f"precision_at_{k}"] == pytest.approx(np.mean([row[:k].sum() / k for row in rows]))


def test_mulan_drops_a_row_with_an_unknown_label():
    scores, Y = example(0, unknown=0.1)
    truth, whole = np.where(Y == 0, np.nan, Y > 0), Y.all(axis=1)
    found, expected = (slr.evaluate(scores[own], truth[own], convention="mulan", threshold=0.5) for own in (..., whole))
    assert found.metrics == pytest.approx(expected.metrics)
    assert found.entries == 6 * whole.sum() < np.count_nonzero(Y)
    with pytest.raises(slr.InputError, match="every row has an unknown label"):
        slr.evaluate(scores[~whole], truth[~whole], convention="mulan")


def test_bare_scores_go_by_position_and_frames_by_name(tracks):
    scores = np.random.default_rng(0).random(tracks.Y.shape) + 0.2 * tracks.Y
    expected = slr.evaluate(slr.Predictions(tracks.labels, scores), tracks).metrics
    frame, truth = (pandas.DataFrame(own, columns=tracks.labels) for own in (scores, tracks.Y > 0))
    for pair in (
        (scores, tracks),
        (scores.tolist(), tracks.Y > 0),
        (frame.iloc[:, ::-1], truth),
        (frame, truth.values),
    ):
        assert slr.evaluate(*pair).metrics == pytest.approx(expected)
    numbered = [pandas.DataFrame(own) for own in (scores, tracks.Y)]
    assert slr.evaluate(numbered[0].iloc[::-1, ::-1], numbered[1]).metrics == pytest.approx(expected)
    hidden = np.where(np.arange(6) < 2, np.nan, tracks.Y > 0)
    assert [slr.evaluate(scores, own, hidden_in=hidden).entries for own in (tracks, tracks.Y)] == [800, 800]
    for wrong in (scores.T, scores[:, 0], "scores.npy"):
        with pytest.raises(slr.InputError):
            slr.evaluate(wrong, tracks)


def test_a_requirement_may_name_any_k(trained):
    assert report("evaluate", "model.npz", "test.arff", "--k", 2, "--require", "ndcg_at_4>0.5")["ndcg_at_4"] > 0.5
    assert "whole number" in refused("evaluate", "model.npz", "test.arff", "--k", 0)


def test_undefined_metrics_are_none():
    figures = measure(np.ones((3, 2)), np.zeros((3, 2)), -np.ones((3, 2)), "paper")[0]
    assert {name for name, value in figures.items() if value is not None} == {"hamming_loss", "subset_accuracy"}


@pytest.mark.parametrize("seed", range(5))
def test_hamming_threshold_is_the_best_of_all(seed):
    scores, Y = example(seed, unknown=0.2)

    def mistakes(threshold):
        return ((scores > threshold) != (Y > 0))[Y != 0].sum()

    assert mistakes(thresholds.least_hamming(scores, Y)) == min(map(mistakes, [-9, *scores.ravel()]))


def test_friedman_agrees_with_scipy():
    losses = np.random.default_rng(0).random((12, 7)) + np.linspace(0, 0.5, 7)
    test, chi_square = rank_test(losses), friedmanchisquare(*losses.T).statistic
    assert test.chi_square == pytest.approx(chi_square)
    assert test.friedman_f == pytest.approx(11 * chi_square / (12 * 6 - chi_square))


@pytest.mark.parametrize(("shape", "difference"), [((12, 7), 2.60), ((32, 6), 1.333)])
def test_critical_differences_of_the_paper(shape, difference):
    assert rank_test(np.random.default_rng(0).random(shape)).critical_difference == pytest.approx(difference, abs=1e-3)


def test_ties_share_ranks_and_full_agreement_has_an_exact_p_value():
    assert rank_test(np.array([[1.0, 1, 2], [3, 2, 1]])).mean_ranks.tolist() == [2.25, 1.75, 2]
    agreed = rank_test(np.array([[1.0, 2]] * 4))
    assert (agreed.friedman_f, agreed.p_value) == (None, pytest.approx(1 / 8))
