import sys
from typing import Annotated, Any

from ..errors import InputError
from ..settings import InputOptions, Settings
from .options import (
    INPUT_OPTIONS,
    AtLeast,
    Convention,
    Cutoffs,
    Data,
    Embed,
    Json,
    Output,
    Quiet,
    Threshold,
    TopK,
    argument,
    group_of,
    input_files,
    input_options,
    option,
    threshold_rule,
    whole_numbers,
    with_options,
    words,
)
from .paths import wants_json
from .terminal import complain, show_json, show_tables, watching

EXAMPLE = "slrlsf evaluate scores.npz birds-test.arff --require 'average_precision>=0.6'"


@with_options({"unknown_as": group_of(Settings)["unknown_as"]}, INPUT_OPTIONS)
def run(
    result: Annotated[str, argument("A model, predictions, soft labels, or scores as .npy, .mat or CSV.", "RESULT")],
    data: Data,
    require: Annotated[list[str] | None, option("Exit with 1 unless this holds. Repeatable.", "'METRIC>=X'")] = None,
    baseline: Annotated[str | None, option("Exit with 1 if this result is better, beyond noise.", "OLD")] = None,
    baseline_metric: Annotated[list[str] | None, option("To compare on, in place of the usual three.", "A,B")] = None,
    intervals: Annotated[bool, option("Add a 95% interval to each metric.", None, "--intervals")] = False,
    per_label: Annotated[bool, option("Add each label's figures.", None, "--per-label")] = False,
    hidden_in: Annotated[str | None, option("Score only the entries that are unknown in this file.", "MASKED")] = None,
    convention: Convention = "paper",
    k: Cutoffs = None,
    threshold: Threshold = None,
    top_k: TopK = None,
    at_least: AtLeast = None,
    embed: Embed = None,
    output: Output = "-",
    json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Measure a result against the true labels."""
    from ..evaluation.metrics import CUTOFFS, checked_cutoffs
    from ..evaluation.report import BASELINE_METRICS, evaluate
    from ..evaluation.requirements import Requirement
    from ..files.inputs import load, read_dataset, with_encoder
    from ..reports.layouts import evaluation_tables

    json = wants_json(output, json, result, data, hidden_in, baseline, *input_files(options))
    if baseline_metric and baseline is None:
        raise InputError("--baseline-metric needs --baseline")
    requirements = [Requirement.parse(text) for text in require or ()]
    with watching(quiet) as monitor:
        artifact = with_encoder(load(result), embed)
        truth = read_dataset(data, input_options(options), monitor, like=artifact)
        masked = None
        if hidden_in is not None:
            masked = read_dataset(hidden_in, InputOptions(), monitor, like=truth)
        report = evaluate(
            artifact,
            truth,
            convention=convention,
            k=checked_cutoffs(whole_numbers("--k", k) or CUTOFFS, [own.metric for own in requirements]),
            hidden_in=masked,
            threshold=threshold_rule(threshold),
            top_k=top_k,
            at_least=at_least,
            unknown_as=options["unknown_as"] or "auto",
            intervals=intervals,
            baseline=None if baseline is None else load(baseline),
            baseline_metrics=[name.replace("-", "_") for name in words(baseline_metric)] or BASELINE_METRICS,
            monitor=monitor,
        )
    if json:
        show_json(report.as_json(per_label), output)
    else:
        show_tables(evaluation_tables(report, truth.source, per_label), output)
    failures = [text for requirement in requirements if (text := requirement.failure(report.metrics))]
    failures += [
        f"{name} is worse than the baseline's: {own.value:.4g} against {own.baseline:.4g} ± {own.noise:.2g}"
        for name, own in (report.baseline or {}).items()
        if own.worse
    ]
    for text in failures:
        complain(text)
    if failures:
        sys.exit(1)
