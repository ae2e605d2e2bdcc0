"""`compare`, its tables and its figures."""

import html.parser
import re
import shutil
import subprocess
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLES, refused, report, run, written
from scipy.stats import wilcoxon

import slrlsf_cli as slr
from slrlsf_cli.reports import canvas, rank_diagram, training_plots
from slrlsf_cli.reports.study_plots import figure_sets
from slrlsf_cli.reports.study_tables import Layout

pytestmark = pytest.mark.usefixtures("here")

SMALL = ("cv", "train.arff", "--folds", "2", "--jobs", "1", "--method", "lr-lsf")


def grid(names=("good", "fair", "poor"), extra=""):
    """`good` wins on three sets of four."""
    lines = ["dataset,method,missing_rate,fold,average_precision,one_error" + extra]
    for d, (m, name), rate, fold in product(range(4), enumerate(names), (0, 0.5), (1, 2)):
        value = 0.8 - 0.1 * (m if d else 2 - m) - rate / 5 + fold / 100
        lines.append(f'set{d},"{name}",{rate},{fold},{value:.3f},{1 - value:.3f}' + ",uniform" * bool(extra))
    return lines


def test_tables_and_tests():
    written("r.csv", "\n".join(grid()))
    found = report("compare", "r.csv")
    assert found["tables"]["average_precision"]["set1"]["good"] == pytest.approx(
        {"mean": 0.765, "std": 0.01 / 2**0.5, "rank": 1, "best": True}
    )
    for test in found["tests"].values():
        assert test["mean_ranks"] == {"good": 1.5, "fair": 2, "poor": 2.5}
        assert [test[key] for key in ("friedman_f", "p_value", "critical_difference")] == pytest.approx(
            [1, 27 / 64, 1.657], abs=1e-3
        )
    assert report("compare", "r.csv", "--pool-rates")["tests"]["one_error"]["n"] == 8
    assert b"*0.8150 \xc2\xb1 0.0071" in run("compare", "r.csv", "--rate", 0).stdout
    written("eu.csv", "\n".join(grid()).replace(",", ";").replace(".", ",").replace("one_error", "Minutes"))
    assert report("compare", "eu.csv", "--metric", "minutes:min")["tests"]["minutes"] == found["tests"]["one_error"]


def test_incomplete_repeated_and_mixed_results_are_refused():
    lines = grid(extra=",scheme")
    assert "poor on set3 at rate 0.5, fold 2" in refused("compare", written("r.csv", "\n".join(lines[:-1])))
    assert report("compare", "r.csv", "--rate", 0)["missing_rates"] == [0]
    assert "repeats" in refused("compare", written("r.csv", "\n".join([*lines, lines[-1]])))
    assert "scheme" in refused("compare", written("r.csv", "\n".join(lines).replace("uniform", "positives", 1)))


def test_names_stay_text_in_every_report():
    names = ("<script>alert(1)</script>", r"$\frac_{ & 50%", "[bold]a|b\x1b[0m")
    written("r.csv", "\n".join(grid(names)))
    table = run("compare", "r.csv", "--html", "page.html", "--plot", "figures", "--plot-format", "svg").stdout.decode()
    assert r"[bold]a|b\x1b[0m" in table
    assert r"\$\textbackslash{}frac\_\{ \& 50\%" in run("compare", "r.csv", "--format", "latex").stdout.decode()
    assert r"\[bold\]a\|b" in run("compare", "r.csv", "--format", "markdown").stdout.decode()
    assert r"$\frac_{ &amp; 50%" in Path("figures/one_error-missing-rate.svg").read_text()
    tags = []
    parser = html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes).get("src", "data:")))
    parser.feed(Path("page.html").read_text())
    assert "script" not in dict(tags)
    assert [source[:5] for tag, source in tags if tag == "img"] == ["data:"] * 4


def test_the_papers_figures():
    run(*SMALL, "--method", "slr-lsf", "--rate", "0,0.5", "-o", "a.csv")
    run("cv", "train.arff", "--folds", 2, "--jobs", 1, "--rate", "0,0.5", "--lambda3", "0.01,1", "-o", "a.csv")
    run("compare", "a.csv", "--metric", "coverage", "--pool-rates", "--plot", "figures")
    kinds = {path.stem.removeprefix("coverage-") for path in Path("figures").iterdir()}
    assert kinds == {"missing-rate", "ablation", "sensitivity-lambda3", "critical-difference"}


def records(means, names=None, **columns):
    """Results with these means, by data set and method, over two folds."""
    names = names or [{"method": f"m{j}"} for j in range(len(means[0]))]
    return [
        {"dataset": f"set{i}", "missing_rate": 0, "fold": fold, "micro_f1": value + shift, **name, **columns}
        for i, row in enumerate(means)
        for value, name in zip(row, names, strict=True)
        for fold, shift in ((1, -0.01), (2, 0.01))
    ]


