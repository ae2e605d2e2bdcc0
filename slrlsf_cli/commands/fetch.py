from typing import Annotated

from ..errors import printable
from .options import Quiet, argument, option
from .terminal import show, watching

EXAMPLE = "slrlsf fetch birds -o data"


def run(
    name: Annotated[str, argument("The data set. An unknown name lists them all.", "NAME")],
    output: Annotated[str | None, option("Copy the files from the cache to here.", "DIR", "--output", "-o")] = None,
    base_url: Annotated[str | None, option("A mirror of MULAN's repository.", "URL")] = None,
    cache: Annotated[str | None, option("Default: slrlsf in the user's cache folder.", "DIR")] = None,
    quiet: Quiet = False,
) -> None:
    """Download a MULAN benchmark set, verify it, and print its paths."""
    from ..formats.downloads import BASE_URL, fetch

    with watching(quiet) as monitor:
        paths = fetch(name, output, base_url=base_url or BASE_URL, cache=cache, monitor=monitor)
    show("\n".join(printable(str(path)) for path in paths))
