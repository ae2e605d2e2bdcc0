"""Kills, full disks, damaged files, limits and cron, with real processes."""

import gzip
import io
import json
import os
import pty
import resource
import signal
import subprocess
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import COMMAND, dataset, refused, run, written

import slrlsf_cli as slr

pytestmark = pytest.mark.usefixtures("trained")

HEAD = b"@relation 'r: -C -1'\n@attribute a numeric\n@attribute l {0,1}\n@data\n"


def start(*arguments, **options):
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **{"stderr": subprocess.PIPE} | options)


def drafts():
    return list(Path().glob(".slrlsf-*"))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def limited(kind, amount):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (amount, amount))}


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "large.arff"
    slr.save(dataset(n=8000, d=60), path)
    return path


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_while_writing_keeps_the_earlier_file(large, number, status):
    written("out.arff", "earlier")
    with start(
        "mask", large, "--rate", 0.5, "-o", "out.arff", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        wait_for(drafts)
        process.send_signal(number)
        assert (process.wait(30), process.stderr.read().strip()) == (status, b"")
    assert Path("out.arff").read_text() == "earlier"
    assert not Path("out.xml").exists()
    assert number == signal.SIGKILL or not drafts()


@pytest.mark.parametrize("arguments", ["train masked.arff -o model.npz", "mask train.arff --rate 0.1 -o masked.arff"])
def test_a_full_disk_keeps_the_earlier_file(arguments):
    output = Path(arguments.split()[-1])
    before = output.read_bytes()
    assert "cannot be written" in refused(*arguments.split(), **limited(resource.RLIMIT_FSIZE, 2000))
    assert output.read_bytes() == before
    assert not drafts()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_standard_output_is_an_error():
    with open("/dev/full", "wb") as full:
        assert "No space left" in refused("evaluate", "model.npz", "test.arff", stdout=full)


@pytest.mark.parametrize(
    "arguments", ["mask train.arff --rate 0.1", "train masked.arff", "info model.npz", "cv train.arff"]
)
def test_a_closed_pipe_ends_the_command_quietly(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    assert run(*arguments.split(), "-q", stdout=writer, status=141).stderr == ""
    os.close(writer)


def test_two_runs_on_one_path_leave_one_whole_file(large):
    processes = [start("mask", large, "--rate", rate, "-o", "out.arff", "-q") for rate in (0.2, 0.7)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [(b"", 0)] * 2
    assert (slr.read("out.arff").Y == 0).mean() in (0.2, 0.7)


def test_a_replaced_file_keeps_its_permissions_and_its_link():
    Path("model.npz").chmod(0o600)
    Path("link.npz").symlink_to("model.npz")
    run("train", "masked.arff", "--method", "llsf", "-o", "link.npz")
    assert Path("model.npz").stat().st_mode & 0o777 == 0o600
    assert slr.load("model.npz").settings.method == "llsf"


def altered(meta=(), **arrays):
    with np.load("model.npz") as archive:
        fields = dict(archive) | {"meta": json.dumps(json.loads(archive["meta"].item()) | dict(meta))} | arrays
    np.savez("bad.npz", **{name: value for name, value in fields.items() if value is not None})


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda: written("bad.npz", Path("model.npz").read_bytes()[:-500]), "truncated"),
        (lambda: written("bad.npz", "text"), "no NPZ"),
        (lambda: written("bad.npz", ""), "empty"),
        (lambda: np.savez("bad.npz", W=np.eye(2)), "not written by slrlsf"),
        (lambda: altered({"format_version": 99}), "newer"),
        (lambda: altered(W=None), "lacks 'W'"),
        (lambda: altered(b=np.ones(2)), "wrong shape"),
        (lambda: altered(b=np.full(6, np.nan)), "NaN"),
        (lambda: altered(b=np.array([print] * 6)), "pickled"),
        (lambda: altered({"schema": {"columns": ["one"], "spelling": {}}}), "damaged"),
        (lambda: slr.save(slr.recover(slr.read("masked.arff")), "bad.npz"), "soft labels"),
    ],
)
def test_bad_artifacts_are_refused_with_the_reason(spoil, reason):
    spoil()
    assert reason in refused("predict", "bad.npz", "test.arff")


