"""Time and peak memory of every command, on generated data of several shapes."""

from collections.abc import Iterator
from pathlib import Path

import synthetic
from harness import SLRLSF, median_cost, process, table

import slrlsf_cli as slr

_SHAPES = {
    "small: 500 × 50, 8 labels": lambda: synthetic.embeddings(500, 50, 8),
    "dense: 20,000 × 384, 20": lambda: synthetic.embeddings(20_000, 384, 20),
    "long: 120,000 × 1,000, 28": lambda: synthetic.words(120_000, 1000, 28, 20),
    "wide: 20,000 × 50,000, 20": lambda: synthetic.words(20_000, 50_000, 20, 100),
    "many labels: 10,000 × 500, 1,000": lambda: synthetic.words(10_000, 500, 1000, 20),
}
_COMMANDS = {
    "info": "info data.arff",
    "mask": "mask data.arff --rate 0.4 -o masked.arff",
    "softlabel": "softlabel masked.arff -o soft.npz",
    "softlabel --suspects": "softlabel masked.arff --suspects 100 -o suspects.csv",
    "train": "train masked.arff -o model.npz",
    "predict": "predict model.npz data.arff -o scores.npz",
    "evaluate": "evaluate scores.npz data.arff",
    "explain": "explain model.npz --top 3",
    "split": "split data.arff",
    "convert": "convert data.arff -o data.mat",
    "cv": "cv data.arff --folds 2 -o results.csv",
    "compare": "compare results.csv",
}


def commands(root: Path) -> None:
    costs = {}
    for shape, make in _SHAPES.items():
        for path in Path().iterdir():
            path.unlink()
        slr.save(make(), "data.arff")
        costs[shape] = [process(SLRLSF, *line.split()) for line in _COMMANDS.values()]
    table("Every command", ["Command", *_SHAPES], zip(_COMMANDS, *costs.values(), strict=True))


def scale(root: Path) -> None:
    def rows() -> Iterator[list]:
        for n_rows, name in ((120_919, "one.arff"), (1_209_190, "ten.arff")):
            slr.save(synthetic.words(n_rows, 1000, 28, 20), name)
        for options in ("", "--method slr-lsf --lambda2 1e-3"):
            one, ten = (
                median_cost(SLRLSF, "train", f"{name}.arff", "-o", "m.npz", *options.split()) for name in ("one", "ten")
            )
            yield [options or "defaults", one, ten, f"{ten.seconds / one.seconds:.1f}x"]

    table("train on generated rows", ["Options", "120,919 rows", "1,209,190 rows", "Growth"], rows())
    largest = [*root.glob("*/Imdb.arff*"), *root.glob("*/delicious-train.arff")]
    costs = ([path.name, median_cost(SLRLSF, "train", path, "-o", "m.npz")] for path in largest)
    table("train on the largest real sets", ["File", "Cost"], costs)