def test_tests_against_a_control():
    means = np.random.default_rng(0).random((14, 4)) / 5 + [0.3, 0.1, 0.29, 0.24]
    means[0, 1] = means[0, 0]
    test = slr.compare(records(means), control="m0").as_json()["tests"]["micro_f1"]
    found, leads = test["control"]["against"], (means[:, :1] - means[:, 1:]).T
    p = [wilcoxon(own).pvalue for own in (leads[0][1:], *leads[1:])]
    assert [own["wilcoxon_p"] for own in found.values()] == pytest.approx(p)
    assert p[0] < p[2] < p[1]
    assert [own["holm_p"] for own in found.values()] == pytest.approx([3 * p[0], p[1], 2 * p[2]])
    assert [found["m1"][key] for key in ("wins", "ties", "losses")] == [13, 1, 0]
    # Demšar's worked example, with 4 methods on 14 data sets.
    assert test["control"]["critical_difference"] == pytest.approx(2.394 * np.sqrt(4 * 5 / (6 * 14)), abs=1e-3)
    assert [found[name]["bonferroni_dunn"] for name in ("m1", "m2")] == [True, False]
    with pytest.raises(slr.InputError, match="name one of 'm0'"):
        slr.compare(records(means), control="m9")


def test_no_diagram_shows_a_difference_that_the_friedman_test_did_not_find():
    met = 0
    for seed in range(300):
        means = np.random.default_rng(seed).random((6, 8)) + 0.3 * np.eye(8)[0] - 0.3 * np.eye(8)[1]
        standing = slr.compare(records(means), control="m0").standings["micro_f1"]
        ranks = standing.test.mean_ranks
        if standing.test.p_value >= 0.05:
            met += np.ptp(ranks) > standing.test.critical_difference
            assert rank_diagram.bars(standing) == rank_diagram.bars(standing, 0) == [(ranks.min(), ranks.max())]
            assert not any(own.bonferroni_dunn for own in standing.against_control.others.values())
        if met:
            return
    pytest.fail("no sample had a wide gap without a significant test")


def test_options_and_settings_show_in_the_name_unless_all_have_them():
    names = [
        {"method": "a", "options": "kernel=rbf scale=none"},
        {"method": "b", "options": "scale=none", "penalties": "C=1"},
        {"method": "c", "options": "ignore=('x', 'y z') scale=none"},
    ]
    found = slr.compare(records([[0.1, 0.2, 0.3]], names))
    assert found.grid.names == ["a kernel=rbf", "b C=1", "c ignore=x,y z"]
    assert "scale=none" in slr.tabulate(found).splitlines()[0]
    assert slr.compare(records([[0.1, 0.2, 0.3]], names), methods="a").grid.names == ["a kernel=rbf scale=none"]
    run(*SMALL, "--scale", "none", "-o", "a.csv")
    run("cv", "train.arff", "--folds", 2, "--jobs", 1, "-o", "b.csv")
    assert report("compare", "a.csv", "b.csv")["methods"] == ["lr-lsf scale=none", "slr-lsf-plus"]


def test_methods_come_in_the_users_order_and_numbers_in_their_own():
    names = [{"method": "z", "penalties": f"C={value}"} for value in ("10", "1e-05", "2", "0.5")] + [{"method": "a"}]
    found = slr.compare(records(np.ones((11, 5)), names)[::-1], methods=["z", "a"]).grid
    assert found.names == ["z C=1e-05", "z C=0.5", "z C=2", "z C=10", "a"]
    chosen = slr.compare(records(np.ones((2, 5)), names), methods=["z C=10", "a", "z C=2"])
    assert chosen.grid.names == ["z C=10", "a", "z C=2"]
    with pytest.raises(slr.InputError, match="twice"):
        slr.tabulate(chosen, names={"z C=2": "a"})
    assert found.datasets[-3:] == ["set8", "set9", "set10"]


def test_a_table_for_print():
    written("r.csv", "\n".join(grid(("lsml", "mine:Model", "poor"), extra=",scheme")))
    options = ("--metric", "one_error", "--digits", 3, "--method", "poor,lsml,mine:Model", "--name", "poor=Ours")
    run("compare", "r.csv", *options, "-o", "table.tex")
    lines = Path("table.tex").read_text().splitlines()
    assert lines[lines.index(r"\toprule") + 1] == r"data set & rate & Ours & LSML & Model \\"
    assert r" & 0.5 & 0.485 $\pm$ 0.007 (3) & \textbf{0.285 $\pm$ 0.007 (1)} & 0.385 $\pm$ 0.007 (2) \\" in lines
    assert re.search(r"caption{One-error \$\\downarrow\$.*uniform scheme.*N = 4", "\n".join(lines))
    by_rate = run("compare", "r.csv", *options, "--by", "rate", "--cells", "mean", "--format", "markdown").stdout
    assert re.findall(r"^\| ([\w. ]+) \|", by_rate.decode(), re.MULTILINE) == ["rate", "0", "0.5", "all", "mean rank"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
@pytest.mark.parametrize("packages", ["booktabs", "booktabs,graphicx"])
def test_large_tables_with_odd_names_compile(packages):
    names = [{"method": name, "penalties": "lambda1=1"} for name in (r"$\frac_{ & 50%", "(a)", "[b]", *"cdefghijkl")]
    rows = records(np.random.default_rng(0).random((60, 13)), names)
    rows = [row | {"dataset": f"({row['dataset']})"} for row in rows]
    tables = slr.tabulate(slr.compare(rows, control="c"), "latex")
    written(
        "t.tex",
        rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}" + f"\n{tables}\n\\end{{document}}",
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "t.tex"], capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout
    assert "too large" not in done.stdout
    assert packages == "booktabs" or "Overfull" not in done.stdout


