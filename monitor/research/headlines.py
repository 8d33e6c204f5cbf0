"""The headline study of Elsayed, Chaffar, Belhaouari and Raissouli (2020)."""

import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import Stemmer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from monitor.core.errors import InputError
from monitor.core.progress import track
from monitor.learn.labelled import Example, labels_of, texts_of
from monitor.learn.metrics import SCORE_HEADER, Confusion
from monitor.learn.network import SHIFTED_RELU_FLOOR
from monitor.learn.results import Cell, ResultTable, confusion_table
from monitor.learn.training import train_and_predict
from monitor.research import splits
from monitor.research.deep_cnn import DeepCnn, StackedCnn
from monitor.research.splits import Split
from monitor.text.normalise import fold, strip_marks

PAPER_ROWS = 1698
TEST_TENTHS = 2
LONGEST_NGRAM = {"bow": 1, "ngrams": 3}
# At scikit-learn's default of 1, the RBF SVM gives nearly every row the commonest label.
RBF_PENALTY = 10

# Each maker takes a seed. The linear SVM is our addition, for sets too large for the RBF one.
_ESTIMATORS: dict[str, Callable[[int], Any]] = {
    "zeror": lambda _: DummyClassifier(),
    "knn-1": lambda _: KNeighborsClassifier(1),
    "knn-2": lambda _: KNeighborsClassifier(2),
    "knn-3": lambda _: KNeighborsClassifier(3),
    "tree": lambda seed: DecisionTreeClassifier(random_state=seed),
    "bayes": lambda _: MultinomialNB(),
    "forest-100": lambda seed: RandomForestClassifier(100, random_state=seed),
    "forest-200": lambda seed: RandomForestClassifier(200, random_state=seed),
    "forest-300": lambda seed: RandomForestClassifier(300, random_state=seed),
    "svm": lambda _: SVC(C=RBF_PENALTY),
    "linear-svm": lambda seed: LinearSVC(C=0.3, tol=1e-2, random_state=seed),
    "cnn-relu": partial(DeepCnn, 0.0),
    "cnn-shifted": partial(DeepCnn, SHIFTED_RELU_FLOOR),
    "cnn-two-level": StackedCnn,
}
SHIPPED = "shipped"
METHODS = (*_ESTIMATORS, SHIPPED)
_READ_NO_FEATURES = ("zeror", SHIPPED)

_STEMMER = Stemmer.Stemmer("arabic")


@dataclass(frozen=True)
class MethodResult:
    """One method on one split."""

    confusion: Confusion
    cpu_seconds: float


Contender = tuple[str, str | None]
"""A method and its features."""


def stems(text: str) -> list[str]:
    # Folding comes last, because the stemmer looks for ة and ى.
    return [fold(stem) for stem in _STEMMER.stemWords(re.findall(r"\w+", strip_marks(text)))]


def methods_named(names: Sequence[str]) -> list[str]:
    """The methods meant, in the table's order. `forest` means every forest; none means all."""
    meant = {name: [m for m in METHODS if f"{m}-".startswith(f"{name}-")] for name in names}
    for name, methods in meant.items():
        if not methods:
            raise InputError(f"there is no method {name!r}; choose from {', '.join(METHODS)}")
    return [m for m in METHODS if not names or any(m in methods for methods in meant.values())]


def study(
    rows: Sequence[Example], methods: Sequence[str], features: Sequence[str], folds: int, seed: int
) -> list[ResultTable]:
    """Cross-validate on four fifths of the rows, then train on those and test on the rest."""
    final = splits.split(rows, TEST_TENTHS, seed)
    every_split = [*(splits.folds(final.train, folds, seed) if folds else []), final]
    contenders = [
        (method, kind)
        for method in methods
        for kind in ([None] if method in _READ_NO_FEATURES else features)
    ]
    *validated, tested = (
        _try_all(contenders, split, seed) for split in track(every_split, "Headline methods")
    )
    summary = ResultTable(
        f"Headline methods: {folds or 'no'} folds of {len(final.train):,} training rows, "
        f"then {len(final.test):,} test rows",
        ("method", "features", "CV accuracy", "variance", "CV F1", *SCORE_HEADER, "CPU seconds"),
        [
            (
                *contender,
                *_cross_validated([results[contender].confusion for results in validated]),
                *tested[contender].confusion.scores,
                tested[contender].cpu_seconds,
            )
            for contender in contenders
        ],
    )
    matrices = [
        confusion_table(", ".join(filter(None, contender)), tested[contender].confusion)
        for contender in contenders
    ]
    return [summary, *matrices]


def _cross_validated(by_fold: Sequence[Confusion]) -> tuple[Cell, Cell, Cell]:
    if not by_fold:
        return None, None, None
    # The folds are pooled, because a small fold lacks most labels and has no useful macro-F1.
    pooled = Confusion(by_fold[0].labels, np.sum([each.counts for each in by_fold], axis=0))
    variance = float(np.var([each.accuracy for each in by_fold], ddof=1))
    return pooled.accuracy, variance, pooled.macro_f1


def _try_all(
    contenders: Sequence[Contender], split: Split, seed: int
) -> dict[Contender, MethodResult]:
    vectors = {kind: _vectors(split, kind) for kind in {kind for _, kind in contenders}}
    results = {}
    for method, kind in contenders:
        started = time.process_time()
        predicted = _predict(method, split, *vectors[kind], seed=seed)
        results[method, kind] = MethodResult(split.judge(predicted), time.process_time() - started)
    return results


def _vectors(split: Split, kind: str | None) -> tuple[Any, Any]:
    """Training and test vectors, over the terms of the training rows alone."""
    if kind is None:
        return np.empty((len(split.train), 0)), np.empty((len(split.test), 0))
    vectoriser = CountVectorizer(
        tokenizer=stems,
        token_pattern=None,
        ngram_range=(1, LONGEST_NGRAM[kind]),
        binary=True,
        dtype=np.float32,
    )
    train = vectoriser.fit_transform(texts_of(split.train))
    return train, vectoriser.transform(texts_of(split.test))


def _predict(method: str, split: Split, train: Any, test: Any, seed: int) -> list[str]:
    texts, labels = texts_of(split.train), labels_of(split.train)
    if method == SHIPPED:
        return train_and_predict(texts, labels, texts_of(split.test), seed)
    names, numbers = np.unique(labels, return_inverse=True)
    estimator = _ESTIMATORS[method](seed)
    if isinstance(estimator, StackedCnn):
        estimator.fit(train, numbers, splits.duplicate_groups(texts))
    else:
        estimator.fit(train, numbers)
    return [str(name) for name in names[estimator.predict(test)]]
