"""Timing, peak memory and tables."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
_ENOUGH_SECONDS = 15
"""A slow job is steady, so it is not repeated past this."""
SLRLSF = Path(sys.executable).with_name("slrlsf")

# A child's peak memory starts from its parent's, so a small process of its own launches each command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


class MulanSet(NamedTuple):
    name: str
    train: Path
    test: Path
    xml: Path


def mulan_sets(root: Path, wanted: str = "") -> list[MulanSet]:
    """Each folder with a -train and a -test ARFF and an XML; just the wanted ones, if any of those are there."""
    sets = []
    for folder in sorted(root.glob("*/")):
        files = [next(folder.glob(pattern), None) for pattern in ("*-train*.arff", "*-test*.arff", "*.xml")]
        if all(files):
            sets.append(MulanSet(folder.name, *files))
    return [item for item in sets if item.name in wanted.split()] or sets


class Pair(NamedTuple):
    name: str
    train: Path
    test: Path


def pairs(folder: Path) -> list[Pair]:
    trains = sorted(folder.glob("*-train.*"))
    return [Pair(own.name.partition("-")[0], own, own.with_name(own.name.replace("-train", "-test"))) for own in trains]


def text_sets(root: Path) -> list[Pair]:
    return pairs(root / "text")


def process(*command: object) -> Cost:
    done = subprocess.run([sys.executable, "-c", _LAUNCHER, *map(str, command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak / (2**20 if sys.platform == "darwin" else 2**10))


def median_cost(*command: object, repeats: int = 3) -> Cost:
    return Cost(*map(statistics.median, zip(*(process(*command) for _ in range(repeats)), strict=True)))


def seconds(function: Callable[[], object]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def in_turns(ours: Callable[[], float], theirs: Callable[[], float], repeats: int = 3) -> tuple[float, float, float]:
    """The median seconds of each side, and the median of their time over ours."""
    pairs = []
    while len(pairs) < repeats and sum(map(sum, pairs)) < _ENOUGH_SECONDS:
        pairs.append((ours(), theirs()))
    return *map(statistics.median, zip(*pairs, strict=True)), statistics.median(b / a for a, b in pairs)


def table(title: str, header: Iterable[str], rows: Iterator[Iterable[object]]) -> None:
    header = list(header)
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def in_scratch_folder(function: Callable[[], None]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            function()
        finally:
            os.chdir(HERE)