def test_figures_for_print():
    names = [{"method": "lsml", "penalties": f"lambda3={value}"} for value in (0, 0.001, 0.01, 10)]
    comparison = slr.compare(records(np.random.default_rng(0).random((3, 4)), names), control="lsml lambda3=10")
    for path in slr.plot(comparison, "figures", size=(5, 3)):
        assert b"/Type3" not in path.read_bytes()
        assert b"/MediaBox [ 0 0 360 216 ]" in path.read_bytes()
    with canvas.drawing():
        figures = dict(figure_sets(comparison, Layout(by="rate"), None)[0].figures())
        small, large = (figure_sets(comparison, Layout(), size)[0].figures() for size in ((3.5, 2.5), (3.5, 3)))
        assert [len(next(own)[1].axes) for own in (small, large)] == [1, 4]
    (axes,) = figures["sensitivity-lambda3"].axes
    line, _, (error_bars,) = axes.containers[0]
    assert (axes.get_xscale(), axes.get_xlabel(), axes.get_ylabel()) == ("log", "λ₃", "Micro F1 ↑")
    assert list(line.get_xdata()[1:]) == [0.001, 0.01, 10]
    assert (axes.get_xticks()[0], axes.get_xticklabels()[0].get_text()) == (line.get_xdata()[0], "0")
    assert np.ptp(error_bars.get_segments()[0][:, 1]) == pytest.approx(2 * np.std([-0.01, 0.01], ddof=1))
    texts = figures["bonferroni-dunn"].axes[0].texts
    assert texts[0].get_text().startswith("CD = 2.52")
    assert [own.get_text()[:10] for own in texts if own.get_color() == canvas.HIGHLIGHT] == ["LSML λ₃=10"]


@pytest.mark.parametrize("method", ["slr-lsf", "slr-lsf-plus", "lsml", "lsf-ci"])
def test_a_trace_has_every_iteration_from_a_cold_start(masked, method):
    warm, cold = (slr.train(masked, method=method, trace=own) for own in (False, True))
    assert cold.history[:, 0].tolist() == list(range(cold.summary.iterations + 1))
    assert cold.history[-1, 1] == pytest.approx(warm.history[-1, 1], rel=0.02)
    if method == "slr-lsf":
        R = slr.recover(masked, method=method).R
        assert cold.history[0, 1] == pytest.approx(np.square(R - R.mean(axis=0)).sum() / 2, rel=0.01)


def test_the_figures_of_one_fit(trained, masked):
    run("train", "masked.arff", "--plot", "objective.svg", "--plot-size", "4x3", "-o", "plotted.npz")
    assert np.array_equal(slr.load("plotted.npz").W, slr.load("model.npz").W)
    assert 'width="288pt"' in Path("objective.svg").read_text()
    run("softlabel", "masked.arff", "--plot", "soft.svg", "--row", "track-007", "-o", "soft.npz")
    assert "track-007" in Path("soft.svg").read_text()
    soft = slr.load("soft.npz")
    with canvas.drawing():
        logical, recovered = training_plots.soft_label_figure(soft, masked, [6], None).axes[0].containers
    assert (logical.datavalues.tolist(), recovered.datavalues.tolist()) == (masked.Y[6].tolist(), soft.R[6].tolist())


def test_a_figure_that_fails_leaves_the_earlier_model(trained):
    earlier = Path("model.npz").read_bytes()
    assert "no objective" in refused("train", "masked.arff", "--method", "mnecm", "--plot", "o.pdf", "-o", "model.npz")
    assert Path("model.npz").read_bytes() == earlier


def test_info_on_several_files_is_one_table(tracks):
    first, second = report("info", "train.arff", "test.arff")
    assert (first["dataset"], first["rows"], first["labels"], second["rows"]) == ("train", 400, 6, 200)
    assert first["features"] == len(tracks.features.names) - 1
    assert first["cardinality"] == (tracks.Y > 0).sum() / 400
    assert (
        b"tracks & 600 & " in run("info", SAMPLES / "tracks-train.arff", "--test", "auto", "--format", "latex").stdout
    )
