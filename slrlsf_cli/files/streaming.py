"""Predictions from file to file, a batch of rows at a time."""

from collections.abc import Iterator
from itertools import chain

from ..artifacts.batches import write_npz_in_batches
from ..data.dataset import Dataset
from ..formats.streams import PathLike, writing
from ..model.model import Model
from ..model.prediction import Layout, Predictions, Predictor, Rule, require_finite
from ..monitor import Monitor, Once
from ..settings import InputOptions
from .inputs import read_batches
from .outputs import save

_BATCH_SCORES = 2**22
_FEWEST_ROWS, _MOST_ROWS = 2**9, 2**15


def predict_file(
    model: Model,
    path: PathLike,
    options: InputOptions,
    rule: Rule,
    output: PathLike,
    format: str,
    layout: Layout,
    monitor: Monitor,
) -> None:
    """ARFF output starts with a digest of all rows, and half-range depends on all scores, so those take one batch."""
    streams = format != "arff" and rule.threshold != "half-range"
    batch_rows = max(_FEWEST_ROWS, min(_MOST_ROWS, _BATCH_SCORES // len(model.labels))) if streams else None
    monitor = Once(monitor)
    predictor = Predictor(model, rule, monitor)

    def results() -> Iterator[tuple[Predictions, Dataset]]:
        for data in read_batches(path, options, monitor, model, batch_rows, as_typed=format != "npz"):
            result = predictor.add(data)
            require_finite(result.scores, "scores")
            yield result, data

    batches = results()
    # A fault near the start, where most are, is then met before anything is written.
    first = next(batches)
    if not streams:
        save(first[0], output, format=format, data=first[1], as_tags=layout == "tags")
        return
    with writing(output) as file:
        if format == "npz":
            write_npz_in_batches((result for result, _ in chain([first], batches)), file, layout == "top")
        else:
            from ..artifacts.csv_scores import write_predictions

            write_predictions(chain([first], batches), file, "\t" if format == "tsv" else ",", layout, monitor)
