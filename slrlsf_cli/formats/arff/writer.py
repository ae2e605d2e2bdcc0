"""A table as an ARFF file."""

from collections.abc import Iterable
from typing import IO

from ...data.table import Attribute, Table
from ..numbers import Speller
from .syntax import quote


def write_arff(table: Table, file: IO[bytes], comments: Iterable[str] = ()) -> None:
    lines = [f"%{comment}" for comment in comments]
    lines += [f"@relation {quote(table.relation)}", ""]
    lines += [f"@attribute {quote(attribute.name)} {_type(attribute)}" for attribute in table.attributes]
    file.write("\n".join([*lines, "", "@data", ""]).encode())
    if table.sparse:
        for rows in Speller(table, quote, "?", [f"{j} " for j in range(len(table.attributes))]).sparse_blocks():
            file.write(("{" + "}\n{".join(map(",".join, rows)) + "}\n").encode())
    else:
        for block in Speller(table, quote, "?").dense_blocks():
            file.write(("\n".join(map(",".join, block)) + "\n").encode())


def _type(attribute: Attribute) -> str:
    if attribute.kind == "nominal":
        return "{" + ",".join(map(quote, attribute.values)) + "}"
    return f"date {quote(attribute.date_format)}" if attribute.date_format else attribute.kind
