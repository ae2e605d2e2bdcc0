"""Cells as people type them."""

import csv
import io
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import column, content, refused, rows_of, run, sheet, written

import slrlsf_cli as slr

pytestmark = pytest.mark.usefixtures("here")

SETS = [["red", "dry"], ["dry"], ["red", "old"], ["old"], ["red", "dry", "old"], []]


def tagged(cells, **options):
    text = io.StringIO()
    csv.writer(text).writerows([("v", "tags"), *enumerate(cells)])
    data = sheet(text.getvalue(), tags="tags", **options)
    return [sorted(np.array(data.labels)[row > 0].tolist()) if row.any() else None for row in data.Y]


@pytest.mark.parametrize(
    "spell",
    [
        json.dumps,
        repr,
        lambda tags: repr(tuple(tags)),
        lambda tags: repr(set(tags)),
        lambda tags: repr(frozenset(tags)),
        lambda tags: str(np.array(tags)),
        lambda tags: json.dumps({"choices": tags}),
        lambda tags: repr({"choices": tags}),
        lambda tags: f"[{', '.join(tags)}]",
        lambda tags: f"{{{','.join(tags)}}}",
        lambda tags: "".join(f"<{tag}>" for tag in tags) or "[]",
        lambda tags: "\n".join(tags) or "[]",
        lambda tags: ",\r\n".join(tags) or "[]",
        lambda tags: " | ".join(tags) or "[]",
        lambda tags: ", ".join(map(repr, tags)) or "[]",
        lambda tags: ";".join([*tags[:2], *map(str.upper, tags[2:]), ""]) if tags else "[]",
    ],
)
def test_lists_of_tags(spell):
    assert tagged([*map(spell, SETS), ""]) == [*map(sorted, SETS), None]


def test_numbers_and_escapes_in_lists():
    cells = ["[1, 20]", "(20.0,)", r'["caf\u00e9", "a\"b"]', r"['it\'s', 'x, y [z]']"]
    assert tagged(cells) == [["1", "20"], ["20"], ['a"b', "café"], ["it's", "x, y [z]"]]


@pytest.mark.parametrize(
    "cells",
    [
        ["red#dry", "dry#old"],
        ["red/dry", "old"] * 2 + ["red"],
        ["red-dry", "red", "dry"],
        ["red and dry", "dry and old"],
        ["red;dry", "old/red", "old"],
        ["red;dry", "red,old"],
        ["[red][dry]"],
        ["['red', 'dry'"],
        ["[['red'], ['dry']]"],
        ['{"red": true}'],
        ['[{"name": "red"}]'],
        ["array(['red'], dtype=object)"],
    ],
)
def test_tags_that_would_be_misread_name_the_separator(cells):
    with pytest.raises(slr.InputError, match="`tag_separator`"):
        tagged(cells)


def test_names_of_tags_may_hold_punctuation():
    names = ["c#", "c++", "ci/cd", "R&D", "rock (classic)", "food-safety", "food", "safety", "deep learning"]
    assert tagged([";".join(names)]) == [sorted(names)]
    assert tagged(['"a, x",b', "-", "None", "b"]) == [["a, x", "b"], [], [], ["b"]]
    assert tagged(["red#dry", "dry"], tag_separator="#") == [["dry", "red"], ["dry"]]
    assert tagged(["machine learning", "deep learning"], tag_separator=";")[1] == ["deep learning"]
    with pytest.raises(slr.InputError, match="do not name their tags"):
        tagged(["[0, 1, 0]", "[1, 1, 0]"])


