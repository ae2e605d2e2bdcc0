from typing import Annotated

from .options import Data, Format, Labels, Output, Quiet, Threshold, TopK, argument, threshold_rule
from .paths import checked_format
from .terminal import watching

EXAMPLE = "slrlsf predict model.npz birds-test.arff -o scores.npz"


def run(
    model: Annotated[str, argument("From train; - for standard input.", "MODEL")],
    data: Data,
    threshold: Threshold = None,
    top_k: TopK = None,
    labels: Labels = None,
    output: Output = "-",
    format: Format = None,
    quiet: Quiet = False,
) -> None:
    """Score and label rows, as NPZ, ARFF or CSV. Their own labels are never used."""
    from ..formats.inputs import load_model, read
    from ..formats.outputs import save
    from ..prediction import predict

    format = checked_format(output, format, ("npz", "arff", "csv"), model, data, labels)
    with watching(quiet) as monitor:
        fitted = load_model(model)
        dataset = read(data, like=fitted, labels=labels, unlabelled=True, monitor=monitor)
        predictions = predict(fitted, dataset, threshold=threshold_rule(threshold), top_k=top_k, monitor=monitor)
    save(predictions, output, format=format, data=dataset)
