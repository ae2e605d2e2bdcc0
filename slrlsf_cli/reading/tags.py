"""One column of a sheet that lists each row's labels."""

import ast
import json
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from .. import limits
from ..arrays import Array
from ..data.sheet import Sheet
from ..data.texts import by_folded, folded, unprotect, usual_spellings
from ..errors import InputError, listed, quoted
from .numbers import UNKNOWN_WORDS

SEPARATORS = (";", "|", ",", "\n")
_ESCAPES = {"\\n": "\n", "\\t": "\t", "tab": "\t", "newline": "\n"}
_NO_CELL = UNKNOWN_WORDS - {"unknown"}
_NO_TAGS = {"-", "–", "—", "none"}
_BRACKETS = ("[]", "()", "{}")
_STRING = re.compile(r"""u?'(?:[^'\\]++|\\.)*+'|u?"(?:[^"\\]++|\\.)*+\"""")
_STRINGS = re.compile(rf"[\[({{](?:\s*+(?:{_STRING.pattern})\s*+,?)++\s*+[\])}}]")
_CALL = re.compile(r"(?:frozenset|set|list|tuple|c)(\(.*\))", re.DOTALL)
_IN_ANGLES = re.compile(r"<([^<>]+)>")
_QUALIFIED = re.compile(r"[^()]+ \([^()]+\)")
_ANY_BRACKET = re.compile(r"[\[\](){}<>]")
_MARK = re.compile(r"(?<=\w)(?:[^\w\s]|[\s_])+(?=\w)")
_JOINERS = frozenset("-_.'’:")
"""These occur inside many a name."""
_NO_LITERAL = object()


class Tags(NamedTuple):
    labels: list[str]
    Y: Array
    separator: str | None
    others: list[str]
    """The tags that are not among the labels that were asked for."""
    typed: list[list[str]]
    """The tags of each distinct cell."""
    codes: Array
    """Which of those each row has."""

    def of_row(self, row: int) -> list[str]:
        return self.typed[self.codes[row]]


def read_tags(
    sheet: Sheet,
    name: str,
    labels: Sequence[str] | None = None,
    *,
    separator: str | None = None,
    earlier_separator: str | None = None,
    untagged: str | None = None,
    empty: str | None = None,
    unknown: Collection[str] = (),
) -> Tags:
    """An empty cell leaves its whole row unknown, unless `empty` says absent."""
    texts, codes = sheet.entries(name).distinct()
    no_cell = (_NO_CELL | set(map(folded, unknown))) - ({""} if empty == "absent" else set())
    no_cell -= set(map(folded, labels or ()))
    is_known = [folded(text) not in no_cell for text in texts]
    no_tags = no_cell | (_NO_TAGS - set(map(folded, labels or ())))
    cells = [[] if folded(text) in no_tags else _cell(text) for text in texts]

    def refuse(k: int, problem: str) -> InputError:
        return sheet.fault(name, int(np.argmax(codes == k)), problem)

    if None in cells:
        raise refuse(cells.index(None), "that is no flat list of tags; write a;b or ['a', 'b'], or see `tag_separator`")
    if _are_indicators(cells):
        raise refuse(is_known.index(True), "lists of 0 and 1 do not name their tags; give each label a column")
    plain = {k: cell for k, cell in enumerate(cells) if isinstance(cell, str)}
    known_labels = by_folded(labels or ())
    stated = _ESCAPES.get(separator or "", separator)
    found = stated or _separator(
        plain.values(), earlier_separator, known_labels, f"{sheet.source}: column {quoted(name)}"
    )
    pieces = {k: [text] if folded(text) in known_labels else _pieces(text, found) for k, text in plain.items()}
    if fault := _unsound(pieces, known_labels, found, trusted=bool(stated)):
        raise refuse(fault[0], f"{fault[1]}; say what divides the tags with `tag_separator`")

    tags = [pieces[k] if k in pieces else list(cell or ()) for k, cell in enumerate(cells)]
    counts: Counter[str] = Counter()
    for own, count in zip(tags, np.bincount(codes).tolist(), strict=True):
        counts.update(dict.fromkeys(own, count))
    spelled = usual_spellings(counts)
    labels = list(sorted(set(spelled.values())) if labels is None else labels)
    limits.check_cells(sheet.source, "a label matrix", len(codes), len(labels))
    position = {label: j for j, label in enumerate(labels)}
    known_labels = by_folded(labels)
    # A tag that is no label goes to one further column, which is then cut off.
    column_of = {tag: position.get(tag, position.get(known_labels.get(folded(tag), tag), -1)) for tag in spelled}
    patterns = np.zeros((len(texts), len(labels) + 1), np.int8)
    patterns[np.array(is_known) & (untagged != "unknown")] = -1
    for pattern, own in zip(patterns, tags, strict=True):
        pattern[[column_of[tag] for tag in own]] = 1
    others = sorted({spelled[tag] for tag, column in column_of.items() if column < 0})
    return Tags(labels, patterns[:, :-1][codes], found, others, tags, codes)


