"""A data set from a file of any format, with the options that all formats take."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..data.dataset import Dataset
from ..data.kinds import columns_named, with_choices
from ..data.schema import Kind
from ..data.sheet import Entries
from ..data.strings import text_column, with_columns
from ..errors import InputError, require_choice
from ..reading.categories import category_column
from ..reading.request import LabelChoice, Request
from . import mulan, registry
from .arff.reader import ScoreTable
from .registry import FORMATS, Format
from .streams import Source

_SNIFFED_BYTES = 4096


def format_of(source: Source, request: Request) -> Format:
    """By option, then by suffix, then by content; failing those, the schema's, or else ARFF."""
    if (stated := request.options.input_format) is not None:
        require_choice("`input_format`", stated, FORMATS)
        return FORMATS[stated]
    found = registry.of_suffix(source.suffix) or registry.of_content(source.stream.peek(_SNIFFED_BYTES))
    earlier = request.schema.spelling.format if request.schema else None
    return found or FORMATS.get(earlier or "", FORMATS["arff"])


def read_data(source: Source, request: Request) -> Iterator[Dataset | ScoreTable]:
    """In one batch, unless the request asks for several and the format can give them."""
    own, options = format_of(source, request), request.options
    for name in registry.SPECIFIC_OPTIONS:
        if name not in own.options and getattr(options, name) not in (None, False, ()):
            raise InputError(
                f"{source.name}: `{name}` does not apply to {own.name} input; `input_format` sets the format"
            )
    if options.features:
        request = replace(request, batch_rows=None)
    found = registry.function(own.reader)(source, _with_label_choice(source, own, request))
    for data in [found] if isinstance(found, Dataset) else found:
        yield data if isinstance(data, ScoreTable) else _completed(data, source, own, request)


def _completed(data: Dataset, source: Source, own: Format, request: Request) -> Dataset:
    options = request.options
    if not data.features.sheet:
        data = _with_stated_kinds(data, request)
    if options.features:
        from .matrices import with_matrices

        data = with_matrices(data, request)
    table = data.features if own.name == "arff" else replace(data.features, relation=source.stem)
    data = replace(data, features=table, spelling=replace(data.spelling, format=own.name))
    if schema := request.schema:
        earlier = {name: schema.by_name[name].kind for name in schema.left_out if name in table.position}
        data = replace(data, kinds=earlier | dict(data.kinds), read_through=schema if table.sheet else None)
    return with_choices(data, options)


def _with_label_choice(source: Source, own: Format, request: Request) -> Request:
    option = request.options.labels
    if option is None:
        by_sidecar = request.labels is None and request.options.tags is None and "tags" in own.options
        xml = mulan.sidecar(source.path) if by_sidecar else None
        return replace(request, choice=mulan.xml_choice(xml) if xml else None)
    if not isinstance(option, str | os.PathLike) and hasattr(option, "__len__"):
        names = tuple(map(str, option))  # type: ignore[arg-type]
        return replace(request, choice=LabelChoice("the caller", names=names))
    text = str(option)
    if re.fullmatch(r"[-+]?\d{1,18}", text):
        return replace(request, choice=LabelChoice(f"the count {int(text)}", int(text)))
    if text.lower().endswith(".xml") or isinstance(option, os.PathLike) or (own.xml and _is_file(text)):
        return replace(request, choice=mulan.xml_choice(text))
    return replace(request, choice=LabelChoice(f"the names {text}", names=tuple(map(str.strip, text.split(",")))))


def _is_file(path: str) -> bool:
    return path == "-" or (os.path.exists(path) and not os.path.isdir(path))


def _with_stated_kinds(data: Dataset, request: Request) -> Dataset:
    """Ids and groups become text, as they do in a sheet, so that they stay out of the features of a written file."""
    options, table = request.options, data.features
    stated: dict[tuple[str, Kind], Sequence[str]] = {
        ("categories", "category"): options.categories,
        ("ids", "id"): options.ids,
        ("group", "group"): [options.group] if options.group else [],
    }
    kinds = {name: kind for (option, kind), names in stated.items() for name in columns_named(table, names, option)}
    columns = [
        (category_column if kind == "category" else text_column)(name, Entries.from_values(table.texts(name)))
        for name, kind in kinds.items()
        if table.attribute(name).kind != ("nominal" if kind == "category" else "string")
    ]
    return replace(data, features=with_columns(table, columns), kinds=kinds)
