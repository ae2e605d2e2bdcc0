"""The declarations before `@data`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from ... import limits
from ...data.table import Attribute, Kind
from ...errors import InputError, quoted
from ..streams import Source
from .syntax import WORD, unquote

_END = r"[ \t,]*+(?:%.*)?"
_KEYWORD = re.compile(r"[ \t,]*+([^ \t,%'\"{]*+)[ \t]*+")
_RELATION = re.compile(rf"({WORD}){_END}")
_ATTRIBUTE = re.compile(rf"[ \t]*+@attribute[ \t]++({WORD})[ \t]*+(.*)", re.IGNORECASE)
_NUMERIC = re.compile(rf"(?:numeric|real|integer)(?:[ \t]*+[\[(][^\])]*+[\])])?{_END}", re.IGNORECASE)
_STRING = re.compile(rf"string{_END}", re.IGNORECASE)
_DATE = re.compile(rf"date(?:[ \t]++({WORD}))?{_END}", re.IGNORECASE)
_NOMINAL = re.compile(rf"\{{((?:[ \t,]*+{WORD})++)[ \t,]*+\}}{_END}")
_HIERARCHICAL = re.compile(r"hierarchical[ \t]++([^%]++)(?:%.*)?", re.IGNORECASE)
_WORDS = re.compile(WORD)

_Type = tuple[Kind, tuple[str, ...], str | None]


@dataclass
class Header:
    relation: str | None = None
    attributes: dict[str, Attribute] = field(default_factory=dict)
    comments: list[str] = field(default_factory=list)
    """Those before `@relation`."""
    hierarchies: dict[str, list[str]] = field(default_factory=dict)
    """The classes that each hierarchical attribute declares. Its cells are read as strings."""


def read_header(source: Source) -> tuple[Header, Iterator[tuple[int, str]]]:
    """The header, and the chunks of text that follow `@data`."""
    header, chunks = Header(), source.chunks()
    types: dict[str, _Type] = {}
    for first_line, chunk in chunks:
        lines = chunk.split("\n")
        for offset, text in enumerate(lines):
            try:
                if declared := _ATTRIBUTE.match(text):
                    _declare(header, unquote(declared[1]), declared[2], types)
                elif (rest := _other_line(header, text)) is not None:
                    return header, chain([(first_line + offset, "\n".join([rest, *lines[offset + 1 :]]))], chunks)
            except InputError as problem:
                raise source.error(first_line + offset, str(problem)) from None
    raise InputError(f"{source.name}: has no @data line; the file is truncated or is not ARFF")


def _other_line(header: Header, text: str) -> str | None:
    """Take in a line that declares no attribute. For the `@data` line, return what follows the keyword."""
    start = _KEYWORD.match(text)
    assert start
    keyword, rest = start[1].lower(), text[start.end() :]
    if not keyword and rest[:1] in ("", "%"):
        if rest and header.relation is None:
            header.comments.append(rest[1:])
    elif keyword == "@relation" and header.relation is None:
        if not (name := _RELATION.fullmatch(rest)):
            raise InputError("@relation takes one name; put it in quotes if it holds spaces")
        header.relation = unquote(name[1])
    elif keyword == "@data":
        if not header.attributes:
            raise InputError("@data comes before any @attribute; declare the attributes first")
        return rest
    elif keyword == "@attribute":
        raise InputError("@attribute takes a name and a type; check that the name's quotes are closed")
    elif header.relation is None:
        raise InputError(
            f"expected @relation, not {quoted(start[1] or rest)}; if this is not ARFF, give the file its proper "
            "suffix or pass `input_format`"
        )
    else:
        raise InputError(f"expected @attribute or @data, not {quoted(start[1] or rest)}; a comment starts with %")
    return None


def _declare(header: Header, name: str, spelled: str, types: dict[str, _Type]) -> None:
    if header.relation is None:
        raise InputError("@attribute comes before @relation; start the file with @relation NAME")
    if name in header.attributes:
        raise InputError(f"attribute {quoted(name)} is declared twice; rename one")
    if len(header.attributes) >= limits.ATTRIBUTES:
        raise InputError(f"the file passes the limit of {limits.ATTRIBUTES:,} attributes")
    if hierarchy := _HIERARCHICAL.fullmatch(spelled):
        header.hierarchies[name], spelled = list(map(unquote, _WORDS.findall(hierarchy[1]))), "string"
    if spelled not in types:
        types[spelled] = _parse_type(name, spelled)
    header.attributes[name] = Attribute(name, *types[spelled])


def _parse_type(name: str, spelled: str) -> _Type:
    if _NUMERIC.fullmatch(spelled):
        return "numeric", (), None
    if _STRING.fullmatch(spelled):
        return "string", (), None
    if date := _DATE.fullmatch(spelled):
        return "date", (), date[1] and unquote(date[1])
    if nominal := _NOMINAL.fullmatch(spelled):
        values = tuple(map(unquote, _WORDS.findall(nominal[1])))
        if len(set(values)) < len(values):
            raise InputError(f"attribute {quoted(name)} declares a value twice; remove the duplicate")
        return "nominal", values, None
    raise InputError(
        f"attribute {quoted(name)} has the unknown type {quoted(spelled)}; use numeric, string, date or a list such "
        "as {0,1}, and quote a name that holds spaces"
    )
