"""The library's public names. docs/python.md shows them in use."""

from .data.dataset import Dataset
from .data.joining import join
from .data.masking import mask
from .data.schema import Schema
from .data.splits import split
from .errors import InputError
from .evaluation.report import Report, evaluate
from .experiments.comparison import Comparison, compare
from .experiments.crossvalidation import cross_validate
from .files.answers import merge
from .files.inputs import load, load_model, read
from .files.outputs import save
from .model.explanation import explain, explain_row
from .model.model import Model
from .model.prediction import Predictions, predict
from .model.serving import Tagger
from .monitor import Monitor
from .reports.study_plots import plot
from .reports.study_tables import tabulate
from .review.fills import fill
from .review.suggestions import Suggestions, suggest
from .review.suspects import Suspect, suspects
from .settings import Settings
from .training.matrices import Matrices, matrices
from .training.recovery import recover
from .training.soft_labels import SoftLabels
from .training.train import train

__all__ = [
    "Comparison",
    "Dataset",
    "InputError",
    "Matrices",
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
    "compare",
    "cross_validate",
    "evaluate",
    "explain",
    "explain_row",
    "fill",
    "join",
    "load",
    "load_model",
    "mask",
    "matrices",
    "merge",
    "plot",
    "predict",
    "read",
    "recover",
    "save",
    "split",
    "suggest",
    "suspects",
    "tabulate",
    "train",
]
