"""The emotion that the writer of a tweet or post expresses."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from monitor.emotion.classifier import Prediction
from monitor.emotion.labels import EMOTIONS
from monitor.emotion.linear import LinearScorer
from monitor.resources import MODELS

SOCIAL_FILE = "social.npz"


class SocialClassifier:
    """Labels posts in any Arabic dialect. `folder` may be one written by `rebuild-social`."""

    def __init__(self, folder: Path = MODELS) -> None:
        self._scorer = LinearScorer(folder / SOCIAL_FILE)
        self.version = self._scorer.version

    def classify_many(self, texts: Sequence[str]) -> list[Prediction]:
        return [
            Prediction(EMOTIONS[row.index(max(row))], dict(zip(EMOTIONS, row, strict=True)))
            for row in self.probabilities(texts).tolist()
        ]

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row a text, one column an emotion, in the order of EMOTIONS."""
        odds = np.exp(self._scorer.scores(texts))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))
