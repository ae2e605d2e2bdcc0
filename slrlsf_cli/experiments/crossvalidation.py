"""A study, from its keywords to its results."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from itertools import chain
from typing import Any, TypeAlias

from ..data.dataset import Dataset
from ..errors import InputError, listed, quoted
from ..evaluation.metrics import CUTOFFS, checked_cutoffs
from ..files.pairs import set_name
from ..formats.streams import PathLike
from ..methods import NAMES
from ..monitor import SILENT, Monitor
from ..options import takes
from ..settings import DEFAULT_METHOD, PENALTIES, Settings
from .exchange import judge
from .finding import entrant
from .ledger import Row, open_ledger
from .plan import Study
from .protocol import USUAL_FOLDS, Protocol, Run
from .running import Outcome, run_locally

Datasets: TypeAlias = Dataset | Sequence[Dataset] | Mapping[str, Dataset]


@dataclass(kw_only=True)
class StudyKeywords(Settings):
    """A model option holds for all runs. A penalty may be a list, as in `params`."""

    threshold: Any = "auto"
    methods: str | Sequence[Any] | Mapping[str, Any] | None = None
    rates: float | Sequence[float] = 0.0
    params: Mapping[str, Any] = field(default_factory=dict)
    test: Datasets | None = None
    folds: int | None = None
    repeats: int = 1
    scheme: str = "uniform"
    convention: str = "paper"
    k: int | Sequence[int] = CUTOFFS
    scores: Mapping[str, PathLike] = field(default_factory=dict)
    redo: str | Sequence[str] = ()
    output: PathLike | None = None
    jobs: int | None = None
    scheduler: str | None = None
    monitor: Monitor = SILENT

    def __post_init__(self) -> None:
        """`study` checks them, once the lists are apart from the settings."""

    def study(self, data: Datasets) -> Study:
        if self.test is not None and self.folds is not None:
            raise InputError("`test` takes the place of `folds`; give one")
        datasets, tests = _named(data, self.test)
        sources = _by_name(self.method if self.methods is None else self.methods)
        if self.methods is None and self.method == DEFAULT_METHOD and self.redo:
            sources = {}
        sources |= {name: name for name in _each(self.redo) if name not in sources and name not in self.scores}
        if not (sources or self.scores):
            raise InputError("there is nothing to run; give `method` or `scores`")
        if taken := self.scores.keys() & {*NAMES, *sources}:
            raise InputError(f"`scores`: {listed(taken)} is the name of a method; give yours another")
        methods = {name: entrant(name, source) for name, source in sources.items()}
        lists = {name: value for name in PENALTIES if (value := getattr(self, name)) is not None}
        if twice := lists.keys() & self.params.keys():
            raise InputError(f"`params` and `{min(twice)}` both list {min(twice)}; keep one")
        params = {name: _each(values) for name, values in {**lists, **self.params}.items()}
        return Study(datasets, methods, _each(self.rates), params, self._protocol(), tests, self.monitor)

    def _protocol(self) -> Protocol:
        options = {own.name: getattr(self, own.name) for own in fields(Settings)}
        options |= dict.fromkeys(PENALTIES) | {"method": DEFAULT_METHOD, "params": ()}
        # The others are rules of evaluation, which no method sees.
        rule = None if self.threshold in ("auto", "f1") else self.threshold
        options["threshold"] = self.threshold if rule is None else "auto"
        folds = None if self.test is not None else USUAL_FOLDS if self.folds is None else self.folds
        cutoffs = checked_cutoffs(self.k)
        return Protocol(folds, self.repeats, self.scheme, self.convention, cutoffs, rule, Settings(**options))


@takes(StudyKeywords)
def cross_validate(data: Datasets, **given: Any) -> list[Row]:
    """Run every combination of data sets, `methods`, missing `rates` and `params`, and return a row for each run.

    With an `output`, rows are added to that CSV as they finish, and those that it has are not run again.
    """
    keywords, failures = StudyKeywords(**given), []
    study = keywords.study(data)

    def failed(message: str) -> None:
        if keywords.output is None:
            raise InputError(message)
        failures.append(message)

    rows = conduct(study, keywords, failed)
    if failures:
        raise InputError(f"{len(failures)} runs failed, and the others are in {keywords.output}. First: {failures[0]}")
    return rows


def conduct(study: Study, keywords: StudyKeywords, failed: Callable[[str], None]) -> list[Row]:
    """Do the runs that the output lacks. One that fails is reported, and the others go on."""
    monitor, planned = keywords.monitor, study.runs()
    ready = [judge(study, run, folder) for name, folder in keywords.scores.items() for run in study.folds(name)]
    every_run = [*planned, *(outcome.run for outcome in ready)]
    redone = {run for run in every_run if run.method in _each(keywords.redo)}
    redone -= {outcome.run for outcome in ready if outcome.failure}
    digests = {run: {"code_digest": study.methods[run.method].code_digest} for run in planned}
    digests |= {own.run: {"scores_digest": str(own.figures["scores_digest"])} for own in ready if not own.failure}
    ready += _proved(study, [run for run in planned if run in redone], keywords)
    with open_ledger(study, keywords.output, digests, redone) as ledger:
        ready = [outcome for outcome in ready if outcome.run not in ledger.rows]
        runs = [run for run in planned if run not in ledger.rows]
        if len(runs) < len(planned):
            monitor.note(f"{len(planned) - len(runs)} of {len(planned)} runs are already in {keywords.output}")
        made = {outcome.run for outcome in ready}
        runs = [run for run in runs if run not in made]
        monitor.progress("Cross-validating", 0, len(ready) + len(runs))
        for done, outcome in enumerate(chain(ready, _outcomes(study, runs, keywords)), 1):
            for note in outcome.notes:
                monitor.note(f"in some runs: {note}")
            if outcome.failure:
                failed(f"{outcome.run.method} failed on {study.protocol.stem(outcome.run)}: {outcome.failure}")
            else:
                ledger.add(outcome)
            monitor.progress("Cross-validating", done, len(ready) + len(runs))
        return ledger.records(every_run)


def _proved(study: Study, redone: Sequence[Run], keywords: StudyKeywords) -> list[Outcome]:
    """The first run of each method that is to be redone, so that a slip in its code does not cost its old rows."""
    firsts = {run.method: run for run in reversed(redone)}
    outcomes = list(_outcomes(study, list(firsts.values()), keywords))
    for run, _, failure, _ in outcomes:
        if failure:
            raise InputError(f"{run.method} failed on {study.protocol.stem(run)}, so no row was replaced: {failure}")
    return outcomes


def _outcomes(study: Study, runs: Sequence[Run], keywords: StudyKeywords) -> Iterator[Outcome]:
    if runs and keywords.scheduler:
        from .cluster import run_on_cluster

        yield from run_on_cluster(study, runs, keywords.scheduler, keywords.monitor)
    elif runs:
        yield from run_locally(study, runs, keywords.jobs)


def _each(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _by_name(methods: Any) -> dict[str, Any]:
    if isinstance(methods, Mapping):
        return dict(methods)
    sources = list(methods) if isinstance(methods, list | tuple) else [methods]
    names = [own if isinstance(own, str) else getattr(own, "__name__", type(own).__name__) for own in sources]
    return _distinct(names, sources, "methods", "pass a dict that names them")


def _named(data: Datasets, test: Datasets | None) -> tuple[dict[str, Dataset], dict[str, Dataset]]:
    sets = list(data.values()) if isinstance(data, Mapping) else _each(data)
    if isinstance(test, Mapping) and isinstance(data, Mapping):
        test = [test[name] for name in data if name in test]
    tests = [] if test is None else _each(test)
    if not all(isinstance(own, Dataset) for own in (*sets, *tests)):
        raise InputError("each data set and its `test` must be a Dataset, as from read or Dataset.from_arrays")
    if not sets or (test is not None and len(tests) != len(sets)):
        raise InputError(f"there are {len(sets)} data sets and {len(tests)} of `test`; give one for each")
    names = list(data) if isinstance(data, Mapping) else [set_name(own.source, bool(tests)) for own in sets]
    return _distinct(names, sets, "data sets", "pass a dict that names them"), dict(zip(names, tests, strict=False))


def _distinct(names: Sequence[str], items: Sequence[Any], what: str, remedy: str) -> dict[str, Any]:
    if len(set(names)) < len(names):
        raise InputError(f"two {what} are named {quoted(max(names, key=names.count))}; {remedy}")
    return dict(zip(names, items, strict=True))
