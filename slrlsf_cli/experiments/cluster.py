"""The runs of a study on a Dask cluster. Needs the `dask` extra."""

import pickle
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from ..errors import InputError, require_extra
from ..monitor import Monitor
from .own_code import is_users_file
from .plan import Study
from .protocol import Run
from .running import Job, Outcome, perform

_CONNECT_SECONDS = 20
_PATIENCE_SECONDS = 1
"""Between looks at whether a cluster has any worker."""


def run_on_cluster(study: Study, runs: Sequence[Run], address: str, monitor: Monitor) -> Iterator[Outcome]:
    require_extra("dask", "distributed", "`scheduler`")
    from distributed import Client, wait

    packed = _packed([Job.of(study, run) for run in runs])
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: no Dask scheduler answers ({error}); start one with `dask scheduler`") from None
    with client:
        # The data travels as a task, not by scattering, so the scheduler can send it again if a worker is lost.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            shared = {
                name: client.submit(_Parcel(study.subjects[name].portable()).opened, pure=False)
                for name in {run.dataset for run in runs}
            }
        futures = {
            client.submit(_perform_packed, shared[run.dataset], job, pure=False): run
            for run, job in zip(runs, packed, strict=True)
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


def _packed(jobs: Sequence[Job]) -> list[bytes]:
    """As bytes, so that the scheduler need not import a method, and a worker that cannot fails only that run."""
    import cloudpickle

    try:
        with _own_modules_by_value(cloudpickle):
            return list(map(cloudpickle.dumps, jobs))
    except (TypeError, pickle.PicklingError) as error:
        raise InputError(f"a method cannot be sent to the workers ({error}); install its package on them") from None


@contextmanager
def _own_modules_by_value(cloudpickle: Any) -> Iterator[None]:
    """Workers share no disk with us, so code that is not installed travels with each job."""
    by_value = cloudpickle.list_registry_pickle_by_value()
    files = {name: getattr(own, "__dict__", {}).get("__file__") or "" for name, own in list(sys.modules.items())}
    modules = {sys.modules[name] for name, file in files.items() if is_users_file(file) and name not in by_value}
    modules = {own for own in modules if own.__name__ in sys.modules}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        for module in modules:
            with suppress(ValueError):
                cloudpickle.unregister_pickle_by_value(module)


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


def _perform_packed(subject: _Parcel, job: bytes) -> _Parcel:
    return _Parcel(perform(pickle.loads(job), subject.content))
