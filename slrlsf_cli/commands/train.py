from typing import Annotated, Any

from ..errors import InputError
from .options import (
    FIT_OPTIONS,
    METHOD_OPTIONS,
    Data,
    Format,
    Jobs,
    Json,
    Labels,
    Output,
    Quiet,
    given,
    option,
    with_options,
)
from .paths import checked_format
from .terminal import show_json, tell, watching

EXAMPLE = "slrlsf train birds-train.arff --lambda3 1e-3 -o model.npz"

_SUMMARY = ("method", "rows", "labels", "labels_from", "penalties", "tuned", "converged", "iterations", "residual")


@with_options(METHOD_OPTIONS, FIT_OPTIONS)
def run(
    data: Data,
    soft_labels: Annotated[str | None, option("From softlabel on the same data.", "FILE")] = None,
    labels: Labels = None,
    output: Output = "-",
    format: Format = None,
    jobs: Jobs = None,
    json: Json = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Fit a model. Penalties that are not given are tuned on the training rows."""
    from ..fitting import train
    from ..formats.inputs import load_soft_labels, read
    from ..formats.outputs import save
    from ..reports.descriptions import as_lines, describe
    from ..settings import Settings

    checked_format(output, format, ("npz",), data, soft_labels, labels)
    if json and output == "-":
        raise InputError("--json and the model cannot share standard output; pass -o model.npz")
    Settings(**given(options))
    with watching(quiet) as monitor:
        soft = None if soft_labels is None else load_soft_labels(soft_labels)
        dataset = read(data, labels=labels, ignored=options["ignore"] or (), monitor=monitor)
        model = train(dataset, soft_labels=soft, jobs=jobs, monitor=monitor, **given(options))
    save(model, output, format="npz")
    facts = describe(model)
    if json:
        show_json(facts)
    elif not quiet:
        for line in as_lines({name: facts[name] for name in (*_SUMMARY, "features", "features_per_label")}):
            tell(line)
