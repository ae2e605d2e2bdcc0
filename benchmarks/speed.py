"""Commands beside their peers."""

import shutil
import statistics
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import peers
import synthetic
from accuracy import TWELVE, hide
from harness import HERE, SLRLSF, MulanSet, in_turns, median_cost, mulan_sets, process, seconds, table

import slrlsf_cli as slr
from slrlsf_cli.methods import NAMES


def _timed(*command: object) -> Callable[[], float]:
    return lambda: process(*command).seconds


def _masked(item: MulanSet) -> str:
    slr.save(hide(slr.read(item.train), 0.4), f"{item.name}.arff")
    return f"{item.name}.arff"


def train(root: Path) -> None:
    def rows() -> Iterator[list]:
        ratios = []
        for item in mulan_sets(root, f"{TWELVE} bibtex corel5k delicious"):
            data = _masked(item)
            peer = _timed(sys.executable, HERE / "peer_logistic.py", data, item.xml, "peer.npz")
            ours, theirs, ratio = in_turns(_timed(SLRLSF, "train", data, "-o", "model.npz"), peer)
            ratios.append(ratio)
            yield [item.name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ratio:.1f}x"]
        yield ["geometric mean", "", "", f"{statistics.geometric_mean(ratios):.1f}x"]

    table("train, with 40% hidden", ["Set", "slrlsf", "peer_logistic.py", "Ratio"], rows())


def methods(root: Path) -> None:
    def rows() -> Iterator[list]:
        commands = [(SLRLSF, "train", _masked(item), "-o", "model.npz") for item in sets]
        times = np.array([[median_cost(*own, "--method", name).seconds for own in commands] for name in NAMES])
        for name, ratios in zip(NAMES[1:], times[1:] / times[0], strict=True):
            yield [name, *(f"{ratio:.1f}" for ratio in ratios)]

    sets = mulan_sets(root, "birds yeast arts")
    table("Each method's time over the default's", ["Method", *(item.name for item in sets)], rows())


def study(root: Path) -> None:
    def rows() -> Iterator[list]:
        shutil.copy(HERE / "peers.py", ".")
        for item in mulan_sets(root, "emotions yeast arts bibtex"):
            n_labels = len(slr.read(item.train).labels)
            for job, options in (("own_class", ("peers:Ridge",)), ("logistic", ("br", "--ridge", 0.3))):
                ours = _timed(SLRLSF, "cv", item.train, "--rate", "0,0.4,0.8", "--method", *options)
                own, _, ratio = in_turns(ours, _timed(sys.executable, "peers.py", job, item.train, n_labels))
                yield [item.name, job.replace("_", " "), f"{own:.2f} s", f"{ratio:.1f}x"]

    table("cv at three rates, against a script", ["Set", "Method", "slrlsf", "Ratio"], rows())


def reading(root: Path) -> None:
    def rows() -> Iterator[list]:
        for item in mulan_sets(root, "birds yeast genbase medical arts science enron bibtex corel5k"):
            is_sparse, ours = slr.read(item.train).features.sparse, partial(seconds, partial(slr.read, item.train))
            readers = (peers.read, peers.read_sparsely)[: 1 + is_sparse]
            results = [in_turns(ours, partial(seconds, partial(reader, item.train))) for reader in readers]
            ratios = [f"{ratio:.1f}x" for _, _, ratio in results]
            yield [item.name, "sparse" if is_sparse else "dense", f"{1e3 * results[0][0]:.0f} ms", *[*ratios, ""][:2]]

    table("Reading ARFF", ["Set", "Rows", "slrlsf", "Against liac-arff", "Against its sparse mode"], rows())


def _pipeline_rows(item: MulanSet) -> Iterator[list]:
    data = slr.read(item.train)
    model = slr.train(data)
    slr.save(model, "model.npz")
    slr.save(slr.predict(model, slr.read(item.test)), "scores.npz")
    masked = f"{item.name}.arff"
    jobs = {
        "mask": (
            lambda: slr.save(slr.mask(slr.read(item.train), 0.4), masked),
            (item.train, "--rate", 0.4, "-o", masked),
            (item.train, len(data.labels), "peer.arff"),
        ),
        "predict": (
            lambda: slr.save(slr.predict(slr.load("model.npz"), slr.read(item.test)), "ours.npz"),
            ("model.npz", item.test, "-o", "ours.npz"),
            ("model.npz", item.test, "peer.npz"),
        ),
        "evaluate": (
            lambda: slr.evaluate(slr.load("scores.npz"), slr.read(item.test)),
            ("scores.npz", item.test),
            ("scores.npz", item.test),
        ),
    }
    for job, (ours, arguments, peer_arguments) in jobs.items():
        inside = in_turns(partial(seconds, ours), partial(seconds, partial(getattr(peers, job), *peer_arguments)))
        whole = in_turns(
            _timed(SLRLSF, job, *arguments), _timed(sys.executable, HERE / "peers.py", job, *peer_arguments)
        )
        yield [item.name, job, f"{inside[0]:.3f} s", f"{inside[2]:.1f}x", f"{whole[0]:.2f} s", f"{whole[2]:.1f}x"]


def pipeline(root: Path) -> None:
    sets = [item for item in mulan_sets(root, "bibtex delicious") if slr.read(item.test).features.sparse]
    rows = (row for item in sets for row in _pipeline_rows(item))
    table("mask, predict and evaluate", ["Set", "Job", "In process", "Ratio", "Whole process", "Ratio"], rows)


def converting(root: Path) -> None:
    def rows() -> Iterator[list]:
        for n_rows in (500, 20_000):
            slr.save(synthetic.embeddings(n_rows, 200, 20), "in.arff")
            process(SLRLSF, "convert", "in.arff", "-o", "in.csv")
            for job, source, target in (("arff_to_csv", "in.arff", "out.csv"), ("csv_to_arff", "in.csv", "out.arff")):
                peer = _timed(sys.executable, HERE / "peers.py", job, source, f"peer-{target}")
                ours, _, ratio = in_turns(_timed(SLRLSF, "convert", source, "--labels", -20, "-o", target), peer)
                yield [f"{n_rows:,} × 220", job.replace("_", " "), f"{ours:.2f} s", f"{ratio:.1f}x"]

    table("convert, against liac-arff with pandas", ["Table", "Job", "slrlsf", "Ratio"], rows())
