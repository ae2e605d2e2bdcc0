"""The CSV of a study's results, which grows by a row as each run finishes and lets a rerun pick up from there."""

import csv
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ..errors import InputError, quoted
from ..evaluation.metrics import METRICS
from ..formats.csv.sheet import unprotect
from ..formats.csv.writer import csv_bytes, protected
from ..formats.streams import COMPRESSIONS, PathLike, is_stream, writing
from ..settings import PENALTIES
from ..version import VERSION
from .plan import Run, Study
from .running import Outcome

COLUMNS = (
    *Run._fields[:4], *METRICS, "penalties", *PENALTIES, "options", "folds", "seed", "scheme", "convention",
    "data_digest", "scores_digest", "version", "iterations", "converged", "seconds",
)  # fmt: skip
_HEADER = csv_bytes([COLUMNS])


class Ledger:
    def __init__(self, study: Study, file: IO[bytes], name: str, earlier: bytes) -> None:
        self._study, self._file, self._name = study, file, name
        self.rows: dict[Run, dict[str, object]] = {}
        if not (earlier.startswith(_HEADER) or _HEADER.startswith(earlier)):
            raise InputError(f"{name}: exists and is not as `slrlsf cv` left it; choose another output")
        try:
            for record in list(csv.reader(io.StringIO(_whole_rows(earlier).decode(), newline="")))[1:]:
                row = dict(zip(COLUMNS, map(unprotect, record), strict=True))
                run = Run(row["dataset"], row["method"], float(row["missing_rate"]), int(row["fold"]), row["penalties"])
                self.rows[run] = dict(row)
        except (ValueError, csv.Error):
            raise InputError(
                f"{name}: row {len(self.rows) + 1} is damaged; remove it or choose another output"
            ) from None
        for run, found in self.rows.items():
            self.require_same(run, self._context(run), found)

    def _context(self, run: Run) -> dict[str, object]:
        known = {"data_digest": self._study.digests[run.dataset]} if run.dataset in self._study.datasets else {}
        return {**self._study.protocol.columns(), **known, "version": VERSION}

    def require_same(self, run: Run, wanted: dict[str, object], found: dict[str, object]) -> None:
        for column, value in wanted.items():
            if found[column] != value:
                what = column.removesuffix("_digest")
                detail = "" if what != column else f" ({quoted(str(found[column]))}, not {quoted(str(value))})"
                raise InputError(
                    f"{self._name}: its rows for {quoted(run.dataset)} were made with other {what}{detail}; "
                    "choose another output, or remove this one to start afresh"
                )

    def add(self, outcome: Outcome) -> None:
        row = self.rows[outcome.run] = {**outcome.run._asdict(), **outcome.figures, **self._context(outcome.run)}
        self._file.write(_spelled(row))
        self._file.flush()


def _spelled(row: dict[str, object]) -> bytes:
    return csv_bytes([protected(row.get(column) for column in COLUMNS)])


def _whole_rows(content: bytes) -> bytes:
    """A kill or a full disk can leave the last row unfinished."""
    return content[: content.rfind(b"\n") + 1]


@contextmanager
def open_ledger(study: Study, path: PathLike) -> Iterator[Ledger]:
    """A file ends up sorted, so that it does not depend on which run finished first."""
    if is_stream(path):
        with writing(path) as stream:
            stream.write(_HEADER)
            yield Ledger(study, stream, os.fspath(path), b"")
        return
    if os.fspath(path).lower().endswith(COMPRESSIONS):
        raise InputError(f"{os.fspath(path)}: results grow row by row, so they cannot be compressed; name a .csv file")
    try:
        with open(path, "a+b") as file:
            _lock(file)
            file.seek(0)
            earlier = file.read()
            ledger = Ledger(study, file, os.fspath(path), earlier)
            if not file.truncate(len(_whole_rows(earlier))):
                file.write(_HEADER)
                file.flush()
            yield ledger
            with writing(path) as tidy:
                tidy.write(_HEADER + b"".join(_spelled(ledger.rows[run]) for run in sorted(ledger.rows)))
    except BlockingIOError:
        raise InputError(
            f"{os.fspath(path)}: another cv is writing it; wait for that one, or choose another output"
        ) from None
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot be written: {error.strerror}; finished runs are kept") from None


def _lock(file: IO[bytes]) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
