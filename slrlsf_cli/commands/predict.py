from typing import Annotated, Any

from .options import (
    INPUT_OPTIONS,
    AtLeast,
    Data,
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
    output: Output = "-",
    format: Format = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Score and label rows, as NPZ, ARFF or CSV. Their own labels are never used."""
    from ..files.inputs import load_model, read_dataset
    from ..files.outputs import FORMATS_OF, save
    from ..model.prediction import Predictions, predict

    allowed = ("csv", "tsv") if as_tags else FORMATS_OF[Predictions]
    format = checked_format(output, format, allowed, model, data, *input_files(options))
    with watching(quiet) as monitor:
        fitted = load_model(model)
        dataset = read_dataset(
            data, input_options(options), monitor, like=fitted, labelling="skipped", as_typed=format != "npz"
        )
        rule = threshold_rule(threshold)
        predictions = predict(fitted, dataset, threshold=rule, top_k=top_k, at_least=at_least, monitor=monitor)
    save(predictions, output, format=format, data=dataset, as_tags=as_tags)
