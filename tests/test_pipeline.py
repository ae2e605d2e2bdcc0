"""The pipeline's commands, as real processes."""

import json
import re
from pathlib import Path

import arff
import numpy as np
import pytest
from helpers import content, refused, report, rows_of, run, shell, written
from scipy.io import savemat

import slrlsf_cli as slr
from slrlsf_cli.cli import COMMANDS


def test_files_and_pipe_give_the_same_metrics(here):
    by_files = shell("""
        slrlsf mask train.arff --rate 0.4 --seed 0 -o masked.arff
        slrlsf softlabel masked.arff -o soft.npz
        slrlsf train masked.arff --soft-labels soft.npz -o model.npz
        slrlsf predict model.npz test.arff -o scores.npz
        slrlsf evaluate scores.npz test.arff --json
    """)
    by_pipe = shell("slrlsf mask train.arff --rate 0.4 | slrlsf train - | slrlsf evaluate - test.arff --json")
    assert json.loads(by_files.stdout) == json.loads(by_pipe.stdout)
    assert json.loads(by_pipe.stdout)["average_precision"] > 0.9
    for part in ("slr-lsf-plus", "-C -6", "(tuned)", "converged", "features per label"):
        assert part in by_pipe.stderr
    fields = {
        "soft": {"R", "known"},
        "model": {"W", "b", "C", "threshold", "objective"},
        "scores": {"scores", "predictions"},
    }
    for name, own in fields.items():
        with np.load(f"{name}.npz", allow_pickle=False) as archive:
            assert own | {"labels"} <= set(archive)
            assert json.loads(archive["meta"].item())["format_version"] == 3


def test_the_same_run_writes_the_same_bytes(trained):
    assert run("train", "masked.arff", "--jobs", 1).stdout == run("train", "masked.arff", "--jobs", 2).stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_help_ends_with_an_example_which_a_bare_command_shows_too(command):
    example = run(command, "--help").stdout.decode().rstrip().splitlines()[-1].strip()
    assert example.startswith(f"slrlsf {command} ")
    assert example in refused(command)


def test_a_missing_file_points_to_its_split(here):
    written("birds-train.arff", "x")
    assert "did you mean birds-train.arff" in refused("train", "birds.arff", "-o", "model.npz")


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ("mask train.arff --rate 40", "0.4"),
        ("mask train.arff --rate 0.4 -o train.arff", "also an input"),
        ("mask train.arff --rate 0.4 -o nowhere/out.arff", "does not exist"),
        ("train train.arff -o model.csv", "npz"),
        ("train model.npz -o other.npz", "holds a model"),
        ("predict train.arff test.arff", "holds data"),
        ("predict model.npz test.arff --threshold 0.2 --top-k 1", "give one"),
        ("predict model.npz test.arff --threshold high", "half-range"),
        ("evaluate model.npz test.arff --require precision>=0.5", "average_precision"),
        ("evaluate model.npz test.arff --require average_precision", "quotes"),
        ("evaluate model.npz test.arff -o masked.xml", "never replaced"),
        ("info test.arff -o model.npz", "cannot be written as npz"),
        ("explain model.npz -o m.png --plot m.png", "cannot be written as png"),
        ("mask train.arff --rate 0.4 --seed -1", "--seed"),
        ("mask train.arff --rate half", "--rate"),
        ("evaluate - -", "only one"),
        ("softlabel masked.arff --method llsf", "no soft labels"),
        ("explain model.npz --label polka", "polka"),
    ],
)
def test_wrong_usage_names_the_remedy_and_writes_nothing(trained, arguments, problem):
    before = {path: path.read_bytes() for path in trained.iterdir()}
    assert problem in refused(*arguments.split())
    assert {path: path.read_bytes() for path in trained.iterdir()} == before


def test_an_xml_with_other_labels_is_never_replaced(here):
    written("out.xml", '<labels><label name="other"/></labels>')
    assert "out.xml" in refused("mask", "train.arff", "--rate", 0.1, "-o", "out.arff")
    assert not Path("out.arff").exists()


@pytest.mark.parametrize("suffix", ["npz", "arff", "csv"])
def test_predictions_in_every_format_evaluate_alike(trained, model, tracks_test, suffix):
    run("predict", "model.npz", "test.arff", "--top-k", 2, "-o", f"scores.{suffix}")
    expected = slr.evaluate(model, tracks_test, top_k=2).metrics
    assert {
        name: value for name, value in report("evaluate", f"scores.{suffix}", "test.arff").items() if name in expected
    } == expected
    if suffix == "csv":
        first = rows_of("scores.csv")[0]
        assert first["track"] == "track-401"
        header, *lines = Path("scores.csv").read_text().splitlines()
        backwards = report("evaluate", written("s.csv", "\n".join([header, *lines[::-1]])), "test.arff")
        assert backwards["hamming_loss"] == expected["hamming_loss"]
        assert "softlabel" in refused("train", "test.arff", "--soft-labels", "scores.csv")
        assert sum(int(first[f"{label}_predicted"]) for label in model.labels) == 2
    elif suffix == "arff":
        assert "-scores" in arff.loads(Path("scores.arff").read_text())["relation"]
        assert "holds scores" in refused("train", "scores.arff")


