"""Workbooks, JSON Lines, Parquet, fastText, MATLAB's variables and LIBSVM's variants."""

import datetime
import json

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import content, refused, report, run, written
from scipy import sparse
from scipy.io import savemat

import slrlsf_cli as slr

pytestmark = pytest.mark.usefixtures("here")

ROWS = [["id", "size", "kind", "a", "b"], ["x1", 1.234, "big", 1, False], ["x2", None, "big", "no", None]]
CLEAN = (["id", "size", "kind"], [["x1", 1.234, "big"], ["x2", None, "big"]], ["a", "b"], [[1, -1], [-1, 0]])


def workbook(edit=lambda book: None, rows=ROWS):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    edit(book)
    book.save("in.xlsx")
    return "in.xlsx"


def hidden_copy(book):
    book.copy_worksheet(book.active).sheet_state = "hidden"


@pytest.mark.parametrize(
    "edit",
    [
        lambda book: None,
        lambda book: book.active.move_range("A1:E3", 3, 2),
        lambda book: (
            book.active.insert_rows(1, 2),
            book.active.cell(1, 1, "Survey"),
            book.active.merge_cells("A1:E1"),
        ),
        lambda book: book.active.insert_rows(3),
        lambda book: book.active.merge_cells("C2:C3"),
        lambda book: book.active.cell(3, 2, "#N/A"),
        lambda book: book.create_sheet("Read me", 0).append(["These are our ratings", "of 2024"]),
        hidden_copy,
    ],
)
def test_workbooks_as_people_keep_them(edit):
    assert content(slr.read(workbook(edit), labels="a,b")) == CLEAN


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda book: book.copy_worksheet(book.active), "`sheet`"),
        (lambda book: book.active.cell(3, 2, "=B2*2"), "never calculated"),
        (lambda book: book.active.cell(3, 4, "perhaps"), "row 3: column 'a' holds 'perhaps'"),
        (lambda book: book.active.cell(900_000, 16_000, "stray"), "limit"),
    ],
)
def test_ambiguous_workbooks_name_the_cause(edit, problem):
    with pytest.raises(slr.InputError, match=problem):
        slr.read(workbook(edit), labels="a,b")


def test_a_stored_number_has_no_decimal_mark_to_guess():
    day = datetime.datetime(2024, 3, 1)
    rows = [["v", "day", "a"], [1.234, day, 1], ["2,5", day, 0], ["1.200", day, 0]]
    data = slr.read(workbook(rows=rows), labels="a", sheet="sheet")
    assert data.features.decoded() == [[x, "2024-03-01"] for x in (1.234, 2.5, 1200)]


@pytest.mark.parametrize("suffix", ["jsonl", "json", "parquet"])
def test_nested_values(suffix):
    records = [
        {"id": 2**60 + 1, "about": {"size": 1.5}, "vector": [0.5, 1.0], "tags": {"choices": ["b", "a"]}},
        {"id": 2**60 + 2, "about": None, "vector": [0.0, 2.0], "tags": {"choices": []}},
        {"id": 2**60 + 3, "about": {"size": 2.0}, "vector": [1.0, 3.0], "tags": None},
    ]
    if suffix == "parquet":
        pd.DataFrame(records).to_parquet("in.parquet")
    else:
        written(
            f"in.{suffix}", json.dumps(records, indent=1) if suffix == "json" else "\n".join(map(json.dumps, records))
        )
    names, rows, labels, Y = content(slr.read(f"in.{suffix}", tags="tags", ids="id"))
    assert (names, labels, Y) == (
        ["id", "about.size", "vector[0]", "vector[1]"],
        ["a", "b"],
        [[1, 1], [-1, -1], [0, 0]],
    )
    assert rows[1] == [str(2**60 + 2), None, 0, 2]


@pytest.mark.parametrize(
    ("name", "text", "problem"),
    [
        ("in.jsonl", '{"a": 1}\n{"a": \n', "line 2.*not JSON"),
        ("in.jsonl", '{"a": 1}\n[1]\n', "line 2.*object"),
        ("in.parquet", "PAR1 and no more", "no Parquet"),
        ("in.xlsx", "text", "no workbook"),
    ],
)
def test_damaged_containers(name, text, problem):
    with pytest.raises(slr.InputError, match=problem):
        slr.read(written(name, text), labels="a")


def test_fasttext_lines():
    data = slr.read(written("in.train", "__label__a __label__b some words\n\nno label here\nlast __label__b\n"))
    assert content(data)[1:] == ([["some words"], ["no label here"], ["last"]], ["a", "b"], [[1, 1], [0, 0], [-1, 1]])


