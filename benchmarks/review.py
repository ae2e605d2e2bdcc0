"""Sheets of ticks and the review loop: the reading, the promised precision, suggestions and forgotten ticks."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from accuracy import TWELVE, hide
from harness import MulanSet, mulan_sets, table, text_sets
from joblib import Parallel, delayed

import slrlsf_cli as slr

_PROMISES = (0.8, 0.9, 0.95)


def _training_sets(root: Path) -> dict[str, slr.Dataset]:
    texts = {item.name: slr.read(item.train, ids="id", tags="tags") for item in text_sets(root)}
    return {item.name: slr.read(item.train) for item in mulan_sets(root, TWELVE)} | texts


def _recorded(data: slr.Dataset, habit: str) -> slr.Dataset:
    half, row = slr.mask(data, 0.5, scheme="positives").Y, np.random.default_rng(0).random((data.n_rows, 1))
    careful = np.maximum(data.Y, 0)
    sheets = {
        "complete": data.Y,
        "careful ticks": careful,
        "half ticked": half,
        "half ticked, 5% of rows reviewed": np.where(row < 0.05, data.Y, half),
        "careful ticks, 70% of rows untouched": careful * (row < 0.3),
        "one tick a row": slr.mask(data, scheme="single").Y,
        "careful ticks, labels added late": np.maximum(slr.mask(data, 0.2, scheme="late").Y, 0),
    }
    return replace(data, Y=sheets[habit])


_HABITS = (
    "complete",
    "careful ticks",
    "half ticked",
    "half ticked, 5% of rows reviewed",
    "careful ticks, 70% of rows untouched",
    "careful ticks, labels added late",
    "one tick a row",
)


def habits(root: Path) -> None:
    def figures(item: MulanSet, habit: str) -> list[float]:
        whole, test = slr.read(item.train), slr.read(item.test)
        sheet, count = _recorded(whole, habit), (whole.Y > 0).sum() / whole.n_rows
        rivals = ({}, {"labels_per_row": count}, {"unknown_as": "absent"})
        own, told, as_absent = (slr.evaluate(slr.train(sheet, jobs=1, **own), test).metrics for own in rivals)
        return [own["average_precision"], own["hamming_loss"], own["micro_f1"], told["micro_f1"], as_absent["micro_f1"]]

    def rows() -> Iterator[list]:
        for habit in _HABITS:
            found = Parallel(-1)(delayed(figures)(item, habit) for item in mulan_sets(root, TWELVE))
            yield [habit, *(f"{value:.3f}" for value in np.mean(found, axis=0))]

    header = ["Sheet", "Average precision", "Hamming loss", "Micro F1", "told the count", "empty as absent"]
    table("Sheets of ticks", header, rows())


def _promise(whole: slr.Dataset, sheet: slr.Dataset) -> list[tuple[bool, bool, float]]:
    """For each promise: whether anything was filled, whether it held, and the share of the best cut's finds."""
    empty = sheet.Y == 0
    hits = np.cumsum((whole.Y[empty] > 0)[np.argsort(-slr.recover(sheet, jobs=1).R[empty], kind="stable")])
    found = []
    for promise in _PROMISES:
        right = whole.Y[empty & (slr.fill(sheet, precision=promise, jobs=1).Y > 0)] > 0
        best = hits[hits >= promise * np.arange(1, len(hits) + 1)].max(initial=0)
        found.append((len(right) > 0, right.sum() >= promise * len(right), right.sum() / best if best else np.nan))
    return found


def precision(root: Path) -> None:
    def rows() -> Iterator[list]:
        sets = _training_sets(root).values()
        gaps = [(whole, hide(whole, rate)) for whole in sets for rate in (0.4, 0.8)]
        ticks = [(whole, _recorded(whole, habit)) for whole in sets for habit in _HABITS[2:5:2]]
        for name, cases in (("40 and 80% hidden at random", gaps), ("half ticked; 70% untouched", ticks)):
            found = np.array(Parallel(-1)(delayed(_promise)(*case) for case in cases))
            for promise, (filled, held, share) in zip(_PROMISES, found.transpose(1, 2, 0), strict=True):
                shares = (f"{np.nanmean(own):.2f}" for own in (share, np.minimum(share, 1)))
                yield [name, promise, f"{held.sum():.0f} of {len(held)}", f"{filled.sum():.0f}", *shares]

    header = ["Sheets", "Promise", "Held in", "Any fill in", "Share of the best cut", "with each capped at 1"]
    table("Promised precision", header, rows())


def _after_asking(item: MulanSet, at_random: bool) -> float:
    whole, rng = slr.read(item.train), np.random.default_rng(1)
    sheet, count = hide(whole, 0.9), round(0.025 * whole.Y.size)
    for _ in range(2):
        if at_random:
            asked = np.unravel_index(rng.choice(np.flatnonzero(sheet.Y == 0), count, replace=False), sheet.Y.shape)
        else:
            found = slr.suggest(sheet, cells=count, jobs=1)
            asked = found.rows, [sheet.labels.index(label) for label in found.labels]
        sheet.Y[asked] = whole.Y[asked]
    return slr.evaluate(slr.train(sheet, jobs=1), slr.read(item.test)).metrics["average_precision"]


def suggestions(root: Path) -> None:
    sets = mulan_sets(root, TWELVE)
    found = Parallel(-1)(delayed(_after_asking)(item, at_random) for item in sets for at_random in (False, True))
    pairs = np.reshape(found, (-1, 2))
    named = zip([*(item.name for item in sets), "mean"], [*pairs, pairs.mean(axis=0)], strict=True)
    rows = ([name, *(f"{value:.3f}" for value in pair)] for name, pair in named)
    table("Average precision after two rounds of answers", ["Set", "Suggested", "At random"], rows)


def forgotten(root: Path) -> None:
    def rows() -> Iterator[list]:
        for name, whole in _training_sets(root).items():
            ticks = slr.mask(whole, 0.5, scheme="positives")
            counts = []
            for sheet in (replace(ticks, Y=np.where(ticks.Y > 0, ticks.Y, -1)), ticks):
                cells = [(entry.row, sheet.labels.index(entry.label)) for entry in slr.suspects(sheet, 200)]
                counts.append(sum(whole.Y[cell] > 0 >= sheet.Y[cell] for cell in cells))
            yield [name, *counts]

    table("Forgotten ticks among the first 200 suspects", ["Set", "Stored as 0", "Left empty"], rows())
