"""Evaluations, explanations and comparisons as tables."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from .tables import TextTable, figure

if TYPE_CHECKING:
    from ..evaluation.report import Report
    from ..experiments.comparison import Comparison


def evaluation_tables(report: Report, source: str, per_label: bool) -> list[TextTable]:
    title = f"{source}: ON THE MODEL'S OWN TRAINING ROWS, so too good" if report.on_training_rows else source
    entries = f"{report.entries} {'hidden' if report.hidden_only else 'known'} entries"
    footer = f"{report.rows} rows, {report.rows_ranked} ranked; {entries}; {report.convention} convention"
    if report.rows_seen_in_training and not report.on_training_rows:
        footer += f"; {report.rows_seen_in_training} rows have the features of a training row"
    if report.blanks != "none":
        footer += (
            f". Empty cells: {report.blanks}. {report.blanks_scored_as_absent:,} count as absent, "
            f"and {report.blanks_skipped:,} are skipped."
        )
    header, rows = ["metric", "value"], [[name, figure(value)] for name, value in report.metrics.items()]
    if report.intervals:
        header.append("95% interval")
        rows = [[*row, " to ".join(map(figure, report.intervals[row[0]] or [None]))] for row in rows]
    tables = [TextTable(title, header, rows, footer=footer)]
    if report.baseline:
        compared = [
            (name, *map(figure, own[:3]), "WORSE" if own.worse else "no worse") for name, own in report.baseline.items()
        ]
        tables.append(TextTable("Against the baseline", ("metric", "value", "baseline", "noise", "verdict"), compared))
    if per_label:
        columns = list(next(iter(report.per_label.values())))
        by_label = [(label, *map(figure, figures.values())) for label, figures in report.per_label.items()]
        tables.append(TextTable("By label", ("label", *columns), by_label))
    return tables


def explanation_tables(explanation: dict[str, Any]) -> list[TextTable]:
    rows = []
    for label, facts in explanation["labels"].items():
        own = [(item["name"], f"{item['weight']:+#.4g}") for item in facts["features"]] or [("", "")]
        rows += [("" if k else f"{label} ({facts['n_features']})", *pair) for k, pair in enumerate(own)]
    relations = [
        (*item["labels"], f"{item['similarity']:+.3f}", "" if item["C"] is None else f"{item['C']:.3g}")
        for item in explanation["relations"]
    ]
    share = explanation["share_explained"]
    title = "Label-specific features" + ("" if share in (None, 1) else f", which explain {share:.0%} of the model")
    return [
        TextTable(title, ("label (features used)", "feature", "weight"), rows, text_columns=2),
        TextTable("Label relations", ("label", "label", "similarity", "C"), relations, text_columns=2),
    ]


def row_explanation_tables(explanation: dict[str, Any]) -> list[TextTable]:
    rows = []
    for label, facts in explanation["labels"].items():
        heading = f"{label} ({facts['score']:.3g}{'' if facts['predicted'] else ', not predicted'})"
        effects = [*((item["name"], item["effect"]) for item in facts["features"]), ("(intercept)", facts["intercept"])]
        rows += [("" if k else heading, name, f"{effect:+.2f}") for k, (name, effect) in enumerate(effects)]
    return [TextTable("Why this row gets its labels", ("label (score)", "feature", "effect"), rows, text_columns=2)]


def comparison_tables(comparison: Comparison, metrics: Sequence[str]) -> list[TextTable]:
    return [_comparison_table(comparison, metric) for metric in metrics]


def _comparison_table(comparison: Comparison, metric: str) -> TextTable:
    grid, standing = comparison.grid, comparison.standings[metric]
    rows = [
        [
            block,
            *(
                figure(mean) + ("" if math.isnan(std) else f" ± {std:.4f}")
                for mean, std in zip(means, stds, strict=True)
            ),
        ]
        for block, means, stds in zip(comparison.blocks, standing.mean.tolist(), standing.std.tolist(), strict=True)
    ]
    test = standing.test
    rows.append(["mean", *map(figure, standing.mean.mean(axis=0).tolist())])
    rows.append(["mean rank", *(figure(rank, 2) for rank in test.mean_ranks.tolist())])
    if test.p_value is None:
        footer = f"The Friedman test needs at least two {'data sets' if test.n < 2 else 'methods'}."
    else:
        statistic = "all rankings agree" if test.friedman_f is None else f"F = {test.friedman_f:.2f}"
        footer = (
            f"Friedman test, N = {test.n}: {statistic}, p = {test.p_value:.2g}. "
            f"Nemenyi critical difference at {comparison.alpha:g}: {test.critical_difference:.2f}."
        )
    rates = ", ".join(f"{rate:g}" for rate in grid.rates)
    title = f"{metric} ({'higher' if grid.higher_is_better[metric] else 'lower'} is better), missing rate {rates}"
    best = {(int(i), int(j) + 1) for i, j in zip(*standing.best.nonzero(), strict=True)}
    return TextTable(title, ["data set", *grid.names], rows, best, footer)
