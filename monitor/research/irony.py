"""The voted classifier of the FIRE 2019 Arabic irony task."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

from monitor.emotion.irony import majority, routed_vote
from monitor.emotion.social import SocialClassifier
from monitor.learn.labelled import Example, labels_of, texts_of
from monitor.learn.metrics import Confusion, Floats
from monitor.learn.results import ResultTable, confusion_table
from monitor.research import splits
from monitor.research.splits import Split
from monitor.research.tf_idf import TfIdf

IRONIC, LITERAL = "ironic", "literal"
VOTERS = ("bayes", "svm", "sgd")
SCORE_HEADER = ("accuracy", "precision", "recall", "F1")
TEST_TENTHS = 2
SGD_ITERATIONS = 50
# The next five values were chosen by cross-validation within the training sets.
EMOTION_SCALE = 0.3
BAYES_SMOOTHING = 0.3
SVM_PENALTY = 0.06
SGD_PENALTY = 0.3
ROUTER_PENALTY = 0.3
# Below this share, irony is weighted up to a half; unweighted, it would hardly ever be flagged.
RARE_SHARE = 1 / 3


@dataclass(frozen=True)
class Voters:
    """Linear scorers, a column each. A score above zero is a yes."""

    weights: Floats
    bias: Floats

    @classmethod
    def joined(cls, parts: Sequence["Voters"]) -> "Voters":
        return cls(np.hstack([p.weights for p in parts]), np.hstack([p.bias for p in parts]))

    def scores(self, vectors: csr_matrix) -> Floats:
        return np.asarray(vectors @ self.weights + self.bias)


class IronyFeatures:
    """The tf-idf of some training posts, joined with their emotions if a model is given."""

    def __init__(self, terms: TfIdf, emotions: SocialClassifier | None) -> None:
        self.terms = terms
        self._emotions = emotions

    def of(self, texts: Sequence[str], tf_idf: csr_matrix | None = None) -> csr_matrix:
        vectors = self.terms.transform(texts) if tf_idf is None else tf_idf
        if self._emotions is None:
            return vectors
        felt = csr_matrix(EMOTION_SCALE * self._emotions.probabilities(texts))
        return hstack([vectors, felt], "csr")


def committee(vectors: csr_matrix, rows: Sequence[Example], seed: int) -> Voters:
    """Naive Bayes, an SVM and a linear SGD classifier, in the order of VOTERS."""
    ironic = np.array(labels_of(rows)) == IRONIC
    weights = compute_sample_weight("balanced" if ironic.mean() < RARE_SHARE else None, ironic)
    bayes = MultinomialNB(alpha=BAYES_SMOOTHING).fit(vectors, ironic, weights)
    svm = LinearSVC(C=SVM_PENALTY, tol=1e-2, random_state=seed)
    sgd = SGDClassifier(
        "hinge",
        penalty="l2",
        alpha=1 / (SGD_PENALTY * len(rows)),
        max_iter=SGD_ITERATIONS,
        tol=None,
        random_state=seed,
    )
    log_odds = Voters(np.diff(bayes.feature_log_prob_.T), np.diff(bayes.class_log_prior_))
    fitted = [each.fit(vectors, ironic, sample_weight=weights) for each in (svm, sgd)]
    return Voters.joined([log_odds, *(Voters(each.coef_.T, each.intercept_) for each in fitted)])


class RoutedCommittees:
    """What IronyDetector runs: a Saudi committee, a general one, and a router between them."""

    def __init__(
        self,
        saudi: Sequence[Example],
        general: Sequence[Example],
        emotions: SocialClassifier | None,
        seed: int,
    ) -> None:
        texts = texts_of([*saudi, *general])
        terms = TfIdf(texts)
        self._features = IronyFeatures(terms, emotions)
        vectors = self._features.of(texts, terms.vectors)
        is_saudi = np.arange(len(texts)) < len(saudi)
        router = LinearSVC(C=ROUTER_PENALTY, tol=1e-2, random_state=seed).fit(vectors, is_saudi)
        self._voters = Voters.joined(
            [
                Voters(router.coef_.T, router.intercept_),
                committee(vectors[is_saudi], saudi, seed),
                committee(vectors[~is_saudi], general, seed),
            ]
        )

    def detect_many(self, texts: Sequence[str]) -> list[bool]:
        return [bool(flag) for flag in routed_vote(self._voters.scores(self._features.of(texts)))]

    def save(self, path: Path) -> None:
        """Write the file that IronyDetector reads, which is given unscaled emotions."""
        weights = self._voters.weights.copy()
        weights[self._features.terms.vectors.shape[1] :] *= EMOTION_SCALE
        self._features.terms.save(path, weights, self._voters.bias)


def judge(split: Split, flags: Sequence[bool] | NDArray[np.bool_]) -> Confusion:
    return split.judge([IRONIC if flag else LITERAL for flag in flags])


def scores(confusion: Confusion) -> tuple[float, ...]:
    """The cells under SCORE_HEADER. All but accuracy are those of the ironic class."""
    at = confusion.labels.index(IRONIC)
    by_label = confusion.precision, confusion.recall, confusion.f1
    return confusion.accuracy, *(float(each[at]) for each in by_label)


def ablation(
    split: Split, emotions: SocialClassifier, seed: int
) -> dict[tuple[str, str], Confusion]:
    """Each voter and the vote, by whether they had the emotion vector."""
    terms = TfIdf(texts_of(split.train))
    results = {}
    for vector, model in (("without", None), ("with", emotions)):
        features = IronyFeatures(terms, model)
        voters = committee(features.of(texts_of(split.train), terms.vectors), split.train, seed)
        votes = voters.scores(features.of(texts_of(split.test)))
        for name, flags in (*zip(VOTERS, votes.T > 0, strict=True), ("vote", majority(votes))):
            results[name, vector] = judge(split, flags)
    return results


def study(rows: Sequence[Example], seed: int) -> list[ResultTable]:
    """The voted classifier on an 80/20 split, with the shipped social model's emotions."""
    split = splits.split(rows, TEST_TENTHS, seed)
    results = ablation(split, SocialClassifier(), seed)
    summary = ResultTable(
        f"Irony: {len(split.train):,} training rows, {len(split.test):,} test rows",
        ("method", "emotion vector", *SCORE_HEADER),
        [(*entry, *scores(confusion)) for entry, confusion in results.items()],
    )
    return [summary, confusion_table("vote, with the emotion vector", results["vote", "with"])]
