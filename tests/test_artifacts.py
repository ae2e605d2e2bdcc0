"""What one release saves, another opens."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import DATA, refused, report, rows_of, run, written

import slrlsf_cli as slr

pytestmark = pytest.mark.usefixtures("trained")

FIRST = DATA / "format-1"
MODELS = {"model": "data.arff", "model-text": "data.arff", "model-kernel": "data.arff", "model-sheet": "sheet.csv"}
STUDY = ("cv", FIRST / "data.arff", "--folds", 2, "--jobs", 1, "--method", "lr-lsf", "--lambda3", "0.01,0.1")


def edited(path, edit):
    with np.load(path) as archive:
        arrays = dict(archive)
    edit(meta := json.loads(arrays["meta"].item()))
    np.savez("edited.npz", **arrays | {"meta": json.dumps(meta)})
    return "edited.npz"


@pytest.mark.parametrize("folder", sorted(DATA.glob("format-*")), ids=lambda folder: folder.name)
@pytest.mark.parametrize("name", MODELS)
def test_released_models_predict_as_they_did(folder, name):
    slr.save(slr.load(folder / f"{name}.npz"), "migrated.npz")
    then = slr.load(folder / f"{name}-predictions.npz")
    for path in (folder / f"{name}.npz", "migrated.npz"):
        run("predict", path, FIRST / MODELS[name], "-o", "now.npz")
        now = slr.load("now.npz")
        assert now.scores == pytest.approx(then.scores, abs=1e-6)
        assert (now.predictions.tolist(), now.origin) == (then.predictions.tolist(), then.origin)
        assert now.on_training_rows
    with np.load(folder / f"{name}.npz") as old, np.load("migrated.npz") as new:
        assert all(np.array_equal(old[key], new[key]) for key in set(old) - {"meta"})
    assert report("evaluate", folder / f"{name}-predictions.npz", FIRST / MODELS[name])["hamming_loss"] < 0.4


@pytest.mark.parametrize("folder", sorted(DATA.glob("format-*")), ids=lambda folder: folder.name)
@pytest.mark.parametrize("name", ["soft.npz", "soft.arff"])
def test_released_soft_labels_still_train(folder, name):
    run("train", FIRST / "data.arff", "--soft-labels", folder / name, "-o", "now.npz")
    data = slr.read(FIRST / "data.arff")
    then, now = (slr.predict(slr.load(path), data).scores for path in (folder / "model.npz", "now.npz"))
    assert np.abs(now - then).mean() < 0.08


@pytest.mark.parametrize(
    ("name", "part"), [("mixed", "ridge"), ("trees", "trees"), ("gaussian", "gaussian"), ("neighbours", "neighbours")]
)
def test_released_models_with_every_kind_of_part_predict_as_they_did(name, part):
    model, then = (slr.load(DATA / "format-3" / f"model-{name}{end}.npz") for end in ("", "-predictions"))
    now = slr.predict(model, slr.read(DATA / "format-3" / "mixed.csv", like=model))
    assert part in [scorer.kind for scorer in model.scorers]
    assert now.scores == pytest.approx(then.scores, abs=1e-5)
    assert now.origin == then.origin


def test_text_and_dates_stay_out_of_a_model_of_format_2():
    def with_columns(meta):
        meta["schema"]["columns"] += [["note", "text", []], ["opened", "date", []]]

    assert slr.load(edited(DATA / "format-2" / "model.npz", with_columns)).schema.left_out[-2:] == ["note", "opened"]


def test_released_results_are_compared_and_added_to():
    shutil.copy(FIRST / "results.csv", "r.csv")
    before = rows_of("r.csv")
    assert report("compare", "r.csv")["methods"] == ["lr-lsf lambda3=0.01", "lr-lsf lambda3=0.1"]
    assert "4 of 8 runs are already" in run(*STUDY, "--method", "lsml", "-o", "r.csv").stderr
    after = [{name: row[name] for name in before[0]} for row in rows_of("r.csv")]
    assert [row for row in before if row not in after] == []
    written("cut.csv", b"".join((FIRST / "results.csv").read_bytes().splitlines(keepends=True)[:-1]))
    assert "other version" in refused(*STUDY, "-o", "cut.csv")


def test_results_keep_the_columns_of_another_release_and_gain_ours():
    lines = [line.rpartition(",")[0] for line in (FIRST / "results.csv").read_text().splitlines()]
    written("r.csv", "".join(f"{line},{'7' if k else 'effort'}\r\n" for k, line in enumerate(lines)))
    run(*STUDY, "--method", "lsml", "-o", "r.csv")
    found = {(row["method"], row["effort"], bool(row["seconds"])) for row in rows_of("r.csv")}
    assert found == {("lr-lsf", "7", False), ("lsml", "", True)}


@pytest.mark.parametrize(
    "edit",
    [
        lambda meta: meta["settings"].update(patience="long"),
        lambda meta: meta["settings"].update(method="later", scale="later"),
        lambda meta: meta["settings"].pop("keep"),
        lambda meta: meta["summary"].update(seconds=1),
        lambda meta: meta["schema"]["spelling"].update(language="de"),
    ],
)
def test_settings_of_another_release_are_no_damage(edit, model, tracks_test):
    path = edited("model.npz", edit)
    assert np.array_equal(slr.predict(slr.load(path), tracks_test).scores, slr.predict(model, tracks_test).scores)
    assert report("info", path)["kind"] == "model"


def test_opening_never_imports_what_a_file_names():
    written("planted.py", "open('imported', 'w')")
    script = "import slrlsf_cli as slr; slr.load('edited.npz')"
    edited("model.npz", lambda meta: meta["settings"].update(method="planted:Method"))
    subprocess.run([sys.executable, "-c", script], check=True)
    edited("model.npz", lambda meta: meta["scorers"].append({"kind": "planted"}))
    assert "'planted', from a newer slrlsf" in refused("predict", "edited.npz", "test.arff")
    assert not Path("imported").exists()