def test_letter_case_and_outer_spaces_matter_only_where_a_header_has_both():
    data = sheet("Kind , ID,Tag_a,TAG_b\nbig,1,1,0\n BIG,2,0,1\nbig ,3,0,1\nsmall,4,1,1\n", labels="tag_*", ids="id")
    assert (data.labels, data.features.attributes[0][::2]) == (("Tag_a", "TAG_b"), ("Kind", ("big", "small")))
    model = slr.train(sheet("v,V,a,b\n1,5,1,0\n2,3,0,1\n"))
    with pytest.raises(slr.InputError, match="lacks the features 'V'"):
        slr.predict(model, sheet("v\n1\n", like=model))
    arff = written("a.arff", "@relation r\n@attribute ' v' real\n@attribute V real\n@data\n1,2\n")
    with pytest.raises(slr.InputError, match="lacks the features 'v'"):
        slr.predict(model, slr.read(arff, like=model))


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ("1,0 -1,1", {}, "line 3.*`unknown=-1`"),
        ("1,no -1,1", {}, "`unknown=-1`"),
        ("1,0 -1.0,1", {"unknown": -1}, [[1, -1], [0, 1]]),
        ("1,0 -1,1", {"unknown": 0}, [[1, 0], [-1, 1]]),
        ("1,-1 -1,", {}, [[1, -1], [-1, 0]]),
        ("1,2 0,Maybe", {}, "line 2.*`unknown`"),
        ("1,2 0,Maybe", {"unknown": [2, "maybe"]}, [[1, 0], [-1, 0]]),
        ("x, ?,✓", {"empty": "absent"}, [[1, -1], [0, 1]]),
        ("WAHR,t FALSCH,f", {}, [[1, 1], [-1, -1]]),
        ("✓,✓ ✗,x", {}, "yes or no"),
        ("1,Y 0,X", {}, "yes or no"),
    ],
)
def test_label_cells(cells, options, expected):
    text = "v,a,b\n" + "".join(f"1,{row}\n" for row in cells.split())
    if isinstance(expected, str):
        with pytest.raises(slr.InputError, match=expected):
            sheet(text, **options)
    else:
        assert sheet(text, **options).Y.tolist() == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["80 kg", "72,5kg", "0", "unknown"], [80, 72.5, 0, None]),
        (["$1,200", "($5.50)", "-$3", "7"], [1200, -5.5, -3, 7]),
        (["1.200,50 €", "3 €", "4-"], [1200.5, 3, -4]),
        (["12.5%", "7 %", "#DIV/0!"], [0.125, 0.07, None]),
        (["$1.5M", "$700K", " $ -   "], [1.5e6, 7e5, 0]),
        (["１２．５", "3"], [12.5, 3]),
        (["1 room", "2 rooms"], [1, 2]),
        (["12,34,567.5", "1,000"], [1234567.5, 1000]),
        (["20 °C", "-3 °C"], [20, -3]),
    ],
)
def test_numbers_with_one_unit(cells, expected):
    assert [cell for (cell,) in column(cells).features.decoded()] == expected


@pytest.mark.parametrize("n_numbers", [13, 300])
@pytest.mark.parametrize(("stray", "count"), [("170 lb", 1), ("2k", 9), ("<5", 1), ("not measured", 900)])
def test_numbers_among_other_things_never_become_categories(n_numbers, stray, count):
    cells = [f"{k}.5" for k in range(n_numbers)] * 3 + [stray] * count
    with pytest.raises(slr.InputError, match=r"line .*column 'v' holds"):
        column(cells)
    assert column(cells, missing=stray).features.decoded()[-2 - count :: count + 1] == [[n_numbers - 1.5], [None]]
    assert len(column(cells, categories="v").features.attributes[0].values) == n_numbers + 1


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["1.1", "1.10"] * 40 + ["beta"], "nominal"),
        ([*map(str, range(12))] * 3 + ["studio"], "nominal"),
        (["1.1", "1.10", "1.2"] * 3, "nominal"),
        (["1.5", "1.50", "1.2"] * 3, "numeric"),
        (["192.168.100.100", "192.168.100.101"] * 3, "nominal"),
        (["12 mW", "13 MW"] * 3, "nominal"),
        (["1st", "2nd", "3rd"] * 3, "nominal"),
        (["1.2.3", "1.2.10"] * 3, "nominal"),
        ([f"{k} {name} Street" for k, name in enumerate("abcdefghijklmnopqrstuvwxyz")], "string"),
        (["Jan 5, 2024", "Feb 1, 2024", "n/a"] * 3, "string"),
    ],
)
def test_what_is_no_column_of_numbers(cells, kind):
    assert column(cells).features.attributes[0].kind == kind


def test_each_column_may_show_its_own_decimal_mark():
    assert sheet("v;w;a;b\n1,5;2.5;1;0\n1.200;1,200;0;1\n").features.decoded() == [[1.5, 2.5], [1200, 1200]]


@pytest.mark.parametrize("delimiter", ["\t", ","])
@pytest.mark.parametrize("place", [0, 1])
def test_stray_quotes_never_swallow_rows(delimiter, place):
    notes = ["plain", '"late', "plain", 'a pipe of 12"', "plain"]
    rows = [("note", "v", "a", "b"), *((note, f"{k}.5", "1", "0") for k, note in enumerate(notes))]
    text = "".join(delimiter.join([row[place], row[1 - place], *row[2:]]) + "\n" for row in rows)
    with pytest.raises(slr.InputError, match=r"line 3.*quoting='none'"):
        sheet(text)
    assert sheet(text, quoting="none").features.texts("note") == notes
    assert sheet(text, quoting="double").n_rows == 3


