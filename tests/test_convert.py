"""CSV, MATLAB and LIBSVM."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import content, dataset, refused, rows_of, run, written
from scipy import sparse
from scipy.io import loadmat, savemat
from sklearn.datasets import load_svmlight_file

import slrlsf_cli as slr

pytestmark = pytest.mark.usefixtures("here")

CLEAN = "id,size,kind,a,b\nx1,1.5,big,1,0\nx2,,small,0,\nx3,-20,big,1,1\nx4,0.25,big,,0\n"


def read_csv(text, **options):
    return slr.read(written("in.csv", text), **{"labels": "a,b"} | options)


@pytest.mark.parametrize("density", [1, 0.1])
@pytest.mark.parametrize("suffix", ["csv", "mat", "libsvm"])
def test_round_trips_change_no_value(suffix, density):
    data = dataset(n=50, hidden=0.2 * (suffix != "libsvm"), density=density)
    data.Y[:, -1] = data.Y[::3] = -1
    slr.save(data, "in.arff")
    run("convert", "in.arff", "-o", f"out.{suffix}")
    run("convert", f"out.{suffix}", *(["--labels", "label*"] if suffix == "csv" else []), "-o", "back.arff")
    assert content(slr.read("back.arff")) == content(data)


def test_arff_styles(tracks):
    run("convert", "train.arff", "--sparse", "--style", "meka", "-o", "meka.arff")
    lines = Path("meka.arff").read_text().splitlines()
    assert (lines[0], lines[2], lines[-1][0]) == ("@relation 'tracks: -C 6'", "@attribute dance {0,1}", "{")
    run("convert", "meka.arff", "--dense", "--style", "mulan", "-o", "mulan.arff")
    assert content(slr.read("mulan.arff")) == content(tracks)


def test_what_would_be_lost_is_refused(masked):
    slr.save(masked, "masked.arff")
    assert "'track'" in refused("convert", "train.arff", "-o", "out.mat")
    assert "unknown labels" in refused("convert", "masked.arff", "--encode", "-o", "out.libsvm")
    assert not list(Path().glob("out.*"))
    run("convert", "train.arff", "--encode", "-o", "out.libsvm")
    assert load_svmlight_file("out.libsvm", multilabel=True)[0].shape == (400, 25)
    assert "--part" in refused("convert", "train.arff", "--part", "train")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("1.5", '"1,5"').replace("0.25", '"0,25"'),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",1,0", ",TRUE,False").replace(",1,1", ",yes,1.0"),
        CLEAN.replace("x2,,", "x2,N/A,").replace("-20", "−20"),
        CLEAN.replace("\nx3", "\n\n,,,,\nx3") + ",,,,\n",
        "Survey of things\n\n" + CLEAN,
        "Survey,,,,\nExported,today,,,\n,,,,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.rstrip(),
    ],
)
def test_csv_as_people_save_it_gives_the_clean_result(text):
    rows = [["x1", 1.5, "big"], ["x2", None, "small"], ["x3", -20, "big"], ["x4", 0.25, "big"]]
    assert content(read_csv(text)) == (["id", "size", "kind"], rows, ["a", "b"], [[1, -1], [-1, 0], [1, 1], [0, -1]])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("v;a;b\n1,234;1;0\n2,500;0;1\n", "line 2.*`decimal"),
        ("v;a;b\n1.234;1;0\n25;0;1\n", "line 2.*`decimal"),
        (CLEAN.replace("-20", "20 kg"), "line 4.*20 kg"),
        (CLEAN.replace("-20", '"2,5"'), "line 4.*2,5"),
        (CLEAN + "Total,-18.25,,,\n", "line 6.*sum up"),
        (CLEAN.replace("-20", "inf"), "line 4.*inf"),
        (CLEAN.replace("big,1,1", "big,1,maybe"), "line 4.*maybe"),
        (CLEAN.replace("big,1,1", "big,1,-1"), "line 4.*unknown"),
        (CLEAN.replace("big,1,1", "big,1"), "line 4.*4 cells"),
        (CLEAN.replace("x3", '"x3'), "line 4.*quotes"),
        (CLEAN.replace("size", "kind"), "two columns"),
        ("1,2,0\n3,4,1\n", "header"),
        (CLEAN.replace("big", "gro\xdf").encode("latin-1"), "line 2.*UTF-8"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_ambiguous_csv_names_the_cause(text, problem):
    with pytest.raises(slr.InputError, match=problem):
        read_csv(text)


@pytest.mark.parametrize(
    "cells", [("1,234.5", "2,000"), ("1.234,5", "2.000"), ("1\xa0234,5", "2 000"), ("1'234.5", "2000")]
)
def test_marked_thousands(cells):
    assert read_csv("v;a;b\n{};1;0\n{};0;1\n".format(*cells)).features.decoded() == [[1234.5], [2000]]


@pytest.mark.parametrize("date", ["05.01.2024", "2024-01-05 10:30", "1/5/24", "5 Jan 2024"])
def test_dates_are_no_features(date):
    assert read_csv("day,a,b\n" + f"{date},1,0\n" * 5).features.attributes[0].kind == "string"


def test_decimal_option_settles_the_ambiguity():
    assert read_csv("v;a;b\n1,234;1;0\n", decimal=",").features.decoded() == [[1.234]]


@pytest.mark.parametrize("labels", ["a,b", "[ab]", -2])
def test_labels_by_name_pattern_or_count(labels):
    assert read_csv(CLEAN, labels=labels).labels == ("a", "b")


def test_tags():
    text = 'id,tags\n1,"red, big"\n2,\n3,big\n'
    assert content(read_csv(text, labels=None, tags="tags"))[2:] == (["big", "red"], [[1, 1], [0, 0], [1, -1]])
    assert read_csv(text, labels=None, tags="tags", untagged="unknown").Y[2].tolist() == [1, 0]
    assert read_csv(text, labels="new,big", tags="tags").Y[0].tolist() == [-1, 1]
    lists = "id,tags\n1,\"['a, b', 'c']\"\n2,[]\n3,N/A\n"
    assert content(read_csv(lists, labels=None, tags="tags"))[2:] == (["a, b", "c"], [[1, 1], [-1, -1], [0, 0]])
    with pytest.raises(slr.InputError, match="none of its tags"):
        read_csv(text, labels="tag_*", tags="tags")
    for unclear in ('id,tags\n1,"a;b,c"\n', "id,tags\n1,red big\n2,big\n"):
        with pytest.raises(slr.InputError, match="`tag_separator`"):
            read_csv(unclear, labels=None, tags="tags")


@pytest.mark.parametrize("layout", ["npy", "csr", "csc", "coo"])
def test_features_from_a_matrix_beside_ids_and_tags(layout):
    X = np.array([[0.1, 0], [0, 0], [2, 3]], np.float32)
    name = "X.npy" if layout == "npy" else "X.npz"
    np.save(name, X) if layout == "npy" else sparse.save_npz(name, sparse.csr_array(X).asformat(layout))
    written("tags.csv", "id,tags\n007,a;b\n008,\n1e3,b\n")
    run("convert", "tags.csv", "--id", "id", "--tags", "tags", "--features", name, "-o", "out.arff")
    assert slr.read("out.arff").features.decoded() == [
        [i, *x] for i, x in zip(["007", "008", "1e3"], X.tolist(), strict=True)
    ]
    written("tags.csv", "id,tags\n007,a\n")
    assert "has 3 rows" in refused("convert", "tags.csv", "--tags", "tags", "--features", name)


def test_text_written_to_csv_is_no_formula_and_reads_back():
    texts = ["=1+1", "@SUM(A1)", "+x", "-x", "'=kept", "-5"]
    head = "@relation 'r: -C -1'\n@attribute =name string\n@attribute l {0,1}\n@data\n"
    data = slr.read(written("in.arff", head + "".join(f'"{text}",1\n' for text in texts)))
    slr.save(data, "out.csv")
    assert [row["'=name"] for row in rows_of("out.csv")] == ["'=1+1", "'@SUM(A1)", "'+x", "'-x", "''=kept", "-5"]
    assert content(slr.read("out.csv", labels="l", ids=["=name"])) == content(data)


def test_a_model_reads_csv_columns_as_it_knew_them():
    model = slr.train(read_csv("code,a,b\n" + "01,1,0\n2,0,1\nX,0,0\nY,0,0\n" * 8))
    digits, mixed = (slr.read(written("new.csv", f"code\n01\n2\n{more}"), like=model) for more in ("", "X\n"))
    assert slr.predict(model, digits).scores.tolist() == slr.predict(model, mixed).scores[:2].tolist()


def test_predict_keeps_ids_and_categories_and_never_reads_labels():
    rows = "".join(f"{k}.10,{['None', 'Low', 'High'][k % 3]},{int(k % 3 == 0)},0\n" for k in range(1, 31))
    slr.save(slr.train(read_csv("id,level,a,b\n" + rows, ids=["id"])), "model.npz")
    run("predict", "model.npz", written("new.csv", "id,level,a\n1.10,None,maybe\n"), "-o", "out.csv")
    assert [(row["id"], row["a_predicted"]) for row in rows_of("out.csv")] == [("1.10", "1")]


X = np.arange(6.0).reshape(3, 2)


@pytest.mark.parametrize(
    ("target", "options", "Y"),
    [
        ([[1, 0, 1], [0, 0, 1]], {}, [[1, -1], [-1, -1], [1, 1]]),
        ([[1, -1, 0], [-1, 0, 1]], {}, [[1, -1], [-1, 0], [0, 1]]),
        ([[1, 0], [np.nan, 0], [1, 1]], {}, [[1, -1], [0, -1], [1, 1]]),
        ([[1, 0, 1]], {"zero": "unknown"}, [[1], [0], [1]]),
        ([[1, 1, 1], [0, 0, 0], [0, 0, 0]], {"orientation": "labels-by-rows"}, [[1, -1, -1]] * 3),
    ],
)
def test_mat_targets(target, options, Y):
    savemat("in.mat", {"data": X, "target": np.array(target)})
    data = slr.read("in.mat", **options)
    assert (data.features.decoded(), data.Y.tolist()) == (X.tolist(), Y)


def test_ambiguous_mat_files_name_the_option():
    savemat("square.mat", {"data": X, "target": np.eye(3)})
    assert "--orientation" in refused("convert", "square.mat")
    target = np.array([[1, -1, 1]])
    savemat("parts.mat", {"train_data": X, "train_target": target, "test_data": X[:2], "test_target": target[:, :2]})
    assert "--part" in refused("convert", "parts.mat")
    assert [slr.read("parts.mat", part=part).n_rows for part in ("train", "test", "all")] == [3, 2, 5]
    assert "damaged" in refused("convert", written("cut.mat", Path("parts.mat").read_bytes()[:200]))


def test_positive_only_labels_survive_mat():
    data = dataset()
    data = replace(data, Y=np.maximum(data.Y, 0))
    slr.save(data, "out.mat")
    assert loadmat("out.mat")["target"].tolist() == data.Y.T.tolist()
    assert content(slr.read("out.mat")) == content(data)
