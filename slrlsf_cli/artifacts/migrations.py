"""From each released format version to the next. A step sees only facts and arrays, so later code cannot change it."""

from collections.abc import Mapping

import numpy as np

from ..arrays import Array
from ..records import Arrays, Facts


def migrated(facts: Facts, arrays: Mapping[str, Array]) -> tuple[Facts, Arrays]:
    facts, own = dict(facts), dict(arrays)
    for step in _STEPS[int(facts["format_version"]) - 1 :]:
        step(facts, own)
    return facts, own


def _from_1(facts: Facts, arrays: Arrays) -> None:
    """Version 1 had no schema. A model kept its attributes, but not how its training file was spelled."""
    facts["schema"] = None
    if facts["kind"] != "model":
        return
    columns = [item if isinstance(item, str) else [item[0], "category", item[1]] for item in facts["attributes"]]
    widths = [1 if isinstance(item, str) or len(item[2]) == 2 else len(item[2]) for item in columns]
    is_number = np.repeat([isinstance(item, str) for item in columns], widths).astype(bool)
    arrays |= {"number_means": arrays["means"][is_number], "category_means": arrays["means"][~is_number]}
    columns = [[name, "id", []] for name in facts["left_out"]] + columns
    columns += [[name, "label", []] for name in arrays["labels"].tolist()]
    single = facts["scale"] in ("text", "rank") and facts["settings"]["tol"] >= 1e-4
    facts |= {
        "schema": {"columns": columns, "spelling": {}},
        "scaler": {"kind": facts["scale"], "sparse": facts["sparse"], "single": single},
        "scorers": [{"kind": "linear"}, *([{"kind": "kernel"}] if "kernel_weights" in arrays else [])],
        "link": {"kind": "logistic" if facts["probabilistic"] else "identity"},
    }


def _from_2(facts: Facts, arrays: Arrays) -> None:
    """In version 2, text and blanks were no features, and every weighted column of `text` scaling was a word."""
    for column in facts["schema"]["columns"] if facts["schema"] else ():
        if not isinstance(column, str) and column[1] == "text":
            column[1] = "ignored"
    if facts["kind"] == "model":
        n_words = len(arrays["scale_weights"]) * (facts["scaler"]["kind"] == "text")
        facts |= {"texts": [], "scaler": facts["scaler"] | {"words": n_words}}
        arrays["kernel_power"] = np.array(1.0)
        arrays |= dict.fromkeys(("number_blanks", "category_blanks"), np.empty(0, int))
    if facts.get("tuning"):
        facts["tuning"] = facts["tuning"] | {"embedding_weight": 1.0, "bends": [], "blend": None, "current": False}


_STEPS = (_from_1, _from_2)
FORMAT_VERSION = len(_STEPS) + 1
