"""A model reads every later file as it read its training file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import Notes, column, refused, report, rows_of, run, sheet, written
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import slrlsf_cli as slr

pytestmark = pytest.mark.usefixtures("here")


def awkward_frame(n=90):
    """Read alone, many of these rows would be guessed otherwise than the whole."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "ref": [f"{k:03}" if k % 2 else f"r{k}" for k in range(n)],
            "version": rng.choice(["1.1", "1.10", "beta"], n),
            "level": rng.choice(["None", "low", "LOW", "7"], n),
            "price": rng.integers(1000, 9000, n) + rng.choice([0, 0, 0.5], n),
            "count": np.where(rng.random(n) < 0.3, np.nan, rng.integers(0, 4, n)),
        }
    )
    return frame.assign(a=(frame.version == "1.1") * 1, b=((frame.price > 4000) | (frame.level == "None")) * 1)


def european(frame, path, delimiter):
    prices = [f"{x:,}".translate(str.maketrans(",.", ".,")).removesuffix(",0") for x in frame.price]
    frame.assign(price=prices).to_csv(path, sep=delimiter, index=False, decimal=",")


def as_arff(frame, path):
    kinds = {name: "{" + ",".join(frame[name].unique()) + "}" for name in ("version", "level")} | {"ref": "string"}
    head = "".join(f"@attribute {name} {kinds.get(name, 'numeric')}\n" for name in frame)
    written(path, f"@relation 'r: -C -2'\n{head}@data\n" + frame.to_csv(index=False, header=False, na_rep="?"))


def numbers(frame):
    return np.column_stack([frame.price, frame.version == "1.1", frame.level == "None"]).astype(float)


def as_libsvm(frame, path):
    rows = zip(frame[["a", "b"]].to_numpy(), numbers(frame).tolist(), strict=True)
    cells = (
        (",".join(map(str, np.flatnonzero(y) + 1)), (f"{j}:{v}" for j, v in enumerate(x, 1) if v)) for y, x in rows
    )
    written(path, "".join(f"{labels} {' '.join(features)}\n" for labels, features in cells))


def as_fasttext(frame, path):
    words = frame.version.map({"1.1": "1.1", "1.10": "1.10", "beta": "beta"})
    written(path, "".join(f"__label__{'a' if a else 'b'} {word}\n" for a, word in zip(frame.a, words, strict=True)))


def without_nulls(frame, path):
    written(path, "".join(row.dropna().to_json() + "\n" for _, row in frame.iterrows()))


