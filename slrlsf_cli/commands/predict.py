from typing import Annotated, Any

from ..errors import InputError
from .options import (
    INPUT_OPTIONS,
    AtLeast,
    Data,
    Embed,
    Format,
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
from .paths import checked_format
from .terminal import watching

EXAMPLE = "slrlsf predict model.npz birds-test.arff -o scores.npz"


@with_options(INPUT_OPTIONS)
def run(
    model: Annotated[str, argument("From train; - for standard input.", "MODEL")],
    data: Data,
    threshold: Threshold = None,
    top_k: TopK = None,
    at_least: AtLeast = None,
    as_tags: Annotated[bool, option("Write a CSV with one column of tags.", None, "--as-tags")] = False,
    only_top: Annotated[bool, option("With --top-k: write only those labels and scores.", None, "--only-top")] = False,
    embed: Embed = None,
    output: Output = "-",
    format: Format = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Score and label rows, as NPZ, ARFF or CSV. Their own labels are never used."""
    from ..files.inputs import load_model
    from ..files.outputs import FORMATS_OF
    from ..files.streaming import predict_file
    from ..model.prediction import Layout, Predictions, Rule

    if only_top and (top_k is None or as_tags or at_least):
        raise InputError("--only-top goes with --top-k, and without --as-tags or --at-least")
    allowed = ("csv", "tsv") if as_tags else ("npz", "csv", "tsv") if only_top else FORMATS_OF[Predictions]
    layout: Layout = "tags" if as_tags else "top" if only_top else "all"
    format = checked_format(output, format, allowed, model, data, *input_files(options))
    rule = Rule(threshold_rule(threshold), top_k, at_least)
    with watching(quiet) as monitor:
        fitted = load_model(model, embed=embed)
        predict_file(fitted, data, input_options(options), rule, output, format, layout, monitor)
