"""Vectors that were computed before, in one SQLite file for each encoder. It holds hashes of the texts, not texts."""

import hashlib
import os
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from ..arrays import Array
from ..data.texts import numbered
from ..monitor import Monitor
from .inference import SentenceEncoder

FOLDER_VARIABLE = "SLRLSF_CACHE"
_WAIT_SECONDS = 60
"""For another process that is writing."""


def embedded(encoder: SentenceEncoder, texts: Sequence[str], monitor: Monitor) -> Array:
    """A vector for each text. Each batch is stored at once, so an interrupted run loses nothing."""
    distinct, codes = numbered(texts)
    try:
        path = _path(encoder)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        return _through(path, encoder, distinct, monitor)[codes]
    except (OSError, sqlite3.Error) as error:
        monitor.note(f"embeddings are not cached ({error}); {FOLDER_VARIABLE} names another folder")
        return _through(":memory:", encoder, distinct, monitor)[codes]


def _path(encoder: SentenceEncoder) -> Path:
    import pooch

    folder = os.environ.get(FOLDER_VARIABLE) or pooch.os_cache("slrlsf")
    return Path(folder, "embeddings", f"{encoder.identity.digest[:32]}-{encoder.identity.pooling}.sqlite")


def _through(path: Path | str, encoder: SentenceEncoder, texts: list[str], monitor: Monitor) -> Array:
    keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
    with closing(sqlite3.connect(path, _WAIT_SECONDS)) as store:
        store.execute("PRAGMA synchronous = OFF")
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        rows = (store.execute("SELECT vector FROM vectors WHERE key = ?", [key]).fetchone() for key in keys)
        vectors = [row and row[0] for row in rows]
        lacking, done = [k for k, vector in enumerate(vectors) if vector is None], 0
        for places, batch in encoder.batches([texts[k] for k in lacking]):
            new = {lacking[place]: vector.astype("<f4").tobytes() for place, vector in zip(places, batch, strict=True)}
            with store:
                store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", [(keys[k], new[k]) for k in new])
            for k, vector in new.items():
                vectors[k] = vector
            done += len(new)
            monitor.progress("Embedding", done, len(lacking))
    return np.frombuffer(b"".join(vectors), "<f4").reshape(len(texts), -1)
