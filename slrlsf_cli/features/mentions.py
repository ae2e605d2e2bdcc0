"""The features that a text has when it mentions a label by name."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from ..arrays import Matrix
from ..monitor import SILENT
from ..numerics.parts import joined
from .counting import sparse_matrix
from .featuriser import Featuriser
from .words import Words

_BETWEEN_WORDS = re.compile(r"[-\s_:/.,&|]+|(?<=[a-z])(?=[A-Z])")


def mentions(featuriser: Featuriser, labels: Sequence[str]) -> Matrix | None:
    """The used features by labels, with unit length for each label in each column of text. None without text."""
    entries, first, names = [], len(featuriser.scaler.columns), _as_phrases(labels)
    for own in featuriser.texts:
        if isinstance(own, Words):
            found = joined([own.matrix(names, SILENT)]).tocoo()
            lengths = np.sqrt(np.bincount(found.row, found.data**2, len(labels)))
            entries.append((first + found.col, found.row, found.data / lengths[found.row]))
        first += own.width
    return sparse_matrix(entries, (first, len(labels))).tocsc() if entries else None


def _as_phrases(labels: Sequence[str]) -> list[str]:
    """Without a word that all names have, such as the tag of tag_refund."""
    words = [_BETWEEN_WORDS.sub(" ", label).split() for label in labels]
    counts = Counter(word for own in words for word in set(own))
    return [" ".join(word for word in own if counts[word] < max(2, len(labels))) for own in words]
