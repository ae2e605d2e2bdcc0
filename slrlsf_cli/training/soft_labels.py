"""Soft labels, and the checks that keep them from leaking hidden labels into a model."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.fingerprints import label_digest
from ..data.schema import Schema
from ..errors import InputError, listed
from ..methods import NAMES, method_for, method_named
from ..methods.shared.task import Blend, HeldOut, Tuning
from ..model.prediction import require_finite
from ..model.provenance import Ids, Origin, require_same_rows, rows_by_id
from ..numerics.bends import checked_bends
from ..numerics.solver import Solution
from ..records import Arrays, Facts, Fields
from ..settings import Settings


@dataclass(frozen=True, eq=False)
class SoftLabels:
    labels: tuple[str, ...]
    R: Array
    known: Array | None = None
    """The entries that were known. This and the fields below are None for soft labels that another program made."""
    origin: Origin | None = None
    label_digest: str | None = None
    settings: Settings | None = None
    tuning: Tuning | None = None
    cut: float | None = None
    """The value above which an entry stands for a present label, if the method has one."""
    schema: Schema | None = None
    ids: Ids | None = None

    def save(self, arrays: Arrays) -> Facts:
        tuning = self.tuning
        arrays |= {"R": self.R, "known": self.known}
        if tuning and tuning.start:
            arrays |= {"start": tuning.start.theta, "start_curvature": tuning.start.curvature}
        if tuning and tuning.held_out:
            arrays |= {"held_out_rows": tuning.held_out.rows, "held_out_scores": tuning.held_out.scores}
        if tuning and tuning.blend:
            arrays |= {"blend_weights": tuning.blend.weights, "blend_scores": tuning.blend.held_out.scores}
        return {
            "settings": self.settings and asdict(self.settings),
            "origin": self.origin,
            "label_digest": self.label_digest,
            "cut": self.cut,
            "tuning": tuning and _tuning_facts(tuning),
            "schema": self.schema and self.schema.save(),
        }

    @classmethod
    def load(cls, facts: Facts, fields: Fields) -> SoftLabels:
        R = fields("R", "rows", "labels")
        return cls(
            fields.labels(),
            R,
            fields("known", "rows", "labels", kinds="biu").astype(bool) if "known" in fields else None,
            Origin.load(facts["origin"]),
            facts["label_digest"],
            facts["settings"] and Settings.recorded(facts["settings"]),
            facts["tuning"] and _load_tuning(facts["tuning"], fields, len(R)),
            None if facts["cut"] is None else float(facts["cut"]),
            facts["schema"] and Schema.load(facts["schema"]),
        )


def _load_tuning(facts: Facts, fields: Fields, n_rows: int) -> Tuning:
    start = held_out = None
    if "start" in fields:
        start = Solution(fields("start", "coefficients", "labels"), fields("start_curvature", "labels"))
    if "held_out_rows" in fields:
        held_out = HeldOut(fields.indices("held_out_rows", "held", n_rows), fields("held_out_scores", "held", "labels"))
    penalties = {name: float(value) for name, value in facts["penalties"].items()}
    shape = facts["kernel"] and (float(facts["kernel"][0]), float(facts["kernel"][1]))
    weight, bends = float(facts["embedding_weight"]), checked_bends(facts["bends"])
    blend = facts["blend"] and _load_blend(facts["blend"], fields, n_rows)
    return Tuning(penalties, tuple(facts["tuned"]), 0.0, start, held_out, shape, weight, bends, blend, facts["current"])


def _load_blend(facts: Facts, fields: Fields, n_rows: int) -> Blend | None:
    """ARFF holds no arrays but the soft labels, and a tuning from there is done again."""
    if "blend_scores" not in fields:
        return None
    weights = fields("blend_weights", 5, "labels")
    held_out = HeldOut(np.arange(n_rows), fields("blend_scores", "rows", "labels"))
    return Blend(weights, dict(facts["shares"]), checked_bends(facts["bends"]), held_out)


def _tuning_facts(tuning: Tuning) -> Facts:
    names = ("penalties", "tuned", "kernel", "embedding_weight", "bends", "current")
    blend = tuning.blend and {name: getattr(tuning.blend, name) for name in ("shares", "bends")}
    return {name: getattr(tuning, name) for name in names} | {"blend": blend}


def require_soft_labels(settings: Settings) -> None:
    if method_for(settings).recover is None:
        able = ", ".join(name for name in NAMES if method_named(name).recover)
        raise InputError(f"`method={settings.method!r}` has no soft labels; these do: {able}")


def checked(soft: SoftLabels, data: Dataset, settings: Settings) -> SoftLabels:
    """The soft labels in the order of the data's rows, if it is safe to fit them."""
    require_soft_labels(settings)
    require_finite(soft.R, "`soft_labels`")
    if soft.ids:
        soft = replace(soft, R=soft.R[rows_by_id(soft.ids, data, "soft labels")], ids=None)
    require_same_rows(soft.origin, soft.schema, len(soft.R), data, "soft labels")
    if soft.label_digest not in (None, label_digest(data.labels, data.Y)):
        raise InputError(
            f"{data.source}: the soft labels were made from other known labels than it has, which could leak hidden "
            "ones into the model; run softlabel on this very file"
        )
    if soft.settings:
        _check_own(soft.settings, soft.schema, data, settings)
    else:
        _check_foreign(soft.R, settings)
    return soft


def _check_own(recorded: Settings, schema: Schema | None, data: Dataset, settings: Settings) -> None:
    if recorded.method != settings.method:
        raise InputError(
            f"the soft labels were made by {recorded.method} and are not on the scale of {settings.method}; "
            "give softlabel and train the same `method`"
        )
    unwanted = [*settings.ignore, *(name for name, kind in data.kinds.items() if kind in ("id", "group", "ignored"))]
    helped = set(schema.feature_names) if schema else set(settings.ignore) - set(recorded.ignore)
    if used := [name for name in dict.fromkeys(unwanted) if name in helped]:
        raise InputError(f"the soft labels were made with the help of {listed(used)}; give softlabel the same `ignore`")
    if schema and (extra := [name for name in data.features.names if name not in schema.by_name]):
        raise InputError(
            f"{data.source}: the soft labels were made without {listed(extra)}; run softlabel on this file"
        )


def _check_foreign(R: Array, settings: Settings) -> None:
    if ((R == 0) | (R == 1)).all():
        raise InputError(
            "`soft_labels`: holds labels of 0 and 1, perhaps the hidden ones; give the output of softlabel"
        )
    if method_for(settings).probabilistic and R.min() >= 0:
        raise InputError("`soft_labels`: none is negative, yet 0 means an even chance; give a probability p as 2p - 1")
    if not method_for(settings).fits_soft_labels:
        raise InputError(f"{settings.method} learns its own soft labels; for yours use `method='slr-lsf'`")
