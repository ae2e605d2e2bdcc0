"""The settings that a study lists for a run, and their one spelling in a file of results."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from ..data.texts import text_number

_BETWEEN_PAIRS = re.compile(r"\s+(?=\w+=)")
_WORDS = {"true": True, "false": False, "none": None}
_PIECE = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)
"""A quoted text, or else one character."""
_NUMBER = re.compile(r"(\d+)")


class Params(tuple[tuple[str, str], ...]):
    """Pairs of a name and its value as text. Another program's results may have a name without a value."""

    @classmethod
    def parse(cls, text: str) -> Params:
        return cls(word.partition("=")[::2] for word in _BETWEEN_PAIRS.split(text.strip()) if word)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Params:
        return cls((name, " ".join(str(value).split()).replace(", ", ",")) for name, value in sorted(values.items()))

    def __str__(self) -> str:
        return " ".join(f"{name}={value}" if value else name for name, value in self)

    def without(self, names: Collection[str]) -> Params:
        return Params(pair for pair in self if pair[0] not in names)

    def order(self) -> list[Any]:
        return [(name, natural_order(value)) for name, value in self]


def natural_order(text: str) -> tuple[Any, ...]:
    """A key that sorts numbers as numbers, alone or within a text."""
    if (number := text_number(text)) is not None:
        return 0, number
    parts = _NUMBER.split(text.casefold())
    return 1, [float(part) if k % 2 else part for k, part in enumerate(parts)], text


def listed_values(text: str) -> list[Any]:
    """Of A,B,... on a command line: Python's literals, such as 5, 1e-3, True or (10,10), and other words as text."""
    words, depth = [""], 0
    for piece in _PIECE.findall(text):
        depth += (piece in "([{") - (piece in ")]}")
        if piece == "," and not depth:
            words.append("")
        else:
            words[-1] += piece
    return [_value(word.strip()) for word in words if word.strip()]


def _value(word: str) -> Any:
    for parse in (int, float, ast.literal_eval):
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return parse(word)
    return _WORDS.get(word.lower(), word)
