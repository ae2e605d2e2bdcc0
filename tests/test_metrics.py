import numpy as np
import pytest
from scipy.stats import friedmanchisquare
from sklearn import metrics as sk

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
