"""Threads for work that NumPy and SciPy do outside the interpreter lock."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from ..errors import InputError

_MOST_JOBS = 4096
_BLAS_OWNER = threading.Lock()

Item = TypeVar("Item")
Result = TypeVar("Result")


class Workers:
    """Shares the outermost loop among threads; a loop inside it runs on its caller's thread.

    How work is divided never depends on the number of threads, so neither does any result.
    """

    def __init__(self, pool: ThreadPoolExecutor | None = None) -> None:
        self._pool = pool
        self._thread = threading.local()
        self.stopped = False

    def map(self, function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        if self.stopped:
            raise CancelledError
        if self._pool is None or len(items) < 2 or hasattr(self._thread, "in_pool"):
            return map(function, items)

        on_error = np.geterr()

        def run(item: Item) -> Result:
            self._thread.in_pool = True
            with np.errstate(**on_error):
                return function(item)

        return self._pool.map(run, items)


SERIAL = Workers()


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """Of fits that overlap, only the first sets the limit. A later one would save the limit as the state to restore."""
    if not _BLAS_OWNER.acquire(blocking=False):
        yield
        return
    try:
        with threadpool_limits(1, "blas"):
            yield
    finally:
        _BLAS_OWNER.release()


def job_count(jobs: int | None) -> int:
    """None and −1 mean one for each core."""
    if jobs is not None and jobs != -1:
        if not 1 <= jobs <= _MOST_JOBS:
            raise InputError(f"`jobs` must be from 1 to {_MOST_JOBS}, or -1 for all cores, not {jobs}")
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def working(jobs: int | None) -> Iterator[Workers]:
    """`jobs` threads, or one a core. BLAS is held to one thread meanwhile, so that the two do not multiply."""
    threads = job_count(jobs)
    with _one_blas_thread(), ThreadPoolExecutor(threads) as pool:
        workers = Workers(pool if threads != 1 else None)
        try:
            yield workers
        finally:
            # After an interrupt, this ends each thread at its next product instead of at the end of its fit.
            workers.stopped = True
