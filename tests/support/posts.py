"""Small made-up corpora in which one word gives the label away."""

import csv
import random

from monitor.learn.labelled import Example

CUES = {
    "anger": "ظلم",
    "disgust": "قذاره",
    "fear": "رعب",
    "happiness": "مبروك",
    "neutral": "اجتماع",
    "sadness": "دموع",
    "surprise": "عجيب",
}
IRONY_CUES = {"ironic": "عبقري", "literal": "تقرير"}


def nonsense(rng):
    return "".join(rng.sample("جحخدذرزسشصضطظعغقكم", 5))


def cued_rows(cues, each, seed=0):
    """`each` rows a label: its cue among words that tell nothing."""
    rng = random.Random(seed)
    filler = [nonsense(rng) for _ in range(40)]
    return [
        Example(" ".join([cue, *rng.sample(filler, 3)]), label)
        for _ in range(each)
        for label, cue in cues.items()
    ]


def write_table(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_rows(path, rows, header=("title", "emotion")):
    return write_table(path, header, [(row.text, row.label) for row in rows])
