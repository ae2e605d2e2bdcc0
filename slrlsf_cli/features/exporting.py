"""A table's features as numeric attributes, for formats and programs that take only numbers."""

from collections.abc import Callable
from dataclasses import replace

from ..data.cells import Cells
from ..data.schema import Schema
from ..data.table import Attribute, Table
from ..monitor import SILENT
from ..numerics.parts import joined
from .encoding import Encoder
from .vocabulary import learn_words


def numeric_form(schema: Schema, training: Table) -> Callable[[Table], Table]:
    """Learned from one table, for it and others like it. Numbers and categories are encoded but not scaled."""
    encoder = Encoder.fit(schema, training)
    vocabularies = [learn_words(name, training.strings(name))[0] for name in schema.names("text")]
    names = [*encoder.names, *(name for own in vocabularies for name in own.names)]

    def convert(table: Table) -> Table:
        cells = encoder.encode(table)
        for own in vocabularies:
            cells = cells.beside(Cells.from_matrix(joined([own.matrix(table.strings(own.column), SILENT)])))
        attributes, sparse = tuple(map(Attribute, names)), table.sparse or bool(vocabularies)
        return replace(table, attributes=attributes, cells=cells, sparse=sparse, verbatim=None, sheet=None)

    return convert
