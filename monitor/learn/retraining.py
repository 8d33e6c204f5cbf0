"""Making a model from a team's labels, and judging whether it is safe to use."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from monitor.core.emotions import NEGATIVE
from monitor.emotion.classifier import EmotionModel
from monitor.emotion.subjects import CorrectedSubjects
from monitor.learn.evaluation import MEASURES, comparison_table, evaluate
from monitor.learn.fine_tuning import learn_corrections, learn_sample, learn_subjects
from monitor.learn.labelled import Example, read_written, texts_of
from monitor.learn.model import Model
from monitor.learn.results import Cell, ResultTable
from monitor.learn.subjects import find_subjects
from monitor.text.clean import clean_title

HELD_OUT = 0.2
MAX_DRIFT_POINTS = 1.5
MIN_LEARNT = 0.7
# Fewer stored headlines than this cannot show a drift, so shipped written ones are added.
MIN_STORED, MAX_NEWS = 1000, 6000
# The model already agrees with much of a random sample, and with no correction.
MIN_SAMPLE, MIN_AGREEMENT = 100, 0.4
# Up to this part of the corrections may lie off the subjects without the whole model changing.
IGNORED_PART = 0.2
_MUST_RAISE_ONE = MEASURES["accuracy"], MEASURES["negative F1"]


@dataclass(frozen=True)
class Lesson:
    """What some labelled rows may change, and the other headlines that show what did."""

    subjects: CorrectedSubjects
    is_sample: bool
    """Whether the rows off those subjects stand for all news, and so may move its share."""
    changes_all: bool
    """Whether the whole model is trained, and not only what it reads in the subjects."""
    rehearsed: list[str]
    watched: list[str]
    """Headlines that training never sees, on which the drift is measured."""
    has_real_news: bool
    """Only stored headlines show a drift. Written ones hardly move when real ones do."""

    @property
    def description(self) -> str:
        kind = "a random sample of news" if self.is_sample else "corrections"
        about = (
            f", with the subjects: {'، '.join(self.subjects.names)}" if self.subjects.names else ""
        )
        news = "stored" if self.has_real_news else "written"
        return f"The rows are taken as {kind}{about}\nThe drift is measured on {news} headlines."


def plan_lesson(
    old: EmotionModel, rows: Sequence[Example], stored: Sequence[str], is_sample: bool | None
) -> Lesson:
    """What the rows may teach. If `is_sample` is None, that is judged from the rows."""
    texts = [clean_title(row.text) for row in rows]
    news = sorted(set(stored) - set(texts))
    if not (has_real_news := len(news) >= MIN_STORED):
        news += sorted(set(texts_of(read_written())) - set(texts))
    news = random.Random(0).sample(news, min(len(news), MAX_NEWS))

    agreed = np.equal(old.labels(texts), [row.label for row in rows])
    corrected = [text for text, same in zip(texts, agreed, strict=True) if not same]
    subjects = CorrectedSubjects() if is_sample else find_subjects(corrected, news)
    rest = agreed[[not subjects.of(text) for text in texts]]
    elsewhere = not subjects.names or bool((~rest).sum() > IGNORED_PART * len(corrected))
    if is_sample is None:
        is_sample = elsewhere and len(rest) >= MIN_SAMPLE and bool(rest.mean() >= MIN_AGREEMENT)
    changes_all = is_sample or not subjects.names or (elsewhere and has_real_news)
    third = len(news) // 3
    return Lesson(subjects, is_sample, changes_all, news[third:], news[:third], has_real_news)


def fine_tune(model: Model, rows: Sequence[Example], lesson: Lesson, seed: int) -> None:
    rows = [replace(row, text=clean_title(row.text)) for row in rows]
    rest = [row for row in rows if not lesson.subjects.of(row.text)]
    if lesson.is_sample:
        learn_sample(model, rest, seed)
    elif lesson.changes_all:
        learn_corrections(model, rest, lesson.rehearsed, seed)
    if on_subjects := [row for row in rows if lesson.subjects.of(row.text)]:
        learn_subjects(model, lesson.subjects, on_subjects, lesson.rehearsed, seed)


def judge(
    old: EmotionModel,
    new: EmotionModel,
    rows: Sequence[Example],
    held_out: Sequence[Example],
    lesson: Lesson,
) -> tuple[list[ResultTable], list[str]]:
    """Old against new, and the reasons not to use the new one. `rows` includes `held_out`."""
    before, after = (evaluate(model, held_out) for model in (old, new))
    faults = []
    gains = (of(after.confusion) - of(before.confusion) for of in _MUST_RAISE_ONE)
    if not any(gain > 0 for gain in gains):
        faults.append("It is no better than the old model on the held-out rows.")

    groups = {"other news": [text for text in lesson.watched if not lesson.subjects.of(text)]}
    if related := list(filter(lesson.subjects.of, lesson.watched)):
        groups["on the subjects"] = related
    shares: list[list[Cell]] = []
    drifts = {}
    for name, texts in groups.items():
        was, now = (100 * float(np.isin(m.labels(texts), NEGATIVE).mean()) for m in (old, new))
        drifts[name] = now - was
        shares.append([name, len(texts), was, now, now - was])
    header = "headlines", "rows", "old, %", "new, %", "drift, points"
    tables = [
        comparison_table(before, after),
        ResultTable("The negative share of headlines that training never saw", header, shares),
    ]

    if lesson.is_sample:
        if abs(after.confusion.share_bias) > abs(before.confusion.share_bias) + MAX_DRIFT_POINTS:
            faults.append("Its negative share is further from your labels' than the old model's.")
        return tables, faults
    if abs(drift := drifts["other news"]) > MAX_DRIFT_POINTS:
        faults.append(
            f"It moves the negative share of other news by {drift:+.1f} points, "
            f"and corrections may move it by {MAX_DRIFT_POINTS}."
        )
    elif lesson.changes_all and not lesson.has_real_news:
        faults.append(
            "The corrections changed the whole model, and only real headlines can show how far. "
            f"Store or import at least {MIN_STORED:,}, and train again."
        )
    given = old.labels([clean_title(row.text) for row in rows])
    if corrections := [row for row, was in zip(rows, given, strict=True) if was != row.label]:
        learnt = evaluate(new, corrections).confusion.accuracy
        title = "Rows that the old model labels otherwise, held out or not"
        tables.append(ResultTable(title, ("rows", "learnt, %"), [(len(corrections), 100 * learnt)]))
        if learnt < MIN_LEARNT:
            faults.append(f"It learnt {learnt:.0%} of the corrections, under {MIN_LEARNT:.0%}.")
    return tables, faults
