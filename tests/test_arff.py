import bz2
import gzip
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import arff
import numpy as np
import pytest
from helpers import DATA, content, run, written

import slrlsf_cli as slr
from slrlsf_cli.commands.flags import with_flags
from slrlsf_cli.data.cells import Cells
from slrlsf_cli.data.table import Attribute, Table
from slrlsf_cli.reports.descriptions import describe

HEAD = "@relation 'r: -C -1'\n@attribute a numeric\n@attribute b {x,y}\n@attribute l {0,1}\n@data\n"
AWKWARD = [
    "?",
    "",
    " ",
    "a b",
    "it's",
    'say "x"',
    "\\",
    "{",
    "x}",
    "50%",
    "a,b",
    "é\u3000",
    "\t\n\r",
    "\x1b[1m",
    "0",
    "@data",
]
WEKA = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))


@pytest.mark.parametrize("case", sorted((DATA / "arff-cases").glob("*/")), ids=lambda case: case.name)
def test_conformance(case, monkeypatch):
    monkeypatch.chdir(case)
    expected = json.loads((case / "expected.json").read_bytes())
    path, labels = next(case.glob("data*.arff*")).name, (expected["args"] or [None])[-1]
    if "error" in expected:
        with pytest.raises(slr.InputError) as refusal:
            slr.read(path, labels=labels)
        assert all(part.lower() in with_flags(str(refusal.value)).lower() for part in [*expected["error"], "data"])
    else:
        facts = json.loads(json.dumps(describe(slr.read(path, labels=labels), head=100)))
        assert all(facts[key] == expected[key] for key in ("features", "labels", "X", "Y"))


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("inf,x,1", "finite"),
        ("1e999,x,1", "finite"),
        ("1_0,x,1", "1_0"),
        ("1.2.3,x,1", "1.2.3"),
        ("-,x,1", "'-'"),
        ("'?',x,1", "cannot be"),
        ("1,,x,1", "empty"),
        (",1,x,1", "empty"),
        ("1,'x,1", "quote"),
        ("1,X,1", "'X'"),
        ("{1 y,0 2}", "out of order"),
        ("{0 1,0 2}", "repeated"),
        ("{-1 2}", "index"),
        ("{0.0 2}", "index"),
        ("{123456789012 2}", "index"),
        ("{0}", "sparse"),
        ("{1}", "sparse"),
        ("{0 1}{1 y}", "sparse"),
        ("0 1}", "sparse"),
        ("1,x,1\0", "UTF-8"),
    ],
)
def test_a_bad_row_is_refused_at_its_line_however_far_down(here, row, problem):
    with pytest.raises(slr.InputError, match=f"line 60006: .*{problem}"):
        slr.read(written("bad.arff", HEAD + "1,x,0\n" * 60_000 + row + "\n2,y,1\n"))


def test_numbers_are_read_exactly(here):
    rng = np.random.default_rng(0)
    numbers = rng.standard_normal(3000) * 10.0 ** rng.integers(-8, 14, 3000)
    texts = [f"{x:.{k % 19}{'feg'[k % 3]}}" for k, x in enumerate(numbers)] + [
        "-0",
        "+.5",
        "5.",
        "00.5",
        "9" * 300 + "e-290",
    ]
    data = slr.read(written("n.arff", HEAD + "".join(f"{text},x,1\n" for text in texts)))
    assert data.features.cells.dense()[:, 0].tolist() == list(map(float, texts))
    slr.save(data, "out.arff")
    assert content(slr.read("out.arff")) == content(data)


@pytest.mark.parametrize("sparse", [False, True])
def test_integers_that_a_float_would_alter_are_written_back_as_they_were(here, sparse):
    data = slr.read(written("ids.arff", HEAD + "1234567890123456789,x,1\n007,y,0\n00,y,0\n5,y,0\n"))
    slr.save(replace(data, features=replace(data.features, sparse=sparse)).take_rows(np.array([2, 1, 0])), "out.arff")
    rows = Path("out.arff").read_text().splitlines()[-3:]
    assert [row.removeprefix("{0 ").split(",")[0] for row in rows] == ["00", "007", "1234567890123456789"]


@pytest.mark.parametrize("module", [gzip, bz2])
def test_compressed_files_read_alike_and_truncated_ones_are_refused(here, tracks, module):
    name = "out.arff.gz" if module is gzip else "out.arff.bz2"
    slr.save(tracks, name)
    packed = Path(name).read_bytes()
    assert module.decompress(packed).startswith(b"@relation")
    assert content(slr.read(name)) == content(tracks)
    with pytest.raises(slr.InputError, match="truncated"):
        slr.read(written(name, packed[:-20]))


