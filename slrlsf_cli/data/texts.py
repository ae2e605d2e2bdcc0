"""Small rules about text: numbers in it, names that are the same, and formulas."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from .. import limits
from ..arrays import Array
from ..errors import InputError, quoted

TEXT = np.dtypes.StringDType()
TRUTH = {"false": 0.0, "true": 1.0}
"""The numbers that a spreadsheet means by these words."""
SYLLABLES = "[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff]"
"""Chinese, Japanese and Korean, where one character says as much as several letters. Slow to compile."""
UNSPACED = "[\u0e00-\u109f\u1780-\u17ff]"
"""Thai, Lao, Tibetan, Burmese and Khmer, whose words are not set apart."""

_FORMULA = re.compile(r"'*[=+\-@\t\r\n]")


def number_text(value: float) -> str:
    """A text with the fewest digits that reads back as exactly this number."""
    return repr(value).removesuffix(".0")


def text_number(text: str) -> float | None:
    """The finite number that a text spells, if any."""
    try:
        value = float(text)
    except ValueError:
        return None
    return value if abs(value) <= limits.MAGNITUDE and "_" not in text else None


def floats(texts: Sequence[str]) -> tuple[Array, int | None]:
    """The numbers that texts spell, NaN included, and the position of the first text that spells none in range."""
    try:
        values = np.fromiter(map(float, texts), float, len(texts))
        if not (np.abs(values) > limits.MAGNITUDE).any() and "_" not in "".join(texts):
            return values, None
    except ValueError:
        pass
    is_wrong = (text_number(text) is None and text.strip().lower().lstrip("+-") != "nan" for text in texts)
    return np.zeros(len(texts)), next(k for k, wrong in enumerate(is_wrong) if wrong)


def numbered(texts: Sequence[str]) -> tuple[list[str], Array]:
    """The distinct texts in order of appearance, and which of them each text is."""
    place = {text: k for k, text in enumerate(dict.fromkeys(texts))}
    return list(place), np.fromiter(map(place.__getitem__, texts), np.intp, len(texts))


def folded(text: str) -> str:
    """What texts in a sheet have in common if they differ only in letter case or outer spaces."""
    return text.strip().lower() if text.isascii() else unicodedata.normalize("NFC", text.strip().casefold())


def id_key(text: str) -> str:
    """An id or a group in a sheet, as it stays when pandas turns its column into floats."""
    return folded(text).removesuffix(".0")


def usual_spellings(counts: Counter[str]) -> dict[str, str]:
    """For each text, the commonest of those that fold alike."""
    usual: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        usual.setdefault(folded(text), text)
    return {text: usual[folded(text)] for text in counts}


def by_folded(names: Iterable[str]) -> dict[str, str]:
    """Each name under its folded form, unless another name has that form too."""
    found: dict[str, str | None] = {}
    for name in names:
        key = folded(name)
        found[key] = None if key in found else name
    return {key: name for key, name in found.items() if name is not None}


def matched(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """The present name for each wanted one that has one: the same, or else the only other that folds alike."""
    wanted, present = dict.fromkeys(wanted), dict.fromkeys(present)
    pairs = {name: name for name in wanted if name in present}
    lacking = by_folded(name for name in wanted if name not in present)
    spare = by_folded(name for name in present if name not in wanted) if lacking else {}
    return pairs | {name: spare[key] for key, name in lacking.items() if key in spare}


def require_distinct(names: Iterable[str], source: str) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise InputError(f"{source}: two columns are named {quoted(name)}; rename one")
        seen.add(name)


def protect(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula. `unprotect` undoes it."""
    return "'" + text if _FORMULA.match(text) and text_number(text) is None else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
