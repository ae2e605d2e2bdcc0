"""One row at a time, and files of any length."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, Notes, dataset, rows_of, written
from numpy.testing import assert_allclose

import slrlsf_cli as slr
from slrlsf_cli.files import streaming
from slrlsf_cli.model.prediction import Rule
from slrlsf_cli.settings import InputOptions

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture(scope="module")
def frame():
    rng, frame = np.random.default_rng(0), pd.read_csv(SAMPLES / "tickets.csv")
    frame["amount"] = np.where(rng.random(400) < 0.1, np.nan, rng.lognormal(3, 2, 400).round(2))
    frame["fee"] = (rng.random(400) < 0.1) * rng.integers(1, 500, 400)
    frame["plan"] = rng.choice(["free", "pro", "team", None], 400)
    frame["paid"] = rng.choice(["yes", "no", "no"], 400)
    frame["tags"] += np.where((frame.amount > 30) & (frame.plan != "pro"), ";large", "")
    return frame


def trained_on(frame, **options):
    frame.to_csv("in.csv", index=False)
    return slr.train(slr.read("in.csv", tags="tags", ids="id"), **options)


@pytest.mark.parametrize(
    "options", [{}, {"scale": "text"}, {"scale": "standard"}, {"method": "lsml"}, {"kernel": "rbf", "ignore": "text"}]
)
def test_a_row_gets_the_scores_of_predict(frame, options):
    model = trained_on(frame, **options)
    odd = frame[:4].assign(
        plan=[" PRO", "new", "", "?"], amount=["1,200.5", "n/a", "7", ""], text=[None, 5, "'=a", "x"]
    )
    for rows in (frame[:50], odd):
        rows.to_csv("new.csv", index=False)
        expected, tagger = slr.predict(model, slr.read("new.csv", like=model)), slr.Tagger(model)
        for row, scores, decisions in zip(rows.to_dict("records"), expected.scores, expected.predictions, strict=True):
            assert_allclose(tagger.scores(row), scores, atol=2e-5)
            assert set(tagger.tags(row)) == set(np.array(model.labels)[decisions > 0])


def test_a_row_that_does_not_fit_is_refused(frame):
    tagger, row = slr.Tagger(trained_on(frame)), frame.iloc[0].to_dict()
    assert_allclose(tagger.scores({name.upper(): cell for name, cell in row.items()}), tagger.scores(row))
    wrong = {"needs 'text'": "a text", "lacks": {"text": "a"}, "a dict": [1], "holds 'much'": row | {"amount": "much"}}
    for reason, given in (wrong | {"holds 'inf'": row | {"fee": np.inf}}).items():
        with pytest.raises(slr.InputError, match=reason):
            tagger.scores(given)


def test_a_sparse_row_takes_no_memory_in_proportion_to_the_model():
    data = dataset(n=300, d=20_000, density=0.003)
    model = slr.train(data)
    tagger, cells = slr.Tagger(model, sparse=True), data.features.cells.between(slice(0, 1))
    row = {f"x{j + 1}": value for j, value in zip(cells.columns, cells.values, strict=True)}
    tracemalloc.start()
    scores, peak = tagger.scores(row), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000
    assert_allclose(scores, slr.predict(model, data).scores[0], atol=1e-5)


def predicted(model, path, output, monkeypatch, rows, monitor=None):
    monkeypatch.setattr(streaming, "_MOST_ROWS", rows)
    monkeypatch.setattr(streaming, "_FEWEST_ROWS", rows)
    streaming.predict_file(model, path, InputOptions(), Rule(), output, output[-3:], "all", monitor or slr.Monitor())


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "arff", "libsvm"])
def test_batches_give_the_result_of_the_whole(frame, suffix, monkeypatch):
    monkeypatch.setattr("slrlsf_cli.formats.streams._CHUNK", 500)
    if suffix in ("arff", "libsvm"):
        slr.save(dataset(n=400, density=0.4), f"new.{suffix}")
        model = slr.train(slr.read(f"new.{suffix}"))
    else:
        model = trained_on(frame := frame.drop(columns="id").assign(id=["Total", *frame.id[1:]]))
        frame.to_csv("new.csv", index=False), frame.to_parquet("new.parquet")
        frame.to_json("new.jsonl", orient="records", lines=True)
    whole = slr.predict(model, slr.read(f"new.{suffix}", like=model))
    for output in ("p.npz", "p.csv"):
        predicted(model, f"new.{suffix}", output, monkeypatch, 65)
        assert_allclose(slr.load(output).scores, whole.scores, atol=1e-6)
    found = slr.load("p.npz")
    assert (found.origin, found.rows_seen, found.on_training_rows) == (whole.origin, 400, True)
    assert np.array_equal(found.predictions, whole.predictions)
    assert len({row.get("id") or row["row"] for row in rows_of("p.csv")}) == 400


def test_a_late_fault_is_placed_and_leaves_no_file(frame, monkeypatch, here):
    model = trained_on(frame)
    frame.assign(fee=[*frame.fee[:350], "much", *frame.fee[351:]]).to_csv("new.csv", index=False)
    with pytest.raises(slr.InputError, match="line 352"):
        predicted(model, "new.csv", "p.csv", monkeypatch, 50)
    assert not (here / "p.csv").exists()


def test_columns_that_come_and_go_keep_the_sheet_aligned(frame, monkeypatch):
    model = trained_on(frame[["id", "text", "tags"]])
    keys = ["early"] * 20 + ["late"] * 20
    written("new.jsonl", "".join(f'{{"id": {k}, "text": "a b", "{key}": "v"}}\n' for k, key in enumerate(keys)))
    predicted(model, "new.jsonl", "p.csv", monkeypatch, 10, notes := Notes())
    assert [(row["id"], row["early"]) for row in rows_of("p.csv")] == [(str(k), "v" * (k < 20)) for k in range(40)]
    assert "not copied" in notes.text


def test_memory_does_not_grow_with_the_file(frame, monkeypatch):
    model, peaks = trained_on(frame), []
    monkeypatch.setattr("slrlsf_cli.formats.streams._CHUNK", 5000)
    for copies in (3, 3, 24):
        pd.concat([frame] * copies).to_csv("new.csv", index=False)
        tracemalloc.start()
        predicted(model, "new.csv", "p.csv", monkeypatch, 400)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_a_decimal_mark_holds_for_the_whole_file(frame, monkeypatch):
    model = trained_on(frame[["id", "amount", "tags"]])
    written("new.tsv", "id\tamount\n" + "a\t1,5\n" + "b\t1.234\n" * 40)
    predicted(model, "new.tsv", "p.npz", monkeypatch, 10)
    assert np.array_equal(slr.load("p.npz").scores, slr.predict(model, slr.read("new.tsv", like=model)).scores)
    written("new.tsv", "id\tamount\n" + "b\t1.234\n" * 20 + "a\t1,5\n" * 20)
    with pytest.raises(slr.InputError, match="another decimal mark"):
        predicted(model, "new.tsv", "p.npz", monkeypatch, 10)
