"""A table or a data set as an ARFF file."""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO

from ...arrays import row_blocks
from ...data.dataset import Dataset
from ...data.table import Attribute, Table
from ..fill_marks import marks_of
from ..spelling import Speller
from .syntax import FILLED_COMMENT, as_comments, quote


def write(data: Dataset, file: IO[bytes]) -> None:
    table = joined(data.features, data.label_table(), data.labels_first)
    write_table(table, file, as_comments(FILLED_COMMENT, marks_of(data)))


def joined(features: Table, labels: Table, labels_first: bool, tag: str = "") -> Table:
    """One table, whose relation name says where the labels are."""
    count = len(labels.attributes)
    name = features.relation.partition(":")[0].partition("-weka.")[0] or "data"
    relation = f"{name}{tag}: -C {count if labels_first else -count}" if count else name
    table = labels.beside(features) if labels_first else features.beside(labels)
    return replace(table, relation=relation, sparse=features.sparse)


def write_table(table: Table, file: IO[bytes], comments: Iterable[str] = ()) -> None:
    lines = [f"%{comment}" for comment in comments]
    lines += [f"@relation {quote(table.relation)}", ""]
    lines += [f"@attribute {quote(attribute.name)} {_type(attribute)}" for attribute in table.attributes]
    file.write("\n".join([*lines, "", "@data", ""]).encode())
    if table.sparse:
        for rows in Speller(table, quote, "?", [f"{j} " for j in range(len(table.attributes))]).sparse_blocks():
            file.write(("{" + "}\n{".join(map(",".join, rows)) + "}\n").encode())
    else:
        speller = Speller(table, quote, "?")
        for span in row_blocks(table.n_rows, len(table.attributes)):
            file.write(("\n".join(map(",".join, speller.dense_rows(span))) + "\n").encode())


def _type(attribute: Attribute) -> str:
    if attribute.kind == "nominal":
        return "{" + ",".join(map(quote, attribute.values)) + "}"
    return f"date {quote(attribute.date_format)}" if attribute.date_format else attribute.kind
