"""Checks on a command's paths, made before any work."""

import os
from collections.abc import Sequence

from ..errors import InputError, require_choice
from ..formats.paths import check_output, output_format
from ..formats.registry import FORMATS, of_suffix
from ..formats.streams import stem_and_suffix

_TABLE_FORMATS = {"json": "json", "md": "markdown", "tex": "latex"}


def checked_format(output: str, given: str | None, allowed: Sequence[str], *inputs: str | None) -> str:
    """Check the output, and settle its format."""
    check_output(output, inputs)
    format = output_format(output, given, allowed)
    binary = format == "npz" or (format in FORMATS and FORMATS[format].binary)
    if binary and output == "-" and os.isatty(1):
        raise InputError(f"binary output would garble the terminal; pass -o FILE.{format}, or pipe it to a command")
    return format


def wants_json(output: str, json: bool, *inputs: str | None) -> bool:
    """Check the output of a report, which is JSON by option or by suffix."""
    return checked_format(output, None, ("text", "json"), *inputs) == "json" or json


def table_format(output: str, given: str | None, json: bool, *inputs: str | None) -> str:
    """Check the output of a report that is made of tables, and settle its format."""
    suffix = checked_format(output, None, ("text", *_TABLE_FORMATS), *inputs)
    format = "json" if json else given or _TABLE_FORMATS.get(suffix, "table")
    require_choice("`format`", format, ("table", *_TABLE_FORMATS.values()))
    return format


def sheet_formats(data: str) -> tuple[str, ...]:
    """For a changed copy of this file. The first is the default, which is CSV for a sheet."""
    found = of_suffix(stem_and_suffix(data)[1])
    first = "arff" if not found or "tags" not in found.options else "tsv" if found.name == "tsv" else "csv"
    return tuple(dict.fromkeys((first, "arff", "csv", "tsv", "mat")))
