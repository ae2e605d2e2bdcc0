from functools import partial
from typing import Annotated, Any

from ..errors import InputError
from ..settings import Settings
from .figures import Plot, PlotSize
from .options import (
    INPUT_OPTIONS,
    MODEL_OPTIONS,
    Data,
    Format,
    Jobs,
    Json,
    Output,
    Quiet,
    given,
    input_files,
    input_options,
    option,
    with_options,
)
from .paths import checked_format
from .terminal import show_json, tell, watching

EXAMPLE = "slrlsf train birds-train.arff --lambda3 1e-3 -o model.npz"

_SUMMARY = ("method", "rows", "labels", "labels_from", "penalties", "tuned", "converged", "iterations", "residual")


@with_options(MODEL_OPTIONS, INPUT_OPTIONS)
def run(
    data: Data,
    soft_labels: Annotated[str | None, option("From softlabel on the same data.", "FILE")] = None,
    plot: Annotated[str | None, option("Draw the objective at every iteration, from a cold start.", "FILE")] = None,
    size: PlotSize = None,
    output: Output = "-",
    format: Format = None,
    jobs: Jobs = None,
    json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Fit a model. Penalties that are not given are tuned on the training rows."""
    from ..files.inputs import load_soft_labels, read_dataset
    from ..files.outputs import save
    from ..reports.descriptions import as_lines, describe
    from ..reports.training_plots import objective_figure
    from ..training.train import train

    checked_format(output, format, ("npz",), data, soft_labels, *input_files(options))
    if json and output == "-":
        raise InputError("--json and the model cannot share standard output; pass -o model.npz")
    Settings(**given(Settings, options))
    picture = Plot(plot, size, data, soft_labels)
    with watching(quiet) as monitor:
        soft = None if soft_labels is None else load_soft_labels(soft_labels)
        dataset = read_dataset(data, input_options(options), monitor, like=soft if soft and soft.schema else None)
        fit = partial(train, dataset, soft_labels=soft, jobs=jobs, monitor=monitor, **given(Settings, options))
        model = fit()
        # A second fit, so that the model does not depend on whether it was plotted.
        picture.draw(lambda inches: objective_figure(fit(trace=True), inches))
        save(model, output, format="npz")
    facts = describe(model)
    if json:
        show_json(facts)
    elif not quiet:
        for line in as_lines({name: facts[name] for name in (*_SUMMARY, "blend", "features", "features_per_label")}):
            tell(line)
