"""The library's public names. docs/python.md shows them in use."""

from .data.dataset import Dataset
from .data.masking import mask
from .data.schema import Schema
from .data.splits import split
from .errors import InputError
from .evaluation.report import Report, evaluate
from .files.answers import merge
from .files.inputs import load, load_model, read
from .files.outputs import save
from .model.explanation import explain, explain_row
from .model.model import Model
from .model.prediction import Predictions, predict
from .model.serving import Tagger
from .monitor import Monitor
from .review.fills import fill
from .review.suggestions import Suggestions, suggest
from .review.suspects import Suspect, suspects
from .settings import Settings
from .training.recovery import recover
from .training.soft_labels import SoftLabels
from .training.train import train

__all__ = [
    "Dataset",
    "InputError",
    "Model",
    "Monitor",
    "Predictions",
    "Report",
    "Schema",
    "Settings",
    "SoftLabels",
    "Suggestions",
    "Suspect",
    "Tagger",
    "evaluate",
    "explain",
    "explain_row",
    "fill",
    "load",
    "load_model",
    "mask",
    "merge",
    "predict",
    "read",
    "recover",
    "save",
    "split",
    "suggest",
    "suspects",
    "train",
]
