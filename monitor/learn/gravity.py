"""Training the gravity model, and measuring it on rows that it did not see."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from monitor.events.gravity import GravityModel
from monitor.learn.gravity_data import GRADES, Written, read_graded, read_ordinary, with_other_tolls
from monitor.learn.gravity_network import fit
from monitor.learn.labelled import Example, hold_out
from monitor.learn.results import Cell, ResultTable

HELD_OUT = 0.1


def rebuild(graded_file: Path, ordinary_file: Path, out: Path, seed: int) -> list[ResultTable]:
    """Write a new model to `out`, and return how it does on the held-out rows."""
    graded = read_graded(graded_file)
    known = {row.text for row in graded}
    ordinary = read_ordinary(ordinary_file)
    graded, graded_held_out = hold_out(graded, HELD_OUT)
    ordinary, ordinary_held_out = hold_out([r for r in ordinary if r.text not in known], HELD_OUT)

    written = Written.shipped()
    rows = [*graded, *ordinary, *written.examples(graded, seed), *with_other_tolls(graded, seed)]
    titles, grades = [row.text for row in rows], [int(row.label) for row in rows]
    fit(titles, grades, written.same_words(), seed).save(out)
    return _measure(GravityModel(out), graded_held_out, ordinary_held_out)


def _measure(
    model: GravityModel, graded: Sequence[Example], ordinary: Sequence[Example]
) -> list[ResultTable]:
    groups = {f"grade {n}": [row for row in graded if row.label == n] for n in GRADES}
    lines: list[list[Cell]] = []
    for name, rows in {**groups, "all graded": graded, "ordinary news": ordinary}.items():
        if rows:
            given = np.array(model.gravity([row.text for row in rows]))
            error = np.sqrt(np.mean((given - [int(row.label) for row in rows]) ** 2))
            figures = given.mean(), error, (given >= 1.5).mean()
            lines.append([name, len(rows), *map(float, figures)])
    header = "rows", "count", "mean gravity", "RMS error", "share at 1.5 or more"
    return [ResultTable("Gravity of the held-out rows", header, lines)]
