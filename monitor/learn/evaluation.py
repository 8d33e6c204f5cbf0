"""Measuring a model file on labelled headlines, as the daemon would label them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC
from operator import attrgetter

import numpy as np

from monitor.core.emotions import EMOTIONS
from monitor.emotion.classifier import EmotionModel
from monitor.learn.labelled import Example, emotion_numbers, labels_of
from monitor.learn.metrics import RUN_ROWS, Confusion, Floats, calibration_error, share_errors
from monitor.learn.results import Cell, ResultTable
from monitor.sources.dates import read_date
from monitor.text.clean import clean_title

MEASURES: dict[str, Callable[[Confusion], float]] = {
    "accuracy": attrgetter("accuracy"),
    "macro-F1": attrgetter("macro_f1"),
    "negative F1": attrgetter("negative_f1"),
    "share bias, points": attrgetter("share_bias"),
}
RUN_MEASURES = ("share error, points", "signed share error, points")


@dataclass(frozen=True)
class Evaluation:
    confusion: Confusion
    calibration_error: float
    share_errors: Floats

    @property
    def over_runs(self) -> tuple[Cell, Cell]:
        """The values under RUN_MEASURES, which are empty if the rows are too few for one run."""
        errors = self.share_errors
        return (float(abs(errors).mean()), float(errors.mean())) if len(errors) else (None, None)


def evaluate(model: EmotionModel, rows: Sequence[Example]) -> Evaluation:
    probabilities = model.probabilities([clean_title(row.text) for row in rows])
    truth, given = labels_of(rows), model.decide(probabilities)
    return Evaluation(
        Confusion.of(truth, given, EMOTIONS),
        calibration_error(probabilities, emotion_numbers(rows)),
        share_errors(truth, given),
    )


def report(model: EmotionModel, rows: Sequence[Example]) -> tuple[list[ResultTable], Confusion]:
    """The results overall, by emotion and by outlet."""
    try:
        rows, order = sorted(rows, key=lambda row: read_date(row.published, UTC).at), "time"
    except ValueError:
        order = "the file's"
    result = evaluate(model, rows)
    overall: list[list[Cell]] = [
        *([name, *_with_interval(result.confusion, of)] for name, of in MEASURES.items()),
        *([*pair, None, None] for pair in zip(RUN_MEASURES, result.over_runs, strict=True)),
        ["calibration error", result.calibration_error, None, None],
    ]
    title = f"On {len(rows):,} rows in {order} order, with 95% bootstrap intervals"
    tables = [
        ResultTable(title, ["measure", "value", "low", "high"], overall),
        _by_emotion(result.confusion),
    ]
    outlets: list[list[Cell]] = []
    for outlet, count in sorted(Counter(row.outlet for row in rows).items()):
        if outlet and RUN_ROWS <= count < len(rows):
            own = evaluate(model, [row for row in rows if row.outlet == outlet])
            scores = [_cell(of(own.confusion)) for of in MEASURES.values()]
            outlets.append([outlet, count, *scores, *own.over_runs])
    if outlets:
        header = ["outlet", "rows", *MEASURES, *RUN_MEASURES]
        tables.append(ResultTable(f"Outlets with at least {RUN_ROWS} rows", header, outlets))
    return tables, result.confusion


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