def test_labels_of_a_sparse_split_and_a_stale_count(here):
    written("d.xml", '<labels><label name="l"/></labels>')
    moved = HEAD.replace("-C -1", "-C 1 -weka.filters.unsupervised.attribute.Remove-R1") + "1,x,0\n"
    assert slr.read(written("d-train-sparse.arff", moved)).labels == ("l",)
    with pytest.raises(slr.InputError, match=r"Weka filter.*`labels"):
        slr.read(written("other.arff", moved))
    shuffled = HEAD.replace("-C -1", "-C -1-weka.filters.unsupervised.instance.Randomize") + "1,x,0\n"
    assert slr.read(written("other.arff", shuffled)).labels == ("l",)


def awkward_data(seed, sparse, plain_names=False):
    rng = np.random.default_rng(seed)
    texts = tuple(rng.permutation(AWKWARD).tolist())
    names = ["n", "c", "s"] if plain_names else [f"{text}{k}" for k, text in enumerate(texts[:3])]
    attributes = (Attribute(names[0]), Attribute(names[1], "nominal", texts), Attribute(names[2], "string", texts))
    cells = np.column_stack([rng.standard_normal(40) * rng.integers(0, 2, 40), rng.integers(0, len(texts), (40, 2))])
    cells[rng.random(cells.shape) < 0.1] = np.nan
    labels = ("p", "q") if plain_names else ("<a & 'b'>", 'tab\t"x"')
    Y = rng.integers(-1, 2, (40, 2)).astype(np.int8)
    return slr.Dataset(
        Table(attributes, Cells.from_matrix(cells), sparse=sparse), labels, Y, labels_first=bool(seed % 2)
    )


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_what_is_written_reads_back_equal_with_and_without_its_xml(here, seed, sparse):
    data = awkward_data(seed, sparse)
    slr.save(data, "out.arff")
    assert content(slr.read("out.arff")) == content(data)
    Path("out.xml").unlink()
    assert content(slr.read("out.arff")) == content(data)
    assert slr.read("out.arff").features.sparse == sparse


@pytest.mark.parametrize("sparse", [False, True])
def test_liac_arff_reads_what_is_written(here, sparse):
    data = awkward_data(0, sparse, plain_names=True)
    slr.save(data, "out.arff")
    rows = arff.loads(Path("out.arff").read_text(encoding="utf-8"))["data"]
    assert [row[:3] for row in rows] == data.features.decoded()
    assert [[{"1": 1, "0": -1, None: 0}[cell] for cell in row[3:]] for row in rows] == data.Y.tolist()


@pytest.mark.skipif(not (WEKA.exists() and shutil.which("java")), reason="needs Weka; set WEKA_JAR")
@pytest.mark.parametrize("kind", ["dense", "sparse", "dates", "soft", "scores"])
def test_weka_reads_what_is_written(here, masked, model, kind):
    if kind in ("soft", "scores"):
        data = masked
        slr.save(slr.recover(data) if kind == "soft" else slr.predict(model, data), "out.arff", data=data)
    else:
        data = (
            slr.read(DATA / "arff-cases/24-string-and-date/data.arff")
            if kind == "dates"
            else awkward_data(1, kind == "sparse")
        )
        slr.save(data, "out.arff")
    command = [
        "java",
        "-Dfile.encoding=UTF-8",
        "-cp",
        WEKA,
        "weka.filters.AllFilter",
        "-i",
        "out.arff",
        "-o",
        "weka.arff",
    ]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert not done.stderr
    if kind in ("soft", "scores"):
        ours = slr.load("out.arff")
        Path("out.xml").rename("weka.xml")
        assert slr.load("weka.arff").scores == pytest.approx(ours.R if kind == "soft" else ours.scores, abs=1e-6)
    else:
        back = slr.read("weka.arff", labels="out.xml")
        assert back.Y.tolist() == data.Y.tolist()
        for got, expected in zip(back.features.decoded(), data.features.decoded(), strict=True):
            assert got == pytest.approx(expected, abs=1e-6)


