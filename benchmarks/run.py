"""Print the tables of docs/performance.md. Run it on an idle machine.

usage: run.py DATA [SECTION...]

DATA has a folder for each MULAN set, with NAME-train.arff, NAME-test.arff and an XML. Its folder `text`
may hold NAME-train.csv.gz and NAME-test.csv.gz with the columns id, text and tags, and its folder `gaps` such
pairs of tables whose labels are really missing.
"""

import sys
from functools import partial
from pathlib import Path

import accuracy
import fits
import review
import rivals
import scale
import speed
import tables
import text
from harness import in_scratch_folder

SECTIONS = {
    section.__name__: section
    for section in (
        accuracy.accuracy,
        accuracy.suspects,
        rivals.originals,
        rivals.published,
        review.habits,
        review.precision,
        review.suggestions,
        review.forgotten,
        tables.gaps,
        tables.growth,
        text.text_accuracy,
        text.embeddings,
        text.text_speed,
        text.one_row,
        text.text_scale,
        speed.train,
        speed.methods,
        speed.study,
        fits.fits,
        speed.reading,
        speed.pipeline,
        speed.converting,
        scale.commands,
        scale.scale,
    )
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(SECTIONS):
        sys.exit(f"{__doc__}\nSections: {', '.join(SECTIONS)}")
    root = Path(sys.argv[1]).resolve()
    for name in sys.argv[2:] or SECTIONS:
        in_scratch_folder(partial(SECTIONS[name], root))
