"""Evaluations and explanations as tables."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .text_table import TextTable, figure

if TYPE_CHECKING:
    from ..evaluation.report import Report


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
