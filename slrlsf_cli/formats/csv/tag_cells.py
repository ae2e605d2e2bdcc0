"""Labels written as one column of tags, in the style that the column already has."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from ...arrays import Array
from ...data.dataset import Dataset
from ...data.sheet import Entries, Sheet
from ...data.texts import TEXT, unprotect
from ...reading.tags import SEPARATORS, read_tags

Style = Callable[[Sequence[str]], str]


def retagged(data: Dataset, sheet: Sheet, name: str) -> Entries | None:
    """The sheet's column with the labels as they are now. None if it would lose or invent one that is no guess."""
    spelling, Y = data.spelling, data.Y
    how = {"untagged": spelling.untagged, "empty": spelling.empty, "unknown": spelling.unknown}
    typed = read_tags(sheet, name, data.labels, separator=spelling.tag_separator, **how)  # type: ignore[arg-type]
    guessed = np.zeros(Y.shape, bool) if data.filled is None else data.filled
    texts, style = sheet.texts(name), tag_style(sheet.texts(name), typed.separator)
    rows = np.flatnonzero((typed.Y != Y).any(axis=1))
    present, was_present, known = Y[rows] > 0, typed.Y[rows] > 0, (Y[rows] != 0) & ~guessed[rows]
    unlisted = 0 if spelling.untagged == "unknown" else -1
    loose = guessed[rows] | ((Y[rows] == 0) & guessed[rows].any(axis=1, keepdims=True))
    if (was_present & ~present).any() or not (present | loose | (Y[rows] == unlisted)).all():
        return None
    for row, added, is_known in zip(rows.tolist(), present & ~was_present, known.any(axis=1), strict=True):
        if tags := [*typed.of_row(row), *compress(data.labels, added)]:
            texts[row] = style(tags) if added.any() else texts[row]
        elif is_known:
            texts[row] = style([]) or "-"
    return Entries(np.array(texts, TEXT))


def tag_texts(decisions: Array, labels: Sequence[str], style: Style) -> list[str]:
    names = np.array(labels, object)
    return [style(names[row].tolist()) for row in decisions > 0]


def tag_style(texts: Sequence[str], separator: str | None) -> Style:
    """A list as JSON or Python prints it, tags in angle brackets, or tags with a separator between them."""
    cells = [unprotect(text.strip()) for text in dict.fromkeys(texts) if text.strip()]
    opening = Counter(cell[0] if cell[0] in "[<{" else "" for cell in cells).most_common(1)
    joined = "".join(cells)
    if opening and opening[0][0] == "[":
        if joined.count("['") > joined.count('["'):
            return lambda tags: repr(list(tags))
        return lambda tags: json.dumps(list(tags), ensure_ascii=False)
    if opening and opening[0][0] == "{" and '"choices"' in joined:
        return lambda tags: json.dumps({"choices": list(tags)}, ensure_ascii=False)
    if opening and opening[0][0] == "<":
        return lambda tags: "".join(f"<{tag}>" for tag in tags)
    mark = separator or ";"
    between = mark + " " * (2 * joined.count(mark + " ") > joined.count(mark))
    marks = {mark} if separator else set(SEPARATORS)
    return lambda tags: between.join(f'"{tag}"' if any(own in tag for own in marks) else tag for tag in tags)
