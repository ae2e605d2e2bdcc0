"""A data set as a MATLAB file."""

import io
from typing import IO

import numpy as np
from scipy import io as matio

from ...data.dataset import Dataset
from ..fill_marks import MARK, marks_of
from ..spelling import numeric_cells
from .variables import ZERO_MEANS


def write(data: Dataset, file: IO[bytes]) -> None:
    cells = numeric_cells(data.features, "a .mat file")
    variables = {
        "data": cells.sparse().csr() if data.features.sparse else cells.dense(),
        "feature_names": np.array(data.features.names, object),
    }
    if data.labels:
        variables |= {
            "target": data.Y.T.astype(float),
            ZERO_MEANS: "unknown",
            "label_names": np.array(data.labels, object),
        }
    if marks := marks_of(data):
        variables[MARK] = marks
    content = io.BytesIO()
    matio.savemat(content, variables, do_compression=True)
    file.write(content.getbuffer())
