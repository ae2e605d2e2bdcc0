"""The CSV of a study's results, which grows by a row as each run finishes and lets a rerun pick up from there."""

import csv
import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, TypeAlias

from ..data.texts import unprotect
from ..errors import InputError, quoted
from ..evaluation.metrics import METRICS
from ..formats.csv.writer import csv_bytes, protected
from ..formats.streams import COMPRESSIONS, PathLike, is_stream, write_bytes, writing
from ..settings import PENALTIES
from ..version import VERSION
from .penalties import Penalties
from .plan import Run, Study
from .running import Outcome

Row: TypeAlias = dict[str, object]

_KEYS = Run._fields[:4]
COLUMNS = (
    *_KEYS, *METRICS, "penalties", *PENALTIES, "options", "folds", "seed", "scheme", "convention",
    "data_digest", "scores_digest", "version", "iterations", "converged", "seconds",
)  # fmt: skip


class Ledger:
    """Columns go by name, so a file from a release with fewer or more of them keeps all that it has."""

    def __init__(self, study: Study, file: IO[bytes], name: str, earlier: bytes) -> None:
        self._study, self._file, self._name = study, file, name
        self.header, self.rows = _parsed(earlier, name)
        self.columns = list(dict.fromkeys([*self.header, *COLUMNS]))
        for run, found in self.rows.items():
            self.require_same(run, self._context(run), found)

    def _context(self, run: Run) -> Row:
        subject = self._study.subjects.get(run.dataset)
        return {**self._study.protocol.columns(), **({"data_digest": subject.digest} if subject else {})}

    def require_same(self, run: Run, wanted: Row, found: Row) -> None:
        for column, value in wanted.items():
            if (own := found.get(column, "")) != value:
                what = column.removesuffix("_digest")
                detail = "" if what != column else f" ({quoted(str(own))}, not {quoted(str(value))})"
                raise InputError(
                    f"{self._name}: its rows for {quoted(run.dataset)} were made with other {what}{detail}; "
                    "choose another output, or remove this one to start afresh"
                )

    def require_same_version(self, runs: Iterable[Run]) -> None:
        """Releases may differ in their fits, so the folds that make up one mean must come from one release."""
        unfinished = {run._replace(fold=0) for run in runs}
        for run, found in self.rows.items():
            if run._replace(fold=0) in unfinished:
                self.require_same(run, {"version": VERSION}, found)

    def add(self, outcome: Outcome) -> None:
        run = outcome.run
        own = {"penalties": str(run.penalties), "version": VERSION}
        row = self.rows[run] = {**run._asdict(), **outcome.figures, **self._context(run), **own}
        self._file.write(self._spelled([row]))
        self._file.flush()

    def _spelled(self, rows: Iterable[Row]) -> bytes:
        return csv_bytes(protected(row.get(column) for column in self.columns) for row in rows)

    def content(self) -> bytes:
        """Sorted, so that it does not depend on which run finished first."""
        order = sorted(self.rows, key=lambda run: (*run[:4], str(run.penalties)))
        return csv_bytes([self.columns]) + self._spelled(self.rows[run] for run in order)


def _parsed(content: bytes, name: str) -> tuple[Sequence[str], dict[Run, Row]]:
    if csv_bytes([COLUMNS]).startswith(content) and not content.endswith(b"\n"):
        return (), {}
    if not content.startswith(",".join(_KEYS).encode()) or b",data_digest," not in content.partition(b"\n")[0]:
        raise InputError(f"{name}: exists and is not as `slrlsf cv` left it; choose another output")
    rows: dict[Run, Row] = {}
    try:
        header, *records = csv.reader(io.StringIO(_whole_rows(content).decode(), newline=""))
        for record in records:
            row = dict(zip(header, map(unprotect, record), strict=True))
            penalties = Penalties.parse(row["penalties"])
            rows[Run(row["dataset"], row["method"], float(row["missing_rate"]), int(row["fold"]), penalties)] = dict(
                row
            )
    except (KeyError, ValueError, csv.Error):
        raise InputError(f"{name}: row {len(rows) + 1} is damaged; remove it or choose another output") from None
    return header, rows


def _whole_rows(content: bytes) -> bytes:
    """A kill or a full disk can leave the last row unfinished."""
    return content[: content.rfind(b"\n") + 1]


@contextmanager
def open_ledger(study: Study, path: PathLike) -> Iterator[Ledger]:
    name = os.fspath(path)
    if is_stream(path):
        with writing(path) as stream:
            stream.write(csv_bytes([COLUMNS]))
            yield Ledger(study, stream, name, b"")
        return
    if name.lower().endswith(COMPRESSIONS):
        raise InputError(f"{name}: results grow row by row, so they cannot be compressed; name a .csv file")
    # Windows cannot replace a file that is open, so it is closed before each rewriting.
    with _appending(study, name) as ledger:
        lacks_columns = len(ledger.header) < len(ledger.columns)
    if lacks_columns:
        write_bytes(path, ledger.content())
    with _appending(study, name) as ledger:
        yield ledger
    write_bytes(path, ledger.content())


@contextmanager
def _appending(study: Study, name: str) -> Iterator[Ledger]:
    try:
        with open(name, "a+b") as file:
            _lock(file)
            file.seek(0)
            earlier = file.read()
            ledger = Ledger(study, file, name, earlier)
            file.truncate(len(_whole_rows(earlier)))
            yield ledger
    except BlockingIOError:
        raise InputError(f"{name}: another cv is writing it; wait for that one, or choose another output") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be written: {error.strerror}; finished runs are kept") from None


def _lock(file: IO[bytes]) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
