"""Quoting and unquoting of names and values."""

import re
from collections.abc import Iterable

FILLED_COMMENT = " slrlsf_filled "
_COMMENT_WIDTH = 4000

QUOTED = r"""'(?:[^'\\\n]++|\\.)*+'|"(?:[^"\\\n]++|\\.)*+\""""
BARE = r"""[^ \t\n,{}%'"][^ \t\n,{}%]*+"""
WORD = f"(?:{QUOTED}|{BARE})"

_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|.)")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


def unquote(word: str) -> str:
    if word[0] not in "'\"":
        return word
    return _ESCAPE.sub(_unescaped, word[1:-1]) if "\\" in word else word[1:-1]


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code, 8)) if len(code) == 3 else _CONTROLS.get(code, code)


def quote(text: str) -> str:
    from arff import encode_string

    word: str = encode_string(text)
    # liac-arff leaves bare some texts that Weka would take for a sparse row, an unknown value or a separator.
    if word == text and (text in ("", "?") or "{" in text or "}" in text or not text.isprintable()):
        return f"'{text}'"
    return word


def as_comments(prefix: str, text: str) -> list[str]:
    """A long text, in lines that other programs can still read."""
    return [prefix + text[start : start + _COMMENT_WIDTH] for start in range(0, len(text), _COMMENT_WIDTH)]


def from_comments(prefix: str, comments: Iterable[str]) -> str:
    return "".join(comment.removeprefix(prefix) for comment in comments if comment.startswith(prefix))
