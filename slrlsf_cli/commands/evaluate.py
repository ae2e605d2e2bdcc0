import sys
from typing import Annotated, Any

from ..settings import InputOptions
from .options import (
    INPUT_OPTIONS,
    Convention,
    Data,
    Json,
    Output,
    Quiet,
    Threshold,
    TopK,
    argument,
    input_files,
    input_options,
    option,
    threshold_rule,
    with_options,
)
from .paths import wants_json
from .terminal import complain, show_json, show_tables, watching

EXAMPLE = "slrlsf evaluate scores.npz birds-test.arff --require 'average_precision>=0.6'"


@with_options(INPUT_OPTIONS)
def run(
    result: Annotated[str, argument("A model, predictions, soft labels, or scores as .npy, .mat or CSV.", "RESULT")],
    data: Data,
    require: Annotated[list[str] | None, option("Exit with 1 unless this holds. Repeatable.", "'METRIC>=X'")] = None,
    per_label: Annotated[bool, option("Add each label's figures.", None, "--per-label")] = False,
    hidden_in: Annotated[str | None, option("Score only the entries that are unknown in this file.", "MASKED")] = None,
    convention: Convention = "paper",
    threshold: Threshold = None,
    top_k: TopK = None,
    output: Output = "-",
    json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Measure a result against the true labels."""
    from ..evaluation.report import evaluate
    from ..evaluation.requirements import Requirement
    from ..files.inputs import load, read_dataset
    from ..reports.layouts import evaluation_tables

    json = wants_json(output, json, result, data, hidden_in, *input_files(options))
    requirements = [Requirement.parse(text) for text in require or ()]
    with watching(quiet) as monitor:
        artifact = load(result)
        truth = read_dataset(data, input_options(options), monitor, like=artifact)
        masked = None
        if hidden_in is not None:
            masked = read_dataset(hidden_in, InputOptions(), monitor, like=truth)
        report = evaluate(
            artifact,
            truth,
            convention=convention,
            hidden_in=masked,
            threshold=threshold_rule(threshold),
            top_k=top_k,
            monitor=monitor,
        )
    if json:
        show_json(report.as_json(per_label), output)
    else:
        show_tables(evaluation_tables(report, truth.source, per_label), output)
    if unmet := [requirement for requirement in requirements if not requirement.holds(report.metrics)]:
        for requirement in unmet:
            value = report.metrics[requirement.metric]
            complain(f"{requirement} is not met: it is {'undefined' if value is None else format(value, '.6g')}")
        sys.exit(1)
