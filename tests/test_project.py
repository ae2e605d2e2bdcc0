"""The docs, the samples and the layering stay true."""

import ast
import json
import re
import runpy
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from types import ModuleType

import pytest
from helpers import ROOT, SAMPLES, rows_of, run, shell

import slrlsf_cli as slr
from slrlsf_cli import methods
from slrlsf_cli.cli import COMMANDS

DOCS = ROOT / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def checkout(here):
    shutil.copytree(SAMPLES, "sample_data")


def test_the_walkthrough(checkout):
    shell("".join(blocks(DOCS / "walkthrough.md", "sh")))
    assert {row["tag_dance"] for row in rows_of("filled.csv")[450:]} == {"x", "0", ""}
    assert rows_of("predicted.csv")[-1]["track"] == "track-600"
    assert all(row["tags"] for row in rows_of("predicted.csv"))
    metrics = json.loads(Path("metrics.json").read_text())
    assert 120 < metrics["rows"] < 180
    assert "untouched" in metrics["blanks"]
    assert not Path("candidate.npz").exists()


def test_the_examples_of_text(checkout):
    assert "text: refund" in shell(blocks(DOCS / "text.md", "sh")[0]).stdout
    assert len(Path("tagged.csv").read_text().splitlines()) == 21


def test_the_examples_of_a_study(checkout):
    shell("".join(blocks(DOCS / "studies.md", "sh")))
    assert "Ours" in Path("tables.tex").read_text()
    assert Path("figures/recovery_auc-sensitivity-alpha.pdf").exists()
    subprocess.run([sys.executable, "-c", blocks(DOCS / "studies.md", "python")[0]], check=True)


def test_the_python_examples(checkout):
    names = {}
    exec("".join(blocks(DOCS / "python.md", "python")), names)
    assert names["filled"].shape == (300, 3)


def test_the_readme_shows_what_its_pipeline_prints(checkout):
    command, shown = blocks(ROOT / "README.md", "console")[0].split("\n", 1)
    printed = dict(re.findall(r"(\w+) +(\d\.\d{4})", shell(command.removeprefix("$ ")).stdout))
    figures = re.findall(r"(\w+) +(\d\.\d{4})", shown)
    assert len(figures) >= 5
    assert all(float(printed[name]) == pytest.approx(float(value), abs=0.02) for name, value in figures)


def test_the_example_of_a_new_method_works(monkeypatch, masked, tracks_test):
    module = ModuleType("slrlsf_cli.methods.ridge")
    exec(blocks(DOCS / "architecture.md", "python")[0], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.setattr(methods, "NAMES", (*methods.NAMES, "ridge"))
    assert slr.evaluate(slr.train(masked, method="ridge"), tracks_test).metrics["average_precision"] > 0.85


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_option_is_documented(command):
    manual = "".join((DOCS / name).read_text(encoding="utf-8") for name in ("commands.md", "formats.md", "sheets.md"))
    options = re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(command, "--help").stdout.decode(), re.MULTILINE)
    assert f"\n## {command}\n" in manual
    assert [option for option in options if option not in manual] == []


def test_the_samples_are_what_their_script_writes(tmp_path):
    for script in ("generate.py", "generate_tickets.py"):
        runpy.run_path(SAMPLES / script)["generate"](tmp_path)
    assert [path.name for path in tmp_path.iterdir() if path.read_text() != (SAMPLES / path.name).read_text()] == []


def test_imports_run_one_way():
    lines = re.findall(
        r"^\| (`.*?`) \|", (DOCS / "architecture.md").read_text(encoding="utf-8").split("##")[0], re.MULTILINE
    )
    order = [name for line in lines for name in re.findall(r"`(\w+)", line)]
    package = ROOT / "slrlsf_cli"
    for path in set(package.rglob("*.py")) - set(package.glob("__*")):
        parts = path.relative_to(package).with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts):
                for name in [node.module] if node.module else [alias.name for alias in node.names]:
                    assert order.index(name.split(".")[0]) <= order.index(parts[0]), (path, name)


def test_light_commands_import_nothing_heavy(here):
    script = """
        import sys
        import typer
        from slrlsf_cli.cli import run
        typers_own = set(sys.modules)
        run(["--help"])
        assert "numpy" not in sys.modules
        assert run(["train", "train.arff", "-o", "model.npz"]) == 0
        print("loaded:", *{"scipy", "sklearn", "joblib", "rich", "matplotlib"} & set(sys.modules) - typers_own)
    """
    done = subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True, check=True)
    assert done.stdout.endswith("loaded:\n")


def test_the_repository_holds_no_stray_or_large_file():
    if not (ROOT / ".git").exists():
        pytest.skip("not a checkout")
    tracked = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, text=True).stdout.split("\0")[
        :-1
    ]
    at_top = {name for name in tracked if "/" not in name and not name.startswith(".")}
    assert at_top <= {"CHANGELOG.md", "Makefile", "README.md", "pyproject.toml"}
    assert [name for name in tracked if (ROOT / name).exists() and (ROOT / name).stat().st_size > 2**20] == []