def boastful_npz():
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    with zipfile.ZipFile("big.npz", "w") as archive:
        archive.writestr("W.npy", header.getvalue())
    return ["big.npz"]


def packed_npz():
    np.savez_compressed("big.npz", W=np.zeros(2**24))
    return ["big.npz"]


def laughs():
    entities = "".join(f'<!ENTITY e{k + 1} "{f"&e{k};" * 10}">' for k in range(9))
    return [
        "train.arff",
        "--labels",
        written("l.xml", f'<!DOCTYPE l [<!ENTITY e0 "ha">{entities}]><label name="&e9;"/>'),
    ]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: [written("big.arff", HEAD + b"1" * (2**25 + 2**19))], "line 5: the line passes the limit"),
        (lambda: [written("big.arff.gz", gzip.compress(HEAD) + gzip.compress(b"{}\n" * 2**22) * 400)], "limit"),
        (
            lambda: [
                written(
                    "big.arff", b"@relation r\n" + b"".join(b"@attribute a%d real\n" % k for k in range(2 * 10**6 + 1))
                )
            ],
            "attributes",
        ),
        (boastful_npz, "claims more"),
        (packed_npz, "limit"),
        (laughs, "not expanded"),
    ],
)
def test_input_past_a_limit_is_refused_within_bounded_memory(make, reason):
    message = refused("info", *make(), **limited(resource.RLIMIT_AS, 2**31))
    assert reason in message


@pytest.mark.parametrize(
    "arguments",
    [
        "mask train.arff --rate 0.3 -o out.arff",
        "softlabel masked.arff -o soft.npz",
        "train masked.arff -o out.npz",
        "predict model.npz test.arff -o out.csv",
        "evaluate model.npz test.arff",
        "info masked.arff",
        "explain model.npz --plot out.png",
        "split train.arff",
        "convert train.arff --encode -o out.libsvm",
        "cv train.arff --folds 2 --jobs 2 -o out.csv",
        "compare r.csv --html out.html",
    ],
)
def test_cron(arguments):
    written("r.csv", "dataset,method,missing_rate,fold,coverage\né,音,0,1,2\né,音,0.5,1,2\n")
    environment = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "HOME": "/dev/null"}
    done = run(*arguments.split(), "--quiet", env=environment, stdin=subprocess.DEVNULL)
    assert done.stderr == ""
    assert done.stdout or Path(arguments.split()[-1]).stat().st_size


def on_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    with start(*arguments, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}) as process:
        os.close(theirs)
        chunks = []
        try:
            while chunk := os.read(ours, 4096):
                chunks.append(chunk)
        except OSError:
            pass
    os.close(ours)
    return process.returncode, b"".join(chunks).decode()


def test_a_terminal_gets_progress_but_no_binary_output():
    status, shown = on_a_terminal("train", "masked.arff")
    assert status == 2
    assert "-o FILE.npz" in shown
    status, shown = on_a_terminal("cv", "train.arff", "--rate", "0,0.2,0.4", "--jobs", 2, "-o", "r.csv")
    assert status == 0
    assert "Cross-validating" in shown


def test_markup_and_control_characters_print_as_text():
    name = "[/red]\x1b]0;title\x07"
    written("odd.arff", Path("masked.arff").read_text().replace("jazz", f"'{name}'").replace("swing", "[bold]s"))
    outputs = [run("train", "odd.arff", "-o", "odd.npz").stderr, refused("train", "odd.arff", "--ignore", name)]
    for arguments in ("explain odd.npz", "evaluate odd.npz odd.arff --per-label"):
        outputs.append(run(*arguments.split()).stdout.decode())
    assert not any("\x1b" in text or "\x07" in text for text in outputs)
    assert all(r"[/red]\x1b]0;title\x07" in text for text in outputs[1:])
    assert "[bold]s" in outputs[2]


@pytest.mark.parametrize("arguments", ["--help", "train --help", "--version"])
def test_help_follows_the_statuses_of_other_output(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    assert run(*arguments.split(), stdout=writer, status=141).stderr == ""
    os.close(writer)
    with open("help.txt", "wb") as full:
        assert "cannot be written" in refused(*arguments.split(), stdout=full, **limited(resource.RLIMIT_FSIZE, 5))
