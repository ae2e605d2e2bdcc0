"""Stand in for a person: answer the cells that `slrlsf suggest` lists for ticks.csv, from the true labels.

usage: python sample_data/answer.py QUESTIONS.csv > ANSWERS.csv
"""

import csv
import sys
from pathlib import Path

from generate import PLANTED

lines = [line for path in Path(__file__).parent.glob("tracks-*.arff") for line in path.read_text().splitlines()]
rows = [line.split(",") for line in lines if line.startswith("track-")]
truth = {row[0]: dict(zip(PLANTED, row[-len(PLANTED) :], strict=True)) for row in rows}

with open(sys.argv[1], newline="", encoding="utf-8") as file:
    questions = list(csv.DictReader(file))
writer = csv.DictWriter(sys.stdout, list(questions[0]), lineterminator="\n")
writer.writeheader()
writer.writerows(own | {"answer": truth[own["track"]][own["label"].removeprefix("tag_")]} for own in questions)
