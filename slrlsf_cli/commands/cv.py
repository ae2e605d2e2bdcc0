from typing import Annotated, Any

from typer import Option

from ..errors import InputError
from ..settings import DEFAULT_METHOD, PENALTIES, Settings
from .flags import flag
from .options import (
    INPUT_OPTIONS,
    Convention,
    Cutoffs,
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
    pairs,
    threshold_rule,
    whole_numbers,
    with_options,
    words,
)
from .paths import checked_format
from .terminal import complain, watching

EXAMPLE = "slrlsf cv birds.arff yeast.arff --method slr-lsf,lsml --rate 0,0.4,0.8 -o results.csv"

_PENALTY_LISTS = dict.fromkeys(PENALTIES, Annotated[list[str] | None, option("Values to try each.", "X,Y,...")])
_THRESHOLD = {
    "threshold": Annotated[
        str | None, option("half-range is the paper's. A number holds for every method.", "auto|f1|half-range|X")
    ]
}
_METHOD_HELP = f"Ours, yours as package.module:Class, or none. Default: {DEFAULT_METHOD}."


@with_options(
    _PENALTY_LISTS, group_of(Settings, but=["method", "params", *PENALTIES, *INPUT_OPTIONS]) | _THRESHOLD, INPUT_OPTIONS
)
def run(
    data: Annotated[list[str], argument("Data sets, each named by its file's stem.", "DATA...")],
    method: Annotated[list[str] | None, option(_METHOD_HELP, "A,B,...", "--method", "--methods")] = None,
    param: Annotated[
        list[str] | None, option("Values of a setting to try each. Repeatable.", "[METHOD.]NAME=A,B")
    ] = None,
    rate: Annotated[
        list[str] | None, option("Missing rates. Default: 0.", "R,S,...", "--rate", "--rates", "--missing-rate")
    ] = None,
    folds: Annotated[int | None, option("Stratified by label. Default: 5.", "K")] = None,
    repeats: Annotated[int, Option(help="Each with new folds and masks.", metavar="N")] = 1,
    test: Annotated[
        list[str] | None, option("A test file for each data set, in place of folds. auto finds them.", "FILE|auto")
    ] = None,
    join: Annotated[bool, option("Fold each data set together with its --test file.", None, "--join")] = False,
    scheme: Scheme = "uniform",
    convention: Convention = "paper",
    k: Cutoffs = None,
    export: Annotated[str | None, option("Write the masked folds here. Without -o, do no more.", "DIR")] = None,
    export_format: Annotated[
        str, Option("--export-format", "--format", help="Of --export.", metavar="arff|npz|mat")
    ] = "arff",
    scores: Annotated[list[str] | None, option("Another program's scores for those folds.", "NAME=DIR")] = None,
    redo: Annotated[list[str] | None, option("Replace these methods' rows in the output.", "A,B,...")] = None,
    scheduler: Annotated[str | None, option("Run on this Dask cluster.", "ADDRESS")] = None,
    output: Annotated[str | None, option("The CSV of results. A rerun adds to it.", "FILE", "--output", "-o")] = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Cross-validate methods. Runs every combination of data sets, methods, missing rates and listed settings."""
    from ..evaluation.metrics import CUTOFFS
    from ..experiments import exchange
    from ..experiments.crossvalidation import StudyKeywords, conduct
    from ..experiments.params import listed_values
    from ..files.pairs import paths_of_tests, read_sets

    tests = paths_of_tests(data, test or ())
    inputs = [*data, *tests, *input_files(options)]
    checked_format(output or "-", None, ("csv",), *inputs)
    options |= {name: numbers(flag(name), options[name]) for name in PENALTIES}
    options["threshold"] = threshold_rule(options["threshold"])
    failures = []

    def failed(message: str) -> None:
        complain(message)
        failures.append(message)

    with watching(quiet) as monitor:
        datasets, fixed = read_sets(data, tests, join, input_options(options), monitor)
        keywords = StudyKeywords(
            methods=[name for name in words(method) if name != "none"] if words(method) else None,
            params={name: listed_values(text) for name, text in pairs("--param", param, "C=1,10").items()},
            rates=numbers("--rate", rate) or 0.0,
            test=fixed or None,
            folds=folds,
            repeats=repeats,
            scheme=scheme,
            convention=convention,
            k=whole_numbers("--k", k) or CUTOFFS,
            scores=pairs("--scores", scores, "mine=my-scores"),
            redo=words(redo),
            output=output or "-",
            jobs=jobs,
            scheduler=scheduler,
            monitor=monitor,
            **given(Settings, options),
        )
        study = keywords.study(datasets)
        if export is not None:
            exchange.export(study, export, export_format, inputs, monitor)
        if export is None or output is not None:
            rows = conduct(study, keywords, failed)
            monitor.note(f"{len(rows):,} runs are done; slrlsf compare {output or '-'} gives their means and tests")
        else:
            example = study.protocol.stem(next(study.folds()))
            monitor.note(f"save the scores for STEM-test as STEM.npy, such as {example}.npy")
    if failures:
        raise InputError(f"{len(failures)} runs failed; the others are written, and a rerun tries only these")
