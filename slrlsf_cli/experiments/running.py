"""The runs of a study, on local processes or a Dask cluster."""

import os
import threading
import time
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ..arrays import Array
from ..data.dataset import Dataset
from ..errors import InputError, require_extra
from ..evaluation.report import evaluate
from ..fitting import train
from ..numerics.workers import job_count
from .plan import Protocol, Run, Study

_CONNECT_SECONDS = 20


class Outcome(NamedTuple):
    run: Run
    figures: dict[str, object]
    failure: str | None = None


def perform(run: Run, data: Dataset, fold_of: Array, protocol: Protocol) -> Outcome:
    """Needs nothing but its arguments, so any machine can do it."""
    try:
        training, test = protocol.sides(data, fold_of, run)
        start = time.perf_counter()
        model = train(training, jobs=1, **vars(protocol.settings_for(run)))
        seconds, summary = round(time.perf_counter() - start, 3), model.summary
        metrics = evaluate(model, test, convention=protocol.convention).metrics
        facts = {"iterations": summary.iterations, "converged": int(summary.converged), "seconds": seconds}
        return Outcome(run, {**metrics, **summary.penalties, **facts})
    except Exception as error:  # Whatever it is, the other runs must go on.
        return Outcome(run, {}, str(error) if isinstance(error, InputError) else repr(error))


def run_locally(study: Study, runs: Sequence[Run], jobs: int | None = None) -> Iterator[Outcome]:
    """Outcomes as they finish."""
    from joblib import Parallel, delayed
    from joblib.externals.loky import BrokenProcessPool

    calls = (
        delayed(_perform_for)(os.getpid(), run, study.datasets[run.dataset], study.fold_of[run.dataset], study.protocol)
        for run in runs
    )
    try:
        yield from Parallel(job_count(jobs), return_as="generator_unordered", batch_size=1)(calls)
    except BrokenProcessPool:
        raise InputError(
            "a worker was killed, perhaps for memory; finished runs are kept, so rerun with fewer --jobs"
        ) from None


def _perform_for(parent: int, run: Run, data: Dataset, fold_of: Array, protocol: Protocol) -> Outcome:
    if os.getpid() != parent:
        _end_with(parent)
    return perform(run, data, fold_of, protocol)


@cache
def _end_with(parent: int) -> None:
    """A worker whose parent was killed would otherwise stay for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_on_cluster(study: Study, runs: Sequence[Run], address: str) -> Iterator[Outcome]:
    require_extra("dask", "distributed", "--scheduler")
    import warnings

    from distributed import Client, as_completed

    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers ({error}); start one with `dask scheduler`") from None
    with client:
        # The data travels as a task, not by scattering, so the scheduler can send it again if a worker is lost.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            shared = {
                name: client.submit(_Parcel(study.datasets[name], study.fold_of[name]).opened, pure=False)
                for name in {run.dataset for run in runs}
            }
        futures = {
            client.submit(_perform_parcel, shared[run.dataset], list(run), study.protocol, pure=False): run
            for run in runs
        }
        for future in as_completed(futures):
            try:
                yield future.result()
            except Exception as error:  # The cluster gave this run up.
                yield Outcome(futures[future], {}, repr(error))


class _Parcel:
    """Opaque to Dask, which would take tuples and dataclasses apart."""

    def __init__(self, data: Dataset, fold_of: Array) -> None:
        self.data, self.fold_of = data, fold_of

    def opened(self) -> "_Parcel":
        return self


def _perform_parcel(parcel: _Parcel, run: list, protocol: Protocol) -> Outcome:
    return perform(Run(*run), parcel.data, parcel.fold_of, protocol)
