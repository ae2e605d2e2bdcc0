from dataclasses import replace
from typing import Annotated, Any

from ..errors import InputError, listed, require_choice
from .options import Data, Format, Labels, Output, Quiet, given, option, with_options
from .paths import checked_format
from .terminal import watching

EXAMPLE = "slrlsf convert tickets.csv --id ticket --labels 'tag_*' -o tickets.arff"

_READ_OPTIONS = {
    "input_format": Annotated[str | None, option("Of the input, where its suffix does not say.", "NAME", "--from")],
    "ids": Annotated[list[str] | None, option("CSV: a column to keep as text. Repeatable.", "COLUMN", "--id")],
    "tags": Annotated[str | None, option("CSV: the one column that lists each row's labels.", "COLUMN")],
    "tag_separator": Annotated[str | None, option("CSV: between tags. Default: whichever of ; | , occurs.", "TEXT")],
    "untagged": Annotated[str | None, option("CSV: what a tag not listed is. Default: absent.", "absent|unknown")],
    "features": Annotated[str | None, option("CSV: add these features, row by row.", "X.npy|X.npz")],
    "delimiter": Annotated[str | None, option("CSV: between cells. Default: found from the file.", "CHAR|tab")],
    "decimal": Annotated[str | None, option("CSV: the decimal mark. Default: found from the file.", ".|,")],
    "header_line": Annotated[int | None, option("CSV: the line of the header. Default: found from the file.", "N")],
    "part": Annotated[str | None, option(".mat: which rows, where it has two parts.", "train|test|all")],
    "orientation": Annotated[str | None, option(".mat: labels-by-rows or rows-by-labels.", "NAME")],
    "zero": Annotated[str | None, option(".mat: what a target of 0 is. Default: unknown beside -1.", "absent|unknown")],
    "n_features": Annotated[int | None, option("LIBSVM: the number of features, if the last are unused.", "N")],
}


@with_options(_READ_OPTIONS)
def run(
    data: Data,
    labels: Labels = None,
    output: Output = "-",
    format: Format = None,
    sparse: Annotated[
        bool | None, option("How to spell rows. Default: as the input.", None, "--sparse/--dense")
    ] = None,
    style: Annotated[str | None, option("Put labels last (mulan) or first (meka).", "mulan|meka")] = None,
    ignore: Annotated[list[str] | None, option("Leave this attribute out. Repeatable.", "ATTRIBUTE")] = None,
    encode: Annotated[bool, option("Make every feature numeric, as train does.", None, "--encode")] = False,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Convert between ARFF, CSV, .mat and LIBSVM. What would lose a value is refused."""
    from ..data.table import text_number
    from ..features.encoding import Encoder, encoded
    from ..formats.inputs import read
    from ..formats.options import DATA_FORMATS
    from ..formats.outputs import save

    format = checked_format(output, format, DATA_FORMATS, data, labels, options["features"])
    require_choice("--style", style or "mulan", ("mulan", "meka"))
    if sparse is not None and format not in ("arff", "mat"):
        raise InputError(f"--sparse and --dense apply to ARFF and .mat, not to {format}")
    with watching(quiet) as monitor:
        dataset = read(data, labels=labels, monitor=monitor, **given(options))
    features = dataset.features.without(dataset.features.select(dict.fromkeys(ignore or ())).names)
    if encode:
        features = encoded(Encoder.fit(features, (), monitor), features)
    features = features if sparse is None else replace(features, sparse=sparse)
    first = dataset.labels_first if style is None else style == "meka"
    save(replace(dataset, features=features, labels_first=first), output, format=format)
    coded = [a.name for a in features.attributes if len(a.values) > 2 and None not in map(text_number, a.values)]
    if coded and format != "arff":
        monitor.note(f"{format} cannot declare that these numbers are categories; see --encode: {listed(coded)}")
    monitor.note(
        f"wrote {dataset.n_rows:,} rows, {len(features.names):,} attributes and {len(dataset.labels):,} labels"
    )
