"""Files and pipes: decompression on the way in, whole-or-nothing writing on the way out."""

import bz2
import errno
import gzip
import io
import os
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeAlias

from .. import limits
from ..errors import InputError, quoted

PathLike: TypeAlias = str | os.PathLike[str]

COMPRESSIONS = (".gz", ".bz2")
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open}
_CHUNK = 2**18


def stem_and_suffix(path: PathLike) -> tuple[str, str]:
    """`birds` and `arff` for birds.arff, and for birds.ARFF.gz too."""
    plain = Path(path)
    if plain.suffix.lower() in COMPRESSIONS:
        plain = Path(plain.stem)
    return plain.stem, plain.suffix[1:].lower()


class _Counted(io.RawIOBase):
    """Counts the bytes read, so that a file that unpacks to absurdly more is caught early."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.count = file, 0

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self.count += len(data)
        return data


@dataclass
class Source:
    """An open input. `path` is None for standard input."""

    name: str
    path: Path | None
    stream: Any
    packed: _Counted | None = None
    """The file under the stream, if it is compressed."""
    n_characters: int = 0
    """That `chunks` has given so far."""

    @property
    def suffix(self) -> str:
        return stem_and_suffix(self.name)[1]

    @property
    def stem(self) -> str:
        return stem_and_suffix(self.name)[0] if self.path else "data"

    def starts_with(self, magic: bytes) -> bool:
        return bool(self.stream.peek(len(magic)).startswith(magic))

    def seekable(self) -> IO[bytes]:
        """The bytes, for a reader that moves about in them."""
        if isinstance(self.stream, io.BufferedReader) and self.stream.seekable():
            return self.stream
        content = io.BytesIO()
        while chunk := self.stream.read(_CHUNK):
            content.write(chunk)
            self._check_size(content.tell())
        content.seek(0)
        return content

    def chunks(self, newline: str | None = None, encoding: str | None = None) -> Iterator[tuple[int, str]]:
        """Runs of whole lines, each with the number of its first line."""
        try:
            text = io.TextIOWrapper(self.stream, encoding or "utf-8-sig", "surrogateescape", newline)
        except LookupError:
            raise InputError(f"`encoding` cannot be {quoted(str(encoding))}; give a name such as cp1252") from None
        line = 1
        while chunk := text.read(_CHUNK):
            chunk += text.readline(limits.LINE_CHARACTERS)
            self.n_characters += len(chunk)
            self._check_size(self.n_characters)
            self._check_text(chunk, line, encoding)
            yield line, chunk if chunk.endswith(("\n", "\r")) else chunk + "\n"
            line += chunk.count("\n")

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.name}, line {line}: {problem}")

    def _check_text(self, chunk: str, line: int, encoding: str | None) -> None:
        if len(chunk) > limits.LINE_CHARACTERS:
            line += chunk.count("\n", 0, -1)
            raise self.error(line, f"the line passes the limit of {limits.LINE_CHARACTERS:,} characters")
        fault = chunk.find("\0")
        try:
            chunk.encode()
        except UnicodeEncodeError as error:
            fault = error.start
        if fault >= 0:
            remedy = "save the file as UTF-8, or name a CSV file's `encoding`, such as cp1252 or utf-16"
            raise self.error(line + chunk.count("\n", 0, fault), f"this is not {encoding or 'UTF-8'} text; {remedy}")

    def _check_size(self, size: int) -> None:
        limit = limits.unpacked_limit(self.packed.count) if self.packed else limits.TEXT_BYTES
        if size > limit:
            raise InputError(
                f"{self.name}: its content passes the limit of {limit:,} bytes for this input; "
                "unpack it first if it is compressed, or else split it"
            )


@contextmanager
def reading(path: PathLike) -> Iterator[Source]:
    """Open a file, or standard input for `-`, and word any failure to read it."""
    piped = os.fspath(path) == "-"
    name = "standard input" if piped else os.fspath(path)
    if piped and (sys.stdin is None or sys.stdin.isatty()):
        raise InputError("standard input: nothing is piped in; name a file in place of -")
    try:
        with open(sys.stdin.fileno() if piped else path, "rb", closefd=not piped) as file:
            source = Source(name, None if piped else Path(path), file)
            if not file.peek(1):
                raise InputError(f"{name}: is empty" + ("; did the command before this one fail?" if piped else ""))
            if decompressor := _DECOMPRESSORS.get(file.peek(3)[:3]):
                source.packed = _Counted(file)
                source.stream = decompressor(source.packed)
            yield source
    except FileNotFoundError:
        raise InputError(f"{name}: no such file{_suggestion(Path(path))}") from None
    except UnicodeError as error:
        raise InputError(f"{name}: is not text in that `encoding` ({error})") from None
    except (EOFError, zlib.error):
        raise InputError(f"{name}: the file is truncated or damaged; copy it again") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or error}") from None


def _suggestion(missing: Path) -> str:
    stem, suffix = stem_and_suffix(missing)
    names = sorted(os.listdir(missing.parent)) if missing.parent.is_dir() else []
    for prefix in (f"{stem}-train", f"{stem}_train", f"{stem}."):
        for name in names:
            if name.startswith(prefix) and stem_and_suffix(name)[1] == suffix:
                return f"; did you mean {missing.with_name(name)}?"
    return ""


def is_stream(path: PathLike) -> bool:
    """Whether output goes to a pipe or device, which has no earlier content to keep and no files beside it."""
    name = os.fspath(path)
    if name in ("-", "/dev/stdout", "/dev/stderr") or name.startswith("/dev/fd/"):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def writing(path: PathLike) -> Iterator[IO[bytes]]:
    """Open a file that appears whole or not at all, or standard output for `-`. The suffix may ask for compression."""
    piped = os.fspath(path) == "-"
    try:
        if is_stream(path):
            with open(1 if piped else path, "wb" if piped else "ab", closefd=not piped) as stream:
                yield _Forward(stream)  # type: ignore[misc]
            return
        with _replacing(Path(os.path.realpath(path))) as file:
            if (suffix := Path(path).suffix.lower()) in COMPRESSIONS:
                with gzip.GzipFile("", "wb", 6, file, mtime=0) if suffix == ".gz" else bz2.open(file, "wb") as packed:
                    yield _Forward(packed)  # type: ignore[misc]
            else:
                yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        # This is how Windows reports a pipe whose reader has gone.
        if error.errno == errno.EINVAL and sys.platform == "win32" and is_stream(path):
            raise BrokenPipeError from None
        name = "standard output" if piped else os.fspath(path)
        raise InputError(f"{name}: cannot be written: {error.strerror or error}") from None


class _Forward(io.RawIOBase):
    """Hides a stream's claim to be seekable, which is false for appended and compressed files."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        return int(self._stream.write(data))


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    draft = path.with_name(f".slrlsf-{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as file:
            if path.exists():
                draft.chmod(stat.S_IMODE(path.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(path: PathLike, content: bytes) -> None:
    with writing(path) as file:
        file.write(content)


def write_text(path: PathLike, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def make_folder(path: PathLike) -> Path:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{os.fspath(path)}: cannot be made a folder: {error.strerror}") from None
    return Path(path)
