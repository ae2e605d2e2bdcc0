"""Write invented support tickets: a few phrases about one or two problems, with a typo now and then.

usage: python sample_data/generate_tickets.py [FOLDER]
"""

import csv
import sys
from pathlib import Path

import numpy as np

PHRASES = {
    "billing": ["I was charged twice", "the invoice is wrong", "my card was billed again", "why did the price go up"],
    "refund": ["I want my money back", "please refund the order", "when will I be refunded", "can you reimburse me"],
    "login": ["I cannot sign in", "my password is rejected", "the reset link never came", "my account is locked"],
    "delivery": ["the parcel has not arrived", "where is my order", "it went to an old address", "tracking is stuck"],
    "bug": ["the app crashes", "the page stays blank", "I get an error when I save", "the export freezes"],
    "cancel": ["close my account", "I want to end my subscription", "stop the renewal", "cancel the order"],
}
OPENINGS = ["", "", "Hello,", "Hi there,", "Good morning.", "Second time I write:"]
ASIDES = ["", "", "since Monday", "on my phone", "after the update", "this month", "for no reason"]
ENDINGS = ["", "", "Thanks.", "Please help!", "Any idea?", "It is urgent."]
N_TAGGED, N_NEW = 400, 20


def ticket(rng: np.random.RandomState) -> tuple[str, list[str]]:
    tags = sorted(rng.choice(list(PHRASES), rng.choice([1, 2], p=[0.6, 0.4]), replace=False))
    problems = [f"{rng.choice(PHRASES[tag])} {rng.choice(ASIDES)}".strip() for tag in rng.permutation(tags)]
    text = f"{rng.choice(OPENINGS)} {' and '.join(problems)}. {rng.choice(ENDINGS)}".strip()
    if rng.random_sample() < 0.3:
        dropped = rng.randint(len(text))
        text = text[:dropped] + text[dropped + 1 :]
    return text, tags


def generate(folder: Path) -> None:
    rng = np.random.RandomState(0)
    rows = [(f"T{k + 1:04}", *ticket(rng)) for k in range(N_TAGGED + N_NEW)]
    sheets = {
        "tickets.csv": [("id", "text", "tags"), *((id, text, ";".join(tags)) for id, text, tags in rows[:N_TAGGED])],
        "new-tickets.csv": [("id", "text"), *(row[:2] for row in rows[N_TAGGED:])],
    }
    for name, lines in sheets.items():
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, lineterminator="\n").writerows(lines)


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