def test_text_over_several_lines_is_one_cell():
    assert sheet('id,text,tags\n1,"Hello, world\nand, then, some\nbye, now",x\n2,hi,y\n', tags="tags").n_rows == 2


def test_headers_that_are_lacking_repeated_or_below_another():
    clean = content(sheet("v,w,a,b\nx,1.5,1,0\ny,2,0,1\n"))
    assert content(sheet("about,it,labels,\nv,w,a,b\nx,1.5,1,0\nv,w,a,b\ny,2,0,1\n")) == clean
    assert content(sheet("\ufeffv,w,a,b\nx,1.5,1,0\n\ufeffv,w,a,b\ny,2,0,1\n")) == clean
    assert sheet('"v","a","b"\n"1",5,1,0\n"2",6,1,0\n"3",7,0,1\n').features.texts("v") == ["5", "6", "7"]
    with pytest.raises(slr.InputError, match="no_header"):
        sheet("x,1.5,1,0\ny,2,0,1\n", labels=-2)
    assert content(sheet("x,1.5,1,0\ny,2,0,1\n", labels=-2, no_header=True))[1::2] == clean[1::2]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_named(encoding):
    text = "v\ta\tb\ngroß\t1\t0\n".encode(encoding)
    with pytest.raises(slr.InputError, match="`encoding`"):
        sheet(text)
    assert sheet(text, "in.txt", encoding=encoding).features.decoded() == [["groß"]]


TYPED = (
    "sku;Phone ;a;price;garage;day;b\r\n"
    "12E3;+49 30 1234;yes;1.200,50 €;none;1.2.2024;-\r\n"
    "7E2;0033123;;-3,10 €;1;2.2.2024;no\r\n"
    '1234;"a;b";no;7 €;N/A;3.2.2024;yes\r\n'
    "5678;442071838750;yes;1,10 €;2;4.2.2024;no\r\n"
)


def test_a_sheet_passes_through_as_it_was_typed():
    options = (written("in.csv", TYPED), "--labels", "a,b", "--unknown=-", "--id", "phone")
    assert run("mask", *options, "--rate", 0, "--format", "csv").stdout.decode() == TYPED
    run("split", *options, "--test-size", 0.5, "-o", "part.csv")
    lines = [line for side in ("train", "test") for line in Path(f"part-{side}.csv").read_text().splitlines()[1:]]
    assert sorted(lines) == sorted(TYPED.splitlines()[1:])
    filled = run("softlabel", *options, "--hard", "--format", "csv").stdout.decode()
    assert filled.replace("yes", "no") == TYPED.replace(";;", ";no;").replace(";-\r", ";no\r").replace("yes", "no")
    run("convert", *options, "-o", "out.csv")
    assert list(rows_of("out.csv")[0].values()) == ["12E3", "+49 30 1234", "1200.5", "none", "1.2.2024", "1", ""]


def test_hidden_labels_stay_unknown_where_empty_means_absent():
    options = ("--labels", "a,b", "--empty", "absent")
    run("mask", written("in.csv", "v,a,b\n1,x,\n2,,x\n"), *options, "--rate", 0.5, "-o", "out.csv")
    assert (slr.read("out.csv", labels="a,b", empty="absent").Y == 0).sum() == 2


def test_every_command_takes_the_input_options():
    written("in.dat", "".join(f"{k}~{k % 7},5~{k % 2}~{-1 if k % 5 == 0 else k % 3 // 2}\n" for k in range(40)))
    options = ("--from", "csv", "--delimiter", "~", "--no-header", "--labels", -2, "--id", "column1")
    assert "--unknown=-1" in refused("info", "in.dat", *options)
    for command in (
        "info in.dat",
        "mask in.dat --rate 0.2",
        "softlabel in.dat -o soft.npz",
        "train in.dat -o model.npz",
        "predict model.npz in.dat -o out.csv",
        "evaluate model.npz in.dat",
        "split in.dat -o parts",
        "cv in.dat --folds 2 --jobs 1",
        "convert in.dat",
    ):
        run(*command.split(), *options, "--unknown", -1)
    assert [row["column1"] for row in rows_of("out.csv")] == list(map(str, range(40)))
