"""An NPZ of predictions that never exist whole in memory."""

import json
import shutil
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
from numpy.lib import format as npy

from ..model.prediction import Predictions
from .container import pack

_HELD_BYTES = 2**24
"""Less than this never touches the disk."""


def write_npz_in_batches(batches: Iterable[Predictions], file: IO[bytes], only_top: bool) -> None:
    """The last batch has the facts of all. Rows wait in temporary files, since an array's header holds their number."""
    names, n_rows = ("top_labels", "top_scores") if only_top else ("scores", "predictions"), 0
    with ExitStack() as stack:
        spools = [stack.enter_context(SpooledTemporaryFile(_HELD_BYTES)) for _ in names]
        for last in batches:
            n_rows += len(last.scores)
            by_row = last.top() if only_top else (last.scores, np.asarray(last.predictions))
            for spool, array in zip(spools, by_row, strict=True):
                spool.write(np.ascontiguousarray(array).data.cast("B"))
        facts, arrays = pack(last)
        archive = stack.enter_context(zipfile.ZipFile(file, "w"))
        for name, array in (("meta", np.array(json.dumps(facts))), ("labels", arrays["labels"])):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, array)
        for name, spool, array in zip(names, spools, by_row, strict=True):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                header = {"descr": array.dtype.str, "fortran_order": False, "shape": (n_rows, array.shape[1])}
                npy.write_array_header_1_0(member, header)
                spool.seek(0)
                shutil.copyfileobj(spool, member)
