"""The one table of data formats. A format's code is imported when a file needs it."""

import re
from importlib import import_module
from typing import Any, NamedTuple

_SHEET = ("tags", "tag_separator", "untagged", "unknown", "empty", "missing", "decimal")
_GRID = (*_SHEET, "header_line", "no_header")
_TEXT_GRID = (*_GRID, "delimiter", "quoting", "encoding")


class Format(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    reader: str
    """`module:function` in this package. From a `Source` and a `Request` to the data, or to batches of it."""
    writer: str | None = None
    """Likewise. It takes a `Dataset` and a binary file."""
    options: tuple[str, ...] = ()
    """The input options that it takes, beyond those that every format does."""
    signature: bytes | None = None
    """A pattern for the start of a file, for where no suffix tells."""
    binary: bool = False
    xml: bool = False
    """Whether a written file gets a MULAN XML."""
    marks_fills: bool = False


FORMATS = {
    own.name: own
    for own in (
        Format(
            "arff",
            ("arff",),
            "arff.reader:read",
            "arff.writer:write",
            ("ignore_weights",),
            rb"\s*[%@]",
            xml=True,
            marks_fills=True,
        ),
        Format("csv", ("csv",), "csv.reader:read", "csv.writer:write_csv", _TEXT_GRID),
        Format("tsv", ("tsv", "tab"), "csv.reader:read", "csv.writer:write_tsv", _TEXT_GRID),
        Format(
            "xlsx",
            ("xlsx", "xlsm", "xlsb", "xls", "ods"),
            "workbook:read",
            options=(*_GRID, "sheet"),
            signature=rb"(?s)PK\x03\x04.{26}(?:\[Content_Types|_rels|docProps|xl/|mimetype)",
        ),
        Format("jsonl", ("jsonl", "ndjson", "json"), "json_lines:read", options=_SHEET, signature=rb'\s*\[?\s*\{\s*"'),
        Format("parquet", ("parquet", "pq"), "parquet:read", options=_SHEET, signature=b"PAR1"),
        Format("fasttext", ("ft",), "fasttext:read", options=("untagged", "empty"), signature=rb"(?:.*\s)?__label__"),
        Format(
            "mat",
            ("mat",),
            "matlab.reader:read",
            "matlab.writer:write",
            ("part", "orientation", "zero", "data_variable", "target_variable"),
            rb"MATLAB \d",
            binary=True,
            marks_fills=True,
        ),
        Format(
            "libsvm",
            ("libsvm", "svm", "svmlight"),
            "libsvm:read",
            "libsvm:write",
            ("n_features",),
            rb"(?:#.*\n)*(?:\d+ \d+ \d+\s*\n)?(?:[\d, ]*\s)?\d+:[-+.\de]+\s",
            xml=True,
        ),
    )
}
WRITTEN = tuple(name for name, own in FORMATS.items() if own.writer)
SPECIFIC_OPTIONS = tuple(dict.fromkeys(option for own in FORMATS.values() for option in own.options))
_DIVIDED = re.compile(rb"[^\n]*[,;\t|]")


def of_suffix(suffix: str) -> Format | None:
    return next((own for own in FORMATS.values() if suffix in own.suffixes), None)


def of_content(start: bytes) -> Format | None:
    """By signature, or else CSV if the first line is divided like one."""
    start = start.removeprefix(b"\xef\xbb\xbf")
    signed = (own for own in FORMATS.values() if own.signature and re.match(own.signature, start))
    return next(signed, FORMATS["csv"] if _DIVIDED.match(start) else None)


def function(name: str) -> Any:
    module, _, attribute = name.partition(":")
    return getattr(import_module(f".{module}", __package__), attribute)
