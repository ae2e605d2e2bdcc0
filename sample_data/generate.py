"""Write the synthetic MULAN data set `tracks`: invented pieces of music, tagged with moods and genres.

Each label is driven by three planted features, and related labels share one. The other features are noise.

usage: python sample_data/generate.py [FOLDER]
"""

import csv
import sys
from pathlib import Path

import numpy as np

PLANTED = {
    "dance": {"tempo": 1, "beat_strength": 1, "bass": 1},
    "party": {"beat_strength": 1, "loudness": 1, "crowd_noise": 1},
    "rock": {"loudness": 1, "distortion": 1, "guitar": 1},
    "calm": {"loudness": -1, "tempo": -1, "reverb": 1},
    "sad": {"tempo": -1, "minor_key": 1, "strings": 1},
    "jazz": {"swing": 1, "brass": 1, "improvisation": 1},
}
BIAS = {"dance": -1.5, "party": -2.0, "rock": -2.0, "calm": -1.5, "sad": -2.5, "jazz": -3.5}
NOISE = ["duration", "year", "stereo_width", "bitrate", "intro_length", "fade_out", "vocals", "piano", "silence"]
FEATURES = sorted({name for weights in PLANTED.values() for name in weights} | set(NOISE))
FORMATS = ["vinyl", "tape", "digital"]
N_TRAIN, N_TEST, N_TICKED = 400, 200, 450


def generate(folder: Path) -> None:
    # The legacy generator's stream is frozen, so every version of NumPy writes the same files.
    rng = np.random.RandomState(0)
    n_rows = N_TRAIN + N_TEST
    X = rng.standard_normal((n_rows, len(FEATURES))).round(2)
    W = np.array([[weights.get(name, 0) for weights in PLANTED.values()] for name in FEATURES])
    # An energy that no feature shows makes the known labels of a row informative about its others.
    energy = rng.standard_normal((n_rows, 1)) * [1, 1, 0.5, -1, -0.5, 0]
    Y = (2 * X @ W + energy + list(BIAS.values()) + rng.logistic(size=energy.shape) > 0).astype(int)
    formats = rng.choice(FORMATS, n_rows)
    rows = [[f"track-{i + 1:03}", formats[i], *X[i].tolist(), *Y[i].tolist()] for i in range(n_rows)]

    header = ["% Synthetic data, written by generate.py.", "@relation tracks", "", "@attribute track string"]
    header += ["@attribute medium {" + ",".join(FORMATS) + "}", *(f"@attribute {name} numeric" for name in FEATURES)]
    header += [*(f"@attribute {name} {{0,1}}" for name in PLANTED), "", "@data"]
    for side, own in (("train", rows[:N_TRAIN]), ("test", rows[N_TRAIN:])):
        lines = header + [",".join(map(str, row)) for row in own]
        (folder / f"tracks-{side}.arff").write_bytes("\n".join([*lines, ""]).encode())
    elements = "".join(f'  <label name="{name}"></label>\n' for name in PLANTED)
    xml = f'<?xml version="1.0" encoding="utf-8"?>\n<labels xmlns="http://mulan.sourceforge.net/labels">\n{elements}</labels>\n'
    (folder / "tracks.xml").write_bytes(xml.encode())

    halves = np.where(rng.random_sample(Y.shape) < 0.5, "", Y.astype(str))
    ticks = np.where((Y > 0) & (rng.random_sample(Y.shape) < 0.7) & (np.arange(n_rows) < N_TICKED)[:, None], "x", "")
    for sheet, cells in (("half-labelled.csv", halves), ("ticks.csv", ticks)):
        with (folder / sheet).open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(["track", "medium", *FEATURES, *(f"tag_{name}" for name in PLANTED)])
            writer.writerows([*row[: -len(PLANTED)], *own] for row, own in zip(rows, cells, strict=True))


if __name__ == "__main__":
    generate(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