@pytest.mark.parametrize("make", [workbook, lambda: written("in.jsonl", '{"v": 1, "a": 1}\n{"v": 2, "a": 0}')])
def test_standard_input_is_known_by_its_content(make):
    with open(make(), "rb") as file:
        assert report("info", "-", "--labels", "a", input=file.read())["positives"] == {"a": 1}


X, Y = np.arange(12.0).reshape(4, 3) / 7, np.array([[1, 0], [0, 1], [1, 1], [0, 0]])
SIGNS = (2 * Y - 1).tolist()


@pytest.mark.parametrize(
    ("variables", "options"),
    [
        ({"X": X, "Y": Y}, {}),
        ({"fea": X.T, "gnd": Y.T, "k": 3}, {}),
        ({"p": Y, "q": sparse.csc_array(X)}, {}),
        ({"X_train": X, "Y_train": Y, "X_test": X[:3], "Y_test": Y[:3]}, {"part": "train"}),
        ({"data": X, "target": 1 - Y, "masked": Y}, {"target_variable": "masked"}),
        ({"train_data": X, "test_data": X[:1], "test_target": Y[:1], "seen": Y}, {"target_variable": "seen"}),
        ({"raw": X, "scaled": 2 * X, "Y": Y}, {"data_variable": "raw"}),
    ],
)
def test_matlab_variables_by_shape_or_by_choice(variables, options):
    savemat("in.mat", variables)
    assert content(slr.read("in.mat", **options))[1::2] == (X.tolist(), SIGNS)


@pytest.mark.parametrize(
    ("variables", "problem"),
    [
        ({"data": X, "target": Y.T, "partial": Y}, "'partial'.*`target_variable`"),
        ({"X": X, "Y": Y, "Y_missing": Y}, "'Y_missing'.*`target_variable`"),
        ({"raw": X, "scaled": 2 * X, "Y": Y}, "`data_variable`"),
        ({"p": X > 1, "q": Y}, "`data_variable`"),
    ],
)
def test_matlab_variables_that_need_a_choice(variables, problem):
    savemat("in.mat", variables)
    with pytest.raises(slr.InputError, match=problem):
        slr.read("in.mat")


@pytest.mark.parametrize("is_sparse", [False, True])
def test_matlab_7_3(is_sparse):
    with h5py.File("in.mat", "w", userblock_size=512) as file:
        if is_sparse:
            group, matrix = file.create_group("data"), sparse.csc_array(X)
            group.attrs["MATLAB_sparse"] = len(X)
            group["data"], group["ir"], group["jc"] = matrix.data, *map(np.uint64, (matrix.indices, matrix.indptr))
        else:
            file["data"] = X.T
        file["target"] = Y.astype(float)
        names = [
            file.create_dataset(f"#refs#/{name}", data=np.uint16([[ord(c)] for c in name])) for name in ("rot", "é")
        ]
        file.create_dataset("label_names", data=[[own.ref for own in names]], dtype=h5py.ref_dtype)
        for item, kind in [(file["label_names"], b"cell"), *((own, b"char") for own in names)]:
            item.attrs["MATLAB_class"] = np.bytes_(kind)
    with open("in.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert content(slr.read("in.mat"))[1:] == (X.tolist(), ["rot", "é"], SIGNS)


def test_transposed_scores_say_so():
    savemat("in.mat", {"X": X, "Y": Y})
    savemat("scores.mat", {"S": Y.T / 2})
    assert "transposed" in refused("evaluate", "scores.mat", "in.mat")


@pytest.mark.parametrize(
    ("text", "labels", "X", "Y"),
    [
        ("1, 2 1:1\n\n2\n 2:3\n", "1 2", [[1, 0], [0, 0], [0, 0], [0, 3]], [[1, 1], [0, 0], [0, 1], [0, 0]]),
        ("# made today\n0,1\t1:1 # first\n", "0 1", [[1]], [[1, 1]]),
        ("2 3 3\n1 1:2\n 1:1\n\n", "0 1 2", [[0, 2, 0], [0, 1, 0]], [[0, 1, 0], [0, 0, 0]]),
    ],
)
def test_libsvm_variants(text, labels, X, Y):
    data = slr.read(written("in.txt", text))
    assert (data.features.decoded(), (data.Y > 0).tolist()) == (X, Y)
    assert list(data.labels) == [f"label{j}" for j in labels.split()]


def test_a_libsvm_test_file_may_use_fewer_features_and_labels():
    run("train", written("a.svm", "0,2 1:1 3:1\n1 2:1\n0 1:1\n1,2 2:1 3:1\n" * 10), "-o", "model.npz")
    found = report("evaluate", "model.npz", written("b.svm", "1 2:1\n"))
    assert (found["entries"], found["hamming_loss"]) == (3, 0)
    assert "header says 3" in refused("info", written("c.svm", "3 2 2\n0 0:1\n"))