LABELS = {"labels": "a,b"}
WRITERS = {
    "a.csv": (lambda frame, path: frame.to_csv(path, index=False), LABELS),
    "bare.csv": (lambda frame, path: frame.to_csv(path, index=False, header=False), {"labels": -2, "no_header": True}),
    "eu.csv": (lambda frame, path: european(frame, path, ";"), LABELS),
    "eu.tsv": (lambda frame, path: european(frame, path, "\t"), LABELS),
    "a.xlsx": (lambda frame, path: frame.to_excel(path, index=False), LABELS),
    "a.jsonl": (without_nulls, LABELS),
    "a.parquet": (lambda frame, path: frame.to_parquet(path), LABELS),
    "a.arff": (as_arff, {}),
    "a.mat": (lambda frame, path: savemat(path, {"X": numbers(frame).T, "Y": frame[["a", "b"]].to_numpy()}), {}),
    "a.svm": (as_libsvm, {}),
    "a.ft": (as_fasttext, {}),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_rows_result_never_depends_on_the_other_rows(name):
    (write, options), frame = WRITERS[name], awkward_frame()
    write(frame, name)
    slr.save(slr.train(slr.read(name, **options)), "model.npz")
    model = slr.load("model.npz")
    truth = slr.read(name, like=model)
    whole = slr.predict(model, truth)
    assert slr.evaluate(whole, truth).metrics["macro_auc"] > 0.95
    for rows in [*([k] for k in range(15)), [3, 4], [20, 5, 9], list(range(40, 10, -1))]:
        write(frame.iloc[rows], name)
        part = slr.read(name, like=model)
        assert_allclose(slr.predict(model, part).scores, whole.scores[rows], atol=1e-6)
        assert_array_equal(part.Y, truth.Y[rows])


@pytest.mark.parametrize("later", ["a.csv", "eu.csv", "a.xlsx", "a.jsonl", "a.parquet"])
@pytest.mark.parametrize("first", ["a.csv", "eu.tsv", "a.xlsx"])
def test_a_later_file_may_have_another_format_or_be_read_without_the_model(first, later):
    frame = awkward_frame()
    WRITERS[first][0](frame, first)
    model = slr.train(slr.read(first, **LABELS))
    expected = slr.predict(model, slr.read(first, like=model)).scores
    part = frame[frame.version != "beta"]
    WRITERS[later][0](part.rename(columns=str.upper).iloc[:, ::-1] if later == "a.csv" else part, later)
    for data in (slr.read(later, like=model), slr.read(later, labels=[])):
        assert_allclose(slr.predict(model, data).scores, expected[part.index], atol=1e-6)


@pytest.mark.parametrize(
    ("trained", "delimiter", "later", "expected"),
    [
        (["1,5", "2"], ";", ["7.120"], [7120]),
        (["1,5", "2"], ";", ["7,120"], [7.12]),
        (["1.5", "2"], ";", ["7,120"], [7120]),
        (["1,5", "2"], ";", ["7.5", "2.25"], [7.5, 2.25]),
        (["1,5", "2"], ";", ["7.120", "2.5"], "decimal"),
        (["1,5", "2"], ",", ["7.120", "2.5"], [7.12, 2.5]),
        (["1,5", "2"], ",", ["7.120"], "decimal"),
        (["1.5", "2"], "\t", ["7.120"], [7.12]),
        (["1.5", "2"], "\t", ["7,120"], "decimal"),
        (["1", "2"], ";", ["7,120"], "decimal"),
        (["80 kg", "70 kg"], ";", ["75", "60KG"], [75, 60]),
        (["80 kg", "70 kg"], ";", ["150 lb"], "'kg'"),
        (["5k", "7k"], ";", ["900"], "'k'"),
        (["5%", "70%"], ";", ["0.5", "25 %"], [0.5, 0.25]),
        (["5%", "70%"], ";", ["25"], "'%'"),
        (["5", "70"], ";", ["25%"], "without a unit"),
        (["5.5", "70"], ";", ["$1,200"], [1200]),
        (["5", "70"], ";", ["many"], "many"),
    ],
)
def test_numbers_keep_their_decimal_mark_and_unit(trained, delimiter, later, expected):
    model = slr.train(column(trained * 3))
    if isinstance(expected, str):
        with pytest.raises(slr.InputError, match=f"line 2.*{expected}"):
            column(later, delimiter, like=model)
    else:
        assert column(later, delimiter, like=model).features.column("v").tolist() == expected


def test_a_lone_column_is_not_cut_at_its_decimal_commas():
    model = slr.train(column(["1,5", "2"] * 3))
    assert sheet("V\n1,5\n2,25\n", like=model).features.decoded() == [[1.5], [2.25]]


def test_categories_match_as_text_but_whole_numbers_may_be_respelled():
    model, notes = slr.train(column(["1.1", "02", "Beta", "x"] * 4)), Notes()
    later = column(["1.10", "2.0", " BETA", "1.1"], like=model)
    assert later.features.decoded() == [["1.10"], ["02"], ["Beta"], ["1.1"]]
    slr.predict(model, later, monitor=notes)
    assert "v=1.10" in notes.text


def test_a_column_that_was_empty_in_training_may_hold_anything_later():
    model = slr.train(sheet("v,remark,a,b\n1,,1,0\n2,,0,1\n"))
    assert slr.predict(model, sheet("v,remark\n1,call back\n", like=model)).predictions.tolist() == [[1, 0]]


def test_the_options_of_training_need_not_be_given_again():
    rows = [f"{k}|{k % 2}.5|{'odd one' if k % 2 else ''}|{'?' if k % 5 else 'tbd'}" for k in range(1, 41)]
    written("a.csv", "\n".join(["n|v|tags|w", *rows[:-1], "40|0.5|2|1"]))
    options = ("--id", "n", "--tags", "tags", "--tag-separator", ";", "--empty", "absent", "--unknown", 2)
    run("softlabel", "a.csv", *options, "--missing", "tbd", "-o", "soft.npz")
    run("train", "a.csv", "--soft-labels", "soft.npz", "-o", "model.npz")
    run("predict", "model.npz", "a.csv", "-o", "scores.npz")
    for result in ("model.npz", "scores.npz"):
        found = report("evaluate", result, "a.csv", "--per-label")
        assert (found["entries"], found["hamming_loss"], list(found["per_label"])) == (39, 0, ["odd one"])
    assert report("info", "model.npz")["columns"] == {"n": "id", "v": "number", "tags": "tags", "w": "number"}


def test_every_matrix_of_features_counts_and_is_asked_for_again():
    rng = np.random.default_rng(0)
    first, second = rng.standard_normal((60, 2)), rng.standard_normal((60, 3))
    np.save("first.npy", first), np.save("second.npy", second)
    written("a.csv", "id,tags\n" + "".join(f"t{k},{'up' if x > 0 else 'down'}\n" for k, x in enumerate(second[:, 2])))
    both = ("--features", "first.npy", "--features", "second.npy")
    run("train", "a.csv", "--tags", "tags", *both, "-o", "model.npz")
    assert report("explain", "model.npz")["labels"]["up"]["features"][0]["name"] == "x5"
    run("predict", "model.npz", "a.csv", *both, "-o", "out.csv")
    assert list(rows_of("out.csv")[0]) == ["id", "down", "up", "down_predicted", "up_predicted"]
    assert "--features" in refused("predict", "model.npz", "a.csv", "-o", "out.csv")
    assert "had 2" in refused("predict", "model.npz", "a.csv", *both[2:], *both[:2], "-o", "out.csv")
    assert "also an input" in refused("convert", "a.csv", *both, "--format", "csv", "-o", "second.npy")


@pytest.mark.parametrize("suffix", ["arff", "csv", "mat", "svm"])
def test_unlabelled_files_are_converted_and_predicted(suffix):
    model = slr.train(sheet("x1,x2,a,b\n1,0,1,0\n0,2,0,1\n"))
    run("convert", written("new.csv", "x1,x2\n0,2\n1,0\n1,0\n"), "-o", f"out.{suffix}")
    assert slr.predict(model, slr.read(f"out.{suffix}", like=model)).predictions.tolist() == [[0, 1], [1, 0], [1, 0]]
    assert not Path("out.xml").exists()


@pytest.mark.parametrize("tick", ["x", "1", "TRUE"])
def test_a_feature_that_is_ticked_or_blank_is_learned(tick):
    model = slr.train(column(["", tick] * 10))
    assert slr.predict(model, column([tick, ""], like=model)).predictions[:, 0].tolist() == [1, 0]


def test_yes_and_no_may_come_back_as_true_and_false():
    model = slr.train(column(["no", "yes"] * 5))
    assert column(["True", "FALSCH", "1"], like=model).features.decoded() == [["yes"], ["no"], ["yes"]]


def test_a_vector_may_be_null_but_not_of_another_length():
    model = slr.train(slr.read(written("a.jsonl", '{"v": [0, 1], "a": 1}\n{"v": [2, 0], "a": 0}'), labels="a"))
    assert slr.read(written("b.jsonl", '{"v": null}'), like=model).features.decoded()[0][1:] == [None, None]
    for vector in ([1], [1, 2, 3]):
        with pytest.raises(slr.InputError, match="'v' has another length"):
            slr.read(written("b.jsonl", f'{{"v": {vector}}}'), like=model)
