"""The runs of a study, on local processes or a Dask cluster."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from ..errors import InputError, require_extra
from ..evaluation.report import evaluate
from ..monitor import Monitor
from ..numerics.workers import job_count
from ..training.train import train
from .plan import Protocol, Run, Study, Subject

_CONNECT_SECONDS = 20
_PATIENCE_SECONDS = 1
"""Between looks at whether a cluster has any worker."""


class Outcome(NamedTuple):
    run: Run
    figures: dict[str, object]
    failure: str | None = None
    notes: tuple[str, ...] = ()
    """Of training."""


class _Notebook(Monitor):
    def __init__(self) -> None:
        self.notes: list[str] = []

    def note(self, message: str) -> None:
        self.notes.append(message)


def _portable(subject: Subject) -> Subject:
    """Without the cells as they were typed, which no run needs."""
    table = replace(subject.data.features, sheet=None, verbatim=None)
    return subject._replace(data=replace(subject.data, features=table))


def perform(run: Run, subject: Subject, protocol: Protocol) -> Outcome:
    """Needs nothing but its arguments, so any machine can do it."""
    try:
        training, test = protocol.sides(subject, run)
        # The subject's columns are settled already.
        settings, notebook = replace(protocol.settings_for(run), ignore=(), keep=(), text=()), _Notebook()
        start = time.perf_counter()
        model = train(training, jobs=1, monitor=notebook, **vars(settings))
        seconds, summary = round(time.perf_counter() - start, 3), model.summary
        metrics = evaluate(model, test, convention=protocol.convention, unknown_as="unknown").metrics
        facts = {"iterations": summary.iterations, "converged": int(summary.converged), "seconds": seconds}
        return Outcome(run, {**metrics, **summary.penalties, **facts}, notes=tuple(notebook.notes))
    except Exception as error:  # Whatever it is, the other runs must go on.
        return Outcome(run, {}, str(error) if isinstance(error, InputError) else repr(error))


def run_locally(study: Study, runs: Sequence[Run], jobs: int | None = None) -> Iterator[Outcome]:
    """Outcomes as they finish."""
    from joblib import Parallel, delayed
    from joblib.externals.loky import BrokenProcessPool

    subjects = {name: _portable(subject) for name, subject in study.subjects.items()}
    calls = (delayed(_perform_for)(os.getpid(), run, subjects[run.dataset], study.protocol) for run in runs)
    try:
        yield from Parallel(job_count(jobs), return_as="generator_unordered", batch_size=1)(calls)
    except BrokenProcessPool:
        raise InputError(
            "a worker was killed, perhaps for memory; finished runs are kept, so rerun with fewer --jobs"
        ) from None


def _perform_for(parent: int, run: Run, subject: Subject, protocol: Protocol) -> Outcome:
    if os.getpid() != parent:
        _end_with(parent)
    return perform(run, subject, protocol)


@cache
def _end_with(parent: int) -> None:
    """A worker whose parent was killed would otherwise stay for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_on_cluster(study: Study, runs: Sequence[Run], address: str, monitor: Monitor) -> Iterator[Outcome]:
    require_extra("dask", "distributed", "--scheduler")
    import warnings

    from distributed import Client, wait

    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers ({error}); start one with `dask scheduler`") from None
    with client:
        # The data travels as a task, not by scattering, so the scheduler can send it again if a worker is lost.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            shared = {
                name: client.submit(_Parcel(_portable(study.subjects[name])).opened, pure=False)
                for name in {run.dataset for run in runs}
            }
        futures = {
            client.submit(_perform_parcels, shared[run.dataset], _Parcel((run, study.protocol)), pure=False): run
            for run in runs
        }
        had_workers = True
        while futures:
            has_workers = bool(client.nthreads())
            if had_workers and not has_workers:
                monitor.note(f"waiting for a worker to join {address}; start one with `dask worker {address}`")
            had_workers = has_workers
            with suppress(TimeoutError):
                for future in wait(list(futures), _PATIENCE_SECONDS, "FIRST_COMPLETED").done:
                    yield _outcome(future, futures.pop(future))


def _outcome(future: Any, run: Run) -> Outcome:
    try:
        outcome: Outcome = future.result().content
    except Exception as error:  # The cluster gave this run up.
        return Outcome(run, {}, repr(error))
    return outcome


class _Parcel:
    """Opaque to Dask, which would take tuples and dataclasses apart."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def opened(self) -> "_Parcel":
        return self


def _perform_parcels(subject: _Parcel, work: _Parcel) -> _Parcel:
    run, protocol = work.content
    return _Parcel(perform(run, subject.content, protocol))