@pytest.mark.parametrize("name", ["s.npy", "s.mat", "s.csv"])
def test_a_bare_matrix_is_evaluated_by_position(trained, model, tracks_test, name):
    scores = slr.predict(model, tracks_test).scores
    {"npy": np.save, "mat": lambda n, s: savemat(n, {"S": s}), "csv": lambda n, s: np.savetxt(n, s, delimiter=",")}[
        name[2:]
    ](name, scores)
    expected, got = slr.evaluate(model, tracks_test).metrics, report("evaluate", name, "test.arff")
    assert (got["average_precision"], got["hamming_loss"]) == (expected["average_precision"], None)
    assert report("evaluate", name, "test.arff", "--threshold", 0.5)["hamming_loss"] == expected["hamming_loss"]
    assert "undefined" in run("evaluate", name, "test.arff", "--require", "hamming_loss<1", status=1).stderr


def test_require_gates_and_still_prints_the_table(trained):
    run("evaluate", "model.npz", "test.arff", "--require", "average_precision>=0.6", "--require", "hamming_loss<0.5")
    done = run("evaluate", "model.npz", "test.arff", "--per-label", "-q", "--require", "one_error<=0", status=1)
    assert "one_error<=0 is not met" in done.stderr
    assert re.search(rb"jazz +200", done.stdout)


@pytest.mark.parametrize("suffix", ["npz", "arff"])
def test_soft_labels_cannot_flatter_or_leak(trained, suffix):
    run("softlabel", "masked.arff", "-o", f"soft.{suffix}")
    assert report("evaluate", f"soft.{suffix}", "train.arff")["entries"] == 960
    assert "nothing to score" in refused("evaluate", f"soft.{suffix}", "masked.arff")
    assert "rows" in refused("evaluate", f"soft.{suffix}", "test.arff")
    run("train", "masked.arff", "--soft-labels", f"soft.{suffix}", "-o", "again.npz")
    assert pytest.approx(slr.load("model.npz").W, abs=0.1, rel=0.05) == slr.load("again.npz").W
    run("softlabel", "train.arff", "-o", f"full.{suffix}")
    assert "leak" in refused("train", "masked.arff", "--soft-labels", f"full.{suffix}")


def test_predictions_are_refused_against_other_rows(trained, model, tracks_test):
    slr.save(slr.predict(model, tracks_test), "scores.npz")
    slr.save(tracks_test.take_rows(np.arange(200)[::-1]), "reversed.arff")
    assert "other rows" in refused("evaluate", "scores.npz", "reversed.arff")


def test_training_rows_are_flagged(trained):
    assert b"TRAINING ROWS" in run("evaluate", "model.npz", "train.arff").stdout
    scores = run("predict", "model.npz", "train.arff").stdout
    hidden = report("evaluate", "-", "train.arff", "--hidden-in", "masked.arff", input=scores)
    assert (hidden["on_training_rows"], hidden["entries"]) == (True, 960)
    assert not report("evaluate", "model.npz", "test.arff")["on_training_rows"]


def test_predict_needs_no_labels_and_names_what_is_extra_or_lacking(trained, model, tracks_test):
    table = tracks_test.features
    slr.save(slr.Dataset(table.select(table.names[::-1]), ("new tag",), tracks_test.Y[:, :1]), "new.arff")
    Path("new.xml").unlink()
    done = run("predict", "model.npz", "new.arff", "-o", "scores.npz")
    assert "new tag" in done.stderr
    assert slr.load("scores.npz").scores == pytest.approx(slr.predict(model, tracks_test).scores, abs=1e-6)
    slr.save(slr.Dataset(table.without(["tempo"]), tracks_test.labels, tracks_test.Y), "short.arff")
    assert "'tempo'" in refused("predict", "model.npz", "short.arff")


def test_half_range_is_the_papers_rule(model, tracks_test):
    result = slr.predict(model, tracks_test, threshold="half-range")
    assert (result.predictions == (result.scores > np.ptp(result.scores) / 2)).all()


def test_hard_labels_and_suspects(trained, masked):
    run("softlabel", "masked.arff", "--hard", "-o", "filled.csv")
    filled = slr.read("filled.csv", labels=-6)
    assert content(filled)[:3] == content(masked)[:3]
    assert filled.Y.all()
    run("softlabel", "masked.arff", "--suspects", 3, "-o", "suspects.csv")
    rows = rows_of("suspects.csv")
    assert [list(row) for row in rows] == [["row", "id", "label", "given", "score"]] * 3
    assert all(row["id"] == f"track-{int(row['row']):03}" for row in rows)


def test_info_describes_data_and_artifacts(trained):
    facts = report("info", "masked.arff", "--head", 2)
    assert (facts["rows"], facts["unknown_share"], facts["X"][1][0]) == (400, pytest.approx(0.4), "track-002")
    assert report("info", "model.npz")["method"] == "slr-lsf-plus"
    assert b"masked.xml" in run("info", "masked.arff").stdout


def test_explain(trained):
    assert re.search(
        rb"jazz \(\d+\) +(swing|brass|improvisation)", run("explain", "model.npz", "--plot", "m.png").stdout
    )
    assert Path("m.png").read_bytes().startswith(b"\x89PNG")
    strongest = report("explain", "model.npz", "--label", "calm")["relations"][0]
    assert "calm" in strongest["labels"]
    assert abs(strongest["similarity"]) > 0.2


def test_split(here, tracks):
    assert run("split", "train.arff", "-o", "parts/t").stdout.split() == [b"parts/t-train.arff", b"parts/t-test.arff"]
    assert content(slr.read("parts/t-test.arff")) == content(slr.split(tracks)[1])
    run("split", "test.arff")
    assert "already exists" in refused("split", "test.arff")
    run("split", "train.arff", "--folds", 3, "-o", "parts/")
    run("cv", "train.arff", "--folds", 3, "--export", "folds")
    for k in (1, 2, 3):
        assert content(slr.read(f"parts/train-fold{k}-test.arff")) == content(
            slr.read(f"folds/train-rate0-fold{k}-test.arff")
        )
