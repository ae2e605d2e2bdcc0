from typing import Annotated, Any

from ..errors import InputError
from .options import FIT_OPTIONS, METHOD_OPTIONS, Data, Format, Jobs, Labels, Output, Quiet, given, option, with_options
from .paths import checked_format
from .terminal import watching

EXAMPLE = "slrlsf softlabel masked.arff -o soft.npz"


@with_options(METHOD_OPTIONS, FIT_OPTIONS)
def run(
    data: Data,
    hard: Annotated[bool, option("Write the data with each unknown label filled by 0 or 1.", None, "--hard")] = False,
    suspects: Annotated[int | None, option("Write a CSV of the K known labels most likely wrong.", "K")] = None,
    labels: Labels = None,
    output: Output = "-",
    format: Format = None,
    jobs: Jobs = None,
    quiet: Quiet = False,
    **options: Any,
) -> None:
    """Recover missing labels, or find mistaken ones."""
    from .. import fitting
    from ..formats.inputs import read
    from ..formats.outputs import save, save_suspects

    if hard and suspects is not None:
        raise InputError("--hard and --suspects write different files; run the command once for each")
    allowed = ("csv",) if suspects is not None else ("arff", "csv") if hard else ("npz", "arff")
    format = checked_format(output, format, allowed, data, labels)
    with watching(quiet) as monitor:
        dataset = read(data, labels=labels, ignored=options["ignore"] or (), monitor=monitor)
        options = given(options) | {"jobs": jobs, "monitor": monitor}
        if suspects is not None:
            found = fitting.suspects(dataset, suspects, **options)
        else:
            result = (fitting.fill if hard else fitting.recover)(dataset, **options)
    if suspects is not None:
        save_suspects(found, dataset, options.get("ignore", ()), output)
    else:
        save(result, output, format=format, data=dataset)
        monitor.note(f"{'filled' if hard else 'scored'} {(dataset.Y == 0).sum():,} unknown labels")
