"""Metrics in NumPy alone, because `evaluate` works without the `learn` extra."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from monitor.core.emotions import NEGATIVE

RUN_ROWS, RUN_STEP = 100, 10
RESAMPLES = 1000
CALIBRATION_BINS = 15
SCORE_HEADER = ("accuracy", "precision", "recall", "macro-F1")

Floats = NDArray[np.float64]


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)


@dataclass(frozen=True)
class Confusion:
    """`counts[i, j]` rows have the true label `labels[i]` and were given `labels[j]`."""

    labels: tuple[str, ...]
    counts: Floats

    @classmethod
    def of(
        cls, truth: Sequence[str], predicted: Sequence[str], labels: Sequence[str] | None = None
    ) -> "Confusion":
        labels = tuple(labels or sorted({*truth, *predicted}))
        pairs = Counter(zip(truth, predicted, strict=True))
        return cls(labels, np.array([[pairs[t, given] for given in labels] for t in labels], float))

    @property
    def support(self) -> Floats:
        """How many rows truly have each label."""
        return np.asarray(self.counts.sum(axis=1))

    @property
    def accuracy(self) -> float:
        return float(self.counts.trace() / self.counts.sum())

    @property
    def precision(self) -> Floats:
        return _ratio(self.counts.diagonal(), self.counts.sum(axis=0))

    @property
    def recall(self) -> Floats:
        return _ratio(self.counts.diagonal(), self.support)

    @property
    def f1(self) -> Floats:
        return _ratio(2 * self.counts.diagonal(), self.support + self.counts.sum(axis=0))

    def macro(self, by_label: Floats) -> float:
        """The mean over the labels that are true of some row or were given to one."""
        return float(by_label[self.support + self.counts.sum(axis=0) > 0].mean())

    @property
    def macro_f1(self) -> float:
        return self.macro(self.f1)

    @property
    def scores(self) -> tuple[float, ...]:
        """The values under SCORE_HEADER."""
        return self.accuracy, self.macro(self.precision), self.macro(self.recall), self.macro_f1

    @property
    def negative_or_not(self) -> "Confusion":
        negative = np.isin(self.labels, NEGATIVE)
        sides = np.array([negative, ~negative], float)
        return Confusion(("negative", "other"), sides @ self.counts @ sides.T)

    @property
    def negative_f1(self) -> float:
        """NaN if no row is negative or was called so."""
        sides = self.negative_or_not
        return float(sides.f1[0]) if sides.counts[1, 1] < sides.counts.sum() else np.nan

    @property
    def share_bias(self) -> float:
        """Points by which the negative share of the labels given is above the true one."""
        counts = self.negative_or_not.counts
        return float(100 * (counts[1, 0] - counts[0, 1]) / counts.sum())

    def interval(self, measure: Callable[["Confusion"], float | Floats], seed: int = 0) -> Floats:
        """The low and high ends of a 95% bootstrap interval over rows; NaN where undefined."""
        total = self.counts.sum()
        draws = np.random.default_rng(seed).multinomial(
            round(total), self.counts.ravel() / total, RESAMPLES
        )
        tables = draws.reshape(-1, *self.counts.shape).astype(float)
        values = np.array([measure(Confusion(self.labels, table)) for table in tables])
        if np.isnan(values).all():
            return np.full(2, np.nan)
        ends = np.nanpercentile(values, [2.5, 97.5], axis=0)
        # If all rows are right, or all wrong, every resample is alike and proves no certainty.
        return np.where(ends[0] == ends[1], np.nan, ends)


def share_errors(truth: Sequence[str], predicted: Sequence[str]) -> Floats:
    """Points by which the negative share is too high, in each run of consecutive rows."""
    excess = np.isin(predicted, NEGATIVE).astype(float) - np.isin(truth, NEGATIVE)
    starts = range(0, len(excess) - RUN_ROWS + 1, RUN_STEP)
    return np.array([100 * excess[start : start + RUN_ROWS].mean() for start in starts])


def calibration_error(probabilities: NDArray[np.float32], truth: NDArray[np.intp]) -> float:
    """Expected calibration error of the largest probability. `truth` holds column numbers."""
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == truth
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(abs(np.bincount(bins, confidence - right)).sum() / len(truth))
