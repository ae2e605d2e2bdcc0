"""The penalties that a study lists for a run, and their one spelling in a file of results."""

from __future__ import annotations

from collections.abc import Collection

from ..data.texts import number_text, text_number


class Penalties(tuple[tuple[str, float | str], ...]):
    """Pairs of a name and a value. Another program's results may have values that are no numbers, or none."""

    @classmethod
    def parse(cls, text: str) -> Penalties:
        pairs = (word.partition("=")[::2] for word in text.split())
        return cls((name, value if (number := text_number(value)) is None else number) for name, value in pairs)

    def __str__(self) -> str:
        pairs = ((name, value if isinstance(value, str) else number_text(value)) for name, value in self)
        return " ".join(f"{name}={value}" if value else name for name, value in pairs)

    def without(self, names: Collection[str]) -> Penalties:
        return Penalties(pair for pair in self if pair[0] not in names)
