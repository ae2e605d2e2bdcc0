"""The library's public names. docs/python.md shows them in use."""

from .data.dataset import Dataset
from .data.masking import mask
from .data.splits import split
from .errors import InputError
from .evaluation.report import Report, evaluate
from .explanation import explain
from .fitting import fill, recover, suspects, train
from .formats.inputs import load, load_model, read
from .formats.outputs import save
from .monitor import Monitor
from .prediction import predict
from .results import Model, Predictions, SoftLabels, Suspect
from .settings import Settings

__all__ = [
    "Dataset",
    "InputError",
    "Model",
    "Monitor",
    "Predictions",
    "Report",
    "Settings",
    "SoftLabels",
    "Suspect",
    "evaluate",
    "explain",
    "fill",
    "load",
    "load_model",
    "mask",
    "predict",
    "read",
    "recover",
    "save",
    "split",
    "suspects",
    "train",
]
