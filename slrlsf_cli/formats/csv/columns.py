"""What a column of text means: numbers, categories, labels or tags."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress

import numpy as np

from ... import limits
from ...arrays import Array
from ...data.cells import Cells
from ...data.table import TRUTH, Attribute, Table, is_identifier, text_number
from ...errors import InputError, listed, quoted
from ..numbers import Verbatim, floats
from ..options import ReadOptions
from .sheet import Sheet, unprotect

_UNKNOWN = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_MISSING = _UNKNOWN | {"none", "-"}
"""Of a number. Of a label, the last two could also mean absent."""
_LIST = re.compile(r"""\[(?:\s*+(?:'[^']*+'|"[^"]*+")\s*+,?)*+\]""")
_LIST_ITEM = re.compile(r"""'[^']*'|"[^"]*\"""")
_LABEL_WORDS = TRUTH | {"yes": 1, "y": 1, "x": 1, "no": 0, "n": 0}
_MINUS = str.maketrans("−", "-")
_TO_POINT = str.maketrans("−,.", "-.,")
_GROUP_MARK = re.compile(r"[,\s'’]")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[,\s'’]\d{3})+(?:\.\d*)?")
_DATE = re.compile(r"\s*\d{1,4}(?:([-./])\d{1,2}\1|[- ][A-Za-z]{3,9}[- ])\d{1,4}(?:$|[ T])")
_DRESSED_NUMBER = re.compile(r"[-+−(]?[$€£¥]?\s?[-+−]?\d[\d.,'’\s]*[$€£¥%)-]?")
_TAG_SEPARATORS = ";|,"


def is_missing(text: str) -> bool:
    return text.strip().lower() in _MISSING


def feature_table(
    sheet: Sheet, names: Sequence[str], options: ReadOptions, numeric: Collection[str] | None = None
) -> Table:
    """If it is known which columns must be `numeric`, the others are never refused for looking so."""
    numbers = Numbers(sheet, [name for name in names if name not in options.ids], options.decimal)
    attributes, matrix, verbatim = [], np.empty((len(names), len(sheet.lines))), Verbatim()
    for j, name in enumerate(names):
        if name in options.ids or (values := numbers.column(name, strict=numeric is None or name in numeric)) is None:
            attribute, matrix[j] = _text_column(name, sheet.column(name), is_id=name in options.ids)
        else:
            attribute, matrix[j] = Attribute(name), values
            if (values == np.floor(values)).any():
                cells = sheet.cells[:, sheet.position[name]]
                odd = np.flatnonzero(
                    np.strings.isdigit(cells) & np.strings.startswith(cells, "0") & (cells != "0")
                    | (np.abs(values) >= 1e15)
                )
                verbatim.add(cells[odd].tolist(), odd, np.full(len(odd), j))
        attributes.append(attribute)
    source = sheet.source
    return Table(
        tuple(attributes),
        Cells.from_matrix(matrix.T),
        source.name,
        source.stem,
        verbatim=verbatim.by_name(names, len(sheet.lines)),
    )


class Numbers:
    """Reads columns of numbers, with the decimal mark that the file as a whole shows."""

    def __init__(self, sheet: Sheet, names: Sequence[str], decimal: str | None) -> None:
        self._sheet = sheet
        self._mark = decimal or self._decimal_mark(names)
        """None if nothing shows it. Then it is a point, and no thousands are marked."""

    def _decimal_mark(self, names: Sequence[str]) -> str | None:
        """1.234 and 1,234 prove nothing alone. A point is taken for granted unless semicolons divide the cells."""
        doubtful: dict[str, tuple[str, str]] = {}
        for name in names:
            texts = [text for text in map(str.strip, self._sheet.column(name, 1000)) if not is_missing(text)]
            for text in texts:
                as_point, as_comma = _parsed(text, "."), _parsed(text, ",")
                if as_point is None and as_comma is None:
                    break
                if as_point is None or as_comma is None:
                    if all(_parsed(other, ".") is not None or _parsed(other, ",") is not None for other in texts):
                        return "," if as_point is None else "."
                    break
                if as_point != as_comma:
                    doubtful.setdefault("," if "," in text else ".", (name, text))
        if doubt := doubtful.get(",") or (self._sheet.delimiter == ";" and doubtful.get(".")):
            raise self._sheet.fault(
                *doubt, "this may be a fraction or thousands; give `slrlsf convert` --decimal . or ,"
            )
        return None

    def column(self, name: str, strict: bool = True) -> Array | None:
        """None if the column holds text. If `strict`, numbers with a stray text among them are refused."""
        texts = self._sheet.column(name)
        if self._mark != ",":
            values, wrong = floats(texts)
            if wrong is None:
                return values
        meaning = {text: self._number(text.strip()) for text in dict.fromkeys(texts)}
        if not (odd := [text for text, number in meaning.items() if number is None]):
            return np.array(list(map(meaning.__getitem__, texts)), float)
        counts = Counter(texts)
        n_odd = sum(counts[text] for text in odd if not _DRESSED_NUMBER.fullmatch(text.strip()) or _DATE.match(text))
        n_filled = sum(count for text, count in counts.items() if not is_missing(text))
        if strict and 2 * n_odd < n_filled and (n_odd < n_filled / 10 or len(meaning) > n_filled / 2):
            raise self._sheet.fault(
                name,
                odd[0],
                f"the column looks numeric, so write plain numbers below {limits.MAGNITUDE:g} with one --decimal mark "
                "and no unit, or leave the cell empty (if it is text, give `slrlsf convert` --id with its name)",
            )
        return None

    def required(self, name: str) -> Array:
        if (values := self.column(name)) is None:
            odd = next(text for text in self._sheet.column(name) if self._number(text.strip()) is None)
            raise self._sheet.fault(name, odd, "it takes only numbers")
        return values

    def _number(self, text: str) -> float | None:
        if is_missing(text):
            return np.nan
        if text.lower() in TRUTH:
            return TRUTH[text.lower()]
        return _parsed(text, self._mark) if self._mark else text_number(text.replace("−", "-"))


def _parsed(text: str, mark: str) -> float | None:
    """The number, given the decimal mark. Thousands may be marked by the other one, a space or an apostrophe."""
    text = text.translate(_TO_POINT if mark == "," else _MINUS)
    return text_number(_GROUP_MARK.sub("", text) if _GROUPED.fullmatch(text) else text)


def _text_column(name: str, texts: list[str], is_id: bool) -> tuple[Attribute, Array]:
    """Repeated values make a nominal attribute. Dates, and text that differs from row to row, are strings."""
    meaning = {text: unprotect(text if is_id else text.strip()) for text in dict.fromkeys(texts)}
    values = sorted(set(meaning.values()) - ({""} if is_id else {"", "?"}))
    is_string = is_id or is_identifier(len(values), sum(map(bool, texts))) or all(map(_DATE.match, values))
    attribute = Attribute(name, "string", ("", *values)) if is_string else Attribute(name, "nominal", tuple(values))
    code = {value: k for k, value in enumerate(attribute.values) if value}
    codes = {text: code.get(value, np.nan) for text, value in meaning.items()}
    return attribute, np.array(list(map(codes.__getitem__, texts)), float)


def label_column(sheet: Sheet, name: str) -> Array:
    """+1, −1 and 0 for unknown."""
    texts = sheet.column(name)
    meaning: dict[str, float | None] = {}
    for text in dict.fromkeys(texts):
        plain = text.strip().lower()
        meaning[text] = None if plain in _UNKNOWN else _LABEL_WORDS.get(plain, 2)
        if meaning[text] == 2:
            with suppress(ValueError):
                meaning[text] = float(plain.replace(",", ".").replace("−", "-"))
        if meaning[text] not in (None, 0, 1, -1):
            raise sheet.fault(name, text, "a label is 1 or 0, TRUE or FALSE, yes or no, or empty for unknown")
    if {0, -1} <= set(meaning.values()):
        text = next(text for text, value in meaning.items() if value == -1)
        raise sheet.fault(name, text, "it holds 0 too, so either could mean unknown; leave unknown cells empty")
    sign = {text: 0 if value is None else 1 if value == 1 else -1 for text, value in meaning.items()}
    return np.fromiter(map(sign.__getitem__, texts), np.int8, len(texts))


def tag_matrix(sheet: Sheet, options: ReadOptions, labels: Sequence[str] | None) -> tuple[list[str], Array, list[str]]:
    """The labels, Y, and the tags that are not among the given labels. An empty cell leaves its whole row unknown."""
    assert options.tags
    texts = [unprotect(text.strip()) for text in sheet.column(options.tags)]
    distinct = {text: k for k, text in enumerate(dict.fromkeys(texts))}
    plain = [text for text in distinct if not _LIST.fullmatch(text)]
    separators = [options.tag_separator or mark for mark in _TAG_SEPARATORS if any(mark in text for text in plain)]
    if len(set(separators)) > 1:
        raise InputError(
            f"{sheet.source.name}: column {quoted(options.tags)} holds each of {listed(separators)}; "
            "say which divides the tags with --tag-separator"
        )
    tags = [_tags(text, options.tag_separator or (separators or [";"])[0]) for text in distinct]
    found = sorted(set().union(*tags))
    if not options.tag_separator and not separators and _spaces_divide(plain):
        raise InputError(
            f"{sheet.source.name}: cannot tell whether spaces divide the tags in column {quoted(options.tags)}; "
            "pass --tag-separator ' ' if they do, or --tag-separator ';' if not"
        )
    labels = list(labels or found)
    limits.check_cells(sheet.source.name, "a label matrix", len(texts), len(labels))
    position = {name: j for j, name in enumerate(labels)}
    patterns = np.zeros((len(distinct), len(labels)), np.int8)
    for pattern, own, text in zip(patterns, tags, distinct, strict=True):
        pattern[:] = -1 if text.lower() not in _UNKNOWN and options.untagged != "unknown" else 0
        pattern[[position[tag] for tag in own if tag in position]] = 1
    return labels, patterns[list(map(distinct.__getitem__, texts))], [tag for tag in found if tag not in position]


def _tags(text: str, separator: str) -> set[str]:
    """Of a cell, which may hold a list as pandas or JSON writes it."""
    if text.lower() in _UNKNOWN:
        return set()
    tags = (item[1:-1] for item in _LIST_ITEM.findall(text)) if _LIST.fullmatch(text) else text.split(separator)
    return {tag.strip() for tag in tags} - {""}


def _spaces_divide(tags: Sequence[str]) -> bool:
    """Whether some word occurs in several of the supposed tags."""
    words = Counter(word for tag in tags for word in set(tag.split()))
    return any(count > 1 for count in words.values())