def test_damaged_files_end_in_data_or_a_refusal(here):
    rng = np.random.default_rng(0)
    sources = [path.read_bytes() for path in sorted(DATA.glob("arff-cases/[12]*/data.arff"))]
    outcomes = set()
    for _ in range(600):
        text = bytearray(sources[rng.integers(len(sources))])
        for place in rng.integers(len(text) // 2, len(text), 2):
            text[place] = rng.choice(list(b"{}',\"%\\ \n?0.-e\xff"))
        try:
            outcomes.add(type(slr.read(written("damaged.arff", bytes(text)), labels=-1)))
        except slr.InputError as error:
            outcomes.add(type(error))
    assert outcomes == {slr.Dataset, slr.InputError}


@pytest.mark.parametrize("form", ["%r", "%.17g", "%.18e", "%.16f", "%.15E"])
def test_numbers_printed_in_full_are_read_exactly(here, form):
    rng = np.random.default_rng(1)
    texts = [form % x for x in (rng.standard_normal(20_000) * 10.0 ** rng.integers(-7, 9, 20_000)).tolist()]
    # Exactly halfway between two floats, and just to either side.
    texts += [
        "1048576.000000000116",
        "4503599.62737049650",
        "1.00000000000000011",
        "1.000000000000000112",
        "0.1" + "0" * 30,
    ]
    data = slr.read(written("n.arff", HEAD + "".join(f"{text},x,1\n" for text in texts)))
    assert data.features.column("a").tolist() == list(map(float, texts))


@pytest.mark.parametrize("command", [("mask", "--rate", 0), ("convert",)])
def test_commands_pass_numbers_through_as_they_were_typed(here, command):
    texts = [
        "1.10",
        "1.0",
        "12E3",
        ".5",
        "5.",
        "+3",
        "00.5",
        "-0",
        "0.0",
        "0.00001",
        "0.1000000000000000055",
        "?",
        "7.25",
    ]
    written("in.arff", HEAD + "".join(f"{text},x,1\n" for text in texts))
    rows = run(command[0], "in.arff", *command[1:]).stdout.decode().split("@data\n")[1].split()
    assert [row.split(",")[0] for row in rows] == texts


def test_mekas_count_in_lower_case_and_a_filter_that_moves_attributes(here):
    assert slr.read(written("a.arff", HEAD.replace("-C", "-c") + "1,x,0\n")).labels == ("l",)
    moved = HEAD.replace("-C -1", "-C 1-weka.filters.unsupervised.attribute.PartitionedMultiFilter-F")
    with pytest.raises(slr.InputError, match="Weka filter"):
        slr.read(written("a.arff", moved + "1,x,0\n"))


def test_a_relation_named_scores_is_data_while_its_labels_are_0_and_1(here):
    head = HEAD.replace("'r:", "'credit-scores:").replace("{0,1}", "numeric")
    assert slr.read(written("a.arff", head + "1,x,0\n2,y,?\n3,y,1\n")).Y.tolist() == [[-1], [0], [1]]
    assert slr.load(written("b.arff", head + "1,x,0.25\n")).scores.tolist() == [[0.25]]


@pytest.mark.parametrize("labels", [None, "a.xml"])
def test_an_xml_that_disagrees_with_the_count_is_refused(here, labels):
    written("a.arff", HEAD.replace("-C -1", "-C -2").replace("{x,y}", "{0,1}") + "1,1,0\n")
    written("a.xml", '<labels><label name="l"/></labels>')
    with pytest.raises(slr.InputError, match=r"a\.xml: names 1 labels.*-C -2"):
        slr.read("a.arff", labels=labels)
    assert slr.read("a.arff", labels=-2).labels == ("b", "l")


def test_weights_can_be_ignored(here):
    written("a.arff", HEAD + "1,x,0,{2.5}\n{0 3,2 1}, {0.5}\n")
    with pytest.raises(slr.InputError, match="ignore_weights"):
        slr.read("a.arff")
    assert content(slr.read("a.arff", ignore_weights=True))[1::2] == ([[1, "x"], [3, "x"]], [[-1], [1]])


@pytest.mark.parametrize(
    ("declared", "cells", "labels", "Y"),
    [
        ("a,a/b,a/b/c,d", "a/b/c a/b@d ?", "a a/b a/b/c d", [[1, 1, 1, -1], [1, 1, -1, 1], [0] * 4]),
        ("a/x, a/y", "a/y none", "a a/x a/y", [[1, -1, 1], [-1] * 3]),
        ("root/p,root/q,p/r,q/r", "r p", "p q r", [[1, 1, 1], [1, -1, -1]]),
    ],
)
def test_a_hierarchical_class_implies_its_ancestors(here, declared, cells, labels, Y):
    head = f"@RELATION r\n@ATTRIBUTE x numeric\n@ATTRIBUTE class hierarchical {declared}\n@DATA\n"
    data = slr.read(written("a.arff", head + "".join(f"1,{cell}\n" for cell in cells.split())))
    assert (data.features.names, list(data.labels), data.Y.tolist()) == (["x"], labels.split(), Y)
    with pytest.raises(slr.InputError, match="'z' is not declared"):
        slr.read(written("a.arff", head + "1,z\n"))
