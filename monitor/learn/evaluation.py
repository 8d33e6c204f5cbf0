"""Measuring a model file on labelled headlines, as the daemon would label them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from monitor.core.emotions import EMOTIONS
from monitor.emotion.classifier import Classifier
from monitor.learn.labelled import Example, emotion_numbers
from monitor.learn.metrics import Confusion, calibration_error
from monitor.learn.results import Cell, ResultTable
from monitor.text.clean import clean_title

MIN_OUTLET_ROWS = 100
MEASURES: dict[str, Callable[[Confusion], float]] = {
    "accuracy": attrgetter("accuracy"),
    "macro-F1": attrgetter("macro_f1"),
    "negative F1": attrgetter("negative_f1"),
    "share error, points": attrgetter("share_error"),
}


@dataclass(frozen=True)
class Evaluation:
    confusion: Confusion
    calibration_error: float
    by_outlet: dict[str, Confusion]


def evaluate(classifier: Classifier, rows: Sequence[Example]) -> Evaluation:
    probabilities = classifier.probabilities([clean_title(row.text) for row in rows])
    given = classifier.decide(probabilities)
    pairs: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for row, emotion in zip(rows, given, strict=True):
        pairs[row.outlet].append((row.label, emotion))
    return Evaluation(
        Confusion.of([row.label for row in rows], given, EMOTIONS),
        calibration_error(probabilities, emotion_numbers(rows)),
        {
            outlet: Confusion.of([true for true, _ in own], [said for _, said in own], EMOTIONS)
            for outlet, own in sorted(pairs.items())
            if outlet and len(own) >= MIN_OUTLET_ROWS
        },
    )


def result_tables(result: Evaluation) -> list[ResultTable]:
    tables = [_overall(result), _by_emotion(result.confusion)]
    if len(result.by_outlet) > 1:
        rows = [
            [outlet, int(own.support.sum()), *(_cell(of(own)) for of in MEASURES.values())]
            for outlet, own in result.by_outlet.items()
        ]
        title = f"Outlets with at least {MIN_OUTLET_ROWS} rows"
        tables.append(ResultTable(title, ["outlet", "rows", *MEASURES], rows))
    return tables


def comparison_table(old: Evaluation, new: Evaluation) -> ResultTable:
    rows: list[list[Cell]] = [
        [name, *_with_interval(old.confusion, of), *_with_interval(new.confusion, of)]
        for name, of in MEASURES.items()
    ]
    return ResultTable(
        f"On {int(new.confusion.support.sum()):,} held-out rows, with 95% bootstrap intervals",
        ["measure", "old", "old low", "old high", "new", "new low", "new high"],
        rows,
    )


def _overall(result: Evaluation) -> ResultTable:
    rows: list[list[Cell]] = [
        [name, *_with_interval(result.confusion, of)] for name, of in MEASURES.items()
    ]
    rows.append(["calibration error", result.calibration_error, None, None])
    title = f"On {int(result.confusion.support.sum()):,} rows, with 95% bootstrap intervals"
    return ResultTable(title, ["measure", "value", "low", "high"], rows)


def _by_emotion(confusion: Confusion) -> ResultTable:
    header: list[str] = ["emotion", "rows"]
    columns = []
    given = confusion.counts.sum(axis=0)
    for name, out_of in [
        ("precision", given),
        ("recall", confusion.support),
        ("F1", given + confusion.support),
    ]:
        of = attrgetter(name.lower())
        header += [name, f"{name[0].upper()} low", f"{name[0].upper()} high"]
        columns += list(np.where(out_of > 0, [of(confusion), *confusion.interval(of)], np.nan))
    rows = [
        [emotion, int(support), *map(_cell, values)]
        for emotion, support, *values in zip(EMOTIONS, confusion.support, *columns, strict=True)
    ]
    return ResultTable("By emotion", header, rows)


def _with_interval(confusion: Confusion, of: Callable[[Confusion], float]) -> list[Cell]:
    return [_cell(value) for value in (of(confusion), *confusion.interval(of))]


def _cell(value: float) -> Cell:
    """A measure that the rows cannot give is an empty cell, never 0."""
    return None if np.isnan(value) else float(value)
