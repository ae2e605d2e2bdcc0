from typing import Annotated, Any

from typer import Option

from ..errors import InputError, quoted
from ..settings import DEFAULT_METHOD, PENALTIES, Settings
from .flags import flag
from .options import (
    INPUT_OPTIONS,
    Convention,
    Jobs,
    Quiet,
    Scheme,
    argument,
    given,
    group_of,
    input_files,
    input_options,
    numbers,
    option,
    with_options,
    words,
)
from .paths import checked_format
from .terminal import complain, watching

EXAMPLE = "slrlsf cv birds.arff yeast.arff --method slr-lsf,lsml --rate 0,0.4,0.8 -o results.csv"

_PENALTY_LISTS = dict.fromkeys(PENALTIES, Annotated[list[str] | None, option("Values to try each.", "X,Y,...")])


@with_options(_PENALTY_LISTS, group_of(Settings, but=["method", *PENALTIES, *INPUT_OPTIONS]), INPUT_OPTIONS)
def run(
    data: Annotated[list[str], argument("Data sets, each named by its file's stem.", "DATA...")],
    method: Annotated[
        list[str] | None, option(f"Default: {DEFAULT_METHOD}.", "A,B,...", "--method", "--methods")
    ] = None,
    rate: Annotated[
        list[str] | None, option("Missing rates. Default: 0.", "R,S,...", "--rate", "--rates", "--missing-rate")
    ] = None,
    folds: Annotated[int, Option(help="Stratified by label.", metavar="K")] = 5,
    scheme: Scheme = "uniform",
    convention: Convention = "paper",
    export: Annotated[str | None, option("Write the masked folds here. Without -o, do no more.", "DIR")] = None,
    export_format: Annotated[
        str, Option("--export-format", "--format", help="Of --export.", metavar="arff|npz|mat")
    ] = "arff",
    scores: Annotated[list[str] | None, option("Another program's scores for those folds.", "NAME=DIR")] = None,
    scheduler: Annotated[str | None, option("Run on this Dask cluster.", "ADDRESS")] = None,
    output: Annotated[str | None, option("The CSV of results. A rerun adds to it.", "FILE", "--output", "-o")] = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Cross-validate methods. Runs every combination of data sets, methods, missing rates and listed penalties."""
    from ..experiments import exchange
    from ..experiments.crossvalidation import cross_validate
    from ..experiments.plan import Protocol, Study
    from ..files.inputs import read_dataset
    from ..formats.streams import stem_and_suffix

    inputs = [*data, *input_files(options)]
    checked_format(output or "-", None, ("csv",), *inputs)
    names = ["data" if path == "-" else stem_and_suffix(path)[0] for path in data]
    if len(set(names)) < len(names):
        raise InputError(f"two data sets are named {quoted(max(names, key=names.count))}; rename one file")
    folders = dict(text.partition("=")[::2] for text in scores or ())
    if len(folders) < len(scores or ()) or not all((*folders, *folders.values())):
        raise InputError("--scores takes a name of its own and a folder, as in mine=my-scores")
    penalties = {name: values for name in PENALTIES if (values := numbers(flag(name), options.pop(name)))}
    protocol = Protocol(folds, scheme, convention, Settings(**given(Settings, options)))

    with watching(quiet) as monitor:
        reading = input_options(options)
        datasets = {name: read_dataset(path, reading, monitor) for name, path in zip(names, data, strict=True)}
        study = Study(
            datasets, words(method) or [DEFAULT_METHOD], numbers("--rate", rate) or [0.0], penalties, protocol, monitor
        )
        if export is not None:
            exchange.export(study, export, export_format, inputs, monitor)
            if output is None:
                monitor.note(
                    f"save the scores for STEM-test as STEM.npy, such as {protocol.stem(next(study.folds()))}.npy"
                )
                return
        failures = 0
        for outcome in cross_validate(
            study, output or "-", scores=folders, jobs=jobs, scheduler=scheduler, monitor=monitor
        ):
            complain(f"{outcome.run.method} failed on {protocol.stem(outcome.run)}: {outcome.failure}")
            failures += 1
    if failures:
        raise InputError(f"{failures} runs failed; the others are written, and a rerun tries only these")
