"""Which attributes are labels: MULAN's XML files and MEKA's `-C`."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.parsers import expat

from .. import limits
from ..data.table import Table
from ..errors import InputError, quoted
from ..reading.request import LabelChoice
from .streams import PathLike, reading, stem_and_suffix, write_text

_SPLIT = re.compile(r"(?:[-_](?:train|test)|_training)$")
_COUNT = re.compile(r"(?<!\S)-[Cc]\s+([-+]?\d{1,18})(?=\s|$|-weka\.)")
_MOVING_FILTER = re.compile(
    r"weka\.filters\.\w+\.attribute\.(Remove|Reorder|AttributeSelection|Add|Copy|NominalToBinary|StringToWordVector"
    r"|PrincipalComponents|Random|PartitionedMultiFilter)"
)
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
)


def find_labels(table: Table, choice: LabelChoice | None, path: Path | None) -> tuple[list[str], str] | None:
    """The names of the labels and how they were found, or None if nothing names them."""
    count = _trustworthy_count(table.relation)
    if choice is None and (xml := sidecar(path)):
        choice = xml_choice(xml)
    if choice is None and count is not None:
        choice = LabelChoice(f"-C {count} in the relation name", count)
    if choice is None:
        return None
    labels = choice.among(table.names, table.source)
    # One of the two is out of date, and a label that was left among the features would give the others away.
    if choice.xml and count and abs(count) != len(labels):
        raise InputError(
            f"{choice.how}: names {len(labels)} labels, but the relation name of {table.source} has -C {count}; "
            f"correct or remove the one that is out of date, or pass `labels={count}`"
        )
    return labels, choice.how


def _trustworthy_count(relation: str) -> int | None:
    options = relation.partition(":")[2]
    match = _COUNT.search(options)
    return int(match[1]) if match and not _MOVING_FILTER.search(options, match.end()) else None


def unnamed_labels(table: Table) -> InputError:
    stale = _COUNT.search(table.relation.partition(":")[2])
    reason = ", since a Weka filter moved attributes after the -C in its relation name was written" if stale else ""
    return InputError(
        f"{table.source}: cannot tell which attributes are labels{reason}. Pass `labels='FILE.xml'` or `labels=N` "
        "(the first N attributes; -N for the last), put a MULAN XML of the same stem beside the file, "
        "or write -C N in the relation name, as in 'birds: -C -19'"
    )


def xml_choice(path: PathLike) -> LabelChoice:
    return LabelChoice(str(path), names=tuple(read_xml(path)), xml=True)


def sidecar(path: Path | None) -> Path | None:
    """The XML file that belongs to a data file, if there is one."""
    if path is None:
        return None
    stem = stem_and_suffix(path)[0]
    plain = stem.removesuffix("-sparse")
    candidates = (path.with_name(f"{name}.xml") for name in (stem, plain, _SPLIT.sub("", plain)))
    return next((xml for xml in candidates if xml.is_file()), None)


def read_xml(path: PathLike) -> list[str]:
    names: dict[str, None] = {}

    def element(tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "label":
            if "name" not in attributes:
                raise source.error(parser.CurrentLineNumber, 'a label has no name; write <label name="...">')
            names[attributes["name"]] = None

    def entity(*_: object) -> None:
        raise source.error(parser.CurrentLineNumber, "entity declarations are not expanded; write the names out")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EntityDeclHandler = element, entity
    with reading(path) as source:
        content = source.stream.read(limits.XML_BYTES + 1)
        if len(content) > limits.XML_BYTES:
            raise InputError(f"{source.name}: passes the limit of {limits.XML_BYTES:,} bytes for a label file")
        try:
            parser.Parse(content, True)
        except InputError:
            raise
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise InputError(f"{source.name}: is not a MULAN XML file in UTF-8 ({error})") from None
    if not names:
        raise InputError(f'{path}: names no labels; a MULAN file lists each as <label name="...">')
    return list(names)


def needed_xml(path: PathLike, labels: Sequence[str], ordered: bool = False) -> Path | None:
    """Where the XML of a data file is still to be written. One that names other labels is never replaced."""
    xml = Path(path).with_name(f"{stem_and_suffix(path)[0]}.xml")
    if odd := next(filter(_NOT_IN_XML.search, labels), None):
        raise InputError(f"{xml}: XML cannot hold the control character in the label {quoted(odd)}; rename it")
    if not xml.exists():
        return xml
    found = read_xml(xml)
    if found != list(labels) if ordered else set(found) != set(labels):
        raise InputError(f"{xml}: already exists and names other labels; choose another output name or remove it")
    return None


def write_xml(path: PathLike, labels: Sequence[str]) -> None:
    elements = "".join(f'  <label name="{name.translate(_ENTITIES)}"></label>\n' for name in labels)
    head = '<?xml version="1.0" encoding="utf-8"?>\n<labels xmlns="http://mulan.sourceforge.net/labels">\n'
    write_text(path, f"{head}{elements}</labels>\n")
