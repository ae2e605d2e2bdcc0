"""A study, from its plan to its file of results."""

from collections.abc import Iterator, Mapping
from itertools import chain

from ..errors import InputError, quoted
from ..formats.streams import PathLike
from ..methods import NAMES
from ..monitor import SILENT, Monitor
from .exchange import judge
from .ledger import open_ledger
from .plan import Study
from .running import Outcome, run_locally, run_on_cluster


def cross_validate(
    study: Study,
    path: PathLike,
    *,
    scores: Mapping[str, PathLike] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    monitor: Monitor = SILENT,
) -> Iterator[Outcome]:
    """Do the runs that the CSV at `path` lacks, adding each as it finishes, and yield those that fail.

    `scores` names other programs' methods, and the folders that hold their score matrices.
    """
    if taken := set(scores or ()) & set(NAMES):
        raise InputError(f"--scores: {quoted(min(taken))} is one of our methods; give yours another name")
    judged = [judge(study, run, folder) for name, folder in (scores or {}).items() for run in study.folds(name)]
    _ = study.subjects
    with open_ledger(study, path) as ledger:
        for run, figures, failure, _ in judged:
            if run in ledger.rows and not failure:
                ledger.require_same(run, {"scores_digest": figures["scores_digest"]}, ledger.rows[run])
        judged = [outcome for outcome in judged if outcome.run not in ledger.rows]
        planned = study.runs()
        runs = [run for run in planned if run not in ledger.rows]
        ledger.require_same_version(runs)
        if len(runs) < len(planned):
            monitor.note(f"{len(planned) - len(runs)} of {len(planned)} runs are already in {path}")
        outcomes = (
            ()
            if not runs
            else run_on_cluster(study, runs, scheduler, monitor)
            if scheduler
            else run_locally(study, runs, jobs)
        )
        monitor.progress("Cross-validating", 0, len(judged) + len(runs))
        for done, outcome in enumerate(chain(judged, outcomes), 1):
            for note in outcome.notes:
                monitor.note(note)
            if outcome.failure:
                yield outcome
            else:
                ledger.add(outcome)
            monitor.progress("Cross-validating", done, len(judged) + len(runs))
