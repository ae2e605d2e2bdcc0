"""The CSV of a study's results, which grows by a row as each run finishes and lets a rerun pick up from there."""

import csv
import io
import os
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import IO, Any, TypeAlias

from ..data.texts import unprotect
from ..errors import InputError, quoted
from ..evaluation.metrics import metric_names
from ..formats.csv.writer import csv_bytes, protected
from ..formats.streams import COMPRESSIONS, PathLike, is_stream, write_bytes, writing
from ..settings import PENALTIES
from ..version import VERSION
from .params import Params, natural_order
from .plan import Study
from .protocol import RECOVERY, Run
from .running import Outcome

Row: TypeAlias = dict[str, Any]

_KEYS = Run._fields[:4]
_AFTER_METRICS = (
    "penalties", *PENALTIES, "settings", "options", "folds", "seed", "scheme", "convention",
    "data_digest", "scores_digest", "code_digest", "version", "iterations", "converged", "seconds",
)  # fmt: skip
_KINDS: dict[str, type] = {
    **dict.fromkeys(("fold", "repeat", "iterations", "converged"), int),
    **dict.fromkeys(("missing_rate", *PENALTIES, "seconds"), float),
}


class Ledger:
    """Columns go by name, so a file from a release with fewer or more of them keeps all that it has."""

    def __init__(self, study: Study, file: IO[bytes], name: str, earlier: bytes) -> None:
        self._study, self._file, self._name = study, file, name
        self._metrics = [*metric_names(study.protocol.cutoffs), *RECOVERY]
        own = [*_KEYS, "repeat", *self._metrics, *_AFTER_METRICS]
        self.header, self.rows = _parsed(earlier, name, own)
        self.columns = list(dict.fromkeys([*self.header, *own]))
        for run, found in self.rows.items():
            self._require_same(run, self._context(run), found, "choose another output, or remove this one")

    def _context(self, run: Run) -> Row:
        subject = self._study.subjects.get(run.dataset)
        return {**self._study.protocol.columns(), **({"data_digest": subject.digest} if subject else {})}

    def _require_same(self, run: Run, wanted: Row, found: Row, remedy: str) -> None:
        for column, value in wanted.items():
            if (own := found.get(column, "")) != value:
                what = column.removesuffix("_digest")
                detail = "" if what != column else f" ({quoted(str(own))}, not {quoted(str(value))})"
                raise InputError(
                    f"{self._name}: its rows for {quoted(run.dataset)} were made with other {what}{detail}; {remedy}"
                )

    def make_way(self, planned: Mapping[Run, Row], redone: Collection[Run]) -> None:
        """Drop the rows to be done again. Those that stay must have the digests that are planned for them."""
        self.rows = {run: row for run, row in self.rows.items() if run not in redone}
        # Releases may differ in their fits, so the folds that make up one mean must come from one release.
        unfinished = {run._replace(fold=0) for run in planned if run not in self.rows}
        for run, found in self.rows.items():
            wanted = planned.get(run, {}) | ({"version": VERSION} if run._replace(fold=0) in unfinished else {})
            self._require_same(run, wanted, found, f"pass `redo='{run.method}'` to replace them")

    def add(self, outcome: Outcome) -> None:
        run = outcome.run
        own = {"repeat": self._study.protocol.repeat_of(run), "penalties": str(run.params), "version": VERSION}
        row = self.rows[run] = {**run._asdict(), **outcome.figures, **self._context(run), **own}
        self._file.write(self._spelled([row]))
        self._file.flush()

    def _spelled(self, rows: Iterable[Row]) -> bytes:
        return csv_bytes(protected(row.get(column) for column in self.columns) for row in rows)

    def content(self, methods: Sequence[str]) -> bytes:
        return csv_bytes([self.columns]) + self._spelled(self.rows[run] for run in _in_order(self.rows, methods))

    def records(self, runs: Sequence[Run]) -> list[Row]:
        """The rows of these runs with numbers as numbers, whether they were read or made."""
        kinds = _KINDS | dict.fromkeys(self._metrics, float)
        rows = (self.rows[run] for run in _in_order(runs, _methods(runs)) if run in self.rows)
        return [{name: _typed(row.get(name), kinds.get(name)) for name in self.columns} for row in rows]


def _typed(cell: Any, kind: type | None) -> Any:
    if kind is None:
        return cell or ""
    return None if cell in (None, "") else kind(cell)


def _in_order(runs: Iterable[Run], methods: Sequence[str]) -> list[Run]:
    """So that a file does not depend on which run finished first."""

    def order(run: Run) -> tuple[Any, ...]:
        return natural_order(run.dataset), methods.index(run.method), run.params.order(), run.missing_rate, run.fold

    return sorted(runs, key=order)


def _parsed(content: bytes, name: str, columns: Sequence[str]) -> tuple[Sequence[str], dict[Run, Row]]:
    if csv_bytes([columns]).startswith(content) and not content.endswith(b"\n"):
        return (), {}
    if not content.startswith(",".join(_KEYS).encode()) or b",data_digest," not in content.partition(b"\n")[0]:
        raise InputError(f"{name}: exists and is not as `slrlsf cv` left it; choose another output")
    rows: dict[Run, Row] = {}
    try:
        header, *records = csv.reader(io.StringIO(_whole_rows(content).decode(), newline=""))
        for record in records:
            row: Row = dict(zip(header, map(unprotect, record), strict=True))
            params = Params.parse(row["penalties"])
            rows[Run(row["dataset"], row["method"], float(row["missing_rate"]), int(row["fold"]), params)] = row
    except (KeyError, ValueError, csv.Error):
        raise InputError(f"{name}: row {len(rows) + 1} is damaged; remove it or choose another output") from None
    return header, rows


def _whole_rows(content: bytes) -> bytes:
    """A kill or a full disk can leave the last row unfinished."""
    return content[: content.rfind(b"\n") + 1]


@contextmanager
def open_ledger(
    study: Study, path: PathLike | None, planned: Mapping[Run, Row], redone: Collection[Run]
) -> Iterator[Ledger]:
    """Without a path, the rows are only held. `planned` and `redone` are as for `Ledger.make_way`."""
    _ = study.subjects
    if path is None:
        yield Ledger(study, io.BytesIO(), "", b"")
        return
    name = os.fspath(path)
    if is_stream(path):
        with writing(path) as stream:
            ledger = Ledger(study, stream, name, b"")
            stream.write(csv_bytes([ledger.columns]))
            yield ledger
        return
    if name.lower().endswith(COMPRESSIONS):
        raise InputError(f"{name}: results grow row by row, so they cannot be compressed; name a .csv file")
    # Windows cannot replace a file that is open, so it is closed before each rewriting.
    with _appending(study, name) as ledger:
        methods, n_rows = _merged(_methods(ledger.rows), _methods(planned)), len(ledger.rows)
        ledger.make_way(planned, redone)
    if len(ledger.header) < len(ledger.columns) or len(ledger.rows) < n_rows:
        write_bytes(path, ledger.content(methods))
    with _appending(study, name) as ledger:
        yield ledger
    write_bytes(path, ledger.content(_merged(_methods(ledger.rows), methods)))


def _methods(runs: Iterable[Run]) -> list[str]:
    return list(dict.fromkeys(run.method for run in runs))


def _merged(earlier: list[str], given: list[str]) -> list[str]:
    """Methods in the user's order: as they are given now, if that is all of them, or else as they were added."""
    return given if set(earlier) <= set(given) else list(dict.fromkeys(earlier + given))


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
