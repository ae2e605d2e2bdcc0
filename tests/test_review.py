"""Safe fills, their marks, suggestions, answers, suspects and the gate."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import SAMPLES, dataset, refused, report, rows_of, run, sheet, written
from scipy.special import expit
from test_blanks import COMPLETE, HALF, SHEETS, TRUTH, data_of

import slrlsf_cli as slr
from slrlsf_cli.review.vouching import Checks, count_among_gaps

TICKS = (SAMPLES / "ticks.csv", "--labels", "tag_*")


def save_rows(name, rows):
    with open(name, "w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("overconfidence", [1, 1.5])
def test_the_bound_corrects_held_out_scores(overconfidence):
    rng, held, counts = np.random.default_rng(0), [], []
    for _ in range(100):
        logits = rng.normal(-1, 2.5, (2, 3000))
        present, said = rng.random(logits.shape) < expit(logits), overconfidence * logits
        count = count_among_gaps(Checks(said[0], present[0], np.ones(3000), np.zeros(3000, bool)), said[1], 0.9)
        held.append(present[1][np.argsort(-said[1])[:count]].sum() >= 0.9 * count)
        counts.append(count)
    assert np.mean(held) >= 0.8
    assert np.mean(counts) > 300


@pytest.mark.parametrize(("name", "least"), [("gaps", 500), ("untouched", 300), ("reviewed", 100), ("careful", 0)])
def test_safe_fills(name, least):
    data = data_of(SHEETS[name][0])
    filled, p = slr.fill(data, precision=0.8), (slr.recover(data).R + 1) / 2
    right = TRUTH[filled.filled & (filled.Y > 0)]
    assert right.sum() >= max(least, 0.8 * len(right))
    assert p[filled.filled & (filled.Y < 0)].max() < 0.07
    assert not filled.filled[(p > 0.07) & (p < 0.3)].any()
    assert np.array_equal(filled.without_fills().Y, data.Y)


@pytest.mark.parametrize("options", [{"precision": 95}, {"precision": 1}, {"precision": 0.9, "method": "lsml"}])
def test_promises_that_cannot_be_kept(options):
    with pytest.raises(slr.InputError, match="precision"):
        slr.fill(dataset(hidden=0.5), **options)


@pytest.mark.parametrize("name", ["filled.arff", "filled.mat"])
def test_fills_are_neither_truth_nor_known(here, name):
    data = dataset(hidden=0.5)
    slr.save(slr.fill(data), name)
    model, filled = slr.train(data), slr.read(name)
    assert filled.Y.all()
    assert np.array_equal(slr.train(filled).W, model.W)
    assert slr.evaluate(model, filled).metrics == slr.evaluate(model, data).metrics
    run("split", name, "-o", "part")
    assert sum(report("info", f"part-{side}.arff")["filled"] for side in ("train", "test")) == (data.Y == 0).sum()


def test_marks_follow_their_rows_and_lapse_when_a_cell_is_changed(here):
    data = dataset(hidden=0.5)
    slr.save(slr.fill(data), "filled.arff")
    header, rows = Path("filled.arff").read_text().split("@data\n")
    rows, last = rows.splitlines(), int(np.flatnonzero(data.Y[:, -1] == 0)[-1])
    rows[last] = rows[last][:-1] + str(1 - int(rows[last][-1]))
    edited = slr.read(written("filled.arff", header + "@data\n" + "\n".join(rows[:9:-1])))
    expected = data.Y == 0
    expected[last, -1] = False
    assert np.array_equal(edited.filled, expected[:9:-1])
    with pytest.raises(slr.InputError, match="damaged"):
        slr.read(written("filled.arff", header.replace('"cells": "', '"cells": "AAAA') + "@data\n" + "\n".join(rows)))


@pytest.mark.parametrize(
    "spell",
    [
        "|".join,
        ", ".join,
        json.dumps,
        repr,
        lambda tags: json.dumps({"choices": tags}),
        lambda tags: "".join(f"<{t}>" for t in tags),
    ],
)
def test_a_filled_sheet_keeps_its_column_of_tags_and_no_added_features(here, spell):
    tags = [[name for name, own in zip("abcdef", row, strict=True) if own] for row in TRUTH[:400]]
    save_rows(
        "in.csv", [{"id": f"r{k}", "tags": spell(own) if k % 4 else "", "n": "007"} for k, own in enumerate(tags)]
    )
    np.save("x.npy", data_of(COMPLETE).features.cells.dense()[:400])
    run("softlabel", "in.csv", "--tags", "tags", "--features", "x.npy", "--hard", "-o", "out.csv")
    before, after = rows_of("in.csv"), rows_of("out.csv")
    assert all(own == theirs for own, theirs in zip(before, after, strict=True) if own["tags"])
    assert sum(len(tags[k]) > 1 and after[k]["tags"] == spell(tags[k]) for k in range(0, 400, 4)) > 5


def test_fills_are_spelled_like_their_column(here):
    data = sheet("v,a,b\n1,x,yes\n2,,no\n3,,\n")
    slr.save(replace(data, Y=np.array([[1, 1], [-1, -1], [1, -1]], np.int8)), "out.csv")
    assert Path("out.csv").read_text() == "v,a,b\n1,x,yes\n2,0,no\n3,x,no\n"


def test_the_long_csv(here):
    run("softlabel", *TICKS, "-o", "long.csv")
    data, rows = slr.read(TICKS[0], labels="tag_*"), rows_of("long.csv")
    expected = (slr.recover(data).R[data.Y == 0] + 1) / 2
    assert [float(row["probability"]) for row in rows] == pytest.approx(expected, abs=1e-4)
    assert (rows[-1]["id"], rows[-1]["label"]) == ("track-600", "tag_jazz")


@pytest.mark.parametrize(("name", "words"), [("gaps", "gaps"), ("half", "ticks;"), ("untouched", "untouched")])
def test_answers_keep_the_reading_and_improve_the_fills(name, words):
    data = data_of(SHEETS[name][0])
    before = (slr.fill(data).Y != COMPLETE).sum()
    for _ in range(2):
        found = slr.suggest(data, cells=400)
        cells = found.rows, [data.labels.index(label) for label in found.labels]
        assert not data.Y[cells].any()
        data.Y[cells] = COMPLETE[cells]
    assert words in slr.train(data).summary.blanks
    at_random = before * (1 - 800 / (SHEETS[name][0] == 0).sum())
    assert (slr.fill(data).Y != COMPLETE).sum() < at_random


@pytest.mark.parametrize("source", [TICKS, ("plain.arff",)])
def test_suggest_and_merge_in_any_order(here, source):
    slr.save(data_of(HALF), "plain.arff")
    run("suggest", *source, "--cells", 9, "-o", "ask.csv")
    asked = rows_of("ask.csv")
    save_rows(
        "answers.csv", [row | {"answer": text} for row, text in zip(asked, ["x", "no", ""] * 3, strict=True)][::-1]
    )
    run("merge", source[0], "answers.csv", *source[1:], "-o", "merged.arff")
    before, after = slr.read(source[0], labels=source[2] if source[1:] else None), slr.read("merged.arff")
    for row, sign in zip(asked, [1, -1, 0] * 3, strict=True):
        number = int(row.get("row") or row["track"][-3:])
        assert after.Y[number - 1, after.labels.index(row["label"])] == sign
    assert (after.Y != before.Y).sum() == 6


def test_rows_without_ids_must_not_have_moved(here):
    data = data_of(HALF)
    slr.save(slr.suggest(data, rows=3), "ask.csv", data=data)
    assert np.count_nonzero(slr.merge(data, "ask.csv", reviewed=True).Y.all(axis=1) & ~HALF.all(axis=1)) == 3
    with pytest.raises(slr.InputError, match="moved"):
        slr.merge(data.take_rows(np.arange(data.n_rows)[::-1]), "ask.csv")


@pytest.mark.parametrize(
    ("answers", "cause"),
    [
        ("id,label,answer\nk1,a,0\n", "absent here, but not in in.csv"),
        ("id,label,answer\nk2,a,0\nk2,A,1\n", "another line"),
        ("id,label,answer\nk9,a,0\n", "no such row"),
        ("id,label,answer\nk2,c,0\n", "no such label"),
        ("id,label,answer\nk2,a,maybe\n", "maybe"),
        ("id,a,bb\nk2,1,1\n", "no label 'bb'"),
        ("name,a\nk2,1\n", "needs the column 'id'"),
        ("id,other\nk2,1\n", "needs the columns"),
    ],
)
def test_answers_that_are_refused(here, answers, cause):
    written("in.csv", "id,v,a,b\nk1,1.5,1,\nk2,2.5,,0\nk3,0.5,,\n"), written("answers.csv", answers)
    assert cause in refused("merge", "in.csv", "answers.csv", "--labels", "a,b", "--id", "id", "-o", "out.csv")
    assert not Path("out.csv").exists()


def test_an_answer_that_tags_cannot_hold_is_not_lost(here):
    data = sheet("id,v,tags\nk1,1.5,a;b\nk2,2.5,a\nk3,0.5,\n", tags="tags", untagged="unknown", ids=["id"])
    slr.save(slr.merge(data, written("yes.csv", "id,label,answer\nk2,b,1\n")), "out.csv")
    assert [row["tags"] for row in rows_of("out.csv")] == ["a;b", "a;b", ""]
    slr.save(slr.merge(data, written("no.csv", "id,label,answer\nk2,b,0\n")), "out.csv")
    assert [row["b"] for row in rows_of("out.csv")] == ["1", "0", ""]


@pytest.mark.parametrize(("Y", "given"), [(2 * HALF - 1, 0), (HALF, None)])
def test_suspects_are_forgotten_ticks(Y, given):
    found = slr.suspects(data_of(Y), 100)
    assert sum(own.given == given and TRUTH[own.row, int(own.label[-1]) - 1] for own in found) >= 85


def test_tags_and_at_least(trained):
    run("predict", "model.npz", "test.arff", "--threshold", 0.99, "--at-least", 2, "--as-tags", "-o", "tags.csv")
    found = slr.predict(slr.load_model("model.npz"), slr.read("test.arff"))
    for row, scores in zip(rows_of("tags.csv"), found.scores, strict=True):
        expected = (scores > 0.99) | (scores >= np.sort(scores)[-2])
        assert row["tags"].split(";") == np.array(found.labels)[expected].tolist()


def test_the_baseline_gate(trained, tracks):
    slr.save(slr.train(tracks.take_rows(np.arange(30))), "weak.npz")
    assert "worse than" in run("evaluate", "weak.npz", "test.arff", "--baseline", "model.npz", status=1).stderr
    for old in ("weak.npz", "model.npz"):
        assert not report("evaluate", "model.npz", "test.arff", "--baseline", old)["baseline"]["micro_f1"]["worse"]
    assert "trained on" in refused("evaluate", "weak.npz", "train.arff", "--baseline", "model.npz")


def test_intervals_cover_and_equal_models_pass():
    def sample(rng, n):
        truth = rng.random((n, 4)) < 0.3
        one, other = (slr.Predictions(None, truth + rng.standard_normal(truth.shape)) for _ in range(2))
        return one, other, slr.Dataset.from_arrays(rng.standard_normal((n, 2)), truth)

    rng, covered, failed = np.random.default_rng(0), [], []
    target = slr.evaluate(*sample(rng, 100_000)[::2]).metrics["average_precision"]
    for _ in range(100):
        one, other, data = sample(rng, 200)
        found = slr.evaluate(one, data, intervals=True, baseline=other)
        low, high = found.intervals["average_precision"]
        covered.append(low <= target <= high)
        failed.append(any(own.worse for own in found.baseline.values()))
    assert 88 <= sum(covered) < 100
    assert sum(failed) <= 10


def test_a_column_that_was_just_begun_is_not_filled():
    Y = 1 * TRUTH
    Y[: np.flatnonzero(Y[:, 0])[-1], 0] = 0
    assert not slr.fill(data_of(Y), precision=0.9).filled[:, 0].any()


def test_masking_keeps_no_fill():
    data = data_of(HALF)
    assert np.array_equal(slr.mask(slr.fill(data), scheme="single").Y, slr.mask(data, scheme="single").Y)


def test_reviewed_rows_keep_a_question_mark_and_ids_may_lose_their_zeros(here):
    data = sheet("id,v,a,b\n007,1.5,1,\n010,2.5,,\n", ids=["id"])
    merged = slr.merge(data, written("answers.csv", "id,a,b\n10,?,\n7,,\n"), reviewed=True)
    assert merged.Y.tolist() == [[1, -1], [0, -1]]
