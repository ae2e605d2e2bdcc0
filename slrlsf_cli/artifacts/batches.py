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


def write_npz_in_batches(batches: Iterable[Predictions], file: IO[bytes]) -> None:
    """The last batch has the facts of all. Rows wait in temporary files, since an array's header holds their number."""
    n_rows = 0
    with ExitStack() as stack:
        spools = {name: stack.enter_context(SpooledTemporaryFile(_HELD_BYTES)) for name in ("scores", "predictions")}
        for last in batches:
            n_rows += len(last.scores)
            for name, spool in spools.items():
                spool.write(np.ascontiguousarray(getattr(last, name)).data.cast("B"))
        facts, arrays = pack(last)
        archive = stack.enter_context(zipfile.ZipFile(file, "w"))
        for name, array in {"meta": np.array(json.dumps(facts)), **arrays}.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                if name in spools:
                    header = npy.header_data_from_array_1_0(array)
                    npy.write_array_header_1_0(
                        member, header | {"shape": (n_rows, array.shape[1]), "fortran_order": False}
                    )
                    spools[name].seek(0)
                    shutil.copyfileobj(spools[name], member)
                else:
                    npy.write_array(member, array)
