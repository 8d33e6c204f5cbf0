"""The dialect-tweet grid of AlFutamani and Al-Baity (2021)."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from monitor.core.errors import InputError
from monitor.core.progress import track
from monitor.emotion.posts import STRETCHED, without_links
from monitor.learn.labelled import Example, labels_of, texts_of
from monitor.learn.metrics import SCORE_HEADER, Confusion
from monitor.learn.results import ResultTable, confusion_table
from monitor.research import splits
from monitor.research.social import SocialModel
from monitor.research.splits import Split
from monitor.text.normalise import words
from monitor.text.stop_words import STOP_WORDS

PAPER_ROWS = 5108
TEST_TENTHS = 3
NGRAMS = {"unigrams": 1, "bigrams": 2, "trigrams": 3}
SELECTED = (800, 1200, 2500, 3600, 5000, 7000, 8500, None)

_ARABIC_WORD = re.compile("[\u0621-\u064a]+")


@dataclass(frozen=True)
class GridCell:
    """One choice of terms and classifier, and how it did."""

    ngrams: str
    selected: int | None
    classifier: str
    confusion: Confusion

    @property
    def name(self) -> str:
        return f"{self.classifier}, {self.selected or 'all'} {self.ngrams}"


def clean(tweet: str) -> list[str]:
    """The Arabic words of a tweet, less stop words. Three or more of a letter become one."""
    plain = (STRETCHED.sub(r"\1", word) for word in words(without_links(tweet)))
    return [word for word in plain if _ARABIC_WORD.fullmatch(word) and word not in STOP_WORDS]


def grid(split: Split, seed: int, *, balanced: bool = False) -> list[GridCell]:
    """Every cell, fitted on the training rows. `balanced` weighs each label equally."""
    labels = labels_of(split.train)
    weights = compute_sample_weight("balanced" if balanced else None, labels)
    classifiers = {
        "bayes": MultinomialNB(),
        "svm": LinearSVC(tol=1e-2, random_state=seed),
        "logistic": LogisticRegression(max_iter=1000),
    }
    cells = []
    for ngrams, selected, train, test in track(list(_feature_sets(split)), "Tweet grid"):
        for name, classifier in classifiers.items():
            predicted = classifier.fit(train, labels, sample_weight=weights).predict(test)
            cells.append(GridCell(ngrams, selected, name, split.judge(predicted.tolist())))
    if not cells:
        raise InputError("the tweet grid reads Arabic words, and the training rows have none")
    return cells


def best(cells: Sequence[GridCell]) -> GridCell:
    """The highest macro-F1 on the test rows, a choice that flatters the grid."""
    return max(cells, key=lambda cell: cell.confusion.macro_f1)


def grid_table(cells: Sequence[GridCell]) -> ResultTable:
    rows: dict[tuple[str, int | str], list[float]] = defaultdict(list)
    for cell in cells:
        rows[cell.ngrams, cell.selected or "all"] += (
            cell.confusion.accuracy,
            cell.confusion.macro_f1,
        )
    classifiers = dict.fromkeys(cell.classifier for cell in cells)
    header = [f"{name} {score}" for name in classifiers for score in ("accuracy", "macro-F1")]
    return ResultTable(
        "Tweet grid", ("terms", "selected", *header), [(*at, *rows[at]) for at in rows]
    )


def ranking(split: Split, contenders: dict[str, Confusion]) -> list[ResultTable]:
    """The contenders side by side, and then the confusion matrix of each."""
    summary = ResultTable(
        f"Tweet methods: {len(split.train):,} training rows, {len(split.test):,} test rows",
        ("method", *SCORE_HEADER),
        [(name, *confusion.scores) for name, confusion in contenders.items()],
    )
    return [summary, *map(confusion_table, contenders, contenders.values())]


def study(rows: Sequence[Example], seed: int) -> list[ResultTable]:
    """The grid on a 70/30 split, beside the social model's method trained on the same rows."""
    split = splits.split(rows, TEST_TENTHS, seed)
    cells = grid(split, seed)
    winner = best(cells)
    ours = split.judge(SocialModel(split.train).predict(texts_of(split.test)))
    contenders = {f"best of the grid ({winner.name})": winner.confusion, "social method": ours}
    return [grid_table(cells), *ranking(split, contenders)]


def _feature_sets(split: Split) -> Iterator[tuple[str, int | None, Any, Any]]:
    train_words, test_words = (
        [clean(row.text) for row in side] for side in (split.train, split.test)
    )
    for ngrams, length in NGRAMS.items():
        if max(map(len, train_words)) < length:
            continue
        vectoriser = TfidfVectorizer(
            tokenizer=list, token_pattern=None, lowercase=False, ngram_range=(length, length)
        )
        train, test = vectoriser.fit_transform(train_words), vectoriser.transform(test_words)
        ranked = np.argsort(-chi2(train, labels_of(split.train))[0], kind="stable")
        for selected in SELECTED:
            yield ngrams, selected, train[:, ranked[:selected]], test[:, ranked[:selected]]
