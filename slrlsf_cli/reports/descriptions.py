"""Facts about data sets and artifacts."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np

from ..artifacts.container import KINDS, Artifact
from ..artifacts.migrations import FORMAT_VERSION
from ..data.dataset import Dataset, zero_one
from ..data.kinds import decide_schema
from ..data.schema import Schema
from ..errors import listed
from ..model.model import Model
from ..training.soft_labels import SoftLabels
from ..training.truth import read_truth
from .text_table import TextTable, figure


def describe(item: Dataset | Artifact, head: int = 0) -> dict[str, Any]:
    if isinstance(item, Dataset):
        return _describe_data(item, head)
    facts = {"kind": KINDS[type(item)], "format_version": FORMAT_VERSION, "labels": item.labels}
    if isinstance(item, Model):
        counts = np.count_nonzero(item.W, axis=0)
        return facts | {
            "method": item.settings.method,
            **asdict(item.summary),
            "features": item.features,
            **_columns(item.schema),
            "features_per_label": dict(zip(item.labels, counts.tolist(), strict=True)),
            "scale": item.featuriser.scaler.kind if len(item.featuriser.scaler.columns) else None,
            "encoder": next((own.identity._asdict() for own in item.featuriser.embeddings), None),
            "kernel": "rbf" if item.kernel else "linear",
            "threshold": dict(zip(item.labels, item.threshold.tolist(), strict=True)),
            "settings": asdict(item.settings),
        }
    if isinstance(item, SoftLabels):
        return facts | {
            "rows": len(item.R),
            "method": item.settings and item.settings.method,
            "penalties": item.tuning and item.tuning.penalties,
            "unknown_share": None if item.known is None else 1 - float(item.known.mean()),
        }
    cardinality = None if item.predictions is None else float(item.predictions.sum()) / len(item.scores)
    return facts | {"rows": len(item.scores), "cardinality": cardinality, "on_training_rows": item.on_training_rows}


def _columns(schema: Schema) -> dict[str, Any]:
    return {"left_out": schema.left_out, "columns": {column.name: column.kind for column in schema.columns}}


def _describe_data(data: Dataset, head: int) -> dict[str, Any]:
    positives = (data.Y > 0).sum(axis=0)
    facts = {
        "kind": "data",
        "rows": data.n_rows,
        "features": data.features.names,
        "feature_types": dict(Counter(attribute.kind for attribute in data.features.attributes)),
        **_columns(decide_schema(data)),
        "sparse": data.features.sparse,
        "labels": data.labels,
        "labels_from": data.labels_from,
        **_label_shares(data),
        "filled": None if data.filled is None else int(data.filled.sum()),
        "blanks": read_truth(data).blanks,
        # The mean imbalance ratio of Charte et al. (2015), over labels that occur.
        "imbalance": float(np.mean(positives.max() / positives[positives > 0])) if positives.any() else None,
        "positives": dict(zip(data.labels, positives.tolist(), strict=True)),
    }
    if head:
        first = data.take_rows(np.arange(min(head, data.n_rows)))
        facts["X"] = first.features.decoded()
        facts["Y"] = [[None if np.isnan(value) else int(value) for value in row] for row in zero_one(first.Y)]
    return facts


def sizes(data: Dataset) -> dict[str, Any]:
    """What papers list of a data set. Ids and other columns that are no features do not count."""
    facts = {"rows": data.n_rows, "features": len(decide_schema(data).features), "labels": len(data.labels)}
    return facts | _label_shares(data)


def _label_shares(data: Dataset) -> dict[str, float]:
    cardinality = int(np.count_nonzero(data.Y > 0)) / data.n_rows
    return {
        "cardinality": cardinality,
        "density": cardinality / max(1, len(data.labels)),
        "unknown_share": int(np.count_nonzero(data.Y == 0)) / max(1, data.Y.size),
    }


def sizes_table(rows: list[dict[str, Any]]) -> TextTable:
    """Of `sizes`, each with the name of its `dataset`."""
    names = [name for name in rows[0] if name != "unknown_share" or any(row[name] for row in rows)]
    header = ["data set", *(name.replace("_", " ") for name in names[1:])]
    return TextTable(
        "Data sets", header, [[row["dataset"], *(figure(row[name], 3) for name in names[1:])] for row in rows]
    )


def as_lines(facts: dict[str, Any]) -> list[str]:
    """The facts for a person to read: long lists are counted, and figures by label are summed up."""
    shown = {name.replace("_", " "): _brief(name, value, facts) for name, value in facts.items()}
    lines = [f"{name:<20}{text}" for name, text in shown.items() if text]
    rows = zip(facts.get("X", ()), facts.get("Y", ()), strict=True)
    return lines + [" ".join("?" if cell is None else str(cell) for cell in (*x, "|", *y)) for x, y in rows]


def _brief(name: str, value: Any, facts: dict[str, Any]) -> str:
    if name in ("X", "Y", "settings", "tuned", "iterations", "residual") or value is None or value in ((), []):
        return ""
    if name == "converged" and not facts["residual"]:
        return f"by its own rule, after {facts['iterations']} iterations" * bool(facts["iterations"])
    if name == "converged":
        return f"{'yes' if value else 'NO'}, after {facts['iterations']} iterations (residual {facts['residual']:.1e})"
    if name == "penalties":
        return ", ".join(
            f"{key} {number:g}" + " (tuned)" * (key in facts.get("tuned", ())) for key, number in value.items()
        )
    if name == "blend":
        return ", ".join(f"{part} {share:.0%}" for part, share in value.items())
    if name == "encoder":
        return f"{value['name']} ({value['digest'][:12]})"
    if name in ("feature_types", "columns"):
        value = Counter(value.values()) if name == "columns" else value
        return ", ".join(f"{count} {kind}" for kind, count in value.items())
    if isinstance(value, dict):
        numbers = sorted(value.values()) or [0]
        spread = f"{numbers[0]:g} to {numbers[-1]:g}, median {numbers[len(numbers) // 2]:g}"
        return spread if numbers[0] < numbers[-1] else f"{numbers[0]:g}"
    if isinstance(value, list | tuple):
        return f"{len(value)}: {listed(value, 3)}" if value else "0"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