def _cell(text: str) -> list[str] | str | None:
    """The tags of a list, or text that is still to be divided, or None for a structure of another kind."""
    text = unprotect(text.strip()).replace("\r\n", "\n")
    if call := _CALL.fullmatch(text):
        text = call[1]
    if text.startswith("<") and not _IN_ANGLES.sub("", text).strip():
        return _flat(_IN_ANGLES.findall(text))
    if text[:1] + text[-1:] not in _BRACKETS:
        return text
    value = _literal(text)
    if isinstance(value, dict):
        value = value.get("choices") if value else []
    if value is _NO_LITERAL:
        return text[1:-1].strip()
    return None if value is None else _flat(value if isinstance(value, list | tuple | set) else [value])


def _literal(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_float=str)
    with suppress(SyntaxError, ValueError, TypeError, MemoryError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # NumPy prints no commas, and Python would then run the strings together.
        if _STRINGS.fullmatch(text):
            return list(map(ast.literal_eval, _STRING.findall(text)))
        return ast.literal_eval(text)
    return _NO_LITERAL


def _flat(items: Iterable[Any]) -> list[str] | None:
    items = [item for item in items if item is not None]
    if not all(type(item) in (str, int, float) for item in items):
        return None
    tags = (str(item).strip().encode(errors="backslashreplace").decode() for item in items)
    return [tag.removesuffix(".0") if tag[:-2].isdigit() else tag for tag in tags if tag]


def _are_indicators(cells: Sequence[list[str] | str | None]) -> bool:
    lists = [cell for cell in cells if isinstance(cell, list)]
    return any(len(own) > len(set(own)) for own in lists) and {tag for own in lists for tag in own} <= {"0", "1", "-1"}


def _separator(cells: Collection[str], earlier: str | None, known: Collection[str], where: str) -> str | None:
    """That of an earlier file, unless it leaves another one inside a tag. Otherwise the only one that occurs."""
    cells = [cell for cell in cells if folded(cell) not in known]
    unknown = [tag for cell in cells for tag in _pieces(cell, earlier) if folded(tag) not in known]
    if earlier and not any(mark in tag for tag in unknown for mark in SEPARATORS):
        return earlier
    # A line break beside another separator is only white space.
    cells = [re.sub(r"\s*([;|,])\s*", r"\1", cell) for cell in cells]
    if len(found := [mark for mark in SEPARATORS if any(mark in cell for cell in cells)]) > 1:
        raise InputError(f"{where} holds each of {listed(found)}; say which divides the tags with `tag_separator`")
    return found[0] if found else None


def _pieces(text: str, separator: str | None) -> list[str]:
    if separator and len(separator) == 1 and '"' in text:
        divided = re.findall(
            rf'\s*"[^"]*"\s*(?={re.escape(separator)}|$)|(?:(?!{re.escape(separator)}).)+', text, re.DOTALL
        )
    else:
        divided = text.split(separator) if separator else [text]
    pieces = (piece.strip() for piece in divided)
    return [piece[1:-1].strip() if _STRING.fullmatch(piece) and piece[0] != "u" else piece for piece in pieces if piece]


def _unsound(
    pieces: dict[int, list[str]], known: Collection[str], separator: str | None, trusted: bool
) -> tuple[int, str] | None:
    """A cell with a tag that seems to be several, or the remains of a list, and what is wrong with it."""
    cell_of = {folded(tag): k for k, own in reversed(pieces.items()) for tag in own}
    names = {*known, *cell_of}
    tags_with: dict[tuple[str, str], set[str]] = defaultdict(set)
    for tag, k in reversed(cell_of.items()):
        if tag in known:
            continue
        if _ANY_BRACKET.search(tag) and not (_balanced(tag) if trusted else _QUALIFIED.fullmatch(tag)):
            return k, f"the tag {quoted(tag)} would hold brackets"
        for mark in () if trusted else {mark.strip() or mark[0] for mark in _MARK.findall(tag)}:
            parts = [part.strip() for part in tag.split(mark) if part.strip()]
            usual_in_names = mark in _JOINERS or mark == " "
            if all(part in names for part in parts) and not (separator and usual_in_names):
                return k, f"{quoted(mark)} seems to divide tags"
            # Where nothing else divides them, a part that recurs may be a tag of its own.
            for part in () if separator or mark in _JOINERS else parts:
                tags_with[mark, part].add(tag)
                if len(tags_with[mark, part]) + (part in names) > 1:
                    return k, f"{quoted(mark)} may divide tags, or be part of their names"
    return None


def _balanced(tag: str) -> bool:
    return all(tag.count(opening) == tag.count(closing) for opening, closing in ("[]", "()", "{}"))
