"""The runs of a study, each by itself, and on local processes."""

import os
import threading
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from ..errors import InputError
from ..monitor import Monitor
from ..numerics.workers import job_count
from .entrants import Entrant
from .own_code import is_users_file
from .plan import Study
from .protocol import Protocol, Run, Subject


class Job(NamedTuple):
    """With its subject, all that a run needs, so that any machine can do it."""

    run: Run
    entrant: Entrant
    values: Mapping[str, Any]
    protocol: Protocol

    @classmethod
    def of(cls, study: Study, run: Run) -> "Job":
        return cls(run, study.methods[run.method], study.variants[run.method, run.params], study.protocol)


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


def perform(job: Job, subject: Subject) -> Outcome:
    # Imported now, or the first run of each worker would be timed with it.
    import scipy.sparse  # noqa: F401

    (run, entrant, values, protocol), notebook = job, _Notebook()
    try:
        sides = protocol.sides(subject, run)
        # The subject's columns are settled already.
        settings = replace(
            protocol.settings, ignore=(), keep=(), text=(), seed=protocol.seed_of(protocol.repeat_of(run))
        )
        effort = entrant.run(sides, settings, values, notebook)
        figures = protocol.figures(sides, effort.predictions, effort.recovered)
    except Exception as error:  # Whatever it is, the other runs must go on.
        return Outcome(run, {}, _described(error))
    facts = {"seconds": round(effort.seconds, 4), "code_digest": entrant.code_digest}
    return Outcome(run, {**figures, **effort.facts, **facts}, notes=tuple(notebook.notes))


def _described(error: Exception) -> str:
    """With the last place in code that is not an installed library's, which is where the user can look."""
    if isinstance(error, InputError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    place = next((frame for frame in reversed(frames) if is_users_file(frame.filename)), frames[-1])
    text = " ".join(str(error).split())
    hint = "; for a class that cannot take unknown labels, pass `unknown_as='absent'`" * ("y contains NaN" in text)
    return f"{type(error).__name__}: {text} ({place.filename}, line {place.lineno}){hint}"


def run_locally(study: Study, runs: Sequence[Run], jobs: int | None = None) -> Iterator[Outcome]:
    """Outcomes as they finish."""
    from joblib import Parallel, delayed
    from joblib.externals.loky import BrokenProcessPool

    subjects = {name: subject.portable() for name, subject in study.subjects.items()}
    calls = (delayed(_perform_for)(os.getpid(), Job.of(study, run), subjects[run.dataset]) for run in runs)
    try:
        yield from Parallel(job_count(jobs), return_as="generator_unordered", batch_size=1)(calls)
    except BrokenProcessPool:
        raise InputError(
            "a worker ended abruptly, perhaps for memory; finished runs are kept, so rerun with fewer `jobs`"
        ) from None


def _perform_for(parent: int, job: Job, subject: Subject) -> Outcome:
    if os.getpid() != parent:
        _end_with(parent)
    return perform(job, subject)


@cache
def _end_with(parent: int) -> None:
    """A worker whose parent was killed would otherwise stay for minutes."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
