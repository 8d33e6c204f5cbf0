"""How far labellers agree, and the labels that most of them gave."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from monitor.core.emotions import EMOTIONS, Emotion
from monitor.core.errors import InputError
from monitor.files.header import TEXT_HEADERS
from monitor.files.tables import TableRow, read_table
from monitor.learn.labelled import LABEL_HEADERS, emotion_named
from monitor.learn.results import Cell, ResultTable
from monitor.text.normalise import normalise

Votes = Sequence[tuple[str, Mapping[str, Emotion]]]
"""Each title, with its label by labeller."""

# Landis and Koch (1977): the highest kappa of each reading.
READINGS = {0.2: "slight", 0.4: "fair", 0.6: "moderate", 0.8: "substantial", 1.0: "almost perfect"}

_VERDICT_HEADERS = frozenset(
    map(normalise, (*LABEL_HEADERS, "second", "final", "final label", "majority label", "gold"))
)
_SKIPPED = ("", "n a", "na")


def fleiss_kappa(counts: ArrayLike) -> float | None:
    """`counts[i, j]` labellers gave row i label j. None if only one label was ever given.

    Rows may have different numbers of labellers, at least two, and each row weighs the same.
    """
    table = np.asarray(counts, float)
    if np.count_nonzero(table.sum(axis=0)) < 2:
        return None
    labellers = table.sum(axis=1, keepdims=True)
    observed = (table * (table - 1) / (labellers * (labellers - 1))).sum(axis=1).mean()
    by_chance = np.square((table / labellers).mean(axis=0)).sum()
    return float((observed - by_chance) / (1 - by_chance))


def reading(kappa: float | None) -> str:
    if kappa is None:
        return "undefined: every label is the same"
    # Kappa is rounded as it is printed, so that 0.600 is never called substantial.
    shown = round(kappa, 3)
    return "poor" if shown < 0 else next(name for top, name in READINGS.items() if shown <= top)


def majority_labels(votes: Votes) -> list[tuple[str, Emotion]]:
    """The titles on which more than half of at least two labellers agree, with that label."""
    return [
        (title, emotion)
        for title, given in _compared(votes)
        for emotion, count in Counter(given.values()).items()
        if 2 * count > len(given)
    ]


def summary(votes: Votes) -> ResultTable:
    compared = _compared(votes)
    if not compared:
        raise InputError("no headline has labels from two labellers")
    counts = [[list(given.values()).count(each) for each in EMOTIONS] for _, given in compared]
    kappa, agreed = fleiss_kappa(counts), len(majority_labels(votes))
    labellers = sorted({name for _, given in compared for name in given})
    columns: dict[str, Cell] = {
        "Fleiss' kappa": kappa,
        "reading": reading(kappa),
        "rows compared": len(compared),
        "majority": agreed,
        "no majority": len(compared) - agreed,
        "too few labels": len(votes) - len(compared),
    }
    return ResultTable(f"Agreement among {', '.join(labellers)}", [*columns], [[*columns.values()]])


def read_votes(path: Path, labellers: Sequence[str] = ()) -> Votes:
    """A title column and a column a labeller: those named, or else those that hold emotions."""
    rows = [r for r in read_table(path, {"title": TEXT_HEADERS}, ("title",)) if r.values["title"]]
    headers = list(dict.fromkeys(header for row in rows for header in row.others))
    if unknown := [name for name in labellers if name not in headers]:
        raise InputError(f"{path} has no column {unknown[0]!r}; it has {headers}")
    named = cache(emotion_named)
    columns = labellers or _without_verdicts(
        [header for header in headers if any(named(row.others.get(header, "")) for row in rows)]
    )
    if len(set(columns)) < 2:
        raise InputError(
            f"{path} needs two or more columns of emotions ({', '.join(EMOTIONS)}), "
            "each headed by a labeller's name"
        )

    def labels(row: TableRow) -> dict[str, Emotion]:
        given = {}
        for column in columns:
            cell = row.others.get(column, "")
            if emotion := named(cell):
                given[column] = emotion
            elif normalise(cell) not in _SKIPPED:
                raise InputError(
                    f"cannot read {path}: line {row.line}: {cell[:40]!r} under {column!r} is not "
                    "an emotion; correct it, or name the labellers' columns with --labeller"
                )
        return given

    return [(row.values["title"], given) for row in rows if (given := labels(row))]


def _compared(votes: Votes) -> Votes:
    return [(title, given) for title, given in votes if len(given) >= 2]


def _without_verdicts(headers: Sequence[str]) -> list[str]:
    """Drop a column such as `majority`, which would inflate kappa; not `label` beside `label 2`."""
    names = [normalise(header) for header in headers]
    return [
        header
        for header, name in zip(headers, names, strict=True)
        if name not in _VERDICT_HEADERS or any(other.startswith(f"{name} ") for other in names)
    ]
