"""Bulk division of data lines into tokens."""

import re
from collections.abc import Callable
from itertools import count

import numpy as np

from ...arrays import Array
from ...data.texts import text_number
from ...errors import InputError, quoted
from .syntax import QUOTED, unquote

_STAND_IN = b"\xff"
"""Starts the token that replaces a quoted value. UTF-8 never uses this byte."""

_QUOTE_OR_COMMENT = re.compile(rf"""(%[^\n]*+|(?=['"])(?<![^ \t\n,{{}}])(?:{QUOTED}|['"][^\n]*+))""".encode())
_CLOSED = re.compile(QUOTED.encode())
_WEIGHT = re.compile(rb"\{[ \t]*+([^ \t\n,{}]++)[ \t]*+\}[ \t,]*+(?=\n)")
_EMPTY_FIELD = re.compile(rb"[,\n{][ \t]*+,[ \t]*+[^ \t\n,}]")
_IN_TOKEN = bytes(byte not in b" \t\n,{}" for byte in range(256))
_KEEP_BYTES = np.array([2 ** (8 * length) - 1 for length in range(9)], np.uint64)
_PADDING = 48


class Tokens:
    """The tokens of a run of whole lines, as positions in its bytes."""

    def __init__(self, chunk: str, error: Callable[[int, str], InputError], any_weight: bool = False) -> None:
        """`error` words a fault, given its line, counted from 0."""
        self.error, self._any_weight = error, any_weight
        self._quoted: dict[bytes, str] = {}
        # A line end in front and padding behind let every token be read with its neighbours.
        self._text = b"\n" + chunk.encode()
        if any(mark in self._text for mark in (b"%", b"'", b'"')):
            self._replace_quotes_and_comments()
        self._refuse_empty_fields()
        self._locate()
        if self._odd_braces().size:
            self._text = _WEIGHT.sub(self._drop_weight, self._text)
            self._locate()
            if (odd := self._odd_braces()).size:
                raise error(odd[0], "a sparse row must be one whole {index value, ...}; is the file truncated?")

    def _locate(self) -> None:
        padded = self._text + b"\n" * _PADDING
        self._bytes = np.frombuffer(padded, np.uint8)
        inside = np.frombuffer(padded.translate(_IN_TOKEN), bool)
        edges = np.flatnonzero(inside[1:] != inside[:-1])
        self.starts, self.lengths = edges[::2] + 1, edges[1::2] - edges[::2]
        self._line_ends = np.flatnonzero(self._bytes[: len(self._text)] == ord("\n"))
        self.first_of_line = np.searchsorted(self.starts, self._line_ends)
        """The index of each line's first token, and the number of tokens at the end."""

    def _odd_braces(self) -> Array:
        """Mark the lines that are wrapped in one pair of braces as `braced`, and return those with any other."""
        n_lines = len(self._line_ends) - 1
        self.braced = np.zeros(n_lines, bool)
        if b"{" not in self._text and b"}" not in self._text:
            return np.empty(0, int)
        odd, counts = np.zeros(n_lines, bool), []
        for side, brace in enumerate(b"{}"):
            places = np.flatnonzero(self._bytes == brace)
            lines = np.searchsorted(self._line_ends, places) - 1
            odd[lines[np.searchsorted(self.starts, places) != self.first_of_line[lines + side]]] = True
            counts.append(np.bincount(lines, minlength=n_lines))
        self.braced = counts[0] > 0
        return np.flatnonzero(odd | (counts[0] != counts[1]) | (counts[0] > 1))

    def _replace_quotes_and_comments(self) -> None:
        pieces = _QUOTE_OR_COMMENT.split(self._text)
        replacements, numbers = dict.fromkeys(pieces[1::2], b""), count()
        for piece in replacements:
            if _CLOSED.fullmatch(piece):
                stand_in = b"%b%x" % (_STAND_IN, next(numbers))
                self._quoted[stand_in], replacements[piece] = unquote(piece.decode()), stand_in + b" "
            elif not piece.startswith(b"%"):
                line = b"".join(pieces[: 1 + 2 * pieces[1::2].index(piece)]).count(b"\n") - 1
                raise self.error(line, "a quote is not closed; write a line break inside quotes as \\n")
        pieces[1::2] = map(replacements.__getitem__, pieces[1::2])
        self._text = b"".join(pieces)

    def _refuse_empty_fields(self) -> None:
        text = np.frombuffer(self._text.translate(None, b" \t"), np.uint8)
        comma = text == ord(",")
        suspect = (comma[1:] & (comma[:-1] | (text[:-1] == ord("\n")))).any()
        if suspect and (empty := _EMPTY_FIELD.search(self._text)):
            raise self.error(self._line_at(empty.end()), "a value is empty; write ? for an unknown value")

    def _drop_weight(self, match: re.Match[bytes]) -> bytes:
        number = text_number(weight := self._decode(match[1]))
        if number == 1 or (self._any_weight and number is not None):
            alone = not self._text[self._text.rfind(b"\n", 0, match.start()) : match.start()].strip()
            return match[0] if alone else b""
        raise self.error(
            self._line_at(match.start()),
            f"the row has the weight {quoted(weight)}; weights are not used, so pass `ignore_weights` to count it once",
        )

    def _line_at(self, position: int) -> int:
        return self._text.count(b"\n", 0, position) - 1

    def fault(self, token: int, problem: str) -> InputError:
        return self.error(int(np.searchsorted(self.first_of_line, token, "right")) - 1, problem)

    def _decode(self, word: bytes) -> str:
        return self._quoted[word] if word.startswith(_STAND_IN) else word.decode()

    def texts(self, tokens: Array) -> list[str]:
        starts = self.starts[tokens]
        spans = map(slice, starts.tolist(), (starts + self.lengths[tokens]).tolist())
        return list(map(self._decode if self._quoted else bytes.decode, map(self._text.__getitem__, spans)))

    def text(self, token: int) -> str:
        return self.texts(np.array([token]))[0]

    def packed(self, starts: Array, lengths: Array) -> Array:
        """Each token of up to eight bytes as one integer, and 0 for longer ones."""
        windows = np.ndarray(len(self._bytes) - 7, "<u8", self._bytes.data, strides=(1,))
        return windows[starts] & _KEEP_BYTES.take(lengths * (lengths <= 8))

    def bytes_at(self, places: Array, offset: int = 0) -> Array:
        return self._bytes[offset:].take(places)

    def integers(self, starts: Array, lengths: Array) -> Array:
        """Tokens of up to eight digits as integers, and −1 for others. All digits of a token are summed at once."""
        unused = (64 - 8 * np.minimum(lengths, 8)).astype(np.uint64)
        digits = (self.packed(starts, lengths) ^ np.uint64(0x3030303030303030)) << unused
        wrong = ((digits + np.uint64(0x7676767676767676)) | digits) & np.uint64(0x8080808080808080)
        for width, keep in ((1, 0x00FF00FF00FF00FF), (2, 0x0000FFFF0000FFFF), (4, 0x00000000FFFFFFFF)):
            digits = (digits * np.uint64(10**width) + (digits >> np.uint64(8 * width))) & np.uint64(keep)
        return np.where(wrong == 0, digits.view(np.int64), -1)
