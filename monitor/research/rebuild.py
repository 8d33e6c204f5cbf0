"""Rebuilding the shipped social and irony models, and measuring the files as they are served."""

from pathlib import Path

import numpy as np

from monitor.core.progress import track
from monitor.emotion.irony import IRONY_FILE, IronyDetector
from monitor.emotion.social import SOCIAL_FILE, SocialClassifier
from monitor.learn.labelled import Example, texts_of
from monitor.learn.metrics import Confusion
from monitor.learn.results import Cell, ResultTable
from monitor.research import corpora, irony, tweets
from monitor.research.social import SocialModel
from monitor.research.splits import Split, without_copies

SEED = 0


def rebuild(folder: Path, out: Path, news: Path | None) -> list[ResultTable]:
    """Write both models to `out`. `news` has straight headlines, to count false flags on."""
    headlines = corpora.straight_news(news) if news else []
    irony_splits = corpora.irony_splits(folder, SEED)
    irony_tests = [row for split in irony_splits.values() for row in split.test]
    social_split = corpora.social_split(folder, irony_tests, SEED)
    outside = without_copies(corpora.emotional_tone(folder), social_split.train)

    out.mkdir(parents=True, exist_ok=True)
    SocialModel(social_split.train).save(out / SOCIAL_FILE)
    social = SocialClassifier(out)
    _committees(irony_splits, social).save(out / IRONY_FILE)
    detector = IronyDetector(out)

    tables = _measure_social(social, social_split, outside)
    tables.append(_measure_irony(detector, social, irony_splits))
    if headlines:
        flagged = sum(detector.detect_many(headlines))
        row = len(headlines), flagged, flagged / len(headlines)
        tables.append(
            ResultTable("Straight news called ironic", ("headlines", "flagged", "share"), [row])
        )
    return tables


def _committees(
    splits: dict[str, Split], social: SocialClassifier | None
) -> irony.RoutedCommittees:
    # iSarcasmEval is left out: its classes come from two sources, and a model learns the source.
    saudi, general = splits[corpora.SAUDI], splits[corpora.GENERAL]
    return irony.RoutedCommittees(saudi.train, general.train, social, SEED)


def _measure_social(
    social: SocialClassifier, split: Split, outside: list[Example]
) -> list[ResultTable]:
    def judge(tested: Split) -> Confusion:
        return tested.judge([each.emotion for each in social.classify_many(texts_of(tested.test))])

    cells = tweets.grid(split, SEED)
    plain, balanced = tweets.best(cells), tweets.best(tweets.grid(split, SEED, balanced=True))
    inside = judge(split)
    contenders = {
        f"best of the grid ({plain.name})": plain.confusion,
        f"best with labels weighted equally ({balanced.name})": balanced.confusion,
        "social model": inside,
    }
    sets = {"held-out rows": inside}
    if outside:
        sets["Emotional Tone"] = judge(Split(split.train, outside))
    by_label = ResultTable(
        "Social model: F1 of each label",
        ("set", "rows", "accuracy", *inside.labels),
        [
            (name, int(each.support.sum()), each.accuracy, *_f1_where_present(each))
            for name, each in sets.items()
        ],
    )
    return [tweets.grid_table(cells), *tweets.ranking(split, contenders), by_label]


def _f1_where_present(confusion: Confusion) -> list[Cell]:
    return [float(f1) if rows else None for f1, rows in np.c_[confusion.f1, confusion.support]]


def _measure_irony(
    detector: IronyDetector, social: SocialClassifier, splits: dict[str, Split]
) -> ResultTable:
    without_emotions = _committees(splits, None)
    rows: list[tuple[Cell, ...]] = []
    for name, split in track(splits.items(), "Measuring irony"):
        alone, texts = irony.ablation(split, social, SEED), texts_of(split.test)
        results = {
            ("its own set", "without"): alone["vote", "without"],
            ("its own set", "with"): alone["vote", "with"],
            ("routed", "without"): irony.judge(split, without_emotions.detect_many(texts)),
            ("routed", "with (shipped)"): irony.judge(split, detector.detect_many(texts)),
        }
        rows += [(name, len(texts), *entry, *irony.scores(each)) for entry, each in results.items()]
    header = "test set", "rows", "model", "emotion vector", *irony.SCORE_HEADER
    return ResultTable("Irony, by majority vote", header, rows)
