"""Fuzz the ARFF reader with atheris. Every input must end in a refusal, or in data that survives being written.

usage: python tests/fuzz_arff.py CORPUS_FOLDER tests/data/arff-cases -max_total_time=600
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["slrlsf_cli"]):
    import slrlsf_cli.api as slr
    from slrlsf_cli.formats.arff.reader import read_header, read_table
    from slrlsf_cli.formats.arff.writer import write_table
    from slrlsf_cli.formats.streams import reading
    from slrlsf_cli.reading.request import Request


def table_of(path):
    with reading(path) as source:
        return read_table(source, *read_header(source), Request(as_typed=True))


def check(content):
    given, again = Path(folder, "given.arff"), Path(folder, "again.arff")
    given.write_bytes(content)
    try:
        table = table_of(given)
        slr.read(given)
    except slr.InputError:
        return
    with again.open("wb") as file:
        write_table(table, file)
    # A date that a sparse row leaves out is written as unknown.
    dates = [attribute.name for attribute in table.attributes if attribute.kind == "date"]
    assert table_of(again).without(dates).decoded() == table.without(dates).decoded()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        atheris.Setup(sys.argv, check)
        atheris.Fuzz()
