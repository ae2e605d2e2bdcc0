from typing import Annotated, Any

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
    from ..model.prediction import Predictions, Rule

    allowed = ("csv", "tsv") if as_tags else FORMATS_OF[Predictions]
    format = checked_format(output, format, allowed, model, data, *input_files(options))
    rule = Rule(threshold_rule(threshold), top_k, at_least)
    with watching(quiet) as monitor:
        fitted = load_model(model, embed=embed)
        predict_file(fitted, data, input_options(options), rule, output, format, as_tags, monitor)
